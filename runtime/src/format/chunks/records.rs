//! The records that chunks are made of.

use super::Tag;
use crate::format::{VramRect, records};
use crate::math::BoneTransform;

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
