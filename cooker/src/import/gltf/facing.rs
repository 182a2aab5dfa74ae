//! Notices a character that was exported standing sideways.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use crate::scene::Bone;

/// glTF says that a model faces +Z. If its left and right bones lie along Z, it plainly does
/// not, and this returns the way along X that it does face.
pub fn sideways(bones: &[Bone], pose: &[Affine3A]) -> Option<Vec3> {
    const FEWEST_PAIRS: usize = 2;
    let mut pairs = BTreeMap::<String, [Option<Vec3>; 2]>::new();
    for (bone, placed) in bones.iter().zip(pose) {
        if let Some((side, rest)) = split_side(&bone.name) {
            pairs.entry(rest).or_default()[side] = Some(placed.translation.into());
        }
    }
    let leftwards: Vec<Vec3> = pairs
        .into_values()
        .filter_map(|[left, right]| (left? - right?).try_normalize())
        .collect();
    let along_z = leftwards.iter().map(|left| left.z).sum::<f32>() / leftwards.len() as f32;
    (leftwards.len() >= FEWEST_PAIRS && along_z.abs() > 0.8).then(|| Vec3::NEG_X * along_z.signum())
}

/// 0 for a name on the left and 1 for one on the right, and the name without its side.
fn split_side(name: &str) -> Option<(usize, String)> {
    let name = name.to_lowercase();
    [("left", "l"), ("right", "r")]
        .into_iter()
        .enumerate()
        .find_map(|(side, (word, letter))| {
            let words = name.split(|c: char| !c.is_alphanumeric());
            let rest: String = words
                .clone()
                .filter(|&found| found != letter)
                .map(|found| found.replace(word, ""))
                .collect();
            (rest != words.collect::<String>()).then_some((side, rest))
        })
}
