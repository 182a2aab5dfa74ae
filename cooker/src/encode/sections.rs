//! Lists a blob's sections, and sums their sizes.

use hmd8::format::chunks::{ChunkHead, Chunks, ExtensionHead, Tag, tag};
use hmd8::format::{Header, Layout, Tagged, WRAPPER_MAGIC};
use hmd8::{LoadError, Model};
use serde::Serialize;
use zerocopy::FromBytes;

/// What a model costs, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// The whole blob.
    pub file: usize,
    /// What drawing and animating need in main RAM.
    pub resident: usize,
    /// The part of `resident` that is animation.
    pub animation: usize,
    /// The textures' rectangle, or in a plain file the textures and palettes themselves.
    pub vram: usize,
}

/// A stretch of a blob.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    pub name: String,
    pub offset: usize,
    pub bytes: usize,
    pub resident: bool,
    #[serde(skip)]
    animation: bool,
}

impl Sizes {
    pub(crate) fn of(blob: &[u8]) -> Result<Self, LoadError> {
        let model = Model::from_bytes_with_vertex_cap(blob, usize::MAX)?;
        let sections = sections(blob)?;
        let total = |counts: fn(&Section) -> bool| -> usize {
            sections
                .iter()
                .filter(|section| counts(section))
                .map(|section| section.bytes)
                .sum()
        };
        let (width, height) = model.vram_size();
        Ok(Self {
            file: blob.len(),
            resident: total(|section| section.resident),
            animation: total(|section| section.animation),
            vram: match sections.iter().any(|section| section.name == "TEXS") {
                true => 2 * usize::from(width) * usize::from(height),
                false => model
                    .textures()
                    .map(|t| t.palette.len() + t.texels.len())
                    .sum(),
            },
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Drawing,
    Animation,
    LoadTime,
}

/// Every byte of a blob that has loaded, in order. Padding counts with the section before it.
pub fn sections(blob: &[u8]) -> Result<Vec<Section>, LoadError> {
    let mut sections: Vec<Section> = Vec::new();
    let mut add = |name: &str, bytes: usize, used_for: Use| {
        let offset = sections.last().map_or(0, |last| last.offset + last.bytes);
        sections.extend((bytes > 0).then(|| Section {
            name: name.to_owned(),
            offset,
            bytes,
            resident: used_for != Use::LoadTime,
            animation: used_for == Use::Animation,
        }));
        offset + bytes
    };

    let file = match Tagged::ref_from_prefix(blob) {
        Ok((wrapper, rest)) if wrapper.magic == WRAPPER_MAGIC => {
            add("wrapper", size_of::<Tagged>(), Use::LoadTime);
            rest.get(..wrapper.value.get() as usize).unwrap_or(rest)
        }
        _ => blob,
    };
    let layout = Layout::of(file)?;
    let triangles = layout.triangles(file.len())?;
    let chunks = Chunks::find(file, triangles.end)?;
    let has_stream = chunks
        .clone()
        .is_some_and(|mut all| all.any(|(tag, _)| tag == tag::FACES));

    add("header", size_of::<Header>(), Use::Drawing);
    add("clip table", layout.clips.len(), Use::Animation);
    add(
        "frame times",
        layout.ranges.start - layout.clips.end,
        Use::Animation,
    );
    add("ranges", layout.ranges.len(), Use::Drawing);
    add("vertices", layout.vertices.len(), Use::Drawing);
    add("palette", layout.palette.len(), Use::Animation);
    add("mouth", layout.mouths.len(), Use::Animation);
    add("hitboxes", layout.hitboxes.len(), Use::Drawing);
    add("tracks", layout.tracks.len(), Use::Animation);
    let triangles_for = if has_stream {
        Use::LoadTime
    } else {
        Use::Drawing
    };
    let mut end = add("triangles", triangles.len(), triangles_for);
    let mut rest = "textures";
    if let Some(chunks) = chunks {
        let padding = triangles.end.next_multiple_of(4) - triangles.end;
        end = add(
            "extension",
            padding + size_of::<ExtensionHead>(),
            Use::Drawing,
        );
        for (tag, payload) in chunks {
            let bytes = size_of::<ChunkHead>() + payload.len().next_multiple_of(4);
            end = add(&tag.escape_ascii().to_string(), bytes, chunk_use(tag));
        }
        rest = "unused";
    }
    add(rest, blob.len() - end, Use::LoadTime);
    Ok(sections)
}

fn chunk_use(tag: Tag) -> Use {
    match tag {
        tag::PIXELS => Use::LoadTime,
        tag::CLIPS | tag::MORPHS => Use::Animation,
        _ => Use::Drawing,
    }
}
