//! Puts this folder's linker script where the target looks for that of a PS-EXE.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=psexe.ld");
}
