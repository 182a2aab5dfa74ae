//! One `.mdl` file that holds sequences: the model itself, or one that it includes.

use super::mdl::Mdl;
use super::parameters::{Parameter, Steering};
use super::records;
use super::sequence::Sequence;
use crate::import::error::Result;
use crate::import::input::{At, Input, offset};
use crate::import::studio;

pub struct LibraryFile {
    pub mdl: Mdl,
    pub animations: Vec<At<records::Animation>>,
    pub parameters: Vec<Parameter>,
    pub sequences: Vec<Sequence>,
    /// For each bone of the model, the bone of this file that has its name.
    pub bone_map: Vec<Option<usize>>,
    pub blocks: Vec<[i32; 2]>,
    pub ani_name: String,
    pub ani: Option<Input>,
}

impl LibraryFile {
    /// The .ani, and where in it a block starts.
    pub fn block(&self, at: usize, block: i32) -> Result<(&Input, usize)> {
        let input = &self.mdl.input;
        let [start, _] =
            self.blocks[input.index(at, block, self.blocks.len(), "animation block")?];
        let ani = (self.ani.as_ref())
            .ok_or_else(|| input.damaged(at, "a clip lies in an .ani file that is not named"))?;
        Ok((ani, offset(0, start)))
    }

    /// The model's bone for one of this file's.
    pub fn model_bone(&self, own: usize) -> Option<usize> {
        self.bone_map.iter().position(|&mapped| mapped == Some(own))
    }

    pub fn frames(&self, animation: usize) -> usize {
        self.animations[animation].frame_count.max(1) as usize
    }

    /// The most frames that any animation of a sequence's blend has.
    pub fn frame_count(&self, sequence: &Sequence, steering: &Steering) -> usize {
        let cells = sequence.timed_cells(&self.parameters, steering);
        cells
            .iter()
            .map(|cell| self.frames(cell.animation))
            .max()
            .unwrap_or(1)
    }

    /// The engine blends cycles a second, of which a still animation has none.
    pub fn seconds(&self, sequence: &Sequence, steering: &Steering) -> f32 {
        let cells = sequence.timed_cells(&self.parameters, steering).into_iter();
        let moving = cells.filter(|cell| self.frames(cell.animation) > 1);
        let rate: f32 = moving
            .map(|cell| {
                cell.weight
                    / studio::seconds(
                        self.frames(cell.animation),
                        self.animations[cell.animation].fps,
                    )
            })
            .sum();
        if rate > 0.0 { rate.recip() } else { 0.0 }
    }
}
