//! The console's source code, which the command carries for `new`, `build` and `view`.
//!
//! It is part of the binary and not of the library, so that editing it does not rebuild the cooker.

use hmd8_devkit::Sources;
use include_dir::{Dir, include_dir};

/// Whole folders. None of them may hold a `target` folder.
static FOLDERS: [(&str, Dir); 10] = [
    (
        "runtime/c/include",
        include_dir!("$CARGO_MANIFEST_DIR/../runtime/c/include"),
    ),
    (
        "runtime/c/src",
        include_dir!("$CARGO_MANIFEST_DIR/../runtime/c/src"),
    ),
    (
        "psx-demo/template-c",
        include_dir!("$CARGO_MANIFEST_DIR/../psx-demo/template-c"),
    ),
    (
        "runtime/src",
        include_dir!("$CARGO_MANIFEST_DIR/../runtime/src"),
    ),
    (
        "runtime/console/src",
        include_dir!("$CARGO_MANIFEST_DIR/../runtime/console/src"),
    ),
    (
        "tools/checks/src",
        include_dir!("$CARGO_MANIFEST_DIR/../tools/checks/src"),
    ),
    (
        "psx-demo/src",
        include_dir!("$CARGO_MANIFEST_DIR/../psx-demo/src"),
    ),
    (
        "psx-demo/.cargo",
        include_dir!("$CARGO_MANIFEST_DIR/../psx-demo/.cargo"),
    ),
    (
        "psx-demo/template/src",
        include_dir!("$CARGO_MANIFEST_DIR/../psx-demo/template/src"),
    ),
    (
        "psx-demo/template/.cargo",
        include_dir!("$CARGO_MANIFEST_DIR/../psx-demo/template/.cargo"),
    ),
];

macro_rules! files {
    ($($path:literal,)*) => {
        &[$(($path, include_bytes!(concat!("../../", $path)))),*]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "Cargo.toml",
    "mipsel-sony-psx.json",
    "psx-demo/Cargo.lock",
    "psx-demo/Cargo.toml",
    "psx-demo/build.rs",
    "psx-demo/template/.gitignore",
    "psx-demo/template/Cargo.lock",
    "psx-demo/template/Cargo.toml",
    "psx-demo/template/build.rs",
    "psx-demo/template/levels.toml",
    "runtime/Cargo.toml",
    "runtime/LICENSE-APACHE",
    "runtime/LICENSE-MIT",
    "runtime/c/Cargo.lock",
    "runtime/c/Cargo.toml",
    "runtime/c/build.rs",
    "runtime/console/Cargo.toml",
    "runtime/console/build.rs",
    "runtime/console/link/psexe.ld",
    "tools/checks/Cargo.toml",
];

pub fn sources() -> Sources {
    let mut files = Vec::from_iter(FILES.iter().map(|&(path, bytes)| (path.to_owned(), bytes)));
    let mut folders = Vec::from_iter(FOLDERS.iter().map(|(top, folder)| (*top, folder)));
    while let Some((top, folder)) = folders.pop() {
        folders.extend(folder.dirs().map(|inner| (top, inner)));
        for file in folder.files() {
            let path = format!("{top}/{}", file.path().display());
            files.push((path.replace('\\', "/"), file.contents()));
        }
    }
    Sources::new(files)
}
