//! What the hero is told to do: by the pad, or by a simple plan when that is left alone.

use console::pad::{Button, Pad};
use hmd8::Micros;
use hmd8::math::Vec3;

use crate::game::Game;

const PATIENCE: Micros = Micros::from_millis(10_000);

#[derive(Default)]
pub struct Orders {
    /// Which way to walk, of any length.
    pub walk: Option<Vec3>,
    pub attacks: bool,
    pub swaps_weapon: bool,
}

#[derive(Default)]
pub struct Controls {
    pad: Pad,
    /// How long until the game plays itself again.
    waiting: Micros,
}

impl Controls {
    pub fn read(&mut self, game: &Game, elapsed: Micros) -> Orders {
        self.pad.poll();
        let axis = |less, more| i32::from(self.pad.held(more)) - i32::from(self.pad.held(less));
        let (x, z) = (
            axis(Button::Left, Button::Right),
            axis(Button::Up, Button::Down),
        );
        let orders = Orders {
            walk: (x != 0 || z != 0).then_some(Vec3::from_ints(x, 0, z)),
            attacks: self.pad.pressed(Button::Cross),
            swaps_weapon: self.pad.pressed(Button::Triangle),
        };
        self.waiting.0 = self.waiting.0.saturating_sub(elapsed.0);
        if orders.walk.is_some() || orders.attacks || orders.swaps_weapon {
            self.waiting = PATIENCE;
        }
        if self.waiting.0 > 0 {
            orders
        } else {
            plan(game)
        }
    }
}

/// Goes for the nearest enemy, changes weapon when half are beaten, and then walks on.
fn plan(game: &Game) -> Orders {
    let position = game.hero.position();
    let standing = || game.enemies.iter().filter(|enemy| enemy.is_standing());
    let offsets = standing().map(|enemy| enemy.position() - position);
    let Some(offset) = offsets.min_by_key(|offset| offset.x.abs() + offset.z.abs()) else {
        return Orders {
            walk: Some(Vec3::from_ints(120, 0, -position.z.to_num::<i32>())),
            ..Orders::default()
        };
    };
    Orders {
        walk: Some(offset),
        attacks: offset.length() < 60,
        swaps_weapon: game.hero.weapon != usize::from(2 * standing().count() <= game.enemies.len()),
    }
}
