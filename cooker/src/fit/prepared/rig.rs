//! Converts the source's skeleton to HMD8's axes.
//!
//! Each bone gets a frame in which its transform is a pure rotation and translation: any constant
//! scale or mirroring moves into its vertices. A bone whose scale is animated keeps a scale, divided
//! by its largest value, because a bone palette cannot hold one above 1.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::bind_pose::bind_pose;
use crate::fit::{FitError, FitOptions};
use crate::scene::{Clip, Handedness, Scene};

/// Every source bone's place in model space, in inches.
pub type Pose = Vec<Affine3A>;

const METRES_PER_INCH: f32 = 0.0254;
const SWAP_Y_Z: Mat3A = Mat3A::from_cols(Vec3A::X, Vec3A::Z, Vec3A::Y);
/// A change of scale below this is rounding in the source.
const SCALE_NOISE: f32 = 2e-3;

/// The cosine of half the angle, about 140 degrees, from which a helper turns back to its own bone.
/// At half a turn, halfway would otherwise jump to the other side of the joint, and tracks cannot
/// follow a helper that turns much faster than its bones.
const FOLDED: f32 = 0.34;

/// Something that vertices can be bound to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize,
)]
pub struct Node {
    pub bone: usize,
    /// For a helper, which moves halfway between `bone` and another: that other bone.
    pub halfway_to: Option<usize>,
}

impl Node {
    pub fn bone(bone: usize) -> Self {
        Self {
            bone,
            halfway_to: None,
        }
    }
}

pub struct Rig {
    /// Source coordinates to inches in HMD8's frame.
    pub to_model: Mat3A,
    pub parents: Vec<Option<usize>>,
    /// Whether a bone's scale never changes.
    pub rigid: Vec<bool>,
    /// The pose that the mesh was modelled in, where limbs are furthest from each other.
    pub bind: Pose,
    /// The jaw, and its fully open turn in its own frame.
    pub jaw: Option<(usize, Quat)>,
    /// A bone's frame here to its frame in the source.
    frames: Vec<Mat3A>,
}

impl Rig {
    pub fn new(scene: &Scene, options: &FitOptions) -> Result<Self, FitError> {
        let to_model = to_model(scene, options);
        let in_model = Affine3A::from_mat3(to_model.into());
        let bind: Pose = bind_pose(scene)
            .into_iter()
            .map(|bone| in_model * bone)
            .collect();
        let mut rig = Self {
            to_model,
            parents: scene.bones.iter().map(|bone| bone.parent).collect(),
            rigid: vec![true; bind.len()],
            frames: vec![Mat3A::IDENTITY; bind.len()],
            bind,
            jaw: None,
        };
        rig.choose_frames(scene)?;
        rig.jaw = scene.jaw.map(|jaw| {
            let frame = rig.frames[jaw.bone];
            let turn = frame.inverse() * Mat3A::from_quat(jaw.open) * frame;
            (jaw.bone, Quat::from_mat3a(&rigid_part(turn)).normalize())
        });
        Ok(rig)
    }

    fn choose_frames(&mut self, scene: &Scene) -> Result<(), FitError> {
        let poses = || {
            scene.clips.iter().flat_map(|clip| {
                let frames = if has_steady_scale(clip) {
                    1
                } else {
                    clip.frame_count
                };
                (0..frames).map(move |frame| (clip, frame as f32 / (frames.max(2) - 1) as f32))
            })
        };
        // The frame is taken where the bone is largest, since it may shrink to nothing.
        let mut largest = vec![Mat3A::ZERO; self.bind.len()];
        for (clip, phase) in poses() {
            for (largest, bone) in largest.iter_mut().zip(self.pose(clip, phase)) {
                if bone.matrix3.determinant().abs() > largest.determinant().abs() * 1.001 {
                    *largest = bone.matrix3;
                }
            }
        }
        for ((frame, largest), bind) in self.frames.iter_mut().zip(largest).zip(&self.bind) {
            let matrix = if largest.inverse().is_finite() {
                largest
            } else {
                bind.matrix3
            };
            // A bone that is not turned in the source gets the model's own axes, so that what it
            // holds stands as it was modelled.
            *frame = matrix.inverse() * rigid_part(matrix * self.to_model.inverse());
        }

        let mut growth = vec![1.0_f32; self.bind.len()];
        for (clip, phase) in poses() {
            for (bone, Affine3A { matrix3: m, .. }) in self.pose(clip, phase).iter().enumerate() {
                let stretch = m.transpose() * *m;
                self.rigid[bone] &= stretch.abs_diff_eq(Mat3A::IDENTITY, 2.0 * SCALE_NOISE)
                    && m.determinant() > 0.0;
                growth[bone] = growth[bone].max(stretch.diagonal().max_element().sqrt());
            }
        }
        for (bone, growth) in growth.into_iter().enumerate() {
            if !self.rigid[bone] {
                self.frames[bone] *= growth.recip();
            }
            self.bind[bone].matrix3 *= self.frames[bone];
            if !(self.bind[bone].inverse().is_finite() && self.source_to_bone(bone).is_finite()) {
                return Err(FitError::Unfit(format!(
                    "bone {} is scaled beyond what can be computed",
                    scene.bones[bone].name
                )));
            }
        }
        Ok(())
    }

    /// The pose at a phase from 0 to 1.
    pub fn pose(&self, clip: &Clip, phase: f32) -> Pose {
        let at = phase * (clip.frame_count - 1) as f32;
        let (frame, blend) = (at as usize, at.fract());
        let in_model = Affine3A::from_mat3(self.to_model.into());
        let mut pose = Pose::with_capacity(self.parents.len());
        for (channel, parent) in clip.bones.iter().zip(&self.parents) {
            let mut local = channel.frame(frame);
            if blend > 0.0 && channel.0.len() > 1 {
                local = local.lerp(channel.frame(frame + 1), blend);
            }
            pose.push(parent.map_or(in_model, |parent| pose[parent]) * local.to_affine());
        }
        for (bone, frame) in pose.iter_mut().zip(&self.frames) {
            bone.matrix3 *= *frame;
        }
        pose
    }

    /// A bone's frame in the source to its frame here.
    pub fn source_to_bone(&self, bone: usize) -> Affine3A {
        Affine3A::from_mat3(self.frames[bone].inverse().into())
    }

    pub fn place(&self, node: Node, pose: &[Affine3A]) -> Affine3A {
        let own = pose[node.bone];
        let Some(other) = node.halfway_to else {
            return own;
        };
        // Where the bone would be if it were fixed to the other one, as it was modelled.
        let carried = pose[other] * self.bind[other].inverse() * self.bind[node.bone];
        let bend = Quat::from_mat3a(&(own.matrix3.transpose() * carried.matrix3));
        let bend = if bend.w < 0.0 { -bend } else { bend }.normalize();
        let half = (bend + Quat::IDENTITY).normalize();
        let turn = Quat::IDENTITY.lerp(half, (bend.w / FOLDED).min(1.0));
        Affine3A {
            matrix3: own.matrix3 * Mat3A::from_quat(turn),
            translation: own.translation.midpoint(carried.translation),
        }
    }

    /// The bone itself, then its parent, and so on.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.parents[bone])
    }

    /// The bones above a node, nearest first. A helper hangs from its own bone.
    pub fn ancestors(&self, node: Node) -> impl Iterator<Item = Node> {
        self.lineage(node.bone)
            .skip(usize::from(node.halfway_to.is_none()))
            .map(Node::bone)
    }

    pub fn moves_with_jaw(&self, bone: usize) -> bool {
        self.jaw
            .is_some_and(|(jaw, _)| self.lineage(bone).any(|bone| bone == jaw))
    }

    /// The motion in model space that opens the mouth.
    pub fn mouth_motion(&self, pose: &[Affine3A]) -> Option<Affine3A> {
        let (jaw, open) = self.jaw?;
        let at = Affine3A {
            matrix3: rigid_part(pose[jaw].matrix3),
            ..pose[jaw]
        };
        Some(at * Affine3A::from_quat(open) * at.inverse())
    }
}

fn to_model(scene: &Scene, options: &FitOptions) -> Mat3A {
    let space = scene.space;
    // Overriding one axis turns the model by the least angle, and the other follows.
    let (up, forward) = match (options.up, options.forward) {
        (Some(up), Some(forward)) => (up.vector(), forward.vector()),
        (Some(up), None) => (up.vector(), follow(space.forward, space.up, up.vector())),
        (None, Some(forward)) => (
            follow(space.up, space.forward, forward.vector()),
            forward.vector(),
        ),
        (None, None) => (space.up, space.forward),
    };
    let left = match space.handedness {
        Handedness::Right => up.cross(forward),
        Handedness::Left => forward.cross(up),
    };
    let scale = space.metres_per_unit / METRES_PER_INCH * options.scale;
    Mat3A::from_cols(forward.into(), up.into(), left.into()).transpose() * scale
}

/// Where `axis` goes when the axis at right angles to it turns from `from` to `to`.
fn follow(axis: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let along = axis.dot(to);
    if along.abs() < 0.5 {
        axis
    } else {
        -from * along.signum()
    }
}

/// Whether no bone can change its shape within the clip.
fn has_steady_scale(clip: &Clip) -> bool {
    clip.bones.iter().all(|channel| {
        let first = channel.0[0].scale.abs();
        let noise = first.max_element() * 1e-5;
        first.max_element() - first.min_element() <= noise
            && channel
                .0
                .iter()
                .all(|frame| frame.scale.abs_diff_eq(channel.0[0].scale, noise))
    })
}

/// The rotation nearest to a matrix. A mirrored one has its y and z axes swapped first.
pub fn rigid_part(matrix: Mat3A) -> Mat3A {
    let mut rotation = if matrix.determinant() < 0.0 {
        matrix * SWAP_Y_Z
    } else {
        matrix
    };
    // Newton's iteration for the polar decomposition, scaled so that it converges in a few steps.
    for _ in 0..12 {
        rotation *= rotation.determinant().cbrt().recip();
        let previous = rotation;
        rotation = (rotation + rotation.inverse().transpose()) * 0.5;
        if rotation.abs_diff_eq(previous, 1e-6) {
            break;
        }
    }
    if rotation.is_finite() {
        rotation
    } else {
        Mat3A::IDENTITY
    }
}
