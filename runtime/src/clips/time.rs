//! Lengths of time, and places in a clip.

/// A length of time in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micros(pub u32);

impl Micros {
    /// Between vertical blanks of a 240-line NTSC picture, which runs at 59.826 Hz.
    #[doc(alias = "NTSC_FIELD")]
    pub const NTSC_FRAME: Self = Self(16_715);
    /// Between vertical blanks of a 240- or 256-line PAL picture, which runs at 49.761 Hz.
    #[doc(alias = "PAL_FIELD")]
    pub const PAL_FRAME: Self = Self(20_096);

    /// So many milliseconds.
    pub const fn from_millis(millis: u32) -> Self {
        Self(millis.saturating_mul(1000))
    }
}

/// Saturates.
impl core::ops::Mul<u32> for Micros {
    type Output = Self;

    fn mul(self, times: u32) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

/// Normalised time in a clip, from 0 at its start to 65535 at its end.
#[doc(alias("normalized_time", "cycle"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Phase(pub u16);

impl Phase {
    /// A clip's first moment.
    pub const START: Self = Self(0);
    /// Its last, which in a loop looks like its first.
    pub const END: Self = Self(u16::MAX);

    /// How far `time` is through `duration`. Anything beyond it is the end.
    #[inline(never)]
    pub fn of(time: Micros, duration: Micros) -> Self {
        let (mut time, mut duration) = (time.0, duration.0);
        if time >= duration {
            return Self::END;
        }
        // Keeps the division in 32 bits; the console has no wider one.
        while duration > 0xFFFF {
            (time, duration) = (time >> 1, duration >> 1);
        }
        Self(((time * 0xFFFF).checked_div(duration).unwrap_or(0)) as u16)
    }

    /// The position among a track's `intervals`, in 256ths of a source frame.
    #[inline(always)]
    pub(crate) fn position(self, intervals: u32) -> u32 {
        (self.q16() * intervals) >> 8
    }

    /// From 0 to 65536 inclusive, so that scaling by it is a shift.
    #[inline]
    pub(crate) fn q16(self) -> u32 {
        self.0 as u32 + (self.0 as u32 >> 15)
    }
}
