//! The parts of glTF's JSON that matter here.
//!
//! Everything has a default, because exporters leave out what the schema requires, and every
//! index is checked where it is used.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }
    )*};
}

/// Accessors by the name of what they hold.
pub type Attributes = BTreeMap<String, usize>;

objects! {
    Preamble {
        asset: Asset,
    }
    Document {
        asset: Asset,
        extensions_required: Vec<String>,
        extensions_used: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        cameras: Vec<IgnoredAny>,
        extensions: DocumentExtensions,
    }
    DocumentExtensions {
        /// VRM 0 only. Later versions are `VRMC_vrm`.
        #[serde(rename = "VRM")]
        vrm: Option<IgnoredAny>,
        #[serde(rename = "KHR_lights_punctual")]
        lights: Lights,
    }
    Lights {
        lights: Vec<Light>,
    }
    Light {
        #[serde(rename = "type")]
        kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    Spot {
        outer_cone_angle: Option<f32>,
    }
    NodeLight {
        light: Option<usize>,
    }
    Asset {
        version: String,
        generator: String,
        copyright: String,
    }
    Scene {
        nodes: Vec<usize>,
    }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4],
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Vec<f32>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(rename = "KHR_lights_punctual")]
        light: NodeLight,
    }
    Visibility {
        visible: Option<bool>,
    }
    Mesh {
        name: String,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        extras: serde_json::Value,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    Draco {
        buffer_view: usize,
        /// Draco's own id for each attribute.
        attributes: BTreeMap<String, u32>,
    }
    Skin {
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }
    Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<Curve>,
    }
    Channel {
        sampler: usize,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
        extensions: TargetExtensions,
    }
    TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pointer: Pointer,
    }
    Pointer {
        pointer: String,
    }
    Curve {
        input: usize,
        output: usize,
        interpolation: String,
    }
    Material {
        name: String,
        pbr_metallic_roughness: Surface,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        normal_texture: Option<IgnoredAny>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
        occlusion_texture: Option<IgnoredAny>,
        extras: serde_json::Value,
    }
    Surface {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureUse>,
        metallic_roughness_texture: Option<IgnoredAny>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<Surface>,
    }
    TextureUse {
        index: usize,
        tex_coord: usize,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<usize>,
    }
    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
        /// Each extension that offers the image in another format.
        extensions: BTreeMap<String, serde_json::Value>,
    }
    Sampler {
        wrap_s: u32,
        wrap_t: u32,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparsePart,
        values: SparsePart,
    }
    SparsePart {
        buffer_view: usize,
        byte_offset: usize,
        component_type: u32,
    }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String,
    }
    Buffer {
        uri: Option<String>,
        extensions: BTreeMap<String, serde_json::Value>,
    }
}

impl Target {
    /// The node and the property that a channel animates, whether named directly or by a pointer.
    pub fn node_and_path(&self) -> Option<(usize, &str)> {
        if let Some(node) = self.node {
            return Some((node, &self.path));
        }
        let (node, path) = self
            .extensions
            .pointer
            .pointer
            .strip_prefix("/nodes/")?
            .split_once('/')?;
        Some((node.parse().ok()?, path))
    }
}
