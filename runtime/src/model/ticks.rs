//! Turns elapsed ticks into a sample exactly as the original engine does, with its rounding.
//!
//! New code is better served by [`Clip`](crate::Clip), which blends more finely.

use super::Model;
use crate::clips::Keys;
use crate::format::ClipRecord;
use crate::ids::ClipId;

/// The arguments of [`Model::pose`]: two palette frames and the sixteenths between them, or with
/// tracks the clip (twice) and 256ths of a source frame.
pub type Sample = (usize, usize, u32);

impl Model<'_> {
    /// A clip past the end means the last.
    fn clip_record(&self, clip: ClipId) -> (usize, ClipRecord) {
        let index = clip.index().min(self.clips.records.len().saturating_sub(1));
        (
            index,
            self.clips.records.get(index).copied().unwrap_or_default(),
        )
    }

    /// In 256ths of a source frame.
    fn track_length(&self, clip: usize) -> u32 {
        match self.clip(clip).map(|clip| clip.keys) {
            Some(Keys::Tracks(keys)) => keys.intervals() * 256,
            _ => 256,
        }
    }

    fn last_frame(&self) -> usize {
        self.frame_count().saturating_sub(1)
    }

    /// A clip's number of palette frames. Here and below, a clip past the end means the last.
    pub fn clip_len(&self, clip: impl Into<ClipId>) -> usize {
        self.clip_record(clip.into()).1.frames()
    }

    /// A clip's duration in ticks of 20 Hz.
    pub fn clip_hold_ticks(&self, clip: impl Into<ClipId>) -> u32 {
        self.clip_record(clip.into()).1.ticks()
    }

    /// The palette frame of a clip's frame `local`, which wraps.
    pub fn clip_frame(&self, clip: impl Into<ClipId>, local: usize) -> usize {
        let (_, record) = self.clip_record(clip.into());
        (record.first() + local % record.frames()).min(self.last_frame())
    }

    /// A clip's last sample.
    pub fn clip_end_pose(&self, clip: impl Into<ClipId>) -> Sample {
        let (index, record) = self.clip_record(clip.into());
        if self.has_tracks() {
            return (index, index, self.track_length(index));
        }
        let last = self.clip_frame(index, record.frames() - 1);
        (last, last, 0)
    }

    /// The sample `elapsed` into a clip that repeats every `duration`, both in any one unit.
    pub fn looped_clip_phase(
        &self,
        clip: impl Into<ClipId>,
        duration: u32,
        elapsed: u32,
    ) -> Sample {
        let duration = duration.max(1);
        self.tick_sample(clip.into(), duration, elapsed % duration, true)
    }

    /// The sample `elapsed` into a clip that plays once in `duration` and then holds.
    pub fn one_shot_clip_phase(
        &self,
        clip: impl Into<ClipId>,
        duration: u32,
        elapsed: u32,
    ) -> Sample {
        let duration = duration.max(1);
        self.tick_sample(clip.into(), duration, elapsed.min(duration), false)
    }

    fn tick_sample(&self, clip: ClipId, duration: u32, elapsed: u32, looping: bool) -> Sample {
        let (index, record) = self.clip_record(clip);
        let scaled = |whole: u32| match elapsed.checked_mul(whole) {
            Some(product) => product / duration,
            None => (elapsed as u64 * whole as u64 / duration as u64) as u32,
        };
        if self.has_tracks() {
            return (index, index, scaled(self.track_length(index)));
        }

        let count = record.frames();
        let frame = |local| self.clip_frame(index, local);
        let next = |local: usize| match local + 1 {
            next if next < count => next,
            _ if looping => 0,
            _ => local,
        };
        if count == 1 {
            return (frame(0), frame(0), 0);
        }
        let times = match self.clip(index).map(|clip| clip.keys) {
            Some(Keys::Palette(palette)) => palette.times,
            _ => &[],
        };
        if times.is_empty() {
            let position = scaled(16 * (count as u32 - !looping as u32));
            let local = (position as usize / 16).min(count - 1);
            return (frame(local), frame(next(local)), position & 15);
        }

        let time = |local: usize| times[local.min(times.len() - 1)] as u32;
        let now = scaled(255 + looping as u32);
        let local = (1..count).take_while(|&later| time(later) <= now).count();
        let wrapped = looping && next(local) == 0;
        let (start, end) = (time(local), time(next(local)) + 256 * wrapped as u32);
        let sixteenths = (now.saturating_sub(start) * 16).checked_div(end.saturating_sub(start));
        (
            frame(local),
            frame(next(local)),
            sixteenths.unwrap_or(0).min(15),
        )
    }
}
