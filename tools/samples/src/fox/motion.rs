//! The fox's clips. The upper body is posed by joint angles, and the legs by two-bone IK.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec3};

use super::skeleton::Joint::{self, *};
use super::skeleton::bones;
use crate::source::{AUTOPLAY, Animation, DELTA, LOOP, Model, POST, Sequence};
use crate::{Pose, model_space};

/// The share of a walk's cycle for which a foot is on the ground, and how far it slides back.
const STANCE: f32 = 0.56;
const STEP: f32 = 12.0;

pub fn clips() -> (Vec<Animation>, Vec<Sequence>) {
    let animation = |intervals: usize, flags, pose: fn(f32) -> Figure| Animation {
        fps: 30.0,
        flags,
        frames: (0..=intervals)
            .map(|frame| pose(frame as f32 / intervals as f32).0)
            .collect(),
        movement: None,
        held: None,
    };
    let sequence = |name, index, flags, activity: &str, events: &[(f32, &str, &str)]| Sequence {
        activity: activity.into(),
        events: events
            .iter()
            .map(|&(cycle, name, options)| (cycle, name.into(), options.into()))
            .collect(),
        ..Sequence::new(name, index, flags)
    };
    let travel = Some((Vec3::X * STEP / STANCE, 0.0));
    let animations = vec![
        animation(72, LOOP, idle),
        Animation {
            movement: travel,
            ..animation(26, LOOP, walk)
        },
        animation(36, 0, attack),
    ];
    let sequences = vec![
        sequence("idle", 0, LOOP, "ACT_IDLE", &[]),
        sequence(
            "walk",
            1,
            LOOP,
            "ACT_WALK",
            &[(0.0, "footstep", "left"), (0.5, "footstep", "right")],
        ),
        sequence(
            "attack",
            2,
            0,
            "ACT_MELEE_ATTACK1",
            &[(0.36, "swing", ""), (0.5, "hit", "")],
        ),
    ];
    (animations, sequences)
}

/// Makes the walk a blend of four ways, and adds an aim matrix and a flinch.
pub fn add_blends(model: &mut Model) {
    let ranges = [
        ("move_yaw", 180.0),
        ("body_yaw", 45.0),
        ("body_pitch", 30.0),
    ];
    model.pose_parameters = ranges
        .map(|(name, most)| (name.into(), [-most, most]))
        .into();
    let mut add = |flags, frames: Vec<Figure>, travel: Option<Vec3>| {
        model.animations.push(Animation {
            fps: 30.0,
            flags,
            frames: frames.into_iter().map(|figure| figure.0).collect(),
            movement: travel.map(|travel| (travel, 0.0)),
            held: None,
        });
        model.animations.len() as i16 - 1
    };
    let [back, right, left] = [Vec3::NEG_X, Vec3::NEG_Y / 2.0, Vec3::Y / 2.0].map(|way| {
        let frames = (0..=26_u8).map(|frame| stride(f32::from(frame) / 26.0, way));
        add(LOOP, frames.collect(), Some(way * STEP / STANCE))
    });
    let mut aim = |yaw: f32, pitch: f32| {
        let mut change = Figure(vec![Pose::at(Vec3::ZERO); bones().len()]);
        for (joint, share) in [(Spine, 0.3), (Chest, 0.3), (Head, 0.4)] {
            change.turn(joint, [0.0, pitch * share, yaw * share]);
        }
        add(DELTA, vec![change], None)
    };
    let aims = [-30.0, 0.0, 30.0].map(|pitch| [-45.0, 0.0, 45.0].map(|yaw| aim(yaw, pitch)).into());
    let flinch = (0..=12_u8).map(|frame| {
        let jolt = keyed(f32::from(frame), &[(0.0, 0.0), (3.0, 1.0), (12.0, 0.0)]);
        let mut figure = idle(0.0);
        for joint in [Spine, Chest, Head, LeftEar, RightEar] {
            figure.turn(joint, [4.0 * jolt, -14.0 * jolt, 0.0]);
        }
        figure
    });
    let flinch = add(0, flinch.collect(), None);
    model.sequences[1].grid = vec![vec![back, right, 1, left, back]];
    model.sequences.push(Sequence::new("flinch", flinch, 0));
    model.sequences.push(Sequence {
        grid: aims.into(),
        parameter: 1,
        ..Sequence::new("aim", 0, AUTOPLAY | DELTA | POST)
    });
}

/// Every bone's pose.
struct Figure(Vec<Pose>);

impl Figure {
    /// On guard, with the hips moved by `shift`.
    fn new(shift: Vec3) -> Self {
        let mut figure = Self(bones().iter().map(|bone| bone.bind).collect());
        figure.0[0].position += shift;
        figure
            .turn(RightArm, [-14.0, -4.0, -14.0])
            .turn(RightForearm, [0.0, -52.0, 0.0]);
        figure
            .turn(LeftArm, [12.0, -12.0, -18.0])
            .turn(LeftForearm, [0.0, -66.0, 0.0]);
        figure
    }

    /// Adds degrees of roll to the right, pitch forwards and yaw to the left.
    fn turn(&mut self, joint: Joint, degrees: [f32; 3]) -> &mut Self {
        let [roll, pitch, yaw] = degrees.map(f32::to_radians);
        let rotation = &mut self.0[joint as usize].rotation;
        *rotation = Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll) * *rotation;
        self
    }

    /// Sends a wave down the tail.
    fn wag(&mut self, angle: f32, degrees: f32) {
        for (joint, lag) in [(TailBase, 0.0), (TailMiddle, 0.8), (TailTip, 1.6)] {
            self.turn(
                joint,
                [
                    0.0,
                    (2.0 * angle - lag).sin() * 3.0,
                    (angle - lag).sin() * degrees,
                ],
            );
        }
    }

    /// Bends a leg so that its foot is `offset` from where it rests, and turned as given.
    fn plant(&mut self, thigh: Joint, offset: Vec3, [pitch, yaw]: [f32; 2]) {
        let [shin, foot] = [LeftShin, LeftFoot].map(|joint| {
            if thigh == LeftThigh {
                joint
            } else {
                joint.mirrored()
            }
        });
        let hip =
            Vec3::from(model_space(&bones(), |bone| self.0[bone])[thigh as usize].translation);
        let length = thigh.position().distance(shin.position());
        let reach = (foot.position() + offset - hip).clamp_length_max(1.998 * length);
        let bulge = (length * length - reach.length_squared() / 4.0).sqrt();
        let knee = reach / 2.0 + Vec3::X.reject_from(reach).normalize() * bulge;

        let [upper, lower] =
            [knee, reach - knee].map(|limb| Quat::from_rotation_arc(Vec3::NEG_Z, limb.normalize()));
        let sole = Quat::from_euler(EulerRot::ZYX, yaw.to_radians(), pitch.to_radians(), 0.0);
        self.0[thigh as usize].rotation = self.0[0].rotation.inverse() * upper;
        self.0[shin as usize].rotation = upper.inverse() * lower;
        self.0[foot as usize].rotation = lower.inverse() * sole;
    }

    fn stand(&mut self, right_step: Vec3) {
        self.plant(LeftThigh, Vec3::new(1.2, 1.2, 0.0), [0.0, 14.0]);
        self.plant(
            RightThigh,
            Vec3::new(-1.2, -1.2, 0.0) + right_step,
            [0.0, -18.0],
        );
    }
}

/// Eases from one key to the next. A key is a time and a value.
fn keyed(time: f32, keys: &[(f32, f32)]) -> f32 {
    let next = keys
        .partition_point(|&(at, _)| at <= time)
        .clamp(1, keys.len() - 1);
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let along = ((time - start) / (end - start)).clamp(0.0, 1.0);
    from + (to - from) * along * along * (3.0 - 2.0 * along)
}

fn idle(time: f32) -> Figure {
    let angle = time * TAU;
    let breath = (2.0 * angle).sin();
    let glance = keyed(
        time,
        &[
            (0.1, 0.0),
            (0.25, 1.0),
            (0.42, 1.0),
            (0.6, -0.7),
            (0.8, -0.7),
            (0.95, 0.0),
        ],
    );
    let flick = keyed(
        time,
        &[
            (0.44, 0.0),
            (0.48, 1.0),
            (0.52, 0.0),
            (0.56, 1.0),
            (0.62, 0.0),
        ],
    );
    let mut figure = Figure::new(Vec3::new(0.0, 0.4 * angle.sin(), -0.7 + 0.3 * breath));
    figure
        .turn(Spine, [1.2 * angle.sin(), 0.0, 0.0])
        .turn(Chest, [0.0, -1.5 * breath, 4.0 * glance]);
    figure
        .turn(Head, [4.0 * glance, 1.5 * breath, 16.0 * glance])
        .turn(RightEar, [22.0 * flick, -10.0 * flick, 0.0]);
    figure
        .turn(LeftArm, [2.0 * breath, 0.0, 0.0])
        .turn(RightArm, [-2.0 * breath, 0.0, 0.0])
        .turn(RightForearm, [0.0, 3.0 * breath, 0.0]);
    figure.wag(angle, 14.0);
    figure.stand(Vec3::ZERO);
    figure
}

fn walk(time: f32) -> Figure {
    stride(time, Vec3::X)
}

/// A walk whose steps are `way` times as long along each axis.
fn stride(time: f32, way: Vec3) -> Figure {
    let angle = time * TAU;
    // 1 when the left foot is ahead.
    let swing = angle.cos();
    let bob = |lag: f32| (2.0 * angle - lag).cos();
    let mut figure = Figure::new(Vec3::new(0.0, 0.6 * angle.sin(), -0.95 - 0.6 * bob(0.5)));
    figure
        .turn(Pelvis, [2.0 * angle.sin(), 0.0, -7.0 * swing])
        .turn(Spine, [-2.0 * angle.sin(), 4.0, 6.0 * swing]);
    figure.turn(Chest, [0.0, 1.5 * bob(1.0), 8.0 * swing]).turn(
        Head,
        [2.0 * angle.sin(), -4.0 + 2.0 * bob(1.6), -6.0 * swing],
    );
    figure
        .turn(LeftEar, [-4.0 * bob(2.0), 7.0 * bob(2.2), 0.0])
        .turn(RightEar, [4.0 * bob(2.0), 7.0 * bob(2.2), 0.0]);
    figure
        .turn(LeftArm, [0.0, 8.0 + 16.0 * swing, 0.0])
        .turn(RightArm, [0.0, 16.0 - 20.0 * swing, 0.0]);
    figure.turn(RightForearm, [0.0, -8.0 * (angle - 0.7).cos(), 0.0]);
    figure.wag(angle, 13.0);
    for (thigh, cycle, toe_out) in [
        (LeftThigh, time, 6.0),
        (RightThigh, (time + 0.5).fract(), -6.0),
    ] {
        // On the ground the foot moves back exactly as fast as the root motion goes forward.
        let ahead = if cycle < STANCE {
            0.5 - cycle / STANCE
        } else {
            keyed(cycle, &[(STANCE, -0.5), (1.0, 0.5)])
        };
        let lift = 2.6 * ((cycle - STANCE).max(0.0) / (1.0 - STANCE) * PI).sin();
        let pitch = keyed(
            cycle,
            &[
                (0.0, -18.0),
                (0.12, 0.0),
                (0.36, 0.0),
                (0.64, 36.0),
                (1.0, -18.0),
            ],
        );
        // The foot rolls over its heel and its toe, which raises the ankle.
        let roll = pitch.to_radians().sin();
        figure.plant(
            thigh,
            Vec3::new(
                ahead * STEP * way.x - 0.5,
                ahead * STEP * way.y,
                lift + (roll * 4.6).max(roll * -1.6),
            ),
            [pitch, toe_out],
        );
    }
    figure
}

fn attack(time: f32) -> Figure {
    // Each value is given wound up and at the end of the blow, and starts and ends as the idle does.
    let between = |raised: f32, struck: f32| {
        keyed(
            time,
            &[
                (0.0, 0.0),
                (0.28, raised),
                (0.36, raised * 1.05),
                (0.5, struck),
                (0.68, struck * 0.92),
                (1.0, 0.0),
            ],
        )
    };
    let mut figure = Figure::new(Vec3::new(between(-1.8, 3.6), 0.0, between(0.2, -1.8) - 0.7));
    figure.turn(Pelvis, [0.0, 0.0, between(-12.0, 16.0)]).turn(
        Spine,
        [between(-4.0, 0.0), between(-6.0, 10.0), between(-10.0, 8.0)],
    );
    figure
        .turn(
            Chest,
            [between(-6.0, 2.0), between(-5.0, 7.0), between(-12.0, 10.0)],
        )
        .turn(
            Head,
            [between(2.0, 0.0), between(6.0, -14.0), between(26.0, -28.0)],
        );
    figure.turn(Jaw, [0.0, between(4.0, 24.0), 0.0]);
    figure.turn(
        RightArm,
        [
            between(-30.0, 0.0),
            between(-128.0, -66.0),
            between(-38.0, 6.0),
        ],
    );
    figure
        .turn(RightForearm, [0.0, between(4.0, 42.0), 0.0])
        .turn(RightHand, [0.0, between(12.0, 58.0), 0.0]);
    figure.turn(LeftArm, [between(0.0, 14.0), between(-26.0, 30.0), 0.0]);
    for ear in [LeftEar, RightEar] {
        figure.turn(ear, [0.0, between(8.0, -26.0), 0.0]);
    }
    figure.wag(0.0, 14.0);
    for tail in [TailBase, TailMiddle] {
        figure.turn(tail, [0.0, between(-8.0, 10.0), between(14.0, -14.0)]);
    }
    let step = keyed(time, &[(0.3, 0.0), (0.48, 11.0), (0.72, 11.0), (0.96, 0.0)]);
    figure.stand(Vec3::new(step, 0.0, 2.0 * (step / 11.0 * PI).sin()));
    figure
}
