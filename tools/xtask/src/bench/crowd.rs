//! The cost of one model's triangles, drawn as a crowd in each of the ways that it can be.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hmd8::Model;
use serde_json::{Value, json};

use super::run::{Run, cook, tenths};
use crate::console::Console;
use crate::demo;

/// In the order that the console program takes them.
const VARIANTS: [(&str, &str); 4] = [
    ("palettes", "--anim palette"),
    ("tracks", "--anim tracks"),
    ("small", "--anim palette --max-vertices 300"),
    ("plain", "--anim palette --plain"),
];
/// So that the byte budget cannot shrink one variant's mesh and not another's.
const EVERY_VARIANT: &str = "--skins 0 --max-bytes 1000000";
const SMALL_SAMPLE: &str = "--skins 0 --anim palette --clips walk --bodies default \
    --no-helper-bones --max-vram 8192 --max-triangles";

pub fn measure(console: &Console, model: &Path, clips: Option<&str>) -> Result<(Run, Value)> {
    let whole = cook(model, "whole", "--skins 0 --anim palette", clips)?;
    let blob = fs::read(whole)?;
    let whole = Model::from_bytes(&blob)?;
    // The variants get only the clip that is played, so that all fit in RAM.
    let played = whole
        .clip_name(hmd8_checks::opening_clip(&whole))
        .filter(|_| whole.clip_count() > 1);
    let mut files = Vec::<PathBuf>::new();
    for (name, flags) in VARIANTS {
        files.push(cook(
            model,
            name,
            &format!("{flags} {EVERY_VARIANT}"),
            played,
        )?);
    }
    for triangles in ["383", "715"] {
        let flags = format!("{SMALL_SAMPLE} {triangles}");
        files.push(cook(&demo::sample()?, triangles, &flags, None)?);
    }
    let run = Run::of(console, "bench", &files)?;
    for variant in ["tracks", "plain_file"] {
        let (own, lit) = (run.get(variant, "triangles")?, run.get("lit", "triangles")?);
        if own != lit {
            eprintln!("warning: {variant} submits {own} triangles, and the others {lit}");
        }
    }
    let figures = figures(&run, whole.resident_bytes())?;
    Ok((run, figures))
}

fn figures(run: &Run, resident: usize) -> Result<Value> {
    let cycles = |name| run.get(name, "cycles");
    let whole = |name, key| run.whole(name, key);
    let per_triangle = |name| anyhow::Ok(tenths(cycles(name)? / run.get(name, "triangles")?));
    let drawn = |name| {
        anyhow::Ok(tenths(
            100.0 * run.get(name, "drawn")? / run.get(name, "triangles")?,
        ))
    };
    let triangles = run.get("lit", "triangles")?;
    let vertices = run.get("lit", "instances")? * run.get("sizes", "vertices")?;
    Ok(json!({
        "cycles_per_triangle": {
            "lit": per_triangle("lit")?,
            "unlit": per_triangle("unlit")?,
            "plain": per_triangle("plain")?,
            "gouraud": per_triangle("gouraud")?,
            "tracks": per_triangle("tracks")?,
            "without_scratchpad": per_triangle("no_scratchpad")?,
            "cut_by_near_plane": per_triangle("clipped")?,
            "300_vertices": per_triangle("small")?,
            "plain_file": per_triangle("plain_file")?,
            "sample_383_triangles": per_triangle("character_383")?,
            "sample_715_triangles": per_triangle("character_715")?,
        },
        "lit_cycles_per_triangle": {
            "pose": tenths(cycles("pose")? / triangles),
            "projection": tenths((cycles("loads")? - cycles("pose")?) / triangles),
            "faces": tenths((cycles("lit")? - cycles("loads")?) / triangles),
            "gpu": tenths(run.get("lit", "gpu")? / triangles),
        },
        "gpu_cycles_per_triangle": {
            "flat": tenths(run.get("lit", "gpu")? / triangles),
            "gouraud": tenths(run.get("gouraud", "gpu")? / triangles),
        },
        "cycles_per_vertex": tenths((cycles("projection")? - cycles("pose")?) / vertices),
        "cycles_per_vertex_with_matrix_loads": tenths((cycles("loads")? - cycles("pose")?) / vertices),
        "cycles_per_track_bone": tenths(cycles("track_bones")? / run.get("track_bones", "bones")?),
        "triangles_at_30fps": whole("crowd", "triangles")?,
        "percent_drawn": { "lit": drawn("lit")?, "plain": drawn("plain")? },
        "model": {
            "triangles": whole("lit", "triangles")? / whole("lit", "instances")?,
            "vertices": whole("sizes", "vertices")?,
        },
        "bytes": {
            "code": run.program.code_bytes("hmd8"),
            "stack": whole("stack", "bytes")?,
            "resident": resident,
            "model_view": whole("sizes", "model")?,
            "instance_and_player": whole("sizes", "instance")?,
        },
    }))
}
