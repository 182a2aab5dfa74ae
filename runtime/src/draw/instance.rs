//! How one copy of a model is drawn.

use super::Rgb;
use crate::math::Placement;
use crate::mesh::Body;
use crate::model::Model;
use crate::texture::Blend;
use crate::texture::Textures;

/// How faces are lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Not at all: only tint and fog apply.
    Unlit,
    /// One shade for each face.
    #[default]
    Flat,
    /// One shade for each corner, which takes the GPU about twice as long. A plain file has no
    /// normals for it, and is drawn flat.
    Gouraud,
}

/// How a model's faces are ordered among everything else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sorting {
    /// Each face goes into the game's table, so that other things can pass through the model.
    #[default]
    Faces,
    /// The faces sort among themselves in 256 slots of their own, which go into the game's table at
    /// the depth of the model's centre. For coarse tables. It takes 1 KiB more packet memory.
    Whole,
    /// As `Whole`, but in the table's last slot, so that it never covers anything: for the ground,
    /// and for a room that the camera is in.
    #[doc(alias("background", "backdrop"))]
    Behind,
    /// As `Whole`, but in the table's first slot, so that nothing covers it.
    #[doc(alias("foreground", "overlay"))]
    InFront,
}

/// How one copy of a model is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instance<'a> {
    /// Where it is.
    pub placement: Placement,
    /// Where the model's textures are.
    pub textures: Textures<'a>,
    /// Which alternative meshes show. `None` is variant 0.
    pub body: Option<Body>,
    /// Which set of textures. An index past the end means the last.
    pub skin: u8,
    /// How it is lit.
    pub shading: Shading,
    /// Multiplies its colour.
    pub tint: Rgb,
    /// Makes all of it semi-transparent. The GPU only blends colours that have bit 15 set, which
    /// those of a plain file do not.
    pub blend: Option<Blend>,
    /// Depth slots to add to each face's. Negative draws it later, and so in front.
    pub depth_bias: i16,
    /// How its faces are ordered.
    pub sorting: Sorting,
}

impl<'a> Instance<'a> {
    /// At the origin, opaque and flat-shaded.
    pub const fn new(textures: Textures<'a>) -> Self {
        Self {
            placement: Placement::IDENTITY,
            textures,
            body: None,
            skin: 0,
            shading: Shading::Flat,
            tint: Rgb::NEUTRAL,
            blend: None,
            depth_bias: 0,
            sorting: Sorting::Faces,
        }
    }

    #[inline(always)]
    pub(crate) fn body(&self, model: &Model) -> Body {
        match self.body {
            Some(body) => body,
            None => model.mesh.body_variant(0),
        }
    }
}
