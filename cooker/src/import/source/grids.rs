//! Bakes what `--parameters` keeps of a sequence, its layers and the autoplay sequences.
//!
//! A parameter that blends moving animations, as in a walk, gives a grid of whole clips. One that
//! blends still poses, as an aim matrix does, gives a grid of offsets, which is far smaller and
//! cheaper to play. So does any after the two that a grid of clips can have.

use std::collections::HashMap;

use glam::Vec3;

use super::bake::{Baker, Playable};
use super::library::{Library, SequenceId};
use super::parameters::{Parameter, Steering};
use super::playback::Settings;
use super::records::{self, layer_flag, motion_flag};
use crate::import::blends::{self, Blends, Controller, Steered};
use crate::import::context::Context;
use crate::import::details::ClipSummary;
use crate::import::error::Result;
use crate::import::limits::Tally;
use crate::scene::{self, Clip, GridAxis};

/// The keys of a parameter that sets a sequence's cycle.
const CYCLE_KEYS: u8 = 9;

/// Chooses the parameters, and returns all of the model's bone controllers.
pub fn choose(library: &Library, context: &mut Context) -> Result<Vec<Controller>> {
    let (mdl, mut controllers) = (library.model(), Vec::new());
    for record in
        (mdl.input).table::<records::Controller>(0, mdl.header.controllers, "bone controllers")?
    {
        // The bits are X, Y and Z, and then turns about them.
        let kind = record.kind.trailing_zeros() as usize;
        controllers.push(Controller {
            channel: record.channel,
            bone: mdl.bone(record.at, record.bone)?,
            axis: Vec3::AXES[kind % 3],
            turns: kind >= 3,
            in_parent: true,
            range: record.range,
        });
    }
    let known = library
        .files
        .iter()
        .flat_map(|file| &file.parameters)
        .map(|own| {
            let [a, b] = own.range;
            scene::Parameter {
                name: own.name.clone(),
                range: [a.min(b), a.max(b)],
                period: own.period.max(0.0),
            }
        });
    let known = known.chain(controllers.iter().map(Controller::parameter));
    (context.blends).choose(
        known.collect(),
        &context.options.parameters,
        &mdl.input.path,
    )?;
    Ok(controllers)
}

/// One sequence's dependence on chosen parameters.
struct Use {
    sequence: SequenceId,
    /// One or two.
    axes: Vec<GridAxis>,
    /// Whether its effect is the same throughout the clip.
    is_still: bool,
    flags: u32,
}

pub struct GridBaker<'a> {
    baker: &'a Baker<'a>,
    autoplay_poses: Tally,
    /// The grid that some still deltas have made, which is the same whatever clip they are added to.
    shared: HashMap<(Vec<usize>, Vec<SequenceId>), usize>,
}

impl<'a> GridBaker<'a> {
    pub fn new(baker: &'a Baker<'a>, autoplay_poses: Tally) -> Self {
        Self {
            baker,
            autoplay_poses,
            shared: HashMap::new(),
        }
    }

    /// Bakes the grids of the clip at `index`.
    pub fn add(&mut self, index: usize, playable: &Playable, context: &mut Context) -> Result<()> {
        if context.blends.parameters.is_empty() {
            return Ok(());
        }
        let (settings, mut uses) = (self.baker.settings(&playable.steering), Vec::new());
        let autoplay = self.baker.autoplay.iter().filter(|&&id| id != playable.id);
        for &id in [&playable.id].into_iter().chain(autoplay) {
            collect(
                settings,
                &context.blends,
                id,
                true,
                &mut Vec::new(),
                &mut uses,
            );
        }

        let parameters = |own: &Use| Vec::from_iter(own.axes.iter().map(|axis| axis.parameter));
        let mut taken: Vec<usize> = Vec::new();
        for own in uses.iter().filter(|own| !own.is_still) {
            let mut more = parameters(own);
            more.retain(|parameter| !taken.contains(parameter));
            more.dedup();
            if taken.len() + more.len() <= 2 {
                taken.extend(more);
            }
        }
        let mut steered = Steered {
            axes: merged_axes(&uses, &taken),
            ..Steered::default()
        };
        for values in blends::cell_values(&steered.axes) {
            steered
                .cells
                .push(self.bake(playable, &steered.axes, &values, None, context)?);
        }

        for own in &uses {
            let mut group = parameters(own);
            group.retain(|parameter| !taken.contains(parameter));
            group.dedup();
            if !group.is_empty() {
                taken.extend(&group);
                steered
                    .offsets
                    .push(self.offsets(playable, &uses, group, context)?);
            }
        }
        context.blends.clips.insert(index, steered);
        Ok(())
    }

    /// The number of a grid of offsets over one or two parameters.
    fn offsets(
        &mut self,
        playable: &Playable,
        uses: &[Use],
        group: Vec<usize>,
        context: &mut Context,
    ) -> Result<usize> {
        let own = || {
            uses.iter()
                .filter(|own| own.axes.iter().any(|axis| group.contains(&axis.parameter)))
        };
        let is_delta = |own: &Use| own.flags & motion_flag::DELTA != 0;
        let is_shared = own().all(|own| own.is_still && is_delta(own));
        let key = (group.clone(), own().map(|own| own.sequence).collect());
        if let Some(&grid) = self.shared.get(&key).filter(|_| is_shared) {
            return Ok(grid);
        }
        if !own().all(|own| own.is_still) {
            let names = group
                .iter()
                .map(|&at| context.blends.parameters[at].name.clone());
            let names = Vec::from_iter(names).join(" and ");
            context.warn(format!("a clip can blend motion by only two parameters, so {names} will add a still pose to some"));
        }
        let in_parent = own().all(|own| is_delta(own) && own.flags & motion_flag::POST == 0);
        let axes = merged_axes(uses, &group);
        let mut middle = |values: &[f32]| {
            let clip = self.bake(playable, &axes, values, Some(3), context)?;
            Ok(clip.bones.iter().map(|bone| bone.frame(1)).collect())
        };
        let grid = blends::offset_grid(axes.clone(), middle(&[])?, in_parent, middle)?;
        let number = context.blends.grids.len();
        context.blends.grids.push(grid);
        self.shared.extend(is_shared.then_some((key, number)));
        Ok(number)
    }

    /// A clip with some parameters at other values, and perhaps another number of frames.
    fn bake(
        &mut self,
        playable: &Playable,
        axes: &[GridAxis],
        values: &[f32],
        frames: Option<usize>,
        context: &mut Context,
    ) -> Result<Clip> {
        let name = |axis: &GridAxis| context.blends.parameters[axis.parameter].name.clone();
        let settings = axes.iter().map(name).zip(values.iter().copied());
        let cell = Playable {
            id: playable.id,
            steering: Steering(
                playable
                    .steering
                    .0
                    .iter()
                    .cloned()
                    .chain(settings)
                    .collect(),
            ),
        };
        self.baker
            .charge(&cell, &mut context.poses, &mut self.autoplay_poses)?;
        let summary = cell.summary(self.baker.settings(&cell.steering).library);
        let frames = frames.unwrap_or(summary.frames);
        self.baker.clip(&cell, &ClipSummary { frames, ..summary })
    }
}

/// An axis for each parameter, with the keys of all its uses.
fn merged_axes(uses: &[Use], parameters: &[usize]) -> Vec<GridAxis> {
    let merged = |&parameter: &usize| {
        let own = || {
            uses.iter()
                .flat_map(|own| &own.axes)
                .filter(|axis| axis.parameter == parameter)
        };
        blends::axis(
            parameter,
            own().flat_map(|axis| axis.keys.clone()),
            own().next()?.default,
        )
    };
    parameters.iter().filter_map(merged).collect()
}

/// Lists the uses in a sequence and its layers. It `is_steady` if its weight does not change with time.
fn collect(
    settings: Settings,
    blends: &Blends,
    id: SequenceId,
    is_steady: bool,
    stack: &mut Vec<SequenceId>,
    uses: &mut Vec<Use>,
) {
    let library = settings.library;
    let axis = |parameter: Option<&Parameter>, keys: &dyn Fn([f32; 2]) -> Vec<f32>| {
        let parameter = parameter?;
        let (keys, default) = (
            keys(parameter.range).into_iter(),
            parameter.value(settings.steering),
        );
        blends::axis(blends.find(&parameter.name)?, keys, default)
    };
    let mut note = |sequence: SequenceId, axes: Vec<GridAxis>| {
        let (file, own) = (&library.files[sequence.file], library.sequence(sequence));
        let holds =
            own.has(motion_flag::CYCLE_POSE) || own.grid.iter().all(|&cell| file.frames(cell) == 1);
        uses.extend((!axes.is_empty()).then_some(Use {
            sequence,
            axes,
            is_still: is_steady && holds,
            flags: own.flags,
        }));
    };
    let (parameters, sequence) = (&library.files[id.file].parameters, library.sequence(id));
    let own = (sequence.axes.iter())
        .filter_map(|own| axis(parameters.get(own.parameter?), &|_| own.keys.clone()));
    note(id, own.collect());
    if sequence.has(motion_flag::CYCLE_POSE) && settings.layered {
        let even = |[start, end]: [f32; 2]| {
            Vec::from_iter(
                (0..CYCLE_KEYS)
                    .map(|key| start + (end - start) * f32::from(key) / f32::from(CYCLE_KEYS - 1)),
            )
        };
        note(
            id,
            Vec::from_iter(axis(parameters.get(sequence.cycle_parameter), &even)),
        );
    }

    stack.push(id);
    let layers = settings.layers(id, stack);
    let fades = |layer: &records::Layer| layer.ramp[0] != layer.ramp[3];
    let by_parameter = |layer: &records::Layer| {
        layer.flags & (layer_flag::BY_PARAMETER | layer_flag::LOCAL) == layer_flag::BY_PARAMETER
    };
    for &(layer, target) in layers
        .iter()
        .filter(|(layer, _)| fades(layer) && by_parameter(layer))
    {
        let parameter = library.files[target.file]
            .parameters
            .get(layer.parameter as usize);
        let keys = |[a, b]: [f32; 2]| {
            Vec::from_iter(
                [a, b]
                    .into_iter()
                    .chain(layer.ramp.map(|at| at.max(a.min(b)).min(a.max(b)))),
            )
        };
        note(target, Vec::from_iter(axis(parameter, &keys)));
    }
    for (layer, target) in layers {
        let is_steady = is_steady && (!fades(layer) || by_parameter(layer));
        collect(settings, blends, target, is_steady, stack, uses);
    }
    stack.pop();
}
