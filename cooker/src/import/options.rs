//! The options of importing: which clips and meshes to take, and where to look for files.

use std::mem::take;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;

use super::details::Format;
use super::error::ImportError;
use super::syntax::{AddedEvent, BonePoint, Cut, Limb, MeshGroup, Rename, UpperBody, checked};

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

    /// The value of a pose parameter, such as move_yaw=90 [default: 0, as in the engine, except that a walk goes forwards]
    #[arg(long, value_name = "NAME=VALUE")]
    pub blend: Vec<BlendValue>,

    /// The clip whose first frame delta sequences are baked onto [default: the idle] (Source)
    #[arg(long, value_name = "CLIP")]
    #[serde(alias = "delta_base")]
    pub delta_base: Option<String>,

    /// Play each sequence as it is stored, without its layers, bone weights and the autoplay sequences (Source)
    #[arg(long)]
    #[serde(alias = "no_layers")]
    pub no_layers: bool,

    /// Another file to take clips from, in any format. Its bones are matched to the model's by name
    #[arg(long, value_name = "FILE")]
    pub anims: Vec<PathBuf>,

    /// The scene that holds the skeleton and its clips (SCN)
    #[arg(long, value_name = "FILE")]
    pub rig: Option<PathBuf>,

    /// Another scene to join to the character, hung from BONE if one is given (SCN)
    #[arg(long = "part", value_name = "FILE[@BONE]")]
    #[serde(rename = "part", alias = "parts")]
    pub parts: Vec<Part>,

    /// Frames a second at which keyed animation is sampled [default: that of its keys, else 30] (glTF, FBX, SCN)
    #[arg(long, value_name = "FPS")]
    #[serde(alias = "sample_rate")]
    pub sample_rate: Option<f32>,

    /// Clips whose travel over the ground becomes root motion, so that they play on the spot
    #[arg(
        long,
        value_name = "CLIPS",
        value_delimiter = ',',
        help_heading = "Editing"
    )]
    #[serde(alias = "root_motion")]
    pub root_motion: Vec<String>,

    /// Rename a clip. The other options then use the new name
    #[arg(long = "rename", value_name = "OLD=NEW", value_parser = checked::<Rename>, help_heading = "Editing")]
    #[serde(rename = "rename", alias = "renames")]
    pub renames: Vec<String>,

    /// Cut a clip out of a longer one, which it replaces. Times are 1.5 (seconds), 45f (frames) or 50%
    #[arg(long = "cut", value_name = "NAME=[CLIP@]FROM..TO", value_parser = checked::<Cut>, help_heading = "Editing")]
    #[serde(rename = "cut", alias = "cuts")]
    pub cuts: Vec<String>,

    /// Add an event to a clip, at a time written as for --cut
    #[arg(long = "event", value_name = "CLIP@TIME=NAME[:OPTIONS]", value_parser = checked::<AddedEvent>, help_heading = "Editing")]
    #[serde(rename = "event", alias = "events")]
    pub events: Vec<String>,

    /// Keep only the legs of CLIPS, under the upper body of CLIP, which starts at BONE or the spine
    #[arg(long = "upper-body", value_name = "CLIPS=CLIP[@BONE]", value_parser = checked::<UpperBody>, help_heading = "Editing")]
    #[serde(rename = "upper-body", alias = "upper_body")]
    pub upper_bodies: Vec<String>,

    /// Meshes to leave out; `*` matches any text
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        help_heading = "Editing"
    )]
    #[serde(alias = "drop_meshes")]
    pub drop_meshes: Vec<String>,

    /// Make meshes the options of a body group. The first is the default, A+B shows both, and `none` nothing
    #[arg(long = "body-group", value_name = "GROUP=A,B", value_parser = checked::<MeshGroup>, help_heading = "Editing")]
    #[serde(
        rename = "body-group",
        alias = "body_group",
        alias = "body-groups",
        alias = "body_groups"
    )]
    pub body_groups: Vec<String>,

    /// Add an attachment at a bone, for the game to hang things from
    #[arg(long = "attachment", value_name = "[NAME=]BONE", value_parser = checked::<BonePoint>, help_heading = "Editing")]
    #[serde(rename = "attachment", alias = "attachments")]
    pub attachments: Vec<String>,

    /// Give a model that has no hitboxes one around the vertices of each main bone
    #[arg(long, help_heading = "Editing")]
    #[serde(alias = "fit_hitboxes")]
    pub fit_hitboxes: bool,

    /// Flexes or morph targets for the game to set. `*` matches any text, NAME=A+B:0.5 mixes one of your own, and `mouth` and `blink` find the model's
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        help_heading = "Control"
    )]
    pub flexes: Vec<String>,

    /// Pose parameters and bone controllers for the game to steer; `*` matches any text (Source, GoldSrc)
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        help_heading = "Control"
    )]
    pub parameters: Vec<String>,

    /// Add a limb for IK that ends at BONE, or that is made of three bones
    #[arg(long = "ik", value_name = "[NAME=][UPPER/LOWER/]BONE", value_delimiter = ',', value_parser = checked::<Limb>, help_heading = "Control")]
    #[serde(rename = "ik")]
    pub ik_chains: Vec<String>,

    /// Let the game play scrolling textures, UV keys and chrome. Each takes up to four times its VRAM
    #[arg(long, help_heading = "Control")]
    #[serde(alias = "moving_textures")]
    pub moving_textures: bool,

    /// Multiply the vertex colours by the light that the scene's own lights cast
    #[arg(long, help_heading = "Control")]
    #[serde(alias = "bake_lights")]
    pub bake_lights: bool,

    /// Store the vertex colours for `Renderer::draw_scenery`, and do not paint them into the textures
    #[arg(long, alias = "vertex-colors", help_heading = "Control")]
    #[serde(alias = "vertex_colours")]
    pub vertex_colours: bool,

    /// The `--up` of the fitting, which says where the ground is.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) up_axis: Option<glam::Vec3>,
}

/// Reads the values of an option. Those from a manifest or the library have not been checked yet.
pub(super) fn parsed<T: FromStr<Err = String>>(
    values: &[String],
    flag: &str,
    path: &Path,
) -> Result<Vec<T>, ImportError> {
    let parse = |value: &String| {
        value
            .parse()
            .map_err(|fault| ImportError::bad_option(path, format!("{flag}: {fault}")))
    };
    values.iter().map(parse).collect()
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

    /// For a model that is to play another's clips: forgets all that chooses or edits its own.
    /// Returns the keys of the edits that were set.
    pub(crate) fn without_clips(&mut self) -> Vec<&'static str> {
        self.no_clips = true;
        self.clips.clear();
        let mut keys = Vec::from_iter((!take(&mut self.anims).is_empty()).then_some("anims"));
        for (key, values) in [
            ("loop", &mut self.looping),
            ("once", &mut self.once),
            ("root-motion", &mut self.root_motion),
            ("rename", &mut self.renames),
            ("cut", &mut self.cuts),
            ("event", &mut self.events),
            ("upper-body", &mut self.upper_bodies),
            ("parameters", &mut self.parameters),
        ] {
            keys.extend((!take(values).is_empty()).then_some(key));
        }
        keys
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
        use Format::{Fbx, Gltf, GoldSrc, Scn, Source};
        let options: [(_, _, &[Format]); 7] = [
            ("--lod", self.lod.is_some_and(|lod| lod > 0), &[Source]),
            ("--blend", !self.blend.is_empty(), &[Source, GoldSrc]),
            ("--delta-base", self.delta_base.is_some(), &[Source]),
            ("--no-layers", self.no_layers, &[Source]),
            ("--rig", self.rig.is_some(), &[Scn]),
            ("--part", !self.parts.is_empty(), &[Scn]),
            (
                "--sample-rate",
                self.sample_rate.is_some() && self.anims.is_empty(),
                &[Scn, Gltf, Fbx],
            ),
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
