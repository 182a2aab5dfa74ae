//! The options of importing: which clips and meshes to take, and where to look for files.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;

use super::details::Format;

/// What to take from a model file, and where the files that it refers to are.
///
/// The same names serve as command-line flags and as keys of a manifest.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Import")]
#[non_exhaustive]
pub struct ImportOptions {
    /// Another folder or VPK archive to search for materials, textures and included models
    #[arg(long = "game-dir", value_name = "DIR")]
    #[serde(
        rename = "game-dir",
        alias = "game_dir",
        alias = "game-dirs",
        alias = "game_dirs"
    )]
    pub game_dirs: Vec<PathBuf>,

    /// The clips to keep, in this order; `*` matches any text [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub clips: Vec<String>,

    /// Keep no clip: the model stands in the first frame of its idle
    #[arg(long, conflicts_with = "clips")]
    #[serde(alias = "no_clips")]
    pub no_clips: bool,

    /// Clips that loop, whatever the file says
    #[arg(long = "loop", value_name = "A,B", value_delimiter = ',')]
    #[serde(rename = "loop")]
    pub looping: Vec<String>,

    /// Clips that play once, whatever the file says
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub once: Vec<String>,

    /// Draw only the front of each face, even where its material is two-sided
    #[arg(long)]
    #[serde(alias = "one_sided")]
    pub one_sided: bool,

    /// Use only this authored level of detail, 0 being the finest (Source)
    #[arg(long, value_name = "N")]
    pub lod: Option<usize>,

    /// The bone that opens the mouth, or `none` [default: found by name]
    #[arg(long, value_name = "BONE")]
    pub jaw: Option<String>,

    /// How far the jaw opens [default: 20]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    #[serde(alias = "jaw_angle")]
    pub jaw_angle: Option<f32>,

    /// The value of a pose parameter, such as move_yaw=90 [default: the centre of each blend]
    #[arg(long, value_name = "NAME=VALUE")]
    pub blend: Vec<BlendValue>,

    /// The clip whose first frame delta sequences are baked onto [default: the idle] (Source)
    #[arg(long, value_name = "CLIP")]
    #[serde(alias = "delta_base")]
    pub delta_base: Option<String>,

    /// Play each sequence as it is stored, without its layers and bone weights (Source)
    #[arg(long)]
    #[serde(alias = "no_layers")]
    pub no_layers: bool,

    /// Another .mdl to take clips from, as $includemodel would (Source)
    #[arg(long, value_name = "FILE")]
    pub anims: Vec<PathBuf>,

    /// The scene that holds the skeleton and its clips (SCN)
    #[arg(long, value_name = "FILE")]
    pub rig: Option<PathBuf>,

    /// Another scene to join to the character, hung from BONE if one is given (SCN)
    #[arg(long = "part", value_name = "FILE[@BONE]")]
    #[serde(rename = "part", alias = "parts")]
    pub parts: Vec<Part>,

    /// Frames a second at which keyed animation is sampled [default: that of its keys, else 30] (glTF, SCN)
    #[arg(long, value_name = "FPS")]
    #[serde(alias = "sample_rate")]
    pub sample_rate: Option<f32>,
}

impl ImportOptions {
    /// Makes every relative path start at `folder`, as those in a manifest do.
    pub(crate) fn rebase(&mut self, folder: &Path) {
        let paths = (self.game_dirs.iter_mut())
            .chain(&mut self.anims)
            .chain(&mut self.rig)
            .chain(self.parts.iter_mut().map(|part| &mut part.path));
        for path in paths {
            *path = folder.join(&*path);
        }
    }

    /// Every file and folder that the options name.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        let parts = self.parts.iter().map(|part| &part.path);
        let files = self.anims.iter().chain(&self.rig).chain(parts);
        self.game_dirs.iter().chain(files).map(PathBuf::as_path)
    }

    /// What `--blend` last set a parameter to.
    pub(super) fn blend_value(&self, parameter: &str) -> Option<f32> {
        let blend = self
            .blend
            .iter()
            .rfind(|blend| blend.parameter.eq_ignore_ascii_case(parameter));
        blend.map(|blend| blend.value)
    }

    /// The options that are set but mean nothing to a format.
    pub(super) fn unused_by(&self, format: Format) -> impl Iterator<Item = &'static str> {
        use Format::{Gltf, GoldSrc, Scn, Source};
        let options: [(_, _, &[Format]); 8] = [
            ("--lod", self.lod.is_some_and(|lod| lod > 0), &[Source]),
            ("--blend", !self.blend.is_empty(), &[Source, GoldSrc]),
            ("--delta-base", self.delta_base.is_some(), &[Source]),
            ("--no-layers", self.no_layers, &[Source]),
            ("--anims", !self.anims.is_empty(), &[Source]),
            ("--rig", self.rig.is_some(), &[Scn]),
            ("--part", !self.parts.is_empty(), &[Scn]),
            ("--sample-rate", self.sample_rate.is_some(), &[Scn, Gltf]),
        ];
        options.into_iter().filter_map(move |(name, set, formats)| {
            (set && !formats.contains(&format)).then_some(name)
        })
    }
}

/// The value of one pose parameter, written `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct BlendValue {
    pub(super) parameter: String,
    pub(super) value: f32,
}

impl FromStr for BlendValue {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('=').and_then(|(name, value)| {
            let value = value.trim().parse().ok().filter(|v: &f32| v.is_finite())?;
            Some(Self {
                parameter: name.trim().to_owned(),
                value,
            })
        });
        parsed.ok_or_else(|| format!("{text:?} is not NAME=NUMBER, such as move_yaw=90"))
    }
}

impl TryFrom<String> for BlendValue {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// A scene that is joined to the character, written `FILE` or `FILE@BONE`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Part {
    pub(super) path: PathBuf,
    pub(super) bone: Option<String>,
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        // An `@` that a file's extension follows belongs to the path.
        let is_bone = |tail: &str| !tail.to_ascii_lowercase().ends_with(".scn");
        match text.rsplit_once('@') {
            Some((path, bone)) if is_bone(bone) => Self {
                path: path.into(),
                bone: Some(bone.into()),
            },
            _ => Self {
                path: text.into(),
                bone: None,
            },
        }
    }
}
