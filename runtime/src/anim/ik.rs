//! A pose whose limbs can be bent to reach places in the world.

use core::mem::MaybeUninit;

use super::blend::{self, Source};
use super::player::source;
use super::two_bone::{self, Vector, sum, towards};
use super::{Player, PoseError};
use crate::clips::{BlendedFrame, Pose, Posture};
use crate::format::extras::IkChainRecord;
use crate::gte::Gte;
use crate::hma1::Affine;
use crate::ids::IkChainId;
use crate::math::scalar::{divide_wide, scale_by_power};
use crate::math::transform::ONE;
use crate::math::{Fixed, Placement, Rotation, Vec3};
use crate::model::Model;

/// How many bones after a chain's first can follow it. Tracks have no more than this in all.
const MOST_BONES: usize = 256;

/// A pose at a place in the world, whose limbs two-bone inverse kinematics can still bend.
/// [`Player::ik_pose`] makes one, and [`posture`](Self::posture) finishes it.
///
/// Bending changes the GTE's rotation matrix, data registers and flags, as posing does.
#[doc(alias("inverse_kinematics", "foot_placement"))]
#[derive(Debug)]
pub struct IkPose<'a> {
    /// Where the model is. Lower it for a foot that could not otherwise reach, and draw it there.
    pub placement: Placement,
    bones: &'a mut [Affine],
    /// The entry of `bones` for each of the model's bones. Empty if they have the same order.
    map: &'a [u8],
    parents: &'a [u16],
    chains: &'a [IkChainRecord],
    /// An inch's 4096ths times 2 to this power are the units of `bones`.
    exponent: i32,
    /// With no bones in its pose yet.
    posture: Posture<'a>,
}

impl Player {
    /// Samples the animation as [`posture`](Self::posture) does, and returns a pose whose limbs can be bent.
    pub fn ik_pose<'s>(
        &self,
        model: &Model<'s>,
        placement: Placement,
        scratch: &'s mut [Affine],
    ) -> Result<IkPose<'s>, PoseError> {
        // Each leaves every bone in the scratch memory, even those that a level of detail skips.
        match model.clips.posed_bones == model.scratch_len() {
            true => self.posture(model, scratch)?,
            false => self.blended_posture(model, scratch)?,
        };
        let leader = source(model, &self.current, ONE, None)?;
        Ok(IkPose::new(model, &leader, self.mouth, placement, scratch))
    }
}

impl<'a> IkPose<'a> {
    /// `bones` holds the pose, which `leader` leads.
    pub(super) fn new(
        model: &Model<'a>,
        leader: &Source<'a>,
        mouth: u8,
        placement: Placement,
        bones: &'a mut [Affine],
    ) -> Self {
        let map = model
            .clips
            .tracks
            .as_ref()
            .map_or(&[][..], |tracks| tracks.map);
        let pose = match blend::frame(leader) {
            Some(leader) => Pose::Blended(BlendedFrame { bones: &[], leader }),
            None => Pose::Tracks { bones: &[], map },
        };
        let mut posture = Posture::in_clip(
            pose,
            mouth,
            model.clips.mesh_cues(&leader.clip),
            leader.phase,
        );
        posture.spread = Posture::TURNED;
        let count = model.scratch_len().min(bones.len());
        Self {
            placement,
            bones: &mut bones[..count],
            map,
            parents: model.rig.parents,
            chains: model.ik_chains(),
            exponent: model.unit_shift() + 2 - 12,
            posture,
        }
    }

    /// The pose as it now is, ready to draw.
    #[inline]
    pub fn posture(mut self) -> Posture<'a> {
        if let Pose::Tracks { bones, .. } | Pose::Blended(BlendedFrame { bones, .. }) =
            &mut self.posture.pose
        {
            *bones = self.bones;
        }
        self.posture
    }

    /// Where a chain ends in the world: at an ankle or a wrist.
    pub fn end(&self, chain: IkChainId) -> Result<Vec3, PoseError> {
        let [x, y, z] = self.origin(self.chain(chain)?.bones[2]);
        let inches = |quarters| scale_by_power(quarters, -self.exponent);
        let point = Vec3::from_bits([inches(x), inches(y), inches(z.wrapping_neg())]);
        Ok(self.placement.apply(point))
    }

    /// Bends a chain so that it ends at `target`, or as near as it can. Returns whether it got there.
    ///
    /// The knee or elbow stays on the side that it bent to, and the foot or hand does not turn.
    pub fn reach(&mut self, chain: IkChainId, target: Vec3) -> Result<bool, PoseError> {
        let chain = self.chain(chain)?;
        let [upper, lower, end] = chain.bones;
        let Some(first) = self.bones.get(self.index(upper)) else {
            return Ok(false);
        };
        let (gte, joints) = (
            &mut Gte::new(),
            [first.t, self.origin(lower), self.origin(end)],
        );
        let knee = (&first.r, &chain.knee);
        let Some(bend) = two_bone::solve(gte, &joints, knee, self.in_model(target)) else {
            return Ok(false);
        };
        let mut moved = joints;
        // Parents come first, so each joint has moved before the bones that turn about it.
        self.each_bone(chain, |bone, part, is_joint| {
            if is_joint && part > 0 {
                let from = part - 1;
                let limb = towards(&joints[from], &joints[part]);
                moved[part] = sum(&moved[from], &two_bone::turn(gte, &bend.turns[from], limb));
            }
            let mut offset = towards(&joints[part], &bone.t);
            if let Some(turn) = bend.turns.get(part) {
                two_bone::turn_axes(gte, turn, bone);
                if !is_joint {
                    offset = two_bone::turn(gte, turn, offset);
                }
            }
            bone.t = sum(&moved[part], &offset);
        });
        Ok(bend.reaches)
    }

    /// Turns a chain's foot or hand about its own origin, with all that hangs from it. The turn is
    /// about the world's axes, so that of a slope lays a foot on the slope.
    pub fn turn_end(&mut self, chain: IkChainId, turn: Rotation) -> Result<(), PoseError> {
        let (chain, axes) = (self.chain(chain)?, self.placement.rotation);
        let (gte, pivot) = (&mut Gte::new(), self.origin(chain.bones[2]));
        let turn = (axes.inverse() * turn * axes).mirrored();
        self.each_bone(chain, |bone, part, _| {
            if part == 2 {
                two_bone::turn_axes(gte, &turn, bone);
                bone.t = sum(
                    &pivot,
                    &two_bone::turn(gte, &turn, towards(&pivot, &bone.t)),
                );
            }
        });
        Ok(())
    }

    #[inline(always)]
    fn chain(&self, chain: IkChainId) -> Result<&'a IkChainRecord, PoseError> {
        (self.chains.get(chain.index())).ok_or(PoseError::NoSuchIkChain(chain))
    }

    #[inline(always)]
    fn index(&self, bone: u16) -> usize {
        let bone = usize::from(bone);
        self.map.get(bone).map_or(bone, |&index| index.into())
    }

    #[inline(always)]
    fn origin(&self, bone: u16) -> Vector {
        self.bones
            .get(self.index(bone))
            .map_or([0; 3], |bone| bone.t)
    }

    /// A point of the world in the frame and the units of `bones`.
    #[inline(always)]
    fn in_model(&self, point: Vec3) -> Vector {
        let Placement {
            position,
            rotation,
            scale,
        } = &self.placement;
        let mut point = rotation.inverse() * (point - *position);
        if *scale != Fixed::ONE {
            unscale(&mut point, *scale);
        }
        let [x, y, z] = point.to_bits();
        let quarters = |inches| scale_by_power(inches, self.exponent);
        [quarters(x), quarters(y), quarters(z.saturating_neg())]
    }

    /// Visits the bones of a chain and those that hang from them. Each comes with which of the
    /// chain's three it moves with, and whether it is that one itself.
    #[inline(always)]
    fn each_bone(
        &mut self,
        chain: &IkChainRecord,
        mut visit: impl FnMut(&mut Affine, usize, bool),
    ) {
        const NONE: u8 = u8::MAX;
        let [upper, lower, end] = chain.bones;
        let parents = self.parents.get(upper.into()..=chain.last.into());
        let mut parts = [const { MaybeUninit::<u8>::uninit() }; MOST_BONES];
        for (at, &parent) in parents.unwrap_or(&[]).iter().enumerate().take(MOST_BONES) {
            let (bone, above) = (upper + at as u16, usize::from(parent.wrapping_sub(upper)));
            let (part, is_joint) = match () {
                () if at == 0 => (0, true),
                () if bone == lower => (1, true),
                () if bone == end => (2, true),
                // SAFETY: each entry before this one has been written.
                () if above < at => (unsafe { parts[above].assume_init() }, false),
                () => (NONE, false),
            };
            parts[at].write(part);
            if part < 3 {
                let index = self.index(bone);
                if let Some(bone) = self.bones.get_mut(index) {
                    visit(bone, part.into(), is_joint);
                }
            }
        }
    }
}

#[cold]
fn unscale(point: &mut Vec3, scale: Fixed) {
    for part in point.as_bits_mut() {
        *part = divide_wide(i64::from(*part) << 12, scale.to_bits());
    }
}
