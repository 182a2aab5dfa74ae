//! Animated 3D characters on the original PlayStation.
#![no_std]
#![cfg_attr(target_arch = "mips", feature(asm_experimental_arch))]

#[cfg(target_endian = "big")]
compile_error!("models are read in place, which needs a little-endian target");

mod anim;
mod draw;
#[doc(hidden)]
pub mod format;
mod gameplay;
#[doc(hidden)]
pub mod gte;
pub mod hma1;
mod ids;
pub mod math;
mod mend;
mod model;
#[cfg(all(feature = "psx", target_arch = "mips"))]
mod psx_types;
mod texture;
mod transform;

pub use anim::{
    BlendedFrame, Clip, Event, InterpolatedModelFrame, Jaw, Micros, ModelFrame, Phase, Play,
    Player, Pose, PoseError, Posture, Repeat, RootMotion, Sample, Step, Tracks,
};
pub use draw::{
    Camera, DepthMap, DrawError, DrawStats, Fog, Instance, Light, Lighting, PacketBytes,
    PacketsFull, Projection, Renderer, Rgb, Shading, Sorting, Target, Visibility,
};
pub use format::{DEFAULT_MAX_VERTICES, HMD8_AFFINE_BYTES, RENDER_FACE_INDEX_MASK};
pub use gameplay::{Figure, Hit, Ray};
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
