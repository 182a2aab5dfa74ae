//! Where a posed model's bones, attachments and hitboxes are in the world.

mod hit;
mod model_space;
mod skipped_bones;
mod slabs;

pub use hit::{Hit, Ray};

use core::mem::MaybeUninit;

use crate::clips::Posture;
use crate::hma1::Affine;
use crate::ids::{AttachmentId, BoneId};
use crate::math::{Placement, Rotation, Vec3, unit_length, widen};
use crate::model::Model;

/// A posed model at a place in the world. It answers where its bones and attachments are, and what
/// hits its hitboxes. It leaves the GTE's registers as they were.
///
/// The answers are the same at every [level of detail](Model::lod). If one needs a bone that the
/// posture's level skipped, the call first poses the whole model, which takes 9 KiB of stack.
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
#[doc(alias("PosedModel", "collision", "hit_test"))]
#[derive(Clone, Copy, Debug)]
pub struct Figure<'a> {
    model: &'a Model<'a>,
    posture: &'a Posture<'a>,
    placement: Placement,
}

impl<'a> Figure<'a> {
    /// `model` in `posture` at `placement`.
    #[inline]
    pub fn new(model: &'a Model<'a>, posture: &'a Posture<'a>, placement: Placement) -> Self {
        Self {
            model,
            posture,
            placement,
        }
    }

    /// Never `None`. It has the type that the public calls return, so that they need not copy it.
    #[inline(never)]
    fn within(&self, outer: &Placement, inner: &Affine) -> Option<Placement> {
        let whole = |axis: usize| inner.t[axis].wrapping_add(2) >> 2;
        let offset = self.model.inches([whole(0), whole(1), whole(2)]);
        Some(Placement {
            position: outer.apply_to(&offset),
            rotation: outer.rotation.after(&Rotation(inner.r).mirrored()),
            scale: outer.scale,
        })
    }

    /// With the bone's scale, if it has one, in the rotation.
    #[inline(never)]
    fn frame(&self, bone: BoneId) -> Option<Placement> {
        if bone.index() >= self.model.bone_count() {
            return None;
        }
        let pose = &self.posture.pose;
        if pose.lacks(bone) {
            return self.skipped_frame(bone);
        }
        let spare = &mut MaybeUninit::uninit();
        self.within(&self.placement, pose.closed_bone(bone, spare))
    }

    /// For a bone that the posture's level of detail skipped.
    #[cold]
    fn skipped_frame(&self, bone: BoneId) -> Option<Placement> {
        let posed = self.with_every_bone(|figure| Some(*figure.posture.pose.evaluated(bone)));
        self.within(&self.placement, &posed.unwrap_or_default())
    }

    /// A bone's frame in the world, without any scale of the bone's own. `None` if there is no such
    /// bone.
    pub fn bone(&self, bone: BoneId) -> Option<Placement> {
        match self.posture.pose.track_bone(bone) {
            Some(posed)
                if bone.index() < self.model.bone_count() && !self.model.has_scaled_bones() =>
            {
                self.within(&self.placement, posed)
            }
            _ => self.any_bone(bone),
        }
    }

    #[inline(never)]
    fn any_bone(&self, bone: BoneId) -> Option<Placement> {
        if self.model.has_scaled_bones() {
            return self.frame(bone).map(with_unit_axes);
        }
        self.frame(bone)
    }

    /// An attachment point's frame in the world. Give it to another model's instance to have that
    /// model held there. It moves with a bone that scales, but does not scale with it.
    pub fn attachment(&self, attachment: AttachmentId) -> Option<Placement> {
        let (bone, to_bone) = self.model.attachment(attachment)?;
        let (bone, to_bone) = (self.frame(bone)?, to_bone.into());
        if self.model.has_scaled_bones() {
            return self.within(&bone, &to_bone).map(with_unit_axes);
        }
        self.within(&bone, &to_bone)
    }

    /// A hitbox's frame in the world, and its least and greatest corners in that frame, in inches.
    pub fn hitbox(&self, index: usize) -> Option<(Placement, [Vec3; 2])> {
        let hitbox = (index < self.model.hitbox_count()).then(|| self.model.hitbox(index))?;
        let (mut least, mut greatest) = (
            self.model.inches(widen(hitbox.bbmin)),
            self.model.inches(widen(hitbox.bbmax)),
        );
        core::mem::swap(&mut least.z, &mut greatest.z);
        Some((self.frame(hitbox.bone)?, [least, greatest]))
    }
}

#[cold]
fn with_unit_axes(mut frame: Placement) -> Placement {
    frame.rotation = Rotation(frame.rotation.inverse().0.map(unit_length)).inverse();
    frame
}
