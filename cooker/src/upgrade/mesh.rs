//! Reads a plain file's mesh into the form that a face stream is built from.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3, Vec3};
use hmd8::{Affine, BoneId, BoneRange, BoneTransform, ClipId, Model, Phase, Triangle};

use super::sheet::Materials;
use crate::cooked::{Bodies, Cooked, Face, Shading, Vertex};
use crate::fit::{self, FitError, Warnings};

/// Normals are fitted to about this many poses.
const SAMPLE_POSES: usize = 24;
const EVERY_VARIANT: u8 = 0xFF;
const MOST_PARTS: usize = 32;

/// It has no clips, bones or hitboxes: those stay in the file's own bytes.
pub fn read(model: &Model, warnings: &mut Warnings) -> Result<Cooked, FitError> {
    let sample_poses = sample_poses(model);
    let mut mesh = Mesh {
        model,
        ranges: (0..model.bone_range_count())
            .map(|index| model.bone_range(index))
            .collect(),
        masks: vec![EVERY_VARIANT],
        vertices: Vec::new(),
        index_of: BTreeMap::new(),
    };
    let triangles: Vec<_> = (0..model.triangle_count())
        .map(|index| model.triangle(index))
        .collect();
    let materials = Materials::new(model, &triangles, warnings)?;
    let mut faces = Vec::new();
    for triangle in &triangles {
        let Some(corners) = mesh.corners(triangle)? else {
            continue;
        };
        let vertices = corners.map(|corner| mesh.vertices[usize::from(corner)]);
        faces.push(Face {
            corners,
            material_index: materials.index_of(model, triangle),
            uv: triangle.uv,
            normals: normals(vertices, &sample_poses[0]),
        });
    }
    if faces.is_empty() {
        return Err(FitError::Unfit(
            "it has no triangle that can be drawn".into(),
        ));
    }
    if faces.len() < triangles.len() {
        warnings.add(format!(
            "{} triangles are left out, as they use a vertex that no bone range holds",
            triangles.len() - faces.len()
        ));
    }

    let parts_of = |variant: usize| {
        let shown = mesh.masks.iter().enumerate();
        shown
            .map(|(part, mask)| u32::from(mask >> variant & 1) << part)
            .sum()
    };
    // The last variant stands for all that follow it.
    let mut variants: Vec<u32> = (0..8).map(parts_of).collect();
    while variants.len() > model.body_variant_count()
        && variants.ends_with(&[variants[variants.len() - 2]])
    {
        variants.pop();
    }
    let mut cooked = Cooked {
        unit_shift: model.unit_shift() as i8,
        bones: Vec::new(),
        vertices: mesh.vertices,
        faces,
        shading: Shading::default(),
        sheet: materials.sheet,
        bodies: Bodies {
            variants,
            groups: Vec::new(),
        },
        clips: Vec::new(),
        skeleton: None,
        hitboxes: Vec::new(),
        attachments: Vec::new(),
        morphs: Vec::new(),
        extras: Default::default(),
        sample_poses,
        lods: Vec::new(),
        sharing: None,
    };
    cooked.shading = fit::shading(&cooked);
    Ok(cooked)
}

/// The vertices found so far. Each body mask is a part, and a part has its vertices to itself.
struct Mesh<'a> {
    model: &'a Model<'a>,
    ranges: Vec<BoneRange>,
    /// Each part's.
    masks: Vec<u8>,
    vertices: Vec<Vertex>,
    /// From the file's vertex and a part.
    index_of: BTreeMap<(u16, u8), u16>,
}

impl Mesh<'_> {
    /// `None` if a corner has no bone.
    fn corners(&mut self, triangle: &Triangle) -> Result<Option<[u16; 3]>, FitError> {
        let mask = triangle.body_mask;
        // Where ranges overlap, the last to be shown is the one that is drawn.
        let ranges = triangle.idx.map(|vertex| {
            let holders = self.ranges.iter().filter(|range| {
                (range.first..range.first + range.count).contains(&usize::from(vertex))
            });
            holders
                .max_by_key(|range| range.body_mask & mask != 0)
                .copied()
        });
        let [Some(a), Some(b), Some(c)] = ranges else {
            return Ok(None);
        };
        let part = self
            .masks
            .iter()
            .position(|&other| other == mask)
            .unwrap_or_else(|| {
                self.masks.push(mask);
                self.masks.len() - 1
            });
        if part >= MOST_PARTS || self.vertices.len() + 3 > usize::from(u16::MAX) {
            return Err(FitError::Unfit(format!(
                "a face stream holds at most {MOST_PARTS} different body masks and 65535 vertices"
            )));
        }
        let mut corners = triangle.idx;
        for (corner, range) in corners.iter_mut().zip([a, b, c]) {
            let source = *corner;
            *corner = *self
                .index_of
                .entry((source, part as u8))
                .or_insert_with(|| {
                    self.vertices.push(Vertex {
                        colour: None,
                        position: self.model.vertex(source.into()),
                        bone: range.bone.0,
                        part: part as u8,
                        mouth: range.mouth,
                    });
                    self.vertices.len() as u16 - 1
                });
        }
        Ok(Some(corners))
    }
}

/// The face's own outward normal, in each corner's bone's frame. The stored one is not used: it is
/// coarse, and older files have it inward.
fn normals(corners: [Vertex; 3], pose: &[Affine3A]) -> [Vec3; 3] {
    let [a, b, c] = corners.map(|vertex| posed(&vertex, pose));
    let outward = (c - a).cross(b - a);
    corners.map(|vertex| {
        (pose[usize::from(vertex.bone)].matrix3.transpose() * outward).normalize_or_zero()
    })
}

pub fn posed(vertex: &Vertex, pose: &[Affine3A]) -> Vec3 {
    pose[usize::from(vertex.bone)].transform_point3(Vec3::from(vertex.position.map(f32::from)))
}

/// Spread over all the clips, from the first one's start.
fn sample_poses(model: &Model) -> Vec<Vec<Affine3A>> {
    let mut scratch = vec![Affine::IDENTITY; model.scratch_len()];
    let sample = |index: usize| {
        let place = (index * model.clip_count()) as f32 / SAMPLE_POSES as f32;
        let (clip, phase) = (
            ClipId(place as u16),
            Phase((place.fract() * 65535.0) as u16),
        );
        let pose = model.pose_at(clip, phase, 0, &mut scratch);
        let bones = (0..model.bone_count()).map(|bone| match &pose {
            Some(pose) => pose.bone(BoneId::from(bone), false, 0),
            None => model.frame(0).bone(BoneId::from(bone), false, 0),
        });
        bones.map(to_float).collect()
    };
    (0..SAMPLE_POSES).map(sample).collect()
}

fn to_float(transform: BoneTransform) -> Affine3A {
    let rows = transform
        .rotation
        .map(|row| row.map(|element| f32::from(element) / 4096.0));
    let offset = Vec3::from(transform.translation.map(f32::from));
    Affine3A::from_mat3_translation(Mat3::from_cols_array_2d(&rows).transpose(), offset)
}
