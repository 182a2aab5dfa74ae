//! Each set of pieces that must fit a budget together.

use super::allocate::Use;
use crate::encode::pack::directory_bytes;
use crate::pool::actor::{Actor, Survey};
use crate::pool::cast::{Cast, Role};
use crate::pool::manifest::Manifest;

/// A mesh's dial has its own piece, and then one for each part.
pub const MESH_PIECES: usize = 33;

#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Level(usize),
    Transition(usize, usize),
    /// One model's `max-bytes`, in one level.
    Model {
        level: usize,
        actor: usize,
    },
}

pub struct Limit {
    pub scope: Scope,
    pub budget: usize,
    /// Of the levels' directories, whatever the quality.
    pub fixed: usize,
}

pub struct Limits {
    pub limits: Vec<Limit>,
    /// For each actor, and each piece of its mesh.
    pub mesh_uses: Vec<Vec<Vec<Use>>>,
    /// For each actor and clip. A clip is one piece.
    pub clip_uses: Vec<Vec<[Vec<Use>; 1]>>,
}

impl Limits {
    pub fn new(manifest: &Manifest, cast: &Cast, surveys: &[Survey]) -> Self {
        let clips = |survey: &Survey| vec![[Vec::new()]; survey.clip_names.len()];
        let mut limits = Self {
            limits: Vec::new(),
            mesh_uses: vec![vec![Vec::new(); MESH_PIECES]; surveys.len()],
            clip_uses: surveys.iter().map(clips).collect(),
        };
        let directory = |level: usize| {
            let listed = |role: &Role| (&*cast.actors[role.actor].spec().name, role.skins.len());
            directory_bytes(
                &manifest.levels[level].name,
                cast.roles[level].iter().map(listed),
            )
        };
        let mut add = |scope, budget, fixed, roles: &mut dyn Iterator<Item = &Role>| {
            let limit = limits.limits.len();
            limits.limits.push(Limit {
                scope,
                budget,
                fixed,
            });
            for role in roles {
                limits.list(limit, role, &cast.actors[role.actor], &surveys[role.actor]);
            }
        };
        for (level, roles) in cast.roles.iter().enumerate() {
            add(
                Scope::Level(level),
                manifest.budget,
                directory(level),
                &mut roles.iter(),
            );
            for &next in &manifest.levels[level].next {
                let (scope, fixed) = (
                    Scope::Transition(level, next),
                    directory(level) + directory(next),
                );
                add(
                    scope,
                    manifest.budget,
                    fixed,
                    &mut roles.iter().chain(&cast.roles[next]),
                );
            }
            for role @ &Role { actor, .. } in roles {
                if let Some(budget) = cast.actors[actor].spec().max_bytes {
                    add(
                        Scope::Model { level, actor },
                        budget,
                        0,
                        &mut [role].into_iter(),
                    );
                }
            }
        }
        limits
    }

    fn list(&mut self, limit: usize, role: &Role, actor: &Actor, survey: &Survey) {
        let list = |uses: &mut Vec<Use>| match uses.last_mut().filter(|last| last.limit == limit) {
            Some(last) => last.listings += 1,
            None => uses.push(Use { limit, listings: 1 }),
        };
        let pieces = u64::from(actor.parts(survey, role)) << 1 | 1;
        let mesh = self.mesh_uses[role.actor].iter_mut().enumerate();
        mesh.filter(|(piece, _)| pieces >> piece & 1 != 0)
            .for_each(|(_, uses)| list(uses));
        (role.clips.iter()).for_each(|&clip| list(&mut self.clip_uses[role.actor][clip][0]));
    }

    /// What each leaves for meshes and clips, less a `margin` from 0 to 1 of its budget.
    pub fn headroom(&self, margin: f32) -> Vec<isize> {
        let left = |limit: &Limit| {
            let budget = limit.budget.min(i32::MAX as usize);
            budget as isize - (budget as f32 * margin) as isize - limit.fixed as isize
        };
        self.limits.iter().map(left).collect()
    }
}

impl Scope {
    pub fn describe(self, manifest: &Manifest, cast: &Cast) -> String {
        let name = |level: usize| &manifest.levels[level].name;
        match self {
            Self::Level(level) => format!("the level {}", name(level)),
            Self::Transition(from, to) => {
                format!("the transition from {} to {}", name(from), name(to))
            }
            Self::Model { level, actor } => {
                format!(
                    "{} in the level {}",
                    cast.actors[actor].spec().name,
                    name(level)
                )
            }
        }
    }
}
