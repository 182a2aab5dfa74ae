//! Gets Mednafen for the tests and the demo.

use std::process::Command;

use anyhow::{Context, Result};
use hmd8_devkit::emulator::Mednafen;
use hmd8_devkit::process;

/// Finds Mednafen. If it is missing, this installs it where that needs no password.
pub fn mednafen() -> Result<Mednafen> {
    let missing = match Mednafen::find() {
        Ok(found) => return Ok(found),
        Err(missing) => missing,
    };
    let Some((install, needs_root)) = Mednafen::installer() else {
        return Err(missing);
    };
    let is_root = process::output(Command::new("id").arg("-u")).is_some_and(|user| user == "0");
    let sudo: &[&str] = if needs_root && !is_root {
        &["sudo", "-n"]
    } else {
        &[]
    };
    let run = |line: &[&str]| {
        let line = [sudo, line].concat();
        process::run(
            Command::new(line[0])
                .args(&line[1..])
                .env("DEBIAN_FRONTEND", "noninteractive"),
        )
    };
    if run(&["true"]).is_err() {
        return Err(missing);
    }
    eprintln!("Installing Mednafen with {}.", install[0]);
    if install[0] == "apt-get" {
        // A fresh machine has no package lists. If this fails, older lists may still do.
        let _ = run(&["apt-get", "update", "-qq"]);
    }
    run(install).with_context(|| missing.to_string())?;
    Mednafen::find()
}
