//! Predicts the console's cycles for posing and drawing one instance of a model.
//!
//! The prediction is a weighted sum of what the model asks of the runtime. `cargo xtask cycles`
//! measures real models in the emulator, prints how far out it is, and fits new [`WEIGHTS`].

use std::collections::BTreeSet;

use hmd8::Model;
use hmd8::format::stream::Record;

/// The cycles for each item of a [`Workload`].
pub const WEIGHTS: Workload = Workload {
    instances: 9370.0,
    track_instances: 330.0,
    track_bones: 495.0,
    track_ranges: 280.0,
    palette_ranges: 495.0,
    scaled_ranges: 2000.0,
    materials: 150.0,
    vertices: 20.2,
    quads: 52.9,
    triangles: 60.7,
    state_changes: 40.0,
    plain_triangles: 217.0,
};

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
    /// Matrices whose lights are made unit length again, since some bone scales.
    scaled_ranges,
    /// Prepared for each instance.
    materials,
    /// Projected.
    vertices,
    /// Faces of two triangles.
    quads,
    /// Faces of one.
    triangles,
    /// Changes of light or material, and starts of projection.
    state_changes,
    /// Those of a file with no face stream, in place of the four above.
    plain_triangles,
}

impl Workload {
    /// That of the default body, in one clip.
    pub fn of(model: &Model) -> Self {
        let body = model.body_variant(0);
        let mut work = Self::of_stream(model.stream_records(body));
        if work.state_changes == 0.0 {
            let ranges = (0..model.bone_range_count()).map(|range| model.bone_range(range));
            let shown = ranges.filter(|range| !model.has_body_masks() || range.body_mask & 1 != 0);
            work.palette_ranges = shown.count() as f32;
            work.plain_triangles = model.body_triangle_count(body) as f32;
        }
        work.posed(model.posed_track_bones(), model.relights_scaled_bones())
    }

    /// That of a face stream, with bone palettes.
    pub(crate) fn of_stream(records: impl Iterator<Item = Record>) -> Self {
        let mut work = Self {
            instances: 1.0,
            ..Self::default()
        };
        let mut ranges = BTreeSet::new();
        for record in records {
            match record {
                Record::Face(face) if face.is_quad() => work.quads += 1.0,
                Record::Face(_) => work.triangles += 1.0,
                Record::Project { count, .. } => work.vertices += f32::from(count),
                Record::Matrix(range) => _ = ranges.insert(range),
                Record::Material(index) => {
                    work.materials = work.materials.max(f32::from(index) + 1.0)
                }
                Record::Light(_) | Record::End => {}
            }
            work.state_changes += f32::from(!matches!(record, Record::Face(_) | Record::Matrix(_)));
        }
        work.palette_ranges = ranges.len() as f32;
        work
    }

    /// About that of a small mesh that is not yet textured, with bone palettes.
    pub(crate) fn typical(vertices: usize, triangles: usize, ranges: usize) -> Self {
        Self {
            instances: 1.0,
            palette_ranges: ranges as f32,
            materials: 1.0,
            vertices: vertices as f32,
            quads: triangles as f32 / 4.0,
            triangles: triangles as f32 / 2.0,
            state_changes: 3.0 * ranges as f32,
            ..Self::default()
        }
    }

    /// The same mesh with so many track bones, or with bone palettes if that is 0.
    pub(crate) fn posed(mut self, track_bones: usize, scales: bool) -> Self {
        self.scaled_ranges = self.palette_ranges * f32::from(scales);
        if track_bones > 0 {
            (self.track_instances, self.track_bones) = (1.0, track_bones as f32);
            self.track_ranges = std::mem::take(&mut self.palette_ranges);
        }
        self
    }

    /// The same as it would be in a plain file.
    pub(crate) fn plain(self) -> Self {
        Self {
            instances: 1.0,
            palette_ranges: self.palette_ranges,
            plain_triangles: 2.0 * self.quads + self.triangles,
            ..Self::default()
        }
    }

    /// To the nearest ten.
    pub fn cycles(&self) -> usize {
        let terms = self.terms().into_iter().zip(WEIGHTS.terms());
        let sum: f32 = terms.map(|((_, count), (_, weight))| count * weight).sum();
        (sum / 10.0).round() as usize * 10
    }
}
