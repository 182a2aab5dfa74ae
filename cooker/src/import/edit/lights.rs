//! Brings a scene's lights to one scale, and bakes them into its vertex colours.

use std::path::Path;

use glam::{Affine3A, Vec3};

use crate::import::context::Context;
use crate::import::error::{ImportError, Result};
use crate::import::limits::MAGNITUDE;
use crate::scene::{Light, LightKind, Scene};

/// More would take long to bake, and longer for a game to look through.
const MOST: usize = 256;
/// What stands in for bounced light in a scene with no ambient light of its own.
const AMBIENT: f32 = 0.08;
/// The brightest light that has no range reaches this share of the scene's size.
const REACH: f32 = 0.75;
/// A spot light fades over this share of its cone.
const SOFT_EDGE: f32 = 0.25;

pub fn apply(scene: &mut Scene, context: &mut Context, path: &Path) -> Result<()> {
    settle(scene, context);
    scene.extras.vertex_colours = context.options.vertex_colours;
    if !context.options.bake_lights {
        return Ok(());
    } else if scene.extras.lights.is_empty() {
        return Err(ImportError::bad_option(
            path,
            "--bake-lights: the scene has no lights; Blender exports them only with Punctual Lights ticked",
        ));
    }
    let rest = scene.rest_pose();
    let placed = |light: &Light| (light.clone(), rest[light.bone] * light.to_bone);
    let lights = Vec::from_iter(scene.extras.lights.iter().map(placed));
    for mesh in &mut scene.meshes {
        let mut is_lit = vec![false; mesh.vertices.len()];
        for triangle in &mesh.triangles {
            let material = &scene.materials[scene.skins[0][triangle.material_index]];
            triangle
                .corners
                .iter()
                .for_each(|&corner| is_lit[corner as usize] |= !material.unlit);
        }
        for (vertex, _) in mesh
            .vertices
            .iter_mut()
            .zip(is_lit)
            .filter(|&(_, is_lit)| is_lit)
        {
            let joint = mesh.joints[usize::from(vertex.influences[0].joint)];
            let place = rest[joint.bone] * joint.inverse_bind;
            let normal = (place.matrix3.inverse().transpose() * vertex.normal).normalize_or_zero();
            let point = place.transform_point3(vertex.position);
            let light: Vec3 = lights
                .iter()
                .map(|(light, frame)| cast(light, frame, point, normal))
                .sum();
            vertex.colour *= light.min(Vec3::ONE).extend(1.0);
        }
    }
    // Light that is painted into the textures must not be shaded again. Stored colours take the place
    // of the game's lights, and so apply only to what is lit.
    for material in &mut scene.materials {
        material.unlit |= !context.options.vertex_colours;
    }
    Ok(())
}

/// Gives each light a colour up to 1 and a range. Files agree on no unit of intensity, so each light
/// is measured against the brightest of its kind.
fn settle(scene: &mut Scene, context: &mut Context) {
    let is_sound = |light: &Light| {
        let numbers = light
            .to_bone
            .to_cols_array()
            .into_iter()
            .chain(light.colour.to_array());
        numbers
            .chain([light.intensity, light.cone])
            .all(|number| number.abs() <= MAGNITUDE)
    };
    scene.extras.lights.retain(|light| {
        is_sound(light) && light.intensity > 0.0 && light.colour.max_element() > 0.0
    });
    if scene.extras.lights.is_empty() {
        return;
    }
    let size = scene.rest_size();
    let lights = &mut scene.extras.lights;
    context.leave_out(
        &format!("lights after the first {MOST}"),
        lights.len() > MOST,
    );
    lights.truncate(MOST);
    let has_place = |light: &Light| matches!(light.kind, LightKind::Point | LightKind::Spot);
    let brightest = [false, true].map(|placed| {
        let kin = lights.iter().filter(|light| has_place(light) == placed);
        kin.map(|light| light.intensity).fold(0.0, f32::max)
    });
    for light in lights.iter_mut() {
        let share = light.intensity / brightest[usize::from(has_place(light))];
        light.colour = light.colour.clamp(Vec3::ZERO, Vec3::ONE);
        match light
            .range
            .filter(|range| (1e-6..MAGNITUDE).contains(range))
        {
            None if has_place(light) => light.range = Some(size * REACH * share.sqrt()),
            range => (light.colour, light.range) = (light.colour * share, range),
        }
    }
    if lights.iter().all(|light| light.kind != LightKind::Ambient) {
        lights.push(Light {
            kind: LightKind::Ambient,
            colour: Vec3::splat(AMBIENT),
            ..lights[0].clone()
        });
    }
}

/// What a light gives a surface. It fades with distance as the runtime's point lights do, which is in
/// sRGB. Nothing casts a shadow.
fn cast(light: &Light, frame: &Affine3A, point: Vec3, normal: Vec3) -> Vec3 {
    let (axis, offset) = (
        Vec3::from(frame.z_axis).normalize_or_zero(),
        point - Vec3::from(frame.translation),
    );
    let fall = (1.0 - offset.length_squared() / light.range.unwrap_or(0.0).powi(2))
        .max(0.0)
        .powf(2.2);
    let facing = |towards: Vec3| (-normal.dot(towards.normalize_or_zero())).max(0.0);
    let within = || ((1.0 - axis.angle_between(offset) / light.cone) / SOFT_EDGE).clamp(0.0, 1.0);
    let strength = match light.kind {
        LightKind::Ambient => 1.0,
        LightKind::Directional => facing(axis),
        LightKind::Point => facing(offset) * fall,
        LightKind::Spot => facing(offset) * fall * within(),
    };
    light.colour * strength.max(0.0)
}
