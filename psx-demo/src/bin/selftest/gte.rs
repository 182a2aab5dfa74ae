//! Holds the software GTE against the real one on seeded random registers.

use core::ops::Range;

use console::println;
use hmd8::gte::{Gte, op, reg, software};
use hmd8_checks::Random;

const ROUNDS: u32 = 400;
pub const ALL: Range<u32> = 0..reg::FLAG + 1;
/// Those that posing and `may_see` promise to leave.
pub const AFTER_ROTATION: Range<u32> = reg::TRANSLATION..reg::FLAG;

/// Expands `$body` with `$name` as a constant, for each register that the model has.
macro_rules! each_register {
    ($name:ident => $body:expr) => {
        each_register!($name => $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 24 25
            26 27 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
            60 61 62 63)
    };
    ($name:ident => $body:expr; $($register:literal)*) => {{
        $({
            const $name: u32 = $register;
            $body;
        })*
    }};
}

/// Extremes, any bits at all, or two halves that are `calm` bits short of full.
#[inline(never)]
fn random_value(random: &mut Random, register: u32, calm: u32) -> u32 {
    const EXTREMES: [u32; 4] = [0x7FFF_7FFF, 0x8000_8000, 0x7FFF_FFFF, 0x8000_0000];
    let bits = random.bits();
    let is_word = matches!(register, 24..=27 | 37..=39 | 45..=47 | 53..=57 | reg::DQB);
    match calm {
        0 if random.bits() % 2 == 0 => EXTREMES[bits as usize % 4],
        0 => bits,
        _ if is_word => (bits as i32 >> (14 + calm)) as u32,
        _ => ((bits as i16 >> calm) as u16 as u32) | ((bits as i32 >> (16 + calm)) << 16) as u32,
    }
}

#[inline(never)]
fn scramble(real: &mut Gte, model: &mut software::Gte, random: &mut Random) {
    let calm = random.bits() % 3 * (1 + random.bits() % 4);
    each_register!(REGISTER => {
        let value = random_value(random, REGISTER, calm);
        real.write::<REGISTER>(value);
        model.write_register(REGISTER, value);
    });
}

/// Among the registers in `among`.
#[inline(never)]
fn differences(real: &mut Gte, model: &software::Gte, among: Range<u32>) -> u32 {
    let mut count = 0;
    each_register!(REGISTER => {
        let differs = real.read::<REGISTER>() != model.read_register(REGISTER);
        count += u32::from(differs && among.contains(&REGISTER));
    });
    count
}

/// Prints the registers that differed, and every flag that was ever raised.
pub fn compare() {
    let (mut real, mut model) = (Gte::new(), software::Gte::new());
    let mut random = Random(0x1234_5678);
    let (mut different, mut flags, mut calm_results) = (0, 0, 0);
    macro_rules! commands {
        ($($command:ident)*) => {$(
            for _ in 0..ROUNDS {
                scramble(&mut real, &mut model, &mut random);
                real.run::<{ op::$command }>();
                model.run_command(op::$command);
                different += differences(&mut real, &model, ALL);
                let raised = real.read::<{ reg::FLAG }>();
                flags |= raised;
                calm_results += u32::from(raised == 0);
            }
        )*};
    }
    commands!(RTPS RTPT NCLIP AVSZ3 AVSZ4 NCS GPL GPF SCALE SQUARE CROSS);
    commands!(ROTATE ROTATE_V1 ROTATE_V2 ROTATE_IR ROTATE_IR_WIDE TRANSFORM TRANSFORM_IR);
    commands!(ROTATE_WIDE ROTATE_V1_WIDE ROTATE_V2_WIDE);
    commands!(ILLUMINATE ILLUMINATE_V1 ILLUMINATE_V2 ILLUMINATE_IR COLOUR_IR);
    for value in (0..31).map(|shift| (random.bits() >> 1 >> shift | 1) as i32) {
        different += u32::from(real.log2(value) != value.ilog2() as i32);
    }
    println!(
        "gte differences {different}, flags {flags:08x}, also without overflow {}",
        calm_results > ROUNDS
    );
}

/// How many registers `work` changes, of a GTE that holds random values.
pub fn changed_by(among: Range<u32>, work: &mut dyn FnMut()) -> u32 {
    let (mut real, mut model) = (Gte::new(), software::Gte::new());
    scramble(&mut real, &mut model, &mut Random(99));
    work();
    differences(&mut real, &model, among)
}
