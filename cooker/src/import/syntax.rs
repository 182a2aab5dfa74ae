//! The small languages of the options that edit a model, such as `--cut hop=Take 001@0..1`.

use std::ops::Range;
use std::str::FromStr;

use super::details::ClipSummary;

/// Lets clap refuse a malformed value, while the option keeps its text.
pub fn checked<T: FromStr<Err = String>>(text: &str) -> Result<String, String> {
    text.parse::<T>().map(|_| text.to_owned())
}

/// A moment in a clip: `1.5` or `1.5s` in seconds, `30f` in frames, or `50%`.
#[derive(Clone, Copy, Debug)]
pub enum Time {
    Seconds(f32),
    Frames(f32),
    Percent(f32),
}

impl Time {
    /// From 0 at the clip's start to 1 at its end. `None` if it is after the end.
    pub fn phase_in(self, clip: &ClipSummary) -> Option<f32> {
        let intervals = clip.frames.saturating_sub(1) as f32;
        let (at, end, slack) = match self {
            // Lengths are shown to a hundredth of a second, and may be given back so.
            Self::Seconds(seconds) => (seconds, clip.seconds, 0.006),
            Self::Frames(frames) => (frames, intervals, 0.0),
            Self::Percent(percent) => (percent, 100.0, 0.0),
        };
        (at <= end + slack).then(|| if end > 0.0 { (at / end).min(1.0) } else { 0.0 })
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let number = text.strip_suffix(['s', 'f', '%']).unwrap_or(text);
        let value = number
            .trim()
            .parse()
            .ok()
            .filter(|value: &f32| value.is_finite() && *value >= 0.0);
        let value = value.ok_or_else(|| {
            format!("{text:?} is not a time, such as 1.5 (seconds), 30f (frames) or 50%")
        })?;
        Ok(match &text[number.len()..] {
            "f" => Self::Frames(value),
            "%" => Self::Percent(value),
            _ => Self::Seconds(value),
        })
    }
}

/// `NAME=[CLIP@]FROM..TO`, where either end may be left out.
pub struct Cut {
    pub name: String,
    /// `None` for the model's only clip.
    pub clip: Option<String>,
    pub times: Range<Time>,
}

impl FromStr for Cut {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || malformed(text, "NAME=[CLIP@]FROM..TO", "hop=Take 001@0..1.5");
        let (name, rest) = pair(text.split_once('=')).ok_or_else(malformed)?;
        let (clip, times) = match pair(rest.rsplit_once('@')) {
            Some((clip, times)) => (Some(clip), times),
            None => (None, rest),
        };
        let (from, to) = times.split_once("..").ok_or_else(malformed)?;
        let time = |text: &str, percent| match text.trim() {
            "" => Ok(Time::Percent(percent)),
            text => text.parse(),
        };
        Ok(Self {
            name,
            clip,
            times: time(from, 0.0)?..time(to, 100.0)?,
        })
    }
}

/// `OLD=NEW`.
pub struct Rename {
    pub old: String,
    pub new: String,
}

impl FromStr for Rename {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (old, new) = pair(text.rsplit_once('='))
            .ok_or_else(|| malformed(text, "OLD=NEW", "Walking_A=walk"))?;
        Ok(Self { old, new })
    }
}

/// `CLIPS@TIME=NAME[:OPTIONS]`.
pub struct AddedEvent {
    pub clips: Vec<String>,
    pub time: Time,
    pub name: String,
    pub options: String,
}

impl FromStr for AddedEvent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || malformed(text, "CLIP@TIME=NAME[:OPTIONS]", "walk@0.4=step:left");
        let (place, event) = pair(text.split_once('=')).ok_or_else(malformed)?;
        let (clips, time) = pair(place.rsplit_once('@')).ok_or_else(malformed)?;
        let (name, options) = pair(event.split_once(':')).unwrap_or((event, String::new()));
        Ok(Self {
            clips: list(&clips),
            time: time.parse()?,
            name,
            options,
        })
    }
}

/// `CLIPS=CLIP[@BONE]`.
pub struct UpperBody {
    pub legs: Vec<String>,
    pub upper: String,
    pub spine: Option<String>,
}

impl FromStr for UpperBody {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || malformed(text, "CLIPS=CLIP[@BONE]", "walk,run=ref_aim_ak47");
        let (legs, rest) = pair(text.split_once('=')).ok_or_else(malformed)?;
        let (upper, spine) =
            pair(rest.rsplit_once('@')).map_or((rest, None), |(upper, spine)| (upper, Some(spine)));
        Ok(Self {
            legs: list(&legs),
            upper,
            spine,
        })
    }
}

/// `GROUP=MESH,MESH+MESH,none`.
pub struct MeshGroup {
    pub name: String,
    pub options: Vec<String>,
}

impl FromStr for MeshGroup {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, options) = pair(text.split_once('='))
            .ok_or_else(|| malformed(text, "GROUP=MESH,MESH", "weapon=Sword,Axe,none"))?;
        Ok(Self {
            name,
            options: list(&options),
        })
    }
}

/// `[NAME=]BONE`.
pub struct BonePoint {
    pub name: Option<String>,
    pub bone: String,
}

impl FromStr for BonePoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match pair(text.split_once('=')) {
            Some((name, bone)) => Ok(Self {
                name: Some(name),
                bone,
            }),
            None if text.contains('=') => Err(malformed(text, "[NAME=]BONE", "grip=hand.r")),
            None => Ok(Self {
                name: None,
                bone: text.trim().to_owned(),
            }),
        }
    }
}

/// `[NAME=][UPPER/LOWER/]BONE`.
pub struct Limb {
    pub name: Option<String>,
    /// One or three.
    pub bones: Vec<String>,
}

impl FromStr for Limb {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fault = || malformed(text, "[NAME=][UPPER/LOWER/]BONE", "lfoot=foot.l");
        let BonePoint { name, bone } = text.parse().map_err(|_| fault())?;
        let bones = Vec::from_iter(bone.split('/').map(|bone| bone.trim().to_owned()));
        match bones.len() {
            1 | 3 => Ok(Self { name, bones }),
            _ => Err(fault()),
        }
    }
}

/// Both sides, trimmed and safe to print, unless one is empty.
fn pair(sides: Option<(&str, &str)>) -> Option<(String, String)> {
    let (left, right) = sides?;
    let [left, right] = [left, right].map(|side| crate::text::name(side.trim()));
    (!left.is_empty() && !right.is_empty()).then_some((left, right))
}

fn list(text: &str) -> Vec<String> {
    text.split(',').map(|item| item.trim().to_owned()).collect()
}

fn malformed(text: &str, form: &str, example: &str) -> String {
    format!("{text:?} is not {form}, such as {example:?}")
}
