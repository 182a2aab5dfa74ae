//! Chooses which of a scene's morphs are stored, and numbers them.

use crate::fit::{Warnings, list};
use crate::scene::{Channel, Scene};

/// A mesh, and one of its morphs.
pub type MeshMorph = (usize, usize);

/// For each stored morph, the meshes' morphs that it stands for, which the clips all play alike.
/// The first are the scene's flexes, in their order, and the rest are those that some clip plays.
pub fn stored(scene: &Scene, plain: bool, warnings: &mut Warnings) -> Vec<Vec<MeshMorph>> {
    let name = |&(mesh, morph): &MeshMorph| &scene.meshes[mesh].morphs[morph].name;
    let meshes = scene.meshes.iter().enumerate();
    let all = meshes.flat_map(|(index, mesh)| (0..mesh.morphs.len()).map(move |at| (index, at)));
    let flexes = &scene.extras.flexes;
    let mut played = played(scene);
    if plain {
        if !played.is_empty() {
            warnings.add("a plain file has no morphs, so they are left out");
        }
        return Vec::new();
    }

    let mut stored = vec![Vec::new(); flexes.len()];
    let (mut idle, mut apart) = (Vec::new(), Vec::new());
    for morph in all {
        let is_played = played.binary_search(&morph).is_ok();
        match flexes.iter().position(|flex| flex == name(&morph)) {
            Some(flex) if (stored[flex].first()).is_none_or(|&a| play_alike(scene, a, morph)) => {
                stored[flex].push(morph);
            }
            Some(_) => apart.push(format!(
                "{} of {}",
                name(&morph),
                scene.meshes[morph.0].name
            )),
            None if !is_played => idle.push(name(&morph)),
            None => {}
        }
    }
    played.retain(|morph| !stored.iter().any(|flex| flex.contains(morph)));
    stored.extend(played.into_iter().map(|morph| vec![morph]));
    if !idle.is_empty() {
        warnings.add(format!(
            "morph targets that no clip plays are left out (--flexes keeps them): {}",
            list(idle)
        ));
    }
    if !apart.is_empty() {
        warnings.add(format!(
            "a game's weight will not move these, since clips play them unlike the first mesh's of \
             that name: {}",
            list(apart)
        ));
    }
    stored
}

/// In order.
fn played(scene: &Scene) -> Vec<MeshMorph> {
    let mut played = Vec::new();
    for track in scene.clips.iter().flat_map(|clip| &clip.meshes) {
        let count = scene.meshes[track.mesh].morphs.len();
        for (morph, weights) in track.morph_weights.iter().enumerate().take(count) {
            played.extend(moves(weights).then_some((track.mesh, morph)));
        }
    }
    played.sort_unstable();
    played.dedup();
    played
}

fn moves(weights: &Channel<f32>) -> bool {
    weights.0.iter().any(|&weight| weight != 0.0)
}

fn play_alike(scene: &Scene, a: MeshMorph, b: MeshMorph) -> bool {
    scene.clips.iter().all(|clip| {
        let weights = |(mesh, morph): MeshMorph| {
            let track = clip.meshes.iter().find(|track| track.mesh == mesh)?;
            track
                .morph_weights
                .get(morph)
                .filter(|weights| moves(weights))
        };
        weights(a) == weights(b)
    })
}
