//! Meshes and their materials.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::object::{Geometry, Kind};
use super::tree::{Placed, Tree};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::files::base_name;
use crate::import::texture::{Images, PLACEHOLDER, find as find_image, plain_material};
use crate::import::{limits, tidy};
use crate::scene::{Alpha, Joint, Material, Mesh, Triangle, Vertex};

const UNLIT: u32 = 0x1;
const BLENDED: u32 = 0x2;
const CUT_OUT: u32 = 0x4;
const TWO_SIDED: u32 = 0x8;
const BILLBOARD: u32 = 0x10;
const ADDITIVE: u32 = 0x20;
const GLOW: u32 = 0x4000;

#[derive(Default)]
pub struct Meshes<'a> {
    /// Each with the bone of its own object, and with its vertices still as the file counts them.
    pub list: Vec<(Mesh, usize)>,
    pub materials: Vec<Material>,
    /// The bones that skins name and no scene has.
    pub missing_bones: BTreeSet<&'a str>,
    material_indices: HashMap<(&'a Path, &'a str, u32), usize>,
    images: Images,
    /// The game does not draw a material with no texture, so artists leave helper boxes in.
    draws_untextured: bool,
}

impl<'a> Meshes<'a> {
    /// If no material of any scene has a texture, all are drawn.
    pub fn new(scenes: &[Placed]) -> Self {
        let is_textured = |kind: &Kind| matches!(kind, Kind::Mesh(geometry) if geometry.materials.iter().any(|range| !range.texture.is_empty()));
        let mut objects = scenes.iter().flat_map(|scene| &scene.file.objects);
        Self {
            draws_untextured: !objects.any(|object| is_textured(&object.kind)),
            ..Self::default()
        }
    }
    pub fn add(
        &mut self,
        placed: &Placed<'a>,
        tree: &mut Tree<'a>,
        context: &mut Context,
    ) -> Result<()> {
        let path = &placed.file.path;
        for (object, &bone) in placed.file.objects.iter().zip(&placed.bones) {
            let Kind::Mesh(geometry) = &object.kind else {
                continue;
            };
            let is_collision = object.name.to_lowercase().starts_with("oct_");
            context.leave_out("collision meshes", is_collision);
            if is_collision || geometry.triangles.is_empty() {
                continue;
            }
            context.leave_out("glow", geometry.flags & GLOW != 0);
            context.leave_out("billboarding", geometry.flags & BILLBOARD != 0);
            context.leave_out(
                "lightmaps and normal maps",
                geometry
                    .materials
                    .iter()
                    .any(|range| range.has_second_texture),
            );
            context.add_vertices(geometry.positions.len(), path)?;
            limits::BONES.check(geometry.skin.len(), path)?;

            let mut mesh =
                tidy::empty_mesh(object.name.clone(), self.joints(geometry, placed, tree));
            limits::BONES.check(tree.bones.len(), path)?;
            // The last joint is the object itself, which the vertices without weights follow.
            mesh.joints.push(Joint {
                bone,
                inverse_bind: Affine3A::IDENTITY,
            });
            mesh.vertices = vertices(geometry, context);
            mesh.triangles = self.triangles(geometry, path, context)?;
            if !has_sound_normals(&mesh) {
                context.warn(format!(
                    "the normals of \"{}\" do not fit its surface, so new ones were made",
                    mesh.name
                ));
                mesh.vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.normal = Vec3::ZERO);
            }
            self.list.push((mesh, bone));
        }
        Ok(())
    }

    fn joints(
        &mut self,
        geometry: &'a Geometry,
        placed: &Placed,
        tree: &mut Tree<'a>,
    ) -> Vec<Joint> {
        let joints = geometry.skin.iter().map(|skin| {
            let inverse_bind = Affine3A::from_mat4(Mat4::from_cols_array(&skin.inverse_bind));
            let bone = tree.find(placed, &skin.name).unwrap_or_else(|| {
                self.missing_bones.insert(&skin.name);
                tree.stand_in(&skin.name, inverse_bind.inverse())
            });
            Joint { bone, inverse_bind }
        });
        joints.collect()
    }

    fn triangles(
        &mut self,
        geometry: &'a Geometry,
        scene: &'a Path,
        context: &mut Context,
    ) -> Result<Vec<Triangle>> {
        let count = geometry.triangles.len();
        let ranges = geometry.materials.iter().map(|range| {
            (
                &*range.texture,
                range.triangles.start..range.triangles.end.min(count),
            )
        });
        let (mut triangles, mut untextured) = (Vec::new(), 0);
        for (texture, range) in
            ranges.chain(geometry.materials.is_empty().then_some(("", 0..count)))
        {
            let Some(run) = geometry.triangles.get(range).filter(|run| !run.is_empty()) else {
                continue;
            };
            context.add_triangles(run.len(), scene)?;
            if texture.is_empty() && !self.draws_untextured {
                untextured += run.len();
                continue;
            }
            let key = (
                scene,
                texture,
                geometry.flags & (UNLIT | BLENDED | CUT_OUT | TWO_SIDED | ADDITIVE),
            );
            if !self.material_indices.contains_key(&key) {
                self.material_indices
                    .insert(key, limits::MATERIALS.check(self.materials.len(), scene)?);
                let material = self.material(key, context);
                self.materials.push(material);
            }
            triangles.extend(run.iter().map(|corners| Triangle {
                corners: corners.map(u32::from),
                material_index: self.material_indices[&key],
            }));
        }
        context.leave_out(
            "triangles that no material draws",
            triangles.len() + untextured < count,
        );
        context.leave_out(
            "surfaces with no texture, which the game does not draw",
            untextured > 0,
        );
        Ok(triangles)
    }

    fn material(
        &mut self,
        (scene, texture, flags): (&Path, &str, u32),
        context: &mut Context,
    ) -> Material {
        let file = base_name(texture);
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let is_wanted = !file.is_empty() && !context.wants_only_clips();
        let found = is_wanted
            .then(|| find_image(file, scene, context))
            .flatten();
        let image = found.and_then(|path| self.images.load(&path, context));
        let has = |flag| flags & flag != 0;
        Material {
            alpha: match () {
                () if has(ADDITIVE) => Alpha::Additive,
                () if has(CUT_OUT) => Alpha::Cutout(0.5),
                () if has(BLENDED) => Alpha::Blend,
                () => Alpha::Opaque,
            },
            two_sided: has(TWO_SIDED),
            unlit: has(UNLIT),
            image: image.clone(),
            ..plain_material(stem, image.map_or(PLACEHOLDER, |_| Vec4::ONE))
        }
    }
}

fn vertices(geometry: &Geometry, context: &mut Context) -> Vec<Vertex> {
    let mut weights = vec![Vec::new(); geometry.positions.len()];
    for (joint, skin) in (0..).zip(&geometry.skin) {
        skin.weights
            .iter()
            .for_each(|&(vertex, weight)| weights[vertex].push((joint, weight)));
    }
    context.leave_out(
        tidy::EXTRA_WEIGHTS,
        weights.iter().any(|weights| weights.len() > 4),
    );
    let vertices = weights
        .into_iter()
        .enumerate()
        .map(|(index, weights)| Vertex {
            position: geometry.positions[index].into(),
            normal: geometry
                .normals
                .get(index)
                .copied()
                .unwrap_or_default()
                .into(),
            uv: geometry.uvs.get(index).copied().unwrap_or_default().into(),
            colour: Vec4::ONE,
            influences: tidy::influences(weights)
                .unwrap_or(tidy::rigid(geometry.skin.len() as u16)),
        });
    vertices.collect()
}

/// Players' editing tools leave normals that point anywhere.
fn has_sound_normals(mesh: &Mesh) -> bool {
    let pairs = mesh
        .vertices
        .iter()
        .map(|vertex| vertex.normal)
        .zip(tidy::face_normals(mesh));
    let astray = pairs.filter(|&(stored, true_normal)| {
        stored != Vec3::ZERO
            && true_normal != Vec3::ZERO
            && stored.normalize().dot(true_normal) < 0.2
    });
    astray.count() * 4 <= mesh.vertices.len()
}
