//! Levels of detail: choosing one, and that only the picture depends on it.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{
    Affine, BoneId, Camera, DrawError, Figure, LoadError, Micros, Model, Play, Player, Pose,
    Projection, Ray, Renderer, Target,
};

use crate::support::{Blob, Random, Shot, load};

pub const FOX_LODS: &[u8] = hmd8::include_model!("../fixtures/fox-lods.hmd8");

fn walking(model: &Model, millis: u32) -> Player {
    let mut player = Player::new(model.find_clip("walk").unwrap());
    player.advance(model, Micros::from_millis(millis));
    player
}

#[test]
fn a_coarser_level_poses_fewer_bones_and_draws_the_same_outline() {
    let fox = load(FOX_LODS);
    let outline = |level: usize| {
        let mut shot = Shot::of_model(fox.lod(level));
        shot.player = walking(&fox, 300);
        let mut scratch = [Affine::IDENTITY; 64];
        let posture = shot.player.posture(&shot.model, &mut scratch).unwrap();
        let Pose::Tracks { bones, .. } = posture.pose() else {
            panic!("the fixture has tracks");
        };
        let (stats, polygons) = shot.draw();
        let corners = || polygons.iter().flat_map(|polygon| &polygon.corners);
        let ends = [0, 1].map(|axis| {
            let places = || corners().map(|corner| corner[axis]);
            [places().min().unwrap(), places().max().unwrap()]
        });
        (bones.len(), stats.drawn + stats.culled, ends)
    };
    assert_eq!(fox.lod_count(), 3);
    let [fine, middle, coarse] = [0, 1, 2].map(outline);
    assert!(fine.0 >= middle.0 && middle.0 > coarse.0);
    assert!(fine.1 > 2 * middle.1 && middle.1 > 2 * coarse.1);
    let height = fine.2[1][1] - fine.2[1][0];
    for (a, b) in fine.2.as_flattened().iter().zip(middle.2.as_flattened()) {
        assert!((a - b).abs() < height / 8, "{fine:?} {middle:?}");
    }
    assert_eq!(outline(99), coarse);
    assert_eq!(fox.lod(2).lod_count(), 1);
}

#[test]
fn bones_attachments_and_hits_do_not_depend_on_the_level() {
    let (fox, mut random, mut hits) = (load(FOX_LODS), Random(7), 0);
    let mut placement = Placement::at(Vec3::from_ints(5, 0, -3));
    placement.rotation = Rotation::yaw(Angle::from_degrees(25));
    for round in 0..60 {
        let mut player = walking(&fox, 37 * round);
        player.mouth = round as u8;
        if round % 4 == 0 {
            player.play(Play::new(0.into()).fading(Micros::from_millis(200)));
            player.advance(&fox, Micros::from_millis(80));
        }
        let [y, z] = [random.below(50), random.below(30)].map(|inches| inches as i32);
        let ray = Ray::new(
            Vec3::from_ints(99, y, z - 18),
            -Vec3::X,
            Fixed::from_num(200),
        );
        let answers = |level: usize| {
            let (model, mut scratch) = (fox.lod(level), [Affine::IDENTITY; 64]);
            let posture = player.posture(&model, &mut scratch).unwrap();
            let figure = Figure::new(&model, &posture, placement);
            let bones = (0..fox.bone_count()).map(|bone| figure.bone(BoneId::from(bone)));
            let points = (0..fox.attachment_count()).map(|point| figure.attachment(point.into()));
            let step = { player }.advance(&model, Micros::from_millis(400));
            (
                figure.raycast(&ray),
                figure.overlap_sphere(Vec3::from_ints(9, y, z - 18), Fixed::from_num(4)),
                Vec::from_iter(bones.chain(points)),
                (Vec::from_iter(step.events()), step.root_motion()),
            )
        };
        let finest = answers(0);
        hits += usize::from(finest.0.is_some());
        assert_eq!(answers(1), finest);
        assert_eq!(answers(2), finest);
    }
    assert!(hits > 5, "{hits}");
}

#[test]
fn a_posture_serves_its_own_level_and_coarser_ones() {
    let fox = load(FOX_LODS);
    let draw = |posed: usize, drawn: usize| {
        let (shot, mut scratch) = (Shot::of_model(fox), [Affine::IDENTITY; 64]);
        let posture = walking(&fox, 300).posture(&fox.lod(posed), &mut scratch);
        let (mut table, mut packets) = ([0; 256], vec![0; 20_000]);
        let mut target = Target::cleared(&mut table, &mut packets);
        (shot.renderer).draw(
            &fox.lod(drawn),
            &posture.unwrap(),
            &shot.instance,
            &mut target,
        )?;
        Ok(Vec::from_iter(target.packets().map(<[u32]>::to_vec)))
    };
    assert_eq!(draw(0, 2).unwrap(), draw(2, 2).unwrap());
    assert_eq!(draw(2, 0), Err(DrawError::PostureTooCoarse));
}

#[test]
fn the_chosen_level_keeps_the_tolerance_and_does_not_flicker() {
    let fox = load(FOX_LODS);
    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    for (tolerance, scale) in [(2.0, 1.0), (0.5, 1.0), (1.0, 3.0)] {
        renderer.lod_tolerance = Fixed::from_num(tolerance);
        let choose = |inches: i32, previous: usize| {
            let mut placement = Placement::at(Vec3::from_ints(inches, 0, 0));
            placement.scale = Fixed::from_num(scale);
            renderer.choose_lod(&fox, &placement, previous)
        };
        for level in [1, 2] {
            // By similar triangles. The model's centre is within a few inches of its origin's depth.
            let boundary = fox.lod_error(level).to_num::<f64>() * scale * 256.0 / tolerance;
            let kept_from = (0..)
                .find(|&inches| choose(inches, level) == level)
                .unwrap();
            let taken_from = (0..).find(|&inches| choose(inches, 0) == level).unwrap();
            assert!((f64::from(kept_from) - boundary).abs() < 10.0 * scale);
            assert!((f64::from(taken_from - kept_from) - boundary / 7.0).abs() < 2.0);
            for hovering in kept_from..taken_from {
                assert_eq!(
                    [level - 1, level].map(|at| choose(hovering, at)),
                    [level - 1, level]
                );
            }
        }
    }
    renderer.lod_tolerance = Fixed::ZERO;
    let far = Placement::at(Vec3::from_ints(400_000, 0, 0));
    assert_eq!(renderer.choose_lod(&fox, &far, 2), 0);
}

#[test]
fn a_damaged_level_is_refused() {
    let chunk = FOX_LODS.windows(4).rposition(|tag| tag == b"LODS").unwrap();
    let word = |at: usize| u32::from_le_bytes(FOX_LODS[at..at + 4].try_into().unwrap()) as usize;
    let (head, end) = (chunk + 20, chunk + 8 + word(chunk + 4));
    let damage: [(&str, usize, &[u8]); 7] = [
        ("levels", chunk + 8, &[9]),
        ("an error above the next level's", head + 2, &[99]),
        ("materials", head + 8, &[0]),
        ("too few track bones", head + 10, &[1]),
        ("too many", head + 10, &[200]),
        ("a range's bone", head + 20, &[200]),
        ("the last section's end", end - 4, &[0x0E]),
    ];
    for (what, at, bytes) in damage {
        let mut blob = Blob::new(FOX_LODS);
        blob[at..][..bytes.len()].copy_from_slice(bytes);
        let error = Model::from_bytes(&blob).err();
        assert_eq!(error, Some(LoadError::Chunk(*b"LODS")), "{what}");
    }
}

#[test]
fn stripping_keeps_every_level() {
    let mut blob = Blob::new(FOX_LODS);
    let length = hmd8::strip(&mut blob).unwrap();
    let (whole, stripped) = (load(FOX_LODS), load(&blob[..length]));
    assert_eq!(length, whole.resident_bytes());
    let drawn = |model: Model| Shot::of_model(model.lod(2)).draw().0;
    assert_eq!(drawn(stripped), drawn(whole));
}
