//! Levels of detail, shared clips and cycles, in a manifest.

use hmd8::math::Placement;
use hmd8::{Figure, Textures};
use hmd8_samples::fox::cub::LEG_SHARE;

use super::*;
use crate::CookErrorKind;

const SMALL: &str = "bodies = 'default', skins = 0, max-vram = 2048, max-vertices = 120, \
    keep-bone = ['thigh_l', 'shin_l']";

/// Calls `look` with one level of a game in a pool.
fn in_pool(cooked: &PoolOutput, level: &str, look: impl FnOnce(&Pool, hmd8::Level, &Vram)) {
    let (mut words, mut vram) = (vec![0_u32; cooked.report.budget / 4], Vram::new());
    let mut pool = Pool::new(words.as_mut_bytes()).unwrap();
    let level = pool.load(pack(cooked, level), |rect, pixels| {
        vram.upload(rect, pixels)
    });
    look(&pool, level.unwrap(), &vram);
}

#[test]
fn shared_clips_are_held_once_and_each_model_keeps_its_legs() {
    let game = Game::new();
    let manifest = |cub: &str| {
        format!(
            "models.fox = {{ source = 'models/hmd8/fox.mdl', {SMALL}, lod-count = 2 }}
            models.cub = {{ source = 'models/hmd8/cub.mdl', {SMALL} {cub} }}
            levels.den = {{ models = {{ fox = {{ clips = 'walk' }}, cub = {{ clips = 'walk' }} }}, next = 'yard' }}
            levels.yard = {{ models.cub = {{ clips = 'idle' }} }}"
        )
    };
    let sharing = manifest(", clips-of = 'fox', anim-error = 0.8, lod-count = 2");
    let shared = game.cook(&sharing).unwrap();
    audit(&shared);
    assert!(
        game.cook(&sharing).unwrap().packs == shared.packs,
        "from the cache"
    );
    let [fox, cub] = &shared.report.models[..] else {
        panic!("there are two models");
    };
    assert_eq!(cub.clips_of.as_deref(), Some("fox"));
    assert!(fox.anim_error <= 0.8 && cub.anim_error <= 0.8);

    in_pool(&shared, "den", |pool, level, vram| {
        let [fox, cub] = [0, 1].map(|id| pool.model(level, id.into()).unwrap());
        let walk = fox.find_clip("walk").unwrap();
        let walk_bytes = shared.report.models[0].clips[walk.index()].bytes;
        assert!(pool.used() < fox.resident_bytes() + cub.resident_bytes() - walk_bytes / 2);
        for (model, shin, hips) in [
            (fox, 8.0, 21.0),
            (cub, 8.0 * LEG_SHARE, 21.0 - 16.0 * (1.0 - LEG_SHARE)),
        ] {
            let mut scratch = [Affine::IDENTITY; 64];
            let posture = model
                .posture_at(walk, Phase(20_000), 0, &mut scratch)
                .unwrap();
            let figure = Figure::new(&model, &posture, Placement::IDENTITY);
            let at = |name| {
                figure
                    .bone(model.find_bone(name).unwrap())
                    .unwrap()
                    .position
            };
            let length: f32 = (at("shin_l") - at("thigh_l")).length().to_num();
            assert!((length - shin).abs() < 0.4, "{length}");
            assert!((at("pelvis").y.to_num::<f32>() - hips).abs() < 2.0);
            // The level holds the coarse mesh's textures too.
            let coarse = vram
                .picture(&model.lod(1), &Instance::new(Textures::POOLED), walk)
                .unwrap();
            assert!(coarse.len() > 30 && coarse.iter().all(|&(_, texel)| texel != Vram::UNTOUCHED));
        }
    });

    let apart = game.cook(manifest("")).unwrap();
    let advice = |cooked: &PoolOutput| {
        cooked
            .report
            .warnings
            .iter()
            .any(|line| line.contains("giving cub clips-of = \"fox\""))
    };
    assert!(advice(&apart) && !advice(&shared));
}

#[test]
fn clips_that_cannot_be_shared_say_why() {
    let game = Game::new();
    let refusal = |cub: &str, fox: &str| {
        let manifest = format!(
            "models.fox = {{ source = 'models/hmd8/fox.mdl' {fox} }}
            models.plant = {{ source = 'plant/plant.scn' }}
            models.cub = {{ source = 'models/hmd8/cub.mdl', {cub} }}
            levels.den.models.cub = {{}}"
        );
        game.cook(manifest).unwrap_err().to_string()
    };
    let cases = [
        ("clips-of = 'fx'", "", "fox"),
        ("clips-of = 'cub'", "", "circle"),
        ("clips-of = 'fox'", ", clips-of = 'cub'", "circle"),
        ("clips-of = 'fox'", ", anim = 'palette'", "stored as tracks"),
        ("clips-of = 'fox'", ", no-clips = true", "fox has no clips"),
        ("clips-of = 'plant'", "", "does not match"),
        (
            "clips-of = 'fox', loop = 'walk'",
            "",
            "that model instead: loop",
        ),
        (
            "clips-of = 'fox', clips = 'idle'",
            ", clips = 'walk'",
            "its own clips key leaves out \"idle\"",
        ),
        ("split = true", "", "split is for blobs"),
    ];
    for (cub, fox, expected) in cases {
        let message = refusal(cub, fox);
        assert!(
            message.contains("game.toml:") && message.contains(expected),
            "{message}"
        );
    }
}

#[test]
fn a_level_keeps_to_its_cycles() {
    let game = Game::new();
    let manifest = |cycles: usize| {
        format!(
            "models.fox = {{ source = 'models/hmd8/fox.mdl', {SMALL}, clips = 'walk', lod-count = 2 }}
            levels.den = {{ max-cycles = {cycles}, models.fox.count = [2, 5] }}"
        )
    };
    let free = game.cook(manifest(9_000_000)).unwrap().report;
    let most = free.levels[0].cycles * 4 / 5;
    let held = game.cook(manifest(most)).unwrap().report;
    let lods = &held.models[0].lods;
    assert_eq!(
        held.levels[0].cycles,
        2 * lods[0].cycles + 5 * lods[1].cycles
    );
    assert!((most * 4 / 5..=most).contains(&held.levels[0].cycles));
    assert!(held.models[0].vertices < free.models[0].vertices);

    let error = game.cook(manifest(20_000)).unwrap_err();
    assert_eq!(error.kind(), CookErrorKind::OverBudget);
    assert!(
        error.to_string().contains("over the max-cycles of 20000"),
        "{error}"
    );
}

#[test]
fn a_model_is_refined_only_as_far_as_can_be_seen() {
    let manifest = "models.speck = { source = 'models/hmd8/fox.mdl', bodies = 'default', skins = 0, clips = 'walk', scale = 0.03 }
        levels.den.models.speck = {}";
    let report = Game::new().cook(manifest).unwrap().report;
    let speck = &report.models[0];
    assert!((speck.size - 61.0 * 0.03).abs() < 0.05);
    // The source has 723 vertices, and half a pixel of 48 is just over 1%.
    assert!(
        speck.vertices < 500 && speck.error.p99 < 1.6 && speck.vram <= 12 * 1024,
        "{speck:?}"
    );
    assert!(
        report
            .warnings
            .iter()
            .any(|line| line.contains("speck (1.8 inches)"))
    );
}

#[test]
fn a_model_that_looks_wrong_is_told_what_took_its_vertices() {
    let game = Game::new();
    let warnings = |budget: usize, cycles: usize| {
        let manifest = format!(
            "budget = {budget}
            models.fox = {{ source = 'models/hmd8/fox.mdl', bodies = 'default', skins = 0, clips = 'walk', max-vram = 2048, min-vertices = 24 }}
            levels.den = {{ max-cycles = {cycles}, models.fox = {{}} }}"
        );
        game.cook(manifest).unwrap().report.warnings.join("\n")
    };
    let slow = warnings(200_000, 24_500);
    assert!(
        slow.contains("fox: the level den has no cycles for more"),
        "{slow}"
    );
    let full = warnings(5_000, 900_000);
    assert!(
        full.contains("fox: the pool has no room for more"),
        "{full}"
    );
    assert!(!full.contains("max-bytes"), "{full}");
}
