//! The fox's expressions. Its eyes and its smile are painted on, so each moves the head's vertices
//! to squeeze or stretch the paint.

use glam::{Quat, Vec3};

use crate::Mesh;
use crate::source::face::Face;

/// A vertex on the left of the head, near enough, and how far it moves. The right side mirrors it.
type Move = ([f32; 3], [f32; 3]);

/// The brow comes down over the eye, whose outline is left as a lash.
const BLINK: &[Move] = &[
    ([6.2, 2.56, 49.47], [1.5, -0.8, -4.2]),
    ([6.2, 4.74, 48.23], [1.3, -1.0, -3.85]),
    ([6.2, 6.19, 46.38], [0.5, -0.45, -2.0]),
    ([6.2, 0.0, 49.9], [0.9, 0.0, -2.2]),
    // The forehead follows, so that the eyebrow is not drawn out.
    ([3.6, 3.29, 50.94], [2.0, -0.3, -1.3]),
    ([3.6, 6.08, 49.36], [2.0, -0.8, -1.2]),
];
/// The muzzle lifts and the cheeks draw in, while the jaw's own bone drops.
const MOUTH: &[Move] = &[
    ([7.9, 2.47, 41.03], [0.0, -0.2, 0.35]),
    ([7.9, 3.23, 41.84], [0.0, -0.2, 0.3]),
    ([10.8, 1.7, 41.0], [0.0, 0.0, 0.45]),
    ([10.8, 2.22, 41.55], [0.0, 0.0, 0.4]),
    ([6.2, 4.74, 40.17], [0.2, -0.5, -0.6]),
    ([6.2, 6.19, 42.02], [0.2, -0.4, -0.3]),
];
const SMILE: &[Move] = &[
    ([6.2, 4.74, 40.17], [-0.1, 0.7, 1.3]),
    ([6.2, 6.19, 42.02], [0.1, 0.6, 1.1]),
    ([6.2, 6.7, 44.2], [0.1, 0.2, 0.8]),
    ([7.9, 3.5, 42.8], [0.0, 0.2, 0.7]),
    ([7.9, 3.23, 43.76], [-0.1, 0.1, 0.7]),
];
const FROWN: &[Move] = &[
    ([6.2, 2.56, 49.47], [0.85, -0.6, -2.2]),
    ([6.2, 0.0, 49.9], [0.6, 0.0, -1.5]),
    ([6.2, 4.74, 48.23], [0.1, 0.0, -0.3]),
    ([6.2, 4.74, 40.17], [0.0, -0.3, -0.8]),
];

/// `turn` took `mesh` from the axes that it was modelled in.
pub fn flexes(mesh: &Mesh, turn: Quat) -> Face {
    let mut face = Face::default();
    for (name, moves) in [
        ("mouth", MOUTH),
        ("blink", BLINK),
        ("smile", SMILE),
        ("frown", FROWN),
    ] {
        let offsets = (0..).zip(&mesh.vertices).filter_map(|(index, vertex)| {
            let place = turn.inverse() * vertex.position;
            let side = Vec3::new(1.0, place.y.signum(), 1.0);
            let (_, offset) =
                (moves.iter()).find(|(at, _)| (place * side).distance((*at).into()) < 0.05)?;
            Some((index, turn * (Vec3::from(*offset) * side)))
        });
        face.add(name, offsets);
    }
    face
}
