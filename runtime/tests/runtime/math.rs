//! Fixed point against floating point.

use std::f64::consts::TAU;

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Camera, Projection};

use crate::support::{Random, distance, floats};

#[test]
fn sines_and_arctangents_are_right_to_their_last_bits() {
    for angle in (0..=u16::MAX).step_by(7).map(Angle) {
        let (sin, cos) = (f64::from(angle.0) / 65536.0 * TAU).sin_cos();
        assert!((angle.sin().to_num::<f64>() - sin).abs() < 1.0 / 4096.0);
        assert!((angle.cos().to_num::<f64>() - cos).abs() < 1.0 / 4096.0);
        let found = Angle::atan2(Fixed::from_num(sin * 900.0), Fixed::from_num(cos * 900.0));
        assert!(
            ((found - angle).0 as i16).abs() <= 2,
            "{found:?} for {angle:?}"
        );
    }
    assert_eq!(Angle::from_degrees(-270), Angle::QUARTER);
}

#[test]
fn lengths_hold_at_every_magnitude() {
    let mut random = Random(3);
    for _ in 0..2000 {
        let [x, y, z] = [0; 3].map(|_| Fixed::from_bits(random.wild() / 2));
        let (vector, length) = (Vec3::new(x, y, z), distance(Vec3::new(x, y, z), Vec3::ZERO));
        assert!((vector.length().to_num::<f64>() - length).abs() <= length / 4000.0 + 0.0003);
        let unit = floats(vector).map(|c| if length == 0.0 { 0.0 } else { c / length });
        assert!(
            floats(vector.normalized())
                .iter()
                .zip(unit)
                .all(|(got, wanted)| (got - wanted).abs() < 0.0005)
        );
    }
}

#[test]
fn turns_go_the_way_that_their_names_say() {
    assert_eq!(Rotation::yaw(Angle::QUARTER) * Vec3::X, -Vec3::Z);
    assert_eq!(Rotation::pitch(Angle::QUARTER) * Vec3::X, Vec3::Y);
    assert_eq!(Rotation::roll(Angle::QUARTER) * Vec3::Y, Vec3::Z);
    assert_eq!(
        Rotation::facing(-Vec3::Z, Vec3::Y),
        Rotation::yaw(Angle::QUARTER)
    );
}

#[test]
fn a_camera_has_its_target_in_the_middle_and_up_at_the_top() {
    let mut camera = Camera::new(Projection::new(320, 240).with_field_of_view(Angle::QUARTER));
    camera.look_at(Vec3::from_ints(-100, 0, 0), Vec3::ZERO);
    assert_eq!(
        camera.to_screen(Vec3::from_ints(0, 100, 50)),
        Some((220, 0))
    );
    assert_eq!(camera.to_screen(Vec3::from_ints(-200, 0, 0)), None);
    for eye in [Vec3::from_ints(0, 100, 0), Vec3::from_ints(31, -70, 55)] {
        camera.look_at(eye, Vec3::ZERO);
        let (x, y) = camera.to_screen(Vec3::ZERO).unwrap();
        assert!((159..=160).contains(&x) && (119..=120).contains(&y));
    }
}

fn any_point(random: &mut Random, bits: u32) -> Vec3 {
    let [x, y, z] = [0; 3].map(|_| Fixed::from_bits(random.bits() as i32 >> (32 - bits)));
    Vec3::new(x, y, z)
}

#[test]
fn facing_gives_an_upright_rotation_along_its_direction() {
    let mut random = Random(6);
    for round in 0..3000 {
        let forward = any_point(&mut random, 10 + round % 20);
        let [x, y, z] = floats(forward).map(|c| c / distance(forward, Vec3::ZERO));
        let level = x.hypot(z);
        if level < 0.5 {
            continue;
        }
        let wanted = [
            [x, -x * y / level, -z / level],
            [y, level, 0.0],
            [z, -z * y / level, x / level],
        ];
        let found = Rotation::facing(forward, Vec3::Y).to_q12();
        for (found, wanted) in found.as_flattened().iter().zip(wanted.as_flattened()) {
            assert!(
                (f64::from(*found) - wanted * 4096.0).abs() < 3.0,
                "{forward:?}"
            );
        }
    }
}

#[test]
fn points_are_placed_and_projected_to_their_last_place() {
    let (mut random, mut on_screen) = (Random(7), 0);
    let mut camera = Camera::new(Projection::new(320, 240));
    for round in 0..3000 {
        let [a, b, point] = [0; 3].map(|_| any_point(&mut random, 18 + round % 12));
        let mut placement = Placement::at(a);
        placement.rotation = Rotation::facing(b, Vec3::Y);
        let along = |row: [i16; 3]| -> f64 {
            row.iter()
                .zip(floats(point))
                .map(|(&r, c)| f64::from(r) / 4096.0 * c)
                .sum()
        };
        let turned = floats(placement.apply(point) - a);
        for (found, wanted) in turned.iter().zip(placement.rotation.to_q12().map(along)) {
            assert!((found - wanted).abs() <= 1.0 / 4096.0);
        }

        camera.look_at(a, b);
        let ([x, y, z], focal) = (
            floats(camera.to_view(point)),
            f64::from(camera.projection.focal_length),
        );
        let wanted = [160.0 + focal * x / z, 120.0 + focal * y / z];
        if let Some((x, y)) = camera
            .to_screen(point)
            .filter(|(x, y)| x.abs().max(y.abs()) < 1000)
        {
            assert!(
                (f64::from(x) - wanted[0]).abs() <= 1.0 && (f64::from(y) - wanted[1]).abs() <= 1.0
            );
            on_screen += 1;
        }
    }
    assert!(on_screen > 1000, "{on_screen}");
}
