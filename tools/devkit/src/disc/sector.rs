//! Raw Mode 2 Form 1 sectors, as ECMA-130 and the CD-ROM XA extension lay them out.

use crc::{CRC_32_CD_ROM_EDC, Crc};

pub const DATA_BYTES: usize = 2048;
pub const RAW_BYTES: usize = 2352;
pub const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];

/// The values of the subheader's submode byte.
pub const DATA: u8 = 0x08;
pub const END_OF_RECORD: u8 = 0x09;
pub const END_OF_FILE: u8 = 0x89;

const ADDRESS: usize = 12;
const SUBHEADER: usize = 16;
pub const DATA_START: usize = 24;
const EDC_START: usize = DATA_START + DATA_BYTES;
/// The two seconds before sector 0, which addresses count too.
const PREGAP: u32 = 150;

static EDC: Crc<u32> = Crc::<u32>::new(&CRC_32_CD_ROM_EDC);

/// Encodes up to [`DATA_BYTES`] as the sector of this number.
pub fn encode(number: u32, submode: u8, data: &[u8]) -> [u8; RAW_BYTES] {
    let mut sector = [0; RAW_BYTES];
    sector[..ADDRESS].copy_from_slice(&SYNC);
    sector[SUBHEADER..DATA_START].copy_from_slice([[0, 0, submode, 0]; 2].as_flattened());
    sector[DATA_START..][..data.len()].copy_from_slice(data);
    let edc = EDC.checksum(&sector[SUBHEADER..EDC_START]);
    sector[EDC_START..][..4].copy_from_slice(&edc.to_le_bytes());
    // In Mode 2 the parity is that of a sector whose address is zero, so the address comes last.
    add_parity(&mut sector[ADDRESS..]);
    let frames = number + PREGAP;
    let bcd = |value: u32| (value / 10 * 16 + value % 10) as u8;
    let address = [
        bcd(frames / 4500),
        bcd(frames / 75 % 60),
        bcd(frames % 75),
        2,
    ];
    sector[ADDRESS..SUBHEADER].copy_from_slice(&address);
    sector
}

/// Adds the ECC. The sector is a table of 16-bit words, 43 to a row, and the low and high bytes are
/// coded separately. P parity protects each column, and Q parity each diagonal.
fn add_parity(bytes: &mut [u8]) {
    for half in 0..2 {
        let at = |word: usize| 2 * word + half;
        for column in 0..43 {
            let [first, second] = parity((0..24).map(|row| bytes[at(43 * row + column)]));
            (bytes[at(43 * 24 + column)], bytes[at(43 * 25 + column)]) = (first, second);
        }
        for diagonal in 0..26 {
            let words = (0..43).map(|step| (44 * step + 43 * diagonal) % (43 * 26));
            let [first, second] = parity(words.map(|word| bytes[at(word)]));
            (bytes[at(43 * 26 + diagonal)], bytes[at(44 * 26 + diagonal)]) = (first, second);
        }
    }
}

/// The two Reed-Solomon symbols that make a vector's plain sum and its weighted sum both zero.
fn parity(symbols: impl Iterator<Item = u8>) -> [u8; 2] {
    const THIRDS: [u8; 256] = {
        let (mut thirds, mut value) = ([0; 256], 0);
        while value < 256 {
            thirds[(double(value as u8) ^ value as u8) as usize] = value as u8;
            value += 1;
        }
        thirds
    };
    let (sum, weighted) = symbols.fold((0, 0), |(sum, weighted), symbol| {
        (sum ^ symbol, double(weighted ^ symbol))
    });
    let first = THIRDS[usize::from(double(weighted) ^ sum)];
    [first, first ^ sum]
}

/// Multiplies by 2 in GF(256), whose polynomial is x^8 + x^4 + x^3 + x^2 + 1.
const fn double(value: u8) -> u8 {
    (value << 1) ^ ((value >> 7) * 0x1D)
}
