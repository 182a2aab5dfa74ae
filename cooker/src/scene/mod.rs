//! The `Scene`, which every importer produces: a model in its source's own coordinates and units.

mod clip;
mod extras;
mod material;
mod mesh;

pub use clip::{Channel, Clip, Event, MeshTrack, RootMotion};
pub use extras::{Cells, Extras, Grid, GridAxis, IkChain, Light, LightKind, Parameter};
pub use material::{Alpha, Material, TextureMotion, Wrap};
pub use mesh::{BodyOption, Influence, Joint, Mesh, Morph, Triangle, Vertex};

use glam::{Affine3A, Quat, Vec3};

/// A model as its file describes it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub name: String,
    pub space: Space,
    /// At least one. Parents come before their children.
    pub bones: Vec<Bone>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    /// `skins[skin][material_index]` indexes `materials`. There is at least one, and skin 0 is the default.
    pub skins: Vec<Vec<usize>>,
    pub body_groups: Vec<BodyGroup>,
    /// Whole poses only: delta clips are already baked onto their base. May be empty.
    pub clips: Vec<Clip>,
    pub hitboxes: Vec<Hitbox>,
    pub attachments: Vec<Attachment>,
    pub jaw: Option<Jaw>,
    pub extras: Extras,
}

impl Scene {
    /// The bone itself, then its parent, and so on.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Each bone's place in model space when no clip plays.
    pub fn rest_pose(&self) -> Vec<Affine3A> {
        model_space(&self.bones, |bone| self.bones[bone].rest)
    }

    /// The finest meshes of the default body.
    pub fn default_meshes(&self) -> impl Iterator<Item = &Mesh> {
        let is_default =
            |mesh: &&Mesh| mesh.lod == 0 && mesh.body.is_none_or(|body| body.option == 0);
        self.meshes.iter().filter(is_default)
    }

    /// The longest side of the box around the default body at rest, by each vertex's heaviest bone.
    pub fn rest_size(&self) -> f32 {
        let pose = self.rest_pose();
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        for mesh in self.default_meshes() {
            for vertex in &mesh.vertices {
                let joint = mesh.joints[usize::from(vertex.influences[0].joint)];
                let point = pose[joint.bone]
                    .transform_point3(joint.inverse_bind.transform_point3(vertex.position));
                (min, max) = (min.min(point), max.max(point));
            }
        }
        (max - min).max_element().max(0.0)
    }
}

/// What the source's coordinates mean for a posed model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub up: Vec3,
    pub forward: Vec3,
    pub handedness: Handedness,
    pub metres_per_unit: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handedness {
    Left,
    Right,
}

#[derive(Clone, Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent, in the pose that is shown when there is no clip.
    pub rest: Transform,
}

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self {
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };

    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Blends towards `other`, turning by the shorter arc.
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, t),
            rotation: self.rotation.slerp(other.rotation, t).normalize(),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}

/// Each bone's place in model space, given its transform relative to its parent.
pub fn model_space(bones: &[Bone], local: impl Fn(usize) -> Transform) -> Vec<Affine3A> {
    let mut placed: Vec<Affine3A> = Vec::with_capacity(bones.len());
    for (index, bone) in bones.iter().enumerate() {
        let parent = bone
            .parent
            .map_or(Affine3A::IDENTITY, |parent| placed[parent]);
        placed.push(parent * local(index).to_affine());
    }
    placed
}

/// A set of alternatives, of which a game shows one. Option 0 is the default.
#[derive(Clone, Debug)]
pub struct BodyGroup {
    pub name: String,
    /// An option may have no mesh.
    pub options: Vec<String>,
}

/// A box aligned with its bone's axes.
#[derive(Clone, Copy, Debug)]
pub struct Hitbox {
    pub bone: usize,
    pub group: u8,
    pub min: Vec3,
    pub max: Vec3,
}

/// A named frame that moves with a bone.
#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: String,
    pub bone: usize,
    pub to_bone: Affine3A,
}

/// The bone that opens the mouth.
#[derive(Clone, Copy, Debug)]
pub struct Jaw {
    pub bone: usize,
    /// Fully open, the bone's local rotation is its animated one times this.
    pub open: Quat,
}
