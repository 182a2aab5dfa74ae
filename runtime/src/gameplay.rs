//! Where a posed model's bones, attachments and hitboxes are in the world.

use crate::clips::Posture;
use crate::ids::AttachmentId;
use crate::ids::BoneId;
use crate::math::BoneTransform;
use crate::math::{Fixed, Placement, Rotation, Vec3, narrow, scale_by_power};
use crate::model::Model;

/// A model in one posture at one place: what a game asks its questions of.
///
/// ```
/// use hmd8::math::{Fixed, Placement, Vec3};
/// use hmd8::{Affine, Figure, Model, Player, Ray};
/// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-tracks.hmd8"));
/// let fox = Model::from_bytes(bytes)?;
/// let mut scratch = [Affine::IDENTITY; 32];
/// let posture = Player::new(fox.find_clip("idle").unwrap()).posture(&fox, &mut scratch)?;
/// let figure = Figure::new(&fox, &posture, Placement::IDENTITY);
///
/// let tip = fox.find_attachment("weapon_tip").and_then(|id| figure.attachment(id));
/// assert!(tip.is_some());
/// let shot = Ray::new(Vec3::from_ints(100, 44, 0), -Vec3::X, Fixed::from_num(200));
/// assert_eq!(figure.raycast(&shot).map(|hit| hit.group), Some(1), "the head");
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Figure<'a> {
    model: &'a Model<'a>,
    posture: &'a Posture<'a>,
    placement: Placement,
}

/// A line from a point.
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

/// Where a ray enters a hitbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The index for [`Model::hitbox`].
    pub hitbox: usize,
    /// Its [hit group](Model::hitbox_group).
    pub group: u8,
    /// From the ray's origin, in inches. 0 if that is inside the box.
    pub distance: Fixed,
    /// In the world.
    pub point: Vec3,
}

/// A distance along a ray, left undivided since 64-bit division is slow on the console.
#[derive(Clone, Copy)]
struct Distance {
    inches: i32,
    /// Q12 and above 0.
    over: i32,
}

impl Distance {
    fn is_below(self, other: Self) -> bool {
        (self.inches as i64 * other.over as i64) < other.inches as i64 * self.over as i64
    }
}

impl<'a> Figure<'a> {
    /// `model` in `posture` at `placement`.
    pub fn new(model: &'a Model<'a>, posture: &'a Posture<'a>, placement: Placement) -> Self {
        Self {
            model,
            posture,
            placement,
        }
    }

    /// From stored units and their left-handed frame.
    fn inches(&self, [x, y, z]: [i16; 3]) -> Vec3 {
        let exponent = 12 - self.model.unit_shift();
        Vec3::from_bits([x.into(), y.into(), -i32::from(z)].map(|c| scale_by_power(c, exponent)))
    }

    fn within(&self, outer: &Placement, inner: &BoneTransform) -> Placement {
        Placement {
            position: outer.apply(self.inches(inner.translation)),
            rotation: outer.rotation * Rotation(inner.rotation).mirrored(),
            scale: outer.scale,
        }
    }

    /// With the bone's scale, if it has one, in the rotation.
    fn frame(&self, bone: BoneId) -> Option<Placement> {
        let exists = bone.index() < self.model.bone_count();
        exists.then(|| self.within(&self.placement, &self.posture.pose.bone(bone, false, 0)))
    }

    fn unscaled(&self, mut frame: Placement) -> Placement {
        if self.model.has_scaled_bones() {
            let axes = frame.rotation.inverse().0.map(crate::math::unit_length);
            frame.rotation = Rotation(axes).inverse();
        }
        frame
    }

    /// A bone's frame in the world, without any scale of the bone's own. `None` if there is no such
    /// bone.
    pub fn bone(&self, bone: BoneId) -> Option<Placement> {
        Some(self.unscaled(self.frame(bone)?))
    }

    /// An attachment point's frame in the world. Give it to another model's instance to have that
    /// model held there. It moves with a bone that scales, but does not scale with it.
    pub fn attachment(&self, attachment: AttachmentId) -> Option<Placement> {
        let (bone, to_bone) = self.model.attachment(attachment)?;
        Some(self.unscaled(self.within(&self.frame(bone)?, &to_bone)))
    }

    /// A hitbox's frame in the world, and its least and greatest corners in that frame, in inches.
    pub fn hitbox(&self, index: usize) -> Option<(Placement, [Vec3; 2])> {
        let hitbox = (index < self.model.hitbox_count()).then(|| self.model.hitbox(index))?;
        let (mut least, mut greatest) = (self.inches(hitbox.bbmin), self.inches(hitbox.bbmax));
        core::mem::swap(&mut least.z, &mut greatest.z);
        Some((self.frame(hitbox.bone)?, [least, greatest]))
    }

    /// The first hitbox that a ray enters.
    pub fn raycast(&self, ray: &Ray) -> Option<Hit> {
        let direction = Some(ray.direction.normalized()).filter(|&unit| unit != Vec3::ZERO)?;
        let mut nearest = None;
        let mut limit = Distance {
            inches: ray.length.to_bits(),
            over: 4096,
        };
        for index in 0..self.model.hitbox_count() {
            let (frame, corners) = self.hitbox(index)?;
            let entry = enters(&frame, corners, ray.origin, direction, limit);
            if let Some(entry) = entry.filter(|entry| nearest.is_none() || entry.is_below(limit)) {
                (nearest, limit) = (Some(index), entry);
            }
        }
        let hitbox = nearest?;
        let distance = Fixed::from_bits(narrow(limit.inches as i64 * 4096 / limit.over as i64));
        Some(Hit {
            hitbox,
            group: self.model.hitbox_group(hitbox),
            distance,
            point: ray.origin + direction * distance,
        })
    }
}

/// The slab test, no further than `exit`.
fn enters(
    frame: &Placement,
    corners: [Vec3; 2],
    origin: Vec3,
    direction: Vec3,
    mut exit: Distance,
) -> Option<Distance> {
    let axes = frame.rotation.inverse();
    let starts = (axes * (origin - frame.position)).to_bits();
    let speeds = (axes * direction).to_bits();
    let corners = corners.map(|corner| (corner * frame.scale).to_bits());
    let mut entry = Distance { inches: 0, over: 1 };
    for i in 0..3 {
        // Along the axis of a bone that is scaled, both the box and the measure are.
        let axis = Vec3::from_bits(axes.0[i].map(i32::from));
        let gain = Some(axis.dot(axis)).filter(|&gain| gain > 0)?;
        let ahead = |corner: [i32; 3]| {
            Fixed::from_bits(corner[i])
                .saturating_mul(gain)
                .to_bits()
                .saturating_sub(starts[i])
        };
        let [least, greatest] = corners.map(ahead);
        let (near, far) = match speeds[i] {
            0 if least <= 0 && greatest >= 0 => continue,
            0 => return None,
            1.. => (least, greatest),
            _ => (greatest.saturating_neg(), least.saturating_neg()),
        };
        let [near, far] = [near, far].map(|inches| Distance {
            inches,
            over: speeds[i].abs(),
        });
        entry = if entry.is_below(near) { near } else { entry };
        exit = if far.is_below(exit) { far } else { exit };
    }
    (!exit.is_below(entry)).then_some(entry)
}
