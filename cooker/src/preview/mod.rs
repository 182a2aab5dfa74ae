//! Pictures of a blob, drawn by the runtime's own code and a small model of the GPU.

mod compare;
mod console;
mod face;
mod framing;
mod lods;
pub(crate) mod text;

use hmd8::{ClipId, Model, MorphId, Phase};
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::PngEncoder;
use image::{Delay, DynamicImage, Frame, RgbImage, imageops};
use rayon::prelude::*;

use self::console::Console;
pub use self::console::Vram;
use self::framing::{Framing, Shot};
use crate::fit::PreparedScene;
use crate::message::not_found;

const COLUMNS: usize = 6;
/// Clips on a contact sheet.
const MOST_ROWS: usize = 7;
const GIF_FRAME_MILLIS: u32 = 40;
const MOST_GIF_FRAMES: usize = 250;
const TURNTABLE_FRAMES: usize = 60;

/// What to show, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct PreviewOptions {
    /// The clip to show, by name or number [default: the first few, or in a GIF the idle]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,

    /// The height of each view in pixels
    #[arg(long, value_name = "PIXELS", default_value_t = 240)]
    #[arg(value_parser = clap::value_parser!(u16).range(32..=510))]
    pub size: u16,

    /// How far the model is turned to its left
    #[arg(
        long,
        value_name = "DEGREES",
        default_value_t = 30,
        allow_negative_numbers = true
    )]
    pub angle: i16,

    /// The body variant to show
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub body: u8,

    /// The level of detail to show, 0 being the finest
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        conflicts_with = "compare"
    )]
    pub show_lod: u8,

    /// The skin to show
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub skin: u8,

    /// How far the mouth is open, in 64ths
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        conflicts_with = "compare"
    )]
    #[arg(value_parser = clap::value_parser!(u8).range(..=64))]
    pub mouth: u8,

    /// Set a morph that was cooked with --flexes. May be repeated
    #[arg(long, value_name = "NAME[=WEIGHT]", conflicts_with = "compare")]
    pub morph: Vec<String>,

    /// Where the camera is
    #[arg(long, value_name = "KIND", default_value = "body")]
    pub view: View,

    /// How wide the first-person view is [default: that of --view-model, or 90]
    #[arg(long, value_name = "DEGREES", value_parser = clap::value_parser!(u8).range(10..=170))]
    pub fov: Option<u8>,

    /// How faces are lit
    #[arg(long, value_name = "KIND", default_value = "gouraud")]
    pub shading: Shading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// Far enough to see all of the model
    Body,
    /// Close to its head. A contact sheet also shows each morph
    Face,
    /// At its origin, looking forwards, as a view model is seen
    FirstPerson,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Shading {
    Unlit,
    Flat,
    Gouraud,
}

#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error("{0}")]
    BadOption(String),
    #[error(transparent)]
    Textures(#[from] hmd8::TextureError),
    #[error(transparent)]
    Draw(#[from] hmd8::DrawError),
    #[error(transparent)]
    Image(#[from] image::ImageError),
}

pub struct Preview<'a> {
    model: &'a Model<'a>,
    options: &'a PreviewOptions,
    console: Console<'a>,
    /// Shown beside the model, with a map of the distance between them.
    source: Option<&'a PreparedScene>,
    clip: usize,
}

/// A view, and what is written over it.
struct Cell {
    shot: Shot,
    caption: String,
}

impl<'a> Preview<'a> {
    /// `vram` holds the textures of a model from a pack.
    pub fn new(
        model: &'a Model<'a>,
        vram: Option<Vram>,
        source: Option<&'a PreparedScene>,
        options: &'a PreviewOptions,
    ) -> Result<Self, PreviewError> {
        let counts = [
            ("body", options.body, model.body_variant_count()),
            ("skin", options.skin, model.skin_count()),
            ("level of detail", options.show_lod, model.lod_count()),
        ];
        for (what, number, count) in counts {
            if usize::from(number) >= count {
                return Err(PreviewError::BadOption(format!(
                    "there is no {what} {number}; the last is {}",
                    count - 1
                )));
            }
        }
        let clip = options
            .clip
            .as_ref()
            .map_or_else(|| Ok(idle_clip(model)), |name| find_clip(model, name))?;
        Ok(Self {
            model,
            options,
            console: Console::new(model, vram, options)?,
            source,
            clip,
        })
    }

    fn framing(&self, clip: usize) -> Framing {
        Framing::around(self.model, clip, self.options)
    }

    /// One row from all sides, and then the clips frame by frame. With a source there is room for
    /// only two views in a row.
    pub fn contact_sheet(&self) -> Result<Vec<u8>, PreviewError> {
        let columns = if self.source.is_some() {
            COLUMNS / 3
        } else {
            COLUMNS
        };
        let framing = self.framing(self.clip);
        let sides: &[i16] = match (self.options.view, self.source) {
            (View::FirstPerson, _) => &[],
            (View::Face, Some(_)) => &[0, 60],
            (View::Body, Some(_)) => &[0, 180],
            (View::Face, None) => &[0, 30, 60, 90, 330, 300],
            (View::Body, None) => &[0, 45, 90, 180, 225, 270],
        };
        let side = |&angle: &i16| Cell {
            shot: Shot {
                framing,
                clip: self.clip,
                phase: Phase::START,
                angle: angle.into(),
                morph: None,
            },
            caption: format!("{angle} degrees"),
        };
        let mut cells: Vec<Cell> = sides.iter().map(side).collect();

        let has_sides = !cells.is_empty();
        let moving = (0..self.model.clip_count()).filter(|&clip| match self.model.clip(clip) {
            Some(own) => own.duration().0 > 0 || !has_sides,
            None => false,
        });
        let is_chosen = self.options.clip.is_some();
        let mut clips: Vec<usize> = moving
            .filter(|&clip| !is_chosen || clip == self.clip)
            .collect();
        let rows = if self.source.is_some() { 2 } else { MOST_ROWS };
        let left_out = clips.split_off(clips.len().min(rows)).len();
        let count = columns * if is_chosen { 2 } else { 1 };
        for clip in clips {
            let framing = self.framing(clip);
            cells.extend((0..count).map(|step| {
                let share = if self.source.is_some() {
                    (step as f32 + 0.5) / count as f32
                } else {
                    self.share(clip, step, count)
                };
                let name = if step == 0 || self.source.is_some() {
                    clip_name(self.model, clip) + " "
                } else {
                    String::new()
                };
                let shot = Shot {
                    framing,
                    clip,
                    phase: phase(share),
                    angle: self.options.angle.into(),
                    morph: None,
                };
                Cell {
                    shot,
                    caption: format!("{name}{:.2}s", share * self.seconds(clip)),
                }
            }));
        }
        if let Some(last) = cells.last_mut().filter(|_| left_out > 0) {
            last.caption += &format!("\n{left_out} more: use --clip");
        }
        if self.options.view == View::Face && self.source.is_none() {
            cells.extend(self.morph_cells(framing));
        }

        let mut pictures: Vec<RgbImage> = cells
            .par_iter()
            .map(|cell| self.picture(cell))
            .collect::<Result<_, _>>()?;
        if self.source.is_none() && self.options.view == View::Body {
            pictures.splice(..0, self.lod_switches(columns)?);
        }
        let mut png = Vec::new();
        tile(&pictures, columns).write_with_encoder(PngEncoder::new(&mut png))?;
        Ok(png)
    }

    /// Each named morph by itself.
    fn morph_cells(&self, framing: Framing) -> impl Iterator<Item = Cell> {
        let morphs = (0..(COLUMNS * MOST_ROWS) as u16).map(MorphId);
        morphs.map_while(move |morph| {
            Some(Cell {
                caption: self.model.morph_name(morph)?.to_owned(),
                shot: Shot {
                    framing,
                    clip: self.clip,
                    phase: Phase::START,
                    angle: self.options.angle.into(),
                    morph: Some(morph),
                },
            })
        })
    }

    /// The clip at its own speed, or a turn of a model that stands still.
    pub fn animation(&self) -> Result<Vec<u8>, PreviewError> {
        let (clip, framing) = (self.clip, self.framing(self.clip));
        let millis = (self.seconds(clip) * 1000.0) as u32;
        let count = match millis {
            0 => TURNTABLE_FRAMES,
            _ => (millis.div_ceil(GIF_FRAME_MILLIS) as usize).clamp(2, MOST_GIF_FRAMES),
        };
        let picture = |step: usize| {
            let turn = if millis == 0 { step * 360 / count } else { 0 };
            let angle = i32::from(self.options.angle) + turn as i32;
            let shot = Shot {
                framing,
                clip,
                phase: phase(self.share(clip, step, count)),
                angle,
                morph: None,
            };
            self.picture(&Cell {
                shot,
                caption: clip_name(self.model, clip),
            })
        };
        let pictures: Vec<RgbImage> = (0..count)
            .into_par_iter()
            .map(picture)
            .collect::<Result<_, _>>()?;

        let delay = Delay::from_numer_denom_ms((millis / count as u32).max(GIF_FRAME_MILLIS), 1);
        let frame =
            |picture| Frame::from_parts(DynamicImage::ImageRgb8(picture).into_rgba8(), 0, 0, delay);
        let mut gif = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut gif, 10);
        encoder.set_repeat(Repeat::Infinite)?;
        encoder.encode_frames(pictures.into_iter().map(frame))?;
        drop(encoder);
        Ok(gif)
    }

    fn seconds(&self, clip: usize) -> f32 {
        self.model
            .clip(clip)
            .map_or(0.0, |clip| clip.duration().0 as f32 / 1e6)
    }

    /// How far through a clip one of `count` steps is. A loop's end would repeat its start.
    fn share(&self, clip: usize, step: usize, count: usize) -> f32 {
        let loops = self.model.clip(clip).is_some_and(|clip| clip.loops());
        step as f32 / (count - usize::from(!loops)) as f32
    }

    fn picture(&self, Cell { shot, caption }: &Cell) -> Result<RgbImage, PreviewError> {
        let mut result = self.console.draw(shot)?;
        text::write(&mut result, caption);
        let Some(prepared) = self.source else {
            return Ok(result);
        };
        let [source, error] = compare::draw(prepared, self.model, shot, self.options)?;
        Ok(tile(&[source, result, error], 3))
    }
}

fn phase(share: f32) -> Phase {
    Phase((share * f32::from(Phase::END.0)).round() as u16)
}

/// A plain file has no names, so its clips go by their numbers.
fn clip_name(model: &Model, clip: usize) -> String {
    model
        .clip_name(ClipId::from(clip))
        .map_or_else(|| clip.to_string(), str::to_owned)
}

/// A model's first clip is often a ragdoll's or a T-pose.
fn idle_clip(model: &Model) -> usize {
    let mut clips = held_clips(model);
    let is_idle = |&clip: &usize| clip_name(model, clip).to_lowercase().starts_with("idle");
    clips.clone().find(is_idle).or(clips.next()).unwrap_or(0)
}

/// A pack holds only the clips that its level plays.
fn held_clips(model: &Model) -> impl Iterator<Item = usize> + Clone {
    (0..model.clip_count()).filter(|&clip| model.clip(clip).is_some())
}

fn find_clip(model: &Model, name: &str) -> Result<usize, PreviewError> {
    let number = name
        .parse()
        .ok()
        .filter(|&number| number < model.clip_count());
    model
        .find_clip(name)
        .map(ClipId::index)
        .or(number)
        .filter(|&clip| model.clip(clip).is_some())
        .ok_or_else(|| {
            let names: Vec<String> = held_clips(model)
                .map(|clip| clip_name(model, clip))
                .collect();
            PreviewError::BadOption(not_found("clip", name, names.iter().map(String::as_str)))
        })
}

/// The pictures are all of one size, and fill their rows.
fn tile(pictures: &[RgbImage], columns: usize) -> RgbImage {
    let (width, height) = pictures[0].dimensions();
    let mut sheet = RgbImage::new(
        width * columns as u32,
        height * pictures.len().div_ceil(columns) as u32,
    );
    for (index, picture) in pictures.iter().enumerate() {
        let (column, row) = ((index % columns) as u32, (index / columns) as u32);
        imageops::replace(
            &mut sheet,
            picture,
            (column * width).into(),
            (row * height).into(),
        );
    }
    sheet
}
