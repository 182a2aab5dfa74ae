//! Textures for the coarse levels.
//!
//! A coarse face spans seams of the finest level's textures, so each level gets a small atlas of its
//! own, which also does the work of a mipmap. Where VRAM has no room, it borrows the finest's texels.

use glam::{Vec2, Vec3, Vec3A};

use super::sheet;
use crate::cooked::{Cooked, Face, Sheet};
use crate::fit::bvh::{Bvh, Corners, Hit, area_vector, mix, nearest_weights};
use crate::fit::options::COARSE_VRAM_SHARE;
use crate::fit::shape::Shape;
use crate::fit::texture::{self, Mapping};
use crate::fit::{FitOptions, PreparedScene, Warnings, fixed};

/// VRAM for each face and skin: from what shows only a colour, to about a texel for each pixel at
/// the size where a level is first shown.
const BYTES_A_FACE: [usize; 2] = [2, 40];
/// Shares of the spare VRAM to try, since textures do not pack perfectly.
const TRIES: [f32; 6] = [0.97, 0.85, 0.7, 0.55, 0.4, 0.25];
/// How far a face's middle may be from the middle of its corners, in texels, if no seam crosses it.
const SEAMLESS: f32 = 2.0;

/// One level's places on its own textures.
pub struct Baked {
    pub mappings: Vec<Mapping>,
    /// They index the whole sheet's textures.
    pub skins: Vec<Vec<u16>>,
}

/// Adds an atlas to `sheet` for each shape that has room. The sheet stays within `vram`.
pub fn bake(
    prepared: &PreparedScene,
    options: &FitOptions,
    shapes: &[&Shape],
    sheet: &mut Sheet,
    vram: usize,
) -> Vec<Option<Baked>> {
    let finest = sheet::bytes(sheet.size);
    let most = vram.min(finest + finest / COARSE_VRAM_SHARE);
    let faces: usize = shapes.iter().map(|shape| shape.faces.len()).sum();
    let [least, enough] = BYTES_A_FACE.map(|bytes| (bytes * sheet.skins.len()) as f32);
    let spare = (most.saturating_sub(finest) as f32 / faces as f32).min(enough);
    for each in TRIES
        .map(|share| share * spare)
        .into_iter()
        .filter(|&each| each >= least)
    {
        let bake_one = |shape: &&Shape| {
            let options = FitOptions {
                max_vram: Some((each * shape.faces.len() as f32) as usize),
                ..options.clone()
            };
            texture::fit(prepared, shape, &options, &mut Warnings::default()).ok()
        };
        if let Some((whole, baked)) = joined(sheet, shapes.iter().map(bake_one), most) {
            *sheet = whole;
            return baked;
        }
    }
    shapes.iter().map(|_| None).collect()
}

/// One sheet with the finest level's textures and the others', if it fits `most` bytes.
fn joined(
    finest: &Sheet,
    levels: impl Iterator<Item = Option<(Sheet, Vec<Mapping>)>>,
    most: usize,
) -> Option<(Sheet, Vec<Option<Baked>>)> {
    let mut whole = finest.clone();
    let mut baked = Vec::new();
    for (level, fitted) in (1..).zip(levels) {
        baked.push(fitted.map(|(mut own, mappings)| {
            let first = whole.textures.len() as u16;
            own.skins
                .iter_mut()
                .flatten()
                .for_each(|texture| *texture += first);
            for texture in &mut own.textures {
                texture.name = format!("lod{level}_{}", texture.name);
            }
            whole.textures.append(&mut own.textures);
            Baked {
                mappings,
                skins: own.skins,
            }
        }));
    }
    let transposed = sheet::place_after(&mut whole, finest.textures.len(), most)?;
    for Baked { mappings, skins } in baked.iter_mut().flatten() {
        for mapping in mappings {
            if transposed[usize::from(skins[0][usize::from(mapping.material_index)])] {
                mapping.uv = mapping.uv.map(|[u, v]| [v, u]);
            }
        }
    }
    Some((whole, baked))
}

/// Gives each of the coarse faces the texels of the finest level's surface under it.
pub fn borrow(finest: &Cooked, coarse: &mut Cooked) {
    let corners = |mesh: &Cooked, face: &Face| -> Corners {
        face.corners.map(|corner| {
            let vertex = mesh.vertices[usize::from(corner)];
            mesh.sample_poses[0][usize::from(vertex.bone)]
                .transform_point3a(fixed::vector(vertex.position))
        })
    };
    let part = |mesh: &Cooked, face: &Face| mesh.vertices[usize::from(face.corners[0])].part;
    let fine: Vec<Corners> = finest
        .faces
        .iter()
        .map(|face| corners(finest, face))
        .collect();
    let bvh = Bvh::new(fine.iter().copied());
    let texel = |triangle: usize, weights: Vec3| {
        let uv = finest.faces[triangle].uv;
        mix(uv.map(|corner| Vec2::from(corner.map(f32::from))), weights)
    };
    for index in 0..coarse.faces.len() {
        let (own, own_part) = (
            corners(coarse, &coarse.faces[index]),
            part(coarse, &coarse.faces[index]),
        );
        let under = |point: Vec3A| {
            let is_own = |at: usize| part(finest, &finest.faces[at]) == own_part;
            let faces_alike = |at: usize| area_vector(fine[at]).dot(area_vector(own)) > 0.0;
            (bvh.nearest(point, f32::MAX, |at| is_own(at) && faces_alike(at)))
                .or_else(|| bvh.nearest(point, f32::MAX, is_own))
                .or_else(|| bvh.nearest(point, f32::MAX, |_| true))
        };
        let centre = mix(own, Vec3::splat(1.0 / 3.0));
        let Some(middle) = under(centre) else {
            continue;
        };
        let material_index = finest.faces[middle.triangle].material_index;
        let on_same_texture = |hit: Hit| {
            (finest.faces[hit.triangle].material_index == material_index)
                .then(|| texel(hit.triangle, hit.weights))
        };
        let spread = own.map(|corner| under(corner.lerp(centre, 0.1)).and_then(on_same_texture));
        let uv = match spread {
            [Some(a), Some(b), Some(c)]
                if ((a + b + c) / 3.0).distance(texel(middle.triangle, middle.weights))
                    < SEAMLESS =>
            {
                [a, b, c]
            }
            // Across a seam, it keeps to the one fine face under its middle.
            _ => own.map(|corner| {
                texel(
                    middle.triangle,
                    nearest_weights(fine[middle.triangle], corner),
                )
            }),
        };
        let face = &mut coarse.faces[index];
        face.material_index = material_index;
        face.uv = uv.map(|corner| corner.round().to_array().map(|value| value as u8));
    }
}
