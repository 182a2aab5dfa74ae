//! Pairs triangles into quads, which cost the console little more than one triangle.
//!
//! The GPU draws a quad as the same two triangles. Only the flat shade and the depth are shared.

use std::collections::HashMap;

use super::Corner;
use super::normals::Normals;
use crate::cooked::Cooked;

/// Faces further apart than about 35 degrees would lose visible normals by sharing a normal.
const LEAST_LIKENESS: f32 = 0.82;
/// How many existing pairs may be rearranged to make one more.
const AUGMENT_DEPTH: usize = 4;

/// Two faces that could be a quad, each with the corner that is off their shared edge.
#[derive(Clone, Copy, Debug)]
struct Link {
    from: Corner,
    to: Corner,
    merit: f32,
}

/// Every face, as the corners of a triangle or of a quad in the GPU's order.
pub fn pair(cooked: &Cooked, normals: &Normals) -> Vec<Vec<Corner>> {
    let links = links(cooked, normals);
    let mut partner: Vec<Option<usize>> = vec![None; links.len()];
    let mut best_first: Vec<&Link> = links.iter().flatten().collect();
    best_first.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    for link in best_first {
        let (a, b) = (link.from.face, link.to.face);
        if partner[a].is_none() && partner[b].is_none() {
            (partner[a], partner[b]) = (Some(b), Some(a));
        }
    }
    for face in 0..links.len() {
        if partner[face].is_none() {
            augment(face, &links, &mut partner, &mut vec![face]);
        }
    }

    let polygon = |face: usize| {
        let corner = |index| Corner {
            face,
            index: index % 3,
        };
        match links[face]
            .iter()
            .find(|link| Some(link.to.face) == partner[face])
        {
            None => Some((0..3).map(corner).collect()),
            Some(link) if link.to.face < face => None,
            Some(&Link { from, to, .. }) => Some(vec![
                from,
                corner(from.index + 1),
                corner(from.index + 2),
                to,
            ]),
        }
    };
    (0..links.len()).filter_map(polygon).collect()
}

/// Finds `face` a partner by taking one from a face that can find another.
fn augment(
    face: usize,
    links: &[Vec<Link>],
    partner: &mut [Option<usize>],
    path: &mut Vec<usize>,
) -> bool {
    for other in links[face].iter().map(|link| link.to.face) {
        if path.contains(&other) {
            continue;
        }
        let available = match partner[other] {
            None => true,
            Some(_) if path.len() > 2 * AUGMENT_DEPTH => false,
            Some(jilted) => {
                path.extend([other, jilted]);
                let found = augment(jilted, links, partner, path);
                path.truncate(path.len() - 2);
                found
            }
        };
        if available {
            (partner[face], partner[other]) = (Some(other), Some(face));
            return true;
        }
    }
    false
}

/// For each face its possible partners. Every link has its reverse.
fn links(cooked: &Cooked, normals: &Normals) -> Vec<Vec<Link>> {
    let edge = |corner: Corner, reversed: bool| {
        let face = &cooked.faces[corner.face];
        let steps = if reversed { [2, 1] } else { [1, 2] };
        let ends = steps.map(|step| (corner.index + step) % 3);
        (
            face.material_index,
            ends.map(|end| (face.corners[end], face.uv[end])),
        )
    };
    let corners = || {
        (0..cooked.faces.len() * 3).map(|i| Corner {
            face: i / 3,
            index: i % 3,
        })
    };
    let mut opposite = HashMap::<_, Vec<Corner>>::new();
    for corner in corners() {
        opposite
            .entry(edge(corner, false))
            .or_default()
            .push(corner);
    }

    let posed = |corner: Corner, step: usize| {
        let vertex = cooked.faces[corner.face].corners[(corner.index + step) % 3];
        let vertex = &cooked.vertices[vertex as usize];
        let position = vertex.position.map(f32::from).into();
        cooked.sample_poses[0][vertex.bone as usize].transform_point3(position)
    };
    // Pairs across their longest edge are compact, and so sort well by one depth.
    let compactness = |corner: Corner| {
        let [a, b, c] = [0, 1, 2].map(|step| posed(corner, step));
        b.distance(c) / (a.distance(b) + a.distance(c)).max(1.0)
    };

    let mut links = vec![Vec::new(); cooked.faces.len()];
    for from in corners() {
        // A two-sided surface has two faces on each side of an edge; more is a tangle.
        let across = opposite
            .get(&edge(from, true))
            .filter(|across| across.len() <= 2);
        for &to in across
            .into_iter()
            .flatten()
            .filter(|to| to.face > from.face)
        {
            let likeness = normals.likeness(from.face, to.face);
            if likeness >= LEAST_LIKENESS {
                let merit = 4.0 * likeness + compactness(from) + compactness(to);
                links[from.face].push(Link { from, to, merit });
                links[to.face].push(Link {
                    from: to,
                    to: from,
                    merit,
                });
            }
        }
    }
    links
}
