//! Each refusal, on a vector with one field changed.

use hmd8::{FaceWordError, LoadError, Model, RenderFacePayload};

use crate::support::{Blob, FOX, all_blobs, load, vector};

fn refusal(blob: &[u8], at: usize, bytes: &[u8]) -> LoadError {
    let mut blob = Blob::new(blob);
    blob[at..][..bytes.len()].copy_from_slice(bytes);
    Model::from_bytes(&blob).unwrap_err()
}

fn find(blob: &[u8], tag: &[u8; 4]) -> usize {
    blob.windows(4).position(|window| window == tag).unwrap()
}

#[test]
fn each_fault_has_its_error() {
    let plain = vector("plain");
    let (model, truncated) = (load(plain), |section| LoadError::Truncated { section });
    let ranges = 36 + 4 * model.clip_count();
    let data = model.frame_section_len() - ranges;
    let cases: [(usize, &[u8], LoadError); 10] = [
        (3, b"7", LoadError::NotHmd8),
        (28, &[0, 3], LoadError::Scale(768)),
        (30, &[0b0101], LoadError::Flags(5)),
        (
            24,
            &[1, 0, 0, 0],
            LoadError::DataLength {
                stated: 1,
                actual: data,
            },
        ),
        (8, &[0xFF; 4], truncated("triangles")),
        (16, &[0xFF; 4], truncated("palette")),
        (ranges + 8 + 2, &[0, 0], LoadError::Range(1)),
        (ranges + 2, &[0xFF, 0], LoadError::Range(0)),
        (ranges + 4, &[model.bone_count() as u8], LoadError::Range(0)),
        (
            model.frame_section_len() + 32 + 4,
            &[model.vertex_count() as u8],
            LoadError::Triangle(2),
        ),
    ];
    for (at, bytes, error) in cases {
        assert_eq!(refusal(plain, at, bytes), error);
    }
    let count = model.vertex_count();
    let error = Model::from_bytes_with_vertex_cap(plain, count - 1).unwrap_err();
    assert_eq!(
        error,
        LoadError::TooManyVertices {
            count,
            cap: count - 1
        }
    );

    let boxed = vector("unaligned_times");
    let last = load(boxed).hitbox_count() - 1;
    assert_eq!(
        refusal(boxed, load(boxed).frame_section_len() - 14, &[99]),
        LoadError::Hitbox(last)
    );
}

#[test]
fn damaged_tracks_are_refused() {
    let blob = vector("hma1_narrow");
    let model = load(blob);
    let section = 36 + 4 * 3 + 8 * 9 + 6 * 37 + 20 * 7 + 14 * 3;
    let tracks = (section + 16 + model.bone_count()).next_multiple_of(2);
    let cases = [
        (section + 4, 8, "bone count"),
        (section + 6, 9, "jaw"),
        (section + 16, 9, "map"),
        (tracks + 2, 2, "fewer clips"),
        (tracks + 4 + 3, 3, "parent"),
        (tracks + 1, 0xFF, "table"),
    ];
    for (at, byte, reason) in cases {
        let error = refusal(blob, at, &[byte]).to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn only_split_vertices_need_alignment() {
    for (name, loads) in [
        ("plain", true),
        ("hma1_unaligned", true),
        ("soa_packed", false),
    ] {
        let shifted = Blob::new(&[&[0], vector(name)].concat());
        assert_eq!(
            Model::from_bytes(&shifted[1..]).err(),
            (!loads).then_some(LoadError::Misaligned)
        );
    }
}

#[test]
fn unknown_chunks_are_skipped_but_not_unknown_versions() {
    let mut blob = Blob::new(FOX);
    let names = find(FOX, b"NAME");
    blob[names..][..4].copy_from_slice(b"NEW!");
    assert_eq!(load(&blob).find_clip("walk"), None);
    assert!(load(FOX).find_clip("WALK").is_some());

    assert_eq!(
        refusal(FOX, find(FOX, b"HMDX") + 4, &[2]),
        LoadError::ExtensionVersion(2)
    );
    assert_eq!(
        refusal(FOX, find(FOX, b"RANG"), b"NEW!"),
        LoadError::Chunk(*b"RANG")
    );
    assert_eq!(
        Model::from_bytes(&FOX[..names]).unwrap_err(),
        LoadError::Truncated {
            section: "extension"
        }
    );
}

#[test]
fn a_file_that_is_cut_before_its_last_triangle_is_refused() {
    for blob in all_blobs() {
        let end = load(blob).frame_section_len() + 16 * load(blob).triangle_count();
        assert!(
            (0..end)
                .step_by(7)
                .all(|length| Model::from_bytes(&blob[..length]).is_err())
        );
    }
}

#[test]
fn indices_are_never_cut_to_ten_bits() {
    const VERTICES: u16 = 1025;
    let data = 8 + 6 * u32::from(VERTICES) + 20;
    let header = [
        u32::from_le_bytes(*b"HMD8"),
        VERTICES.into(),
        1,
        0,
        1,
        1,
        data,
        0,
        0x1_0001,
        0,
        u32::from(VERTICES) << 16,
        0,
    ];
    let mut blob: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    blob.resize(40 + data as usize, 0);
    blob.extend(
        [1024, 1, 2, 0, 0, 0, 0, 0]
            .into_iter()
            .flat_map(u16::to_le_bytes),
    );

    let model = Model::from_bytes_with_vertex_cap(&blob, 2000).unwrap();
    assert_eq!(model.triangle(0).idx, [1024, 1, 2]);
    let filled =
        model.fill_render_faces_split_raw(0xFF, &mut [0], &mut [RenderFacePayload::ZERO], &mut [0]);
    assert_eq!(filled, Err(FaceWordError::TooManyVertices));
}
