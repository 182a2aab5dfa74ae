//! Writes a new mesh and its chunks around the animation and hitboxes of an existing file.

use hmd8::Model;
use hmd8::format::chunks::tag;
use hmd8::format::tracks::SectionHead;
use hmd8::format::{Header, Layout, Tagged, WRAPPER_MAGIC, flag};
use zerocopy::IntoBytes;

use super::{EncodeError, EncodeOptions, Encoded, Put, Sizes, arrange, bounds, chunks, narrow};
use crate::cooked::Cooked;
use crate::stream;

/// The flags of the sections that are copied.
const KEPT_FLAGS: u16 = flag::MOUTH | flag::HITBOXES | flag::FRAME_TIMES | flag::TRACKS;

/// `blob` is a plain file that has loaded. `cooked` has its bones, but no clips or hitboxes.
pub fn with_new_mesh(blob: &[u8], cooked: &Cooked) -> Result<Encoded, EncodeError> {
    let old = match blob.starts_with(&WRAPPER_MAGIC) {
        true => &blob[size_of::<Tagged>()..],
        false => blob,
    };
    let layout = Layout::of(old)?;
    let stream = stream::build(cooked);
    let mesh = arrange::base(cooked, &stream.ranges, &EncodeOptions::default())?;

    let mut file = old[..layout.frame_times.end].to_vec();
    file.pad(4);
    let data_start = file.len();
    mesh.write_mesh(&mut file);
    file.extend(&old[layout.palette.start..layout.hitboxes.end]);
    if !layout.tracks.is_empty() {
        copy_tracks(&mut file, old, &layout);
    }
    let header = Header {
        vertices: (mesh.vertices.len() as u32).into(),
        triangles: (mesh.triangles.len() as u32).into(),
        textures: 0.into(),
        data_bytes: ((file.len() - data_start) as u32).into(),
        flags: (mesh.flags | layout.header.flags.get() & KEPT_FLAGS).into(),
        ranges: narrow(mesh.ranges.len(), "bone ranges")?.into(),
        ..layout.header
    };
    file[..size_of::<Header>()].copy_from_slice(header.as_bytes());
    for triangle in &mesh.triangles {
        mesh.write_triangle(&mut file, triangle);
    }

    let model = Model::from_bytes_with_vertex_cap(&file, usize::MAX)?;
    let bounds = bounds::measure(cooked, &stream.ranges, &model);
    let chunks = chunks::all(cooked, &stream, &bounds)?;
    file.pad(4);
    // A plain file has no names.
    file.extend(chunks::extension(
        chunks.into_iter().filter(|chunk| chunk.0 != tag::NAMES),
    ));
    Ok(Encoded {
        sizes: Sizes::of(&file)?,
        bytes: file,
    })
}

/// The keys start at an even offset in the file, so the padding before them may change.
fn copy_tracks(file: &mut Vec<u8>, old: &[u8], layout: &Layout) {
    let start = file.len();
    let map_end =
        layout.tracks.start + size_of::<SectionHead>() + usize::from(layout.header.bones.get());
    file.extend(&old[layout.tracks.start..map_end]);
    file.pad(2);
    file.extend(&old[map_end.next_multiple_of(2)..layout.tracks.end]);
    let length = (file.len() - start - 4).next_multiple_of(4);
    file.resize(start + 4 + length, 0);
    file[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
}
