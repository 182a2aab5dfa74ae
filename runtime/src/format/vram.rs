//! Places and rectangles in VRAM.

/// A place in VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VramPoint {
    /// From 0 to 1023.
    pub x: u16,
    /// From 0 to 511.
    pub y: u16,
}

impl VramPoint {
    /// The place (`x`, `y`).
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }

    #[inline]
    pub(crate) fn offset(self, [x, y]: [u16; 2]) -> Self {
        Self::new(self.x.wrapping_add(x), self.y.wrapping_add(y))
    }
}

/// A rectangle of VRAM, in 16-bit pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VramRect {
    /// Its left edge.
    pub x: u16,
    /// Its top edge.
    pub y: u16,
    /// Its width.
    pub width: u16,
    /// Its height.
    pub height: u16,
}

impl VramRect {
    /// Whether the two have a pixel in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: u16, a_length: u16, b: u16, b_length: u16| {
            let end = |start: u16, length: u16| u32::from(start) + u32::from(length);
            u32::from(a.max(b)) < end(a, a_length).min(end(b, b_length))
        };
        meet(self.x, self.width, other.x, other.width)
            && meet(self.y, self.height, other.y, other.height)
    }
}
