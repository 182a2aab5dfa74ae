//! The .mdl file.

use glam::{Affine3A, Mat4};

use super::animation::Encoder;
use super::{Model, Sequence};
use crate::bytes::Bytes;
use crate::model_space;

/// The .mdl, and the .ani that goes with it.
pub fn write(model: &Model) -> (Vec<u8>, Vec<u8>) {
    let mut file = Bytes::default();
    file.record(408);
    file.set(0, *b"IDST");
    file.set(4, model.storage.version);
    file.set(8, model.checksum());
    file.set(152, model.flags);
    let name = format!("{}.mdl", model.name);
    file.set_bytes(12, &name.as_bytes()[..name.len().min(63)]);
    let second = file.point(0, 400).record(256);
    if name.len() > 63 {
        file.point(second, 20).text(&name);
    }

    let encoder = Encoder::new(model);
    bones(&mut file, model, &encoder);
    hitboxes_and_attachments(&mut file, model);
    let ani = encoder.write(&mut file);
    for (at, sequence) in file.table(0, 188, &model.sequences, 212) {
        self::sequence(&mut file, at, sequence, model);
    }
    for (at, (name, range)) in file.table(0, 300, &model.pose_parameters, 20) {
        file.point(at, 0).text(name).set(at + 8, *range);
    }
    for (at, path) in file.table(0, 336, &model.includes, 8) {
        file.point(at, 4).text(path);
    }
    for (at, (name, bones)) in file.table(0, 284, &model.ik_chains, 16) {
        file.point(at, 0).text(name);
        for (link, &bone) in file.table(at, 8, bones, 28) {
            file.int(link, bone);
        }
    }
    for (at, &(bone, degrees)) in file.table(0, 164, model.controller.as_slice(), 56) {
        const TURNS_ABOUT_Y: u32 = 0x10;
        file.set(at, [bone as u32, TURNS_ABOUT_Y, 0, degrees.to_bits()]);
    }
    model.face.write_rules(&mut file);
    body_parts(&mut file, model);
    materials(&mut file, model);
    file.int(76, file.end());
    (file.0, ani)
}

fn rows(transform: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row).to_array())
}

fn bones(file: &mut Bytes, model: &Model, encoder: &Encoder) {
    const USED_BY_ANYTHING: u32 = 0x7_FF00;
    let placed = model_space(&model.bones, |bone| model.bones[bone].bind);
    for (index, (at, bone)) in file
        .table(0, 156, &model.bones, 216)
        .into_iter()
        .enumerate()
    {
        file.point(at, 0).text(&bone.name);
        file.set(at + 4, bone.parent.map_or(-1, |parent| parent as i32));
        file.set(at + 8, [-1_i32; 6]);
        file.set(at + 32, bone.bind.position.to_array());
        file.set(at + 44, bone.bind.rotation.to_array());
        file.set(at + 60, bone.bind.euler().to_array());
        file.set(at + 72, [encoder.position_scale; 3]);
        file.set(at + 84, [Encoder::ANGLE_SCALE; 3]);
        file.set(at + 96, rows(placed[index].inverse()));
        file.set(at + 160, USED_BY_ANYTHING);
    }
}

fn hitboxes_and_attachments(file: &mut Bytes, model: &Model) {
    for (set, name) in file.table(0, 172, &["default"], 12) {
        file.point(set, 0).text(name);
        for (at, hitbox) in file.table(set, 4, &model.hitboxes, 68) {
            hitbox.write(file, at);
        }
    }
    for (at, attachment) in file.table(0, 240, &model.attachments, 92) {
        file.point(at, 0)
            .text(&attachment.name)
            .int(at + 8, attachment.bone);
        file.set(
            at + 12,
            rows(Affine3A::from_rotation_translation(
                attachment.pose.rotation,
                attachment.pose.position,
            )),
        );
    }
}

fn sequence(file: &mut Bytes, at: usize, sequence: &Sequence, model: &Model) {
    const NAMED: u32 = 0x400;
    file.set(at, -(at as i32));
    file.point(at, 4)
        .text(&sequence.name)
        .point(at, 8)
        .text(&sequence.activity);
    file.set(at + 12, sequence.flags);
    file.set(at + 16, -1_i32);
    for (event, (cycle, name, options)) in file.table(at, 24, &sequence.events, 80) {
        file.set(event, *cycle);
        match name.parse::<i32>() {
            Ok(number) => file.set(event + 4, number),
            Err(_) => file.point(event, 76).text(name).set(event + 8, NAMED),
        }
        file.set_bytes(event + 12, options.as_bytes());
    }

    let cells = sequence.grid.concat();
    file.point(at, 60)
        .extend::<i16>(&cells)
        .int(at + 56, cells.len());
    for (axis, len) in [
        sequence.grid.first().map_or(0, Vec::len),
        sequence.grid.len(),
    ]
    .into_iter()
    .enumerate()
    {
        let field = at + axis * 4;
        let range = model
            .pose_parameters
            .get(sequence.parameter + axis)
            .filter(|_| len > 1)
            .map(|(_, range)| *range);
        file.int(field + 68, len);
        file.set(
            field + 76,
            range.map_or(-1, |_| (sequence.parameter + axis) as i32),
        );
        file.set(field + 84, range.unwrap_or_default()[0]);
        file.set(field + 92, range.unwrap_or_default()[1]);
    }

    for (layer, (target, ramp)) in file.table(at, 148, &sequence.layers, 24) {
        file.set(layer, *target);
        file.set(layer + 8, *ramp);
        file.set(
            layer + 4,
            if sequence.flags & super::LOCAL == 0 {
                0
            } else {
                0x1000_u32
            },
        );
    }
    file.point(at, 156);
    for bone in 0..model.bones.len() {
        file.push(sequence.bone_weights.get(bone).copied().unwrap_or(1.0));
    }
}

fn body_parts(file: &mut Bytes, model: &Model) {
    let (mut base, mut first_vertex) = (1, 0);
    for (at, part) in file.table(0, 232, &model.body_parts, 16) {
        file.point(at, 0)
            .text(&part.name)
            .set(at + 4, [part.options.len() as u32, base]);
        base *= part.options.len() as u32;
        file.point(at, 12);
        let options: Vec<_> = part
            .options
            .iter()
            .map(|option| (file.record(148), option))
            .collect();
        for (at, option) in options {
            file.set_bytes(at, option.name.as_bytes());
            let mut count = 0;
            for (at, mesh) in file.table(at, 72, &option.meshes, 116) {
                file.int(at, mesh.material_index);
                file.set(at + 8, [mesh.vertices.len() as u32, count as u32]);
                file.set(at + 52, [mesh.vertices.len() as u32; 8]);
                if first_vertex + count == 0 {
                    model.face.write_shapes(file, at);
                }
                count += mesh.vertices.len();
            }
            file.set(at + 80, [count as u32, first_vertex as u32 * 48]);
            first_vertex += count;
        }
    }
}

fn materials(file: &mut Bytes, model: &Model) {
    for (at, name) in file.table(0, 204, &model.materials, 64) {
        file.point(at, 0).text(name);
    }
    for (at, folder) in file.table(0, 212, &[&model.material_folder], 4) {
        file.point(0, at).text(folder);
    }
    file.int(220, model.skins.first().map_or(0, Vec::len));
    file.int(224, model.skins.len());
    file.point(0, 228).extend::<i16>(&model.skins.concat());
}
