//! Placements, bones and hit tests.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{AttachmentId, BoneId, Figure, Hit, Ray};

use crate::c::*;
use crate::convert::{Out, coordinates, flipped};
use crate::handle::{Model, Posed};
use crate::status::{NO_SUCH_ID, Result};

#[inline(always)]
fn set_rotation(matrix: Out<hmd8_matrix>, rotation: Rotation) -> Result {
    let m = flipped(&rotation.to_q12());
    matrix.set(hmd8_matrix { m, ..matrix.get() })
}

pub fn yaw(matrix: Out<hmd8_matrix>, angle: i32) -> Result {
    // C's +Y points the other way.
    set_rotation(matrix, Rotation::yaw(-Angle(angle as u16)))
}

pub fn facing(matrix: Out<hmd8_matrix>, forward: Vec3) -> Result {
    set_rotation(matrix, Rotation::facing(forward, Vec3::Y))
}

pub fn place_point(placement: Placement, point: Vec3, out: Out<Vec3>) -> Result {
    out.set(placement.apply(point))
}

pub fn place_within(outer: Placement, inner: Placement, out: Out<Placement>) -> Result {
    out.set(outer * inner)
}

pub fn bone(
    model: &Model,
    posture: &Posed,
    placement: Placement,
    bone: BoneId,
    out: Out<Placement>,
) -> Result {
    out.set(
        Figure::new(model, posture, placement)
            .bone(bone)
            .ok_or(NO_SUCH_ID)?,
    )
}

pub fn attachment(
    model: &Model,
    posture: &Posed,
    placement: Placement,
    attachment: AttachmentId,
    out: Out<Placement>,
) -> Result {
    out.set(
        Figure::new(model, posture, placement)
            .attachment(attachment)
            .ok_or(NO_SUCH_ID)?,
    )
}

fn to_c(hit: Option<Hit>) -> hmd8_hit {
    let miss = hmd8_hit {
        hitbox: -1,
        group: 0,
        distance: 0,
        point: [0; 3],
    };
    hit.map_or(miss, |hit| hmd8_hit {
        hitbox: hit.hitbox as i32,
        group: hit.group.into(),
        distance: hit.distance.to_bits(),
        point: coordinates(&hit.point),
    })
}

pub fn raycast(
    model: &Model,
    posture: &Posed,
    placement: Placement,
    origin: Vec3,
    direction: Vec3,
    length: Fixed,
    out: Out<hmd8_hit>,
) -> Result {
    let ray = Ray::new(origin, direction, length);
    out.set(to_c(Figure::new(model, posture, placement).raycast(&ray)))
}

pub fn overlap_sphere(
    model: &Model,
    posture: &Posed,
    placement: Placement,
    centre: Vec3,
    radius: Fixed,
    out: Out<hmd8_hit>,
) -> Result {
    out.set(to_c(
        Figure::new(model, posture, placement).overlap_sphere(centre, radius),
    ))
}
