//! Holds the software GTE against the real one on seeded random registers.

use console::println;
use hmd8::gte::{Gte, op, reg, software};

const ROUNDS: u32 = 400;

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

struct Random(u32);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// Extremes, any bits at all, or two halves that are `calm` bits short of full.
    #[inline(never)]
    fn register(&mut self, register: u32, calm: u32) -> u32 {
        const EXTREMES: [u32; 4] = [0x7FFF_7FFF, 0x8000_8000, 0x7FFF_FFFF, 0x8000_0000];
        let bits = self.next();
        let is_word = matches!(register, 24..=27 | 37..=39 | 45..=47 | 53..=57 | reg::DQB);
        match calm {
            0 if self.next() % 2 == 0 => EXTREMES[bits as usize % 4],
            0 => bits,
            _ if is_word => (bits as i32 >> (14 + calm)) as u32,
            _ => {
                ((bits as i16 >> calm) as u16 as u32) | ((bits as i32 >> (16 + calm)) << 16) as u32
            }
        }
    }
}

#[inline(never)]
fn scramble(real: &mut Gte, model: &mut software::Gte, random: &mut Random) {
    let calm = random.next() % 3 * (1 + random.next() % 4);
    each_register!(REGISTER => {
        let value = random.register(REGISTER, calm);
        real.write::<REGISTER>(value);
        model.write_register(REGISTER, value);
    });
}

#[inline(never)]
fn differences(real: &mut Gte, model: &software::Gte) -> u32 {
    let mut count = 0;
    each_register!(REGISTER => count += u32::from(real.read::<REGISTER>() != model.read_register(REGISTER)));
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
                different += differences(&mut real, &model);
                let raised = real.read::<{ reg::FLAG }>();
                flags |= raised;
                calm_results += u32::from(raised == 0);
            }
        )*};
    }
    commands!(RTPS RTPT NCLIP AVSZ3 AVSZ4 NCS GPL ROTATE TRANSFORM ILLUMINATE);
    println!(
        "gte differences {different}, flags {flags:08x}, also without overflow {}",
        calm_results > ROUNDS
    );
}
