//! Pose parameters, the values by which a game steers a model's blends.

use super::mdl::Mdl;
use super::records;
use crate::import::error::Result;
use crate::import::options::ImportOptions;

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub range: [f32; 2],
    pub period: f32,
    /// What `--blend` set it to.
    pub chosen: Option<f32>,
}

/// The values that a clip is baked at: one so that it does not walk on the spot, if it needs that,
/// and then those of a grid's cell.
#[derive(Clone, Default)]
pub struct Steering(pub Vec<(String, f32)>);

impl Parameter {
    pub fn read_all(mdl: &Mdl, options: &ImportOptions) -> Result<Vec<Self>> {
        let records = (mdl.input).table::<records::PoseParameter>(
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
                period: record.period,
            })
        });
        parameters.collect()
    }

    /// It is 0 unless something sets it, and then wrapped and clamped into its range.
    pub fn value(&self, steering: &Steering) -> f32 {
        let mut settings = steering.0.iter();
        let steered = settings.rfind(|(name, _)| name.eq_ignore_ascii_case(&self.name));
        let mut value = (steered.map(|&(_, value)| value).or(self.chosen)).unwrap_or(0.0);
        let [start, end] = self.range;
        // A grid's first and last columns may differ, though they are a whole turn apart.
        if self.period > 0.0 && steered.is_none() {
            let lowest = start.midpoint(end) - self.period / 2.0;
            value = lowest + (value - lowest).rem_euclid(self.period);
        }
        value.max(start.min(end)).min(start.max(end))
    }

    /// Its value, from 0 at the start of its range to 1 at the end.
    pub fn share(&self, steering: &Steering) -> f32 {
        let [start, end] = self.range;
        Some((self.value(steering) - start) / (end - start))
            .filter(|share| share.is_finite())
            .unwrap_or(0.0)
    }
}
