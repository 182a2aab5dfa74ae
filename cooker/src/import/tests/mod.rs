//! The importers, tried through [`import`] on real models and on small ones of our own making.

mod confinement;
mod damage;
mod edits;
mod fbx;
mod gltf;
mod gltf_downloads;
mod goldsrc;
mod retargeting;
mod scn;
mod scn_animation;
mod scn_corpus;
mod scn_parts;
mod source_animation;
mod source_corpus;
mod source_engine;
mod source_files;
mod source_materials;
mod source_model;

use std::path::{Path, PathBuf};

use clap::Parser;
use glam::{Affine3A, Quat, Vec3};
use hmd8_samples::tiny::swatch;
use hmd8_samples::{Files, Pose};
use image::{Rgba, RgbaImage};
use serde_json::Value;

use super::ImportErrorKind::{self, BadOption, Damaged, Empty, TooLarge, Unreadable, Unsupported};
use super::{ImportError, ImportOptions, Imported, import};
use crate::scene::{Alpha, Clip, Mesh, Scene, model_space};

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

/// A model in `tests/models`. In flags, `~` stands for its folder.
#[track_caller]
pub fn stored(name: &str, flags: &[&str]) -> Imported {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/models")
        .join(name);
    let flags = Vec::from_iter(
        flags
            .iter()
            .map(|flag| flag.replace('~', path.parent().unwrap().to_str().unwrap())),
    );
    load(&path, &Vec::from_iter(flags.iter().map(String::as_str)))
}

fn triangle_count(scene: &Scene) -> usize {
    shown(scene, 0).map(|mesh| mesh.triangles.len()).sum()
}

/// The bones in model space, at a time in seconds.
fn pose_at(scene: &Scene, name: &str, seconds: f32) -> Vec<Affine3A> {
    let clip = clip(scene, name);
    pose(
        scene,
        name,
        seconds / clip.seconds * (clip.frame_count - 1) as f32,
    )
}

/// Some files on disk, one of which is the model. In flags, `~` stands for their folder.
struct Folder {
    root: tempfile::TempDir,
    model: PathBuf,
}

impl Folder {
    fn new(files: &Files, model: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        hmd8_samples::write(files, root.path()).unwrap();
        Self {
            model: root.path().join(model),
            root,
        }
    }

    fn try_load(&self, flags: &[&str]) -> Result<Imported, ImportError> {
        let flags = Vec::from_iter(
            flags
                .iter()
                .map(|flag| flag.replace('~', self.root.path().to_str().unwrap())),
        );
        try_load(
            &self.model,
            &Vec::from_iter(flags.iter().map(String::as_str)),
        )
    }

    #[track_caller]
    fn load(&self, flags: &[&str]) -> Imported {
        self.try_load(flags)
            .map_err(|error| error.to_string())
            .unwrap()
    }

    /// The scene of a model that must give no warning, but that a clip travels, as many samples' do.
    #[track_caller]
    fn scene(&self, flags: &[&str]) -> Scene {
        let mut imported = self.load(flags);
        imported
            .warnings
            .retain(|line| !line.contains("end far from where they start"));
        assert_eq!(imported.warnings, [""; 0]);
        imported.scene
    }

    #[track_caller]
    fn assert_refused(&self, flags: &[&str], kind: ImportErrorKind, words: &[&str]) {
        let error = self.try_load(flags).map(drop).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        // Windows joins paths with backslashes.
        let text = error.to_string().replace('\\', "/");
        let is_in_text = |word: &&str| text.contains(&word.replace('\\', "/"));
        assert!(words.iter().all(is_in_text), "{error}");
    }
}

#[track_caller]
fn assert_warns(imported: &Imported, words: &[&str]) {
    let found = imported
        .warnings
        .iter()
        .any(|warning| words.iter().all(|word| warning.contains(word)));
    assert!(found, "{:?}", imported.warnings);
}

#[track_caller]
fn assert_same(found: &Scene, expected: &Scene) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

/// Overwrites the first place that holds `old`.
fn patch(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    let at = bytes
        .windows(old.len())
        .position(|window| window == old)
        .unwrap();
    bytes[at..at + new.len()].copy_from_slice(new);
}

fn clip<'a>(scene: &'a Scene, name: &str) -> &'a Clip {
    scene.clips.iter().find(|clip| clip.name == name).unwrap()
}

fn clip_names(scene: &Scene) -> Vec<&str> {
    scene.clips.iter().map(|clip| clip.name.as_str()).collect()
}

fn bone(scene: &Scene, name: &str) -> usize {
    scene
        .bones
        .iter()
        .position(|bone| bone.name == name)
        .unwrap()
}

/// The direction that a mesh's first triangle faces in a pose.
fn facing(mesh: &Mesh, pose: &[Affine3A]) -> Vec3 {
    let points = skinned(mesh, pose);
    let [a, b, c] = mesh.triangles[0]
        .corners
        .map(|corner| points[corner as usize]);
    (b - a).cross(c - a).normalize()
}

/// The folder that an environment variable names, without which a test is skipped.
pub fn corpus(variable: &str) -> Option<PathBuf> {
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
    let clip = self::clip(scene, clip);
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
