//! Reads a scene to its last byte. Records carry no length, so nothing can be skipped.

use glam::Vec3;

use super::object::{
    ClipRecord, Content, File, Geometry, Keys, Kind, MaterialRange, Object, SkinBone, Track,
};
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{Input, Record, records};
use crate::import::keyed;
use crate::import::limits::{self, Tally};
use crate::scene::Transform;
use crate::scene::{Light, LightKind};
use crate::text;

// Each id is the CRC-32 of the game's name for the class.
const GROUP: u32 = 0x6278_D57A;
const BONE_SYSTEM: u32 = 0x5E74_333F;
const BONE: u32 = 0x6D41_1AD1;
const MESH: u32 = 0x0810_98F8;
const LINE: u32 = 0xADEE_38A2;
const BOX: u32 = 0x25AD_F0D1;
const SPHERE: u32 = 0x4F1C_2440;
const LIGHT: u32 = 0xC3E8_BE62;

const ENCRYPTED: u32 = 0xCC01;
const SECOND_VERSION: f32 = 0.2;
const TICKS_PER_SECOND: f32 = 4800.0;
const SLOT_LEN: usize = 1024;
const WITH_LIGHTMAP: u32 = 1;

records! {
    Head: 72 {
        4 matrix: [f32; 16],
        68 version: f32,
    }
    LightBody: 92 {
        0 kind: u32,
        4 diffuse: [f32; 3],
        36 ambient: [f32; 3],
        52 direction: [f32; 3],
        64 range: f32,
        88 outer_cone: f32,
    }
    BoxBody: 64 {
        4 centre: [f32; 3],
        16 axes: [[f32; 3]; 3],
        52 half_size: [f32; 3],
    }
    SphereBody: 20 {
        4 centre: [f32; 3],
    }
}

pub fn file(input: &Input) -> Result<File> {
    let first = *input.read::<u32>(0, "the header")?;
    let group_at = |at: usize| input.read::<u32>(at, "").is_ok_and(|id| *id == GROUP);
    if first & 0xFF00 == ENCRYPTED & 0xFF00 {
        return Err(input.error(
            ImportErrorKind::Unsupported,
            "this scene is encrypted, and only plain ones can be read",
        ));
    }
    let (at, roots) = match first {
        _ if group_at(4) => (4, first),
        _ if group_at(24) => (24, *input.read::<u32>(12, "the header")?),
        _ => return Err(input.error(ImportErrorKind::Unsupported, "not an S4 League scene")),
    };
    let file = File {
        path: input.path.clone(),
        objects: Vec::new(),
        version: 0.0,
        animation_scene: String::new(),
    };
    let mut reader = Reader {
        input,
        at,
        file,
        pending: roots.max(1).into(),
        records: Tally::new(limits::TRACKS),
    };
    while reader.pending > 0 {
        reader.pending -= 1;
        let object = reader.object()?;
        reader.file.objects.push(object);
        limits::BONES.check(reader.file.objects.len(), &input.path)?;
    }
    match input.bytes.len() - reader.at {
        0 => Ok(reader.file),
        left => Err(input.damaged(reader.at, format!("{left} bytes follow the last object"))),
    }
}

struct Reader<'a> {
    input: &'a Input,
    at: usize,
    file: File,
    /// Objects that the groups so far have announced and that are yet to be read.
    pending: u64,
    records: Tally,
}

impl Reader<'_> {
    fn object(&mut self) -> Result<Object> {
        let start = self.at;
        let id = self.take::<u32>("an object")?;
        if ![GROUP, BONE_SYSTEM, BONE, MESH, LINE, BOX, SPHERE, LIGHT].contains(&id) {
            return Err(self
                .input
                .damaged(start, format!("an object has the unknown kind {id:#010x}")));
        }
        let (name, parent) = (self.text()?, self.text()?);
        let Head { matrix, version } = self.take("an object")?;
        let mut clips = Vec::new();
        let kind = match id {
            GROUP => self.group(version)?,
            BONE_SYSTEM => Kind::BoneSystem,
            BONE => {
                clips = self.each("clips", |reader| reader.bone_clip(version))?;
                Kind::Bone
            }
            MESH => {
                let geometry = self.geometry()?;
                clips = self.each("clips", |reader| reader.mesh_clip(geometry.positions.len()))?;
                Kind::Mesh(Box::new(geometry))
            }
            LINE => Kind::Line(self.list("line segments")?),
            BOX => {
                let body: BoxBody = self.take("a box")?;
                Kind::Box {
                    centre: body.centre.into(),
                    axes: body.axes.map(Vec3::from),
                    half_size: body.half_size.into(),
                }
            }
            SPHERE => Kind::Sphere {
                centre: self.take::<SphereBody>("a sphere")?.centre.into(),
            },
            _ => Kind::Light(Box::new(self.take::<LightBody>("a light")?.lights())),
        };
        Ok(Object {
            name,
            parent,
            matrix,
            clips,
            kind,
        })
    }

    fn group(&mut self, version: f32) -> Result<Kind> {
        if !(..0.25).contains(&version) {
            let message = format!(
                "scene version {version} comes from a modified game and cannot be read, only 0.1 and 0.2"
            );
            return Err(self.input.error(ImportErrorKind::Unsupported, message));
        }
        self.pending += self.count("objects")? as u64;
        let animation_scene = if version >= SECOND_VERSION {
            self.text()?
        } else {
            String::new()
        };
        if self.file.objects.is_empty() {
            (self.file.version, self.file.animation_scene) = (version, animation_scene);
        }
        Ok(Kind::Group)
    }

    fn geometry(&mut self) -> Result<Geometry> {
        let start = self.at;
        let flags = self.take("a mesh")?;
        let is_new = self.take::<f32>("a mesh")? >= SECOND_VERSION;
        let vertex_type = if is_new { self.take("a mesh")? } else { 0 };
        let materials = self.each("materials", |reader| {
            let texture = text::korean_name(reader.bytes(SLOT_LEN, "a material")?);
            let has_second_texture = is_new && reader.bytes(SLOT_LEN, "a material")?[0] != 0;
            let [first, count] = reader
                .take::<[u32; 2]>("a material")?
                .map(|number| number as usize);
            Ok(MaterialRange {
                texture,
                has_second_texture,
                triangles: first..first.saturating_add(count),
            })
        })?;
        let positions = self.list("vertices")?;
        let triangles: Vec<[u16; 3]> = self.list("triangles")?;
        for &corner in triangles.as_flattened() {
            self.input.index(start, corner, positions.len(), "vertex")?;
        }
        let (normals, uvs) = (self.list("normals")?, self.list("texture coordinates")?);
        if vertex_type == WITH_LIGHTMAP {
            self.bytes(uvs.len() * 8, "second texture coordinates")?;
        }
        self.list::<[f32; 3]>("tangents")?;
        let skin = self.each("skin bones", |reader| {
            let (name, inverse_bind) = (reader.text()?, reader.take("a skin bone")?);
            let weights = reader.per_vertex::<1>(positions.len(), "weights")?;
            Ok(SkinBone {
                name,
                inverse_bind,
                weights: weights
                    .into_iter()
                    .map(|(vertex, [weight])| (vertex as usize, weight))
                    .collect(),
            })
        })?;
        Ok(Geometry {
            flags,
            materials,
            positions,
            triangles,
            normals,
            uvs,
            skin,
        })
    }

    fn bone_clip(&mut self, version: f32) -> Result<ClipRecord> {
        let name = self.text()?;
        let alias = if version >= SECOND_VERSION {
            self.text()?
        } else {
            String::new()
        };
        let content = if alias.is_empty() {
            Content::Track(self.track()?)
        } else {
            Content::Alias(alias)
        };
        Ok(ClipRecord { name, content })
    }

    fn mesh_clip(&mut self, vertices: usize) -> Result<ClipRecord> {
        let (name, mut track) = (self.text()?, self.track()?);
        track.morphs = self.each("morph keys", |reader| {
            let time = reader.take::<u32>("a morph key")? as f32 / TICKS_PER_SECOND;
            let positions = reader.per_vertex::<3>(vertices, "morphed vertices")?;
            track
                .uvs
                .push(reader.per_vertex(vertices, "morphed texture coordinates")?);
            Ok((
                time,
                positions
                    .into_iter()
                    .map(|(vertex, position)| (vertex, position.into()))
                    .collect(),
            ))
        })?;
        track.morphs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ClipRecord {
            name,
            content: Content::Track(track),
        })
    }

    fn track(&mut self) -> Result<Box<Track>> {
        let seconds = self.take::<u32>("a track")? as f32 / TICKS_PER_SECOND;
        let mut track = Box::new(Track {
            seconds,
            ..Track::default()
        });
        if self.take::<u8>("a track")? != 0 {
            track.defaults = Some(Transform {
                translation: self.take::<[f32; 3]>("a track")?.into(),
                rotation: keyed::rotation(self.take("a track")?),
                scale: self.take::<[f32; 3]>("a track")?.into(),
            });
            track.translations = self.keys(Vec3::from_array)?;
            track.rotations = self.keys(keyed::rotation)?;
            track.scales = self.keys(Vec3::from_array)?;
        }
        track.opacities = self.keys(|[opacity]| opacity)?;
        Ok(track)
    }

    fn keys<const N: usize, T>(&mut self, convert: fn([f32; N]) -> T) -> Result<Keys<T>> {
        let mut keys = self.numbered("keys")?;
        keys.sort_by_key(|&(tick, _)| tick);
        Ok(keys
            .into_iter()
            .map(|(tick, value)| (tick as f32 / TICKS_PER_SECOND, convert(value)))
            .collect())
    }

    fn per_vertex<const N: usize>(
        &mut self,
        vertices: usize,
        what: &str,
    ) -> Result<Vec<(u32, [f32; N])>> {
        let start = self.at;
        let items = self.numbered(what)?;
        items.iter().try_for_each(|&(vertex, _)| {
            self.input
                .index(start, vertex, vertices, "vertex")
                .map(drop)
        })?;
        Ok(items)
    }

    /// A list whose items are a number and then some floats.
    fn numbered<const N: usize>(&mut self, what: &str) -> Result<Vec<(u32, [f32; N])>> {
        let count = self.take::<u32>(what)?;
        let count = self.input.claim(self.at, count.into(), 4 + 4 * N, what)?;
        (0..count)
            .map(|_| Ok((self.take(what)?, self.take(what)?)))
            .collect()
    }

    /// A list whose items differ in length.
    fn each<T>(
        &mut self,
        what: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.count(what)?;
        self.records.add(count, &self.input.path)?;
        (0..count).map(|_| item(self)).collect()
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.take::<u32>(what)?;
        self.input.claim(self.at, count.into(), 1, what)
    }

    fn list<T: Record>(&mut self, what: &str) -> Result<Vec<T>> {
        let count = self.take::<u32>(what)?;
        let items = self.input.values(self.at, count, what)?;
        self.at += items.len() * T::SIZE;
        Ok(items)
    }

    fn take<T: Record>(&mut self, what: &str) -> Result<T> {
        let value = self.input.read::<T>(self.at, what)?.into_inner();
        self.at += T::SIZE;
        Ok(value)
    }

    fn bytes(&mut self, len: usize, what: &str) -> Result<&[u8]> {
        let bytes = self.input.slice(self.at, len, what)?;
        self.at += len;
        Ok(bytes)
    }

    fn text(&mut self) -> Result<String> {
        let raw = self.input.raw_string(self.at)?;
        self.at += raw.len() + 1;
        Ok(text::korean_name(raw))
    }
}

impl LightBody {
    /// The light, and its ambient colour as another. As in Direct3D, colours multiply sRGB texels.
    fn lights(&self) -> [Light; 2] {
        let light = |kind, colour: [f32; 3]| Light {
            kind,
            bone: 0,
            to_bone: Light::pointing(self.direction.into()),
            colour: Vec3::from(colour).max(Vec3::ZERO).powf(2.2),
            intensity: 1.0,
            range: Some(self.range),
            cone: self.outer_cone / 2.0,
        };
        let kind = match self.kind {
            0 => LightKind::Directional,
            2 => LightKind::Spot,
            _ => LightKind::Point,
        };
        [
            light(kind, self.diffuse),
            light(LightKind::Ambient, self.ambient),
        ]
    }
}
