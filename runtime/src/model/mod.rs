//! A model: one mesh, its clips, its textures and its rig, joined and validated.
//!
//! The public getters are all here, a file for each of those views.

mod clips;
mod compact;
mod extras;
mod face_words;
mod include;
mod load;
mod lods;
mod mesh;
mod morphs;
mod names;
mod rig;
mod sharing;
mod textures;
mod ticks;

pub use compact::{compact_visible_bodies, strip};
pub use include::Aligned;
pub(crate) use load::Apart;
pub use ticks::Sample;

use crate::clips::Clips;
use crate::format::Names;
use crate::format::chunks::{Extension, Info};
use crate::math::Vec3;
use crate::math::scalar::scale_by_power;
use crate::mesh::Mesh;
use crate::rig::Rig;
use crate::texture::TextureSet;

/// A model, borrowed in place from its bytes.
///
/// Loading checks all that drawing relies on, so no method panics whatever the file held.
///
/// ```
/// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-tracks.hmd8"));
/// let fox = hmd8::Model::from_bytes(bytes)?;
/// let walk = fox.find_clip("walk").and_then(|id| fox.clip(id)).unwrap();
/// assert!(walk.loops() && fox.vertex_count() <= hmd8::DEFAULT_MAX_VERTICES);
///
/// let error = hmd8::Model::from_bytes(&bytes[..20]).unwrap_err();
/// assert_eq!(error.to_string(), "the file ends inside its header");
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub(crate) mesh: Mesh<'a>,
    pub(crate) clips: Clips<'a>,
    pub(crate) textures: TextureSet<'a>,
    pub(crate) rig: Rig<'a>,
    names: Names<'a>,
    /// For the chunks that are looked up when they are needed.
    pub(crate) extension: Extension<'a>,
    /// The bounds of the mesh in all the clips. A plain file has none.
    pub(crate) info: Option<&'a Info>,
    /// If there is no `info`, no vertex is further than this from its bone's origin.
    pub(crate) reach: u16,
    unit_shift: i8,
    local_to_world_q12: u16,
    frame_section_len: usize,
    pub(crate) resident_bytes: usize,
}

impl Model<'_> {
    /// A model with nothing in it.
    pub const EMPTY: Self = Self {
        mesh: Mesh::EMPTY,
        clips: Clips::EMPTY,
        textures: TextureSet::NONE,
        rig: Rig::EMPTY,
        names: Names::NONE,
        extension: Extension::NONE,
        info: None,
        reach: 0,
        unit_shift: 0,
        local_to_world_q12: 4096,
        frame_section_len: 0,
        resident_bytes: 0,
    };

    /// Whether some bone's matrix is not a pure rotation.
    #[inline]
    pub(crate) fn has_scaled_bones(&self) -> bool {
        self.info
            .is_some_and(|info| info.flags & Info::SCALED_BONES != 0)
    }

    /// The size of a stored unit in 4096ths of a world unit, as the header gives it.
    ///
    /// The header cannot name a unit finer than a sixteenth; [`unit_shift`](Self::unit_shift) can.
    pub fn local_to_world_q12(&self) -> u16 {
        self.local_to_world_q12
    }

    /// The scale of the stored coordinates: a world unit is 2 to this power stored units.
    #[inline]
    pub fn unit_shift(&self) -> i32 {
        self.unit_shift.into()
    }

    /// From stored units and their left-handed frame.
    #[inline(always)]
    pub(crate) fn inches(&self, [x, y, z]: [i32; 3]) -> Vec3 {
        match 12 - self.unit_shift() {
            up @ 0..=12 => Vec3::from_bits([x << up, y << up, z.wrapping_neg() << up]),
            exponent => scaled_by_power([x, y, z.wrapping_neg()], exponent),
        }
    }

    /// The bytes that drawing and animating need: what [`strip`] would leave, or the pieces of a
    /// model from a pool.
    pub fn resident_bytes(&self) -> usize {
        self.resident_bytes
    }

    /// The offset of the first triangle in the file.
    pub fn frame_section_len(&self) -> usize {
        self.frame_section_len
    }
}

#[cold]
fn scaled_by_power(stored: [i32; 3], exponent: i32) -> Vec3 {
    Vec3::from_bits(stored.map(|c| scale_by_power(c, exponent)))
}

impl Default for Model<'_> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl core::fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Model")
            .field("vertices", &self.vertex_count())
            .field("triangles", &self.triangle_count())
            .field("bones", &self.bone_count())
            .field("clips", &self.clip_count())
            .finish_non_exhaustive()
    }
}
