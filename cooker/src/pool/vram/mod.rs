//! Gives each level's textures and palettes their places in VRAM.
//!
//! Both levels of a transition can be drawn during it. So a texture keeps its place along every chain
//! of transitions between levels that use it, and overlaps nothing in a level next to any of them.

mod picture;
mod shares;
mod space;

use std::collections::{BTreeMap, BTreeSet};

use hmd8::VramRect;

pub use picture::picture;
pub use shares::Shares;
pub use space::VramArea;

use self::space::Kind;
use super::actor::Survey;
use super::cast::Cast;
use super::manifest::Manifest;
use super::outline::Outline;
use crate::encode::pieces::TextureShape;
use crate::{CookError, CookErrorKind};

/// An actor, and one of its textures.
pub type TextureId = (usize, usize);

/// Where a texture's texels and its palette are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Places {
    pub texels: [u16; 2],
    pub palette: [u16; 2],
}

/// For each level.
pub type Layout = Vec<BTreeMap<TextureId, Places>>;

/// What needs a place.
#[derive(Clone)]
pub struct Demand<'a> {
    area: &'a VramArea,
    /// For each level, those that a transition joins it to, either way.
    neighbours: Vec<Vec<usize>>,
    /// The levels that use each texture.
    users: BTreeMap<TextureId, BTreeSet<usize>>,
    /// For each actor.
    shapes: Vec<Vec<TextureShape>>,
}

/// A texture, and levels in which it has one place.
struct Tenancy {
    texture: TextureId,
    levels: Vec<usize>,
}

/// A texture that found no room.
#[derive(Debug)]
pub struct Crowded {
    level: usize,
    actor: usize,
}

impl<'a> Demand<'a> {
    pub fn new(
        manifest: &'a Manifest,
        cast: &Cast,
        surveys: &[Survey],
        outlines: &[&Outline],
    ) -> Self {
        let mut demand = Self {
            area: &manifest.vram,
            neighbours: vec![Vec::new(); manifest.levels.len()],
            users: BTreeMap::new(),
            shapes: outlines
                .iter()
                .map(|outline| outline.textures.clone())
                .collect(),
        };
        for (level, roles) in cast.roles.iter().enumerate() {
            for &next in &manifest.levels[level].next {
                demand.neighbours[level].push(next);
                demand.neighbours[next].push(level);
            }
            for role in roles {
                let parts = cast.actors[role.actor].parts(&surveys[role.actor], role);
                for texture in outlines[role.actor].textures_for(parts, &role.skins) {
                    demand
                        .users
                        .entry((role.actor, texture))
                        .or_default()
                        .insert(level);
                }
            }
        }
        demand
    }

    pub fn lay_out(&self) -> Result<Layout, Crowded> {
        // With a place of its own for everything, a game can go between any two levels.
        let everywhere = self.users.iter().map(|(&texture, levels)| Tenancy {
            texture,
            levels: levels.iter().copied().collect(),
        });
        (self.place(everywhere.collect(), true)).or_else(|_| self.place(self.tenancies(), false))
    }

    /// Each texture's levels, in the groups that transitions between them connect.
    fn tenancies(&self) -> Vec<Tenancy> {
        let mut tenancies = Vec::new();
        for (&texture, users) in &self.users {
            let mut unvisited = users.clone();
            while let Some(first) = unvisited.pop_first() {
                let (mut levels, mut visited) = (vec![first], 0);
                while let Some(&level) = levels.get(visited) {
                    visited += 1;
                    levels.extend(
                        self.neighbours[level]
                            .iter()
                            .filter(|next| unvisited.remove(next)),
                    );
                }
                tenancies.push(Tenancy { texture, levels });
            }
        }
        tenancies
    }

    fn place(&self, mut tenancies: Vec<Tenancy>, all_apart: bool) -> Result<Layout, Crowded> {
        let shape = |tenancy: &Tenancy| self.shapes[tenancy.texture.0][tenancy.texture.1];
        tenancies
            .sort_by_key(|tenancy| std::cmp::Reverse((shape(tenancy).size, tenancy.levels.len())));
        let mut layout: Layout = vec![BTreeMap::new(); self.neighbours.len()];
        // With `all_apart`, the first stands for every level.
        let mut taken: Vec<Vec<VramRect>> = vec![Vec::new(); self.neighbours.len()];
        let mut earlier: BTreeMap<(TextureId, Kind), VramRect> = BTreeMap::new();
        // Palettes come last, since they fit the gaps.
        for kind in [Kind::Texels, Kind::Palette] {
            for tenancy @ &Tenancy { texture, .. } in &tenancies {
                let own: &[usize] = if all_apart { &[0] } else { &tenancy.levels };
                let beside = own
                    .iter()
                    .filter(|_| !all_apart)
                    .flat_map(|&level| &self.neighbours[level]);
                let near: BTreeSet<usize> = own.iter().chain(beside).copied().collect();
                let obstacles = near
                    .into_iter()
                    .flat_map(|level| &taken[level])
                    .copied()
                    .collect();
                let rect = (self.area)
                    .find(
                        kind,
                        shape(tenancy),
                        obstacles,
                        earlier.get(&(texture, kind)),
                    )
                    .ok_or(Crowded {
                        level: tenancy.levels[0],
                        actor: texture.0,
                    })?;
                earlier.entry((texture, kind)).or_insert(rect);
                own.iter().for_each(|&level| taken[level].push(rect));
                for &level in &tenancy.levels {
                    let places = layout[level].entry(texture).or_default();
                    match kind {
                        Kind::Texels => places.texels = [rect.x, rect.y],
                        Kind::Palette => places.palette = [rect.x, rect.y],
                    }
                }
            }
        }
        Ok(layout)
    }
}

impl Crowded {
    pub fn error(&self, manifest: &Manifest, cast: &Cast) -> CookError {
        let message = format!(
            "{}: in the level {}, {}'s textures find no room even at their smallest; the VRAM area has {} \
             bytes clear of the frame buffers, so give [vram] a larger area, and one that is at least \
             32 pixels each way",
            manifest.path.display(),
            manifest.levels[self.level].name,
            cast.actors[self.actor].spec().name,
            manifest.vram.free_bytes(),
        );
        CookError::new(CookErrorKind::OverBudget, message)
    }
}
