//! Using the GTE in a call that promises to leave a game's registers as they were.

use super::{Gte, reg};

/// The GTE, for matrix products alone. Dropping it puts back ROTATION, V0 to V2, IR1 to IR3, MAC1
/// to MAC3 and the flags, which are all that those change.
pub(crate) struct Borrowed {
    pub gte: Gte,
    rotation: [u32; 5],
    /// V0 to V2, the IRs and the MACs.
    data: [[u32; 3]; 4],
    flags: u32,
}

impl Borrowed {
    #[inline(always)]
    pub fn new() -> Self {
        let mut gte = Gte::new();
        Self {
            rotation: [
                gte.read::<{ reg::ROTATION }>(),
                gte.read::<{ reg::ROTATION + 1 }>(),
                gte.read::<{ reg::ROTATION + 2 }>(),
                gte.read::<{ reg::ROTATION + 3 }>(),
                gte.read::<{ reg::ROTATION + 4 }>(),
            ],
            data: [
                gte.read_three::<{ reg::VXY0 }>(),
                gte.read_three::<{ reg::VZ1 }>(),
                gte.read_three::<{ reg::IR1 }>(),
                gte.read_three::<{ reg::MAC1 }>(),
            ],
            flags: gte.read::<{ reg::FLAG }>(),
            gte,
        }
    }
}

impl Drop for Borrowed {
    #[inline(never)]
    fn drop(&mut self) {
        let (gte, [[a, b, c], [d, e, f], ir, [x, y, z]]) = (&mut self.gte, self.data);
        gte.write_five::<{ reg::ROTATION }>(self.rotation);
        gte.write::<{ reg::VXY0 }>(a);
        gte.write::<{ reg::VZ0 }>(b);
        gte.write::<{ reg::VXY1 }>(c);
        gte.write::<{ reg::VZ1 }>(d);
        gte.write::<{ reg::VXY2 }>(e);
        gte.write::<{ reg::VZ2 }>(f);
        gte.set_ir(bytemuck::cast(ir));
        gte.write::<{ reg::MAC1 }>(x);
        gte.write::<{ reg::MAC2 }>(y);
        gte.write::<{ reg::MAC3 }>(z);
        gte.write::<{ reg::FLAG }>(self.flags);
    }
}
