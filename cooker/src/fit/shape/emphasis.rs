//! Scales up the parts that matter most, such as a head, so that the simplifier keeps more of them.

use glam::{Affine3A, Vec3A};

use crate::fit::bvh::area_vector;
use crate::fit::prepared::{PreparedScene, Surface};

/// People look at faces, so heads are enlarged towards this share of the area, within these scales.
const HEAD_AREA: f32 = 0.3;
const HEAD_SCALES: [f32; 2] = [1.1, 1.8];
/// An alternative body is on show less than the default one.
const OTHER_BODY: f32 = 0.6;

pub struct Emphasis<'a> {
    surface: &'a Surface,
    /// For each bone, the head that it is part of.
    heads: Vec<Option<usize>>,
    head_scale: f32,
    /// For each point.
    scales: Vec<f32>,
}

impl<'a> Emphasis<'a> {
    pub fn new(prepared: &PreparedScene, surface: &'a Surface) -> Self {
        let is_head = |&bone: &usize| {
            let name = prepared.scene.bones[bone].name.to_lowercase();
            name.split(|letter: char| !letter.is_alphabetic())
                .any(|word| word.ends_with("head"))
        };
        let heads: Vec<_> = (0..prepared.scene.bones.len())
            .map(|bone| prepared.rig.lineage(bone).filter(is_head).last())
            .collect();
        let (mut area, mut head_area) = (0.0, f32::MIN_POSITIVE);
        for facet in &surface.facets {
            if prepared.layers[facet.layer].is_in(prepared.parts.bodies.variants[0]) {
                let own = area_vector(surface.corners(facet)).length();
                let bone = surface.points[facet.points[0]].skin[0].bone;
                area += own;
                head_area += heads[bone].map_or(0.0, |_| own);
            }
        }
        let [least, most] = HEAD_SCALES;

        let mut parts = vec![0_u32; surface.points.len()];
        for facet in &surface.facets {
            facet
                .points
                .iter()
                .for_each(|&point| parts[point] |= 1 << prepared.layers[facet.layer].part);
        }
        // A part that is joined to another must stay its size.
        let joined = parts
            .iter()
            .filter(|parts| parts.count_ones() > 1)
            .fold(0, |all, parts| all | parts);
        let whole = joined | prepared.parts.bodies.variants[0];
        let scales = parts
            .iter()
            .map(|parts| if parts & whole == 0 { OTHER_BODY } else { 1.0 });
        Self {
            surface,
            heads,
            head_scale: (HEAD_AREA * area / head_area).sqrt().clamp(least, most),
            scales: scales.collect(),
        }
    }

    /// Where the simplifier is to see a point that is at `place` in a pose.
    pub fn apply(&self, point: usize, place: Vec3A, pose: &[Affine3A]) -> Vec3A {
        let skin = self.surface.points[point].skin.iter();
        let outward = skin.filter_map(|pull| {
            Some((place - pose[self.heads[pull.bone]?].translation) * pull.weight)
        });
        (place + outward.sum::<Vec3A>() * (self.head_scale - 1.0)) * self.scales[point]
    }
}
