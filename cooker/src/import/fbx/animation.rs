//! Samples takes. The library evaluates pivots, rotation orders, layers and tangents.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::convert;
use super::mesh::blend_channels;
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::{ImportError, ImportErrorKind, Result};
use crate::import::{catalogue, keyed, limits, select};
use crate::scene::{Bone, Channel, Clip, MeshTrack};
use crate::text;

/// Every take's summary, and the chosen ones as clips. `mesh_nodes` has each mesh's node.
pub fn read(
    file: &ufbx::Scene,
    bones: &[Bone],
    mesh_nodes: &[&ufbx::Node],
    path: &Path,
    context: &mut Context,
) -> Result<(Vec<ClipSummary>, Vec<Clip>)> {
    limits::CLIPS.check(file.anim_stacks.len(), path)?;
    let mut keys = limits::Tally::new(limits::KEYS);
    let (mut takes, mut known) = (Vec::new(), Vec::new());
    for take in &file.anim_stacks {
        // Counted first, because any number of takes may share their curves.
        properties(take).try_for_each(|_| keys.add(1, path))?;
        curves(take).try_for_each(|curve| keys.add(curve.keyframes.len(), path))?;
        // Mixamo and Maya add an empty take to every file.
        let Some(times) = times(take) else { continue };
        known.push(summary(
            take,
            &times,
            file.settings.frames_per_second,
            path,
            context,
        )?);
        takes.push((take, times.start));
    }
    select::name_apart(&mut known);

    let mut clips = Vec::new();
    for index in context.choose_clips(&known, bones.len(), path)? {
        let (take, start) = takes[index];
        let times = Vec::from_iter(
            keyed::frame_times(&known[index])
                .into_iter()
                .map(|time| start + f64::from(time)),
        );
        let animated: HashSet<u32> = properties(take)
            .map(|property| property.element.element_id)
            .collect();
        let is_about_looks = |property: &ufbx::AnimProp| {
            matches!(
                property.element.type_,
                ufbx::ElementType::Material | ufbx::ElementType::Texture
            )
        };
        context.leave_out("animated materials", properties(take).any(is_about_looks));

        let mut channels = Vec::new();
        for (node, bone) in file.nodes.iter().zip(bones) {
            // A node that does not inherit scale depends on its parent's keys, as does a scale helper.
            let lineage = std::iter::successors(Some(&**node), |node| node.parent.as_deref());
            let moves = lineage
                .take(3)
                .any(|node| animated.contains(&node.element.element_id));
            context
                .poses
                .add(if moves { times.len() } else { 1 }, path)?;
            channels.push(match moves {
                true => Channel::from_frames(times.iter().map(|&time| {
                    convert::transform(&ufbx::evaluate_transform(&take.anim, node, time))
                })),
                false => Channel(vec![bone.rest]),
            });
        }
        let mut meshes = Vec::new();
        for (mesh, node) in mesh_nodes.iter().enumerate() {
            let shapes: usize = node
                .mesh
                .iter()
                .flat_map(|mesh| blend_channels(mesh))
                .map(|channel| channel.keyframes.len())
                .sum();
            let is_shape_animated = node
                .mesh
                .iter()
                .flat_map(|mesh| blend_channels(mesh))
                .any(|channel| animated.contains(&channel.element.element_id));
            if is_shape_animated || !node.visible || animated.contains(&node.element.element_id) {
                context.poses.add(times.len() * (1 + shapes), path)?;
                let track = mesh_track(mesh, node, &take.anim, &times);
                meshes.extend((is_shape_animated || track.visible.0 != [true]).then_some(track));
            }
        }
        clips.push(keyed::clip(&known[index], channels, meshes));
    }
    Ok((known, clips))
}

fn properties(take: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::AnimProp> {
    take.layers.iter().flat_map(|layer| &layer.anim_props)
}

fn curves(take: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::AnimCurve> {
    properties(take)
        .flat_map(|property| property.anim_value.curves.iter().flatten())
        .map(|curve| &**curve)
}

/// In seconds: the take's own span, or else that of its keys. `None` if it has no keys.
fn times(take: &ufbx::AnimStack) -> Option<Range<f64>> {
    let keys = || {
        curves(take)
            .flat_map(|curve| &curve.keyframes)
            .map(|key| key.time)
    };
    let of_keys = keys().reduce(f64::min)?..keys().reduce(f64::max)?;
    Some(if take.time_end > take.time_begin {
        take.time_begin..take.time_end
    } else {
        of_keys
    })
}

fn summary(
    take: &ufbx::AnimStack,
    times: &Range<f64>,
    rate: f64,
    path: &Path,
    context: &mut Context,
) -> Result<ClipSummary> {
    // Blender names a take `Armature|Walk`, and Mixamo names every one `mixamo.com`.
    let stored = text::name(&take.element.name);
    let name = stored
        .rsplit('|')
        .next()
        .filter(|name| !catalogue::is_meaningless(name));
    let name = name.or_else(|| {
        stored
            .rsplit('|')
            .find(|name| !catalogue::is_meaningless(name))
    });
    let name = name.map_or_else(|| catalogue::name_from_file(path), str::to_owned);

    let seconds = (times.end - times.start) as f32;
    if !(0.0..limits::MAGNITUDE).contains(&seconds) {
        return Err(ImportError::new(
            ImportErrorKind::Damaged,
            path,
            format!("the take \"{stored}\" has no sensible length; export the model again"),
        ));
    }
    // The file's own frames, if the take is short enough for them to be looked for.
    let frames = (0..=limits::FRAMES.most)
        .map(|frame| (frame as f64 / rate) as f32)
        .take_while(|&time| time < seconds.min(61.0) - 1e-3);
    let mut summary = keyed::summary(name, seconds, frames, context.options, path)?;
    summary
        .notes
        .extend((summary.name != stored).then(|| format!("take \"{stored}\"")));

    let frame_seconds = f64::from(seconds) / (summary.frames.max(2) - 1) as f64;
    let is_step = |pair: &[ufbx::Keyframe]| {
        matches!(
            pair[0].interpolation,
            ufbx::Interpolation::ConstantPrev | ufbx::Interpolation::ConstantNext
        ) && (pair[0].value - pair[1].value).abs() > 1e-3
            && pair[1].time - pair[0].time > 1.5 * frame_seconds
    };
    let moving = properties(take).filter(|property| &*property.prop_name != "Visibility");
    if moving
        .flat_map(|property| property.anim_value.curves.iter().flatten())
        .any(|curve| curve.keyframes.windows(2).any(is_step))
    {
        let is_sharp = keyed::sharpen_steps(&mut summary, context.options);
        context.leave_out(keyed::BLENDED_STEPS, !is_sharp);
    }
    Ok(summary)
}

fn mesh_track(mesh: usize, node: &ufbx::Node, take: &ufbx::Anim, times: &[f64]) -> MeshTrack {
    let is_visible = |&time: &f64| {
        let property = ufbx::evaluate_prop_flags(take, &node.element, "Visibility", time + 1e-5, 0);
        property.value_vec4.x >= 0.5 || property.flags.has_any(ufbx::PropFlags::NOT_FOUND)
    };
    let mut morph_weights = Vec::new();
    for channel in node.mesh.iter().flat_map(|mesh| blend_channels(mesh)) {
        let frames = Vec::from_iter(times.iter().map(|&time| {
            convert::shape_weights(channel, ufbx::evaluate_blend_weight(take, channel, time))
        }));
        // The weights at rest are already in the positions.
        for (shape, at_rest) in convert::shape_weights(channel, channel.weight)
            .into_iter()
            .enumerate()
        {
            morph_weights.push(Channel::from_frames(
                frames.iter().map(|weights| weights[shape] - at_rest),
            ));
        }
    }
    MeshTrack {
        uv_offset: None,
        mesh,
        visible: Channel::from_frames(times.iter().map(is_visible)),
        morph_weights,
    }
}
