//! Turns a file's name into the 8.3 name that it has on a disc.
//!
//! `hmd8 disc` compiles this same file, so that it and the console always agree.

/// A name as ISO 9660 level 1 allows it: up to eight characters, then a dot and up to three more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShortName {
    /// Both are padded with spaces, so that names sort as the standard asks.
    pub stem: [u8; 8],
    pub extension: [u8; 3],
}

impl ShortName {
    /// Cuts the stem and the extension short, and writes them in capitals, with `_` for anything
    /// but a letter or digit. A version such as `;1` is dropped.
    pub fn of(name: &[u8]) -> Self {
        let name = name.strip_suffix(b";1").unwrap_or(name);
        let dot = name.iter().rposition(|&byte| byte == b'.');
        let (stem, extension) = dot.map_or((name, &[][..]), |dot| (&name[..dot], &name[dot + 1..]));
        Self {
            stem: padded(stem),
            extension: padded(extension),
        }
    }
}

fn padded<const LENGTH: usize>(text: &[u8]) -> [u8; LENGTH] {
    core::array::from_fn(|index| match text.get(index) {
        Some(byte) if byte.is_ascii_alphanumeric() => byte.to_ascii_uppercase(),
        Some(_) => b'_',
        None => b' ',
    })
}
