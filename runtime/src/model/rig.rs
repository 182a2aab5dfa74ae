//! A model's bones, hitboxes and attachment points.

use super::Model;
use crate::ids::{AttachmentId, BoneId};
use crate::math::BoneTransform;
use crate::rig::StudioHitbox;

impl Model<'_> {
    /// The number of bones.
    #[inline]
    pub fn bone_count(&self) -> usize {
        self.rig.bones
    }

    /// A bone's parent. `None` for a root, and for every bone of a plain file.
    #[inline]
    pub fn bone_parent(&self, bone: BoneId) -> Option<BoneId> {
        self.rig.parent(bone.index()).map(BoneId::from)
    }

    /// The number of hitboxes.
    #[inline]
    pub fn hitbox_count(&self) -> usize {
        self.rig.hitboxes.len()
    }

    /// A hitbox. An index past the end means the last, and a model with none gives zeros.
    pub fn hitbox(&self, index: usize) -> StudioHitbox {
        let all = self.rig.hitboxes;
        let record = all.get(index).or(all.last());
        record.map(StudioHitbox::from).unwrap_or_default()
    }

    /// The source's hit group of a hitbox (1 is the head), or 0 if the file holds none.
    #[inline]
    pub fn hitbox_group(&self, index: usize) -> u8 {
        *self.rig.hit_groups.get(index).unwrap_or(&0)
    }

    /// The number of attachment points.
    pub fn attachment_count(&self) -> usize {
        self.rig.attachments().len()
    }

    /// An attachment point's bone, and its place in that bone's frame.
    pub fn attachment(&self, id: AttachmentId) -> Option<(BoneId, BoneTransform)> {
        let record = self.rig.attachments().get(id.index())?;
        Some((BoneId(record.bone), record.to_bone))
    }
}
