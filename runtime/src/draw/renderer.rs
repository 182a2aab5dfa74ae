//! The draw call, and its first half: checking the arguments and setting the GTE up.

use core::fmt;

use super::depth::{DepthMap, Depths};
use super::outcode::Frustum;
use super::packets::Tally;
use super::paint::{Call, OWN_SLOTS};
use super::scenery::Scenery;
use super::view::{self, Sight, Sphere, View};
use super::{Camera, Fog, Instance, Lighting, Sorting, Target, Visibility, light, scratchpad};
use crate::clips::Posture;
use crate::gte::{Gte, op, reg, words_of_columns};
use crate::math::scalar::{divide, mul_wide, narrow};
use crate::math::{Fixed, Placement};
use crate::mesh::Body;
use crate::model::Model;

/// Draws models. It holds only settings, so make it once or each frame as you like.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Renderer {
    /// Where the world is seen from.
    pub camera: Camera,
    /// In world space.
    pub lighting: Lighting,
    /// `None` for a clear day.
    pub fog: Option<Fog>,
    /// Set this if the game keeps nothing in the scratchpad across a draw call, which may then
    /// overwrite all of it and takes about a quarter less time.
    ///
    /// It is ignored while the stack or one of the call's arguments lies there. Other data there
    /// cannot be seen, so [`Target::with_scratchpad`] is the safer way.
    pub lend_scratchpad: bool,
    /// The error in pixels that [`choose_lod`](Self::choose_lod) allows: 2 by default. A larger one
    /// is faster, and 0 always gives the finest level.
    pub lod_tolerance: Fixed,
}

/// What became of a model's triangles. A quad counts as two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawStats {
    /// Linked into the ordering table.
    pub drawn: u32,
    /// Turned away, too small to cover a pixel, or out of view.
    pub culled: u32,
    /// Left out because the packet memory was full. See [`Model::packet_bytes`].
    pub dropped: u32,
    /// How much of the model was in view.
    pub visibility: Visibility,
}

/// Why nothing could be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawError {
    /// The ordering table has no slots.
    EmptyTable,
    /// The camera's and the instance's rotations together make a mirror image, which would be
    /// drawn inside out. In a left-handed world, negate the third column of the instance's.
    Mirrored,
    /// The instance's scale is zero or less.
    NoSize,
    /// The model is from a pool, and its level does not list the instance's body.
    BodyNotInLevel,
    /// The model is from a pool, and its level does not list the instance's skin.
    SkinNotInLevel,
    /// The ordering table or the packet memory is not in main RAM, where alone DMA can read it.
    NotInMainRam,
    /// The posture is of a coarser level of detail than the model, and lacks some of its bones.
    PostureTooCoarse,
}

impl fmt::Display for DrawError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::EmptyTable => "the ordering table has no slots",
            Self::Mirrored => "the camera's and the instance's rotations make a mirror image",
            Self::NoSize => "the instance's scale is not above zero",
            Self::BodyNotInLevel => "the manifest does not list this body for this level",
            Self::SkinNotInLevel => "the manifest does not list this skin for this level",
            Self::NotInMainRam => "the ordering table and the packet memory must lie in main RAM",
            Self::PostureTooCoarse => "the posture is of a coarser level of detail than the model",
        })
    }
}

impl core::error::Error for DrawError {}

impl Renderer {
    /// With daylight, no fog, and the scratchpad left alone.
    pub const fn new(camera: Camera) -> Self {
        Self {
            camera,
            lighting: Lighting::DAYLIGHT,
            fog: None,
            lend_scratchpad: false,
            lod_tolerance: Fixed::const_from_int(2),
        }
    }

    /// Whether any frame of a model placed so could be seen: a way to skip posing it. Always true
    /// of a plain file, which has no bounds.
    ///
    /// It switches the GTE on, and changes its rotation matrix and data registers.
    pub fn may_see(&self, model: &Model, placement: &Placement) -> bool {
        let Some(bounds) = Sphere::stored(model) else {
            return true;
        };
        let (gte, mut view) = (&mut Gte::new(), View::new(model, false));
        // Locating uses these registers too, and a game may keep its own values there.
        macro_rules! read {
            ($first:path: $($offset:literal)*) => { [$(gte.read::<{ $first + $offset }>()),*] };
        }
        let light = read!(reg::LIGHT: 0 1 2 3 4);
        let (translation, screen) = (read!(reg::TRANSLATION: 0 1 2), read!(reg::OFX: 0 1 2));
        let sight = view.locate::<false>(gte, &self.camera, placement, bounds);
        gte.write_five::<{ reg::LIGHT }>(light);
        gte.write_three::<{ reg::TRANSLATION }>(translation);
        gte.write_three::<{ reg::OFX }>(screen);
        sight != Sight::Outside
    }

    /// Projects, culls and lights a model, and links its faces into `target`.
    ///
    /// It switches the GTE on, and changes every GTE register but the far colour, DQA and DQB. It
    /// writes nowhere but the table, the free packet memory and, if lent, the scratchpad.
    ///
    /// # Errors
    /// If the arguments cannot make a picture. A full packet memory is no error: see
    /// [`DrawStats::dropped`].
    pub fn draw(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        self.draw_by::<false>(model, posture, instance, None, target)
    }

    /// [`draw`](Self::draw) without the assembly kernels, for the self-test to compare them with.
    #[doc(hidden)]
    #[inline]
    pub fn draw_portably(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        self.draw_by::<true>(model, posture, instance, None, target)
    }

    /// Inlined, so that a caller with no `scenery` links none of that code.
    #[inline(always)]
    pub(super) fn draw_by<const PORTABLE: bool>(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        scenery: Option<&Scenery>,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        let gte = &mut Gte::new();
        if posture.pose.lacks_track_bones(model.clips.posed_bones) && posture.clip.is_some() {
            return Err(DrawError::PostureTooCoarse);
        }
        let body = Body(check(model, instance, target)?.0 & !posture.hidden);
        let posed;
        let bounds = match Sphere::stored(model) {
            Some(bounds) => bounds,
            None => {
                posed = Sphere::posed(model, posture);
                &posed
            }
        };
        let mut view = View::new(model, true);
        let near;
        let frustum = match view.locate::<PORTABLE>(gte, &self.camera, &instance.placement, bounds)
        {
            Sight::Whole if scenery.is_none() => None,
            Sight::Whole | Sight::Near => {
                near = Frustum::new(&self.camera.projection, view.near);
                Some(&near)
            }
            Sight::Outside => {
                return Ok(stats(
                    model.mesh.triangle_count(body),
                    Tally::default(),
                    Visibility::Outside,
                ));
            }
            Sight::Mirrored => return Err(DrawError::Mirrored),
        };
        // Scenery is fogged at each corner instead.
        let scenery = scenery.filter(|_| model.mesh.has_stream());
        let fog = self.fog.as_ref().filter(|_| scenery.is_none());
        let call = Call {
            model,
            posture,
            instance,
            body,
            frustum,
            scenery: scenery.map(|scenery| scenery.seen_by(self, view.unit)),
            unlit_colour: self.load_lights(gte, instance, fog, &view),
            may_use_scratchpad: self.lend_scratchpad
                && !scratchpad::is_in_use(self, (model, posture, instance), target),
        };
        let (depths, nest_in) = self.load_depths(gte, instance, target, &view);
        let (triangles, tally) = call
            .paint::<PORTABLE>(gte, depths, nest_in, target)
            .unwrap_or_else(|| call.drop_all());
        let visibility = if tally.is_clipped {
            Visibility::Clipped
        } else {
            Visibility::Unclipped
        };
        Ok(stats(triangles, tally, visibility))
    }

    /// Loads the lights, in the model's stored frame, and returns the colour of an unlit face.
    /// V0 to V2 hold the placement's rotation.
    #[inline(always)]
    fn load_lights(
        &self,
        gte: &mut Gte,
        instance: &Instance,
        fog: Option<&Fog>,
        view: &View,
    ) -> u32 {
        gte.write_five::<{ reg::LIGHT }>(self.lighting.directions());
        let turned =
            gte.products::<{ op::ILLUMINATE }, { op::ILLUMINATE_V1 }, { op::ILLUMINATE_V2 }>();
        gte.write_five::<{ reg::LIGHT }>(words_of_columns(view::from_stored(turned)));
        light::load_colours(gte, &self.lighting, &instance.tint, fog, view.distance)
    }

    /// Loads the depth map. If the model has a table of its own, also returns the entry of the
    /// game's table that takes it.
    #[inline(always)]
    fn load_depths(
        &self,
        gte: &mut Gte,
        instance: &Instance,
        target: &Target,
        view: &View,
    ) -> (Depths, Option<usize>) {
        let mut map = self.camera.depth_map(target.slots());
        map.offset += i32::from(instance.depth_bias);
        if instance.sorting != Sorting::Faces {
            let entry = target.entry(own_slot(instance, &map, view, target.slots()));
            return (load_own_depths(gte, view), Some(entry));
        }
        let mut depths = Depths::new(
            gte,
            map.slots_per_inch.to_bits(),
            28 - view.unit,
            map.offset,
        );
        if target.is_forward() {
            depths = depths.reversed(target.slots());
        }
        depths.load(gte);
        (depths, None)
    }
}

/// The instance's body, if the arguments can make a picture.
#[inline(always)]
fn check(model: &Model, instance: &Instance, target: &Target) -> Result<Body, DrawError> {
    let (body, textures) = (instance.body(model), &model.textures);
    if target.slots() == 0 {
        Err(DrawError::EmptyTable)
    } else if instance.placement.scale.to_bits() <= 0 {
        Err(DrawError::NoSize)
    } else if body.0 & model.mesh.bodies.absent_parts != 0 {
        Err(DrawError::BodyNotInLevel)
    } else if !textures.can_draw_skin(instance.skin.into()) {
        Err(DrawError::SkinNotInLevel)
    } else if !target.is_in_main_ram() {
        Err(DrawError::NotInMainRam)
    } else {
        Ok(body)
    }
}

#[inline(always)]
fn stats(triangles: usize, tally: Tally, visibility: Visibility) -> DrawStats {
    let Tally { drawn, dropped, .. } = tally;
    let culled = (triangles as u32).wrapping_sub(drawn + dropped);
    DrawStats {
        drawn,
        culled,
        dropped,
        visibility,
    }
}

/// The slot that takes a model's own table. `map` includes the instance's bias.
#[inline(never)]
fn own_slot(instance: &Instance, map: &DepthMap, view: &View, slots: usize) -> usize {
    match instance.sorting {
        Sorting::Behind => (slots - 1).saturating_add_signed(instance.depth_bias.into()),
        Sorting::InFront => instance.depth_bias.max(0) as usize,
        Sorting::Faces | Sorting::Whole => map.slot(view.distance, slots),
    }
}

/// Loads a depth map that spreads the bounding sphere over [`OWN_SLOTS`].
#[inline(never)]
fn load_own_depths(gte: &mut Gte, view: &View) -> Depths {
    let per_unit_q16 = divide((OWN_SLOTS as u32) << 15, view.radius as u32);
    let offset = mul_wide(view.radius - view.depth, per_unit_q16 as i32) >> 16;
    let depths = Depths::new(gte, per_unit_q16, 16, narrow(offset));
    depths.load(gte);
    depths
}
