//! Turns Source, GoldSrc, S4 League and glTF models into HMD8 for the original PlayStation.
#![forbid(unsafe_code)]

mod cooked;
mod encode;
mod explain;
pub mod hazards;
mod import;
mod scene;
mod stream;
