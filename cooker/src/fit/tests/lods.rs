//! Levels of detail, budgets of cycles, and moving a model onto another's rig.

use glam::Quat;

use super::figures::{cubes, limbs, material, panel, sway};
use super::*;
use crate::AnimKind;
use crate::fit::Bvh;
use crate::fit::picture::hole_width;
use crate::fit::shape::{MeshLimits, Shape};
use crate::import::{onto_rig_of, rig_mismatch};

fn figure() -> Scene {
    let mut scene = limbs(3, 6, [8, 16]);
    sway(&mut scene, 20);
    scene
}

fn with_levels(count: usize) -> impl Fn(&mut FitOptions) {
    move |options| {
        (options.lod_count, options.anim) = (count, Some(AnimKind::Tracks));
        options.max_vertices = 360;
    }
}

#[test]
fn coarse_levels_add_little_and_leave_the_finest_as_it_was() {
    let scene = figure();
    let [one, three] = [1, 3].map(|count| cook(&scene, with_levels(count)));
    let (alone, bytes, lods) = (one.report.bytes, three.report.bytes, &three.report.lods);
    assert_eq!(bytes.animation, alone.animation);
    assert!(bytes.resident * 2 <= alone.resident * 3 && bytes.vram * 4 <= alone.vram * 5);
    assert_eq!(three.triangles(0, 0.4), one.triangles(0, 0.4));
    assert!(
        lods[2].bones < lods[0].bones && lods[2].cycles * 3 <= lods[0].cycles,
        "{lods:?}"
    );

    // Each level moves with the source, about as closely as it says.
    for (level, report) in lods.iter().enumerate().skip(1) {
        let (model, mut scratch) = (three.model().lod(level), [Affine::IDENTITY; 64]);
        let posture = model
            .posture_at(0_usize, Phase(0x6666), 0, &mut scratch)
            .unwrap();
        let mut vertices = vec![None; report.vertices];
        model.pose_vertices(&posture, model.body_variant(0), &mut vertices);
        let source = source_triangles(&scene, 0, 0.4);
        let source = Bvh::new(source.into_iter().map(|corners| corners.map(Into::into)));
        let inches = scene.space.metres_per_unit / 0.0254;
        for vertex in vertices.into_iter().map(Option::unwrap) {
            let at = three
                .to_source()
                .transform_point3(IVec3::from(vertex).as_vec3());
            let distance = source
                .nearest(at.into(), f32::MAX, |_| true)
                .unwrap()
                .distance
                * inches;
            assert!(
                distance < 2.5 * report.error_inches,
                "{distance} at {report:?}"
            );
        }
    }
}

#[test]
fn a_coarse_level_wraps_objects_that_overlap() {
    // A block 24 inches wide, of 27 cubes. The coarsest level has too few vertices for each to be a solid.
    let steps = |at: i32| IVec3::new(at % 3, at / 3 % 3, at / 9) - 1;
    let block = cubes(&Vec::from_iter((0..27).map(|at| steps(at).as_vec3() * 7.0)));
    let prepared = prepare(&block, &FitOptions::default()).unwrap().prepared;
    let limits = MeshLimits {
        vertices: 24,
        triangles: 48,
    };
    let shape = Shape::fit_coarse(&prepared, limits).unwrap();
    let corners = (shape.faces.iter()).map(|face| face.corners.map(|at| shape.positions[at]));
    let level = Bvh::new(corners);
    for outside in (0..27).map(steps).filter(|&at| at != IVec3::ZERO) {
        let nearest = level.nearest(outside.as_vec3a() * 12.0, f32::MAX, |_| true);
        assert!(nearest.unwrap().distance < 1.0, "{outside}");
    }
    // The sides of the cubes within, up to 10 inches deep, are not missed.
    let lods = cook(&block, with_levels(3)).report.lods;
    assert!(lods[2].error_inches < 1.0, "{lods:?}");
}

#[test]
fn a_hole_counts_by_its_width() {
    let options = FitOptions::default();
    let prepared = prepare(&panel(5, material(None)), &options)
        .unwrap()
        .prepared;
    let limits = MeshLimits::of(&options);
    let mut shape = Shape::fit(&prepared, limits, &mut Warnings::default()).unwrap();
    assert_eq!(hole_width(&prepared, &shape), 0.0);
    // The middle cell is a fifth of the panel, and is seen from several sides.
    let middle = shape.positions.iter().sum::<glam::Vec3A>() / 36.0;
    let is_inner = |corner: usize| shape.positions[corner].distance(middle) < 6.0;
    (shape.faces).retain(|face| !face.corners.into_iter().all(is_inner));
    let width = hole_width(&prepared, &shape);
    assert!((12.0..=21.0).contains(&width), "{width}");
}

#[test]
fn a_mesh_too_small_for_its_levels_says_so() {
    let cooked = cook(&cubes(&[Vec3::ZERO]), with_levels(3));
    assert!(cooked.warns_of("room for 1 of the 3 levels") && cooked.report.lods.len() == 1);
}

#[test]
fn a_budget_of_cycles_is_met_or_one_that_can_be_is_offered() {
    let scene = figure();
    let within =
        |cycles: usize| move |options: &mut FitOptions| options.max_cycles = cycles.try_into().ok();
    let cycles = cook(&scene, within(30_000)).report.lods[0].cycles;
    assert!((26_000..=30_000).contains(&cycles), "{cycles}");
    let offered = suggested(&refusal(&scene, within(5000)), "--max-cycles");
    assert!(cook(&scene, within(offered)).report.lods[0].cycles <= offered);
}

#[test]
fn a_model_on_another_rig_keeps_its_shape_whatever_its_own_axes_and_unit() {
    let owner = figure();
    let mut model = owner.clone();
    // The same figure in another unit, with each bone rolled about its own length.
    let (size, roll) = (
        4.0,
        Quat::from_axis_angle(owner.bones[1].rest.translation.normalize(), 1.0),
    );
    model.space.metres_per_unit /= size;
    for bone in &mut model.bones {
        let above = bone.parent.map_or(Quat::IDENTITY, |_| roll.inverse());
        bone.rest.translation = above * bone.rest.translation * size;
        bone.rest.rotation = above * bone.rest.rotation * roll;
    }
    let rest = model.rest_pose();
    for mesh in &mut model.meshes {
        mesh.vertices
            .iter_mut()
            .for_each(|vertex| vertex.position *= size);
        mesh.joints
            .iter_mut()
            .for_each(|joint| joint.inverse_bind = rest[joint.bone].inverse());
    }
    let mut strange = model.clone();

    onto_rig_of(&mut model, &owner, 1.0).unwrap();
    let [own, owners] = [&model, &owner].map(|scene| source_triangles(scene, 0, 0.4).concat());
    assert!(
        own.iter()
            .zip(owners)
            .all(|(own, owners)| own.distance(owners) < 0.01)
    );

    strange.bones[3].name = "tentacle".into();
    strange.bones[9].parent = Some(1);
    let fault = rig_mismatch(&strange, &owner).unwrap();
    let misplaced = format!("other parents to these bones: {}", owner.bones[9].name);
    assert!(
        fault.contains("lacks these bones: tentacle") && fault.contains(&misplaced),
        "{fault}"
    );
}
