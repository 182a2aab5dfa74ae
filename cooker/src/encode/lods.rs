//! The `LODS` chunk: the coarser levels of detail.

use hmd8::format::chunks::{LodHead, RangeInfo};
use hmd8::format::stream::pack_normal;
use zerocopy::IntoBytes;

use super::{EncodeError, EncodeOptions, Put, arrange, bounds, chunks, narrow};
use crate::cooked::{Cooked, Lod};
use crate::stream;

pub fn chunk(cooked: &Cooked) -> Result<Vec<u8>, EncodeError> {
    let levels = (0..cooked.lods.len()).map(|index| level(cooked, index));
    Ok(chunks::table(levels.collect::<Result<Vec<_>, _>>()?))
}

/// How many a level poses. Its posture must serve the coarser ones too.
pub fn track_bones(cooked: &Cooked, index: usize) -> u16 {
    let bones = cooked.lods[index..].iter().flat_map(|lod| &lod.bones);
    let ends = bones
        .filter_map(|&bone| Some(u16::from(cooked.skeleton.as_ref()?.map[usize::from(bone)]) + 1));
    ends.max().unwrap_or(0)
}

fn level(cooked: &Cooked, index: usize) -> Result<Vec<u8>, EncodeError> {
    let Lod { mesh, error, .. } = &cooked.lods[index];
    let stream = stream::build(mesh);
    let stored = Vec::from_iter(
        stream
            .ranges
            .iter()
            .flat_map(|range| range.vertices.clone()),
    );
    let base = arrange::base(mesh, &stream.ranges, &EncodeOptions::default())?;
    let morphs = chunks::morphs(mesh, &stored);

    let mut bytes = Vec::new();
    bytes.put(&LodHead {
        error: ((error * 4096.0).ceil() as i32) as u32,
        vertices: narrow(stored.len(), "vertices")?,
        ranges: narrow(stream.ranges.len(), "bone ranges")?,
        materials: narrow(mesh.sheet.skins.first().map_or(0, Vec::len), "materials")?,
        track_bones: track_bones(cooked, index),
        morph_bytes: morphs.len() as u32,
    });
    base.write_mesh(&mut bytes);
    bytes.pad(4);
    for (range, reach) in stream
        .ranges
        .iter()
        .zip(bounds::reaches(mesh, &stream.ranges, cooked))
    {
        bytes.put(&RangeInfo {
            reach,
            part: range.part,
            spare: 0,
        });
    }
    for &vertex in &stored {
        bytes.put(&pack_normal(
            mesh.shading.vertex_normals[usize::from(vertex)],
        ));
    }
    bytes.extend(mesh.sheet.skins.concat().as_bytes());
    bytes.pad(4);
    bytes.extend(morphs);
    bytes.extend(chunks::table(stream.sections.iter().map(chunks::section)));
    Ok(bytes)
}
