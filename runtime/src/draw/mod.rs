//! From a posed model to GPU packets in the game's ordering table.
//!
//! A draw call goes through these steps:
//! 1. `view` places the model in front of the camera, and culls it by its bounds.
//! 2. `light`, `material`, `matrices` and `morph` prepare what its faces will need, in the `workspace`.
//! 3. `stream` projects vertices and writes packets; `plain` does so for a file with no face stream.
//!    Near the camera, each vertex gets an `outcode`, and a face that needs cutting is put aside.
//! 4. `clip` cuts and writes the faces that were put aside.
//!
//! `scenery` replaces step 3 with a slower loop that does more for each face. `shadow` and
//! `view_model` are draw calls with other arguments.
//!
//! On the console the inner loops are assembly kernels. Each has a portable twin, which hosts run
//! and the self-test compares it with. A game does not link the twins.

mod budget;
mod camera;
mod clip;
mod depth;
mod instance;
mod light;
mod lod;
mod material;
mod matrices;
#[cfg(target_arch = "mips")]
mod matrix_kernels;
mod morph;
mod moving_textures;
mod outcode;
mod packets;
mod paint;
mod plain;
mod point_light;
mod renderer;
mod scene_light;
mod scenery;
mod scratchpad;
mod shadow;
mod stream;
#[cfg(target_arch = "mips")]
mod stream_kernel;
mod target;
mod view;
#[cfg(target_arch = "mips")]
mod view_kernel;
mod view_model;
mod workspace;

pub use budget::PacketBytes;
pub use camera::{Camera, Projection};
pub use depth::DepthMap;
pub use instance::{Instance, Shading, Sorting};
pub use light::{Fog, Light, Lighting, Rgb};
pub use point_light::PointLight;
pub use renderer::{DrawError, DrawStats, Renderer};
pub use scene_light::{LightKind, SceneLight};
pub use scenery::Scenery;
pub use shadow::Ground;
pub use target::{PacketsFull, Target};
pub use view::Visibility;
