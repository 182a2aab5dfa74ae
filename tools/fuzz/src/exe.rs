//! Programs, through `hmd8 check-exe --mend`.

use hmd8_cooker::hazards;

use crate::Choices;

const HEADER_LEN: usize = 2048;
/// The part of the header that is read. An input leaves the rest out, and mutation has no use for it.
const FIELDS_LEN: usize = 32;

pub fn seeds() -> Vec<Vec<u8>> {
    const BASE: u32 = 0x8001_0000;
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
    let space = [*b"HMD8", *b"MEND", [48, 0, 0, 0]].map(u32::from_le_bytes);
    let body = [&code[..], &space, &[0; 12]].concat();
    let fields = [0, 0, BASE, 0, BASE, body.len() as u32 * 4];
    let words = fields.iter().chain(&body).flat_map(|w| w.to_le_bytes());
    vec![b"PS-X EXE".iter().copied().chain(words).collect()]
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
