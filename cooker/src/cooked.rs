//! A model fitted to the console: every lossy choice is made, and the encoder only lays it out.
//!
//! Coordinates are stored units in HMD8's left-handed frame: +X forward, +Y up, +Z left.

use glam::{Affine3A, Vec3};
use hmd8::format::extras::{GridHead, LightRecord, OffsetRecord, ParameterRecord};

/// Twelve numbers of a bone's transform: a Q12 matrix and a translation in stored units.
pub use hmd8::BoneTransform;

/// The values of [`Cooked::unit_shift`] that the original header can state.
pub const HEADER_UNIT_SHIFTS: std::ops::RangeInclusive<i8> = 0..=4;

/// The nearest of [`HEADER_UNIT_SHIFTS`].
pub fn header_unit_shift(unit_shift: i8) -> i8 {
    unit_shift.clamp(*HEADER_UNIT_SHIFTS.start(), *HEADER_UNIT_SHIFTS.end())
}

#[derive(Clone, Debug)]
pub struct Cooked {
    /// A world unit (one inch) is `2^unit_shift` stored units. A plain file needs 0 to 4.
    pub unit_shift: i8,
    pub bones: Vec<Bone>,
    /// In any order: the encoder sorts them into ranges.
    pub vertices: Vec<Vertex>,
    /// A two-sided surface has a face for each side.
    pub faces: Vec<Face>,
    pub shading: Shading,
    pub sheet: Sheet,
    pub bodies: Bodies,
    /// At least one. They hold tracks if `skeleton` is set, and palettes if not.
    pub clips: Vec<Clip>,
    pub skeleton: Option<Skeleton>,
    pub hitboxes: Vec<Hitbox>,
    pub attachments: Vec<Attachment>,
    /// Those that have names come first.
    pub morphs: Vec<Morph>,
    pub extras: Extras,
    /// One to about 24 typical poses, each with every bone's transform; the first is the first
    /// clip's first frame. Face normals are fitted to them.
    pub sample_poses: Vec<Vec<Affine3A>>,
    /// The coarser levels of detail, from the finest of them.
    pub lods: Vec<Lod>,
    /// Set if other models have the same track bones and keys.
    pub sharing: Option<Sharing>,
}

/// One model's part in clips that several play.
#[derive(Clone, Debug, PartialEq)]
pub struct Sharing {
    /// What it adds to each track bone's translation, in quarters of a stored unit. Empty if it has
    /// the proportions of the clips' owner.
    pub offsets: Vec<[i16; 3]>,
    /// Whether the keys are stored with another model.
    pub borrows: bool,
}

/// A coarse level of detail.
#[derive(Clone, Debug)]
pub struct Lod {
    /// Its vertices, faces, shading and morphs, on the finest level's bones. Its skins index the
    /// finest level's textures, and it has no clips.
    pub mesh: Cooked,
    /// The bones that it poses: those with vertices, and those that a game is likely to ask for.
    pub bones: Vec<u16>,
    /// In inches. It is no less than a finer level's.
    pub error: f32,
}

#[derive(Clone, Debug)]
pub struct Bone {
    pub name: String,
    /// The nearest ancestor that was kept. It comes before this bone.
    pub parent: Option<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In the bone's frame.
    pub position: [i16; 3],
    pub bone: u16,
    /// Below 32; see [`Bodies`]. The corners of a face are all of one part.
    pub part: u8,
    /// Whether a palette's mouth transform moves it.
    pub mouth: bool,
    /// Baked light, where 128 leaves a texture as it is. All vertices have it, or none.
    pub colour: Option<[u8; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Ordered so that `(b - a) x (c - a)` points into the model.
    pub corners: [u16; 3],
    /// Indexes a row of [`Sheet::skins`].
    pub material_index: u16,
    /// Texels from the texture's top left.
    pub uv: [[u8; 2]; 3],
    /// Outward unit shading normals, each in the frame of its corner's bone.
    pub normals: [Vec3; 3],
}

/// The faces as this runtime draws them: paired into quads, with normals that turn with the bones.
#[derive(Clone, Debug, Default)]
pub struct Shading {
    pub polygons: Vec<Polygon>,
    /// For each vertex, in its bone's frame.
    pub vertex_normals: Vec<[i8; 3]>,
}

/// A triangle, or a quad with its corners in the GPU's order.
#[derive(Clone, Debug)]
pub struct Polygon {
    /// Indices of vertices.
    pub corners: Vec<u16>,
    pub uv: [[u8; 2]; 4],
    pub material: u16,
    /// The vertex in whose bone's frame `normal` is.
    pub light_vertex: u16,
    pub normal: [i8; 3],
    /// A bit for each corner that takes `normal` and not its vertex's under Gouraud shading.
    pub creases: u8,
}

/// A model's textures and CLUTs, packed into one rectangle of VRAM.
///
/// Placed at the corner of a texture page, no texture leaves the page that it starts in. A plain
/// file has no sheet: its textures are 4-bit, 8 to 64 texels a side, and their places are unused.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// In 16-bit VRAM pixels; at most 256 tall.
    pub size: [u16; 2],
    pub textures: Vec<Texture>,
    /// `skins[skin][material_index]` indexes `textures`. There is at least one.
    pub skins: Vec<Vec<u16>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub name: String,
    /// In texels. The width fills whole VRAM pixels.
    pub size: [u16; 2],
    /// One CLUT index for each texel, row by row.
    pub texels: Vec<u8>,
    /// An even number of colours: up to 16 for 4 bits a texel, or up to 256 for 8 bits.
    pub clut: Vec<u16>,
    /// Of the texels, in VRAM pixels from the sheet's corner.
    pub place: [u16; 2],
    /// Of the CLUT. Its x is a multiple of 16.
    pub clut_place: [u16; 2],
    pub blend: Option<hmd8::Blend>,
    pub unlit: bool,
    pub motions: Vec<Motion>,
}

/// How a texture slides. The fields are those of [`hmd8::format::extras::MotionHead`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    pub driver: u16,
    pub period: [u16; 2],
    pub rate: [i32; 2],
    pub keys: Vec<[u16; 2]>,
}

/// Which parts show. A set of parts is a bit mask, and part 0 belongs to no group.
#[derive(Clone, Debug)]
pub struct Bodies {
    /// The one to eight sets that the format's mask byte can name. The first is the default.
    pub variants: Vec<u32>,
    pub groups: Vec<BodyGroup>,
}

#[derive(Clone, Debug)]
pub struct BodyGroup {
    pub name: String,
    /// Each option's name and parts.
    pub options: Vec<(String, u32)>,
}

/// A phase is a place in a clip, from 0 at its start to 65535 at its end.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    pub looping: bool,
    /// The encoder stores equal keys once.
    pub keys: Keys,
    /// In order of phase.
    pub events: Vec<Event>,
    /// Empty, or two or more keys spread evenly from the start (all zeros) to the end.
    pub root_motion: Vec<RootKey>,
    /// From each phase on, these parts are hidden. In order of phase.
    pub hidden: Vec<(u16, u32)>,
    pub morph_tracks: Vec<MorphTrack>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    /// 1 to 255 frames. A loop leaves out its closing frame.
    Palette(Vec<PaletteFrame>),
    Tracks(TrackClip),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PaletteFrame {
    /// In 256ths of a loop, or 255ths of a clip that plays once. The first is 0.
    pub time: u8,
    pub bones: Vec<BoneTransform>,
    /// Set in all of a model's frames or in none.
    pub mouth: Option<BoneTransform>,
}

/// The hierarchy that tracks animate.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    /// At most 255, parents first.
    pub bones: Vec<TrackBone>,
    /// The track bone of each of [`Cooked::bones`].
    pub map: Vec<u8>,
    pub jaw: Option<hmd8::Jaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackBone {
    pub parent: Option<u8>,
    /// In quarters of a stored unit.
    pub bind: [i16; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrackClip {
    /// 1 to 511.
    pub intervals: u16,
    /// One for each track bone.
    pub bones: Vec<BoneTracks>,
    /// What is played instead. The clip then has `PIECED_INTERVALS`, and no track of rate 0.
    pub pieces: Option<Pieces>,
}

/// A long clip, cut every `PIECE_FRAMES` of its source's frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Pieces {
    /// The source's frames, less one.
    pub frames: u16,
    pub clips: Vec<TrackClip>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BoneTracks {
    pub rotation: RotationTrack,
    pub translation: TranslationTrack,
}

/// Quaternions x, y, z, w. A track of rate r (0 to 6) has `segments(intervals, r) + 1` keys.
#[derive(Clone, Debug, PartialEq)]
pub enum RotationTrack {
    /// Q7, within ±127.
    Constant([i8; 4]),
    /// Q11, within ±2047.
    WideConstant([i16; 4]),
    Keyed {
        rate: u8,
        keys: Vec<[i8; 4]>,
    },
    WideKeyed {
        rate: u8,
        keys: Vec<[i16; 4]>,
    },
}

/// In quarters of a stored unit. Rates end at 5.
#[derive(Clone, Debug, PartialEq)]
pub enum TranslationTrack {
    Bind,
    Constant([i16; 3]),
    Keyed { rate: u8, keys: Vec<[i16; 3]> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub phase: u16,
    pub name: String,
    pub options: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootKey {
    /// In stored units.
    pub offset: [i32; 3],
    /// In 65536ths of a turn towards the model's left.
    pub yaw: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    /// A vertex, and how far it moves in its bone's frame at weight 1.
    pub offsets: Vec<(u16, [i16; 3])>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MorphTrack {
    pub morph: u16,
    /// Phase and Q12 weight, blended linearly. In order of phase.
    pub keys: Vec<(u16, i16)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Hitbox {
    pub bone: u16,
    pub group: u8,
    pub min: [i16; 3],
    pub max: [i16; 3],
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: String,
    pub bone: u16,
    pub to_bone: BoneTransform,
}

/// What a game can control or read of a model besides its clips.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Of the first morphs.
    pub morph_names: Vec<String>,
    pub mouth_morph: Option<u16>,
    pub ik_chains: Vec<IkChain>,
    pub parameters: Vec<(String, ParameterRecord)>,
    pub grids: Vec<Grid>,
    /// For each of the first clips, the grids that steer it.
    pub clip_grids: Vec<Vec<u16>>,
    pub lights: Vec<LightRecord>,
}

/// Its cells are clips or offsets, so one of those two is empty.
#[derive(Clone, Debug)]
pub struct Grid {
    pub head: GridHead,
    pub keys: Vec<i32>,
    pub clips: Vec<u16>,
    pub offsets: Vec<OffsetRecord>,
}

#[derive(Clone, Debug)]
pub struct IkChain {
    pub name: String,
    pub bones: [u16; 3],
    /// The side to which a straight limb bends: Q12, in the first bone's frame.
    pub knee: [i16; 3],
}
