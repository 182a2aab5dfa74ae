//! Presses real keys in Mednafen's window, on a display of our own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use hmd8_devkit::Program;
use hmd8_devkit::emulator::Mednafen;
use hmd8_devkit::process::{self, ChildGuard};
use tempfile::TempDir;

pub struct Window {
    // Fields are dropped in this order.
    _emulator: ChildGuard,
    _server: ChildGuard,
    _home: TempDir,
    display: String,
    lines: Receiver<String>,
}

impl Window {
    /// Needs Xvfb and xdotool.
    pub fn open(mednafen: &Mednafen, program: &Program) -> Result<Self> {
        let arguments = [
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            "1024x768x24",
        ];
        let mut server = ChildGuard::spawn(
            Command::new("Xvfb")
                .args(arguments)
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        )?;
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().context("Xvfb has no stdout")?)
            .read_line(&mut number)?;
        let display = format!(":{}", number.trim());

        let home = TempDir::new()?;
        let windowed = mednafen.windowed(home.path())?;
        let mut command = Command::new("stdbuf");
        command
            .arg("-oL")
            .arg(windowed.get_program())
            .args(windowed.get_args());
        command
            .args(["-video.driver", "softfb"])
            .arg(program.boot_file()?);
        command
            .env("MEDNAFEN_HOME", home.path())
            .env("DISPLAY", &display)
            .env("SDL_VIDEODRIVER", "x11");
        let mut emulator = ChildGuard::spawn(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        )?;
        let output = BufReader::new(emulator.stdout.take().context("Mednafen has no stdout")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self {
            _emulator: emulator,
            _server: server,
            _home: home,
            display,
            lines,
        })
    }

    pub fn xdotool(&self, arguments: &[&str]) -> Result<()> {
        process::run(
            Command::new("xdotool")
                .args(arguments)
                .env("DISPLAY", &self.display),
        )
    }

    /// The next line that the program prints and that starts with `start`.
    pub fn line(&self, start: &str) -> Result<String> {
        let mut lines =
            std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_secs(30)).ok());
        lines
            .find(|line| line.starts_with(start))
            .with_context(|| format!("the program did not print {start:?}"))
    }
}
