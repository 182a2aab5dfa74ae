//! Shadows, view models, point lights and grips.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Ground, Light, Lighting, PointLight, Rgb, Target};

use crate::reference::{self, Point};
use crate::support::{FOX, PLANT, Shot, distance, floats};

fn slope(point: Vec3) -> Ground {
    let mut ground = Ground::at(point);
    ground.normal = Vec3::from_ints(1, 5, -1).normalized();
    ground
}

fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

#[test]
fn a_blob_is_a_disc_on_the_ground_wherever_that_is() {
    for away in [0, 70_000] {
        let (mut shot, centre) = (Shot::of(PLANT), Vec3::from_ints(away + 9, 4, -away));
        (shot.renderer.camera).look_at(centre + Vec3::from_ints(90, 60, 25), centre);
        let ground = slope(centre);
        let radius = Fixed::const_from_int(20);
        let (_, polygons) = shot.capture(|_, target| {
            shot.renderer
                .draw_blob_shadow(&ground, radius, target)
                .unwrap()
        });
        let camera = &shot.renderer.camera;
        let (centre, up) = (
            floats(camera.to_view(centre)),
            floats(camera.rotation * ground.normal),
        );
        let quads: Vec<_> = polygons.iter().filter(|p| p.uv.is_empty()).collect();
        assert_eq!(quads.len(), 3);
        for quad in quads {
            assert_eq!(
                (quad.command, quad.colours[0], quad.slot),
                (0x2A, [0; 3], 1022)
            );
            for &[x, y] in &quad.corners {
                let ray = [x - 160, y - 120, 256].map(f64::from);
                let offset = [0, 1, 2].map(|i| ray[i] * dot(centre, up) / dot(ray, up) - centre[i]);
                let reach = dot(offset, offset).sqrt();
                assert!((20.0..22.5).contains(&reach), "{reach}");
            }
        }
    }
}

#[test]
fn a_shadow_is_the_model_moved_along_the_light_onto_the_ground() {
    let mut shot = Shot::of(FOX);
    (shot.renderer.camera).look_at(Vec3::from_ints(110, 120, 25), Vec3::ZERO);
    let sun = Light::new(Vec3::from_ints(2, 4, 2), Rgb::NEUTRAL);
    shot.renderer.lighting.lights[0] = sun;
    shot.instance.placement.position = Vec3::from_ints(5, 6, 0);
    let ground = slope(Vec3::from_ints(5, 0, 0));
    let (stats, polygons) = shot.capture(|posture, target| {
        (shot.renderer).draw_shadow(&shot.model, posture, &shot.instance, &ground, target)
    });
    let faces: Vec<_> = polygons
        .iter()
        .filter(|p| p.command & 2 != 0)
        .cloned()
        .collect();
    assert!(stats.unwrap().drawn > 100 && faces.iter().all(|face| face.slot == 1022));

    let camera = &shot.renderer.camera;
    let [up, ray] = [ground.normal, sun.towards()].map(|v| floats(camera.rotation * v));
    let floor = dot(floats(camera.to_view(ground.point)), up);
    let cast = |point: Point| {
        let height = (dot(point, up) - floor) / dot(ray, up);
        reference::project(&shot, [0, 1, 2].map(|i| point[i] - ray[i] * height))
    };
    let truth: Vec<_> = reference::triangles(&shot)
        .into_iter()
        .flatten()
        .map(cast)
        .collect();
    let corners: Vec<_> = faces.iter().flat_map(|face| &face.corners).collect();
    // A 64th of the fox's height is two pixels here, and tiny faces are culled.
    let is_near = |a: &[i32; 2], b: &[f64; 2], pixels| {
        (0..2).all(|i| (f64::from(a[i]) - b[i]).abs() < pixels)
    };
    assert!(
        corners
            .iter()
            .all(|drawn| truth.iter().any(|cast| is_near(drawn, cast, 2.5)))
    );
    assert!(
        truth
            .iter()
            .all(|cast| corners.iter().any(|drawn| is_near(drawn, cast, 7.0)))
    );
}

#[test]
fn a_shadow_that_does_not_fit_leaves_no_mask_mode_behind() {
    let shot = Shot::of(PLANT);
    let mut scratch = [hmd8::Affine::IDENTITY; 64];
    let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
    let mut outcomes = [0; 2];
    for words in (0..2400).step_by(400) {
        let (mut table, mut packets) = ([0; 8], vec![0; words]);
        let target = &mut Target::cleared(&mut table, &mut packets);
        let ground = &Ground::at(Vec3::ZERO);
        let stats =
            (shot.renderer).draw_shadow(&shot.model, &posture, &shot.instance, ground, target);
        let last = target.packets().last();
        let is_drawn = stats.unwrap().drawn > 0;
        assert_eq!(last, is_drawn.then_some(&[0xE600_0000][..]));
        outcomes[usize::from(is_drawn)] += 1;
    }
    assert!(!outcomes.contains(&0), "{outcomes:?}");
}

#[test]
fn a_view_model_keeps_still_in_front_and_is_lit_by_the_world() {
    let mut shot = Shot::of(PLANT);
    shot.instance.placement.position = Vec3::from_ints(70, -30, 10);
    let held = |shot: &Shot| {
        let draw = shot.capture(|posture, target| {
            (shot.renderer).draw_view_model(&shot.model, posture, &shot.instance, target)
        });
        draw.1
    };
    let first = held(&shot);
    let mut eye = Placement::at(Vec3::from_ints(9000, 50, -300));
    eye.rotation = Rotation::yaw(Angle(21_000)) * Rotation::pitch(Angle(4000));
    shot.renderer.camera.place(eye.position, eye.rotation);
    let second = held(&shot);
    assert!(first.len() > 10 && first != second);
    assert!(
        first
            .iter()
            .zip(&second)
            .all(|(a, b)| a.corners == b.corners && b.slot == 0)
    );

    shot.instance.placement = eye * shot.instance.placement;
    let (in_world, mut compared) = (shot.draw().1, 0);
    for face in &second {
        let twin =
            (in_world.iter()).find(|twin| (&twin.corners, &twin.uv) == (&face.corners, &face.uv));
        if let Some(twin) = twin {
            assert!((0..3).all(|i| twin.colours[0][i].abs_diff(face.colours[0][i]) <= 1));
            compared += 1;
        }
    }
    assert!(compared > 5, "{compared}");
}

#[test]
fn a_point_light_takes_the_place_of_the_dimmest() {
    let (centre, range) = (Vec3::from_ints(500, 0, 0), Fixed::const_from_int(100));
    let flash = |z| PointLight::new(Vec3::from_ints(500, 0, z), range, Rgb::new(200, 100, 40));
    let day = Lighting::DAYLIGHT;
    assert_eq!(day.with_point_light(&flash(100), centre), day);

    let near = day.with_point_light(&flash(50), centre);
    assert_eq!(near.lights[..2], day.lights[..2]);
    assert_eq!(near.lights[2], Light::new(Vec3::Z, Rgb::new(150, 75, 30)));
    assert_eq!(
        near.ambient,
        Rgb::new(66 + 24 / 4, 66 + 22 / 4, 72 + 20 / 4)
    );

    // 19% of it is left, which is less than any of the three.
    let far = day.with_point_light(&flash(90), centre);
    assert_eq!(
        (far.lights, far.ambient),
        (day.lights, Rgb::new(75, 70, 73))
    );
}

#[test]
fn a_product_of_placements_applies_the_right_one_first() {
    let hand = Placement {
        position: Vec3::from_ints(10, 20, 30),
        rotation: Rotation::yaw(Angle::from_degrees(90)),
        scale: Fixed::const_from_int(2),
    };
    let grip = Placement {
        position: Vec3::from_ints(3, 0, 0),
        rotation: Rotation::pitch(Angle::from_degrees(40)),
        scale: Fixed::ONE / 4,
    };
    let (held, tip) = (hand * grip, Vec3::from_ints(40, -8, 4));
    assert_eq!(
        (held.position, held.scale),
        (Vec3::from_ints(10, 20, 24), Fixed::ONE / 2)
    );
    assert!(distance(held.apply(tip), hand.apply(grip.apply(tip))) < 0.02);
}
