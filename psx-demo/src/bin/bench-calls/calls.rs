//! The calls that are timed, and their arguments.

use core::hint::black_box;

use console::frames::{Frames, upload};
use console::take_static;
use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{
    Affine, Aligned, BoneId, Camera, ClipId, Figure, Fog, Ground, Instance, Micros, Model, Play,
    Player, PointLight, Pool, Posture, Projection, Ray, Renderer, Rgb, Scenery, Target, Textures,
};
use psx_demo::models::{PACKS, POOL_BYTES};
use psx_demo::profile;

use crate::timing::{cold, evict_instructions, report};

pub fn placed(angle: Angle) -> Placement {
    let mut placement = Placement::at(Vec3::from_ints(200, -20, 13));
    placement.rotation = Rotation::yaw(angle);
    black_box(placement)
}

pub fn renderer() -> Renderer {
    let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
    renderer
        .camera
        .look_at(Vec3::from_ints(-3, 40, 5), Vec3::from_ints(200, 0, 0));
    renderer.lend_scratchpad = true;
    black_box(renderer)
}

pub fn maths() {
    let point = |angle| placed(angle).apply(Vec3::from_ints(31, 17, -9));
    let mut camera = renderer().camera;
    report("to_screen", &mut |angle| {
        let point = point(angle);
        cold(|| black_box(&camera).to_screen(*black_box(&point)))
    });
    report("placement_apply", &mut |angle| {
        let (placement, point) = (placed(angle), point(angle));
        cold(|| black_box(&placement).apply(*black_box(&point)))
    });
    report("look_at", &mut |angle| {
        let (eye, target) = (point(angle), point(-angle + Angle::HALF));
        cold(|| black_box(&mut camera).look_at(*black_box(&eye), *black_box(&target)))
    });
    report("rotation_facing", &mut |angle| {
        let forward = point(angle);
        cold(|| Rotation::facing(*black_box(&forward), Vec3::Y))
    });
    report("rotation_yaw", &mut |angle| {
        cold(|| Rotation::yaw(black_box(angle)))
    });
    report("placement_product", &mut |angle| {
        let (a, b) = (placed(angle), placed(-angle));
        cold(|| *black_box(&a) * *black_box(&b))
    });
    report("with_point_light", &mut |angle| {
        let light = PointLight::new(point(angle), Fixed::const_from_int(120), Rgb::NEUTRAL);
        let (lighting, centre) = (renderer().lighting, point(-angle));
        cold(|| black_box(&lighting).with_point_light(black_box(&light), *black_box(&centre)))
    });
    report("rotation_product", &mut |angle| {
        let (a, b) = (placed(angle).rotation, Rotation::pitch(angle));
        cold(|| *black_box(&a) * *black_box(&b))
    });
}

/// `model` has 37 bones, 39 hitboxes and three clips. `kind` says how they are stored.
pub fn character(kind: &str, model: &Model, scratch: &mut [Affine]) {
    let report = |name: &str, sample: &mut dyn FnMut(Angle) -> u32| {
        console::print!("{kind}.");
        report(name, sample);
    };
    let playing = |angle: Angle| {
        let mut player = Player::new(ClipId(0));
        player.advance(model, Micros(15 * u32::from(angle.0)));
        player
    };
    report("advance", &mut |angle| {
        let mut player = playing(angle);
        cold(|| black_box(&mut player).advance(black_box(model), Micros::NTSC_FRAME))
    });
    let fade = |clip| Play::new(ClipId(clip)).fading(Micros::from_millis(400));
    let mixes = ["posture", "posture_fading", "posture_fading_with_layer"];
    for (mix, name) in mixes
        .into_iter()
        .enumerate()
        .take(if model.has_tracks() { 3 } else { 2 })
    {
        report(name, &mut |angle| {
            let mut player = playing(angle);
            if mix > 0 {
                player.play(fade(1));
            }
            if mix > 1 {
                player.play_layer(BoneId(0), fade(2));
            }
            player.advance(model, Micros::from_millis(150));
            cold(|| black_box(&player).posture(model, scratch).is_ok())
        });
    }
    let renderer = renderer();
    report("may_see", &mut |angle| {
        let placement = placed(angle);
        cold(|| black_box(&renderer).may_see(black_box(model), black_box(&placement)))
    });

    let mut ask = |name, question: &dyn Fn(&Figure, Vec3) -> u32| {
        report(name, &mut |angle| {
            let posture = playing(angle).posture(model, scratch).unwrap();
            let (figure, hub) = (
                Figure::new(model, &posture, placed(angle)),
                Vec3::from_ints(0, 36, 0),
            );
            question(black_box(&figure), placed(angle).apply(hub))
        });
    };
    let cast = |figure: &Figure, at: Vec3, hits: bool| {
        let ray = black_box(Ray::new(Vec3::ZERO, at, Fixed::const_from_int(1000)));
        assert_eq!(figure.raycast(&ray).is_some(), hits);
        cold(|| figure.raycast(black_box(&ray)))
    };
    ask("figure_bone", &|figure, _| {
        cold(|| figure.bone(black_box(BoneId(20))))
    });
    ask("raycast_miss", &|figure, hub| {
        cast(figure, hub + Vec3::from_ints(0, 0, 120), false)
    });
    ask("raycast_hit", &|figure, hub| cast(figure, hub, true));
    let touch = |figure: &Figure, at: Vec3, hits: bool| {
        let radius = Fixed::const_from_int(8);
        assert_eq!(figure.overlap_sphere(at, radius).is_some(), hits);
        cold(|| figure.overlap_sphere(*black_box(&at), black_box(radius)))
    };
    ask("sphere_miss", &|figure, hub| {
        touch(figure, hub + Vec3::from_ints(0, 0, 120), false)
    });
    ask("sphere_hit", &|figure, hub| touch(figure, hub, true));
}

/// Looking up and drawing the models of the benchmark's game.
pub fn pooled(frames: &mut Frames, scratch: &mut [Affine]) {
    let buffer = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let mut pool = Pool::new(&mut buffer.0).unwrap();
    let level = pool.load(PACKS[0].bytes, upload).unwrap();
    let id = |name| pool.find_model(level, name).unwrap();
    let enemy = id("enemy");
    report("pool_model", &mut |_| {
        cold(|| black_box(&pool).model(level, black_box(enemy)))
    });

    type Call<'a> = &'a dyn Fn(&Renderer, &Model, &Posture, &Instance, &mut Target);
    let mut time = |name, model, place: &dyn Fn(&mut Renderer, Angle) -> Placement, call: Call| {
        let model = pool.model(level, id(model)).unwrap();
        let posture = Player::new(ClipId(0)).posture(&model, scratch).unwrap();
        let (mut renderer, mut instance) = (renderer(), Instance::new(Textures::POOLED));
        report(name, &mut |angle| {
            instance.placement = place(&mut renderer, angle);
            let target = &mut frames.begin();
            cold(|| call(&renderer, &model, &posture, black_box(&instance), target))
        });
        for _ in profile::rounds(20) {
            let target = &mut frames.begin();
            evict_instructions();
            profile::during(|| call(&renderer, &model, &posture, black_box(&instance), target));
        }
        profile::report(name);
    };
    let draw: Call = &|renderer, model, posture, instance, target| {
        _ = black_box(&renderer.draw(model, posture, instance, target));
    };
    let ahead = &|_: &mut Renderer, angle| placed(angle);
    time("draw_prop", "barrel", ahead, draw);
    let behind = &|_: &mut Renderer, _| Placement::at(Vec3::from_ints(-200, 0, 0));
    time("draw_out_of_view", "barrel", behind, draw);
    let held = |back: i32| {
        move |renderer: &mut Renderer, _| {
            let eye = Vec3::from_ints(-back, 0, 0);
            renderer.camera.place(eye, Rotation::IDENTITY);
            Placement::IDENTITY
        }
    };
    time("draw_view_model", "shotgun", &held(0), draw);
    time("draw_view_model_unclipped", "shotgun", &held(60), draw);
    time(
        "view_model_call",
        "shotgun",
        &held(0),
        &|renderer, model, posture, instance, target| {
            _ = black_box(&renderer.draw_view_model(model, posture, instance, target));
        },
    );

    time(
        "blob_shadow",
        "barrel",
        ahead,
        &|renderer, _, _, instance, target| {
            let (ground, radius) = (
                Ground::at(instance.placement.position),
                Fixed::const_from_int(12),
            );
            _ = black_box(renderer.draw_blob_shadow(&ground, black_box(radius), target));
        },
    );
    time("draw_enemy", "enemy", ahead, draw);
    time(
        "own_shadow",
        "enemy",
        ahead,
        &|renderer, model, posture, instance, target| {
            let ground = &Ground::at(instance.placement.position);
            _ = black_box(&renderer.draw_shadow(model, posture, instance, ground, target));
        },
    );

    let turned = &|_: &mut Renderer, angle| Placement {
        position: Vec3::ZERO,
        ..placed(angle)
    };
    time("draw_yard", "yard", turned, draw);
    time(
        "scenery",
        "yard",
        turned,
        &|renderer, model, posture, instance, target| {
            _ = black_box(&renderer.draw_scenery(
                model,
                posture,
                instance,
                &Scenery::DEFAULT,
                target,
            ));
        },
    );
    time(
        "scenery_fogged_and_lit",
        "yard",
        turned,
        &|renderer, model, posture, instance, target| {
            let (mut renderer, mut scenery) = (*renderer, Scenery::DEFAULT);
            let [near, far] = [120, 500].map(Fixed::const_from_int);
            let lights = [PointLight::new(
                Vec3::from_ints(90, 30, 0),
                near,
                Rgb::NEUTRAL,
            )];
            (renderer.fog, scenery.point_lights) = (Some(Fog::new(near, far, Rgb::BLACK)), &lights);
            _ = black_box(&renderer.draw_scenery(model, posture, instance, &scenery, target));
        },
    );

    let used = pool.used();
    let mut full = Pool::new(&mut buffer.0[..used]).unwrap();
    let level = full.load(PACKS[0].bytes, upload).unwrap();
    report("pool_model_when_full", &mut |_| {
        cold(|| black_box(&full).model(level, black_box(enemy)))
    });
}
