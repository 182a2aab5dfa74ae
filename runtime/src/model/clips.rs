//! A model's clips, and poses sampled from them.

use super::Model;
use crate::clips::{Clip, Keys, ModelFrame, Phase, Pose, Posture, Tracks};
use crate::hma1::Affine;
use crate::ids::ClipId;
use crate::mesh::Body;

impl<'a> Model<'a> {
    /// The number of clips. A level in a pool may hold only some: see [`clip`](Self::clip).
    #[inline]
    pub fn clip_count(&self) -> usize {
        self.clips.records.len()
    }

    /// A clip, or `None` if the model has no such clip, or its level in a pool does not.
    #[inline]
    pub fn clip(&self, id: impl Into<ClipId>) -> Option<Clip<'a>> {
        self.clips.clip(id.into().index())
    }

    /// Whether HMA1 tracks, not bone palettes, animate this model.
    #[inline]
    pub fn has_tracks(&self) -> bool {
        self.clips.tracks.is_some()
    }

    /// The HMA1 section, if there is one.
    pub fn tracks(&self) -> Option<Tracks<'a>> {
        self.clips.tracks
    }

    /// The number of palette frames over all clips.
    pub fn frame_count(&self) -> usize {
        self.clips.frame_count()
    }

    /// A palette frame. An index past the end, or one that a pool's level lacks, means the first.
    pub fn frame(&self, index: usize) -> ModelFrame<'a> {
        self.clips.frame(index)
    }

    /// How many [`Affine`]s posing this model can need. Bone palettes need none unless they are
    /// cross-faded or have a bone turned.
    #[inline]
    pub fn scratch_len(&self) -> usize {
        self.clips.scratch_len()
    }

    /// The pose at any place in a clip, with the jaw of tracks opened by `mouth` 64ths.
    ///
    /// `None` if there is no such clip, or `scratch` is shorter than the tracks' bone count.
    #[inline]
    pub fn pose_at<'s>(
        &self,
        clip: impl Into<ClipId>,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Pose<'s>>
    where
        'a: 's,
    {
        Some(self.posture_at(clip, phase, mouth, scratch)?.pose)
    }

    /// [`pose_at`](Self::pose_at), with the clip's visibility and morphs too.
    #[inline]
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
        self.sample(clip.into(), phase, mouth, scratch)
    }

    #[inline(never)]
    fn sample<'s>(
        &self,
        id: ClipId,
        phase: Phase,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Option<Posture<'s>>
    where
        'a: 's,
    {
        let clip = self.clip(id)?;
        let pose = self.clips.pose(&clip, phase, mouth, scratch)?;
        Some(Posture::in_clip(pose, mouth, self.clips.mesh_cues(&clip), phase).sampled_from(id))
    }

    /// The pose of a [`Sample`](crate::Sample) `(a, b, k)`, with the jaw of tracks opened by `mouth`
    /// 64ths.
    ///
    /// Tracks are evaluated into `scratch`. If that is shorter than their
    /// [`bone_count`](crate::hma1::Model::bone_count), or a pool's level lacks the clip, the pose
    /// is palette frame 0.
    pub fn pose<'s>(
        &self,
        a: usize,
        b: usize,
        k: u32,
        mouth: u8,
        scratch: &'s mut [Affine],
    ) -> Pose<'s>
    where
        'a: 's,
    {
        if !self.has_tracks() {
            return Pose::Palette(self.frame(a).interpolate(self.frame(b), k));
        }
        let pose = match self
            .clip(a.min(self.clip_count() - 1))
            .map(|clip| clip.keys)
        {
            Some(Keys::Tracks(keys)) => self.clips.pose_tracks(&keys, k, mouth, scratch),
            _ => None,
        };
        pose.unwrap_or_else(|| Pose::Palette(self.frame(0).interpolate(self.frame(0), 0)))
    }

    /// Each vertex in model space, or `None` if it is hidden. The cooker measures its error by this.
    #[doc(hidden)]
    pub fn pose_vertices(&self, posture: &Posture, body: Body, out: &mut [Option<[i32; 3]>]) {
        for (index, out) in out.iter_mut().enumerate() {
            *out = Some(self.vertex(index).map(i32::from));
        }
        self.each_morph(posture, &mut |morph, weight| {
            for moved in self.mesh.morph(morph.index()) {
                if let Some(Some(position)) = out.get_mut(usize::from(moved.vertex)) {
                    let offset = moved.scaled(weight);
                    (0..3).for_each(|i| position[i] = position[i].wrapping_add(offset[i].into()));
                }
            }
        });
        for index in 0..self.bone_range_count() {
            let range = self.bone_range(index);
            let shows = self.mesh.shows_range(Body(body.0 & !posture.hidden), index);
            let bone = posture.pose.bone(range.bone, range.mouth, posture.mouth);
            for out in out.iter_mut().skip(range.first).take(range.count) {
                *out = out
                    .filter(|_| shows)
                    .map(|local| bone.apply(local.map(|c| c as i16)));
            }
        }
    }
}
