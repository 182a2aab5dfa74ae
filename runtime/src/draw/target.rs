//! The game's ordering table and packet memory, lent for a frame.

use core::fmt;

use super::DrawError;

const ADDRESS_MASK: u32 = 0xFF_FFFF;
/// Ends a DMA list.
const END_OF_LIST: u32 = ADDRESS_MASK;

/// The game's ordering table and packet memory, lent for a frame.
///
/// Each entry of the table is an empty packet, and is one depth slot. Slot 0 is the nearest, and is drawn last.
///
/// ```
/// let (mut table, mut packets) = ([0; 256], [0; 1024]);
/// let mut target = hmd8::Target::cleared(&mut table, &mut packets);
/// // A grey rectangle of the game's own, behind everything.
/// target.push(255, &[0x6080_8080, 0, 240 << 16 | 320])?;
/// assert_eq!(target.packets().count(), 1);
/// // Draw models into it, and then give `target.head()` to the GPU's DMA channel.
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[doc(alias("ordering_table", "OT", "primitive_buffer"))]
#[derive(Debug)]
pub struct Target<'a> {
    table: &'a mut [u32],
    packets: &'a mut [u32],
    used: usize,
    /// Whether the GPU starts from the first entry, which is then the last slot.
    forward: bool,
    scratchpad: Option<&'a mut [u32; 256]>,
}

/// The packet memory is full, or the table is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PacketsFull;

impl fmt::Display for PacketsFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("there is no room for the packet")
    }
}

impl core::error::Error for PacketsFull {}

impl<'a> Target<'a> {
    /// Adds to a table that the game has cleared, and may have added to. `packets` is all free.
    ///
    /// It is the usual reversed table, as DMA channel 6 or `ClearOTagR` leaves it: each entry links to
    /// the one before, and the GPU starts from the last.
    #[inline]
    pub fn new(table: &'a mut [u32], packets: &'a mut [u32]) -> Self {
        // Far more than a console has; it keeps a host's made-up addresses within 24 bits.
        let (slots, words) = (table.len().min(0x4_0000), packets.len().min(0x30_0000));
        Self {
            table: &mut table[..slots],
            packets: &mut packets[..words],
            used: 0,
            forward: false,
            scratchpad: None,
        }
    }

    /// [`new`](Self::new) for a table whose entries each link to the next, as `ClearOTag` leaves it.
    /// Slots count from its last entry.
    pub fn forward(table: &'a mut [u32], packets: &'a mut [u32]) -> Self {
        Self {
            forward: true,
            ..Self::new(table, packets)
        }
    }

    /// Lends the scratchpad to every draw call into this target, which then takes about a quarter
    /// less time. The borrow shows that nothing else lives there, which
    /// [`Renderer::lend_scratchpad`](crate::Renderer::lend_scratchpad) cannot.
    ///
    /// On the console the scratchpad is the 256 words at `0x1F80_0000`. Any other memory gives the
    /// same picture, but no gain.
    pub fn with_scratchpad(mut self, scratchpad: &'a mut [u32; 256]) -> Self {
        self.scratchpad = Some(scratchpad);
        self
    }

    /// Has the list end by setting the GPU's draw mode: the low bits of command 0xE1. Call it before
    /// adding anything. It takes two words, and does nothing if there is no room for them.
    ///
    /// Each textured face changes the texture page, depth and blending. Sprites and text that a game
    /// draws after the list rely on those, and would otherwise show a model's texels.
    #[doc(alias("texpage", "tpage", "restore"))]
    pub fn ending_with_draw_mode(mut self, mode: u16) -> Self {
        // With no room for this there is none for a face either, so the mode stays as it is.
        _ = self.push(0, &[0xE100_0000 | u32::from(mode)]);
        self
    }

    /// The entry that DMA starts from, or `None` if the table is empty.
    pub fn head(&self) -> Option<&u32> {
        self.table.get(self.entry(usize::MAX))
    }

    /// The index of a slot's entry. A slot past the end means the last.
    #[inline]
    pub(crate) fn entry(&self, slot: usize) -> usize {
        let last = self.table.len().saturating_sub(1);
        if self.forward {
            last.saturating_sub(slot)
        } else {
            slot.min(last)
        }
    }

    #[inline]
    pub(crate) fn is_forward(&self) -> bool {
        self.forward
    }

    /// Starts a frame: clears `table`, with the CPU.
    pub fn cleared(table: &'a mut [u32], packets: &'a mut [u32]) -> Self {
        let target = Self::new(table, packets);
        let address = target.table_address();
        chain(target.table, address, END_OF_LIST);
        target
    }

    /// The number of slots in the table.
    #[inline]
    pub fn slots(&self) -> usize {
        self.table.len()
    }

    /// How many words from the start of the packet memory are in use. The game may use the rest.
    pub fn used_words(&self) -> usize {
        self.used
    }

    /// Adds one of the game's own GPU commands, without its link word, to a slot. A slot past the
    /// end means the last.
    ///
    /// # Errors
    /// If there is no room, or the command is over 255 words.
    #[inline]
    pub fn push(&mut self, slot: usize, command: &[u32]) -> Result<(), PacketsFull> {
        let index = self.entry(slot);
        let length = u8::try_from(command.len()).map_err(|_| PacketsFull)?;
        let address = self.packets_address() + 4 * self.used as u32;
        let entry = self.table.get_mut(index).ok_or(PacketsFull)?;
        let packet = self.packets[self.used..]
            .get_mut(..=command.len())
            .ok_or(PacketsFull)?;
        packet[0] = core::mem::replace(entry, address) | u32::from(length) << 24;
        packet[1..].copy_from_slice(command);
        self.used += packet.len();
        Ok(())
    }

    /// Adds two packets, of which `first` is drawn first, or neither.
    #[inline(always)]
    pub(super) fn push_pair<const A: usize, const B: usize>(
        &mut self,
        slot: usize,
        first: [u32; A],
        second: [u32; B],
    ) -> Result<(), PacketsFull> {
        let (index, start) = (self.entry(slot), self.used);
        let address = self.packets_address() + 4 * start as u32;
        let entry = self.table.get_mut(index).ok_or(PacketsFull)?;
        let words = self.packets.get_mut(start..start + A + B + 2);
        let (head, tail) = words.ok_or(PacketsFull)?.split_at_mut(A + 1);
        head[0] = (address + 4 * (A as u32 + 1)) | (A as u32) << 24;
        tail[0] = core::mem::replace(entry, address) | (B as u32) << 24;
        head[1..].copy_from_slice(&first);
        tail[1..].copy_from_slice(&second);
        self.used += A + B + 2;
        Ok(())
    }

    /// Lends `fill` a target whose table is just one slot of this one. What it adds is kept only if
    /// it returns true beside its result.
    pub(super) fn in_one_slot<T>(
        &mut self,
        slot: usize,
        fill: impl FnOnce(&mut Target) -> Result<(T, bool), DrawError>,
    ) -> Result<T, DrawError> {
        let index = self.entry(slot);
        let table = self.table.get_mut(index..=index);
        let table = table.ok_or(DrawError::EmptyTable)?;
        let before = table[0];
        let mut narrow = Target {
            table,
            packets: self.packets,
            used: self.used,
            forward: false,
            scratchpad: self.scratchpad.as_deref_mut(),
        };
        let filled = fill(&mut narrow);
        match filled {
            Ok((_, true)) => self.used = narrow.used,
            _ => narrow.table[0] = before,
        }
        filled.map(|(result, _)| result)
    }

    /// The words that were added after [`used_words`](Self::used_words) gave `start`.
    pub(super) fn added_since(&self, start: usize) -> &[u32] {
        self.packets.get(start..self.used).unwrap_or_default()
    }

    /// Each command's words, in the order that the GPU would draw them. It ends early at a link
    /// that leads out of the table and the packet memory.
    pub fn packets(&self) -> impl Iterator<Item = &[u32]> {
        let mut address = self.table_address() + 4 * self.entry(usize::MAX) as u32;
        // No list without a cycle has more links than this.
        let links = 0..self.table.len() + self.used;
        let commands = links.map_while(move |_| {
            let within = |base: u32| address.wrapping_sub(base) as usize / 4;
            let in_table = self
                .table
                .get(within(self.table_address())..)
                .filter(|w| !w.is_empty());
            let words = in_table.or_else(|| self.packets.get(within(self.packets_address())..))?;
            let (link, rest) = words.split_first()?;
            address = link & ADDRESS_MASK;
            rest.get(..(link >> 24) as usize)
        });
        commands.filter(|command| !command.is_empty())
    }

    fn table_address(&self) -> u32 {
        dma_address(self.table, 0xC0_0000)
    }

    #[inline]
    fn packets_address(&self) -> u32 {
        dma_address(self.packets, 0)
    }

    /// Whether DMA can read the table and the packets.
    #[inline(always)]
    pub(super) fn is_in_main_ram(&self) -> bool {
        let both = self.table.as_ptr().addr() | self.packets.as_ptr().addr();
        !cfg!(target_arch = "mips") || both & 0x1F80_0000 == 0
    }

    /// The table, the free packet memory and its DMA address, and the scratchpad if it is lent.
    #[inline(always)]
    pub(super) fn parts(&mut self) -> (&mut [u32], &mut [u32], u32, Option<&mut [u32; 256]>) {
        let address = self.packets_address() + 4 * self.used as u32;
        let free = self.packets.get_mut(self.used..).unwrap_or_default();
        (self.table, free, address, self.scratchpad.as_deref_mut())
    }

    /// Takes so many more words as used.
    #[inline(always)]
    pub(super) fn commit(&mut self, words: usize) {
        self.used += words;
    }
}

/// What DMA would call `words`. A host has no such address, so there it is `made_up`.
#[inline]
fn dma_address(words: &[u32], made_up: u32) -> u32 {
    if cfg!(target_arch = "mips") {
        words.as_ptr().expose_provenance() as u32 & ADDRESS_MASK
    } else {
        made_up
    }
}

/// Links each entry of a table at `address` to the one before, and the first to `next`.
pub(super) fn chain(table: &mut [u32], address: u32, next: u32) {
    if let Some((first, rest)) = table.split_first_mut() {
        *first = next;
        rest.iter_mut()
            .zip((address..).step_by(4))
            .for_each(|(entry, before)| *entry = before);
    }
}
