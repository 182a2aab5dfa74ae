//! A place in a clip that moves with time.

use crate::clips::{Clip, Event, Micros, Phase};
use crate::format::chunks::{EventRecord, RootKey};
use crate::ids::ClipId;
use crate::model::Model;

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// Whatever its source says.
    #[default]
    AsAuthored,
    /// Starts again.
    Loop,
    /// Holds its last pose.
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Playhead {
    pub clip: ClipId,
    pub repeat: Repeat,
    pub time: Micros,
    /// How many of this lap's events have been delivered.
    pub delivered: u16,
}

/// The stretch of a clip that one step covered.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep<'a> {
    pub root_keys: &'a [RootKey],
    all_events: &'a [EventRecord],
    /// Whether it ended where a clip that plays once stops.
    pub finished: bool,
    pub from: Phase,
    pub to: Phase,
    /// How often it passed the end and started again.
    pub laps: u32,
    first_event: usize,
    events: usize,
}

impl Playhead {
    pub const fn new(clip: ClipId, repeat: Repeat) -> Self {
        Self {
            clip,
            repeat,
            time: Micros(0),
            delivered: 0,
        }
    }

    #[inline]
    pub fn loops(&self, clip: &Clip) -> bool {
        match self.repeat {
            Repeat::AsAuthored => clip.loops(),
            repeat => repeat == Repeat::Loop,
        }
    }

    #[inline]
    pub fn phase(&self, clip: &Clip) -> Phase {
        Phase::of(self.time, clip.duration())
    }

    /// The phase to sample `clip` at.
    #[inline]
    pub fn settle(&self, model: &Model, clip: &mut Clip) -> Phase {
        // Where the file does not say whether the last frame leads back to the first, the game does.
        if !model.clips.knows_loops() {
            clip.timeline.loops = self.loops(clip);
        }
        self.phase(clip)
    }

    pub fn is_finished(&self, clip: &Clip) -> bool {
        !self.loops(clip) && self.time >= clip.duration()
    }

    pub fn advance<'a>(&mut self, clip: &Clip<'a>, elapsed: Micros) -> Sweep<'a> {
        let (from, duration) = (self.phase(clip), clip.duration().0);
        let time = self.time.0.saturating_add(elapsed.0);
        let mut laps = 0;
        self.time.0 = if time < duration || duration == 0 || !self.loops(clip) {
            time.min(duration)
        } else {
            laps = time / duration;
            time % duration
        };
        let to = self.phase(clip);

        // Counting events, not comparing times, is what makes each arrive exactly once.
        let all = clip.timeline.cues.events();
        let passed = all.partition_point(|event| event.phase <= to.0);
        let first_event = core::mem::replace(&mut self.delivered, passed as u16).into();
        let events = all
            .len()
            .saturating_mul(laps as usize)
            .saturating_add(passed);
        Sweep {
            root_keys: clip.timeline.cues.root_keys(),
            all_events: all,
            finished: self.is_finished(clip),
            from,
            to,
            laps,
            first_event,
            events: events.saturating_sub(first_event),
        }
    }
}

impl<'a> Sweep<'a> {
    pub fn events(&self) -> impl Iterator<Item = Event> + use<'a> {
        let endless = self.all_events.iter().cycle();
        endless
            .skip(self.first_event)
            .take(self.events)
            .map(Event::from)
    }
}
