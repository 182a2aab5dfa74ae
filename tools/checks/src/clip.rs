//! Which clip to show.

use hmd8::{ClipId, Model};

/// A walk shows a character best, and failing that anything that moves.
pub fn opening_clip(model: &Model) -> ClipId {
    let rank = |&clip: &ClipId| {
        let name = model.clip_name(clip).unwrap_or("").as_bytes();
        let starts = |word: &[u8]| {
            name.get(..word.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let is_still = model
            .clip(clip)
            .is_none_or(|clip| clip.duration().0 < 100_000);
        let word = [&b"walk"[..], b"run", b"idle", b""]
            .into_iter()
            .position(starts);
        (is_still, word, name.len())
    };
    (0..model.clip_count())
        .map(ClipId::from)
        .filter(|&clip| model.clip(clip).is_some())
        .min_by_key(rank)
        .unwrap_or_default()
}
