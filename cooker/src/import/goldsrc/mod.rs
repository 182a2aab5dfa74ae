//! GoldSrc models, version 10.

mod animation;
mod geometry;
mod records;
mod skins;

use glam::{Affine3A, Vec3};

use super::blends::Controller;
use super::context::Context;
use super::details::{Details, Format};
use super::error::{ImportErrorKind, Result};
use super::files::{folder_of, stem_of};
use super::input::{At, Input};
use super::{limits, studio};
use crate::message;
use crate::scene::{Attachment, Bone, Hitbox, Jaw, Scene, Transform, model_space};
use crate::text;
use animation::Sequences;
use records::Header;
use skins::Skins;

const VERSION: i32 = 10;
const MOUTH_CHANNEL: i32 = 4;
/// A controller's kind for turning about X; those for Y and Z are the next two bits.
const TURNS_ABOUT_X: u32 = 0x8;
const WRAPS: u32 = 0x8000;

pub fn import(input: &Input, context: &mut Context) -> Result<(Scene, Details)> {
    if input.bytes.starts_with(b"IDSQ") {
        let message = "it holds only sequences; cook the model that has its name without the number, which loads it";
        return Err(input.error(ImportErrorKind::Empty, message));
    }
    let header = header(input)?;
    if header.body_parts.count == 0 && header.bones.count == 0 {
        let message = "it holds no mesh; if it is a model's textures, cook the file that has its name without the T";
        return Err(input.error(ImportErrorKind::Empty, message));
    }
    let records = input.table::<records::Bone>(0, header.bones, "bones")?;
    limits::BONES.check(records.len(), &input.path)?;
    let bones = records.iter().enumerate().map(|(index, bone)| {
        let parent =
            (bone.parent != -1).then(|| input.index(bone.at, bone.parent, index, "parent bone"));
        Ok(Bone {
            name: text::stored_name(&bone.name),
            parent: parent.transpose()?,
            rest: transform(bone.values.map(Vec3::from)),
        })
    });
    let mut bones = bones.collect::<Result<Vec<_>>>()?;

    let skins = Skins::read(input, &header, context)?;
    let geometry = geometry::Reader {
        input,
        default_textures: &skins.default_textures,
        bind: model_space(&bones, |bone| bones[bone].rest),
    };
    let (meshes, body_groups) = geometry.body_parts(&header, context)?;
    let sequences = Sequences::open(input, &header, &records, context)?;
    let (jaw, controllers) = controllers(input, &header, &records)?;
    let known = sequences
        .parameters()
        .chain(controllers.iter().map(Controller::parameter));
    (context.blends).choose(known.collect(), &context.options.parameters, &input.path)?;
    let (standing, clips) = sequences.read(context)?;
    bones
        .iter_mut()
        .zip(standing.into_iter().flatten())
        .for_each(|(bone, rest)| bone.rest = rest);
    let rest = Vec::from_iter(bones.iter().map(|bone| bone.rest));
    let lacks_controllers = context.blends.add_controllers(&controllers, &rest)?;
    context.leave_out(
        "bone controllers (--parameters keeps them)",
        lacks_controllers,
    );

    let mut details = Details::new(Format::GoldSrc, VERSION);
    details.clips = sequences.known;
    details.flags = (0..32)
        .map(|bit| header.flags & 1 << bit)
        .filter(|&flag| flag != 0)
        .map(|flag| format!("{flag:#x}"))
        .collect();
    details.note("name", text::stored_name(&header.name));
    let scene = Scene {
        name: message::printable(&stem_of(&input.path)),
        space: studio::SPACE,
        meshes,
        materials: skins.materials,
        skins: skins.table,
        body_groups,
        clips,
        hitboxes: hitboxes(input, &header, bones.len())?,
        attachments: attachments(input, &header, bones.len())?,
        jaw,
        extras: Default::default(),
        bones,
    };
    Ok((scene, details))
}

fn header(input: &Input) -> Result<At<Header>> {
    let version = *input.read::<i32>(4, "the header")?;
    if version != VERSION {
        let message = format!(
            "GoldSrc MDL version {version} cannot be read, only {VERSION}; compile it again or export it as glTF"
        );
        return Err(input.error(ImportErrorKind::Unsupported, message));
    }
    input.read(0, "the header")
}

/// Reads a file that lies beside the model, if it is there.
fn companion(model: &Input, name: &str, context: &mut Context) -> Result<Option<Input>> {
    let games = &context.options.game_dirs;
    let beside = context.files.find(folder_of(&model.path), name);
    let found = beside.or_else(|| {
        [name, &format!("models/{name}")]
            .into_iter()
            .find_map(|name| context.files.find_in_games(games, name))
    });
    found.map(|path| context.load(&path)).transpose()
}

fn transform([translation, angles]: [Vec3; 2]) -> Transform {
    Transform {
        translation,
        rotation: studio::from_euler(angles),
        scale: Vec3::ONE,
    }
}

/// The mouth, and the other controllers. Each adds to one of its bone's positions or angles.
fn controllers(
    input: &Input,
    header: &Header,
    bones: &[At<records::Bone>],
) -> Result<(Option<Jaw>, Vec<Controller>)> {
    let (mut jaw, mut others) = (None, Vec::new());
    for controller in input.table::<records::Controller>(0, header.controllers, "controllers")? {
        let bone = input.index(controller.at, controller.bone, bones.len(), "bone")?;
        let axis = (0..3).find(|axis| controller.kind & 0x7FFF == TURNS_ABOUT_X << axis);
        let (Some(axis), MOUTH_CHANNEL, None) = (axis, controller.channel, jaw) else {
            let [start, end] = controller.range;
            others.push(Controller {
                channel: controller.channel,
                bone,
                // The angles apply in the order X, Y, Z, so Y's axis has turned with Z.
                axis: match axis {
                    Some(1) => glam::Quat::from_rotation_z(bones[bone].values[1][2]) * Vec3::Y,
                    _ => Vec3::AXES[controller.kind.trailing_zeros() as usize % 3],
                },
                turns: axis.is_some(),
                in_parent: axis != Some(0),
                range: [
                    start,
                    if controller.kind & WRAPS == 0 {
                        end
                    } else {
                        start + 360.0
                    },
                ],
            });
            continue;
        };
        let [closed, open] = controller.range.map(|degrees| {
            studio::from_euler(
                Vec3::from(bones[bone].values[1]) + Vec3::AXES[axis] * degrees.to_radians(),
            )
        });
        jaw = Some(Jaw {
            bone,
            open: (closed.inverse() * open).normalize(),
        });
    }
    Ok((jaw, others))
}

fn hitboxes(input: &Input, header: &Header, bones: usize) -> Result<Vec<Hitbox>> {
    let records = input.table::<records::Hitbox>(0, header.hitboxes, "hitboxes")?;
    let hitboxes = records.iter().map(|record| {
        let bone = input.index(record.at, record.bone, bones, "bone")?;
        Ok(Hitbox {
            bone,
            group: record.group.try_into().unwrap_or(0),
            min: record.min.into(),
            max: record.max.into(),
        })
    });
    hitboxes.collect()
}

/// Games know attachments by number, and most have no name.
fn attachments(input: &Input, header: &Header, bones: usize) -> Result<Vec<Attachment>> {
    let records = input.table::<records::Attachment>(0, header.attachments, "attachments")?;
    let attachments = records.iter().enumerate().map(|(index, record)| {
        let name = Some(text::stored_name(&record.name))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("attachment_{index}"));
        Ok(Attachment {
            name,
            bone: input.index(record.at, record.bone, bones, "bone")?,
            to_bone: Affine3A::from_translation(record.position.into()),
        })
    });
    attachments.collect()
}
