//! Keeps a tiled image sharp by cutting the triangles across which it repeats.
//!
//! The runtime sets no texture window, so a texture must hold every repeat that one triangle shows.

use glam::{BVec2, Vec2};

use super::bake::{first_alike, image_size};
use super::{TextureLimits, crop};
use crate::fit::FitOptions;
use crate::fit::prepared::{Facet, PreparedScene};
use crate::fit::shape::{Lines, MeshLimits, ON_LINE, Shape};

/// A cell holds as many repeats as fit this many texels, which trades VRAM against triangles.
const CELL_TEXELS: f32 = 128.0;
/// A texture holds this many repeats without any cut, as a mesh that merely strays over an edge needs.
const FEW_REPEATS: f32 = 2.0;
/// How much larger the cells are at each try.
const GROWTH: f32 = 1.25;

/// An image that repeats more often across a triangle than a texture can show.
struct Tiling {
    /// The finest that are of use.
    lines: Lines,
    /// The repeats that its texture would hold with no cuts.
    extent: Vec2,
}

/// The source cut as finely as its images need and the budgets allow, if any cut would help.
pub fn cut_at_repeats(prepared: &PreparedScene, options: &FitOptions) -> Option<Shape> {
    let alike = first_alike(&prepared.scene);
    let mut groups = vec![Vec::new(); alike.len()];
    for facet in &prepared.surface.facets {
        groups[alike[facet.material_index]].push(facet);
    }
    let limits = TextureLimits::new(prepared, options);
    let textures = groups.iter().filter(|group| !group.is_empty()).count();
    let share = (limits.max_bytes / textures) as f32;
    let room = Vec2::from(limits.largest().map(|side| side as f32));
    let tiling = |facets: &Vec<&Facet>| Tiling::new(prepared, facets, room, share);
    let tilings: Vec<Option<Tiling>> = groups.iter().map(tiling).collect();

    let coarser = |growth: f32| -> Vec<Option<Lines>> {
        let lines = |tiling: &Option<Tiling>| tiling.as_ref()?.lines(growth);
        tilings.iter().map(lines).collect()
    };
    std::iter::successors(Some(1.0), |growth| Some(growth * GROWTH))
        .map(coarser)
        .take_while(|lines| lines.iter().any(Option::is_some))
        .find_map(|lines| {
            Shape::cut(prepared, MeshLimits::of(options), |facet| {
                lines[alike[facet.material_index]]
                    .filter(|lines| !repeats(facet).cmple(lines.step).all())
            })
        })
}

/// How many whole repeats a facet touches.
fn repeats(facet: &Facet) -> Vec2 {
    let (min, max) = crop::bounds(&[facet.uv]);
    (max - ON_LINE).ceil() - (min + ON_LINE).floor()
}

impl Tiling {
    /// The facets' texture can be `room` texels across and down, and have about `share` in all.
    fn new(prepared: &PreparedScene, facets: &[&Facet], room: Vec2, share: f32) -> Option<Self> {
        let size = image_size(&prepared.scene, facets.first()?.material_index);
        if size == Vec2::ZERO || facets.iter().copied().any(crop::is_tinted) {
            return None;
        }
        let uvs: Vec<_> = facets.iter().map(|facet| facet.uv).collect();
        let origin = (crop::bounds(&uvs).0 + ON_LINE).floor();
        let scene = &prepared.scene;
        let wrap = scene.materials[scene.skins[0][facets[0].material_index]].wrap;
        let (min, max) = crop::bounds(&crop::gathered(uvs, wrap));
        let (extent, texels) = (max - min, (max - min) * size);
        let is_cramped = texels.cmpgt(room) | BVec2::splat(texels.element_product() > share);

        // A new vertex follows one bone, so it would put a kink in a facet that stretches.
        let bone = |point: usize| prepared.surface.points[point].skin[0].bone;
        let stretches = |facet: &&&Facet| facet.points.map(bone) != [bone(facet.points[0]); 3];
        let whole = facets.iter().filter(stretches).map(|facet| repeats(facet));
        let cell = room.min(Vec2::splat(CELL_TEXELS.min(share.sqrt())));
        let step = whole.fold((cell / size).floor().max(Vec2::ONE), Vec2::max);
        let is_cut = is_cramped & extent.cmpgt(Vec2::splat(FEW_REPEATS + ON_LINE));
        let step = Vec2::select(is_cut, step, Vec2::INFINITY);
        Some(Self {
            lines: Lines { origin, step },
            extent,
        })
    }

    /// `None` once they are too far apart to gain much.
    fn lines(&self, growth: f32) -> Option<Lines> {
        let step = (self.lines.step * growth).round();
        let helps = (step * GROWTH).cmplt(self.extent);
        helps.any().then(|| Lines {
            step: Vec2::select(helps, step, Vec2::INFINITY),
            ..self.lines
        })
    }
}
