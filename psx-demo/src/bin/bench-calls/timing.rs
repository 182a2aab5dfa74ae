//! Times a call from a cold instruction cache, as a game's frame meets it.

use core::hint::black_box;

use console::clock::Stopwatch;
use console::println;
use hmd8::math::Angle;

const SAMPLES: u16 = 16;

// As long as the instruction cache, so that running it leaves nothing else there.
core::arch::global_asm!(
    ".pushsection .text.evict_instructions, \"ax\", @progbits",
    ".set push",
    ".set noreorder",
    ".globl evict_instructions",
    "evict_instructions:",
    ".rept 1024",
    "nop",
    ".endr",
    "jr $ra",
    "nop",
    ".set pop",
    ".popsection",
);

unsafe extern "C" {
    pub safe fn evict_instructions();
}

/// The cycles of one cold call, less those of timing nothing.
#[inline(always)]
pub fn cold<T>(mut call: impl FnMut() -> T) -> u32 {
    #[inline(always)]
    fn time<T>(call: impl FnOnce() -> T) -> u32 {
        evict_instructions();
        let watch = Stopwatch::start();
        let result = call();
        black_box(&result);
        watch.cycles()
    }
    time(&mut call).saturating_sub(time(|| ()))
}

/// Prints the mean and the greatest of `sample` over angles all round a circle.
pub fn report(name: &str, sample: &mut dyn FnMut(Angle) -> u32) {
    let angle = |index| Angle(index * (u16::MAX / SAMPLES) + 777);
    let (mut sum, mut worst) = (0, 0);
    for cycles in (0..SAMPLES).map(|index| sample(angle(index))) {
        (sum, worst) = (sum + cycles, cycles.max(worst));
    }
    println!("{name} mean={} worst={worst}", sum / u32::from(SAMPLES));
}
