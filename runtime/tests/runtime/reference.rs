//! What a shot should look like, worked out in floating point from the format's own triangles.

use hmd8::hma1::Affine;

use crate::support::{Polygon, Shot, floats};

pub type Point = [f64; 3];

/// Each shown triangle's corners in view space, in inches.
pub fn triangles(shot: &Shot) -> Vec<[Point; 3]> {
    let Shot {
        model,
        instance,
        renderer,
        ..
    } = shot;
    let mut scratch = [Affine::IDENTITY; 64];
    let posture = shot.player.posture(model, &mut scratch).unwrap();
    let mut posed = vec![None; model.vertex_count()];
    model.pose_vertices(
        &posture,
        instance.body.unwrap_or(model.body_variant(0)),
        &mut posed,
    );

    let carry = |rows: [[i16; 3]; 3], point: Point, offset: Point| -> Point {
        std::array::from_fn(|i| {
            offset[i]
                + (0..3)
                    .map(|j| f64::from(rows[i][j]) / 4096.0 * point[j])
                    .sum::<f64>()
        })
    };
    let inches = instance.placement.scale.to_num::<f64>() / 2f64.powi(model.unit_shift());
    let to_view = |[x, y, z]: [i32; 3]| {
        let local = [x, y, -z].map(|c| f64::from(c) * inches);
        let world = carry(
            instance.placement.rotation.to_q12(),
            local,
            floats(instance.placement.position),
        );
        carry(
            renderer.camera.rotation.to_q12(),
            world,
            floats(renderer.camera.translation),
        )
    };
    let corners =
        (0..model.triangle_count()).map(|i| model.triangle(i).idx.map(|v| posed[v as usize]));
    corners
        .filter_map(|[a, b, c]| Some([a?, b?, c?].map(to_view)))
        .collect()
}

pub fn project(shot: &Shot, [x, y, z]: Point) -> [f64; 2] {
    let projection = &shot.renderer.camera.projection;
    let scale = f64::from(projection.focal_length) / z;
    let stretch: f64 = projection.stretch.to_num();
    [
        f64::from(projection.centre.0) + x * stretch * scale,
        f64::from(projection.centre.1) + y * scale,
    ]
}

fn triple(a: Point, b: Point, c: Point) -> f64 {
    (0..3)
        .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
        .sum()
}

/// The weights of a triangle's corners at the point where a ray from the eye meets its plane.
pub fn barycentric(ray: Point, [a, b, c]: [Point; 3]) -> [f64; 3] {
    let weights = [triple(ray, b, c), triple(a, ray, c), triple(a, b, ray)];
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

/// Whether the ray through a pixel meets the front of a triangle beyond the near plane.
pub fn ray_hits(shot: &Shot, triangles: &[[Point; 3]], [x, y]: [i32; 2]) -> bool {
    let camera = &shot.renderer.camera;
    let ray = [
        f64::from(x - 160),
        f64::from(y - 120),
        camera.projection.focal_length.into(),
    ];
    triangles.iter().any(|&[a, b, c]| {
        let weights = [triple(ray, b, c), triple(a, ray, c), triple(a, b, ray)];
        let depth = triple(a, b, c) / weights.iter().sum::<f64>() * ray[2];
        weights.iter().all(|&weight| weight <= 0.0) && depth >= camera.near.to_num::<f64>()
    })
}

/// Whether a pixel is in or on a polygon.
pub fn covers(polygons: &[Polygon], [x, y]: [i32; 2]) -> bool {
    polygons
        .iter()
        .flat_map(|polygon| polygon.corners.windows(3))
        .any(|corners| {
            let sides = [0, 1, 2].map(|i| {
                let ([ax, ay], [bx, by]) = (corners[i], corners[(i + 1) % 3]);
                ((bx - ax) * (y - ay) - (by - ay) * (x - ax)).signum()
            });
            !(sides.contains(&1) && sides.contains(&-1))
        })
}
