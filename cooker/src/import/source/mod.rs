//! Source models, versions 44 to 49.

mod animation;
mod bake;
mod game;
mod geometry;
mod library;
mod material;
mod mdl;
mod packed;
mod records;
mod sequence;
mod vmt;
mod vtx;
mod vvd;

use glam::Vec3;

use super::context::Context;
use super::details::{ClipSummary, Details, Format};
use super::error::{ImportErrorKind, Result};
use super::files::stem_of;
use super::input::Input;
use super::{select, studio};
use crate::message;
use crate::scene::{Attachment, Clip, Hitbox, Scene, Transform};
use bake::Baker;
use game::Game;
use library::Library;
use mdl::Mdl;
use records::header_flag;

pub fn import(input: Input, context: &mut Context) -> Result<(Scene, Details)> {
    let game = Game::around(&input.path, context);
    let mdl = Mdl::parse(input)?;
    let mut geometry = geometry::read(&mdl, &game, context)?;
    let library = Library::load(mdl, &game, context)?;
    let mdl = library.model();
    check_blend_names(&library, context)?;
    let details = describe(&library, geometry.lod_count)?;
    let (rest, clips) = animate(&library, &details.clips, context)?;
    let (materials, skins) = material::read(mdl, &mut geometry.meshes, &game, context)?;

    let header = &mdl.header;
    context.leave_out("flexes", header.flexes.count > 0);
    context.leave_out("IK", header.ik_chains.count > 0);
    context.leave_out("bone controllers", header.controllers.count > 0);
    context.leave_out(
        "procedural bone motion",
        mdl.bone_records.iter().any(|bone| bone.procedure != 0),
    );
    context.leave_out("further hitbox sets", header.hitbox_sets.count > 1);

    let mut bones = mdl.bones.clone();
    bones
        .iter_mut()
        .zip(rest)
        .for_each(|(bone, rest)| bone.rest = rest);
    let scene = Scene {
        name: message::printable(&stem_of(&mdl.input.path)),
        space: studio::SPACE,
        bones,
        meshes: geometry.meshes,
        materials,
        skins,
        body_groups: geometry.body_groups,
        clips,
        hitboxes: hitboxes(mdl)?,
        attachments: attachments(mdl)?,
        jaw: None,
    };
    Ok((scene, details))
}

/// The pose that the model stands in, and the chosen clips.
fn animate(
    library: &Library,
    known: &[ClipSummary],
    context: &mut Context,
) -> Result<(Vec<Transform>, Vec<Clip>)> {
    let (mdl, options) = (library.model(), context.options);
    let path = &mdl.input.path;
    let chosen = select::clips(known, mdl.bones.len(), options, path)?;
    let still = chosen
        .iter()
        .filter(|&&index| library.sequence(library.playable[index]).marks_time);
    let still = message::list(still.map(|&index| &known[index].name));
    if !still.is_empty() {
        context.warn(format!("these clips stand still at the centre of their blend, and --blend {}=1 sets them going: {still}", sequence::FORWARDS));
    }
    let mut baker = Baker {
        library,
        layered: !options.no_layers,
        base: mdl.bones.iter().map(|bone| bone.rest).collect(),
    };

    // The bind pose usually lies a quarter turn from how the model stands in the game.
    let whole = library
        .playable
        .iter()
        .map(|&id| library.sequence(id))
        .enumerate()
        .take(known.len())
        .filter(|(_, sequence)| !sequence.is_delta());
    let standing = whole
        .clone()
        .find(|(_, sequence)| sequence.activity == "ACT_IDLE")
        .map(|(index, _)| index);
    let idle = standing
        .or_else(|| studio::idle(whole.map(|(index, sequence)| (index, sequence.name.as_str()))));
    let delta_base = select::matching(known, options.delta_base.as_slice(), path)?
        .first()
        .copied();
    for &index in chosen.iter().chain(&idle).chain(&delta_base) {
        baker.charge(library.playable[index], &mut context.poses)?;
    }
    if let Some(idle) = idle {
        baker.base = baker.first_pose(library.playable[idle])?;
    }
    let rest = baker.base.clone();
    if let Some(base) = delta_base {
        baker.base = baker.first_pose(library.playable[base])?;
    }
    let clips = chosen
        .iter()
        .map(|&index| baker.clip(library.playable[index], known[index].name.clone()));
    Ok((rest, clips.collect::<Result<_>>()?))
}

fn check_blend_names(library: &Library, context: &Context) -> Result<()> {
    let known = library
        .files
        .iter()
        .flat_map(|file| &file.parameters)
        .map(|parameter| parameter.name.as_str());
    match context.options.blend.iter().find(|blend| {
        !known
            .clone()
            .any(|name| name.eq_ignore_ascii_case(&blend.parameter))
    }) {
        Some(blend) => Err(library.model().input.error(
            ImportErrorKind::BadOption,
            message::not_found("pose parameter", &blend.parameter, known),
        )),
        None => Ok(()),
    }
}

fn describe(library: &Library, lod_count: usize) -> Result<Details> {
    let mdl = library.model();
    let mut details = Details::new(Format::Source, mdl.header.version);
    let set_bits = (0..32).filter(|bit| mdl.header.flags >> bit & 1 != 0);
    let flag_name = |bit: usize| {
        header_flag::NAMES
            .get(bit)
            .filter(|name| !name.is_empty())
            .map_or_else(|| format!("{:#x}", 1_u32 << bit), |&name| name.to_owned())
    };
    details.flags = set_bits.map(flag_name).collect();
    // A static prop is stored as it stands, and the engine ignores its one sequence.
    if mdl.header.flags & header_flag::STATIC_PROP == 0 {
        details.clips = library
            .playable
            .iter()
            .map(|&id| library.sequence(id).summary())
            .collect();
        select::name_apart(&mut details.clips);
    }
    details.note("name", mdl.name()?);
    details.note("checksum", format!("{:08x}", mdl.header.checksum));
    details.note("levels of detail", lod_count);
    details.note("surface", mdl.input.string(0, mdl.header.surface)?);
    details.note("mass", mdl.header.mass);
    let included = library.files[1..]
        .iter()
        .map(|file| stem_of(&file.mdl.input.path));
    details.note("included models", Vec::from_iter(included).join(", "));
    let parameters = library.files.iter().flat_map(|file| &file.parameters);
    let parameters = parameters.map(|parameter| {
        format!(
            "{} ({} to {})",
            parameter.name, parameter.range[0], parameter.range[1]
        )
    });
    details.note(
        "pose parameters",
        Vec::from_iter(std::collections::BTreeSet::from_iter(parameters)).join(", "),
    );
    Ok(details)
}

fn hitboxes(mdl: &Mdl) -> Result<Vec<Hitbox>> {
    let sets = mdl
        .input
        .table::<records::HitboxSet>(0, mdl.header.hitbox_sets, "hitbox sets")?;
    let Some(set) = sets.first() else {
        return Ok(Vec::new());
    };
    let hitboxes = mdl
        .input
        .table::<records::Hitbox>(set.at, set.hitboxes, "hitboxes")?;
    let hitboxes = hitboxes.iter().map(|hitbox| {
        // A capsule's corners are the ends of its axis; the box around it stands in.
        let radius = if mdl.header.version >= 49 {
            hitbox.capsule_radius.max(0.0)
        } else {
            0.0
        };
        let (a, b) = (Vec3::from(hitbox.min), Vec3::from(hitbox.max));
        Ok(Hitbox {
            bone: mdl.bone(hitbox.at, hitbox.bone)?,
            group: hitbox.group.try_into().unwrap_or(0),
            min: a.min(b) - radius,
            max: a.max(b) + radius,
        })
    });
    hitboxes.collect()
}

fn attachments(mdl: &Mdl) -> Result<Vec<Attachment>> {
    let records =
        mdl.input
            .table::<records::Attachment>(0, mdl.header.attachments, "attachments")?;
    let attachments = records.iter().map(|record| {
        Ok(Attachment {
            name: mdl.input.string(record.at, record.name)?,
            bone: mdl.bone(record.at, record.bone)?,
            to_bone: records::affine(&record.to_bone),
        })
    });
    attachments.collect()
}
