//! Checks a blob once, so that nothing afterwards has to.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable};

use super::{LoadError, Model, RenderFaces, Vertices, extension::Extension};
use crate::anim::{Palette, Tracks};
use crate::format::{
    DEFAULT_MAX_VERTICES, Layout, Tagged, WRAPPER_MAGIC, chunks::Chunks, flag, take_one,
};
use crate::texture::PlainTextures;

impl<'a> Model<'a> {
    /// Borrows an `HMD8` file, or one wrapped with its textures as `HMRG`.
    ///
    /// # Errors
    /// If the blob is damaged, misaligned or has over [`DEFAULT_MAX_VERTICES`] vertices.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        Self::from_bytes_with_vertex_cap(bytes, DEFAULT_MAX_VERTICES)
    }

    /// [`from_bytes`](Self::from_bytes) with another limit on vertices.
    pub fn from_bytes_with_vertex_cap(bytes: &'a [u8], cap: usize) -> Result<Self, LoadError> {
        let (file, texture_chunk) = unwrap(bytes)?;
        let layout = Layout::of(file)?;
        let mut model = Self::without_triangles(file, &layout, cap)?.with_every_clip()?;

        let triangles = layout.triangles(file.len())?;
        model.triangles = &file[triangles.clone()];
        let missing = |corner: &u16| *corner as usize >= model.vertex_count();
        if let Some(index) = model
            .triangle_corners()
            .position(|corners| corners.iter().any(missing))
        {
            return Err(LoadError::Triangle(index));
        }

        if let Some(chunks) = Chunks::find(file, triangles.end)? {
            model.extension = Extension::read(chunks.clone(), &model)?;
            model.extension.check(&model)?;
            model.extension.drop_parts_without_stream();
            let body = if model.has_stream() {
                triangles.start
            } else {
                triangles.end
            };
            model.resident_bytes = body.next_multiple_of(4) + chunks.resident_bytes();
            return Ok(model);
        }
        model.resident_bytes = triangles.end;
        model.reach = model.vertices.reach();
        // What follows a wrapped model may be a sector's padding rather than textures.
        model.plain_textures = PlainTextures::from_chunk(texture_chunk).unwrap_or(
            PlainTextures::new(&file[triangles.end..], layout.header.textures.get()),
        );
        Ok(model)
    }

    /// Borrows what [`compact_visible_bodies`](crate::compact_visible_bodies) left, with face words
    /// in place of the triangles. Their indices must already be remapped.
    pub fn from_compacted(bytes: &'a [u8], faces: RenderFaces<'a>) -> Result<Self, LoadError> {
        let mut model = Self::without_triangles(bytes, &Layout::of(bytes)?, DEFAULT_MAX_VERTICES)?
            .with_every_clip()?;
        faces.check(model.vertex_count())?;
        model.faces = faces;
        model.reach = model.vertices.reach();
        Ok(model)
    }

    /// This model with the textures of a separate `HLTX` chunk.
    pub fn with_texture_chunk(mut self, chunk: &'a [u8]) -> Result<Self, LoadError> {
        self.plain_textures = PlainTextures::from_chunk(chunk).ok_or(LoadError::NotTextures)?;
        Ok(self)
    }

    fn with_every_clip(self) -> Result<Self, LoadError> {
        match self.tracks {
            Some(tracks) if tracks.model.clip_count() < self.clip_count() => {
                Err(LoadError::Tracks("it has fewer clips than the model"))
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn without_triangles(
        file: &'a [u8],
        layout: &Layout,
        cap: usize,
    ) -> Result<Self, LoadError> {
        let header = &layout.header;
        let local_to_world_q12 = match header.local_to_world_q12.get() {
            0 => 4096,
            scale @ (256 | 512 | 1024 | 2048 | 4096) => scale,
            scale => return Err(LoadError::Scale(scale)),
        };
        if header.has(flag::PACKED_NORMALS) && header.has(flag::BODY_MASKS | flag::BYTE_NORMALS) {
            return Err(LoadError::Flags(header.flags.get()));
        }
        let bones = header.bones.get();
        if bones == 0 || layout.ranges.is_empty() {
            return Err(LoadError::Empty);
        }
        let count = header.vertices.get() as usize;
        if count > cap {
            return Err(LoadError::TooManyVertices { count, cap });
        }

        let vertices = if header.has(flag::VERTEX_SOA) {
            // With the palette's first bytes, which the projection kernel may read ahead into.
            let bytes = &file[layout.vertices.start..layout.palette.end];
            Vertices::split(bytes, count).ok_or(LoadError::Misaligned)?
        } else {
            Vertices::Interleaved(records(file, &layout.vertices))
        };
        let tracks = header
            .has(flag::TRACKS)
            .then(|| Tracks::parse(file, layout));
        let model = Self {
            flags: header.flags.get(),
            local_to_world_q12,
            frame_section_len: layout.tracks.end,
            resident_bytes: layout.tracks.end,
            clips: records(file, &layout.clips),
            ranges: records(file, &layout.ranges),
            vertices,
            palette: Palette {
                bones: bones.into(),
                frames: header.frame_count() as usize,
                records: records(file, &layout.palette),
                mouths: records(file, &layout.mouths),
                times: records(file, &layout.frame_times),
            },
            hitboxes: records(file, &layout.hitboxes),
            tracks: tracks.transpose()?,
            ..Self::EMPTY
        };

        let bad_range = model.ranges.iter().position(|range| {
            let end = range.first.get() as usize + range.count.get() as usize;
            range.count == 0 || end > count || range.bone >= bones
        });
        let bad_hitbox = model.hitboxes.iter().position(|h| h.bone >= bones);
        match (bad_range, bad_hitbox) {
            (Some(index), _) => Err(LoadError::Range(index)),
            (_, Some(index)) => Err(LoadError::Hitbox(index)),
            _ => Ok(model),
        }
    }
}

/// The `HMD8` file in `bytes`, and what follows it if it is wrapped.
pub(super) fn unwrap(bytes: &[u8]) -> Result<(&[u8], &[u8]), LoadError> {
    if !bytes.starts_with(&WRAPPER_MAGIC) {
        return Ok((bytes, &[]));
    }
    let mut rest = bytes;
    take_one::<Tagged>(&mut rest)
        .and_then(|wrapper| rest.split_at_checked(wrapper.value.get() as usize))
        .ok_or(LoadError::Truncated {
            section: "HMRG wrapper",
        })
}

/// A section's unaligned records. The layout has made its length a whole number of them.
fn records<'a, T: FromBytes + Immutable>(file: &'a [u8], section: &Range<usize>) -> &'a [T] {
    FromBytes::ref_from_bytes(&file[section.clone()]).unwrap_or(&[])
}
