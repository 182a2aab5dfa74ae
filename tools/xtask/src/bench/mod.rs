//! `cargo xtask bench`: the console's own cycle counts, and their change from the recorded ones.

mod crowd;
pub mod cycles;
mod game;
mod lods;
mod run;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::console::Console;
use crate::{demo, paths};
use game::Game;

/// What the console programs can profile.
const PROFILES: [&str; 17] = [
    "crowd_palette",
    "crowd_tracks",
    "third_person",
    "first_person",
    "melee",
    "lit",
    "gouraud",
    "tracks",
    "clipped",
    "plain_file",
    "character_383",
    "draw_prop",
    "draw_out_of_view",
    "draw_view_model",
    "draw_view_model_unclipped",
    "own_shadow",
    "scenery",
];

#[derive(Default, clap::Args)]
pub struct Options {
    /// Anything that `hmd8 cook` reads [default: the sample]. The game's models are always the samples
    model: Option<PathBuf>,
    /// Also write the figures here
    #[arg(long, value_name = "OUT.json")]
    json: Option<PathBuf>,
    /// Keep these figures as the ones that later runs on this model are compared with
    #[arg(long)]
    record: bool,
    /// Also show where a scene's cycles go, by function
    #[arg(long, value_name = "SCENE", value_parser = PROFILES)]
    profile: Vec<String>,
    /// Cook only these clips, for a model whose palettes would not fit
    #[arg(long, value_name = "A,B")]
    clips: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let model = options.model.clone().map_or_else(demo::sample, Ok)?;
    let console = Console::get()?.with_profiles(!options.profile.is_empty());
    let (crowd, mut figures) = crowd::measure(&console, &model, options.clips.as_deref())?;
    let lods;
    (lods, figures["crowd"]) = lods::measure(&console, &model, options.clips.as_deref())?;
    let game = Game::cook(console)?;
    let (scenes, calls);
    (scenes, figures["scenes"]) = game.scenes()?;
    (calls, figures["calls"]) = game.calls()?;
    figures["bytes"]["code_in_game"] = scenes.program.code_bytes("hmd8").into();

    let name = model.file_stem().unwrap_or_default();
    let recorded = paths::root()
        .join("docs/bench")
        .join(name)
        .with_extension("json");
    let before = fs::read(&recorded)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    print("", &figures, &before.unwrap_or_default());
    for scene in &options.profile {
        for run in [&crowd, &lods, &scenes, &calls] {
            run.print_profile(scene);
        }
    }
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
    println!("{path:<52}{:>8}{change}", figure.to_string());
}
