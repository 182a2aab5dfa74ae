//! The geometry coprocessor: the real one on the console, and a bit-exact model of it elsewhere.
//!
//! This module is not part of the stable API. It is reachable so that the console's self-test can
//! hold the two equal.
#![allow(missing_docs)]

mod borrowed;
#[cfg(target_arch = "mips")]
mod hardware;
pub mod software;

pub(crate) use borrowed::Borrowed;
#[cfg(target_arch = "mips")]
pub use hardware::Gte;
#[cfg(not(target_arch = "mips"))]
pub use software::Gte;

/// A vertex as the GTE takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GteVertexWords {
    /// The VXY word: x in the low half, y in the high.
    pub xy: u32,
    /// The VZ word: z, sign-extended.
    pub z: u32,
}

impl GteVertexWords {
    #[inline(always)]
    pub(crate) fn new([x, y, z]: [i16; 3]) -> Self {
        Self {
            xy: x as u16 as u32 | (y as u32) << 16,
            z: z as u32,
        }
    }

    /// x, y and z.
    #[inline(always)]
    pub const fn position(self) -> [i16; 3] {
        [self.xy as i16, (self.xy >> 16) as i16, self.z as i16]
    }
}

/// Data registers are 0 to 31, and control registers 32 to 63.
pub mod reg {
    pub const VXY0: u32 = 0;
    pub const VZ0: u32 = 1;
    pub const VXY1: u32 = 2;
    pub const VZ1: u32 = 3;
    pub const VXY2: u32 = 4;
    pub const VZ2: u32 = 5;
    pub const RGBC: u32 = 6;
    pub const OTZ: u32 = 7;
    pub const IR0: u32 = 8;
    pub const IR1: u32 = 9;
    pub const IR2: u32 = 10;
    pub const IR3: u32 = 11;
    pub const SXY0: u32 = 12;
    pub const SXY1: u32 = 13;
    pub const SXY2: u32 = 14;
    pub const SXYP: u32 = 15;
    pub const SZ0: u32 = 16;
    pub const SZ1: u32 = 17;
    pub const SZ2: u32 = 18;
    pub const SZ3: u32 = 19;
    pub const RGB0: u32 = 20;
    pub const RGB2: u32 = 22;
    pub const MAC0: u32 = 24;
    pub const MAC1: u32 = 25;
    pub const MAC2: u32 = 26;
    pub const MAC3: u32 = 27;
    pub const LZCS: u32 = 30;
    pub const LZCR: u32 = 31;
    /// Each matrix takes five registers, and is followed by its vector's three.
    pub const ROTATION: u32 = 32;
    pub const TRANSLATION: u32 = 37;
    pub const LIGHT: u32 = 40;
    pub const AMBIENT: u32 = 45;
    pub const COLOUR: u32 = 48;
    pub const OFX: u32 = 56;
    pub const OFY: u32 = 57;
    pub const H: u32 = 58;
    pub const DQA: u32 = 59;
    pub const DQB: u32 = 60;
    pub const ZSF3: u32 = 61;
    pub const ZSF4: u32 = 62;
    pub const FLAG: u32 = 63;

    pub(super) const DATA: [u32; 2] = [0, 32];
    pub(super) const CONTROL: [u32; 2] = [32, 64];
    pub(super) const ALL: [u32; 2] = [0, 64];

    /// Fails unless `count` registers from `first` lie in the bank `[start, end]`.
    pub(super) const fn assert_registers(first: u32, count: u32, [start, end]: [u32; 2]) {
        assert!(start <= first && first + count <= end, "no such register");
    }
}

/// The commands that drawing uses, with their cycles.
pub mod op {
    /// Results are shifted down 12 bits.
    pub(super) const SHIFT: u32 = 1 << 19;
    /// IR registers stop at 0 rather than -32768.
    pub(super) const POSITIVE: u32 = 1 << 10;

    /// A command has 25 bits. Any higher one would change the instruction's opcode.
    pub(super) const fn assert_command(command: u32) {
        assert!(command < 1 << 25, "not a GTE command");
    }

    const fn mvmva(matrix: u32, vector: u32, added: u32) -> u32 {
        0x12 | matrix << 17 | vector << 15 | added << 13
    }

    /// Pushes the screen place and depth of `ROTATION * V0 + TRANSLATION`. 15 cycles.
    pub const RTPS: u32 = 0x01 | SHIFT;
    /// [`RTPS`] of V0, V1 and V2. 23 cycles.
    pub const RTPT: u32 = 0x30 | SHIFT;
    /// MAC0 = twice the area of SXY0, SXY1, SXY2; negative if counter-clockwise. 8 cycles.
    pub const NCLIP: u32 = 0x06;
    /// MAC0 = `ZSF3 * (SZ1 + SZ2 + SZ3)`. 5 cycles.
    pub const AVSZ3: u32 = 0x2D;
    /// MAC0 = `ZSF4 * (SZ0 + SZ1 + SZ2 + SZ3)`. 6 cycles.
    pub const AVSZ4: u32 = 0x2E;
    /// Pushes the colour `AMBIENT + COLOUR * max(LIGHT * V0, 0)`, with RGBC's code. 14 cycles.
    pub const NCS: u32 = 0x1E | SHIFT | POSITIVE;
    /// MAC = IR = `MAC + IR0 * IR`. 5 cycles.
    pub const GPL: u32 = 0x3E | SHIFT;
    /// MAC = IR = `IR0 * IR`, unshifted. 5 cycles.
    pub const GPF: u32 = 0x3D;
    /// [`GPF`], shifted.
    pub const SCALE: u32 = GPF | SHIFT;
    /// MAC = IR = `IR * IR`, unshifted. 5 cycles.
    pub const SQUARE: u32 = 0x28;
    /// MAC = IR = the cross product of ROTATION's diagonal with IR. 6 cycles.
    pub const CROSS: u32 = 0x0C | SHIFT;
    /// MAC = IR = `ROTATION * V0`. 8 cycles, like all those below.
    pub const ROTATE: u32 = mvmva(0, 0, 3) | SHIFT;
    pub const ROTATE_V1: u32 = mvmva(0, 1, 3) | SHIFT;
    pub const ROTATE_V2: u32 = mvmva(0, 2, 3) | SHIFT;
    pub const ROTATE_IR: u32 = mvmva(0, 3, 3) | SHIFT;
    /// The same four, unshifted.
    pub const ROTATE_WIDE: u32 = mvmva(0, 0, 3);
    pub const ROTATE_V1_WIDE: u32 = mvmva(0, 1, 3);
    pub const ROTATE_V2_WIDE: u32 = mvmva(0, 2, 3);
    pub const ROTATE_IR_WIDE: u32 = mvmva(0, 3, 3);
    /// MAC = IR = `ROTATION * V0 + TRANSLATION`.
    pub const TRANSFORM: u32 = mvmva(0, 0, 0) | SHIFT;
    pub const TRANSFORM_IR: u32 = mvmva(0, 3, 0) | SHIFT;
    /// MAC = IR = `LIGHT * V0`.
    pub const ILLUMINATE: u32 = mvmva(1, 0, 3) | SHIFT;
    pub const ILLUMINATE_V1: u32 = mvmva(1, 1, 3) | SHIFT;
    pub const ILLUMINATE_V2: u32 = mvmva(1, 2, 3) | SHIFT;
    pub const ILLUMINATE_IR: u32 = mvmva(1, 3, 3) | SHIFT;
    /// MAC = IR = `COLOUR * IR`.
    pub const COLOUR_IR: u32 = mvmva(2, 3, 3) | SHIFT;
}

/// Two 16-bit numbers in a register, the first in the low half.
#[inline(always)]
pub(crate) fn pair(low: i32, high: i32) -> u32 {
    low as u32 & 0xFFFF | (high as u32) << 16
}

/// The five words of a matrix that is given column by column.
#[inline(always)]
pub(crate) fn words_of_columns([[a, d, g], [b, e, h], [c, f, i]]: [[i32; 3]; 3]) -> [u32; 5] {
    [pair(a, b), pair(c, d), pair(e, f), pair(g, h), i as u32]
}

/// The five words of a matrix's transpose.
#[inline(always)]
pub(crate) fn transposed([ab, cd, ef, gh, i]: [u32; 5]) -> [u32; 5] {
    let join = |low: u32, high: u32| low & 0xFFFF | high & 0xFFFF_0000;
    [join(ab, cd), join(gh, ab), join(ef, gh), join(cd, ef), i]
}

/// A Q12 matrix, row by row, as the five words that the GTE takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4))]
pub struct Matrix {
    pub rows: [[i16; 3]; 3],
    padding: i16,
}

impl Matrix {
    #[inline(always)]
    pub const fn new(rows: [[i16; 3]; 3]) -> Self {
        Self { rows, padding: 0 }
    }
}

impl Default for Gte {
    fn default() -> Self {
        Self::new()
    }
}

impl Gte {
    /// `FIRST` is [`reg::ROTATION`], [`reg::LIGHT`] or [`reg::COLOUR`].
    #[inline(always)]
    pub fn set_matrix<const FIRST: u32>(&mut self, matrix: &Matrix) {
        self.write_five::<FIRST>(*bytemuck::cast_ref(matrix));
    }

    #[inline(always)]
    pub fn set_v0(&mut self, vector: GteVertexWords) {
        self.write::<{ reg::VXY0 }>(vector.xy);
        self.write::<{ reg::VZ0 }>(vector.z);
    }

    /// Loads V0, V1 and V2 with the columns of a matrix that is given as its five words.
    #[inline(always)]
    pub(crate) fn set_vectors_to_columns(&mut self, [ab, cd, ef, gh, i]: [u32; 5]) {
        const HIGH: u32 = 0xFFFF_0000;
        self.write::<{ reg::VXY0 }>(ab & !HIGH | cd & HIGH);
        self.write::<{ reg::VZ0 }>(gh);
        self.write::<{ reg::VXY1 }>(ab >> 16 | ef << 16);
        self.write::<{ reg::VZ1 }>(gh >> 16);
        self.write::<{ reg::VXY2 }>(cd & !HIGH | ef & HIGH);
        self.write::<{ reg::VZ2 }>(i);
    }

    /// Loads IR1 to IR3 with the low 16 bits of each.
    #[inline(always)]
    pub(crate) fn set_ir(&mut self, [x, y, z]: [i32; 3]) {
        self.write::<{ reg::IR1 }>(x as u32);
        self.write::<{ reg::IR2 }>(y as u32);
        self.write::<{ reg::IR3 }>(z as u32);
    }

    /// Starts RTPT on three vertices.
    #[inline(always)]
    pub fn project_three(&mut self, [a, b, c]: [GteVertexWords; 3]) {
        self.set_v0(a);
        self.write::<{ reg::VXY1 }>(b.xy);
        self.write::<{ reg::VZ1 }>(b.z);
        self.write::<{ reg::VXY2 }>(c.xy);
        self.write::<{ reg::VZ2 }>(c.z);
        self.run::<{ op::RTPT }>();
    }

    /// Twice the area of a triangle of screen words: negative if it runs counter-clockwise.
    #[inline(always)]
    pub fn area(&mut self, [a, b, c]: [u32; 3]) -> i32 {
        self.write::<{ reg::SXY0 }>(a);
        self.write::<{ reg::SXY1 }>(b);
        self.write::<{ reg::SXY2 }>(c);
        self.run::<{ op::NCLIP }>();
        self.read::<{ reg::MAC0 }>() as i32
    }

    /// The 24-bit colour of a normal that is packed as the face stream packs them.
    #[inline(always)]
    pub fn shade(&mut self, normal: u32) -> u32 {
        self.set_v0(GteVertexWords {
            xy: normal,
            z: normal << 8,
        });
        self.run::<{ op::NCS }>();
        self.read::<{ reg::RGB2 }>() & 0xFF_FFFF
    }

    /// Three [`product`](Self::product)s.
    #[inline(always)]
    pub(crate) fn products<const FIRST: u32, const SECOND: u32, const THIRD: u32>(
        &mut self,
    ) -> [[i32; 3]; 3] {
        [
            self.product::<FIRST>(),
            self.product::<SECOND>(),
            self.product::<THIRD>(),
        ]
    }

    /// Runs a command, and returns MAC1 to MAC3.
    #[inline(always)]
    pub fn product<const COMMAND: u32>(&mut self) -> [i32; 3] {
        self.run::<COMMAND>();
        let [x, y, z] = self.read_three::<{ reg::MAC1 }>();
        [x as i32, y as i32, z as i32]
    }
}
