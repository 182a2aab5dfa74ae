//! Sews together open borders that meet, such as those of a head and its collar.
//!
//! Welding joins only points that are equal. Borders that merely touch, or that are cut into
//! different edges, would each be simplified in their own way and leave a crack between them.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3A;

use super::Face;
use crate::fit::bvh::{Bvh, area_vector, each};
use crate::fit::prepared::{PreparedScene, Surface};

/// Borders meet if they stay within this share of the model's size of each other in every pose.
const TOUCHING: f32 = 0.003;

/// An edge that only one face has, in that face's direction.
struct Border {
    face: usize,
    ends: [usize; 2],
}

/// The faces, with each border point that lies on another border made part of it.
pub fn sew(prepared: &PreparedScene, surface: &Surface, mut faces: Vec<Face>) -> Vec<Face> {
    let mut object_of = vec![0; surface.points.len()];
    for (object, facets) in surface.objects().into_iter().enumerate() {
        let points = facets.into_iter().flat_map(|at| surface.facets[at].points);
        points.for_each(|point| object_of[point] = object);
    }
    let borders = borders(prepared, &faces);
    let place = |point: usize| surface.points[point].position;
    let run = |border: &Border| place(border.ends[1]) - place(border.ends[0]);
    let bvh = Bvh::new(
        borders
            .iter()
            .map(|Border { ends: [a, b], .. }| each([*a, *b, *b], place)),
    );
    let reach = TOUCHING * prepared.size;

    // The two borders of a narrow strap also run opposite ways, close together.
    let is_wide = |border: &Border| {
        let area = area_vector(each(faces[border.face].corners, place)).length();
        2.0 * area > reach * run(border).length()
    };
    let mut joined_to = Vec::from_iter(0..surface.points.len());
    let mut splits: BTreeMap<usize, Vec<(f32, usize)>> = BTreeMap::new();
    for own in &borders {
        let point = own.ends[0];
        // Surfaces that continue each other have borders that run opposite ways.
        let continues = |other: usize| {
            let other = &borders[other];
            let is_separate = object_of[other.ends[0]] != object_of[point];
            run(other).dot(run(own)) < 0.0
                && !other.ends.contains(&point)
                && (is_separate || (is_wide(own) && is_wide(other)))
        };
        let Some(hit) = bvh.nearest(place(point), reach, continues) else {
            continue;
        };
        let ([a, b], along) = (borders[hit.triangle].ends, 1.0 - hit.weights.x);
        // Lips meet until a morph parts them.
        let is_morphed = [a, b, point]
            .iter()
            .any(|&at| !surface.points[at].morphs.is_empty());
        let stays = !is_morphed
            && prepared.poses.iter().all(|pose| {
                let posed = |point: usize| surface.points[point].posed(&pose.bones);
                Vec3A::lerp(posed(a), posed(b), along).distance(posed(point)) <= reach * 2.0
            });
        let end = if along < 0.5 { a } else { b };
        if stays && place(end).distance(place(point)) <= reach {
            let [own, other] = [point, end].map(|point| root(&joined_to, point));
            joined_to[own.max(other)] = own.min(other);
        } else if stays {
            splits.entry(hit.triangle).or_default().push((along, point));
        }
    }

    // A face may have two borders, so each cut is made in whichever of its slivers has the edge now.
    let mut slivers: HashMap<usize, Vec<usize>> = HashMap::new();
    for (border, mut points) in splits {
        let Border {
            face,
            ends: [mut from, to],
        } = borders[border];
        let slivers = slivers.entry(face).or_insert(vec![face]);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, point) in points {
            let has_edge =
                |&at: &usize| [from, to].iter().all(|end| faces[at].corners.contains(end));
            let Some(cut) = slivers.iter().copied().find(has_edge) else {
                break;
            };
            let without = |end: usize| Face {
                corners: each(faces[cut].corners, |at| if at == end { point } else { at }),
                ..faces[cut]
            };
            let (before, after) = (without(to), without(from));
            slivers.push(faces.len());
            faces.push(after);
            (faces[cut], from) = (before, point);
        }
    }
    faces.retain_mut(|face| {
        face.corners = each(face.corners, |point| root(&joined_to, point));
        let [a, b, c] = face.corners;
        a != b && b != c && c != a
    });
    faces
}

fn root(joined_to: &[usize], mut point: usize) -> usize {
    while joined_to[point] != point {
        point = joined_to[point];
    }
    point
}

/// Those of solid surfaces. Cards of hair and the like are all border, and touch by chance.
fn borders(prepared: &PreparedScene, faces: &[Face]) -> Vec<Border> {
    let mut edges = Vec::with_capacity(faces.len() * 3);
    for (
        face,
        &Face {
            corners: [a, b, c], ..
        },
    ) in faces.iter().enumerate()
    {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            edges.push((
                from.min(to) as u64 * (1 << 32) + from.max(to) as u64,
                face,
                [from, to],
            ));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let open = edges
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(|uses| match *uses {
            [(_, face, ends)] => Some(Border { face, ends }),
            _ => None,
        });
    let is_solid = |border: &Border| !prepared.layers[faces[border.face].layer].has_holes;
    open.filter(is_solid).collect()
}
