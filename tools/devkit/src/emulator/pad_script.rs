//! Button presses at given video frames, for `--pad`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

/// The buttons, in the order of their bits in the pad's reply.
const BUTTONS: [&str; 16] = [
    "select", "", "", "start", "up", "right", "down", "left", "l2", "r2", "l1", "r1", "triangle",
    "circle", "cross", "square",
];

/// Some buttons that are held from one frame to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub first: u32,
    pub last: u32,
    pub buttons: u16,
}

impl FromStr for Press {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "write FRAME:BUTTON, or FIRST-LAST:BUTTON+BUTTON";
        let (frames, names) = text.split_once(':').context(FORM)?;
        let (first, last) = frames.split_once('-').unwrap_or((frames, frames));
        let [first, last] = [first, last].map(|frame| frame.trim().parse::<u32>().context(FORM));
        let (first, last) = (first?, last?);
        ensure!(first <= last, "frame {last} comes before frame {first}");
        let mut buttons = 0;
        for name in names.split('+').map(str::trim) {
            let is_named = |button: &&str| !name.is_empty() && button.eq_ignore_ascii_case(name);
            let bit = BUTTONS.iter().position(is_named).with_context(|| {
                let known = Vec::from_iter(BUTTONS.into_iter().filter(|name| !name.is_empty()));
                format!("{name:?} is no button; they are {}", known.join(", "))
            })?;
            buttons |= 1 << bit;
        }
        Ok(Self {
            first,
            last,
            buttons,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Press;

    #[test]
    fn a_press_is_parsed_or_explained() {
        let parse = |text: &str| {
            text.parse().map(
                |Press {
                     first,
                     last,
                     buttons,
                 }| (first, last, buttons),
            )
        };
        assert_eq!(parse("30:cross").unwrap(), (30, 30, 0x4000));
        assert_eq!(parse("5-90:Left+L1").unwrap(), (5, 90, 0x0480));
        assert!(parse("3:x").unwrap_err().to_string().contains("triangle"));
        for bad in ["cross", "9-3:up", "3:", "-3:up", "3:up+"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
