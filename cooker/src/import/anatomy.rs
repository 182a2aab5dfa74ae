//! Tells the parts of a character from the names that rigs usually give their bones.

use crate::scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// Splits `mixamorig:LeftUpLeg`, `Bip01 L Thigh` or `upperleg.l` into words in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a word of the name ends in one of `endings`, as `forearm` does in `arm`.
pub fn is_named(name: &str, endings: &[&str]) -> bool {
    words(name)
        .iter()
        .any(|word| endings.iter().any(|ending| word.ends_with(ending)))
}

pub fn side(name: &str) -> Option<Side> {
    words(name).iter().find_map(|word| match word.as_str() {
        "l" | "left" => Some(Side::Left),
        "r" | "right" => Some(Side::Right),
        _ => None,
    })
}

pub fn is_leg(name: &str) -> bool {
    is_named(
        name,
        &[
            "thigh", "leg", "calf", "shin", "knee", "foot", "toe", "toes",
        ],
    )
}

/// The bone from which the whole body hangs.
pub fn hips(scene: &Scene) -> usize {
    /// The rest of the vertices may be a prop or a shadow that hangs from the root.
    const BODY_SHARE: f32 = 0.9;
    let mut below = vec![0_usize; scene.bones.len()];
    for mesh in scene.default_meshes() {
        for vertex in &mesh.vertices {
            below[mesh.joints[usize::from(vertex.influences[0].joint)].bone] += 1;
        }
    }
    let total: usize = below.iter().sum();
    for (index, bone) in scene.bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            below[parent] += below[index];
        }
    }
    let bones = || 0..scene.bones.len();
    let is_hips = |&bone: &usize| {
        below[bone] * 2 > total && is_named(&scene.bones[bone].name, &["hips", "hip", "pelvis"])
    };
    let holds_the_body = |&bone: &usize| below[bone] as f32 >= total as f32 * BODY_SHARE;
    (bones().rfind(is_hips))
        .or_else(|| bones().rfind(holds_the_body))
        .or_else(|| bones().rev().max_by_key(|&bone| below[bone]))
        .unwrap_or(0)
}

/// The lowest bone of the upper body.
pub fn spine(scene: &Scene) -> Option<usize> {
    (scene.bones.iter()).position(|bone| is_named(&bone.name, &["spine", "torso", "chest"]))
}

/// Half-Life's number for the part that a bone, or its nearest named ancestor, belongs to.
pub fn hit_group(scene: &Scene, bone: usize) -> u8 {
    let group = |bone: usize| {
        let name = &scene.bones[bone].name;
        let is = |endings| is_named(name, endings);
        let is_right = u8::from(side(name) == Some(Side::Right));
        let is_above_a_spine = || {
            scene
                .lineage(bone)
                .skip(1)
                .any(|above| is_named(&scene.bones[above].name, &["spine"]))
        };
        Some(match () {
            () if is(&["head", "neck"]) => 1,
            () if is(&["chest", "torso", "clavicle", "shoulder"]) => 2,
            () if is(&["spine"]) && is_above_a_spine() => 2,
            () if is(&["arm", "hand", "wrist", "elbow"]) => 4 + is_right,
            () if is_leg(name) => 6 + is_right,
            () if is(&["spine", "hips", "hip", "pelvis"]) => 3,
            () => return None,
        })
    };
    scene.lineage(bone).find_map(group).unwrap_or(0)
}
