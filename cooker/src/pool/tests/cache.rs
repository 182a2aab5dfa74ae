//! The cache saves work, and changes nothing else.

use std::collections::BTreeMap;

use super::*;

const MANIFEST: &str = "budget = 9000
    models.fox = { source = 'models/hmd8/fox.mdl', max-vram = 2048, skins = 0 }
    models.plant.source = 'plant/plant.scn'
    levels.one = { models = { fox = { clips = 'walk' }, plant = {} } }";

#[test]
fn packs_are_the_same_from_a_cold_a_warm_and_a_damaged_cache() {
    let game = Game::new();
    let entries = || -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(game.path("cache"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    };
    let cold = game.cook(MANIFEST).unwrap().packs;
    let kept = entries();
    assert!(game.cook(MANIFEST).unwrap().packs == cold && entries() == kept);

    // What was learnt of another budget must not steer this one.
    game.cook(MANIFEST.replace("9000", "12000")).unwrap();
    assert!(game.cook(MANIFEST).unwrap().packs == cold);

    for (path, mut bytes) in entries() {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    assert!(one_thread.install(|| game.cook(MANIFEST)).unwrap().packs == cold);
}

#[test]
fn a_texture_that_goes_or_comes_back_is_noticed() {
    let game = Game::new();
    let manifest = "models.plant.source = 'plant/plant.scn'\nlevels.one.models.plant = {}";
    let painted = game.cook(manifest).unwrap();
    let is_image = |path: &&PathBuf| {
        path.extension()
            .is_some_and(|end| end != "scn" && end != "toml")
    };
    let texture = painted.files_read.iter().find(is_image).unwrap();
    fs::rename(texture, game.path("aside")).unwrap();
    let grey = game.cook(manifest).unwrap();
    assert!(
        grey.packs != painted.packs && grey.report.warnings[0].starts_with("plant: plain grey")
    );
    fs::rename(game.path("aside"), texture).unwrap();
    assert!(game.cook(manifest).unwrap().packs == painted.packs);
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let game = Game::new();
    fs::write(game.path("cache"), "a file").unwrap();
    let cooked = game.cook("models.plant.source = 'plant/plant.scn'\nlevels.one.models.plant = {}");
    assert!(
        cooked
            .unwrap()
            .report
            .warnings
            .last()
            .unwrap()
            .contains("cannot keep a cache")
    );
}

#[test]
fn an_entry_under_another_key_is_not_believed() {
    let game = Game::new();
    let cold = game.cook(MANIFEST).unwrap().packs;
    let paths = fs::read_dir(game.path("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = Vec::from_iter(paths.filter(|path| path.extension().is_some()));
    let entries = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    assert_eq!(entries.len(), 4, "two for each model");
    for shift in 1..entries.len() {
        for (path, entry) in paths.iter().zip(entries.iter().cycle().skip(shift)) {
            fs::write(path, entry).unwrap();
        }
        assert!(game.cook(MANIFEST).unwrap().packs == cold);
    }
}
