//! Finds an extension, and the chunks in it.

use zerocopy::{FromBytes, Immutable};

use super::{ChunkHead, ExtensionHead, MAGIC, Tag, VERSION, tag};
use crate::format::{LoadError, Trust, take_one};

/// Walks the chunks of an extension, giving each one's tag and payload.
#[derive(Clone, Debug)]
pub struct Chunks<'a> {
    rest: &'a [u8],
}

impl<'a> Chunks<'a> {
    /// The chunks after triangles that end at `triangles_end`, or `None` for a plain file.
    pub fn find(file: &'a [u8], triangles_end: usize) -> Result<Option<Self>, LoadError> {
        let mut tail = file.get(triangles_end.next_multiple_of(4)..).unwrap_or(&[]);
        if !tail.starts_with(&MAGIC) {
            return Ok(None);
        }
        if tail.as_ptr().addr() % 4 != 0 {
            return Err(LoadError::Misaligned);
        }
        let truncated = LoadError::Truncated {
            section: "extension",
        };
        let head: &ExtensionHead = take_one(&mut tail).ok_or(truncated)?;
        if head.version != VERSION {
            return Err(LoadError::ExtensionVersion(head.version));
        }
        let rest = tail.get(..head.bytes as usize).ok_or(truncated)?;
        let mut walk = Self { rest };
        while !walk.rest.is_empty() {
            walk.next().ok_or(truncated)?;
        }
        Ok(Some(Self { rest }))
    }

    /// [`find`](Self::find), with no checks.
    ///
    /// # Safety
    /// That must find chunks in these bytes, at an address that is the same modulo 4.
    #[inline(always)]
    pub(crate) unsafe fn find_again(file: &'a [u8], triangles_end: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let tail = file.get_unchecked((triangles_end + 3) & !3..);
            let bytes = (*tail.as_ptr().cast::<ExtensionHead>()).bytes as usize;
            Self {
                rest: tail
                    .get_unchecked(size_of::<ExtensionHead>()..)
                    .get_unchecked(..bytes),
            }
        }
    }

    /// Of the whole extension without its pixels.
    pub(crate) fn resident_bytes(self) -> usize {
        let kept = self.filter(|(tag, _)| *tag != tag::PIXELS);
        let sizes =
            kept.map(|(_, payload)| size_of::<ChunkHead>() + payload.len().next_multiple_of(4));
        size_of::<ExtensionHead>() + sizes.sum::<usize>()
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = (Tag, &'a [u8]);

    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.rest;
        let head: &ChunkHead = take_one(&mut rest)?;
        let payload = rest.get(..head.bytes as usize)?;
        self.rest = rest.get(payload.len().next_multiple_of(4)..)?;
        Some((head.tag, payload))
    }
}

/// The bytes of all of an extension's chunks, which are known to be whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extension<'a>(&'a [u8]);

impl<'a> Extension<'a> {
    pub const NONE: Self = Self(&[]);

    /// Each tag, as a word, and its payload.
    #[inline(always)]
    pub fn chunks(self) -> impl Iterator<Item = (u32, &'a [u8])> {
        let mut rest = self.0;
        // SAFETY: only `Chunks::find`, or a caller who knows that it succeeds, makes chunks. It has
        // walked these same steps, and each chunk's head is aligned.
        core::iter::from_fn(move || unsafe {
            let [tag, bytes] =
                (!rest.is_empty()).then(|| rest.as_ptr().cast::<[u32; 2]>().read())?;
            let (body, bytes) = (rest.get_unchecked(size_of::<ChunkHead>()..), bytes as usize);
            rest = body.get_unchecked((bytes + 3) & !3..);
            Some((tag, body.get_unchecked(..bytes)))
        })
    }
}

/// The tags that this version knows.
const KNOWN: &[Tag] = &[
    tag::INFO,
    tag::RANGES,
    tag::PARENTS,
    tag::FACES,
    tag::NORMALS,
    tag::SHEET,
    tag::BODIES,
    tag::CLIPS,
    tag::MORPHS,
    tag::ATTACHMENTS,
    tag::HIT_GROUPS,
    tag::NAMES,
    tag::PIXELS,
    tag::LODS,
    tag::SHARING,
];

/// The same as words, which are aligned and so take one load.
static KNOWN_WORDS: [u32; KNOWN.len()] = {
    let (mut words, mut next) = ([0; KNOWN.len()], 0);
    while next < KNOWN.len() {
        words[next] = u32::from_le_bytes(KNOWN[next]);
        next += 1;
    }
    words
};

/// A perfect hash of the known tags: the least multiplier that parts them, and the index in
/// [`KNOWN`] for each value of a product's top six bits.
const HASH: (u32, [u8; 64]) = {
    let (mut multiplier, mut indices, mut next) = (1, [0; 64], 0);
    let mut taken = 0_u64;
    while next < KNOWN.len() {
        let hash = u32::from_le_bytes(KNOWN[next]).wrapping_mul(multiplier) >> 26;
        if taken >> hash & 1 == 0 {
            indices[hash as usize] = next as u8;
            (taken, next) = (taken | 1 << hash, next + 1);
        } else {
            (multiplier, taken, next) = (multiplier + 2, 0, 0);
        }
    }
    (multiplier, indices)
};

/// Where a tag is in [`KNOWN`], if it is there.
#[inline(always)]
fn known_index(tag: u32) -> usize {
    let index = usize::from(HASH.1[(tag.wrapping_mul(HASH.0) >> 26) as usize]);
    // SAFETY: the table holds nothing but indices of known tags.
    unsafe { core::hint::assert_unchecked(index < KNOWN.len()) };
    index
}

/// Where each chunk that this version knows is, found in one pass.
pub(crate) struct Payloads<'a>([&'a [u8]; KNOWN.len()], pub Extension<'a>);

impl<'a> Payloads<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([&[]; KNOWN.len()], Extension::NONE)
    }

    #[inline(never)]
    pub fn add(&mut self, chunks: &Chunks<'a>) {
        self.1 = Extension(chunks.rest);
        for (tag, payload) in self.1.chunks() {
            if KNOWN_WORDS[known_index(tag)] == tag {
                self.0[known_index(tag)] = payload;
            }
        }
    }

    /// The payload of a known chunk, which is empty if the chunk is absent.
    #[inline(always)]
    pub fn get(&self, tag: Tag) -> &'a [u8] {
        self.0[known_index(u32::from_le_bytes(tag))]
    }

    /// The first `count` records of a known chunk, or none if the chunk is absent.
    #[inline(always)]
    pub fn array<T: FromBytes + Immutable, U: Trust>(
        &self,
        trust: U,
        tag: Tag,
        count: usize,
    ) -> Result<&'a [T], U::Error> {
        match self.get(tag) {
            [] => Ok(&[]),
            mut payload => trust.take(&mut payload, count, LoadError::Chunk(tag)),
        }
    }
}
