//! Finding the files of a Source model.

use hmd8_samples::source::Model;
use hmd8_samples::vpk;

use super::source_model::{MDL, VMT, VTF, arm, files, folder};
use super::*;

fn renamed(rename: impl Fn(&str) -> String) -> Files {
    files(&arm())
        .into_iter()
        .map(|(name, bytes)| (rename(&name), bytes))
        .collect()
}

fn clean() -> Scene {
    folder(&arm()).scene(&[])
}

#[test]
fn letter_case_and_backslashes_make_no_difference() {
    let mut files = renamed(|name| {
        if name == MDL {
            name.into()
        } else {
            name.to_uppercase().replace("MODELS/TEST", "models/test")
        }
    });
    files.extend(
        Model {
            material_folder: "\\Test\\\\".into(),
            ..arm()
        }
        .files()
        .into_iter()
        .filter(|(name, _)| name == MDL),
    );
    files.insert(
        VMT.to_uppercase(),
        br#"VertexLitGeneric { "$BaseTexture" "tEST\Skin.vtf" }"#.into(),
    );
    assert_same(&Folder::new(&files, MDL).scene(&[]), &clean());
}

#[test]
fn any_kind_of_vtx_serves() {
    for extension in ["vtx", "dx80.vtx", "sw.vtx"] {
        assert_same(
            &Folder::new(&renamed(|name| name.replace("dx90.vtx", extension)), MDL).scene(&[]),
            &clean(),
        );
    }
}

#[test]
fn a_missing_vvd_or_vtx_is_named() {
    for name in ["arm.vvd", "arm.dx90.vtx"] {
        let files = renamed(|found| found.replace(name, "other"));
        Folder::new(&files, MDL).assert_refused(&[], Unreadable, &[name, "beside the .mdl"]);
    }
}

#[test]
fn files_of_another_compile_are_refused() {
    for extension in ["vvd", "dx90.vtx"] {
        let (mut files, other) = (
            files(&arm()),
            Model {
                name: "other".into(),
                ..arm()
            },
        );
        files.insert(
            arm().path(extension),
            other.files()[&other.path(extension)].clone(),
        );
        Folder::new(&files, MDL).assert_refused(&[], Damaged, &[extension, "checksum"]);
    }
}

#[test]
fn other_versions_and_other_files_say_what_they_are() {
    let mut files = files(&arm());
    files.get_mut(MDL).unwrap()[4] = 53;
    files.extend([
        ("a.blend".into(), b"BLENDER-v300".into()),
        ("empty".into(), Vec::new()),
        ("a.json".into(), b"{}".into()),
    ]);
    let cases = [
        (MDL, "version 53"),
        ("models/test/arm.vvd", "give its .mdl"),
        ("a.blend", "export it as glTF"),
        ("empty", "is empty"),
        ("a.json", "not glTF"),
    ];
    for (name, words) in cases {
        Folder::new(&files, name).assert_refused(&[], Unsupported, &[name, words]);
    }
    Folder::new(&files, "models").assert_refused(&[], Unreadable, &["not a file"]);
}

#[test]
fn game_folders_are_searched_in_order() {
    let mut files = renamed(|name| {
        name.replace(VMT, "one/materials/test/skin.vmt")
            .replace(VTF, "two/materials/test/skin.vtf")
    });
    files.insert(
        "two/materials/test/skin.vmt".into(),
        b"UnlitGeneric {}".into(),
    );
    let folder = Folder::new(&files, MDL);
    assert_same(
        &folder.scene(&["--game-dir", "~/one", "--game-dir", "~/two"]),
        &clean(),
    );
    assert_warns(&folder.load(&[]), &[VMT, "--game-dir"]);
    assert_warns(&folder.load(&["--game-dir", "~/one"]), &[VTF]);
    folder.assert_refused(&["--game-dir", "~/three"], BadOption, &["three"]);
}

#[test]
fn files_that_were_copied_into_one_folder_are_found() {
    let files = renamed(|name| name.rsplit('/').next().unwrap().into());
    assert_same(&Folder::new(&files, "arm.mdl").scene(&[]), &clean());
}

#[test]
fn archives_hold_the_materials_or_the_whole_model() {
    for version in [1, 2] {
        let (mut loose, packed): (Files, Files) = files(&arm())
            .into_iter()
            .partition(|(name, _)| name.starts_with("models"));
        loose.extend(vpk::pack(&packed, "Pak01", version));
        assert_same(&Folder::new(&loose, MDL).scene(&[]), &clean());

        let archive = vpk::pack(&files(&arm()), "pak01", version);
        let mut folder = Folder::new(&archive, &format!("pak01_dir.vpk/{MDL}"));
        assert_same(&folder.scene(&[]), &clean());
        assert_eq!(folder.load(&[]).files_read.len(), 2);
        folder.model = MDL.into();
        for game in ["~", "~/pak01_dir.vpk"] {
            assert_same(&folder.scene(&["--game-dir", game]), &clean());
        }
    }
}

#[test]
fn a_damaged_archive_is_reported() {
    let mut archive = vpk::pack(&files(&arm()), "pak01", 2);
    Folder::new(&archive, "pak01_dir.vpk").assert_refused(
        &[],
        Unreadable,
        &["ARCHIVE.vpk/models/NAME.mdl"],
    );
    archive.get_mut("pak01_000.vpk").unwrap().fill(1);
    Folder::new(&archive, &format!("pak01_dir.vpk/{MDL}")).assert_refused(
        &[],
        Damaged,
        &["pak01_000.vpk", "checksum"],
    );

    let mut files = renamed(|name| name.replace(VTF, "bad_dir.vpk"));
    files.remove(VMT);
    assert_warns(
        &Folder::new(&files, MDL).load(&[]),
        &["bad_dir.vpk", "not searched"],
    );
}

#[test]
fn a_path_in_a_code_page_is_found_in_an_archive() {
    // Alone, names this short are taken for other code pages than the material around them is.
    for name in [
        &b"\xEA\xEE\xE6\xE0"[..],
        b"\xB8\xF6\xC5\xEB",
        b"\xE9\xE8\xE0\xF9",
        b"\x8A\xE7\x94\xA7",
    ] {
        let mut files = files(&arm());
        let vtf = files.remove("materials/test/skin.vtf").unwrap();
        files.insert("materials/test/QQQQ.vtf".into(), vtf);
        let vmt = [
            &b"a { // \xEF\xF0\xE8\xE2\xE5\xF2 \xEC\xE8\xF0\n$basetexture \"test/"[..],
            name,
            b"\" }",
        ]
        .concat();
        files.insert("materials/test/skin.vmt".into(), vmt);
        let mut archive = vpk::pack(&files, "pak", 1);
        patch(archive.get_mut("pak_dir.vpk").unwrap(), b"QQQQ", name);
        let imported = Folder::new(&archive, &format!("pak_dir.vpk/{MDL}")).load(&[]);
        assert!(imported.scene.materials[0].image.is_some(), "{name:x?}");
    }
}
