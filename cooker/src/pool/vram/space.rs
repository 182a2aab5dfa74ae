//! Finds room for one rectangle in the part of VRAM that models may have.

use hmd8::VramRect;

use crate::encode::pieces::TextureShape;

/// Texture pages start every so many pixels across, and are so many tall.
const PAGE: [u16; 2] = [64, 256];
const CLUT_STEP: u16 = 16;

#[derive(Clone, Debug)]
pub struct VramArea {
    pub area: VramRect,
    pub frame_buffers: Vec<VramRect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Texels,
    Clut,
}

impl Default for VramArea {
    /// All but the left 320 columns, which hold two frame buffers of NTSC or PAL.
    fn default() -> Self {
        let columns = |width| VramRect {
            x: 0,
            y: 0,
            width,
            height: 512,
        };
        Self {
            area: columns(1024),
            frame_buffers: vec![columns(320)],
        }
    }
}

impl VramArea {
    pub fn is_free(&self, x: u16, y: u16) -> bool {
        let pixel = VramRect {
            x,
            y,
            width: 1,
            height: 1,
        };
        self.area.overlaps(&pixel)
            && !self
                .frame_buffers
                .iter()
                .any(|buffer| buffer.overlaps(&pixel))
    }

    pub fn free_bytes(&self) -> usize {
        let pixels = (0..512).flat_map(|y| (0..1024).map(move |x| (x, y)));
        2 * pixels.filter(|&(x, y)| self.is_free(x, y)).count()
    }

    /// `preferred` if that is free, and otherwise the leftmost place, as near the top as it goes.
    pub fn find(
        &self,
        kind: Kind,
        shape: TextureShape,
        mut obstacles: Vec<VramRect>,
        preferred: Option<&VramRect>,
    ) -> Option<VramRect> {
        obstacles.extend(&self.frame_buffers);
        if let Some(&rect) = preferred.filter(|rect| !obstacles.iter().any(|o| o.overlaps(rect))) {
            return Some(rect);
        }
        obstacles.sort_by_key(|rect| (rect.y, rect.x, rect.width, rect.height));
        obstacles.dedup();

        let [width, height] = match kind {
            Kind::Texels => shape.size,
            Kind::Clut => [shape.colours, 1],
        };
        // Texel coordinates have eight bits, which reach one page of 4-bit texels or two of 8-bit.
        let reach = if shape.colours > 16 {
            2 * PAGE[0]
        } else {
            PAGE[0]
        };
        let allowed_from = |x: u16| match kind {
            Kind::Clut => x.next_multiple_of(CLUT_STEP),
            Kind::Texels if x % PAGE[0] + width > reach => x.next_multiple_of(PAGE[0]),
            Kind::Texels => x,
        };
        let in_one_page = |y: u16| match y % PAGE[1] + height > PAGE[1] {
            true => y.next_multiple_of(PAGE[1]),
            false => y,
        };
        let edges = obstacles
            .iter()
            .map(|rect| rect.x + rect.width)
            .chain([self.area.x]);
        let mut lefts: Vec<u16> = edges.map(|x| allowed_from(x.max(self.area.x))).collect();
        lefts.retain(|&x| x + width <= self.area.x + self.area.width);
        lefts.sort_unstable();
        lefts.dedup();
        lefts.into_iter().find_map(|x| {
            let y = in_one_page(self.area.y);
            let mut rect = VramRect {
                x,
                y,
                width,
                height,
            };
            // From the top down, so that moving under one never moves into an earlier one.
            for obstacle in &obstacles {
                if obstacle.overlaps(&rect) {
                    rect.y = in_one_page(obstacle.y + obstacle.height);
                }
            }
            (rect.y + height <= self.area.y + self.area.height).then_some(rect)
        })
    }
}
