//! A source file's format, version and list of clips, for `hmd8 inspect` and for choosing clips.

use std::fmt;

use serde::Serialize;

/// The formats that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Source MDL, versions 44 to 49.
    Source,
    /// GoldSrc MDL, version 10.
    GoldSrc,
    /// An S4 League scene.
    Scn,
    /// glTF 2.0, as JSON or binary.
    Gltf,
    /// Autodesk FBX, as text or binary.
    Fbx,
    /// Wavefront OBJ.
    Obj,
}

impl Format {
    /// Tells the format from the start of a file. OBJ has no signature, and goes by its extension.
    pub fn detect(bytes: &[u8], path: &std::path::Path) -> Option<Self> {
        const SCN_GROUP: [u8; 4] = 0x6278_D57A_u32.to_le_bytes();
        let text = bytes
            .strip_prefix(b"\xEF\xBB\xBF")
            .unwrap_or(bytes)
            .trim_ascii_start();
        match bytes {
            [b'I', b'D', b'S', b'T' | b'Q', 0..=10, 0, 0, 0, ..] => Some(Self::GoldSrc),
            [b'I', b'D', b'S', b'T', ..] => Some(Self::Source),
            [b'g', b'l', b'T', b'F', ..] => Some(Self::Gltf),
            _ if [4, 24]
                .iter()
                .any(|&at| bytes.get(at..at + 4) == Some(&SCN_GROUP)) =>
            {
                Some(Self::Scn)
            }
            _ if text.starts_with(b"{") => Some(Self::Gltf),
            _ if bytes.starts_with(b"Kaydara FBX Binary") => Some(Self::Fbx),
            _ if bytes
                .windows(18)
                .take(4096)
                .any(|word| word == b"FBXHeaderExtension") =>
            {
                Some(Self::Fbx)
            }
            [_, ..]
                if !bytes.starts_with(b"version https://git-lfs")
                    && path
                        .extension()
                        .is_some_and(|end| end.eq_ignore_ascii_case("obj")) =>
            {
                Some(Self::Obj)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Source => "Source MDL",
            Self::GoldSrc => "GoldSrc MDL",
            Self::Scn => "S4 League scene",
            Self::Gltf => "glTF",
            Self::Fbx => "FBX",
            Self::Obj => "OBJ",
        })
    }
}

/// Facts about a source file, for `hmd8 inspect`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// What the content says that the file is.
    pub format: Format,
    /// The format's version, as its users write it.
    pub version: String,
    /// The header's flags, by name.
    pub flags: Vec<String>,
    /// Every clip that can be asked for, selected or not.
    pub clips: Vec<ClipSummary>,
    /// Whatever else is worth showing, such as the checksum or the included models.
    pub facts: Vec<Fact>,
}

/// A clip as the file lists it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// The name that `--clips` takes.
    pub name: String,
    /// Frames, as stored or as sampled.
    pub frames: usize,
    /// Its duration.
    pub seconds: f32,
    /// `None` where the format does not say, and the poses decide.
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    /// Traits such as "delta" or "9 blends".
    pub notes: Vec<String>,
}

/// One labelled line about a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fact {
    /// What it is about.
    pub name: &'static str,
    /// Ready to print.
    pub value: String,
}

impl Details {
    pub(super) fn new(format: Format, version: impl ToString) -> Self {
        Self {
            format,
            version: version.to_string(),
            flags: Vec::new(),
            clips: Vec::new(),
            facts: Vec::new(),
        }
    }

    /// Adds a fact, unless there is nothing to say.
    pub(super) fn note(&mut self, name: &'static str, value: impl ToString) {
        let value = crate::message::printable(&value.to_string());
        if !value.is_empty() {
            self.facts.push(Fact { name, value });
        }
    }
}
