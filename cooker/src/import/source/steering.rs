//! Keeps a walk from standing still.
//!
//! Every pose parameter starts at 0, where a blend that is steered by speed goes nowhere.

use glam::Vec3;

use super::file::LibraryFile;
use super::library::{Library, SequenceId};
use super::parameters::{Parameter, Steering};
use super::records::Movement;
use super::sequence::Sequence;
use crate::import::input::{Record, offset};

/// The pose parameter for how fast a character moves ahead, in the games that have one.
const FORWARDS: &str = "move_x";
/// In inches. An animation that goes less far than this stands still.
const LEAST_TRAVEL: f32 = 1.0;

pub fn forwards(library: &Library, id: SequenceId) -> Steering {
    let (file, sequence) = (&library.files[id.file], library.sequence(id));
    let layers = sequence
        .layers
        .iter()
        .filter_map(|layer| library.layer_target(id.file, layer.sequence));
    let poses = layers.filter(|&layer| !library.sequence(layer).is_delta());
    let named = [id]
        .into_iter()
        .chain(poses)
        .find_map(|id| by_name(&library.files[id.file], library.sequence(id)));
    Steering(Vec::from_iter(named.or_else(|| by_travel(file, sequence))))
}

/// The parameters of a sequence's axes. There are none if the user has set either.
fn free_parameters<'a>(file: &'a LibraryFile, sequence: &Sequence) -> Vec<(usize, &'a Parameter)> {
    let axes = sequence.axes.iter().enumerate();
    let all = Vec::from_iter(
        axes.filter_map(|(axis, blend)| Some((axis, &file.parameters[blend.parameter?]))),
    );
    if all.iter().any(|(_, parameter)| parameter.chosen.is_some()) {
        Vec::new()
    } else {
        all
    }
}

fn by_name(file: &LibraryFile, sequence: &Sequence) -> Option<(String, f32)> {
    let mut parameters = free_parameters(file, sequence).into_iter();
    let (_, parameter) =
        parameters.find(|(_, parameter)| parameter.name.eq_ignore_ascii_case(FORWARDS))?;
    Some((
        parameter.name.clone(),
        parameter.range[0].max(parameter.range[1]),
    ))
}

/// If the blend goes nowhere as it is, the column or row of it that goes furthest ahead.
fn by_travel(file: &LibraryFile, sequence: &Sequence) -> Option<(String, f32)> {
    /// No real blend is wider, and each try looks through the whole row.
    const MOST_TRIED: usize = 64;
    let travel = |steering: &Steering| -> Vec3 {
        let cells = sequence.timed_cells(&file.parameters, steering).into_iter();
        cells
            .map(|cell| whole_travel(file, cell.animation) * cell.weight)
            .sum()
    };
    let parameters = free_parameters(file, sequence);
    if parameters.is_empty() || travel(&Steering::default()).length() >= LEAST_TRAVEL {
        return None;
    }
    let settings = parameters.into_iter().flat_map(|(axis, parameter)| {
        let keys = sequence.axes[axis].keys.iter().take(MOST_TRIED);
        keys.map(|&key| Steering(vec![(parameter.name.clone(), key)]))
    });
    let (ahead, steering) = settings
        .map(|steering| (travel(&steering).x, steering))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    steering.0.into_iter().find(|_| ahead >= LEAST_TRAVEL)
}

/// A fault in the records is reported if the clip is asked for.
fn whole_travel(file: &LibraryFile, animation: usize) -> Vec3 {
    let record = &file.animations[animation];
    let Some(last) = (record.movements.count.max(0) as usize).checked_sub(1) else {
        return Vec3::ZERO;
    };
    let at = offset(record.at, record.movements.offset).saturating_add(last * Movement::SIZE);
    (file.mdl.input.read::<Movement>(at, "movements"))
        .map_or(Vec3::ZERO, |last| last.position.into())
}
