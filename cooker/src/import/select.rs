//! Finds clips and bones by name.

use std::collections::HashSet;
use std::path::Path;

use super::details::ClipSummary;
use super::error::{ImportError, ImportErrorKind, Result};
use super::limits;
use super::options::ImportOptions;
use crate::message;
use crate::scene::Bone;

/// The indices of the clips to decode, in the order asked for.
pub fn clips(
    known: &[ClipSummary],
    bones: usize,
    options: &ImportOptions,
    path: &Path,
) -> Result<Vec<usize>> {
    limits::CLIPS.check(known.len(), path)?;
    let chosen = if options.no_clips {
        Vec::new()
    } else if options.clips.is_empty() {
        (0..known.len()).collect()
    } else {
        matching(known, &options.clips, path)?
    };
    check_frames(chosen.iter().map(|&index| &known[index]), bones, path)?;
    Ok(chosen)
}

/// Refuses clips that would take too long to decode.
pub fn check_frames<'a>(
    clips: impl Iterator<Item = &'a ClipSummary>,
    bones: usize,
    path: &Path,
) -> Result<()> {
    let frames = clips.map(|clip| limits::FRAMES.check(clip.frames, path));
    let frames = limits::ALL_FRAMES.check(frames.sum::<Result<_>>()?, path)?;
    limits::PLACINGS
        .check(frames.saturating_mul(bones), path)
        .map(drop)
}

/// The bone that an option names. Case and a prefix such as `mixamorig:` may differ.
pub fn bone(bones: &[Bone], wanted: &str, path: &Path) -> Result<usize> {
    let names = || bones.iter().map(|bone| bone.name.as_str());
    let lower = wanted.to_lowercase();
    (names().position(|name| name == wanted))
        .or_else(|| names().position(|name| name.to_lowercase() == lower))
        .or_else(|| names().position(|name| name.to_lowercase().rsplit(':').next() == Some(&lower)))
        .ok_or_else(|| ImportError::bad_option(path, message::not_found("bone", wanted, names())))
}

/// The clips that the patterns name. It is an error for a pattern to name none.
pub fn matching(known: &[ClipSummary], patterns: &[String], path: &Path) -> Result<Vec<usize>> {
    let names = || known.iter().map(|clip| clip.name.as_str());
    let mut seen = HashSet::new();
    let mut chosen = Vec::new();
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let found: Vec<usize> = match names().position(|name| name == pattern) {
            Some(exact) => vec![exact],
            None => (0..known.len())
                .filter(|&index| matches(pattern, &known[index].name))
                .collect(),
        };
        if found.is_empty() {
            return Err(ImportError::new(
                ImportErrorKind::BadOption,
                path,
                message::not_found("clip", pattern, names()),
            ));
        }
        chosen.extend(found.into_iter().filter(|&index| seen.insert(index)));
    }
    Ok(chosen)
}

/// Numbers clips that have no name or share one, so that each can be asked for.
pub fn name_apart(clips: &mut [ClipSummary]) {
    let mut taken = HashSet::new();
    for (index, clip) in clips.iter_mut().enumerate() {
        if clip.name.is_empty() {
            clip.name = format!("clip_{index}");
        }
        while !taken.insert(clip.name.clone()) {
            clip.name = format!("{}_{index}", clip.name);
        }
    }
}

/// Compares without regard to case; `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    let tail = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    tail.is_some_and(|tail| tail.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["WALK_ALL", "walk*", "*all", "w*k*l", "*", "walk_all*"] {
            assert!(matches(pattern, "Walk_all"), "{pattern}");
        }
        for pattern in ["walk", "all*", "*walk", "walk_a*all", ""] {
            assert!(!matches(pattern, "Walk_all"), "{pattern}");
        }
    }
}
