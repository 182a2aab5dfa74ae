//! Adds the IK chains of `--ik`.

use std::path::Path;

use crate::import::error::{ImportError, Result};
use crate::import::options::parsed;
use crate::import::select;
use crate::import::syntax::Limb;
use crate::message;
use crate::scene::{IkChain, Scene};

pub fn add(scene: &mut Scene, items: &[String], path: &Path) -> Result<()> {
    for Limb { name, bones } in parsed(items, "--ik", path)? {
        let chains = &mut scene.extras.ik_chains;
        let is_named = |chain: &&mut IkChain| select::matches(&bones[0], &chain.name);
        let is_alone = name.is_none() && bones.len() == 1;
        if is_alone
            && (chains.iter_mut().filter(is_named))
                .map(|own| own.is_required = true)
                .count()
                > 0
        {
            continue;
        }
        let bones = find(scene, &bones, path)?;
        let added = IkChain {
            name: name.unwrap_or_else(|| scene.bones[bones[2]].name.clone()),
            bones,
            is_required: true,
        };
        let chains = &mut scene.extras.ik_chains;
        match chains.iter_mut().find(|own| own.name == added.name) {
            Some(own) => *own = added,
            None => chains.push(added),
        }
    }
    Ok(())
}

/// The three bones that are named, or the one and the two that it hangs from.
fn find(scene: &Scene, names: &[String], path: &Path) -> Result<[usize; 3]> {
    let fault = |message: String| ImportError::bad_option(path, format!("--ik: {message}"));
    let bone = |name: &String| {
        select::bone(&scene.bones, name, path).map_err(|_| {
            let chains = scene
                .extras
                .ik_chains
                .iter()
                .map(|chain| chain.name.as_str());
            let bones = scene.bones.iter().map(|bone| bone.name.as_str());
            fault(message::not_among(
                "IK chain or bone",
                name,
                chains.chain(bones),
            ))
        })
    };
    let found = names.iter().map(bone).collect::<Result<Vec<_>>>()?;
    let hangs_from = |below: usize, above| scene.lineage(below).skip(1).any(|bone| bone == above);
    match found[..] {
        [upper, lower, end] if hangs_from(end, lower) && hangs_from(lower, upper) => {
            Ok([upper, lower, end])
        }
        [end] => match Vec::from_iter(scene.lineage(end).take(3))[..] {
            [end, lower, upper] => Ok([upper, lower, end]),
            _ => Err(fault(format!(
                "\"{}\" does not hang from two other bones; name a foot or a hand",
                names[0]
            ))),
        },
        _ => Err(fault(format!(
            "each of {} must hang from the one before",
            names.join(", ")
        ))),
    }
}
