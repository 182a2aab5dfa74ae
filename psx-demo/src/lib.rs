//! What the console programs share. The hardware's drivers are in `hmd8-console`.
#![no_std]

pub mod models;
pub mod subject;
