//! The runtime, through its public API.

mod support;
mod vectors;
