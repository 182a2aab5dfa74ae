//! As much of an R3000 instruction as the hazard rules need.

pub const RETURN_ADDRESS: u8 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub effect: Effect,
    pub flow: Flow,
    /// A bit for each general register that it reads.
    pub reads: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// Sets a register to a sum with, or an OR of, a constant. `from` is 0 for `lui`.
    Constant {
        to: u8,
        from: u8,
        value: u32,
    },
    /// Sets a register, one instruction late.
    Load {
        to: u8,
    },
    /// `lwl` or `lwr`, which can take a load of its own register that is still on its way.
    Merge {
        to: u8,
    },
    ReadHiLo,
    Multiply,
    GteCommand(u8),
    /// Registers 32 to 63 are the control registers.
    GteWrite {
        register: u8,
    },
    /// `to` is 0 for a store to memory.
    GteRead {
        register: u8,
        to: u8,
    },
    Sync,
    /// Not an instruction of the R3000.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Branch(u32),
    Jump(u32),
    Call(u32),
    JumpVia(u8),
    CallVia,
    Stop,
}

impl Instruction {
    pub fn has_delay_slot(self) -> bool {
        !matches!(self.flow, Flow::Next | Flow::Stop)
    }

    /// The register that the next instruction would see the old value of.
    pub fn late_register(self) -> Option<u8> {
        match self.effect {
            Effect::Load { to } | Effect::Merge { to } | Effect::GteRead { to, .. } if to != 0 => {
                Some(to)
            }
            _ => None,
        }
    }
}

/// Fields that an instruction leaves unused must be 0, which is what tells most data from code.
pub fn decode(word: u32, address: u32) -> Instruction {
    let [rs, rt, rd, shift] = [21, 16, 11, 6].map(|at| (word >> at & 31) as u8);
    let (s, t) = (1 << rs, 1 << rt);
    let signed = word as i16 as u32;
    let next = address.wrapping_add(4);
    let near = next.wrapping_add(signed << 2);
    let far = next & 0xF000_0000 | (word & 0x03FF_FFFF) << 2;
    let plain = |effect, reads| (effect, Flow::Next, reads);
    let transfer = |flow, reads| (Effect::None, flow, reads);
    let unknown = (Effect::Unknown, Flow::Stop, 0);

    let (effect, flow, reads) = match word >> 26 {
        0x00 => match word & 63 {
            0x00 | 0x02 | 0x03 if rs == 0 && (rd != 0 || word == 0) => plain(Effect::None, t),
            0x04 | 0x06 | 0x07 | 0x20..=0x27 | 0x2A | 0x2B if shift == 0 => {
                plain(Effect::None, s | t)
            }
            0x08 if rt | rd | shift == 0 => transfer(Flow::JumpVia(rs), s),
            0x09 if rt | shift == 0 => transfer(Flow::CallVia, s),
            0x0C => plain(Effect::None, 0),
            0x0D => transfer(Flow::Stop, 0),
            0x0F if rs | rt | rd == 0 => plain(Effect::Sync, 0),
            0x10 | 0x12 if rs | rt | shift == 0 => plain(Effect::ReadHiLo, 0),
            0x11 | 0x13 if rt | rd | shift == 0 => plain(Effect::None, s),
            0x18..=0x1B if rd | shift == 0 => plain(Effect::Multiply, s | t),
            _ => unknown,
        },
        0x01 => match (rs, rt) {
            (0, 0x01) => transfer(Flow::Jump(near), 0),
            (_, 0x00 | 0x01) => transfer(Flow::Branch(near), s),
            (_, 0x10 | 0x11) => transfer(Flow::Call(near), s),
            _ => unknown,
        },
        0x02 => transfer(Flow::Jump(far), 0),
        0x03 => transfer(Flow::Call(far), 0),
        0x04 if rs == rt => transfer(Flow::Jump(near), s),
        0x04 | 0x05 => transfer(Flow::Branch(near), s | t),
        0x06 | 0x07 if rt == 0 => transfer(Flow::Branch(near), s),
        0x09 => plain(
            Effect::Constant {
                to: rt,
                from: rs,
                value: signed,
            },
            s,
        ),
        0x0D => plain(
            Effect::Constant {
                to: rt,
                from: rs,
                value: word & 0xFFFF,
            },
            s,
        ),
        0x0F if rs == 0 => plain(
            Effect::Constant {
                to: rt,
                from: 0,
                value: word << 16,
            },
            0,
        ),
        0x08 | 0x0A..=0x0C | 0x0E => plain(Effect::None, s),
        0x10 => match (rs, word & 0x7FF) {
            (0, 0) => plain(Effect::Load { to: rt }, 0),
            (4, 0) => plain(Effect::None, t),
            (16, 0x10) => plain(Effect::None, 0),
            _ => unknown,
        },
        0x12 => match (rs, word & 0x7FF) {
            (16.., _) => plain(Effect::GteCommand((word & 63) as u8), 0),
            (0 | 2, 0) => plain(
                Effect::GteRead {
                    register: rd + rs * 16,
                    to: rt,
                },
                0,
            ),
            (4 | 6, 0) => plain(
                Effect::GteWrite {
                    register: rd + (rs - 4) * 16,
                },
                t,
            ),
            _ => unknown,
        },
        0x22 | 0x26 => plain(Effect::Merge { to: rt }, s),
        0x20 | 0x21 | 0x23..=0x25 => plain(Effect::Load { to: rt }, s),
        0x28..=0x2B | 0x2E => plain(Effect::None, s | t),
        0x32 => plain(Effect::GteWrite { register: rt }, s),
        0x3A => plain(
            Effect::GteRead {
                register: rt,
                to: 0,
            },
            s,
        ),
        _ => unknown,
    };
    Instruction {
        effect,
        flow,
        reads,
    }
}
