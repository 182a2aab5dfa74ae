//! A bit-exact model of the GTE commands that drawing uses, overflow and flags included.

use super::op::{POSITIVE, SHIFT, assert_command};
use super::reg::*;

/// The divider's first guesses at a reciprocal.
const RECIPROCALS: [u8; 257] = {
    let mut table = [0; 257];
    let mut index = 0;
    while index < table.len() {
        table[index] = (0x40000 / (index + 0x100))
            .div_ceil(2)
            .saturating_sub(0x101) as u8;
        index += 1;
    }
    table
};

/// The flags that bit 31 sums up.
const ERROR_FLAGS: u32 = 0x7F87_E000;

/// Each register holds what reading it would give.
#[derive(Clone, Debug)]
pub struct Gte {
    registers: [u32; 64],
}

impl Gte {
    pub const fn new() -> Self {
        Self { registers: [0; 64] }
    }

    #[inline]
    pub fn write<const REGISTER: u32>(&mut self, value: u32) {
        const { assert_registers(REGISTER, 1, ALL) };
        self.write_register(REGISTER, value);
    }

    #[inline]
    pub fn write_three<const FIRST: u32>(&mut self, values: [u32; 3]) {
        const { assert_registers(FIRST, 3, CONTROL) };
        (FIRST..)
            .zip(values)
            .for_each(|(register, value)| self.write_register(register, value));
    }

    #[inline]
    pub fn write_five<const FIRST: u32>(&mut self, values: [u32; 5]) {
        const { assert_registers(FIRST, 5, CONTROL) };
        (FIRST..)
            .zip(values)
            .for_each(|(register, value)| self.write_register(register, value));
    }

    #[inline]
    pub fn read<const REGISTER: u32>(&mut self) -> u32 {
        const { assert_registers(REGISTER, 1, ALL) };
        self.read_register(REGISTER)
    }

    #[inline]
    pub fn read_three<const FIRST: u32>(&mut self) -> [u32; 3] {
        const { assert_registers(FIRST, 3, DATA) };
        [0, 1, 2].map(|i| self.read_register(FIRST + i))
    }

    /// Runs a command. As on the console, a number that is no command does not compile:
    ///
    /// ```compile_fail,E0080
    /// // With the coprocessor's opcode added, this would be `swc2`, a store to memory.
    /// hmd8::gte::Gte::new().run::<0xA000_0000>();
    /// ```
    #[inline]
    pub fn run<const COMMAND: u32>(&mut self) {
        const { assert_command(COMMAND) };
        self.run_command(COMMAND);
    }

    /// The index of the highest set bit of a positive number.
    #[inline]
    pub fn log2(&mut self, value: i32) -> i32 {
        31 - (value ^ value >> 31).leading_zeros() as i32
    }

    /// The colour conversion and leading-zero registers, 28 to 31, are not modelled.
    #[inline]
    pub fn write_register(&mut self, register: u32, value: u32) {
        let last_of_matrix = matches!(register, 36 | 44 | 52);
        match register {
            SXYP => self.push(SXY0, SXY2, value),
            OTZ | SZ0..=SZ3 => self.set(register, value & 0xFFFF),
            // H is unsigned, but the hardware sign-extends it when it is read.
            VZ0 | VZ1 | VZ2 | IR0..=IR3 | H | DQA | ZSF3 | ZSF4 => {
                self.set(register, value as i16 as u32)
            }
            _ if last_of_matrix => self.set(register, value as i16 as u32),
            FLAG => self.set(register, value & 0x7FFF_F000),
            _ => self.set(register, value),
        }
    }

    #[inline]
    pub fn read_register(&self, register: u32) -> u32 {
        match register {
            SXYP => self.get(SXY2),
            FLAG => self.get(FLAG) | ((self.get(FLAG) & ERROR_FLAGS != 0) as u32) << 31,
            _ => self.get(register),
        }
    }

    /// Commands that are not in [`op`](super::op) only clear the flags.
    #[inline]
    pub fn run_command(&mut self, command: u32) {
        self.set(FLAG, 0);
        match command & 0x3F {
            0x01 => self.project(command, 1),
            0x30 => self.project(command, 3),
            0x06 => {
                let [[ax, ay], [bx, by], [cx, cy]] = [SXY0, SXY1, SXY2].map(|r| self.halves(r));
                self.set_mac0(ax * (by - cy) + bx * (cy - ay) + cx * (ay - by));
            }
            0x2D => self.average_depth(SZ1, ZSF3),
            0x2E => self.average_depth(SZ0, ZSF4),
            0x12 => {
                let [matrix, vector, added] = [17, 15, 13].map(|at| command >> at & 3);
                let added = (added < 3).then_some(TRANSLATION + 8 * added);
                self.multiply(command, ROTATION + 8 * matrix, self.vector(vector), added);
                self.set_irs(command);
            }
            0x1E => {
                self.multiply(command, LIGHT, self.vector(0), None);
                self.set_irs(command);
                self.multiply(command, COLOUR, self.vector(3), Some(AMBIENT));
                self.set_irs(command);
                self.push_colour();
            }
            0x0C => {
                let diagonal = [0, 2, 4].map(|word| self.halves(ROTATION + word)[0]);
                let vector = self.vector(3);
                for i in 0..3 {
                    let (j, k) = ((i as usize + 1) % 3, (i as usize + 2) % 3);
                    let sum = diagonal[j] * vector[k] - diagonal[k] * vector[j];
                    self.set(MAC1 + i, (sum >> shift(command)) as u32);
                }
                self.set_irs(command);
            }
            0x28 => {
                for i in 0..3 {
                    let square = self.signed(IR1 + i).pow(2);
                    self.set(MAC1 + i, (square >> shift(command)) as u32);
                }
                self.set_irs(command);
            }
            operation @ (0x3D | 0x3E) => {
                for i in 0..3 {
                    let product = self.signed(IR0) * self.signed(IR1 + i);
                    let base = if operation == 0x3E {
                        self.signed(MAC1 + i)
                    } else {
                        0
                    };
                    let sum = self.accumulate(i, (base << shift(command)) + product);
                    self.set(MAC1 + i, (sum >> shift(command)) as u32);
                }
                self.set_irs(command);
                self.push_colour();
            }
            _ => {}
        }
    }

    #[inline]
    fn get(&self, register: u32) -> u32 {
        self.registers[register as usize & 63]
    }

    #[inline]
    fn set(&mut self, register: u32, value: u32) {
        self.registers[register as usize & 63] = value;
    }

    #[inline]
    fn signed(&self, register: u32) -> i64 {
        (self.get(register) as i32).into()
    }

    #[inline]
    fn halves(&self, register: u32) -> [i64; 2] {
        [
            (self.get(register) as i16).into(),
            self.signed(register) >> 16,
        ]
    }

    /// V0, V1, V2 or the IR registers.
    #[inline]
    fn vector(&self, index: u32) -> [i64; 3] {
        if index == 3 {
            return [IR1, IR2, IR3].map(|register| self.signed(register));
        }
        let [x, y] = self.halves(VXY0 + 2 * index);
        [x, y, self.signed(VZ0 + 2 * index)]
    }

    /// Shifts the queue of registers from `first` to `last` along.
    fn push(&mut self, first: u32, last: u32, value: u32) {
        (first..last).for_each(|register| self.set(register, self.get(register + 1)));
        self.set(last, value);
    }

    #[inline]
    fn raise(&mut self, flag: u32, raised: bool) {
        self.registers[FLAG as usize] |= (raised as u32) << flag;
    }

    #[inline]
    fn saturate(&mut self, value: i64, least: i64, greatest: i64, flag: u32) -> u32 {
        self.raise(flag, value < least || value > greatest);
        value.clamp(least, greatest) as u32
    }

    /// The accumulators are 44 bits wide, and checked after each addition.
    #[inline]
    fn accumulate(&mut self, row: u32, sum: i64) -> i64 {
        self.raise(30 - row, sum >= 1 << 43);
        self.raise(27 - row, sum < -(1 << 43));
        sum << 20 >> 20
    }

    fn set_mac0(&mut self, value: i64) -> i64 {
        self.raise(16, value > i64::from(i32::MAX));
        self.raise(15, value < i64::from(i32::MIN));
        self.set(MAC0, value as u32);
        value
    }

    /// Sets MAC1 to MAC3, and returns the last before its shift.
    #[inline]
    fn multiply(&mut self, command: u32, matrix: u32, vector: [i64; 3], added: Option<u32>) -> i64 {
        let mut sum = 0;
        for row in 0..3 {
            sum = added.map_or(0, |added| self.signed(added + row) << 12);
            for (element, factor) in (3 * row..).zip(vector) {
                let element = self.halves(matrix + element / 2)[element as usize % 2];
                sum = self.accumulate(row, sum + element * factor);
            }
            self.set(MAC1 + row, (sum >> shift(command)) as u32);
        }
        sum
    }

    #[inline]
    fn set_irs(&mut self, command: u32) {
        let least = if command & POSITIVE != 0 { 0 } else { -0x8000 };
        for row in 0..3 {
            let value = self.saturate(self.signed(MAC1 + row), least, 0x7FFF, 24 - row);
            self.set(IR1 + row, value);
        }
    }

    fn push_colour(&mut self) {
        let mut colour = self.get(RGBC) & 0xFF00_0000;
        for row in 0..3 {
            colour |= self.saturate(self.signed(MAC1 + row) >> 4, 0, 0xFF, 21 - row) << (8 * row);
        }
        self.push(RGB0, RGB2, colour);
    }

    fn average_depth(&mut self, first: u32, factor: u32) {
        let sum: i64 = (first..=SZ3).map(|register| self.signed(register)).sum();
        let scaled = self.set_mac0(sum * self.signed(factor));
        let slot = self.saturate(scaled >> 12, 0, 0xFFFF, 18);
        self.set(OTZ, slot);
    }

    fn project(&mut self, command: u32, vertices: u32) {
        let mut scale = 0;
        for vertex in 0..vertices {
            let depth =
                self.multiply(command, ROTATION, self.vector(vertex), Some(TRANSLATION)) >> 12;
            // IR3 saturates as usual, but its flag goes by the depth.
            let earlier = self.get(FLAG) & 1 << 22;
            self.set_irs(command);
            self.set(FLAG, self.get(FLAG) & !(1 << 22) | earlier);
            self.saturate(depth, -0x8000, 0x7FFF, 22);
            let depth = self.saturate(depth, 0, 0xFFFF, 18);
            self.push(SZ0, SZ3, depth);

            scale = self.divide(self.get(H) & 0xFFFF, depth);
            let [x, y] = [0, 1].map(|axis| {
                let place =
                    self.set_mac0(self.signed(OFX + axis) + self.signed(IR1 + axis) * scale);
                self.saturate(place >> 16, -0x400, 0x3FF, 14 - axis)
            });
            self.push(SXY0, SXY2, x & 0xFFFF | y << 16);
        }
        let cue = self.set_mac0(self.signed(DQB) + self.signed(DQA) * scale);
        let cue = self.saturate(cue >> 12, 0, 0x1000, 12);
        self.set(IR0, cue);
    }

    /// `focal / depth` in Q16, by a table and one Newton step.
    fn divide(&mut self, focal: u32, depth: u32) -> i64 {
        const SATURATED: i64 = 0x1_FFFF;
        if focal >= depth * 2 {
            self.raise(17, true);
            return SATURATED;
        }
        let shift = (depth as u16).leading_zeros();
        let (dividend, divisor) = (i64::from(focal << shift), i64::from(depth << shift));
        let guess = RECIPROCALS[(divisor as usize - 0x7FC0) >> 7] as i64 + 0x101;
        let correction = (0x200_0080 - divisor * guess) >> 8;
        let reciprocal = (0x80 + correction * guess) >> 8;
        ((dividend * reciprocal + 0x8000) >> 16).min(SATURATED)
    }
}

#[cfg(target_arch = "mips")]
impl Default for Gte {
    fn default() -> Self {
        Self::new()
    }
}

#[inline]
fn shift(command: u32) -> u32 {
    if command & SHIFT != 0 { 12 } else { 0 }
}
