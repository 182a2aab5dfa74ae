//! Draws with the stack in the scratchpad, which `lend_scratchpad` must then leave alone.

use core::arch::asm;

use console::{println, take_static};
use hmd8::math::Vec3;
use hmd8::{
    Affine, Camera, ClipId, Instance, Model, Player, Projection, Renderer, Target, VramPoint,
};
use hmd8_checks::Digest;

const SCRATCHPAD: usize = 0x1F80_0000;

/// Runs `work` on a stack that fills the scratchpad.
fn on_scratchpad_stack(mut work: &mut dyn FnMut()) {
    extern "C" fn call(work: &mut &mut dyn FnMut()) {
        work();
    }
    // SAFETY: nothing else uses the scratchpad, and the old stack pointer waits in a saved register.
    unsafe {
        asm!(
            "move $16, $sp", "move $sp, $5", "jalr $25", "nop", "move $sp, $16",
            in("$4") &raw mut work, in("$5") SCRATCHPAD + 1024 - 16, in("$25") call,
            out("$16") _, lateout("$2") _, lateout("$3") _, lateout("$4") _,
            lateout("$5") _, lateout("$6") _, lateout("$7") _, lateout("$8") _, lateout("$9") _,
            lateout("$10") _, lateout("$11") _, lateout("$12") _, lateout("$13") _,
            lateout("$14") _, lateout("$15") _, lateout("$24") _, lateout("$25") _,
        );
    }
}

/// Prints whether each way of lending the scratchpad draws what the first does.
pub fn compare(model: &Model, scratch: &mut [Affine]) {
    let (table, packets) = take_static!(([u32; 64], [u32; 16384]) = ([0; 64], [0; 16384]));
    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    renderer
        .camera
        .look_at(Vec3::from_ints(90, 40, 30), Vec3::from_ints(0, 30, 0));
    let instance = Instance::new(model.textures_at(VramPoint::new(320, 0)).unwrap());
    let posture = Player::new(ClipId(0)).posture(model, scratch).unwrap();
    let [without, by_flag, under_stack, by_borrow] = [0, 1, 2, 3].map(|way| {
        let mut target = Target::cleared(table, packets);
        renderer.lend_scratchpad = matches!(way, 1 | 2);
        if way == 3 {
            // SAFETY: nothing else uses the scratchpad meanwhile.
            target = target.with_scratchpad(unsafe { &mut *(SCRATCHPAD as *mut [u32; 256]) });
        }
        let mut draw = || {
            assert!(
                renderer
                    .draw(model, &posture, &instance, &mut target)
                    .is_ok_and(|stats| stats.drawn > 0)
            )
        };
        if way == 2 {
            on_scratchpad_stack(&mut draw)
        } else {
            draw()
        }
        let mut digest = Digest::default();
        digest.add(target.packets().flatten().copied());
        digest
    });
    println!(
        "scratchpad {:?}",
        [by_flag, under_stack, by_borrow].map(|digest| digest == without)
    );
}
