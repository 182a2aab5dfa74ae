//! A pose together with all else that a clip animates: the mouth, visibility and morphs.

use super::{Clip, Phase, Pose};
use crate::format::chunks::MorphKey;
use crate::hma1::Affine;
use crate::transform::lerp;
use crate::{Body, ClipId, Model};

/// All that drawing needs to know of one moment of animation.
#[derive(Clone, Copy, Debug)]
pub struct Posture<'a> {
    pub(crate) pose: Pose<'a>,
    pub(crate) mouth: u8,
    /// The parts that the clip hides.
    hidden: u32,
    morph_keys: &'a [MorphKey],
    phase: Phase,
}

impl<'a> Posture<'a> {
    /// A pose with its mouth ranges opened by `mouth` 64ths, and nothing hidden or morphed.
    pub fn new(pose: Pose<'a>, mouth: u8) -> Self {
        Self {
            pose,
            mouth,
            hidden: 0,
            morph_keys: &[],
            phase: Phase::START,
        }
    }

    #[inline]
    pub(crate) fn in_clip(pose: Pose<'a>, mouth: u8, clip: &Clip<'a>, phase: Phase) -> Self {
        let mut begun = clip.extras.hidden_keys.iter().rev();
        Self {
            pose,
            mouth,
            hidden: begun
                .find(|key| key.phase <= phase.0)
                .map_or(0, |key| key.parts),
            morph_keys: clip.extras.morph_keys,
            phase,
        }
    }

    /// The bones' transforms.
    pub fn pose(&self) -> Pose<'a> {
        self.pose
    }

    /// What is left to show of `body`.
    #[inline]
    pub(crate) fn showing(&self, body: Body) -> Body {
        Body(body.0 & !self.hidden)
    }

    #[inline]
    pub(crate) fn has_morphs(&self) -> bool {
        !self.morph_keys.is_empty()
    }

    /// Calls `shift` with each vertex that a morph moves, and how far.
    pub(crate) fn morph(&self, model: &Model, mut shift: impl FnMut(usize, [i16; 3])) {
        for keys in self.morph_keys.chunk_by(|a, b| a.morph == b.morph) {
            let weight = weight_at(keys, self.phase);
            if weight == 0 {
                continue;
            }
            for moved in model.extension.morph(keys[0].morph.into()) {
                let offset = moved
                    .offset
                    .map(|full| ((full as i32 * weight + 2048) >> 12) as i16);
                shift(moved.vertex.into(), offset);
            }
        }
    }
}

/// One morph's Q12 weight. `keys` is not empty.
fn weight_at(keys: &[MorphKey], phase: Phase) -> i32 {
    let next = keys.partition_point(|key| key.phase <= phase.0);
    let (from, to) = (
        &keys[next.saturating_sub(1)],
        &keys[next.min(keys.len() - 1)],
    );
    let elapsed = (phase.0.saturating_sub(from.phase) as u32) << 12;
    let along = elapsed.checked_div(to.phase.saturating_sub(from.phase).into());
    lerp(
        from.weight.into(),
        to.weight.into(),
        along.unwrap_or(0).min(4096) as i32,
    )
}

impl<'a> Model<'a> {
    /// [`pose_at`](Self::pose_at), with the clip's visibility and morphs too.
    pub fn posture_at<'s>(
        &self,
        clip: impl Into<ClipId>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Posture<'s>>
    where
        'a: 's,
    {
        let clip = self.clip(clip)?;
        let pose = self.pose_in(&clip, phase, mouth, scratch)?;
        Some(Posture::in_clip(pose, mouth, &clip, phase))
    }

    /// Each vertex in model space, or `None` if it is hidden. The cooker measures its error by this.
    #[doc(hidden)]
    pub fn pose_vertices(&self, posture: &Posture, body: Body, out: &mut [Option<[i32; 3]>]) {
        for (index, out) in out.iter_mut().enumerate() {
            *out = Some(self.vertex(index).map(i32::from));
        }
        posture.morph(self, |vertex, offset| {
            if let Some(Some(position)) = out.get_mut(vertex) {
                (0..3).for_each(|i| position[i] = position[i].wrapping_add(offset[i].into()));
            }
        });
        for index in 0..self.bone_range_count() {
            let range = self.bone_range(index);
            let shows = self.shows_range(posture.showing(body), index);
            let bone = posture.pose.bone(range.bone, range.mouth, posture.mouth);
            for out in out.iter_mut().skip(range.first).take(range.count) {
                *out = out
                    .filter(|_| shows)
                    .map(|local| bone.apply(local.map(|c| c as i16)));
            }
        }
    }
}
