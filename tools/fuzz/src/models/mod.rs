//! Fuzzes the importers with source files, and cooks and draws whatever they accept.

pub mod cases;

use std::fs;
use std::path::Path;

use hmd8::Model;
use hmd8_cooker::{AnimKind, CookError, CookOptions, CookOutput};
use hmd8_samples::Files;
use hmd8_samples::damage::Random;

use crate::draw;

/// A model, and the one of its files that an input takes the place of.
pub struct Case {
    files: Files,
    model: String,
    replaced: String,
}

impl Case {
    fn new(files: Files, model: &str, replaced: &str) -> Self {
        Self {
            files,
            model: model.into(),
            replaced: replaced.into(),
        }
    }

    pub fn seed(&self) -> Vec<u8> {
        self.files[&self.replaced].clone()
    }

    /// Whatever cooks must load and draw, and whatever does not must say why on one line.
    pub fn cook(&self, input: &[u8], choice: u8) -> bool {
        let folder = tempfile::tempdir().unwrap();
        hmd8_samples::write(&self.files, folder.path()).unwrap();
        fs::write(folder.path().join(&self.replaced), input).unwrap();

        let cooked = cook(&folder.path().join(&self.model), choice);
        let pieces = match cooked {
            Ok(pieces) => pieces,
            Err(error) => {
                assert_printable(&error.to_string());
                return false;
            }
        };
        for piece in &pieces {
            let report = &piece.report;
            report.warnings.iter().for_each(|w| assert_printable(w));
            report.to_string().lines().for_each(assert_printable);
            let error = &report.error;
            assert!((error.mean + error.p99 + error.max).is_finite(), "{report}");
            assert!((piece.files_read.iter()).all(|file| file.starts_with(folder.path())));
            let blob = crate::blob::Blob::new(&piece.bytes);
            let model = Model::from_bytes(&blob).unwrap();
            draw::exercise(model, &mut Random(choice.into()), 0);
        }
        // A material or texture that is refused is only a warning.
        let mut warnings = pieces.iter().flat_map(|piece| &piece.report.warnings);
        !warnings.any(|warning| warning.contains("stands in for"))
    }
}

/// Small budgets keep a run short, and make even a tiny model shrink.
pub fn cook(model: &Path, choice: u8) -> Result<Vec<CookOutput>, CookError> {
    let has = |bit: u8| choice >> bit & 1 != 0;
    let mut options = CookOptions::default();
    let fit = &mut options.fit;
    fit.max_vertices = if has(0) { 5 } else { 64 };
    fit.max_vram = Some(1024);
    fit.anim = has(1).then_some(AnimKind::Tracks);
    fit.plain = has(2);
    (fit.wrap, fit.dither) = (has(2) && has(3), has(3));
    fit.max_bytes = if has(4) { 1500 } else { 50_000 };
    fit.max_bones = has(5).then_some(2.try_into().unwrap());
    options.import.no_clips = has(6) && has(5);
    if has(7) && !has(6) {
        // The edits, and retargeting onto the model from itself.
        (options.import.root_motion, options.import.fit_hitboxes) = (vec!["*".into()], true);
        options.import.anims = vec![model.to_owned()];
    }
    if !has(2) && !has(7) {
        // A model that lacks what these name is then cooked without them.
        let mut controlled = options.clone();
        controlled.import.flexes = vec!["*".into()];
        controlled.import.vertex_colours = has(3);
        controlled.import.moving_textures = true;
        if model.extension().is_some_and(|end| end == "mdl") {
            controlled.import.parameters = vec!["*".into()];
        }
        if let Ok(whole) = hmd8_cooker::cook(model, &controlled) {
            return Ok(vec![whole]);
        }
    }
    if has(7) && has(6) {
        hmd8_cooker::cook_split(model, &options, |_| ())
    } else {
        hmd8_cooker::cook(model, &options).map(|whole| vec![whole])
    }
}

#[track_caller]
pub fn assert_printable(line: &str) {
    assert!(!line.contains(char::is_control), "{line:?}");
}
