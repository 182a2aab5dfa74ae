//! The report of `hmd8 cook`.

mod lods;

use std::fmt;

use hmd8::Model;
use serde::Serialize;

pub use self::lods::LodReport;
use crate::cooked::header_unit_shift;
use crate::encode::{EncodeError, Sizes};
use crate::fit::{
    self, AnimKind, Fit, FitError, FitOptions, Outcome, PictureError, PreparedScene, SurfaceError,
    Warnings,
};
use crate::message::{list, printable};

/// The counts, byte sizes, errors and warnings of a cooked model.
///
/// It serialises as `hmd8 cook --report` writes it, and displays as the table that `cook` prints.
/// Errors are in percent of the model's size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Over all bodies.
    pub vertices: usize,
    /// Over all bodies.
    pub triangles: usize,
    /// Those that are stored.
    pub bones: usize,
    /// Over all skins.
    pub textures: usize,
    /// The levels of detail, from the finest. There is at least one.
    pub lods: Vec<LodReport>,
    /// In the file's order.
    pub clips: Vec<ClipReport>,
    /// The names of the morphs that a game can set, in the order of their ids.
    pub morphs: Vec<String>,
    /// The names of the parameters, in the order of their ids.
    pub parameters: Vec<String>,
    /// The names of the IK chains, in the order of their ids.
    pub ik_chains: Vec<String>,
    /// What the model costs.
    pub bytes: Sizes,
    /// How its animation is stored.
    pub anim: AnimKind,
    /// The worst of the clips' errors.
    pub anim_error: f32,
    /// How far the default body's posed surface is from the source's, from all causes.
    pub error: SurfaceError,
    /// How many of its pixels are visibly wrong; `None` if that was not measured.
    pub picture: Option<PictureError>,
    /// The longest side of the bind pose's box, in inches, without any stray part such as a beam.
    pub size: f32,
    /// An inch is 2 to this power stored units.
    pub unit_shift: i8,
    /// How many times too large the model is by the unit in its HMD8 header, which can state only 1 to
    /// 1/16 inch. It is 1 if the header is true. Only the original reader goes by the header.
    pub header_scale: f32,
    /// Source coordinates to stored units, as three rows of four.
    pub source_to_model: [f32; 12],
    /// The source's counts, before any simplifying.
    pub source: SourceCounts,
    /// What was lost or changed, one line each, safe to print.
    pub warnings: Vec<String>,
}

/// One clip of a [`Report`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipReport {
    /// As in the source.
    pub name: String,
    /// Whether it loops.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// How long it takes.
    pub seconds: f32,
    /// How many frames the source has.
    pub frames: usize,
    /// Its resident bytes, counted as if no other clip shared them.
    pub bytes: usize,
    /// The furthest that compression moves a vertex.
    pub error: f32,
}

/// The size of a source, once welded.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceCounts {
    /// Over all the bodies that were asked for.
    pub vertices: usize,
    /// A two-sided one counts twice.
    pub triangles: usize,
    /// Whether or not they move anything.
    pub bones: usize,
}

impl Report {
    pub(crate) fn new(
        prepared: &PreparedScene,
        fit: &Fit,
        options: &FitOptions,
        mut warnings: Warnings,
    ) -> Result<Self, FitError> {
        let model = Model::from_bytes_with_vertex_cap(&fit.encoded.bytes, usize::MAX)
            .map_err(EncodeError::from)?;
        let clips: Vec<_> = (fit.clips.iter().zip(&prepared.scene.clips))
            .map(|(fitted, source)| ClipReport {
                name: source.name.clone(),
                looping: source.looping,
                seconds: fitted.clip.seconds,
                frames: source.frame_count,
                bytes: fitted.bytes,
                error: fitted.error,
            })
            .collect();
        let outcome = Outcome {
            prepared,
            mesh: &fit.mesh,
            model: &model,
            clip_errors: &Vec::from_iter(clips.iter().map(|clip| clip.error)),
            is_pooled: false,
        };
        let error = outcome.judge(options, &mut warnings)?;
        let picture = outcome.judge_picture(options, &mut warnings)?;
        let rows = glam::Mat4::from(prepared.source_to_model(fit.mesh.units_per_inch))
            .transpose()
            .to_cols_array();
        let source = fit::source_counts(prepared);
        let unit_shift = model.unit_shift() as i8;
        Ok(Self {
            vertices: model.vertex_count(),
            triangles: model.triangle_count(),
            bones: model.bone_count(),
            textures: model.texture_count(),
            lods: LodReport::all(&model),
            anim: fit.goal.kind,
            anim_error: clips.iter().map(|clip| clip.error).fold(0.0, f32::max),
            clips,
            morphs: names(|index| model.morph_name(index.into())),
            parameters: names(|index| model.parameter_name(index.into())),
            ik_chains: names(|index| model.ik_chain_name(index.into())),
            bytes: fit.encoded.sizes,
            error,
            picture,
            size: prepared.size,
            unit_shift,
            header_scale: f32::from(unit_shift - header_unit_shift(unit_shift)).exp2(),
            // Adding zero keeps negative zeros out of the JSON.
            source_to_model: std::array::from_fn(|at| rows[at] + 0.0),
            source: SourceCounts {
                vertices: source.vertices,
                triangles: source.triangles,
                bones: prepared.scene.bones.len(),
            },
            warnings: warnings.0.iter().map(|line| printable(line)).collect(),
        })
    }
}

fn names<'a>(name: impl FnMut(usize) -> Option<&'a str>) -> Vec<String> {
    (0..=u16::MAX.into())
        .map_while(name)
        .map(str::to_owned)
        .collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            source,
            bytes,
            error,
            ..
        } = self;
        let frames: usize = self.clips.iter().map(|clip| clip.frames).sum();
        let kind = match self.anim {
            AnimKind::Palette => "palettes",
            AnimKind::Tracks => "tracks",
        };
        let rows = [
            (
                "vertices",
                self.vertices,
                format!("from {}", source.vertices),
            ),
            (
                "triangles",
                self.triangles,
                format!("from {}", source.triangles),
            ),
            ("bones", self.bones, format!("from {}", source.bones)),
            (
                "clips",
                self.clips.len(),
                format!("{frames} frames as {kind}, within {:.2}%", self.anim_error),
            ),
            (
                "RAM bytes",
                bytes.resident,
                format!("{} of them animation", bytes.animation),
            ),
            (
                "VRAM bytes",
                bytes.vram,
                format!(
                    "in {} texture{}",
                    self.textures,
                    if self.textures == 1 { "" } else { "s" }
                ),
            ),
            ("file bytes", bytes.file, String::new()),
        ];
        let controls = [
            ("morphs", &self.morphs),
            ("parameters", &self.parameters),
            ("IK chains", &self.ik_chains),
        ];
        let controls = (controls.into_iter().filter(|(_, names)| !names.is_empty()))
            .map(|(what, names)| (what, names.len(), printable(&list(names))));
        for (name, count, remark) in rows.into_iter().chain(controls) {
            writeln!(
                f,
                "{}",
                format!("  {name:<11}{count:>8}  {remark}").trim_end()
            )?;
        }
        lods::write_rows(f, &self.lods, self.size)?;
        write!(
            f,
            "  {:<11}{:>7.2}%  mean; p99 {:.2}%, max {:.2}%, of {:.1} inches",
            "error", error.mean, error.p99, error.max, self.size
        )?;
        match self.picture {
            Some(PictureError {
                wrong,
                lost,
                added,
                holes,
                colour,
            }) => write!(
                f,
                "\n  {:<11}{wrong:>7.2}%  of pixels wrong: {lost:.2}% lost, {added:.2}% added, {holes:.2}% holes, {colour:.2}% colour",
                "picture"
            ),
            None => Ok(()),
        }
    }
}
