//! `cargo xtask rom`: builds the boot ROM that the `hmd8` command carries.
//!
//! The image is committed, so that running a program needs no toolchain. A checksum of its sources
//! is committed beside it, which shows when it is out of date.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hmd8_devkit::paths::{read, write};

use crate::console::Console;
use crate::paths;

const IMAGE: &str = "tools/devkit/src/emulator/boot-rom.bin";
const CHECKSUM: &str = "psx-demo/boot-rom/sources.crc";
const SOURCES: [&str; 3] = [
    "psx-demo/boot-rom/psexe.ld",
    "psx-demo/boot-rom/src",
    "runtime/console/src",
];
/// What the ROM does not link of those.
const UNUSED: [&str; 3] = ["frames.rs", "levels.rs", "pad"];

pub fn run() -> Result<()> {
    let manifest = "--manifest-path=boot-rom/Cargo.toml";
    Console::get()?.cargo(&["build", "--release", manifest])?;
    let built = paths::output("build")?.join("mipsel-sony-psx/release/boot-rom.exe");
    write(&paths::root().join(IMAGE), read(&built)?)?;
    write(&paths::root().join(CHECKSUM), sources_checksum()?)
}

fn sources_checksum() -> Result<String> {
    let mut hasher = crc32fast::Hasher::new();
    for source in SOURCES {
        for file in files(&paths::root().join(source))? {
            // Git may have changed the line endings.
            (fs::read_to_string(file)?.lines()).for_each(|line| hasher.update(line.as_bytes()));
        }
    }
    Ok(format!("{:08x}\n", hasher.finalize()))
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if UNUSED.iter().any(|name| path.ends_with(name)) {
        return Ok(Vec::new());
    } else if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| files(&entry?.path()));
    let mut files = entries.collect::<Result<Vec<_>>>()?.concat();
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_boot_rom_was_built_from_todays_sources() {
        let recorded = std::fs::read_to_string(crate::paths::root().join(super::CHECKSUM)).unwrap();
        let now = super::sources_checksum().unwrap();
        assert_eq!(recorded.trim(), now.trim(), "run `cargo xtask rom`");
    }
}
