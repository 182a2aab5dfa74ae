//! A place in a clip that moves with time.

use crate::clips::{Clip, Clips, Cues, Event, Micros, Phase, Timeline};
use crate::format::chunks::EventRecord;
use crate::ids::ClipId;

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
    pub cues: Cues<'a>,
    pub duration: Micros,
    pub from: Micros,
    pub to: Micros,
    /// How often it passed the end and started again.
    pub laps: u32,
    /// How many of their laps' events had been delivered at `from` and at `to`.
    pub delivered: [u16; 2],
    /// Whether it ended where a clip that plays once stops.
    pub finished: bool,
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

    #[inline(always)]
    fn loops(&self, timeline: &Timeline) -> bool {
        match self.repeat {
            Repeat::AsAuthored => timeline.loops,
            repeat => repeat == Repeat::Loop,
        }
    }

    /// `clip`, which is its own, as it is to be sampled, and the phase to sample it at.
    #[inline(always)]
    pub fn locate<'a>(&self, clips: &Clips<'a>, mut clip: Clip<'a>) -> (Clip<'a>, Phase) {
        // Where the file does not say whether the last frame leads back to the first, the game does.
        if !clips.knows_loops() {
            clip.timeline.loops = self.loops(&clip.timeline);
        }
        (clip, Phase::of(self.time, clip.duration()))
    }

    #[inline(always)]
    pub fn is_finished(&self, timeline: &Timeline) -> bool {
        !self.loops(timeline) && self.time >= timeline.duration
    }

    /// `None`, and no change, if there is no such clip.
    #[inline(never)]
    pub fn advance<'a>(&mut self, clips: &Clips<'a>, elapsed: Micros) -> Option<Sweep<'a>> {
        let timeline = clips.get(self.clip.index())?.timeline;
        let (from, duration) = (self.time, timeline.duration.0);
        let (mut time, mut laps, mut finished) = (from.0.saturating_add(elapsed.0), 0, false);
        if time >= duration {
            finished = !self.loops(&timeline);
            (laps, time) = match finished || duration == 0 {
                true => (0, duration),
                false => (time / duration, time % duration),
            };
        }
        self.time = Micros(time);

        // Counting events, not comparing times, is what makes each arrive exactly once.
        let before = self.delivered;
        self.delivered = match timeline.cues.events() {
            [] => 0,
            all => passed(all, Phase::of(self.time, timeline.duration)),
        };
        Some(Sweep {
            cues: timeline.cues,
            duration: timeline.duration,
            from,
            to: self.time,
            laps,
            delivered: [before, self.delivered],
            finished,
        })
    }
}

#[inline(always)]
fn passed(events: &[EventRecord], phase: Phase) -> u16 {
    events
        .iter()
        .take_while(|event| event.phase <= phase.0)
        .count() as u16
}

/// The events that a sweep passed, in order.
#[derive(Default)]
pub(super) struct Events<'a> {
    all: &'a [EventRecord],
    next: usize,
    left: usize,
}

impl<'a> Events<'a> {
    #[inline]
    pub fn of(sweep: &Sweep<'a>) -> Self {
        let [before, after] = sweep.delivered;
        if sweep.laps == 0 && before == after {
            return Self::default();
        }
        let all = sweep.cues.events();
        let in_laps = all.len().saturating_mul(sweep.laps as usize);
        Self {
            all,
            next: before.into(),
            left: (in_laps.saturating_add(after.into())).saturating_sub(before.into()),
        }
    }
}

impl Iterator for Events<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        self.left = self.left.checked_sub(1)?;
        let index = self.next.checked_rem(self.all.len())?;
        self.next = index + 1;
        Some(Event::from(&self.all[index]))
    }
}
