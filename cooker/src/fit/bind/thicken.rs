//! Keeps a thin limb at least a pixel thick.
//!
//! The console rounds vertices to pixels, so anything thinner is drawn as dashes or not at all, and
//! what it holds seems to float.

use glam::{Vec3A, Vec4};

use super::{Bound, necks};
use crate::fit::bvh::{Bvh, Corners, area_vector, each};
use crate::fit::prepared::PreparedScene;
use crate::fit::shape::Shape;

/// As shares of the model's size: a pixel at 100 pixels tall, and the shortest limb that matters.
const PIXEL: f32 = 0.01;
const SHORTEST: f32 = 0.04;
/// A vertex moves by the mean of what its faces ask, which makes up a third of the lack or more.
const ROUNDS: usize = 6;

pub fn thicken(prepared: &PreparedScene, shape: &Shape, bound: &mut [Bound]) {
    let rig = &prepared.rig;
    let frames = Vec::from_iter(bound.iter().map(|bound| rig.place(bound.node, &rig.bind)));
    let start = |(bound, frame): (&Bound, &glam::Affine3A)| frame.transform_point3a(bound.local);
    let before: Vec<Vec3A> = bound.iter().zip(&frames).map(start).collect();
    let (mut places, pixel) = (before.clone(), PIXEL * prepared.size);
    // A limb's faces are long and narrow on every side. A blade's or a cape's are not.
    let is_sliver = |corners @ [a, b, c]: Corners| {
        let length = a.distance(b).max(b.distance(c)).max(c.distance(a));
        length >= SHORTEST * prepared.size && area_vector(corners).length() < length * pixel
    };
    let solid = (shape.faces.iter()).filter(|face| !prepared.layers[face.layer].two_sided);
    let mut slivers = Vec::from_iter(solid.map(|face| face.corners));
    necks::open(&mut places, &slivers, pixel, SHORTEST * prepared.size);
    let opened = places.clone();
    slivers.retain(|&face| is_sliver(each(face, |at| places[at])));
    for _ in 0..ROUNDS {
        let corners = Vec::from_iter(slivers.iter().map(|&face| each(face, |at| places[at])));
        let (bvh, mut pushes) = (
            Bvh::new(corners.iter().copied()),
            vec![Vec4::ZERO; places.len()],
        );
        for (face, &own @ [a, b, c]) in slivers.iter().zip(&corners) {
            let (outward, mut thickness) = (area_vector(own).normalize_or_zero(), pixel);
            bvh.cross((a + b + c) / 3.0, -outward, pixel, |hit| {
                let is_far_side = area_vector(corners[hit.triangle]).dot(outward) < 0.0;
                if is_far_side && hit.distance > -0.01 * pixel {
                    thickness = thickness.min(hit.distance);
                }
            });
            for &vertex in face.iter().filter(|_| thickness < pixel) {
                pushes[vertex] += (outward * (pixel - thickness) / 2.0).extend(1.0);
            }
        }
        for ((place, push), &start) in places.iter_mut().zip(pushes).zip(&opened) {
            let pushed = *place + Vec3A::from_vec4(push / push.w.max(1.0));
            // Half a pixel on each side is enough. A fold gets no thicker, and would go on moving.
            *place = start.move_towards(pushed, pixel / 2.0);
        }
    }
    for (vertex, bound) in bound.iter_mut().enumerate() {
        if places[vertex] != before[vertex] {
            bound.local += frames[vertex].matrix3.inverse() * (places[vertex] - before[vertex]);
        }
    }
}
