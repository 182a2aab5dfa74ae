//! The models and levels that `hmd8 view` attaches to the viewer, so that it need not be rebuilt.
//!
//! They follow the executable's last sector: a [`Header`], and then two fields for each model and
//! each level. A field is a 32-bit length and that many bytes, padded to a word. A model has its
//! name and its blob, and a level its name and the path of its pack on the disc.

use core::{ptr, slice};

const SIGNATURE: [u8; 8] = *b"HMD8VIEW";

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Header {
    signature: [u8; 8],
    field_bytes: usize,
    models: usize,
    levels: usize,
    pool_bytes: usize,
}

/// A model and its blob, or a level and its path.
#[derive(Clone, Copy, Default)]
pub struct Item {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

#[derive(Clone, Copy)]
pub struct Content {
    fields: &'static [u8],
    pub models: usize,
    /// A level counts once for each visit.
    pub levels: usize,
}

impl Content {
    /// Moves the attachment from where the statics will be to the free RAM above them. Returns it,
    /// and the memory for the pool.
    ///
    /// # Safety
    /// Call it once, before `console::start` clears the statics.
    pub unsafe fn take() -> (Self, &'static mut [u8]) {
        unsafe extern "C" {
            static __bss_start: Header;
            static mut __bss_end: u8;
        }
        // SAFETY: `hmd8 view` has checked that the fields and the pool fit below the stack.
        unsafe {
            let attached = &raw const __bss_start;
            let header =
                Some(attached.read_volatile()).filter(|header| header.signature == SIGNATURE);
            let header = header.unwrap_or_default();
            let free = (&raw mut __bss_end).map_addr(|address| address.next_multiple_of(4));
            ptr::copy(attached.add(1).cast(), free, header.field_bytes);
            let content = Self {
                fields: slice::from_raw_parts(free, header.field_bytes),
                models: header.models,
                levels: header.levels,
            };
            let pool = free.add(header.field_bytes);
            (content, slice::from_raw_parts_mut(pool, header.pool_bytes))
        }
    }

    pub fn model(&self, index: usize) -> Option<Item> {
        self.items().take(self.models).nth(index)
    }

    pub fn level(&self, index: usize) -> Item {
        self.items().nth(self.models + index).unwrap_or_default()
    }

    fn items(&self) -> impl Iterator<Item = Item> + use<> {
        let mut rest = self.fields;
        let mut field = move || {
            let (length, after) = rest.split_first_chunk()?;
            let length = usize::from_le_bytes(*length);
            rest = after.get(length.next_multiple_of(4)..)?;
            after.get(..length)
        };
        core::iter::from_fn(move || {
            let name = core::str::from_utf8(field()?).ok()?;
            let bytes = field()?;
            Some(Item { name, bytes })
        })
    }
}
