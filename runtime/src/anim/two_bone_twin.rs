//! The twin of the console's kernel for [`Limb::bend`].

use super::two_bone::{HALF_TURN, Limb, Outcome, STRAIGHT, Vector, sum, towards, turn_axes};
use crate::gte::{Gte, op, reg, transposed, words_of_columns};
use crate::hma1::Affine;
use crate::math::scalar::{inverse_root, magnitude};
use crate::math::transform::ONE;
use crate::math::widen;

/// The length `size * 4 / 2^up`. `size` has 30 bits, unless both are 0.
#[derive(Clone, Copy)]
struct Length {
    size: i32,
    up: i32,
}

impl Length {
    /// In the unit of a limb that is shifted up by `limb_up` and then down by 19, which leaves it 12
    /// bits. Any length that is far out of its reach comes out as 16 bits.
    fn in_limb(self, limb_up: i32) -> i32 {
        self.size >> (17 + self.up - limb_up).clamp(14, 31)
    }
}

pub(super) fn bend(gte: &mut Gte, limb: &mut Limb, bones: &mut [Affine]) -> Outcome {
    let [root, knee, end] = limb.joints.map(|joint| bones[joint].t);
    limb.origins = [knee, end];
    let upper = towards(&root, &knee);
    let (along, length) = normalise(gte, towards(&root, &end));
    let up = (30 - gte.log2(magnitude(upper) | 1)).min(length.up);
    if up < 3 {
        return Outcome::Unbendable;
    }
    // Two more bits keep the plane of a nearly straight limb true.
    let (upper, length) = (upper.map(|c| c << up >> 17), length.in_limb(up));
    gte.set_ir(upper);
    let stand_out = normal(gte, along);
    if stand_out.size >> stand_out.up <= length >> STRAIGHT {
        gte.write_five::<{ reg::LIGHT }>(bones[limb.joints[0]].words());
        gte.set_ir(widen(*limb.knee));
        gte.run::<{ op::ILLUMINATE_IR }>();
        if normal(gte, along).size == 0 {
            return Outcome::Unbendable;
        }
    }
    let [side, across] = other_axes(gte);
    gte.write_five::<{ reg::LIGHT }>(transposed(words_of_columns([along, side, across])));
    gte.set_ir(upper);
    let [x, y, _] = gte.product::<{ op::ILLUMINATE_IR }>().map(|c| (c + 2) >> 2);

    let (aim, distance) = normalise(gte, towards(&root, &limb.target));
    swing(
        gte,
        [along, side],
        if distance.size == 0 { along } else { aim },
    );

    let squares = [x * x + y * y, (length - x) * (length - x) + y * y];
    let knee_along = |distance: i32| ((squares[0] - squares[1]) / distance + distance) >> 1;
    let (mut distance, mut outcome) = (distance.in_limb(up).max(1), Outcome::Reached);
    let mut new_x = knee_along(distance);
    if new_x.abs() > 8192 || new_x * new_x > squares[0] {
        let [a, b] = squares.map(|square| root_of(gte, square));
        let limited = distance.clamp((a - b).abs(), a + b).max(1);
        if (limited - distance).abs() > 2 {
            outcome = Outcome::Short;
        }
        (distance, new_x) = (limited, knee_along(limited).clamp(-a, a));
    }
    let new_y = -root_of(gte, squares[0] - new_x * new_x);

    let upper = ([x, y], [new_x, new_y]);
    let lower = ([length - x, -y], [distance - new_x, -new_y]);
    let mut joint = root;
    for (bone, ([x, y], [new_x, new_y])) in [upper, lower].into_iter().enumerate() {
        gte.set_ir([new_x, new_y, 0]);
        let offset = gte.product::<{ op::ROTATE_IR }>();
        joint = sum(&joint, &offset.map(|c| c << 16 >> (up - 3)));
        bones[limb.joints[bone + 1]].t = joint;
        let ([cos, sin, _], _) = normalise(gte, [x * new_x + y * new_y, x * new_y - y * new_x, 0]);
        limb.turns[bone] = [cos as i16, sin as i16];
        limb.select(gte, bone);
        turn_axes(gte, &mut bones[limb.joints[bone]]);
    }
    outcome
}

/// Replaces the vector in IR by the unit normal of its plane with a unit `axis`, and returns how far
/// it stood out from that axis.
fn normal(gte: &mut Gte, [a, b, c]: Vector) -> Length {
    gte.write_five::<{ reg::ROTATION }>([a as u32, 0, b as u32, 0, c as u32]);
    let normal = gte.product::<{ op::CROSS }>();
    normalise(gte, normal).1
}

/// After [`normal`], the plane's other two axes. The first points away from the vector, so a knee's
/// y is negative. The second replaces the normal, whose rounding may have tilted it.
fn other_axes(gte: &mut Gte) -> [Vector; 2] {
    [(); 2].map(|()| gte.product::<{ op::CROSS }>())
}

/// Loads ROTATION with the plane's axes, after the shortest arc from `along` to `aim`.
fn swing(gte: &mut Gte, [along, side]: [Vector; 2], aim: Vector) {
    gte.set_ir(aim);
    let [ahead, aside, _] = gte.product::<{ op::ILLUMINATE_IR }>();
    // The swung side is `side - (along + aim) * aside / (1 + ahead)`, and only its direction matters.
    let (divisor, aside) = match ONE + ahead {
        ..HALF_TURN => (ONE, 0),
        divisor => (divisor, aside),
    };
    gte.write::<{ reg::IR0 }>(-divisor as u32);
    gte.set_ir(side);
    gte.run::<{ op::SCALE }>();
    gte.write::<{ reg::IR0 }>(aside as u32);
    gte.set_ir(sum(&along, &aim));
    gte.run::<{ op::GPL }>();
    normal(gte, aim);
    let [side, across] = other_axes(gte);
    gte.write_five::<{ reg::ROTATION }>(words_of_columns([aim, side, across]));
}

/// A vector's Q12 direction, which it also leaves in IR, and its length. The zero vector points along x.
fn normalise(gte: &mut Gte, vector: Vector) -> (Vector, Length) {
    let (mut unit, mut length) = ([ONE, 0, 0], Length { size: 0, up: 0 });
    if magnitude(vector) != 0 {
        let square = |vector: Vector| vector.iter().map(|c| c * c).sum::<i32>();
        length.up = 30 - gte.log2(magnitude(vector));
        let mut mantissas = vector.map(|c| c << length.up >> 17);
        if square(mantissas) < 1 << 28 {
            (mantissas, length.up) = (mantissas.map(|c| c << 1), length.up + 1);
        }
        let inverse = inverse_root(square(mantissas));
        length.size = inverse * (square(mantissas) >> 13);
        unit = mantissas.map(|c| (c * inverse + (1 << 15)) >> 16);
    }
    gte.set_ir(unit);
    (unit, length)
}

/// The square root of a number under 2^30, or 0 of a negative one.
fn root_of(gte: &mut Gte, square: i32) -> i32 {
    if square <= 0 {
        return 0;
    }
    let up = (29 - gte.log2(square)) >> 1;
    let square = square << (2 * up);
    (((inverse_root(square) * (square >> 13)) >> (14 + up)) + 1) >> 1
}
