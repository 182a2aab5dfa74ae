//! Loading into a split pool, and version 2 packs.

use hmd8::{Aligned, Incoming, Level, ModelId, Pool, PoolError};

use crate::pool::{BUDGET, Upload, alone, ignore, pictures};
use crate::support::Random;

static MEADOW: &[u8] = include_bytes!("../fixtures/meadow-v2.pack");
static DEN: &[u8] = include_bytes!("../fixtures/den-v2.pack");
static MEADOW_V1: &[u8] = include_bytes!("../fixtures/meadow.pack");
static DEN_V1: &[u8] = include_bytes!("../fixtures/den.pack");

/// Loads a pack as from a drive. Returns the level, the sectors that were read, and the uploads.
fn stream(incoming: &mut Incoming, pack: &[u8]) -> Result<(Level, usize, Vec<Upload>), PoolError> {
    let (mut sectors, mut uploads) = (Vec::new(), Vec::new());
    loop {
        let bytes = incoming.wanted().map_or(&[][..], |offset| {
            sectors.push(offset / 2048);
            &pack[offset..pack.len().min((offset + 1).next_multiple_of(2048))]
        });
        let upload = |rect, pixels: &[u8]| uploads.push((rect, pixels.to_vec()));
        if let Some(level) = incoming.step(bytes, upload)? {
            assert!(sectors.is_sorted(), "the drive had to go back");
            sectors.dedup();
            return Ok((level, sectors.len(), uploads));
        }
    }
}

/// Follows docs/format.md, and shares no code with the runtime.
#[test]
fn the_checksums_are_as_the_manual_defines_them() {
    let word = |at: usize| u32::from_le_bytes(DEN[at..at + 4].try_into().unwrap());
    let checksum = |seed: u32, start: usize, length: usize| {
        let words = (start..start + length).step_by(4).map(word);
        words.fold(seed.wrapping_add(start as u32), |h, w| {
            let h = (h ^ w).wrapping_mul(33);
            h ^ (h >> 15)
        })
    };
    assert_eq!((word(4), word(12) as usize), (2, DEN.len()));
    let directory = word(8) as usize;
    assert_eq!(word(20 + directory), checksum(word(16), 20, directory));
    let (mesh, length) = (24 + directory, word(20 + 16 + 8) as usize);
    assert!(DEN[mesh..].starts_with(b"HMD8"));
    assert_eq!(word(mesh + length), checksum(word(mesh - 4), mesh, length));
}

#[test]
fn models_stay_usable_while_either_version_loads() {
    for (meadow_pack, den_pack) in [(MEADOW, DEN), (MEADOW_V1, DEN_V1)] {
        let mut buffer = Aligned([0x5A; BUDGET]);
        let mut pool = Pool::new(&mut buffer.0).unwrap();
        let meadow = pool.load(meadow_pack, ignore).unwrap();
        let before = pictures(&pool, meadow);
        let (resident, mut incoming) = pool.split();
        let fox = resident.model(meadow, ModelId(0)).unwrap();
        let first_vertex = fox.vertex(0);
        let (den, ..) = stream(&mut incoming, den_pack).unwrap();
        assert_eq!(fox.vertex(0), first_vertex);
        let too_new = resident.model(den, ModelId(0));
        assert_eq!(too_new.unwrap_err(), PoolError::Released);
        assert_eq!(pictures(&pool, meadow), before);
        pool.release(meadow);
        let (bytes, expected, _) = alone(den_pack);
        assert_eq!((pool.used(), pictures(&pool, den)), (bytes, expected));
    }
}

#[test]
fn models_are_the_same_however_much_of_the_buffer_is_spare() {
    let (bytes, expected, _) = alone(MEADOW);
    for spare in [0, 4, 800, 1600, 8000] {
        let mut buffer = Aligned([0x5A; 2 * BUDGET]);
        let (lent, after) = buffer.0.split_at_mut(bytes + spare);
        let mut pool = Pool::new(lent).unwrap();
        let meadow = pool.load(MEADOW, ignore).unwrap();
        assert_eq!(pictures(&pool, meadow), expected, "{spare}");
        // This fills the free space, or fails for lack of it.
        _ = pool.feed(&DEN[..DEN.len() / 8], ignore);
        assert_eq!(pictures(&pool, meadow), expected, "{spare}");
        pool.cancel();
        assert_eq!(pictures(&pool, meadow), expected, "{spare}");
        assert!(after.iter().all(|&byte| byte == 0x5A));
    }
}

#[test]
fn what_is_resident_is_not_read_again() {
    for (pack, read_again) in [(DEN, 1), (DEN_V1, DEN_V1.len().div_ceil(2048))] {
        let mut buffer = Aligned([0; BUDGET]);
        let mut pool = Pool::new(&mut buffer.0).unwrap();
        let (first, sectors, uploads) = stream(&mut pool.split().1, pack).unwrap();
        assert_eq!(
            (sectors, uploads),
            (pack.len().div_ceil(2048), alone(pack).2)
        );
        let (second, sectors, uploads) = stream(&mut pool.split().1, pack).unwrap();
        assert_eq!((sectors, uploads), (read_again, Vec::new()));
        pool.release(first);
        assert_eq!(pictures(&pool, second), alone(pack).1);
    }
}

#[test]
fn feeding_and_stepping_may_take_turns_at_any_byte() {
    let (bytes, expected, _) = alone(DEN);
    let mut random = Random(14);
    for longest in [1, 5, 100, 700, 2048, 9000] {
        let mut buffer = Aligned([0x5A; BUDGET]);
        let mut pool = Pool::new(&mut buffer.0).unwrap();
        let meadow = pool.load(MEADOW, ignore).unwrap();
        let release_at = random.below(DEN.len());
        let den = loop {
            let offset = pool.split().1.wanted().unwrap_or(DEN.len());
            if offset >= release_at {
                pool.release(meadow);
            }
            let piece = &DEN[offset..DEN.len().min(offset + 1 + random.below(longest))];
            let loaded = match random.below(2) {
                0 => pool.feed(piece, ignore),
                _ => pool.split().1.step(piece, ignore),
            };
            if let Some(den) = loaded.unwrap() {
                break den;
            }
        };
        pool.release(meadow);
        assert!(pool.used() == bytes && pictures(&pool, den) == expected);
    }
}

#[test]
fn damage_anywhere_is_refused_and_the_load_can_be_tried_again() {
    let (bytes, expected, _) = alone(MEADOW);
    let mut buffer = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let meadow = pool.load(MEADOW, ignore).unwrap();
    for at in (4..600)
        .chain((600..DEN.len()).step_by(211))
        .chain([DEN.len() - 1])
    {
        let mut damaged = DEN.to_vec();
        damaged[at] ^= 1 << (at % 8);
        assert_eq!(
            pool.load(&damaged, ignore),
            Err(PoolError::Damaged),
            "byte {at}"
        );
        assert_eq!(pool.load(&DEN[..at], ignore), Err(PoolError::Truncated));
        assert_eq!(pool.used(), bytes);
    }
    // A drive that delivers a sector of another pack.
    let mut mixed = DEN.to_vec();
    let end = MEADOW.len().min(DEN.len());
    mixed[2048..end].copy_from_slice(&MEADOW[2048..end]);
    assert_eq!(
        stream(&mut pool.split().1, &mixed).unwrap_err(),
        PoolError::Damaged
    );
    assert_eq!((pool.used(), pictures(&pool, meadow)), (bytes, expected));
    assert!(stream(&mut pool.split().1, DEN).is_ok());
}

#[test]
fn a_cancelled_load_frees_what_it_shared_with_a_released_level() {
    let mut buffer = Aligned([0; BUDGET]);
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let meadow = pool.load(MEADOW, ignore).unwrap();
    assert_eq!(pool.feed(&DEN[..2048], ignore), Ok(None));
    pool.release(meadow);
    pool.split().1.cancel();
    let (den, ..) = stream(&mut pool.split().1, DEN).unwrap();
    let (bytes, expected, _) = alone(DEN);
    assert_eq!((pool.used(), pictures(&pool, den)), (bytes, expected));
}
