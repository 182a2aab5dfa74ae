//! What hangs on a model's bones besides its mesh: the hierarchy, hitboxes and attachment points.

use zerocopy::{FromBytes, IntoBytes};

use crate::format::chunks::{AttachmentRecord, NO_PARENT, Payloads, require, tag};
use crate::format::{HitboxRecord, Layout, LoadError, Trust, flag, take_all};
use crate::ids::BoneId;

/// A hitbox: a box in a bone's frame, in stored units.
#[doc(alias = "Hitbox")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StudioHitbox {
    /// The bone that it moves with.
    pub bone: BoneId,
    /// The least corner.
    pub bbmin: [i16; 3],
    /// The greatest corner.
    pub bbmax: [i16; 3],
}

impl From<&HitboxRecord> for StudioHitbox {
    #[inline(always)]
    fn from(record: &HitboxRecord) -> Self {
        // A load costs the same whatever its width, so use the widest that the address allows.
        let [bone, a, b, c, d, e, f] = match <[i16; 7]>::ref_from_bytes(record.as_bytes()) {
            Ok(aligned) => *aligned,
            Err(_) => zerocopy::transmute!(*record),
        };
        Self {
            bone: BoneId(bone as u16),
            bbmin: [a, b, c],
            bbmax: [d, e, f],
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rig<'a> {
    pub bones: usize,
    /// One for each bone, or none in a plain file.
    pub parents: &'a [u16],
    pub hitboxes: &'a [HitboxRecord],
    /// One for each hitbox, or none in a plain file.
    pub hit_groups: &'a [u8],
    /// The `ATCH` chunk.
    attachments: &'a [u8],
}

impl<'a> Rig<'a> {
    pub const EMPTY: Self = Self {
        bones: 0,
        parents: &[],
        hitboxes: &[],
        hit_groups: &[],
        attachments: &[],
    };

    /// # Safety
    /// `layout` must be that of `file`.
    #[inline(always)]
    pub unsafe fn read<U: Trust>(
        trust: U,
        file: &'a [u8],
        layout: &Layout,
        chunks: &Payloads<'a>,
    ) -> Result<Self, U::Error> {
        let header = &layout.header;
        let bones = header.bones.get().into();
        let hitboxes = match header.has(flag::HITBOXES) {
            true => header.hitboxes.get().into(),
            false => 0,
        };
        Ok(Self {
            bones,
            parents: chunks.array(trust, tag::PARENTS, bones)?,
            // SAFETY: the caller's promise, and the header's own count.
            hitboxes: unsafe { Layout::records(file, &layout.hitboxes, hitboxes) },
            hit_groups: chunks.array(trust, tag::HIT_GROUPS, hitboxes)?,
            attachments: chunks.get(tag::ATTACHMENTS),
        })
    }

    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn check(&self) -> Result<(), LoadError> {
        let exists = |bone: u16| usize::from(bone) < self.bones;
        if let Some(index) = self.hitboxes.iter().position(|h| !exists(h.bone.get())) {
            return Err(LoadError::Hitbox(index));
        }
        let is_earlier = |(bone, &parent)| parent == NO_PARENT || usize::from(parent) < bone;
        require(
            tag::PARENTS,
            self.parents.iter().enumerate().all(is_earlier),
        )?;
        let attachments = self.attachments();
        let is_whole = size_of_val(attachments) == self.attachments.len();
        require(
            tag::ATTACHMENTS,
            is_whole && attachments.iter().all(|a| exists(a.bone)),
        )
    }

    #[inline(always)]
    pub fn parent(&self, bone: usize) -> Option<usize> {
        let parent = *self.parents.get(bone)?;
        (parent != NO_PARENT).then_some(parent.into())
    }

    #[inline]
    pub fn attachments(&self) -> &'a [AttachmentRecord] {
        take_all(self.attachments).unwrap_or(&[])
    }
}
