//! A sequence: the animations that it blends, its layers and its events.

use super::mdl::Mdl;
use super::records::{self, motion_flag};
use crate::import::details::ClipSummary;
use crate::import::error::Result;
use crate::import::input::{At, offset};
use crate::import::options::ImportOptions;
use crate::import::studio;
use crate::scene::Event;
use crate::text;

const NAMED_EVENT: u32 = 0x400;
/// The pose parameter for how fast a character moves ahead.
pub const FORWARDS: &str = "move_x";

/// A value by which a game steers blends.
pub struct Parameter {
    pub name: String,
    pub range: [f32; 2],
    /// What `--blend` set it to.
    pub chosen: Option<f32>,
}

impl Parameter {
    pub fn read_all(mdl: &Mdl, options: &ImportOptions) -> Result<Vec<Self>> {
        let records = mdl.input.table::<records::PoseParameter>(
            0,
            mdl.header.pose_parameters,
            "pose parameters",
        )?;
        let parameters = records.iter().map(|record| {
            let name = mdl.input.string(record.at, record.name)?;
            Ok(Self {
                chosen: options.blend_value(&name),
                name,
                range: record.range,
            })
        });
        parameters.collect()
    }

    pub fn value(&self) -> f32 {
        self.chosen.unwrap_or(self.range[0].midpoint(self.range[1]))
    }
}

/// One animation of a blend.
#[derive(Clone, Copy)]
pub struct Cell {
    pub animation: usize,
    pub weight: f32,
}

pub struct Sequence {
    pub name: String,
    pub activity: String,
    /// With the delta flags of its animations.
    pub flags: u32,
    /// The animations that have weight at the chosen parameters, heaviest first.
    pub cells: Vec<Cell>,
    pub grid_len: usize,
    /// Whether it is a walk in every direction that is left at its centre, where it goes nowhere.
    pub marks_time: bool,
    pub frame_count: usize,
    pub seconds: f32,
    /// For each bone of its own file.
    pub bone_weights: Vec<f32>,
    pub layers: Vec<At<records::Layer>>,
    pub events: Vec<Event>,
}

impl Sequence {
    pub fn read(
        mdl: &Mdl,
        record: &At<records::Sequence>,
        animations: &[At<records::Animation>],
        parameters: &[Parameter],
    ) -> Result<Self> {
        let input = &mdl.input;
        let is_placeholder = record.flags & motion_flag::PLACEHOLDER != 0;
        let [width, height] = record.grid.map(|side| {
            if is_placeholder {
                0
            } else {
                side.max(0) as usize
            }
        });
        let grid = input.values::<i16>(
            offset(record.at, record.animations),
            (width * height) as i64,
            "blended animations",
        )?;

        let mut cells = Vec::new();
        if !grid.is_empty() {
            let [columns, rows] = [0, 1].map(|axis| axis_weights(mdl, record, axis, parameters));
            let (columns, rows) = (columns?, rows?);
            for ((x, across), (y, down)) in rows
                .into_iter()
                .flat_map(|row| columns.map(|column| (column, row)))
            {
                if across * down > 1e-4 {
                    let animation = input.index(
                        record.at,
                        grid[y * width + x],
                        animations.len(),
                        "animation",
                    )?;
                    cells.push(Cell {
                        animation,
                        weight: across * down,
                    });
                }
            }
            cells.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }

        let blended = || {
            cells
                .iter()
                .map(|cell| (&animations[cell.animation], cell.weight))
        };
        let frames = |animation: &records::Animation| animation.frame_count.max(1) as usize;
        // The engine blends rates, and a still animation has none.
        let moving = blended().filter(|(animation, _)| frames(animation) > 1);
        let rate: f32 = moving
            .clone()
            .map(|(animation, weight)| weight / studio::seconds(frames(animation), animation.fps))
            .sum();
        let weight: f32 = moving.map(|(_, weight)| weight).sum();
        let weight_count = if record.bone_weights == 0 || cells.is_empty() {
            0
        } else {
            mdl.bones.len()
        };
        let mut steering = record
            .parameters
            .iter()
            .filter_map(|&index| parameters.get(index as usize));
        Ok(Self {
            name: input.string(record.at, record.name)?,
            activity: input.string(record.at, record.activity)?,
            flags: blended().fold(record.flags, |flags, (animation, _)| {
                flags | animation.flags & motion_flag::DELTA
            }),
            grid_len: grid.len(),
            marks_time: steering.clone().any(|parameter| parameter.name == FORWARDS)
                && steering.all(|parameter| parameter.chosen.is_none()),
            frame_count: blended()
                .map(|(animation, _)| frames(animation))
                .max()
                .unwrap_or(1),
            seconds: if rate > 0.0 { weight / rate } else { 0.0 },
            bone_weights: input.values(
                offset(record.at, record.bone_weights),
                weight_count as i64,
                "bone weights",
            )?,
            layers: input.table(record.at, record.layers, "layers")?,
            events: events(mdl, record)?,
            cells,
        })
    }

    pub fn is_playable(&self) -> bool {
        self.flags & motion_flag::PLACEHOLDER == 0 && !self.cells.is_empty()
    }

    pub fn is_delta(&self) -> bool {
        self.flags & motion_flag::DELTA != 0
    }

    pub fn loops(&self) -> bool {
        self.flags & motion_flag::LOOP != 0
    }

    pub fn bone_weight(&self, bone: usize) -> f32 {
        self.bone_weights
            .get(bone)
            .map_or(1.0, |weight| weight.clamp(0.0, 1.0))
    }

    pub fn summary(&self) -> ClipSummary {
        let notes = [
            self.is_delta().then(|| "delta".to_owned()),
            (self.flags & motion_flag::HIDDEN != 0).then(|| "hidden".to_owned()),
            (self.grid_len > 1).then(|| format!("{} blends", self.grid_len)),
            (!self.layers.is_empty()).then(|| "layered".to_owned()),
            (!self.activity.is_empty()).then(|| self.activity.clone()),
        ];
        ClipSummary {
            name: self.name.clone(),
            frames: self.frame_count,
            seconds: self.seconds,
            looping: Some(self.loops()),
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

/// The two columns, or rows, that the parameter lies between, with their weights.
fn axis_weights(
    mdl: &Mdl,
    record: &At<records::Sequence>,
    axis: usize,
    parameters: &[Parameter],
) -> Result<[(usize, f32); 2]> {
    let len = record.grid[axis] as usize;
    let last = (len - 1) as f32;
    let chosen = parameters
        .get(record.parameters[axis] as usize)
        .and_then(|parameter| parameter.chosen);
    let place = match chosen.filter(|_| len > 1) {
        None => last / 2.0,
        Some(value) if record.keys == 0 => {
            last * (value - record.starts[axis]) / (record.ends[axis] - record.starts[axis])
        }
        Some(value) => {
            let at =
                offset(record.at, record.keys).saturating_add(axis * record.grid[0] as usize * 4);
            let keys = mdl
                .input
                .values::<f32>(at, record.grid[axis], "blend keys")?;
            let places = keys
                .windows(2)
                .map(|pair| (value - pair[0]) / (pair[1] - pair[0]))
                .enumerate();
            places
                .filter(|(_, along)| *along <= 1.0)
                .map(|(index, along)| index as f32 + along.max(0.0))
                .next()
                .unwrap_or(last)
        }
    };
    let (first, second, along) = studio::neighbours(place, len);
    Ok([(first, 1.0 - along), (second, along)])
}

fn events(mdl: &Mdl, record: &At<records::Sequence>) -> Result<Vec<Event>> {
    let records = mdl
        .input
        .table::<records::Event>(record.at, record.events, "events")?;
    let events = records.iter().map(|event| {
        let name = if event.kind & NAMED_EVENT != 0 {
            mdl.input.string(event.at, event.name)?
        } else {
            event.number.to_string()
        };
        let phase = if event.cycle.is_nan() {
            0.0
        } else {
            event.cycle.clamp(0.0, 1.0)
        };
        Ok(Event {
            phase,
            name,
            options: text::stored_name(&event.options),
        })
    });
    let mut events = events.collect::<Result<Vec<_>>>()?;
    events.sort_by(|a, b| a.phase.total_cmp(&b.phase));
    Ok(events)
}
