//! A pose whose limbs can be bent to reach places in the world.

use super::blend::{self, Source};
use super::player::source;
use super::two_bone::{self, Limb, Outcome, Vector, sum, towards};
use super::{Player, PoseError};
use crate::clips::{BlendedFrame, Pose, Posture};
use crate::format::extras::IkChainRecord;
use crate::gte::{Gte, op, reg, transposed};
use crate::hma1::Affine;
use crate::ids::IkChainId;
use crate::math::scalar::{divide_wide, magnitude, scale_by_power};
use crate::math::transform::ONE;
use crate::math::{Fixed, Placement, Rotation, Vec3};
use crate::model::Model;

/// A pose at a place in the world, whose limbs two-bone inverse kinematics can still bend.
/// [`Player::ik_pose`] makes one, and [`posture`](Self::posture) finishes it.
///
/// Bending changes the GTE's three matrices, its data registers and its flags.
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
        let (chain, gte) = (self.chain(chain)?, &mut Gte::new());
        let [upper, lower, end] = chain.bones;
        let mut limb = Limb {
            joints: [self.index(upper), self.index(lower), self.index(end)],
            knee: &chain.knee,
            target: self.in_model(gte, target),
            origins: [[0; 3]; 2],
            turns: [[0; 2]; 2],
        };
        let outcome = limb.bend(gte, self.bones);
        if outcome != Outcome::Unbendable && chain.last > upper + 2 {
            self.carry_children(gte, chain, &limb);
        }
        Ok(outcome == Outcome::Reached)
    }

    /// Moves all that hangs from the joints of a limb that has just been bent.
    #[inline(never)]
    fn carry_children(&mut self, gte: &mut Gte, chain: &IkChainRecord, limb: &Limb) {
        for bone in usize::from(chain.bones[0]) + 1..usize::from(chain.last) + 1 {
            if let Some(joint) = self.joint_above(chain, bone) {
                let index = self.index(bone as u16);
                limb.carry(gte, joint, self.bones, index);
            }
        }
    }

    /// Turns a chain's foot or hand about its own origin, with all that hangs from it. The turn is
    /// about the world's axes, so that of a slope lays a foot on the slope.
    pub fn turn_end(&mut self, chain: IkChainId, turn: Rotation) -> Result<(), PoseError> {
        let (chain, to_world) = (self.chain(chain)?, self.to_world());
        let (gte, pivot) = (&mut Gte::new(), self.origin(chain.bones[2]));
        gte.write_five::<{ reg::LIGHT }>(to_world);
        gte.write_five::<{ reg::COLOUR }>(turn.words());
        gte.write_five::<{ reg::ROTATION }>(transposed(to_world));
        let end = usize::from(chain.bones[2]);
        for bone in end..usize::from(chain.last) + 1 {
            let index = self.index(bone as u16);
            let hangs = self.joint_above(chain, bone) == Some(2);
            if let Some(posed) = self.bones.get_mut(index).filter(|_| hangs || bone == end) {
                two_bone::turn_axes(gte, posed);
                if hangs {
                    posed.t = sum(&pivot, &two_bone::turn(gte, towards(&pivot, &posed.t)));
                }
            }
        }
        Ok(())
    }

    /// The five words of the matrix from the stored, left-handed frame to the world's axes.
    #[inline(always)]
    fn to_world(&self) -> [u32; 5] {
        let [ab, cd, ef, gh, i] = self.placement.rotation.words();
        // The complement is a unit short of the negative, and needs no unpacking.
        [ab, cd ^ 0xFFFF, ef ^ 0xFFFF_0000, gh, !i]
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
    fn in_model(&self, gte: &mut Gte, point: Vec3) -> Vector {
        // Halved, so that no difference overflows.
        let (point, position) = (point.to_bits(), self.placement.position.to_bits());
        let mut offset = [0, 1, 2].map(|i| (point[i] >> 1) - (position[i] >> 1));
        if self.placement.scale != Fixed::ONE {
            offset = unscaled(offset, self.placement.scale);
        }
        gte.write_five::<{ reg::ROTATION }>(transposed(self.placement.rotation.words()));
        let up = 30 - gte.log2(magnitude(offset) | 1);
        gte.set_ir([0, 1, 2].map(|i| offset[i] << up >> 16));
        let [x, y, z] = gte.product::<{ op::ROTATE_IR_WIDE }>();
        // A point too far away to be told in these units is brought nearer.
        let down = (up - 5 - self.exponent).clamp(0, 31);
        [x >> down, y >> down, z.wrapping_neg() >> down]
    }

    /// Which of a chain's three joints a bone hangs from most directly. `None` for those themselves.
    #[inline(always)]
    fn joint_above(&self, chain: &IkChainRecord, bone: usize) -> Option<usize> {
        let [upper, lower, end] = chain.bones.map(usize::from);
        let mut above = bone;
        // Parents come before their children.
        while above > upper && above != lower && above != end {
            above = (*self.parents.get(above)?).into();
        }
        let joint = usize::from(above >= lower) + usize::from(above == end);
        (above != bone && above >= upper).then_some(joint)
    }
}

#[cold]
fn unscaled(offset: Vector, scale: Fixed) -> Vector {
    offset.map(|part| divide_wide(i64::from(part) << 12, scale.to_bits()))
}
