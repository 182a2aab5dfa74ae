//! Holds what the console computes against the host, and against the test vectors' own values.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hmd8::{Aligned, Model, Pool};
use hmd8_checks::{COPIES, DAMAGED_BYTES, Digest, Memory, Outcome, Path as DrawPath, SCENES};
use serde_json::Value;

use crate::console::Console;
use crate::emulator;
use crate::{demo, golden, paths};

/// Every overflow flag that the modelled commands can raise, and their sum.
const ALL_FLAGS: u32 = 0xFFFF_F000;

/// The files to build in, and the lines that the console must print for them.
#[derive(Default)]
struct Plan {
    files: Vec<PathBuf>,
    lines: Vec<String>,
}

pub fn run(extra: &[PathBuf]) -> Result<()> {
    let mut plan = Plan::default();
    plan.lines.push(format!(
        "gte differences 0, flags {ALL_FLAGS:08x}, also without overflow true"
    ));
    plan.lines.push(format!(
        "maths {:?}, registers changed 0",
        Some(hmd8_checks::maths())
    ));
    let mut vectors: Vec<PathBuf> = fs::read_dir(paths::root().join("runtime/tests/vectors"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    vectors.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "hmd8")
    });
    vectors.sort();
    ensure!(vectors.len() == 8, "there should be eight test vectors");
    for vector in vectors {
        plan.add_model(&vector)?;
        plan.add_poses(&vector.with_extension("json"))?;
    }
    for model in golden::acting_fixtures() {
        plan.add_model(&model)?;
    }
    for (index, model) in extra.iter().enumerate() {
        plan.add_cooked(&demo::cook(model, &format!("selftest/{index}"), &[])?)?;
    }
    for pack in golden::packs() {
        plan.add_pack(pack)?;
    }
    plan.lines.push("done".into());

    let console = Console::get()?.with_pool(golden::POOL_BYTES);
    let program = console.build("selftest", &plan.files)?;
    program.check_hazards()?;
    let printed = emulator::mednafen()?.run_until(&program, "done", Duration::from_secs(300))?;
    let mut wrong = plan
        .lines
        .iter()
        .zip(&printed)
        .filter(|(host, console)| host != console)
        .peekable();
    if wrong.peek().is_some() || printed.len() != plan.lines.len() {
        wrong
            .take(12)
            .for_each(|(host, console)| eprintln!("host:    {host}\nconsole: {console}"));
        plan.files
            .iter()
            .enumerate()
            .for_each(|(index, file)| eprintln!("{index} is {}", file.display()));
        bail!("the console and the host disagree");
    }
    eprintln!(
        "The console and the host agree on {} results.",
        printed.len() - 1
    );
    Ok(())
}

impl Plan {
    fn add_model(&mut self, path: &Path) -> Result<Vec<Outcome>> {
        let (index, blob) = (self.files.len(), fs::read(path)?);
        let model = Model::from_bytes_with_vertex_cap(&blob, usize::MAX)?.lod(hmd8::MAX_LODS);
        let mut memory = Box::new(Memory::NEW);
        let vertices = hmd8_checks::projections(&model, &mut memory.scratch);
        self.lines.push(format!(
            "{index} vertices {:?}",
            Some(vertices.context("cannot pose")?)
        ));
        // Not what the host counts, but what is promised.
        let loads = hmd8_checks::matrix_loads(&blob).map(|_| 1);
        self.lines.push(format!("{index} loads {loads:?}"));
        let buffer = &mut vec![0; DAMAGED_BYTES];
        let odd = hmd8_checks::at_odd_address(&blob, buffer, &mut memory.scratch);
        ensure!(
            odd.is_some()
                || !(path.ends_with("plain.hmd8") || path.ends_with("hma1_unaligned.hmd8")),
            "{} cannot be posed at an odd address",
            path.display()
        );
        self.lines
            .push(format!("{index} at an odd address {odd:?}"));
        let limbs = hmd8_checks::limbs(&model, &mut memory.scratch);
        ensure!(
            limbs.is_some() || !path.ends_with("fox-face.hmd8"),
            "the fox's limbs do not bend"
        );
        self.lines.push(format!("{index} limbs {limbs:?}"));
        let outcomes = self.add_scenes(&index.to_string(), &model, &mut memory);
        let outcomes: Option<Vec<_>> = outcomes.into_iter().collect();
        let outcomes = outcomes.with_context(|| format!("cannot draw {}", path.display()))?;
        ensure!(outcomes[0].drawn > 0, "{} draws nothing", path.display());
        ensure!(
            outcomes.iter().all(|outcome| outcome.overruns == 0),
            "{} overruns a buffer",
            path.display()
        );
        let answers = hmd8_checks::queries(&model, &mut memory.scratch, |ask| ask());
        self.lines
            .push(format!("{index} queries {answers:?}, registers changed 0"));
        let mut fixtures = golden::fixtures()
            .into_iter()
            .chain(golden::acting_fixtures());
        if fixtures.any(|fixture| fixture == path) || path.ends_with("fox-lods.hmd8") {
            self.add_damage(index, &blob, &mut memory)?;
        }
        if path.ends_with("fox-tracks.hmd8") {
            ensure!(
                answers.is_some_and(|(_, hits)| hits > 5),
                "too few queries hit the fox"
            );
            self.lines.push("scratchpad [true, true, true]".into());
        }
        self.files.push(path.to_owned());
        Ok(outcomes)
    }

    fn add_damage(&mut self, index: usize, blob: &[u8], memory: &mut Memory) -> Result<()> {
        let damage = hmd8_checks::damaged(blob, &mut Box::new(Aligned([0; DAMAGED_BYTES])), memory);
        ensure!(
            damage.is_some_and(|damage| damage.drawn >= COPIES / 2 && damage.overruns == 0),
            "damaged copies of model {index} gave {damage:?}"
        );
        self.lines.push(format!("{index} {damage:?}"));
        Ok(())
    }

    fn add_scenes(
        &mut self,
        label: &str,
        model: &Model,
        memory: &mut Memory,
    ) -> Vec<Option<Outcome>> {
        let mut outcomes = Vec::new();
        for scene in &SCENES {
            let outcome = scene.draw(model, DrawPath::Twin, memory);
            for path in DrawPath::ALL {
                self.lines
                    .push(format!("{label} {} {path:?} {outcome:?}", scene.0));
            }
            outcomes.push(outcome);
        }
        outcomes
    }

    /// The host loads it alone, and the console after another, which it then releases. A scene
    /// that wants a clip, body or skin which the level lacks must be refused on both.
    fn add_pack(&mut self, path: PathBuf) -> Result<()> {
        let (mut buffer, mut memory) = (Aligned([0; golden::POOL_BYTES]), Box::new(Memory::NEW));
        let mut pool = Pool::new(&mut buffer.0)?;
        let level = pool.load(&fs::read(&path)?, |_, _| {})?;
        let mut drawn = 0;
        for (id, name) in pool.models(level) {
            let label = format!("{} {name}", pool.level_name(level).unwrap_or_default());
            let outcomes = self.add_scenes(&label, &pool.model(level, id)?, &mut memory);
            drawn += outcomes
                .iter()
                .flatten()
                .map(|outcome| outcome.drawn)
                .sum::<u32>();
        }
        ensure!(drawn > 0, "{} draws nothing", path.display());
        self.files.push(path);
        Ok(())
    }

    /// A real model must also reach the paths that small ones may not.
    fn add_cooked(&mut self, path: &Path) -> Result<()> {
        let outcomes = self.add_model(path)?;
        ensure!(
            outcomes.iter().any(|o| o.dropped > 0),
            "{} never fills the packets",
            path.display()
        );
        ensure!(
            outcomes.iter().any(|o| o.clipped > 0),
            "{} is never clipped",
            path.display()
        );
        Ok(())
    }

    /// The console takes a vector's samples, and must reach the values that its JSON lists.
    fn add_poses(&mut self, json: &Path) -> Result<()> {
        let values: Value = serde_json::from_slice(&fs::read(json)?)?;
        let (mut samples, mut digest) = (Vec::new(), Digest::default());
        for pose in values["poses"]
            .as_array()
            .context("a vector has no poses")?
        {
            samples.extend(
                [&pose["sample"], &pose["mouth"]]
                    .into_iter()
                    .flat_map(words)
                    .flat_map(u32::to_le_bytes),
            );
            digest.add(
                [&pose["ranges"], &pose["track_bones"]]
                    .into_iter()
                    .flat_map(words),
            );
        }
        let index = self.files.len();
        let path = paths::output("selftest")?.join(format!("{index}.samples"));
        if fs::read(&path).ok().as_ref() != Some(&samples) {
            fs::write(&path, samples)?;
        }
        self.lines.push(format!("{index} poses {digest:?}"));
        self.files.push(path);
        Ok(())
    }
}

/// All the numbers in a value, however nested.
fn words(value: &Value) -> Vec<u32> {
    match value {
        Value::Array(items) => items.iter().flat_map(words).collect(),
        other => other
            .as_i64()
            .map(|number| number as u32)
            .into_iter()
            .collect(),
    }
}
