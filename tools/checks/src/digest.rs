//! A hash that is quick on the console.

/// FNV-1a over words, with a rotation so that high bits reach the low ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(pub u32);

impl Default for Digest {
    fn default() -> Self {
        Self(0x811C_9DC5)
    }
}

impl Digest {
    /// Takes in some words.
    pub fn add(&mut self, words: impl IntoIterator<Item = u32>) {
        for word in words {
            self.0 = (self.0 ^ word).wrapping_mul(0x0100_0193).rotate_left(13);
        }
    }

    /// Takes in a matrix and a translation.
    pub fn add_transform(&mut self, rotation: [[i16; 3]; 3], translation: [i32; 3]) {
        self.add(
            rotation
                .as_flattened()
                .iter()
                .map(|&element| element as u32),
        );
        self.add(translation.map(|coordinate| coordinate as u32));
    }
}
