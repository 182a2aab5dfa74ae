//! What the packs of a small campaign hold.

use hmd8::{Textures, VramPoint};
use hmd8_samples::campaign::MANIFEST;

use super::*;
use crate::{AnimKind, CookOptions};

#[test]
fn a_level_holds_only_its_own_clips_bodies_and_skins() {
    let cooked = Game::new().cook(MANIFEST).unwrap();
    assert!(audit(&cooked) * 100 >= cooked.report.budget * 97);
    let mut words = vec![0_u32; 1 << 16];
    let (mut pool, mut vram) = (Pool::new(words.as_mut_bytes()).unwrap(), Vram::new());
    let [meadow, den] = ["meadow", "den"].map(|level| {
        let loaded = pool.load(pack(&cooked, level), |rect, pixels| {
            vram.upload(rect, pixels)
        });
        loaded.unwrap()
    });
    let names = |level| Vec::from_iter(pool.models(level).map(|(id, name)| (id.0, name)));
    assert_eq!(names(meadow), [(0, "fox"), (2, "plant")]);
    assert_eq!(names(den), [(0, "fox"), (1, "cub")]);

    let foxes = [meadow, den].map(|level| pool.model(level, hmd8::ModelId(0)).unwrap());
    let vertices = |fox: &Model| Vec::from_iter((0..fox.vertex_count()).map(|at| fox.vertex(at)));
    assert_eq!(vertices(&foxes[0]), vertices(&foxes[1]));
    for (index, (fox, held)) in foxes
        .iter()
        .zip([[true, true, false], [false, true, true]])
        .enumerate()
    {
        let ids = ["idle", "walk", "attack"].map(|name| fox.find_clip(name).unwrap());
        assert_eq!(ids, [0, 1, 2].map(ClipId));
        assert_eq!(ids.map(|id| fox.clip(id).is_some()), held);
        let weapons = fox.body_groups().next().unwrap();
        for (body, skin) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut instance = Instance::new(Textures::POOLED);
            (instance.body, instance.skin) = (Some(fox.body_variant(body)), skin as u8);
            let expected = match (body == index, skin == index) {
                (true, true) => Ok(true),
                (true, false) => Err(DrawError::SkinNotInLevel),
                (false, _) => Err(DrawError::BodyNotInLevel),
            };
            assert_eq!(
                vram.picture(fox, &instance, ClipId(1))
                    .map(|c| c.len() > 500),
                expected
            );
            assert_eq!(
                (weapons.holds(body), fox.holds_skin(skin)),
                (body == index, skin == index)
            );
        }
    }
}

#[test]
fn each_thing_that_a_level_leaves_out_saves_its_bytes() {
    let cooked = Game::new().cook(
        "models.fox = { source = 'models/hmd8/fox.mdl', max-vram = 8192 }
        levels.full.models.fox = {}
        levels.clip.models.fox = { clips = 'idle' }
        levels.body.models.fox = { bodies = 'default' }
        levels.skin.models.fox = { skins = 1 }
        levels.none = { next = ['full', 'none'] }",
    );
    let cooked = cooked.unwrap();
    audit(&cooked);
    let [all, clip, body, skin, none] = &cooked.report.levels[..] else {
        panic!()
    };
    let clips = &cooked.report.models[0].clips;
    // A piece costs 28 bytes besides its own.
    assert_eq!(
        all.bytes - clip.bytes,
        clips[1].bytes + clips[2].bytes + 2 * 28
    );
    assert!(body.bytes + 500 < all.bytes);
    assert_eq!(skin.vram * 2, all.vram);
    assert_eq!((none.bytes, none.vram), (28, 0));
}

/// With room to spare, a pool's model is the one that `cook` makes.
#[test]
fn a_pooled_model_draws_and_samples_as_its_blob_does() {
    let game = Game::new();
    let cases = [
        ("models/hmd8/fox.mdl", AnimKind::Tracks, "tracks", "*"),
        ("models/hmd8/fox.mdl", AnimKind::Palette, "palette", "walk"),
        ("plant/plant.scn", AnimKind::Palette, "palette", "*"),
    ];
    for (source, kind, anim, clips) in cases {
        let mut options = CookOptions::default();
        (options.fit.anim, options.fit.anim_error) = (Some(kind), Some(0.25));
        (options.fit.max_vram, options.fit.max_bytes) = (Some(16_384), 2_000_000);
        options.import.clips = vec![clips.into()];
        let blob = crate::cook(game.path(source), &options).unwrap().bytes;
        let cooked = game.cook(format!(
            "budget = 2000000
            models.it = {{ source = '{source}', anim = '{anim}', anim-error = 0.25, max-vram = 16384 }}
            levels.only.models.it.clips = '{clips}'"
        ));

        let (mut blob_vram, mut pool_vram) = (Vram::new(), Vram::new());
        let whole = Model::from_bytes(&blob).unwrap();
        let textures =
            whole.upload_textures(VramPoint::new(512, 256), |r, p| blob_vram.upload(r, p));
        let mut words = vec![0_u32; 500_000];
        let mut pool = Pool::new(words.as_mut_bytes()).unwrap();
        let level = pool.load(&cooked.unwrap().packs[0].bytes, |r, p| {
            pool_vram.upload(r, p)
        });
        let pooled = pool.model(level.unwrap(), hmd8::ModelId(0)).unwrap();

        assert_eq!(pooled.clip_count(), whole.clip_count());
        for clip in (0..whole.clip_count()).map(ClipId::from) {
            let seen = [
                (&whole, &blob_vram, textures.unwrap()),
                (&pooled, &pool_vram, Textures::POOLED),
            ];
            let [expected, got] = seen.map(|(model, vram, textures)| {
                let mut instance = Instance::new(textures);
                (instance.body, instance.skin) =
                    (Some(model.body_variant(clip.index())), clip.0 as u8);
                let timing = model.clip(clip).unwrap();
                let events = timing
                    .events()
                    .map(|event| (event, model.event_name(event.id)));
                // The original engine's way to a pose.
                let (a, b, k) = model.looped_clip_phase(clip, 100, 37);
                let mut scratch = [Affine::IDENTITY; 64];
                let bone = model.pose(a, b, k, 0, &mut scratch).bone(3_usize, false, 0);
                let picture = vram.picture(model, &instance, clip).unwrap();
                (picture, timing.duration(), Vec::from_iter(events), bone)
            });
            assert!(
                !expected.0.is_empty() && got == expected,
                "{source} as {anim}, {clip:?}"
            );
        }
    }
}

#[test]
fn textures_shrink_to_the_area_and_keep_off_the_frame_buffers() {
    let game = Game::new();
    let with_vram = |area: &str| {
        game.cook(format!("{MANIFEST}\n[vram]\narea = {area}\nframe-buffers = [[0, 0, 320, 240], [320, 0, 320, 240]]"))
    };
    let cooked = with_vram("{ x = 600, y = 200, width = 100, height = 120 }").unwrap();
    audit(&cooked);
    let mut words = vec![0_u32; 1 << 16];
    let (mut pool, mut vram) = (Pool::new(words.as_mut_bytes()).unwrap(), Vram::new());
    for pack in &cooked.packs {
        pool.clear();
        _ = pool
            .load(&pack.bytes, |rect, pixels| vram.upload(rect, pixels))
            .unwrap();
    }
    let written = (0..1024 * 512).filter(|&at| vram.0[at] != Vram::UNTOUCHED);
    let written: Vec<_> = written.map(|at| (at % 1024, at / 1024)).collect();
    let is_allowed = |(x, y): &(usize, usize)| {
        (600..700).contains(x) && (200..320).contains(y) && (*x >= 640 || *y >= 240)
    };
    assert!(written.iter().all(is_allowed));
    assert!(
        written.len() * 3 > 100 * 120 - 40 * 40,
        "only {} pixels are used",
        written.len()
    );

    let error = with_vram("[0, 0, 644, 100]").unwrap_err();
    assert_eq!(error.kind(), crate::CookErrorKind::OverBudget);
    assert!(
        error.to_string().contains("the VRAM area has 800 bytes"),
        "{error}"
    );
}

#[test]
fn a_body_that_no_level_lists_is_refused_and_is_not_the_default() {
    let cooked = Game::new().cook(
        "models.fox = { source = 'models/hmd8/fox.mdl', max-vram = 2048, skins = 0, clips = 'idle' }
        levels.only.models.fox.bodies = 'weapon=1'",
    );
    let mut words = vec![0_u32; 1 << 16];
    let (mut pool, vram) = (Pool::new(words.as_mut_bytes()).unwrap(), Vram::new());
    let level = pool
        .load(&cooked.unwrap().packs[0].bytes, |_, _| {})
        .unwrap();
    let fox = pool.model(level, hmd8::ModelId(0)).unwrap();
    let weapons = fox.body_groups().next().unwrap();
    assert_eq!([0, 1].map(|option| weapons.holds(option)), [false, true]);

    let mut instance = Instance::new(Textures::POOLED);
    let default = vram.picture(&fox, &instance, ClipId(0)).unwrap();
    let [sword, mallet] = [0, 1].map(|option| {
        instance.body = weapons.choose(fox.body_variant(0), option);
        vram.picture(&fox, &instance, ClipId(0))
    });
    assert!(sword == Err(DrawError::BodyNotInLevel) && mallet == Ok(default));
}
