//! The coarser levels of detail. Each is a whole mesh of its own, on the finest one's bones.

use super::{Mesh, Stream, Triangles, Vertices};
use crate::format::chunks::{LodHead, Table, tag};
use crate::format::{Items, LoadError, Trust};

const BLAME: LoadError = LoadError::Chunk(tag::LODS);

/// The `LODS` chunk. It is parsed when it is asked.
#[derive(Clone, Copy)]
pub(crate) struct Lods<'a>(pub &'a [u8]);

/// One coarse level.
pub(crate) struct Lod<'a> {
    pub head: &'a LodHead,
    pub mesh: Mesh<'a>,
    /// The texture of each material, skin by skin.
    pub skin_table: &'a [u16],
}

impl<'a> Lods<'a> {
    pub const NONE: Self = Self(&[]);

    /// An item for each level, from the second finest.
    #[inline(always)]
    pub fn table<U: Trust>(&self, trust: U) -> Result<Table<'a>, U::Error> {
        match self.0 {
            [] => Ok(Table::EMPTY),
            bytes => Table::take(trust, bytes, BLAME),
        }
    }
}

impl<'a> Lod<'a> {
    #[inline(always)]
    pub fn head<U: Trust>(
        trust: U,
        table: &Table<'a>,
        index: usize,
    ) -> Result<&'a LodHead, U::Error> {
        trust.take_one(&mut table.item(trust, index, BLAME)?, BLAME)
    }

    /// Finds the arrays of a coarse level of `finest`. Only [`Mesh::check`] makes it safe to draw.
    #[inline(always)]
    pub fn read<U: Trust>(
        trust: U,
        finest: &Mesh<'a>,
        index: usize,
        skins: usize,
    ) -> Result<Self, U::Error> {
        let rest = &mut finest.lods.table(trust)?.item(trust, index, BLAME)?;
        let head: &LodHead = trust.take_one(rest, BLAME)?;
        let count = usize::from(head.vertices);
        let ranges = trust.take(rest, head.ranges.into(), BLAME)?;
        let vertices = Vertices::split(trust, rest, count)?;
        *rest = trust.skip(rest, (6 * count + 2) & !3, BLAME)?;
        let infos = trust.take(rest, head.ranges.into(), BLAME)?;
        let normals = trust.take(rest, count, BLAME)?;
        let entries = skins * usize::from(head.materials);
        let skin_table = trust.take(rest, entries, BLAME)?;
        *rest = trust.skip(rest, 2 * (entries % 2), BLAME)?;
        let morphs = trust.take(rest, head.morph_bytes as usize, BLAME)?;
        let mesh = Mesh {
            ranges,
            vertices,
            triangles: Triangles::NONE,
            stream: Stream {
                sections: Items::Packed(Table::take(trust, rest, BLAME)?),
                ranges: infos,
                normals,
            },
            morphs,
            lods: Lods::NONE,
            ..*finest
        };
        Ok(Self {
            head,
            mesh,
            skin_table,
        })
    }
}
