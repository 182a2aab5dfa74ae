//! Goes from level to level through a pool, drawing one while the next arrives as from a disc.

use core::fmt;

use console::clock::Stopwatch;
use console::frames::upload;
use console::println;
use hmd8::hma1::Affine;
use hmd8::math::{Fixed, Vec3};
use hmd8::{ClipId, Instance, Level, Micros, Model, ModelId, Play, Player, Pool, PoolError};
use hmd8::{Target, Textures};
use psx_demo::models::PACKS;
use psx_demo::subject::{Subject, opening_clip};

use crate::controls::Action;
use crate::cost::Cost;
use crate::fault::{Cause, Fault};
use crate::show::{CROSS_FADE, next_shading};
use crate::stage::Stage;

const SECTOR_BYTES: usize = 2048;
/// About a drive at single speed, which reads 75 in 60 fields.
const SECTORS_A_FIELD: usize = 1;
/// As many as the packet memory is sure to hold.
const MOST_ACTORS: usize = 6;

/// A model of the level on show.
#[derive(Clone, Copy)]
struct Actor {
    id: ModelId,
    instance: Instance<'static>,
    player: Player,
}

/// A pack that is on its way in.
#[derive(Clone, Copy)]
struct Reading {
    pack: usize,
    bytes: usize,
    cycles: u32,
}

pub struct Journey<'a> {
    pub pool: Pool<'a>,
    pub stage: Stage,
    /// What the level on show uses alone.
    pub settled_bytes: usize,
    level: Option<Level>,
    /// That of the level on show, or the one that was refused.
    pack: usize,
    reading: Option<Reading>,
    refusal: Option<PoolError>,
    actors: [Option<Actor>; MOST_ACTORS],
    paused: bool,
}

impl<'a> Journey<'a> {
    pub fn new(pool: Pool<'a>) -> Self {
        Self {
            pool,
            stage: Stage::new(Subject::default()),
            settled_bytes: 0,
            level: None,
            pack: 0,
            reading: Some(Reading::of(0)),
            refusal: None,
            actors: [None; MOST_ACTORS],
            paused: false,
        }
    }

    pub fn is_at_the_end(&self) -> bool {
        self.reading.is_none() && self.pack + 1 == PACKS.len()
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::NextModel if self.reading.is_none() => {
                self.reading = Some(Reading::of((self.pack + 1) % PACKS.len()));
            }
            Action::Pause => self.paused = !self.paused,
            _ => {}
        }
        for actor in self.actors.iter_mut().flatten() {
            let model = self
                .level
                .and_then(|level| self.pool.model(level, actor.id).ok());
            match (action, model) {
                (Action::NextClip, Some(model)) => actor.play_next_clip(&model),
                (Action::NextShading, _) => {
                    actor.instance.shading = next_shading(actor.instance.shading)
                }
                _ => {}
            }
        }
    }

    /// Feeds the pool as much as a drive would have read. With no level on show, it does not wait.
    pub fn read_sectors(&mut self, fields: u16, scratch: &mut [Affine]) {
        let Some(reading) = &mut self.reading else {
            return;
        };
        let count = self
            .level
            .map_or(usize::MAX, |_| SECTORS_A_FIELD * usize::from(fields));
        let (mut sectors, mut fed) = (
            PACKS[reading.pack].bytes[reading.bytes..].chunks(SECTOR_BYTES),
            Ok(None),
        );
        for sector in sectors.by_ref().take(count) {
            let (watch, mut uploading) = (Stopwatch::start(), 0);
            fed = self.pool.feed(sector, |rect, pixels| {
                let watch = Stopwatch::start();
                upload(rect, pixels);
                uploading += watch.cycles();
            });
            reading.cycles += watch.cycles() - uploading;
            reading.bytes += sector.len();
            if fed != Ok(None) {
                break;
            }
        }
        let reading = *reading;
        match fed {
            Ok(None) if sectors.next().is_some() => {}
            Ok(Some(level)) => self.enter(level, reading, scratch),
            // The manifest lists no such transition, so it takes a loading screen.
            Err(PoolError::TooLarge { .. } | PoolError::VramInUse(_)) if self.level.is_some() => {
                self.leave();
                self.reading = Some(Reading::of(reading.pack));
            }
            _ => {
                self.leave();
                (self.pack, self.refusal) =
                    (reading.pack, fed.err().or(Some(PoolError::Truncated)));
            }
        }
    }

    fn leave(&mut self) {
        self.pool.clear();
        (self.level, self.reading, self.settled_bytes) = (None, None, 0);
    }

    fn enter(&mut self, level: Level, reading: Reading, scratch: &mut [Affine]) {
        let (peak, watch) = (self.pool.used(), Stopwatch::start());
        if let Some(earlier) = self.level.replace(level) {
            self.pool.release(earlier);
        }
        let releasing = watch.cycles();
        (self.pack, self.reading, self.refusal) = (reading.pack, None, None);
        self.settled_bytes = self.pool.used();

        // In a row, each beside the one before.
        let (mut whole, mut width, mut finding) = (Subject::default(), Fixed::ZERO, 0);
        self.actors = [None; MOST_ACTORS];
        for (place, (id, _)) in self.actors.iter_mut().zip(self.pool.models(level)) {
            let watch = Stopwatch::start();
            let Ok(model) = self.pool.model(level, id) else {
                continue;
            };
            finding = finding.max(watch.cycles());
            let actor = place.insert(Actor::new(id, &model));
            let own = Subject::of(&model, actor.player.clip(), scratch);
            let spot = Vec3::new(
                Fixed::ZERO,
                own.half_height,
                width.saturating_add(own.radius),
            );
            actor.instance.placement.position = spot - own.centre;
            width = width.saturating_add(own.radius.saturating_mul_int(2));
            whole.half_height = whole.half_height.max(own.half_height);
        }
        whole.radius = width / 2;
        whole.centre = Vec3::new(Fixed::ZERO, whole.half_height, whole.radius);
        self.stage.cut_to(whole);
        println!(
            "Level {}: peak {peak}, then {}; cycles: {} to load {} bytes, {releasing} to release, {finding} for a model",
            PACKS[self.pack].name, self.settled_bytes, reading.cycles, reading.bytes,
        );
    }

    pub fn draw(
        &mut self,
        elapsed: Micros,
        scratch: &mut [Affine],
        target: &mut Target,
    ) -> Result<Cost, Fault> {
        let fault = |cause| Fault::of_level(self.pack, cause);
        if let Some(error) = self.refusal {
            return Err(fault(Cause::Pool(error)));
        }
        let (renderer, mut cost) = (self.stage.renderer(), Cost::default());
        for (level, actor) in
            (self.actors.iter_mut().flatten()).filter_map(|actor| Some((self.level?, actor)))
        {
            // Found anew each frame, since the pool may have been fed in between.
            let model = self
                .pool
                .model(level, actor.id)
                .map_err(|error| fault(Cause::Pool(error)))?;
            if !self.paused {
                actor.player.advance(&model, elapsed);
            }
            cost.draw(
                &renderer,
                (&model, &actor.player, &actor.instance),
                scratch,
                target,
            )
            .map_err(fault)?;
        }
        self.stage.draw(&renderer.camera, target);
        Ok(cost)
    }
}

impl Reading {
    fn of(pack: usize) -> Self {
        Self {
            pack,
            bytes: 0,
            cycles: 0,
        }
    }
}

impl Actor {
    /// With the first body and skin that its level holds.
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

impl fmt::Display for Journey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "level {}", PACKS[self.pack].name)?;
        if let Some(Reading { pack, bytes, .. }) = self.reading {
            write!(
                f,
                "  loading {} {}%",
                PACKS[pack].name,
                bytes * 100 / PACKS[pack].bytes.len().max(1)
            )?;
        }
        match self
            .level
            .map_or(0, |level| self.pool.models(level).count())
        {
            count if count > MOST_ACTORS => write!(f, "  {MOST_ACTORS} of {count} models"),
            _ => Ok(()),
        }
    }
}
