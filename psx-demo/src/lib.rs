//! What the console programs share: the hardware, and the models that were built in.
#![no_std]
#![feature(asm_experimental_arch)]

pub mod models;
pub mod platform;
