//! Animated 3D characters on the original PlayStation.
#![no_std]

#[cfg(target_endian = "big")]
compile_error!("models are read in place, which needs a little-endian target");

mod anim;
#[doc(hidden)]
pub mod format;
pub mod hma1;
mod ids;
mod model;
mod texture;
mod transform;

pub use anim::{
    Clip, Event, InterpolatedModelFrame, Jaw, Micros, ModelFrame, Phase, Pose, Posture, Sample,
    Tracks,
};
pub use format::{DEFAULT_MAX_VERTICES, HMD8_AFFINE_BYTES, RENDER_FACE_INDEX_MASK};
pub use ids::{AttachmentId, BoneId, ClipId, EventId};
pub use model::{
    Aligned, Body, BodyGroup, BoneRange, FaceWordError, GteVertexWords, LoadError, Model,
    RenderFacePayload, RenderFaces, StudioHitbox, Triangle, VertexWords, compact_visible_bodies,
    strip,
};
pub use texture::{
    Blend, TextureBinding, TextureDepth, TextureError, TextureImage, Textures, VramPoint, VramRect,
};
pub use transform::BoneTransform;
