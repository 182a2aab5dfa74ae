//! Turns a clip's travel over the ground into root motion, so that the clip plays on the spot.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::import::{anatomy, keyed};
use crate::message;
use crate::scene::{Channel, Clip, Handedness, RootMotion, Scene, Transform, model_space};

/// In shares of the model's size: the travel that is worth taking out, and worth a warning.
const LEAST_TRAVEL: f32 = 0.01;
const NOTABLE_TRAVEL: f32 = 0.25;
/// In radians. A smaller change of heading is the hips' sway.
const LEAST_TURN: f32 = 0.3;
/// A body that ends with its up axis at a smaller cosine than this has fallen, and has no heading.
const UPRIGHT: f32 = 0.85;

pub struct Extractor<'a> {
    scene: &'a Scene,
    up: Vec3,
    hips: usize,
    size: f32,
    /// The names of clips, for warnings.
    travelling: Vec<String>,
    on_the_spot: Vec<String>,
    has_extracted: bool,
}

/// A place on the ground, and a turn about the up axis.
#[derive(Clone, Copy)]
struct Step {
    offset: Vec3,
    angle: f32,
}

impl<'a> Extractor<'a> {
    pub fn new(scene: &'a Scene, up: Vec3) -> Self {
        Self {
            scene,
            up,
            hips: anatomy::hips(scene),
            size: scene.rest_size(),
            travelling: Vec::new(),
            on_the_spot: Vec::new(),
            has_extracted: false,
        }
    }

    pub fn note_if_it_travels(&mut self, clip: &Clip) {
        let [first, last] =
            [0, clip.frame_count - 1].map(|frame| self.pose(clip, frame)[self.hips]);
        let moved = Vec3::from(last.translation - first.translation);
        // One that ends lower, as a death does, is not a walk.
        if self.flat(moved).length()
            > (self.size * NOTABLE_TRAVEL).max(4.0 * moved.dot(self.up).abs())
        {
            self.travelling.push(clip.name.clone());
        }
    }

    /// `looping` is `None` where the poses decide.
    pub fn extract(&mut self, clip: &mut Clip, looping: Option<bool>) {
        let poses = Vec::from_iter((0..clip.frame_count).map(|frame| self.pose(clip, frame)));
        let path = self.path(&poses);
        let end = path[path.len() - 1];
        if end.offset.length() <= self.size * LEAST_TRAVEL && end.angle == 0.0 {
            self.on_the_spot
                .extend(clip.root_motion.is_none().then(|| clip.name.clone()));
            return;
        }
        self.has_extracted = true;

        // A loop goes at a steady speed, and its sway stays in the pose. Other clips follow the hips.
        let steady = |frame: usize| Step {
            offset: end.offset * (frame as f32 / (path.len() - 1) as f32),
            angle: 0.0,
        };
        let steady = Vec::from_iter((0..path.len()).map(steady));
        let (bones, steps) = Some(self.without(&steady, clip, &poses))
            .filter(|bones| {
                end.angle == 0.0 && looping.unwrap_or_else(|| keyed::seems_to_loop("", bones))
            })
            .map_or_else(
                || (self.without(&path, clip, &poses), &path),
                |bones| (bones, &steady),
            );

        let leftwards = if self.scene.space.handedness == Handedness::Right {
            1.0
        } else {
            -1.0
        };
        let motion = steps.iter().enumerate().map(|(frame, step)| {
            let stored = clip
                .root_motion
                .as_ref()
                .map_or(RootMotion::default(), |stored| stored.frame(frame));
            let heading = Quat::from_axis_angle(self.up, stored.yaw * leftwards);
            RootMotion {
                offset: stored.offset + heading * step.offset,
                yaw: stored.yaw + step.angle * leftwards,
            }
        });
        clip.root_motion = Some(Channel(motion.collect()));
        clip.looping = keyed::seems_to_loop(&clip.name, &bones);
        clip.bones = bones;
    }

    pub fn warnings(self) -> impl Iterator<Item = String> {
        let travelling = (!self.travelling.is_empty()).then(|| {
            format!("these clips end far from where they start (--root-motion CLIPS plays them on the spot, and gives the game their travel): {}", message::list(&self.travelling))
        });
        let idle = (!self.has_extracted && !self.on_the_spot.is_empty()).then(|| {
            format!("--root-motion finds no travel in \"{}\", so the game must move the model itself in: {}", self.scene.bones[self.hips].name, message::list(&self.on_the_spot))
        });
        travelling.into_iter().chain(idle)
    }

    fn pose(&self, clip: &Clip, frame: usize) -> Vec<Affine3A> {
        model_space(&self.scene.bones, |bone| clip.bones[bone].frame(frame))
    }

    fn flat(&self, vector: impl Into<Vec3>) -> Vec3 {
        vector.into().reject_from_normalized(self.up)
    }

    /// For each frame, the motion that takes the hips from where they start to where they are.
    fn path(&self, poses: &[Vec<Affine3A>]) -> Vec<Step> {
        let start = poses[0][self.hips];
        let turn =
            |pose: &[Affine3A]| -> Mat3A { pose[self.hips].matrix3 * start.matrix3.inverse() };
        let (ahead, mut angle) = (self.up.any_orthonormal_vector(), 0.0_f32);
        let heading = |pose: &Vec<Affine3A>| {
            // The sum over two axes is steady however the hips tilt.
            let side = self.up.cross(ahead);
            let (a, b) = (turn(pose) * ahead, turn(pose) * side);
            let now = (a.dot(side) - b.dot(ahead)).atan2(a.dot(ahead) + b.dot(side));
            angle += (now - angle + PI).rem_euclid(TAU) - PI;
            angle
        };
        let angles = Vec::from_iter(poses.iter().map(heading));
        let is_upright = |pose: &Vec<Affine3A>| {
            (turn(pose) * self.up).normalize_or_zero().dot(self.up) > UPRIGHT
        };
        // A full spin faces the way that it began, and stays in the pose.
        let net_turn = (angle + PI).rem_euclid(TAU) - PI;
        let turns = net_turn.abs() > LEAST_TURN && poses.last().is_some_and(is_upright);
        let step = |(pose, angle): (&Vec<Affine3A>, f32)| {
            let angle = if turns { angle } else { 0.0 };
            let turned = Quat::from_axis_angle(self.up, angle) * self.flat(start.translation);
            Step {
                offset: self.flat(pose[self.hips].translation) - turned,
                angle,
            }
        };
        poses.iter().zip(angles).map(step).collect()
    }

    /// The clip's bones with the steps undone, in the highest bones that make the journey.
    fn without(
        &self,
        steps: &[Step],
        clip: &Clip,
        poses: &[Vec<Affine3A>],
    ) -> Vec<Channel<Transform>> {
        let (first, last, end) = (&poses[0], &poses[poses.len() - 1], steps[steps.len() - 1]);
        let motion = |step: Step| {
            Affine3A::from_rotation_translation(
                Quat::from_axis_angle(self.up, step.angle),
                step.offset,
            )
        };
        // Whether a bone ends nearer to where the motion would carry it than to where it began.
        let follows = |bone: usize| {
            let reach = self.up.any_orthonormal_vector() * self.size;
            let miss = |expected: Affine3A| {
                let points = [reach, -reach].map(|by| Vec3::from(first[bone].translation) + by);
                let actual = last[bone] * first[bone].inverse();
                points
                    .map(|point| {
                        actual
                            .transform_point3(point)
                            .distance(expected.transform_point3(point))
                    })
                    .iter()
                    .sum::<f32>()
            };
            miss(motion(end)) < miss(Affine3A::IDENTITY)
        };
        let mut is_undone: Vec<bool> = Vec::new();
        let mut channels = clip.bones.clone();
        for (index, bone) in self.scene.bones.iter().enumerate() {
            let is_inherited = bone.parent.is_some_and(|parent| is_undone[parent]);
            let is_highest = !is_inherited
                && (index == self.hips || (clip.bones[index].0.len() > 1 && follows(index)));
            is_undone.push(is_inherited || is_highest);
            if is_highest {
                let frames = poses
                    .iter()
                    .zip(steps)
                    .enumerate()
                    .map(|(frame, (pose, &step))| {
                        let parent = bone
                            .parent
                            .map_or(Affine3A::IDENTITY, |parent| pose[parent]);
                        let undo = parent.inverse() * motion(step).inverse() * parent;
                        let axis = (parent.matrix3.inverse()
                            * self.up
                            * parent.matrix3.determinant().signum())
                        .normalize();
                        let local = clip.bones[index].frame(frame);
                        Transform {
                            translation: undo.transform_point3(local.translation),
                            rotation: (Quat::from_axis_angle(axis, -step.angle) * local.rotation)
                                .normalize(),
                            ..local
                        }
                    });
                channels[index] = Channel::from_frames(frames);
            }
        }
        channels
    }
}
