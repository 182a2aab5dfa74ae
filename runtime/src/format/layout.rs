//! Where each section of a file lies.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable, little_endian::U32};

use super::{HMD8_AFFINE_BYTES, Header, LoadError, MAGIC, flag, take};

/// The byte range of every section up to the triangles, checked against the file's length.
#[derive(Clone, Debug)]
pub struct Layout {
    pub header: Header,
    pub clips: Range<usize>,
    pub frame_times: Range<usize>,
    pub ranges: Range<usize>,
    pub vertices: Range<usize>,
    pub palette: Range<usize>,
    pub mouths: Range<usize>,
    pub hitboxes: Range<usize>,
    /// With its length word. The triangles start at its end.
    pub tracks: Range<usize>,
}

impl Layout {
    pub fn of(file: &[u8]) -> Result<Self, LoadError> {
        Self::read(file)
    }

    /// [`of`](Self::of), inlined so that a caller who knows that it succeeds pays for no check.
    #[inline(always)]
    pub(crate) fn read(file: &[u8]) -> Result<Self, LoadError> {
        if file.len() >= MAGIC.len() && !file.starts_with(&MAGIC) {
            return Err(LoadError::NotHmd8);
        }
        let truncated = |section| LoadError::Truncated { section };
        let (header, _) = Header::read_from_prefix(file).map_err(|_| truncated("header"))?;
        let count_if = |flag, count| if header.has(flag) { count } else { 0 };
        let frames = header.frame_count();
        let section = |start: usize, name, count: u32, size: usize| {
            (count as usize)
                .checked_mul(size)
                .and_then(|bytes| bytes.checked_add(start))
                .filter(|&end| end <= file.len())
                .map(|end| start..end)
                .ok_or(truncated(name))
        };

        let clips = section(size_of::<Header>(), "clip table", header.clip_count(), 4)?;
        let timed = count_if(flag::FRAME_TIMES, frames);
        let frame_times = section(clips.end, "frame times", timed, 1)?;
        let alignment = match (header.has(flag::VERTEX_SOA), header.has(flag::ALIGNED)) {
            (true, _) => 4,
            (false, true) => 2,
            (false, false) => 1,
        };
        let data = frame_times.end.next_multiple_of(alignment);
        let ranges = section(data, "ranges", header.ranges.get().into(), 8)?;
        let vertices = section(ranges.end, "vertices", header.vertices.get(), 6)?;
        let frame_bytes = header.bones.get() as usize * HMD8_AFFINE_BYTES;
        let palette = section(vertices.end, "palette", frames, frame_bytes)?;
        let mouths = section(palette.end, "mouth", count_if(flag::MOUTH, frames), 24)?;
        let boxes = count_if(flag::HITBOXES, header.hitboxes.get().into());
        let hitboxes = section(mouths.end, "hitboxes", boxes, 14)?;
        let mut tracks = hitboxes.end..hitboxes.end;
        if header.has(flag::TRACKS) {
            let (length, _) =
                U32::read_from_prefix(&file[tracks.start..]).map_err(|_| truncated("tracks"))?;
            tracks.end = section(tracks.start + 4, "tracks", length.get(), 1)?.end;
        }

        let (stated, actual) = (header.data_bytes.get() as usize, tracks.end - data);
        if stated != actual {
            return Err(LoadError::DataLength { stated, actual });
        }
        Ok(Self {
            header,
            clips,
            frame_times,
            ranges,
            vertices,
            palette,
            mouths,
            hitboxes,
            tracks,
        })
    }

    /// The `count` records of one of the sections.
    #[inline(always)]
    pub(crate) fn records<'a, T: FromBytes + Immutable>(
        file: &'a [u8],
        section: &Range<usize>,
        count: usize,
    ) -> Result<&'a [T], LoadError> {
        let records = file
            .get(section.start..)
            .and_then(|mut bytes| take(&mut bytes, count));
        records.ok_or(LoadError::Truncated { section: "body" })
    }

    /// Where the triangles lie in a file of `file_bytes`.
    pub fn triangles(&self, file_bytes: usize) -> Result<Range<usize>, LoadError> {
        let start = self.tracks.end;
        (self.header.triangles.get() as usize)
            .checked_mul(self.header.triangle_stride())
            .and_then(|bytes| bytes.checked_add(start))
            .filter(|&end| end <= file_bytes)
            .map(|end| start..end)
            .ok_or(LoadError::Truncated {
                section: "triangles",
            })
    }
}
