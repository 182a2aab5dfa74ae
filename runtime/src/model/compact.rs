//! Shrinking a blob in place once it is in RAM.

use zerocopy::{FromBytes, IntoBytes};

use super::Model;
use crate::format::chunks::{ChunkHead, Chunks, ExtensionHead, tag};
use crate::format::{Layout, LoadError, RangeRecord, flag};

const DROPPED: u16 = 0xFFFF;

/// Drops what is only needed until the textures are in VRAM, and returns the blob's new length:
/// the resident bytes that the cooker reports. Load the model again from what is left.
///
/// A cooked file loses its pixels and the triangles that its face stream repeats. A plain file
/// loses its textures and any wrapper.
///
/// # Errors
/// If the blob does not load. It is then unchanged.
pub fn strip(blob: &mut [u8]) -> Result<usize, LoadError> {
    let model = Model::from_bytes_with_vertex_cap(blob, usize::MAX)?;
    let has_stream = model.mesh.has_stream();
    let file = unwrap_in_place(blob)?;
    let layout = Layout::of(file)?;
    let triangles = layout.triangles(file.len())?;
    let Some(chunks) = Chunks::find(file, triangles.end)? else {
        return Ok(triangles.end);
    };
    let chunk_count = chunks.count();

    let mut header = layout.header;
    let mut body_end = triangles.end;
    if has_stream {
        header.triangles.set(0);
        body_end = triangles.start;
    }
    put(file, 0, &header);
    let start = body_end.next_multiple_of(4);
    file[body_end..start].fill(0);

    let mut from = triangles.end.next_multiple_of(4);
    let mut head: ExtensionHead = get(file, from);
    from += size_of::<ExtensionHead>();
    let mut to = start + size_of::<ExtensionHead>();
    for _ in 0..chunk_count {
        let chunk: ChunkHead = get(file, from);
        let bytes = size_of::<ChunkHead>() + (chunk.bytes as usize).next_multiple_of(4);
        if chunk.tag != tag::PIXELS {
            file.copy_within(from..from + bytes, to);
            to += bytes;
        }
        from += bytes;
    }
    head.bytes = (to - start - size_of::<ExtensionHead>()) as u32;
    put(file, start, &head);
    Ok(to)
}

/// Drops the ranges whose mask does not meet `visible`, with their vertices, and returns the length
/// of what is left before the triangles. `remap` gets each vertex's new index, or `0xFFFF`.
///
/// It is for plain files. The triangles and textures are lost, so upload the textures and make
/// [face words](Model::fill_render_faces_split_raw) first. Then
/// [`RenderFaces::remap`](crate::RenderFaces::remap) and [`Model::from_compacted`] give a model
/// that draws, though unlit, since face words have no normals.
///
/// # Errors
/// If the blob does not load or has chunks, `remap` is shorter than its vertices, or no range is visible. The
/// blob is then unchanged.
pub fn compact_visible_bodies(
    blob: &mut [u8],
    visible: u8,
    remap: &mut [u16],
) -> Result<usize, LoadError> {
    let model = Model::from_bytes_with_vertex_cap(blob, DROPPED.into())?;
    if model.info.is_some() {
        return Err(LoadError::NotPlain);
    }
    let count = model.vertex_count();
    let remap = remap
        .get_mut(..count)
        .ok_or(LoadError::RemapTooShort(count))?;
    let masked = model.has_body_masks();
    let shows = |range: &RangeRecord| !masked || range.body_mask & visible != 0;
    if !model.mesh.ranges.iter().any(shows) {
        return Err(LoadError::Empty);
    }

    // Numbering in vertex order only ever moves data down, even if ranges overlap or are unsorted.
    remap.fill(DROPPED);
    for range in model.mesh.ranges.iter().filter(|range| shows(range)) {
        remap[range.first.get().into()..][..range.count.get().into()].fill(0);
    }
    let mut kept = 0;
    for index in remap.iter_mut().filter(|index| **index != DROPPED) {
        *index = kept;
        kept += 1;
    }

    let file = unwrap_in_place(blob)?;
    let layout = Layout::of(file)?;
    let mut to = layout.ranges.start;
    for at in layout.ranges.clone().step_by(size_of::<RangeRecord>()) {
        let mut range: RangeRecord = get(file, at);
        if shows(&range) {
            range.first = remap[range.first.get() as usize].into();
            put(file, to, &range);
            to += size_of::<RangeRecord>();
        }
    }
    let mut header = layout.header;
    header.ranges = (((to - layout.ranges.start) / size_of::<RangeRecord>()) as u16).into();

    let streams: &[usize] = if header.has(flag::VERTEX_SOA) {
        &[4, 2]
    } else {
        &[6]
    };
    let mut from = layout.vertices.start;
    for &bytes in streams {
        for &index in remap.iter() {
            if index != DROPPED {
                file.copy_within(from..from + bytes, to);
                to += bytes;
            }
            from += bytes;
        }
    }
    file.copy_within(from..layout.tracks.end, to);
    to += layout.tracks.end - from;

    header.vertices = u32::from(kept).into();
    header.data_bytes = ((to - layout.ranges.start) as u32).into();
    put(file, 0, &header);
    Ok(to)
}

/// Moves a wrapped file to the start of `blob`.
fn unwrap_in_place(blob: &mut [u8]) -> Result<&mut [u8], LoadError> {
    let (file, after) = super::load::unwrap(blob)?;
    let (length, end) = (file.len(), blob.len() - after.len());
    if length < end {
        blob.copy_within(end - length..end, 0);
    }
    Ok(&mut blob[..length])
}

// The blob has loaded, so each record that these two are asked for is inside it.

fn get<T: FromBytes + Default>(file: &[u8], at: usize) -> T {
    T::read_from_prefix(&file[at..]).map_or_else(|_| T::default(), |(record, _)| record)
}

fn put<T: IntoBytes + zerocopy::Immutable>(file: &mut [u8], at: usize, record: &T) {
    file[at..][..size_of::<T>()].copy_from_slice(record.as_bytes());
}
