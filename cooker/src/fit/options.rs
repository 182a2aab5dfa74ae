//! The options of fitting: budgets, animation storage, axes and texture depth.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::prepared::Node;
use super::{FitError, SharedRig};
use crate::encode::{EncodeOptions, Normals};
use crate::scene::BodyOption;

/// The pool that a whole level's models are expected to share.
const DEFAULT_MAX_BYTES: usize = 223_744;
const DEFAULT_MAX_VRAM: usize = 65_536;
/// The coarse levels of detail together may add one part in this many to the finest's VRAM.
pub(super) const COARSE_VRAM_SHARE: usize = 4;
/// In percent of the model's size.
pub const DEFAULT_ANIM_ERROR: f32 = 1.0;
/// Vertex indices are 16 bits wide, and a two-sided mesh has four faces for each vertex.
const MOST_VERTICES: usize = 16_384;

/// The budgets that a model must meet, and how it is to be stored.
///
/// The same names serve as command-line flags and as keys of a manifest.
#[doc(alias("budgets", "simplify", "compression"))]
#[derive(Clone, Debug, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct FitOptions {
    /// The most vertices, counted over all body options
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[arg(default_value_t = hmd8::DEFAULT_MAX_VERTICES)]
    #[serde(alias = "max_vertices")]
    pub max_vertices: usize,

    /// The most triangles, counted over all body options
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[serde(alias = "max_triangles")]
    pub max_triangles: Option<NonZeroUsize>,

    /// The most bones
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[serde(alias = "max_bones")]
    pub max_bones: Option<NonZeroUsize>,

    /// The most bytes that stay in main RAM: the mesh and the animation
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_BYTES, help_heading = "Budgets")]
    #[serde(alias = "max_bytes")]
    pub max_bytes: usize,

    /// The most bytes of VRAM: textures and CLUTs, over all skins [default: 65536, plus 32768
    /// for each further skin, up to five skins, and a quarter more with --lod-count]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[serde(alias = "max_vram")]
    pub max_vram: Option<usize>,

    /// Fail if the result is further than this from the source anywhere, in percent of the model's
    /// size [default: only warn, above 5]
    #[arg(long, value_name = "PERCENT", help_heading = "Budgets")]
    #[serde(alias = "max_error")]
    pub max_error: Option<f32>,

    /// Fail if more of the result's pixels than this are visibly unlike the source's, in percent
    /// [default: only warn, above 20]
    #[arg(long, value_name = "PERCENT", help_heading = "Budgets")]
    #[serde(alias = "max_picture_error")]
    pub max_picture_error: Option<f32>,

    /// How many levels of detail to cook, up to 8. Each has about a third of the vertices of the one before
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Budgets")]
    #[serde(alias = "lod_count")]
    pub lod_count: usize,

    /// The most cycles to pose and draw one instance at its finest, as predicted. A frame at 30 fps
    /// has 1132000
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[serde(alias = "max_cycles")]
    pub max_cycles: Option<NonZeroUsize>,

    /// How animation is stored [default: palettes while they are small, else tracks]
    #[arg(long, value_name = "KIND", help_heading = "Animation")]
    pub anim: Option<AnimKind>,

    /// The furthest that compression may move a vertex, in percent of the model's size
    /// [default: 1, or as much more as the byte budget needs]
    #[arg(long, value_name = "PERCENT", help_heading = "Animation")]
    #[serde(alias = "anim_error")]
    pub anim_error: Option<f32>,

    /// Bones to keep although no vertex needs them
    #[arg(long = "keep-bone", value_name = "A,B", value_delimiter = ',')]
    #[arg(help_heading = "Animation")]
    #[serde(
        rename = "keep-bone",
        alias = "keep_bone",
        alias = "keep-bones",
        alias = "keep_bones"
    )]
    pub keep_bones: Vec<String>,

    /// Add no helper bones, which turn half as far as a joint so that it keeps its volume
    #[arg(long, help_heading = "Animation")]
    #[serde(alias = "no_helper_bones")]
    pub no_helper_bones: bool,

    /// Leave out the hitboxes, and the bones that only they need
    #[arg(long, help_heading = "Animation")]
    #[serde(alias = "no_hitboxes")]
    pub no_hitboxes: bool,

    /// The body options to cook: `all`, `default`, or a GROUP=OPTION for each that is wanted, by name
    /// or number [default: all]
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        help_heading = "Model"
    )]
    #[doc(alias("body groups", "bodygroups"))]
    pub bodies: Vec<String>,

    /// The skins to cook, by number [default: all]
    #[arg(
        long,
        value_name = "0,1",
        value_delimiter = ',',
        help_heading = "Model"
    )]
    pub skins: Vec<usize>,

    /// Multiplies the model's size
    #[arg(
        long,
        value_name = "FACTOR",
        default_value_t = 1.0,
        help_heading = "Model"
    )]
    pub scale: f32,

    /// The source's upward axis [default: that of its format]
    #[arg(
        long,
        value_name = "AXIS",
        allow_hyphen_values = true,
        help_heading = "Model"
    )]
    pub up: Option<Axis>,

    /// The axis that the source faces along [default: that of its format]
    #[arg(
        long,
        value_name = "AXIS",
        allow_hyphen_values = true,
        help_heading = "Model"
    )]
    pub forward: Option<Axis>,

    /// A first-person model: leave out the faces that a camera at its origin never sees, in a view so many degrees wide
    #[arg(long, value_name = "DEGREES", help_heading = "Model")]
    #[serde(alias = "view_model")]
    pub view_model: Option<f32>,

    /// Bits for each texel [default: 4 where sixteen colours are enough, else 8]
    #[arg(long, value_name = "BITS", help_heading = "Textures")]
    #[serde(alias = "texture_bits")]
    pub texture_bits: Option<TextureBits>,

    /// Dither textures, which trades banding for grain
    #[arg(long, help_heading = "Textures")]
    pub dither: bool,

    /// Write no extension chunks, and textures as the original HMD8 tools do
    #[arg(long, help_heading = "Format")]
    pub plain: bool,

    /// Wrap a plain file and its textures as HMRG and HLTX
    #[arg(long, requires = "plain", help_heading = "Format")]
    pub wrap: bool,

    /// The normals in the HMD8 triangle records [default: packed, or i8 with body variants]
    #[arg(long, value_name = "KIND", help_heading = "Format")]
    pub normals: Option<Normals>,

    /// Options whose meshes a pool has emptied, since no level shows them.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) withheld: Vec<BodyOption>,

    /// The track bones, if they are settled because several models share the clips.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) shared_rig: Option<SharedRig>,

    /// The only nodes that may have vertices, if those are settled.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) skinned_nodes: Option<BTreeSet<Node>>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            max_vertices: hmd8::DEFAULT_MAX_VERTICES,
            max_triangles: None,
            max_bones: None,
            max_bytes: DEFAULT_MAX_BYTES,
            max_vram: None,
            max_error: None,
            max_picture_error: None,
            lod_count: 1,
            max_cycles: None,
            anim: None,
            anim_error: None,
            keep_bones: Vec::new(),
            no_helper_bones: false,
            no_hitboxes: false,
            bodies: Vec::new(),
            skins: Vec::new(),
            scale: 1.0,
            up: None,
            forward: None,
            view_model: None,
            texture_bits: None,
            dither: false,
            plain: false,
            wrap: false,
            normals: None,
            withheld: Vec::new(),
            shared_rig: None,
            skinned_nodes: None,
        }
    }
}

impl FitOptions {
    pub(crate) fn vram_budget(&self, skins: usize) -> usize {
        let finest = DEFAULT_MAX_VRAM / 2 * (1 + skins.min(5));
        let coarse = if self.lod_count > 1 {
            finest / COARSE_VRAM_SHARE
        } else {
            0
        };
        self.max_vram.unwrap_or(finest + coarse)
    }

    pub(crate) fn encoding(&self) -> EncodeOptions {
        EncodeOptions {
            plain: self.plain,
            wrap: self.wrap,
            normals: self.normals,
        }
    }

    /// Refuses values that no model could be cooked with.
    pub(crate) fn check(&self) -> Result<(), FitError> {
        let is_positive = |value: f32| value.is_finite() && value > 0.0;
        let fault = if !(3..=MOST_VERTICES).contains(&self.max_vertices) {
            format!("--max-vertices must be from 3 to {MOST_VERTICES}")
        } else if !is_positive(self.scale) {
            "--scale must be a number above 0".into()
        } else if self.anim_error.is_some_and(|error| !is_positive(error)) {
            "--anim-error must be a number above 0".into()
        } else if self.max_error.is_some_and(|error| !is_positive(error)) {
            "--max-error must be a number above 0".into()
        } else if self
            .max_picture_error
            .is_some_and(|error| !is_positive(error))
        {
            "--max-picture-error must be a number above 0".into()
        } else if !(1..=hmd8::MAX_LODS).contains(&self.lod_count) {
            format!("--lod-count must be from 1 to {}", hmd8::MAX_LODS)
        } else if self.plain && self.lod_count > 1 {
            "a --plain file has only one level of detail".into()
        } else if (self.view_model).is_some_and(|degrees| !(10.0..=170.0).contains(&degrees)) {
            "--view-model must be from 10 to 170 degrees".into()
        } else if self.wrap && !self.plain {
            "--wrap needs --plain".into()
        } else if self.plain && self.texture_bits == Some(TextureBits::Eight) {
            "a --plain file has only 4-bit textures".into()
        } else if self
            .up
            .zip(self.forward)
            .is_some_and(|(a, b)| a.vector().dot(b.vector()) != 0.0)
        {
            "--up and --forward must be at right angles".into()
        } else {
            return Ok(());
        };
        Err(FitError::Usage(fault))
    }
}

/// How animation is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AnimKind {
    /// A bone palette (every bone's matrix) for each key frame: faster to play, and bones can scale
    #[doc(alias = "matrix palette")]
    Palette,
    /// Rotation and translation keys for each bone, at its own rate: several times smaller
    #[doc(alias = "keyframes")]
    Tracks,
}

/// The depth of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(try_from = "u8")]
#[non_exhaustive]
pub enum TextureBits {
    /// Sixteen colours
    #[value(name = "4")]
    Four,
    /// Up to 256 colours
    #[value(name = "8")]
    Eight,
}

impl TryFrom<u8> for TextureBits {
    type Error = &'static str;

    fn try_from(bits: u8) -> Result<Self, Self::Error> {
        match bits {
            4 => Ok(Self::Four),
            8 => Ok(Self::Eight),
            _ => Err("a texture has 4 or 8 bits"),
        }
    }
}

/// A direction in the source's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "clap would list a line of help for each")]
pub enum Axis {
    #[value(alias = "+x")]
    X,
    #[value(alias = "+y")]
    Y,
    #[value(alias = "+z")]
    Z,
    #[value(name = "-x")]
    #[serde(rename = "-x")]
    MinusX,
    #[value(name = "-y")]
    #[serde(rename = "-y")]
    MinusY,
    #[value(name = "-z")]
    #[serde(rename = "-z")]
    MinusZ,
}

impl Axis {
    pub(crate) fn vector(self) -> Vec3 {
        match self {
            Self::X => Vec3::X,
            Self::Y => Vec3::Y,
            Self::Z => Vec3::Z,
            Self::MinusX => Vec3::NEG_X,
            Self::MinusY => Vec3::NEG_Y,
            Self::MinusZ => Vec3::NEG_Z,
        }
    }
}
