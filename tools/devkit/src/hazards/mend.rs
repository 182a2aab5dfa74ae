//! Parts a multiplication from the `mfhi` or `mflo` before it, in a linked executable.
//!
//! No LLVM does all of that itself: 19 never does, and later ones forget `multu`. Linked code has no
//! room for a `nop`, so two instructions move out to a detour that has.

use std::collections::BTreeSet;

use super::decode::{Effect, Flow};
use super::program::Program;
use super::{HEADER_LEN, HazardKind, NotAnExe, rules, trace, words};

/// What `hmd8::mend_space!` starts with. Its size in bytes follows, and then the space.
pub(super) const MARKER: [u32; 2] = [u32::from_le_bytes(*b"HMD8"), u32::from_le_bytes(*b"MEND")];
const NOP: u32 = 0;
/// The top 11 bits of the instruction.
const MFC0: u32 = 0x200;
const DETOUR_WORDS: usize = 6;

/// Why [`mend`] changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "PatchError")]
pub enum MendError {
    /// The file is no executable.
    #[error(transparent)]
    NotAnExe(#[from] NotAnExe),
    /// The program must reserve this many bytes.
    #[error("patching needs {0} bytes; reserve them in the program with hmd8::mend_space!({0})")]
    NoSpace(usize),
}

/// Patches a PS-EXE in place so that no multiplication follows `mflo` or `mfhi` too closely.
///
/// It removes each [`HazardKind::MultiplyAfterRead`] that it can, and each [`HazardKind::StaleLoad`]
/// of an `mfc0`. It returns how many instructions that added. Scan again for what is left.
///
/// # Errors
/// If the program has not reserved enough space with `hmd8::mend_space!`.
#[doc(alias = "patch")]
pub fn mend(exe: &mut [u8]) -> Result<usize, MendError> {
    let program = trace(exe)?;
    let body = &mut exe[HEADER_LEN..][..4 * program.instructions.len()];
    let mut code = words(body);
    let pairs = pairs_to_move(&program, &code);
    let needed = pairs.len() * DETOUR_WORDS;
    if needed == 0 {
        return Ok(0);
    }
    let space = free_space(&code).filter(|space| space.len() >= needed);
    let space = space.ok_or(MendError::NoSpace(4 * needed))?;

    let jump = |index: usize| 0x0800_0000 | (program.address(index) & 0x0FFF_FFFF) >> 2;
    for (first, detour) in pairs.into_iter().zip(space.step_by(DETOUR_WORDS)) {
        let moved = [code[first], NOP, NOP, code[first + 1], jump(first + 2), NOP];
        code[detour..][..DETOUR_WORDS].copy_from_slice(&moved);
        code[first..][..2].copy_from_slice(&[jump(detour), NOP]);
    }
    for (bytes, word) in body.chunks_exact_mut(4).zip(code) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    Ok(needed)
}

/// The reserved words that no earlier mending has used.
fn free_space(code: &[u32]) -> Option<std::ops::Range<usize>> {
    let start = code.windows(3).position(|words| words[..2] == MARKER)? + 3;
    let space = code.get(start..)?.get(..code[start - 1] as usize / 4)?;
    let used = space
        .iter()
        .rposition(|&word| word != 0)
        .map_or(0, |last| last + 2);
    Some(start + used..start + space.len())
}

/// The first of each pair of instructions to move. A detour delays what comes before, between and
/// after its pair, so any pair will do that holds the read or the multiplication.
fn pairs_to_move(program: &Program, code: &[u32]) -> BTreeSet<usize> {
    let all = || (0..code.len()).filter(|&index| program.is_code[index]);
    let branches = all().filter_map(|index| match program.instructions[index].flow {
        Flow::Branch(target) | Flow::Jump(target) | Flow::Call(target) => Some(target),
        _ => None,
    });
    // Any word might be an entry of a jump table, if it is an address in the program's own segment.
    // Those of the other segments, such as 0x00040404, are common among pixels.
    let is_address = |word: &u32| word >> 29 == program.address(0) >> 29;
    let targets: BTreeSet<usize> = branches
        .chain(code.iter().copied().filter(is_address))
        .filter_map(|to| program.index(to))
        .collect();
    let is_plain = |index: usize| {
        program.is_code.get(index) == Some(&true)
            && program.instructions[index].flow == Flow::Next
            && program.branch_before(index).is_none()
    };

    let mut pairs = BTreeSet::new();
    let mut delay = |index: usize| {
        let holding = [index.wrapping_sub(1), index];
        if holding.iter().any(|first| pairs.contains(first)) {
            return true;
        }
        let free = holding.into_iter().find(|&first| {
            is_plain(first)
                && is_plain(first + 1)
                && !targets.contains(&(first + 1))
                && pairs
                    .range(first.saturating_sub(1)..=first + 1)
                    .next()
                    .is_none()
        });
        free.is_some_and(|first| pairs.insert(first))
    };
    for read in
        all().filter(|&i| rules::check(program, i).any(|k| k == HazardKind::MultiplyAfterRead))
    {
        let next = program.after(read);
        let soon = next
            .iter()
            .flat_map(|&index| program.after(index))
            .chain(next.iter().copied());
        let multiplies =
            soon.filter(|&index| program.instructions[index].effect == Effect::Multiply);
        // Delaying the multiplication serves every read that comes before it.
        if multiplies.filter(|&multiply| !delay(multiply)).count() > 0 {
            delay(read);
        }
    }
    // Inline assembly often ends with `mfc0`, as in the `psx` crate's panic handler.
    let is_stale = |index| rules::check(program, index).any(|kind| kind == HazardKind::StaleLoad);
    for read in all().filter(|&index| code[index] >> 21 == MFC0 && is_stale(index)) {
        delay(read);
    }
    pairs
}
