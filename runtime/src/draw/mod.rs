//! From a posed model to GPU packets in the game's ordering table.
//!
//! A draw call places the model in view (`view`), prepares one pair of matrices for each range
//! (`matrices`), then projects and paints. Painting is done by the assembly `kernel` where that
//! can, and otherwise by its portable twin (`walk`, `painter`, `clip`).

mod budget;
mod camera;
mod clip;
mod instance;
#[cfg(target_arch = "mips")]
mod kernel;
mod light;
mod material;
mod matrices;
mod painter;
#[cfg(target_arch = "mips")]
mod palette_kernel;
mod renderer;
mod target;
mod view;
mod walk;
mod workspace;

pub use budget::PacketBytes;
pub use camera::{Camera, DepthMap, Projection};
pub use instance::{Instance, Shading, Sorting};
pub use light::{Fog, Light, Lighting, Rgb};
pub use renderer::{DrawError, DrawStats, Renderer};
pub use target::{PacketsFull, Target};
pub use view::Visibility;
