//! Gets Mednafen.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::{paths, process};

/// Each package manager, what makes it install without asking, and whether it needs root.
const MANAGERS: [(&str, &[&str], bool); 5] = [
    (
        "apt-get",
        &["install", "-y", "--no-install-recommends"],
        true,
    ),
    ("dnf", &["install", "-y"], true),
    ("pacman", &["-S", "--noconfirm"], true),
    ("zypper", &["install", "-y"], true),
    ("brew", &["install"], false),
];

/// Finds Mednafen. If it is missing, installs it where that needs no password.
pub fn mednafen() -> Result<PathBuf> {
    if let Some(found) = paths::program("mednafen") {
        return Ok(found);
    }
    let Some((manager, install, needs_root)) = MANAGERS
        .into_iter()
        .find(|(name, ..)| paths::program(name).is_some())
    else {
        bail!(
            "Mednafen is not installed. Get it from https://mednafen.github.io and put it on the PATH"
        );
    };
    let by_hand = format!(
        "{}{manager} {} mednafen",
        if needs_root { "sudo " } else { "" },
        install.join(" ")
    );
    let is_root = process::output(Command::new("id").arg("-u")).is_some_and(|user| user == "0");
    let prefix: &[&str] = if needs_root && !is_root {
        &["sudo", "-n", manager]
    } else {
        &[manager]
    };
    if prefix.len() > 1 && process::output(Command::new("sudo").args(["-n", "true"])).is_none() {
        bail!("Mednafen is not installed. This installs it:\n\n    {by_hand}");
    }

    eprintln!("Installing Mednafen with {manager}.");
    let run = |arguments: &[&str]| {
        process::run(
            Command::new(prefix[0])
                .args(&prefix[1..])
                .args(arguments)
                .env("DEBIAN_FRONTEND", "noninteractive"),
        )
    };
    if manager == "apt-get" {
        // A fresh machine has no package lists. If this fails, older ones may still do.
        let _ = run(&["update", "-qq"]);
    }
    let installed = run(&[install, &["mednafen"]].concat())
        .and_then(|()| paths::program("mednafen").context("it is not on the PATH"));
    installed.with_context(|| format!("Mednafen could not be installed; try `{by_hand}`"))
}
