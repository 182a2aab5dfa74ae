//! Writes PlayStation executables.

pub const BASE: u32 = 0x8001_0000;
pub const HEADER_LEN: usize = 2048;

/// A program that starts at its first word, and ends with room for `hmd8 check-exe --mend`.
pub fn with_space(code: &[u32]) -> Vec<u8> {
    let space = [*b"HMD8", *b"MEND", [48, 0, 0, 0]].map(u32::from_le_bytes);
    let body = [code, &space, &[0; 12]].concat();
    let fields = [0, 0, BASE, 0, BASE, body.len() as u32 * 4];
    let mut file = b"PS-X EXE".to_vec();
    file.extend(fields.into_iter().flat_map(u32::to_le_bytes));
    file.resize(HEADER_LEN, 0);
    file.extend(body.into_iter().flat_map(u32::to_le_bytes));
    file
}

/// Its one hazard is a `mult` straight after an `mflo`.
pub fn mendable() -> Vec<u8> {
    with_space(&[0x0000_1012, 0x0085_0018, 0, 0x03E0_0008, 0])
}
