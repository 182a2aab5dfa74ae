//! Attachments and rays, against the posed mesh and a ray that is marched.

use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Figure, Micros, Ray};

use crate::reference;
use crate::support::{FOX, FOX_TRACKS, Random, Shot, distance, floats};

fn placed(blob: &'static [u8]) -> Shot<'static> {
    let mut shot = Shot::of(blob);
    shot.player.play(shot.model.find_clip("attack").unwrap());
    shot.player.advance(&shot.model, Micros::from_millis(350));
    shot.instance.placement = Placement {
        position: Vec3::from_ints(500, -20, 70),
        rotation: Rotation::yaw(Angle(11_000)) * Rotation::pitch(Angle(3000)),
        scale: Fixed::from_num(1.5),
    };
    shot
}

#[test]
fn an_attachment_is_where_its_part_of_the_mesh_is_drawn() {
    for shot in [placed(FOX), placed(FOX_TRACKS)] {
        let mut scratch = [Affine::IDENTITY; 64];
        let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
        let figure = Figure::new(&shot.model, &posture, shot.instance.placement);
        let tip = figure
            .attachment(shot.model.find_attachment("weapon_tip").unwrap())
            .unwrap();
        let hand = figure
            .bone(shot.model.find_bone("hand_r").unwrap())
            .unwrap();
        assert!(distance(tip.position, hand.position) > 20.0 && tip.scale == 1.5);

        let tip = floats(shot.renderer.camera.to_view(tip.position));
        let apart = |vertex: reference::Point| {
            (0..3)
                .map(|i| (vertex[i] - tip[i]).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let nearest = reference::triangles(&shot)
            .into_iter()
            .flatten()
            .map(apart)
            .fold(f64::MAX, f64::min);
        assert!(nearest < 1.0, "{nearest}");
    }
}

#[test]
fn a_ray_stops_at_the_first_box_that_it_enters() {
    let shot = placed(FOX);
    let posture = shot.player.posture(&shot.model, &mut []).unwrap();
    let figure = Figure::new(&shot.model, &posture, shot.instance.placement);
    let boxes: Vec<_> = (0..).map_while(|index| figure.hitbox(index)).collect();
    let holds = |point: Vec3, (frame, [least, greatest]): &(Placement, [Vec3; 2]), margin: f64| {
        let local = floats(frame.rotation.inverse() * (point - frame.position)).map(|c| c / 1.5);
        (0..3).all(|i| {
            (floats(*least)[i] - margin..=floats(*greatest)[i] + margin).contains(&local[i])
        })
    };

    let (mut random, mut hits) = (Random(2), 0);
    for _ in 0..200 {
        let mut near = |reach: usize| {
            let [x, y, z] = [0; 3].map(|_| random.below(2 * reach) as i32 - reach as i32);
            shot.instance.placement.apply(Vec3::from_ints(x, y + 32, z))
        };
        let origin = near(40);
        let ray = Ray::new(origin, near(16) - origin, Fixed::const_from_int(70));
        let hit = figure.raycast(&ray);
        let clear: f64 = hit.map_or(ray.length, |hit| hit.distance).to_num();
        let marched = (0..(clear * 4.0) as i32)
            .map(|step| origin + ray.direction.normalized() * (Fixed::ONE * step / 4));
        assert!(
            !marched
                .into_iter()
                .any(|point| boxes.iter().any(|hitbox| holds(point, hitbox, -0.1)))
        );
        if let Some(hit) = hit {
            assert!(hit.distance <= ray.length && holds(hit.point, &boxes[hit.hitbox], 0.1));
            hits += 1;
        }
    }
    assert!((50..190).contains(&hits), "{hits}");
}

#[test]
fn a_shot_from_the_front_at_eye_level_hits_the_head() {
    let shot = Shot::of(FOX);
    let posture = shot.player.posture(&shot.model, &mut []).unwrap();
    let ray = Ray::new(Vec3::from_ints(100, 46, 0), -Vec3::X, Fixed::MAX);
    let hit = Figure::new(&shot.model, &posture, Placement::IDENTITY)
        .raycast(&ray)
        .unwrap();
    // The box reaches 12 inches in front of the neck.
    assert_eq!(hit.group, 1);
    assert!((hit.distance.to_num::<f64>() - 88.0).abs() < 2.0, "{hit:?}");
}

/// How far a point is from a hitbox of a figure whose scale is 1.5.
fn gap(point: Vec3, (frame, corners): &(Placement, [Vec3; 2])) -> f64 {
    let local = floats(frame.rotation.inverse() * (point - frame.position));
    let [least, greatest] = corners.map(|corner| floats(corner).map(|c| c * 1.5));
    let outside = (0..3).map(|i| local[i] - local[i].clamp(least[i], greatest[i]));
    outside.map(|c| c * c).sum::<f64>().sqrt()
}

#[test]
fn a_sphere_finds_the_nearest_box_within_its_radius() {
    for blob in [FOX, FOX_TRACKS] {
        let (shot, mut scratch) = (placed(blob), [Affine::IDENTITY; 64]);
        let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
        let figure = Figure::new(&shot.model, &posture, shot.instance.placement);
        let boxes: Vec<_> = (0..).map_while(|index| figure.hitbox(index)).collect();
        let (mut random, mut hits) = (Random(4), 0);
        for round in 0..600 {
            let reach = [20, 60, 300][round % 3];
            let [x, y, z] = [0; 3].map(|_| random.below(2 * reach) as i32 - reach as i32);
            let centre = shot.instance.placement.apply(Vec3::from_ints(x, y + 32, z));
            let radius = random.below(reach * 3 / 2) as f64;
            let nearest = boxes
                .iter()
                .map(|b| gap(centre, b))
                .fold(f64::MAX, f64::min);
            let margin = 0.1 + nearest / 300.0;
            let Some(hit) = figure.overlap_sphere(centre, Fixed::from_num(radius)) else {
                assert!(nearest > radius - margin, "{nearest} within {radius}");
                continue;
            };
            let found: f64 = hit.distance.to_num();
            assert!(
                (found - nearest).abs() < margin && found < radius + margin,
                "{hit:?} {nearest}"
            );
            assert!(gap(hit.point, &boxes[hit.hitbox]) < margin, "{hit:?}");
            assert!(
                (distance(hit.point, centre) - found).abs() < margin,
                "{hit:?}"
            );
            hits += 1;
        }
        assert!((150..500).contains(&hits), "{hits}");
    }
}

#[test]
fn a_ray_from_any_distance_hits_the_box_that_it_is_aimed_at() {
    for blob in [FOX, FOX_TRACKS] {
        let (shot, mut scratch) = (placed(blob), [Affine::IDENTITY; 64]);
        let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
        let figure = Figure::new(&shot.model, &posture, shot.instance.placement);
        let boxes: Vec<_> = (0..).map_while(|index| figure.hitbox(index)).collect();
        let mut random = Random(5);
        for round in 0..600 {
            let (frame, [least, greatest]) = boxes[round % boxes.len()];
            let target = frame.apply((least + greatest) * (Fixed::ONE / 2));
            let reach = 40 << random.below(8);
            let [x, y, z] = [0; 3].map(|_| random.below(2 * reach) as i32 - reach as i32);
            let origin = target + Vec3::from_ints(x, y, z);
            let hit = figure.raycast(&Ray::new(origin, target - origin, Fixed::MAX));
            let hit = hit.unwrap_or_else(|| panic!("a miss from {origin:?}"));
            let whole = distance(origin, target);
            assert!(hit.distance.to_num::<f64>() < whole * 1.001);
            assert!(
                gap(hit.point, &boxes[hit.hitbox]) < 0.1 + whole / 1000.0,
                "{hit:?}"
            );
        }
    }
}
