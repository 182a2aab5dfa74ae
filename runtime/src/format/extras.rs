//! The chunks that only some games use. Each is looked up when a call needs it, so that a model
//! takes no longer to load or to draw for having them.

use zerocopy::{FromBytes, Immutable};

use super::chunks::{Extension, Tag};
use super::{records, take_all};

pub mod tag {
    use super::Tag;

    pub const MOUTH_MORPH: Tag = *b"TALK";
    pub const IK_CHAINS: Tag = *b"IKCH";
    pub const COLOURS: Tag = *b"COLR";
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

    /// The records of a chunk. There are none if it is absent.
    #[inline(always)]
    pub fn records<T: FromBytes + Immutable>(&self, tag: Tag) -> &'a [T] {
        take_all(self.payload(tag)).unwrap_or(&[])
    }
}
