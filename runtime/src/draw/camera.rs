//! Where the world is seen from, and how it maps to the screen and the ordering table.

use crate::math::{Angle, Fixed, Rate, Rotation, Unit, Vec3};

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
    pub fn look_at(&mut self, eye: Vec3, target: Vec3) {
        self.place(eye, Rotation::facing(target - eye, Vec3::Y));
    }

    /// Puts the camera at `eye`, looking the way that a model turned by `facing` would.
    pub fn place(&mut self, eye: Vec3, facing: Rotation) {
        let [forward, up, right] = facing.inverse().to_q12();
        self.rotation = Rotation::from_q12([right, up.map(i16::saturating_neg), forward]);
        self.translation = -(self.rotation * eye);
    }

    /// A world point in view space.
    #[inline]
    pub fn to_view(&self, point: Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }

    /// A world point's pixel, or `None` if it is nearer than [`near`](Self::near).
    pub fn to_screen(&self, point: Vec3) -> Option<(i32, i32)> {
        let view = self.to_view(point);
        if view.z < self.near.max(Fixed::DELTA) {
            return None;
        }
        let Projection {
            centre, stretch, ..
        } = self.projection;
        let pixel = |offset: Fixed, centre: i16| {
            let scaled = offset.to_bits() as i64 * self.projection.focal() as i64;
            crate::math::narrow(scaled.div_euclid(view.z.to_bits().into()) + centre as i64)
        };
        Some((
            pixel(view.x.saturating_mul(stretch.into()), centre.0),
            pixel(view.y, centre.1),
        ))
    }

    /// The slot in a table of `slots` at which a world point sorts.
    pub fn slot(&self, point: Vec3, slots: usize) -> usize {
        self.depth_map(slots).slot(self.to_view(point).z, slots)
    }

    #[inline]
    pub(crate) fn depth_map(&self, slots: usize) -> DepthMap {
        self.depth
            .unwrap_or_else(|| DepthMap::spanning(self.far, slots))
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

/// From a face's mean distance ahead to its ordering table slot: `distance * slots_per_inch + offset`.
///
/// Faces that fall outside the table go to its first or last slot. With under about one slot to the
/// inch a person's limbs sort badly; see [`Sorting::Whole`](crate::Sorting::Whole).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DepthMap {
    /// How fast the slot grows with distance.
    pub slots_per_inch: Rate,
    /// The slot of distance 0.
    pub offset: i32,
}

impl DepthMap {
    /// A game's own rule.
    pub const fn new(slots_per_inch: Rate, offset: i32) -> Self {
        Self {
            slots_per_inch,
            offset,
        }
    }

    /// Spreads the distances from 0 to `far` over `slots`.
    #[inline]
    pub fn spanning(far: Fixed, slots: usize) -> Self {
        // Sixteenths of an inch keep the division in 32 bits for any table that fits in RAM.
        let sixteenths = (far.to_bits() >> 8).max(1) as u32;
        let scaled = slots.min(0x3FFFF) as u32 * 16;
        let whole = (scaled / sixteenths).min(0xFFFF);
        let part = crate::math::fraction(scaled % sixteenths, sixteenths).min(0xFFFF);
        Self {
            slots_per_inch: Rate::from_bits(whole << 16 | part),
            offset: 0,
        }
    }

    pub(crate) fn slot(&self, distance: Fixed, slots: usize) -> usize {
        let slot = (distance.to_bits() as i64 * self.slots_per_inch.to_bits() as i64) >> 28;
        (slot + self.offset as i64).clamp(0, slots.saturating_sub(1) as i64) as usize
    }
}
