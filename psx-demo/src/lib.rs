//! What the console programs share. The hardware's drivers are in `hmd8-console`.
#![no_std]
#![feature(asm_experimental_arch)]

pub mod bounds;
pub mod crowd;
pub mod models;
pub mod profile;
pub mod stage;
