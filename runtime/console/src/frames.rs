//! Double buffering of the ordering table and the packets: the GPU draws one frame while the CPU
//! builds the next.

use hmd8::{Micros, Model, Target, TextureError, Textures, VramPoint, VramRect};

use crate::display::{self, Display, Rect};
use crate::text;

/// The slots of each ordering table that [`Frames::take`] gives.
pub const SLOTS: usize = 2048;
/// The words of each packet memory that [`Frames::take`] gives.
pub const PACKET_WORDS: usize = 64 * 1024;

/// Takes the screen, with static memory of the size that the game chooses.
///
/// ```ignore
/// let mut frames = take_frames!(slots: 1024, packet_words: 16_000, background: [32, 40, 64]);
/// ```
///
/// It reserves `8 * (slots + packet_words)` bytes. [`Target::used_words`] tells how many packet
/// words a frame took.
#[macro_export]
macro_rules! take_frames {
    (slots: $slots:expr, packet_words: $words:expr, background: $background:expr $(,)?) => {
        $crate::frames::Frames::new(
            $crate::take_static!([u32; 2 * ($slots + $words)] = [0; 2 * ($slots + $words)]),
            $slots,
            $background,
        )
    };
}

/// The screen, and the memory that its frames are built in.
pub struct Frames {
    display: Display,
    /// Each is an ordering table and then its packets. The first is being built.
    buffers: [&'static mut [u32]; 2],
    slots: usize,
    has_begun: bool,
    last_fields: u16,
}

impl Frames {
    /// Takes the screen. Each half of `memory` holds an ordering table of `slots` entries, and
    /// packets in the rest. [`take_frames!`](crate::take_frames) declares the memory too.
    ///
    /// # Panics
    /// If the two tables do not fit in `memory`.
    pub fn new(memory: &'static mut [u32], slots: usize, background: [u8; 3]) -> Self {
        let half = memory.len() / 2;
        assert!(slots <= half, "the frames' memory is too small");
        text::upload_font();
        Self {
            display: Display::new(background),
            buffers: memory.split_at_mut(half).into(),
            slots,
            has_begun: false,
            last_fields: 0,
        }
    }

    /// Takes the screen with 528 KiB, which holds more packets than the GPU can draw in a frame.
    /// Most games need under a third of that: see [`take_frames!`](crate::take_frames).
    ///
    /// # Panics
    /// If it is called twice.
    pub fn take(background: [u8; 3]) -> Self {
        take_frames!(slots: SLOTS, packet_words: PACKET_WORDS, background: background)
    }

    /// Sets the colour that later frames are cleared to.
    pub fn set_background(&mut self, background: [u8; 3]) {
        self.display.background = background;
    }

    /// Starts a frame, with an empty ordering table.
    pub fn begin(&mut self) -> Target<'_> {
        let (table, packets) = self.buffers[0].split_at_mut(self.slots);
        display::clear_ordering_table(table);
        self.has_begun = true;
        Target::new(table, packets)
    }

    /// Shows the previous frame, and starts the GPU on the one that was just built.
    ///
    /// Each frame stays on screen for at least `fields`: 2 gives 30 frames a second in NTSC, and 25
    /// in PAL. Returns how many fields the last one really stayed.
    pub fn submit(&mut self, fields: u16) -> u16 {
        if !self.has_begun {
            self.begin();
        }
        self.last_fields = self.display.flip(fields);
        // SAFETY: only a `Target` has written this table, and the next `begin` hands out the other.
        unsafe { self.display.draw(&self.buffers[0][self.slots - 1]) };
        self.buffers.swap(0, 1);
        self.has_begun = false;
        self.last_fields
    }

    /// How long the last frame lasted, in either video standard. Advance animations by it.
    pub fn elapsed(&self) -> Micros {
        display::standard().field_time() * self.last_fields.into()
    }
}

/// Uploads a model's textures to the right of the frame buffers, over whatever was there.
pub fn upload_textures(model: &Model) -> Result<Textures<'static>, TextureError> {
    model.upload_textures(VramPoint::new(display::WIDTH, 0), upload)
}

/// Fills a rectangle of VRAM. Pass it to a model or a pool as their upload function.
pub fn upload(rect: VramRect, pixels: &[u8]) {
    let to = Rect {
        corner: [rect.x, rect.y],
        size: [rect.width, rect.height],
    };
    display::upload(to, pixels);
}
