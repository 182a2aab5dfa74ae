//! Cooks whole scenes, and judges the blobs by the runtime and by code of its own.

mod animation;
mod awkward;
mod benchmark;
mod budgets;
mod coarse;
mod corpus;
mod figures;
mod lods;
mod meshes;
mod random;
mod textures;

use glam::{Affine3A, IVec3, Mat3, Vec2, Vec3, Vec3Swizzles};
use hmd8::hma1::Affine;
use hmd8::{Model, Phase};

use super::{FitError, FitOptions, PreparedScene, Warnings};
use crate::CookOutput;
use crate::cook::LoadedModel;
use crate::scene::{Scene, model_space};

fn options(change: impl FnOnce(&mut FitOptions)) -> FitOptions {
    let mut options = FitOptions::default();
    change(&mut options);
    options
}

fn try_cook(scene: &Scene, options: &FitOptions) -> Result<CookOutput, FitError> {
    prepare(scene, options)?.cook(options, &|_| {})
}

fn prepare(scene: &Scene, options: &FitOptions) -> Result<LoadedModel, FitError> {
    let mut warnings = Warnings::default();
    let prepared = PreparedScene::new(scene.clone(), options, &mut warnings)?;
    Ok(LoadedModel {
        prepared,
        warnings,
        files_read: Vec::new(),
    })
}

fn cook(scene: &Scene, change: impl FnOnce(&mut FitOptions)) -> CookOutput {
    try_cook(scene, &options(change)).unwrap()
}

fn refusal(scene: &Scene, change: impl FnOnce(&mut FitOptions)) -> String {
    try_cook(scene, &options(change)).unwrap_err().to_string()
}

/// The number that a message gives after a flag.
fn suggested<T: std::str::FromStr>(message: &str, flag: &str) -> T {
    let after = message
        .rsplit_once(flag)
        .unwrap_or_else(|| panic!("no {flag} in: {message}"))
        .1;
    after
        .split_whitespace()
        .next()
        .and_then(|word| word.parse().ok())
        .unwrap()
}

impl CookOutput {
    fn model(&self) -> Model<'_> {
        Model::from_bytes_with_vertex_cap(&self.bytes, usize::MAX).unwrap()
    }

    fn warns_of(&self, text: &str) -> bool {
        self.report.warnings.iter().any(|line| line.contains(text))
    }

    fn to_source(&self) -> Affine3A {
        let m = self.report.source_to_model;
        let rows = Mat3::from_cols_array(&[m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]]);
        Affine3A::from_mat3_translation(rows.transpose(), Vec3::new(m[3], m[7], m[11])).inverse()
    }

    /// Each vertex of a body as the runtime poses it, in the source's coordinates.
    fn vertices_of(
        &self,
        body: hmd8::Body,
        (clip, phase): (usize, f32),
        mouth: u8,
    ) -> Vec<Option<Vec3>> {
        let (model, mut scratch) = (self.model(), [Affine::IDENTITY; 255]);
        let posture = model
            .posture_at(
                clip,
                Phase((phase * 65535.0).round() as u16),
                mouth,
                &mut scratch,
            )
            .unwrap();
        let mut vertices = vec![None; model.vertex_count()];
        model.pose_vertices(&posture, body, &mut vertices);
        let to_source = self.to_source();
        vertices
            .into_iter()
            .map(|at| Some(to_source.transform_point3(IVec3::from(at?).as_vec3())))
            .collect()
    }

    fn vertices(&self, clip: usize, phase: f32) -> Vec<Vec3> {
        self.vertices_of(self.model().body_variant(0), (clip, phase), 0)
            .into_iter()
            .flatten()
            .collect()
    }

    fn triangles(&self, clip: usize, phase: f32) -> Vec<[Vec3; 3]> {
        let model = self.model();
        let vertices = self.vertices_of(model.body_variant(0), (clip, phase), 0);
        let corners = |index| {
            let [a, b, c] = model
                .triangle(index)
                .idx
                .map(|corner| vertices[usize::from(corner)]);
            Some([a?, b?, c?])
        };
        (0..model.triangle_count()).filter_map(corners).collect()
    }

    /// The 16-bit colour of a panel at shares of the way across and down it.
    fn texel(&self, share: [f32; 2], skin: usize) -> u16 {
        let (model, at) = (
            self.model(),
            Vec2::new(share[0] * 40.0 - 20.0, 40.0 - share[1] * 40.0),
        );
        let inside = |(index, corners): (usize, [Vec3; 3])| {
            let weights = Mat3::from_cols_array_2d(&corners.map(|c| c.yz().extend(1.0).to_array()))
                .inverse()
                * at.extend(1.0);
            (weights.min_element() >= -1e-4).then(|| (model.triangle(index), weights))
        };
        let (triangle, weights) = self
            .triangles(0, 0.0)
            .into_iter()
            .enumerate()
            .find_map(inside)
            .unwrap();
        let uv: Vec2 = (0..3)
            .map(|corner| Vec2::from(triangle.uv[corner].map(f32::from)) * weights[corner])
            .sum();
        let image = model
            .textures()
            .nth(usize::from(triangle.tex) + skin)
            .unwrap();
        let [u, v] = uv.round().to_array().map(|value| value as usize);
        assert!(
            u < usize::from(image.width) && v < usize::from(image.height),
            "the UV leaves its texture"
        );
        let texel = v * usize::from(image.width) + u;
        let index = usize::from(match image.depth {
            hmd8::TextureDepth::Four => image.texels[texel / 2] >> (texel % 2 * 4) & 15,
            _ => image.texels[texel],
        });
        u16::from_le_bytes([image.palette[index * 2], image.palette[index * 2 + 1]])
    }
}

fn source_pose(scene: &Scene, clip: usize, phase: f32) -> Vec<Affine3A> {
    let Some(clip) = scene.clips.get(clip) else {
        return model_space(&scene.bones, |bone| scene.bones[bone].rest);
    };
    let at = phase * (clip.frame_count - 1) as f32;
    model_space(&scene.bones, |bone| {
        clip.bones[bone]
            .frame(at as usize)
            .lerp(clip.bones[bone].frame(at as usize + 1), at.fract())
    })
}

/// The default body, smoothly skinned.
fn source_triangles(scene: &Scene, clip: usize, phase: f32) -> Vec<[Vec3; 3]> {
    let pose = source_pose(scene, clip, phase);
    let meshes = scene
        .meshes
        .iter()
        .filter(|mesh| mesh.lod == 0 && mesh.body.is_none_or(|body| body.option == 0));
    let mut triangles = Vec::new();
    for mesh in meshes {
        let skinned = |vertex: &crate::scene::Vertex| -> Vec3 {
            let skin = vertex.influences.map(|influence| {
                let joint = mesh.joints[usize::from(influence.joint)];
                (pose[joint.bone] * joint.inverse_bind).transform_point3(vertex.position)
                    * influence.weight
            });
            skin.iter().sum()
        };
        let posed: Vec<Vec3> = mesh.vertices.iter().map(skinned).collect();
        triangles.extend(
            mesh.triangles
                .iter()
                .map(|triangle| triangle.corners.map(|at| posed[at as usize])),
        );
    }
    triangles
}

/// Sorted distances from points on each surface to the other, in source units, by brute force.
fn distances(scene: &Scene, cooked: &CookOutput, moments: &[(usize, f32)]) -> Vec<f32> {
    fn to_triangle(p: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let edges = [(a, b), (b, c), (c, a)];
        if edges
            .iter()
            .all(|&(from, to)| (to - from).cross(p - from).dot(normal) > 0.0)
        {
            return (p - a).dot(normal).abs();
        }
        let to_edge = |(from, to): (Vec3, Vec3)| {
            let along = (p - from).dot(to - from) / (to - from).length_squared().max(1e-20);
            p.distance(from.lerp(to, along.clamp(0.0, 1.0)))
        };
        edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
    }
    let one_way = |from: &[[Vec3; 3]], to: &[[Vec3; 3]]| -> Vec<f32> {
        let areas: Vec<f32> = from
            .iter()
            .map(|&[a, b, c]| (b - a).cross(c - a).length())
            .collect();
        let distance = |(triangle, weights): (usize, Vec3)| {
            let point = Mat3::from_cols_array_2d(&from[triangle].map(Into::into)) * weights;
            to.iter()
                .map(|&corners| to_triangle(point, corners))
                .fold(f32::MAX, f32::min)
        };
        super::bvh::sample_by_area(&areas, 200)
            .into_iter()
            .map(distance)
            .collect()
    };
    let mut all = Vec::new();
    for &(clip, phase) in moments {
        let (source, result) = (
            source_triangles(scene, clip, phase),
            cooked.triangles(clip, phase),
        );
        all.extend([one_way(&source, &result), one_way(&result, &source)].concat());
    }
    all.sort_by(f32::total_cmp);
    all
}

/// The furthest that a vertex gets from where its source bone would carry it, in percent of the
/// model's size. The model has no helper bones, and its source has Z up and no scale, so that a
/// bone's frame is its source's with y and z swapped.
fn animation_error(scene: &Scene, cooked: &CookOutput) -> f32 {
    let (model, to_source) = (cooked.model(), cooked.to_source());
    let mut carried = Vec::new();
    for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
        let bone = scene
            .bones
            .iter()
            .position(|bone| Some(&*bone.name) == model.bone_name(range.bone))
            .unwrap();
        let local = |index| {
            (
                index,
                bone,
                to_source.transform_point3(model.vertex(index).map(f32::from).into()),
            )
        };
        carried.extend((range.first..range.first + range.count).map(local));
    }
    let mut worst = 0.0_f32;
    for (index, clip) in scene.clips.iter().enumerate() {
        // Seven to a frame, which is no grid that the cooker uses.
        let steps = clip.frame_count * 7;
        for phase in (0..=steps).map(|step| (step * 65535 / steps) as f32 / 65535.0) {
            let pose = source_pose(scene, index, phase);
            let played = cooked.vertices_of(model.body_variant(0), (index, phase), 0);
            for &(vertex, bone, local) in &carried {
                let miss = played[vertex]
                    .map_or(0.0, |at| at.distance(pose[bone].transform_point3(local)));
                worst = worst.max(miss);
            }
        }
    }
    worst / cooked.report.size * 100.0
}
