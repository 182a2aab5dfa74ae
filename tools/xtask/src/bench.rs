//! `cargo xtask bench`: the console's own cycle counts, and their change from the recorded ones.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::console::{Console, Program};
use crate::emulator;
use crate::{demo, paths};

/// In the order that the console program takes them.
const COOKS: [(&str, &[&str]); 4] = [
    ("palettes", &["--anim", "palette"]),
    ("tracks", &["--anim", "tracks"]),
    ("small", &["--anim", "palette", "--max-vertices", "300"]),
    ("plain", &["--anim", "palette", "--plain"]),
];

#[derive(clap::Args)]
pub struct Options {
    /// Anything that `hmd8 cook` reads [default: the sample]
    model: Option<PathBuf>,
    /// Also write the figures here
    #[arg(long, value_name = "OUT.json")]
    json: Option<PathBuf>,
    /// Keep these figures as the ones that later runs on this model are compared with
    #[arg(long)]
    record: bool,
    /// Also show where a scene's cycles go, by function
    #[arg(long, value_name = "SCENE", value_parser = ["lit", "gouraud", "tracks", "clipped", "plain_file"])]
    profile: Vec<String>,
    /// Cook only these clips, for a model whose palettes would not fit
    #[arg(long, value_name = "A,B")]
    clips: Option<String>,
}

/// What the console printed: lines of a name and `key=number` pairs.
struct Counts(HashMap<(String, String), f64>);

impl Counts {
    fn parse(lines: &[String]) -> Self {
        let pairs = lines
            .iter()
            .filter_map(|line| line.split_once(' '))
            .flat_map(|(name, pairs)| {
                pairs.split(' ').filter_map(move |pair| {
                    let (key, number) = pair.split_once('=')?;
                    Some(((name.to_owned(), key.to_owned()), number.parse().ok()?))
                })
            });
        Self(pairs.collect())
    }

    fn get(&self, name: &str, key: &str) -> Result<f64> {
        let count = self.0.get(&(name.to_owned(), key.to_owned()));
        count
            .copied()
            .with_context(|| format!("the console did not print {name} {key}"))
    }
}

pub fn run(options: &Options) -> Result<()> {
    let model = options.model.clone().map_or_else(demo::sample, Ok)?;
    let cook = |(folder, flags): (&str, &[&str]), clips: &[&str]| {
        let flags = flags
            .iter()
            .chain(&["--skins", "0"])
            .chain(clips)
            .map(OsString::from);
        demo::cook(&model, &format!("bench/{folder}"), &Vec::from_iter(flags))
    };
    let whole = cook(
        COOKS[0],
        &Vec::from_iter(options.clips.iter().flat_map(|clips| ["--clips", clips])),
    )?;
    // The others get only the clip that is played, so that all four fit in RAM.
    let blob = fs::read(&whole)?;
    let first = hmd8::Model::from_bytes(&blob)?;
    let played = first
        .clip_name(hmd8_checks::opening_clip(&first))
        .filter(|_| first.clip_count() > 1);
    let only = Vec::from_iter(played.into_iter().flat_map(|clip| ["--clips", clip]));
    let others = COOKS[1..].iter().map(|&kind| cook(kind, &only));
    let cooked = [Ok(whole)]
        .into_iter()
        .chain(others)
        .collect::<Result<Vec<_>>>()?;
    let console = Console::get()?;
    let program = console.build("bench", &cooked)?;
    program.check_hazards()?;
    let lines = emulator::mednafen()?.run_until(&program, "done", Duration::from_secs(600))?;
    let figures = figures(&Counts::parse(&lines), &program)?;

    let name = model.file_stem().unwrap_or_default();
    let recorded = paths::root()
        .join("docs/bench")
        .join(name)
        .with_extension("json");
    let before = fs::read(&recorded)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    print("", &figures, &before.unwrap_or_default());
    fs::write(paths::output("")?.join("bench.log"), lines.join("\n"))?;
    options
        .profile
        .iter()
        .for_each(|scene| print_profile(scene, &lines, &program));
    let text = serde_json::to_string_pretty(&figures)? + "\n";
    for path in options
        .json
        .iter()
        .chain(options.record.then_some(&recorded))
    {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, &text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn figures(counts: &Counts, program: &Program) -> Result<Value> {
    let tenths = |figure: f64| (figure * 10.0).round() / 10.0;
    let cycles = |name| counts.get(name, "cycles");
    let whole = |name, key| counts.get(name, key).map(|count| count as u64);
    let per_triangle = |name| anyhow::Ok(tenths(cycles(name)? / counts.get(name, "triangles")?));
    let drawn = |name| {
        anyhow::Ok(tenths(
            100.0 * counts.get(name, "drawn")? / counts.get(name, "triangles")?,
        ))
    };
    let triangles = counts.get("lit", "triangles")?;
    let vertices = counts.get("lit", "instances")? * counts.get("sizes", "vertices")?;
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
        },
        "lit_cycles_per_triangle": {
            "pose": tenths(cycles("pose")? / triangles),
            "projection": tenths((cycles("loads")? - cycles("pose")?) / triangles),
            "faces": tenths((cycles("lit")? - cycles("loads")?) / triangles),
            "gpu": tenths(counts.get("lit", "gpu")? / triangles),
        },
        "cycles_per_vertex": tenths((cycles("projection")? - cycles("pose")?) / vertices),
        "cycles_per_vertex_with_matrix_loads": tenths((cycles("loads")? - cycles("pose")?) / vertices),
        "cycles_per_track_bone": tenths(cycles("track_bones")? / counts.get("track_bones", "bones")?),
        "triangles_at_30fps": whole("crowd", "triangles")?,
        "percent_drawn": { "lit": drawn("lit")?, "plain": drawn("plain")? },
        "model": {
            "triangles": whole("lit", "triangles")? / whole("lit", "instances")?,
            "vertices": whole("sizes", "vertices")?,
        },
        "bytes": {
            "code": program.code_bytes("hmd8"),
            "stack": whole("stack", "bytes")?,
            "resident": whole("sizes", "resident")?,
            "model_view": whole("sizes", "model")?,
            "instance_and_player": whole("sizes", "instance")?,
        },
    }))
}

/// `lines` holds `profile SCENE ADDRESS TICKS`.
fn print_profile(scene: &str, lines: &[String], program: &Program) {
    let mut functions = HashMap::<&str, u32>::new();
    for line in lines
        .iter()
        .filter_map(|line| line.strip_prefix(&format!("profile {scene} ")))
    {
        let (address, ticks) = line.split_once(' ').unwrap_or_default();
        let function = program.function_at(u32::from_str_radix(address, 16).unwrap_or(0));
        *functions.entry(function.unwrap_or("?")).or_default() += ticks.parse().unwrap_or(0);
    }
    let total: u32 = functions.values().sum();
    let mut functions: Vec<_> = functions.into_iter().collect();
    functions.sort_by_key(|&(name, ticks)| (std::cmp::Reverse(ticks), name));
    println!("\nWhere the cycles of {scene} go:");
    for (name, ticks) in functions
        .into_iter()
        .filter(|(_, ticks)| ticks * 500 >= total)
    {
        println!(
            "{:>6.1}%  {name}",
            100.0 * f64::from(ticks) / f64::from(total)
        );
    }
}

fn print(path: &str, figure: &Value, before: &Value) {
    if let Some(members) = figure.as_object() {
        for (key, member) in members {
            print(
                format!("{path}.{key}").trim_start_matches('.'),
                member,
                &before[key],
            );
        }
        return;
    }
    let change = match figure.as_f64().zip(before.as_f64()) {
        Some((now, then)) if now != then => format!("  {:+.1} from {before}", now - then),
        _ => String::new(),
    };
    println!("{path:<44}{:>8}{change}", figure.to_string());
}
