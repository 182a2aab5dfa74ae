//! Composing bones down their hierarchy.

use zerocopy::little_endian::I16;

use super::{ClipKeys, Jaw, Local, quat};
use crate::format::tracks::NO_BONE;
use crate::math::BoneTransform;
use crate::math::scalar::{dot, lerp, saturate};

/// A track bone's matrix and translation in model space. An array of these is the scratch memory for posing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Affine {
    /// Q12, row by row.
    pub r: [[i16; 3]; 3],
    /// In quarters of a stored unit.
    pub t: [i32; 3],
}

const _: () = assert!(size_of::<Affine>() == 32);

impl Affine {
    /// Moves nothing.
    pub const IDENTITY: Self = Self {
        r: BoneTransform::IDENTITY.rotation,
        t: [0; 3],
    };

    #[inline(always)]
    pub(crate) fn to_bone_transform(self) -> BoneTransform {
        let whole = |quarters: i32| saturate(quarters.wrapping_add(2) >> 2);
        BoneTransform {
            rotation: self.r,
            translation: [whole(self.t[0]), whole(self.t[1]), whole(self.t[2])],
        }
    }

    /// The matrix as the five words that the GTE takes.
    #[inline(always)]
    pub(crate) fn words(&self) -> [u32; 5] {
        // SAFETY: the type is aligned to 4, and its first 16 bytes are elements.
        let [a, b, c, d] = unsafe { core::ptr::from_ref(self).cast::<[u32; 4]>().read() };
        [a, b, c, d, self.r[2][2] as u32]
    }

    /// Between decoding and composing, the first four elements hold a quaternion.
    #[inline(always)]
    pub(crate) fn local(&self) -> Local {
        let [[x, y, z], [w, ..], _] = self.r;
        Local {
            rotation: [x.into(), y.into(), z.into(), w.into()],
            translation: self.t,
        }
    }

    #[inline(always)]
    pub(crate) fn set_local(&mut self, local: Local) {
        for (element, part) in self.r.as_flattened_mut().iter_mut().zip(local.rotation) {
            *element = part as i16;
        }
        self.t = local.translation;
    }

    /// Moves each local transform of `bones` towards that of `overlays` by a Q12 `weight`.
    #[inline(never)]
    pub(crate) fn blend_locals(mut bones: &mut [Self], mut overlays: &[Self], weight: i32) {
        loop {
            #[cfg(target_arch = "mips")]
            let done = super::kernel::blend(bones, overlays, weight);
            #[cfg(not(target_arch = "mips"))]
            let done = 0;
            let ([bone, rest @ ..], [overlay, others @ ..]) =
                (&mut bones[done..], &overlays[done..])
            else {
                return;
            };
            bone.blend_local(overlay, weight);
            (bones, overlays) = (rest, others);
        }
    }

    #[inline(always)]
    fn blend_local(&mut self, other: &Self, weight: i32) {
        let (own, other) = (self.local(), other.local());
        let [x, y, z, w] = quat::blend(own.rotation, other.rotation, weight);
        (self.r[0], self.r[1][0]) = ([x as i16, y as i16, z as i16], w as i16);
        // Most bones keep their bind translation in every clip.
        let ([a, b, c], [d, e, f]) = (own.translation, other.translation);
        if (a ^ d) | (b ^ e) | (c ^ f) != 0 {
            self.t = [lerp(a, d, weight), lerp(b, e, weight), lerp(c, f, weight)];
        }
    }
}

impl From<BoneTransform> for Affine {
    #[inline]
    fn from(bone: BoneTransform) -> Self {
        let [x, y, z] = bone.translation;
        Self {
            r: bone.rotation,
            t: [4 * x as i32, 4 * y as i32, 4 * z as i32],
        }
    }
}

impl Default for Affine {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Skeleton<'a> {
    pub parents: &'a [u8],
    pub binds: &'a [[I16; 3]],
    /// What to add to each bone's translation, for a model that plays the clips of one with other
    /// proportions. Usually empty.
    pub offsets: &'a [[i16; 3]],
}

impl Skeleton<'_> {
    #[inline(always)]
    pub fn parent(&self, bone: usize) -> Option<usize> {
        let parent = self.parents.get(bone).filter(|&&parent| parent != NO_BONE);
        parent.map(|&parent| parent.into())
    }

    /// Parents come first, so any number of bones from the first are a skeleton too.
    #[inline(always)]
    pub fn first_bones(mut self, count: usize) -> Self {
        self.parents = self.parents.get(..count).unwrap_or(self.parents);
        self
    }

    /// Fills the start of `out` with a clip's bones at `position`. `None` if it is too short.
    #[inline(always)]
    pub fn evaluate<'o>(
        &self,
        keys: &ClipKeys,
        position: u32,
        jaw: &Jaw,
        out: &'o mut [Affine],
    ) -> Option<&'o [Affine]> {
        let bones = out.get_mut(..self.parents.len())?;
        keys.cursor(self, position).decode(bones);
        self.compose(jaw, bones);
        Some(bones)
    }

    /// Turns the jaw, and then each bone's [`local`](Affine::local) transform into its place in
    /// model space.
    #[inline]
    pub fn compose(&self, jaw: &Jaw, bones: &mut [Affine]) {
        if jaw.bone != NO_BONE {
            jaw.turn(bones);
        }
        if !self.offsets.is_empty() {
            lengthen(bones, self.offsets);
        }
        #[cfg(target_arch = "mips")]
        super::kernel::compose(self, bones);
        #[cfg(not(target_arch = "mips"))]
        for bone in 0..bones.len().min(self.parents.len()) {
            bones[bone] = compose_bone(
                self.parent(bone).map(|parent| &bones[parent]),
                bones[bone].local(),
            );
        }
    }
}

#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
fn lengthen(bones: &mut [Affine], offsets: &[[i16; 3]]) {
    for (bone, &[x, y, z]) in bones.iter_mut().zip(offsets) {
        let add = |at: i32, offset: i16| at.wrapping_add(offset.into());
        bone.t = [add(bone.t[0], x), add(bone.t[1], y), add(bone.t[2], z)];
    }
}

#[cfg_attr(
    target_arch = "mips",
    expect(dead_code, reason = "the kernel does this")
)]
fn compose_bone(parent: Option<&Affine>, local: Local) -> Affine {
    let (r, t) = (
        quat::to_matrix(quat::renormalise(local.rotation)),
        local.translation,
    );
    let Some(parent) = parent else {
        return Affine { r, t };
    };
    // Loops, because `array::map` is slow in the builds that tests use, and the cooker lives here.
    let mut bone = *parent;
    for (i, &[x, y, z]) in parent.r.iter().enumerate() {
        let row = [x.into(), y.into(), z.into()];
        let turn = |x: i16, y: i16, z: i16| {
            dot(row, [x.into(), y.into(), z.into()]).wrapping_add(2048) >> 12
        };
        let column = |j: usize| turn(r[0][j], r[1][j], r[2][j]) as i16;
        bone.r[i] = [column(0), column(1), column(2)];
        bone.t[i] = turn(t[0] as i16, t[1] as i16, t[2] as i16).wrapping_add(parent.t[i]);
    }
    bone
}
