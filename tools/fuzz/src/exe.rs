//! Fuzzes `hmd8 check-exe --patch`.

use hmd8_cooker::hazards;
use hmd8_samples::exe::{self, BASE, HEADER_LEN};

use crate::Choices;

/// The part of the header that is read. An input leaves the rest out, and mutation has no use for it.
const FIELDS_LEN: usize = 32;

pub fn seeds() -> Vec<Vec<u8>> {
    let code = [
        0x3C08_8001, // lui t0, 0x8001
        0x2508_0030, // addiu t0, t0, 0x30
        0x0C00_4008, // jal to the mflo
        0x8C88_0000, // lw t0, 0(a0)
        0x1480_FFFC, // bnez a0, backwards
        0x4889_0000, // mtc2
        0x0100_0008, // jr t0
        0x4A28_0030, // rtpt
        0x0000_1012, // mflo
        0x0085_0018, // mult
        0x0100_1021, // addu
        0x4B40_0006, // nclip
        0x4808_C000, // mfc2
        0x03E0_0008, // jr ra
        0,
        BASE + 0x20,
    ];
    let programs = [exe::with_space(&code), exe::mendable()];
    programs
        .map(|exe| [&exe[..FIELDS_LEN], &exe[HEADER_LEN..]].concat())
        .into()
}

pub fn check(_: Choices, file: &[u8]) -> bool {
    let mut exe = file.to_vec();
    if exe.len() >= FIELDS_LEN {
        exe.splice(FIELDS_LEN..FIELDS_LEN, [0; HEADER_LEN - FIELDS_LEN]);
    }
    let before = exe.clone();
    let scanned = hazards::scan(&exe).is_ok();
    match hazards::mend(&mut exe) {
        Ok(_) => assert!(scanned && hazards::scan(&exe).is_ok()),
        Err(_) => assert!(exe == before),
    }
    scanned
}
