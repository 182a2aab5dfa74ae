//! What each frame of the viewer shares: reading the controls, and showing the picture.

use console::frames::Frames;
use console::pad::Pad;
use console::println;
use hmd8::{Micros, Target};

use crate::autoplay::Autoplay;
use crate::controls::{self, Action, Steering};
use crate::hud;

/// 30 frames a second in NTSC.
const FIELDS: u16 = 2;
/// How autoplay turns the camera.
const ORBIT: Steering = Steering {
    around: 5,
    over: 0,
    away: 0,
};

pub struct Screen {
    frames: Frames,
    pad: Pad,
    /// How many fields the last frame took.
    fields: u16,
    steered: Option<Steering>,
    is_autoplaying: bool,
    shows_help: bool,
}

pub struct Input {
    pub action: Option<Action>,
    pub steering: Steering,
    /// How long the last frame took, in fields and in time.
    pub fields: u16,
    pub elapsed: Micros,
}

impl Screen {
    pub fn take() -> Self {
        Self {
            frames: Frames::take([0; 3]),
            pad: Pad::default(),
            fields: FIELDS,
            steered: None,
            is_autoplaying: true,
            shows_help: false,
        }
    }

    /// Autoplay has the controls until somebody presses a button.
    pub fn poll(&mut self, autoplay: &mut Autoplay) -> Input {
        self.pad.poll();
        let (action, steering) = (controls::action(&self.pad), controls::steering(&self.pad));
        self.is_autoplaying &= action.is_none() && steering.is_none();
        self.shows_help ^= action == Some(Action::Help);
        if let Some(steering) = steering.filter(|_| steering != self.steered) {
            println!("{steering:?}");
        }
        self.steered = steering;
        let mut input = Input {
            action,
            steering: steering.unwrap_or_default(),
            fields: self.fields,
            elapsed: console::display::standard().field_time() * self.fields.into(),
        };
        if self.is_autoplaying {
            (input.action, input.steering) = (autoplay.advance(input.elapsed), ORBIT);
        }
        input
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Target)) {
        let mut target = self.frames.begin();
        draw(&mut target);
        if self.shows_help {
            hud::help(&mut target);
        }
        self.fields = self.frames.submit(FIELDS).min(30);
    }
}
