//! Measures how unlike its source a blob looks, by drawing both and counting the wrong pixels.
//!
//! The blob is drawn by the runtime and a model of the GPU, so rounding, sorting and texturing are
//! the console's. The source has a depth buffer. Both are unlit, and without what is translucent.

mod compare;
mod frame;
mod shapes;
mod view;

use std::collections::BTreeMap;

use glam::{UVec2, Vec3, Vec3A};
use hmd8::hma1::Affine;
use hmd8::{Instance, Model, Target, VramPoint};
use rayon::prelude::*;
use serde::Serialize;

pub use compare::Flaw;
pub use frame::{Frame, Projected};
pub use shapes::{hole_width, wrong_pixels};
pub use view::View;

use self::compare::{Pixels, flaws};
use super::measure::{Moment, moments, posed_source};
use super::{Corners, Facet, MaterialSampler, PreparedScene, bvh, mix};
use crate::gpu::Gpu;
use crate::scene::Alpha;

/// How many pixels the model's size spans, and the picture's side: in play, and in close-up.
const IN_PLAY: [u16; 2] = [100, 144];
const CLOSE_UP: [u16; 2] = [400, 96];
/// A blended texel with this much alpha is stored as opaque.
const OPAQUE: f32 = 0.8;
const DEPTH_SLOTS: usize = 2048;
/// The longest packet, with its tag.
const WORDS_PER_FACE: usize = 13;

/// The pixels that are visibly wrong, in percent of those that the source covers.
///
/// Each is the mean of two distances: with the model 100 pixels tall, and four times as close.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PictureError {
    /// The sum of the four kinds.
    pub wrong: f32,
    /// The source is there, and nothing of the result is within a pixel.
    pub lost: f32,
    /// The result is there, and nothing of the source is within a pixel.
    pub added: f32,
    /// The background shows through a crack in the result.
    pub holes: f32,
    /// One has a colour there that the other has nothing like within a pixel.
    pub colour: f32,
}

/// Wrong pixels of one kind on one bone, in one picture of the model at 100 pixels tall.
#[derive(Clone, Copy)]
pub struct Blemish {
    pub flaw: Flaw,
    pub bone: usize,
    /// One of the source's points there.
    pub point: usize,
    pub moment: Moment,
    pub pixels: usize,
}

/// What one picture showed.
struct Tally {
    is_close: bool,
    covered: usize,
    /// For each [`Flaw`].
    wrong: [usize; 4],
    blemishes: Vec<Blemish>,
}

struct Studio<'a> {
    prepared: &'a PreparedScene,
    model: &'a Model<'a>,
    gpu: Gpu,
    instance: Instance<'static>,
}

/// The default body's error, and its blemishes. `None` if the runtime cannot draw it at that size.
pub fn picture_error(
    prepared: &PreparedScene,
    model: &Model,
) -> Option<(PictureError, Vec<Blemish>)> {
    let mut gpu = Gpu::new();
    let upload = |rect, pixels: &[u8]| gpu.upload(rect, pixels);
    let mut instance = Instance::new(model.upload_textures(VramPoint::new(0, 0), upload).ok()?);
    instance.body = Some(model.body_variant(0));
    instance.shading = hmd8::Shading::Unlit;
    let studio = Studio {
        prepared,
        model,
        gpu,
        instance,
    };
    let tallies: Vec<Tally> = (moments(prepared).into_par_iter().enumerate())
        .flat_map_iter(|(index, moment)| {
            let source = posed_source(prepared, moment, 0);
            let views = views(prepared, &source, index).into_iter();
            Vec::from_iter(views.filter_map(|view| studio.tally(&source, moment, view)))
        })
        .collect();
    let share = |flaw: Flaw| {
        let at_distance = |is_close: bool| {
            let tallies = || tallies.iter().filter(|tally| tally.is_close == is_close);
            let wrong: usize = tallies().map(|tally| tally.wrong[flaw as usize]).sum();
            let covered: usize = tallies().map(|tally| tally.covered).sum();
            wrong as f32 * 100.0 / covered.max(wrong).max(1) as f32
        };
        at_distance(false).midpoint(at_distance(true))
    };
    let [lost, added, holes, colour] =
        [Flaw::Lost, Flaw::Added, Flaw::Hole, Flaw::Colour].map(share);
    let error = PictureError {
        wrong: lost + added + holes + colour,
        lost,
        added,
        holes,
        colour,
    };
    let blemishes = tallies.iter().flat_map(|tally| &tally.blemishes).copied();
    (!tallies.is_empty()).then(|| (error, blemishes.collect()))
}

/// Two sides in play and a close-up, all different for each `index`. Every other close-up is of the
/// head, from about the front, if there is one.
fn views(prepared: &PreparedScene, source: &[(&Facet, Corners)], index: usize) -> Vec<View> {
    let spread = |wanted: &dyn Fn(&Facet) -> bool| -> Vec<Vec3A> {
        let area = |&(facet, corners): &(&Facet, Corners)| {
            bvh::area_vector(corners).length() * f32::from(wanted(facet))
        };
        let samples = bvh::sample_by_area(&Vec::from_iter(source.iter().map(area)), 48);
        Vec::from_iter(samples.into_iter().map(|(at, on)| mix(source[at].1, on)))
    };
    let middle = |points: &[Vec3A]| {
        let median = |axis: usize| {
            let mut all = Vec::from_iter(points.iter().map(|point| point[axis]));
            *all.select_nth_unstable_by(points.len() / 2, f32::total_cmp)
                .1
        };
        Vec3A::from([0, 1, 2].map(median))
    };
    let body = spread(&|facet| !facet.is_stray && !prepared.layers[facet.layer].is_translucent());
    if body.is_empty() {
        return Vec::new();
    }
    let head = spread(&|facet| prepared.heads[prepared.surface.bone_of(facet)].is_some());
    let step = index as i32;
    let view = |centre, yaw, [pixels, side]: [u16; 2]| View {
        centre,
        size: prepared.size,
        yaw,
        pitch: step % 3 * 15 - 5,
        pixels,
        side,
    };
    let close_up = if index.is_multiple_of(2) && !head.is_empty() {
        view(middle(&head), step * 37 % 120 - 60, CLOSE_UP)
    } else {
        view(body[index * 29 % body.len()], step * 137, CLOSE_UP)
    };
    let in_play = |turn: i32| view(middle(&body), step * 137 + turn, IN_PLAY);
    vec![in_play(0), in_play(100), close_up]
}

impl Studio<'_> {
    fn tally(&self, source: &[(&Facet, Corners)], moment: Moment, view: View) -> Option<Tally> {
        let result = self.draw_result(moment, view)?;
        let (frame, wanted) = self.draw_source(source, view);
        let (is_close, mut wrong) = (view.pixels == CLOSE_UP[0], [0; 4]);
        let mut on_bones: BTreeMap<_, Blemish> = BTreeMap::new();
        for (at, flaw) in flaws(&wanted, &result, frame.side) {
            // A texture that moves has no one right place.
            let is_exempt = |facet: &Facet| {
                let moves = self.prepared.layers[facet.layer].moving.is_some();
                facet.is_stray || (moves && flaw == Flaw::Colour)
            };
            if frame.pixels[at].is_some_and(|fragment| is_exempt(source[fragment.triangle].0)) {
                continue;
            }
            wrong[flaw as usize] += 1;
            if let Some(fragment) = frame.pixels[at].filter(|_| !is_close) {
                let facet = source[fragment.triangle].0;
                let bone = self.prepared.surface.bone_of(facet);
                let first = Blemish {
                    flaw,
                    bone,
                    point: facet.points[0],
                    moment,
                    pixels: 0,
                };
                on_bones.entry((flaw, bone)).or_insert(first).pixels += 1;
            }
        }
        Some(Tally {
            is_close,
            covered: wanted.iter().flatten().count(),
            wrong,
            blemishes: on_bones.into_values().collect(),
        })
    }

    fn draw_result(&self, Moment { clip, phase }: Moment, view: View) -> Option<Pixels> {
        let mut scratch = [Affine::IDENTITY; 256];
        let posture = self.model.posture_at(clip, phase, 0, &mut scratch)?;
        let mut instance = self.instance;
        instance.placement = view.placement()?;
        let mut table = vec![0; DEPTH_SLOTS];
        let mut packets = vec![0; (self.model.triangle_count() + 64) * WORDS_PER_FACE];
        let mut target = Target::cleared(&mut table, &mut packets);
        (view.renderer())
            .draw(self.model, &posture, &instance, &mut target)
            .ok()?;
        let side = u32::from(view.side);
        let mut pixels = vec![None; (side * side) as usize];
        for packet in target.packets() {
            let size = UVec2::splat(side);
            self.gpu.shade(packet, size, |at, colour, blend| {
                if blend.is_none() {
                    pixels[(at.y * side + at.x) as usize] = Some(colour.into());
                }
            });
        }
        Some(pixels)
    }

    fn draw_source(&self, source: &[(&Facet, Corners)], view: View) -> (Frame, Pixels) {
        let PreparedScene { scene, layers, .. } = self.prepared;
        let material = |facet: &Facet| &scene.materials[scene.skins[0][facet.material_index]];
        let paint = |facet: &Facet, weights: Vec3| {
            MaterialSampler(material(facet)).at(mix(facet.uv, weights), mix(facet.colours, weights))
        };
        let (mut frame, project) = (Frame::new(view.side), view.projection());
        for (index, &(facet, [a, b, c])) in source.iter().enumerate() {
            let is_solid = |weights| match material(facet).alpha {
                Alpha::Opaque => true,
                Alpha::Additive => false,
                _ => paint(facet, weights).w >= OPAQUE,
            };
            let corners = [project(a), project(b), project(c)];
            frame.draw(index, corners, layers[facet.layer].two_sided, is_solid);
        }
        let pixels = frame.pixels.iter().map(|fragment| {
            let fragment = fragment.as_ref()?;
            let paint = paint(source[fragment.triangle].0, fragment.weights);
            Some(Vec3A::from_vec4(paint / paint.w).map(MaterialSampler::encode) * 255.0)
        });
        let pixels = pixels.collect();
        (frame, pixels)
    }
}
