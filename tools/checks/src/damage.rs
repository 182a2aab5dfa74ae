//! Draws blobs that are damaged but still load, since host fuzzing never reaches the assembly.

use hmd8::format::chunks::{Chunks, tag};
use hmd8::format::{Layout, WRAPPER_MAGIC};
use hmd8::{Aligned, Model};

use crate::scenes::extent;
use crate::{Digest, Memory, Path, Random, SCENES};

/// The largest blob that can be damaged.
pub const DAMAGED_BYTES: usize = 128 * 1024;
/// How many damaged copies of each blob are drawn.
pub const COPIES: u32 = 32;

/// What became of one blob's damaged copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    /// Of all that the kernel drew.
    pub digest: Digest,
    /// The copies of which it drew something.
    pub drawn: u32,
    /// Those on which it and its twin differed.
    pub differences: u32,
    /// Those on which a guard word was overwritten.
    pub overruns: u32,
}

/// Damages `blob` a few bytes at a time, keeping whatever still loads, and draws each such copy.
/// `None` if it is too large or does not load to begin with.
pub fn damaged(
    blob: &[u8],
    buffer: &mut Aligned<[u8; DAMAGED_BYTES]>,
    memory: &mut Memory,
) -> Option<Damage> {
    // The textures of a wrapped file stay behind, and it is drawn without them.
    let blob = blob
        .strip_prefix(&WRAPPER_MAGIC)
        .map_or(Some(blob), |rest| rest.get(4..))?;
    let framing = extent(&Model::from_bytes(blob).ok()?);
    let copy = buffer.0.get_mut(..blob.len())?;
    let (spans, mut random) = (spans(blob)?, Random(blob.len() as u32));
    let mut result = Damage::default();
    for round in 0..COPIES as usize {
        // Damage piles up for a while, and then starts afresh before it hides the model for good.
        if round % 4 == 0 {
            copy.copy_from_slice(blob);
        }
        let model = loop {
            let span = &spans[random.below(spans.len())];
            let places = [(); 6].map(|()| span.start + random.below(span.len()));
            let places = &places[..1 + random.below(places.len())];
            let flip = [1 << random.below(8), random.bits() as u8][random.below(2)];
            places.iter().for_each(|&at| copy[at] ^= flip);
            if let Ok(model) = Model::from_bytes(copy) {
                break model.lod(hmd8::MAX_LODS);
            }
            places.iter().for_each(|&at| copy[at] ^= flip);
        };
        let scene = &SCENES[round % SCENES.len()];
        let path = Path::ALL[random.below(Path::ALL.len() - 1)];
        let [kernel, twin] =
            [path, Path::Twin].map(|path| scene.draw_framing(&model, framing, path, memory));
        result.differences += u32::from(kernel != twin);
        if let Some(outcome) = kernel {
            result.digest.add([outcome.digest.0]);
            result.drawn += u32::from(outcome.drawn > 0);
            result.overruns += outcome.overruns;
        }
    }
    Some(result)
}

/// The parts of a blob that drawing reads, so that small ones are damaged as often as large ones.
fn spans(blob: &[u8]) -> Option<[core::ops::Range<usize>; 9]> {
    let layout = Layout::of(blob).ok()?;
    let triangles = layout.triangles(blob.len()).ok()?;
    let chunk = |wanted| {
        let mut chunks = Chunks::find(blob, triangles.end).ok()??;
        let (_, payload) = chunks.find(|(tag, _)| *tag == wanted)?;
        let start = payload.as_ptr().addr() - blob.as_ptr().addr();
        Some(start..start + payload.len())
    };
    let [info, faces, normals, sheet, clips] =
        [tag::INFO, tag::FACES, tag::NORMALS, tag::SHEET, tag::CLIPS]
            .map(|tag| chunk(tag).unwrap_or(triangles.clone()));
    let animation = layout.palette.start..layout.tracks.end;
    Some([
        0..layout.ranges.end,
        layout.vertices,
        animation,
        info,
        chunk(tag::LODS).unwrap_or(faces.clone()),
        faces,
        normals,
        sheet,
        clips,
    ])
}
