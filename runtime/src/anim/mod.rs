//! From a clip and a time to the transform of each bone.

mod blend;
mod clip;
mod palette;
mod phase;
mod player;
mod playhead;
mod pose;
mod posture;
mod step;
mod time;
mod tracks;

pub use blend::BlendedFrame;
pub(crate) use clip::ClipExtras;
pub use clip::{Clip, Event};
pub(crate) use palette::Palette;
pub use palette::{InterpolatedModelFrame, ModelFrame};
pub use phase::Sample;
pub use player::{Play, Player, PoseError};
pub use playhead::Repeat;
pub use pose::Pose;
pub use posture::Posture;
pub use step::{RootMotion, Step};
pub use time::{Micros, Phase};
pub use tracks::{Jaw, Tracks};

/// The opening of a fully open mouth.
pub(crate) const MOUTH_OPEN: u8 = 64;
