//! Draws the source with a depth buffer, and a map of its distance from the cooked model.

use glam::{UVec2, Vec2, Vec3, Vec3A};
use hmd8::{ClipId, Model};
use image::{Rgb, RgbImage};

use super::framing::{Framing, Shot};
use super::{PreviewError, PreviewOptions, Shading, text};
use crate::fit::{
    Bvh, Corners, Facet, MaterialSampler, Moment, PreparedScene, mix, posed_model, posed_source,
};
use crate::gpu::raster;
use crate::message::not_found;
use crate::scene::Alpha;

/// The error that the map's hottest colour stands for, in percent of the model's size.
const HOTTEST: f32 = 2.0;
const HEAT: [Vec3; 5] = [
    Vec3::new(40.0, 70.0, 190.0),
    Vec3::new(40.0, 190.0, 170.0),
    Vec3::new(235.0, 220.0, 60.0),
    Vec3::new(240.0, 130.0, 30.0),
    Vec3::new(225.0, 30.0, 30.0),
];

/// Each pixel is the mean of four samples.
const SAMPLES: u32 = 2;

struct Fragment {
    depth: f32,
    /// In the model's frame.
    point: Vec3A,
    light: f32,
}

/// The source, and the error map.
pub fn draw(
    prepared: &PreparedScene,
    model: &Model,
    shot: &Shot,
    options: &PreviewOptions,
) -> Result<[RgbImage; 2], PreviewError> {
    let clip = source_clip(prepared, model, shot.clip)?;
    let (framing, body) = (shot.framing, usize::from(options.body));
    let skin = &prepared.scene.skins[usize::from(options.skin).min(prepared.scene.skins.len() - 1)];
    let material = |facet: &Facet| &prepared.scene.materials[skin[facet.material_index]];
    let is_translucent =
        |facet: &Facet| matches!(material(facet).alpha, Alpha::Blend | Alpha::Additive);
    let to_world = shot.to_world();
    let project = |corners: &Corners| {
        corners.map(|corner| framing.project(to_world.transform_point3a(corner)))
    };

    // What blends is drawn after what does not, from the back.
    let mut facets = posed_source(
        prepared,
        Moment {
            clip,
            phase: shot.phase,
        },
        body,
    );
    let order = |(facet, corners): &(&Facet, Corners)| {
        if is_translucent(facet) {
            -project(corners)[0].1
        } else {
            f32::MIN
        }
    };
    facets.sort_by(|a, b| order(a).total_cmp(&order(b)));

    let (mut source, mut map) = (framing.blank(), framing.blank());
    let size = UVec2::from(source.dimensions()) * SAMPLES;
    let mut colours =
        vec![Vec3::from(source[(0, 0)].0.map(f32::from)); size.element_product() as usize];
    let mut nearest: Vec<Option<Fragment>> = colours.iter().map(|_| None).collect();
    let pose = prepared.rig.pose(
        &prepared.scene.clips[clip],
        f32::from(shot.phase.0) / f32::from(u16::MAX),
    );
    for (facet, corners) in &facets {
        let projected = project(corners);
        let places = projected.map(|(place, _)| (place - 0.25) * SAMPLES as f32);
        let facing = (places[1] - places[0])
            .perp_dot(places[2] - places[0])
            .signum();
        if facing < 0.0 && !prepared.layers[facet.layer].two_sided {
            continue;
        }
        let normals = [0, 1, 2].map(|corner| {
            let posed = prepared.surface.points[facet.points[corner]].turned(
                facet.normals[corner],
                &pose,
                &prepared.rig,
            );
            to_world.transform_vector3a(posed).normalize_or_zero() * facing
        });
        let material = material(facet);
        raster::fill(places, size, |at, weights| {
            let index = (at.y * size.x + at.x) as usize;
            let depth = mix(projected.map(|(_, depth)| depth), weights);
            let paint = MaterialSampler(material).around(
                mix(facet.uv, weights),
                Vec2::ZERO,
                mix(facet.colours, weights),
            );
            if paint.w <= 0.0
                || nearest[index]
                    .as_ref()
                    .is_some_and(|nearest| nearest.depth < depth)
            {
                return;
            }
            let light = Framing::light(mix(normals, weights).normalize_or_zero());
            let is_lit = !material.unlit && options.shading != Shading::Unlit;
            let colour = (paint.truncate() / paint.w).map(MaterialSampler::encode)
                * 255.0
                * if is_lit { light } else { 1.0 };
            let covered = if material.alpha == Alpha::Additive {
                0.0
            } else {
                paint.w
            };
            colours[index] = colours[index] * (1.0 - covered) + colour * paint.w;
            nearest[index] = Some(Fragment {
                depth,
                point: mix(*corners, weights),
                light,
            });
        });
    }

    let result = Bvh::new(posed_model(
        model,
        Moment {
            clip: shot.clip,
            phase: shot.phase,
        },
        body,
    ));
    let to_pixel = |colour: Vec3| Rgb(colour.to_array().map(|channel| channel.round() as u8));
    for ((x, y, pixel), mapped) in source.enumerate_pixels_mut().zip(map.pixels_mut()) {
        let first = ((y * size.x + x) * SAMPLES) as usize;
        let samples = [0, 1, size.x, size.x + 1].map(|offset| colours[first + offset as usize]);
        *pixel = to_pixel(samples.iter().sum::<Vec3>() / 4.0);
        if let Some(fragment) = &nearest[first] {
            let distance = result
                .nearest(fragment.point, f32::MAX, |_| true)
                .map_or(f32::MAX, |hit| hit.distance);
            *mapped = to_pixel(
                heat(distance / prepared.size * 100.0 / HOTTEST) * fragment.light.min(1.0),
            );
        }
    }
    let (width, height) = map.dimensions();
    for (x, y) in (0..width * 3).map(|at| (at % width, height - 1 - at / width)) {
        map.put_pixel(x, y, to_pixel(heat(x as f32 / width as f32)));
    }
    text::write(&mut source, "source");
    text::write(&mut map, &format!("error, 0 to {HOTTEST}%"));
    Ok([source, map])
}

fn heat(share: f32) -> Vec3 {
    let at = (share * (HEAT.len() - 1) as f32).min(HEAT.len() as f32 - 1.001);
    HEAT[at as usize].lerp(HEAT[at as usize + 1], at.fract())
}

/// By name, or for a plain file, which has none, by number.
fn source_clip(
    prepared: &PreparedScene,
    model: &Model,
    clip: usize,
) -> Result<usize, PreviewError> {
    let names = prepared.scene.clips.iter().map(|clip| clip.name.as_str());
    let name = model.clip_name(ClipId::from(clip));
    let at_same_place = names
        .clone()
        .nth(clip)
        .is_some_and(|known| name.is_none_or(|name| name == known));
    let found = if at_same_place {
        Some(clip)
    } else {
        names.clone().position(|known| Some(known) == name)
    };
    found.ok_or_else(|| {
        let missing = not_found("clip", &super::clip_name(model, clip), names);
        PreviewError::BadOption(format!("in the source {missing}"))
    })
}
