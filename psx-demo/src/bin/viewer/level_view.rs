//! Shows the models of one level from a pool, while the next level loads from the disc.

use core::fmt;

use console::clock::Stopwatch;
use console::levels::{LevelError, LevelLoader};
use console::println;
use hmd8::hma1::Affine;
use hmd8::math::{Fixed, Vec3};
use hmd8::{ClipId, Instance, Level, Micros, Model, ModelId, Play, Player, Pool, PoolError};
use hmd8::{Target, Textures};
use psx_demo::bounds::{Bounds, opening_clip};

use crate::content::Content;
use crate::controls::Action;
use crate::cost::Cost;
use crate::error::ViewError;
use crate::model_view::{CROSS_FADE, next_shading};
use crate::orbit::OrbitCamera;

/// As many as the packet memory is sure to hold.
const MAX_MODELS: usize = 6;

/// A model of the level that is shown.
#[derive(Clone, Copy)]
struct PlacedModel {
    id: ModelId,
    instance: Instance<'static>,
    player: Player,
}

pub struct LevelView<'a> {
    pub pool: Pool<'a>,
    pub orbit: OrbitCamera,
    /// The bytes of the pool that this level uses alone.
    pub level_bytes: usize,
    content: Content,
    loader: &'a mut LevelLoader,
    level: Option<Level>,
    /// The index in the route of the level that is shown, and of the last that was asked for.
    shown: usize,
    wanted: usize,
    /// Why the level that was asked for did not load.
    error: Option<LevelError>,
    placed: [Option<PlacedModel>; MAX_MODELS],
    paused: bool,
}

impl<'a> LevelView<'a> {
    pub fn new(content: Content, pool: Pool<'a>, loader: &'a mut LevelLoader) -> Self {
        let mut view = Self {
            pool,
            orbit: OrbitCamera::new(Bounds::default()),
            level_bytes: 0,
            content,
            loader,
            level: None,
            shown: 0,
            wanted: 0,
            error: None,
            placed: [None; MAX_MODELS],
            paused: false,
        };
        view.start_loading(0);
        view
    }

    /// The name of the level that was last asked for.
    pub fn name(&self) -> &'static str {
        self.content.level(self.wanted).name
    }

    pub fn is_at_the_end(&self) -> bool {
        !self.loader.is_loading() && self.wanted + 1 == self.content.levels
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::NextModel if self.loader.is_loading() => {}
            // A level that failed to load is tried again.
            Action::NextModel if self.error.is_some() => self.start_loading(self.wanted),
            Action::NextModel => self.start_loading((self.shown + 1) % self.content.levels),
            Action::Pause => self.paused = !self.paused,
            _ => {}
        }
        for placed in self.placed.iter_mut().flatten() {
            let model = self
                .level
                .and_then(|level| self.pool.model(level, placed.id).ok());
            let shading = &mut placed.instance.shading;
            match (action, model) {
                (Action::NextShading, _) => *shading = next_shading(*shading),
                (Action::NextClip, Some(model)) => placed.play_next_clip(&model),
                _ => {}
            }
        }
    }

    fn start_loading(&mut self, index: usize) {
        let path = core::str::from_utf8(self.content.level(index).bytes).unwrap_or_default();
        self.loader.start(path, &mut self.pool.split().1);
        (self.wanted, self.error) = (index, None);
    }

    /// Does this frame's share of loading.
    pub fn load_some(&mut self, scratch: &mut [Affine]) {
        match self.loader.step(&mut self.pool.split().1) {
            Ok(None) => {}
            Ok(Some(level)) => self.enter(level, scratch),
            // The manifest has no such transition, so the two levels need not fit together.
            Err(LevelError::Pool(PoolError::TooLarge { .. } | PoolError::VramInUse(_)))
                if self.level.is_some() =>
            {
                self.pool.clear();
                (self.level, self.level_bytes) = (None, 0);
                self.start_loading(self.wanted);
            }
            Err(error) => {
                println!("{}: {error}", self.name());
                self.error = Some(error);
            }
        }
    }

    fn enter(&mut self, level: Level, scratch: &mut [Affine]) {
        let (peak, watch) = (self.pool.used(), Stopwatch::start());
        if let Some(earlier) = self.level.replace(level) {
            self.pool.release(earlier);
        }
        let releasing = watch.cycles();
        (self.shown, self.level_bytes) = (self.wanted, self.pool.used());
        println!(
            "Level {}: peak {peak}, then {}; {releasing} cycles to release",
            self.name(),
            self.level_bytes,
        );
        self.place_in_a_row(level, scratch);
    }

    fn place_in_a_row(&mut self, level: Level, scratch: &mut [Affine]) {
        let (mut row, mut width) = (Bounds::default(), Fixed::ZERO);
        self.placed = [None; MAX_MODELS];
        for (place, (id, _)) in self.placed.iter_mut().zip(self.pool.models(level)) {
            let Ok(model) = self.pool.model(level, id) else {
                continue;
            };
            let placed = place.insert(PlacedModel::new(id, &model));
            let own = Bounds::of(&model, placed.player.clip(), scratch);
            let centre = Vec3::new(
                Fixed::ZERO,
                own.half_height,
                width.saturating_add(own.radius),
            );
            placed.instance.placement.position = centre - own.centre;
            width = width.saturating_add(own.radius.saturating_mul_int(2));
            row.half_height = row.half_height.max(own.half_height);
        }
        row.radius = width / 2;
        row.centre = Vec3::new(Fixed::ZERO, row.half_height, row.radius);
        self.orbit.cut_to(row);
    }

    pub fn draw(
        &mut self,
        elapsed: Micros,
        scratch: &mut [Affine],
        target: &mut Target,
    ) -> Result<Cost, ViewError> {
        let (renderer, mut cost) = (self.orbit.renderer(), Cost::default());
        for placed in self.placed.iter_mut().flatten() {
            let Some(level) = self.level else { break };
            let model = self.pool.model(level, placed.id).map_err(ViewError::Pool)?;
            if !self.paused {
                placed.player.advance(&model, elapsed);
            }
            cost.draw(
                &renderer,
                (&model, &placed.player, &placed.instance),
                scratch,
                target,
            )?;
        }
        self.orbit.draw_backdrop(&renderer.camera, target);
        self.error
            .map_or(Ok(cost), |error| Err(ViewError::Level(error)))
    }
}

impl PlacedModel {
    /// Picks the first body and skin that the level holds.
    fn new(id: ModelId, model: &Model) -> Self {
        let mut instance = Instance::new(Textures::POOLED);
        let body = model
            .body_groups()
            .fold(model.body_variant(0), |body, group| {
                let held = (0..group.option_count()).find(|&option| group.holds(option));
                held.and_then(|option| group.choose(body, option))
                    .unwrap_or(body)
            });
        instance.body = Some(body);
        instance.skin = (0..=u8::MAX)
            .find(|&skin| model.holds_skin(skin.into()))
            .unwrap_or(0);
        Self {
            id,
            instance,
            player: Player::new(Play::new(opening_clip(model)).looped()),
        }
    }

    fn play_next_clip(&mut self, model: &Model) {
        let (now, count) = (self.player.clip().index(), model.clip_count());
        let mut others = (1..count).map(|step| ClipId::from((now + step) % count));
        if let Some(clip) = others.find(|&clip| model.clip(clip).is_some()) {
            self.player
                .play(Play::new(clip).looped().fading(CROSS_FADE));
        }
    }
}

impl fmt::Display for LevelView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(level) = self.level {
            write!(f, "level {}  ", self.content.level(self.shown).name)?;
            let count = self.pool.models(level).count();
            if count > MAX_MODELS {
                write!(f, "{MAX_MODELS} of {count} models  ")?;
            }
        }
        if self.loader.is_loading() {
            write!(f, "loading {}", self.name())?;
            if let Some(length @ 1..) = self.loader.cd.file_len() {
                write!(f, " {}%", self.loader.cd.position() * 100 / length)?;
            }
        }
        Ok(())
    }
}
