//! Feeds a model's vertices to the GTE and its faces to the painter.

use super::clip;
use super::material::Material;
use super::matrices::RangeMatrices;
use super::painter::{Face, Fate, Painter};
use crate::format::stream::{Record, Section, pack_normal};
use crate::gte::{Matrix, op, reg};
use crate::mesh::Body;
use crate::mesh::Triangle;
use crate::mesh::Vertices;
use crate::model::Model;

impl Painter<'_, '_> {
    /// Projects `count` vertices from `first` into the points from `slot`, by the loaded matrix.
    #[inline(never)]
    fn project(&mut self, vertices: &Vertices, first: usize, count: usize, slot: usize) {
        let points = slot..slot + count;
        let (Some(screen), Some(depth)) = (
            self.points.screen.get_mut(points.clone()),
            self.points.depth.get_mut(points.clone()),
        ) else {
            return;
        };
        let triple = |at: usize| [vertices.get(at), vertices.get(at + 1), vertices.get(at + 2)];
        let mut next = triple(first);
        for at in (0..count).step_by(3) {
            self.gte.project_three(next);
            // Fetched while RTPT runs.
            next = triple(first + at + 3);
            let (words, depths) = (
                self.gte.read_three::<{ reg::SXY0 }>(),
                self.gte.read_three::<{ reg::SZ1 }>(),
            );
            for lane in (0..3).filter(|lane| at + lane < count) {
                (screen[at + lane], depth[at + lane]) = (words[lane], depths[lane]);
            }
        }
        let (Some(view), Some(positions)) = (self.clip_to, self.points.view.get_mut(points)) else {
            return;
        };
        for (index, position) in positions.iter_mut().enumerate() {
            self.gte.set_v0(vertices.get(first + index));
            *position = self.gte.product::<{ op::TRANSFORM }>();
            depth[index] |= clip::outcode(view, screen[index], *position);
        }
    }

    /// Runs one section of the face stream.
    #[inline(never)]
    pub fn walk_section(&mut self, section: Section, mesh: &Mesh) {
        let (mut range, mut light) = (None, None);
        for record in section.records() {
            match record {
                Record::Face(record) => {
                    let face = Face {
                        points: record.slots(),
                        uv: record.uv(),
                        normal: record.normal(),
                        creases: record.creases(),
                    };
                    match self.clip_to {
                        Some(_) => self.paint_polygon::<true>(&face, record.is_quad()),
                        None => self.paint_polygon::<false>(&face, record.is_quad()),
                    }
                }
                Record::Project { first, count, slot } => {
                    let (first, count, slot) = (first.into(), count.into(), slot.into());
                    self.project(&mesh.vertices, first, count, slot);
                    if !self.points.colour.is_empty() {
                        self.load_light(range);
                        let normals = mesh.normals.iter().skip(first).take(count);
                        for (&normal, out) in normals.zip(self.points.colour.iter_mut().skip(slot))
                        {
                            *out = self.gte.shade(normal);
                        }
                        self.load_light(light);
                    }
                }
                Record::Matrix(index) => {
                    range = mesh.matrices.get(index as usize);
                    range.inspect(|matrices| matrices.load(self.gte));
                }
                Record::Light(index) => {
                    light = mesh.matrices.get(index as usize);
                    self.load_light(light);
                }
                Record::Material(slot) => {
                    let from_last = mesh.materials.iter().rev().nth(slot.into());
                    self.material = from_last.copied().unwrap_or_default();
                }
                Record::End => return,
            }
        }
    }

    #[inline]
    fn load_light(&mut self, matrices: Option<&RangeMatrices>) {
        if let Some(matrices) = matrices {
            self.gte.set_matrix::<{ reg::LIGHT }>(&matrices.light);
        }
    }

    /// Draws a model that has no face stream: all its vertices, then all its triangles.
    ///
    /// Its normals are in model space, and so are `lights`.
    #[inline(never)]
    pub fn walk_triangles(
        &mut self,
        (model, body): (&Model, Body),
        mesh: &Mesh,
        lights: Option<Matrix>,
        material: impl Fn(u16) -> Material,
    ) {
        // The format lets a triangle use a vertex that no shown range covers.
        self.points.screen.fill(0);
        self.points.depth.fill(0);
        self.points.view.fill([0; 3]);
        for (index, matrices) in mesh.matrices.iter().enumerate() {
            if model.mesh.shows_range(body, index) {
                let range = model.bone_range(index);
                matrices.load(self.gte);
                self.project(&mesh.vertices, range.first, range.count, range.first);
            }
        }

        self.gte
            .set_matrix::<{ reg::LIGHT }>(&lights.unwrap_or_default());
        let mut plain = PlainFaces {
            inward: model.mesh.triangles.has_inward_normals(),
            texture: None,
            lit: 0,
            material: &material,
        };
        match self.clip_to {
            Some(_) => self.walk_records::<true>((model, body), &mut plain),
            None => self.walk_records::<false>((model, body), &mut plain),
        }
    }

    /// Without clipping it calls nothing for a face. The instruction cache is direct-mapped, so a
    /// loop in two functions can evict itself, or not, as the linker happens to place them.
    #[inline(never)]
    fn walk_records<const CLIPPING: bool>(
        &mut self,
        (model, body): (&Model, Body),
        plain: &mut PlainFaces,
    ) {
        // Most triangles are culled, so only their corners are read at first.
        let (triangles, mut run) = (model.mesh.triangles, 0);
        for (index, [a, b, c]) in (0..)
            .map_while(|index| triangles.corners(index))
            .enumerate()
        {
            let fate = self.fate::<CLIPPING>([a.into(), b.into(), c.into()], false);
            if fate == Fate::Culled {
                continue;
            }
            match plain.face(
                self,
                &triangles.get(index, &mut run).unwrap_or_default(),
                body,
            ) {
                Some(face) if CLIPPING => self.paint_triangle(&face, fate, false),
                Some(face) => self.paint_inline(&face),
                None => {}
            }
        }
    }
}

/// Makes faces of the original format's triangles, changing the painter's material as they do.
struct PlainFaces<'a> {
    /// Whether normals point into the model.
    inward: bool,
    texture: Option<u16>,
    lit: u32,
    material: &'a dyn Fn(u16) -> Material,
}

impl PlainFaces<'_> {
    /// `None` if the body does not show it.
    #[inline(always)]
    fn face(&mut self, painter: &mut Painter, triangle: &Triangle, body: Body) -> Option<Face<3>> {
        if triangle.body_mask as u32 & body.0 == 0 {
            return None;
        }
        if self.texture.replace(triangle.tex) != Some(triangle.tex) {
            painter.material = (self.material)(triangle.tex);
            self.lit = painter.material.lit;
        }
        let normal = pack_normal(triangle.normal);
        // A zero normal asks for no directional light.
        painter.material.lit = if normal == 0 { 0 } else { self.lit };
        let [a, b, c] = triangle.idx;
        Some(Face {
            points: [a.into(), b.into(), c.into()],
            uv: triangle.uv_words(),
            normal: if self.inward { !normal } else { normal },
            creases: 0,
        })
    }
}

/// What a draw call has prepared of a model.
pub(crate) struct Mesh<'a> {
    pub vertices: Vertices<'a>,
    pub normals: &'a [u32],
    /// Last slot first, so that the kernel finds both these and the matrices from one address.
    pub materials: &'a [Material],
    pub matrices: &'a [RangeMatrices],
}
