//! Source code with a constant for each model, clip, bone and so on: `--rust` and `--header`.

pub mod c;
pub mod rust;

use std::collections::{BTreeMap, HashSet};

use hmd8::Model;

use crate::PoolOutput;
use crate::explain::with_level;

/// One kind of thing that a model numbers.
struct Kind {
    name: &'static str,
    /// The runtime's type for its numbers.
    id: &'static str,
    /// Each one's name, and the identifier that it gets.
    items: Vec<(String, String)>,
}

/// All that a game may want to name in a model.
struct Names {
    scratch_len: usize,
    kinds: Vec<Kind>,
}

impl Names {
    fn of(model: &Model) -> Self {
        let kind = |name, id, item: &dyn Fn(usize) -> Option<String>| {
            let mut constants = Identifiers::new(name);
            let items = (0..=u16::MAX.into()).map_while(item).map(|item| {
                let constant = constants.next(&item);
                (item, constant)
            });
            Kind {
                name,
                id,
                items: items.collect(),
            }
        };
        let owned = |name: Option<&str>| name.map(str::to_owned);
        let mut kinds = vec![
            kind("clip", "ClipId", &|index| {
                let unnamed = (index < model.clip_count()).then(|| index.to_string());
                owned(model.clip_name(index.into())).or(unnamed)
            }),
            kind("bone", "BoneId", &|index| {
                owned(model.bone_name(index.into()))
            }),
            kind("attachment", "AttachmentId", &|index| {
                owned(model.attachment_name(index.into()))
            }),
            kind("event", "EventId", &|index| {
                owned(model.event_name(index.into()))
            }),
        ];
        // Most models have none of these, and a game may use the names for modules of its own.
        let optional = [
            kind("morph", "MorphId", &|index| {
                owned(model.morph_name(index.into()))
            }),
            kind("ik_chain", "IkChainId", &|index| {
                owned(model.ik_chain_name(index.into()))
            }),
            kind("parameter", "ParameterId", &|index| {
                owned(model.parameter_name(index.into()))
            }),
        ];
        kinds.extend(optional.into_iter().filter(|kind| !kind.items.is_empty()));
        Self {
            scratch_len: model.scratch_len(),
            kinds,
        }
    }
}

/// Each model of a campaign by its id, with its name in the manifest.
fn models(cooked: &PoolOutput) -> BTreeMap<u16, (String, Names)> {
    let mut models = BTreeMap::new();
    for pack in &cooked.packs {
        let noted = with_level(&pack.bytes, |pool, level| {
            for (id, name) in pool.models(level) {
                let model = pool.model(level, id)?;
                let note = || (name.to_owned(), Names::of(&model));
                models.entry(id.0).or_insert_with(note);
            }
            Ok(())
        });
        noted.expect("the cooker's own packs load");
    }
    models
}

fn scratch_len(models: &BTreeMap<u16, (String, Names)>) -> usize {
    let lengths = models.values().map(|(_, names)| names.scratch_len);
    lengths.max().unwrap_or(0)
}

/// Gives each of a list of names an identifier of its own.
struct Identifiers {
    kind: &'static str,
    taken: HashSet<String>,
}

impl Identifiers {
    fn new(kind: &'static str) -> Self {
        Self {
            kind,
            taken: HashSet::new(),
        }
    }

    fn next(&mut self, name: &str) -> String {
        let (mut unique, index) = (identifier(name, self.kind), self.taken.len());
        while !self.taken.insert(unique.clone()) {
            unique = format!("{unique}_{index}");
        }
        unique
    }
}

/// Capitals, digits and underscores, starting with a letter.
fn identifier(name: &str, kind: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut words: Vec<&str> = words.collect();
    if !words
        .first()
        .is_some_and(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
    {
        words.insert(0, kind);
    }
    words.join("_").to_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::identifier;

    #[test]
    fn any_name_becomes_an_identifier() {
        let cases = [
            ("ValveBiped.Bip01_L_Hand", "VALVEBIPED_BIP01_L_HAND"),
            ("1004", "EVENT_1004"),
            ("", "EVENT"),
            ("걷기", "EVENT"),
            ("a\"); panic!(); //\n", "A_PANIC"),
        ];
        for (name, expected) in cases {
            assert_eq!(identifier(name, "event"), expected);
        }
    }
}
