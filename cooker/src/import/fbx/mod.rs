//! FBX and OBJ, which the `ufbx` library parses. It is given bytes, and opens no file itself.

mod animation;
mod convert;
mod material;
mod mesh;
mod moving_skins;

use glam::{Affine3A, Vec3};

use super::context::Context;
use super::details::{Details, Format};
use super::error::{ImportErrorKind, Result};
use super::files::{base_name, folder_of, stem_of};
use super::input::Input;
use super::limits;
use crate::scene::{
    Attachment, Bone, Extras, Handedness, Light, LightKind, Scene, Space, model_space,
};
use crate::{message, text};

pub fn import(input: &Input, format: Format, context: &mut Context) -> Result<(Scene, Details)> {
    let file = load(input, format, context)?;
    let path = &input.path;
    limits::BONES.check(file.nodes.len(), path)?;
    // An OBJ file's groups never move, so they share the root.
    let nodes = file
        .nodes
        .iter()
        .take(if format == Format::Obj { 1 } else { usize::MAX });
    // The library lists parents before their children.
    let bones = Vec::from_iter(nodes.map(|node| Bone {
        name: text::name(&node.element.name),
        parent: node.parent.as_ref().map(|parent| convert::bone(parent)),
        rest: convert::transform(&node.local_transform),
    }));

    let rest = model_space(&bones, |bone| bones[bone].rest);
    let mut reader = mesh::Reader::new(&file, &rest, path);
    for node in &file.nodes {
        reader.add(node, context)?;
    }
    let (known, clips) = animation::read(&file, &bones, &reader.sources, path, context)?;
    if !context.wants_only_clips() {
        report_losses(&file, context);
    }

    let metadata = &file.metadata;
    let version = match format {
        Format::Obj => "3.0".to_owned(),
        _ => format!(
            "{}.{}",
            metadata.version / 1000,
            metadata.version / 100 % 10
        ),
    };
    let mut details = Details::new(format, version);
    details.clips = known;
    details.note("generator", text::name(&metadata.creator));
    details.note(
        "application",
        text::name(&metadata.original_application.name),
    );
    let space = space(&file.settings);
    details.note("unit", format!("{} m", space.metres_per_unit));
    let materials = reader.materials.list;
    let mut scene = Scene {
        name: message::printable(&stem_of(path)),
        space,
        attachments: attachments(&file, bones.len()),
        bones,
        meshes: reader.meshes,
        skins: vec![(0..materials.len()).collect()],
        materials,
        body_groups: Vec::new(),
        clips,
        hitboxes: Vec::new(),
        jaw: None,
        extras: Extras {
            lights: file.nodes.iter().filter_map(|node| light(node)).collect(),
            ..Extras::default()
        },
    };
    if &*metadata.original_application.name == "Maya" {
        moving_skins::follow(&mut scene, &reader.sources, path, context)?;
    }
    Ok((scene, details))
}

fn load(input: &Input, format: Format, context: &mut Context) -> Result<ufbx::SceneRoot> {
    let allocator = || ufbx::AllocatorOpts {
        memory_limit: limits::UNPACKED_BYTES.most,
        ..Default::default()
    };
    let mut options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        node_depth_limit: limits::BONE_DEPTH.most as u32,
        // Maya's joints do not inherit their parents' scale, which a plain hierarchy needs helpers for.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        scale_helper_name: ufbx::StringOpt::Ref("scale helper"),
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ignore_embedded: context.wants_only_clips(),
        ..Default::default()
    };
    let loaded = if format == Format::Obj {
        let text = text::decode(&input.bytes);
        options.file_format = ufbx::FileFormat::Obj;
        options.obj_mtl_data =
            ufbx::BlobOpt::Owned(material_libraries(input, &text, context)?.into_bytes());
        ufbx::load_memory(text.as_bytes(), options)
    } else {
        ufbx::load_memory(&input.bytes, options)
    };
    loaded.map_err(|error| {
        use ufbx::ErrorType::{AllocationLimit, MemoryLimit, NodeDepthLimit, OutOfMemory, UnsupportedVersion};
        let cause = text::name(&error.description);
        match error.type_ {
            MemoryLimit | OutOfMemory | AllocationLimit => input.error(
                ImportErrorKind::TooLarge,
                format!("it unpacks to more than {} bytes, which is the limit", limits::UNPACKED_BYTES.most),
            ),
            NodeDepthLimit => input.error(ImportErrorKind::TooLarge, format!("too many bones in one chain, where the limit is {}", limits::BONE_DEPTH.most)),
            _ if input.bytes.starts_with(b"Kaydara FBX Binary   ") => input.error(ImportErrorKind::Damaged, "a text editor has turned its zero bytes into spaces; copy or export it again"),
            UnsupportedVersion => input.error(ImportErrorKind::Unsupported, "its version of FBX cannot be read; export it as FBX 2020 or older"),
            _ => input.error(ImportErrorKind::Damaged, format!("not valid {format} ({cause}); the file is damaged or cut short, so copy or export it again")),
        }
    })
}

/// The text of every `.mtl` file that an OBJ file names.
fn material_libraries(input: &Input, text: &str, context: &mut Context) -> Result<String> {
    let roots = [
        &[folder_of(&input.path).to_owned()],
        &context.options.game_dirs[..],
    ]
    .concat();
    let lines = text
        .lines()
        .filter_map(|line| line.trim().strip_prefix("mtllib"))
        .map(str::trim);
    let lines = std::collections::BTreeSet::from_iter(lines);
    limits::INCLUDES.check(lines.len(), &input.path)?;
    let mut paths = std::collections::BTreeSet::new();
    for line in lines {
        let mut find = |name: &str| {
            [name, base_name(name)]
                .into_iter()
                .find_map(|name| context.files.find_in_games(&roots, name))
        };
        // A line names one file with spaces in its name, or several. A renamed model keeps the old name.
        let mut found = Vec::from_iter(find(line));
        if found.is_empty() {
            found.extend(
                line.split_whitespace()
                    .take(limits::NESTING)
                    .filter_map(&mut find),
            );
        }
        if found.is_empty() {
            found.extend(find(&format!("{}.mtl", stem_of(&input.path))));
        }
        if found.is_empty() {
            context.lack(text::name(line));
        }
        paths.extend(found);
    }
    let mut libraries = String::new();
    for path in paths {
        for line in text::decode(&context.files.open(&path)?.bytes).lines() {
            // Old versions of Blender wrote a material with no name, which the library refuses.
            libraries += if line.trim() == "newmtl" {
                "newmtl unnamed"
            } else {
                line
            };
            libraries.push('\n');
        }
        limits::MATERIAL_BYTES.check(libraries.len(), &path)?;
    }
    Ok(libraries)
}

/// A file that states no axes or unit, as OBJ never does, is taken to have glTF's.
fn space(settings: &ufbx::SceneSettings) -> Space {
    let axes = &settings.axes;
    let stated = [axes.right, axes.up, axes.front].map(convert::axis);
    let is_valid = stated[0].cross(stated[1]).dot(stated[2]) != 0.0;
    let [right, up, forward] = if is_valid { stated } else { Vec3::AXES };
    let metres = settings.unit_meters as f32;
    Space {
        up,
        forward,
        handedness: if right.cross(up) == forward {
            Handedness::Right
        } else {
            Handedness::Left
        },
        metres_per_unit: if (1e-9..limits::MAGNITUDE).contains(&metres) {
            metres
        } else {
            1.0
        },
    }
}

/// A named empty that hangs from another node marks a point.
fn attachments(file: &ufbx::Scene, bones: usize) -> Vec<Attachment> {
    let is_marker = |node: &&ufbx::Node| {
        node.attrib_type == ufbx::ElementType::Empty
            && node.children.is_empty()
            && node.node_depth > 1
            && !node.element.name.is_empty()
    };
    let attachment = |node: &ufbx::Node| Attachment {
        name: text::name(&node.element.name),
        bone: convert::bone(node),
        to_bone: Affine3A::IDENTITY,
    };
    file.nodes
        .iter()
        .take(bones)
        .map(|node| &**node)
        .filter(is_marker)
        .map(attachment)
        .collect()
}

/// An area light stands as a point.
fn light(node: &ufbx::Node) -> Option<Light> {
    let light = node
        .light
        .as_ref()
        .filter(|light| light.cast_light && node.visible)?;
    Some(Light {
        kind: match light.type_ {
            ufbx::LightType::Directional => LightKind::Directional,
            ufbx::LightType::Spot => LightKind::Spot,
            _ => LightKind::Point,
        },
        bone: convert::bone(node),
        to_bone: Light::pointing(convert::vector(light.local_direction)),
        colour: convert::vector(light.color),
        intensity: light.intensity as f32,
        range: None,
        cone: (light.outer_angle as f32 / 2.0).to_radians(),
    })
}

fn report_losses(file: &ufbx::Scene, context: &mut Context) {
    let curved = file.nurbs_surfaces.len() + file.nurbs_curves.len() + file.line_curves.len();
    context.leave_out("cameras", !file.cameras.is_empty());
    context.leave_out(
        "constraints (bake them when exporting)",
        !file.constraints.is_empty(),
    );
    context.leave_out("NURBS and curves", curved > 0);
    context.leave_out("vertex caches", !file.cache_deformers.is_empty());
    for warning in &file.metadata.warnings {
        use ufbx::WarningType::{
            BadBase64Content, IndexClamped, MissingGeometryData, TruncatedArray, UnsupportedVersion,
        };
        if matches!(
            warning.type_,
            TruncatedArray
                | MissingGeometryData
                | IndexClamped
                | BadBase64Content
                | UnsupportedVersion
        ) {
            context.warn(format!(
                "the file has a fault that was worked around: {}",
                text::name(&warning.description)
            ));
        }
    }
}
