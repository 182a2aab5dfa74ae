//! Animation, sampled at even intervals.

use glam::Vec3;

use super::Transform;

/// Frame 0 is at time 0 and the last frame at `seconds`, so a loop holds its closing frame.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    /// 0 for a clip of one frame.
    pub seconds: f32,
    /// At least 1.
    pub frame_count: usize,
    pub looping: bool,
    /// For each bone, its transform relative to its parent.
    pub bones: Vec<Channel<Transform>>,
    /// Only the meshes that this clip hides or morphs.
    pub meshes: Vec<MeshTrack>,
    pub events: Vec<Event>,
    /// Travel that was taken out of the bones, so that the clip plays on the spot.
    pub root_motion: Option<Channel<RootMotion>>,
}

/// One value for each frame, or a single value that holds throughout.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T>(pub Vec<T>);

impl<T: Copy + PartialEq> Channel<T> {
    /// Keeps a single value if all the frames are alike.
    pub fn from_frames(frames: impl IntoIterator<Item = T>) -> Self {
        let frames: Vec<T> = frames.into_iter().collect();
        match frames.split_first() {
            Some((&first, rest)) if rest.iter().all(|&value| value == first) => Self(vec![first]),
            _ => Self(frames),
        }
    }

    /// The value at a frame; the last one holds.
    #[inline(always)]
    pub fn frame(&self, frame: usize) -> T {
        *self.0.get(frame).unwrap_or(&self.0[self.0.len() - 1])
    }
}

#[derive(Clone, Debug)]
pub struct MeshTrack {
    pub mesh: usize,
    pub visible: Channel<bool>,
    /// One for each of the mesh's morphs.
    pub morph_weights: Vec<Channel<f32>>,
    /// Added to its UVs.
    pub uv_offset: Option<Channel<glam::Vec2>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f32,
    /// A numbered event is named by its number.
    pub name: String,
    pub options: String,
}

/// How far the model has come since frame 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootMotion {
    pub offset: Vec3,
    /// Radians towards the model's left.
    pub yaw: f32,
}
