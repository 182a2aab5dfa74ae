//! Moves a model onto another's skeleton, so that the two can play the very same keys.
//!
//! The model takes the other's bones, with their names, order and axes, and its clips. It keeps its
//! own bone lengths, which then differ from the other's by one offset each, in every frame.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::retarget::{Retargeter, basis, match_bones};
use crate::scene::{Bone, Cells, Channel, Clip, Scene, Transform, model_space};

/// Lengths that differ by less than this share of the model's size are the same.
const NOISE: f32 = 2e-5;

/// Why `model` cannot play the clips of `owner`, if it cannot.
pub fn rig_mismatch(model: &Scene, owner: &Scene) -> Option<String> {
    if model.space.handedness != owner.space.handedness {
        return Some("one is the mirror image of the other".into());
    }
    let namesakes = match_bones(&owner.bones, &model.bones);
    let (mut missing, mut carried) = (BTreeSet::new(), BTreeSet::new());
    for mesh in &model.meshes {
        let influences = mesh.vertices.iter().flat_map(|vertex| vertex.influences);
        for influence in influences.filter(|influence| influence.weight > 0.0) {
            carried.insert((
                mesh.joints[usize::from(influence.joint)].bone,
                mesh.joints.len() == 1,
            ));
        }
    }
    let mut needed = BTreeSet::new();
    for (bone, is_rigid) in carried {
        needed.extend(
            model
                .lineage(bone)
                .filter(|&above| namesakes[above].is_some()),
        );
        // A prop's own node needs no namesake, since the bone that it hangs from can carry it.
        let mut carriers = model
            .lineage(bone)
            .take(if is_rigid { usize::MAX } else { 1 });
        if carriers.all(|carrier| namesakes[carrier].is_none()) {
            missing.insert(bone);
        }
    }
    let shared: BTreeSet<usize> = needed.iter().filter_map(|&bone| namesakes[bone]).collect();
    let is_misplaced = |&&bone: &&usize| {
        let own = model
            .lineage(bone)
            .skip(1)
            .find_map(|above| namesakes[above]);
        let others = namesakes[bone]
            .into_iter()
            .flat_map(|namesake| owner.lineage(namesake).skip(1));
        own != { others }.find(|above| shared.contains(above))
    };
    let name = |&bone: &usize| model.bones[bone].name.as_str();
    let faults = [
        ("it lacks", Vec::from_iter(missing.iter().map(name))),
        (
            "it gives other parents to",
            Vec::from_iter(needed.iter().filter(is_misplaced).map(name)),
        ),
    ];
    let faults = faults.iter().filter(|(_, bones)| !bones.is_empty());
    let faults: Vec<_> = faults
        .map(|(what, bones)| format!("{what} these bones: {}", bones.join(", ")))
        .collect();
    (!faults.is_empty()).then(|| faults.join("; and "))
}

/// Gives `model` the bones, clips and parameters of `owner`, and makes it `scale` times as large.
pub fn onto_rig_of(model: &mut Scene, owner: &Scene, scale: f32) -> Result<(), String> {
    if let Some(fault) = rig_mismatch(model, owner) {
        return Err(fault);
    }
    let namesakes = match_bones(&owner.bones, &model.bones);
    let units = scale * model.space.metres_per_unit / owner.space.metres_per_unit;
    let to_owner = Affine3A::from_mat3(basis(owner.space) * basis(model.space).transpose() * units);
    let posed = posed_like(model, owner).ok_or("the two have no bone in common")?;
    let posed: Vec<Affine3A> = posed.into_iter().map(|place| to_owner * place).collect();

    let noise = owner.rest_size() * NOISE;
    let (mut bones, mut places) = (owner.bones.clone(), Vec::<Affine3A>::new());
    for (index, bone) in bones.iter_mut().enumerate() {
        let parent = bone
            .parent
            .map_or(Affine3A::IDENTITY, |parent| places[parent]);
        let own = namesakes
            .iter()
            .position(|&namesake| namesake == Some(index));
        let wanted = own.map(|own| Vec3::from(posed[own].translation));
        let is_elsewhere =
            |at: &Vec3| at.distance(parent.transform_point3(bone.rest.translation)) > noise;
        if let Some(wanted) = wanted.filter(is_elsewhere) {
            bone.rest.translation = parent.inverse().transform_point3(wanted);
        }
        places.push(parent * solid(bone.rest).to_affine());
    }

    // Each of the model's bones, as a frame within the owner's bone that now carries it.
    let carrier = |bone: usize| {
        let carrier = model
            .lineage(bone)
            .find_map(|above| namesakes[above])
            .unwrap_or(0);
        (carrier, places[carrier].inverse() * posed[bone])
    };
    let carriers: Vec<(usize, Affine3A)> = (0..model.bones.len()).map(carrier).collect();
    move_contents(model, &carriers, to_owner);
    model.clips = owner
        .clips
        .iter()
        .map(|clip| with_lengths(clip, &owner.bones, &bones))
        .collect();
    let (extras, owners) = (&mut model.extras, &owner.extras);
    extras.parameters.clone_from(&owners.parameters);
    extras.clip_grids.clone_from(&owners.clip_grids);
    extras.grids.clone_from(&owners.grids);
    for grid in &mut extras.grids {
        if let Cells::Offsets { poses, .. } = &mut grid.cells {
            *poses = with_lengths(poses, &owner.bones, &bones);
        }
    }
    (model.bones, model.space) = (bones, owner.space);
    Ok(())
}

/// The model's bones in its own space, turned as the owner's are at rest.
fn posed_like(model: &Scene, owner: &Scene) -> Option<Vec<Affine3A>> {
    let at_rest = Clip {
        bones: owner
            .bones
            .iter()
            .map(|bone| Channel(vec![solid(bone.rest)]))
            .collect(),
        frame_count: 1,
        meshes: Vec::new(),
        ..owner.clips.first()?.clone()
    };
    let own = Retargeter::new(owner, model)?.clip(&at_rest);
    Some(model_space(&model.bones, |bone| {
        solid(own.bones[bone].frame(0))
    }))
}

/// A bone that rests at scale zero still needs a frame.
fn solid(transform: Transform) -> Transform {
    let is_solid = transform.scale.abs().min_element() > 1e-5;
    Transform {
        scale: if is_solid { transform.scale } else { Vec3::ONE },
        ..transform
    }
}

/// Moves all that hangs on the model's bones to their carriers.
fn move_contents(model: &mut Scene, carriers: &[(usize, Affine3A)], to_owner: Affine3A) {
    let from_owner = to_owner.inverse();
    for mesh in &mut model.meshes {
        for vertex in &mut mesh.vertices {
            vertex.position = to_owner.transform_point3(vertex.position);
            vertex.normal = to_owner
                .transform_vector3(vertex.normal)
                .normalize_or(Vec3::Y);
        }
        for (_, offset) in mesh.morphs.iter_mut().flat_map(|morph| &mut morph.offsets) {
            *offset = to_owner.transform_vector3(*offset);
        }
        for joint in &mut mesh.joints {
            let (bone, frame) = carriers[joint.bone];
            (joint.bone, joint.inverse_bind) = (bone, frame * joint.inverse_bind * from_owner);
        }
    }
    for hitbox in &mut model.hitboxes {
        let (bone, frame) = carriers[hitbox.bone];
        let centre = frame.transform_point3(hitbox.min.midpoint(hitbox.max));
        let half = Mat3::from(frame.matrix3).abs() * (hitbox.max - hitbox.min) / 2.0;
        (hitbox.bone, hitbox.min, hitbox.max) = (bone, centre - half, centre + half);
    }
    for attachment in &mut model.attachments {
        let (bone, frame) = carriers[attachment.bone];
        (attachment.bone, attachment.to_bone) = (bone, frame * attachment.to_bone * from_owner);
    }
    for light in &mut model.extras.lights {
        let (bone, frame) = carriers[light.bone];
        (light.bone, light.to_bone) = (bone, frame * light.to_bone * from_owner);
        light.range = (light.range).map(|range| range * to_owner.x_axis.length());
    }
    for bone in model
        .extras
        .ik_chains
        .iter_mut()
        .flat_map(|chain| &mut chain.bones)
    {
        *bone = carriers[*bone].0;
    }
    // A limb that the owner lacks has fallen onto one bone.
    (model.extras.ik_chains).retain(|chain| chain.bones.is_sorted_by(|a, b| a < b));
    if let Some(jaw) = &mut model.jaw {
        let (bone, frame) = carriers[jaw.bone];
        let turn: Quat = frame.to_scale_rotation_translation().1;
        (jaw.bone, jaw.open) = (bone, turn * jaw.open * turn.inverse());
    }
}

/// A clip of the `owners` bones for those of other lengths. It hides and morphs nothing.
fn with_lengths(clip: &Clip, owners: &[Bone], own: &[Bone]) -> Clip {
    let mut clip = clip.clone();
    clip.meshes.clear();
    for (channel, (owners, own)) in clip.bones.iter_mut().zip(owners.iter().zip(own)) {
        let offset = own.rest.translation - owners.rest.translation;
        channel
            .0
            .iter_mut()
            .for_each(|frame| frame.translation += offset);
    }
    clip
}
