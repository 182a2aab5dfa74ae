//! Feeds a model's vertices to the GTE and its faces to the painter.

use super::material::Material;
use super::matrices::RangeMatrices;
use super::painter::{Face, Painter};
use crate::format::flag;
use crate::format::stream::{Record, Section, pack_normal};
use crate::gte::{Matrix, op, reg};
use crate::model::Vertices;
use crate::{Body, Model, Triangle};

impl Painter<'_, '_> {
    /// Projects `count` vertices from `first` into the points from `slot`, by the loaded matrix.
    #[inline(never)]
    fn project(&mut self, vertices: &Vertices, first: usize, count: usize, slot: usize) {
        let triple = |at: usize| [vertices.get(at), vertices.get(at + 1), vertices.get(at + 2)];
        let (Some(screen), Some(depth)) = (
            self.points.screen.get_mut(slot..slot + count),
            self.points.depth.get_mut(slot..slot + count),
        ) else {
            return;
        };
        let mut next = triple(first);
        for (at, (screen, depth)) in (first..)
            .step_by(3)
            .zip(screen.chunks_mut(3).zip(depth.chunks_mut(3)))
        {
            self.gte.project_three(next);
            // Fetched while RTPT runs.
            next = triple(at + 3);
            screen
                .iter_mut()
                .zip(self.gte.read_three::<{ reg::SXY0 }>())
                .for_each(|(out, xy)| *out = xy);
            depth
                .iter_mut()
                .zip(self.gte.read_three::<{ reg::SZ1 }>())
                .for_each(|(out, z)| *out = z);
        }
        if self.clip_to.is_some() {
            for (vertex, out) in (first..first + count).zip(self.points.view.iter_mut().skip(slot))
            {
                self.gte.set_v0(vertices.get(vertex));
                *out = self.gte.product::<{ op::TRANSFORM }>();
            }
        }
    }

    /// Runs one section of the face stream.
    #[inline(never)]
    pub fn walk_section(&mut self, section: Section, mesh: &Mesh) {
        let (mut range, mut light) = (None, None);
        for record in section.records() {
            match record {
                Record::Face(face) => self.paint(&Face {
                    points: face.slots(),
                    quad: face.is_quad(),
                    uv: face.uv(),
                    normal: face.normal(),
                    creases: face.creases(),
                }),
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
            if model.shows_range(body, index) {
                let range = model.bone_range(index);
                matrices.load(self.gte);
                self.project(&mesh.vertices, range.first, range.count, range.first);
            }
        }

        self.gte
            .set_matrix::<{ reg::LIGHT }>(&lights.unwrap_or_default());
        let inward = model.has(flag::BYTE_NORMALS);
        let mut bound = None;
        let mut lit = 0;
        let paint = |triangle: Triangle| {
            if bound.replace(triangle.tex) != Some(triangle.tex) {
                self.material = material(triangle.tex);
                lit = self.material.lit;
            }
            // A zero normal asks for no directional light.
            self.material.lit = if triangle.normal == [0; 3] { 0 } else { lit };
            let ([a, b, c], [ua, ub, uc]) = (triangle.idx, triangle.uv_words());
            let normal = pack_normal(triangle.normal);
            self.paint(&Face {
                points: [a.into(), b.into(), c.into(), 0],
                quad: false,
                uv: [ua, ub, uc, 0],
                normal: if inward { !normal } else { normal },
                creases: 0,
            });
        };
        model.shown_triangles(body).for_each(paint);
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

impl<'a> Model<'a> {
    /// Of a model that has no face stream.
    #[inline(always)]
    pub(crate) fn shown_triangles(&self, body: Body) -> impl Iterator<Item = Triangle> + use<'a> {
        let triangles = self.triangles().chain(self.faces.triangles());
        triangles.filter(move |triangle| triangle.body_mask as u32 & body.0 != 0)
    }

    #[inline]
    pub(crate) fn shown_sections(&self, body: Body) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let sections = self.extension.sections();
        sections.filter(move |section| body.0 >> (section.head.part & 31) & 1 != 0)
    }
}
