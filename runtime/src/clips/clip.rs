//! One clip: its keys and its timeline.

use super::{Event, Micros, Palette, Timeline};
use crate::hma1::ClipKeys;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Keys<'a> {
    Palette(Palette<'a>),
    Tracks(ClipKeys<'a>),
}

/// One of a model's animations.
#[doc(alias("animation", "sequence"))]
#[derive(Clone, Copy, Debug)]
pub struct Clip<'a> {
    pub(crate) keys: Keys<'a>,
    pub(crate) timeline: Timeline<'a>,
}

impl<'a> Clip<'a> {
    /// How long it takes. A plain file rounds this up to a tenth of a second.
    #[inline]
    pub fn duration(&self) -> Micros {
        self.timeline.duration
    }

    /// Whether its source loops. A plain file of untimed bone palettes does not say, and is taken
    /// to loop.
    #[inline]
    pub fn loops(&self) -> bool {
        self.timeline.loops
    }

    /// Its events, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + use<'a> {
        self.timeline.cues.events().iter().map(Event::from)
    }
}
