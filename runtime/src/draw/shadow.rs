//! Shadows on the ground: a dark disc, or the posed model pressed flat. Each halves the brightness of
//! what lies under it.

use super::packets::{POLYGON, QUAD, SEMI_TRANSPARENT, TEXTURED};
use super::scenery::CLEARANCE;
use super::{
    DepthMap, DrawError, DrawStats, Instance, PacketsFull, Renderer, Rgb, Shading, Sorting, Target,
};
use crate::clips::Posture;
use crate::gte::{Gte, GteVertexWords, op, pair, reg, words_of_columns};
use crate::math::scalar::{divide, dot, mul, saturate};
use crate::math::{Fixed, Rate, Rotation, Unit, Vec3, widen};
use crate::model::Model;
use crate::texture::{Blend, Textures};

const DARK_QUAD: u32 = POLYGON | QUAD | SEMI_TRANSPARENT;
const DARK_RECTANGLE: u32 = 0x6000_0000 | SEMI_TRANSPARENT;
/// Sets the GPU's mask mode: bit 0 marks each pixel that is drawn, and bit 1 spares marked ones.
const MASK_MODE: u32 = 0xE600_0000;

/// A triangle with no area, whose page attribute sets how later untextured faces blend. The draw
/// mode command would do that too, but it would overwrite the game's dithering.
const fn blending(blend: Blend) -> [u32; 7] {
    [POLYGON | TEXTURED, 0, 0, 0, (blend as u32) << 21, 0, 0]
}

/// The plane that a shadow falls on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// The point of it that is under the model.
    pub point: Vec3,
    /// Its upward normal, of unit length.
    pub normal: Vec3,
    /// How the ground was drawn. The shadow is sorted just in front of it.
    pub sorting: Sorting,
}

impl Ground {
    /// Level ground through `point`, which was drawn with [`Sorting::Behind`].
    #[inline]
    pub const fn at(point: Vec3) -> Self {
        Self {
            point,
            normal: Vec3::Y,
            sorting: Sorting::Behind,
        }
    }
}

impl Renderer {
    /// Draws a dark disc of `radius` inches on the ground. It takes 24 words of packet memory.
    ///
    /// The disc is not clipped: it is left out if it nearly reaches the camera. The call changes the
    /// GTE's rotation, translation, projection and data registers.
    ///
    /// # Errors
    /// If there is no room for it.
    pub fn draw_blob_shadow(
        &self,
        ground: &Ground,
        radius: Fixed,
        target: &mut Target,
    ) -> Result<(), PacketsFull> {
        let (gte, camera) = (&mut Gte::new(), &self.camera);
        gte.write_five::<{ reg::ROTATION }>(camera.rotation.words());
        let [mut x, y, z] = to_view(gte, ground.point.as_bits(), camera.translation.as_bits());
        let radius = radius.to_bits().max(0);
        let across = ((x ^ x >> 31) | (y ^ y >> 31)) >> 2;
        if z > camera.far.to_bits() || z.saturating_sub(radius) <= z.max(across) >> 2 {
            return Ok(());
        }

        // Two perpendiculars to the normal, which lie over the world's X and Z.
        let [right, up, back] = ground.normal.to_bits();
        gte.set_ir([up, right.wrapping_neg(), 0]);
        let mut first = gte.product::<{ op::ROTATE_IR }>();
        gte.set_ir([0, back.wrapping_neg(), up]);
        let mut second = gte.product::<{ op::ROTATE_IR }>();
        let unit = (gte.log2(z) - 10).max(0);
        x >>= unit;
        if camera.projection.stretch != Unit::ONE {
            stretch(
                camera.projection.stretch,
                [&mut x, &mut first[0], &mut second[0]],
            );
        }
        gte.write_five::<{ reg::ROTATION }>(words_of_columns([first, second, [0; 3]]));
        gte.write_three::<{ reg::TRANSLATION }>([x as u32, (y >> unit) as u32, (z >> unit) as u32]);
        let (centre, focal) = (camera.projection.centre, camera.projection.focal());
        let middle = |pixel: i16| (i32::from(pixel) << 16 | 0x8000) as u32;
        gte.write_three::<{ reg::OFX }>([middle(centre.0), middle(centre.1), focal as u32]);

        // An octagon, as three strips. The ratio is tan(22.5 degrees).
        let long = radius >> unit;
        let short = (long * 13) >> 5;
        let corner = |x, y| GteVertexWords {
            xy: pair(x, y),
            z: 0,
        };
        let mut project = |corners| {
            gte.project_three(corners);
            gte.read_three::<{ reg::SXY0 }>()
        };
        let [a, b, c] = project([
            corner(-short, -long),
            corner(short, -long),
            corner(-long, -short),
        ]);
        let [d, e, f] = project([
            corner(long, -short),
            corner(-long, short),
            corner(long, short),
        ]);
        let [g, h, _] = project([
            corner(-short, long),
            corner(short, long),
            corner(short, long),
        ]);

        let [m0, m1, m2, m3, m4, m5, m6] = blending(Blend::Average);
        let slot = self.shadow_slot(ground, radius >> 1, target.slots());
        target.push_pair(
            slot,
            [m0, m1, m2, m3, m4, m5, m6, DARK_QUAD, a, b, c, d],
            [DARK_QUAD, c, d, e, f, DARK_QUAD, e, f, g, h],
        )
    }

    /// Draws the posed model's own shadow, as the first of the three lights casts it on the ground.
    /// A light that is under 30 degrees above the ground counts as being at that height.
    ///
    /// Pass a coarse [level of detail](Model::lod): it costs nearly twice as much as drawing that.
    /// To keep its faces from darkening a pixel
    /// twice it uses the GPU's mask bit, and it leaves the mask mode off.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), whose effects on the GTE it has too.
    #[doc(alias("planar_shadow", "projected_shadow"))]
    pub fn draw_shadow(
        &self,
        model: &Model,
        posture: &Posture,
        instance: &Instance,
        ground: &Ground,
        target: &mut Target,
    ) -> Result<DrawStats, DrawError> {
        let half = half_flattening(self.lighting.lights[0].towards, ground.normal.to_q12());
        let mut flat = Instance {
            shading: Shading::Unlit,
            tint: Rgb::BLACK,
            blend: Some(Blend::Average),
            depth_bias: 0,
            sorting: Sorting::Faces,
            ..*instance
        };
        // Black hides a texture but keeps its holes. The colours of a plain file cannot blend.
        if !model.mesh.has_stream() {
            flat.textures = Textures::NONE;
        }
        let placement = &mut flat.placement;
        let offset = half.transform(&(placement.position - ground.point), &Vec3::ZERO);
        placement.position = ground.point + offset + offset;
        placement.rotation = half.after(&placement.rotation);
        placement.scale = placement.scale.saturating_add(placement.scale);

        // The faces get a table of one slot, which is then put between its two mask settings.
        let behind = instance.placement.scale.saturating_mul_int(CLEARANCE / 2);
        let slot = self.shadow_slot(ground, behind.to_bits(), target.slots());
        let mut own = Self { fog: None, ..*self };
        own.camera.depth = Some(DepthMap::new(Rate::ZERO, 0));
        target.in_one_slot(slot, |target| {
            let has_room = target.push(0, &[MASK_MODE]).is_ok();
            let start = target.used_words();
            let mut stats = own.draw(model, posture, &flat, target)?;
            let [corner, size] = bounds(target.added_since(start), &self.camera.projection);
            // Textures set the mask bit too. Adding black clears it, and changes no colour.
            let [a, b, c, d, e, f, g] = blending(Blend::Add);
            let unmark = [a, b, c, d, e, f, g, DARK_RECTANGLE, corner, size];
            let [a, b, c, d, e, f, g] = blending(Blend::Average);
            let mark = [a, b, c, d, e, f, g, MASK_MODE | 3];
            let is_whole = stats.drawn > 0 && has_room && target.push_pair(0, unmark, mark).is_ok();
            if !is_whole {
                (stats.drawn, stats.dropped) = (0, stats.dropped + stats.drawn);
            }
            Ok((stats, is_whole))
        })
    }

    #[inline(always)]
    fn shadow_slot(&self, ground: &Ground, behind: i32, slots: usize) -> usize {
        match ground.sorting {
            Sorting::Behind => slots.saturating_sub(2),
            _ => self.slot_on_platform(&ground.point, behind, slots),
        }
    }

    /// `behind` puts it behind the feet. Scenery is sorted further back still.
    #[inline(never)]
    fn slot_on_platform(&self, point: &Vec3, behind: i32, slots: usize) -> usize {
        let distance = self
            .camera
            .to_view(*point)
            .z
            .saturating_add(Fixed::from_bits(behind));
        self.camera.depth_map(slots).slot(distance, slots)
    }
}

/// `ROTATION * point + translation`, in two halves that each fit the GTE. It wraps.
#[inline(always)]
fn to_view(gte: &mut Gte, &[x, y, z]: &[i32; 3], translation: &[i32; 3]) -> [i32; 3] {
    gte.set_ir([x, y, z]);
    let low = gte.product::<{ op::ROTATE_IR }>();
    let upper = |value: i32| value.wrapping_add(0x8000) >> 16;
    gte.set_ir([upper(x), upper(y), upper(z)]);
    let high = gte.product::<{ op::ROTATE_IR_WIDE }>();
    let sum = |i: usize| {
        translation[i]
            .wrapping_add(high[i] << 4)
            .wrapping_add(low[i])
    };
    [sum(0), sum(1), sum(2)]
}

#[cold]
fn stretch(factor: Unit, values: [&mut i32; 3]) {
    for value in values {
        *value = mul(factor.to_bits().clamp(0, 8192).into(), *value) >> 12;
    }
}

/// Half of the matrix that moves a point along the light onto a plane through the origin.
///
/// Halved, it lengthens nothing, so the model's bounds still hold. It also leaves a 64th of each
/// point's height, so that faces keep a front and a back.
fn half_flattening(towards: [i16; 3], normal: [i16; 3]) -> Rotation {
    /// The cotangent of 30 degrees in Q12, less a margin for rounding.
    const LONGEST: i32 = 7080;
    let (towards, normal) = (widen(towards), widen(normal));
    let rise = dot(towards, normal) >> 12;
    let level = [0, 1, 2].map(|i| towards[i] - (mul(normal[i], rise) >> 12));
    let run = Vec3::from_bits(level).length().to_bits();
    // The way to the light, for each unit of height. One that is off has no run, and so is overhead.
    let rise = rise.max((run << 12) / LONGEST).max(1);
    let gain = divide(1 << 24, rise as u32) as i32;
    let ray = [0, 1, 2].map(|i| normal[i] + (mul(level[i], gain) >> 12));
    Rotation([0, 1, 2].map(|row| {
        [0, 1, 2].map(|column| {
            let removed = mul(ray[row], normal[column]) >> 12;
            saturate((i32::from(row == column) * 4096 - removed + (removed >> 6) + 1) >> 1)
        })
    }))
}

/// The corner and size words of a rectangle around flat-shaded packets, within the picture.
fn bounds(mut packets: &[u32], projection: &super::Projection) -> [u32; 2] {
    let (mut least, mut greatest) = ([i32::MAX; 2], [i32::MIN; 2]);
    while let [_, command, rest @ ..] = packets {
        let corners = 3 + usize::from(command & QUAD != 0);
        let stride = 1 + usize::from(command & TEXTURED != 0);
        // A packet that has lost its texture still takes the room that it had.
        let own;
        (own, packets) = rest.split_at_checked(2 * corners).unwrap_or_default();
        for corner in 0..corners {
            let word = own.get(corner * stride).map_or(0, |&word| word);
            let (x, y) = (i32::from(word as i16), word as i32 >> 16);
            least = [least[0].min(x), least[1].min(y)];
            greatest = [greatest[0].max(x), greatest[1].max(y)];
        }
    }
    let screen = super::view::Screen::of(projection);
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let (centre, half) = (screen.centre[axis], screen.half_size[axis]);
        let clamped = |pixel: i32| pixel.clamp(centre - half, centre + half);
        let start = clamped(least[axis]);
        (start, (clamped(greatest[axis]) + 1 - start).max(0))
    });
    [pair(x, y), pair(width.min(1023), height.min(511))]
}
