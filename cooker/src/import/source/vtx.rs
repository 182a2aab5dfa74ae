//! The .vtx file: the triangles of each mesh at each level of detail.

use super::mdl::Mdl;
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{At, Input, Record, Table, offset, records};
use crate::import::limits::{self, Tally};
use crate::import::tidy;

const TRIANGLE_LIST: u8 = 1;
const TRIANGLE_STRIP: u8 = 2;
/// What the long forms of a group and a strip add.
const LONG_PADDING: usize = 8;
const MOST_LODS: usize = 8;

records! {
    Header: 36 {
        0 version: i32,
        16 checksum: i32,
        28 body_parts: Table,
    }
    /// A body part, which lists models, or a model, which lists levels of detail.
    List: 8 {
        0 items: Table,
    }
    Lod: 12 {
        0 meshes: Table,
    }
    Mesh: 9 {
        0 groups: Table,
    }
    Group: 25 {
        0 vertices: Table,
        8 indices: Table,
        16 strips: Table,
    }
    Strip: 27 {
        0 index_count: u32,
        4 first_index: u32,
        18 flags: u8,
    }
    Vertex: 9 {
        4 in_mesh: u16,
    }
}

/// Counter-clockwise triangles, whose corners count from the first vertex of their mesh.
pub type Triangles = Vec<[u16; 3]>;

/// The triangles of one model, by level of detail and then by mesh.
pub type Model = Vec<Vec<Triangles>>;

/// The models of each body part. `sizes` gives the vertices in each of their meshes.
pub fn body_parts(input: &Input, mdl: &Mdl, sizes: &[Vec<Vec<i32>>]) -> Result<Vec<Vec<Model>>> {
    let header = input.read::<Header>(0, "the header")?;
    if header.version != 7 {
        return Err(input.error(
            ImportErrorKind::Unsupported,
            "not a .vtx file of version 7; compile the model again",
        ));
    }
    mdl.check_companion(input, header.checksum)?;

    // Nothing says which of the two record sizes a file uses, so try the likelier first.
    let [likely, other] = if mdl.header.version >= 49 {
        [LONG_PADDING, 0]
    } else {
        [0, LONG_PADDING]
    };
    let read = |padding| {
        Reader {
            input,
            padding,
            triangles: Tally::new(limits::TRIANGLES),
        }
        .body_parts(&header, sizes)
    };
    match read(likely) {
        Err(error) if error.kind() == ImportErrorKind::Damaged => read(other).map_err(|_| error),
        result => result,
    }
}

struct Reader<'a> {
    input: &'a Input,
    padding: usize,
    triangles: Tally,
}

impl Reader<'_> {
    fn body_parts(mut self, header: &Header, sizes: &[Vec<Vec<i32>>]) -> Result<Vec<Vec<Model>>> {
        let parts = self.parallel::<List>(0, header.body_parts, sizes.len(), "body parts")?;
        let parts = parts.iter().zip(sizes).map(|(part, sizes)| {
            let models = self.parallel::<List>(part.at, part.items, sizes.len(), "models")?;
            models
                .iter()
                .zip(sizes)
                .map(|(model, sizes)| self.model(model, sizes))
                .collect()
        });
        parts.collect()
    }

    fn model(&mut self, model: &At<List>, sizes: &[i32]) -> Result<Model> {
        let lods = self
            .input
            .table::<Lod>(model.at, model.items, "levels of detail")?;
        let lods = lods.iter().take(MOST_LODS).map(|lod| {
            if lod.meshes.count == 0 {
                return Ok(Vec::new());
            }
            let meshes = self.parallel::<Mesh>(lod.at, lod.meshes, sizes.len(), "meshes")?;
            meshes
                .iter()
                .zip(sizes)
                .map(|(mesh, &size)| self.mesh(mesh, size))
                .collect()
        });
        lods.collect()
    }

    /// Reads a table that must be as long as its twin in the .mdl.
    fn parallel<T: Record>(
        &self,
        base: usize,
        table: Table,
        len: usize,
        what: &str,
    ) -> Result<Vec<At<T>>> {
        if usize::try_from(table.count) != Ok(len) {
            return Err(self.input.damaged(
                base,
                format!("it has {} {what} where the .mdl has {len}", table.count),
            ));
        }
        self.input.table(base, table, what)
    }

    fn mesh(&mut self, mesh: &At<Mesh>, size: i32) -> Result<Triangles> {
        let mut triangles = Vec::new();
        for group in self.input.padded_table::<Group>(
            mesh.at,
            mesh.groups,
            Group::SIZE + self.padding,
            "strip groups",
        )? {
            let corners = self.corners(&group, size)?;
            let mut covered = 0;
            for strip in self.input.padded_table::<Strip>(
                group.at,
                group.strips,
                Strip::SIZE + self.padding,
                "strips",
            )? {
                let run = corners[covered..]
                    .get(..strip.index_count as usize)
                    .filter(|_| strip.first_index as usize == covered);
                let run = run.ok_or_else(|| {
                    self.input
                        .damaged(strip.at, "a strip does not follow the one before it")
                })?;
                covered += run.len();
                let before = triangles.len();
                // Source's front faces are clockwise.
                match strip.flags & (TRIANGLE_LIST | TRIANGLE_STRIP) {
                    TRIANGLE_LIST => {
                        triangles.extend(run.chunks_exact(3).map(|c| [c[0], c[2], c[1]]))
                    }
                    TRIANGLE_STRIP => triangles.extend(tidy::strip(run).map(|[a, b, c]| [a, c, b])),
                    _ => {
                        return Err(self.input.damaged(
                            strip.at,
                            "a strip is neither a list nor a strip of triangles",
                        ));
                    }
                }
                self.triangles
                    .add(triangles.len() - before, &self.input.path)?;
            }
            if covered != corners.len() {
                return Err(self
                    .input
                    .damaged(group.at, "a group's strips do not cover its indices"));
            }
        }
        Ok(triangles)
    }

    /// A group's indices, as vertices of its mesh.
    fn corners(&self, group: &At<Group>, size: i32) -> Result<Vec<u16>> {
        let input = self.input;
        let vertices = input.values::<Vertex>(
            offset(group.at, group.vertices.offset),
            group.vertices.count,
            "vertices",
        )?;
        let indices = input.values::<u16>(
            offset(group.at, group.indices.offset),
            group.indices.count,
            "indices",
        )?;
        let corners = indices.into_iter().map(|index| {
            let vertex = vertices[input.index(group.at, index, vertices.len(), "vertex")?].in_mesh;
            input
                .index(group.at, vertex, size.max(0) as usize, "vertex")
                .map(|_| vertex)
        });
        corners.collect()
    }
}
