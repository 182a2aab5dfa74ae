//! A sequence: the animations that it blends, its layers and its events.

use super::mdl::Mdl;
use super::parameters::{Parameter, Steering};
use super::records::{self, motion_flag};

use crate::import::error::Result;
use crate::import::input::{At, offset};

use crate::scene::Event;
use crate::text;

const NAMED_EVENT: u32 = 0x400;
/// The engine takes a place this near to a column or row as being on it.
const NEGLIGIBLE: f32 = 0.001;

/// One animation of a blend.
#[derive(Clone, Copy)]
pub struct Cell {
    pub animation: usize,
    pub weight: f32,
}

/// The columns or the rows of a blend.
#[derive(Default)]
pub struct BlendAxis {
    /// Among those of its own file.
    pub parameter: Option<usize>,
    /// The parameter's value at each.
    pub keys: Vec<f32>,
}

pub struct Sequence {
    pub name: String,
    pub activity: String,
    /// With the delta flags of its animations.
    pub flags: u32,
    /// Its animations, row by row.
    pub grid: Vec<usize>,
    pub axes: [BlendAxis; 2],
    /// The parameter that sets its cycle, if it has the flag for that.
    pub cycle_parameter: usize,
    /// For each bone of its own file.
    pub bone_weights: Vec<f32>,
    pub layers: Vec<At<records::Layer>>,
    pub events: Vec<Event>,
}

impl BlendAxis {
    fn read(
        mdl: &Mdl,
        record: &At<records::Sequence>,
        axis: usize,
        parameters: usize,
    ) -> Result<Self> {
        let len = record.grid[axis];
        let keys = if record.keys == 0 || len == 1 {
            let (start, end) = (record.starts[axis], record.ends[axis]);
            (0..len)
                .map(|key| start + (end - start) * key as f32 / (len - 1).max(1) as f32)
                .collect()
        } else {
            let at =
                offset(record.at, record.keys).saturating_add(axis * record.grid[0] as usize * 4);
            mdl.input.values(at, len, "blend keys")?
        };
        let parameter = usize::try_from(record.parameters[axis]).ok();
        Ok(Self {
            parameter: parameter.filter(|&index| index < parameters && len > 1),
            keys,
        })
    }

    /// The column or row that the parameter has passed, and how far it is towards the next.
    fn place(&self, parameters: &[Parameter], steering: &Steering) -> (usize, f32) {
        let Some(value) = self
            .parameter
            .map(|index| parameters[index].value(steering))
        else {
            return (0, 0.0);
        };
        let along =
            |index: usize| (value - self.keys[index]) / (self.keys[index + 1] - self.keys[index]);
        let last = self.keys.len() - 2;
        let index = (0..last).find(|&index| along(index) <= 1.0).unwrap_or(last);
        match along(index) {
            along if along > 1.0 - NEGLIGIBLE => (index, 1.0),
            along if along >= NEGLIGIBLE => (index, along),
            _ => (index, 0.0),
        }
    }
}

impl Sequence {
    pub fn read(
        mdl: &Mdl,
        record: &At<records::Sequence>,
        animations: &[At<records::Animation>],
        parameters: usize,
    ) -> Result<Self> {
        let input = &mdl.input;
        let is_placeholder = record.flags & motion_flag::PLACEHOLDER != 0;
        let [width, height] = record.grid.map(|side| {
            if is_placeholder {
                0
            } else {
                i64::from(side.max(0))
            }
        });
        let grid = input.values::<i16>(
            offset(record.at, record.animations),
            width * height,
            "blended animations",
        )?;
        let grid = grid
            .into_iter()
            .map(|index| input.index(record.at, index, animations.len(), "animation"));
        let grid = grid.collect::<Result<Vec<_>>>()?;
        let axis = |axis| match grid.is_empty() {
            true => Ok(BlendAxis::default()),
            false => BlendAxis::read(mdl, record, axis, parameters),
        };
        let weight_count = if record.bone_weights == 0 || grid.is_empty() {
            0
        } else {
            mdl.bones.len()
        };
        Ok(Self {
            name: input.string(record.at, record.name)?,
            activity: input.string(record.at, record.activity)?,
            flags: grid.iter().fold(record.flags, |flags, &cell| {
                flags | animations[cell].flags & motion_flag::DELTA
            }),
            axes: [axis(0)?, axis(1)?],
            cycle_parameter: record.cycle_parameter as usize,
            bone_weights: input.values(
                offset(record.at, record.bone_weights),
                weight_count as i64,
                "bone weights",
            )?,
            layers: input.table(record.at, record.layers, "layers")?,
            events: events(mdl, record)?,
            grid,
        })
    }

    /// The animations that are mixed into its pose, in the engine's order. Inside a square of the
    /// grid those are the corners of one triangle, and the squares' diagonals alternate.
    pub fn posed_cells(&self, parameters: &[Parameter], steering: &Steering) -> Vec<Cell> {
        let [(column, s), (row, t)] = self
            .axes
            .each_ref()
            .map(|axis| axis.place(parameters, steering));
        let corners = match ((column + row) % 2 == 0, s > t, s + t > 1.0) {
            (true, true, _) => [(0, 0, 1.0 - s), (1, 0, s - t), (1, 1, t)],
            (true, false, _) => [(1, 1, s), (0, 1, t - s), (0, 0, 1.0 - t)],
            (false, _, true) => [(1, 0, 1.0 - t), (1, 1, s + t - 1.0), (0, 1, 1.0 - s)],
            (false, _, false) => [(0, 1, t), (0, 0, 1.0 - s - t), (1, 0, s)],
        };
        self.cells([column, row], &corners)
    }

    /// The animations that set its rate and its travel, which are all four corners.
    pub fn timed_cells(&self, parameters: &[Parameter], steering: &Steering) -> Vec<Cell> {
        let [(column, s), (row, t)] = self
            .axes
            .each_ref()
            .map(|axis| axis.place(parameters, steering));
        let corners = [
            (0, 0, (1.0 - s) * (1.0 - t)),
            (1, 0, s * (1.0 - t)),
            (0, 1, (1.0 - s) * t),
            (1, 1, s * t),
        ];
        self.cells([column, row], &corners)
    }

    fn cells(&self, [column, row]: [usize; 2], corners: &[(usize, usize, f32)]) -> Vec<Cell> {
        let weighted = corners.iter().filter(|corner| corner.2 > NEGLIGIBLE / 2.0);
        let width = self.axes[0].keys.len();
        weighted
            .map(|&(x, y, weight)| Cell {
                animation: self.grid[(row + y) * width + column + x],
                weight,
            })
            .collect()
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn is_playable(&self) -> bool {
        !self.has(motion_flag::PLACEHOLDER) && !self.grid.is_empty()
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

    /// Its traits, for `hmd8 inspect`.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            self.is_delta().then(|| "delta".to_owned()),
            (self.flags & motion_flag::HIDDEN != 0).then(|| "hidden".to_owned()),
            self.has(motion_flag::AUTOPLAY)
                .then(|| "autoplay".to_owned()),
            self.has(motion_flag::WORLD)
                .then(|| "world-space".to_owned()),
            self.has(motion_flag::CYCLE_POSE)
                .then(|| "cycle pose".to_owned()),
            (self.grid.len() > 1).then(|| format!("{} blends", self.grid.len())),
            (!self.layers.is_empty()).then(|| "layered".to_owned()),
            (!self.activity.is_empty()).then(|| self.activity.clone()),
        ];
        notes.into_iter().flatten().collect()
    }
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
