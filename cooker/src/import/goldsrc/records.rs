//! The layout of a GoldSrc .mdl. Offsets count from the start of the file.

use crate::import::input::{Table, records};

records! {
    Header: 244 {
        8 name: [u8; 64],
        136 flags: u32,
        140 bones: Table,
        148 controllers: Table,
        156 hitboxes: Table,
        164 sequences: Table,
        180 textures: Table,
        192 material_count: i32,
        196 skin_count: i32,
        200 skins: i32,
        204 body_parts: Table,
        212 attachments: Table,
    }
    Bone: 112 {
        0 name: [u8; 32],
        32 parent: i32,
        /// A position and then three angles.
        64 values: [[f32; 3]; 2],
        88 scales: [[f32; 3]; 2],
    }
    Controller: 24 {
        0 bone: i32,
        4 kind: u32,
        8 range: [f32; 2],
        20 channel: i32,
    }
    Hitbox: 32 {
        0 bone: i32,
        4 group: i32,
        8 min: [f32; 3],
        20 max: [f32; 3],
    }
    Sequence: 176 {
        0 name: [u8; 32],
        32 fps: f32,
        36 flags: u32,
        40 activity: i32,
        48 events: Table,
        56 frame_count: i32,
        68 motion_axes: u32,
        72 motion_bone: i32,
        76 travel: [f32; 3],
        120 blend_count: i32,
        /// For each blend and bone, the offsets of six tracks.
        124 tracks: i32,
        136 blend_starts: [f32; 2],
        144 blend_ends: [f32; 2],
        156 group: i32,
    }
    Event: 76 {
        0 frame: i32,
        4 number: i32,
        12 options: [u8; 64],
    }
    BodyPart: 76 {
        0 name: [u8; 64],
        64 model_count: i32,
        72 models: i32,
    }
    Model: 112 {
        0 name: [u8; 64],
        72 meshes: Table,
        80 vertex_count: i32,
        84 vertex_bones: i32,
        88 vertices: i32,
        92 normal_count: i32,
        100 normals: i32,
    }
    Mesh: 20 {
        4 commands: i32,
        8 material_index: i32,
    }
    Texture: 80 {
        0 name: [u8; 64],
        64 flags: u32,
        68 size: [u32; 2],
        /// A byte for each texel, and then 256 colours.
        76 texels: i32,
    }
    Attachment: 88 {
        0 name: [u8; 32],
        36 bone: i32,
        40 position: [f32; 3],
    }
}
