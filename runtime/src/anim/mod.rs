//! Playing clips over time: the player, its events and root motion, and blends of several clips.

mod additive;
mod blend;
mod grids;
mod ik;
mod mixer;
mod palette_fade;
mod player;
mod playhead;
mod step;
mod two_bone;
#[cfg(not(target_arch = "mips"))]
mod two_bone_twin;

pub use ik::IkPose;
pub use mixer::Mixer;
pub use player::{Play, Player, PoseError};
pub use playhead::Repeat;
pub use step::{RootMotion, Step};
