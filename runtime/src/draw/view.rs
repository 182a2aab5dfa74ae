//! Places one instance in front of the camera, in units that suit the GTE.
//!
//! The GTE's view space ends at 32767, but perspective does not care about scale. So each instance
//! gets the finest power-of-two unit in which it fits, and jitters no more than whole pixels force.

use super::{Camera, DepthMap};
use crate::clips::Posture;
use crate::gte::GteVertexWords;
use crate::gte::{Gte, Matrix, op, reg};
use crate::math::transform::saturate;
use crate::math::{Fixed, Placement, Rotation, Vec3, narrow, scale_by_power};
use crate::model::Model;

/// Short of 32767, for poses that stray a little out of their bounds.
const VIEW_LIMIT: u32 = 28_000;
/// The GPU drops polygons over 1023 by 511, so none may stray further than this from the centre.
pub(crate) const GUARD: [i32; 2] = [511, 255];

/// How much of a model's bounds the camera sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// None: it is behind the camera, beside the picture or too far away.
    Outside,
    /// It is so near or so large that its faces must be clipped, which is several times slower.
    Clipped,
    /// Its faces can be drawn as they are.
    Unclipped,
}

/// A sphere in a model's stored units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub centre: [i32; 3],
    pub radius: u32,
}

impl Sphere {
    /// Holds every frame of a cooked model.
    #[inline]
    pub fn stored(model: &Model) -> Option<Self> {
        model.info.map(|info| Self {
            centre: info.centre,
            radius: info.radius,
        })
    }

    /// Holds one posture of a plain file.
    #[cold]
    pub fn posed(model: &Model, posture: &Posture) -> Self {
        let (mut least, mut greatest) = ([i32::MAX >> 2; 3], [i32::MIN >> 2; 3]);
        for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
            let origin = posture
                .pose
                .bone(range.bone, range.mouth, posture.mouth)
                .translation;
            for axis in 0..3 {
                least[axis] = least[axis].min(origin[axis].into());
                greatest[axis] = greatest[axis].max(origin[axis].into());
            }
        }
        let half = Vec3::from_bits(core::array::from_fn(|i| {
            (greatest[i] - least[i]).max(0) / 2 + 1
        }));
        Self {
            centre: core::array::from_fn(|i| (least[i] + greatest[i]) / 2),
            radius: half.length().to_bits() as u32 + model.reach as u32 + 2,
        }
    }
}

/// One instance as the camera sees it. Lengths are in view units unless they are [`Fixed`].
pub(crate) struct View {
    /// From stored units to view units.
    pub matrix: Matrix,
    pub translation: [i32; 3],
    /// Of the bounding sphere.
    pub centre: [i32; 3],
    pub radius: i32,
    pub distance: Fixed,
    /// An inch is 2 to this power view units.
    exponent: i32,
    /// No less than the Q12 view units that a stored unit becomes.
    pub gain: i32,
    pub near: i32,
    pub focal: i32,
    pub screen_centre: [i32; 2],
    /// In pixels, with one to spare.
    pub half_size: [i32; 2],
    /// Whether the camera and the placement together make a mirror image.
    pub mirrored: bool,
}

/// `outer * inner`, where `inner` starts from a model's stored, left-handed frame.
pub(crate) fn after_stored(gte: &mut Gte, outer: &Rotation, inner: &Rotation) -> Rotation {
    gte.set_matrix::<{ reg::ROTATION }>(&Matrix::new(outer.0));
    let mut product = Rotation::IDENTITY;
    for (j, column) in inner.inverse().0.into_iter().enumerate() {
        gte.set_v0(GteVertexWords::new(column));
        gte.run::<{ op::ROTATE }>();
        for (row, element) in product.0.iter_mut().zip(gte.read_three::<{ reg::IR1 }>()) {
            row[j] = if j == 2 {
                (element as i16).wrapping_neg()
            } else {
                element as i16
            };
        }
    }
    product
}

impl View {
    pub fn new(
        gte: &mut Gte,
        camera: &Camera,
        placement: &Placement,
        unit_shift: i32,
        bounds: Sphere,
    ) -> Self {
        let mut turn = after_stored(gte, &camera.rotation, &placement.rotation);
        let mirrored = determinant(&turn) > 0;
        let mut origin = camera.to_view(placement.position);
        let stretch = i32::from(camera.projection.stretch.to_bits()).clamp(0, 8192);
        if stretch != 4096 {
            turn.0[0] = turn.0[0].map(|element| saturate((element as i32 * stretch) >> 12));
            origin.x = origin.x.saturating_mul(Fixed::from_bits(stretch));
        }

        // The scale as a mantissa from 1 to 2, so that the matrix is as large as it can be.
        let scale = placement.scale.to_bits().max(1);
        let scale_exponent = scale.ilog2() as i32 - 12;
        let mantissa = scale_by_power(scale, -scale_exponent);
        let finest = unit_shift - scale_exponent;
        let to_inches = |stored: i32| {
            let scaled = stored.clamp(-0x3_FFFF, 0x3_FFFF) * mantissa;
            scale_by_power(scaled, -finest)
        };
        let centre = origin + turn * Vec3::from_bits(bounds.centre.map(to_inches));
        let radius = to_inches(bounds.radius.min(0x3_FFFF) as i32);
        let radius = narrow((radius as i64 * stretch.max(4096) as i64) >> 12);

        let furthest = centre
            .to_bits()
            .iter()
            .fold(0, |far, c| c.unsigned_abs().max(far));
        let extent = furthest + radius as u32;
        // The matrix may grow to 4.5, which leaves room for any bone's below the GTE's limit of 8.
        let gain = (mantissa * stretch.max(4096)) >> 12;
        let headroom = i32::from(gain <= 9216) + i32::from(gain <= 4608);
        let mut exponent = (finest + headroom).clamp(-19, 12);
        while extent >> (12 - exponent) > VIEW_LIMIT {
            exponent -= 1;
        }
        let to_view = |inches: i32| inches >> (12 - exponent);

        let shift = (12 + finest - exponent).clamp(1, 30);
        let mut matrix = Matrix::default();
        for (out, &element) in matrix
            .rows
            .as_flattened_mut()
            .iter_mut()
            .zip(turn.0.as_flattened())
        {
            *out = ((element as i32 * mantissa + (1 << (shift - 1))) >> shift) as i16;
        }
        let ((x, y), (width, height)) = (camera.projection.centre, camera.projection.size);
        let half = |pixels: u16| (pixels as i32 / 2).min(GUARD[0]) + 1;
        Self {
            matrix,
            translation: origin.to_bits().map(to_view),
            centre: centre.to_bits().map(to_view),
            radius: to_view(radius) + 1,
            distance: centre.z,
            exponent,
            gain: scale_by_power(gain, 12 - shift).min(0x7FFE) + 1,
            near: to_view(camera.near.to_bits()).clamp(1, 0x7FFF),
            focal: camera.projection.focal(),
            screen_centre: [x.clamp(-512, 512).into(), y.clamp(-512, 512).into()],
            half_size: [half(width), half(height)],
            mirrored,
        }
    }

    /// By the bounding sphere alone.
    pub fn visibility(&self, camera: &Camera) -> Visibility {
        let ([x, y, z], radius) = (self.centre, self.radius);
        let [width, height] = self.half_size;
        let outside = z + radius < self.near
            || z - radius > camera.far.to_bits() >> (12 - self.exponent)
            || self.past_edge(x, z, width) > radius * self.slant(width)
            || self.past_edge(y, z, height) > radius * self.slant(height);
        match outside {
            true => Visibility::Outside,
            false if self.needs_no_clipping(self.centre, radius) => Visibility::Unclipped,
            false => Visibility::Clipped,
        }
    }

    /// Whether the GTE can project all of a sphere, and the GPU draw any face in it.
    #[inline]
    pub fn needs_no_clipping(&self, [x, y, z]: [i32; 3], radius: i32) -> bool {
        let inside = |offset, edge| -self.past_edge(offset, z, edge) > radius * self.slant(edge);
        z - radius > self.nearest_projected() && inside(x, GUARD[0]) && inside(y, GUARD[1])
    }

    /// The GTE's divide saturates at half the focal length.
    #[inline]
    pub fn nearest_projected(&self) -> i32 {
        self.near.max(self.focal / 2 + 1)
    }

    /// How far a point is outside the plane through `edge` pixels, times [`slant`](Self::slant).
    #[inline]
    fn past_edge(&self, offset: i32, z: i32, edge: i32) -> i32 {
        offset.abs() * self.focal - z * edge
    }

    /// No less than the length of (focal, edge).
    #[inline]
    fn slant(&self, edge: i32) -> i32 {
        self.focal.max(edge) + self.focal.min(edge) / 2
    }

    /// The depth map in view units.
    pub fn depths(&self, map: &DepthMap) -> Depths {
        Depths::new(map.slots_per_inch.to_bits(), 16 + self.exponent, map.offset)
    }

    /// A depth map that spreads the bounding sphere over `slots`, which is at most 256.
    pub fn own_depths(&self, slots: usize) -> Depths {
        let per_unit_q16 = ((slots as i32) << 15) / self.radius;
        let offset = ((self.radius - self.centre[2]) as i64 * per_unit_q16 as i64) >> 16;
        Depths::new(per_unit_q16 as u32, 16, narrow(offset))
    }

    pub fn load(&self, gte: &mut Gte, depths: &Depths) {
        let [x, y] = self.screen_centre;
        // Half a pixel more, since the GTE rounds down.
        let centre = |pixel: i32| (pixel << 16 | 0x8000) as u32;
        gte.write_three::<{ reg::OFX }>([centre(x), centre(y), self.focal as u32]);
        gte.write::<{ reg::ZSF3 }>((depths.quad_factor * 4 / 3) as u32);
        gte.write::<{ reg::ZSF4 }>(depths.quad_factor as u32);
    }
}

/// Only its sign is meant.
fn determinant(turn: &Rotation) -> i32 {
    let [[a, b, c], [d, e, f], [g, h, i]] =
        turn.0.map(|row| row.map(|element| element as i32 >> 6));
    a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
}

/// From a sum of four depths to a slot: `(sum * quad_factor >> shift) + offset`.
///
/// The GTE's own fixed shift of 12 would leave the factors so few bits that quads and triangles
/// would disagree by several slots.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Depths {
    quad_factor: i32,
    pub shift: u32,
    pub offset: i32,
}

impl Depths {
    /// For `slots / 2^fraction_bits` slots to a view unit.
    fn new(slots: u32, fraction_bits: i32, offset: i32) -> Self {
        let spare_bits = slots.max(1).ilog2() as i32 - 13;
        // Two more bits divide by the four corners.
        let shift = (fraction_bits + 2 - spare_bits).clamp(2, 31);
        let factor = scale_by_power((slots >> 1) as i32, shift - fraction_bits - 1);
        Self {
            quad_factor: factor.min(0x3FFF),
            shift: shift as u32,
            offset: offset.clamp(-0x3FFF_FFFF, 0x3FFF_FFFF),
        }
    }

    /// Counting from the other end of a table of `slots`.
    pub fn reversed(self, slots: usize) -> Self {
        Self {
            quad_factor: -self.quad_factor,
            offset: slots as i32 - self.offset,
            ..self
        }
    }

    /// The slot of the sum that AVSZ3 or AVSZ4 left in MAC0.
    #[inline(always)]
    pub fn slot(&self, mac0: u32, slots: usize) -> usize {
        (((mac0 as i32 >> self.shift) + self.offset).max(0) as usize).min(slots - 1)
    }
}
