//! Opens the *necks* of a mesh: the rings of three vertices that simplifying leaves of a thin limb.
//!
//! Such a ring can be flat, or even inside out, so its faces' normals do not say which way is thicker.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3A};

/// A face runs along a limb if two of its sides are this many times the third.
const SLENDER: f32 = 3.0;
/// A ring that is under this many pixels across becomes equilateral. A wider one is only thickened.
const ROUND: f32 = 2.5;

/// Makes each neck at least a `pixel` thick, if its limb is at least `shortest` long.
pub fn open(places: &mut [Vec3A], faces: &[[usize; 3]], pixel: f32, shortest: f32) {
    // From each vertex, the short sides that start there: their ends, and the far corners of their faces.
    let mut short_sides: BTreeMap<usize, Vec<[usize; 2]>> = BTreeMap::new();
    for &[a, b, c] in faces {
        for [from, to, far] in [[a, b, c], [b, c, a], [c, a, b]] {
            let length = (places[far].distance(places[from])).min(places[far].distance(places[to]));
            if length >= shortest.max(SLENDER * places[from].distance(places[to])) {
                short_sides.entry(from).or_default().push([to, far]);
            }
        }
    }
    let from = |vertex: usize| short_sides.get(&vertex).into_iter().flatten().copied();
    for &a in short_sides.keys() {
        for [b, first] in from(a).filter(|&[b, _]| b > a) {
            for [c, second] in from(b).filter(|&[c, _]| c > a) {
                for [_, third] in from(c).filter(|&[end, _]| end == a) {
                    let (ring, far) = ([a, b, c], [first, second, third].map(|at| places[at]));
                    if let Some(opened) = opened(ring.map(|at| places[at]), far, pixel) {
                        [places[a], places[b], places[c]] = opened;
                    }
                }
            }
        }
    }
}

/// The ring's new corners, if it is too thin. `far` has the far corner of the face on each of its sides.
fn opened(ring: [Vec3A; 3], far: [Vec3A; 3], pixel: f32) -> Option<[Vec3A; 3]> {
    let centre = |corners: [Vec3A; 3]| corners.iter().sum::<Vec3A>() / 3.0;
    let axis = (centre(far) - centre(ring)).try_normalize()?;
    if far
        .iter()
        .any(|&far| (far - centre(ring)).angle_between(axis) > 0.5)
    {
        return None;
    }
    // Seen in this plane, a ring whose faces look outwards runs counter-clockwise.
    let across = axis.any_orthonormal_vector();
    let up = axis.cross(across);
    let section = |corners: [Vec3A; 3]| {
        let offsets = corners.map(|corner| corner - centre(corners));
        offsets.map(|offset| Vec2::new(offset.dot(across), offset.dot(up)))
    };
    let old = section(ring);
    let side = |start: usize| old[(start + 1) % 3] - old[start];
    let base = (0..3).max_by(|&a, &b| side(a).length().total_cmp(&side(b).length()))?;
    let (apex, inward) = ((base + 2) % 3, side(base).normalize_or(Vec2::X).perp());
    let lack = pixel - (old[apex] - old[base]).dot(inward);
    if lack <= 0.0 {
        return None;
    }

    let new = if side(base).length() < ROUND * pixel {
        let spoke = |thirds: f32| Vec2::from_angle(thirds * TAU / 3.0);
        // Each side faces its far corner, or the limb would be twisted and pinched in the middle.
        let votes = (section(far).into_iter().zip(old).zip([0.0, 1.0, 2.0]))
            .map(|((far, own), at)| spoke(-at - 0.5).rotate(far) * 4.0 + spoke(-at).rotate(own));
        let first = votes.sum::<Vec2>().normalize_or(Vec2::X) * pixel * 2.0 / 3.0;
        [0.0, 1.0, 2.0].map(|at| spoke(at).rotate(first))
    } else {
        [0, 1, 2].map(|at| old[at] + inward * lack * if at == apex { 0.5 } else { -0.5 })
    };
    Some([0, 1, 2].map(|at| {
        let step = new[at] - old[at];
        ring[at] + across * step.x + up * step.y
    }))
}
