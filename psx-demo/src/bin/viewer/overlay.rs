//! Hitboxes and the skeleton, as lines over the model.

use hmd8::math::Vec3;
use hmd8::{AttachmentId, BoneId, Camera, Figure, Model, Target};

const LINE: u32 = 0x4000_0000;
const HEAD_GROUP: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    None,
    Hitboxes,
    Bones,
}

impl Overlay {
    pub fn next(self) -> Self {
        match self {
            Self::None => Self::Hitboxes,
            Self::Hitboxes => Self::Bones,
            Self::Bones => Self::None,
        }
    }

    pub fn draw(self, model: &Model, figure: &Figure, camera: &Camera, target: &mut Target) {
        match self {
            Self::None => {}
            Self::Hitboxes => hitboxes(model, figure, camera, target),
            Self::Bones => bones(model, figure, camera, target),
        }
    }
}

/// Projects a world point to a GPU vertex word. `None` if it is too far off screen for the GPU.
pub fn screen_word(camera: &Camera, point: Vec3) -> Option<u32> {
    let (x, y) = camera.to_screen(point)?;
    ((-340..660).contains(&x) && (-130..370).contains(&y)).then_some((y << 16 | x & 0xFFFF) as u32)
}

/// The line is left out if the model has filled the packet memory.
fn line(target: &mut Target, colour: u32, from: Option<u32>, to: Option<u32>) {
    if let (Some(from), Some(to)) = (from, to) {
        _ = target.push(0, &[LINE | colour, from, to]);
    }
}

fn hitboxes(model: &Model, figure: &Figure, camera: &Camera, target: &mut Target) {
    for (index, (frame, ends)) in (0..).map_while(|index| figure.hitbox(index)).enumerate() {
        let corners: [_; 8] = core::array::from_fn(|i| {
            screen_word(
                camera,
                frame.apply(Vec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z)),
            )
        });
        let colour = if model.hitbox_group(index) == HEAD_GROUP {
            0x50_50FF
        } else {
            0x60_FF60
        };
        for from in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| from & axis == 0) {
                line(target, colour, corners[from], corners[from | axis]);
            }
        }
    }
}

fn bones(model: &Model, figure: &Figure, camera: &Camera, target: &mut Target) {
    const DOT: u32 = 0x6000_0000;
    let origin = |bone| screen_word(camera, figure.bone(bone)?.position);
    let dot = |target: &mut Target, colour: u32, at: Option<u32>| {
        _ = at.map(|at| target.push(0, &[DOT | colour, at, 2 << 16 | 2]));
    };
    for point in (0..).map_while(|index| figure.attachment(AttachmentId(index))) {
        dot(target, 0xFF_40FF, screen_word(camera, point.position));
    }
    for bone in (0..model.bone_count()).map(BoneId::from) {
        let at = origin(bone);
        dot(target, 0xFF_FFFF, at);
        line(
            target,
            0x40_E0FF,
            at,
            model.bone_parent(bone).and_then(origin),
        );
    }
}
