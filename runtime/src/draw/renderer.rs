//! The draw call.

use core::fmt;

use super::light::Filter;
use super::material::Material;
use super::painter::{Painter, Tally};
use super::view::{self, Sphere, View};
use super::walk::Mesh;
use super::workspace::{Needs, Workspace};
use super::{Camera, Fog, Instance, Lighting, Shading, Sorting, Target, Visibility, matrices};
use crate::clips::Posture;
use crate::gte::{Gte, Matrix};
use crate::math::Placement;
use crate::mesh::Body;
use crate::model::Model;

/// The slots of [`Sorting::Whole`].
pub(super) const OWN_SLOTS: usize = 256;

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
    pub lend_scratchpad: bool,
    /// Leaves the assembly kernels out, for the self-test to compare them with their twins.
    #[doc(hidden)]
    pub portable: bool,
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
}

impl fmt::Display for DrawError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::EmptyTable => "the ordering table has no slots",
            Self::Mirrored => "the camera's and the instance's rotations make a mirror image",
            Self::NoSize => "the instance's scale is not above zero",
            Self::BodyNotInLevel => "the manifest does not list this body for this level",
            Self::SkinNotInLevel => "the manifest does not list this skin for this level",
        })
    }
}

impl core::error::Error for DrawError {}

/// One draw call's arguments, and where they put the model.
struct Call<'a> {
    model: &'a Model<'a>,
    posture: &'a Posture<'a>,
    instance: &'a Instance<'a>,
    body: Body,
    view: View,
    visibility: Visibility,
}

impl Renderer {
    /// With daylight, no fog, and the scratchpad left alone.
    pub const fn new(camera: Camera) -> Self {
        Self {
            camera,
            lighting: Lighting::DAYLIGHT,
            fog: None,
            lend_scratchpad: false,
            portable: false,
        }
    }

    /// Whether any frame of a model placed so could be seen: a way to skip posing it. Always true
    /// of a plain file, which has no bounds.
    pub fn may_see(&self, model: &Model, placement: &Placement) -> bool {
        Sphere::stored(model).is_none_or(|bounds| {
            let view = View::new(
                &mut Gte::new(),
                &self.camera,
                placement,
                model.unit_shift(),
                bounds,
            );
            view.visibility(&self.camera) != Visibility::Outside
        })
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
        let gte = &mut Gte::new();
        let bounds = Sphere::stored(model).unwrap_or_else(|| Sphere::posed(model, posture));
        let view = View::new(
            gte,
            &self.camera,
            &instance.placement,
            model.unit_shift(),
            bounds,
        );
        if target.slots() == 0 {
            return Err(DrawError::EmptyTable);
        } else if instance.placement.scale <= 0 {
            return Err(DrawError::NoSize);
        } else if view.mirrored {
            return Err(DrawError::Mirrored);
        } else if instance.body(model).0 & model.mesh.bodies.absent_parts != 0 {
            return Err(DrawError::BodyNotInLevel);
        } else if !(model.textures)
            .holds_skin(usize::from(instance.skin).min(model.skin_count() - 1))
        {
            return Err(DrawError::SkinNotInLevel);
        }

        let mut call = Call {
            model,
            posture,
            instance,
            body: Body(instance.body(model).0 & !posture.hidden),
            visibility: view.visibility(&self.camera),
            view,
        };
        let triangles = model.body_triangle_count(call.body) as u32;
        let Tally { drawn, dropped } = match call.visibility {
            Visibility::Outside => Tally::default(),
            _ => self.paint(gte, &mut call, target).unwrap_or(Tally {
                drawn: 0,
                dropped: triangles,
            }),
        };
        Ok(DrawStats {
            drawn,
            culled: triangles.saturating_sub(drawn + dropped),
            dropped,
            visibility: call.visibility,
        })
    }

    /// `None` if there is no room even to start.
    #[inline(always)]
    fn paint(&self, gte: &mut Gte, call: &mut Call, target: &mut Target) -> Option<Tally> {
        let Call {
            model,
            posture,
            instance,
            body,
            ref view,
            ..
        } = *call;
        let gouraud = instance.shading == Shading::Gouraud && model.mesh.has_stream();
        let clipping = call.visibility == Visibility::Clipped;
        let needs = Needs::new(
            model,
            posture.has_morphs(),
            self.lend_scratchpad,
            clipping,
            gouraud,
        );
        let slots = target.slots();
        let mut map = self.camera.depth_map(slots);
        map.offset = map.offset.saturating_add(instance.depth_bias.into());
        let (depths, nest_in) = match instance.sorting {
            Sorting::Faces if target.is_forward() => (view.depths(&map).reversed(slots), None),
            Sorting::Faces => (view.depths(&map), None),
            Sorting::Whole => (
                view.own_depths(OWN_SLOTS),
                Some(target.entry(map.slot(view.distance, slots))),
            ),
        };
        let (mut sink, memory) = target.split(needs.words())?;
        let mut workspace = Workspace::new(&needs, memory);
        if let Some(entry) = nest_in {
            sink.nest(entry, OWN_SLOTS)?;
        }
        view.load(gte, &depths);

        let filter = Filter::new(instance.tint, self.fog.as_ref(), view.distance);
        let lights = (instance.shading != Shading::Unlit).then(|| {
            filter.load(gte, &self.lighting);
            view::after_stored(
                gte,
                &self.lighting.directions(),
                &instance.placement.rotation,
            )
        });
        let unlit_colour = filter.unlit();
        let material = |slot: u16| {
            let texture = model.skin_texture(instance.skin.into(), slot.into());
            Material::new(model, instance, texture, unlit_colour)
        };
        for (slot, out) in (0..).zip(workspace.materials.iter_mut().rev()) {
            *out = material(slot);
        }

        let bone_lights = lights.as_ref().filter(|_| model.mesh.has_stream());
        matrices::prepare(
            gte,
            (model, posture, body),
            view,
            bone_lights,
            workspace.matrices,
            self.portable,
        );
        if clipping && matrices::need_no_clipping(model, body, view, workspace.matrices) {
            call.visibility = Visibility::Unclipped;
        }
        let mesh = Mesh {
            vertices: workspace.vertices(model, posture),
            normals: model.mesh.stream.normals,
            materials: workspace.materials,
            matrices: workspace.matrices,
        };
        let mut painter = Painter {
            gte,
            sink,
            points: workspace.points,
            depths,
            clip_to: (call.visibility == Visibility::Clipped).then_some(view),
            material: Material::default(),
            tally: Tally::default(),
        };
        if model.mesh.has_stream() {
            for section in model.mesh.sections(body) {
                #[cfg(target_arch = "mips")]
                if !self.portable && painter.run_kernel(section, &mesh) {
                    continue;
                }
                painter.walk_section(section, &mesh);
            }
        } else {
            let lights = lights.map(|lights| Matrix::new(lights.0));
            painter.walk_triangles((model, body), &mesh, lights, material);
        }
        let (tally, end) = (painter.tally, painter.sink.address);
        target.commit(end);
        Some(tally)
    }
}
