//! Two ordering tables and packet memories: the GPU reads one while the CPU fills the other.

use hmd8::{Model, Target, TextureError, Textures, VramPoint, VramRect};

use crate::display::{self, Display, Rect};

/// The slots of each ordering table.
pub const SLOTS: usize = 2048;
/// The words of each packet memory.
pub const PACKET_WORDS: usize = 64 * 1024;

struct Buffer {
    table: [u32; SLOTS],
    packets: [u32; PACKET_WORDS],
}

/// The screen, and the memory that its frames are built in.
pub struct Frames {
    display: Display,
    buffers: &'static mut [Buffer; 2],
    building: usize,
}

impl Frames {
    /// Takes the screen.
    ///
    /// # Panics
    /// If it is called twice.
    pub fn take(background: [u8; 3]) -> Self {
        const EMPTY: Buffer = Buffer {
            table: [0; SLOTS],
            packets: [0; PACKET_WORDS],
        };
        Self {
            display: Display::new(background),
            buffers: crate::take_static!([Buffer; 2] = [EMPTY; 2]),
            building: 0,
        }
    }

    /// Starts a frame.
    pub fn begin(&mut self) -> Target<'_> {
        let buffer = &mut self.buffers[self.building];
        display::clear_ordering_table(&mut buffer.table);
        Target::new(&mut buffer.table, &mut buffer.packets)
    }

    /// Shows the frame before, no sooner than `fields` after the one before that, and sets the GPU
    /// drawing the frame that was begun. Returns how many fields it really was.
    pub fn submit(&mut self, fields: u16) -> u16 {
        let passed = self.display.flip(fields);
        // SAFETY: only a `Target` has written this table, and the next `begin` hands out the other.
        unsafe {
            self.display
                .draw(&self.buffers[self.building].table[SLOTS - 1])
        };
        self.building ^= 1;
        passed
    }
}

/// Puts a model's textures beside the frame buffers, over whatever was there.
pub fn upload_textures(model: &Model) -> Result<Textures<'static>, TextureError> {
    model.upload_textures(VramPoint::new(display::WIDTH, 0), upload)
}

/// Fills a rectangle of VRAM, as a model or a pool asks.
pub fn upload(rect: VramRect, pixels: &[u8]) {
    let to = Rect {
        corner: [rect.x, rect.y],
        size: [rect.width, rect.height],
    };
    display::upload(to, pixels);
}
