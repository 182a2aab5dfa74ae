//! Places one instance in front of the camera, in units that suit the GTE.
//!
//! The GTE's view space ends at 32767, but perspective does not care about scale. So each instance
//! gets the finest power-of-two unit in which it fits, and jitters no more than whole pixels force.

use core::mem::offset_of;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Camera, Projection};
use crate::clips::Posture;
use crate::format::chunks::Info;
use crate::gte::{Gte, op, pair, reg, words_of_columns};
use crate::math::scalar::{mul, mul_wide, narrow, scale_by_power};
use crate::math::{Fixed, Placement, Vec3};
use crate::mesh::BoneRange;
use crate::model::Model;

/// Short of 32767, for poses that stray a little out of their bounds.
pub(super) const VIEW_LIMIT: u32 = 28_000;
/// The guard band. The GPU drops polygons over 1023 by 511 pixels, so no corner may lie further
/// than this from the centre.
pub(super) const GUARD: [i32; 2] = [511, 255];

/// How much of a model's bounds the camera sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// None: it is behind the camera, beside the picture or too far away.
    Outside,
    /// It reaches the near plane, or has faces so large that they were cut, which takes longer.
    Clipped,
    /// Its faces were drawn as they are.
    Unclipped,
}

/// A sphere in a model's stored units.
#[derive(Clone, Copy, Debug, FromBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct Sphere {
    pub centre: [i32; 3],
    pub radius: u32,
}

impl Sphere {
    /// Holds every frame of a cooked model.
    #[inline(always)]
    pub fn stored<'a>(model: &Model<'a>) -> Option<&'a Self> {
        const _: () = assert!(offset_of!(Info, centre) == 0 && offset_of!(Info, radius) == 12);
        Self::ref_from_prefix(model.info?.as_bytes())
            .ok()
            .map(|(sphere, _)| sphere)
    }

    /// Holds one posture of a plain file.
    #[inline(never)]
    pub fn posed(model: &Model, posture: &Posture) -> Self {
        let (mut least, mut greatest) = ([i32::MAX >> 2; 3], [i32::MIN >> 2; 3]);
        for range in model.mesh.ranges.iter().map(BoneRange::from) {
            let is_closed = !range.mouth || posture.mouth == 0;
            let origin = posture
                .pose
                .origin(range.bone)
                .filter(|_| is_closed)
                .unwrap_or_else(|| {
                    crate::math::widen(
                        posture
                            .pose
                            .bone(range.bone, true, posture.mouth)
                            .translation,
                    )
                });
            for axis in 0..3 {
                least[axis] = least[axis].min(origin[axis]);
                greatest[axis] = greatest[axis].max(origin[axis]);
            }
        }
        let half = [0, 1, 2].map(|axis| (greatest[axis] - least[axis]).max(0) / 2 + 1);
        Self {
            centre: [0, 1, 2].map(|axis| (least[axis] + greatest[axis]) / 2),
            radius: Vec3::from_bits(half).length().to_bits() as u32 + u32::from(model.reach) + 2,
        }
    }

    /// The centre's offset in view space and the radius, in `Fixed`'s units. The GTE holds the
    /// camera's rotation in ROTATION, and the placement's in LIGHT.
    #[inline(always)]
    fn turned(&self, gte: &mut Gte, mantissa: i32, finest: i32) -> ([i32; 3], i32) {
        let mut centre = self.centre;
        let coarseness = if centre.iter().all(|c| (-0x4000..0x4000).contains(c)) {
            0
        } else {
            4
        };
        for c in &mut centre {
            *c = (*c >> coarseness).clamp(-0x4000, 0x4000);
        }
        gte.set_ir([centre[0], centre[1], -centre[2]]);
        gte.write::<{ reg::IR0 }>(mantissa as u32);
        gte.run::<{ op::ILLUMINATE_IR }>();
        gte.run::<{ op::ROTATE_IR }>();
        let mut offset = gte.product::<{ op::GPF }>();
        for c in &mut offset {
            *c = scale_by_power(*c, coarseness - finest);
        }
        // Each of those two rotations rounds the centre down.
        let radius = mul(
            mantissa,
            self.radius.min(0x3_FF00) as i32 + (4 << coarseness),
        );
        (offset, scale_by_power(radius, -finest))
    }
}

/// The picture, with every number within the range that the GTE and the GPU allow.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    pub focal: i32,
    pub centre: [i32; 2],
    /// In pixels, with one to spare.
    pub half_size: [i32; 2],
}

impl Screen {
    #[inline(never)]
    pub fn of(projection: &Projection) -> Self {
        let ((x, y), (width, height)) = (projection.centre, projection.size);
        let half = |pixels: u16| (i32::from(pixels) / 2).min(GUARD[0]) + 1;
        Self {
            focal: projection.focal(),
            centre: [x.clamp(-512, 511).into(), y.clamp(-512, 511).into()],
            half_size: [half(width), half(height)],
        }
    }

    /// The least depth that the GTE can project, since its division saturates at half the focal length.
    #[inline(always)]
    pub fn least_divisor(&self) -> i32 {
        (self.focal >> 1) + 1
    }

    /// No less than the length of (focal, edge).
    #[inline(always)]
    fn slant(&self, edge: i32) -> i32 {
        if self.focal > edge {
            self.focal + (edge >> 1)
        } else {
            edge + (self.focal >> 1)
        }
    }
}

/// What the camera sees of an instance's bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Sight {
    Outside,
    /// Some faces may need clipping.
    Near,
    Whole,
    /// The camera and the placement together make a mirror image.
    Mirrored,
}

/// One instance as the camera sees it. Lengths are in view units unless they are [`Fixed`]. The
/// kernel uses these fields too.
#[repr(C)]
pub(super) struct View {
    /// Given: the model's [`unit_shift`](Model::unit_shift).
    pub unit_shift: i32,
    /// Given: whether to prepare for drawing, rather than only tell whether the instance is in view.
    pub will_draw: bool,
    /// Of the bounding sphere's centre.
    pub depth: i32,
    pub distance: Fixed,
    pub radius: i32,
    /// A view unit is 2 to this power of `Fixed`'s units.
    pub unit: i32,
    pub near: i32,
}

impl View {
    #[inline(always)]
    pub fn new(model: &Model, will_draw: bool) -> Self {
        Self {
            unit_shift: model.unit_shift(),
            will_draw,
            depth: 0,
            distance: Fixed::ZERO,
            radius: 0,
            unit: 0,
            near: 0,
        }
    }

    /// Fills in the rest. If it is to be drawn, this also loads the GTE's ROTATION, TRANSLATION and
    /// projection, and leaves the columns of the placement's rotation in V0 to V2.
    #[inline(always)]
    pub fn locate<const PORTABLE: bool>(
        &mut self,
        gte: &mut Gte,
        camera: &Camera,
        placement: &Placement,
        bounds: &Sphere,
    ) -> Sight {
        #[cfg(target_arch = "mips")]
        if !PORTABLE {
            if let Some(sight) = super::view_kernel::locate(self, camera, placement, bounds) {
                return sight;
            }
        }
        self.locate_portably(gte, camera, placement, bounds)
    }

    /// The kernel's twin, which also serves for the extremes that the kernel declines.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn locate_portably(
        &mut self,
        gte: &mut Gte,
        camera: &Camera,
        placement: &Placement,
        bounds: &Sphere,
    ) -> Sight {
        gte.write_five::<{ reg::LIGHT }>(placement.rotation.words());
        gte.write_five::<{ reg::ROTATION }>(camera.rotation.words());
        // The scale as a Q12 mantissa from 1 to 2, so that the matrix is as large as it can be.
        let scale = placement.scale.to_bits().max(1);
        let scale_exponent = gte.log2(scale) - 12;
        let mantissa = scale_by_power(scale, -scale_exponent);
        let finest = self.unit_shift - scale_exponent;
        let stretch = i32::from(camera.projection.stretch.to_bits()).clamp(0, 8192);
        let widest = stretch.max(4096);

        let mut origin = camera.to_view(placement.position).to_bits();
        let (mut offset, radius) = bounds.turned(gte, mantissa, finest);
        (origin[0], offset[0]) = (times(stretch, origin[0]), times(stretch, offset[0]));
        let radius = times(widest, radius);
        // Halved, so that no sum overflows.
        let (mut centre, mut furthest) = ([0; 3], 0);
        for axis in 0..3 {
            centre[axis] = (origin[axis] >> 1) + (offset[axis] >> 1);
            furthest = centre[axis].unsigned_abs().max(furthest);
        }
        // The matrix may grow to 4.5, which leaves room for any bone's below the GTE's limit of 8.
        let gain = times(widest, mantissa);
        let headroom = i32::from(gain <= 9216) + i32::from(gain <= 4608);
        let mut unit = (12 - finest - headroom).clamp(1, 31);
        while (furthest + (radius as u32 >> 1)) >> (unit - 1) > VIEW_LIMIT {
            unit += 1;
        }
        self.depth = centre[2] >> (unit - 1);
        self.distance = Fixed::from_bits(scale_by_power(centre[2], 1));
        (self.radius, self.unit) = ((radius >> unit) + 2, unit);
        self.near = (camera.near.to_bits() >> unit).clamp(1, 0x7FFF);
        let screen = Screen::of(&camera.projection);
        let across = |axis: usize| (centre[axis].unsigned_abs() >> (unit - 1)) as i32;
        let sight = self.sight(
            &screen,
            [across(0), across(1)],
            camera.far.to_bits() >> unit,
        );
        if !self.will_draw {
            return sight;
        }

        gte.set_vectors_to_columns(placement.rotation.words());
        let mut columns =
            from_stored(gte.products::<{ op::ROTATE }, { op::ROTATE_V1 }, { op::ROTATE_V2 }>());
        if is_mirrored(gte, &columns) {
            return Sight::Mirrored;
        }
        let shift = (finest + unit).clamp(1, 30);
        for column in &mut columns {
            column[0] = times(stretch, column[0]);
            for element in column {
                *element =
                    mul(mantissa, (*element as i16).into()).wrapping_add(1 << (shift - 1)) >> shift;
            }
        }
        gte.write_five::<{ reg::ROTATION }>(words_of_columns(columns));
        let [x, y, z] = origin;
        gte.write_three::<{ reg::TRANSLATION }>([
            (x >> unit) as u32,
            (y >> unit) as u32,
            (z >> unit) as u32,
        ]);
        // Half a pixel more, since the GTE rounds down.
        let middle = |axis: usize| (screen.centre[axis] << 16 | 0x8000) as u32;
        gte.write_three::<{ reg::OFX }>([middle(0), middle(1), screen.focal as u32]);
        sight
    }

    /// For a bounding sphere whose centre is `across` from the view's axis, in x and in y.
    #[inline(always)]
    fn sight(&self, screen: &Screen, across: [i32; 2], far: i32) -> Sight {
        let Self {
            depth,
            radius,
            near,
            ..
        } = *self;
        if depth + radius < near || depth - radius > far {
            return Sight::Outside;
        }
        let mut is_whole = depth - radius > near.max(screen.least_divisor());
        for axis in 0..2 {
            // Each test is of the distance from a plane through the camera, times that plane's slant.
            let (offset, edge, guard) = (
                mul(screen.focal, across[axis]),
                screen.half_size[axis],
                GUARD[axis],
            );
            if offset - mul(edge, depth) > mul(screen.slant(edge), radius) {
                return Sight::Outside;
            }
            is_whole &= mul(guard, depth) - offset > mul(screen.slant(guard), radius);
        }
        if is_whole { Sight::Whole } else { Sight::Near }
    }
}

/// Columns of a matrix that is to start from a model's stored, left-handed frame.
#[inline(always)]
pub(super) fn from_stored([first, second, [x, y, z]]: [[i32; 3]; 3]) -> [[i32; 3]; 3] {
    [first, second, [-x, -y, -z]]
}

/// Whether the determinant is positive, which from a left-handed frame makes a mirror image.
#[inline(always)]
fn is_mirrored(gte: &mut Gte, &[[a, b, c], second, [g, h, i]]: &[[i32; 3]; 3]) -> bool {
    gte.write_five::<{ reg::ROTATION }>([a as u32, 0, b as u32, 0, c as u32]);
    gte.set_ir(second);
    gte.run::<{ op::CROSS }>();
    gte.write::<{ reg::ROTATION }>(pair(g, h));
    gte.write::<{ reg::ROTATION + 1 }>(i as u32);
    gte.run::<{ op::ROTATE_IR_WIDE }>();
    gte.read::<{ reg::MAC1 }>() as i32 > 0
}

/// `value` times a Q12 `factor`.
#[inline(never)]
fn times(factor: i32, value: i32) -> i32 {
    narrow(mul_wide(factor, value) >> 12)
}
