//! The cost of a model's levels of detail, and of a crowd of it with and without them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use hmd8::Model;
use hmd8_cooker::cycles::Workload;
use serde_json::{Map, Value, json};

use super::run::{Run, cook};
use crate::console::Console;

const CHARACTER: &str =
    "--max-vertices 450 --lod-count 3 --bodies default --skins 0 --max-bytes 1000000";

/// For each kind of animation.
pub fn measure(console: &Console, model: &Path, clips: Option<&str>) -> Result<(Run, Value)> {
    let mut files = Vec::new();
    for kind in ["palette", "tracks"] {
        let cooked = cook(model, "crowd", &format!("{CHARACTER} --anim {kind}"), clips)?;
        let file = cooked.with_file_name(format!("crowd_{kind}.hmd8"));
        fs::copy(cooked, &file)?;
        files.push(file);
    }
    let run = Run::of(console, "bench-lods", &files)?;
    let mut figures = Map::new();
    for (kind, file) in ["palette", "tracks"].into_iter().zip(files) {
        let blob = fs::read(file)?;
        let (model, mut own) = (Model::from_bytes(&blob)?, Map::new());
        for level in 0..model.lod_count() {
            let figures = json!({
                "cycles": run.whole(&format!("crowd_{kind}.{level}"), "cycles")?,
                "predicted_cycles": Workload::of(&model.lod(level)).cycles(),
                "vertices": model.lod(level).vertex_count(),
            });
            own.insert(format!("lod{level}"), figures);
        }
        for label in ["with_lods", "with_lods_within_2_pixels", "without_lods"] {
            let count = |key| run.whole(&format!("crowd_{kind}.{label}"), key);
            let figures = json!({
                "worst_cycles_of_32": count("worst")?,
                "triangles_of_32": count("triangles")?,
                "largest_at_30fps": count("largest")?,
            });
            own.insert(label.into(), figures);
        }
        for call in ["choose_lod", "lod"] {
            own.insert(
                format!("{call}_call"),
                run.whole(&format!("crowd_{kind}.calls"), call)?.into(),
            );
        }
        figures.insert(kind.into(), own.into());
    }
    Ok((run, figures.into()))
}
