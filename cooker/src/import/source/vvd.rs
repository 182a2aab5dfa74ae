//! The .vvd file: every vertex of every level of detail.

use super::mdl::Mdl;
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{At, Input, Record, Table, offset, records};
use crate::import::limits;

records! {
    Header: 64 {
        0 magic: [u8; 4],
        4 version: i32,
        8 checksum: i32,
        16 vertex_count: i32,
        48 fixups: Table,
        56 vertices: i32,
    }
    Fixup: 12 {
        4 first: i32,
        8 count: i32,
    }
    Vertex: 48 {
        0 weights: [f32; 3],
        12 bones: [u8; 3],
        15 bone_count: u8,
        16 position: [f32; 3],
        28 normal: [f32; 3],
        40 uv: [f32; 2],
    }
}

/// The vertices in the order that the .mdl's meshes count them in.
pub fn vertices(input: &Input, mdl: &Mdl) -> Result<Vec<At<Vertex>>> {
    let header = input.read::<Header>(0, "the header")?;
    if (&header.magic, header.version) != (b"IDSV", 4) {
        return Err(input.error(
            ImportErrorKind::Unsupported,
            "not a .vvd file of version 4; compile the model again",
        ));
    }
    mdl.check_companion(input, header.checksum)?;

    let fixups = input.table::<Fixup>(0, header.fixups, "fixups")?;
    let mut runs: Vec<_> = fixups
        .iter()
        .map(|fixup| (fixup.first, fixup.count))
        .collect();
    if runs.is_empty() {
        runs.push((0, header.vertex_count));
    }
    let mut vertices = Vec::new();
    for (first, count) in runs {
        let run = Table {
            count,
            offset: first.saturating_mul(Vertex::SIZE as i32),
        };
        vertices.extend(input.table(offset(0, header.vertices), run, "vertices")?);
        limits::VERTICES.check(vertices.len(), &input.path)?;
    }
    Ok(vertices)
}
