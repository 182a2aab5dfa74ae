//! Choosing which of a model's alternative meshes show.

use super::Model;
use crate::format::chunks::{BodyOption, NameList};

/// A choice among a model's alternative meshes. It only means something to the model it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Body(pub(crate) u32);

/// A set of alternatives of which one shows, such as a character's heads.
#[derive(Clone, Copy, Debug)]
pub struct BodyGroup<'a> {
    index: usize,
    first_option: usize,
    options: &'a [BodyOption],
    names: super::names::Names<'a>,
    absent_parts: u32,
}

impl<'a> BodyGroup<'a> {
    /// The group's name in the source.
    pub fn name(&self) -> &'a str {
        self.names
            .get(NameList::BodyGroups, self.index)
            .unwrap_or("")
    }

    /// How many alternatives there are.
    pub fn option_count(&self) -> usize {
        self.options.len()
    }

    /// The name of an alternative.
    pub fn option_name(&self, option: usize) -> Option<&'a str> {
        self.options.get(option)?;
        self.names
            .get(NameList::BodyOptions, self.first_option + option)
    }

    /// Whether an alternative can be drawn. Only a level in a pool can lack one that the model has.
    pub fn holds(&self, option: usize) -> bool {
        let option = self.options.get(option);
        option.is_some_and(|option| option.parts & self.absent_parts == 0)
    }

    /// `body` with this group's choice changed, or `None` if there is no such option.
    pub fn choose(&self, body: Body, option: usize) -> Option<Body> {
        let all = self
            .options
            .iter()
            .fold(0, |all, option| all | option.parts);
        Some(Body(body.0 & !all | self.options.get(option)?.parts))
    }
}

impl<'a> Model<'a> {
    /// How many body variants there are: 1 to 8.
    pub fn body_variant_count(&self) -> usize {
        if self.has_stream() {
            return self.extension.variants.len().max(1);
        }
        if !self.has_body_masks() {
            return 1;
        }
        // A mask does not say how many of its bits are meant, so count up to the last variant
        // that differs from the one before.
        let changes = |mask: u8| (mask ^ mask << 1) & !1;
        let changes = self
            .ranges
            .iter()
            .fold(1, |all, r| all | changes(r.body_mask));
        changes.ilog2() as usize + 1
    }

    /// One of the variants that the file lists. Variant 0 is the default, and a number past the
    /// end means the last.
    #[inline]
    pub fn body_variant(&self, variant: usize) -> Body {
        if !self.has_stream() {
            return Body(1 << variant.min(7));
        }
        let variants = self.extension.variants;
        Body(
            *variants
                .get(variant)
                .or(variants.last())
                .unwrap_or(&u32::MAX),
        )
    }

    /// The groups to choose in, for combinations that no variant lists. A plain file has none.
    pub fn body_groups(&self) -> impl Iterator<Item = BodyGroup<'a>> + use<'a> {
        let names = self.extension.names;
        let absent_parts = self.subset.map_or(0, |subset| subset.absent_parts);
        let groups = self
            .extension
            .body_options
            .chunk_by(|a, b| a.group == b.group);
        groups.scan(0, move |next_option, options| {
            let first_option = core::mem::replace(next_option, *next_option + options.len());
            Some(BodyGroup {
                index: options[0].group.into(),
                first_option,
                options,
                names,
                absent_parts,
            })
        })
    }

    /// Whether a range is part of `body`.
    #[inline]
    pub(crate) fn shows_range(&self, body: Body, range: usize) -> bool {
        match (self.extension.ranges.get(range), self.ranges.get(range)) {
            (Some(info), _) => body.0 >> (info.part & 31) & 1 != 0,
            (None, Some(range)) => !self.has_body_masks() || body.0 & range.body_mask as u32 != 0,
            (None, None) => false,
        }
    }
}
