//! Loading: finds a blob's parts, and checks them once so that nothing afterwards has to.

use super::Model;
use crate::clips::Clips;
use crate::format::chunks::{Chunks, Info, Payloads, Table, require, tag};
use crate::format::{
    DEFAULT_MAX_VERTICES, Items, Layout, LoadError, Names, Tagged, Trust, Untrusted, Validated,
    WRAPPER_MAGIC, flag, take_one,
};
use crate::math::scalar::log2;
use crate::mesh::{Mesh, RenderFaces, Triangles};
use crate::rig::Rig;
use crate::texture::{PlainTextures, Sheet, TextureSet};

impl<'a> Model<'a> {
    /// Borrows an `HMD8` file, or one wrapped with its textures as `HMRG`.
    ///
    /// # Errors
    /// If the blob is damaged, misaligned or has over [`DEFAULT_MAX_VERTICES`] vertices.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        Self::from_bytes_with_vertex_cap(bytes, DEFAULT_MAX_VERTICES)
    }

    /// [`from_bytes`](Self::from_bytes) with another limit on vertices.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn from_bytes_with_vertex_cap(bytes: &'a [u8], cap: usize) -> Result<Self, LoadError> {
        let (file, texture_chunk) = unwrap(bytes)?;
        let layout = Layout::of(file)?;
        check_header(&layout, cap)?;
        let span = layout.triangles(file.len())?;
        let chunks = Chunks::find(file, span.end)?;
        let triangles = Triangles::Records(&file[span.clone()], layout.header.flags.get());
        let mut model = Self::load(file, &layout, chunks.clone(), None, triangles)?;

        model.resident_bytes = match chunks {
            Some(chunks) if model.mesh.has_stream() => {
                span.start.next_multiple_of(4) + chunks.resident_bytes()
            }
            Some(chunks) => span.end.next_multiple_of(4) + chunks.resident_bytes(),
            None => {
                // What follows a wrapped model may be a sector's padding rather than textures.
                let trailing = PlainTextures::new(&file[span.end..], layout.header.textures.get());
                model.textures.plain = PlainTextures::from_chunk(texture_chunk).unwrap_or(trailing);
                span.end
            }
        };
        Ok(model)
    }

    /// Borrows what [`compact_visible_bodies`](crate::compact_visible_bodies) left, with face words
    /// in place of the triangles. Their indices must already be remapped.
    pub fn from_compacted(bytes: &'a [u8], faces: RenderFaces<'a>) -> Result<Self, LoadError> {
        let layout = Layout::of(bytes)?;
        check_header(&layout, DEFAULT_MAX_VERTICES)?;
        Self::load(bytes, &layout, None, None, Triangles::Words(faces))
    }

    /// This model with the textures of a separate `HLTX` chunk.
    pub fn with_texture_chunk(mut self, chunk: &'a [u8]) -> Result<Self, LoadError> {
        self.textures.plain = PlainTextures::from_chunk(chunk).ok_or(LoadError::NotTextures)?;
        Ok(self)
    }

    /// Checks a model whose face stream and clips lie apart from `file`, which holds the rest. It
    /// leaves out the sections of the coarse levels of detail, which would take long.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(crate) fn check_parts(file: &'a [u8], apart: Apart<'a>) -> Result<(), LoadError> {
        let layout = Layout::of(file)?;
        check_header(&layout, usize::MAX)?;
        let chunks = Chunks::find(file, layout.tracks.end)?.ok_or(LoadError::Chunk(tag::INFO))?;
        let model = Self::load(file, &layout, Some(chunks), Some(apart), Triangles::NONE)?;
        require(tag::FACES, model.mesh.has_stream())
    }

    /// Joins such a model, at the cost of finding its arrays and no more.
    ///
    /// # Safety
    /// [`check_parts`](Self::check_parts) must have passed on the same bytes, at addresses that
    /// are the same modulo 4.
    #[inline(never)]
    pub(crate) unsafe fn from_checked_parts(file: &'a [u8], apart: Apart<'a>) -> Self {
        // SAFETY: `check_parts` took each of these steps, and none failed.
        unsafe {
            // The chunks are aligned, and so then is the header.
            let header = file.as_ptr().cast::<[u32; 9]>().read();
            let layout = Layout::from_header(zerocopy::transmute!(header));
            let mut payloads = Payloads::new();
            payloads.add(&Chunks::find_again(file, layout.tracks.end));
            Self::read_again(file, &layout, &payloads, apart)
        }
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn load(
        file: &'a [u8],
        layout: &Layout,
        chunks: Option<Chunks<'a>>,
        apart: Option<Apart<'a>>,
        triangles: Triangles<'a>,
    ) -> Result<Self, LoadError> {
        let mut payloads = Payloads::new();
        chunks.inspect(|chunks| payloads.add(chunks));
        let table = |tag| {
            Table::read(payloads.get(tag))
                .map(Items::Packed)
                .ok_or(LoadError::Chunk(tag))
        };
        let is_whole = apart.is_none();
        let apart = match apart {
            Some(apart) => apart,
            None => Apart {
                sections: table(tag::FACES)?,
                clips: table(tag::CLIPS)?,
            },
        };
        // SAFETY: each caller has made the layout from the file, and the model is checked before use.
        // Reading only for its checks, and again for its result, compiles to half as much code.
        let mut model = unsafe {
            Self::read(Untrusted, file, layout, &payloads, apart)?;
            Self::read_again(file, layout, &payloads, apart)
        };
        model.mesh.triangles = triangles;
        model.check()?;
        model.check_lods(is_whole)?;
        if model.info.is_none() {
            model.reach = model.mesh.vertices.reach();
        }
        Ok(model)
    }

    /// [`read`](Self::read) without its checks.
    ///
    /// # Safety
    /// As for `read`, which must have succeeded on the same arguments.
    #[inline(never)]
    unsafe fn read_again(
        file: &'a [u8],
        layout: &Layout,
        chunks: &Payloads<'a>,
        apart: Apart<'a>,
    ) -> Self {
        // SAFETY: the caller's promises.
        let Ok(model) = unsafe { Self::read(Validated::new(), file, layout, chunks, apart) };
        model
    }

    /// Finds each view's arrays without looking inside them.
    ///
    /// # Safety
    /// `layout` must be that of `file`, and the result may only be used if
    /// [`check`](Self::check) passes on it.
    #[inline(always)]
    unsafe fn read<U: Trust>(
        trust: U,
        file: &'a [u8],
        layout: &Layout,
        chunks: &Payloads<'a>,
        Apart { sections, clips }: Apart<'a>,
    ) -> Result<Self, U::Error> {
        let info: Option<&Info> = chunks.array(trust, tag::INFO, 1)?.first();
        let local_to_world_q12 = match layout.header.local_to_world_q12.get() {
            0 => 4096,
            scale => scale,
        };
        // SAFETY: the caller's promises.
        let (mesh, mut clips, rig) = unsafe {
            (
                Mesh::read(trust, file, layout, chunks, sections)?,
                Clips::read(trust, file, layout, clips)?,
                Rig::read(trust, file, layout, chunks)?,
            )
        };
        clips.read_sharing(trust, chunks.get(tag::SHARING))?;
        Ok(Self {
            mesh,
            clips,
            textures: TextureSet {
                sheet: Sheet::read(trust, chunks.get(tag::SHEET), chunks.get(tag::PIXELS))?,
                ..TextureSet::NONE
            },
            rig,
            names: Names(chunks.get(tag::NAMES)),
            extension: chunks.1,
            info,
            reach: 0,
            unit_shift: match info {
                Some(info) => info.unit_shift,
                None => 12 - log2(local_to_world_q12.into()) as i8,
            },
            local_to_world_q12,
            frame_section_len: layout.tracks.end,
            resident_bytes: layout.tracks.end,
        })
    }

    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn check(&self) -> Result<(), LoadError> {
        self.clips.check()?;
        self.rig.check()?;
        let has_unit = |info: &Info| Info::UNIT_SHIFTS.contains(&info.unit_shift);
        require(
            tag::INFO,
            self.info.map_or(!self.mesh.has_stream(), has_unit),
        )?;
        require(tag::SHEET, self.textures.sheet.is_sound())?;
        require(tag::NAMES, self.names.is_sound())?;
        self.check_extras()?;
        self.mesh
            .check(self.rig.bones, self.textures.sheet.materials())
    }
}

/// The parts of a model that may lie outside its file.
#[derive(Clone, Copy)]
pub(crate) struct Apart<'a> {
    /// Those of the face stream.
    pub sections: Items<'a>,
    pub clips: Items<'a>,
}

fn check_header(layout: &Layout, cap: usize) -> Result<(), LoadError> {
    let header = &layout.header;
    let (scale, count) = (
        header.local_to_world_q12.get(),
        header.vertices.get() as usize,
    );
    if !matches!(scale, 0 | 256 | 512 | 1024 | 2048 | 4096) {
        Err(LoadError::Scale(scale))
    } else if header.has(flag::PACKED_NORMALS) && header.has(flag::BODY_MASKS | flag::BYTE_NORMALS)
    {
        Err(LoadError::Flags(header.flags.get()))
    } else if header.bones == 0 || layout.ranges.is_empty() {
        Err(LoadError::Empty)
    } else if count > cap {
        Err(LoadError::TooManyVertices { count, cap })
    } else {
        Ok(())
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
