//! The maths and the hit tests, which have assembly of their own on the console.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Affine, BoneId, Camera, ClipId, Figure, Hit, Model, Phase, Projection, Ray};

use crate::scenes::extent;
use crate::{Digest, Random};

fn vector(mut part: impl FnMut() -> i32) -> Vec3 {
    let [x, y, z] = [(); 3].map(|()| Fixed::from_bits(part()));
    Vec3::new(x, y, z)
}

fn bits(vector: Vec3) -> [i32; 3] {
    [vector.x, vector.y, vector.z].map(Fixed::to_bits)
}

/// The results of the maths on seeded numbers of every size.
pub fn maths() -> Digest {
    let (mut digest, mut random) = (Digest::default(), Random(1));
    let mut camera = Camera::new(Projection::new(320, 240));
    for round in 0..3000 {
        let calm = if round % 2 == 0 { 0 } else { 10 };
        let [a, b, c] = [(); 3].map(|()| vector(|| random.wild() >> calm));
        let any = Rotation::from_q12([(); 3].map(|()| [(); 3].map(|()| random.wild() as i16)));
        let facing = Rotation::facing(a, b);
        digest.add_transform((facing * any).to_q12(), bits(any * c));
        let mut placement = Placement::at(b);
        (placement.rotation, placement.scale) = (facing, [Fixed::ONE, a.x][round % 3 / 2]);
        digest.add_transform((any * any).to_q12(), bits(placement.apply(c)));
        digest.add_transform(facing.to_q12(), bits(a.cross(b).normalized()));
        camera.look_at(a, b);
        camera.projection.focal_length = [256, random.bits() as u16 >> 4][round % 5 / 4];
        let (x, y) = camera.to_screen(c).unwrap_or((-1, -1));
        digest.add([x, y, a.dot(b).to_bits(), c.length().to_bits()].map(|word| word as u32));
    }
    digest
}

/// The answers to seeded questions of a figure, and how many were hits. `ask` runs each batch of
/// them, after the model has been posed.
pub fn queries(
    model: &Model,
    scratch: &mut [Affine],
    mut ask: impl FnMut(&mut dyn FnMut()),
) -> Option<(Digest, u32)> {
    let (mut digest, mut random, mut hits) = (Digest::default(), Random(2), 0);
    let (centre, size) = extent(model);
    for round in 0..24 {
        let posture = model.posture_at(ClipId(0), Phase(random.bits() as u16), 0, scratch)?;
        let mut placement = Placement::at(Vec3::from_ints(300, -20, 7));
        placement.rotation = Rotation::yaw(Angle(random.bits() as u16));
        placement.scale = Fixed::from_bits([4096, 7000][round % 2]);
        let figure = Figure::new(model, &posture, placement);
        ask(&mut || {
            let mut near =
                || placement.apply(centre + vector(|| random.bits() as i32 >> 21) * size);
            let (from, to) = (near() - Vec3::X * size, near());
            let answers = [
                figure.raycast(&Ray::new(from, to - from, size * 4)),
                figure.overlap_sphere(to, size / 16),
            ];
            for Hit {
                hitbox,
                distance,
                point,
                ..
            } in answers.into_iter().flatten()
            {
                digest.add(
                    [hitbox as i32, distance.to_bits()]
                        .into_iter()
                        .chain(bits(point))
                        .map(|word| word as u32),
                );
                hits += 1;
            }
            let bone = figure
                .bone(BoneId::from(round % model.bone_count()))
                .unwrap_or_default();
            digest.add_transform(bone.rotation.to_q12(), bits(bone.position));
        });
    }
    Some((digest, hits))
}
