//! Names from files, in whatever encoding.

use encoding_rs::{EUC_KR, WINDOWS_1252};

use crate::message::printable;

/// Reads text up to its first NUL. No format states an encoding, so this takes UTF-8 where that
/// is valid, then CP949 where that gives everyday Korean, and otherwise Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    if let Ok(text) = str::from_utf8(bytes) {
        return printable(text);
    }
    // An accented letter followed by a plain one is valid CP949 too, but Korean words are
    // made of pairs in which both bytes are high.
    let mut high_runs = bytes.split(u8::is_ascii).filter(|run| !run.is_empty());
    let korean = high_runs
        .any(|run| run.len() >= 2)
        .then(|| EUC_KR.decode_without_bom_handling_and_without_replacement(bytes));
    match korean.flatten() {
        Some(text) if text.chars().all(|c| c.is_ascii() || is_hangul(c)) => printable(&text),
        _ => printable(&WINDOWS_1252.decode_without_bom_handling(bytes).0),
    }
}

/// Reads text from a format whose files are mostly Korean: as CP949 wherever that is valid.
pub fn decode_korean(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    // Some Korean words are valid UTF-8 for accented letters, but no UTF-8 Korean is so short.
    let is_utf8 = str::from_utf8(bytes)
        .is_ok_and(|text| text.chars().all(|c| c.is_ascii() || c.len_utf8() > 2));
    match EUC_KR.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if !is_utf8 && text.chars().all(|c| c.is_ascii() || is_common_hangul(c)) => {
            printable(&text)
        }
        _ => decode(bytes),
    }
}

/// Whether both of a letter's bytes in CP949 are high, as they are for all everyday ones.
fn is_common_hangul(c: char) -> bool {
    is_hangul(c)
        && EUC_KR
            .encode(c.encode_utf8(&mut [0; 4]))
            .0
            .iter()
            .all(|&byte| byte > 0xA0)
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{AC00}'..='\u{D7A3}' | '\u{3131}'..='\u{318E}')
}

/// A name from a format that sets no limit to its length, cut to one that can be shown.
pub fn name(text: &str) -> String {
    printable(&text.chars().take(256).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_the_encoding_that_makes_sense() {
        assert_eq!(decode("Schädel\0junk".as_bytes()), "Schädel");
        assert_eq!(decode(b"Sch\xE4del"), "Schädel");
        assert_eq!(decode(b"\xC4rmel"), "Ärmel");
        assert_eq!(decode(b"F\xFC\xDFe"), "Füße");
        assert_eq!(decode(b"\xB8\xF6\xC5\xEB_01"), "몸통_01");
    }

    #[test]
    fn a_name_cannot_drive_the_terminal() {
        assert_eq!(decode(b"a\x1B[2Jb"), "a\u{FFFD}[2Jb");
    }
}
