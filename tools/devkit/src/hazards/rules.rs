//! The sequences of instructions that go wrong.

use super::HazardKind;
use super::decode::{Effect, Flow, Instruction};
use super::program::Program;

const RTPT: u8 = 0x30;
const NCLIP: u8 = 0x06;
const MAC0: u8 = 24;

/// The hazards that begin at one instruction.
pub fn check(program: &Program, index: usize) -> impl Iterator<Item = HazardKind> {
    let instruction = program.instructions[index];
    let branch = program.branch_before(index);
    let within =
        |steps, offends: &dyn Fn(Instruction) -> bool| follows(program, index, steps, offends);
    let writes = |registers: std::ops::Range<u8>| move |later: Instruction| matches!(later.effect, Effect::GteWrite { register } if registers.contains(&register));

    let stale_load = instruction.late_register().is_some_and(|register| {
        // Nothing is known of what runs after a jump through a register.
        let unknown_next =
            branch.is_some_and(|branch| matches!(branch.flow, Flow::JumpVia(_) | Flow::CallVia));
        unknown_next || within(1, &|later| later.reads >> register & 1 != 0)
    });
    let of_effect = match instruction.effect {
        Effect::GteWrite { .. }
            if within(2, &|later| matches!(later.effect, Effect::GteCommand(_))) =>
        {
            Some(HazardKind::GteCommandAfterWrite)
        }
        Effect::GteCommand(_) if branch.is_some() => Some(HazardKind::GteCommandInDelaySlot),
        Effect::GteCommand(NCLIP)
            if within(2, &|later| {
                matches!(later.effect, Effect::GteRead { register: MAC0, .. })
            }) =>
        {
            Some(HazardKind::EarlyNclipRead)
        }
        Effect::GteCommand(RTPT) if within(3, &writes(0..6)) || within(4, &writes(32..40)) => {
            Some(HazardKind::WriteDuringRtpt)
        }
        Effect::ReadHiLo if within(2, &|later| later.effect == Effect::Multiply) => {
            Some(HazardKind::MultiplyAfterRead)
        }
        Effect::Sync => Some(HazardKind::Sync),
        Effect::Unknown => Some(HazardKind::UnknownInstruction),
        _ if branch.is_some() && instruction.has_delay_slot() => {
            Some(HazardKind::BranchInDelaySlot)
        }
        _ => None,
    };
    stale_load
        .then_some(HazardKind::StaleLoad)
        .into_iter()
        .chain(of_effect)
}

/// Whether an offending instruction can be among the next `steps` that run.
fn follows(
    program: &Program,
    index: usize,
    steps: usize,
    offends: &dyn Fn(Instruction) -> bool,
) -> bool {
    let is_busy = matches!(program.instructions[index].effect, Effect::GteCommand(_));
    let mut front = vec![index];
    for _ in 0..steps {
        front = front
            .into_iter()
            .flat_map(|index| program.after(index))
            .collect();
        front.sort_unstable();
        front.dedup();
        if front
            .iter()
            .any(|&later| offends(program.instructions[later]))
        {
            return true;
        }
        // The CPU waits for a command to end before it reads the GTE or starts another.
        front.retain(|&later| {
            !(is_busy
                && matches!(
                    program.instructions[later].effect,
                    Effect::GteRead { .. } | Effect::GteCommand(_)
                ))
        });
    }
    false
}
