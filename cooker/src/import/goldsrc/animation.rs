//! Sequences, which lie in the model or in its NAME01.mdl, NAME02.mdl and so on.

use std::collections::BTreeMap;

use glam::Vec3;

use super::records::{self, Header};
use crate::import::blends::{self, Steered};
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::{ImportErrorKind, Result};
use crate::import::files::stem_of;
use crate::import::input::{At, Input, offset};
use crate::import::options::{BlendValue, ImportOptions};
use crate::import::{limits, select, studio};
use crate::message;
use crate::scene::{Channel, Clip, Event, Parameter, RootMotion, Transform};
use crate::text;

const LOOP: u32 = 0x1;
const ACT_IDLE: i32 = 1;
/// What `--blend` calls the two axes of a blend, which have no names in the file.
const BLEND_AXES: [&str; 2] = ["x", "y"];

pub struct Sequences<'a> {
    input: &'a Input,
    bones: &'a [At<records::Bone>],
    /// Those whose data was found.
    records: Vec<At<records::Sequence>>,
    groups: BTreeMap<i32, Option<Input>>,
    pub known: Vec<ClipSummary>,
}

impl<'a> Sequences<'a> {
    pub fn open(
        input: &'a Input,
        header: &Header,
        bones: &'a [At<records::Bone>],
        context: &mut Context,
    ) -> Result<Self> {
        if let Some(blend) = context
            .options
            .blend
            .iter()
            .find(|blend| !BLEND_AXES.contains(&&*blend.parameter.to_lowercase()))
        {
            return Err(input.error(
                ImportErrorKind::BadOption,
                message::not_found("blend axis", &blend.parameter, BLEND_AXES.into_iter()),
            ));
        }
        let mut records = input.table::<records::Sequence>(0, header.sequences, "sequences")?;
        limits::CLIPS.check(records.len(), &input.path)?;
        let mut groups = BTreeMap::from_iter(
            records
                .iter()
                .filter(|record| record.group != 0)
                .map(|record| (record.group, None)),
        );
        limits::INCLUDES.check(groups.len(), &input.path)?;
        for (&group, file) in &mut groups {
            let name = format!("{}{group:02}.mdl", stem_of(&input.path));
            *file = super::companion(input, &name, context)?;
            match file {
                Some(file) if !file.bytes.starts_with(b"IDSQ") => {
                    return Err(file.damaged(0, "it does not start as a sequence file does"));
                }
                Some(_) => {}
                None => {
                    let lost = records
                        .extract_if(.., |record| record.group == group)
                        .map(|record| text::stored_name(&record.name));
                    context.warn(format!(
                        "{name} was not found, so these clips are missing: {}",
                        message::list(lost)
                    ));
                }
            }
        }
        let mut known: Vec<_> = records.iter().map(|record| summary(record)).collect();
        select::name_apart(&mut known);
        Ok(Self {
            input,
            bones,
            records,
            groups,
            known,
        })
    }

    /// The first frame of the idle, if there is any sequence, and the chosen clips.
    pub fn read(&self, context: &mut Context) -> Result<(Option<Vec<Transform>>, Vec<Clip>)> {
        let (path, options) = (&self.input.path, context.options);
        let chosen = context.choose_clips(&self.known, self.bones.len(), path)?;
        self.warn_of_gaits(&chosen, context);
        for &index in &chosen {
            self.add_grid(index, context)?;
        }
        for &index in &chosen {
            let frames = self.known[index].frames;
            context.poses.add(
                frames * self.bones.len() * self.records[index].blend_count.clamp(1, 4) as usize,
                path,
            )?;
        }
        let by_name = || studio::idle(self.known.iter().map(|clip| clip.name.as_str()).enumerate());
        let idle = self
            .records
            .iter()
            .position(|record| record.activity == ACT_IDLE)
            .or_else(by_name);
        let rest = idle
            .map(|idle| self.poses(&self.records[idle], 1, options))
            .transpose()?;
        let clips = chosen
            .iter()
            .map(|&index| self.clip(&self.records[index], &self.known[index], options));
        Ok((
            rest.map(|tracks| tracks.iter().map(|track| track[0]).collect()),
            clips.collect::<Result<_>>()?,
        ))
    }

    /// The axes that some sequence blends along, with the range of them all.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        (0..2).filter_map(|axis| {
            let keys = || self.records.iter().flat_map(|record| keys(record, axis));
            Some(Parameter {
                name: BLEND_AXES[axis].into(),
                range: [keys().reduce(f32::min)?, keys().reduce(f32::max)?],
                period: 0.0,
            })
        })
    }

    /// Bakes a sequence at each key of the axes that `--parameters` keeps.
    fn add_grid(&self, index: usize, context: &mut Context) -> Result<()> {
        let (record, summary) = (&self.records[index], &self.known[index]);
        let axis = |axis: usize| {
            let centre = record.blend_starts[axis].midpoint(record.blend_ends[axis]);
            let unset = if record.blend_count == 9 { centre } else { 0.0 };
            let default = context
                .options
                .blend_value(BLEND_AXES[axis])
                .unwrap_or(unset);
            blends::axis(
                context.blends.find(BLEND_AXES[axis])?,
                keys(record, axis),
                default,
            )
        };
        let mut steered = Steered {
            axes: (0..2).filter_map(axis).collect(),
            ..Steered::default()
        };
        for values in blends::cell_values(&steered.axes) {
            (context.poses).add(summary.frames * self.bones.len(), &self.input.path)?;
            let mut options = context.options.clone();
            options.blend.extend(
                steered
                    .axes
                    .iter()
                    .zip(values)
                    .map(|(axis, value)| BlendValue {
                        parameter: context.blends.parameters[axis.parameter].name.clone(),
                        value,
                    }),
            );
            steered.cells.push(self.clip(record, summary, &options)?);
        }
        context.blends.clips.insert(index, steered);
        Ok(())
    }

    /// The engine takes only a player's legs from its walks, whose arms are often left in a T-pose.
    fn warn_of_gaits(&self, chosen: &[usize], context: &mut Context) {
        const GAITS: [&str; 9] = [
            "walk",
            "run",
            "crouchrun",
            "crouch_idle",
            "idle1",
            "run2",
            "walk2handed",
            "crawl",
            "jump",
        ];
        let names = || self.known.iter().map(|clip| clip.name.as_str());
        let Some(aim) = names().find(|name| name.to_lowercase().starts_with("ref_aim")) else {
            return;
        };
        let gaits = chosen.iter().map(|&index| self.known[index].name.as_str());
        let gaits = Vec::from_iter(gaits.filter(|name| GAITS.contains(&&*name.to_lowercase())));
        if !gaits.is_empty() && context.options.upper_bodies.is_empty() {
            context.warn(format!(
                "this is a player model, and the game takes only the legs from its gait clips, under the body of another; --upper-body {}={aim} does that",
                gaits.join(",")
            ));
        }
    }

    fn clip(
        &self,
        record: &records::Sequence,
        summary: &ClipSummary,
        options: &ImportOptions,
    ) -> Result<Clip> {
        let phase = |frame: f32| (frame / (summary.frames - 1).max(1) as f32).clamp(0.0, 1.0);
        let events = self
            .input
            .table::<records::Event>(0, record.events, "events")?;
        let events = events.iter().map(|event| Event {
            phase: phase(event.frame as f32),
            name: event.number.to_string(),
            options: text::stored_name(&event.options),
        });
        let mut events: Vec<_> = events.collect();
        events.sort_by(|a, b| a.phase.total_cmp(&b.phase));
        let travel = Vec3::from(record.travel);
        let steps = (0..summary.frames).map(|frame| RootMotion {
            offset: travel * phase(frame as f32),
            yaw: 0.0,
        });
        Ok(Clip {
            name: summary.name.clone(),
            seconds: summary.seconds,
            frame_count: summary.frames,
            looping: record.flags & LOOP != 0,
            bones: self
                .poses(record, summary.frames, options)?
                .into_iter()
                .map(Channel::from_frames)
                .collect(),
            meshes: Vec::new(),
            events,
            root_motion: (travel != Vec3::ZERO && summary.frames > 1)
                .then(|| Channel(steps.collect())),
        })
    }

    /// For each bone, its transform in each of the first frames.
    fn poses(
        &self,
        record: &records::Sequence,
        frames: usize,
        options: &ImportOptions,
    ) -> Result<Vec<Vec<Transform>>> {
        let blends = blend_weights(record, options);
        let tracks = (0..self.bones.len()).map(|bone| {
            let mut mixed = vec![Transform::IDENTITY; frames];
            let mut sum = 0.0;
            for &(blend, weight) in &blends {
                for (mixed, next) in mixed
                    .iter_mut()
                    .zip(self.track(record, blend, bone, frames)?)
                {
                    *mixed = if sum == 0.0 {
                        next
                    } else {
                        mixed.lerp(next, weight / (sum + weight))
                    };
                }
                sum += weight;
            }
            // The game moves the whole model along these axes instead.
            for axis in (0..3).filter(|axis| {
                record.motion_bone as usize == bone && record.motion_axes >> axis & 1 != 0
            }) {
                mixed
                    .iter_mut()
                    .for_each(|frame| frame.translation[axis] = 0.0);
            }
            Ok(mixed)
        });
        tracks.collect()
    }

    fn track(
        &self,
        record: &records::Sequence,
        blend: usize,
        bone: usize,
        frames: usize,
    ) -> Result<impl Iterator<Item = Transform>> {
        let input = self
            .groups
            .get(&record.group)
            .and_then(Option::as_ref)
            .unwrap_or(self.input);
        let at = offset(0, record.tracks).saturating_add((blend * self.bones.len() + bone) * 12);
        let starts = input
            .read::<[[u16; 3]; 2]>(at, "animation data")?
            .map(|three| three.map(|by| (by != 0).then(|| at + usize::from(by))));
        let [positions, angles] = starts.map(|starts| studio::tracks(input, starts, frames));
        let (values, scales) = (
            self.bones[bone].values.map(Vec3::from),
            self.bones[bone].scales.map(Vec3::from),
        );
        let samples = positions?.into_iter().zip(angles?);
        Ok(samples.map(move |(position, angles)| {
            super::transform([
                values[0] + position * scales[0],
                values[1] + angles * scales[1],
            ])
        }))
    }
}

fn summary(record: &records::Sequence) -> ClipSummary {
    let frames = record.frame_count.max(1) as usize;
    ClipSummary {
        name: text::stored_name(&record.name),
        frames,
        seconds: studio::seconds(frames, record.fps),
        looping: Some(record.flags & LOOP != 0),
        notes: (record.blend_count > 1)
            .then(|| format!("{} blends", record.blend_count))
            .into_iter()
            .collect(),
    }
}

/// Four blends make a square, as Counter-Strike's nine do. Others make a row.
fn grid(record: &records::Sequence) -> [usize; 2] {
    match record.blend_count {
        4 => [2, 2],
        9 => [3, 3],
        count => [count.max(1) as usize, 1],
    }
}

/// An axis's value at each of its blends. There are none if it does not blend.
fn keys(record: &records::Sequence, axis: usize) -> impl Iterator<Item = f32> + use<> {
    let (start, end) = (record.blend_starts[axis], record.blend_ends[axis]);
    let count =
        Some(grid(record)[axis].min(blends::MOST_KEYS)).filter(|&count| count > 1 && start != end);
    let count = count.unwrap_or(0);
    (0..count).map(move |key| start + (end - start) * key as f32 / (count - 1) as f32)
}

/// The blends that have weight.
fn blend_weights(record: &records::Sequence, options: &ImportOptions) -> Vec<(usize, f32)> {
    let grid = grid(record);
    let [columns, rows] = [0, 1].map(|axis| {
        let (start, end) = (record.blend_starts[axis], record.blend_ends[axis]);
        // The engine starts each axis at 0. Counter-Strike steers its nine itself, from the centre.
        let along = match options.blend_value(BLEND_AXES[axis]) {
            Some(value) if start != end => (value - start) / (end - start),
            _ if record.blend_count == 9 => 0.5,
            _ if start != end => -start / (end - start),
            _ => 0.0,
        };
        let (first, second, towards) =
            studio::neighbours(along * (grid[axis] - 1) as f32, grid[axis]);
        [(first, 1.0 - towards), (second, towards)]
    });
    let cells = rows
        .into_iter()
        .flat_map(|(y, down)| columns.map(|(x, across)| (y * grid[0] + x, across * down)));
    cells.filter(|&(_, weight)| weight > 1e-4).collect()
}
