//! Measures a bounding sphere that holds every frame, as the runtime decodes them.

use glam::{Mat3, Vec3};
use hmd8::hma1::Affine;
use hmd8::{BoneId, BoneTransform, Model, StudioHitbox};

use crate::cooked::{Clip, Cooked, Keys, Lod, TrackClip};
use crate::stream::{self, Range};

/// Tracks swing through arcs between the samples taken here, and so do cross-fades.
const MARGIN: f32 = 1.04;
/// A bone whose axes are this much off unit length would be visibly mislit.
const SCALE_TOLERANCE: f32 = 0.1;
const MOUTH_OPEN: u8 = 64;

#[derive(Default)]
pub struct Bounds {
    pub centre: [i32; 3],
    pub radius: u32,
    /// For each range, the furthest that a vertex gets from its bone's origin.
    pub reaches: Vec<u16>,
    pub scaled_bones: bool,
    /// The radius that holds the hitboxes too, in 256ths of `radius`.
    pub hitbox_reach: u16,
}

/// A box in a bone's frame.
#[derive(Clone, Copy)]
struct Extent {
    min: Vec3,
    max: Vec3,
}

impl Extent {
    const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    fn with(self, point: Vec3) -> Self {
        Self {
            min: self.min.min(point),
            max: self.max.max(point),
        }
    }

    fn corners(self) -> impl Iterator<Item = Vec3> {
        let pick = |corner: u8| glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        (0..8).map(move |corner| Vec3::select(pick(corner), self.max, self.min))
    }
}

pub fn measure(cooked: &Cooked, ranges: &[Range], model: &Model) -> Bounds {
    let mut local = local_corners(cooked, ranges, cooked);
    let stored = (0..model.bone_range_count()).map(|index| model.bone_range(index));
    let mut bones: Vec<_> = stored.map(|range| (range.bone, range.mouth)).collect();
    for Lod { mesh, .. } in &cooked.lods {
        let ranges = stream::ranges(mesh);
        local.extend(local_corners(mesh, &ranges, cooked));
        bones.extend(ranges.iter().map(|range| (BoneId(range.bone), range.mouth)));
    }
    let extent = |points: &Vec<Vec3>| points.iter().copied().fold(Extent::EMPTY, Extent::with);
    let extents: Vec<Extent> = local.iter().map(extent).collect();

    let mut whole = Extent::EMPTY;
    let mut scaled_bones = false;
    each_transform(cooked, model, &bones, |range, matrix, offset| {
        whole = extents[range]
            .corners()
            .fold(whole, |all, c| all.with(matrix * c + offset));
        scaled_bones |= matrix.determinant() < 0.0;
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        scaled_bones |= axes
            .iter()
            .any(|axis| (axis.length() - 1.0).abs() > SCALE_TOLERANCE);
    });
    let centre = whole.min.midpoint(whole.max).round();
    let radius_around = |bones: &[(BoneId, bool)], extents: &[Extent]| {
        let mut radius = 0f32;
        each_transform(cooked, model, bones, |index, matrix, offset| {
            let corners = extents[index].corners();
            let distances = corners.map(|c| centre.distance(matrix * c + offset));
            radius = distances.fold(radius, f32::max);
        });
        (radius * MARGIN) as u32 + 2
    };
    let radius = radius_around(&bones, &extents);
    let (bones, boxes): (Vec<_>, Vec<_>) = (0..model.hitbox_count())
        .map(|index| {
            let StudioHitbox { bone, bbmin, bbmax } = model.hitbox(index);
            let corners = [bbmin, bbmax].map(|corner| Vec3::from(corner.map(f32::from)));
            ((bone, false), extent(&corners.to_vec()))
        })
        .unzip();
    let hitbox_reach = (256 * u64::from(radius_around(&bones, &boxes))).div_ceil(radius.into());

    Bounds {
        centre: centre.as_ivec3().to_array(),
        radius,
        hitbox_reach: hitbox_reach.try_into().unwrap_or(u16::MAX),
        reaches: reaches(cooked, ranges, cooked),
        scaled_bones,
    }
}

fn vector([x, y, z]: [i16; 3]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

/// For each range of `mesh`, the furthest that a vertex gets from its bone's origin in the clips of
/// `whole`.
pub fn reaches(mesh: &Cooked, ranges: &[Range], whole: &Cooked) -> Vec<u16> {
    let reach = |points: &Vec<Vec3>| points.iter().map(|p| p.length().ceil() as u16).max();
    let local = local_corners(mesh, ranges, whole);
    local
        .iter()
        .map(|points| reach(points).unwrap_or(0))
        .collect()
}

/// For each range of `mesh`, points in its bone's frame that surround it in the clips of `whole`.
fn local_corners(mesh: &Cooked, ranges: &[Range], whole: &Cooked) -> Vec<Vec<Vec3>> {
    let vertices = morphed_extents(mesh, &whole.clips);
    let corners = |range: &Range| {
        let own = range.vertices.iter();
        own.flat_map(|&v| vertices[v as usize].corners()).collect()
    };
    ranges.iter().map(corners).collect()
}

/// Where each vertex can be with every morph at its least or greatest weight.
fn morphed_extents(cooked: &Cooked, clips: &[Clip]) -> Vec<Extent> {
    let at_rest = cooked
        .vertices
        .iter()
        .map(|vertex| Extent::EMPTY.with(vector(vertex.position)));
    let mut extents: Vec<Extent> = at_rest.collect();
    let mut weights = vec![(0, 0); cooked.morphs.len()];
    // A game may give a named morph any weight from -1 to 1.
    weights[..cooked.extras.morph_names.len()].fill((-4096, 4096));
    for track in clips.iter().flat_map(|clip| &clip.morph_tracks) {
        let (least, greatest) = &mut weights[track.morph as usize];
        for &(_, weight) in &track.keys {
            (*least, *greatest) = (weight.min(*least), weight.max(*greatest));
        }
    }
    for (morph, (least, greatest)) in cooked.morphs.iter().zip(weights) {
        for &(vertex, offset) in &morph.offsets {
            let [a, b] =
                [least, greatest].map(|weight| vector(offset) * f32::from(weight) / 4096.0);
            extents[vertex as usize].min += a.min(b);
            extents[vertex as usize].max += a.max(b);
        }
    }
    extents
}

/// The transform of each of `bones` in every palette frame, whose blends lie between them, or at
/// every source frame of tracks; with the mouth closed and open. Each says if the mouth moves it.
fn each_transform(
    cooked: &Cooked,
    model: &Model,
    bones: &[(BoneId, bool)],
    mut visit: impl FnMut(usize, Mat3, Vec3),
) {
    let samples: Vec<(usize, u32)> = match model.tracks() {
        _ if bones.is_empty() => Vec::new(),
        None => (0..model.frame_count()).map(|frame| (frame, 0)).collect(),
        Some(tracks) => (0..model.clip_count())
            .flat_map(|clip| {
                let intervals = tracks.model.clip_intervals(clip);
                let frames = match cooked.clips.get(clip).map(|clip| &clip.keys) {
                    Some(Keys::Tracks(TrackClip {
                        pieces: Some(pieces),
                        ..
                    })) => pieces.frames.into(),
                    _ => intervals,
                };
                (0..=frames).map(move |frame| (clip, frame * intervals * 256 / frames))
            })
            .collect(),
    };
    let has_jaw = model.tracks().is_some_and(|tracks| tracks.jaw.is_some());
    let speaks = has_jaw || bones.iter().any(|&(_, is_mouth)| is_mouth);
    let mut scratch = [Affine::IDENTITY; 255];
    for (frame, position) in samples {
        for &mouth in &[0, MOUTH_OPEN][..1 + usize::from(speaks)] {
            let pose = model.pose(frame, frame, position, mouth, &mut scratch);
            for (index, &(bone, is_mouth)) in bones.iter().enumerate() {
                let BoneTransform {
                    rotation: [x, y, z],
                    translation,
                } = pose.bone(bone, is_mouth, mouth);
                let rows = Mat3::from_cols(vector(x), vector(y), vector(z));
                visit(index, rows.transpose() / 4096.0, vector(translation));
            }
        }
    }
}
