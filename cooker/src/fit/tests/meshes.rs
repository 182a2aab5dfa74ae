use std::collections::HashMap;

use glam::Quat;

use super::figures::{clip, limbs, material, panel, sway};
use super::*;
use crate::fit::Axis;
use crate::scene::{BodyGroup, BodyOption, Handedness, Mesh, Vertex};

fn stored(cooked: &CookOutput) -> Vec<[Vec3; 3]> {
    let to_inches =
        Affine3A::from_scale(Vec3::splat(0.5_f32.powi(cooked.report.unit_shift.into())))
            * cooked.to_source().inverse();
    cooked
        .triangles(0, 0.0)
        .iter()
        .map(|corners| corners.map(|at| to_inches.transform_point3(at)))
        .collect()
}

#[test]
fn a_model_faces_x_with_y_up_and_z_to_its_left_and_winds_inward() {
    let mut scene = panel(1, material(None));
    scene.meshes[0]
        .vertices
        .iter_mut()
        .for_each(|vertex| vertex.position.y += 20.0);
    for (handedness, left) in [(Handedness::Right, 40.0), (Handedness::Left, -40.0)] {
        scene.space.handedness = handedness;
        let triangles = stored(&cook(&scene, |_| {}));
        assert!(
            triangles
                .iter()
                .flatten()
                .any(|at| at.abs_diff_eq(Vec3::new(0.0, 40.0, left), 0.05))
        );
        assert!(
            triangles
                .iter()
                .all(|&[a, b, c]| (b - a).cross(c - a).x < 0.0)
        );
    }
}

#[test]
fn the_axes_and_scale_can_be_overridden() {
    let scene = panel(1, material(None));
    let triangles = stored(&cook(&scene, |o| {
        (o.up, o.forward, o.scale) = (Some(Axis::MinusY), Some(Axis::Z), 2.0)
    }));
    assert!(
        triangles
            .iter()
            .flatten()
            .any(|at| at.abs_diff_eq(Vec3::new(80.0, 40.0, 0.0), 0.1))
    );
    assert!(
        suggested::<f32>(
            &refusal(&scene, |o| (o.plain, o.scale) = (true, 1000.0)),
            "--scale"
        ) < 400.0
    );
}

#[test]
fn a_uv_seam_costs_no_vertices_and_a_two_sided_face_has_two() {
    let mut scene = limbs(1, 2, [8, 5]);
    assert_eq!(cook(&scene, |_| {}).report.vertices, 8 * 6);
    scene.materials[0].two_sided = true;
    let report = cook(&scene, |_| {}).report;
    assert_eq!((report.vertices, report.triangles), (8 * 6, 4 * 8 * 5));
}

#[test]
fn simplifying_opens_no_cracks_and_stays_near() {
    let mut scene = limbs(1, 4, [24, 60]);
    // A second material, which is a layer of its own, covers the lower half.
    scene.materials.push(crate::scene::Material {
        unlit: true,
        ..material(None)
    });
    scene.skins = vec![vec![0, 1]];
    scene.meshes[0]
        .triangles
        .iter_mut()
        .skip(24 * 60)
        .for_each(|triangle| triangle.material_index = 1);
    sway(&mut scene, 31);
    let cooked = cook(&scene, |o| {
        (o.max_vertices, o.anim_error) = (250, Some(0.2))
    });
    let (model, vertices) = (cooked.model(), cooked.vertices(0, 0.0));
    let mut uses: HashMap<_, u32> = HashMap::new();
    for [a, b, c] in (0..model.triangle_count()).map(|index| model.triangle(index).idx) {
        [(a, b), (b, c), (c, a)]
            .iter()
            .for_each(|&(a, b)| *uses.entry((a.min(b), a.max(b))).or_default() += 1);
    }
    let source = source_triangles(&scene, 0, 0.0);
    let ends = [source[0][0], source[source.len() - 1][2]];
    for ((corner, _), _) in uses.into_iter().filter(|&(_, uses)| uses != 2) {
        assert!(
            ends.iter()
                .any(|end| end.distance(vertices[usize::from(corner)]) < 9.0),
            "a crack"
        );
    }
    let distances = distances(&scene, &cooked, &[(0, 0.2), (0, 0.7)]);
    assert!(distances[distances.len() * 99 / 100] < 0.6);
}

#[test]
fn a_thin_tail_keeps_its_length() {
    let mut scene = limbs(1, 4, [12, 60]);
    for vertex in &mut scene.meshes[0].vertices {
        // A ball, and a whip above it.
        let height = vertex.position.z;
        let ball = (height * (30.0 - height)).max(0.0).sqrt();
        let whip = if height > 15.0 {
            (60.0 - height) * 0.02
        } else {
            0.0
        };
        let radius = ball.max(whip);
        vertex.position = (vertex.normal * radius).with_z(height);
    }
    let top = |at: &Vec3| at.z > 55.0;
    assert!(
        cook(&scene, |o| o.max_vertices = 60)
            .vertices(0, 0.0)
            .iter()
            .any(top)
    );
}

#[test]
fn a_thin_object_that_stands_out_is_not_lost() {
    let mut scene = limbs(1, 1, [16, 60]);
    let mut aerial = limbs(1, 1, [4, 6]).meshes.remove(0);
    for vertex in &mut aerial.vertices {
        let height = vertex.position.z;
        let radius = if height % 60.0 == 0.0 { 0.0 } else { 0.08 };
        vertex.position = vertex.normal * radius + Vec3::new(0.0, 20.0, height / 2.0);
    }
    scene.meshes.push(aerial);
    let vertices = cook(&scene, |o| o.max_vertices = 64).vertices(0, 0.0);
    let heights = || vertices.iter().filter(|at| at.y > 19.0).map(|at| at.z);
    assert!(vertices.len() <= 64 && heights().any(|z| z < 3.0) && heights().any(|z| z > 27.0));
}

/// A swaying tube at 128 vertices, without and with a level of detail that has just so many.
fn without_and_with_level(
    change_full: fn(&mut Mesh),
    change_level: fn(&mut Vertex),
) -> [CookOutput; 2] {
    let mut scene = limbs(1, 4, [16, 30]);
    sway(&mut scene, 11);
    change_full(&mut scene.meshes[0]);
    let without = cook(&scene, |o| o.max_vertices = 128);
    let mut level = limbs(1, 4, [8, 15]).meshes.remove(0);
    level.lod = 1;
    level.vertices.iter_mut().for_each(change_level);
    scene.meshes.push(level);
    [without, cook(&scene, |o| o.max_vertices = 128)]
}

#[test]
fn a_level_of_detail_stands_in_for_a_mesh_that_cannot_be_collapsed() {
    let into_scales = |mesh: &mut Mesh| {
        let whole = std::mem::take(&mut mesh.vertices);
        for triangle in &mut mesh.triangles {
            let corners = triangle
                .corners
                .map(|corner| whole[corner as usize].clone());
            let centre = corners.iter().map(|at| at.position / 3.0).sum();
            triangle.corners = [0, 1, 2].map(|corner| mesh.vertices.len() as u32 + corner);
            mesh.vertices.extend(corners.map(|vertex| Vertex {
                position: vertex.position.lerp(centre, 0.1),
                ..vertex
            }));
        }
    };
    let [without, with] = without_and_with_level(into_scales, |_| {}).map(|cooked| cooked.report);
    assert_eq!(with.triangles, 2 * 8 * 15);
    assert!(with.error.mean < without.error.mean);
}

#[test]
fn a_level_of_detail_of_the_wrong_shape_or_skinning_is_passed_over() {
    let shrunken = |vertex: &mut Vertex| vertex.position.z *= 0.7;
    let stiff = |vertex: &mut Vertex| vertex.influences.iter_mut().for_each(|pull| pull.joint = 0);
    for change in [shrunken, stiff] {
        let [without, with] = without_and_with_level(|_| {}, change);
        assert!(with.bytes == without.bytes);
    }
}

#[test]
fn what_is_never_seen_goes_first() {
    let mut scene = limbs(1, 1, [12, 30]);
    let mut core = scene.meshes[0].clone();
    core.vertices
        .iter_mut()
        .for_each(|vertex| vertex.position = vertex.position * 0.1 + Vec3::Z * 27.0);
    scene.meshes.push(core);
    let has_core = |scene: &Scene| {
        cook(scene, |o| o.max_vertices = 500)
            .vertices(0, 0.0)
            .iter()
            .any(|at| at.xy().length() < 1.0)
    };
    assert!(!has_core(&scene));
    scene.materials[0].alpha = crate::scene::Alpha::Blend;
    assert!(has_core(&scene));
}

#[test]
fn bones_that_never_move_go_unless_they_are_named() {
    let mut scene = limbs(1, 5, [4, 10]);
    let bend = clip(&scene, 5, false, |bone, phase, local| {
        local.rotation = Quat::from_rotation_y(if bone == 2 { phase } else { 0.0 });
    });
    scene.clips.push(bend);
    assert_eq!(cook(&scene, |o| o.no_helper_bones = true).report.bones, 2);
    assert!(
        cook(&scene, |o| o.keep_bones = vec!["BONE4".into()])
            .model()
            .find_bone("bone4")
            .is_some()
    );
    assert!(
        refusal(&scene, |o| o.keep_bones = vec!["bome4".into()]).contains("did you mean \"bone4\"")
    );
}

#[test]
fn a_helper_bone_rounds_a_sharp_bend() {
    let mut scene = limbs(1, 2, [8, 40]);
    let bend = clip(&scene, 9, false, |bone, phase, local| {
        local.rotation = Quat::from_rotation_y(bone as f32 * (phase * 2.4 - 1.2));
    });
    scene.clips.push(bend);
    let [with, without] = [false, true].map(|none| {
        cook(&scene, |o| {
            (o.no_helper_bones, o.anim_error) = (none, Some(0.1))
        })
    });
    let total = |cooked| {
        distances(&scene, cooked, &[(0, 0.0), (0, 0.9)])
            .iter()
            .sum::<f32>()
    };
    assert_eq!((with.report.bones, without.report.bones), (3, 2));
    assert!(
        total(&with) < total(&without) * 0.8,
        "{} and {}",
        total(&with),
        total(&without)
    );
}

#[test]
fn every_body_is_reachable_and_some_can_be_picked() {
    let mut scene = limbs(8, 1, [3, 1]);
    for (index, mesh) in scene.meshes.iter_mut().enumerate().skip(1) {
        mesh.body = Some(BodyOption {
            group: index / 4,
            option: index % 4,
        });
    }
    let options = ["none", "a", "b", "c"].map(String::from).to_vec();
    scene.body_groups = ["hat", "gun"]
        .map(|name| BodyGroup {
            name: name.into(),
            options: options.clone(),
        })
        .into();
    let limbs_of = |cooked: &CookOutput, body| {
        let vertices = cooked.vertices_of(body, (0, 0.0), 0).into_iter().flatten();
        Vec::from_iter(
            vertices
                .map(|at| (at.y / 9.0).round() as usize)
                .collect::<std::collections::BTreeSet<_>>(),
        )
    };
    let all = cook(&scene, |_| {});
    let model = all.model();
    let body = model
        .body_groups()
        .zip([3, 1])
        .try_fold(model.body_variant(0), |body, (group, at)| {
            group.choose(body, at)
        });
    assert_eq!(limbs_of(&all, model.body_variant(0)), [0, 4]);
    assert_eq!(limbs_of(&all, body.unwrap()), [0, 3, 5]);

    let some = cook(&scene, |o| {
        o.bodies = ["default", "gun=c", "1=1"].map(String::from).into()
    });
    assert_eq!(
        [0, 1].map(|variant| limbs_of(&some, some.model().body_variant(variant))),
        [[0, 7], [0, 5]]
    );
    assert!(refusal(&scene, |o| o.bodies = vec!["gun=d".into()]).contains("gun=none|a|b|c"));
}

#[test]
fn a_split_model_keeps_every_triangle_and_one_unit() {
    let scene = limbs(5, 1, [10, 20]);
    let options = options(|o| o.max_vertices = 150);
    let pieces = prepare(&scene, &options)
        .unwrap()
        .cook_pieces(&options, &|_| {})
        .unwrap();
    assert_eq!(
        pieces
            .iter()
            .map(|piece| piece.report.triangles)
            .sum::<usize>(),
        5 * 400
    );
    for piece in &pieces {
        assert!(piece.report.vertices <= 150 && piece.report.error.max < 0.1);
        assert_eq!(
            piece.report.source_to_model,
            pieces[0].report.source_to_model
        );
    }
}

#[test]
fn degenerate_meshes_are_cooked_or_refused() {
    let mut scene = limbs(1, 2, [8, 8]);
    sway(&mut scene, 2);
    let flattenings = [
        Vec3::ZERO,
        Vec3::Z,
        Vec3::new(0.0, 1.0, 1.0),
        Vec3::splat(1e-20),
        Vec3::splat(1e30),
    ];
    for (factor, most) in flattenings
        .into_iter()
        .flat_map(|factor| [(factor, 3), (factor, 20), (factor, 1024)])
    {
        let mut scene = scene.clone();
        for vertex in &mut scene.meshes[0].vertices {
            (vertex.position, vertex.uv) = (vertex.position * factor, vertex.uv * factor.xy());
        }
        match try_cook(&scene, &options(|o| o.max_vertices = most)) {
            Ok(cooked) => assert!(
                cooked.model().vertex_count() <= most && cooked.report.error.max.is_finite()
            ),
            Err(error) => assert!(
                matches!(error, FitError::Unfit(_) | FitError::OverBudget(_)),
                "{error}"
            ),
        }
    }
}

#[test]
fn the_header_states_the_true_unit_or_the_report_gives_the_factor() {
    // The panel is 40 inches tall.
    for (scale, is_true) in [(2.0, true), (0.25, false)] {
        let cooked = cook(&figures::panel(1, figures::material(None)), |o| {
            o.scale = scale
        });
        let model = cooked.model();
        let top = (0..model.vertex_count())
            .map(|index| model.vertex(index)[1])
            .max()
            .unwrap();
        let by_header = f32::from(top) * f32::from(model.local_to_world_q12()) / 4096.0;
        assert_eq!(by_header, 40.0 * scale * cooked.report.header_scale);
        assert_eq!(cooked.report.header_scale == 1.0, is_true);
    }
}
