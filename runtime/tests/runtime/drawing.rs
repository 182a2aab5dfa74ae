//! Packets, against the reference and against the GPU's rules.

use hmd8::math::{Angle, Fixed, Rotation, Unit, Vec3};
use hmd8::{
    Blend, DrawError, Fog, Light, Lighting, Micros, Rgb, Shading, Sorting, Target, Textures,
    Visibility,
};

use crate::reference;
use crate::support::{FOX, FOX_PLAIN, FOX_TRACKS, PLANT, Polygon, SLOTS, Shot};

/// Every corner is within rounding of a true vertex, and every clearly front-facing triangle is there.
fn assert_matches_reference(shot: &Shot) {
    let (stats, polygons) = shot.draw();
    let truth = reference::triangles(shot);
    let truth: Vec<_> = truth
        .iter()
        .map(|corners| corners.map(|c| reference::project(shot, c)))
        .collect();
    let drawn: Vec<&[[i32; 2]]> = polygons
        .iter()
        .flat_map(|polygon| polygon.corners.windows(3))
        .collect();
    // The reference itself rounds down to a stored unit, at about three pixels to the inch.
    let tolerance = 0.6 + 4.0 / 2f64.powi(shot.model.unit_shift());
    let near =
        |a: &[i32; 2], b: &[f64; 2]| (0..2).all(|i| (f64::from(a[i]) - b[i]).abs() < tolerance);
    let same = |drawn: &[[i32; 2]], truth: &[[f64; 2]; 3]| {
        truth.iter().all(|t| drawn.iter().any(|d| near(d, t)))
    };
    assert!(drawn.len() > 20);
    assert!(
        drawn
            .iter()
            .all(|drawn| truth.iter().any(|truth| same(drawn, truth)))
    );
    for triangle @ [a, b, c] in &truth {
        let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
        let rim: f64 = [(a, b), (b, c), (c, a)]
            .iter()
            .map(|(p, q)| (p[0] - q[0]).abs() + (p[1] - q[1]).abs())
            .sum();
        assert!(area > -rim - 2.0 || drawn.iter().any(|drawn| same(drawn, triangle)));
    }
    assert_eq!((stats.drawn as usize, stats.dropped), (drawn.len(), 0));
    assert_eq!((stats.drawn + stats.culled) as usize, truth.len());
}

#[test]
fn corners_are_the_nearest_pixels() {
    for blob in [FOX, FOX_TRACKS, FOX_PLAIN, PLANT] {
        let mut shot = Shot::of(blob);
        shot.player.play(hmd8::ClipId(1));
        shot.player.advance(&shot.model, Micros::from_millis(430));
        shot.player.mouth = 50;
        shot.instance.body = Some(shot.model.body_variant(1));
        shot.instance.placement.rotation = Rotation::yaw(Angle(9000)) * Rotation::roll(Angle(2000));
        assert_matches_reference(&shot);
    }
}

#[test]
fn precision_holds_at_any_scale_and_far_from_the_origin() {
    for (scale, away) in [(1.0 / 16.0, 0), (0.7, 100_000), (300.0, -5000)] {
        let (scale, origin) = (Fixed::from_num(scale), Vec3::from_ints(away, 0, away));
        let mut shot = Shot::of(FOX);
        (
            shot.instance.placement.scale,
            shot.instance.placement.position,
        ) = (scale, origin);
        let camera = &mut shot.renderer.camera;
        camera.look_at(origin + Vec3::from_ints(400, 45, 25) * scale, origin);
        (camera.near, camera.far) = (scale, scale * 600);
        assert_matches_reference(&shot);
    }
}

#[test]
fn wide_modes_stretch_the_picture() {
    let mut shot = Shot::of(FOX);
    shot.renderer.camera.projection.stretch = Unit::from_num(1.6);
    shot.renderer.camera.projection.centre = (0, 0);
    assert_matches_reference(&shot);
}

#[test]
fn slots_follow_the_depth_map_for_quads_and_triangles_alike() {
    let mut shot = Shot::of(FOX);
    shot.instance.depth_bias = 7;
    let vertices: Vec<_> = reference::triangles(&shot).into_iter().flatten().collect();
    let mut checked = [0; 2];
    for polygon in shot.draw().1 {
        // Only where a pixel names one vertex beyond doubt.
        let depth = |corner: &[i32; 2]| {
            let at = |v: &&reference::Point| {
                (0..2).all(|i| {
                    (reference::project(&shot, **v)[i] - f64::from(corner[i])).abs() < 0.62
                })
            };
            let mut depths = vertices.iter().filter(at).map(|v| v[2]);
            let first = depths.next().unwrap();
            depths.all(|other| other == first).then_some(first)
        };
        if let Some(sum) = polygon.corners.iter().map(depth).sum::<Option<f64>>() {
            let expected = sum / polygon.corners.len() as f64 * 4.0 + 7.0;
            assert!(
                (polygon.slot as f64 + 0.5 - expected).abs() < 0.65,
                "{} for {expected}",
                polygon.slot
            );
            checked[polygon.corners.len() - 3] += 1;
        }
    }
    assert!(checked[0] > 5 && checked[1] > 5, "{checked:?}");
}

#[test]
fn a_forward_table_is_drawn_in_the_same_order() {
    for sorting in [Sorting::Faces, Sorting::Whole] {
        let mut shot = Shot::of(FOX);
        shot.instance.sorting = sorting;
        let (mut table, mut packets) = ([0; SLOTS], vec![0; 30_000]);
        // A cleared table's second entry is the address of its first.
        Target::cleared(&mut table, &mut packets);
        let first = table[1];
        table = std::array::from_fn(|entry| first + 4 * (entry as u32 + 1));
        table[SLOTS - 1] = 0xFF_FFFF;
        let (stats, mut forward) = shot.draw_marked(&mut Target::forward(&mut table, &mut packets));
        let (expected, mut reversed) = shot.draw();
        assert_eq!((stats, forward.len()), (expected, reversed.len()));
        // A face that lies exactly between two slots may take either.
        for polygons in [&mut forward, &mut reversed] {
            polygons.sort_by_key(|polygon| (polygon.corners.clone(), polygon.uv.clone()));
        }
        assert!(
            forward
                .iter()
                .zip(&reversed)
                .all(|(a, b)| a.corners == b.corners && a.slot.abs_diff(b.slot) <= 1)
        );
        assert!(
            forward
                .iter()
                .zip(&reversed)
                .filter(|(a, b)| a != b)
                .count()
                < 10
        );
    }
}

#[test]
fn a_whole_model_sorts_finely_inside_one_slot() {
    let mut shot = Shot::of(FOX);
    let fine = shot.draw().1;
    shot.renderer.camera.far = Fixed::const_from_int(60_000);
    shot.instance.sorting = Sorting::Whole;
    let whole = shot.draw().1;
    assert!(whole.iter().all(|polygon| polygon.slot == 1));
    let fine_slot = |polygon: &Polygon| {
        fine.iter()
            .find(|f| (&f.corners, &f.uv) == (&polygon.corners, &polygon.uv))
            .unwrap()
            .slot
    };
    // Never more than half an inch out of order.
    assert!(
        whole
            .windows(2)
            .all(|pair| fine_slot(&pair[1]) <= fine_slot(&pair[0]) + 2)
    );
}

#[test]
fn close_ups_lose_nothing_and_fit_the_gpu() {
    for (blob, eye) in [
        (FOX, [9, 34, 9]),
        (FOX, [3, 20, 1]),
        (FOX_PLAIN, [14, 44, 2]),
        (FOX, [0, 62, -2]),
    ] {
        let mut shot = Shot::of(blob);
        shot.renderer.camera.near = Fixed::ONE / 4;
        shot.renderer.camera.look_at(
            Vec3::from_ints(eye[0], eye[1], eye[2]),
            Vec3::from_ints(0, 36, 0),
        );
        let (stats, polygons) = shot.draw();
        assert_eq!(stats.visibility, Visibility::Clipped);
        for polygon in &polygons {
            for (axis, limit) in [(0, 1023), (1, 511)] {
                let along = || polygon.corners.iter().map(|corner| corner[axis]);
                assert!(along().max().unwrap() - along().min().unwrap() <= limit);
            }
        }
        // Away from edges, where rounding decides, both agree on every pixel.
        let truth = reference::triangles(&shot);
        let mut covered = 0;
        for [x, y] in (0..24 * 18).map(|i| [6 + i % 24 * 13, 6 + i / 24 * 13]) {
            let around = [[0, 0], [-3, -3], [3, -3], [-3, 3], [3, 3]]
                .map(|[dx, dy]| reference::ray_hits(&shot, &truth, [x + dx, y + dy]));
            if around.iter().all(|&hit| hit == around[0]) {
                assert_eq!(
                    reference::covers(&polygons, [x, y]),
                    around[0],
                    "{eye:?} at {x}, {y}"
                );
                covered += usize::from(around[0]);
            }
        }
        assert!(covered > 20, "{eye:?}");
    }
}

#[test]
fn only_models_that_cannot_be_seen_are_culled() {
    let mut shot = Shot::of(FOX_TRACKS);
    shot.player.play(shot.model.find_clip("attack").unwrap());
    let mut outside = 0;
    for step in 0..150 {
        shot.player
            .seek(&shot.model, Micros::from_millis(step as u32 * 53 % 1200));
        shot.instance.placement.position = Rotation::yaw(Angle(step * 430))
            * Vec3::from_ints(i32::from(step % 7) * 35, i32::from(step % 5) * 30 - 60, 0);
        let (stats, polygons) = shot.draw();
        assert_eq!(
            shot.renderer.may_see(&shot.model, &shot.instance.placement),
            stats.visibility != Visibility::Outside
        );
        if stats.visibility == Visibility::Outside {
            let seen = |vertex: reference::Point| {
                let [x, y] = reference::project(&shot, vertex);
                (2.0..256.0).contains(&vertex[2])
                    && (0.0..320.0).contains(&x)
                    && (0.0..240.0).contains(&y)
            };
            assert!(
                polygons.is_empty() && !reference::triangles(&shot).into_iter().flatten().any(seen)
            );
            outside += 1;
        }
    }
    assert!(outside > 30, "{outside}");
}

#[test]
fn a_full_packet_memory_is_reported_and_the_budget_is_enough() {
    for (blob, shading) in [
        (FOX, Shading::Flat),
        (FOX, Shading::Gouraud),
        (FOX_PLAIN, Shading::Flat),
        (PLANT, Shading::Flat),
    ] {
        let mut shot = Shot::of(blob);
        shot.instance.shading = shading;
        let (wanted, budget) = (shot.draw().0, shot.model.packet_bytes(&shot.instance));
        let with = |bytes: usize| {
            let (mut table, mut packets) = ([0; 8], vec![0; bytes / 4]);
            let mut target = Target::cleared(&mut table, &mut packets);
            let stats = shot.draw_into(&mut target).unwrap();
            assert_eq!(
                target
                    .packets()
                    .map(|packet| packet.len() + 1)
                    .sum::<usize>(),
                target.used_words()
            );
            stats
        };
        assert_eq!(with(budget.unclipped + budget.workspace), wanted);
        let sizes = (0..budget.unclipped).step_by(700).map(with);
        let short: Vec<_> = sizes
            .filter(|stats| stats.drawn > 0 && stats.dropped > 0)
            .collect();
        assert!(
            !short.is_empty()
                && short
                    .iter()
                    .all(|stats| stats.drawn + stats.dropped == wanted.drawn)
        );
        assert_eq!(
            (with(40).drawn, with(40).dropped),
            (0, wanted.drawn + wanted.culled)
        );
    }
}

fn mean_red(polygons: &[Polygon]) -> f64 {
    let reds = polygons
        .iter()
        .flat_map(|polygon| &polygon.colours)
        .map(|colour| f64::from(colour[0]));
    reds.clone().sum::<f64>() / reds.count() as f64
}

#[test]
fn faces_are_lit_from_the_light_however_their_bones_turn() {
    for (blob, shading) in [
        (FOX, Shading::Flat),
        (FOX_TRACKS, Shading::Gouraud),
        (FOX_PLAIN, Shading::Flat),
    ] {
        let mut shot = Shot::of(blob);
        shot.instance.shading = shading;
        shot.instance.placement.rotation = Rotation::yaw(Angle::from_degrees(70));
        // A plain file's normals are not in bone space, so it has no root to turn.
        shot.player.turn = shot
            .model
            .find_bone("pelvis")
            .map(|root| (root, Rotation::yaw(Angle::HALF)));
        let mut red_from = |towards| {
            shot.renderer.lighting = Lighting::new(
                Rgb::grey(10),
                [
                    Light::OFF,
                    Light::new(towards, Rgb::new(200, 0, 0)),
                    Light::OFF,
                ],
            );
            let polygons = shot.draw().1;
            assert!(
                polygons
                    .iter()
                    .flat_map(|p| &p.colours)
                    .all(|c| c[0] <= 212 && c[1..] == [10, 10])
            );
            mean_red(&polygons)
        };
        // Over a hemisphere the mean cosine is a half or more.
        let eye = Vec3::from_ints(90, 15, 25);
        assert!(
            red_from(eye) > 100.0 && red_from(-eye) < 25.0,
            "{} {}",
            red_from(eye),
            red_from(-eye)
        );
    }
}

#[test]
fn tint_fog_and_blending_reach_the_packets() {
    let mut shot = Shot::of(FOX);
    shot.instance.shading = Shading::Unlit;
    shot.instance.tint = Rgb::new(200, 100, 50);
    shot.instance.blend = Some(Blend::Subtract);
    for polygon in shot.draw().1 {
        assert_eq!(
            (polygon.command & !8, polygon.colours[0]),
            (0x26, [200, 100, 50])
        );
        assert_eq!(polygon.uv[1] >> 21 & 3, 2);
    }
    let mut colour_in = |start, end, shading| {
        shot.instance.shading = shading;
        shot.renderer.fog = Some(Fog::new(
            Fixed::from_num(start),
            Fixed::from_num(end),
            Rgb::new(0, 20, 250),
        ));
        shot.draw().1[0].colours[0]
    };
    assert_eq!(colour_in(200, 300, Shading::Unlit), [200, 100, 50]);
    assert_eq!(colour_in(10, 20, Shading::Flat), [0, 20, 250]);
    let halfway = colour_in(-10_000, 10_200, Shading::Unlit);
    assert!(
        halfway
            .iter()
            .zip([100, 60, 150])
            .all(|(&got, wanted)| got.abs_diff(wanted) <= 1),
        "{halfway:?}"
    );
}

#[test]
fn faces_without_a_texture_are_drawn_in_grey() {
    let mut shot = Shot::of(FOX);
    let textured = shot.draw().0;
    shot.instance.textures = Textures::NONE;
    let (stats, polygons) = shot.draw();
    assert_eq!(stats, textured);
    assert!(polygons.iter().all(|polygon| polygon.uv.is_empty()));
}

#[test]
fn a_body_group_chooses_what_a_variant_does() {
    let mut shot = Shot::of(FOX);
    let (model, sword) = (shot.model, shot.draw());
    let weapon = model.body_groups().next().unwrap();
    assert_eq!(
        (weapon.name(), weapon.option_count(), weapon.option_name(1)),
        ("weapon", 2, Some("mallet"))
    );
    shot.instance.body = weapon.choose(model.body_variant(0), 1);
    assert_eq!(shot.instance.body, Some(model.body_variant(1)));
    assert_ne!(shot.draw(), sword);
    assert_eq!(weapon.choose(model.body_variant(0), 2), None);
}

#[test]
fn a_blank_picture_has_a_reason() {
    let (mut table, mut packets) = ([0; 8], [0; 8]);
    let mut shot = Shot::of(FOX);
    assert_eq!(
        shot.draw_into(&mut Target::new(&mut [], &mut packets)),
        Err(DrawError::EmptyTable)
    );
    let target = &mut Target::cleared(&mut table, &mut packets);
    shot.instance.placement.rotation =
        Rotation::from_q12([[-4096, 0, 0], [0, 4096, 0], [0, 0, 4096]]);
    assert_eq!(shot.draw_into(target), Err(DrawError::Mirrored));
    shot.instance.placement.scale = Fixed::ZERO;
    assert_eq!(shot.draw_into(target), Err(DrawError::NoSize));
}

#[test]
fn a_lent_scratchpad_is_used_and_changes_no_packet() {
    let shot = Shot::of(FOX);
    let (mut table, mut packets, mut scratchpad) = ([0; SLOTS], vec![0; 100_000], [0; 256]);
    let mut target = Target::cleared(&mut table, &mut packets).with_scratchpad(&mut scratchpad);
    assert_eq!(shot.draw_marked(&mut target), shot.draw());
    assert_ne!(scratchpad, [0; 256]);
}
