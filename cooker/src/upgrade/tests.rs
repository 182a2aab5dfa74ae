//! An upgraded file is held against its source, as the runtime reads the two.

use std::path::PathBuf;

use hmd8::{Affine, ClipId, Model, Phase, TextureImage};

use super::*;

/// Files that the original tools wrote or that follow their rules, under every legal flag.
fn plain_files() -> Vec<PathBuf> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/tests");
    let vectors = fs::read_dir(tests.join("vectors"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = vectors.filter(|path| takes(path)).collect();
    assert_eq!(files.len(), 8);
    files.push(tests.join("fixtures/fox-plain.hmd8"));
    files
}

type Corner = ([i32; 3], [u8; 2]);

/// Each triangle that a variant shows, with its corners where a pose puts them.
fn posed_triangles(model: &Model, clip: usize, phase: u16, variant: usize) -> Vec<[Corner; 3]> {
    let mut scratch = [Affine::IDENTITY; 255];
    let pose = model
        .pose_at(ClipId::from(clip), Phase(phase), 40, &mut scratch)
        .unwrap();
    let place = |vertex: u16| {
        let ranges = (0..model.bone_range_count()).map(|index| model.bone_range(index));
        let range = ranges
            .rev()
            .find(|r| (r.first..r.first + r.count).contains(&usize::from(vertex)))?;
        Some(
            pose.bone(range.bone, range.mouth, 40)
                .apply(model.vertex(vertex.into())),
        )
    };
    let triangles = (0..model.triangle_count()).map(|index| model.triangle(index));
    let shown = triangles.filter(|triangle| triangle.body_mask >> variant & 1 != 0);
    let mut shown: Vec<_> = shown
        .filter_map(|t| {
            let corner = |at: usize| Some((place(t.idx[at])?, t.uv[at]));
            Some([corner(0)?, corner(1)?, corner(2)?])
        })
        .collect();
    shown.sort();
    shown
}

#[test]
fn every_pose_texel_and_hitbox_is_kept() {
    for path in plain_files() {
        let (before, after) = (
            fs::read(&path).unwrap(),
            crate::cook(&path, &CookOptions::default()).unwrap(),
        );
        let [old, new] = [&before, &after.bytes].map(|blob| Model::from_bytes(blob).unwrap());
        let sections = encode::sections(&after.bytes).unwrap();
        assert!(sections.iter().any(|section| section.name == "FACE"));
        assert_eq!(old.unit_shift(), new.unit_shift());
        for (clip, report) in (0..old.clip_count()).zip(&after.report.clips) {
            let timing = |model: &Model| model.clip(clip).map(|c| (c.duration(), c.loops()));
            assert_eq!(timing(&old), timing(&new));
            assert!((1..after.report.bytes.animation).contains(&report.bytes));
            for (phase, variant) in (0..8).map(|step| (step * 9000, usize::from(step))) {
                let expected = posed_triangles(&old, clip, phase, variant);
                assert!(
                    expected == posed_triangles(&new, clip, phase, variant),
                    "{path:?}"
                );
                let streamed = new.body_triangle_count(new.body_variant(variant));
                assert_eq!(streamed, expected.len(), "{path:?}");
            }
        }
        let hitboxes =
            |model: &Model| Vec::from_iter((0..model.hitbox_count()).map(|i| model.hitbox(i)));
        assert_eq!(hitboxes(&old), hitboxes(&new));
        let image = |t: TextureImage| (t.width, t.palette.to_vec(), t.texels.to_vec());
        let images = |model: &Model| Vec::from_iter(model.textures().map(image));
        assert!(images(&new).starts_with(&images(&old)));
    }
}

#[test]
fn what_cannot_be_done_is_refused_by_name() {
    let path = plain_files().pop().unwrap();
    let refusal = |path: &Path, change: fn(&mut CookOptions)| {
        let mut options = CookOptions::default();
        change(&mut options);
        crate::cook(path, &options).unwrap_err().to_string()
    };
    assert!(refusal(&path, |o| o.fit.max_vertices = 10).contains("pass --max-vertices"));
    assert!(refusal(&path, |o| o.fit.plain = true).contains("kept as it is"));
    assert!(refusal(&path.with_file_name("fox-tracks.hmd8"), |_| {}).contains("already cooked"));
}
