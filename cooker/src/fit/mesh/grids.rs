//! Converts the grids that parameters steer. Offsets become changes of each track bone's own transform.

use glam::{Affine3A, Quat, Vec3A};
use hmd8::format::extras::{GridHead, OffsetRecord, ParameterRecord};

use super::assembly::Assembly;
use crate::cooked;
use crate::fit::fixed::units;
use crate::fit::prepared::rigid_part;
use crate::scene::{Cells, Clip, Grid, Parameter};

/// A bone is left out of a grid if no cell turns it by this many radians, or moves it by this share
/// of the model's size.
const LEAST_TURN: f32 = 0.01;
const LEAST_MOVE: f32 = 0.001;

/// In 4096ths.
pub fn fixed(value: f32) -> i32 {
    (value * 4096.0).round() as i32
}

pub fn parameter(parameter: &Parameter) -> (String, ParameterRecord) {
    let record = ParameterRecord {
        range: parameter.range.map(fixed),
        period: fixed(parameter.period),
    };
    (parameter.name.clone(), record)
}

impl Assembly<'_> {
    pub fn grid(&self, grid: &Grid) -> cooked::Grid {
        let (columns, rows) = (&grid.axes[0], grid.axes.get(1));
        let row_keys = rows.map_or(&[0.0][..], |rows| &rows.keys);
        let axes = [columns, rows.unwrap_or(columns)];
        let mut cooked = cooked::Grid {
            head: GridHead {
                parameters: axes.map(|axis| axis.parameter as u16),
                size: [columns.keys.len() as u16, row_keys.len() as u16],
                defaults: axes.map(|axis| fixed(axis.default)),
                ..GridHead::default()
            },
            keys: columns
                .keys
                .iter()
                .chain(row_keys)
                .copied()
                .map(fixed)
                .collect(),
            clips: Vec::new(),
            offsets: Vec::new(),
        };
        match &grid.cells {
            Cells::Clips(clips) => cooked.clips.extend(clips.iter().map(|&clip| clip as u16)),
            Cells::Offsets { poses, in_parent } => {
                let bones = self.offsets(poses, *in_parent, columns.keys.len());
                let cell = |cell: usize| bones.iter().map(move |cells| cells[cell]);
                cooked
                    .offsets
                    .extend((0..poses.frame_count - 1).flat_map(cell));
                cooked.head.bones = bones.len() as u16;
                cooked.head.flags = if *in_parent { GridHead::IN_PARENT } else { 0 };
            }
        }
        cooked
    }

    /// For each track bone that some cell moves, its offset in each cell. There is at least one.
    fn offsets(&self, poses: &Clip, in_parent: bool, width: usize) -> Vec<Vec<OffsetRecord>> {
        let (joints, last) = (&self.skeleton.joints, (poses.frame_count - 1) as f32);
        let frames =
            (0..poses.frame_count).map(|frame| self.prepared.rig.pose(poses, frame as f32 / last));
        let frames = Vec::from_iter(frames);
        let of_joint = |index: usize| {
            let local = |pose: &Vec<Affine3A>| {
                let place = |joint: usize| {
                    let place = self.place(joints[joint].node, pose);
                    (
                        Quat::from_mat3a(&rigid_part(place.matrix3)).normalize(),
                        place.translation,
                    )
                };
                let (turn, origin) = place(index);
                let (above, base) = joints[index]
                    .parent
                    .map_or((Quat::IDENTITY, Vec3A::ZERO), place);
                (above.inverse() * turn, above.inverse() * (origin - base))
            };
            let (rest_turn, rest_origin) = local(&frames[0]);
            let changes = frames[1..]
                .iter()
                .map(local)
                .map(|(turn, origin)| match in_parent {
                    true => (turn * rest_turn.inverse(), origin - rest_origin),
                    false => (rest_turn.inverse() * turn, origin - rest_origin),
                });
            self.records(index, changes.collect(), width)
        };
        let mut bones = Vec::from_iter((0..joints.len()).filter_map(of_joint));
        if bones.is_empty() {
            let still = OffsetRecord {
                rotation: [0, 0, 0, 4096],
                ..OffsetRecord::default()
            };
            bones.push(vec![still; poses.frame_count - 1]);
        }
        bones
    }

    /// `None` if the bone hardly moves.
    fn records(
        &self,
        bone: usize,
        mut cells: Vec<(Quat, Vec3A)>,
        width: usize,
    ) -> Option<Vec<OffsetRecord>> {
        let least_move = self.prepared.size * self.unit * LEAST_MOVE;
        let turns = cells
            .iter()
            .any(|(turn, _)| 2.0 * turn.xyz().length() > LEAST_TURN);
        let moves = cells.iter().any(|(_, shift)| shift.length() > least_move);
        // The runtime adds neighbours together, and fades them towards no turn.
        for cell in 1..cells.len() {
            let neighbour = cell - if cell % width == 0 { width } else { 1 };
            if cells[cell].0.dot(cells[neighbour].0) < 0.0 {
                cells[cell].0 = -cells[cell].0;
            }
        }
        let sign = 4096.0_f32.copysign(cells.iter().map(|(turn, _)| turn.w).sum());
        let record = |&(turn, shift): &(Quat, Vec3A)| OffsetRecord {
            rotation: turn.to_array().map(|part| (part * sign).round() as i16),
            translation: if moves { units(shift * 4.0) } else { [0; 3] },
            bone: bone as u16,
        };
        (turns || moves).then(|| cells.iter().map(record).collect())
    }
}
