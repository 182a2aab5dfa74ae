//! Local hierarchies, by which a bone follows another parent for part of an animation, as a magazine
//! does the hand that holds it.

use glam::{Affine3A, Vec3};

use super::blend;
use super::file::LibraryFile;
use super::mdl::rigid;
use super::records::{Animation, LocalHierarchy, ScaledTracks};
use crate::import::error::Result;
use crate::import::input::{At, offset};
use crate::import::{limits, studio};
use crate::scene::{Bone, Transform};

pub struct Reparenting {
    /// Both are bones of the model. No parent means the model's own space.
    bone: usize,
    parent: Option<usize>,
    ramp: [f32; 4],
    /// The animation's last frame, and the one at which `track` starts.
    last_frame: f32,
    first_frame: f32,
    /// Relative to the new parent.
    track: Vec<Transform>,
}

pub fn read(file: &LibraryFile, animation: &At<Animation>) -> Result<Vec<Reparenting>> {
    let (input, base) = match animation.data[0] {
        block
            if block < 0
                || animation.local_hierarchies.count <= 0
                || animation.local_hierarchies.offset == 0 =>
        {
            return Ok(Vec::new());
        }
        0 => (&file.mdl.input, animation.at),
        block => file.block(animation.at, block)?,
    };
    let records =
        input.table::<LocalHierarchy>(base, animation.local_hierarchies, "local hierarchies")?;
    limits::LOCAL_HIERARCHIES.check(records.len(), &input.path)?;
    let last_frame = (animation.frame_count.max(1) - 1) as f32;
    let mut all = Vec::new();
    for record in records {
        let model_bone = |own: i32| Ok(file.model_bone(file.mdl.bone(animation.at, own)?));
        let parent = (record.new_parent != -1)
            .then(|| model_bone(record.new_parent))
            .transpose()?;
        let (Some(bone), None | Some(Some(_))) = (model_bone(record.bone)?, parent) else {
            continue;
        };
        let stored =
            input.read::<ScaledTracks>(offset(record.at, record.tracks), "a local hierarchy")?;
        let first_frame = record.first_frame as f32;
        let end = if always_applies(record.ramp) {
            1.0
        } else {
            record.ramp[3]
        };
        let frames = ((end * last_frame).round() - first_frame).clamp(0.0, last_frame) as usize + 1;
        let [positions, angles] = stored.offsets.map(|offsets| {
            studio::tracks(
                input,
                offsets.map(|by| (by != 0).then_some(stored.at + usize::from(by))),
                frames,
            )
        });
        let [position_scale, angle_scale] = stored.scales.map(Vec3::from);
        let frame = |(position, angles): (Vec3, Vec3)| {
            rigid(
                position * position_scale,
                studio::from_euler(angles * angle_scale),
            )
        };
        let track = positions?.into_iter().zip(angles?).map(frame).collect();
        all.push(Reparenting {
            bone,
            parent: parent.flatten(),
            ramp: record.ramp,
            last_frame,
            first_frame,
            track,
        });
    }
    Ok(all)
}

fn always_applies([_, peak, tail, _]: [f32; 4]) -> bool {
    tail - peak >= 1.0
}

impl Reparenting {
    pub fn apply(&self, bones: &[Bone], pose: &mut [Transform], cycle: f32) {
        // A span may run past the end of a loop and into its start.
        let [start, .., end] = self.ramp;
        let at = if end > 1.0 && cycle < start {
            cycle + 1.0
        } else {
            cycle
        };
        let weight = if always_applies(self.ramp) {
            Some(1.0)
        } else {
            blend::ramp(self.ramp, at).map(blend::smooth)
        };
        let Some(weight) = weight.filter(|_| at < end || cycle >= 1.0 || always_applies(self.ramp))
        else {
            return;
        };

        let place = |bone: Option<usize>| {
            let lineage = std::iter::successors(bone, |&bone| bones[bone].parent);
            lineage.fold(Affine3A::IDENTITY, |below, bone| {
                pose[bone].to_affine() * below
            })
        };
        let held = place(self.parent)
            * blend::sample(&self.track, at * self.last_frame - self.first_frame).to_affine();
        let (_, rotation, position) =
            (place(bones[self.bone].parent).inverse() * held).to_scale_rotation_translation();
        let own = &mut pose[self.bone];
        *own = if weight >= 1.0 {
            rigid(position, rotation.normalize())
        } else {
            // The engine fades the position the other way from the rotation.
            rigid(
                position.lerp(own.translation, weight),
                own.rotation.slerp(rotation, weight).normalize(),
            )
        };
    }
}
