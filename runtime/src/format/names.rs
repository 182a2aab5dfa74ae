//! The `NAME` chunk: names of clips, bones, attachments and the rest. A plain file has none.

use super::chunks::{NameList, Table};

/// A table of lists, each of strings that end in a zero byte. It is parsed when it is asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names<'a>(pub &'a [u8]);

impl<'a> Names<'a> {
    pub const NONE: Self = Self(&[]);

    pub fn is_sound(&self) -> bool {
        let is_text = |list| core::str::from_utf8(list).is_ok();
        Table::parse(self.0).is_some_and(|lists| lists.iter().all(is_text))
    }

    #[inline(never)]
    fn bytes(&self, list: NameList) -> &'a [u8] {
        let lists = Table::read(self.0).unwrap_or(Table::EMPTY);
        lists.get(list as usize).unwrap_or(&[])
    }

    fn list(&self, list: NameList) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let names = self.bytes(list).split_inclusive(|&byte| byte == 0);
        names.filter_map(|name| name.strip_suffix(&[0]))
    }

    pub fn get(&self, list: NameList, index: usize) -> Option<&'a str> {
        core::str::from_utf8(self.list(list).nth(index)?).ok()
    }

    /// The index of an exact match, or else of one that differs only in letter case.
    pub fn find(&self, list: NameList, name: &str) -> Option<usize> {
        let name = name.as_bytes();
        let exact = self.list(list).position(|listed| listed == name);
        exact.or_else(|| self.list(list).position(|n| n.eq_ignore_ascii_case(name)))
    }
}
