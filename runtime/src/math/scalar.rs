//! Integer arithmetic shaped for the R3000, which has one slow multiplier and no 64-bit division.
//!
//! The compiler would start each multiplication or division too soon after reading the last, and
//! the patch for that costs about 20 cycles. [`in_turn`] and [`pause_after`] keep them apart. The
//! operations cannot be inline assembly, as Rust has no way to say that HI and LO are overwritten.

/// `operand`, but not before the last [`pause_after`].
#[inline(always)]
#[allow(unused_mut)]
fn in_turn(mut operand: i32) -> i32 {
    // SAFETY: it does nothing.
    #[cfg(target_arch = "mips")]
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) operand, options(nomem, nostack));
    }
    operand
}

/// Waits two instructions once both words of a result have been read.
#[inline(always)]
fn pause_after(_low: i32, _high: i32) {
    // SAFETY: it does nothing.
    #[cfg(target_arch = "mips")]
    unsafe {
        core::arch::asm!("nop /* {} */", "nop /* {} */", in(reg) _low, in(reg) _high, options(nomem, nostack));
    }
}

/// `a * b`, wrapping. It takes 9 to 16 cycles: the fewer, the smaller `a` is.
#[inline(always)]
pub(crate) fn mul(a: i32, b: i32) -> i32 {
    let product = in_turn(a).wrapping_mul(b);
    pause_after(product, product);
    product
}

/// The whole of `a * b`.
#[inline(always)]
pub(crate) fn mul_wide(a: i32, b: i32) -> i64 {
    let product = i64::from(in_turn(a)) * i64::from(b);
    pause_after(product as i32, (product >> 32) as i32);
    product
}

/// The dot product, wrapping.
#[inline(always)]
pub(crate) fn dot([a, b, c]: [i32; 3], [x, y, z]: [i32; 3]) -> i32 {
    mul(a, x).wrapping_add(mul(b, y)).wrapping_add(mul(c, z))
}

/// The dot product in 64 bits, wrapping.
#[inline(always)]
pub(crate) fn dot_wide([a, b, c]: [i32; 3], [x, y, z]: [i32; 3]) -> i64 {
    (mul_wide(a, x).wrapping_add(mul_wide(b, y))).wrapping_add(mul_wide(c, z))
}

/// Saturates to 32 bits.
#[inline(always)]
pub(crate) fn narrow(value: i64) -> i32 {
    let (low, high) = (value as i32, (value >> 32) as i32);
    if high == low >> 31 {
        low
    } else {
        (high >> 31) ^ i32::MAX
    }
}

/// Saturates to 16 bits.
#[inline(always)]
pub(crate) fn saturate(value: i32) -> i16 {
    if value as i16 as i32 == value {
        value as i16
    } else {
        (value >> 31) as i16 ^ i16::MAX
    }
}

/// From `a` towards `b` by a Q12 `weight`, rounding down.
#[inline(always)]
pub(crate) fn lerp(a: i32, b: i32, weight: i32) -> i32 {
    a.wrapping_add(mul(b.wrapping_sub(a), weight) >> 12)
}

/// `value * 2^exponent`, rounded down and saturated.
#[inline(never)]
pub(crate) fn scale_by_power(value: i32, exponent: i32) -> i32 {
    if exponent <= 0 {
        return value >> (-exponent).min(31);
    }
    let exponent = exponent.min(31);
    let scaled = value << exponent;
    if scaled >> exponent == value {
        scaled
    } else {
        (value >> 31) ^ i32::MAX
    }
}

/// The index of the highest set bit, or 0 for 0.
#[inline(never)]
pub(crate) fn log2(value: u32) -> i32 {
    static OF_BYTE: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 1;
        while byte < table.len() {
            table[byte] = byte.ilog2() as u8;
            byte += 1;
        }
        table
    };
    let mut bits = u32::from(value >> 16 != 0) << 4;
    bits += u32::from(value >> bits >> 8 != 0) << 3;
    (bits + u32::from(OF_BYTE[usize::from((value >> bits) as u8)])) as i32
}

/// `dividend / divisor`, or the greatest number if the divisor is 0. It takes 39 cycles.
#[inline(always)]
pub(crate) fn divide(dividend: u32, divisor: u32) -> u32 {
    let dividend = in_turn(dividend as i32) as u32;
    let quotient = dividend.checked_div(divisor).unwrap_or(u32::MAX);
    pause_after(quotient as i32, quotient as i32);
    quotient
}

/// `part / whole` in Q16, for `part <= whole`, without a 64-bit division.
#[inline]
pub(crate) fn fraction(mut part: u32, mut whole: u32) -> u32 {
    while whole > 0xFFFF {
        (part, whole) = (part >> 1, whole >> 1);
    }
    (part << 16).checked_div(whole).unwrap_or(0)
}

/// `dividend / divisor`, rounded down and saturated, for a positive divisor. The library's 64-bit
/// division takes over a thousand cycles.
#[inline(never)]
#[cfg_attr(target_arch = "mips", optimize(size))]
pub(crate) fn divide_wide(dividend: i64, divisor: i32) -> i32 {
    let (sign, divisor) = ((dividend >> 63) as i32, divisor.max(1) as u32);
    let size = (dividend ^ i64::from(sign)) as u64;
    let (mut rest, mut quotient) = ((size >> 32) as u32, size as u32);
    if rest == 0 {
        quotient /= divisor;
    } else if rest >= divisor {
        quotient = u32::MAX;
    } else {
        // Long division: the dividend's bits leave `quotient` as the answer's come in.
        for _ in 0..32 {
            (rest, quotient) = (rest << 1 | quotient >> 31, quotient << 1);
            if rest >= divisor {
                (rest, quotient) = (rest - divisor, quotient | 1);
            }
        }
    }
    quotient.min(i32::MAX as u32) as i32 ^ sign
}

/// The square root, rounded down, of a number that is at least 2^28.
#[inline(always)]
pub(crate) fn sqrt(value: u32) -> u32 {
    /// For each value of the top six bits, a guess at the root, in 256s.
    static GUESSES: [u8; 64] = {
        let mut table = [1; 64];
        let mut top = 1;
        while top < table.len() {
            table[top] = ((2 * top as u32 + 1) << 9).isqrt() as u8;
            top += 1;
        }
        table
    };
    // Newton's steps stay at or above the root, and the last is within one of it.
    let step = |root: u32| root.wrapping_add(divide(value, root)) >> 1;
    let root = step(step(u32::from(GUESSES[value as usize >> 26]) << 8));
    root - u32::from(mul(root as i32, root as i32).wrapping_sub(value as i32) > 0)
}

/// For each value of the top seven bits, twice its [`inverse_root`], above the drop to the next.
pub(crate) static INVERSE_ROOT_CHORDS: [u32; 128] = {
    const fn twice(top: usize) -> u32 {
        ((1 << 37) / top as u64).isqrt().div_ceil(2) as u32
    }
    let (mut table, mut top) = ([0; 128], 32);
    while top < table.len() {
        table[top] = twice(top) << 16 | (twice(top) - twice(top + 1));
        top += 1;
    }
    table
};

/// 2^28 over the square root of a number from 2^28 to under 2^30, within two units. It takes a
/// quarter of the time of [`sqrt`], and saves a division too.
#[inline(always)]
pub(crate) fn inverse_root(value: i32) -> i32 {
    let chord = INVERSE_ROOT_CHORDS[value as usize >> 23 & 127];
    let drop = mul(value >> 13 & 1023, (chord & 0xFFFF) as i32);
    ((chord >> 16 << 10) as i32 - drop + 512) >> 11
}

/// A number with as many bits as the largest component.
#[inline(always)]
pub(crate) fn magnitude([x, y, z]: [i32; 3]) -> i32 {
    (x ^ x >> 31) | (y ^ y >> 31) | (z ^ z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_division_rounds_down_and_saturates() {
        for dividend in
            (0..62).flat_map(|bit| [1, -1].map(|sign| sign * (0x5555_5555_5555_5555_i64 >> bit)))
        {
            for divisor in [1, 3, 4096, 1_000_003, i32::MAX] {
                let exact = dividend.div_euclid(divisor.into());
                assert_eq!(
                    divide_wide(dividend, divisor),
                    narrow(exact),
                    "{dividend} / {divisor}"
                );
            }
        }
    }

    #[test]
    fn roots_and_logarithms_equal_the_standard_ones() {
        let squares = (16385..=0xFFFF_u32).flat_map(|root| [root * root - 1, root * root]);
        for value in squares.chain([1 << 28, u32::MAX]) {
            assert_eq!(sqrt(value), value.isqrt(), "{value}");
        }
        for value in (1 << 28..1 << 30).step_by(if cfg!(miri) { 9_999_991 } else { 9973 }) {
            let exact = 2f64.powi(28) / f64::from(value).sqrt();
            assert!(
                (f64::from(inverse_root(value)) - exact).abs() < 2.0,
                "{value}"
            );
        }
        for bit in 1..32 {
            assert_eq!((log2(1 << bit), log2((1 << bit) - 1)), (bit, bit - 1));
        }
    }
}
