//! Chooses the parents of track bones.
//!
//! The decoder's rounding errors add up along a chain of bones, to about 0.2% of a person's size.
//! Storing a bone as a root avoids its parents' rounding, but it then needs translation keys.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3A;
use hmd8::format::tracks::MAX_INTERVALS;
use rayon::prelude::*;

use super::prepared::{Node, PreparedScene};
use crate::scene::Clip;

/// The most keys that tracks put in one of the source's frames.
const MOST_KEYS_PER_FRAME: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum Hierarchy {
    /// As in the source, which takes the fewest bytes.
    Source,
    /// Every bone is a root, but for those whose paths curve so sharply that straight lines between
    /// keys would miss by this share of the model's size.
    Cut { chord: f32 },
}

impl Hierarchy {
    pub fn warning(self) -> Option<&'static str> {
        (self != Self::Source).then_some(
            "to keep so small an error some track bones are stored apart from their parents, \
             which takes more bytes, and a layer on a parent will not carry them",
        )
    }

    /// What to try, in turn, when the source's cannot keep an error. They do not depend on that
    /// error, so that one which a refusal offers is reached in the same way.
    pub const CUTS: [Self; 2] = [Self::Cut { chord: 0.0013 }, Self::Cut { chord: 0.0003 }];

    /// Each node's parent among the others.
    pub fn parents(self, prepared: &PreparedScene, nodes: &BTreeSet<Node>) -> BTreeMap<Node, Node> {
        let rig = &prepared.rig;
        let parent = |&node: &Node| {
            Some((
                node,
                rig.ancestors(node).find(|above| nodes.contains(above))?,
            ))
        };
        let mut parents: BTreeMap<Node, Node> = nodes.iter().filter_map(parent).collect();
        let Self::Cut { chord } = self else {
            return parents;
        };

        let chords: Vec<_> = prepared
            .scene
            .clips
            .par_iter()
            .map(|clip| chords(prepared, clip))
            .collect();
        parents.retain(|node, parent| {
            rig.moves_with_jaw(parent.bone)
                || chords
                    .iter()
                    .any(|chords| chords[node.bone] > chord * prepared.size)
        });
        parents
    }
}

/// For each bone, how far its path strays from straight lines between the closest possible keys.
fn chords(prepared: &PreparedScene, clip: &Clip) -> Vec<f32> {
    let (frames, most) = ((clip.frame_count - 1).max(1), usize::from(MAX_INTERVALS));
    let intervals = (frames * (most / frames).clamp(1, MOST_KEYS_PER_FRAME)).min(most);
    let origins = |halves: usize| -> Vec<Vec3A> {
        let pose = prepared
            .rig
            .pose(clip, halves as f32 / (2 * intervals) as f32);
        pose.iter().map(|bone| bone.translation).collect()
    };
    // A corner between two keys can be twice as far out as the middle is.
    let margin = if intervals < frames { 2.0 } else { 1.0 };
    let mut start = origins(0);
    let mut worst = vec![0.0_f32; start.len()];
    for interval in 0..intervals {
        let (middle, end) = (origins(2 * interval + 1), origins(2 * interval + 2));
        for (bone, worst) in worst.iter_mut().enumerate() {
            *worst = worst.max(start[bone].midpoint(end[bone]).distance(middle[bone]) * margin);
        }
        start = end;
    }
    worst
}
