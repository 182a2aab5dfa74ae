//! Draw calls that between them reach every branch of the kernel and its twin.

use hmd8::math::{Angle, Fixed, Rotation, Unit, Vec3};
use hmd8::{
    Blend, BoneId, Camera, ClipId, DepthMap, Fog, Ground, Instance, Micros, Model, Play, Player,
    PointLight, Projection, Renderer, Rgb, Scenery, Shading, Sorting, Target, Textures, Visibility,
    VramPoint,
};

use crate::memory::{PACKET_WORDS, SLOTS};
use crate::{Digest, Memory, acting};

/// Each scene is drawn from this many sides.
const SIDES: u16 = 3;

/// Which code draws. On the host all are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Path {
    Kernel,
    KernelWithoutScratchpad,
    /// Without the scratchpad, and with the packet memory addressed in the uncached segment.
    KernelUncached,
    Twin,
}

impl Path {
    /// Each of them.
    pub const ALL: [Self; 4] = [
        Self::Kernel,
        Self::KernelWithoutScratchpad,
        Self::KernelUncached,
        Self::Twin,
    ];
}

/// What a scene drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Of the packets in drawing order, and of the slots that they are in.
    pub digest: Digest,
    /// Triangles, over all sides.
    pub drawn: u32,
    /// Triangles left out for lack of room.
    pub dropped: u32,
    /// The sides from which the model had to be clipped.
    pub clipped: u32,
    /// The sides from which a guard word was overwritten.
    pub overruns: u32,
}

struct Setup<'a> {
    model: &'a Model<'a>,
    renderer: Renderer,
    instance: Instance<'a>,
    player: Player,
    /// The camera's distance, in the model's sizes.
    distance: Fixed,
    /// Packet memory besides the workspace, if it is to be short.
    spare_words: Option<usize>,
    forward_table: bool,
    call: Call,
    /// Whether it sets some morphs, and bends its limbs.
    acts: bool,
}

/// Which of the renderer's calls draws.
#[derive(Clone, Copy)]
enum Call {
    Draw,
    Scenery,
    Shadows,
    ViewModel,
}

/// A name, and how the scene differs from a flat-shaded model in full view.
pub struct Scene(pub &'static str, fn(&mut Setup));

/// All of them.
pub const SCENES: [Scene; 27] = [
    Scene("flat", |_| {}),
    Scene("forward", |setup| setup.forward_table = true),
    Scene("unlit", |setup| setup.instance.shading = Shading::Unlit),
    Scene("gouraud", |setup| setup.instance.shading = Shading::Gouraud),
    Scene("untextured", |setup| {
        setup.instance.textures = Textures::NONE
    }),
    Scene("close", |setup| setup.distance = Fixed::ONE / 8),
    Scene("full", |setup| setup.spare_words = Some(141)),
    Scene("whole", |setup| setup.instance.sorting = Sorting::Whole),
    Scene("clamped", clamp_slots),
    Scene("clamped-unlit", |setup| {
        clamp_slots(setup);
        setup.instance.shading = Shading::Unlit;
    }),
    Scene("clamped-gouraud", |setup| {
        clamp_slots(setup);
        setup.instance.shading = Shading::Gouraud;
    }),
    Scene("full-gouraud", |setup| {
        setup.spare_words = Some(141);
        setup.instance.shading = Shading::Gouraud;
    }),
    Scene("close-gouraud", |setup| {
        setup.distance = Fixed::ONE / 5;
        setup.instance.shading = Shading::Gouraud;
    }),
    Scene("close-full", |setup| {
        setup.distance = Fixed::ONE / 8;
        setup.spare_words = Some(400);
    }),
    Scene("close-bare", |setup| {
        setup.distance = Fixed::ONE / 4;
        setup.renderer.camera.near = Fixed::ZERO;
        setup.instance.textures = Textures::NONE;
        setup.instance.shading = Shading::Gouraud;
    }),
    Scene("halved", |setup| {
        setup.renderer.camera.near *= 48;
        setup.instance.shading = Shading::Unlit;
    }),
    Scene("stretched", |setup| {
        setup.distance = Fixed::ONE;
        setup.renderer.camera.projection.stretch = Unit::from_bits(6500);
        setup.instance.placement.scale = Fixed::from_bits(5300);
        setup.instance.placement.rotation = Rotation::roll(Angle(3000));
    }),
    Scene("far-off", |setup| {
        setup.instance.placement.position = Vec3::from_ints(90_000, 0, -70_000);
    }),
    Scene("layered", |setup| {
        let (last, bones) = (
            ClipId::from(setup.model.clip_count() - 1),
            setup.model.bone_count(),
        );
        if setup.model.has_tracks() {
            setup.player.play_layer(
                BoneId::from(bones / 8),
                Play::new(last).fading(Micros::from_millis(400)),
            );
        }
        let bone = BoneId::from(bones / 4);
        setup.player.turn = setup
            .model
            .bone_parent(bone)
            .map(|_| (bone, Rotation::yaw(Angle(5000))));
    }),
    Scene("dressed", |setup| {
        setup.instance.tint = Rgb::new(200, 90, 40);
        setup.instance.blend = Some(Blend::Add);
        setup.instance.skin = 1;
        setup.instance.body = Some(setup.model.body_variant(1));
        setup.player.mouth = 40;
        setup.renderer.fog = Some(Fog::new(
            Fixed::ZERO,
            setup.renderer.camera.far,
            Rgb::new(10, 60, 90),
        ));
    }),
    Scene("scenery", |setup| {
        (setup.call, setup.distance) = (Call::Scenery, Fixed::ONE / 5);
        (setup.instance.shading, setup.instance.sorting) = (Shading::Gouraud, Sorting::Behind);
        let end = setup.renderer.camera.far / 6;
        setup.renderer.fog = Some(Fog::new(Fixed::ZERO, end, Rgb::new(10, 60, 90)));
    }),
    Scene("scenery-full", |setup| {
        (setup.call, setup.distance) = (Call::Scenery, Fixed::ONE / 3);
        setup.spare_words = Some(400);
    }),
    Scene("shadows", |setup| setup.call = Call::Shadows),
    Scene("view-model", |setup| {
        setup.call = Call::ViewModel;
        setup.instance.placement.position.x = setup.renderer.camera.far / 2;
    }),
    Scene("acting", |setup| setup.acts = true),
    Scene("acting-close", |setup| {
        (setup.acts, setup.player.mouth) = (true, 50);
        setup.distance = Fixed::ONE / 6;
        setup.instance.shading = Shading::Gouraud;
    }),
    Scene("fading", |setup| {
        let last = ClipId::from(setup.model.clip_count() - 1);
        setup
            .player
            .play(Play::new(last).fading(Micros::from_millis(900)));
    }),
];

/// So steep a depth map that faces fall off both ends of the table.
fn clamp_slots(setup: &mut Setup) {
    let camera = &mut setup.renderer.camera;
    let mut map = DepthMap::spanning(camera.far, 80 * SLOTS);
    map.offset = SLOTS as i32 / 2 - 30 * SLOTS as i32;
    camera.depth = Some(map);
}

/// The centre and the longest side, in inches, of the model's first frame.
pub(crate) fn extent(model: &Model) -> (Vec3, Fixed) {
    let (mut least, mut greatest) = ([i32::MAX; 3], [i32::MIN; 3]);
    for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
        let bone = model.frame(0).bone(range.bone, false, 0);
        for vertex in range.first..range.first + range.count {
            for (axis, at) in bone.apply(model.vertex(vertex)).into_iter().enumerate() {
                (least[axis], greatest[axis]) = (least[axis].min(at), greatest[axis].max(at));
            }
        }
    }
    let inches = |stored: i32| {
        Fixed::from_bits((((stored as i64) << 24) >> (12 + model.unit_shift())) as i32)
    };
    let middle = |axis: usize| inches(least[axis] + greatest[axis]) / 2;
    let size = (0..3)
        .map(|axis| greatest[axis] - least[axis])
        .max()
        .unwrap_or(0);
    (Vec3::new(middle(0), middle(1), -middle(2)), inches(size))
}

impl Scene {
    /// Draws it. `None` if the runtime refuses to.
    pub fn draw(&self, model: &Model, path: Path, memory: &mut Memory) -> Option<Outcome> {
        self.draw_framing(model, extent(model), path, memory)
    }

    /// Draws it with the camera set for a model of this centre and size.
    pub(crate) fn draw_framing(
        &self,
        model: &Model,
        (centre, size): (Vec3, Fixed),
        path: Path,
        memory: &mut Memory,
    ) -> Option<Outcome> {
        let mut setup = Setup {
            model,
            renderer: Renderer::new(Camera::new(Projection::new(320, 240))),
            instance: Instance::new(model.textures_at(VramPoint::new(320, 0)).ok()?),
            player: Player::new(ClipId(0)),
            distance: Fixed::ONE * 3 / 2,
            spare_words: None,
            forward_table: false,
            call: Call::Draw,
            acts: false,
        };
        setup.renderer.camera.near = size / 32;
        setup.renderer.camera.far = size * 4;
        setup.renderer.lend_scratchpad = matches!(path, Path::Kernel | Path::Twin);
        self.1(&mut setup);

        let mut outcome = Outcome::default();
        for side in 0..SIDES {
            let facing =
                Rotation::yaw(Angle(side * 21_000 + 3000)) * Rotation::pitch(Angle(side * 2500));
            let eye = setup.instance.placement.position + centre
                - facing * (Vec3::X * (size * setup.distance));
            setup.renderer.camera.place(eye, facing);
            setup.player.advance(model, Micros::from_millis(170));
            let words = match setup.spare_words {
                None => PACKET_WORDS,
                Some(spare) => {
                    2 * SLOTS + spare + model.packet_bytes(&setup.instance).workspace / 4
                }
            };
            let words = words.min(PACKET_WORDS);
            let (drawn, overran) = memory.guarded(words, |memory| {
                setup.draw(path, words, memory, &mut outcome)
            });
            outcome.overruns += u32::from(overran);
            drawn?;
        }
        Some(outcome)
    }
}

impl Setup<'_> {
    fn draw(
        &self,
        path: Path,
        words: usize,
        memory: &mut Memory,
        outcome: &mut Outcome,
    ) -> Option<()> {
        let Memory {
            table,
            packets,
            scratch,
            ..
        } = memory;
        let posture = match self.acts {
            true => acting::posture(self.model, &self.player, scratch)?,
            false => self.player.posture(self.model, scratch).ok()?,
        };
        let mut packets = &mut packets[..words];
        if path == Path::KernelUncached && cfg!(target_arch = "mips") {
            let uncached = packets
                .as_mut_ptr()
                .map_addr(|address| address | 0xA000_0000);
            // SAFETY: on the console this is the same memory, which has no data cache.
            packets = unsafe { core::slice::from_raw_parts_mut(uncached, words) };
        }
        let mut target = Target::cleared(table, packets);
        if self.forward_table {
            // A cleared table's first entry ends the list, and its second is the address of the first.
            let [end, first, ..] = *table;
            table
                .iter_mut()
                .zip(1..)
                .for_each(|(entry, next)| *entry = first + 4 * next);
            table[SLOTS - 1] = end;
            target = Target::forward(table, packets);
        }
        // A no-op in each slot shows which slot every face went to.
        for slot in 0..SLOTS {
            target.push(slot, &[slot as u32]).ok()?;
        }
        let draw = if path == Path::Twin {
            Renderer::draw_portably
        } else {
            Renderer::draw
        };
        let (renderer, model, instance) = (&self.renderer, self.model, &self.instance);
        let reach = renderer.camera.far / 8;
        let stats = match self.call {
            Call::Draw => draw(renderer, model, &posture, instance, &mut target),
            Call::Scenery => {
                let mut scenery = Scenery::DEFAULT;
                let lights = [PointLight::new(
                    Vec3::Y * reach,
                    reach,
                    Rgb::new(200, 90, 0),
                )];
                (scenery.max_warp, scenery.point_lights) = (1, &lights);
                renderer.draw_scenery(model, &posture, instance, &scenery, &mut target)
            }
            Call::Shadows => {
                let mut ground = Ground::at(-Vec3::Y * (reach / 8));
                ground.normal = Vec3::from_ints(1, 6, 1).normalized();
                renderer
                    .draw_blob_shadow(&ground, reach / 2, &mut target)
                    .ok()?;
                renderer.draw_shadow(model, &posture, instance, &ground, &mut target)
            }
            Call::ViewModel => renderer.draw_view_model(model, &posture, instance, &mut target),
        };
        let stats = stats.ok()?;
        for packet in target.packets() {
            outcome
                .digest
                .add(packet.iter().copied().chain([packet.len() as u32]));
        }
        outcome.drawn += stats.drawn;
        outcome.dropped += stats.dropped;
        outcome.clipped += u32::from(stats.visibility == Visibility::Clipped);
        Some(())
    }
}
