//! Timing, events, root motion and blending, on the fox.

use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{BoneId, ClipId, Figure, Micros, Model, Play, Player, PoseError};

use crate::support::{FOX, FOX_PLAIN, FOX_TRACKS, PLANT, Random, Shot, distance, floats, load};

/// The sample's walk is 26 frames at 30 a second.
const WALK: u32 = 866_667;

fn playing(model: &Model, clip: &str) -> Player {
    Player::new(model.find_clip(clip).unwrap())
}

fn bone(model: &Model, player: &Player, name: &str) -> Placement {
    let mut scratch = [Affine::IDENTITY; 64];
    let posture = player.posture(model, &mut scratch).unwrap();
    Figure::new(model, &posture, Placement::IDENTITY)
        .bone(model.find_bone(name).unwrap())
        .unwrap()
}

#[test]
fn ntsc_and_pal_keep_the_sources_time() {
    let model = load(FOX);
    // Each rate, in frames of 263 or 314 lines of 3413 or 3406 video clocks.
    for (frame, hertz) in [
        (Micros::NTSC_FRAME, 53_693_175.0 / 263.0 / 3412.5),
        (Micros::PAL_FRAME, 53_203_425.0 / 314.0 / 3405.0),
    ] {
        let mut player = playing(&model, "walk");
        (0..3000).for_each(|_| _ = player.advance(&model, frame));
        let expected = (3000.0 / hertz * 1e6) % f64::from(WALK);
        assert!(
            (f64::from(player.time().0) - expected).abs() < 1500.0,
            "{:?} {expected}",
            player.time()
        );
    }
}

#[test]
fn speed_scales_time_and_a_single_play_holds_its_end() {
    let model = load(FOX);
    let mut player = Player::new(Play::new(model.find_clip("walk").unwrap()).once());
    player.speed = Fixed::from_num(2.5);
    player.advance(&model, Micros::from_millis(100));
    assert_eq!(
        (player.time(), player.is_finished(&model)),
        (Micros::from_millis(250), false)
    );
    player.advance(&model, Micros(u32::MAX));
    assert_eq!(
        (player.time(), player.is_finished(&model)),
        (Micros(WALK), true)
    );
}

#[test]
fn each_event_arrives_once_whatever_the_steps() {
    let model = load(FOX);
    let walk = model.clip(model.find_clip("walk").unwrap()).unwrap();
    let lap: Vec<_> = walk.events().collect();
    assert_eq!(
        lap.iter()
            .map(|event| model.event_name(event.id).unwrap())
            .collect::<Vec<_>>(),
        ["footstep"; 2]
    );
    let mut random = Random(1);
    for longest in [1_000, 40_000, 900_000, 9_000_000] {
        let (mut player, mut elapsed, mut delivered) = (playing(&model, "walk"), 0, Vec::new());
        for _ in 0..400 {
            let step = random.below(longest) as u32 * (random.bits() & 1);
            elapsed += step;
            delivered.extend(player.advance(&model, Micros(step)).events());
        }
        let time =
            |laps: usize, phase: u16| (laps as f64 + f64::from(phase) / 65535.0) * f64::from(WALK);
        let due = (0..)
            .map(|index| (index / 2, lap[index % 2]))
            .take_while(|(laps, event)| time(*laps, event.phase.0) <= f64::from(elapsed));
        assert_eq!(delivered, due.map(|(_, event)| event).collect::<Vec<_>>());
    }
}

#[test]
fn a_single_play_delivers_its_events_once_and_seeking_delivers_none() {
    let model = load(FOX_TRACKS);
    let names = |player: &mut Player| {
        let step = player.advance(&model, Micros::from_millis(9000));
        step.events()
            .map(|event| model.event_name(event.id).unwrap())
            .collect::<Vec<_>>()
    };
    let mut player = playing(&model, "attack");
    assert_eq!(names(&mut player), ["swing", "hit"]);
    assert_eq!(names(&mut player), [""; 0]);
    player.seek(&model, Micros::from_millis(1190));
    assert_eq!(names(&mut player), [""; 0]);
}

#[test]
fn root_motion_adds_up_the_same_in_short_steps_and_long() {
    let model = load(FOX);
    let walked = |steps: u32| {
        let mut player = playing(&model, "walk");
        let step = |_| {
            player
                .advance(&model, Micros(5 * WALK / steps))
                .root_motion()
                .offset
        };
        (0..steps)
            .map(step)
            .fold(Vec3::ZERO, |sum, offset| sum + offset)
    };
    let [ahead, up, aside] = floats(walked(1));
    assert!(
        ahead > 50.0 && up.abs() < 0.01 && aside.abs() < 0.01,
        "{ahead} {up} {aside}"
    );
    assert!(
        [5, 7, 300]
            .into_iter()
            .all(|steps| distance(walked(steps), walked(1)) < 0.05)
    );
}

#[test]
fn a_cross_fade_runs_from_one_pose_to_the_other_without_shrinking_limbs() {
    for model in [load(FOX), load(FOX_TRACKS)] {
        let mut player = playing(&model, "attack");
        player.advance(&model, Micros::from_millis(400));
        player.speed = Fixed::ZERO;
        let hand = |player: &Player| bone(&model, player, "hand_r").position;
        let forearm =
            |player: &Player| distance(hand(player), bone(&model, player, "forearm_r").position);
        let (start, end, length) = (
            hand(&player),
            hand(&playing(&model, "walk")),
            forearm(&player),
        );
        assert!(distance(start, end) > 15.0);

        player.play(Play::new(model.find_clip("walk").unwrap()).fading(Micros::from_millis(200)));
        let mut last = start;
        for _ in 0..=20 {
            assert!(distance(hand(&player), last) < 3.0);
            assert!((forearm(&player) / length - 1.0).abs() < 0.02);
            let axis = bone(&model, &player, "forearm_r").rotation * Vec3::Y;
            assert!((distance(axis, Vec3::ZERO) - 1.0).abs() < 0.02);
            last = hand(&player);
            player.advance(&model, Micros::from_millis(10));
        }
        assert_eq!(last, end);
    }
}

#[test]
fn cross_faded_palettes_turn_each_bone_along_its_shortest_arc() {
    let model = load(FOX);
    let axes = |player: &Player, bone: usize| {
        let mut scratch = [Affine::IDENTITY; 64];
        let pose = player.posture(&model, &mut scratch).unwrap().pose();
        let rows = pose.bone(bone, false, 0).rotation;
        rows.map(|row| row.map(|element| f64::from(element) / 4096.0))
    };
    // From the distance between two rotation matrices, which is 2.83 times the sine of half of it.
    let angle = |a: [[f64; 3]; 3], b: [[f64; 3]; 3]| {
        let pairs = a.as_flattened().iter().zip(b.as_flattened());
        let squared: f64 = pairs.map(|(a, b)| (a - b).powi(2)).sum();
        2.0 * (squared / 8.0).sqrt().min(1.0).asin()
    };
    let (to, mut widest) = (playing(&model, "walk"), 0.0_f64);
    for (millis, percent) in (0..1200).step_by(50).zip([25, 50, 90].into_iter().cycle()) {
        let mut from = playing(&model, "attack");
        from.advance(&model, Micros::from_millis(millis));
        let mut fading = from;
        fading.speed = Fixed::ZERO;
        fading.play(Play::new(to.clip()).fading(Micros::from_millis(100)));
        fading.advance(&model, Micros::from_millis(percent));
        for bone in 0..model.bone_count() {
            let [from, between, to] = [&from, &fading, &to].map(|player| axes(player, bone));
            let (whole, weight) = (angle(from, to), f64::from(percent) / 100.0);
            let (sin, cos) = (whole / 2.0).sin_cos();
            let part = 2.0 * (weight * sin).atan2(1.0 - weight + weight * cos);
            let errors = [
                angle(from, between) - part,
                angle(between, to) - (whole - part),
            ];
            // Frames that are blended number by number are a little short of rotations.
            assert!(
                errors.iter().all(|error| error.abs() < 0.06),
                "{bone}: {errors:?}"
            );
            widest = widest.max(whole);
        }
    }
    assert!(widest > 2.2, "{widest}");
}

#[test]
fn a_layer_moves_only_its_own_bones_and_then_leaves() {
    let model = load(FOX_TRACKS);
    let (mut walking, mut attacking) = (playing(&model, "walk"), playing(&model, "attack"));
    let mut both = walking;
    both.play_layer(
        model.find_bone("chest").unwrap(),
        Play::new(attacking.clip()).fading(Micros::from_millis(100)),
    );
    for player in [&mut walking, &mut attacking, &mut both] {
        player.advance(&model, Micros::from_millis(400));
    }
    assert_eq!(
        bone(&model, &both, "foot_l"),
        bone(&model, &walking, "foot_l")
    );
    let reach = |player: &Player| {
        let chest = bone(&model, player, "chest");
        chest.rotation.inverse() * (bone(&model, player, "hand_r").position - chest.position)
    };
    assert!(
        distance(reach(&both), reach(&attacking)) < 0.1
            && distance(reach(&both), reach(&walking)) > 10.0
    );

    let step = both.advance(&model, Micros::from_millis(1000));
    assert!(
        step.events()
            .any(|event| Some(event.id) == model.find_event("hit"))
    );
    both.advance(&model, Micros::from_millis(100));
    assert_eq!(both.layer(), None);
}

#[test]
fn a_turned_bone_carries_its_children_about_the_models_axes() {
    for model in [load(FOX), load(FOX_TRACKS)] {
        let plain = playing(&model, "idle");
        let mut turned = plain;
        turned.turn = Some((
            model.find_bone("head").unwrap(),
            Rotation::yaw(Angle::QUARTER),
        ));
        let ear = |player| {
            floats(bone(&model, player, "ear_r").position - bone(&model, player, "head").position)
        };
        // Turning left takes the right side, +Z, to the front, +X.
        let ([x, y, z], after) = (ear(&plain), ear(&turned));
        assert!(
            z > 2.0
                && [z, y, -x]
                    .iter()
                    .zip(after)
                    .all(|(wanted, got)| (wanted - got).abs() < 0.05)
        );
        assert_eq!(
            bone(&model, &turned, "hand_r"),
            bone(&model, &plain, "hand_r")
        );
    }
}

#[test]
fn the_mouth_stays_open_through_a_cross_fade() {
    for blob in [FOX, FOX_TRACKS] {
        let mut shot = Shot::of(blob);
        let closed = crate::reference::triangles(&shot);
        shot.player.mouth = 64;
        let open = crate::reference::triangles(&shot);
        shot.player
            .play(Play::new(ClipId(0)).fading(Micros::from_millis(100)));
        let fading = crate::reference::triangles(&shot);
        let furthest = |other: &[[[f64; 3]; 3]]| {
            let pairs = open
                .as_flattened()
                .as_flattened()
                .iter()
                .zip(other.as_flattened().as_flattened());
            pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        assert!(
            furthest(&closed) > 1.0 && furthest(&fading) < 0.3,
            "{}",
            furthest(&fading)
        );
    }
}

#[test]
fn a_clip_can_hide_parts() {
    let mut shot = Shot::of(PLANT);
    shot.player.play(shot.model.find_clip("grow").unwrap());
    let submitted = |shot: &Shot| shot.draw().0.drawn + shot.draw().0.culled;
    let at_first = submitted(&shot);
    shot.player.advance(&shot.model, Micros::from_millis(5000));
    let at_last = submitted(&shot);
    assert!(at_first != at_last && (at_first.max(at_last) as usize) < shot.model.triangle_count());
}

#[test]
fn what_cannot_be_posed_says_why() {
    let error = |blob, scratch: usize, change: fn(&mut Player)| {
        let mut player = Player::new(ClipId(0));
        change(&mut player);
        player
            .posture(&load(blob), &mut [Affine::IDENTITY; 64][..scratch])
            .err()
    };
    assert_eq!(error(FOX, 0, |_| ()), None);
    assert_eq!(
        error(FOX_TRACKS, 3, |_| ()),
        Some(PoseError::ScratchTooShort(load(FOX_TRACKS).scratch_len()))
    );
    assert_eq!(
        error(FOX, 64, |p| p.play(ClipId(9))),
        Some(PoseError::NoSuchClip(ClipId(9)))
    );
    assert_eq!(
        error(FOX, 64, |p| p.play_layer(BoneId(0), ClipId(1))),
        Some(PoseError::NeedsTracks)
    );
    assert_eq!(
        error(FOX_TRACKS, 64, |p| p.play_layer(BoneId(99), ClipId(1))),
        Some(PoseError::NoSuchBone(BoneId(99)))
    );
    assert_eq!(
        error(FOX_PLAIN, 64, |p| p.turn =
            Some((BoneId(0), Rotation::IDENTITY))),
        Some(PoseError::NeedsHierarchy)
    );
}
