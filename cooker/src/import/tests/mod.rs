//! The importers, tried through [`import`] on real models and on small ones of our own making.

mod source_corpus;

use std::path::{Path, PathBuf};

use clap::Parser;
use glam::{Affine3A, Vec3};
use serde_json::Value;

use super::{ImportError, ImportOptions, Imported, import};
use crate::scene::{Mesh, Scene, model_space};

/// Imports with options written as on the command line.
fn try_load(path: &Path, flags: &[&str]) -> Result<Imported, ImportError> {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Line {
        #[command(flatten)]
        options: ImportOptions,
    }
    import(path, &Line::parse_from(flags).options)
}

#[track_caller]
fn load(path: &Path, flags: &[&str]) -> Imported {
    try_load(path, flags)
        .map_err(|error| error.to_string())
        .unwrap()
}

/// The folder that an environment variable names, without which a test is skipped.
fn corpus(variable: &str) -> Option<PathBuf> {
    let folder = std::env::var_os(variable).filter(|value| !value.is_empty());
    if folder.is_none() {
        // Not `eprintln!`, which the test harness would swallow.
        let note = format!("skipped a test on real models: {variable} is not set\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    folder.map(PathBuf::from)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn vector(json: &Value) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| json[axis].as_f64().unwrap() as f32))
}

/// The bones in model space, at a frame of a clip that may lie between two.
fn pose(scene: &Scene, clip: &str, frame: f32) -> Vec<Affine3A> {
    let clip = scene.clips.iter().find(|found| found.name == clip).unwrap();
    let at = |bone: usize, step: usize| clip.bones[bone].frame(frame as usize + step);
    model_space(&scene.bones, |bone| {
        at(bone, 0).lerp(at(bone, 1), frame.fract())
    })
}

fn rest_pose(scene: &Scene) -> Vec<Affine3A> {
    model_space(&scene.bones, |bone| scene.bones[bone].rest)
}

/// The meshes of the default body at one level of detail.
fn shown(scene: &Scene, lod: usize) -> impl Iterator<Item = &Mesh> {
    scene
        .meshes
        .iter()
        .filter(move |mesh| mesh.lod == lod && mesh.body.is_none_or(|body| body.option == 0))
}

fn skinned(mesh: &Mesh, pose: &[Affine3A]) -> Vec<Vec3> {
    let place = |joint: u16, point| {
        let joint = mesh.joints[usize::from(joint)];
        (pose[joint.bone] * joint.inverse_bind).transform_point3(point)
    };
    let vertices = mesh.vertices.iter();
    vertices
        .map(|vertex| {
            vertex
                .influences
                .iter()
                .map(|by| place(by.joint, vertex.position) * by.weight)
                .sum()
        })
        .collect()
}

fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points
        .into_iter()
        .fold([Vec3::MAX, Vec3::MIN], |[min, max], point| {
            [min.min(point), max.max(point)]
        })
}

fn posed_bounds(scene: &Scene, pose: &[Affine3A]) -> [Vec3; 2] {
    bounds(shown(scene, 0).flat_map(|mesh| skinned(mesh, pose)))
}

/// The share of triangles that are wound the way that their normals point.
fn outward_share(scene: &Scene) -> f32 {
    let agreeing = scene.meshes.iter().flat_map(|mesh| {
        mesh.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle
                .corners
                .map(|corner| &mesh.vertices[corner as usize]);
            (b.position - a.position)
                .cross(c.position - a.position)
                .dot(a.normal + b.normal + c.normal)
                > 0.0
        })
    });
    agreeing.clone().filter(|&agrees| agrees).count() as f32 / agreeing.count() as f32
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32, what: &str) {
    let (found, expected) = (found.into(), expected.into());
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{what}: found {found}, expected {expected}"
    );
}
