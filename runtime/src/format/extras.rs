//! The chunks that only some games use. Each is looked up when a call needs it, so that a model
//! takes no longer to load or to draw for having them.

use zerocopy::{FromBytes, Immutable};

use super::chunks::{Extension, Table, Tag};
use super::{records, take, take_all, take_one};

/// The most parameters that a model has.
pub const MAX_PARAMETERS: usize = 16;

pub mod tag {
    use super::Tag;

    pub const MOUTH_MORPH: Tag = *b"TALK";
    pub const IK_CHAINS: Tag = *b"IKCH";
    pub const COLOURS: Tag = *b"COLR";
    pub const PARAMETERS: Tag = *b"PARM";
    pub const GRIDS: Tag = *b"GRID";
    pub const CLIP_GRIDS: Tag = *b"CGRD";
    pub const TEXTURE_MOTIONS: Tag = *b"MOVE";
    pub const LIGHTS: Tag = *b"LITE";
}

records! {
    pub struct IkChainRecord: 14 {
        /// Such as a thigh, a shin and a foot. Each hangs from the one before.
        pub bones: [u16; 3],
        /// The last bone that hangs from the first.
        pub last: u16,
        /// The way that the joint bends if the limb is straight: Q12, in the first bone's frame.
        pub knee: [i16; 3],
    }

    /// Values are in 4096ths.
    pub struct ParameterRecord: 12 {
        /// The least and the greatest.
        pub range: [i32; 2],
        /// Of one that wraps round, such as 360. Otherwise 0.
        pub period: i32,
    }

    /// Starts a grid of clips or of offsets. The parameters' values at each column and then at each
    /// row follow, and then the cells row by row.
    pub struct GridHead: 20 {
        /// Of the columns and of the rows. That of an axis with one key does not count.
        pub parameters: [u16; 2],
        pub size: [u16; 2],
        /// The values that the clip was cooked at, which hold until a game sets others.
        pub defaults: [i32; 2],
        /// A cell is so many offsets, or if this is 0, the u16 number of a clip.
        pub bones: u16,
        pub flags: u16,
    }

    /// What to add to a track bone's own transform.
    #[repr(align(4))]
    pub struct OffsetRecord: 16 {
        /// A Q12 quaternion, in the same hemisphere as its neighbours' in the grid.
        pub rotation: [i16; 4],
        /// In quarters of a stored unit.
        pub translation: [i16; 3],
        pub bone: u16,
    }

    /// Starts an item of `MOVE`. A clip's keys follow, evenly spaced, as u16 shares of the period.
    pub struct MotionHead: 16 {
        pub texture: u16,
        /// What moves it: a clip's number, or one of the two constants.
        pub driver: u16,
        /// How many texels one repeat of its image takes.
        pub period: [u16; 2],
        /// In 2^32nds of the period, for each microsecond or each 65536th of a turn.
        pub rate: [i32; 2],
    }

    /// Along the axes of the world, for a model that is not turned.
    pub struct LightRecord: 28 {
        /// In 4096ths of an inch, as is the range.
        pub position: [i32; 3],
        pub range: i32,
        /// Q12: the way that it shines.
        pub direction: [i16; 3],
        /// From that to the edge of a spot light's cone, in 65536ths of a turn.
        pub cone: u16,
        pub colour: [u8; 3],
        /// 0 for ambient, 1 directional, 2 point and 3 spot.
        pub kind: u8,
    }
}

impl MotionHead {
    pub const CLOCK: u16 = 0xFFFF;
    pub const VIEW: u16 = 0xFFFE;
}

impl GridHead {
    /// The offsets turn about the parent's axes, and not the bone's own.
    pub const IN_PARENT: u16 = 1;
}

/// An item of the `GRID` chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid<'a> {
    pub head: &'a GridHead,
    pub keys: [&'a [i32]; 2],
    /// The cells, of which one of these two is empty.
    pub clips: &'a [u16],
    pub offsets: &'a [OffsetRecord],
}

impl<'a> Grid<'a> {
    #[inline(never)]
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub fn parse(mut item: &'a [u8]) -> Option<Self> {
        let rest = &mut item;
        let head: &GridHead = take_one(rest)?;
        let [columns, rows] = head.size.map(usize::from);
        let (keys, cells) = ([take(rest, columns)?, take(rest, rows)?], columns * rows);
        let (clips, offsets) = match usize::from(head.bones) {
            0 => (take(rest, cells)?, &[][..]),
            bones => (&[][..], take(rest, cells.checked_mul(bones)?)?),
        };
        Some(Self {
            head,
            keys,
            clips,
            offsets,
        })
    }
}

impl<'a> Extension<'a> {
    /// The payload of a chunk, which is empty if the chunk is absent. The cooker writes those of
    /// this module first, so the search is short.
    #[inline(never)]
    pub fn payload(&self, tag: Tag) -> &'a [u8] {
        let wanted = u32::from_ne_bytes(tag);
        let mut all = self.chunks();
        all.find(|&(tag, _)| tag == wanted)
            .map_or(&[], |(_, payload)| payload)
    }

    /// A chunk that is a table. It is empty if the chunk is absent.
    #[inline(never)]
    pub fn table(&self, tag: Tag) -> Table<'a> {
        Table::read(self.payload(tag)).unwrap_or(Table::EMPTY)
    }

    /// The records of a chunk. There are none if it is absent.
    #[inline(always)]
    pub fn records<T: FromBytes + Immutable>(&self, tag: Tag) -> &'a [T] {
        take_all(self.payload(tag)).unwrap_or(&[])
    }
}
