//! Rays and spheres against a figure's hitboxes.
//!
//! A test first meets the model's bounding sphere. It is then moved into model space once, and from
//! there into each bone's frame by the GTE, whose registers are put back afterwards.

use core::mem::MaybeUninit;

use super::Figure;
use super::model_space::ModelSpace;
use super::slabs::{Distance, Slabs};
use crate::gte::Borrowed;
use crate::math::scalar::{dot, log2, magnitude, mul, mul_wide, narrow, scale_by_power};
use crate::math::{Fixed, Vec3, widen};
use crate::rig::StudioHitbox;

/// A line segment to test against hitboxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it goes. Its length does not matter, unless it is zero.
    pub direction: Vec3,
    /// How far it goes, in inches.
    pub length: Fixed,
}

impl Ray {
    /// From `origin`, for `length` inches.
    pub const fn new(origin: Vec3, direction: Vec3, length: Fixed) -> Self {
        Self {
            origin,
            direction,
            length,
        }
    }
}

/// Where a ray or a sphere meets a hitbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The index for [`Model::hitbox`](crate::Model::hitbox).
    pub hitbox: usize,
    /// Its [hit group](crate::Model::hitbox_group).
    pub group: u8,
    /// From the ray's origin or the sphere's centre, in inches. 0 if that is inside the box.
    pub distance: Fixed,
    /// In the world.
    pub point: Vec3,
}

impl Figure<'_> {
    /// The first hitbox that a ray enters.
    pub fn raycast(&self, ray: &Ray) -> Option<Hit> {
        let (centre, radius) = self.bounds();
        let to_centre = centre - ray.origin;
        if passes_wide(&to_centre, &ray.direction, radius) {
            return None;
        }
        self.cast_at_every_bone(ray, &to_centre)
    }

    /// Out of line, so that a miss saves fewer registers.
    #[inline(never)]
    fn cast_at_every_bone(&self, ray: &Ray, to_centre: &Vec3) -> Option<Hit> {
        self.with_every_bone(|figure| figure.cast_closely(ray, to_centre))
    }

    /// The hitbox that is nearest to `centre`, if it is within `radius` inches: the test for a
    /// melee blow or a blast. The hit's `point` is the nearest point of that box.
    #[doc(alias("overlap", "melee"))]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn overlap_sphere(&self, centre: Vec3, radius: Fixed) -> Option<Hit> {
        let (own_centre, own_radius) = self.bounds();
        let apart = (own_centre - centre).length().to_bits();
        // A length is good to 14 bits.
        if radius < 0 || apart - (apart >> 12) > own_radius.saturating_add(radius.to_bits()) {
            return None;
        }
        self.with_every_bone(|figure| figure.overlap_closely(centre, radius))
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn overlap_closely(&self, centre: Vec3, radius: Fixed) -> Option<Hit> {
        let space = ModelSpace::of(self)?;
        let point = space.point_in(&(centre - self.placement.position));
        let (mut limit, mut nearest) = (space.length_in(radius.to_bits()), None);
        let mut borrowed = Borrowed::new();
        for (index, hitbox) in self.model.rig.hitboxes.iter().enumerate() {
            let (hitbox, spare) = (StudioHitbox::from(hitbox), &mut MaybeUninit::uninit());
            let bone = self.posture.pose.closed_bone(hitbox.bone, spare);
            let slabs = Slabs::new(&mut borrowed.gte, &hitbox, bone, &point, &[0; 3]);
            let gap = match self.model.has_scaled_bones() {
                true => slabs.scaled(&hitbox, bone),
                false => Some(slabs).filter(|slabs| slabs.is_within(limit)),
            };
            let Some(gap) = gap.map(|slabs| slabs.gap(bone)) else {
                continue;
            };
            let distance = gap.length().to_bits();
            if distance < limit || (distance == limit && nearest.is_none()) {
                (limit, nearest) = (distance, Some((index, gap)));
            }
        }
        let (hitbox, gap) = nearest?;
        let [x, y, z] = gap.to_bits().map(|fine| space.length_out(fine));
        let point = space
            .axes
            .inverse()
            .transform(&Vec3::new(x, y, -z), &centre);
        Some(self.hit(hitbox, space.length_out(limit), point))
    }

    /// A sphere around every hitbox, in the world. The radius is in `Fixed`'s units.
    #[inline(always)]
    fn bounds(&self) -> (Vec3, i32) {
        let Some(info) = self.model.info else {
            return (self.placement.position, i32::MAX);
        };
        let stored = info.hitbox_radius().min(0x7_FFFF) as i32 * i32::from(self.posture.spread);
        let radius = match 12 - self.model.unit_shift() {
            // `stored` has at most 21 bits.
            up @ 0..=10 => stored << up,
            exponent => scale_by_power(stored, exponent),
        };
        // The first column's squared length, which is no less than its length unless that shrinks.
        let [[a, ..], [b, ..], [c, ..]] = self.placement.rotation.0;
        let gain = dot(widen([a, b, c]), widen([a, b, c])) >> 12;
        let radius = match gain <= 4104 && self.placement.scale == Fixed::ONE {
            true => radius.saturating_add(radius >> 7),
            false => scaled_radius(radius, gain, self.placement.scale),
        };
        let centre = self.model.inches(info.centre);
        (self.placement.apply_to(&centre), radius)
    }

    #[inline(never)]
    fn cast_closely(&self, ray: &Ray, to_centre: &Vec3) -> Option<Hit> {
        let (direction, space) = (ray.direction.unit()?, ModelSpace::of(self)?);
        // Distances count from where the ray passes the model, so that rounding does not grow with range.
        let passing = direction.dot(*to_centre).min(ray.length).max(Fixed::ZERO);
        let point = space.point_in(&(ray.origin + direction * passing - self.placement.position));
        let heading = space.turn_in(&direction);
        let from_passing = |distance: Fixed| Distance {
            fine: space.length_in(distance.saturating_sub(passing).to_bits()),
            over: 4096,
        };
        let (start, end) = (from_passing(Fixed::ZERO), from_passing(ray.length));
        let (hitbox, limit) = self.first_entry(&point, &heading, [start, end])?;
        let distance = match start.is_below(limit) {
            true => passing
                .saturating_add(space.length_out(limit.divided()))
                .min(ray.length)
                .max(Fixed::ZERO),
            false => Fixed::ZERO,
        };
        Some(self.hit(hitbox, distance, ray.origin + direction * distance))
    }

    /// The first hitbox that the line through `point` along `heading` enters between two distances.
    #[inline(never)]
    fn first_entry(
        &self,
        point: &[i32; 3],
        heading: &[i32; 3],
        [start, mut limit]: [Distance; 2],
    ) -> Option<(usize, Distance)> {
        let (mut borrowed, mut nearest) = (Borrowed::new(), None);
        let (pose, is_rigid) = (&self.posture.pose, !self.model.has_scaled_bones());
        for (index, hitbox) in self.model.rig.hitboxes.iter().enumerate() {
            let (hitbox, spare) = (StudioHitbox::from(hitbox), &mut MaybeUninit::uninit());
            let bone = pose.closed_bone(hitbox.bone, spare);
            let slabs = Slabs::new(&mut borrowed.gte, &hitbox, bone, point, heading);
            let slabs = match is_rigid {
                true if slabs.is_passed_by() => continue,
                true => Some(slabs),
                false => slabs.scaled(&hitbox, bone),
            };
            let entry = slabs.and_then(|slabs| slabs.entry([start, limit]));
            if let Some(entry) = entry.filter(|entry| nearest.is_none() || entry.is_below(limit)) {
                (nearest, limit) = (Some(index), entry);
            }
        }
        Some((nearest?, limit))
    }

    fn hit(&self, hitbox: usize, distance: Fixed, point: Vec3) -> Hit {
        Hit {
            hitbox,
            group: self.model.hitbox_group(hitbox),
            distance,
            point,
        }
    }
}

/// `radius` times a Q12 `gain` and `scale`, with a little to spare for rounding.
#[inline(never)]
fn scaled_radius(radius: i32, gain: i32, scale: Fixed) -> i32 {
    let scale = narrow(mul_wide(gain.max(4096) + 16, scale.to_bits()) >> 12);
    narrow(mul_wide(scale, radius) >> 12)
}

/// Whether the line along `direction` is sure to miss a sphere at `to_centre`, or to lead away
/// from it. It needs no square root, so most misses end here.
#[inline(always)]
fn passes_wide(to_centre: &Vec3, direction: &Vec3, radius: i32) -> bool {
    let largest = |vector| magnitude(vector) as u32;
    let shifted = |[x, y, z]: [i32; 3], down: i32| [x >> down, y >> down, z >> down];
    // To 14 bits each, so that their squares fit a word.
    let down = (log2(largest(to_centre.to_bits()) | radius as u32) - 13).max(0);
    let centre = shifted(to_centre.to_bits(), down);
    let direction = shifted(
        direction.to_bits(),
        (log2(largest(direction.to_bits())) - 13).max(0),
    );
    // What the shifts drop can turn the line by a few parts in 2^13.
    let radius = (radius >> down) + 12;
    let outside = dot(centre, centre) - mul(radius, radius);
    let along = dot(centre, direction).max(0);
    mul_wide(outside, dot(direction, direction)) > mul_wide(along, along)
}
