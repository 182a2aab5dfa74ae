//! Gives each level's textures and CLUTs their places in VRAM.
//!
//! A game can draw both levels during a transition. So a texture that both use must be in the same
//! place in both, and no texture may overlap one of a neighbouring level.

mod picture;
mod shares;
mod space;

use std::collections::{BTreeMap, BTreeSet};

use hmd8::VramRect;

pub use picture::picture;
pub use shares::Shares;
pub use space::VramArea;

use self::space::Kind;
use crate::encode::pieces::TextureShape;

/// The index of a model, and of one of its textures.
pub type TextureId = (usize, usize);

/// Where a texture's texels and its CLUT are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Places {
    pub texels: [u16; 2],
    pub clut: [u16; 2],
}

/// For each level.
pub type Layout = Vec<BTreeMap<TextureId, Places>>;

/// The textures that need a place, and the levels that use each.
#[derive(Clone)]
pub struct Demand<'a> {
    area: &'a VramArea,
    /// For each level, those that a transition joins it to, either way.
    neighbours: Vec<Vec<usize>>,
    /// The levels that use each texture.
    users: BTreeMap<TextureId, BTreeSet<usize>>,
    /// For each model.
    shapes: Vec<Vec<TextureShape>>,
}

/// A texture, and levels in which it has one place.
struct Reservation {
    texture: TextureId,
    levels: Vec<usize>,
}

/// A texture that found no room.
#[derive(Debug)]
pub struct NoRoom {
    pub level: usize,
    pub model: usize,
}

impl<'a> Demand<'a> {
    /// `shapes` has each model's textures. No level uses any of them yet.
    pub fn new(area: &'a VramArea, levels: usize, shapes: Vec<Vec<TextureShape>>) -> Self {
        Self {
            area,
            neighbours: vec![Vec::new(); levels],
            users: BTreeMap::new(),
            shapes,
        }
    }

    pub fn add_transition(&mut self, from: usize, to: usize) {
        self.neighbours[from].push(to);
        self.neighbours[to].push(from);
    }

    pub fn add_use(&mut self, level: usize, texture: TextureId) {
        self.users.entry(texture).or_default().insert(level);
    }

    pub fn lay_out(&self) -> Result<Layout, NoRoom> {
        // With a place of its own for everything, a game can go between any two levels.
        let everywhere = self.users.iter().map(|(&texture, levels)| Reservation {
            texture,
            levels: levels.iter().copied().collect(),
        });
        (self.place(everywhere.collect(), true)).or_else(|_| self.place(self.reservations(), false))
    }

    /// Each texture's levels, in the groups that transitions between them connect.
    fn reservations(&self) -> Vec<Reservation> {
        let mut reservations = Vec::new();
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
                reservations.push(Reservation { texture, levels });
            }
        }
        reservations
    }

    fn place(&self, mut reservations: Vec<Reservation>, all_apart: bool) -> Result<Layout, NoRoom> {
        let shape =
            |reservation: &Reservation| self.shapes[reservation.texture.0][reservation.texture.1];
        reservations.sort_by_key(|reservation| {
            std::cmp::Reverse((shape(reservation).size, reservation.levels.len()))
        });
        let mut layout: Layout = vec![BTreeMap::new(); self.neighbours.len()];
        // With `all_apart`, the first stands for every level.
        let mut taken: Vec<Vec<VramRect>> = vec![Vec::new(); self.neighbours.len()];
        let mut earlier: BTreeMap<(TextureId, Kind), VramRect> = BTreeMap::new();
        // Palettes come last, since they fit the gaps.
        for kind in [Kind::Texels, Kind::Clut] {
            for reservation @ &Reservation { texture, .. } in &reservations {
                let own: &[usize] = if all_apart { &[0] } else { &reservation.levels };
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
                        shape(reservation),
                        obstacles,
                        earlier.get(&(texture, kind)),
                    )
                    .ok_or(NoRoom {
                        level: reservation.levels[0],
                        model: texture.0,
                    })?;
                earlier.entry((texture, kind)).or_insert(rect);
                own.iter().for_each(|&level| taken[level].push(rect));
                for &level in &reservation.levels {
                    let places = layout[level].entry(texture).or_default();
                    match kind {
                        Kind::Texels => places.texels = [rect.x, rect.y],
                        Kind::Clut => places.clut = [rect.x, rect.y],
                    }
                }
            }
        }
        Ok(layout)
    }
}
