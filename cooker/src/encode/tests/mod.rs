//! What is encoded comes back through the runtime.

mod round_trip;
mod stream;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32
    }

    fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    fn within<const N: usize>(&mut self, reach: i16) -> [i16; N] {
        [0; N].map(|_| (self.below(2 * reach as usize + 1) as i32 - i32::from(reach)) as i16)
    }

    /// From one to `most` items.
    fn some<T>(&mut self, most: usize, item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count = 1 + self.below(most);
        self.many(count, item)
    }

    fn many<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }
}
