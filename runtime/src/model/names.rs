//! Names of clips, bones, attachments and events. A plain file has none.

use super::Model;
use crate::format::chunks::{NameList, Table};
use crate::{AttachmentId, BoneId, ClipId, EventId};

/// Lists of strings that each end in a zero byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names<'a>(Table<'a>);

impl<'a> Names<'a> {
    pub const NONE: Self = Self(Table::EMPTY);

    pub fn parse(payload: &'a [u8]) -> Option<Self> {
        Table::parse(payload).map(Self)
    }

    pub fn are_text(&self) -> bool {
        self.0.iter().all(|list| core::str::from_utf8(list).is_ok())
    }

    fn list(&self, list: NameList) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let names = self.0.get(list as usize).unwrap_or(&[]);
        let names = names.split_inclusive(|&byte| byte == 0);
        names.filter_map(|name| name.strip_suffix(&[0]))
    }

    pub fn get(&self, list: NameList, index: usize) -> Option<&'a str> {
        core::str::from_utf8(self.list(list).nth(index)?).ok()
    }

    /// An exact match, or failing that one in another letter case.
    pub fn find(&self, list: NameList, name: &str) -> Option<usize> {
        let name = name.as_bytes();
        let exact = self.list(list).position(|listed| listed == name);
        exact.or_else(|| self.list(list).position(|n| n.eq_ignore_ascii_case(name)))
    }
}

macro_rules! named {
    ($noun:literal, $list:ident, $id:ident, $find:ident, $name:ident) => {
        #[doc = concat!("The ", $noun, " with this name, in any letter case.")]
        pub fn $find(&self, name: &str) -> Option<$id> {
            self.extension
                .names
                .find(NameList::$list, name)
                .map($id::from)
        }

        #[doc = concat!("The name of this ", $noun, ", if the file holds names.")]
        pub fn $name(&self, id: $id) -> Option<&'a str> {
            self.extension.names.get(NameList::$list, id.index())
        }
    };
}

impl<'a> Model<'a> {
    named!("clip", Clips, ClipId, find_clip, clip_name);
    named!("bone", Bones, BoneId, find_bone, bone_name);
    named!(
        "attachment",
        Attachments,
        AttachmentId,
        find_attachment,
        attachment_name
    );
    named!("kind of event", Events, EventId, find_event, event_name);
}
