//! Fuzzes the pool with packs that arrive in pieces, while it may hold another level.

use std::sync::LazyLock;

use hmd8::format::pack::{Checksum, Directory, PackHead, WordSum};
use hmd8::{Level, Pool, VramRect};
use hmd8_samples::damage::Random;

use crate::{Choices, draw, manifest};

pub const POOL_WORDS: usize = 1 << 14;

static PACKS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let cooked = manifest::cook(manifest::MANIFEST.as_bytes()).unwrap();
    cooked.packs.into_iter().map(|pack| pack.bytes).collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    // Two models with levels of detail, of which one plays the other's clips.
    let shared = include_bytes!("../../../runtime/tests/fixtures/shared.pack");
    [&PACKS[..], &[shared.to_vec()]].concat()
}

/// With its checksums made right, so that damage gets past them.
pub fn repaired(pack: &[u8]) -> Vec<u8> {
    let mut pack = pack.to_vec();
    if let Some(&[_, _, _, _, version, _, _, _, a, b, c, d]) = pack.first_chunk() {
        let directory_bytes = u32::from_le_bytes([a, b, c, d]) as usize;
        match version {
            1 => repair_version_1(&mut pack, directory_bytes),
            _ => drop(repair_version_2(&mut pack, directory_bytes)),
        }
    }
    pack
}

fn repair_version_1(pack: &mut [u8], directory_bytes: usize) {
    let (head, mut checksum) = (size_of::<PackHead>(), Checksum::new());
    let directory_end = head + 4 + directory_bytes;
    for stretch in [
        0..head,
        head + 4..directory_end,
        directory_end + 4..pack.len() - 4,
    ] {
        if stretch.start <= stretch.end && stretch.end + 4 <= pack.len() {
            checksum.add(&pack[stretch.clone()]);
            pack[stretch.end..][..4].copy_from_slice(&checksum.bytes());
        }
    }
}

/// It stops where the pack does.
fn repair_version_2(pack: &mut [u8], directory_bytes: usize) -> Option<()> {
    let (head, mut checksum) = (size_of::<PackHead>(), Checksum::new());
    checksum.add(pack.get(..head)?);
    pack.get_mut(head..head + 4)?
        .copy_from_slice(&checksum.bytes());
    let mut offset = head + 4;
    let directory = pack.get(offset..)?.get(..directory_bytes)?;
    let directory: Vec<u32> = (directory
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes))
    .collect();
    let mut repair = |length: usize, seed| {
        let (item, stored) = pack.get_mut(offset..)?.split_at_mut_checked(length)?;
        let mut sum = WordSum::new(seed, offset);
        sum.add_bytes(item);
        *stored.first_chunk_mut()? = sum.0.to_le_bytes();
        offset += length + 4;
        Some(sum.0)
    };
    let seed = repair(directory_bytes, u32::from_le_bytes(checksum.bytes()))?;
    let mut lengths = Directory::parse(bytemuck::cast_slice(&directory))?.stored_lengths();
    lengths.try_for_each(|length| repair(length, seed).map(drop))
}

/// Whether the pack is refused or not, the resident level must be left as it was.
pub fn load(choices: Choices, file: &[u8]) -> bool {
    let random = &mut Random(u16::from_le_bytes(choices).into());
    let has = |bit: u8| choices[1] >> bit & 1 != 0;
    let pack = if has(0) && has(1) && has(2) {
        file.to_vec()
    } else {
        repaired(file)
    };
    let mut memory = vec![random.bits(); if has(3) && has(4) { 1024 } else { POOL_WORDS }];
    let mut pool = Pool::new(bytemuck::cast_slice_mut(&mut memory)).unwrap();

    let mut in_use = Vec::new();
    let resident = has(5).then(|| {
        pool.load(&PACKS[random.below(PACKS.len())], |rect, _| {
            in_use.push(rect)
        })
    });
    let mut resident = resident.and_then(Result::ok);
    let drawn = |pool: &Pool, level: Option<Level>| {
        level.map(|level| draw_level(pool, level, &mut Random(0)))
    };
    let (mut used, mut before) = (pool.used(), drawn(&pool, resident));

    let (mut fed, mut offset, skips_resident) = (Ok(None), Some(0), choices[0] & 1 != 0);
    while fed == Ok(None) && offset.is_none_or(|offset| offset < pack.len()) {
        let rest = &pack[offset.unwrap_or(0)..];
        let piece = &rest[..rest.len().min(random.pick(&[1, 7, 100, 2048]))];
        let upload = |rect, pixels: &[u8]| check_upload(rect, pixels, &in_use);
        if skips_resident {
            let (_, mut incoming) = pool.split();
            fed = incoming.step(piece, upload);
            offset = incoming.wanted();
        } else {
            fed = pool.feed(piece, upload);
            offset = offset.map(|offset| offset + piece.len());
        }
        if has(6)
            && random.below(4) == 0
            && let Some(level) = resident.take()
        {
            pool.release(level);
            (used, before, in_use) = (0, None, Vec::new());
        }
    }
    pool.cancel();
    assert_eq!(drawn(&pool, resident), before);
    let Ok(Some(level)) = fed else {
        assert_eq!(pool.used(), used);
        return false;
    };
    let beside = drawn(&pool, Some(level));
    resident.into_iter().for_each(|level| pool.release(level));
    assert_eq!(drawn(&pool, Some(level)), beside);
    draw_level(&pool, level, random);
    pool.release(level);
    assert_eq!(pool.used(), 0);
    true
}

fn check_upload(rect: VramRect, pixels: &[u8], in_use: &[VramRect]) {
    let spans = |r: &VramRect| [(r.x, r.x + r.width), (r.y, r.y + r.height)];
    let [(_, right), (_, bottom)] = spans(&rect);
    assert!(right <= 1024 && bottom <= 512, "{rect:?}");
    assert_eq!(
        pixels.len(),
        2 * usize::from(rect.width) * usize::from(rect.height)
    );
    for held in in_use {
        let mut axes = spans(held).into_iter().zip(spans(&rect));
        assert!(
            axes.any(|(a, b)| a.1.min(b.1) <= a.0.max(b.0)),
            "{rect:?} over {held:?}"
        );
    }
}

/// The triangles that were drawn of each model.
pub fn draw_level(pool: &Pool, level: Level, random: &mut Random) -> Vec<u32> {
    let models = pool.models(level).take(8);
    let models = models.map(|(id, _)| pool.model(level, id).unwrap());
    models
        .map(|model| draw::exercise(model, random, 0))
        .collect()
}
