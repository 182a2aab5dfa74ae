//! `cargo xtask cycles`: holds the cooker's predicted cycles against the console's, and fits the
//! weights that would predict them best.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hmd8::Model;
use hmd8_cooker::cycles::{WEIGHTS, Workload};

use super::run::{Run, cook};
use crate::console::Console;
use crate::demo;

/// Between them they vary each term of the prediction.
const VARIANTS: [&str; 4] = [
    "--anim palette --lod-count 3 --max-vram 16384",
    "--anim tracks --lod-count 3 --max-vram 16384",
    "--anim tracks --lod-count 2 --max-vertices 300 --max-vram 4096",
    "--anim palette --plain --max-vertices 300 --max-vram 4096",
];
/// What the manual promises.
const MOST_ERROR: f64 = 0.15;
/// As many blobs as fit the console's RAM at once.
const MOST_BYTES: u64 = 900_000;
/// How firmly each weight is held to its present value, which settles those that no model varies.
const STIFFNESS: f64 = 0.002;

#[derive(clap::Args)]
pub struct Options {
    /// Anything that `hmd8 cook` reads, or cooked .hmd8 files [default: the sample]
    models: Vec<PathBuf>,
}

/// One level of detail of one blob.
struct Sample {
    name: String,
    work: Workload,
    measured: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let mut files = Vec::new();
    let sample = options.models.is_empty().then(demo::sample).transpose()?;
    for model in options.models.iter().chain(&sample) {
        let is_cooked = model
            .extension()
            .is_some_and(|extension| extension == "hmd8");
        if is_cooked {
            files.push(model.clone());
            continue;
        }
        for (index, flags) in VARIANTS.into_iter().enumerate() {
            let cooked = cook(
                model,
                "cycles",
                &format!("{flags} --skins 0 --max-bytes 200000 -q"),
                None,
            )?;
            let name = cooked
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(' ', "_");
            files.push(cooked.with_file_name(format!("{name}-{index}.hmd8")));
            fs::rename(cooked, &files[files.len() - 1])?;
        }
    }
    let samples = measure(&files)?;

    let (now, fitted) = (values(&WEIGHTS), fit(&samples));
    println!(
        "{:<28}{:>9}{:>9}{:>9}",
        "model.level", "measured", "error", "refitted"
    );
    let mut worst = 0.0_f64;
    for sample in &samples {
        let [error, refitted] = [&now, &fitted].map(|weights| sample.error(weights));
        println!(
            "{:<28}{:>9}{:>8.1}%{:>8.1}%",
            sample.name,
            sample.measured,
            100.0 * error,
            100.0 * refitted
        );
        worst = worst.max(error.abs());
    }
    println!("\nThe refitted WEIGHTS, for cooker/src/cycles.rs:");
    for ((name, _), weight) in WEIGHTS.terms().into_iter().zip(fitted) {
        println!("    {name}: {weight:.1},");
    }
    ensure!(
        worst <= MOST_ERROR,
        "a prediction is {:.1}% out",
        100.0 * worst
    );
    Ok(())
}

fn measure(mut files: &[PathBuf]) -> Result<Vec<Sample>> {
    let (console, mut samples) = (Console::get()?, Vec::new());
    while !files.is_empty() {
        let mut bytes = 0;
        let fits = |file: &&PathBuf| {
            bytes += fs::metadata(file).map_or(0, |file| file.len());
            bytes <= MOST_BYTES
        };
        let batch;
        (batch, files) = files.split_at(files.iter().take_while(fits).count().max(1));
        let run = Run::of(&console, "bench-lods", batch)?;
        for file in batch {
            let blob = fs::read(file)?;
            let model = Model::from_bytes_with_vertex_cap(&blob, usize::MAX)?;
            for level in 0..model.lod_count() {
                let name = format!("{}.{level}", file.file_stem().unwrap_or_default().display());
                samples.push(Sample {
                    work: Workload::of(&model.lod(level)),
                    measured: run.get(&name, "cycles")?,
                    name,
                });
            }
        }
    }
    Ok(samples)
}

fn values(work: &Workload) -> Vec<f64> {
    work.terms()
        .into_iter()
        .map(|(_, value)| value.into())
        .collect()
}

impl Sample {
    /// As a share of what was measured.
    fn error(&self, weights: &[f64]) -> f64 {
        let terms = values(&self.work).into_iter().zip(weights);
        terms.map(|(count, weight)| count * weight).sum::<f64>() / self.measured - 1.0
    }
}

/// The weights, none below zero, with the least squared relative error. It improves each in turn.
fn fit(samples: &[Sample]) -> Vec<f64> {
    let present = values(&WEIGHTS);
    let mut weights = present.clone();
    for term in (0..2000).flat_map(|_| 0..present.len()) {
        let hold = STIFFNESS / present[term].max(1.0).powi(2);
        let (mut slope, mut curvature) = (hold * (weights[term] - present[term]), hold);
        for sample in samples {
            let share = values(&sample.work)[term] / sample.measured;
            slope += share * sample.error(&weights);
            curvature += share * share;
        }
        weights[term] = (weights[term] - slope / curvature).max(0.0);
    }
    weights
}
