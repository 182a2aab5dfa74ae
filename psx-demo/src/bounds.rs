//! Finds the bounds of a model, so that a camera can frame it.

use hmd8::hma1::Affine;
use hmd8::math::{Fixed, Placement, Vec3};
use hmd8::{ClipId, Figure, Model, Phase, Posture};
pub use hmd8_checks::opening_clip;

/// An upright bounding cylinder.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// In inches along the model's axes.
    pub centre: Vec3,
    /// Half its greater width.
    pub radius: Fixed,
    /// Half its height.
    pub half_height: Fixed,
}

impl Bounds {
    /// Bounds the head's hitbox, if the model has one and a mouth that morphs.
    pub fn of_face(model: &Model, posture: &Posture) -> Option<Self> {
        model.mouth_morph()?;
        let head = (0..model.hitbox_count()).find(|&index| model.hitbox_group(index) == 1)?;
        let (frame, [least, greatest]) =
            Figure::new(model, posture, Placement::IDENTITY).hitbox(head)?;
        let radius = (greatest - least).length() * 9 / 20;
        Some(Self {
            centre: frame.apply((least + greatest) * (Fixed::ONE / 2)),
            radius,
            half_height: radius,
        })
    }

    /// Bounds one clip. The bounds in the file hold every clip, so the model would look small.
    pub fn of(model: &Model, clip: ClipId, scratch: &mut [Affine]) -> Self {
        let (mut least, mut greatest) = ([i32::MAX / 2; 3], [i32::MIN / 2; 3]);
        for phase in (0..6).map(|sample| Phase(sample * (u16::MAX / 5))) {
            let Some(pose) = model.pose_at(clip, phase, 0, scratch) else {
                return Self::default();
            };
            for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
                let bone = pose.bone(range.bone, false, 0);
                for vertex in range.first..range.first + range.count {
                    for (axis, at) in bone.apply(model.vertex(vertex)).into_iter().enumerate() {
                        (least[axis], greatest[axis]) =
                            (least[axis].min(at), greatest[axis].max(at));
                    }
                }
            }
        }
        let half = |stored: i32| {
            Fixed::from_bits((((stored as i64) << 23) >> (12 + model.unit_shift())) as i32)
        };
        let middle = |axis: usize| half(least[axis] + greatest[axis]);
        let extent = |axis: usize| half(greatest[axis] - least[axis]);
        Self {
            // Stored z points the other way.
            centre: Vec3::new(middle(0), middle(1), -middle(2)),
            radius: extent(0).max(extent(2)),
            half_height: extent(1),
        }
    }
}
