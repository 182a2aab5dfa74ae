//! A model reaches only the folders that the user gave. Beside each such folder lies bait that
//! would load if it were found.

use hmd8_samples::tiny::source::{MDL, VMT, VTF, arm, files};
use hmd8_samples::{png, tiny};
use serde_json::json;

use super::*;

/// The arm in `game`, with its texture moved to `bait`.
fn game(bait: &str) -> Folder {
    let place = |name: String| match &*name {
        VTF => bait.into(),
        _ => format!("game/{name}"),
    };
    let files = files(&arm()).into_iter();
    let files = files.map(|(name, bytes)| (place(name), bytes));
    Folder::new(&files.collect(), &format!("game/{MDL}"))
}

fn write(folder: &Folder, name: &str, bytes: impl Into<Vec<u8>>) {
    let files = Files::from([(name.into(), bytes.into())]);
    hmd8_samples::write(&files, folder.root.path()).unwrap();
}

/// Ways to spell a file that lies `up` folders above where names start.
fn spellings(folder: &Folder, up: usize, name: &str) -> Vec<String> {
    let absolute = folder.root.path().join(name).display().to_string();
    vec![
        "../".repeat(up) + name,
        "..\\".repeat(up) + name,
        "%2e%2e%2f".repeat(up) + name,
        "test/../".to_owned() + &"../".repeat(up) + name,
        format!("file://{absolute}"),
        format!("C:{absolute}"),
        format!("\\\\?\\{absolute}"),
        absolute,
    ]
}

fn has_image(imported: &Imported) -> bool {
    imported.scene.materials[0].image.is_some()
}

#[test]
fn a_material_names_nothing_outside() {
    let folder = game("bait.vtf");
    write(&folder, "bait.vmt", "a { $nocull 1 }");
    for name in spellings(&folder, 2, "bait") {
        let text = format!("a {{ $basetexture \"{name}\" }}");
        write(&folder, &format!("game/{VMT}"), text);
        assert!(!has_image(&folder.load(&[])), "{name}");
    }
    for name in spellings(&folder, 1, "bait.vmt") {
        let text = format!("patch {{ include \"{name}\" }}");
        write(&folder, &format!("game/{VMT}"), text);
        assert!(!folder.load(&[]).scene.materials[0].two_sided, "{name}");
    }
}

/// What holds a `models` folder may be someone's home.
#[test]
fn above_the_model_only_a_games_folders_are_open() {
    let folder = game("game/private/bait.vtf");
    let text = "a { $basetexture ../private/bait }";
    write(&folder, &format!("game/{VMT}"), text);
    let imported = folder.load(&[]);
    assert!(!has_image(&imported));
    assert_warns(&imported, &["bait.vtf", "outside", "--game-dir"]);
    assert!(has_image(&folder.load(&["--game-dir", "~/game"])));
}

#[test]
fn an_include_names_nothing_outside() {
    let folder = game("bait.vtf");
    let mut bait = arm();
    bait.sequences[1].name = "bait".into();
    write(&folder, "bait.mdl", &*bait.files()[MDL]);
    assert_eq!(folder.load(&["--anims", "~/bait.mdl"]).scene.clips.len(), 3);
    let mut model = arm();
    model.includes = spellings(&folder, 1, "bait.mdl");
    write(&folder, &format!("game/{MDL}"), &*model.files()[MDL]);
    assert_eq!(clip_names(&folder.load(&[]).scene), ["idle", "swing"]);
}

#[test]
fn a_uri_or_a_scene_names_nothing_outside() {
    let (buffer, mut document) = tiny::gltf::stock_export();
    let bait = [
        ("bait.png", png(&swatch())),
        ("bait.bin", buffer.data().into()),
    ];
    let bait = bait.map(|(name, bytes)| (name.into(), bytes));
    let folder = Folder::new(&bait.into(), "game/a");
    for name in spellings(&folder, 1, "bait") {
        let uri = format!("{name}.bin");
        write(&folder, "game/a", buffer.gltf(document.clone(), Some(&uri)));
        folder.assert_refused(&[], Unreadable, &["was not found"]);

        document["images"] = json!([{ "uri": format!("{name}.png") }]);
        let mut geometry = tiny::scn::triangle();
        geometry.materials[0].0 = format!("{name}.png");
        let scene = tiny::scn::bytes(vec![tiny::scn::mesh("a", "", geometry)]);
        for model in [buffer.glb(document.clone()), scene] {
            write(&folder, "game/a", model);
            assert!(!has_image(&folder.load(&[])), "{name}");
            if name.ends_with("/bait") {
                assert!(has_image(&folder.load(&["--game-dir", "~"])), "{name}");
            }
        }
    }
}

#[cfg(unix)]
mod links {
    use hmd8_samples::vpk;

    use super::*;

    /// Moves a file or folder, and leaves a link to it.
    fn relocate(folder: &Folder, from: &str, to: &str) {
        let [from, to] = [from, to].map(|name| folder.root.path().join(name));
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::rename(&from, &to).unwrap();
        std::os::unix::fs::symlink(to, from).unwrap();
    }

    #[test]
    fn one_that_leads_outside_is_followed_only_with_a_game_dir() {
        for linked in [VTF, VMT, "materials/test", "materials"] {
            let folder = game(&format!("game/{VTF}"));
            relocate(&folder, &format!("game/{linked}"), "away/moved");
            let imported = folder.load(&[]);
            assert!(!has_image(&imported), "{linked}");
            assert_warns(&imported, &["outside", "--game-dir", "away"]);
            folder.scene(&["--game-dir", "~/away"]);
        }
        let folder = game(&format!("game/{VTF}"));
        relocate(&folder, "game/models/test/arm.vvd", "away/moved");
        folder.assert_refused(&[], Unreadable, &["arm.vvd", "outside", "away"]);
    }

    #[test]
    fn one_that_stays_inside_or_that_the_user_names_is_followed() {
        let folder = game(&format!("game/{VTF}"));
        relocate(&folder, &format!("game/{VTF}"), "game/models/moved");
        relocate(&folder, &format!("game/{MDL}"), "store/1");
        relocate(&folder, "game/models/test/arm.vvd", "store/2");
        relocate(&folder, "game", "elsewhere/game");
        assert!(has_image(&folder.load(&[])));
    }

    #[test]
    fn an_archive_and_its_parts_are_no_way_out() {
        for linked in ["game/pak_dir.vpk", "game/pak_000.vpk"] {
            let folder = game("bait.vtf");
            for (name, bytes) in vpk::pack(&files(&arm()), "game/pak", 2) {
                write(&folder, &name, bytes);
            }
            std::fs::remove_file(folder.root.path().join("game").join(VMT)).unwrap();
            assert!(has_image(&folder.load(&[])));
            relocate(&folder, linked, "away/moved");
            assert!(!has_image(&folder.load(&[])), "{linked}");
        }
    }

    /// Each of 40 steps could be taken in two ways.
    #[test]
    fn loops_that_differ_in_case_do_not_multiply() {
        let folder = game("bait.vtf");
        for name in ["a", "A"] {
            let link = folder.root.path().join("game/materials").join(name);
            // The second fails where case is ignored.
            _ = std::os::unix::fs::symlink(".", link);
        }
        let text = format!("a {{ $basetexture {}b }}", "a/".repeat(40));
        write(&folder, &format!("game/{VMT}"), text);
        assert_warns(&folder.load(&[]), &["a/a/b.vtf"]);
    }
}
