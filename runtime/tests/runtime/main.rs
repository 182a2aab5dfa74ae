//! The runtime, through its public API.

mod acting;
mod compaction;
mod drawing;
mod gameplay;
mod layers;
mod loading;
mod lods;
mod math;
mod player;
mod pool;
mod reference;
mod scenery;
mod sharing;
mod stream;
mod streaming;
mod support;
mod textures;
mod vectors;
mod world;
