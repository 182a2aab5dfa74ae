//! Calls every function of the runtime on a model, with extreme arguments among others.

use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Rotation, Unit, Vec3};
use hmd8::{
    Camera, ClipId, DepthMap, Figure, Fog, IkPose, Instance, Micros, Mixer, Model, MorphWeight,
    Phase, Play, Player, Posture, Projection, Ray, RenderFacePayload, Renderer, Shading, Sorting,
    Target, Textures, VramPoint,
};
use hmd8_samples::damage::Random;

/// One model in front of a camera.
struct Shot<'a> {
    renderer: Renderer,
    instance: Instance<'a>,
    player: Player,
}

impl<'a> Shot<'a> {
    fn new(model: Model<'a>) -> Self {
        let mut camera = Camera::new(Projection::new(320, 240));
        camera.look_at(Vec3::from_ints(90, 45, 25), Vec3::from_ints(0, 30, 0));
        camera.far = Fixed::const_from_int(256);
        let textures = model.textures_at(VramPoint::new(320, 0));
        Self {
            renderer: Renderer::new(camera),
            instance: Instance::new(textures.unwrap_or(Textures::NONE)),
            player: Player::new(ClipId(0)),
        }
    }
}

fn wild_vector(random: &mut Random) -> Vec3 {
    let [x, y, z] = [0; 3].map(|_| Fixed::from_bits(random.wild()));
    Vec3::new(x, y, z)
}

fn wild_rotation(random: &mut Random) -> Rotation {
    match random.below(3) {
        0 => Rotation::from_q12([[0; 3]; 3].map(|row| row.map(|_| (random.wild() >> 16) as i16))),
        1 => Rotation::facing(wild_vector(random), wild_vector(random)),
        _ => Rotation::yaw(Angle(random.bits() as u16)),
    }
}

/// Makes one setting wild.
fn upset(shot: &mut Shot, random: &mut Random) {
    let (camera, placement) = (&mut shot.renderer.camera, &mut shot.instance.placement);
    let [a, b] = [random.wild(), random.wild()];
    let [first, second] = [a, b].map(Fixed::from_bits);
    match random.below(13) {
        0 => placement.position = wild_vector(random),
        1 => placement.rotation = wild_rotation(random),
        2 => placement.scale = first,
        3 => camera.look_at(wild_vector(random), wild_vector(random)),
        4 => camera.rotation = wild_rotation(random),
        5 => (camera.near, camera.far) = (first, second),
        6 => {
            (camera.projection.focal_length, camera.projection.stretch) =
                (a as u16, Unit::from_bits(b as i16))
        }
        7 => {
            (camera.projection.size, camera.projection.centre) =
                ((a as u16, b as u16), (b as i16, a as i16))
        }
        8 => camera.depth = Some(DepthMap::new(fixed::types::U16F16::from_bits(a as u32), b)),
        9 => shot.renderer.fog = Some(Fog::new(first, second, hmd8::Rgb::grey(255))),
        10 => {
            (
                shot.instance.depth_bias,
                shot.instance.skin,
                shot.instance.sorting,
            ) = (a as i16, b as u8, Sorting::Whole)
        }
        11 => shot.instance.tint = hmd8::Rgb::grey(255),
        _ => {
            (shot.player.speed, shot.player.turn) =
                (first, Some((random.below(9).into(), wild_rotation(random))))
        }
    }
}

fn bend_limbs<'a>(mut pose: IkPose<'a>, random: &mut Random) -> Posture<'a> {
    for chain in [0; 3].map(|_| random.below(5).into()) {
        let from = random.pick(&[Vec3::ZERO, pose.end(chain).unwrap_or_default()]);
        _ = pose.reach(chain, from + wild_vector(random));
        _ = pose.turn_end(chain, wild_rotation(random));
    }
    pose.posture()
}

fn wild_mixer(model: &Model, player: Player, random: &mut Random) -> Mixer {
    let mut mixer = Mixer::new(player.clip());
    let clips = [0; 3].map(|_| ClipId::from(random.below(model.clip_count() + 1)));
    let [weight, added] = [0; 2].map(|_| Unit::from_bits(random.wild() as i16));
    (mixer.player, mixer.added_weight) = (player, added);
    for _ in 0..random.below(5) {
        mixer.set_parameter(random.below(4).into(), Fixed::from_bits(random.wild()));
    }
    mixer.blend(player.clip(), clips[0], weight);
    if random.below(2) == 0 {
        mixer.add_relative_to(clips[1], clips[2]);
    }
    let elapsed = [random.wild() as u32, 50_000];
    mixer
        .advance(model, Micros(random.pick(&elapsed)))
        .root_motion();
    mixer
}

/// Calls everything. Returns how many triangles were drawn.
pub fn exercise(model: Model, random: &mut Random, upsets: usize) -> u32 {
    let finest = model;
    let model = finest.lod(random.below(finest.lod_count() + 1));
    let mut scratch = [Affine::IDENTITY; 64];
    let [index, a, b] = [0; 3].map(|_| random.wild() as u32);
    let index = index as usize;
    _ = (
        model.vertex(index),
        model.triangle(index),
        model.bone_range(index),
        model.hitbox(index),
        model.clip_end_pose(index),
    );
    _ = (
        model.clip_frame(index, a as usize),
        model.one_shot_clip_phase(index, a, b),
        model.body_variant_count(),
        model.find_bone("x"),
    );
    let (from, to, k) = model.looped_clip_phase(index, a, b);
    model
        .pose(from, to, k, a as u8, &mut scratch)
        .bone(index, true, b as u8);
    model
        .pose(index, a as usize, b, 255, &mut scratch)
        .bone(index, true, 255);
    model.posture_at(random.below(4), Phase(a as u16), 0, &mut scratch);
    _ = model.fill_render_faces_split_raw(
        1,
        &mut [0; 99],
        &mut [RenderFacePayload::ZERO; 99],
        &mut [0; 9],
    );
    _ = model.upload_textures(VramPoint::new(a as u16 & !15, b as u16), |_, _| ());
    model
        .body_groups()
        .for_each(|group| _ = (group.name(), group.option_name(1)));

    let mut shot = Shot::new(model);
    (0..upsets).for_each(|_| upset(&mut shot, random));
    shot.instance.body = Some(model.body_variant(random.below(3)));
    shot.instance.shading = random.pick(&[Shading::Unlit, Shading::Flat, Shading::Gouraud]);
    shot.player.mouth = a as u8;
    shot.player.play(
        Play::new(random.below(3).into())
            .looped()
            .fading(Micros(b & 0xF_FFFF)),
    );
    if random.below(4) == 0 {
        shot.player.play_layer(
            random.below(3).into(),
            Play::new(0.into()).fading(Micros(a)),
        );
    }
    let step = shot.player.advance(&model, Micros(random.wild() as u32));
    step.root_motion();
    step.events()
        .take(9)
        .for_each(|event| _ = model.event_options(event));
    let morphs = [0; 2].map(|_| {
        MorphWeight::new(
            random.below(4).into(),
            Unit::from_bits(random.wild() as i16),
        )
    });
    let posture = match random.below(4) {
        1 => wild_mixer(&model, shot.player, random).posture(&model, &mut scratch),
        0 => (shot
            .player
            .ik_pose(&model, shot.instance.placement, &mut scratch))
        .map(|pose| bend_limbs(pose, random)),
        _ => shot.player.posture(&model, &mut scratch),
    };
    let Ok(posture) = posture.map(|posture| posture.with_morphs(&morphs[..a as usize % 3])) else {
        return 0;
    };
    let (clock, bindings) = (Micros(random.wild() as u32), &mut [Default::default(); 8]);
    model.moved_textures(
        &shot.instance,
        &shot.player,
        clock,
        wild_vector(random),
        bindings,
    );
    model.lighting_at(shot.instance.placement, wild_vector(random));
    _ = (model.vertex_colours(), model.ik_chain(index.into()));

    let Shot {
        renderer, instance, ..
    } = shot;
    let figure = Figure::new(&model, &posture, instance.placement);
    figure.raycast(&Ray::new(
        wild_vector(random),
        wild_vector(random),
        Fixed::from_bits(a as i32),
    ));
    figure.attachment(0.into());
    _ = (
        renderer.camera.to_screen(wild_vector(random)),
        renderer.camera.slot(wild_vector(random), index),
        model.packet_bytes(&instance),
        renderer.choose_lod(&finest, &instance.placement, index),
        finest.lod_error(index),
        figure.bone(usize::from(a as u8).into()),
    );
    let (mut table, mut packets) = (
        vec![0; random.below(300)],
        vec![random.bits(); random.below(12_000)],
    );
    let mut target = Target::cleared(&mut table, &mut packets);
    renderer
        .draw(&model, &posture, &instance, &mut target)
        .map_or(0, |stats| stats.drawn)
}
