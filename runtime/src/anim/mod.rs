//! Playing clips over time: the player, its events and root motion, and blends of several clips.

mod blend;
mod player;
mod playhead;
mod step;

pub use player::{Play, Player, PoseError};
pub use playhead::Repeat;
pub use step::{RootMotion, Step};
