//! Embeds the cooked models and the packs that `HMD8_MODELS` lists, separated as in `PATH`.
//! `HMD8_POOL_BYTES` is the size of the pool for the packs.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=HMD8_MODELS");
    println!("cargo::rerun-if-env-changed=HMD8_POOL_BYTES");
    // Replaces the `psx` crate's panic handler, but in the example of that crate alone: see
    // runtime/console/src/start.rs.
    for program in fs::read_dir("src/bin").unwrap() {
        let name = program
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .into_owned();
        if name != "psx-crate" {
            println!("cargo::rustc-link-arg-bin={name}=--wrap=rust_begin_unwind");
        }
    }

    let list = env::var_os("HMD8_MODELS").unwrap_or_default();
    let (mut models, mut packs) = (String::new(), String::new());
    for path in env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()) {
        let path = std::path::absolute(&path)
            .ok()
            .filter(|path| path.is_file())
            .unwrap_or_else(|| panic!("HMD8_MODELS lists {}, which is not a file", path.display()));
        println!("cargo::rerun-if-changed={}", path.display());
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_pack = path
            .extension()
            .is_some_and(|extension| extension == "pack");
        let path = path.to_str().expect("a model's path must be valid Unicode");
        writeln!(
            if is_pack { &mut packs } else { &mut models },
            "Embedded {{ name: {name:?}, bytes: hmd8::include_model!({path:?}) }},"
        )
        .unwrap();
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("models.rs"), format!("&[{models}]")).unwrap();
    fs::write(out.join("packs.rs"), format!("&[{packs}]")).unwrap();
    let bytes = env::var("HMD8_POOL_BYTES").map_or(Ok(0), |bytes| bytes.parse::<usize>());
    let bytes = bytes.expect("HMD8_POOL_BYTES must be a number");
    fs::write(out.join("pool_bytes.rs"), bytes.to_string()).unwrap();
}
