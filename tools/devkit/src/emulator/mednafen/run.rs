//! One run of the emulator, and what the program in it prints.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::Mednafen;
use super::movie::Codec;
use crate::Program;
use crate::process::ChildGuard;

/// How the boot ROM and the panic handler begin their reports.
const CRASHES: [&str; 3] = ["CPU exception", "panicked at", "Cannot boot:"];
/// What Mednafen says of our ROM's signal to DuckStation, and of a sector that the CD driver missed
/// and will read again.
const NOTICES: [&str; 3] = [
    "[MEM] Unknown write8 to 1f802041",
    "[CDC] Data read begin when no data",
    "***WARNING*** Previous notification skipped",
];
const MOVIE: &str = "screen.mov";

/// A headless run, which ends when this is dropped.
pub struct Run<'a> {
    // Declared before `home`, so that it has stopped writing there when that is removed.
    _emulator: ChildGuard,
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
        let home = TempDir::with_prefix("hmd8-")?;
        let mut command = mednafen.command(home.path())?;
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
                .args(["-qtrecord.vcodec", Codec::BEST.name(), "-qtrecord"])
                .arg(home.path().join(MOVIE));
        }
        let mut emulator =
            ChildGuard::spawn(command.arg(program.boot_file()?).stderr(Stdio::null()))?;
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

    /// Waits a moment for the next line. If the run times out, the error names `awaited`.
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
        self.keep(line)?;
        Ok(self.lines.last().map(String::as_str))
    }

    /// Takes in the lines that have been printed but not yet polled.
    pub fn drain(&mut self) -> Result<()> {
        let lines = Vec::from_iter(self.incoming.try_iter());
        let crash = lines.iter().position(|line| is_crash(line));
        self.lines.extend(lines);
        crash.map_or(Ok(()), |_| Err(self.crash()))
    }

    fn keep(&mut self, line: String) -> Result<()> {
        let has_crashed = is_crash(&line);
        self.lines.push(line);
        if has_crashed {
            Err(self.crash())
        } else {
            Ok(())
        }
    }

    fn crash(&mut self) -> anyhow::Error {
        // A panic's message is on the lines after its location.
        let wait = || self.incoming.recv_timeout(Duration::from_millis(500)).ok();
        self.lines.extend(std::iter::from_fn(wait).take(8));
        self.failure("it crashed".into())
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
            self.program.path().display()
        )
    }
}

fn is_crash(line: &str) -> bool {
    CRASHES.iter().any(|start| line.contains(start))
}

/// Runs the emulator until it is closed, passing on what the program prints.
pub fn watch(command: &mut Command, program: &Program, print: &dyn Fn(&str)) -> Result<()> {
    let mut emulator = ChildGuard::spawn(command)?;
    let mut crashed = false;
    for line in program_lines(emulator.stdout.take().context("Mednafen has no stdout")?) {
        crashed |= is_crash(&line);
        print(&program.explain(&line));
    }
    ensure!(
        emulator.wait()?.success(),
        "Mednafen failed; --headless needs no window"
    );
    if crashed {
        bail!("{} crashed", program.path().display());
    }
    Ok(())
}

/// The lines that the program prints. Mednafen's own start-up report is left out, unless Mednafen
/// stops before the program starts.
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
    let lines = lines.skip_while(|line| line.is_empty() || line.starts_with(' '));
    report.into_iter().chain(without_notices(lines))
}

/// Removes Mednafen's [`NOTICES`]. One can come in the middle of a line of the program's.
fn without_notices(lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut unfinished = String::new();
    lines.filter_map(move |line| {
        let notice = NOTICES.iter().find_map(|notice| line.find(notice));
        unfinished += &line[..notice.unwrap_or(line.len())];
        notice.is_none().then(|| std::mem::take(&mut unfinished))
    })
}
