//! The crate's modules use one another in one direction, as docs/architecture.md draws them.

use std::fs;
use std::path::Path;

/// From the bottom up. A module may use those before it.
const ORDER: [&str; 14] = [
    "ids", "math", "gte", "format", "hma1", "texture", "rig", "mesh", "clips", "model", "anim",
    "gameplay", "draw", "pool",
];
/// The views that a model joins, which must not know of one another.
const VIEWS: [&str; 4] = ["texture", "rig", "mesh", "clips"];

/// The lines of a module and of all within it, without comments.
fn code(path: &Path) -> Vec<String> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|e| code(&e.unwrap().path())).collect();
    }
    let path = Some(path.to_owned())
        .filter(|path| path.exists())
        .unwrap_or(path.with_extension("rs"));
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().map(|line| line.split("//").next().unwrap());
    lines.map(String::from).collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut uses = 0;
    for (level, module) in ORDER.iter().enumerate() {
        for line in code(&source.join(module)) {
            // What an exported macro names is resolved in the caller.
            for path in line.replace("$crate", "").split("crate::").skip(1) {
                // A name from the crate's root hides its layer, and so is refused too.
                let used = path.split([':', ';']).next().unwrap();
                let is_sibling = VIEWS.contains(module) && VIEWS.contains(&used) && used != *module;
                assert!(
                    ORDER[..=level].contains(&used) && !is_sibling,
                    "{module}: {line}"
                );
                uses += 1;
            }
        }
    }
    assert!(uses > 50, "{uses}");
}

/// The compiler cannot be told that inline assembly overwrites HI and LO, and may keep a product
/// of its own there. Only the kernels, which are called, may use them.
#[test]
fn no_inline_assembly_multiplies_or_divides() {
    let lines = code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let instructions = lines
        .iter()
        .flat_map(|line| line.split('"').skip(1).step_by(2));
    let names: Vec<_> = instructions
        .filter_map(|text| text.split(' ').next())
        .collect();
    assert!(names.contains(&"nop"));
    for name in ["mult", "multu", "div", "divu", "mthi", "mtlo"] {
        assert!(!names.contains(&name), "{name}");
    }
}
