//! Each hazard, and its cure, in programs assembled by hand.

use super::HazardKind::*;
use super::*;

const BASE: u32 = 0x8001_0000;
const NOP: u32 = 0;
const RETURN: u32 = 0x03E0_0008;
const LW_T0: u32 = 0x8C88_0000; // lw t0, 0(a0)
const LWL_T0: u32 = 0x8888_0003;
const LWR_T0: u32 = 0x9888_0000;
const USE_T0: u32 = 0x0100_1021; // addu v0, t0, zero
const USE_T1: u32 = 0x0120_1021;
const STORE_T0: u32 = 0xAC88_0000;
const MFC0_T0: u32 = 0x4008_6000;
const MFC2_T0_MAC0: u32 = 0x4808_C000;
const CFC2_T0: u32 = 0x4848_F800;
const SWC2_MAC0: u32 = 0xE898_0000;
const MTC2_VXY0: u32 = 0x4889_0000;
const LWC2_VZ2: u32 = 0xC885_0000;
const CTC2_R11: u32 = 0x48C9_0000;
const RTPT: u32 = 0x4A28_0030;
const NCLIP: u32 = 0x4B40_0006;
const MFLO: u32 = 0x0000_1012;
const MULT: u32 = 0x0085_0018;
const DIVU: u32 = 0x0085_001B;

/// `bnez a0` to so many instructions after its delay slot.
const fn branch(by: i16) -> u32 {
    0x1480_0000 | by as u16 as u32
}

const fn call(index: u32) -> u32 {
    0x0C00_0000 | (BASE & 0x0FFF_FFFF) >> 2 | index
}

fn exe(words: &[u32]) -> Vec<u8> {
    let mut bytes = b"PS-X EXE".to_vec();
    bytes.extend(
        [0, 0, BASE, 0, BASE, words.len() as u32 * 4]
            .iter()
            .flat_map(|word| word.to_le_bytes()),
    );
    bytes.resize(HEADER_LEN, 0);
    bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    bytes
}

/// The hazards of some code that a return is added to, by index.
fn found(code: &[u32]) -> Vec<(u32, HazardKind)> {
    let report = scan(&exe(&[code, &[RETURN, NOP]].concat())).unwrap();
    report
        .hazards
        .iter()
        .map(|hazard| ((hazard.address - BASE) / 4, hazard.kind))
        .collect()
}

#[test]
fn each_pair_is_caught_until_enough_lies_between() {
    let pairs = [
        (LW_T0, USE_T0, 1, StaleLoad),
        (LW_T0, STORE_T0, 1, StaleLoad),
        (LWR_T0, USE_T0, 1, StaleLoad),
        (MFC0_T0, USE_T0, 1, StaleLoad),
        (MFC2_T0_MAC0, USE_T0, 1, StaleLoad),
        (CFC2_T0, USE_T0, 1, StaleLoad),
        (MTC2_VXY0, RTPT, 2, GteCommandAfterWrite),
        (LWC2_VZ2, RTPT, 2, GteCommandAfterWrite),
        (CTC2_R11, NCLIP, 2, GteCommandAfterWrite),
        (NCLIP, MFC2_T0_MAC0, 2, EarlyNclipRead),
        (NCLIP, SWC2_MAC0, 2, EarlyNclipRead),
        (RTPT, MTC2_VXY0, 3, WriteDuringRtpt),
        (RTPT, LWC2_VZ2, 3, WriteDuringRtpt),
        (RTPT, CTC2_R11, 4, WriteDuringRtpt),
        (MFLO, MULT, 2, MultiplyAfterRead),
        (MFLO, DIVU, 2, MultiplyAfterRead),
    ];
    for (first, second, needed, kind) in pairs {
        for gap in 0..=needed {
            let expected = if gap < needed {
                vec![(0, kind)]
            } else {
                vec![]
            };
            assert_eq!(
                found(&[&[first], &vec![NOP; gap][..], &[second]].concat()),
                expected,
                "{first:08x}, {gap} nops, {second:08x}"
            );
        }
    }
}

#[test]
fn single_instructions_are_caught() {
    assert_eq!(found(&[NOP, 0x0000_000F]), [(1, Sync)]);
    assert_eq!(found(&[0x7085_1002]), [(0, UnknownInstruction)]);
    assert_eq!(found(&[branch(1), RTPT]), [(1, GteCommandInDelaySlot)]);
    assert_eq!(
        found(&[branch(2), branch(1), NOP]),
        [(1, BranchInDelaySlot)]
    );
}

#[test]
fn harmless_neighbours_pass() {
    assert_eq!(found(&[LW_T0, USE_T1]), []);
    assert_eq!(found(&[LWL_T0, LWR_T0, NOP, USE_T0]), []);
    assert_eq!(found(&[RTPT, SWC2_MAC0, MTC2_VXY0]), []);
}

#[test]
fn a_delay_slot_leads_to_the_target_and_onwards() {
    assert_eq!(found(&[branch(2), LW_T0, NOP, USE_T0]), [(1, StaleLoad)]);
    assert_eq!(found(&[branch(2), LW_T0, USE_T0, NOP]), [(1, StaleLoad)]);
    assert_eq!(
        found(&[RTPT, NOP, NOP, NOP, branch(-5), MTC2_VXY0]),
        [(5, GteCommandAfterWrite)]
    );
    assert_eq!(
        found(&[call(4), LW_T0, RETURN, NOP, USE_T0]),
        [(1, StaleLoad)]
    );
    assert_eq!(found(&[RETURN, LW_T0]), [(1, StaleLoad)]);
    // An unconditional branch never falls through.
    assert_eq!(found(&[0x1000_0002, LW_T0, USE_T0, NOP]), []);
}

#[test]
fn a_return_leads_to_its_callers() {
    assert_eq!(
        found(&[call(5), NOP, MULT, RETURN, NOP, RETURN, MFLO]),
        [(6, MultiplyAfterRead)]
    );
}

#[test]
fn functions_that_only_a_pointer_leads_to_are_scanned() {
    assert_eq!(
        found(&[RETURN, NOP, BASE + 12, LW_T0, USE_T0]),
        [(3, StaleLoad)]
    );
    // lui t9, 0x8001; addiu t9, t9, 16
    assert_eq!(
        found(&[0x3C19_8001, 0x2739_0010, RETURN, NOP, LW_T0, USE_T0]),
        [(4, StaleLoad)]
    );
}

#[test]
fn data_is_not_taken_for_code() {
    // Nothing leads to it; a pointer does; a call that never returns does.
    assert_eq!(found(&[RETURN, NOP, LW_T0, USE_T0]), []);
    assert_eq!(
        found(&[RETURN, NOP, BASE + 12, LW_T0, USE_T0, u32::MAX]),
        []
    );
    assert_eq!(found(&[NOP, call(0), NOP, LW_T0, USE_T0, u32::MAX]), []);

    // Noise, and the small numbers that models are made of, with a pointer to every other word.
    let mut state = 1_u32;
    for mask in [u32::MAX, 0x1FFF_1FFF, 0x003F_003F] {
        let mut words = vec![RETURN, NOP];
        words.extend((0..20_000).map(|_| {
            state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            (state ^ state >> 15)
                .wrapping_mul(277_803_737)
                .rotate_left(11)
                & mask
        }));
        words.extend((0..10_000).map(|index| BASE + index * 8));
        assert_eq!(scan(&exe(&words)).unwrap().hazards, [], "{mask:08x}");
    }
}

#[test]
fn other_files_are_refused() {
    let good = exe(&[RETURN, NOP]);
    assert_eq!(scan(&good).unwrap().instructions, 2);
    for len in [0, 8, HEADER_LEN, good.len() - 1] {
        assert!(scan(&good[..len]).is_err());
    }
    let mut stray_entry = good;
    stray_entry[18] = 9;
    assert!(scan(&stray_entry).is_err());
}

/// Some code, a return, and `space` reserved words.
fn with_space(code: &[u32], space: usize) -> Vec<u8> {
    let marker = [*b"HMD8", *b"MEND"].map(u32::from_le_bytes);
    exe(&[
        code,
        &[RETURN, NOP],
        &marker,
        &[4 * space as u32],
        &vec![0; space],
    ]
    .concat())
}

/// The instructions that straight-line code runs, less its jumps and nops.
fn executed(exe: &[u8]) -> Vec<u32> {
    let code = words(&exe[HEADER_LEN..]);
    let (mut at, mut run) = (0, Vec::new());
    while code[at] != RETURN {
        if code[at] >> 26 == 2 {
            run.push(code[at + 1]);
            at = (code[at] - (call(0) ^ 0x0400_0000)) as usize;
        } else {
            run.push(code[at]);
            at += 1;
        }
    }
    run.retain(|&word| word != NOP);
    run
}

#[test]
fn mending_keeps_the_instructions_and_their_order() {
    let code = [MULT, MFLO, DIVU, MFLO, USE_T1, MULT, MFLO, MULT, MFLO];
    let mut mended = with_space(&code, 18);
    assert_eq!(scan(&mended).unwrap().hazards.len(), 3);
    assert_eq!(mend(&mut mended), Ok(18));
    assert_eq!(scan(&mended).unwrap().hazards, []);
    assert_eq!(executed(&mended), code);
    assert_eq!(mend(&mut mended), Ok(0));
}

#[test]
fn mending_works_round_delay_slots_and_branch_targets() {
    let cases: [&[u32]; 3] = [
        &[USE_T1, MFLO, branch(1), MULT],
        &[branch(2), MFLO, NOP, MULT, USE_T1],
        &[branch(2), NOP, MFLO, MULT, USE_T1],
    ];
    for code in cases {
        let mut mended = with_space(code, 12);
        assert_ne!(scan(&mended).unwrap().hazards, []);
        mend(&mut mended).unwrap();
        assert_eq!(scan(&mended).unwrap().hazards, [], "{code:08x?}");
    }
    // The branch must still find the multiplication, or the way to it, where it was.
    let mut mended = with_space(cases[2], 12);
    mend(&mut mended).unwrap();
    assert_eq!(words(&mended[HEADER_LEN..])[..3], cases[2][..3]);
}

#[test]
fn data_that_looks_like_a_mirrored_address_does_not_stop_mending() {
    let mut mended = with_space(&[MFLO, MULT, USE_T1], 6);
    let pixels = [4, 8].map(|offset| (BASE & 0x1FFF_FFFF) + offset);
    mended.extend(pixels.map(u32::to_le_bytes).as_flattened());
    let length = (mended.len() - HEADER_LEN) as u32;
    mended[0x1C..0x20].copy_from_slice(&length.to_le_bytes());
    assert_eq!(mend(&mut mended), Ok(6));
    assert_eq!(scan(&mended).unwrap().hazards, []);
}

#[test]
fn mending_lets_an_mfc0_deliver() {
    let code = [USE_T1, MFC0_T0, USE_T0, USE_T1];
    let mut mended = with_space(&code, 6);
    assert_eq!(scan(&mended).unwrap().hazards.len(), 1);
    assert_eq!(mend(&mut mended), Ok(6));
    assert_eq!(scan(&mended).unwrap().hazards, []);
    assert_eq!(executed(&mended), code);
}

#[test]
fn mending_without_space_says_how_much_and_changes_nothing() {
    let original = with_space(&[MFLO, MULT], 5);
    let mut tried = original.clone();
    assert_eq!(mend(&mut tried), Err(MendError::NoSpace(24)));
    assert_eq!(tried, original);
}
