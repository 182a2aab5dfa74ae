//! Brings the models that share clips together, when the cache lacks something that needs them all.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{BestFit, EncodedModel, PoolModel};
use crate::CookError;
use crate::fit::SharedRig;
use crate::pool::plan::Quality;

/// Each owner of shared clips, with the models that borrow them.
pub fn families(models: &[PoolModel]) -> BTreeMap<usize, Vec<usize>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (index, model) in models.iter().enumerate() {
        if let Some(owner) = model.clips_owner {
            families.entry(owner).or_default().push(index);
        }
    }
    families
}

/// Settles each family's skeleton. It comes before any of their meshes.
pub fn settle_rigs(models: &mut [PoolModel]) -> Result<(), CookError> {
    for (owner, borrowers) in families(models) {
        let members = [vec![owner], borrowers].concat();
        let (cache, key) = (models[owner].cache, models[owner].fingerprint.with("rigs"));
        let rigs: Vec<SharedRig> = match cache.get(key) {
            Some(rigs) => rigs,
            None => {
                let mut sources = Vec::new();
                for &member in &members {
                    let fitter = models[member].fitter();
                    let source =
                        fitter.map(|fitter| (Arc::clone(&fitter.prepared), fitter.options.clone()));
                    sources.push(source.map_err(|error| models[member].error(error))?);
                }
                let sources = Vec::from_iter(
                    sources
                        .iter()
                        .map(|(prepared, options)| (&**prepared, options)),
                );
                let rigs = SharedRig::settle(&sources)
                    .map_err(|(at, error)| models[members[at]].error(error))?;
                cache.put(key, &rigs);
                rigs
            }
        };
        for (member, rig) in members.into_iter().zip(rigs) {
            models[member].shared_rig = Some(rig);
        }
    }
    Ok(())
}

/// Readies each owner to measure its clips at these qualities, or `to_finish` its family. Returns
/// the owners whose borrowers now have other meshes.
pub fn lend_clips(
    models: &mut [PoolModel],
    best_fits: &[BestFit],
    qualities: &[Quality],
    to_finish: bool,
) -> Result<Vec<usize>, CookError> {
    let mut changed = Vec::new();
    for (index, borrowers) in families(models) {
        let (owner, Quality { mesh, clips }) = (&mut models[index], &qualities[index]);
        let goals = Vec::from_iter(borrowers.iter().map(|&borrower| qualities[borrower].mesh));
        changed.extend((goals != owner.borrower_goals).then_some(index));
        owner.borrower_goals = goals;
        let is_cached = match to_finish {
            true => (owner
                .cache
                .get::<Vec<EncodedModel>>(owner.finished_key(*mesh, clips)))
            .is_some(),
            false => owner.has_measured(*mesh, clips),
        };
        if is_cached {
            continue;
        }
        let mut sharers = Vec::new();
        for borrower in borrowers {
            let (best_fit, goal) = (&best_fits[borrower], qualities[borrower].mesh);
            let sharer = models[borrower]
                .fitter()
                .and_then(|fitter| fitter.as_sharer(best_fit, goal));
            sharers.push(sharer.map_err(|error| models[borrower].error(error))?);
        }
        let lent = models[index].fitter().map(|fitter| fitter.lend_to(sharers));
        lent.map_err(|error| models[index].error(error))?;
    }
    Ok(changed)
}
