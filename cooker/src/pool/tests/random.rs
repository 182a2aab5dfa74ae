//! Generated campaigns, played through the runtime.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use hmd8::{Level, Textures};
use hmd8_samples::damage::Random;

use super::*;
use crate::import::{ImportOptions, import};

/// Four of the models in each level, with four of their clips, and 237 transitions to 103 levels.
/// Each model is a file and its further keys.
pub fn campaign(models: &[(PathBuf, &str)], levels: usize) -> String {
    let mut random = Random(103);
    let mut some = |count: usize, of: usize| {
        let mut drawn = BTreeSet::new();
        while drawn.len() < count.min(of) {
            drawn.insert(random.below(of));
        }
        drawn
    };
    let mut text = String::new();
    for (index, (path, keys)) in models.iter().enumerate() {
        _ = writeln!(
            text,
            "[models.{}]\nsource = '{}'\n{keys}",
            name(models, index),
            path.display()
        );
    }
    // A chain through them all, and then shortcuts.
    let mut steps: BTreeSet<_> = (1..levels).map(|level| (level - 1, level)).collect();
    while steps.len() < levels * 237 / 103 {
        let pair = Vec::from_iter(some(2, levels));
        steps.insert([(pair[0], pair[1]), (pair[1], pair[0])][steps.len() % 2]);
    }
    let clips: Vec<Vec<String>> = models.iter().map(|(path, _)| clip_names(path)).collect();
    for level in 0..levels {
        let next = steps
            .range((level, 0)..(level + 1, 0))
            .map(|(_, to)| format!("map{to}"));
        _ = writeln!(
            text,
            "[levels.map{level}]\nnext = {:?}",
            Vec::from_iter(next)
        );
        for model in some(4, models.len()) {
            let chosen = Vec::from_iter(
                some(4, clips[model].len())
                    .into_iter()
                    .map(|at| &clips[model][at]),
            );
            let keys = if chosen.is_empty() {
                String::new()
            } else {
                format!("clips = {chosen:?}")
            };
            _ = writeln!(text, "models.{} = {{ {keys} }}", name(models, model));
        }
    }
    text
}

fn name(models: &[(PathBuf, &str)], index: usize) -> String {
    format!("{}_{index}", models[index].0.file_stem().unwrap().display())
}

fn clip_names(path: &Path) -> Vec<String> {
    let options = ImportOptions {
        no_clips: true,
        ..ImportOptions::default()
    };
    let clips = import(path, &options).unwrap().details.clips;
    clips.into_iter().map(|clip| clip.name).collect()
}

/// Follows transitions at random, in sectors, and now and then meets a damaged pack or gives one up.
pub fn play(cooked: &PoolOutput, transitions: usize) {
    let report = &cooked.report;
    let mut words = vec![0_u32; report.budget / 4];
    let (mut pool, mut vram) = (Pool::new(words.as_mut_bytes()).unwrap(), Vram::new());
    let mut random = Random(237);
    let mut first_pictures = std::collections::HashMap::new();
    let mut look = |pool: &Pool, vram: &Vram, level: Level| {
        let pictures = pool.models(level).map(|(id, _)| {
            let model = pool.model(level, id).unwrap();
            let clip = (0..)
                .map(ClipId)
                .find(|&clip| model.clip(clip).is_some())
                .unwrap();
            vram.picture(&model, &Instance::new(Textures::POOLED), clip)
                .unwrap()
        });
        let (name, pictures) = (pool.level_name(level).unwrap(), Vec::from_iter(pictures));
        assert!(
            *first_pictures
                .entry(name.to_owned())
                .or_insert(pictures.clone())
                == pictures,
            "{name}"
        );
    };
    for pack in &cooked.packs {
        pool.clear();
        let level = pool.load(&pack.bytes, |r, p| vram.upload(r, p)).unwrap();
        look(&pool, &vram, level);
    }

    pool.clear();
    let mut here = &report.levels[0];
    let mut level = pool
        .load(pack(cooked, &here.name), |r, p| vram.upload(r, p))
        .unwrap();
    for round in 0..transitions {
        let ways = report
            .transitions
            .iter()
            .filter_map(|step| match &here.name {
                name if *name == step.from => Some((&step.to, step.bytes)),
                name if *name == step.to => Some((&step.from, step.bytes)),
                _ => None,
            });
        let (to, peak) = random.pick(&Vec::from_iter(ways));
        let bytes = pack(cooked, to);
        match random.below(16) {
            0 => {
                let mut damaged = bytes.to_vec();
                damaged[random.below(bytes.len())] ^= 1 << random.below(8);
                assert!(pool.load(&damaged, |r, p| vram.upload(r, p)).is_err());
            }
            1 => {
                let part = &bytes[..random.below(bytes.len())];
                assert_eq!(pool.feed(part, |r, p| vram.upload(r, p)), Ok(None));
                pool.cancel();
            }
            _ => {}
        }
        assert_eq!(pool.used(), here.bytes);

        let mut sectors = bytes.chunks(2048);
        let next = sectors.find_map(|sector| pool.feed(sector, |r, p| vram.upload(r, p)).unwrap());
        assert_eq!(pool.used(), peak);
        if round % 64 == 0 {
            look(&pool, &vram, level);
        }
        pool.release(std::mem::replace(&mut level, next.unwrap()));
        here = report
            .levels
            .iter()
            .find(|level| level.name == *to)
            .unwrap();
        assert_eq!(pool.used(), here.bytes);
        if round % 64 == 0 {
            look(&pool, &vram, level);
        }
    }
    pool.release(level);
    assert_eq!(pool.used(), 0);
}

#[test]
fn ten_thousand_transitions_lose_no_byte() {
    let game = Game::new();
    let (fox, plant) = (
        game.path("models/hmd8/fox.mdl"),
        game.path("plant/plant.scn"),
    );
    let mut models = vec![
        (fox.clone(), "skins = 0\nmax-vram = 2048"),
        (fox, "skins = 1\nmax-vram = 2048\nanim = 'palette'"),
    ];
    let sizes = [
        "scale = 0.7",
        "scale = 0.8",
        "scale = 0.9",
        "scale = 1.1",
        "scale = 1.2",
        "",
    ];
    models.extend(sizes.map(|keys| (plant.clone(), keys)));
    let cooked = game
        .cook(format!("budget = 40000\n{}", campaign(&models, 103)))
        .unwrap();
    assert_eq!(cooked.report.transitions.len(), 237);
    assert!(audit(&cooked) >= 36_000);
    play(&cooked, 10_000);
}

/// In an area that cannot hold every model at once, levels that are not neighbours share it.
#[test]
fn a_chain_of_levels_reuses_vram() {
    let game = Game::new();
    let mut manifest = "vram.area = [640, 0, 32, 256]\n".to_owned();
    for index in 0..6 {
        _ = writeln!(
            manifest,
            "models.m{index} = {{ source = 'models/hmd8/fox.mdl', skins = {}, max-vram = 4096, \
             max-vertices = {}, clips = 'idle' }}
            levels.l{index} = {{ models = {{ m{index} = {{}} }}, next = 'l{}' }}",
            index % 2,
            60 + index,
            (index + 1).min(5)
        );
    }
    let cooked = game.cook(manifest).unwrap();
    let vram: usize = cooked.report.levels.iter().map(|level| level.vram).sum();
    assert!(vram > 32 * 256 * 2, "{vram}");
    play(&cooked, 130);

    let mut words = vec![0_u32; 1 << 16];
    let mut pool = Pool::new(words.as_mut_bytes()).unwrap();
    let refusal = cooked
        .packs
        .iter()
        .find_map(|pack| pool.load(&pack.bytes, |_, _| {}).err());
    assert!(
        matches!(refusal, Some(PoolError::VramInUse(_))),
        "{refusal:?}"
    );
}
