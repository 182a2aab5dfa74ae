//! Finds a model's face, for a close-up.

use glam::Vec3A;
use hmd8::{BoneId, Model};

/// Without a head, the face is taken to be in this share of the model's height, from the top.
const TOP: f32 = 0.2;

/// Whether each vertex is part of the head. `posed` has those that show.
pub fn vertices(model: &Model, posed: &[Option<Vec3A>]) -> Vec<bool> {
    let is_head = |bone: BoneId| {
        let name = model.bone_name(bone).unwrap_or_default().to_lowercase();
        let own = name.split('~').next().unwrap_or_default();
        (own.split(|letter: char| !letter.is_alphabetic())).any(|word| word.ends_with("head"))
    };
    let mut chosen = vec![false; posed.len()];
    for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
        let mut lineage = std::iter::successors(Some(range.bone), |&bone| model.bone_parent(bone));
        chosen[range.first..][..range.count].fill(lineage.any(is_head));
    }
    if (chosen.iter().zip(posed)).any(|(&is_chosen, place)| is_chosen && place.is_some()) {
        return chosen;
    }
    let (min, max) = crate::fit::bounds(posed.iter().flatten().copied());
    let is_high = |place: Vec3A| place.y >= max.y - (max.y - min.y) * TOP;
    posed
        .iter()
        .map(|place| place.is_some_and(is_high))
        .collect()
}
