//! Makes the chosen clips from the stored ones: cuts, combines and names them, and adds events.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use glam::Quat;

use super::root_motion;
use crate::import::catalogue::{Catalogue, ClipSource};
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::{ImportError, Result};
use crate::import::options::parsed;
use crate::import::syntax::AddedEvent;
use crate::import::{anatomy, keyed, select};
use crate::scene::{
    Channel, Clip, Event, Handedness, MeshTrack, RootMotion, Scene, Space, Transform,
};

/// Fills `scene.clips`. `stored` has every clip that the catalogue needs, on the scene's skeleton.
pub fn assemble(
    scene: &mut Scene,
    catalogue: &Catalogue,
    mut stored: BTreeMap<ClipSource, Clip>,
    context: &mut Context,
    path: &Path,
) -> Result<()> {
    let Catalogue {
        summaries,
        entries,
        chosen,
        ..
    } = catalogue;
    let options = context.options;
    let is_shared = entries
        .iter()
        .any(|entry| entry.window.is_some() || entry.upper_body.is_some());
    let mut piece = |index: usize| {
        let (entry, summary) = (&entries[index], &summaries[index]);
        let clip = match &entry.window {
            Some(window) => cut(&stored[&entry.source], window, summary, scene.space),
            None if is_shared => stored[&entry.source].clone(),
            None => stored
                .remove(&entry.source)
                .expect("each chosen clip is decoded"),
        };
        let mut clip = Clip {
            name: summary.name.clone(),
            ..clip
        };
        clip.looping = summary
            .looping
            .unwrap_or_else(|| keyed::seems_to_loop(&clip.name, &clip.bones));
        clip
    };
    let (mut clips, mut steered) = (Vec::new(), Vec::new());
    let blends = std::mem::take(&mut context.blends);
    for &index in chosen {
        let (mut clip, entry) = (piece(index), &entries[index]);
        let own = (blends.clips.get(&entry.source.index)).filter(|_| entry.source.file == 0);
        let mut own = own.cloned().unwrap_or_default();
        for (cell, window) in own.cells.iter_mut().zip(entry.window.iter().cycle()) {
            let seconds = cell.seconds * (window.end - window.start);
            *cell = cut(
                cell,
                window,
                &ClipSummary {
                    seconds,
                    ..summaries[index].clone()
                },
                scene.space,
            );
        }
        if let Some((upper, spine)) = &entries[index].upper_body {
            let bones = upper_body(scene, spine.as_deref(), path)?;
            let upper = piece(*upper);
            for clip in own.cells.iter_mut().chain([&mut clip]) {
                play_over(clip, &upper, &bones);
            }
        }
        clips.push(clip);
        steered.push(own);
    }

    let named = |patterns: &[String]| select::matching(summaries, patterns, path);
    let (loops, plays_once, to_extract) = (
        named(&options.looping)?,
        named(&options.once)?,
        named(&options.root_motion)?,
    );
    let mut travel = root_motion::Extractor::new(scene, options.up_axis.unwrap_or(scene.space.up));
    for ((clip, index), own) in clips.iter_mut().zip(chosen).zip(&mut steered) {
        let told = plays_once
            .contains(index)
            .then_some(false)
            .or(loops.contains(index).then_some(true));
        let looping = told.or(summaries[*index].looping);
        if to_extract.contains(index) {
            travel.extract(clip, looping);
            own.cells
                .iter_mut()
                .for_each(|cell| travel.extract(cell, looping));
        } else if summaries[*index].looping.is_none() {
            // A format that says which clips loop also says which travel.
            travel.note_if_it_travels(clip);
        }
        clip.looping = looping.unwrap_or(clip.looping);
        own.cells
            .iter_mut()
            .for_each(|cell| cell.looping = clip.looping);
    }
    travel.warnings().for_each(|warning| context.warn(warning));

    for event in parsed::<AddedEvent>(&options.events, "--event", path)? {
        for index in named(&event.clips)? {
            let ClipSummary {
                name,
                seconds,
                frames,
                ..
            } = &summaries[index];
            let phase = event.time.phase_in(&summaries[index]).ok_or_else(|| {
                let message = format!(
                    "--event {} is after the end of \"{name}\", at {seconds:.2} s or frame {}f",
                    event.name,
                    frames - 1
                );
                ImportError::bad_option(path, message)
            })?;
            if let Some(clip) = clips.iter_mut().find(|clip| clip.name == *name) {
                let place = clip
                    .events
                    .partition_point(|earlier| earlier.phase <= phase);
                clip.events.insert(
                    place,
                    Event {
                        phase,
                        name: event.name.clone(),
                        options: event.options.clone(),
                    },
                );
            }
        }
    }
    scene.clips = clips;
    let idle = blends.attach(scene, steered);
    if !idle.is_empty() && !options.no_clips {
        let names = crate::message::list(idle);
        context.warn(format!(
            "these parameters steer none of the clips that are kept: {names}"
        ));
    }
    Ok(())
}

/// Samples a channel at places that are counted in its own frames.
fn resample<T: Copy + PartialEq>(
    channel: &Channel<T>,
    places: &[f32],
    blend: fn(T, T, f32) -> T,
) -> Channel<T> {
    if channel.0.len() == 1 {
        return channel.clone();
    }
    Channel::from_frames(places.iter().map(|&place| {
        // Rounding must not blur a frame that is asked for exactly.
        let frame = (place + 1e-3) as usize;
        let (from, to, along) = (
            channel.frame(frame),
            channel.frame(frame + 1),
            place - frame as f32,
        );
        if along < 1e-3 || from == to {
            from
        } else {
            blend(from, to, along)
        }
    }))
}

fn cut(whole: &Clip, window: &Range<f32>, summary: &ClipSummary, space: Space) -> Clip {
    let length = window.end - window.start;
    let place = |frame: usize| {
        (window.start + length * frame as f32 / (summary.frames - 1).max(1) as f32)
            * (whole.frame_count - 1) as f32
    };
    let places = Vec::from_iter((0..summary.frames).map(place));
    let mesh = |track: &MeshTrack| MeshTrack {
        mesh: track.mesh,
        uv_offset: (track.uv_offset.as_ref())
            .map(|offsets| resample(offsets, &places, |from, _, _| from)),
        visible: resample(&track.visible, &places, |from, _, _| from),
        morph_weights: (track.morph_weights.iter())
            .map(|weights| resample(weights, &places, |from, to, t| from + (to - from) * t))
            .collect(),
    };
    // An event on the border between two cuts belongs to the later one.
    let events = (whole.events.iter())
        .filter(|event| window.contains(&event.phase) || event.phase.min(window.end) == 1.0);
    let event = |event: &Event| Event {
        phase: (event.phase - window.start) / length.max(f32::EPSILON),
        ..event.clone()
    };
    let travel = |channel: &Channel<RootMotion>| {
        let steps = resample(channel, &places, |from, to, t| RootMotion {
            offset: from.offset.lerp(to.offset, t),
            yaw: from.yaw + (to.yaw - from.yaw) * t,
        });
        let start = steps.frame(0);
        let leftwards = if space.handedness == Handedness::Right {
            space.up
        } else {
            -space.up
        };
        let turn_back = Quat::from_axis_angle(leftwards, -start.yaw);
        Channel::from_frames(steps.0.iter().map(|step| RootMotion {
            offset: turn_back * (step.offset - start.offset),
            yaw: step.yaw - start.yaw,
        }))
    };
    Clip {
        name: summary.name.clone(),
        seconds: summary.seconds,
        frame_count: summary.frames,
        looping: false,
        bones: whole
            .bones
            .iter()
            .map(|bone| resample(bone, &places, Transform::lerp))
            .collect(),
        meshes: whole.meshes.iter().map(mesh).collect(),
        events: events.map(event).collect(),
        root_motion: whole.root_motion.as_ref().map(travel),
    }
}

/// Whether each bone is above the waist. A 3ds Max biped may hang its thighs from its spine.
fn upper_body(scene: &Scene, named: Option<&str>, path: &Path) -> Result<Vec<bool>> {
    let spine = match named {
        Some(name) => select::bone(&scene.bones, name, path)?,
        None => anatomy::spine(scene).ok_or_else(|| ImportError::bad_option(path, "--upper-body finds no bone named as a spine; add @BONE to say where the upper body starts"))?,
    };
    let mut is_upper: Vec<bool> = Vec::new();
    for (index, bone) in scene.bones.iter().enumerate() {
        let is_leg = bone.parent == Some(spine) && anatomy::is_leg(&bone.name);
        is_upper.push(
            index == spine || (!is_leg && bone.parent.is_some_and(|parent| is_upper[parent])),
        );
    }
    Ok(is_upper)
}

/// Gives some bones another clip's motion. A loop is fitted a whole number of times into the clip.
fn play_over(clip: &mut Clip, upper: &Clip, bones: &[bool]) {
    let cycles = if upper.seconds > 0.0 {
        clip.seconds / upper.seconds
    } else {
        0.0
    };
    let phase = |frame: usize| {
        let phase = frame as f32 / (clip.frame_count - 1).max(1) as f32;
        if upper.looping {
            (phase * cycles.round()).fract()
        } else {
            (phase * cycles).min(1.0)
        }
    };
    let places = Vec::from_iter(
        (0..clip.frame_count).map(|frame| phase(frame) * (upper.frame_count - 1) as f32),
    );
    for bone in (0..bones.len()).filter(|&bone| bones[bone]) {
        clip.bones[bone] = resample(&upper.bones[bone], &places, Transform::lerp);
    }
}
