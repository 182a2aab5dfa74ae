//! glTF 2.0, as JSON or binary.

mod accessor;
mod animation;
mod compression;
mod document;
mod extensions;
mod fast64;
mod file;
mod material;
mod mesh;
mod nodes;
mod primitive;

use glam::Vec3;

use super::context::Context;
use super::details::{Details, Format};
use super::error::Result;
use super::files::stem_of;
use super::input::Input;
use super::tidy;
use crate::message;
use crate::scene::{Alpha, Extras, Handedness, Light, LightKind, Scene, Space, model_space};
use crate::text;
use animation::Morphed;
use file::File;
use material::Materials;
use nodes::Skeleton;

const SPACE: Space = Space {
    up: Vec3::Y,
    forward: Vec3::Z,
    handedness: Handedness::Right,
    metres_per_unit: 1.0,
};

pub fn import(input: Input, context: &mut Context) -> Result<(Scene, Details)> {
    let file = File::open(input, context)?;
    let document = &file.document;
    let skeleton = Skeleton::read(&file)?;
    let rest = model_space(&skeleton.bones, |bone| skeleton.bones[bone].rest);

    let mut reader = mesh::Reader {
        file: &file,
        skeleton: &skeleton,
        materials: Materials::default(),
        context,
    };
    let (mut meshes, mut morphed) = (Vec::new(), Morphed::new());
    for &(index, bone) in &skeleton.shown {
        let node = &document.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let (mut mesh, weights) = reader.mesh(node, mesh, bone)?;
        if tidy::mesh(&mut mesh) {
            tidy::keep_facing_out(&mut mesh, &rest);
            morphed.insert(index, (meshes.len(), weights));
            meshes.push(mesh);
        }
    }
    let materials = reader.materials.list;
    let (known, clips) = animation::read(&file, &skeleton, &morphed, context)?;

    // Blender marks every material so unless it is told not to, and solid surfaces rarely need it.
    let doubled = materials
        .iter()
        .any(|material| material.two_sided && material.alpha == Alpha::Opaque);
    if doubled && !context.options.one_sided {
        context.warn(
            "two-sided materials, Blender's default, double their triangles (--one-sided leaves the backs out)",
        );
    }
    if !context.wants_only_clips() {
        context.leave_out("cameras", !document.cameras.is_empty());
        context.leave_out("further scenes", document.scenes.len() > 1);
        let is_hidden = |node: &document::Node| node.extensions.visibility.visible == Some(false);
        context.leave_out("hidden nodes", document.nodes.iter().any(is_hidden));
        extensions::report(document, context);
    }
    // Avatars of VRM 0 face the other way from every other glTF file.
    let is_backwards = document.extensions.vrm.is_some()
        && !document
            .extensions_used
            .iter()
            .any(|name| name == "VRMC_vrm");
    let mut details = Details::new(Format::Gltf, text::name(&document.asset.version));
    details.clips = known;
    details.note("generator", text::name(&document.asset.generator));
    details.note("copyright", text::name(&document.asset.copyright));
    details.note(
        "extensions",
        text::name(&document.extensions_used.join(", ")),
    );
    let extras = Extras {
        lights: lights(&file, &skeleton)?,
        ..Extras::default()
    };
    let scene = Scene {
        name: message::printable(&stem_of(&file.path)),
        space: if is_backwards {
            Space {
                forward: -SPACE.forward,
                ..SPACE
            }
        } else {
            SPACE
        },
        attachments: skeleton.attachments(&file),
        bones: skeleton.bones,
        meshes,
        skins: vec![(0..materials.len()).collect()],
        materials,
        body_groups: Vec::new(),
        clips,
        hitboxes: Vec::new(),
        jaw: None,
        extras,
    };
    Ok((scene, details))
}

fn lights(file: &File, skeleton: &Skeleton) -> Result<Vec<Light>> {
    let document = &file.document;
    let on_nodes = (skeleton.shown.iter())
        .filter_map(|&(node, bone)| Some((document.nodes[node].extensions.light.light?, bone)));
    let light = |(index, bone)| {
        let light = file.get(&document.extensions.lights.lights, index, "light")?;
        Ok(Light {
            kind: match light.kind.as_str() {
                "directional" => LightKind::Directional,
                "spot" => LightKind::Spot,
                _ => LightKind::Point,
            },
            bone,
            to_bone: Light::pointing(Vec3::NEG_Z),
            colour: light.color.map_or(Vec3::ONE, Vec3::from),
            intensity: light.intensity.unwrap_or(1.0),
            range: light.range,
            cone: (light.spot.outer_cone_angle).unwrap_or(std::f32::consts::FRAC_PI_4),
        })
    };
    on_nodes.map(light).collect()
}
