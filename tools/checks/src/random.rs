//! Seeded random numbers that are the same on both machines.

/// Xorshift32. Its seed must not be 0.
pub struct Random(pub u32);

impl Random {
    /// The next 32 bits.
    pub fn bits(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// From 0 up to `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    /// Of any magnitude, and often an extreme.
    pub fn wild(&mut self) -> i32 {
        match self.below(16) {
            0 => [0, -1, i32::MAX, i32::MIN][self.below(4)],
            _ => self.bits() as i32 >> self.below(32),
        }
    }
}
