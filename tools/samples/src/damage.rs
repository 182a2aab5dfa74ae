//! Seeded damage to files.

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.bits() as usize % end
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Of any magnitude, and often an extreme.
    pub fn wild(&mut self) -> i32 {
        match self.below(8) {
            0 => self.pick(&[0, -1, i32::MAX, i32::MIN]),
            _ => self.bits() as i32 >> self.below(32),
        }
    }
}

/// Makes one to three changes to a file that is not empty. JSON and TOML stay well-formed.
pub fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let is_text =
        str::from_utf8(bytes).is_ok_and(|text| text.starts_with("{\"") || text.contains(" = "));
    for _ in 0..=random.below(3) {
        if is_text {
            change_a_number(bytes, random);
        } else {
            change_bytes(bytes, random);
        }
    }
}

fn change_bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    const COUNTS: [u32; 6] = [0, 1, 2, 255, 0xFFFF, 1_000_000_000];
    const FLOATS: [f32; 6] = [f32::NAN, f32::INFINITY, f32::MAX, 5e8, 1e-20, -0.0];
    // Most of a record is padding, so aim near a byte that holds something.
    let tries = if random.below(4) == 0 { 1 } else { 64 };
    let at = (0..tries)
        .map(|_| random.below(bytes.len()))
        .reduce(|first, next| if bytes[first] == 0 { next } else { first })
        .unwrap_or(0);
    let word = match random.below(16) {
        0 => return bytes.truncate(at + 1),
        1..5 => return bytes[at] = random.bits() as u8,
        5..8 => return bytes[at] = bytes[at].wrapping_add(random.pick(&[1, 255])),
        8..11 => random.pick(&COUNTS),
        11..14 => random.pick(&FLOATS).to_bits(),
        _ => random.wild() as u32,
    };
    let start = random.pick(&[at & !3, at & !3, at.saturating_sub(1), at]);
    for (byte, new) in bytes[start..].iter_mut().zip(word.to_le_bytes()) {
        *byte = new;
    }
}

fn change_a_number(text: &mut Vec<u8>, random: &mut Random) {
    const NUMBERS: &str = "0 1 2 3 5 16 5121 5125 1000000000 18446744073709551615 1e30 1e-30 -1";
    let starts_number = |&at: &usize| text[at].is_ascii_digit() && b":[, ".contains(&text[at - 1]);
    let start = random.pick(&Vec::from_iter((1..text.len()).filter(starts_number)));
    let len = (text[start..].iter())
        .take_while(|byte| !b",]}\r\n".contains(byte))
        .count();
    let number = random.pick(&Vec::from_iter(NUMBERS.split(' ')));
    text.splice(start..start + len, number.bytes());
}
