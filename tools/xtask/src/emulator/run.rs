//! One run of the emulator, and what the program in it prints.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::Mednafen;
use crate::console::Program;
use crate::paths;
use crate::process::Owned;

/// How the boot ROM and the panic handler begin their reports.
const CRASHES: [&str; 2] = ["CPU exception", "panicked at"];
const MOVIE: &str = "screen.mov";

/// A headless run, which ends when this is dropped.
pub struct Run<'a> {
    // Declared before `home`, so that it has stopped writing there when that is removed.
    _emulator: Owned,
    home: TempDir,
    program: &'a Program,
    incoming: Receiver<String>,
    lines: Vec<String>,
    started: Instant,
    timeout: Duration,
}

impl<'a> Run<'a> {
    pub fn start(
        mednafen: &Mednafen,
        program: &'a Program,
        record: bool,
        timeout: Duration,
    ) -> Result<Self> {
        let home = tempfile::tempdir_in(paths::output("runs")?)?;
        let mut command = mednafen.command(home.path());
        command
            .env("SDL_VIDEODRIVER", "dummy")
            .env("SDL_AUDIODRIVER", "dummy");
        command.args([
            "-video.driver",
            "softfb",
            "-nothrottle",
            "1",
            "-psx.xscale",
            "1",
            "-psx.yscale",
            "1",
        ]);
        if record {
            command
                .args(["-qtrecord.vcodec", "png", "-qtrecord"])
                .arg(home.path().join(MOVIE));
        }
        let mut emulator = Owned::spawn(command.arg(&program.exe).stderr(Stdio::null()))?;
        let stdout = emulator.stdout.take().context("Mednafen has no stdout")?;
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || program_lines(stdout).try_for_each(|line| sender.send(line)));
        Ok(Self {
            _emulator: emulator,
            home,
            program,
            incoming,
            lines: Vec::new(),
            started: Instant::now(),
            timeout,
        })
    }

    /// Waits a moment for the next line. `awaited` says what a time-out did not see.
    pub fn poll(&mut self, awaited: &str) -> Result<Option<&str>> {
        if self.started.elapsed() > self.timeout {
            return Err(self.failure(format!(
                "{} s passed without {awaited}",
                self.timeout.as_secs()
            )));
        }
        let line = match self.incoming.recv_timeout(Duration::from_millis(20)) {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(self.failure("Mednafen stopped".into()));
            }
        };
        let crashed = CRASHES.iter().any(|start| line.contains(start));
        self.lines.push(line);
        if crashed {
            // A panic's message follows its place.
            let rest =
                std::iter::from_fn(|| self.incoming.recv_timeout(Duration::from_millis(500)).ok());
            self.lines.extend(rest.take(8));
            return Err(self.failure("it crashed".into()));
        }
        Ok(self.lines.last().map(String::as_str))
    }

    pub fn movie(&self) -> PathBuf {
        self.home.path().join(MOVIE)
    }

    pub fn lines(self) -> Vec<String> {
        self.lines
    }

    fn failure(&self, cause: String) -> anyhow::Error {
        let last = self.lines[self.lines.len().saturating_sub(20)..].join("\n");
        let printed = if last.is_empty() {
            "nothing".into()
        } else {
            format!("last:\n{}", self.program.explain(&last))
        };
        anyhow!(
            "{}: {cause}. It printed {printed}",
            self.program.exe.display()
        )
    }
}

/// Runs the emulator until it is closed, passing on what the program prints.
pub fn watch(command: &mut Command, program: &Program) -> Result<()> {
    let mut emulator = Owned::spawn(command)?;
    let mut crashed = false;
    for line in program_lines(emulator.stdout.take().context("Mednafen has no stdout")?) {
        crashed |= CRASHES.iter().any(|start| line.contains(start));
        eprintln!("{}", program.explain(&line));
    }
    ensure!(
        emulator.wait()?.success(),
        "Mednafen failed; --headless needs no window"
    );
    if crashed {
        bail!("{} crashed", program.exe.display());
    }
    Ok(())
}

/// Leaves out the report with which Mednafen starts, unless it ends before the program begins.
fn program_lines(stdout: impl Read) -> impl Iterator<Item = String> {
    let lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
    let mut lines = lines
        .map(|line| String::from_utf8_lossy(&line).trim_end().to_owned())
        .peekable();
    let mut report = Vec::from_iter(std::iter::from_fn(|| {
        lines.next_if(|line| !line.contains("Initializing video"))
    }));
    if lines.peek().is_some() {
        report.clear();
    }
    // The rest of the report is indented.
    report
        .into_iter()
        .chain(lines.skip_while(|line| line.is_empty() || line.starts_with(' ')))
}
