//! One turn of the viewer's loop: the pad or the tour in, and a frame out.

use console::frames::Frames;
use console::pad::Pad;
use console::println;
use hmd8::{Micros, Target};

use crate::controls::{self, Action, Steering};
use crate::tour::Tour;
use crate::{font, hud};

/// 30 frames a second.
const FIELDS: u16 = 2;
/// How the tour turns the camera.
const ORBIT: Steering = Steering {
    around: 5,
    over: 0,
    away: 0,
};

pub struct Screen {
    frames: Frames,
    pad: Pad,
    /// How long the last frame took.
    fields: u16,
    steered: Option<Steering>,
    is_touring: bool,
    shows_help: bool,
}

pub struct Input {
    pub action: Option<Action>,
    pub steering: Steering,
    /// Since the frame before.
    pub fields: u16,
}

impl Input {
    pub fn elapsed(&self) -> Micros {
        Micros::NTSC_FRAME * self.fields.into()
    }
}

impl Screen {
    pub fn take() -> Self {
        let frames = Frames::take([0; 3]);
        font::upload();
        Self {
            frames,
            pad: Pad::default(),
            fields: FIELDS,
            steered: None,
            is_touring: true,
            shows_help: false,
        }
    }

    /// The tour has the controls until somebody presses a button.
    pub fn poll(&mut self, tour: &mut Tour, has_picture: bool) -> Input {
        self.pad.poll();
        let (action, steering) = (controls::action(&self.pad), controls::steering(&self.pad));
        self.is_touring &= action.is_none() && steering.is_none();
        self.shows_help ^= action == Some(Action::Help);
        if let Some(steering) = steering.filter(|_| steering != self.steered) {
            println!("{steering:?}");
        }
        self.steered = steering;
        let mut input = Input {
            action,
            steering: steering.unwrap_or_default(),
            fields: self.fields,
        };
        if self.is_touring {
            (input.action, input.steering) = (tour.advance(input.elapsed(), has_picture), ORBIT);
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
