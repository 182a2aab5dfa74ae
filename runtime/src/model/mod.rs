//! A validated view of a model's bytes.

mod bodies;
mod compact;
mod error;
pub(crate) mod extension;
mod face_words;
mod geometry;
mod include;
mod load;
mod names;
mod vertices;

pub use bodies::{Body, BodyGroup};
pub use compact::{compact_visible_bodies, strip};
pub use error::LoadError;
pub use face_words::{FaceWordError, RenderFacePayload, RenderFaces};
pub use geometry::{BoneRange, StudioHitbox, Triangle};
pub use include::Aligned;
pub(crate) use vertices::Vertices;
pub use vertices::{GteVertexWords, VertexWords};

use crate::anim::{Palette, Tracks};
use crate::format::chunks::Info;
use crate::format::{ClipRecord, HitboxRecord, RangeRecord, flag};
use crate::pool::Subset;
use crate::texture::PlainTextures;
use extension::Extension;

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
    flags: u16,
    local_to_world_q12: u16,
    frame_section_len: usize,
    pub(crate) resident_bytes: usize,
    pub(crate) clips: &'a [ClipRecord],
    pub(crate) ranges: &'a [RangeRecord],
    pub(crate) vertices: Vertices<'a>,
    pub(crate) palette: Palette<'a>,
    hitboxes: &'a [HitboxRecord],
    pub(crate) tracks: Option<Tracks<'a>>,
    triangles: &'a [u8],
    /// Stand in for the triangles of a compacted model.
    pub(crate) faces: RenderFaces<'a>,
    pub(crate) plain_textures: PlainTextures<'a>,
    /// In a file without chunks, no vertex is further than this from its bone's origin.
    pub(crate) reach: u16,
    pub(crate) extension: Extension<'a>,
    /// Set in a model from a pool.
    pub(crate) subset: Option<Subset<'a>>,
}

impl Model<'_> {
    /// A model with nothing in it.
    pub const EMPTY: Self = Self {
        flags: 0,
        local_to_world_q12: 4096,
        frame_section_len: 0,
        resident_bytes: 0,
        clips: &[],
        ranges: &[],
        vertices: Vertices::Interleaved(&[]),
        palette: Palette::EMPTY,
        hitboxes: &[],
        tracks: None,
        triangles: &[],
        faces: RenderFaces::NONE,
        plain_textures: PlainTextures::NONE,
        reach: 0,
        extension: Extension::NONE,
        subset: None,
    };

    #[inline]
    pub(crate) fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub(crate) fn has_stream(&self) -> bool {
        self.extension.sections.count() > 0
    }

    /// Whether some bone's matrix is not a pure rotation.
    #[inline]
    pub(crate) fn has_scaled_bones(&self) -> bool {
        self.extension
            .info
            .is_some_and(|info| info.flags & Info::SCALED_BONES != 0)
    }

    /// The size of a stored unit in 4096ths of a world unit, as the header gives it.
    ///
    /// The header cannot name a unit finer than a sixteenth; [`unit_shift`](Self::unit_shift) can.
    pub fn local_to_world_q12(&self) -> u16 {
        self.local_to_world_q12
    }

    /// A world unit is 2 to this power stored units.
    #[inline]
    pub fn unit_shift(&self) -> i32 {
        match (self.extension.info, self.local_to_world_q12) {
            (Some(info), _) => info.unit_shift.into(),
            (None, 256) => 4,
            (None, 512) => 3,
            (None, 1024) => 2,
            (None, 2048) => 1,
            (None, _) => 0,
        }
    }

    /// Whether body masks are to be obeyed.
    pub fn has_body_masks(&self) -> bool {
        self.has(flag::BODY_MASKS)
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
