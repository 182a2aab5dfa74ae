//! `cargo xtask demo`: from a model file to the console's screen.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufWriter, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, RgbImage};

use crate::console::{Console, Program};
use crate::emulator::Mednafen;
use crate::{levels, paths, process};

/// A GIF counts time in hundredths of a second, which three video frames fill exactly.
const GIF_STEP: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Models to show: anything that `hmd8 cook` reads, cooked .hmd8 files, or one .toml manifest
    /// whose levels to go through [default: the samples]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    #[command(flatten)]
    viewing: Viewing,
    /// Options for `hmd8 cook`, as in `-- --clips walk`
    #[arg(last = true, value_name = "COOK OPTIONS")]
    cook: Vec<OsString>,
}

/// How to run a program.
#[derive(clap::Args)]
pub struct Viewing {
    /// Open no window, and save a picture. This is the default without a display
    #[arg(long)]
    headless: bool,
    /// Run headless for this many video frames, 60 to a second [default: 120]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    frames: Option<u16>,
    /// Run headless, and save the last frame as a .png or all of them as a .gif
    #[arg(long, value_name = "OUT.png|OUT.gif", value_parser = picture_path)]
    screenshot: Option<PathBuf>,
    /// Boot Mednafen from this BIOS, not from our own small ROM
    #[arg(long, value_name = "FILE")]
    bios: Option<PathBuf>,
    /// Start this emulator, such as DuckStation, on the .exe in place of Mednafen
    #[arg(long, value_name = "PATH", conflicts_with_all = ["headless", "frames", "screenshot", "bios"])]
    emulator: Option<PathBuf>,
}

fn picture_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    ensure!(
        has_extension(&path, "png") || has_extension(&path, "gif"),
        "it must end in .png or .gif"
    );
    Ok(path)
}

pub fn run(options: &Options) -> Result<()> {
    let sources = if options.models.is_empty() {
        let plant = hmd8_samples::plant::write(&paths::output("sample/plant")?)?;
        vec![sample()?, plant, levels::sample()?]
    } else {
        options.models.clone()
    };
    let (manifests, sources): (Vec<_>, Vec<_>) =
        sources.iter().partition(|path| has_extension(path, "toml"));
    ensure!(manifests.len() <= 1, "give only one manifest");
    let models = sources
        .iter()
        .enumerate()
        .map(|(index, model)| cook(model, &format!("models/{index}"), &options.cook));
    let mut files = models.collect::<Result<Vec<_>>>()?;
    let mut pool_bytes = 0;
    if let Some(manifest) = manifests.first() {
        let route = levels::cook(manifest)?;
        pool_bytes = route.report.budget;
        files.extend(route.packs);
    }

    let console = Console::get()?.with_pool(pool_bytes);
    view(&console.build("viewer", &files)?, &options.viewing)
}

pub fn view(program: &Program, options: &Viewing) -> Result<()> {
    eprintln!("The program is {}", program.exe.display());
    if let Some(emulator) = &options.emulator {
        return process::run(Command::new(emulator).arg(&program.exe));
    }
    let mednafen = Mednafen::get(
        options
            .bios
            .clone()
            .map_or_else(|| Console::get()?.boot_rom(), Ok)?,
    )?;
    if options.headless
        || options.frames.is_some()
        || options.screenshot.is_some()
        || !has_display()
    {
        photograph(&mednafen, program, options)
    } else {
        mednafen.play(program)
    }
}

/// Writes the sample character as Source files, and returns the path of its .mdl.
pub fn sample() -> Result<PathBuf> {
    Ok(hmd8_samples::fox::write(&paths::output("sample")?)?)
}

/// Cooks a model into a folder under `target/psx`, unless it is cooked already.
pub fn cook(model: &Path, folder: &str, flags: &[OsString]) -> Result<PathBuf> {
    let mut magic = [0; 4];
    if File::open(model)
        .and_then(|mut file| file.read_exact(&mut magic))
        .is_ok()
        && matches!(&magic, b"HMD8" | b"HMRG")
    {
        return Ok(model.to_owned());
    }
    let name = model
        .file_name()
        .with_context(|| format!("{} is not a file", model.display()))?;
    let cooked = paths::output(folder)?.join(name).with_extension("hmd8");
    let line = [
        "hmd8".into(),
        "cook".into(),
        model.into(),
        "-o".into(),
        OsString::from(&cooked),
    ];
    let status = hmd8_cooker::cli::run(line.iter().chain(flags));
    ensure!(
        status == ExitCode::SUCCESS,
        "{} was not cooked",
        model.display()
    );
    Ok(cooked)
}

fn photograph(mednafen: &Mednafen, program: &Program, options: &Viewing) -> Result<()> {
    let path = options.screenshot.clone().map_or_else(
        || {
            Ok::<_, anyhow::Error>(
                paths::output("")?
                    .join(program.exe.file_stem().unwrap_or_default())
                    .with_extension("png"),
            )
        },
        Ok,
    )?;
    let count = usize::from(options.frames.unwrap_or(120));
    let is_gif = has_extension(&path, "gif");
    let recorded = mednafen.record(program, if is_gif { 0 } else { count - 1 }..count, GIF_STEP)?;
    recorded.lines.iter().for_each(|line| eprintln!("{line}"));
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    let saved = if is_gif {
        save_gif(recorded.frames, &path)
    } else {
        recorded.frames[0].save(&path).map_err(Into::into)
    };
    saved.with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("The picture is {}", path.display());
    Ok(())
}

fn save_gif(frames: Vec<RgbImage>, path: &Path) -> Result<()> {
    let mut encoder = GifEncoder::new_with_speed(BufWriter::new(File::create(path)?), 1);
    encoder.set_repeat(Repeat::Infinite)?;
    let delay = Delay::from_numer_denom_ms(GIF_STEP as u32 * 1000, 60);
    let frames = frames
        .into_iter()
        .map(|frame| Frame::from_parts(DynamicImage::from(frame).into_rgba8(), 0, 0, delay));
    Ok(encoder.encode_frames(frames)?)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
