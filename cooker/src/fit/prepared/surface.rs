//! Welds a scene's meshes into one skinned surface.
//!
//! UVs, normals and colours belong to the corners of faces, as they do in HMD8, so a seam in any
//! of them costs no vertex.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec4};

use super::morphs::MeshMorph;
use super::{Parts, Rig};
use crate::fit::bvh::{Corners, area_vector, bounds, each};
use crate::fit::fixed;
use crate::scene::{Alpha, Material, Mesh, Scene, Vertex};

/// Points nearer than this share of the model's size are one.
const WELD_DISTANCE: f32 = 2e-5;

#[derive(Clone, Default)]
pub struct Surface {
    pub points: Vec<Point>,
    pub facets: Vec<Facet>,
}

#[derive(Clone, Debug)]
pub struct Point {
    /// In the bind pose.
    pub position: Vec3A,
    /// Heaviest first. None weighs nothing.
    pub skin: Vec<SkinWeight>,
    /// Each morph that moves it, and how far in the bind pose.
    pub morphs: Vec<(usize, Vec3A)>,
    /// Linear, if the model stores a colour for each vertex.
    pub light: Option<Vec3>,
}

/// One bone's share in a point.
#[derive(Clone, Copy, Debug)]
pub struct SkinWeight {
    pub bone: usize,
    pub weight: f32,
    /// The point in the bone's frame.
    pub local: Vec3A,
}

/// A source triangle. Its `(b - a) x (c - a)` points outward.
#[derive(Clone, Debug)]
pub struct Facet {
    pub points: [usize; 3],
    pub uv: [Vec2; 3],
    /// In the bind pose.
    pub normals: [Vec3A; 3],
    pub colours: [Vec4; 3],
    pub material_index: usize,
    pub layer: usize,
    /// Whether it is of a slight object far beyond the rest, by which the model is not judged.
    pub is_stray: bool,
}

/// What facets must have in common before simplification may merge them.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub part: u8,
    pub two_sided: bool,
    pub has_holes: bool,
    pub render_state: RenderState,
    /// Its material index, if that one's texture moves.
    pub moving: Option<usize>,
}

/// What surfaces must have in common to share a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderState {
    /// The blend mode and whether it is unlit: for each skin, or once if no skin changes it.
    pub skins: Vec<(Option<hmd8::Blend>, bool)>,
}

impl Layer {
    fn new(scene: &Scene, part: u8, material_index: usize) -> Self {
        let first = scene.skins[0][material_index];
        let varies = scene.skins.iter().any(|skin| skin[material_index] != first);
        let skins = &scene.skins[..if varies { scene.skins.len() } else { 1 }];
        let materials = || {
            skins
                .iter()
                .map(|skin| &scene.materials[skin[material_index]])
        };
        let look = |material: &Material| match material.alpha {
            Alpha::Opaque | Alpha::Cutout(_) => (None, material.unlit),
            Alpha::Blend => (Some(hmd8::Blend::Average), material.unlit),
            Alpha::Additive => (Some(hmd8::Blend::Add), material.unlit),
        };
        Self {
            part,
            moving: scene.materials[first].motion.map(|_| material_index),
            two_sided: materials().any(|material| material.two_sided),
            has_holes: materials().any(|material| material.alpha != Alpha::Opaque),
            render_state: RenderState {
                skins: materials().map(look).collect(),
            },
        }
    }

    /// Whether it blends with what is behind it, in the first skin.
    pub fn is_translucent(&self) -> bool {
        self.render_state.skins[0].0.is_some()
    }

    pub fn is_in(&self, parts: u32) -> bool {
        parts >> self.part & 1 != 0
    }
}

impl Point {
    fn new(vertex: &Vertex, mesh: &Mesh, to_bones: &[Affine3A], rig: &Rig) -> Self {
        let influences = vertex
            .influences
            .iter()
            .filter(|influence| influence.weight > 0.0);
        let skin = influences.map(|influence| {
            let joint = usize::from(influence.joint);
            let local = to_bones[joint].transform_point3a(vertex.position.into());
            SkinWeight {
                bone: mesh.joints[joint].bone,
                weight: influence.weight,
                local,
            }
        });
        let mut point = Self {
            position: Vec3A::ZERO,
            skin: skin.collect(),
            morphs: Vec::new(),
            light: None,
        };
        point.position = point.posed(&rig.bind);
        point
    }

    pub fn posed(&self, pose: &[Affine3A]) -> Vec3A {
        let mut sum = Vec3A::ZERO;
        for pull in &self.skin {
            sum += pose[pull.bone].transform_point3a(pull.local) * pull.weight;
        }
        sum
    }

    /// With the same skinning, at another place in the bind pose.
    pub fn moved_to(&self, position: Vec3A, rig: &Rig) -> Self {
        let mut moved = Self {
            position,
            ..self.clone()
        };
        for pull in &mut moved.skin {
            pull.local += rig.bind[pull.bone].matrix3.inverse() * (position - self.position);
        }
        moved
    }

    /// The point that is a share of the way to another in every pose.
    pub fn towards(&self, other: &Self, along: f32) -> Self {
        let (mut skin, mut morphs) = (BTreeMap::new(), BTreeMap::new());
        for (point, share) in [(self, 1.0 - along), (other, along)] {
            for pull in &point.skin {
                *skin.entry(pull.bone).or_default() += pull.local.extend(1.0) * pull.weight * share;
            }
            for &(morph, offset) in &point.morphs {
                *morphs.entry(morph).or_default() += offset * share;
            }
        }
        let pull = |(bone, sum): (usize, Vec4)| SkinWeight {
            bone,
            weight: sum.w,
            local: Vec3A::from_vec4(sum / sum.w),
        };
        let mut skin: Vec<SkinWeight> = skin
            .into_iter()
            .map(pull)
            .filter(|pull| pull.weight > 0.0)
            .collect();
        skin.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Self {
            position: self.position.lerp(other.position, along),
            skin,
            morphs: morphs.into_iter().collect(),
            light: (self.light.zip(other.light)).map(|(from, to)| from.lerp(to, along)),
        }
    }

    /// Poses a vector that is given in the bind pose.
    pub fn turned(&self, vector: Vec3A, pose: &[Affine3A], rig: &Rig) -> Vec3A {
        let turn = |pull: &SkinWeight| {
            pose[pull.bone].matrix3 * (rig.bind[pull.bone].matrix3.inverse() * vector) * pull.weight
        };
        self.skin.iter().map(turn).sum()
    }

    /// Posed, after each morph has been applied at its weight.
    pub fn morphed(&self, weights: &[f32], pose: &[Affine3A], rig: &Rig) -> Vec3A {
        if self.morphs.is_empty() {
            return self.posed(pose);
        }
        let offset = self
            .morphs
            .iter()
            .map(|&(morph, offset)| offset * weights[morph])
            .sum();
        self.posed(pose) + self.turned(offset, pose, rig)
    }

    /// Equal for points that stay together in every pose.
    fn key(&self, grid: f32) -> Vec<i64> {
        let cell = |v: Vec3A| (v / grid).round().as_i64vec3().to_array();
        let weights = self
            .skin
            .iter()
            .map(|pull| (pull.bone, (pull.weight * 200.0).round() as i64));
        let mut weights: Vec<_> = weights.filter(|&(_, weight)| weight > 0).collect();
        weights.sort_unstable();
        let mut key = cell(self.position).to_vec();
        key.extend(
            weights
                .into_iter()
                .flat_map(|(bone, weight)| [bone as i64, weight]),
        );
        for &(morph, offset) in &self.morphs {
            key.extend([-1, morph as i64].into_iter().chain(cell(offset)));
        }
        // A hard edge in the light needs a vertex on each side.
        let levels = |light: Vec3| fixed::light(light).map(|level| i64::from(level / 4));
        key.extend(self.light.into_iter().flat_map(levels));
        key
    }
}

impl Surface {
    pub(super) fn weld(
        scene: &Scene,
        lod: usize,
        (rig, parts, morphs): (&Rig, &Parts, &[Vec<MeshMorph>]),
        layers: &mut Vec<Layer>,
    ) -> Self {
        let mut surface = Self::default();
        let mut part_of_point = Vec::new();
        for (index, mesh) in scene
            .meshes
            .iter()
            .enumerate()
            .filter(|(_, mesh)| mesh.lod == lod)
        {
            let Some(part) = parts.of_mesh[index] else {
                continue;
            };
            let mut layer_of_material = HashMap::new();
            let layer = |material_index| {
                *layer_of_material
                    .entry(material_index)
                    .or_insert_with(|| intern(layers, Layer::new(scene, part, material_index)))
            };
            let members = (morphs.iter().enumerate())
                .flat_map(|(id, members)| members.iter().map(move |&member| (id, member)));
            let own = members.filter(|&(_, (mesh, _))| mesh == index);
            let played: Vec<_> = own.map(|(id, (_, morph))| (id, morph)).collect();
            surface.append(mesh, rig, &played, scene.extras.vertex_colours, layer);
            part_of_point.resize(surface.points.len(), part);
        }

        let (min, max) = bounds(surface.points.iter().map(|point| point.position));
        let grid = ((max - min).max_element() * WELD_DISTANCE).max(f32::MIN_POSITIVE);
        let mut places = HashMap::new();
        let place_of: Vec<usize> = (surface.points.iter().enumerate())
            .map(|(index, point)| *places.entry(point.key(grid)).or_insert(index))
            .collect();
        surface.merge(|point| (place_of[point], Some(part_of_point[point])));
        // Where two parts meet they must move as one. Elsewhere they are alternatives that
        // happen to coincide.
        let on_border = surface.border_points();
        surface.merge(|point| {
            (
                place_of[point],
                (!on_border[point]).then(|| part_of_point[point]),
            )
        });
        surface.fold_back_faces(layers);
        Self::of_facets(surface.facets, &surface.points)
    }

    fn append(
        &mut self,
        mesh: &Mesh,
        rig: &Rig,
        morphs: &[(usize, usize)],
        colours_are_light: bool,
        mut layer_of_material: impl FnMut(usize) -> usize,
    ) {
        let to_bones: Vec<Affine3A> = mesh
            .joints
            .iter()
            .map(|joint| rig.source_to_bone(joint.bone) * joint.inverse_bind)
            .collect();
        let to_bind = |vertex: &Vertex| {
            let share = |influence: &crate::scene::Influence| {
                let joint = usize::from(influence.joint);
                rig.bind[mesh.joints[joint].bone].matrix3
                    * to_bones[joint].matrix3
                    * influence.weight
            };
            vertex.influences.iter().map(share).sum::<glam::Mat3A>()
        };
        let first = self.points.len();
        self.points.extend(
            mesh.vertices
                .iter()
                .map(|vertex| Point::new(vertex, mesh, &to_bones, rig)),
        );
        for (point, vertex) in self.points[first..].iter_mut().zip(&mesh.vertices) {
            point.light = colours_are_light.then(|| vertex.colour.truncate());
        }
        let paint = |vertex: &Vertex| match colours_are_light {
            true => Vec3::ONE.extend(vertex.colour.w),
            false => vertex.colour,
        };
        for &(id, morph) in morphs {
            for &(vertex, offset) in &mesh.morphs[morph].offsets {
                let offset = to_bind(&mesh.vertices[vertex as usize]) * Vec3A::from(offset);
                self.points[first + vertex as usize]
                    .morphs
                    .push((id, offset));
            }
        }
        let normal =
            |vertex: &Vertex| to_bind(vertex).inverse().transpose() * Vec3A::from(vertex.normal);
        let normals: Vec<_> = mesh
            .vertices
            .iter()
            .map(|v| normal(v).normalize_or(Vec3A::Y))
            .collect();
        for triangle in &mesh.triangles {
            let mut corners = triangle.corners.map(|corner| corner as usize);
            if rig.to_model.determinant() < 0.0 {
                corners.swap(1, 2);
            }
            self.facets.push(Facet {
                points: corners.map(|corner| first + corner),
                uv: corners.map(|corner| mesh.vertices[corner].uv),
                normals: corners.map(|corner| normals[corner]),
                colours: corners.map(|corner| paint(&mesh.vertices[corner])),
                material_index: triangle.material_index,
                layer: layer_of_material(triangle.material_index),
                is_stray: false,
            });
        }
    }

    /// Makes points with equal keys one, and drops the facets that this leaves with no area.
    fn merge(&mut self, key: impl Fn(usize) -> (usize, Option<u8>)) {
        let mut firsts = HashMap::new();
        for point in self.facets.iter_mut().flat_map(|facet| &mut facet.points) {
            *point = *firsts.entry(key(*point)).or_insert(*point);
        }
        self.facets.retain(
            |Facet {
                 points: [a, b, c], ..
             }| a != b && b != c && c != a,
        );
    }

    fn border_points(&self) -> Vec<bool> {
        let mut uses: HashMap<_, u32> = HashMap::new();
        for &Facet {
            points: [a, b, c], ..
        } in &self.facets
        {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *uses.entry((from.min(to), from.max(to))).or_default() += 1;
            }
        }
        let mut on_border = vec![false; self.points.len()];
        for ((a, b), _) in uses.into_iter().filter(|&(_, uses)| uses == 1) {
            (on_border[a], on_border[b]) = (true, true);
        }
        on_border
    }

    /// Turns two facets that are back to back and alike into one two-sided facet, which the
    /// simplifier can work on, and drops exact repeats.
    fn fold_back_faces(&mut self, layers: &mut Vec<Layer>) {
        let mut seen: HashMap<_, usize> = HashMap::new();
        let mut kept: Vec<Facet> = Vec::with_capacity(self.facets.len());
        for facet in std::mem::take(&mut self.facets) {
            let bits = |corner: usize| facet.uv[corner].to_array().map(f32::to_bits);
            let mut corners = [0, 1, 2].map(|corner| (facet.points[corner], bits(corner)));
            corners.sort_unstable();
            let twin = *seen
                .entry((corners, facet.material_index, facet.layer))
                .or_insert(kept.len());
            let facing = |facet: &Facet| area_vector(self.corners(facet));
            match kept.get_mut(twin) {
                None => kept.push(facet),
                Some(twin) if facing(twin).dot(facing(&facet)) < 0.0 => {
                    twin.layer = intern(
                        layers,
                        Layer {
                            two_sided: true,
                            ..layers[twin.layer].clone()
                        },
                    );
                }
                Some(_) => {}
            }
        }
        self.facets = kept;
    }

    /// With only those of `all` points that the facets use.
    pub fn of_facets(mut facets: Vec<Facet>, all: &[Point]) -> Self {
        let (mut moved, mut points) = (HashMap::new(), Vec::new());
        for point in facets.iter_mut().flat_map(|facet| &mut facet.points) {
            *point = *moved.entry(*point).or_insert_with(|| {
                points.push(all[*point].clone());
                points.len() - 1
            });
        }
        Self { points, facets }
    }

    /// The bone that most moves a facet's first corner.
    pub fn bone_of(&self, facet: &Facet) -> usize {
        self.points[facet.points[0]].skin[0].bone
    }

    /// In the bind pose.
    pub fn corners(&self, facet: &Facet) -> Corners {
        each(facet.points, |point| self.points[point].position)
    }
}

fn intern(layers: &mut Vec<Layer>, layer: Layer) -> usize {
    layers
        .iter()
        .position(|known| *known == layer)
        .unwrap_or_else(|| {
            layers.push(layer);
            layers.len() - 1
        })
}
