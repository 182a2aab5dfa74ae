//! Choosing which of a model's alternative meshes show.

use crate::format::chunks::{BodiesHead, BodyOption, NameList, tag};
use crate::format::{LoadError, Names, Trust};

/// Which of a model's alternative meshes are drawn: one option from each [`BodyGroup`].
///
/// It only means something to the model that it came from.
#[doc(alias("bodygroup", "submesh", "mesh_variant"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Body(pub(crate) u32);

impl Body {
    /// Every alternative at once, by which the cooker counts a model's faces.
    #[doc(hidden)]
    pub const EVERY_PART: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn shows(self, part: u8) -> bool {
        self.0 >> (part & 31) & 1 != 0
    }
}

/// A set of alternatives of which one shows, such as a character's heads.
#[derive(Clone, Copy, Debug)]
pub struct BodyGroup<'a> {
    index: usize,
    first_option: usize,
    options: &'a [BodyOption],
    names: Names<'a>,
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

/// The alternatives that a mesh offers. Each is a set of parts, with a bit for each part.
#[derive(Clone, Copy)]
pub(crate) struct Bodies<'a> {
    /// The parts that each listed variant shows.
    pub variants: &'a [u32],
    options: &'a [BodyOption],
    /// The parts whose faces are not in memory.
    pub absent_parts: u32,
}

impl<'a> Bodies<'a> {
    pub const NONE: Self = Self {
        variants: &[],
        options: &[],
        absent_parts: 0,
    };

    /// From the `BODY` chunk, if there is one.
    #[inline(always)]
    pub fn read<U: Trust>(trust: U, mut payload: &'a [u8]) -> Result<Self, U::Error> {
        if payload.is_empty() {
            return Ok(Self::NONE);
        }
        let blame = LoadError::Chunk(tag::BODIES);
        let head: &BodiesHead = trust.take_one(&mut payload, blame)?;
        Ok(Self {
            variants: trust.take(&mut payload, head.variants.into(), blame)?,
            options: trust.take(&mut payload, head.options.into(), blame)?,
            absent_parts: 0,
        })
    }

    pub fn groups(&self, names: Names<'a>) -> impl Iterator<Item = BodyGroup<'a>> + use<'a> {
        let absent_parts = self.absent_parts;
        let groups = self.options.chunk_by(|a, b| a.group == b.group);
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
}
