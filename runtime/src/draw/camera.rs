//! Where the world is seen from, and how it maps to the screen.

use super::DepthMap;
use crate::math::scalar::{divide, divide_wide, mul, mul_wide, narrow};
use crate::math::{Angle, Fixed, Rotation, Unit, Vec3};

/// Where the world is seen from.
///
/// A world point `p` is at `rotation * p + translation` in view space, which is the GTE's: +X right,
/// +Y down and +Z ahead. A game with a view matrix of its own sets those two fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Camera {
    /// From the world's axes to the view's.
    pub rotation: Rotation,
    /// The world's origin in view space.
    pub translation: Vec3,
    /// From view space to the screen.
    pub projection: Projection,
    /// Nearer parts of a model are clipped away.
    pub near: Fixed,
    /// A model that lies wholly further away is not drawn.
    pub far: Fixed,
    /// From distance to ordering table slot. `None` spreads 0 to `far` over the whole table.
    pub depth: Option<DepthMap>,
}

impl Camera {
    /// At the origin, looking along +X, and seeing from 2 to 1024 inches.
    pub const fn new(projection: Projection) -> Self {
        Self {
            rotation: Rotation::from_q12([[0, 0, 4096], [0, -4096, 0], [4096, 0, 0]]),
            translation: Vec3::ZERO,
            projection,
            near: Fixed::const_from_int(2),
            far: Fixed::const_from_int(1024),
            depth: None,
        }
    }

    /// Puts the camera at `eye`, looking at `target`, with +Y up.
    #[inline]
    pub fn look_at(&mut self, eye: Vec3, target: Vec3) {
        self.orient(&eye, &Rotation::from_axes(&(target - eye), &Vec3::Y));
    }

    /// Puts the camera at `eye`, looking the way that a model turned by `facing` would.
    #[inline]
    pub fn place(&mut self, eye: Vec3, facing: Rotation) {
        self.orient(&eye, &facing.inverse());
    }

    /// The rows of `axes` are forward, up and right.
    #[inline(never)]
    fn orient(&mut self, eye: &Vec3, axes: &Rotation) {
        let [forward, [x, y, z], right] = axes.0;
        let down = [x.wrapping_neg(), y.wrapping_neg(), z.wrapping_neg()];
        self.rotation = Rotation([right, down, forward]);
        let turned = self.rotation.transform(eye, &Vec3::ZERO);
        self.translation = Vec3::new(
            turned.x.saturating_neg(),
            turned.y.saturating_neg(),
            turned.z.saturating_neg(),
        );
    }

    /// A world point in view space.
    #[inline]
    pub fn to_view(&self, point: Vec3) -> Vec3 {
        self.rotation.transform(&point, &self.translation)
    }

    /// A world point's pixel, or `None` if it is nearer than [`near`](Self::near).
    #[inline]
    pub fn to_screen(&self, point: Vec3) -> Option<(i32, i32)> {
        self.project(&self.to_view(point))
    }

    #[inline]
    fn project(&self, view: &Vec3) -> Option<(i32, i32)> {
        let [x, y, z] = view.to_bits();
        if z < self.near.to_bits() || z <= 0 {
            return None;
        }
        let Projection {
            centre,
            stretch,
            focal_length,
            ..
        } = self.projection;
        // Within 256 inches of the axis a product fits 32 bits.
        let bias = 1 << 20;
        let is_small = (x.wrapping_add(bias) | y.wrapping_add(bias)) as u32 >> 21 == 0;
        if !is_small || stretch != Unit::ONE || focal_length.wrapping_sub(1) >= 2047 {
            return Some(self.project_wide(view));
        }
        let pixel = |offset: i32, centre: i16| {
            // The sign goes round the division by complement, which makes it round down.
            let scaled = mul(focal_length.into(), offset);
            let sign = scaled >> 31;
            (divide((scaled ^ sign) as u32, z as u32) as i32 ^ sign).wrapping_add(centre.into())
        };
        Some((pixel(x, centre.0), pixel(y, centre.1)))
    }

    /// [`project`](Self::project) for any point that is ahead.
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn project_wide(&self, view: &Vec3) -> (i32, i32) {
        let Projection {
            centre, stretch, ..
        } = self.projection;
        let x = narrow(mul_wide(stretch.to_bits().into(), view.x.to_bits()) >> 12);
        let mut pixels = [(x, centre.0), (view.y.to_bits(), centre.1)];
        for (offset, centre) in &mut pixels {
            let scaled = divide_wide(mul_wide(self.projection.focal(), *offset), view.z.to_bits());
            *offset = scaled.saturating_add((*centre).into());
        }
        (pixels[0].0, pixels[1].0)
    }

    /// The depth slot, in a table of `slots`, at which a world point sorts.
    pub fn slot(&self, point: Vec3, slots: usize) -> usize {
        self.depth_map(slots).slot(self.to_view(point).z, slots)
    }

    #[inline(always)]
    pub(crate) fn depth_map(&self, slots: usize) -> DepthMap {
        match self.depth {
            // So that adding a slot and a bias to the offset cannot overflow.
            Some(map) => DepthMap::new(
                map.slots_per_inch,
                map.offset.clamp(-0x3FFF_0000, 0x3FFF_0000),
            ),
            None => DepthMap::spanning(self.far, slots),
        }
    }
}

/// From view space to the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Projection {
    /// The picture's width and height in pixels, up to 1022 by 510.
    pub size: (u16, u16),
    /// The pixel that lies straight ahead, relative to the GPU's drawing offset: the GTE's OFX and
    /// OFY. The picture is taken to be centred on it. Each is within ±512.
    pub centre: (i16, i16),
    /// The distance to the screen in pixels, up to 2047: the GTE's H.
    pub focal_length: u16,
    /// Widens the picture, by up to 2, for modes whose pixels are not square.
    pub stretch: Unit,
}

impl Projection {
    /// A picture with square pixels, its corner at (0, 0), and about 50 degrees from top to bottom.
    pub const fn new(width: u16, height: u16) -> Self {
        Self {
            size: (width, height),
            centre: ((width / 2) as i16, (height / 2) as i16),
            focal_length: height.saturating_add(height / 15),
            stretch: Unit::ONE,
        }
    }

    /// With this angle from the picture's top to its bottom.
    pub fn with_field_of_view(mut self, angle: Angle) -> Self {
        let half = Angle(angle.0.min(0x7FFF) / 2);
        let (sin, cos) = (half.sin().to_bits() as i32, half.cos().to_bits() as i32);
        self.focal_length = (self.size.1 as i32 / 2 * cos / sin.max(1)).clamp(1, 2047) as u16;
        self
    }

    #[inline]
    pub(crate) fn focal(&self) -> i32 {
        self.focal_length.clamp(1, 2047).into()
    }
}
