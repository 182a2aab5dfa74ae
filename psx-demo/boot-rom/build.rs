//! Links the ROM again when its linker script changes.

fn main() {
    println!("cargo::rerun-if-changed=psexe.ld");
}
