//! Flex rules: small stack programs that give each flex its weight from the flex controllers.

use super::mdl::Mdl;
use super::records::{FlexRule, FlexStep};
use crate::import::error::Result;
use crate::import::input::At;

/// The engine's own limit on flexes is a quarter of this.
const MOST_FLEXES: usize = 4096;

pub struct Rules {
    flexes: usize,
    /// Each rule's flex and program.
    rules: Vec<(usize, Vec<At<FlexStep>>)>,
    /// Of each controller.
    pub ranges: Vec<[f32; 2]>,
}

impl Rules {
    pub fn read(mdl: &Mdl, ranges: Vec<[f32; 2]>) -> Result<Self> {
        let input = &mdl.input;
        let flexes = (mdl.header.flexes.count.max(0) as usize).min(MOST_FLEXES);
        let rules = input.table::<FlexRule>(0, mdl.header.flex_rules, "flex rules")?;
        let rules = rules.iter().map(|rule| {
            let flex = input.index(rule.at, rule.flex, flexes, "flex")?;
            Ok((
                flex,
                input.table(rule.at, rule.steps, "a flex rule's steps")?,
            ))
        });
        Ok(Self {
            flexes,
            rules: rules.collect::<Result<_>>()?,
            ranges,
        })
    }

    /// What evaluating them once costs.
    pub fn steps(&self) -> usize {
        self.flexes
            + self
                .rules
                .iter()
                .map(|(_, steps)| 1 + steps.len())
                .sum::<usize>()
    }

    /// The weight of each flex.
    pub fn evaluate(&self, controllers: &[f32]) -> Vec<f32> {
        let mut weights = vec![0.0; self.flexes];
        for (flex, steps) in &self.rules {
            let mut machine = Machine {
                stack: Vec::new(),
                controllers,
                ranges: &self.ranges,
                weights: &weights,
            };
            // The engine passes over a step that lacks its operands.
            steps.iter().for_each(|step| _ = machine.run(step));
            let weight = machine.stack.first().copied();
            weights[*flex] = weight.filter(|weight| weight.is_finite()).unwrap_or(0.0);
        }
        weights
    }
}

/// 0 outside a span and 1 on its plateau, with a straight rise and fall between.
pub fn trapezium([start, peak, tail, end]: [f32; 4], at: f32) -> f32 {
    match at {
        at if at <= start || at >= end => 0.0,
        at if at < peak => (at - start) / (peak - start),
        at if at > tail => (end - at) / (end - tail),
        _ => 1.0,
    }
}

struct Machine<'a> {
    stack: Vec<f32>,
    controllers: &'a [f32],
    ranges: &'a [[f32; 2]],
    weights: &'a [f32],
}

impl Machine<'_> {
    fn run(&mut self, step: &FlexStep) -> Option<()> {
        let index = step.index as usize;
        let result = match step.operation {
            1 => step.value,
            2 => *self.controllers.get(index)?,
            3 => *self.weights.get(index)?,
            4 => self.take().map(|[a, b]| a + b)?,
            5 => self.take().map(|[a, b]| a - b)?,
            6 => self.take().map(|[a, b]| a * b)?,
            7 => self
                .take()
                .map(|[a, b]| if b > 1e-4 { a / b } else { 0.0 })?,
            8 => self.take().map(|[a]| -a)?,
            13 => self.take().map(|[a, b]| a.max(b))?,
            14 => self.take().map(|[a, b]| a.min(b))?,
            // The two halves of a controller that runs from -1 to 1.
            15 => (-*self.controllers.get(index)?).clamp(0.0, 1.0),
            16 => self.controllers.get(index)?.clamp(0.0, 1.0),
            // One of several shapes, which a second controller chooses among.
            17 => {
                let [start, peak, tail, end, chooser] = self.take()?;
                let choice = *self.controllers.get(chooser as usize)?;
                trapezium([start, peak, tail, end], choice) * self.controllers.get(index)?
            }
            // A shape that needs several others, and one that several others suppress.
            18 => self.product(index)?,
            19 => (1.0 - self.product(index)?) * self.stack.pop()?,
            20 | 21 => self.eyelid(index, step.operation == 21)?,
            _ => return None,
        };
        self.stack.push(result);
        Some(())
    }

    fn take<const N: usize>(&mut self) -> Option<[f32; N]> {
        let top = *self.stack.last_chunk()?;
        self.stack.truncate(self.stack.len() - N);
        Some(top)
    }

    fn product(&mut self, count: usize) -> Option<f32> {
        let start = self.stack.len().checked_sub(count)?;
        Some(self.stack.drain(start..).product())
    }

    /// How far a lid closes. `meeting` is the controller of the height at which the two lids meet.
    fn eyelid(&mut self, meeting: usize, is_upper: bool) -> Option<f32> {
        let [gaze, _, closer] = self.take()?;
        let share = |controller: usize| {
            let [least, most] = *self.ranges.get(controller)?;
            Some(((self.controllers[controller] - least) / (most - least)).clamp(0.0, 1.0))
        };
        let upwards = (gaze >= 0.0).then(|| share(gaze as usize)).flatten();
        let upwards = upwards.map_or(0.0, |share| 2.0 * share - 1.0);
        let own = match is_upper {
            true => share(meeting)? * (1.0 + upwards.min(0.0)),
            false => (1.0 - share(meeting)?) * (1.0 - upwards.max(0.0)),
        };
        Some(own * share(closer as usize)?)
    }
}
