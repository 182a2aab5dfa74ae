//! Where each section of a file lies.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable, little_endian::U32};

use super::{HMD8_AFFINE_BYTES, Header, LoadError, MAGIC, flag};

/// On the console it is 32 MiB, far more than it has.
const MAX_BYTES: usize = usize::MAX >> 7;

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
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn of(file: &[u8]) -> Result<Self, LoadError> {
        if file.len() >= MAGIC.len() && !file.starts_with(&MAGIC) {
            return Err(LoadError::NotHmd8);
        }
        let truncated = |section| LoadError::Truncated { section };
        let (header, _) = Header::read_from_prefix(file).map_err(|_| truncated("header"))?;
        // Each count is then at most the file's length, which keeps the sums below from overflowing.
        let length = file.len().min(MAX_BYTES);
        let frames = u64::from(header.frame_count());
        let counts = [
            ("clip table", header.clip_count().into()),
            ("vertices", header.vertices.get().into()),
            ("palette", frames * u64::from(header.bones.get().max(1))),
        ];
        if let Some((section, _)) = counts.iter().find(|(_, count)| *count > length as u64) {
            return Err(truncated(section));
        }

        let layout = Self::from_header(header);
        let ends = [
            ("clip table", layout.clips.end),
            ("frame times", layout.frame_times.end),
            ("ranges", layout.ranges.end),
            ("vertices", layout.vertices.end),
            ("palette", layout.palette.end),
            ("mouth", layout.mouths.end),
            ("hitboxes", layout.hitboxes.end),
        ];
        if let Some((section, _)) = ends.iter().find(|(_, end)| *end > length) {
            return Err(truncated(section));
        }
        let mut end = layout.tracks.start;
        if header.has(flag::TRACKS) {
            let (bytes, rest) =
                U32::read_from_prefix(&file[end..length]).map_err(|_| truncated("tracks"))?;
            end += 4 + rest
                .get(..bytes.get() as usize)
                .ok_or(truncated("tracks"))?
                .len();
        }
        let (stated, actual) = (header.data_bytes.get() as usize, end - layout.ranges.start);
        if stated != actual {
            return Err(LoadError::DataLength { stated, actual });
        }
        Ok(layout)
    }

    /// What the header says, unchecked.
    #[inline(always)]
    pub(crate) fn from_header(header: Header) -> Self {
        let count_if = |flag, count| if header.has(flag) { count } else { 0 };
        let frames = header.frame_count() as usize;
        let after = |section: &Range<usize>, bytes: usize| section.end..section.end + bytes;

        let clips = after(&(0..size_of::<Header>()), 4 * header.clip_count() as usize);
        let frame_times = after(&clips, count_if(flag::FRAME_TIMES, frames));
        let padding = count_if(flag::VERTEX_SOA, 3) | count_if(flag::ALIGNED, 1);
        let data = (frame_times.end + padding) & !padding;
        let ranges = data..data + 8 * usize::from(header.ranges.get());
        let vertices = after(&ranges, 6 * header.vertices.get() as usize);
        let palette = after(
            &vertices,
            frames * usize::from(header.bones.get()) * HMD8_AFFINE_BYTES,
        );
        let mouths = after(&palette, 24 * count_if(flag::MOUTH, frames));
        let hitboxes = after(
            &mouths,
            14 * count_if(flag::HITBOXES, header.hitboxes.get().into()),
        );
        let tracks = hitboxes.end..data.wrapping_add(header.data_bytes.get() as usize);
        Self {
            header,
            clips,
            frame_times,
            ranges,
            vertices,
            palette,
            mouths,
            hitboxes,
            tracks,
        }
    }

    /// The first `count` records of one of the sections.
    ///
    /// # Safety
    /// [`of`](Self::of) must give this layout for `file`, and the section must be that long.
    #[inline(always)]
    pub(crate) unsafe fn records<'a, T: FromBytes + Immutable>(
        file: &'a [u8],
        section: &Range<usize>,
        count: usize,
    ) -> &'a [T] {
        const { assert!(align_of::<T>() == 1) };
        debug_assert!(count * size_of::<T>() <= section.len() && section.end <= file.len());
        // SAFETY: the caller's promise, and any bytes at any address are a `T`.
        unsafe { core::slice::from_raw_parts(file.as_ptr().add(section.start).cast(), count) }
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
