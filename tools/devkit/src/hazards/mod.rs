//! Finds code in a PS-EXE that works in emulators but goes wrong on a console.

mod decode;
mod mend;
mod program;
mod rules;
#[cfg(test)]
mod tests;

use std::fmt;

pub use mend::{MendError, mend};
use program::Program;

const HEADER_LEN: usize = 2048;
/// The RAM of a development console, which is the most that any has.
const MOST_RAM: usize = 8 << 20;

/// What [`scan`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How many words were recognised as code, and checked.
    pub instructions: usize,
    /// In order of address.
    pub hazards: Vec<Hazard>,
}

/// An instruction that begins a dangerous sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hazard {
    /// Where it is once loaded.
    pub address: u32,
    /// What is wrong.
    pub kind: HazardKind,
}

/// The ways in which a sequence goes wrong. `Display` gives the cause and the remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum HazardKind {
    /// The next instruction reads a register that a load, `mfc0`, `mfc2` or `cfc2` has not yet set.
    StaleLoad,
    /// A GTE command runs within two instructions of a write to a GTE register.
    GteCommandAfterWrite,
    /// MAC0 is read within two instructions of NCLIP.
    EarlyNclipRead,
    /// RTPT's vertices or matrix are overwritten before it has taken them.
    WriteDuringRtpt,
    /// A GTE command is in a branch's delay slot.
    GteCommandInDelaySlot,
    /// A multiplication or division starts within two instructions of `mfhi` or `mflo`.
    MultiplyAfterRead,
    /// A branch is in another's delay slot.
    BranchInDelaySlot,
    /// `sync`, which compiler fences emit.
    Sync,
    /// Another instruction that the R3000 lacks.
    UnknownInstruction,
}

/// The file given to [`scan`] is not a PlayStation executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a PS-EXE: {0}")]
pub struct NotAnExe(&'static str);

/// Checks all the code that can be reached from a PS-EXE's entry point or through a pointer in it.
pub fn scan(exe: &[u8]) -> Result<Report, NotAnExe> {
    let program = trace(exe)?;
    let code = (0..program.is_code.len()).filter(|&index| program.is_code[index]);
    let hazards = code.clone().flat_map(|index| {
        let address = program.address(index);
        rules::check(&program, index).map(move |kind| Hazard { address, kind })
    });
    Ok(Report {
        hazards: hazards.collect(),
        instructions: code.count(),
    })
}

fn trace(exe: &[u8]) -> Result<Program, NotAnExe> {
    if exe.starts_with(b"\x7FELF") {
        return Err(NotAnExe(
            "this is an ELF file; give the .exe that is made from it",
        ));
    }
    let (header, body) = exe
        .split_at_checked(HEADER_LEN)
        .filter(|_| exe.starts_with(b"PS-X EXE"))
        .ok_or(NotAnExe("it has no \"PS-X EXE\" header"))?;
    let header = words(header);
    let (entry, base, len) = (header[4], header[6], header[7] as usize);
    if len > MOST_RAM {
        return Err(NotAnExe("it is larger than a console's memory"));
    }
    let body = body
        .get(..len)
        .ok_or(NotAnExe("it is shorter than its header says"))?;

    if entry.wrapping_sub(base) & 0x1FFF_FFFF >= len as u32 || (entry | base) % 4 != 0 {
        return Err(NotAnExe("its entry point lies outside its code"));
    }
    Ok(Program::trace(&words(body), base, entry))
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect()
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}: {}", self.address, self.kind)
    }
}

impl fmt::Display for HazardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StaleLoad => "the next instruction can read this load's register before it arrives; build with hmd8's mipsel-sony-psx.json, and end assembly that loads with a nop",
            Self::GteCommandAfterWrite => "a GTE command can run before this write lands; put two instructions between them",
            Self::EarlyNclipRead => "MAC0 can be read before NCLIP has set it; put two instructions between them",
            Self::WriteDuringRtpt => "RTPT's input is overwritten before it is taken; leave three instructions before a vertex and four before the matrix",
            Self::GteCommandInDelaySlot => "an interrupt can run a GTE command in a delay slot twice; move it out",
            Self::MultiplyAfterRead => "a mult or div can corrupt this mfhi or mflo; put two instructions between them, as `hmd8 check-exe --mend` does",
            Self::BranchInDelaySlot => "a branch is in another's delay slot; put a nop between them",
            Self::Sync => "the R3000 has no sync; replace the fence with an empty asm! block",
            Self::UnknownInstruction => "the R3000 has no such instruction; build for MIPS I",
        })
    }
}
