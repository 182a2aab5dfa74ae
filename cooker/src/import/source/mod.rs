//! Source models, versions 44 to 49.

mod animation;
mod bake;
mod blend;
mod describe;
mod face;
mod file;
mod flex_rules;
mod game;
mod gameinfo;
mod geometry;
mod grids;
mod hierarchy;
mod keyvalues;
mod library;
mod material;
mod mdl;
mod packed;
mod parameters;
mod playback;
mod records;
mod sequence;
mod steering;
mod vmt;
mod vtx;
mod vvd;

use glam::Vec3;

use super::anatomy::{self, Side};
use super::context::Context;
use super::details::{ClipSummary, Details};
use super::error::{ImportErrorKind, Result};
use super::files::stem_of;
use super::input::Input;
use super::limits::{self, Tally};
use super::{select, studio};
use crate::message;
use crate::scene::{Attachment, Clip, Extras, Hitbox, IkChain, Scene, Transform};
use bake::{Baker, Playable};
use game::Game;
use library::Library;
use mdl::Mdl;
use records::header_flag;

pub fn import(input: Input, context: &mut Context) -> Result<(Scene, Details)> {
    let game = Game::around(&input.path, context);
    let mdl = Mdl::parse(input)?;
    let face = face::Face::read(&mdl, context)?;
    let mut geometry = geometry::read(&mdl, &game, &face, context)?;
    let library = Library::load(mdl, &game, context)?;
    let mdl = library.model();
    check_blend_names(&library, context)?;
    let controllers = grids::choose(&library, context)?;
    // A static prop is stored as it stands, and the engine ignores its one sequence.
    let ids = library
        .playable
        .iter()
        .filter(|_| mdl.header.flags & header_flag::STATIC_PROP == 0);
    let playables = Vec::from_iter(ids.map(|&id| Playable {
        id,
        steering: steering::forwards(&library, id),
    }));
    let mut known = Vec::from_iter(playables.iter().map(|playable| playable.summary(&library)));
    select::name_apart(&mut known);
    let (rest, clips) = animate(&library, &playables, &known, context)?;
    let (materials, skins) = match geometry.meshes.is_empty() {
        true => (Vec::new(), vec![Vec::new()]),
        false => material::read(mdl, &mut geometry.meshes, &game, context)?,
    };
    game.report(!library.missing.is_empty(), context);

    let header = &mdl.header;
    context.leave_out(
        "flexes (--flexes mouth,blink keeps two)",
        header.flexes.count > 0 && context.options.flexes.is_empty(),
    );
    let lacks_controllers = context.blends.add_controllers(&controllers, &rest)?;
    context.leave_out(
        "bone controllers (--parameters keeps them)",
        lacks_controllers,
    );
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
    let mut scene = Scene {
        name: message::printable(&stem_of(&mdl.input.path)),
        space: studio::SPACE,
        bones,
        meshes: geometry.meshes,
        materials,
        skins,
        body_groups: geometry.body_groups,
        clips,
        hitboxes: hitboxes(mdl)?,
        attachments: attachments(&library)?,
        jaw: None,
        extras: Extras::default(),
    };
    face.finish(&mut scene, context);
    scene.extras.ik_chains = ik_chains(mdl, &scene, context)?;
    if !library.missing.is_empty() && faces_right(&scene) {
        scene.space.forward = Vec3::NEG_Y;
        context.warn("without its included clips the model stands as it was bound, facing -Y, so that is taken as its front");
    }
    let details = Details {
        clips: known,
        ..describe::describe(&library, geometry.lod_count)
    };
    Ok((scene, details))
}

/// Whether the model rests a quarter turn from +X, as it is bound. Its sequences turn it.
fn faces_right(scene: &Scene) -> bool {
    let pose = scene.rest_pose();
    let centre = |side: Side| {
        let bones = scene
            .bones
            .iter()
            .zip(&pose)
            .filter(|(bone, _)| anatomy::side(&bone.name) == Some(side));
        bones
            .clone()
            .map(|(_, place)| place.translation)
            .sum::<glam::Vec3A>()
            / bones.count() as f32
    };
    let leftwards = centre(Side::Left) - centre(Side::Right);
    // With no limbs to go by, the pose tells: one that no sequence has turned is the bind pose.
    let has_own_pose = scene
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.joints)
        .any(|joint| {
            !(pose[joint.bone] * joint.inverse_bind).abs_diff_eq(glam::Affine3A::IDENTITY, 0.05)
        });
    if leftwards.is_finite() {
        leftwards.x > leftwards.y.abs()
    } else {
        !has_own_pose && scene.bones.iter().any(|bone| bone.name.contains("Bip"))
    }
}

/// The pose that the model stands in, and the chosen clips.
fn animate(
    library: &Library,
    playables: &[Playable],
    known: &[ClipSummary],
    context: &mut Context,
) -> Result<(Vec<Transform>, Vec<Clip>)> {
    let (mdl, options) = (library.model(), context.options);
    let path = &mdl.input.path;
    let chosen = context.choose_clips(known, mdl.bones.len(), path)?;
    let mut steered = std::collections::BTreeMap::<_, Vec<_>>::new();
    for &index in &chosen {
        if let Some((name, value)) = playables[index].steering.0.first() {
            steered
                .entry(format!("{name}={value}"))
                .or_default()
                .push(&known[index].name);
        }
    }
    for (setting, clips) in steered {
        context.warn(format!("these clips would stand still with their pose parameters at 0, so they have {setting} (--blend sets another): {}", message::list(clips)));
    }
    let mut baker = Baker::new(library, playables, !options.no_layers);

    // The bind pose usually lies a quarter turn from how the model stands in the game.
    let whole = playables
        .iter()
        .map(|playable| library.sequence(playable.id))
        .enumerate()
        .filter(|(_, sequence)| {
            !sequence.is_delta() && !sequence.has(records::motion_flag::AUTOPLAY)
        });
    let standing = whole
        .clone()
        .find(|(_, sequence)| sequence.activity == "ACT_IDLE")
        .map(|(index, _)| index);
    let idle = standing
        .or_else(|| studio::idle(whole.map(|(index, sequence)| (index, sequence.name.as_str()))));
    let delta_base = select::matching(known, options.delta_base.as_slice(), path)?
        .first()
        .copied();
    let mut autoplay_poses = Tally::new(limits::AUTOPLAY_POSES);
    baker.charge_autoplay(&mut context.poses)?;
    for &index in chosen.iter().chain(&idle).chain(&delta_base) {
        baker.charge(&playables[index], &mut context.poses, &mut autoplay_poses)?;
    }
    if let Some(idle) = idle {
        baker.base = baker.first_pose(&playables[idle])?;
    }
    let rest = baker.rest()?;
    if let Some(base) = delta_base {
        baker.base = baker.first_pose(&playables[base])?;
    }
    let mut grids = grids::GridBaker::new(&baker, autoplay_poses);
    for &index in &chosen {
        grids.add(index, &playables[index], context)?;
    }
    let clips = chosen
        .iter()
        .map(|&index| baker.clip(&playables[index], &known[index]));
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

fn ik_chains(mdl: &Mdl, scene: &Scene, context: &mut Context) -> Result<Vec<IkChain>> {
    let (input, mut chains) = (&mdl.input, Vec::new());
    let records = input.table::<records::IkChain>(0, mdl.header.ik_chains, "IK chains")?;
    limits::BONES.check(records.len(), &input.path)?;
    for record in records {
        let links = input.table::<records::IkLink>(record.at, record.links, "IK links")?;
        let bones = links.iter().map(|link| mdl.bone(link.at, link.bone));
        let hangs_from = |below, above| scene.lineage(below).skip(1).any(|bone| bone == above);
        match bones.collect::<Result<Vec<_>>>()?[..] {
            [upper, lower, end] if hangs_from(end, lower) && hangs_from(lower, upper) => {
                chains.push(IkChain {
                    name: input.string(record.at, record.name)?,
                    bones: [upper, lower, end],
                    is_required: false,
                });
            }
            _ => context.leave_out("IK chains that are not three bones in a row", true),
        }
    }
    Ok(chains)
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

/// The model's own, then those of included models that have another name and a bone to hang from.
fn attachments(library: &Library) -> Result<Vec<Attachment>> {
    let (mut attachments, mut names) = (Vec::new(), std::collections::HashSet::new());
    for (index, file) in library.files.iter().enumerate() {
        let mdl = &file.mdl;
        let records =
            (mdl.input).table::<records::Attachment>(0, mdl.header.attachments, "attachments")?;
        limits::BONES.check(attachments.len() + records.len(), &mdl.input.path)?;
        for record in records {
            let name = mdl.input.string(record.at, record.name)?;
            if let Some(bone) = file.model_bone(mdl.bone(record.at, record.bone)?)
                && (names.insert(name.to_lowercase()) || index == 0)
            {
                attachments.push(Attachment {
                    name,
                    bone,
                    to_bone: records::affine(&record.to_bone),
                });
            }
        }
    }
    Ok(attachments)
}
