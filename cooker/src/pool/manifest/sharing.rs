//! Follows each `clips-of` to the model that stores the clips.

use super::names::Names;
use super::{Located, Manifest};
use crate::CookError;
use crate::share::check_sharing;

impl Manifest {
    pub(super) fn find_clip_owners(&mut self) -> Result<(), CookError> {
        let names = Names::new("model", self.models.iter().map(|model| &*model.name));
        let mut lenders = Vec::new();
        for model in &self.models {
            let find = |name: &Located<String>| {
                names
                    .find(&name.value)
                    .map_err(|fault| self.error(name.line, fault))
            };
            lenders.push(model.clips_of.as_ref().map(find).transpose()?);
        }
        for index in 0..self.models.len() {
            let Some(line) = self.models[index].clips_of.as_ref().map(|name| name.line) else {
                continue;
            };
            let mut chain =
                std::iter::successors(Some(index), |&model| lenders[model]).take(lenders.len());
            let Some(owner) = chain.find(|&model| lenders[model].is_none()) else {
                let name = &self.models[index].name;
                return Err(self.error(
                    line,
                    format_args!(
                        "{name}: clips-of leads round in a circle, so no model has the clips"
                    ),
                ));
            };
            self.check_pair(index, owner)
                .map_err(|fault| self.error(line, fault))?;
            self.models[index].clips_owner = Some(owner);
            // The clips keep the tightest error that any of their models asks for.
            let errors = [index, owner].map(|model| self.models[model].options.fit.anim_error);
            self.models[owner].options.fit.anim_error =
                errors.into_iter().flatten().reduce(f32::min);
        }
        Ok(())
    }

    fn check_pair(&self, borrower: usize, owner: usize) -> Result<(), String> {
        let [borrower, owner] = [borrower, owner].map(|model| &self.models[model]);
        for model in [borrower, owner] {
            check_sharing(&model.options.fit).map_err(|fault| {
                format!("{}: {fault}", model.name).replace("--anim ", "anim = ")
            })?;
        }
        let edits = borrower.options.import.clone().without_clips();
        if !edits.is_empty() {
            return Err(format!(
                "{} plays the clips of {}, so give these keys to that model instead: {}",
                borrower.name,
                owner.name,
                edits.join(", ")
            ));
        }
        let (own, owners) = (&borrower.options.fit, &owner.options.fit);
        let axes = [(own.up, owners.up), (own.forward, owners.forward)];
        if axes
            .iter()
            .any(|(own, owners)| own.is_some() && own != owners)
        {
            return Err(format!(
                "{} stands as {} does, whose up and forward it cannot change",
                borrower.name, owner.name
            ));
        }
        Ok(())
    }
}
