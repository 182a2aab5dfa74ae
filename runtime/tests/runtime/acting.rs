//! Morphs that a game sets, and inverse kinematics.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Unit, Vec3};
use hmd8::{
    Affine, BoneId, ClipId, Figure, IkChainId, LoadError, Micros, Model, MorphId, MorphWeight,
    Player, PoseError, Posture, Target, include_model,
};

use crate::support::{Blob, FOX, Random, SLOTS, Shot, distance, floats, load};

static FACE: &[u8] = include_model!("../fixtures/fox-face.hmd8");

fn vertices(model: &Model, posture: &Posture) -> Vec<Option<[i32; 3]>> {
    let mut posed = vec![None; model.vertex_count()];
    model.pose_vertices(posture, model.body_variant(0), &mut posed);
    posed
}

/// Where a chunk's payload starts.
pub fn chunk(blob: &[u8], tag: &[u8; 4]) -> usize {
    let extension = blob.windows(4).position(|word| word == b"HMDX").unwrap();
    extension + 8 + (blob[extension..].windows(4).position(|word| word == tag)).unwrap()
}

#[test]
fn morphing_draws_what_a_mesh_of_that_shape_does() {
    let model = load(FACE);
    let morphs = [1, 2].map(|id| MorphWeight::new(MorphId(id), Unit::ONE));
    // A copy whose stored vertices have those two morphs added, as docs/format.md lays them out.
    let mut moved = Blob::new(FACE);
    let word = |at: usize| i16::from_le_bytes([FACE[at], FACE[at + 1]]);
    let table = chunk(FACE, b"MRPH");
    let items = table + 4 + 4 * word(table) as usize;
    let [start, end] = [0, 2].map(|item| items + word(table + 4 + 4 * item) as usize);
    let xy = hmd8::format::Layout::of(FACE).unwrap().vertices.start;
    let z = xy + 4 * model.vertex_count();
    for record in (start..end).step_by(8) {
        let vertex = word(record) as usize;
        for (axis, at) in [xy + 4 * vertex, xy + 4 * vertex + 2, z + 2 * vertex]
            .into_iter()
            .enumerate()
        {
            let sum = i16::from_le_bytes([moved[at], moved[at + 1]]) + word(record + 2 + 2 * axis);
            moved[at..at + 2].copy_from_slice(&sum.to_le_bytes());
        }
    }

    let packets = |blob: &[u8], morphs: &[MorphWeight], eye: i32| {
        let mut shot = Shot::of(blob);
        (shot.renderer.camera).look_at(Vec3::from_ints(eye, 47, 4), Vec3::from_ints(0, 45, 0));
        let (mut table, mut memory) = ([0; SLOTS], vec![0xDEAD_BEEF; 60_000]);
        let (mut target, mut scratch) = (
            Target::cleared(&mut table, &mut memory),
            [Affine::IDENTITY; 64],
        );
        let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
        (shot.renderer.draw(
            &shot.model,
            &posture.with_morphs(morphs),
            &shot.instance,
            &mut target,
        ))
        .unwrap();
        Vec::from_iter(target.packets().map(<[u32]>::to_vec))
    };
    // The nearer camera cuts through the face.
    for eye in [60, 11] {
        assert!(packets(FACE, &morphs, eye) == packets(&moved, &[], eye));
        assert!(packets(FACE, &morphs, eye) != packets(FACE, &[], eye));
    }
}

#[test]
fn the_mouth_opens_its_morph_unless_the_game_sets_that() {
    let (model, mut scratch) = (load(FACE), [Affine::IDENTITY; 64]);
    let mouth = model.mouth_morph().unwrap();
    assert_eq!(model.morph_name(mouth), Some("mouth"));
    let mut player = Player::new(ClipId(0));
    player.mouth = 32;
    let posture = player.posture(&model, &mut scratch).unwrap();
    let at = |weight: f64| {
        let set = [MorphWeight::new(mouth, Unit::from_num(weight))];
        vertices(&model, &posture.with_morphs(&set))
    };
    assert!(vertices(&model, &posture) == at(0.5));
    assert!(at(0.5) != at(0.0) && at(1.0) == at(3.0));
    assert_eq!(load(FOX).mouth_morph(), None);
}

#[test]
fn blinks_are_short_and_come_about_every_three_seconds() {
    let shut = |millis| MorphWeight::blinking(MorphId(0), Micros::from_millis(millis)).weight;
    let minute = Vec::from_iter((0..59_000).step_by(33).map(shut));
    let blinks = minute
        .split(|&weight| weight == 0)
        .filter(|run| !run.is_empty());
    assert!((15..=22).contains(&blinks.clone().count()));
    assert!(
        blinks
            .clone()
            .all(|run| run.len() <= 8 && run.contains(&Unit::ONE))
    );
}

#[test]
fn a_limb_reaches_its_target_with_its_bones_whole() {
    let (model, mut random) = (load(FACE), Random(18));
    let (mut before, mut after) = ([Affine::IDENTITY; 64], [Affine::IDENTITY; 64]);
    let mut outcomes = [0; 2];
    for round in 0..600 {
        let chain = IkChainId(round % 4);
        let mut player = Player::new(ClipId(round % 3));
        player.advance(&model, Micros(random.bits() % 900_000));
        let mut placement = Placement::at(Vec3::from_ints(500, -20, 70));
        placement.rotation = Rotation::yaw(Angle(random.bits() as u16));
        placement.scale = Fixed::from_num([1.0, 1.0, 1.0, 1.0, 2.5][usize::from(round % 5)]);
        let joints = |posture: &Posture| {
            let figure = Figure::new(&model, posture, placement);
            model
                .ik_chain(chain)
                .unwrap()
                .map(|bone| figure.bone(bone).unwrap())
        };
        let still = player.posture(&model, &mut before).unwrap();
        let [hip, knee, ankle] = joints(&still).map(|joint| joint.position);
        let [x, y, z] =
            [0; 3].map(|_| Fixed::from_bits(random.bits() as i32 >> 16) * placement.scale);
        let target = ankle + Vec3::new(x, y, z) * Fixed::from_num(1 + round % 7 / 6 * 3);

        let mut pose = player.ik_pose(&model, placement, &mut after).unwrap();
        let slack = 0.1 * placement.scale.to_num::<f64>();
        assert!(distance(pose.end(chain).unwrap(), ankle) < slack);
        let reaches = pose.reach(chain, target).unwrap();
        let bent = pose.posture();
        let [new_hip, new_knee, new_ankle] = joints(&bent).map(|joint| joint.position);

        let (upper, lower) = (distance(hip, knee), distance(knee, ankle));
        let apart = distance(hip, target);
        let miss = (apart - upper - lower).max((upper - lower).abs() - apart);
        assert!(
            (distance(new_ankle, target) - miss.max(0.0)).abs() < slack,
            "{round}"
        );
        assert!(miss.abs() < slack || reaches == (miss < 0.0), "{round}");
        assert!(
            new_hip == hip && (distance(hip, new_knee) - upper).abs() < slack,
            "{round}"
        );
        assert!(
            (distance(new_knee, new_ankle) - lower).abs() < slack,
            "{round}"
        );
        assert_eq!(joints(&bent)[2].rotation, joints(&still)[2].rotation);
        outcomes[usize::from(reaches)] += 1;

        // Each bone still holds its children where it did, and no other bone has moved.
        let [old, new] = [&still, &bent].map(|posture| Figure::new(&model, posture, placement));
        let limb = model.ik_chain(chain).unwrap();
        for bone in (0..model.bone_count()).map(BoneId::from) {
            let mut lineage = std::iter::successors(Some(bone), |&bone| model.bone_parent(bone));
            let Some(parent) = model
                .bone_parent(bone)
                .filter(|_| lineage.any(|b| b == limb[0]))
            else {
                assert_eq!(old.bone(bone), new.bone(bone));
                continue;
            };
            let [was, is] = [old, new].map(|figure| {
                let [own, parent] = [bone, parent].map(|bone| figure.bone(bone).unwrap());
                parent.rotation.inverse() * (own.position - parent.position)
            });
            assert!(distance(was, is) < slack, "{round}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_folded_limb_stretches_towards_a_target_at_any_distance() {
    let (model, mut scratch) = (load(FACE), [Affine::IDENTITY; 64]);
    let (chain, player) = (
        model.find_ik_chain("lfoot").unwrap(),
        Player::new(ClipId(0)),
    );
    let still = player.posture(&model, &mut scratch).unwrap();
    let figure = Figure::new(&model, &still, Placement::IDENTITY);
    let joints = model.ik_chain(chain).unwrap();
    let [hip, knee, ankle] = joints.map(|bone| figure.bone(bone).unwrap().position);
    let length = distance(hip, knee) + distance(knee, ankle);
    let direction = Vec3::from_ints(1, -1, 1).normalized();
    for inches in (17..90).chain([1000, 400_000]) {
        let mut pose = (player.ik_pose(&model, Placement::IDENTITY, &mut scratch)).unwrap();
        assert_eq!(pose.reach(chain, hip + Vec3::from_ints(2, -2, 2)), Ok(true));
        let target = hip + direction * Fixed::from_num(inches);
        assert_eq!(pose.reach(chain, target), Ok(false), "{inches}");
        let stretched = hip + direction * Fixed::from_num(length);
        assert!(
            distance(pose.end(chain).unwrap(), stretched) < 0.1,
            "{inches}"
        );
    }
}

#[test]
fn a_lifted_foot_bends_the_knee_forwards_and_turns_with_a_slope() {
    let (model, mut scratch) = (load(FACE), [Affine::IDENTITY; 64]);
    let chain = model.find_ik_chain("lfoot").unwrap();
    let [_, shin, foot] = model.ik_chain(chain).unwrap();
    assert_eq!(model.bone_name(shin), Some("shin_l"));
    let (player, mut placement) = (Player::new(ClipId(0)), Placement::IDENTITY);
    placement.rotation = Rotation::yaw(Angle::from_degrees(90));
    let still = player.posture(&model, &mut scratch).unwrap();
    let level = Figure::new(&model, &still, placement).bone(foot).unwrap();

    let mut pose = player.ik_pose(&model, placement, &mut scratch).unwrap();
    // Straightened first, so that only the file can say which way the knee goes.
    assert_eq!(
        pose.reach(chain, level.position - Vec3::from_ints(0, 50, 0)),
        Ok(false)
    );
    assert_eq!(
        pose.reach(chain, level.position + Vec3::from_ints(0, 6, 0)),
        Ok(true)
    );
    let slope = Rotation::roll(Angle::from_degrees(20));
    pose.turn_end(chain, slope).unwrap();
    let missing = IkChainId(4);
    assert_eq!(pose.end(missing), Err(PoseError::NoSuchIkChain(missing)));
    let bent = pose.posture();
    let figure = Figure::new(&model, &bent, placement);
    // Turned a quarter to its left, the model faces -Z.
    assert!(floats(figure.bone(shin).unwrap().position)[2] < -5.0);
    let [found, wanted] = [figure.bone(foot).unwrap().rotation, slope * level.rotation];
    let apart = found
        .to_q12()
        .concat()
        .into_iter()
        .zip(wanted.to_q12().concat());
    assert!(apart.into_iter().all(|(a, b)| (a - b).abs() < 8));
}

#[test]
fn damaged_controls_are_refused() {
    for (tag, at) in [(b"TALK", 0), (b"IKCH", 1), (b"IKCH", 7)] {
        let mut blob = Blob::new(FACE);
        blob[chunk(FACE, tag) + at] = 99;
        assert_eq!(
            Model::from_bytes(&blob).unwrap_err(),
            LoadError::Chunk(*tag)
        );
    }
}
