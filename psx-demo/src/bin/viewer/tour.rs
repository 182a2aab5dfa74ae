//! Presses the buttons until somebody else does.

use hmd8::Micros;
use psx_demo::models::{MODELS, PACKS};

use crate::controls::Action;

/// Each action, and the milliseconds before it.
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

pub struct Tour {
    script: &'static [(u32, Action)],
    next: usize,
    waited: Micros,
}

impl Tour {
    pub fn of_a_model() -> Self {
        Self {
            script: &MODEL_SCRIPT,
            next: 0,
            waited: Micros(0),
        }
    }

    pub fn of_a_level() -> Self {
        Self {
            script: &LEVEL_SCRIPT,
            ..Self::of_a_model()
        }
    }

    pub fn advance(&mut self, elapsed: Micros, has_picture: bool) -> Option<Action> {
        let (millis, action) = self.script[self.next];
        self.waited.0 = self.waited.0.saturating_add(elapsed.0);
        if self.waited < Micros::from_millis(millis) {
            return None;
        }
        (self.next, self.waited) = ((self.next + 1) % self.script.len(), Micros(0));
        if !has_picture {
            self.next = 0;
            return Some(Action::NextModel);
        }
        (action != Action::NextModel || MODELS.len() + PACKS.len() > 1).then_some(action)
    }
}
