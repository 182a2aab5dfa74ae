//! Runs Cargo for the console.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::paths;
use crate::process::ChildGuard;

/// What [`link`] made.
pub struct Linked {
    /// It has not been patched.
    pub exe: PathBuf,
    pub link_map: String,
}

/// Builds one binary in the release profile. `cargo` must have no arguments yet. Without a `name`,
/// the package must have only one binary.
pub fn link(mut cargo: Command, name: Option<&str>, map: &Path) -> Result<Linked> {
    paths::created(map.with_file_name(""))?;
    cargo.args([
        "rustc",
        "--release",
        "--message-format=json-render-diagnostics",
    ]);
    match name {
        Some(name) => cargo.args(["--bin", name]),
        None => cargo.arg("--bins"),
    };
    cargo.args(["--", &format!("-Clink-arg=-Map={}", map.display())]);
    let messages = run_capturing(cargo.stdout(Stdio::piped()))?;
    let executable = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some(PathBuf::from(message["executable"].as_str()?))
    };
    let exe = messages.lines().rev().find_map(executable);
    Ok(Linked {
        exe: exe.context("the package has no binary")?,
        link_map: fs::read_to_string(map).unwrap_or_default(),
    })
}

/// Runs Cargo to its end.
pub fn run(mut cargo: Command) -> Result<()> {
    run_capturing(&mut cargo).map(drop)
}

/// Passes Cargo's messages on, and returns its standard output if that is piped.
fn run_capturing(cargo: &mut Command) -> Result<String> {
    /// LLVM prints this for every crate.
    const NOTICE: &str = "MIPS-I support is experimental";
    /// From the `psx` crate's linker script, and from the console crate's.
    const OVERFLOWS: [&str; 2] = [
        "will not fit in region 'RAM'",
        "do not fit in the console's",
    ];
    let mut cargo = ChildGuard::spawn(cargo.stderr(Stdio::piped()))?;
    let (stdout, stderr) = (cargo.stdout.take(), cargo.stderr.take());
    let reader = thread::spawn(|| {
        let mut text = String::new();
        let read = stdout.map(|mut stdout| stdout.read_to_string(&mut text));
        read.transpose().map(|_| text)
    });
    let (mut overflows_ram, mut has_crashed) = (false, false);
    let lines = BufReader::new(stderr.context("Cargo has no stderr")?).split(b'\n');
    for line in lines.map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        overflows_ram |= OVERFLOWS.iter().any(|words| line.contains(words));
        has_crashed |= line.contains("rustc interrupted by SIGSEGV");
        if !line.contains(NOTICE) {
            eprintln!("{line}");
        }
    }
    ensure!(
        !overflows_ram,
        "the program and its models do not fit in the console's 2 MB; lower the pool's budget or the size of the frames' buffers, or cook with --clips or --max-bytes"
    );
    ensure!(
        !has_crashed,
        "the compiler crashed. Its LLVM has a fault in shrink wrapping; to avoid that, add this under \
         [build] in .cargo/config.toml:\n\n    rustflags = [\"-Cllvm-args=-enable-shrink-wrap-region-split=false\"]"
    );
    ensure!(cargo.wait()?.success(), "the build for the console failed");
    Ok(reader.join().expect("reading does not panic")?)
}
