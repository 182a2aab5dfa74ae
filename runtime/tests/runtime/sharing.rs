//! Clips that one model holds and another plays.

use hmd8::math::Placement;
use hmd8::{Affine, Figure, LoadError, Micros, Model, ModelId, Play, Player, Pool, Textures};

use crate::support::{Blob, FOX_TRACKS, Shot, distance, load};

const FOX: &[u8] = hmd8::include_model!("../fixtures/shared-fox.hmd8");
const CUB: &[u8] = hmd8::include_model!("../fixtures/shared-cub.hmd8");
const PACK: &[u8] = include_bytes!("../fixtures/shared.pack");

/// The left thigh's length and how far its knee is ahead of its hip, in inches.
fn thigh(model: &Model, player: &Player) -> [f64; 2] {
    let mut scratch = [Affine::IDENTITY; 64];
    let posture = player.posture(model, &mut scratch).unwrap();
    let figure = Figure::new(model, &posture, Placement::IDENTITY);
    let at = |name| {
        figure
            .bone(model.find_bone(name).unwrap())
            .unwrap()
            .position
    };
    let (hip, knee) = (at("thigh_l"), at("shin_l"));
    [distance(hip, knee), (knee.x - hip.x).to_num()]
}

/// The sample fox's thigh is 8 inches long, and the cub's half that.
fn assert_walk_alike(fox: &Model, cub: &Model) {
    let mut player = Player::new(fox.find_clip("idle").unwrap());
    player.play(Play::new(cub.find_clip("walk").unwrap()).fading(Micros::from_millis(300)));
    let mut stride = 0.0_f64;
    for level in (0..12).map(|step| step % 2) {
        player.advance(cub, Micros::from_millis(90));
        let [long, short] = [fox, cub].map(|model| thigh(&model.lod(level), &player));
        assert!(
            (long[0] - 8.0).abs() < 0.4 && (short[0] - 4.0).abs() < 0.4,
            "{long:?} {short:?}"
        );
        assert!((long[1] / 2.0 - short[1]).abs() < 0.3);
        stride = stride.max(short[1].abs());
    }
    assert!(stride > 1.0);
}

#[test]
fn a_blob_plays_the_clips_of_another_with_its_own_bone_lengths() {
    let (fox, alone) = (load(FOX), load(CUB));
    let cub = alone.with_clips_of(&fox).unwrap();
    assert!(alone.lacks_shared_clips() && !cub.lacks_shared_clips() && !fox.lacks_shared_clips());
    assert_walk_alike(&fox, &cub);

    // Alone it stands in the first frame, which is all that the original reader sees.
    let first = Player::new(hmd8::ClipId(0));
    assert!((thigh(&alone, &first)[0] - thigh(&cub, &first)[0]).abs() < 0.1);
    assert!(Shot::of_model(alone).draw().0.drawn > 50);
}

#[test]
fn only_the_clips_that_it_was_cooked_for_will_do() {
    let key = FOX.windows(4).rposition(|tag| tag == b"SHAR").unwrap() + 8;
    let mut recooked = Blob::new(FOX);
    recooked[key] ^= 1;
    for owner in [load(FOX_TRACKS), load(CUB), load(&recooked), Model::EMPTY] {
        assert_eq!(
            load(CUB).with_clips_of(&owner).err(),
            Some(LoadError::ClipsNotShared)
        );
    }
    assert!(load(FOX_TRACKS).with_clips_of(&load(FOX)).is_err());
}

#[test]
fn a_pool_holds_shared_clips_and_levels_of_detail() {
    let mut memory = Blob::new(&[0; 32_768]);
    let mut pool = Pool::new(&mut memory).unwrap();
    let level = pool.load(PACK, |_, _| ()).unwrap();
    let [fox, cub] = [0, 1].map(|id| pool.model(level, ModelId(id)).unwrap());
    assert_walk_alike(&fox, &cub);
    assert!(pool.used() < fox.resident_bytes() + cub.resident_bytes());
    let drawn = |level: usize| {
        let mut shot = Shot::of_model(cub.lod(level));
        shot.instance.textures = Textures::POOLED;
        shot.draw().0.drawn
    };
    assert!(drawn(0) > 2 * drawn(1) && drawn(1) > 10);
}
