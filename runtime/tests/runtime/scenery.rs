//! Floors and walls, against rays cast at the yard's floor in floating point.

use std::collections::HashSet;

use hmd8::math::{Fixed, Vec3};
use hmd8::{Fog, Instance, PointLight, Rgb, Scenery, Shading, Sorting};

use crate::reference::{self, Point};
use crate::support::{FOX, Polygon, Shot, YARD, floats};

/// The yard is a floor 720 inches square at height 0, inside four walls.
fn yard() -> Shot<'static> {
    let mut shot = Shot::of(YARD);
    let camera = &mut shot.renderer.camera;
    camera.look_at(Vec3::from_ints(113, 40, 71), Vec3::from_ints(0, 10, 0));
    camera.far = Fixed::const_from_int(1024);
    shot
}

fn scenery(shot: &Shot, scenery: &Scenery) -> Vec<Polygon> {
    let (stats, polygons) = shot.capture(|posture, target| {
        (shot.renderer).draw_scenery(&shot.model, posture, &shot.instance, scenery, target)
    });
    assert_eq!(stats.map(|stats| stats.dropped), Ok(0));
    polygons
}

/// Those that lie in the picture, and well below the foot of the walls.
fn near_floor(polygons: &[Polygon]) -> Vec<&Polygon> {
    let is_inside = |&[x, y]: &[i32; 2]| (0..320).contains(&x) && (105..240).contains(&y);
    let inside = polygons.iter().filter(|p| p.corners.iter().all(is_inside));
    inside.collect()
}

/// Where a pixel's ray meets the floor, in view space.
fn on_floor(shot: &Shot, [x, y]: [i32; 2]) -> Point {
    let camera = &shot.renderer.camera;
    let ray = [x - 160, y - 120, 256].map(f64::from);
    let up = camera.rotation.to_q12().map(|row| f64::from(row[1]));
    let along = |point: Point| (0..3).map(|i| point[i] * up[i]).sum::<f64>();
    ray.map(|c| c * along(floats(camera.translation)) / along(ray))
}

fn edges(polygon: &Polygon) -> Vec<[[i32; 2]; 2]> {
    let rim: &[usize] = match polygon.corners.len() {
        3 => &[0, 1, 2, 0],
        _ => &[0, 1, 3, 2, 0],
    };
    let ends = |pair: &[usize]| [polygon.corners[pair[0]], polygon.corners[pair[1]]];
    rim.windows(2).map(ends).collect()
}

/// The furthest, in pixels, that the middle of an edge is from where the GPU draws it.
fn worst_warp(shot: &Shot, polygons: &[Polygon]) -> f64 {
    let warp = |[a, b]: [[i32; 2]; 2]| {
        let (from, to) = (on_floor(shot, a), on_floor(shot, b));
        let middle = reference::project(shot, [0, 1, 2].map(|i| from[i] + to[i]));
        let apart = |i: usize| (middle[i] - f64::from(a[i] + b[i]) / 2.0).abs();
        apart(0).max(apart(1))
    };
    let edges = near_floor(polygons).into_iter().flat_map(edges);
    edges.map(warp).fold(0.0, f64::max)
}

#[test]
fn near_faces_are_halved_until_their_textures_keep_still() {
    let (shot, mut settings) = (yard(), Scenery::DEFAULT);
    assert!(worst_warp(&shot, &shot.draw().1) > 6.0);
    for limit in [1, 4] {
        settings.max_warp = limit;
        let warp = worst_warp(&shot, &scenery(&shot, &settings));
        assert!((0.5..f64::from(limit) + 0.3).contains(&warp), "{warp}");
    }
    settings.max_warp = 0;
    assert!(worst_warp(&shot, &scenery(&shot, &settings)) > 6.0);
}

#[test]
fn halving_opens_no_crack_and_keeps_each_texel_in_its_place() {
    let shot = yard();
    let polygons = scenery(&shot, &Scenery::DEFAULT);
    let all: HashSet<_> = polygons.iter().flat_map(edges).collect();
    let near = near_floor(&polygons);
    assert!(near.len() > 20);
    for [from, to] in near.iter().copied().flat_map(edges) {
        assert!(all.contains(&[to, from]), "{from:?} to {to:?}");
    }
    assert!(
        (0..320)
            .step_by(29)
            .all(|x| reference::covers(&polygons, [x, 239]))
    );

    // The floor's texture is one flat map, which any of its stored triangles gives.
    let triangles = reference::triangles(&shot);
    let is_floor = |corner: &Point| {
        let [x, y] = reference::project(&shot, *corner).map(|c| c.round() as i32);
        corner[2] > 30.0 && y > 105 && (on_floor(&shot, [x, y])[2] / corner[2] - 1.0).abs() < 0.03
    };
    let corners = |(index, corners): (usize, &[Point; 3])| {
        let uv = shot.model.triangle(index).uv;
        corners.iter().all(is_floor).then_some((*corners, uv))
    };
    let floor: Vec<_> = triangles.iter().enumerate().filter_map(corners).collect();
    let mut checked = 0;
    for (&pixel, &drawn) in near.iter().flat_map(|p| p.corners.iter().zip(&p.uv)) {
        let ray = on_floor(&shot, pixel);
        for (corners, uv) in &floor {
            let weights = reference::barycentric(ray, *corners);
            if weights.iter().all(|&weight| weight > -0.02) {
                let texel = |axis: usize| {
                    (0..3)
                        .map(|i| weights[i] * f64::from(uv[i][axis]))
                        .sum::<f64>()
                };
                let error = |axis: usize| f64::from((drawn >> (8 * axis)) as u8) - texel(axis);
                assert!(error(0).abs() < 1.2 && error(1).abs() < 1.2, "{pixel:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 60, "{checked}");
}

#[test]
fn a_floor_never_covers_what_stands_on_it() {
    let mut shot = yard();
    let mut fox = Shot::of(FOX);
    fox.renderer = shot.renderer;
    fox.instance.placement.position = Vec3::from_ints(8, 0, 9);
    let fox = fox.draw().1;
    let covered = |floor: &[Polygon]| {
        let is_covered = |face: &&Polygon| {
            let mut nearer = floor.iter().filter(|tile| tile.slot <= face.slot);
            nearer.any(|tile| reference::covers(std::slice::from_ref(tile), face.corners[0]))
        };
        fox.iter().filter(is_covered).count()
    };
    assert!(covered(&shot.draw().1) > 0);
    assert_eq!(covered(&scenery(&shot, &Scenery::DEFAULT)), 0);
    shot.instance = Instance::new(shot.instance.textures);
    shot.instance.sorting = Sorting::Behind;
    let behind = scenery(&shot, &Scenery::DEFAULT);
    assert!(!behind.is_empty() && behind.iter().all(|tile| tile.slot == 1023));
}

#[test]
fn fog_and_point_lights_vary_from_corner_to_corner() {
    let mut shot = yard();
    shot.instance.shading = Shading::Unlit;
    let [start, end, range] = [70, 260, 110].map(Fixed::const_from_int);
    shot.renderer.fog = Some(Fog::new(start, end, Rgb::new(128, 20, 250)));
    let lights = [PointLight::new(
        Vec3::from_ints(10, 30, 0),
        range,
        Rgb::new(100, 0, 0),
    )];
    let mut settings = Scenery::DEFAULT;
    (settings.max_warp, settings.point_lights) = (0, &lights);
    let light = floats(shot.renderer.camera.to_view(lights[0].position));

    let (polygons, mut reddest) = (scenery(&shot, &settings), 0);
    for polygon in near_floor(&polygons) {
        for (&pixel, drawn) in polygon.corners.iter().zip(polygon.colours.iter().cycle()) {
            let point = on_floor(&shot, pixel);
            let squared: f64 = (0..3).map(|i| (point[i] - light[i]).powi(2)).sum();
            let lit = [
                128.0 + 100.0 * (1.0 - squared / 110.0 / 110.0).max(0.0),
                128.0,
                128.0,
            ];
            let density = ((point[2] - 70.0) / 190.0).clamp(0.0, 1.0);
            for ((&drawn, lit), fog) in drawn.iter().zip(lit).zip([128.0, 20.0, 250.0]) {
                let wanted = lit + (fog - lit) * density;
                assert!(
                    (f64::from(drawn) - wanted).abs() < 4.0,
                    "{drawn} for {wanted}"
                );
            }
            reddest = reddest.max(drawn[0]);
        }
    }
    assert!(reddest > 180, "{reddest}");
}
