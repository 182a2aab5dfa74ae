//! What the console programs share. The hardware is in the template's `console` crate.
#![no_std]

pub mod models;
pub mod subject;
