//! Runs the face stream for scenery.

use super::colour::{self, DepthFog, Lamp};
use super::subdivide::Subdivider;
use super::{CLEARANCE, SeenScenery};
use crate::draw::Rgb;
use crate::draw::clip::{self, Writer};
use crate::draw::material::Material;
use crate::draw::outcode::{CUT, OUTSIDE, UNPROJECTED};
use crate::draw::packets::{COLOUR, Corner, Deferred, GOURAUD, QUAD, Sink, Surface};
use crate::draw::paint::Call;
use crate::draw::stream::{Prepared, load_light};
use crate::format::stream::{Face, Record, SLOTS, Section, SectionHead};
use crate::gte::Gte;

/// What the face loop has besides a character's.
struct Painter<'a, 'p> {
    prepared: &'a mut Prepared<'p>,
    subdivider: &'a Subdivider<'a>,
    lamps: &'a [Lamp],
    /// The model's own colour at each vertex, if it has those, and the instance's tint of them.
    baked: &'a [u32],
    tint: Rgb,
    /// At each vertex slot, that colour and what the lamps add. Empty if there are neither.
    glows: &'a mut [u32],
    /// The camera's far limit, in view units.
    far: i32,
}

impl SeenScenery<'_> {
    /// Draws the body's sections, cut faces included, and returns how many triangles they have.
    #[inline(never)]
    pub fn paint(
        &self,
        gte: &mut Gte,
        call: &Call,
        prepared: &mut Prepared,
        sink: &mut Sink,
    ) -> usize {
        let (mesh, lights) = (&call.model.mesh, self.settings.point_lights);
        let triangles = mesh.triangle_count(call.body);
        let baked = call.model.vertex_colours();
        let glows = if lights.is_empty() && baked.is_empty() {
            0
        } else {
            SLOTS
        };
        let words = glows + lights.len() * (size_of::<Lamp>() / 4);
        let (Some(frustum), Some(end)) = (prepared.frustum, sink.end.checked_sub(words)) else {
            sink.count(triangles as u32, false);
            return triangles;
        };
        let own;
        (sink.memory, own) = core::mem::take(&mut sink.memory).split_at_mut(end);
        sink.end = end;
        let (glows, lamps) = own.split_at_mut(glows);
        let lamps: &mut [Lamp] = bytemuck::cast_slice_mut(lamps);
        for (lamp, light) in lamps.iter_mut().zip(lights) {
            *lamp = Lamp::new(light, self);
        }

        let subdivider = &Subdivider {
            frustum,
            fog: DepthFog::new(self.renderer.fog.as_ref(), self.unit),
            clearance: call
                .instance
                .placement
                .scale
                .saturating_mul_int(CLEARANCE)
                .to_bits() as u32
                >> self.unit,
            tolerance: 2 * i32::from(self.settings.max_warp),
        };
        let mut painter = Painter {
            prepared,
            subdivider,
            lamps,
            baked,
            tint: call.instance.tint,
            glows,
            far: self.renderer.camera.far.to_bits() >> self.unit,
        };
        for section in mesh.sections(call.body) {
            painter.section(gte, section, sink);
        }
        clip::draw_deferred(gte, sink, frustum, prepared.slots, subdivider);
        triangles
    }
}

impl Painter<'_, '_> {
    #[inline(always)]
    fn section(&mut self, gte: &mut Gte, section: Section, sink: &mut Sink) {
        let (mut range, mut light, mut material) = (0, None, Material::default());
        for record in section.records() {
            match record {
                Record::Face(face) => {
                    let [a, b, c, d] = face.slots();
                    let slots = [a, b, c, if face.is_quad() { d } else { c }];
                    let depths = &self.prepared.slots[SLOTS..];
                    let shared = depths[a] & depths[b] & depths[c] & depths[slots[3]];
                    if shared & OUTSIDE == 0 {
                        self.face(gte, &face, &slots, &material, sink);
                    }
                }
                Record::Project { first, count, slot } => {
                    self.project(gte, [light.unwrap_or(range), range], record, sink);
                    if !self.glows.is_empty() {
                        self.shine(first.into(), slot.into(), count.into());
                    }
                }
                Record::Matrix(index) => range = index,
                Record::Light(index) => {
                    light = Some(index);
                    load_light(gte, self.prepared.matrices.get(usize::from(index)));
                }
                Record::Material(index) => {
                    let from_last = self.prepared.materials.iter().rev().nth(index.into());
                    material = from_last.copied().unwrap_or_default();
                }
                Record::End => break,
            }
        }
    }

    /// Has the kernel run one `Project` record, in the state that the stream has set up for it.
    #[inline(never)]
    fn project(
        &mut self,
        gte: &mut Gte,
        [light, range]: [u16; 2],
        project: Record,
        sink: &mut Sink,
    ) {
        let records = [
            Record::Light(light),
            Record::Matrix(range),
            project,
            Record::End,
        ];
        let section = Section {
            head: &SectionHead::default(),
            words: &records.map(Record::first_word),
        };
        self.prepared.run::<false>(gte, [section].into_iter(), sink);
    }

    /// Fills the glows of `count` vertices, from `vertex` in `slot`.
    #[inline(never)]
    fn shine(&mut self, vertex: usize, slot: usize, count: usize) {
        let mut baked = self.baked.iter().skip(vertex);
        let (screens, depths) = self.prepared.slots.split_at(SLOTS);
        let vertices = screens.iter().zip(depths).zip(&mut *self.glows);
        for ((&screen, &depth), glow) in vertices.skip(slot).take(count) {
            let (z, mut place) = (i32::from(depth as i16), None);
            *glow = baked
                .next()
                .map_or(0, |&own| colour::tinted(own, self.tint));
            for lamp in self.lamps.iter().filter(|lamp| lamp.reaches_depth(z)) {
                let place =
                    place.get_or_insert_with(|| self.subdivider.frustum.unproject(screen, depth));
                *glow = colour::add(*glow, lamp.glow(place));
            }
        }
    }

    /// Draws a face that is not wholly beside the picture.
    #[inline(always)]
    fn face(
        &self,
        gte: &mut Gte,
        face: &Face,
        slots: &[usize; 4],
        material: &Material,
        sink: &mut Sink,
    ) {
        let words = &*self.prepared.slots;
        let screen = |corner: usize| words[slots[corner] % SLOTS];
        let depth = |corner: usize| words[SLOTS + slots[corner] % SLOTS];
        let any = depth(0) | depth(1) | depth(2) | depth(3);
        let is_far = |corner| i32::from(depth(corner) as i16) > self.far;
        if is_far(0) && is_far(1) && is_far(2) && is_far(3) {
            return;
        }
        // A quad's second half runs the other way round.
        let is_quad = face.is_quad();
        let is_unsure = any & UNPROJECTED != 0;
        let first = is_unsure || gte.area([screen(0), screen(1), screen(2)]) < 0;
        let second = is_quad && (is_unsure || gte.area([screen(1), screen(2), screen(3)]) > 0);
        if !first && !second {
            return;
        }

        let surface = Surface::new(gte, material, face.normal());
        let (uv, creases) = (face.uv(), face.creases() | material.lit.wrapping_sub(1));
        let corner = |corner: usize| {
            let smooth = self.prepared.colours.get(slots[corner]);
            let mut colour = match smooth {
                Some(&colour) if creases >> corner & 1 == 0 => colour,
                _ => surface.command & COLOUR,
            };
            match self.glows.get(slots[corner]) {
                Some(&glow @ 1..) if self.baked.is_empty() => colour = brightened(colour, glow),
                Some(&glow) if material.lit != 0 && !self.baked.is_empty() => colour = glow,
                _ => {}
            }
            Corner {
                screen: screen(corner),
                depth: depth(corner),
                uv: uv[corner].into(),
                colour,
            }
        };
        let corners = &[corner(0), corner(1), corner(2), corner(3)];
        if any & CUT != 0 {
            return defer(sink, &surface, corners, is_quad);
        }
        let [a, b, c, d] = corners;
        let is_drawn = match (first, second) {
            (true, true) => self.subdivider.quad(gte, sink, &surface, corners),
            (true, false) => self.subdivider.write(gte, sink, &surface, [a, b, c]),
            _ => self.subdivider.write(gte, sink, &surface, [c, b, d]),
        };
        sink.count(u32::from(first) + u32::from(second), is_drawn);
    }
}

#[inline(never)]
fn brightened(colour: u32, glow: u32) -> u32 {
    colour::add(colour, glow)
}

#[inline(never)]
fn defer(sink: &mut Sink, surface: &Surface, corners: &[Corner; 4], is_quad: bool) {
    sink.defer(&Deferred {
        surface: Surface {
            command: surface.command | GOURAUD | if is_quad { QUAD } else { 0 },
            ..*surface
        },
        screen: corners.map(|corner| corner.screen),
        depth: corners.map(|corner| corner.depth),
        uv: corners.map(|corner| corner.uv as u16),
        colour: corners.map(|corner| corner.colour),
        creases: 0,
    });
}
