//! Manifests as people write and save them.

use hmd8_samples::campaign::MANIFEST;

use super::*;

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let game = Game::new();
    let cases = [
        ("budget =", "budgte =", 1, "did you mean \"budget\"?"),
        ("57344", "-5", 1, "budget must be from 1"),
        ("57344", "\"lots\"", 1, "expected a whole number"),
        ("weight = 2", "wieght = 2", 6, "did you mean \"weight\"?"),
        ("weight = 2", "weight = nan", 6, "weight must be"),
        (
            "weight = 2",
            "max_vertexes = 9",
            6,
            "did you mean \"max-vertices\"?",
        ),
        (
            "weight = 2",
            "max-vertices = 1",
            6,
            "max-vertices must be from 3",
        ),
        ("weight = 2", "min-vertices = 2000", 6, "over max-vertices"),
        ("weight = 2", "min-vertices = 5", 6, "at least 24"),
        (
            "weight = 2",
            "clips = 'idle'\nno-clips = true",
            6,
            "contradict",
        ),
        ("weight = 2", "max_vram = 1", 6, "given twice"),
        ("weight = 2", "plain = true", 6, "not for a pool"),
        (
            "weight = 2",
            "clips = ['idle',\n'wakl']",
            7,
            "did you mean \"walk\"?",
        ),
        (
            "\"palette\"",
            "\"pallete\"",
            13,
            "expected `palette` or `tracks`",
        ),
        (
            "source = \"plant/plant.scn\"",
            "",
            16,
            "plant needs a source",
        ),
        ("plant/plant.scn", "plant/plnat.scn", 17, "plnat.scn"),
        ("plant/plant.scn", "plant\\plant.scn", 17, "'single quotes'"),
        ("plant/plant.scn", "plant\\tree.scn", 17, "'single quotes'"),
        (
            "[levels.meadow]",
            "[level.meadow]",
            19,
            "did you mean \"levels\"?",
        ),
        (
            "[levels.meadow]",
            "[levels.'../up']",
            19,
            "must be up to 64 letters",
        ),
        ("[levels.meadow]", "[levels.aux]", 19, "on Windows"),
        (
            "[levels.ridge]",
            "[levels.Den]",
            29,
            "only in its letter case",
        ),
        (
            "\"idle\", \"walk\"]",
            "\"idle\", \"wlak\"]",
            20,
            "fox: there is no clip \"wlak\"; did you mean \"walk\"?",
        ),
        ("weapon=0", "weapon=axe", 20, "weapon=sword"),
        ("skins = [1]", "skins = [2]", 25, "there is no skin 2"),
        ("skins = [1]", "skin = 1", 25, "did you mean \"skins\"?"),
        (
            "models.plant = {}",
            "models.plnat = {}",
            21,
            "did you mean \"plant\"?",
        ),
        ("models.fox =", "models.fxo =", 20, "did you mean \"fox\"?"),
        (
            "models.plant = {}",
            "models.plant = true",
            21,
            "must be a table",
        ),
        (
            "next = [\"den\"]",
            "next = [\"dne\"]",
            22,
            "did you mean \"den\"?",
        ),
        (
            "next = [\"den\"]",
            "nxet = [\"den\"]",
            22,
            "did you mean \"next\"?",
        ),
        ("[\"idle\"]", "[]", 26, "clips is empty"),
    ];
    for (right, wrong, line, said) in cases {
        let message = game
            .cook(MANIFEST.replacen(right, wrong, 1))
            .unwrap_err()
            .to_string();
        let place = format!("game.toml:{line}: ");
        assert!(
            message.contains(&place) && message.contains(said),
            "{wrong}: {message}"
        );
    }
}

#[test]
fn however_it_is_saved_it_gives_the_same_packs() {
    let game = Game::new();
    let clean = "# Blüte\n[models.plant]\nsource = 'plant/plant.scn'\ngame-dir = ['models/hmd8']\n\
                 [levels.one]\nmodels = { plant = {} }\n";
    let expected = game.cook(clean).unwrap().packs;
    let windows = clean.replace('\n', "\r\n").replace('/', "\\");
    let marked = format!("\u{FEFF}{windows}");
    let saved: [Vec<u8>; 6] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(&windows).0.into(),
        windows.replace('\\', "\\\\").replace('\'', "\"").into(),
        clean
            .replace("game-dir = ['models/hmd8']", "game_dirs = 'models/hmd8'")
            .into(),
        marked.into(),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        assert!(game.cook(bytes).unwrap().packs == expected, "{index}");
    }
}

#[test]
fn what_no_level_uses_is_named() {
    let cooked = Game::new().cook(
        "models.spare.source = 'nowhere.glb'
        models.fox = { source = 'models/hmd8/fox.mdl', clips = ['walk', 'attack', 'idle'], max-vram = 2048 }
        levels.one.models.fox.clips = ['IDLE', 'w*']",
    );
    let report = cooked.unwrap().report;
    let clips = Vec::from_iter(report.models[0].clips.iter().map(|clip| &*clip.name));
    assert_eq!((report.models[0].id, clips), (1, vec!["walk", "idle"]));
    let names = |name: &str| report.warnings.iter().any(|line| line.ends_with(name));
    assert!(names("not cooked: spare") && names("left out: attack"));
}
