//! FBX and OBJ files.

use hmd8_samples::{fbx, tiny};

use super::*;

fn character(write: fn(&[fbx::Record]) -> Vec<u8>) -> Folder {
    Folder::new(&tiny::fbx::files(write(&tiny::fbx::character())), "a.fbx")
}

#[test]
fn a_skin_a_pivot_and_a_blend_shape_play_from_text_and_binary() {
    for write in [fbx::text, fbx::binary] {
        let scene = character(write).scene(&[]);
        let space = scene.space;
        assert_eq!(
            (space.up, space.forward, space.metres_per_unit),
            (Vec3::Z, Vec3::NEG_Y, 0.01)
        );
        // The empty take goes, and the one with Mixamo's name takes the file's.
        assert_eq!(
            (clip_names(&scene), scene.clips[0].seconds),
            (vec!["a"], 1.0)
        );
        let mesh = &scene.meshes[0];
        assert_eq!(facing(mesh, &rest_pose(&scene)), Vec3::NEG_Y);
        let posed = skinned(mesh, &pose_at(&scene, "a", 1.0));
        let corner = |at: [f32; 3]| {
            mesh.vertices
                .iter()
                .position(|vertex| vertex.position == at.into())
                .unwrap()
        };
        assert_near(
            posed[corner([20.0, 0.0, 150.0])],
            [10.0, 10.0, 150.0],
            1e-3,
            "the head",
        );
        assert_near(
            posed[corner([20.0, 0.0, 100.0])],
            [20.0, 0.0, 100.0],
            1e-3,
            "the hips",
        );
        assert_eq!(
            mesh.vertices[corner([0.0, 0.0, 150.0])].uv.to_array(),
            [0.0, 0.0]
        );
        assert_eq!(
            mesh.morphs[0].offsets,
            [(corner([0.0, 0.0, 100.0]) as u32, Vec3::Z * -8.0)]
        );
        assert_eq!(
            scene.clips[0].meshes[0].morph_weights[0].frame(usize::MAX),
            1.0
        );
        assert_eq!(scene.materials[0].image.as_deref(), Some(&swatch()));
    }
}

#[test]
fn an_obj_has_its_materials_however_it_was_saved() {
    let clean = Folder::new(&tiny::fbx::obj(), "a.obj").scene(&[]);
    assert_eq!(
        Vec::from_iter(
            clean
                .meshes
                .iter()
                .map(|mesh| (mesh.name.as_str(), mesh.triangles.len()))
        ),
        [("wall", 2), ("pane", 1)]
    );
    assert_eq!(
        (
            clean.materials[0].image.as_deref(),
            clean.materials[0].colour.x
        ),
        (Some(&swatch()), 1.0)
    );
    assert_eq!(
        (
            clean.materials[1].alpha,
            clean.materials[1].colour.to_array()
        ),
        (Alpha::Blend, [1.0, 0.0, 0.0, 0.5])
    );
    let mut files = tiny::fbx::obj();
    for name in ["a.obj", "my materials.mtl"] {
        let text = format!(
            "\u{FEFF}{}",
            String::from_utf8_lossy(&files[name]).replace('\n', "\r\n")
        );
        files.insert(
            name.into(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        );
    }
    assert_same(&Folder::new(&files, "a.obj").scene(&[]), &clean);
}

#[test]
fn nothing_is_read_from_outside_the_models_folder() {
    let inside = |(name, bytes): (String, Vec<u8>)| {
        (
            if name.starts_with("a.") {
                format!("in/{name}")
            } else {
                name
            },
            bytes,
        )
    };
    let mut files: Files = tiny::fbx::obj().into_iter().map(inside).collect();
    let model = String::from_utf8_lossy(&files["in/a.obj"]).replace("mtllib ", "mtllib ../");
    files.insert("in/a.obj".into(), model.into());
    let text = String::from_utf8(fbx::text(&tiny::fbx::character())).unwrap();
    files.insert(
        "in/a.fbx".into(),
        text.replace("..\\..\\art\\skin.psd", "../skin.png").into(),
    );
    for name in ["in/a.obj", "in/a.fbx"] {
        let imported = Folder::new(&files, name).load(&[]);
        assert_warns(&imported, &["missing textures"]);
        assert_eq!(imported.files_read.len(), 1);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let mut bytes = fbx::binary(&tiny::fbx::character());
    bytes.truncate(bytes.len() / 2);
    Folder::new(&tiny::fbx::files(bytes), "a.fbx").assert_refused(
        &[],
        Damaged,
        &["a.fbx", "cut short"],
    );
}

/// The files are ufbx's test data. `NAME_N.obj` is the pose that the authoring tool exported at frame N.
#[test]
fn real_takes_equal_the_poses_that_max_and_maya_exported() {
    let Some(folder) = corpus("HMD8_CORPUS_FBX") else {
        return;
    };
    for (name, file, rate, frames) in [
        ("max", "7500_binary", 30.0, &[5, 15][..]),
        ("maya", "7700_ascii", 24.0, &[0, 4, 8]),
    ] {
        let scene = load(
            &folder.join(format!("{name}_transformed_skin_{file}.fbx")),
            &[],
        )
        .scene;
        for frame in frames {
            let text = std::fs::read_to_string(
                folder.join(format!("{name}_transformed_skin_{frame}.obj")),
            )
            .unwrap();
            let numbers = |line: &str| {
                Vec3::from_slice(&Vec::from_iter(
                    line.split_whitespace().map(|word| word.parse().unwrap()),
                ))
            };
            let exported = Vec::from_iter(
                text.lines()
                    .filter_map(|line| line.strip_prefix("v "))
                    .map(numbers),
            );
            let pose = pose_at(&scene, &scene.clips[0].name, *frame as f32 / rate);
            let miss = |point: Vec3| {
                exported
                    .iter()
                    .map(|other| other.distance(point))
                    .fold(f32::MAX, f32::min)
            };
            let worst = scene
                .meshes
                .iter()
                .flat_map(|mesh| skinned(mesh, &pose))
                .map(miss)
                .fold(0.0, f32::max);
            assert!(
                worst < scene.rest_size() * 1e-3,
                "{name} at {frame}: {worst} of {}",
                scene.rest_size()
            );
        }
    }
}
