//! Animated 3D characters on the original PlayStation.
//!
//! A [`Model`] borrows a blob from `hmd8 cook`. A [`Player`] turns time into a [`Posture`], and a
//! [`Renderer`] links that into the game's ordering table. There is no heap and no global state. On
//! a host the same code runs on a software GTE. A [`Pool`] holds a whole game's models, a level at
//! a time.
//!
//! ```
//! use hmd8::{Camera, Instance, Micros, Model, Player, Projection, Renderer, Target, VramPoint};
//! use hmd8::{Affine, math::Vec3};
//! # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-tracks.hmd8"));
//! # fn send_to_vram(_: hmd8::VramRect, _: &[u8]) {}
//! # let (mut table, mut packets) = ([0; 1024], [0; 8192]);
//!
//! let model = Model::from_bytes(bytes)?;
//! let instance = Instance::new(model.upload_textures(VramPoint::new(320, 0), send_to_vram)?);
//! let mut player = Player::new(model.find_clip("walk").unwrap());
//! let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
//! renderer.camera.look_at(Vec3::from_ints(90, 40, 30), Vec3::from_ints(0, 30, 0));
//! let mut scratch = [Affine::IDENTITY; 32];
//!
//! // Each frame:
//! player.advance(&model, Micros::NTSC_FRAME * 2);
//! let posture = player.posture(&model, &mut scratch)?;
//! let mut target = Target::cleared(&mut table, &mut packets);
//! let stats = renderer.draw(&model, &posture, &instance, &mut target)?;
//! assert!(stats.drawn > 0 && stats.dropped == 0);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
#![no_std]
// Most code here runs once for each model, from a cold instruction cache, where a loop beats its
// unrolled form. `optimize(size)` keeps it so whatever profile the game builds with.
#![cfg_attr(
    target_arch = "mips",
    feature(asm_experimental_arch, optimize_attribute)
)]

#[cfg(target_endian = "big")]
compile_error!("models are read in place, which needs a little-endian target");

// From the top layer down. Each group uses only those below it, and a test holds them to that.
mod pool;

mod draw;
mod gameplay;

mod anim;

mod model;

mod clips;
mod mesh;
mod rig;
mod texture;

pub mod hma1;

#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod gte;
mod ids;
pub mod math;

mod patch_space;
#[cfg(all(feature = "psx", target_arch = "mips"))]
mod psx_types;

pub use anim::{IkPose, Mixer, Play, Player, PoseError, Repeat, RootMotion, Step};
pub use clips::{
    BlendedFrame, Clip, Event, InterpolatedModelFrame, Jaw, Micros, ModelFrame, MorphWeight, Phase,
    Pose, Posture, Tracks,
};
pub use draw::{
    Camera, DepthMap, DrawError, DrawStats, Fog, Ground, Instance, Light, LightKind, Lighting,
    PacketBytes, PacketsFull, PointLight, Projection, Renderer, Rgb, SceneLight, Scenery, Shading,
    Sorting, Target, Visibility,
};
#[doc(inline)]
pub use format::{
    DEFAULT_MAX_VERTICES, HMD8_AFFINE_BYTES, LoadError, MAX_LODS, RENDER_FACE_INDEX_MASK,
    VramPoint, VramRect,
};
pub use gameplay::{Figure, Hit, Ray};
#[doc(inline)]
pub use gte::GteVertexWords;
#[doc(no_inline)]
pub use hma1::Affine;
pub use ids::{AttachmentId, BoneId, ClipId, EventId, IkChainId, ModelId, MorphId, ParameterId};
pub use math::transform::BoneTransform;
pub use mesh::{
    Body, BodyGroup, BoneRange, FaceWordError, RenderFacePayload, RenderFaces, Triangle,
    VertexWords,
};
pub use model::{Aligned, Model, Sample, compact_visible_bodies, strip};
pub use pool::{Incoming, Level, Pool, PoolError, Resident};
pub use rig::StudioHitbox;
pub use texture::{Blend, TextureBinding, TextureDepth, TextureError, TextureImage, Textures};

#[cfg(doctest)]
#[doc = include_str!("../../docs/acting.md")]
struct ActingRecipes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/world.md")]
struct WorldRecipes;
