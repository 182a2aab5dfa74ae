//! What `--parameters` keeps, whatever the format: grids of clips, and grids of still offsets.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_4;
use std::path::Path;

use glam::{Quat, Vec3};
use hmd8::format::extras::MAX_PARAMETERS;

use super::error::{ImportError, Result};
use super::select;
use crate::message;
use crate::scene::{Cells, Channel, Clip, Grid, GridAxis, Parameter, Scene, Transform};

/// Along one axis. No real blend has more.
pub const MOST_KEYS: usize = 17;
/// The runtime blends offsets in straight lines, which is close enough over this many radians.
const WIDEST_TURN: f32 = FRAC_PI_4 * 1.1;
/// A value beyond this does not fit the runtime's numbers.
const GREATEST_VALUE: f32 = 250_000.0;

#[derive(Default)]
pub struct Blends {
    pub parameters: Vec<Parameter>,
    /// Of offsets.
    pub grids: Vec<Grid>,
    /// Those of `grids` that apply to every clip.
    pub controllers: Vec<usize>,
    /// By the clip's place in the model's own file.
    pub clips: BTreeMap<usize, Steered>,
}

/// How parameters steer one clip.
#[derive(Clone, Default)]
pub struct Steered {
    /// Those of `cells`, if it has any.
    pub axes: Vec<GridAxis>,
    pub cells: Vec<Clip>,
    /// Among the grids of offsets.
    pub offsets: Vec<usize>,
}

/// A bone controller, which turns or slides one bone in every clip.
pub struct Controller {
    /// Several may share one.
    pub channel: i32,
    pub bone: usize,
    pub axis: Vec3,
    /// In degrees, or else it slides.
    pub turns: bool,
    /// Whether `axis` is the parent's, and not the bone's own.
    pub in_parent: bool,
    pub range: [f32; 2],
}

impl Controller {
    pub fn parameter(&self) -> Parameter {
        let [a, b] = self.range;
        Parameter {
            name: format!("controller{}", self.channel),
            range: [a.min(b), a.max(b)],
            period: if self.turns && (a - b).abs() >= 359.0 {
                360.0
            } else {
                0.0
            },
        }
    }
}

impl Blends {
    /// Keeps those of `known` that the patterns name. Of several with one name, the first counts.
    pub fn choose(
        &mut self,
        mut known: Vec<Parameter>,
        patterns: &[String],
        path: &Path,
    ) -> Result<()> {
        let fault = |message| ImportError::bad_option(path, format!("--parameters: {message}"));
        let mut seen = std::collections::HashSet::new();
        known.retain(|parameter| seen.insert(parameter.name.to_lowercase()));
        for pattern in patterns.iter().map(|pattern| pattern.trim()) {
            let found = Vec::from_iter(
                known
                    .iter()
                    .filter(|own| select::matches(pattern, &own.name)),
            );
            if found.is_empty() {
                let names = known.iter().map(|own| own.name.as_str());
                return Err(fault(message::not_among("parameter", pattern, names)));
            }
            for parameter in found {
                let mut numbers = parameter.range.into_iter().chain([parameter.period]);
                if !numbers.all(|value| value.abs() <= GREATEST_VALUE) {
                    return Err(fault(format!(
                        "the range of {} is too large",
                        parameter.name
                    )));
                } else if self.find(&parameter.name).is_none() {
                    self.parameters.push(parameter.clone());
                }
                if self.parameters.len() > MAX_PARAMETERS {
                    return Err(fault(format!("a model can have at most {MAX_PARAMETERS}")));
                }
            }
        }
        Ok(())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        (self.parameters.iter()).position(|own| own.name.eq_ignore_ascii_case(name))
    }

    /// Adds a grid for each controller that was chosen. Returns whether any was not.
    pub fn add_controllers(
        &mut self,
        controllers: &[Controller],
        rest: &[Transform],
    ) -> Result<bool> {
        let mut is_any_left = false;
        for (index, controller) in controllers.iter().enumerate() {
            let chosen = self.find(&controller.parameter().name);
            let Some(parameter) = chosen.filter(|_| index < 2 * MAX_PARAMETERS) else {
                is_any_left = true;
                continue;
            };
            // A channel's value is that of its first controller, and the others keep in step.
            let first = controllers
                .iter()
                .find(|own| own.channel == controller.channel);
            let ([start, end], [own_start, own_end]) =
                (first.unwrap_or(controller).range, controller.range);
            let steps = if controller.turns {
                ((own_end - own_start).abs() / 45.0).ceil().clamp(1.0, 16.0)
            } else {
                1.0
            };
            let keys =
                (0..=steps as u8).map(|step| start + (end - start) * f32::from(step) / steps);
            let Some(axis) = axis(parameter, keys, 0.0) else {
                continue;
            };
            let pose = |values: &[f32]| {
                let value = own_start + (own_end - own_start) * (values[0] - start) / (end - start);
                let mut pose = rest.to_vec();
                let turn = Quat::from_axis_angle(controller.axis, value.to_radians());
                let bone = &mut pose[controller.bone];
                match (controller.turns, controller.in_parent) {
                    _ if !(-GREATEST_VALUE..=GREATEST_VALUE).contains(&value) => {}
                    (true, true) => bone.rotation = turn * bone.rotation,
                    (true, false) => bone.rotation *= turn,
                    (false, _) => bone.translation += controller.axis * value,
                }
                Ok(pose)
            };
            self.controllers.push(self.grids.len());
            (self.grids).push(offset_grid(
                vec![axis],
                rest.to_vec(),
                controller.in_parent,
                pose,
            )?);
        }
        Ok(is_any_left)
    }

    /// Gives a scene its grids. `steered` has an entry for each of its clips, whose cells become
    /// further clips. Returns the parameters that steer nothing.
    pub fn attach(self, scene: &mut Scene, steered: Vec<Steered>) -> Vec<String> {
        if self.parameters.is_empty() {
            return Vec::new();
        }
        let (mut grids, mut clip_grids) = (self.grids, Vec::new());
        for (
            clip,
            Steered {
                axes,
                cells,
                offsets,
            },
        ) in steered.into_iter().enumerate()
        {
            clip_grids.push([offsets, self.controllers.clone()].concat());
            // A clip's own length is the clock that its cells keep to.
            let longest = cells.iter().map(|cell| cell.seconds).fold(0.0, f32::max);
            let own = &mut scene.clips[clip];
            if own.seconds == 0.0 && longest > 0.0 {
                (own.seconds, own.frame_count) = (longest, own.frame_count.max(2));
            }
            let (first, mut numbers) = (scene.clips.len(), Vec::new());
            for (mut cell, values) in cells.into_iter().zip(cell_values(&axes)) {
                let is_same = |&other: &usize| {
                    let other = &scene.clips[other];
                    (other.seconds, &other.bones, &other.root_motion)
                        == (cell.seconds, &cell.bones, &cell.root_motion)
                };
                let same = [clip]
                    .into_iter()
                    .chain(first..scene.clips.len())
                    .find(is_same);
                numbers.push(same.unwrap_or_else(|| {
                    let place = Vec::from_iter(
                        values
                            .iter()
                            .map(|value| format!("{}", (value * 100.0).round() / 100.0 + 0.0)),
                    );
                    (cell.name, cell.events) = (
                        format!("{}@{}", scene.clips[clip].name, place.join(";")),
                        Vec::new(),
                    );
                    scene.clips.push(cell);
                    scene.clips.len() - 1
                }));
            }
            if !numbers.is_empty() {
                clip_grids[clip].insert(0, grids.len());
                grids.push(Grid {
                    axes,
                    cells: Cells::Clips(numbers),
                });
            }
        }
        // A model with no clips is given one.
        clip_grids.resize(clip_grids.len().max(1), self.controllers);
        let axes = || grids.iter().flat_map(|grid| &grid.axes);
        let idle = (self.parameters.iter().enumerate())
            .filter(|&(at, _)| axes().all(|axis| axis.parameter != at));
        let idle = idle.map(|(_, parameter)| parameter.name.clone()).collect();
        let extras = &mut scene.extras;
        (extras.parameters, extras.grids, extras.clip_grids) = (self.parameters, grids, clip_grids);
        idle
    }
}

/// An axis whose keys run the way that the first two do. `None` if they do not differ.
pub fn axis(parameter: usize, keys: impl Iterator<Item = f32>, default: f32) -> Option<GridAxis> {
    let mut keys = Vec::from_iter(keys.filter(|key| key.abs() <= GREATEST_VALUE));
    let falls = keys.first() > keys.get(1);
    keys.sort_by(f32::total_cmp);
    keys.dedup_by(|a, b| (*a - *b).abs() < 1e-3);
    if let [first, .., last] = keys[..]
        && keys.len() > MOST_KEYS
    {
        keys = Vec::from_iter(
            (0..MOST_KEYS).map(|key| first + (last - first) * key as f32 / (MOST_KEYS - 1) as f32),
        );
    }
    if falls {
        keys.reverse();
    }
    (keys.len() > 1).then_some(GridAxis {
        parameter,
        keys,
        default,
    })
}

/// Each cell's value on each axis, row by row.
pub fn cell_values(axes: &[GridAxis]) -> Vec<Vec<f32>> {
    match axes {
        [] => Vec::new(),
        [columns] => columns.keys.iter().map(|&x| vec![x]).collect(),
        [columns, rows, ..] => {
            let row = |&y: &f32| columns.keys.iter().map(move |&x| vec![x, y]);
            rows.keys.iter().flat_map(row).collect()
        }
    }
}

/// The poses that `pose` gives over some axes. Keys are added where a bone turns far between two.
pub fn offset_grid(
    mut axes: Vec<GridAxis>,
    reference: Vec<Transform>,
    in_parent: bool,
    mut pose: impl FnMut(&[f32]) -> Result<Vec<Transform>>,
) -> Result<Grid> {
    let cells = loop {
        let cells = cell_values(&axes)
            .iter()
            .map(|values| pose(values))
            .collect::<Result<Vec<_>>>()?;
        let (width, mut has_grown) = (axes[0].keys.len(), false);
        for (axis, step) in axes.iter_mut().zip([1, width]) {
            let count = axis.keys.len();
            let is_wide = |cell: usize| {
                let mut bones = cells[cell].iter().zip(&cells[cell + step]);
                bones.any(|(a, b)| a.rotation.angle_between(b.rotation) > WIDEST_TURN)
            };
            for key in (0..count - 1).rev() {
                let mut on_key = (0..cells.len()).filter(|cell| cell / step % count == key);
                let middle = axis.keys[key].midpoint(axis.keys[key + 1]);
                if axis.keys.len() < MOST_KEYS && on_key.any(is_wide) {
                    axis.keys.insert(key + 1, middle);
                    has_grown = true;
                }
            }
        }
        if !has_grown {
            break cells;
        }
    };
    let frames = || [&reference].into_iter().chain(&cells);
    let channel = |bone: usize| Channel::from_frames(frames().map(|frame| frame[bone]));
    let poses = Clip {
        name: "offsets".into(),
        seconds: 0.0,
        frame_count: 1 + cells.len(),
        looping: false,
        bones: (0..reference.len()).map(channel).collect(),
        meshes: Vec::new(),
        events: Vec::new(),
        root_motion: None,
    };
    Ok(Grid {
        axes,
        cells: Cells::Offsets { poses, in_parent },
    })
}
