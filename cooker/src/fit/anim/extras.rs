//! Converts a clip's events, root motion, visibility keys and morph weights.

use glam::Vec4;

use super::{LONGEST_PLAIN_CLIP, Source};
use crate::cooked::{Clip, Event, Keys, MorphTrack, RootKey};
use crate::fit::fixed;
use crate::scene;

const MOST_ROOT_SEGMENTS: usize = 256;
const Q12: f32 = 4096.0;

pub fn bare(source: &scene::Clip, keys: Keys, plain: bool) -> Clip {
    Clip {
        name: source.name.clone(),
        seconds: if plain {
            source.seconds.min(LONGEST_PLAIN_CLIP)
        } else {
            source.seconds
        },
        looping: source.looping,
        keys,
        events: Vec::new(),
        root_motion: Vec::new(),
        hidden: Vec::new(),
        morph_tracks: Vec::new(),
    }
}

/// All but the morphs. `allowed` is the error in stored units.
pub(super) fn complete(source: Source, keys: Keys, plain: bool, allowed: f32) -> Clip {
    let event = |event: &scene::Event| Event {
        phase: fixed::phase(event.phase),
        name: event.name.clone(),
        options: event.options.clone(),
    };
    let mut events: Vec<_> = source.clip.events.iter().map(event).collect();
    events.sort_by_key(|event| event.phase);
    Clip {
        events,
        root_motion: root_motion(source, allowed),
        hidden: hidden(source),
        ..bare(source.clip, keys, plain)
    }
}

fn phase_of(frame: usize, clip: &scene::Clip) -> u16 {
    fixed::phase(frame as f32 / (clip.frame_count - 1).max(1) as f32)
}

fn hidden(source: Source) -> Vec<(u16, u32)> {
    let mut now = 0;
    let change = |frame: usize| {
        let parts = source.prepared.parts.hidden(source.index, frame);
        (std::mem::replace(&mut now, parts) != parts).then(|| (phase_of(frame, source.clip), parts))
    };
    (0..source.clip.frame_count).filter_map(change).collect()
}

fn root_motion(source: Source, allowed: f32) -> Vec<RootKey> {
    let Source {
        prepared,
        mesh,
        clip,
        ..
    } = source;
    let Some(channel) = clip
        .root_motion
        .as_ref()
        .filter(|channel| channel.0.len() > 1)
    else {
        return Vec::new();
    };
    // A turn is measured by how far it takes a point half the model's size from its axis.
    let radius = prepared.size * mesh.units_per_inch / 2.0;
    let frames: Vec<Vec4> = (channel.0.iter())
        .map(|frame| {
            (prepared.rig.to_model * frame.offset * mesh.units_per_inch).extend(frame.yaw * radius)
        })
        .collect();
    let sample = |values: &[Vec4], share: f32| {
        let at = share * (values.len() - 1) as f32;
        values[at as usize].lerp(values[(at as usize + 1).min(values.len() - 1)], at.fract())
    };
    let resampled = |segments: usize| -> Vec<Vec4> {
        (0..=segments)
            .map(|key| sample(&frames, key as f32 / segments as f32))
            .collect()
    };
    let last = frames.len() - 1;
    let is_near = |keys: &Vec<Vec4>| {
        let mut misses =
            (0..=last).map(|at| frames[at].distance(sample(keys, at as f32 / last as f32)));
        misses.all(|miss| miss <= allowed)
    };
    let most = last.min(MOST_ROOT_SEGMENTS);
    let counts = std::iter::successors(Some(1), |count| Some(count + count / 3 + 1));
    let keys = counts
        .take_while(|&count| count < most)
        .map(resampled)
        .find(is_near);
    let store = |key: Vec4| RootKey {
        offset: key.truncate().round().as_ivec3().into(),
        yaw: (key.w / radius / std::f32::consts::TAU * 65536.0).round() as i32,
    };
    keys.unwrap_or_else(|| resampled(most))
        .into_iter()
        .map(store)
        .collect()
}

/// The tracks, and a bound on how far they misplace a vertex. Both errors are in stored units.
pub(super) fn morph_tracks(source: Source, allowed: f32) -> (Vec<MorphTrack>, f32) {
    let Source {
        prepared,
        mesh,
        clip,
        ..
    } = source;
    let curve = |(morph, members): (usize, &Vec<(usize, usize)>)| {
        let &(source_mesh, index) = members.first()?;
        let weights = &clip
            .meshes
            .iter()
            .find(|track| track.mesh == source_mesh)?
            .morph_weights
            .get(index)?
            .0;
        let reach = mesh.morph_reach(morph);
        (reach > 0.0 && weights.iter().any(|&weight| weight != 0.0))
            .then_some((morph, weights, reach))
    };
    let curves: Vec<_> = prepared
        .morphs
        .iter()
        .enumerate()
        .filter_map(curve)
        .collect();
    let each = allowed / curves.len() as f32;
    let mut error = 0.0;
    let track = |&(morph, weights, reach): &(usize, &Vec<f32>, f32)| {
        let stored: Vec<i16> = weights
            .iter()
            .map(|weight| (weight * Q12).round() as i16)
            .collect();
        let miss = |from: usize, to: usize| {
            let (a, b) = (f32::from(stored[from]) / Q12, f32::from(stored[to]) / Q12);
            let at = |frame: usize| a + (b - a) * (frame - from) as f32 / (to - from).max(1) as f32;
            (from..=to)
                .map(|frame| (at(frame) - weights[frame]).abs() * reach)
                .fold(0.0, f32::max)
        };
        let (mut frames, mut from, mut worst) = (vec![0], 0, miss(0, 0));
        while from + 1 < weights.len() {
            let further = (from + 2..weights.len())
                .take(255)
                .take_while(|&to| miss(from, to) <= each);
            let to = further.last().unwrap_or(from + 1);
            worst = worst.max(miss(from, to));
            frames.push(to);
            from = to;
        }
        error += worst;
        let keys = frames
            .into_iter()
            .map(|frame| (phase_of(frame, clip), stored[frame]));
        MorphTrack {
            morph: morph as u16,
            keys: keys.collect(),
        }
    };
    let tracks = curves.iter().map(track).collect();
    (tracks, error)
}
