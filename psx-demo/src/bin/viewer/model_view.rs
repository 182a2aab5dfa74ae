//! Shows one model, with the settings that the buttons change.

use core::fmt;

use console::frames::upload_textures;
use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Vec3};
use hmd8::{
    ClipId, Figure, Instance, Micros, Mixer, Model, MorphWeight, Play, Shading, Target,
    TextureError, Textures,
};
use psx_demo::bounds::{Bounds, opening_clip};
use psx_demo::crowd::Crowd;

use crate::content::{Content, Item};
use crate::controls::{Action, Steering};
use crate::cost::Cost;
use crate::crowd_view::{CrowdView, MEMBERS};
use crate::error::ViewError;
use crate::orbit::OrbitCamera;
use crate::overlay::Overlay;

/// The most triangles in a crowd. It leaves time for the rest of a frame at 30 fps.
const CROWD_TRIANGLES: usize = 11_000;
const MAX_CROWD: usize = 25;
pub const CROSS_FADE: Micros = Micros::from_millis(250);

pub struct ModelView {
    name: &'static str,
    pub model: Model<'static>,
    pub orbit: OrbitCamera,
    instance: Instance<'static>,
    mixer: Mixer,
    /// The parameter that swings through its range.
    steered: Option<usize>,
    clock: Micros,
    /// The bounds of one copy of the model.
    bounds: Bounds,
    variant: usize,
    overlay: Overlay,
    copies: usize,
    /// In place of the copies, for a model with levels of detail.
    crowd: Option<CrowdView>,
    lod: usize,
    paused: bool,
    /// While the model talks, the phase of its mouth.
    talking: Option<Angle>,
}

impl ModelView {
    pub fn open(item: Item, content: Content, scratch: &mut [Affine]) -> Result<Self, ViewError> {
        let load = |item: Item| Model::from_bytes_with_vertex_cap(item.bytes, usize::MAX);
        let mut model = load(item).map_err(ViewError::Load)?;
        if model.lacks_shared_clips() {
            let mut owners =
                (0..content.models).filter_map(|index| load(content.model(index)?).ok());
            model = owners
                .find_map(|owner| model.with_clips_of(&owner).ok())
                .unwrap_or(model);
        }
        let textures = match upload_textures(&model) {
            // A model of the original engine may have its textures in another file.
            Err(TextureError::MissingPixels(_)) => Textures::NONE,
            uploaded => uploaded.map_err(ViewError::Textures)?,
        };
        let clip = opening_clip(&model);
        let bounds = Bounds::of(&model, clip, scratch);
        Ok(Self {
            name: item.name,
            model,
            orbit: OrbitCamera::new(bounds),
            instance: Instance::new(textures),
            mixer: Mixer::new(Play::new(clip).looped()),
            steered: None,
            clock: Micros(0),
            bounds,
            variant: 0,
            overlay: Overlay::None,
            copies: 1,
            crowd: None,
            lod: 0,
            paused: false,
            talking: None,
        })
    }

    pub fn act(&mut self, action: Action, scratch: &mut [Affine]) {
        let model = &self.model;
        match action {
            Action::NextClip => {
                let clip =
                    ClipId::from((self.mixer.player.clip().index() + 1) % model.clip_count());
                let fade = if self.paused { Micros(0) } else { CROSS_FADE };
                self.mixer
                    .player
                    .play(Play::new(clip).looped().fading(fade));
                self.bounds = Bounds::of(model, clip, scratch);
            }
            Action::NextShading => self.instance.shading = next_shading(self.instance.shading),
            Action::NextBody => {
                self.variant = (self.variant + 1) % model.body_variant_count();
                self.instance.body = Some(model.body_variant(self.variant));
            }
            Action::NextSkin => {
                self.instance.skin = ((self.instance.skin as usize + 1) % model.skin_count()) as u8;
            }
            Action::Step => {
                self.paused = true;
                self.mixer.advance(model, Micros::NTSC_FRAME * 2);
            }
            Action::Crowd if model.lod_count() > 1 => {
                let crowd = || {
                    Crowd::new(
                        model,
                        &self.bounds,
                        (self.instance, self.mixer.player),
                        MEMBERS,
                    )
                };
                self.crowd =
                    (self.crowd.is_none()).then(|| CrowdView::new(crowd(), model.lod_count()));
            }
            Action::NextLod => self.lod = (self.lod + 1) % model.lod_count(),
            Action::Crowd if self.copies == 1 => {
                let triangles = model.body_triangle_count(model.body_variant(self.variant));
                self.copies = (CROWD_TRIANGLES / triangles.max(1)).clamp(2, MAX_CROWD);
            }
            Action::Crowd => self.copies = 1,
            Action::NextOverlay => self.overlay = self.overlay.next(),
            Action::Pause => self.paused = !self.paused,
            Action::Talk => self.talking = self.talking.xor(Some(Angle::ZERO)),
            Action::Steer => {
                let next = self.steered.map_or(0, |index| index + 1);
                self.steered = model.parameter_range(next.into()).map(|_| next);
                let player = self.mixer.player;
                self.mixer = Mixer::new(player.clip());
                self.mixer.player = player;
            }
            Action::NextModel | Action::Help => {}
        }
        if let Some(view) = &mut self.crowd {
            view.crowd.restyle(&self.instance, self.mixer.player);
            view.crowd.shows_lods = self.overlay != Overlay::None;
        }
        self.orbit.bounds = self.bounds;
        self.orbit.bounds.radius += self.crowd_position(self.copies - 1).length();
    }

    pub fn steer(&mut self, steering: Steering, fields: u16) {
        match &mut self.crowd {
            Some(crowd) => crowd.steer(steering, fields),
            None => self.orbit.steer(steering, fields),
        }
    }

    /// The parameter that is steered, and its value now.
    fn steering(&self) -> Option<(usize, Fixed)> {
        let [least, greatest] = self.model.parameter_range(self.steered?.into())?;
        let swing = Fixed::from(Angle((self.clock.0 >> 7) as u16).sin());
        Some((
            self.steered?,
            (least + greatest + (greatest - least) * swing) / 2,
        ))
    }

    /// Where a copy stands: on a sunflower's spiral, which fills a disc evenly at any count.
    fn crowd_position(&self, copy: usize) -> Vec3 {
        const GOLDEN_ANGLE: u16 = 25_033;
        let spacing = self.bounds.radius.max(self.bounds.half_height / 2);
        let rings = Fixed::from_bits(((copy as u32) << 25).isqrt() as i32);
        let angle = Angle(GOLDEN_ANGLE.wrapping_mul(copy as u16));
        Vec3::new(angle.cos().into(), Fixed::ZERO, angle.sin().into())
            * spacing.saturating_mul(rings)
    }

    pub fn draw(
        &mut self,
        elapsed: Micros,
        scratch: &mut [Affine],
        target: &mut Target,
    ) -> Result<Cost, ViewError> {
        if !self.paused {
            self.mixer.advance(&self.model, elapsed);
        }
        if let Some(view) = &mut self.crowd {
            let cost = view.draw(
                if self.paused { Micros(0) } else { elapsed },
                scratch,
                target,
            );
            OrbitCamera::draw_sky(target);
            return cost;
        }
        self.talking = self
            .talking
            .map(|angle| angle + Angle((elapsed.0 / 6) as u16));
        self.mixer.player.mouth = self
            .talking
            .map_or(0, |angle| (32 + angle.sin().to_bits() / 128) as u8);

        self.clock.0 = self.clock.0.wrapping_add(elapsed.0);
        if let Some((index, value)) = self.steering() {
            self.mixer.set_parameter(index.into(), value);
        }
        let blink = self.model.find_morph("blink");
        let blink = blink.map(|morph| MorphWeight::blinking(morph, self.clock));

        let renderer = self.orbit.renderer();
        let camera = &renderer.camera;
        let (mut mixer, mut instance) = (self.mixer, self.instance);
        let (lod, mut cost) = (self.model.lod(self.lod), Cost::default());
        for copy in 0..self.copies {
            instance.placement.position = self.crowd_position(copy);
            let (model, scratch) = (&lod, &mut *scratch);
            let (eye, bindings) = (
                -(camera.rotation.inverse() * camera.translation),
                &mut [Default::default(); 64],
            );
            let mut instance = instance;
            instance.textures =
                model.moved_textures(&instance, &mixer.player, self.clock, eye, bindings);
            let posture = cost.pose_and_draw(&renderer, (model, &instance), target, || {
                let posture = match self.steered {
                    Some(_) => mixer.posture(model, scratch),
                    None => mixer.player.posture(model, scratch),
                };
                Ok(posture?.with_morphs(blink.as_slice()))
            })?;
            if copy == 0 {
                let figure = Figure::new(&self.model, &posture, instance.placement);
                self.overlay
                    .draw(&self.model, &figure, &renderer.camera, target);
                if self.talking.is_some() && self.copies == 1 {
                    self.orbit.bounds = Bounds::of_face(model, &posture).unwrap_or(self.bounds);
                }
            }
            // This puts each copy out of step with the last, and past any cross-fade.
            mixer.player.advance(&self.model, Micros::from_millis(310));
        }
        self.orbit.draw_backdrop(&renderer.camera, target);
        Ok(cost)
    }
}

pub fn next_shading(shading: Shading) -> Shading {
    match shading {
        Shading::Flat => Shading::Gouraud,
        Shading::Gouraud => Shading::Unlit,
        _ => Shading::Flat,
    }
}

impl fmt::Display for ModelView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, clip) = (self.name, self.mixer.player.clip());
        match self.model.clip_name(clip) {
            Some(clip) => write!(f, "{name}  {clip}")?,
            None => write!(f, "{name}  clip {}", clip.0)?,
        }
        write!(f, "  {:?}", self.instance.shading)?;
        let numbers = [("body", self.variant), ("skin", self.instance.skin.into())];
        for (label, number) in numbers.into_iter().filter(|(_, number)| *number > 0) {
            write!(f, "  {label} {number}")?;
        }
        if self.instance.textures == Textures::NONE {
            f.write_str("  no textures in the file")?;
        }
        if self.model.lacks_shared_clips() {
            f.write_str("  its clips are in another blob")?;
        }
        if self.copies > 1 {
            write!(f, "  x{}", self.copies)?;
        }
        match &self.crowd {
            Some(crowd) => write!(f, "  {crowd}")?,
            None if self.lod > 0 => write!(f, "  LOD {}", self.lod)?,
            None => {}
        }
        if self.overlay != Overlay::None && self.crowd.is_none() {
            write!(f, "  {:?}", self.overlay)?;
        }
        if self.talking.is_some() {
            f.write_str("  talking")?;
        }
        if let Some((index, value)) = self.steering() {
            let (name, tenths) = (
                self.model.parameter_name(index.into()),
                (value.to_bits() >> 4) * 10 / 256,
            );
            let sign = if tenths < 0 { "-" } else { "" };
            write!(
                f,
                "  {} {sign}{}.{}",
                name.unwrap_or("?"),
                tenths.abs() / 10,
                tenths.abs() % 10
            )?;
        }
        if self.paused {
            write!(f, "  paused {} ms", self.mixer.player.time().0 / 1000)?;
        }
        Ok(())
    }
}
