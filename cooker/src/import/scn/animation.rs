//! Samples clips. A clip is the tracks of one name across all objects.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{Vec2, Vec3};

use super::object::{Keys, Track, clip_key};
use super::tree::Tree;
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::Result;
use crate::import::{keyed, limits, select};
use crate::scene::{Channel, Clip, Mesh, MeshTrack, Morph, Transform};

/// Every clip's summary, and the chosen ones. Gives the meshes the morphs that those use.
///
/// Each mesh comes with the bone whose tracks hide and morph it.
pub fn read(
    tree: &Tree,
    meshes: &mut [(Mesh, usize)],
    path: &Path,
    context: &mut Context,
) -> Result<(Vec<ClipSummary>, Vec<Clip>)> {
    let mut seen = HashSet::new();
    let names: Vec<&str> = tree
        .clip_names
        .iter()
        .copied()
        .filter(|name| seen.insert(clip_key(name)))
        .collect();
    limits::CLIPS.check(names.len(), path)?;
    let mut by_clip = HashMap::<_, Vec<&Track>>::new();
    for (&name, &track) in tree.tracks.iter().flatten() {
        by_clip.entry(name).or_default().push(track);
    }
    let mut keys = limits::Tally::new(limits::KEYS);
    let known = names.iter().map(|&name| {
        let tracks = by_clip.get(clip_key(name)).map_or(&[][..], Vec::as_slice);
        let times = tracks.iter().flat_map(|track| key_times(track));
        keys.add(times.clone().count(), path)?;
        let seconds = tracks.iter().map(|track| track.seconds).fold(0.0, f32::max);
        let mut summary = keyed::summary(name.into(), seconds, times, context.options, path)?;
        if tracks.iter().any(|track| jumps_at_first_key(track)) {
            let is_sharp = keyed::sharpen_steps(&mut summary, context.options);
            context.leave_out(keyed::BLENDED_STEPS, !is_sharp);
        }
        Ok(summary)
    });
    let mut known = known.collect::<Result<Vec<_>>>()?;
    select::name_apart(&mut known);

    let chosen = context.choose_clips(&known, tree.bones.len(), path)?;
    let chosen = Vec::from_iter(
        chosen
            .into_iter()
            .map(|index| (clip_key(names[index]), &known[index])),
    );
    for (key, summary) in &chosen {
        let tracks = by_clip.get(key).map_or(&[][..], Vec::as_slice);
        let channels: usize = tracks.iter().map(|track| 1 + track.morphs.len()).sum();
        context
            .poses
            .add(tree.bones.len() + summary.frames * channels, path)?;
        context.leave_out(
            "fading",
            tracks
                .iter()
                .flat_map(|track| &track.opacities)
                .any(|(_, opacity)| (0.01..0.99).contains(opacity)),
        );
    }

    let mut clips: Vec<_> = chosen
        .iter()
        .map(|(key, summary)| bone_clip(tree, key, summary))
        .collect();
    for (index, (mesh, bone)) in meshes.iter_mut().enumerate() {
        let tracks = Vec::from_iter(
            chosen
                .iter()
                .map(|(key, _)| tree.tracks[*bone].get(key).copied()),
        );
        let morphs = gather_morphs(mesh, &chosen, &tracks, path, context)?;
        for (((clip, (_, summary)), track), morphs) in
            clips.iter_mut().zip(&chosen).zip(tracks).zip(morphs)
        {
            let Some(track) = track else { continue };
            let times = keyed::frame_times(summary);
            let visible = visibility(&track.opacities, &times);
            let uv_offset = uv_offsets(mesh, track, &times, context);
            if visible.0 != [true] || uv_offset.is_some() || morphs.iter().any(Option::is_some) {
                context.poses.add(mesh.morphs.len(), path)?;
                clip.meshes.push(MeshTrack {
                    mesh: index,
                    visible,
                    uv_offset,
                    morph_weights: morph_weights(track, &morphs, mesh.morphs.len(), &times),
                });
            }
        }
    }
    Ok((known, clips))
}

fn key_times(track: &Track) -> impl Iterator<Item = f32> + Clone {
    fn times<T>(keys: &Keys<T>) -> impl Iterator<Item = f32> + Clone {
        keys.iter().map(|&(time, _)| time)
    }
    times(&track.translations)
        .chain(times(&track.rotations))
        .chain(times(&track.scales))
        .chain(times(&track.morphs))
}

fn bone_clip(tree: &Tree, key: &str, summary: &ClipSummary) -> Clip {
    let times = keyed::frame_times(summary);
    let bones = tree.bones.iter().zip(&tree.tracks).map(|(bone, tracks)| {
        let Some((track, defaults)) = tracks
            .get(key)
            .and_then(|track| Some((track, track.defaults?)))
        else {
            return Channel(vec![bone.rest]);
        };
        Channel::from_frames(times.iter().map(|&time| {
            Transform {
                translation: sample_from_first_key(&track.translations, time, Vec3::lerp)
                    .unwrap_or(defaults.translation),
                rotation: sample_from_first_key(&track.rotations, time, |from, to, t| {
                    from.slerp(to, t).normalize()
                })
                .unwrap_or(defaults.rotation),
                scale: sample_from_first_key(&track.scales, time, Vec3::lerp)
                    .unwrap_or(defaults.scale),
            }
        }))
    });
    keyed::clip(summary, bones.collect(), Vec::new())
}

fn sample<T: Copy + PartialEq>(keys: &Keys<T>, time: f32, blend: fn(T, T, f32) -> T) -> Option<T> {
    let (first, second, t) = (!keys.is_empty()).then(|| keyed::between(keys, |key| key.0, time))?;
    let (from, to) = (keys[first].1, keys[second].1);
    Some(if from == to { from } else { blend(from, to, t) })
}

/// `None` before the first key, where the track's default holds.
fn sample_from_first_key<T: Copy + PartialEq>(
    keys: &Keys<T>,
    time: f32,
    blend: fn(T, T, f32) -> T,
) -> Option<T> {
    sample(keys, time, blend).filter(|_| time + 1e-5 >= keys[0].0)
}

fn jumps_at_first_key(track: &Track) -> bool {
    fn late<T: Copy>(keys: &Keys<T>) -> Option<T> {
        keys.first().filter(|key| key.0 > 0.0).map(|key| key.1)
    }
    track.defaults.is_some_and(|default| {
        late(&track.translations).is_some_and(|first| first.distance(default.translation) > 1.0)
            || late(&track.rotations)
                .is_some_and(|first| first.angle_between(default.rotation) > 0.1)
            || late(&track.scales).is_some_and(|first| first.distance(default.scale) > 0.1)
    })
}

/// A fade becomes a cut where it is half done.
fn visibility(opacities: &Keys<f32>, times: &[f32]) -> Channel<bool> {
    let peak = opacities
        .iter()
        .map(|&(_, opacity)| opacity)
        .fold(0.0, f32::max)
        .min(1.0);
    let shown = |time| {
        sample(opacities, time, |from, to, t| from + (to - from) * t)
            .is_none_or(|opacity| opacity > peak / 2.0)
    };
    Channel::from_frames(times.iter().map(|&time| shown(time)))
}

/// How far the keys slide a mesh's UVs as a whole, if they do and that is wanted.
fn uv_offsets(
    mesh: &Mesh,
    track: &Track,
    times: &[f32],
    context: &mut Context,
) -> Option<Channel<Vec2>> {
    let mut keys = Keys::new();
    for ((time, _), uvs) in track
        .morphs
        .iter()
        .zip(&track.uvs)
        .filter(|(_, uvs)| !uvs.is_empty())
    {
        let moves = uvs
            .iter()
            .map(|&(vertex, uv)| Vec2::from(uv) - mesh.vertices[vertex as usize].uv);
        let mean = moves.clone().sum::<Vec2>() / uvs.len() as f32;
        let is_even = moves.clone().all(|own| own.distance(mean) < 0.02);
        context.leave_out("UV keys that turn or stretch a texture", !is_even);
        keys.extend((is_even && mean.is_finite()).then_some((*time, mean)));
    }
    keys.iter().find(|(_, offset)| offset.length() > 1e-3)?;
    let is_wanted = context.options.moving_textures;
    context.leave_out("UV keys (--moving-textures keeps them)", !is_wanted);
    let at = |&time| sample(&keys, time, Vec2::lerp).unwrap_or_default();
    is_wanted.then(|| Channel::from_frames(times.iter().map(at)))
}

/// Makes a morph of each distinct key. Returns, for each track and each of its keys, that morph,
/// or `None` for a key that moves nothing.
fn gather_morphs(
    mesh: &mut Mesh,
    clips: &[(&str, &ClipSummary)],
    tracks: &[Option<&Track>],
    path: &Path,
    context: &mut Context,
) -> Result<Vec<Vec<Option<usize>>>> {
    let mut known = HashMap::new();
    let mut all = Vec::new();
    for ((name, _), track) in clips.iter().zip(tracks) {
        let mut morphs = Vec::new();
        for (key, (_, positions)) in track.iter().flat_map(|track| &track.morphs).enumerate() {
            context.morph_offsets.add(positions.len(), path)?;
            let offsets = positions.iter().map(|&(vertex, position)| {
                (vertex, position - mesh.vertices[vertex as usize].position)
            });
            let mut offsets: Vec<_> = offsets
                .filter(|&(_, offset)| offset != Vec3::ZERO)
                .collect();
            offsets.sort_by_key(|&(vertex, _)| vertex);
            offsets.dedup_by_key(|&mut (vertex, _)| vertex);
            let bits = Vec::from_iter(
                offsets
                    .iter()
                    .map(|&(vertex, offset)| (vertex, offset.to_array().map(f32::to_bits))),
            );
            morphs.push((!offsets.is_empty()).then(|| {
                *known.entry(bits).or_insert_with(|| {
                    mesh.morphs.push(Morph {
                        name: format!("{name}_{key}"),
                        offsets,
                    });
                    mesh.morphs.len() - 1
                })
            }));
        }
        all.push(morphs);
    }
    Ok(all)
}

/// Between two keys, the morph of the first gives way to that of the second.
fn morph_weights(
    track: &Track,
    morph_of_key: &[Option<usize>],
    morphs: usize,
    times: &[f32],
) -> Vec<Channel<f32>> {
    let mut weights = vec![vec![0.0]; morphs];
    for (frame, &time) in times
        .iter()
        .enumerate()
        .filter(|_| !track.morphs.is_empty())
    {
        let (first, second, t) = keyed::between(&track.morphs, |key| key.0, time);
        for (key, weight) in [(first, 1.0 - t), (second, t)] {
            if let Some(morph) = morph_of_key[key] {
                weights[morph].resize(times.len(), 0.0);
                weights[morph][frame] += weight;
            }
        }
    }
    weights.into_iter().map(Channel::from_frames).collect()
}
