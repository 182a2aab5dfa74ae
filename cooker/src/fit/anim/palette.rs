//! Stores a clip as bone palettes, keeping the fewest frames whose blends stay within the error.

use glam::Affine3A;
use hmd8::format::PaletteRecord;
use rayon::prelude::*;

use super::Source;
use crate::cooked::PaletteFrame;
use crate::fit::fixed;

const MOST_FRAMES: usize = 255;
const STRADDLE_ROUNDS: usize = 8;

pub struct Fitter<'a> {
    source: Source<'a>,
    /// The frames to choose from, as they would be stored. The last is the clip's end.
    candidates: Vec<CandidateFrame>,
    /// The moments that are looked at, from 0 to 1, each with the source's pose.
    checks: Vec<(f32, Vec<Affine3A>)>,
}

struct CandidateFrame {
    time: usize,
    phase: f32,
    bones: Vec<Affine3A>,
}

fn stored(bone: &Affine3A) -> Affine3A {
    fixed::affine(&PaletteRecord::pack(&fixed::transform(bone)).unpack())
}

/// `place`, plus a share of the way between two others.
fn shifted(place: &Affine3A, from: &Affine3A, to: &Affine3A, share: f32) -> Affine3A {
    Affine3A {
        matrix3: place.matrix3 + (to.matrix3 - from.matrix3) * share,
        translation: place.translation + (to.translation - from.translation) * share,
    }
}

fn blend(from: &Affine3A, to: &Affine3A, t: f32) -> Affine3A {
    shifted(from, from, to, t)
}

impl<'a> Fitter<'a> {
    /// Frames may go at `per_frame` places in each of the source's.
    pub fn new(source: Source<'a>, per_frame: usize, plain: bool) -> Self {
        let looping = source.clip.looping;
        let end = if looping { 256 } else { 255 };
        let mut times: Vec<usize> = source
            .phases(per_frame, 32 * per_frame)
            .iter()
            .map(|&phase| (fixed::share(phase) * end as f32).round() as usize)
            .collect();
        times.dedup();
        // A plain file tells a clip that plays once by its frame at 255.
        times.retain(|&time| !(plain && looping && time == 255));
        let candidate = |time: usize| {
            let phase = time as f32 / end as f32;
            CandidateFrame {
                time,
                phase,
                bones: source.bones(phase).iter().map(stored).collect(),
            }
        };
        let checks = source
            .phases(2 * per_frame, 64 * per_frame)
            .into_par_iter()
            .map(fixed::share);
        Self {
            source,
            candidates: times.into_par_iter().map(candidate).collect(),
            checks: checks.map(|phase| (phase, source.bones(phase))).collect(),
        }
    }

    /// `allowed` is in stored units.
    pub fn fit(mut self, allowed: f32) -> Vec<PaletteFrame> {
        self.straddle_corners(allowed);
        let last = self.candidates.len() - 1;
        let mut kept = vec![0];
        let first = &self.candidates[0].bones;
        if !self
            .checks
            .iter()
            .all(|(_, wanted)| self.is_near(|bone| first[bone], wanted, allowed))
        {
            let mut from = 0;
            while from < last {
                from = self.furthest(from, allowed);
                kept.push(from);
            }
            if self.source.clip.looping {
                kept.pop();
            }
        }
        if kept.len() > MOST_FRAMES {
            // Every time is taken. The frame that is most like its neighbour is missed least.
            let step = |at: &usize| {
                let pairs = self.candidates[*at]
                    .bones
                    .iter()
                    .zip(&self.candidates[at - 1].bones);
                let misses = pairs
                    .zip(&self.source.mesh.probes)
                    .map(|((a, b), probes)| probes.miss(a, b));
                misses.fold(0.0, f32::max).to_bits()
            };
            kept.remove((1..MOST_FRAMES).min_by_key(step).unwrap_or(1));
        }
        kept.into_iter()
            .map(|candidate| self.frame(&self.candidates[candidate]))
            .collect()
    }

    /// Where the source turns a corner between two of the format's times, moves both towards it, so that
    /// they share the miss.
    fn straddle_corners(&mut self, allowed: f32) {
        let last = self.candidates.len() - 1;
        for round in 0..STRADDLE_ROUNDS {
            let mut has_moved = false;
            let mut from = 0;
            for (phase, wanted) in self.checks.iter().filter(|_| last > 0) {
                while from + 1 < last && self.candidates[from + 1].phase < *phase {
                    from += 1;
                }
                if self.candidates[from + 1].time - self.candidates[from].time > 1 {
                    continue;
                }
                let (start, end) = (self.candidates[from].phase, self.candidates[from + 1].phase);
                let t = (phase - start) / (end - start);
                for (bone, probes) in self.source.mesh.probes.iter().enumerate() {
                    let played = blend(
                        &self.candidates[from].bones[bone],
                        &self.candidates[from + 1].bones[bone],
                        t,
                    );
                    let miss = probes.miss(&played, &wanted[bone]).sqrt();
                    if miss <= allowed {
                        continue;
                    }
                    // Smaller steps settle where the error cannot be kept.
                    let share = (1.0 - 0.9 * allowed / miss) / (1 + round) as f32;
                    for (candidate, weight) in [(from, 1.0 - t), (from + 1, t)] {
                        // A clip's ends stay, so that a loop closes and clips join.
                        if candidate != 0 && candidate != last {
                            let place = &mut self.candidates[candidate].bones[bone];
                            *place =
                                stored(&shifted(place, &played, &wanted[bone], share * weight));
                            has_moved = true;
                        }
                    }
                }
            }
            if !has_moved {
                break;
            }
        }
    }

    /// The last candidate that a blend from `from` can reach. The next one always counts as reached.
    fn furthest(&self, from: usize, allowed: f32) -> usize {
        let (mut good, mut bad) = (from + 1, self.candidates.len());
        let mut stride = 1;
        while bad - good > 1 {
            let to = (good + stride).min(good.midpoint(bad + 1));
            if self.blends_well(&self.candidates[from], &self.candidates[to], allowed) {
                (good, stride) = (to, stride * 2);
            } else {
                (bad, stride) = (to, 1);
            }
        }
        good
    }

    fn blends_well(&self, from: &CandidateFrame, to: &CandidateFrame, allowed: f32) -> bool {
        let start = self
            .checks
            .partition_point(|(phase, _)| *phase <= from.phase);
        let mut between = self.checks[start..]
            .iter()
            .take_while(|(phase, _)| *phase < to.phase);
        between.all(|(phase, wanted)| {
            let t = (phase - from.phase) / (to.phase - from.phase);
            let blended = |bone: usize| blend(&from.bones[bone], &to.bones[bone], t);
            self.is_near(blended, wanted, allowed)
        })
    }

    fn is_near(&self, pose: impl Fn(usize) -> Affine3A, wanted: &[Affine3A], allowed: f32) -> bool {
        let mut bones = self.source.mesh.probes.iter().zip(wanted).enumerate();
        bones.all(|(bone, (probes, wanted))| probes.miss(&pose(bone), wanted) <= allowed * allowed)
    }

    fn frame(&self, candidate: &CandidateFrame) -> PaletteFrame {
        let Source {
            prepared,
            mesh,
            clip,
            ..
        } = self.source;
        let mouth = mesh.skeleton.jaw.and_then(|_| {
            prepared
                .rig
                .mouth_motion(&prepared.rig.pose(clip, candidate.phase))
        });
        PaletteFrame {
            time: candidate.time as u8,
            bones: candidate.bones.iter().map(fixed::transform).collect(),
            mouth: mouth.map(|motion| fixed::transform(&self.source.in_units(motion))),
        }
    }
}
