//! Works the controls from a script, to show the features to someone who presses nothing.

use hmd8::Micros;

use crate::controls::Action;

/// Each action, after a wait of so many milliseconds.
const MODEL_SCRIPT: [(u32, Action); 16] = [
    (4000, Action::NextShading),
    (1500, Action::NextClip),
    (2000, Action::NextClip),
    (500, Action::Talk),
    (1500, Action::NextBody),
    (1000, Action::NextSkin),
    (1000, Action::Talk),
    (0, Action::NextClip),
    (0, Action::NextOverlay),
    (1500, Action::NextOverlay),
    (1500, Action::NextOverlay),
    (0, Action::NextShading),
    (0, Action::NextShading),
    (0, Action::Crowd),
    (3500, Action::Crowd),
    (0, Action::NextModel),
];
const LEVEL_SCRIPT: [(u32, Action); 2] = [(2000, Action::NextClip), (2000, Action::NextModel)];
const ERROR_SCRIPT: [(u32, Action); 1] = [(4000, Action::NextModel)];

pub struct Autoplay {
    script: &'static [(u32, Action)],
    next: usize,
    waited: Micros,
}

impl Autoplay {
    /// A model that did not open is left after a while. One that has no others starts again.
    pub fn for_model(has_opened: bool, has_others: bool) -> Self {
        Self::of(match (has_opened, has_others) {
            (false, _) => &ERROR_SCRIPT,
            (true, true) => &MODEL_SCRIPT,
            (true, false) => &MODEL_SCRIPT[..MODEL_SCRIPT.len() - 1],
        })
    }

    pub fn for_levels() -> Self {
        Self::of(&LEVEL_SCRIPT)
    }

    fn of(script: &'static [(u32, Action)]) -> Self {
        let (next, waited) = (0, Micros(0));
        Self {
            script,
            next,
            waited,
        }
    }

    /// Returns the next action, if its time has come.
    pub fn advance(&mut self, elapsed: Micros) -> Option<Action> {
        let (millis, action) = self.script[self.next];
        self.waited.0 = self.waited.0.saturating_add(elapsed.0);
        if self.waited < Micros::from_millis(millis) {
            return None;
        }
        (self.next, self.waited) = ((self.next + 1) % self.script.len(), Micros(0));
        Some(action)
    }
}
