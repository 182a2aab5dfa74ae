//! The fox's bones. At rest, each has the model's own axes.

use glam::Vec3;

use crate::{Bone, Pose};
use Joint::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Joint {
    Pelvis, Spine, Chest, Head, Jaw, TailBase, TailMiddle, TailTip,
    LeftEar, LeftArm, LeftForearm, LeftHand, LeftThigh, LeftShin, LeftFoot,
    RightEar, RightArm, RightForearm, RightHand, RightThigh, RightShin, RightFoot,
}

/// Each joint in order, with its name, its parent and its place in the model.
const JOINTS: [(Joint, &str, Option<Joint>, [f32; 3]); 22] = [
    (Pelvis, "pelvis", None, [0.0, 0.0, 21.0]),
    (Spine, "spine", Some(Pelvis), [0.0, 0.0, 24.0]),
    (Chest, "chest", Some(Spine), [0.0, 0.0, 29.0]),
    (Head, "head", Some(Chest), [0.0, 0.0, 37.0]),
    (Jaw, "jaw", Some(Head), [5.0, 0.0, 40.6]),
    (TailBase, "tail_base", Some(Pelvis), [-4.5, 0.0, 19.5]),
    (
        TailMiddle,
        "tail_middle",
        Some(TailBase),
        [-11.0, 0.0, 19.0],
    ),
    (TailTip, "tail_tip", Some(TailMiddle), [-17.0, 0.0, 23.0]),
    (LeftEar, "ear_l", Some(Head), [-1.0, 5.0, 50.0]),
    (LeftArm, "arm_l", Some(Chest), [0.0, 6.6, 32.5]),
    (LeftForearm, "forearm_l", Some(LeftArm), [0.0, 8.8, 26.5]),
    (LeftHand, "hand_l", Some(LeftForearm), [0.0, 9.6, 21.0]),
    (LeftThigh, "thigh_l", Some(Pelvis), [0.0, 3.3, 19.5]),
    (LeftShin, "shin_l", Some(LeftThigh), [0.0, 3.3, 11.5]),
    (LeftFoot, "foot_l", Some(LeftShin), [0.0, 3.3, 3.5]),
    (RightEar, "ear_r", Some(Head), [-1.0, -5.0, 50.0]),
    (RightArm, "arm_r", Some(Chest), [0.0, -6.6, 32.5]),
    (RightForearm, "forearm_r", Some(RightArm), [0.0, -8.8, 26.5]),
    (RightHand, "hand_r", Some(RightForearm), [0.0, -9.6, 21.0]),
    (RightThigh, "thigh_r", Some(Pelvis), [0.0, -3.3, 19.5]),
    (RightShin, "shin_r", Some(RightThigh), [0.0, -3.3, 11.5]),
    (RightFoot, "foot_r", Some(RightShin), [0.0, -3.3, 3.5]),
];

impl Joint {
    pub fn position(self) -> Vec3 {
        JOINTS[self as usize].3.into()
    }

    /// The right-hand twin of a joint on the left, and otherwise itself.
    pub fn mirrored(self) -> Self {
        let (left, right) = (LeftEar as usize, RightEar as usize);
        if (left..right).contains(&(self as usize)) {
            JOINTS[self as usize - left + right].0
        } else {
            self
        }
    }
}

pub fn bones() -> Vec<Bone> {
    let bone = |(joint, name, parent, _): (Joint, &str, Option<Joint>, _)| Bone {
        name: name.into(),
        parent: parent.map(|parent| parent as usize),
        bind: Pose::at(joint.position() - parent.map_or(Vec3::ZERO, Joint::position)),
    };
    JOINTS.map(bone).into()
}
