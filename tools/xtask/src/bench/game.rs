//! The cost of a small action game's frames, and of single calls on its models.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hmd8_samples::arena;
use serde_json::{Map, Value, json};

use super::run::{Run, cook, tenths};
use crate::console::Console;
use crate::{c, levels, paths};

const SCENES: [&str; 3] = ["third_person", "first_person", "melee"];

/// The sample game's one level, cooked.
pub struct Game {
    console: Console,
    pack: PathBuf,
    mannequin: PathBuf,
    fox: PathBuf,
}

impl Game {
    pub fn cook(console: Console) -> Result<Self> {
        let folder = paths::output("bench/arena")?;
        let (content, _) = levels::cook(&arena::write(&folder)?)?;
        let (_, bytes) = content.levels.first().context("the game has no level")?;
        let pack = folder.join("arena.pack");
        fs::write(&pack, bytes)?;
        Ok(Self {
            console: console.with_pool(content.pool_bytes),
            pack,
            mannequin: folder.join(arena::path("mannequin")),
            fox: hmd8_samples::fox::write_nimble(&folder)?,
        })
    }

    /// Each figure but the worst is the mean of a frame.
    pub fn scenes(&self) -> Result<(Run, Value)> {
        let run = Run::of(
            &self.console,
            "bench-game",
            std::slice::from_ref(&self.pack),
        )?;
        let mut scenes = Map::new();
        for name in SCENES {
            let mean = |key| anyhow::Ok(run.whole(name, key)? / run.whole(name, "frames")?);
            ensure!(mean("drawn")? > 0, "{name} draws nothing");
            let per_triangle = run.get(name, "cycles")? / run.get(name, "submitted")?;
            let figures = json!({
                "cycles": mean("cycles")?,
                "worst_cycles": run.whole(name, "worst")?,
                "gpu_cycles": mean("gpu")?,
                "triangles_submitted": mean("submitted")?,
                "triangles_drawn": mean("drawn")?,
                "cycles_per_triangle": tenths(per_triangle),
            });
            scenes.insert(name.into(), figures);
        }
        if hmd8_devkit::c::compiler_prefix().is_ok() {
            scenes["third_person"]["cycles_from_c"] = self.cycles_from_c(&run)?.into();
        }
        Ok((run, scenes.into()))
    }

    /// The third-person scene through the C library. It must draw what `rust` did.
    fn cycles_from_c(&self, rust: &Run) -> Result<u64> {
        let pool = format!("-DPOOL_BYTES={}", self.console.pool_bytes());
        let program = c::compile("bench", &[pool, c::define_path("PACK", &self.pack)])?;
        let run = Run::of_program(program, "bench-c")?;
        let [drawn, wanted] = [&run, rust].map(|run| run.whole("third_person", "drawn"));
        ensure!(
            drawn? == wanted?,
            "the scene in C draws other triangles than in Rust"
        );
        Ok(run.whole("third_person", "cycles")? / run.whole("third_person", "frames")?)
    }

    pub fn calls(&self) -> Result<(Run, Value)> {
        let mannequin = |anim: &str| {
            let flags = format!("--anim {anim} --no-helper-bones");
            cook(&self.mannequin, &format!("mannequin-{anim}"), &flags, None)
        };
        let files = [
            mannequin("tracks")?,
            mannequin("palette")?,
            cook(
                &self.fox,
                "face",
                "--parameters * --flexes mouth,blink",
                None,
            )?,
            crate::golden::fixture("fountain"),
            self.pack.clone(),
        ];
        let run = Run::of(&self.console, "bench-calls", &files)?;
        let mut calls = Map::new();
        for name in run.counts.keys() {
            let (mean, worst) = (run.whole(name, "mean")?, run.whole(name, "worst")?);
            calls.insert(name.clone(), json!({ "mean": mean, "worst": worst }));
        }
        Ok((run, calls.into()))
    }
}
