//! The extension that follows the triangles: what the original format has no place for.
//!
//! Everything here is aligned, so records use native integers.

use zerocopy::{FromBytes, Immutable};

use super::{LoadError, Trust, VramRect, records, take, take_one};
use crate::math::BoneTransform;

pub const MAGIC: [u8; 4] = *b"HMDX";
pub const VERSION: u32 = 1;
pub const NO_PARENT: u16 = 0xFFFF;

pub type Tag = [u8; 4];

pub mod tag {
    use super::Tag;

    pub const INFO: Tag = *b"INFO";
    pub const RANGES: Tag = *b"RANG";
    pub const PARENTS: Tag = *b"BONE";
    pub const FACES: Tag = *b"FACE";
    pub const NORMALS: Tag = *b"NORM";
    pub const SHEET: Tag = *b"TEXS";
    pub const BODIES: Tag = *b"BODY";
    pub const CLIPS: Tag = *b"CLIP";
    pub const MORPHS: Tag = *b"MRPH";
    pub const ATTACHMENTS: Tag = *b"ATCH";
    pub const HIT_GROUPS: Tag = *b"HITG";
    pub const NAMES: Tag = *b"NAME";
    pub const PIXELS: Tag = *b"PIXL";
    pub const LODS: Tag = *b"LODS";
    pub const SHARING: Tag = *b"SHAR";
}

/// The lists of the `NAME` chunk, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameList {
    Clips,
    Bones,
    Attachments,
    Events,
    EventOptions,
    BodyGroups,
    BodyOptions,
    Textures,
    Morphs,
    IkChains,
    Parameters,
}

pub const NAME_LISTS: usize = 11;

records! {
    pub struct ExtensionHead: 12 {
        pub magic: [u8; 4],
        pub version: u32,
        /// Of all the chunks, so that a file cut between two is noticed.
        pub bytes: u32,
    }

    pub struct ChunkHead: 8 {
        pub tag: Tag,
        /// Without the padding to a multiple of 4.
        pub bytes: u32,
    }

    pub struct Info: 20 {
        /// Of a sphere that holds the model in every frame, in stored units.
        pub centre: [i32; 3],
        pub radius: u32,
        /// A world unit is `2^unit_shift` stored units.
        pub unit_shift: i8,
        pub flags: u8,
        /// A sphere with the same centre and this many 256ths of the radius holds every hitbox in
        /// every frame. 0 if that was not measured.
        pub hitbox_reach: u16,
    }

    pub struct RangeInfo: 4 {
        /// No vertex, however morphed, is further from the bone's origin.
        pub reach: u16,
        pub part: u8,
        pub spare: u8,
    }

    /// The textures follow, and then a row of texture indices for each skin.
    pub struct SheetHead: 12 {
        pub size: [u16; 2],
        pub textures: u16,
        pub skins: u16,
        pub slots: u16,
        pub spare: u16,
    }

    /// Places and sizes are in 16-bit VRAM pixels.
    #[repr(align(4))]
    pub struct TextureRecord: 16 {
        pub place: [u16; 2],
        pub size: [u16; 2],
        pub palette_place: [u16; 2],
        /// An even number up to 256. Over 16, texels are 8 bits.
        pub colours: u16,
        pub flags: u8,
        /// 0 for opaque, or the GPU's semi-transparency mode plus 1.
        pub blend: u8,
    }

    /// The variants' sets of parts follow, and then the options.
    pub struct BodiesHead: 4 {
        pub variants: u16,
        pub options: u16,
    }

    /// Options are in order of group.
    pub struct BodyOption: 8 {
        pub parts: u32,
        pub group: u16,
        pub spare: u16,
    }

    pub struct AttachmentRecord: 26 {
        pub to_bone: BoneTransform,
        pub bone: u16,
    }

    /// Its four arrays follow, in the order of their counts.
    pub struct ClipInfo: 16 {
        pub micros: u32,
        pub flags: u16,
        pub spare: u16,
        pub root_keys: u16,
        pub hidden_keys: u16,
        pub events: u16,
        pub morph_keys: u16,
    }

    pub struct RootKey: 16 {
        pub offset: [i32; 3],
        /// In 65536ths of a turn.
        pub yaw: i32,
    }

    pub struct HiddenKey: 8 {
        pub parts: u32,
        pub phase: u16,
        pub spare: u16,
    }

    pub struct EventRecord: 6 {
        pub phase: u16,
        pub name: u16,
        pub options: u16,
    }

    /// Keys are in order of morph, then of phase.
    pub struct MorphKey: 6 {
        pub morph: u16,
        pub phase: u16,
        pub weight: i16,
    }

    #[repr(align(4))]
    pub struct MorphOffset: 8 {
        pub vertex: u16,
        pub offset: [i16; 3],
    }

    /// Starts a coarse level of detail. Its ranges follow, then the vertices, the ranges' infos,
    /// the normals, the skins, the morphs and the table of sections.
    pub struct LodHead: 16 {
        /// How far its surface is from the source's, in 4096ths of an inch.
        pub error: u32,
        pub vertices: u16,
        pub ranges: u16,
        pub materials: u16,
        /// It needs only this many track bones, from the first. 0 with bone palettes.
        pub track_bones: u16,
        pub morph_bytes: u32,
    }

    /// Marks a model whose tracks others play, or which plays another's. If its bones have other
    /// lengths than the tracks', an `[i16; 3]` to add to each track bone's translation follows.
    pub struct SharingHead: 12 {
        /// A hash of the shared tracks.
        pub key: [u32; 2],
        pub flags: u32,
    }
}

impl Info {
    /// Some bone's matrix is not a pure rotation, so lighting must renormalise.
    pub const SCALED_BONES: u8 = 1;
    pub const UNIT_SHIFTS: core::ops::RangeInclusive<i8> = -12..=24;

    /// The radius of a sphere that holds the hitboxes. A file that does not say is taken to keep
    /// them within one radius of the mesh's sphere.
    #[inline]
    pub fn hitbox_radius(&self) -> u32 {
        let reach = if self.hitbox_reach == 0 {
            512
        } else {
            self.hitbox_reach
        };
        if self.radius <= 0xFFFF {
            return (self.radius * u32::from(reach)) >> 8;
        }
        ((u64::from(self.radius) * u64::from(reach)) >> 8).min(u32::MAX.into()) as u32
    }
}

impl TextureRecord {
    pub const UNLIT: u8 = 1;

    /// Whether this stands in a pack for a texture that the level does not use.
    #[inline]
    pub fn is_absent(&self) -> bool {
        self.colours == 0
    }

    /// Its palette's rectangle and its texels'. Those of an absent one are empty.
    pub fn rects(&self) -> [VramRect; 2] {
        let rect = |[x, y]: [u16; 2], [width, height]: [u16; 2]| match self.is_absent() {
            true => VramRect::default(),
            false => VramRect {
                x,
                y,
                width,
                height,
            },
        };
        [
            rect(self.palette_place, [self.colours, 1]),
            rect(self.place, self.size),
        ]
    }
}

impl MorphOffset {
    /// The offset at a Q12 weight.
    #[inline]
    pub(crate) fn scaled(&self, weight: i32) -> [i16; 3] {
        (self.offset).map(|full| ((i32::from(full) * weight + 2048) >> 12) as i16)
    }
}

impl SharingHead {
    /// The file's own tracks hold one still pose, in place of the shared ones.
    pub const STAND_IN: u32 = 1;
    /// The clips' visibility and morph keys are for another mesh.
    pub const FOREIGN_CUES: u32 = 2;
}

impl ClipInfo {
    pub const LOOPS: u16 = 1;
}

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
    pub(super) fn chunks(self) -> impl Iterator<Item = (u32, &'a [u8])> {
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

/// Blames the chunk `tag` unless `is_sound`.
#[inline]
pub(crate) fn require(tag: Tag, is_sound: bool) -> Result<(), LoadError> {
    is_sound.then_some(()).ok_or(LoadError::Chunk(tag))
}

/// Items of varying length: a count, the end of each item, then the items.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    ends: &'a [u32],
    items: &'a [u8],
}

impl<'a> Table<'a> {
    pub const EMPTY: Self = Self {
        ends: &[],
        items: &[],
    };

    /// `None` unless every item is there.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Self::read(bytes).filter(Self::is_whole)
    }

    /// [`parse`](Self::parse) without looking at the items. An absent chunk is an empty table.
    pub(crate) fn read(mut bytes: &'a [u8]) -> Option<Self> {
        if bytes.is_empty() {
            return Some(Self::EMPTY);
        }
        let count: u32 = *take_one(&mut bytes)?;
        Some(Self {
            ends: take(&mut bytes, count as usize)?,
            items: bytes,
        })
    }

    /// A table that must be there, without looking at its items.
    #[inline(always)]
    pub(crate) fn take<U: Trust>(
        trust: U,
        mut bytes: &'a [u8],
        blame: LoadError,
    ) -> Result<Self, U::Error> {
        let count: u32 = *trust.take_one(&mut bytes, blame)?;
        Ok(Self {
            ends: trust.take(&mut bytes, count as usize, blame)?,
            items: bytes,
        })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.iter().count() == self.ends.len()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        let end = *self.ends.get(index)?;
        let start = *self.ends.get(index.wrapping_sub(1)).unwrap_or(&0);
        self.items.get(start as usize..end as usize)
    }

    /// An item that must be there.
    #[inline(always)]
    pub(crate) fn item<U: Trust>(
        &self,
        trust: U,
        index: usize,
        blame: LoadError,
    ) -> Result<&'a [u8], U::Error> {
        let end = *trust.item(self.ends, index, blame)?;
        let start = if index == 0 {
            0
        } else {
            *trust.item(self.ends, index - 1, blame)?
        };
        trust.part(
            self.items,
            start as usize,
            end.wrapping_sub(start) as usize,
            blame,
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let table = *self;
        (0..).map_while(move |index| table.get(index))
    }
}
