//! Builds the records of the original format from a cooked model.

use glam::{Affine3A, Vec3};
use hmd8::format::{ClipRecord, flag};
use hmd8::{BoneId, BoneRange, BoneTransform, StudioHitbox, Triangle};

use super::base::BaseSections;
use super::{EncodeError, EncodeOptions, Normals, narrow};
use crate::cooked::{self, Clip, Cooked, Face, Keys, PaletteFrame};
use crate::stream::Range;

pub fn base<'a>(
    cooked: &'a Cooked,
    ranges: &[Range],
    options: &EncodeOptions,
) -> Result<BaseSections<'a>, EncodeError> {
    if options.plain && !cooked::HEADER_UNIT_SHIFTS.contains(&cooked.unit_shift) {
        let unit = format!("a stored unit of 2^{} inches", -cooked.unit_shift);
        return Err(EncodeError::NotPlain(unit));
    }
    let masked = ranges.iter().any(|range| mask(cooked, range.part) != 0xFF);
    let normals = match (options.normals, masked) {
        (Some(Normals::Packed), true) => return Err(EncodeError::PackedNormalsWithBodies),
        (Some(normals), _) => normals,
        (None, true) => Normals::I8,
        (None, false) => Normals::Packed,
    };
    let (clips, frames) = clip_table(cooked, options.plain)?;
    // Times also tell a plain file's loops from its other clips.
    let timed = cooked.skeleton.is_none() && (options.plain || !cooked.clips.iter().all(is_even));
    let flags = [
        (flag::ALIGNED | flag::VERTEX_SOA, true),
        (flag::BODY_MASKS, masked),
        (
            flag::MOUTH,
            frames.iter().any(|frame| frame.mouth.is_some()),
        ),
        (flag::PACKED_NORMALS, normals == Normals::Packed),
        (flag::BYTE_NORMALS, normals == Normals::I8),
        (flag::HITBOXES, !cooked.hitboxes.is_empty()),
        (flag::FRAME_TIMES, timed),
        (flag::TRACKS, cooked.skeleton.is_some()),
    ];

    let stored: Vec<u16> = ranges
        .iter()
        .flat_map(|range| range.vertices.clone())
        .collect();
    let track_clips = cooked.clips.iter().filter_map(|clip| match &clip.keys {
        Keys::Tracks(keys) => Some((keys, clip.looping)),
        Keys::Palette(_) => None,
    });
    let range = |range: &Range| BoneRange {
        first: range.first,
        count: range.vertices.len(),
        bone: BoneId(range.bone),
        body_mask: mask(cooked, range.part),
        mouth: range.mouth,
    };
    let hitboxes = cooked.hitboxes.iter().map(|hitbox| StudioHitbox {
        bone: BoneId(hitbox.bone),
        bbmin: hitbox.min,
        bbmax: hitbox.max,
    });
    Ok(BaseSections {
        flags: flags
            .iter()
            .filter(|(_, set)| *set)
            .map(|(flag, _)| flag)
            .sum(),
        local_to_world_q12: 4096 >> cooked::header_unit_shift(cooked.unit_shift),
        texture_count: match options.plain {
            true => narrow(cooked.sheet.textures.len(), "textures")?,
            false => 0,
        },
        clips,
        ranges: ranges.iter().map(range).collect(),
        vertices: stored
            .iter()
            .map(|&v| cooked.vertices[v as usize].position)
            .collect(),
        frames,
        hitboxes: hitboxes.collect(),
        tracks: cooked
            .skeleton
            .as_ref()
            .map(|skeleton| (skeleton, track_clips.collect())),
        triangles: triangles(cooked, &stored, normals, options.plain),
    })
}

/// The variants that show a part. Those past the last look like the last.
fn mask(cooked: &Cooked, part: u8) -> u8 {
    let variants = &cooked.bodies.variants;
    let parts = |variant: usize| {
        variants
            .get(variant)
            .or(variants.last())
            .unwrap_or(&u32::MAX)
    };
    (0..8)
        .map(|variant| ((parts(variant) >> part & 1) as u8) << variant)
        .sum()
}

/// Whether a clip plays the same without its frame times.
pub(super) fn is_even(clip: &Clip) -> bool {
    let Keys::Palette(frames) = &clip.keys else {
        return true;
    };
    let intervals = frames.len() - usize::from(!clip.looping);
    let whole = 255 + usize::from(clip.looping);
    let mut times = frames
        .iter()
        .map(|frame| usize::from(frame.time))
        .enumerate();
    times.all(|(index, time)| time * intervals == index * whole)
}

fn frames_at_most(limit: usize, count: usize, place: &'static str) -> Result<usize, EncodeError> {
    (count <= limit)
        .then_some(count)
        .ok_or(EncodeError::TooManyFrames {
            place,
            count,
            limit,
        })
}

fn clip_table(
    cooked: &Cooked,
    plain: bool,
) -> Result<(Vec<ClipRecord>, Vec<PaletteFrame>), EncodeError> {
    let mut frames = Vec::new();
    let mut stored: Vec<(&[PaletteFrame], usize)> = Vec::new();
    let mut records = Vec::new();
    for clip in &cooked.clips {
        let (first, count) = match &clip.keys {
            Keys::Tracks(_) => (0, 1),
            Keys::Palette(keys) => {
                let equal = stored.iter().find(|(other, _)| other == keys);
                let first = equal.map(|&(_, first)| first).unwrap_or_else(|| {
                    stored.push((keys, frames.len()));
                    frames.extend_from_slice(keys);
                    frames.len() - keys.len()
                });
                (first, frames_at_most(255, keys.len(), "in one clip")?)
            }
        };
        frames_at_most(ClipRecord::MAX_FIRST, first, "before its last clip")?;
        // Less a little, so that float error cannot make a whole number of tenths one more.
        let tenths = (clip.seconds * 10.0 - 1e-3).ceil().max(1.0) as u16;
        if plain && tenths > ClipRecord::MAX_TENTHS {
            let clip = format!("clip {:?}, which is over 51.1 s long", clip.name);
            return Err(EncodeError::NotPlain(clip));
        }
        records.extend(ClipRecord::new(
            first,
            count,
            tenths.min(ClipRecord::MAX_TENTHS),
        ));
    }
    if frames.is_empty() {
        frames.push(first_frame(cooked));
    }
    Ok((records, frames))
}

/// For a file whose clips lie elsewhere: the format needs one palette frame.
pub(super) fn first_frame(cooked: &Cooked) -> PaletteFrame {
    PaletteFrame {
        time: 0,
        bones: cooked.sample_poses[0].iter().map(to_fixed).collect(),
        mouth: None,
    }
}

fn to_fixed(transform: &Affine3A) -> BoneTransform {
    let rows = (transform.matrix3.transpose() * 4096.0).to_cols_array_2d();
    BoneTransform {
        rotation: rows.map(|row| row.map(|element| element.round() as i16)),
        translation: transform.translation.to_array().map(|c| c.round() as i16),
    }
}

/// Sorted so that face words form few runs.
fn triangles(cooked: &Cooked, stored: &[u16], normals: Normals, plain: bool) -> Vec<Triangle> {
    let mut index_of = vec![0; stored.len()];
    for (index, &vertex) in stored.iter().enumerate() {
        index_of[vertex as usize] = index as u16;
    }
    let triangle = |face: &Face| Triangle {
        idx: face.corners.map(|corner| index_of[corner as usize]),
        tex: match cooked
            .sheet
            .skins
            .first()
            .and_then(|skin| skin.get(face.material_index as usize))
        {
            Some(&texture) if plain => texture,
            _ => face.material_index,
        },
        uv: face.uv,
        normal: normal(cooked, face, normals),
        body_mask: mask(cooked, cooked.vertices[face.corners[0] as usize].part),
    };
    let mut triangles: Vec<Triangle> = cooked.faces.iter().map(triangle).collect();
    triangles.sort_by_key(|triangle| (triangle.tex, triangle.body_mask));
    triangles
}

/// The format's convention: in model space as posed in the first frame.
fn normal(cooked: &Cooked, face: &Face, normals: Normals) -> [i8; 3] {
    let [a, b, c] = face.corners.map(|corner| {
        let vertex = &cooked.vertices[corner as usize];
        let position = Vec3::from(vertex.position.map(f32::from));
        cooked.sample_poses[0][vertex.bone as usize].transform_point3(position)
    });
    let inward = ((b - a).cross(c - a).normalize_or_zero() * 127.0).round();
    let stored = match normals {
        Normals::Packed => (inward * (-15.0 / 127.0)).round() * 8.0,
        Normals::I8 => inward,
        Normals::None => Vec3::ZERO,
    };
    stored.to_array().map(|c| c as i8)
}
