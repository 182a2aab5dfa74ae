//! Presses the buttons until somebody else does.

use hmd8::Micros;
use psx_demo::models::MODELS;

use crate::controls::{Action, Steering};
use crate::show::Show;

/// Each action, and the milliseconds before it.
const SCRIPT: [(u32, Action); 16] = [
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

#[derive(Default)]
pub struct Tour {
    next: usize,
    waited: Micros,
    stopped: bool,
}

impl Tour {
    pub fn stop(&mut self) {
        self.stopped = true;
    }

    pub fn steering(&self) -> Steering {
        Steering {
            around: if self.stopped { 0 } else { 5 },
            ..Steering::default()
        }
    }

    pub fn advance(&mut self, elapsed: Micros, show: Option<&Show>) -> Option<Action> {
        let (millis, action) = SCRIPT[self.next];
        self.waited.0 = self.waited.0.saturating_add(elapsed.0);
        if self.stopped || self.waited < Micros::from_millis(millis) {
            return None;
        }
        (self.next, self.waited) = ((self.next + 1) % SCRIPT.len(), Micros(0));
        if show.is_none() {
            self.next = 0;
            return Some(Action::NextModel);
        }
        (action != Action::NextModel || MODELS.len() > 1).then_some(action)
    }
}
