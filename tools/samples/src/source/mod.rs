//! Writes Source models: .mdl, .vvd, .vtx, .ani and .vtf.

mod animation;
pub mod face;
mod geometry;
mod mdl;
mod vtf;

use glam::Vec3;

use crate::bytes::Bytes;
use crate::{Bone, Files, Mesh, Pose};
pub use vtf::{Vtf, vtf};

pub const LOOP: u32 = 0x1;
pub const DELTA: u32 = 0x4;
/// A delta applies on the right.
pub const POST: u32 = 0x10;
pub const PLACEHOLDER: u32 = 0x800;
pub const AUTOPLAY: u32 = 0x8;
/// Pose parameter 0 sets the cycle.
pub const CYCLE_POSE: u32 = 0x80;
/// The sequence's layers apply to it alone.
pub const LOCAL: u32 = 0x200;
pub const WORLD: u32 = 0x4000;
pub const STATIC_PROP: u32 = 0x10;

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Its path below `models/`, without an extension.
    pub name: String,
    pub flags: u32,
    pub bones: Vec<Bone>,
    pub body_parts: Vec<BodyPart>,
    /// Below `materials/`.
    pub material_folder: String,
    pub materials: Vec<String>,
    pub skins: Vec<Vec<i16>>,
    pub animations: Vec<Animation>,
    pub sequences: Vec<Sequence>,
    /// Each with its range.
    pub pose_parameters: Vec<(String, [f32; 2])>,
    pub hitboxes: Vec<Hitbox>,
    pub attachments: Vec<Attachment>,
    pub face: face::Face,
    /// Each with its three bones.
    pub ik_chains: Vec<(String, [usize; 3])>,
    /// A bone, and the degrees about Y that the first bone controller turns it.
    pub controller: Option<(usize, f32)>,
    pub includes: Vec<String>,
    pub storage: Storage,
}

/// The choices that a compiler makes, none of which changes the model.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub version: i32,
    /// Whether strips and their groups have eight more bytes.
    pub long_strips: bool,
    /// Whether the vertices are stored out of order, with fixups.
    pub fixups: bool,
    /// Whether animation goes to an .ani.
    pub ani: bool,
    /// 0 for no sections.
    pub section_frames: usize,
    pub encoding: Encoding,
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            version: 48,
            long_strips: false,
            fixups: false,
            ani: false,
            section_frames: 0,
            encoding: Encoding::RunLength,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    RunLength,
    /// Frame by frame, in Quat48 and half floats.
    Frames,
    /// Frame by frame, in Quat48S and whole floats.
    WideFrames,
}

#[derive(Clone, Debug, Default)]
pub struct BodyPart {
    pub name: String,
    pub options: Vec<BodyOption>,
}

#[derive(Clone, Debug, Default)]
pub struct BodyOption {
    pub name: String,
    pub meshes: Vec<Mesh>,
    /// For each coarser level of detail, how many of each mesh's triangles it keeps.
    pub lods: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Animation {
    pub fps: f32,
    pub flags: u32,
    /// For each frame, each bone.
    pub frames: Vec<Vec<Pose>>,
    /// How far it travels, and the degrees that it turns.
    pub movement: Option<(Vec3, f32)>,
    /// A bone that follows another throughout, and its position from that one.
    pub held: Option<(usize, usize, Vec3)>,
}

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub name: String,
    pub activity: String,
    pub flags: u32,
    /// Rows of animations.
    pub grid: Vec<Vec<i16>>,
    /// The pose parameter that runs along a row. The next runs from row to row.
    pub parameter: usize,
    /// All 1 if empty.
    pub bone_weights: Vec<f32>,
    /// Other sequences, with where they start, peak, tail off and end.
    pub layers: Vec<(i16, [f32; 4])>,
    /// The cycle, a name or a number, and the options.
    pub events: Vec<(f32, String, String)>,
}

impl Sequence {
    pub fn new(name: &str, animation: i16, flags: u32) -> Self {
        Self {
            name: name.into(),
            flags,
            grid: vec![vec![animation]],
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hitbox {
    pub bone: usize,
    pub group: usize,
    pub min: Vec3,
    pub max: Vec3,
}

impl Hitbox {
    /// GoldSrc's record is the start of Source's.
    pub(crate) fn write(&self, file: &mut Bytes, at: usize) {
        file.set(at, [self.bone as u32, self.group as u32]);
        file.set(at + 8, [self.min.to_array(), self.max.to_array()]);
    }
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: String,
    pub bone: usize,
    pub pose: Pose,
}

impl Model {
    /// The model's own files, laid out as in a game folder.
    pub fn files(&self) -> Files {
        let (mdl, ani) = mdl::write(self);
        let has_mesh = !self.body_parts.is_empty();
        let files = [
            ("mdl", Some(mdl)),
            ("ani", self.storage.ani.then_some(ani)),
            ("vvd", has_mesh.then(|| geometry::vvd(self))),
            ("dx90.vtx", has_mesh.then(|| geometry::vtx(self))),
        ];
        files
            .into_iter()
            .filter_map(|(extension, bytes)| Some((self.path(extension), bytes?)))
            .collect()
    }

    /// The path of one of its files, from the game's root.
    pub fn path(&self, extension: &str) -> String {
        format!("models/{}.{extension}", self.name)
    }

    fn checksum(&self) -> u32 {
        crc32fast::hash(self.name.as_bytes())
    }

    fn options(&self) -> impl Iterator<Item = &BodyOption> {
        self.body_parts.iter().flat_map(|part| &part.options)
    }

    fn lod_count(&self) -> usize {
        1 + self
            .options()
            .map(|option| option.lods.len())
            .max()
            .unwrap_or(0)
    }
}
