//! Real models. `HMD8_CORPUS` and `HMD8_CORPUS_EXTRA` name folders of them.

use std::path::{Path, PathBuf};

use super::*;
use crate::fit::AnimKind;
use crate::import::tests::corpus;
use crate::import::{ImportErrorKind, ImportOptions, import};

/// Every model in the folders that has something to draw, with its path.
pub fn models() -> impl Iterator<Item = (PathBuf, Scene)> {
    fn walk(path: &Path) -> Vec<PathBuf> {
        let Ok(entries) = std::fs::read_dir(path) else {
            return vec![path.to_owned()];
        };
        let mut paths: Vec<_> = entries
            .flat_map(|entry| walk(&entry.unwrap().path()))
            .collect();
        paths.sort();
        paths
    }
    let files = ["HMD8_CORPUS", "HMD8_CORPUS_EXTRA"]
        .into_iter()
        .filter_map(corpus)
        .flat_map(|folder| walk(&folder));
    let is_model = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| ["mdl", "glb", "scn"].iter().any(|known| end == *known))
    };
    files
        .filter(is_model)
        .filter_map(|path| match import(&path, &ImportOptions::default()) {
            Ok(imported) => Some((path, imported.scene)),
            Err(error)
                if matches!(
                    error.kind(),
                    ImportErrorKind::Empty | ImportErrorKind::Unsupported
                ) =>
            {
                None
            }
            Err(error) => panic!("{error}"),
        })
}

fn dclass() -> Option<Scene> {
    let path = corpus("HMD8_CORPUS")?.join("source/dclass_v48/models/cpthazama/scp/dclass.mdl");
    Some(import(&path, &ImportOptions::default()).unwrap().scene)
}

#[test]
fn a_real_character_is_within_one_percent_of_its_source() {
    let Some(scene) = dclass() else { return };
    let cooked = cook(&scene, |_| {});
    // The height of its bind pose, by an independent reader.
    assert!((cooked.report.size - 71.4).abs() < 0.01);
    let moments: Vec<_> = (0..scene.clips.len())
        .flat_map(|clip| [(clip, 0.23), (clip, 0.71)])
        .collect();
    let distances = distances(&scene, &cooked, &moments);
    let p99 = distances[distances.len() * 99 / 100] / 71.4 * 100.0;
    assert!(p99 < 1.0, "{p99}");
    assert!(
        (0.5..2.0).contains(&(cooked.report.error.p99 / p99)),
        "{p99} is not what was reported"
    );
}

#[test]
fn a_real_character_keeps_half_a_percent_as_palettes_and_as_tracks() {
    let Some(scene) = dclass() else { return };
    for kind in [AnimKind::Palette, AnimKind::Tracks] {
        let cooked = cook(&scene, |o| {
            (o.anim, o.anim_error, o.no_helper_bones) = (Some(kind), Some(0.5), true)
        });
        assert_eq!(cooked.model().has_tracks(), kind == AnimKind::Tracks);
        let error = animation_error(&scene, &cooked);
        assert!(error <= 0.5, "{kind:?}: {error}");
    }
}

#[test]
fn thickening_raises_no_lump_on_a_real_character() {
    let Some(folder) = corpus("HMD8_CORPUS") else {
        return;
    };
    let path = folder.join("source/scp096_v48/models/cpthazama/scp/096.mdl");
    let options = ImportOptions {
        clips: vec!["idle".into(), "runA".into()],
        ..ImportOptions::default()
    };
    let scene = import(&path, &options).unwrap().scene;
    let cooked = cook(&scene, |o| o.max_vertices = 450);
    // With no thickening at all it is 0.55.
    assert!(cooked.report.error.p99 < 0.9, "{}", cooked.report);
}

#[test]
fn every_real_model_cooks_with_no_options() {
    for (path, scene) in models() {
        let report = try_cook(&scene, &FitOptions::default())
            .unwrap_or_else(|e| panic!("{}: {e}", path.display()))
            .report;
        let is_within = report.vertices <= 1024
            && report.bytes.resident <= 223_744
            && report.bytes.vram <= 32_768 * (1 + scene.skins.len());
        assert!(
            is_within && report.error.mean < 0.5,
            "{}:\n{report}",
            path.display()
        );
    }
}
