//! Fixed point against floating point.

use std::f64::consts::TAU;

use hmd8::math::{Angle, Fixed, Rotation, Vec3};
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
