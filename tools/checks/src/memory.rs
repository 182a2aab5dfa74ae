//! What a scene is drawn into, with guard words around every buffer.

use hmd8::Affine;

pub const SLOTS: usize = 512;
pub const PACKET_WORDS: usize = 64 * 1024;
const GUARD: [u32; 32] = [0x5AFE_C0DE; 32];

/// The ordering table, the packet memory and the scratch memory for posing.
#[repr(C)]
pub struct Memory {
    first_guard: [u32; GUARD.len()],
    pub(crate) table: [u32; SLOTS],
    second_guard: [u32; GUARD.len()],
    /// A scene uses the start of this, and a guard follows directly.
    pub(crate) packets: [u32; PACKET_WORDS + GUARD.len()],
    third_guard: [u32; GUARD.len()],
    /// For posing.
    pub scratch: [Affine; 256],
    last_guard: [u32; GUARD.len()],
}

impl Memory {
    /// For a static. It is all zeros, so that it takes no room in the executable.
    pub const NEW: Self = Self {
        first_guard: [0; GUARD.len()],
        table: [0; SLOTS],
        second_guard: [0; GUARD.len()],
        packets: [0; PACKET_WORDS + GUARD.len()],
        third_guard: [0; GUARD.len()],
        scratch: [Affine {
            r: [[0; 3]; 3],
            t: [0; 3],
        }; 256],
        last_guard: [0; GUARD.len()],
    };

    fn guards(&mut self, packet_words: usize) -> [&mut [u32]; 5] {
        [
            &mut self.first_guard,
            &mut self.second_guard,
            &mut self.packets[packet_words..][..GUARD.len()],
            &mut self.third_guard,
            &mut self.last_guard,
        ]
    }

    /// Runs `work`, which may use so many words of the packet memory. Also returns whether it
    /// overwrote a guard.
    pub(crate) fn guarded<T>(
        &mut self,
        packet_words: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        for guard in self.guards(packet_words) {
            guard.copy_from_slice(&GUARD);
        }
        let result = work(self);
        (
            result,
            self.guards(packet_words)
                .iter()
                .any(|guard| **guard != GUARD),
        )
    }
}
