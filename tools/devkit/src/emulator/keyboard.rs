//! The keys that stand for the pad's buttons, which are the same in each emulator.

pub struct Binding {
    pub button: &'static str,
    /// The key's name in Qt and X11.
    pub key: &'static str,
    pub sdl_scancode: u8,
}

/// The d-pad comes first.
pub const BINDINGS: [Binding; 14] = [
    bind("Up", "Up", 82),
    bind("Down", "Down", 81),
    bind("Left", "Left", 80),
    bind("Right", "Right", 79),
    bind("Cross", "X", 27),
    bind("Circle", "C", 6),
    bind("Square", "Z", 29),
    bind("Triangle", "S", 22),
    bind("L1", "Q", 20),
    bind("R1", "W", 26),
    bind("L2", "A", 4),
    bind("R2", "D", 7),
    bind("Start", "Return", 40),
    bind("Select", "Tab", 43),
];

const fn bind(button: &'static str, key: &'static str, sdl_scancode: u8) -> Binding {
    Binding {
        button,
        key,
        sdl_scancode,
    }
}

pub fn help() -> String {
    let keys =
        (BINDINGS[4..].iter()).map(|Binding { key, button, .. }| format!("{key} = {button}"));
    format!("Keys: arrows = d-pad, {}.", Vec::from_iter(keys).join(", "))
}
