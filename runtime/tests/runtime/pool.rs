//! The pool, on packs that every later version must load.

use hmd8::{Aligned, ClipId, Instance, Level, ModelId, Player, Pool, PoolError, PoseError};
use hmd8::{Textures, VramRect};

use crate::support::{Polygon, Random, Shot};

static MEADOW: &[u8] = include_bytes!("../fixtures/meadow.pack");
static DEN: &[u8] = include_bytes!("../fixtures/den.pack");
static RIDGE: &[u8] = include_bytes!("../fixtures/ridge.pack");
pub const BUDGET: usize = 57_344;
const FOX: ModelId = ModelId(0);

pub type Upload = (VramRect, Vec<u8>);

pub fn ignore(_: VramRect, _: &[u8]) {}

/// Each model's packets, in every clip that the level holds.
pub fn pictures(pool: &Pool, level: Level) -> Vec<Vec<Polygon>> {
    let mut pictures = Vec::new();
    for (id, _) in pool.models(level) {
        let model = pool.model(level, id).unwrap();
        let mut shot = Shot::of_model(model);
        shot.instance = Instance::new(Textures::POOLED);
        // The den's fox has the second body and skin alone.
        let second = usize::from(!model.holds_skin(0));
        (shot.instance.body, shot.instance.skin) = (Some(model.body_variant(second)), second as u8);
        let clips = (0..model.clip_count()).map(ClipId::from);
        for clip in clips.filter(|&clip| model.clip(clip).is_some()) {
            shot.player = Player::new(clip);
            shot.player.advance(&model, hmd8::Micros::from_millis(230));
            pictures.push(shot.draw().1);
            assert!(pictures.last().unwrap().len() > 20);
        }
    }
    pictures
}

/// A level as it is when loaded alone: its bytes, its pictures and its uploads.
pub fn alone(pack: &[u8]) -> (usize, Vec<Vec<Polygon>>, Vec<Upload>) {
    let (mut buffer, mut uploads) = (Aligned([0xA5; BUDGET]), Vec::new());
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let level = pool.load(pack, |rect, pixels| uploads.push((rect, pixels.to_vec())));
    (pool.used(), pictures(&pool, level.unwrap()), uploads)
}

#[test]
fn the_fixtures_hold_what_their_manifest_asked_for() {
    let mut buffer = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let expected = [
        (MEADOW, "meadow: fox idle walk, plant"),
        (DEN, "den: fox walk attack, cub idle"),
        (RIDGE, "ridge: cub idle walk, plant"),
    ];
    for (pack, expected) in expected {
        pool.clear();
        let level = pool.load(pack, ignore).unwrap();
        let models = pool.models(level).map(|(id, name)| {
            assert_eq!(pool.find_model(level, name), Some(id));
            let model = pool.model(level, id).unwrap();
            let is_held = |clip: &&str| {
                model
                    .find_clip(clip)
                    .and_then(|id| model.clip(id))
                    .is_some()
            };
            let clips = ["idle", "walk", "attack"].into_iter().filter(is_held);
            Vec::from_iter([name].into_iter().chain(clips.filter(|_| name != "plant"))).join(" ")
        });
        let models = Vec::from_iter(models).join(", ");
        assert_eq!(
            format!("{}: {models}", pool.level_name(level).unwrap()),
            expected
        );
        assert!(pictures(&pool, level).len() >= 3);
    }
}

#[test]
fn a_pack_may_come_in_pieces_of_any_size_with_a_release_among_them() {
    let (bytes, expected, uploads) = alone(DEN);
    let mut random = Random(8);
    for longest in [1, 3, 100, 2048, 2048, 9000, 70_000] {
        let mut buffer = Aligned([0x5A; BUDGET]);
        let mut pool = Pool::new(&mut buffer.0).unwrap();
        let meadow = pool.load(MEADOW, ignore).unwrap();
        let (release_at, padded) = (random.below(30_000), [DEN, &[0xFF; 2048]].concat());
        let (mut fed, mut released, mut uploaded) = (0, false, Vec::new());
        let den = loop {
            if fed >= release_at && !std::mem::replace(&mut released, true) {
                pool.release(meadow);
            }
            let piece = &padded[fed..padded.len().min(fed + 1 + random.below(longest))];
            fed += piece.len();
            let upload = |rect, pixels: &[u8]| uploaded.push((rect, pixels.to_vec()));
            if let Some(den) = pool.feed(piece, upload).unwrap() {
                break den;
            }
        };
        pool.release(meadow);
        assert!(pool.used() == bytes && pictures(&pool, den) == expected && uploaded == uploads);
    }
}

#[test]
fn what_two_levels_share_is_held_and_uploaded_once() {
    let mut buffer = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let first = pool.load(MEADOW, ignore).unwrap();
    let once = pool.used();
    let again = pool
        .load(MEADOW, |rect, _| panic!("{rect:?} is there already"))
        .unwrap();
    assert!(pool.used() - once < 600 && once < MEADOW.len() - 10_000);
    pool.release(first);
    assert_eq!(
        (pool.used(), pictures(&pool, again)),
        (once, alone(MEADOW).1)
    );
}

#[test]
fn a_refused_pack_leaves_the_pool_and_its_textures_as_they_were() {
    let (bytes, expected, uploads) = alone(MEADOW);
    let mut buffer = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let meadow = pool.load(MEADOW, ignore).unwrap();
    let mut refusal = |pack: &[u8]| {
        let spare_the_meadow = |rect: VramRect, _: &[u8]| {
            assert!(uploads.iter().all(|(held, _)| !held.overlaps(&rect)));
        };
        let error = pool.load(pack, spare_the_meadow).unwrap_err();
        assert_eq!((pool.used(), pool.peak()), (bytes, bytes));
        error
    };
    // All of the head and the directory, and a spread of the rest.
    for at in (0..600)
        .chain((600..DEN.len()).step_by(211))
        .chain([DEN.len() - 1])
    {
        let mut damaged = DEN.to_vec();
        damaged[at] ^= 1 << (at % 8);
        let error = if at < 4 {
            PoolError::NotAPack
        } else {
            PoolError::Damaged
        };
        assert_eq!(refusal(&damaged), error, "byte {at}");
        assert_eq!(refusal(&DEN[..at]), PoolError::Truncated);
    }
    assert_eq!(pictures(&pool, meadow), expected);

    let mut small = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut small.0[..bytes + 1000]).unwrap();
    let meadow = pool.load(MEADOW, ignore).unwrap();
    let error = pool
        .load(DEN, |rect, _| panic!("{rect:?} was written"))
        .unwrap_err();
    assert!(matches!(error, PoolError::TooLarge { needed, .. } if needed <= BUDGET));
    assert_eq!((pool.used(), pictures(&pool, meadow)), (bytes, expected));
}

#[test]
fn misuse_is_a_clean_failure() {
    let mut buffer = Aligned([0; BUDGET]);
    assert_eq!(
        Pool::new(&mut buffer.0[1..]).unwrap_err(),
        PoolError::Misaligned
    );
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let first = pool.load(MEADOW, ignore).unwrap();
    pool.clear();
    let second = pool.load(MEADOW, ignore).unwrap();
    pool.release(first);
    assert_eq!(pool.model(first, FOX).unwrap_err(), PoolError::Released);
    assert_eq!(
        (pool.level_name(first), pool.models(first).count()),
        (None, 0)
    );
    assert_eq!(
        pool.model(second, ModelId(1)).unwrap_err(),
        PoolError::NoSuchModel(ModelId(1))
    );

    let fox = pool.model(second, FOX).unwrap();
    let attack = fox.find_clip("attack").unwrap();
    assert_eq!(
        Player::new(attack).posture(&fox, &mut []).unwrap_err(),
        PoseError::NoSuchClip(attack)
    );

    assert_eq!(pool.feed(&DEN[..5000], ignore), Ok(None));
    assert_eq!(pool.load(RIDGE, ignore), Err(PoolError::Busy));
    pool.cancel();
    let loads = std::iter::repeat_with(|| pool.load(MEADOW, ignore)).take(Pool::MAX_LEVELS);
    assert_eq!(loads.last(), Some(Err(PoolError::TooManyLevels)));
}
