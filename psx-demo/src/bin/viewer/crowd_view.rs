//! Walks through the benchmark's crowd, for a model that has levels of detail.

use core::fmt;

use console::clock::Stopwatch;
use hmd8::math::{Angle, Fixed};
use hmd8::{Affine, Micros, Target};
use psx_demo::crowd::{Crowd, CrowdError, Tally};

use crate::controls::Steering;
use crate::cost::Cost;
use crate::error::ViewError;

/// How many stand in it.
pub const MEMBERS: usize = 32;
/// How far the camera may go back and ahead, in the character's heights.
const RANGE: [i32; 2] = [-20, 4];

pub struct CrowdView {
    pub crowd: Crowd<'static, MEMBERS>,
    lod_count: usize,
    ahead: Fixed,
    /// The camera's turn swings with the sine of this.
    sway: Angle,
    last: Tally,
}

impl CrowdView {
    pub fn new(crowd: Crowd<'static, MEMBERS>, lod_count: usize) -> Self {
        Self {
            crowd,
            lod_count,
            ahead: Fixed::ZERO,
            sway: Angle::ZERO,
            last: Tally::default(),
        }
    }

    pub fn steer(&mut self, steering: Steering, fields: u16) {
        let fields = i32::from(fields);
        let step = Fixed::from_bits((steering.over - steering.away) * fields * 10);
        self.ahead =
            (self.ahead + step).clamp(Fixed::from_num(RANGE[0]), Fixed::from_num(RANGE[1]));
        self.sway += Angle((steering.around * fields * 30) as u16);
        self.crowd.move_camera(
            self.ahead,
            Angle(self.sway.sin().to_bits().wrapping_neg() as u16),
        );
    }

    pub fn draw(
        &mut self,
        elapsed: Micros,
        scratch: &mut [Affine],
        target: &mut Target,
    ) -> Result<Cost, ViewError> {
        let watch = Stopwatch::start();
        self.last = self
            .crowd
            .draw(elapsed, scratch, target)
            .map_err(|error| match error {
                CrowdError::Pose(error) => ViewError::Pose(error),
                CrowdError::Draw(error) => ViewError::Draw(error),
            })?;
        Ok(Cost {
            triangles: self.last.triangles,
            dropped: self.last.dropped,
            cycles: watch.cycles(),
        })
    }
}

/// The count at each level of detail.
impl fmt::Display for CrowdView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{MEMBERS}  LODs")?;
        (self.last.at_lod[..self.lod_count].iter()).try_for_each(|count| write!(f, " {count}"))
    }
}
