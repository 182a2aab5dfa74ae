//! What the buttons do.

use console::pad::{Button, Pad};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    NextClip,
    NextModel,
    NextShading,
    NextOverlay,
    NextBody,
    NextSkin,
    NextLod,
    Pause,
    Step,
    Crowd,
    Talk,
    Steer,
    Help,
}

/// How fast the camera moves. A button that is held gives 16.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steering {
    pub around: i32,
    pub over: i32,
    pub away: i32,
}

pub const HELP: &str = "\
PAD       ORBIT
L1 R1     ZOOM
CROSS     CLIP
CIRCLE    MODEL, LEVEL
SQUARE    SHADING
TRIANGLE  HITBOXES, BONES
L2 R2     BODY, SKIN
START     PAUSE
WITH SELECT HELD:
CROSS     CROWD
CIRCLE    TALK
SQUARE    STEP
L2        LEVEL OF DETAIL
R2        STEER A PARAMETER
TRIANGLE  THIS HELP";

pub fn action(pad: &Pad) -> Option<Action> {
    let bindings = [
        (Button::Cross, Action::NextClip, Action::Crowd),
        (Button::Circle, Action::NextModel, Action::Talk),
        (Button::Square, Action::NextShading, Action::Step),
        (Button::Triangle, Action::NextOverlay, Action::Help),
        (Button::L2, Action::NextBody, Action::NextLod),
        (Button::R2, Action::NextSkin, Action::Steer),
        (Button::Start, Action::Pause, Action::Pause),
    ];
    let (_, alone, shifted) = bindings
        .into_iter()
        .find(|binding| pad.pressed(binding.0))?;
    Some(if pad.held(Button::Select) {
        shifted
    } else {
        alone
    })
}

pub fn steering(pad: &Pad) -> Option<Steering> {
    let axis = |more, less| 16 * (i32::from(pad.held(more)) - i32::from(pad.held(less)));
    let steering = Steering {
        around: axis(Button::Right, Button::Left),
        over: axis(Button::Up, Button::Down),
        away: axis(Button::L1, Button::R1),
    };
    (steering != Steering::default()).then_some(steering)
}
