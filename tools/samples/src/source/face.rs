//! Flexes, their controllers and their rules.

use glam::Vec3;
use half::f16;

use crate::bytes::Bytes;

/// All of a model's flexes. They move the first mesh of its first body part.
#[derive(Clone, Debug, Default)]
pub struct Face {
    /// Each from 0 to 1.
    pub controllers: Vec<String>,
    /// Each flex's name, and the rule that gives its weight.
    pub flexes: Vec<(String, Vec<Step>)>,
    pub shapes: Vec<Shape>,
}

/// A step of a rule, which runs on a stack.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Constant(f32),
    Controller(u32),
    Flex(u32),
    Subtract,
    Multiply,
}

#[derive(Clone, Debug)]
pub struct Shape {
    /// The flex that moves it, and the one for its other side, or 0.
    pub flexes: [u32; 2],
    /// Each vertex, how much it follows the other side in 255ths, and how far it moves.
    pub offsets: Vec<(u16, u8, Vec3)>,
}

impl Face {
    /// Adds a controller that moves some vertices directly.
    pub fn add(&mut self, name: &str, offsets: impl Iterator<Item = (u16, Vec3)>) {
        self.shapes.push(Shape {
            flexes: [self.flexes.len() as u32, 0],
            offsets: offsets
                .map(|(vertex, offset)| (vertex, 0, offset))
                .collect(),
        });
        let rule = vec![Step::Controller(self.controllers.len() as u32)];
        self.flexes.push((name.into(), rule));
        self.controllers.push(name.into());
    }

    pub(super) fn write_rules(&self, file: &mut Bytes) {
        for (at, (name, _)) in file.table(0, 260, &self.flexes, 4) {
            file.point(at, 0).text(name);
        }
        for (at, name) in file.table(0, 268, &self.controllers, 20) {
            file.point(at, 0).text("default").point(at, 4).text(name);
            file.set(at + 8, -1_i32);
            file.set(at + 12, [0.0_f32, 1.0]);
        }
        for (flex, (at, (_, rule))) in file.table(0, 276, &self.flexes, 12).into_iter().enumerate()
        {
            file.int(at, flex);
            for (at, &step) in file.table(at, 4, rule, 8) {
                let words = match step {
                    Step::Constant(value) => [1, value.to_bits()],
                    Step::Controller(index) => [2, index],
                    Step::Flex(index) => [3, index],
                    Step::Subtract => [5, 0],
                    Step::Multiply => [6, 0],
                };
                file.set(at, words);
            }
        }
    }

    /// `mesh` is where the mesh's record is.
    pub(super) fn write_shapes(&self, file: &mut Bytes, mesh: usize) {
        for (at, shape) in file.table(mesh, 16, &self.shapes, 60) {
            file.set(at, shape.flexes[0]);
            file.set(at + 4, [0.0_f32, 1.0, 10.0, 11.0]);
            file.set(at + 28, shape.flexes[1]);
            for (at, &(vertex, side, offset)) in file.table(at, 20, &shape.offsets, 16) {
                file.set(at, vertex);
                file.set(at + 2, [255, side]);
                file.set(
                    at + 4,
                    offset.to_array().map(|c| f16::from_f32(c).to_bits()),
                );
            }
        }
    }
}
