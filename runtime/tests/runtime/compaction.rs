//! Shrunken blobs draw what the whole ones did.

use hmd8::math::Fixed;
use hmd8::{
    LoadError, Model, RenderFacePayload, RenderFaces, Shading, compact_visible_bodies, strip,
};

use crate::support::{Blob, FOX, FOX_PLAIN, Shot, all_blobs, load, vector};

#[test]
fn resident_bytes_are_all_that_drawing_needs() {
    for original in all_blobs() {
        let mut blob = Blob::new(original);
        let length = strip(&mut blob).unwrap();
        assert_eq!(length, load(original).resident_bytes());
        assert!(length < original.len() || load(original).textures().count() == 0);
        blob[length..].fill(0xA5);

        let mut whole = Shot::of(original);
        whole.instance.shading = Shading::Gouraud;
        whole.player.play(hmd8::ClipId(1));
        whole
            .player
            .advance(&whole.model, hmd8::Micros::from_millis(300));
        let stripped = Shot {
            model: load(&blob[..length]),
            ..whole
        };
        assert_eq!(stripped.draw(), whole.draw());
        assert!(whole.draw().0.drawn > 0);
    }
}

#[test]
fn a_compacted_body_draws_as_before() {
    for original in [
        FOX_PLAIN,
        vector("hma1_narrow"),
        vector("unaligned_times"),
        vector("aligned_i8_mouth"),
    ] {
        let mut whole = Shot::of(original);
        let model = whole.model;
        whole.instance.body = Some(model.body_variant(1));
        // Face words have no normals.
        whole.instance.shading = Shading::Unlit;
        whole.instance.placement.scale = Fixed::ONE / 2;

        let (mut indices, mut payloads, mut runs) =
            ([0; 2000], [RenderFacePayload::ZERO; 2000], [0; 99]);
        let (faces, run_count) = model
            .fill_render_faces_split_raw(2, &mut indices, &mut payloads, &mut runs)
            .unwrap();
        let (mut blob, mut remap) = (Blob::new(original), [0; 1024]);
        let length = compact_visible_bodies(&mut blob, 2, &mut remap).unwrap();
        RenderFaces::remap(&mut indices[..faces], &remap).unwrap();
        let faces = RenderFaces {
            indices: &indices[..faces],
            payloads: &payloads[..faces],
            runs: &runs[..run_count],
        };
        let compacted = Model::from_compacted(&blob[..length], faces).unwrap();

        let ranges = (0..model.bone_range_count()).map(|index| model.bone_range(index));
        let hidden: Vec<_> = ranges.filter(|range| range.body_mask & 2 == 0).collect();
        assert!(!hidden.is_empty());
        let saved: usize = hidden.iter().map(|range| 8 + 6 * range.count).sum();
        assert_eq!(length, model.frame_section_len() - saved);
        assert!(hidden.iter().all(|range| {
            remap[range.first..][..range.count]
                .iter()
                .all(|&to| to == 0xFFFF)
        }));
        assert_eq!(
            Shot {
                model: compacted,
                ..whole
            }
            .draw(),
            whole.draw()
        );
    }
}

#[test]
fn a_refused_compaction_changes_nothing() {
    let mut blob = Blob::new(FOX_PLAIN);
    let needed = load(FOX_PLAIN).vertex_count();
    assert_eq!(
        compact_visible_bodies(&mut blob, 1, &mut [0; 9]),
        Err(LoadError::RemapTooShort(needed))
    );
    assert_eq!(
        compact_visible_bodies(&mut blob, 0, &mut [0; 1024]),
        Err(LoadError::Empty)
    );
    assert!(*blob == *FOX_PLAIN);
    assert_eq!(
        compact_visible_bodies(&mut Blob::new(FOX), 1, &mut [0; 1024]),
        Err(LoadError::NotPlain)
    );
}
