//! Builds `libhmd8.a`.
//!
//! A C game cannot be asked to patch its executable. So the library is compiled to one assembly file,
//! which is corrected as text and then assembled.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use crate::toolchain::Toolchain;
use crate::{Sources, cargo, paths};

pub const ARCHIVE: &str = "libhmd8.a";
pub const HEADERS: [&str; 2] = ["hmd8.h", "hmd8_console.h"];
/// Calls to these go to the library's own.
const LIBC: [&str; 5] = ["memcmp", "memcpy", "memmove", "memset", "strlen"];

/// Assembles `library.s` with no need for `core`.
const WRAPPER: &str = r#"#![feature(no_core, rustc_attrs, asm_experimental_arch)]
#![no_core]
#![allow(internal_features)]
#[rustc_builtin_macro] macro_rules! global_asm { () => {} }
#[rustc_builtin_macro] macro_rules! include_str { () => {} }
global_asm!(include_str!("library.s"), options(raw));
"#;

/// Writes the archive and its headers into a folder. The archive is the one that came with this
/// command, or else is built once and kept in the cache.
pub fn write_library(folder: &Path, sources: &Sources) -> Result<()> {
    let archive = match paths::shipped(ARCHIVE) {
        Some(archive) => paths::read(&archive)?,
        None => cached_archive(&sources.only(&["Cargo.toml", "mipsel-sony-psx.json", "runtime/"]))?,
    };
    for (name, text) in sources.below("runtime/c/include/") {
        paths::write(&folder.join(name), text)?;
    }
    paths::write(&folder.join(ARCHIVE), archive)
}

fn cached_archive(sources: &Sources) -> Result<Vec<u8>> {
    let folder = paths::created(paths::cache()?.join("library"))?;
    let archive = folder.join(format!("{}.a", sources.fingerprint()));
    let _lock = paths::lock(&folder.join("lock"))?;
    if !archive.is_file() {
        eprintln!(
            "Building {ARCHIVE} in {}. This happens once.",
            folder.display()
        );
        sources.unpack(&folder.join("source"))?;
        // Renamed, so that a build which is interrupted leaves no half of one.
        let unfinished = archive.with_extension("part");
        paths::write(
            &unfinished,
            build_archive(&folder.join("source"), &folder.join("target"))?,
        )?;
        fs::rename(unfinished, &archive)?;
    }
    paths::read(&archive)
}

/// Builds the archive from a copy of the repository, with `target` as Cargo's target folder.
pub fn build_archive(root: &Path, target: &Path) -> Result<Vec<u8>> {
    let (toolchain, work) = (Toolchain::get()?, target.join("c"));
    let text = |path: &Path| anyhow::Ok(String::from_utf8(paths::read(path)?)?);
    // C for the PlayStation is built with -mno-abicalls, and may keep a value of its own in $gp.
    let spec = text(&root.join("mipsel-sony-psx.json"))?;
    let spec_path = work.join("mipsel-sony-psx-c.json");
    paths::write(
        &spec_path,
        spec.replace("\"+soft-float\"", "\"+soft-float,+noabicalls\""),
    )?;

    let mut build = toolchain.command("cargo")?;
    build.current_dir(root.join("runtime/c"));
    build.env("CARGO_TARGET_DIR", target);
    build.args(["rustc", "--locked", "--release", "-Zbuild-std=core"]);
    build.arg("-Zbuild-std-features=compiler-builtins-mem,panic_immediate_abort");
    build.arg("--target").arg(&spec_path).arg("--");
    build.arg(format!("--emit=asm={}", work.join("compiled.s").display()));
    cargo::run(build)?;

    let headers = HEADERS.map(|name| text(&root.join("runtime/c/include").join(name)));
    let headers = headers.into_iter().collect::<Result<String>>()?;
    let assembly = corrected(&text(&work.join("compiled.s"))?, &headers);
    paths::write(&work.join("library.s"), assembly)?;
    paths::write(&work.join("hmd8.rs"), WRAPPER)?;
    let mut assemble = toolchain.command("rustc")?;
    assemble
        .current_dir(&work)
        .args(["hmd8.rs", "--edition=2021", "--crate-type=staticlib"]);
    assemble.arg("--target").arg(&spec_path);
    cargo::run(assemble)?;

    let mut archive = paths::read(&work.join(ARCHIVE))?;
    allow_any_float_abi(&mut archive)?;
    // With this note the linker adds a segment at address 0, which PSn00bSDK's elf2x takes for code.
    replace_once(&mut archive, b".note.GNU-stack", b".note.no-stack_")?;
    Ok(archive)
}

/// Parts each multiplication from the `mflo` or `mfhi` before it, exports only what `headers`
/// declare, and leaves nothing for a game to define.
fn corrected(assembly: &str, headers: &str) -> String {
    let mut lines = Vec::<String>::new();
    // The line of the last read of a product, and the instructions since.
    let (mut read, mut since) = (0, 2);
    for line in assembly.lines() {
        let mut line = line.to_owned();
        match *line.split_whitespace().collect::<Vec<_>>() {
            [] | [".globl" | ".module", ..] => continue,
            [first, ..] if first.starts_with(['.', '#']) || first.ends_with(':') => {}
            ["mflo" | "mfhi", ..] => (read, since) = (lines.len(), 0),
            ["mult" | "multu" | "div" | "divu", ..] if since < 2 => {
                // They go after the read, since the multiplication may be in a delay slot.
                lines[read] += &"\n\tnop".repeat(2 - since);
                since = 2;
            }
            [jump @ ("jal" | "j"), name] if LIBC.contains(&name) => {
                (line, since) = (format!("\t{jump} hmd8_own_{name}"), since + 1);
            }
            _ => since += 1,
        }
        lines.push(line);
    }
    let prototypes = headers
        .lines()
        .filter(|line| line.ends_with(");") && !line.starts_with("typedef"));
    let names = prototypes.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    lines.extend(names.map(|name| format!(".globl {name}")));
    // Only `hmd8_console_start` needs these.
    lines.push(".weak __bss_start\n.weak __bss_end\n".into());
    lines.join("\n")
}

/// The library has no floats. One SDK builds for soft floats and another for hard ones, and the
/// linker warns unless an object says that it suits any.
fn allow_any_float_abi(archive: &mut [u8]) -> Result<()> {
    /// `.MIPS.abiflags` for MIPS I. The eighth byte is 3 for soft floats, or 0 for any.
    const FLAGS: [u8; 24] = [
        0, 0, 1, 0, 1, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0,
    ];
    let mut any = FLAGS;
    any[7] = 0;
    replace_once(archive, &FLAGS, &any)
}

/// Neither of the things that are changed so has a directive in the assembler.
fn replace_once<const N: usize>(archive: &mut [u8], from: &[u8; N], to: &[u8; N]) -> Result<()> {
    let places = Vec::from_iter((0..archive.len()).filter(|&at| archive[at..].starts_with(from)));
    let [at] = places[..] else {
        bail!(
            "the library has {} in {} places, not one",
            from.escape_ascii(),
            places.len()
        );
    };
    archive[at..][..N].copy_from_slice(to);
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn assembly_is_padded_and_exports_only_the_headers_functions() {
        let compiled = ".globl inner\nmflo $2\n.set at\nb done\nmult $2, $3\nmfhi $4\nskip:\ndivu $0, $2, $3\nmflo $2\nmove $3, $2\nmultu $2, $3\njal memcpy\n";
        let header =
            "/* Says (why). */\nconst char *hmd8_a(int b);\ntypedef void (*hmd8_c)(void);\n";
        let lines = super::corrected(compiled, header)
            .replace('\t', "")
            .replace('\n', "; ");
        assert_eq!(
            lines,
            "mflo $2; nop; .set at; b done; mult $2, $3; \
                   mfhi $4; nop; nop; skip:; divu $0, $2, $3; mflo $2; nop; move $3, $2; multu $2, $3; \
                   jal hmd8_own_memcpy; .globl hmd8_a; .weak __bss_start; .weak __bss_end; "
        );
    }
}
