//! Lays out the textures that slide. Each repeats its image over what its faces span, and once more
//! along each axis that it moves on.
//!
//! Chrome is unrolled into a map of longitude and latitude. Going round the model is then a slide.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use glam::{BVec2, Vec2, Vec3A, Vec4};
use hmd8::format::extras::MotionHead;

use super::bake::Baker;
use super::quantise::bits_for;
use super::{Image, Layout, Page, TextureGroup, TextureLimits};
use crate::cooked::Motion;
use crate::fit::prepared::PreparedScene;
use crate::scene::TextureMotion;

/// A face that spans more repeats than this is squeezed.
const MOST_REPEATS: f32 = 30.0;
/// Chrome keeps this far from its texture's top and bottom, so that rounding stays inside it.
const POLE: f32 = 0.05;
/// A whole repeat, in the units of a rate and of a key.
const RATE_UNIT: f64 = (1_u64 << 32) as f64;
const KEY_UNIT: f32 = 65536.0;

pub struct Tiling {
    material_index: usize,
    is_chrome: bool,
    /// Each starts within the first repeat.
    faces: Vec<(usize, [Vec2; 3])>,
    /// How many repeats it holds.
    span: Vec2,
    /// The source's texels in a repeat, and the share of them for each unit of the model's density.
    native: Vec2,
    scale_per_density: f32,
    /// With no period yet.
    motions: Vec<Motion>,
}

/// The textures that move, and the other faces. None moves in a plain file.
pub(super) fn texture_groups(
    baker: &Baker,
    limits: TextureLimits,
) -> (Vec<TextureGroup>, Vec<usize>) {
    let (mut moving, mut still) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (index, face) in baker.shape.faces.iter().enumerate() {
        match baker.prepared().layers[face.layer]
            .moving
            .filter(|_| !limits.plain)
        {
            Some(material_index) => moving.entry(material_index).or_default().push(index),
            None => still.push(index),
        }
    }
    let group = |(material_index, faces): (usize, Vec<usize>)| {
        let (tiling, skins) = (
            Tiling::new(baker, material_index, &faces),
            baker.distinct_skins(&[material_index]),
        );
        let previews = (0..skins.len()).map(|skin| tiling.paint(baker, [64, 64], skin));
        TextureGroup {
            name: baker.paint(material_index, 0).0.name.clone(),
            bits: limits.bits.unwrap_or(bits_for(previews)),
            layout: Layout::Moving(tiling),
            skins,
            layer: baker.shape.faces[faces[0]].layer,
        }
    };
    (moving.into_iter().map(group).collect(), still)
}

impl Tiling {
    fn new(baker: &Baker, material_index: usize, faces: &[usize]) -> Self {
        let motion = baker.paint(material_index, 0).0.motion;
        let is_chrome = motion == Some(TextureMotion::Chrome);
        let at_rate = |driver, rate| {
            vec![Motion {
                driver,
                rate,
                ..Motion::default()
            }]
        };
        let motions = match motion {
            Some(TextureMotion::Scroll(rate)) => at_rate(
                MotionHead::CLOCK,
                rate.to_array()
                    .map(|rate| (f64::from(rate) * RATE_UNIT / 1e6).round() as i32),
            ),
            Some(TextureMotion::Chrome) => at_rate(MotionHead::VIEW, [1 << 16, 0]),
            _ => keyed(baker.prepared(), material_index),
        };
        let moves = |axis: usize| {
            motions
                .iter()
                .any(|own| own.rate[axis] != 0 || own.keys.iter().any(|key| key[axis] != 0))
        };

        let uvs = match is_chrome {
            true => bearings(baker, faces),
            false => faces.iter().map(|&face| baker.source_uvs(face)).collect(),
        };
        let near_origin = |uv: [Vec2; 3]| {
            let first = (uv[0].min(uv[1]).min(uv[2]) + 0.002).floor();
            uv.map(|corner| {
                (corner - first)
                    .max(Vec2::ZERO)
                    .min(Vec2::splat(MOST_REPEATS))
            })
        };
        let uvs = Vec::from_iter(uvs.into_iter().map(near_origin));
        let least = Vec2::new(0.25, if is_chrome { 1.0 } else { 0.25 });
        let extent = uvs.iter().flatten().fold(least, |most, &uv| most.max(uv));
        // A ball's picture shows half of the way round.
        let image = baker.image_size(material_index).max(Vec2::ONE);
        let unrolled = Vec2::new(2.0, 1.0) * image.max_element();
        let density = baker.source_density(faces).max(1e-6);
        Self {
            material_index,
            is_chrome,
            faces: faces.iter().copied().zip(uvs).collect(),
            span: extent + Vec2::from(BVec2::new(moves(0), moves(1))),
            native: if is_chrome { unrolled } else { image },
            scale_per_density: baker.importance(density) / density,
            motions,
        }
    }

    /// The whole texels in a repeat, on a texture of this size.
    fn period(&self, size: [usize; 2]) -> Vec2 {
        let size = Vec2::from(size.map(|side| side as f32));
        (size / self.span + 1e-3)
            .floor()
            .min(self.native)
            .max(Vec2::ONE)
    }

    pub(super) fn page(&self, density: f32, limits: TextureLimits) -> Page {
        let wanted = (self.native * (density * self.scale_per_density).min(1.0))
            .round()
            .max(Vec2::ONE);
        let side = |axis: usize| {
            (((wanted * self.span)[axis] - 1e-3).ceil() as usize).clamp(1, limits.largest()[axis])
        };
        let size = limits.round_up([side(0), side(1)]);
        let period = self.period(size);
        let place = |&(face, uv): &(usize, [Vec2; 3])| {
            // A corner on the far edge takes the last texel, and not the one after it.
            let texel = |corner: Vec2| (corner * period - 0.01).to_array().map(|value| value as u8);
            (face, uv.map(texel))
        };
        Page {
            size,
            faces: self.faces.iter().map(place).collect(),
        }
    }

    pub(super) fn paint(&self, baker: &Baker, size: [usize; 2], skin: usize) -> Image {
        let (paint, period) = (baker.paint(self.material_index, skin), self.period(size));
        let texel = |index: usize| {
            let uv = (Vec2::new((index % size[0]) as f32, (index / size[0]) as f32) % period + 0.5)
                / period;
            let (longitude, latitude) = (uv.x * TAU, (0.5 - uv.y) * PI);
            let on_ball = 0.5 - 0.49 * Vec2::new(longitude.sin() * latitude.cos(), latitude.sin());
            Some(paint.around(
                if self.is_chrome { on_ball } else { uv },
                period.recip(),
                Vec4::ONE,
            ))
        };
        (0..size[0] * size[1]).map(texel).collect()
    }

    pub(super) fn motions(&self, size: [usize; 2]) -> Vec<Motion> {
        let period = self.period(size).to_array().map(|texels| texels as u16);
        self.motions
            .iter()
            .map(|motion| Motion {
                period,
                ..motion.clone()
            })
            .collect()
    }
}

/// A motion for each clip that slides the mesh with this material index.
fn keyed(prepared: &PreparedScene, material_index: usize) -> Vec<Motion> {
    let scene = &prepared.scene;
    let mesh = (scene.meshes.iter()).position(|mesh| {
        mesh.triangles
            .iter()
            .any(|own| own.material_index == material_index)
    });
    let motion = |(driver, clip): (u16, &crate::scene::Clip)| {
        let track = clip.meshes.iter().find(|track| Some(track.mesh) == mesh)?;
        // The nudge keeps a whole number of texels from rounding down.
        let key = |offset: &Vec2| {
            offset
                .to_array()
                .map(|share| (share.rem_euclid(1.0) * KEY_UNIT + 0.9) as u32 as u16)
        };
        let keys = track.uv_offset.as_ref()?.0.iter().map(key).collect();
        Some(Motion {
            driver,
            keys,
            ..Motion::default()
        })
    };
    (0..MotionHead::VIEW)
        .zip(&scene.clips)
        .filter_map(motion)
        .collect()
}

/// The longitude and latitude of each corner's normal in a typical pose, as UVs.
fn bearings(baker: &Baker, faces: &[usize]) -> Vec<[Vec2; 3]> {
    let (prepared, shape) = (baker.prepared(), baker.shape);
    let (normals, pose) = (shape.normals(prepared), &prepared.poses[0].bones);
    let of_face = |&face: &usize| {
        let posed = [0, 1, 2].map(|corner| {
            let bone = shape.anchors[shape.faces[face].corners[corner]].skin[0].bone;
            (pose[bone].matrix3 * prepared.rig.bind[bone].matrix3.inverse() * normals[face][corner])
                .normalize_or(Vec3A::X)
        });
        let longitude = |normal: Vec3A| normal.z.atan2(normal.x) / TAU;
        let middle = longitude(posed.into_iter().sum());
        posed.map(|normal| {
            // A pole has no longitude of its own.
            let at_pole = normal.y.abs() > 0.999;
            let own = if at_pole { middle } else { longitude(normal) };
            Vec2::new(
                own - (own - middle).round(),
                POLE + (1.0 - 2.0 * POLE) * normal.y.clamp(-1.0, 1.0).acos() / PI,
            )
        })
    };
    faces.iter().map(of_face).collect()
}
