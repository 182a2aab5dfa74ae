//! Predicts the console's cycles for posing and drawing one instance of a model.
//!
//! The prediction is a weighted sum of what the model asks of the runtime. `cargo xtask cycles`
//! measures real models in the emulator, prints how far out it is, and fits new [`WEIGHTS`].

use std::collections::BTreeSet;

use hmd8::Model;
use hmd8::format::stream::Record;

/// The cycles for each item of a [`Workload`].
pub const WEIGHTS: Workload = Workload {
    instances: 7000.0,
    track_instances: 1000.0,
    track_bones: 540.0,
    track_ranges: 300.0,
    palette_ranges: 430.0,
    vertices: 16.0,
    quads: 65.0,
    triangles: 42.0,
    state_changes: 40.0,
};

/// What it costs to decode and compose a track bone.
pub(crate) const TRACK_BONE: f32 = WEIGHTS.track_bones;
/// What it costs besides to have vertices on a bone.
pub(crate) const SKINNED_BONE: f32 = WEIGHTS.track_ranges;
/// What a vertex of a closed mesh costs with its two triangles, of which most pair into quads.
pub(crate) const VERTEX_WITH_FACES: f32 =
    WEIGHTS.vertices + 0.75 * WEIGHTS.quads + 0.5 * WEIGHTS.triangles;

macro_rules! workload {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// How many times one instance has the runtime do each thing that takes time.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Workload {
            $($(#[$doc])* pub $field: f32,)*
        }

        impl Workload {
            /// Each field's name and value.
            pub fn terms(&self) -> Vec<(&'static str, f32)> {
                vec![$((stringify!($field), self.$field)),*]
            }
        }
    };
}

workload! {
    /// Always 1: advancing the player, and setting up the draw call.
    instances,
    /// 1 with tracks.
    track_instances,
    /// Decoded and composed.
    track_bones,
    /// Matrices that are made from track bones.
    track_ranges,
    /// Matrices that are blended from bone palettes.
    palette_ranges,
    /// Projected.
    vertices,
    /// Faces of two triangles.
    quads,
    /// Faces of one.
    triangles,
    /// Changes of light or material, and starts of projection.
    state_changes,
}

impl Workload {
    /// That of the default body, in one clip.
    pub fn of(model: &Model) -> Self {
        let mut work = Self {
            instances: 1.0,
            track_bones: model.posed_track_bones() as f32,
            ..Self::default()
        };
        let mut ranges = BTreeSet::new();
        for record in model.stream_records(model.body_variant(0)) {
            match record {
                Record::Face(face) if face.is_quad() => work.quads += 1.0,
                Record::Face(_) => work.triangles += 1.0,
                Record::Project { count, .. } => {
                    work.vertices += f32::from(count);
                    work.state_changes += 1.0;
                }
                Record::Matrix(range) => _ = ranges.insert(range),
                Record::Light(_) | Record::Material(_) | Record::End => work.state_changes += 1.0,
            }
        }
        if model.has_tracks() {
            (work.track_instances, work.track_ranges) = (1.0, ranges.len() as f32);
        } else {
            work.palette_ranges = ranges.len() as f32;
        }
        work
    }

    /// To the nearest ten.
    pub fn cycles(&self) -> usize {
        let terms = self.terms().into_iter().zip(WEIGHTS.terms());
        let sum: f32 = terms.map(|((_, count), (_, weight))| count * weight).sum();
        (sum / 10.0).round() as usize * 10
    }
}
