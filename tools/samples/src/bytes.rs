//! Builds a little-endian file out of records whose fields are set by offset.

use bytemuck::NoUninit;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "values are written as they lie in memory"
);

#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn end(&self) -> usize {
        self.0.len()
    }

    pub fn push<T: NoUninit>(&mut self, value: T) -> &mut Self {
        self.extend(&[value])
    }

    pub fn extend<T: NoUninit>(&mut self, values: &[T]) -> &mut Self {
        self.0.extend(bytemuck::cast_slice::<T, u8>(values));
        self
    }

    /// Appends text and a NUL.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.extend(text.as_bytes()).push(0_u8)
    }

    /// Appends an empty record, and returns where it is.
    pub fn record(&mut self, len: usize) -> usize {
        self.0.resize(self.end() + len, 0);
        self.end() - len
    }

    pub fn set<T: NoUninit>(&mut self, at: usize, value: T) {
        self.set_bytes(at, bytemuck::bytes_of(&value));
    }

    pub fn set_bytes(&mut self, at: usize, bytes: &[u8]) {
        self.0[at..at + bytes.len()].copy_from_slice(bytes);
    }

    /// Sets a 32-bit field.
    pub fn int(&mut self, at: usize, value: usize) {
        self.set(at, value as u32);
    }

    /// Sets a field of the record at `base` to the offset of what is appended next.
    pub fn point(&mut self, base: usize, field: usize) -> &mut Self {
        self.int(base + field, self.end() - base);
        self
    }

    /// Appends an empty record for each item, and sets a count and an offset to them.
    pub fn table<'a, T>(
        &mut self,
        base: usize,
        field: usize,
        items: &'a [T],
        len: usize,
    ) -> Vec<(usize, &'a T)> {
        self.int(base + field, items.len());
        self.point(base, field + 4);
        items.iter().map(|item| (self.record(len), item)).collect()
    }

    /// Appends a run-length track of the kind that Source and GoldSrc share, and sets one of the
    /// 16-bit offsets at `base` to it. A track of zeros is left out.
    pub fn optional_track(&mut self, base: usize, index: usize, samples: &[i16]) {
        if samples.iter().all(|&sample| sample == 0) {
            return;
        }
        self.set(base + index * 2, (self.end() - base) as u16);
        for run in samples.chunks(255) {
            let repeats = run
                .iter()
                .rev()
                .take_while(|&sample| Some(sample) == run.last())
                .count();
            let stored = &run[..=run.len() - repeats];
            self.push([stored.len() as u8, run.len() as u8])
                .extend(stored);
        }
    }
}
