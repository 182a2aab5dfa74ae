//! The layout of a .mdl file. An offset counts from the start of the record that holds it.

use glam::Affine3A;

use crate::import::input::{Table, records};

/// Three rows, with the translation in the last column.
pub type Matrix = [[f32; 4]; 3];

pub fn affine(rows: &Matrix) -> Affine3A {
    Affine3A::from_cols_array_2d(&std::array::from_fn(|column| rows.map(|row| row[column])))
}

pub mod header_flag {
    pub const STATIC_PROP: u32 = 0x10;
    pub const SHADOW_LOD: u32 = 0x40;
    /// The offsets of flexes are fixed-point numbers, and not half floats.
    pub const FIXED_FLEXES: u32 = 0x4000;
    pub const FLEX_SCALE: u32 = 0x20_0000;
    /// From the lowest bit up.
    pub const NAMES: [&str; 22] = [
        "generated hitboxes",
        "cube map",
        "force opaque",
        "two-pass translucent",
        "static prop",
        "frame-buffer texture",
        "shadow LOD",
        "bump mapping",
        "shadow LOD materials",
        "obsolete",
        "unused",
        "no forced fade",
        "forced phoneme cross-fade",
        "constant directional light dot",
        "flexes converted",
        "built in preview mode",
        "ambient boost",
        "casts no shadow",
        "casts texture shadows",
        "",
        "",
        "fixed-point flex scale",
    ];
}

/// Flags of both animations and sequences, except where noted.
pub mod motion_flag {
    pub const LOOP: u32 = 0x1;
    pub const DELTA: u32 = 0x4;
    /// Sequences only: it is added to whatever else plays.
    pub const AUTOPLAY: u32 = 0x8;
    pub const POST: u32 = 0x10;
    /// Sequences only: a pose parameter sets its cycle.
    pub const CYCLE_POSE: u32 = 0x80;
    /// Sequences only: the clock sets its cycle.
    pub const REAL_TIME: u32 = 0x100;
    /// Sequences only: some of its layers apply to it alone, before it is blended in.
    pub const LOCAL: u32 = 0x200;
    /// Sequences only: it blends rotations in model space.
    pub const WORLD: u32 = 0x4000;
    /// Animations only.
    pub const ALL_ZERO: u32 = 0x20;
    /// Animations only.
    pub const FRAME_MAJOR: u32 = 0x40;
    /// Sequences only.
    pub const HIDDEN: u32 = 0x400;
    /// Sequences only.
    pub const PLACEHOLDER: u32 = 0x800;
}

pub mod layer_flag {
    pub const SPLINE: u32 = 0x40;
    pub const CROSS_FADE: u32 = 0x80;
    pub const OWN_WEIGHT: u32 = 0x200;
    pub const LOCAL: u32 = 0x1000;
    pub const BY_PARAMETER: u32 = 0x4000;
}

records! {
    Header: 408 {
        4 version: i32,
        8 checksum: i32,
        12 name: [u8; 64],
        80 eye: [f32; 3],
        92 lighting_centre: [f32; 3],
        104 hull: [[f32; 3]; 2],
        128 view_box: [[f32; 3]; 2],
        152 flags: u32,
        156 bones: Table,
        164 controllers: Table,
        172 hitbox_sets: Table,
        180 animations: Table,
        188 sequences: Table,
        204 textures: Table,
        212 material_folders: Table,
        220 material_count: i32,
        224 skin_count: i32,
        228 skins: i32,
        232 body_parts: Table,
        240 attachments: Table,
        248 node_count: i32,
        256 node_names: i32,
        260 flexes: Table,
        268 flex_controllers: Table,
        276 flex_rules: Table,
        284 ik_chains: Table,
        292 mouths: Table,
        300 pose_parameters: Table,
        308 surface: i32,
        312 key_values: i32,
        316 key_values_len: i32,
        320 ik_locks: Table,
        328 mass: f32,
        332 contents: u32,
        336 includes: Table,
        348 ani_path: i32,
        352 blocks: Table,
        377 root_lod: u8,
        384 flex_sliders: Table,
        392 flex_scale: f32,
        400 second_header: i32,
    }
    SecondHeader: 32 {
        0 bone_transforms: Table,
        8 lighting_attachment: i32,
        12 eye_deflection: f32,
        20 long_name: i32,
        24 flex_drivers: Table,
    }
    Controller: 56 {
        0 bone: i32,
        4 kind: u32,
        8 range: [f32; 2],
        20 channel: i32,
    }
    FlexController: 20 {
        4 name: i32,
        12 range: [f32; 2],
    }
    FlexRule: 12 {
        0 flex: i32,
        4 steps: Table,
    }
    FlexStep: 8 {
        0 operation: i32,
        4 index: i32,
        4 value: f32,
    }
    /// The vertices of one mesh that a flex moves.
    Flex: 60 {
        0 flex: i32,
        /// The flex's weights at which the vertices start to move, arrive, leave and are back.
        4 ramp: [f32; 4],
        20 vertices: Table,
        /// The flex of the other side of the face, or 0.
        28 pair: i32,
        32 has_wrinkles: u8,
    }
    FlexVertex: 16 {
        0 vertex: u16,
        /// How much it follows the pair, in 255ths.
        3 side: u8,
        4 offset: [u16; 3],
    }
    IkChain: 16 {
        0 name: i32,
        8 links: Table,
    }
    IkLink: 28 {
        0 bone: i32,
    }
    Mouth: 20 {
        0 bone: i32,
        16 flex: i32,
    }
    /// For part of an animation, a bone follows another parent.
    LocalHierarchy: 48 {
        0 bone: i32,
        4 new_parent: i32,
        /// Where it starts, peaks, tails off and ends.
        8 ramp: [f32; 4],
        24 first_frame: i32,
        28 tracks: i32,
    }
    /// The tracks of a position and then of three angles.
    ScaledTracks: 36 {
        0 scales: [[f32; 3]; 2],
        24 offsets: [[u16; 3]; 2],
    }
    Bone: 216 {
        0 name: i32,
        4 parent: i32,
        32 position: [f32; 3],
        44 rotation: [f32; 4],
        60 euler: [f32; 3],
        72 position_scale: [f32; 3],
        84 euler_scale: [f32; 3],
        96 model_to_bone: Matrix,
        164 procedure: i32,
    }
    Animation: 100 {
        8 fps: f32,
        12 flags: u32,
        16 frame_count: i32,
        20 movements: Table,
        52 data: [i32; 2],
        72 local_hierarchies: Table,
        80 sections: i32,
        84 section_frames: i32,
    }
    FrameMajorHeader: 24 {
        0 constants: i32,
        4 frames: i32,
        8 frame_len: i32,
    }
    Movement: 44 {
        0 end_frame: i32,
        8 speeds: [f32; 2],
        16 yaw_degrees: f32,
        32 position: [f32; 3],
    }
    Sequence: 212 {
        4 name: i32,
        8 activity: i32,
        12 flags: u32,
        24 events: Table,
        60 animations: i32,
        68 grid: [i32; 2],
        76 parameters: [i32; 2],
        84 starts: [f32; 2],
        92 ends: [f32; 2],
        148 layers: Table,
        156 bone_weights: i32,
        /// The parameter's value at each column and then each row, if they are uneven.
        160 keys: i32,
        180 cycle_parameter: i32,
    }
    Layer: 24 {
        0 sequence: i16,
        2 parameter: i16,
        4 flags: u32,
        /// Where it starts, peaks, tails off and ends.
        8 ramp: [f32; 4],
    }
    Event: 80 {
        0 cycle: f32,
        4 number: i32,
        8 kind: u32,
        12 options: [u8; 64],
        76 name: i32,
    }
    PoseParameter: 20 {
        0 name: i32,
        8 range: [f32; 2],
        /// The period of one that wraps round, such as 360.
        16 period: f32,
    }
    Include: 8 {
        4 path: i32,
    }
    BodyPart: 16 {
        0 name: i32,
        4 model_count: i32,
        12 models: i32,
    }
    Model: 148 {
        0 name: [u8; 64],
        72 meshes: Table,
        84 first_vertex_byte: i32,
        100 eyeballs: Table,
    }
    Mesh: 116 {
        0 material_index: i32,
        8 vertex_count: i32,
        12 first_vertex: i32,
        16 flexes: Table,
        24 kind: i32,
        28 eyeball: i32,
    }
    Eyeball: 172 {
        4 bone: i32,
        8 centre: [f32; 3],
        24 radius: f32,
        28 up: [f32; 3],
        40 forward: [f32; 3],
        60 iris_scale: f32,
        /// For the upper lid and the lower: the flexes that raise it, rest it and lower it.
        68 lid_controls: [[i32; 3]; 2],
        /// How far above the centre each of those puts the lid.
        92 lid_heights: [[f32; 3]; 2],
        /// The flexes whose weights are the lids' heights.
        116 lids: [i32; 2],
        140 has_no_lids: u8,
    }
    Texture: 64 {
        0 name: i32,
    }
    HitboxSet: 12 {
        0 name: i32,
        4 hitboxes: Table,
    }
    Hitbox: 68 {
        0 bone: i32,
        4 group: i32,
        8 min: [f32; 3],
        20 max: [f32; 3],
        48 capsule_radius: f32,
    }
    Attachment: 92 {
        0 name: i32,
        8 bone: i32,
        12 to_bone: Matrix,
    }
}
