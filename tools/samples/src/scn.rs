//! Writes S4 League scenes.

use glam::{Mat4, Quat, Vec3};

use crate::Mesh;
use crate::bytes::Bytes;

pub const TICKS_PER_SECOND: u32 = 4800;

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub objects: Vec<Object>,
    /// Whether everything has the layout of version 0.1, and not 0.2.
    pub old: bool,
    pub animation_scene: String,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub parent: String,
    pub matrix: Mat4,
    pub kind: Kind,
    /// For a bone or a mesh.
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    BoneSystem,
    Bone,
    Mesh(Geometry),
    /// A start and an offset.
    Line([Vec3; 2]),
    /// A centre, three axes and a half size.
    Box([Vec3; 5]),
    Sphere(Vec3),
    /// A point light.
    Light {
        colour: Vec3,
        range: f32,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Geometry {
    /// Its vertices' weights index `skin`, and count only if that is not empty.
    pub mesh: Mesh,
    pub flags: u32,
    /// 1 adds second texture coordinates and 2 tangents, each with a second texture.
    pub vertex_type: u32,
    /// Each texture, with its first triangle and its number of triangles.
    pub materials: Vec<(String, [u32; 2])>,
    /// Each bone, with its inverse bind matrix.
    pub skin: Vec<(String, Mat4)>,
}

/// What one object does in one clip. Keys are at ticks.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: String,
    pub alias: String,
    pub ticks: u32,
    /// The default translation; without it the track has no transform.
    pub position: Option<Vec3>,
    pub translations: Vec<(u32, Vec3)>,
    pub rotations: Vec<(u32, Quat)>,
    pub scales: Vec<(u32, Vec3)>,
    pub opacities: Vec<(u32, f32)>,
    pub morphs: Vec<(u32, Vec<(u32, Vec3)>)>,
    /// New UVs, which go with the morph key at their tick.
    pub uvs: Vec<(u32, Vec<(u32, glam::Vec2)>)>,
}

impl Clip {
    pub fn new(name: &str, ticks: u32, position: impl Into<Vec3>) -> Self {
        Self {
            name: name.into(),
            ticks,
            position: Some(position.into()),
            ..Self::default()
        }
    }
}

impl Object {
    pub fn new(name: &str, parent: &str, kind: Kind, clips: Vec<Clip>) -> Self {
        Self {
            name: name.into(),
            parent: parent.into(),
            matrix: Mat4::IDENTITY,
            kind,
            clips,
        }
    }
}

impl Geometry {
    pub fn new(mesh: Mesh, texture: &str) -> Self {
        Self {
            materials: vec![(texture.into(), [0, mesh.triangles.len() as u32])],
            mesh,
            ..Self::default()
        }
    }
}

impl Scene {
    pub fn bytes(&self) -> Vec<u8> {
        let mut file = Bytes::default();
        file.push(1_u32);
        self.head(&mut file, "CSceneGroup", ["scene", ""], Mat4::IDENTITY);
        file.push(self.objects.len() as u32);
        if !self.old {
            file.text(&self.animation_scene);
        }
        self.objects
            .iter()
            .for_each(|object| self.object(&mut file, object));
        file.0
    }

    fn version(&self) -> f32 {
        if self.old { 0.1 } else { 0.2 }
    }

    fn head(&self, file: &mut Bytes, class: &str, [name, parent]: [&str; 2], matrix: Mat4) {
        file.push(crc32fast::hash(class.as_bytes()))
            .text(name)
            .text(parent);
        file.push(0.1_f32)
            .push(matrix.to_cols_array())
            .push(self.version());
    }

    fn object(&self, file: &mut Bytes, object: &Object) {
        let mut head =
            |class| self.head(file, class, [&object.name, &object.parent], object.matrix);
        match &object.kind {
            Kind::BoneSystem => head("CBoneSystem"),
            Kind::Bone => {
                head("CBone");
                list(file, &object.clips, |file, clip| {
                    file.text(&clip.name);
                    if !self.old {
                        file.text(&clip.alias);
                    }
                    if clip.alias.is_empty() {
                        track(file, clip);
                    }
                });
            }
            Kind::Mesh(geometry) => {
                head("CGeometry");
                self.geometry(file, geometry);
                list(file, &object.clips, |file, clip| {
                    track(file.text(&clip.name), clip);
                    list(file, &clip.morphs, |file, (tick, positions)| {
                        numbered(file.push(*tick), positions, |position| position.to_array());
                        let uvs = clip.uvs.iter().find(|key| key.0 == *tick);
                        numbered(file, uvs.map_or(&[][..], |key| &key.1), |uv| uv.to_array());
                    });
                });
            }
            Kind::Line(segment) => {
                head("CShapeNode");
                file.push(1_u32).push(segment.map(<[f32; 3]>::from));
            }
            Kind::Box(vectors) => {
                head("CBoxNode");
                file.push(0.1_f32).push(vectors.map(<[f32; 3]>::from));
            }
            Kind::Sphere(centre) => {
                head("CSphereNode");
                file.push(0.1_f32).push(centre.extend(1.0).to_array());
            }
            Kind::Light { colour, range } => {
                const POINT: u32 = 1;
                head("CLightNode");
                let at = file.record(92);
                file.set(at, POINT);
                file.set(at + 4, colour.to_array());
                file.set(at + 64, *range);
            }
        }
    }

    fn geometry(&self, file: &mut Bytes, geometry: &Geometry) {
        let vertices = &geometry.mesh.vertices;
        file.push(geometry.flags).push(self.version());
        if !self.old {
            file.push(geometry.vertex_type);
        }
        list(file, &geometry.materials, |file, (texture, range)| {
            let second = if geometry.vertex_type == 0 {
                ""
            } else {
                "second.tga"
            };
            for name in [texture.as_str(), second]
                .into_iter()
                .take(if self.old { 1 } else { 2 })
            {
                let at = file.record(1024);
                file.set_bytes(at, format!("{name}\0left over").as_bytes());
            }
            file.push(*range);
        });
        let uvs = Vec::from_iter(vertices.iter().map(|vertex| vertex.uv.to_array()));
        let normals = Vec::from_iter(vertices.iter().map(|vertex| vertex.normal.to_array()));
        plain_list(
            file,
            &Vec::from_iter(vertices.iter().map(|vertex| vertex.position.to_array())),
        );
        plain_list(file, &geometry.mesh.triangles);
        plain_list(file, &normals);
        plain_list(file, &uvs);
        file.record(if geometry.vertex_type == 1 {
            uvs.len() * 8
        } else {
            0
        });
        plain_list(
            file,
            if geometry.vertex_type == 2 {
                &normals
            } else {
                &[]
            },
        );

        file.push(geometry.skin.len() as u32);
        for (bone, (name, inverse_bind)) in geometry.skin.iter().enumerate() {
            let weight = |(vertex, index): (&crate::Vertex, u32)| {
                Some((index, vertex.weights.iter().find(|(of, _)| *of == bone)?.1))
            };
            let weights = Vec::from_iter(vertices.iter().zip(0..).filter_map(weight));
            numbered(
                file.text(name).push(inverse_bind.to_cols_array()),
                &weights,
                |&weight| [weight],
            );
        }
    }
}

fn track(file: &mut Bytes, clip: &Clip) {
    file.push(clip.ticks)
        .push(u8::from(clip.position.is_some()));
    if let Some(position) = clip.position {
        file.push(position.to_array())
            .push(Quat::IDENTITY.to_array())
            .push([1.0_f32; 3]);
        numbered(file, &clip.translations, |value| value.to_array());
        numbered(file, &clip.rotations, |value| value.to_array());
        numbered(file, &clip.scales, |value| value.to_array());
    }
    numbered(file, &clip.opacities, |&value| [value]);
}

fn list<T>(file: &mut Bytes, items: &[T], write: impl Fn(&mut Bytes, &T)) {
    file.push(items.len() as u32);
    items.iter().for_each(|item| write(file, item));
}

fn plain_list<T: bytemuck::NoUninit>(file: &mut Bytes, items: &[T]) {
    file.push(items.len() as u32).extend(items);
}

fn numbered<T, const N: usize>(file: &mut Bytes, items: &[(u32, T)], floats: fn(&T) -> [f32; N]) {
    list(file, items, |file, (number, value)| {
        file.push(*number).extend(&floats(value));
    });
}
