//! Turns bytes into text. No other module does.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::message::printable;

/// Decodes text whose encoding is not stated, such as a manifest or a material.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector
        .guess(None, Utf8Detection::Allow)
        .decode(bytes)
        .0
        .into_owned()
}

/// Decodes a name that ends at its first NUL, and makes it safe to print.
pub fn stored_name(bytes: &[u8]) -> String {
    printable(&decode(before_nul(bytes)))
}

/// [`stored_name`] for S4 League, whose encoding is CP949.
pub fn korean_name(bytes: &[u8]) -> String {
    printable(&encoding_rs::EUC_KR.decode(before_nul(bytes)).0)
}

/// Cuts a name from a format that sets no limit on its length, and makes it safe to print.
pub fn name(text: &str) -> String {
    printable(&text.chars().take(256).collect::<String>())
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_the_encoding_that_they_were_saved_in() {
        assert_eq!(stored_name("Schädel\0junk".as_bytes()), "Schädel");
        assert_eq!(stored_name(b"Sch\xE4del"), "Schädel");
        assert_eq!(stored_name(b"F\xFC\xDFe"), "Füße");
        assert_eq!(stored_name(b"\xE3\xEE\xEB\xEE\xE2\xE0"), "голова");
        assert_eq!(korean_name(b"\xB8\xF6\xC5\xEB_01"), "몸통_01");
    }

    #[test]
    fn a_name_cannot_drive_the_terminal() {
        assert_eq!(stored_name(b"a\x1B[2Jb"), "a\u{FFFD}[2Jb");
    }
}
