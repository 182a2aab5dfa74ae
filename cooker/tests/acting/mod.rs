//! What a game can control, from source files through the command to the runtime.

mod blends;
mod faces;
mod moving_textures;
mod scenery;

use glam::{IVec3, Vec3};
use hmd8::{Affine, Model, Posture};
use hmd8_samples::{Files, source, tiny};
use serde_json::Value;

use crate::Project;

/// A blob at an aligned address, and its report.
struct Cooked {
    words: Vec<u32>,
    report: Value,
}

impl Project {
    fn with_files(files: &Files) -> Self {
        let folder = tempfile::tempdir().unwrap();
        hmd8_samples::write(files, folder.path()).unwrap();
        Self {
            fox: Default::default(),
            folder,
        }
    }

    fn with_source(model: &source::Model) -> Self {
        Self::with_files(&tiny::source::files(model))
    }

    /// Cooks a manifest whose one level is `den`, and gives its last model to `check`.
    fn with_pooled(&self, manifest: &str, check: impl FnOnce(&Model)) {
        std::fs::write(self.path("game.toml"), manifest).unwrap();
        self.run("pool game.toml -o packs", 0);
        let mut memory = vec![0_u32; 30_000];
        let mut pool = hmd8::Pool::new(zerocopy::IntoBytes::as_mut_bytes(&mut memory[..])).unwrap();
        let level = pool.load(&self.read("packs/den.pack"), |_, _| {}).unwrap();
        let (id, _) = pool.models(level).last().unwrap();
        check(&pool.model(level, id).unwrap());
    }

    fn cooked(&self, line: &str) -> Cooked {
        self.run(&format!("cook {line} -o out.hmd8 --report out.json"), 0);
        let words = self.read("out.hmd8");
        Cooked {
            words: Vec::from_iter(
                words
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word)),
            ),
            report: serde_json::from_slice(&self.read("out.json")).unwrap(),
        }
    }
}

impl Cooked {
    fn model(&self) -> Model<'_> {
        Model::from_bytes(zerocopy::IntoBytes::as_bytes(&self.words[..])).unwrap()
    }
}

fn scratch() -> [Affine; 64] {
    [Affine::IDENTITY; 64]
}

/// Each vertex in inches along Source's axes: forwards, left and up.
fn points(model: &Model, posture: &Posture) -> Vec<Vec3> {
    let mut posed = vec![None; model.vertex_count()];
    model.pose_vertices(posture, model.body_variant(0), &mut posed);
    let inches =
        |[x, y, z]: [i32; 3]| IVec3::new(x, z, y).as_vec3() / (model.unit_shift() as f32).exp2();
    posed.into_iter().flatten().map(inches).collect()
}

#[track_caller]
fn assert_holds(points: &[Vec3], wanted: impl Into<Vec3>, slack: f32) {
    let wanted = wanted.into();
    let is_near = |point: &Vec3| point.distance(wanted) < slack;
    assert!(
        points.iter().any(is_near),
        "{wanted} is not among {points:?}"
    );
}
