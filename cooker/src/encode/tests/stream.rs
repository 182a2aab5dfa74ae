//! The face stream draws exactly the model's faces, however tangled the mesh.

use glam::{Affine3A, Vec3};
use hmd8::format::stream::{Record, SLOTS};
use hmd8::{BoneTransform, Model};

use super::Random;
use crate::cooked::{Bodies, Bone, Clip, Cooked, Face, Keys, PaletteFrame, Sheet, Vertex};
use crate::encode::{EncodeOptions, encode};
use crate::stream::{Stream, build};

fn model(bone_of: &[u16], corners: Vec<[u16; 3]>) -> Cooked {
    let bones = usize::from(*bone_of.iter().max().unwrap()) + 1;
    let vertex = |(index, &bone): (usize, &u16)| Vertex {
        position: [index as i16 % 32 * 50, index as i16 / 32 * 50, 0],
        bone,
        part: 0,
        mouth: false,
        colour: None,
    };
    let face = |corners: [u16; 3]| Face {
        corners,
        material_index: corners[0].min(corners[1]) / 512,
        uv: corners.map(u16::to_le_bytes),
        normals: [Vec3::Z; 3],
    };
    let mut cooked = Cooked {
        lods: Vec::new(),
        sharing: None,
        unit_shift: 4,
        shading: Default::default(),
        extras: Default::default(),
        bones: vec![
            Bone {
                name: "bone".into(),
                parent: None
            };
            bones
        ],
        vertices: bone_of.iter().enumerate().map(vertex).collect(),
        faces: corners.into_iter().map(face).collect(),
        sheet: Sheet {
            skins: vec![vec![0; 3]],
            ..Sheet::default()
        },
        bodies: Bodies {
            variants: vec![1],
            groups: vec![],
        },
        clips: vec![Clip {
            name: "rest".into(),
            seconds: 0.0,
            looping: false,
            keys: Keys::Palette(vec![PaletteFrame {
                time: 0,
                bones: vec![BoneTransform::IDENTITY; bones],
                mouth: None,
            }]),
            events: vec![],
            root_motion: vec![],
            hidden: vec![],
            morph_tracks: vec![],
        }],
        skeleton: None,
        hitboxes: vec![],
        attachments: vec![],
        morphs: vec![],
        sample_poses: vec![vec![Affine3A::IDENTITY; bones]],
    };
    cooked.shading = crate::fit::shading(&cooked);
    cooked
}

/// 32 by 32 vertices.
fn grid() -> Vec<[u16; 3]> {
    let cells = (0..31 * 32).filter(|corner| corner % 32 < 31);
    cells
        .flat_map(|a| [[a, a + 1, a + 32], [a + 32, a + 1, a + 33]])
        .collect()
}

/// Runs the stream as the console would, and returns how often it loaded a matrix.
fn assert_draws_every_face(cooked: &Cooked) -> usize {
    type Drawn = (u16, [(u16, u16); 3]);
    let from_least = |material, [a, b, c]: [(u16, u16); 3]| -> Drawn {
        (material, [a, b, c].min([b, c, a]).min([c, a, b]))
    };
    let Stream {
        ranges, sections, ..
    } = build(cooked);
    let stored: Vec<u16> = ranges
        .iter()
        .flat_map(|range| range.vertices.clone())
        .collect();
    let (mut slots, mut drawn, mut loads) = ([None; SLOTS], Vec::new(), 0);
    let (mut bone, mut material) = (None, None);
    for &record in sections.iter().flat_map(|section| &section.records) {
        match record {
            Record::Matrix(range) => (bone, loads) = (Some(ranges[range as usize].bone), loads + 1),
            Record::Material(slot) => material = Some(slot),
            Record::Project { first, count, slot } => {
                for lane in 0..usize::from(count).next_multiple_of(3) {
                    let vertex = (lane < usize::from(count)).then(|| stored[first as usize + lane]);
                    assert!(
                        vertex.is_none_or(
                            |vertex| Some(cooked.vertices[vertex as usize].bone) == bone
                        )
                    );
                    slots[slot as usize + lane] = vertex;
                }
            }
            Record::Face(face) => {
                let corner = |i: usize| (slots[face.slots()[i]].unwrap(), face.uv()[i]);
                let halves = &[[0, 1, 2], [2, 1, 3]][..1 + usize::from(face.is_quad())];
                drawn.extend(
                    halves
                        .iter()
                        .map(|half| from_least(material.unwrap(), half.map(corner))),
                );
            }
            Record::Light(_) | Record::End => {}
        }
    }
    let face = |face: &Face| {
        from_least(
            face.material_index,
            [0, 1, 2].map(|i| (face.corners[i], u16::from_le_bytes(face.uv[i]))),
        )
    };
    let mut faces: Vec<Drawn> = cooked.faces.iter().map(face).collect();
    faces.sort_unstable();
    drawn.sort_unstable();
    assert_eq!(drawn, faces);

    let encoded = encode(cooked, &EncodeOptions::default()).unwrap();
    let model = Model::from_bytes(&encoded.bytes).unwrap();
    assert_eq!(
        model.body_triangle_count(model.body_variant(0)),
        faces.len()
    );
    assert_eq!(
        encoded.sizes.resident,
        hmd8::strip(&mut encoded.bytes.clone()).unwrap()
    );
    loads
}

#[test]
fn a_sheet_of_bones_loads_each_matrix_once_and_is_nearly_all_quads() {
    for bones in [1, 8] {
        let cooked = model(
            &Vec::from_iter((0..1024).map(|vertex| vertex / (1024 / bones))),
            grid(),
        );
        assert_eq!(assert_draws_every_face(&cooked), usize::from(bones));
        let records = build(&cooked).sections.remove(0).records;
        let singles = records
            .iter()
            .filter(|r| matches!(r, Record::Face(face) if !face.is_quad()));
        assert!(singles.count() < 20);
    }
}

#[test]
fn tangles_that_no_scratchpad_holds_are_projected_again() {
    let mut random = Random(9);
    let speckled = model(&random.many(1024, |random| random.below(5) as u16), grid());
    assert!(assert_draws_every_face(&speckled) > 5);

    for _ in 0..6 {
        let (vertices, bones) = (3 + random.below(700), 1 + random.below(30));
        let soup = random.some(900, |random| [0; 3].map(|_| random.below(vertices) as u16));
        assert_draws_every_face(&model(
            &random.many(vertices, |random| random.below(bones) as u16),
            soup,
        ));
    }
    let fan = (1..1023).map(|rim| [0, rim, rim + 1]).collect();
    assert_draws_every_face(&model(&[0; 1024], fan));
}
