//! What each level of detail holds and costs.

use std::collections::BTreeSet;
use std::fmt;

use hmd8::{Body, Camera, Model, Projection, Renderer};
use serde::{Deserialize, Serialize};

use crate::cycles::Workload;

/// One level of detail of a model.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct LodReport {
    /// Over all bodies.
    pub vertices: usize,
    /// Over all bodies.
    pub triangles: usize,
    /// Those of the model's bones that the level poses.
    pub bones: usize,
    /// The predicted cycles to advance, pose and draw one instance of the default body: in one clip,
    /// flat-shaded and 100 pixels tall, with the scratchpad lent.
    pub cycles: usize,
    /// The error by which the runtime chooses it, in inches. It is 0 for the finest.
    pub error_inches: f32,
}

impl LodReport {
    pub(crate) fn all(model: &Model) -> Vec<Self> {
        let report = |level: usize| {
            let lod = model.lod(level);
            let ranges = (0..lod.bone_range_count()).map(|range| lod.bone_range(range).bone);
            let is_posed = |&&bone: &&u8| usize::from(bone) < lod.posed_track_bones();
            Self {
                vertices: lod.vertex_count(),
                triangles: lod
                    .triangle_count()
                    .max(lod.body_triangle_count(Body::EVERY_PART)),
                bones: match lod.tracks() {
                    Some(tracks) => tracks.map.iter().filter(is_posed).count(),
                    None if level == 0 => lod.bone_count(),
                    None => ranges.collect::<BTreeSet<_>>().len(),
                },
                cycles: Workload::of(&lod).cycles(),
                error_inches: model.lod_error(level).to_num(),
            }
        };
        (0..model.lod_count()).map(report).collect()
    }

    /// How many pixels a length of `inches` covers where the default tolerance takes this level.
    pub(crate) fn pixels_at_switch(&self, inches: f32) -> f32 {
        let renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
        renderer.lod_tolerance.to_num::<f32>() * inches / self.error_inches
    }
}

/// A row for each level of a model that is `size` inches long.
pub(super) fn write_rows(f: &mut fmt::Formatter, lods: &[LodReport], size: f32) -> fmt::Result {
    writeln!(
        f,
        "  {:<11}{:>8}  to pose and draw one, as predicted",
        "cycles", lods[0].cycles
    )?;
    for (level, lod) in lods.iter().enumerate().skip(1) {
        writeln!(
            f,
            "  {:<11}{:>8}  with {} vertices, {} triangles and {} bone{}, from {:.0} pixels down",
            format!(" at LOD {level}"),
            lod.cycles,
            lod.vertices,
            lod.triangles,
            lod.bones,
            if lod.bones == 1 { "" } else { "s" },
            lod.pixels_at_switch(size).min(9999.0),
        )?;
    }
    Ok(())
}
