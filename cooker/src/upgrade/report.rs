//! The report of an upgrade, whose errors are zero because nothing moves.

use std::collections::BTreeSet;

use glam::{Mat4, Vec3};
use hmd8::format::tracks::{BlobHead, SectionHead};
use hmd8::format::{HMD8_AFFINE_BYTES, Layout};
use hmd8::{Clip, Model};

use super::mesh::posed;
use crate::cooked::Cooked;
use crate::encode::{EncodeError, Encoded};
use crate::fit::{AnimKind, SurfaceError, Warnings};
use crate::report::{ClipReport, LodReport, Report, SourceCounts};

pub fn new(
    source: &Model,
    cooked: &Cooked,
    encoded: &Encoded,
    warnings: Warnings,
) -> Result<Report, EncodeError> {
    let model = Model::from_bytes_with_vertex_cap(&encoded.bytes, usize::MAX)?;
    let tracks = &encoded.bytes[Layout::of(&encoded.bytes)?.tracks];
    let clip_report = |(index, clip): (usize, Clip)| {
        let (frames, bytes) = match model.tracks() {
            Some(decoder) => (
                decoder.model.clip_intervals(index) as usize + 1,
                track_clip_bytes(tracks, &model, &decoder.model, index),
            ),
            None => {
                let frames = model.clip_len(index);
                (frames, frames * model.bone_count() * HMD8_AFFINE_BYTES)
            }
        };
        ClipReport {
            name: index.to_string(),
            looping: clip.loops(),
            seconds: clip.duration().0 as f32 / 1e6,
            frames,
            bytes,
            error: 0.0,
        }
    };
    let clips = (0..model.clip_count()).filter_map(|index| Some((index, model.clip(index)?)));
    let points = cooked
        .vertices
        .iter()
        .map(|vertex| posed(vertex, &cooked.sample_poses[0]));
    let (least, greatest) = points.fold((Vec3::MAX, Vec3::MIN), |(least, greatest), point| {
        (least.min(point), greatest.max(point))
    });
    Ok(Report {
        vertices: model.vertex_count(),
        triangles: model.triangle_count(),
        bones: model.bone_count(),
        textures: model.texture_count(),
        lods: LodReport::all(&model),
        clips: clips.map(clip_report).collect(),
        morphs: Vec::new(),
        parameters: Vec::new(),
        ik_chains: Vec::new(),
        bytes: encoded.sizes,
        anim: if model.has_tracks() {
            AnimKind::Tracks
        } else {
            AnimKind::Palette
        },
        anim_error: 0.0,
        error: SurfaceError::default(),
        picture: None,
        size: (greatest - least).max_element() / f32::from(cooked.unit_shift).exp2(),
        unit_shift: cooked.unit_shift,
        header_scale: 1.0,
        source_to_model: std::array::from_fn(|at| Mat4::IDENTITY.to_cols_array()[at]),
        source: SourceCounts {
            vertices: source.vertex_count(),
            triangles: source.triangle_count(),
            bones: source.bone_count(),
        },
        warnings: warnings.0,
    })
}

/// From a clip's offset in the track section to the next clip's, or to the section's end.
fn track_clip_bytes(
    section: &[u8],
    model: &Model,
    tracks: &hmd8::hma1::Model,
    clip: usize,
) -> usize {
    let blob = &section[(size_of::<SectionHead>() + model.bone_count()).next_multiple_of(2)..];
    let parents_end = (size_of::<BlobHead>() + tracks.bone_count()).next_multiple_of(2);
    let table = &blob[(parents_end + 6 * tracks.bone_count()).next_multiple_of(4)..];
    let offset =
        |clip: usize| u32::from_le_bytes(std::array::from_fn(|at| table[4 * clip + at])) as usize;
    let offsets: BTreeSet<usize> = (0..tracks.clip_count()).map(offset).collect();
    offsets
        .range(offset(clip) + 1..)
        .next()
        .unwrap_or(&blob.len())
        - offset(clip)
}
