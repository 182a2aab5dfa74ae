//! The `fbx` target.
#![cfg_attr(fuzzing, no_main)]

hmd8_fuzz::main!();
