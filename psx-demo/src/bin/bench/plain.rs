//! The straightforward loop, for comparison: the format's getters, RTPT into arrays in RAM, and one
//! triangle at a time. It is lit by the format's own normals, which do not turn with the bones.

use hmd8::format::stream::pack_normal;
use hmd8::gte::{Gte, Matrix, op, reg};
use hmd8::math::{Rotation, Vec3};
use hmd8::{DEFAULT_MAX_VERTICES, GteVertexWords, Micros, Model, Target};

use crate::crowd::Scene;

const TEXTURED_TRIANGLE: u32 = 0x2400_0000;
/// Stored z points the other way.
const UNMIRROR: Rotation = Rotation::from_q12([[4096, 0, 0], [0, 4096, 0], [0, 0, -4096]]);
/// A view unit is 4 stored units, which keeps the benchmark's distance within the GTE's range.
const VIEW_SHIFT: i32 = 2;

pub struct Arrays {
    screen: [u32; DEFAULT_MAX_VERTICES + 2],
    depth: [u32; DEFAULT_MAX_VERTICES + 2],
}

impl Arrays {
    pub const NEW: Self = Self {
        screen: [0; DEFAULT_MAX_VERTICES + 2],
        depth: [0; DEFAULT_MAX_VERTICES + 2],
    };
}

#[inline(never)]
pub fn draw(model: &Model, scene: Scene, arrays: &mut Arrays, target: &mut Target) -> (u32, u32) {
    let gte = &mut Gte::new();
    let (camera, placement) = (&scene.renderer.camera, &scene.instance.placement);
    let to_view =
        |bits: i32| (((bits as i64) << (12 + model.unit_shift() - VIEW_SHIFT)) >> 24) as i32;
    let turn = camera.rotation * placement.rotation * UNMIRROR;
    let turn = Matrix::new(
        turn.to_q12()
            .map(|row| row.map(|element| element >> VIEW_SHIFT)),
    );
    let Vec3 { x, y, z } = camera.to_view(placement.position);
    let origin = [x, y, z].map(|c| to_view(c.to_bits()) as u32);
    let depth_factor =
        (target.slots() as u32 * 4096 / 3).div_ceil(to_view(camera.far.to_bits()) as u32);
    gte.write_three::<{ reg::OFX }>([
        160 << 16 | 0x8000,
        120 << 16 | 0x8000,
        camera.projection.focal_length.into(),
    ]);
    gte.write::<{ reg::ZSF3 }>(depth_factor);

    scene.player.advance(model, Micros::NTSC_FRAME * 2);
    let pose = scene
        .player
        .posture(model, scene.scratch)
        .expect("posing failed")
        .pose();
    for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
        if range.body_mask & 1 == 0 {
            continue;
        }
        let bone = pose.bone(range.bone, range.mouth, 0);
        gte.set_matrix::<{ reg::ROTATION }>(&turn);
        gte.write_three::<{ reg::TRANSLATION }>(origin);
        let mut composed = Matrix::default();
        for j in 0..3 {
            gte.set_v0(words(bone.rotation.map(|row| row[j])));
            for (row, element) in composed
                .rows
                .iter_mut()
                .zip(gte.product::<{ op::ROTATE }>())
            {
                row[j] = element as i16;
            }
        }
        gte.set_v0(words(bone.translation));
        let translation = gte.product::<{ op::TRANSFORM }>();
        gte.set_matrix::<{ reg::ROTATION }>(&composed);
        gte.write_three::<{ reg::TRANSLATION }>(translation.map(|c| c as u32));
        for first in (range.first..range.first + range.count).step_by(3) {
            gte.project_three([0, 1, 2].map(|i| model.vertex_gte_words(first + i)));
            arrays.screen[first..first + 3].copy_from_slice(&gte.read_three::<{ reg::SXY0 }>());
            arrays.depth[first..first + 3].copy_from_slice(&gte.read_three::<{ reg::SZ1 }>());
        }
    }

    let lighting = &scene.renderer.lighting;
    let directions = Rotation::from_q12(lighting.lights.map(|light| {
        let Vec3 { x, y, z } = light.towards();
        [x, y, z].map(|c| c.to_bits() as i16)
    }));
    let [a, b, c] = lighting.lights.map(|light| light.colour);
    let colours = [[a.r, b.r, c.r], [a.g, b.g, c.g], [a.b, b.b, c.b]];
    let ambient = [lighting.ambient.r, lighting.ambient.g, lighting.ambient.b];
    gte.set_matrix::<{ reg::LIGHT }>(&Matrix::new(
        (directions * placement.rotation * UNMIRROR).to_q12(),
    ));
    gte.set_matrix::<{ reg::COLOUR }>(&Matrix::new(
        colours.map(|row| row.map(|c| 2 * i16::from(c))),
    ));
    gte.write_three::<{ reg::AMBIENT }>(ambient.map(|c| 16 * u32::from(c)));

    // Packed normals point outward, and byte normals, which come with body masks, inward.
    let flip = if model.has_body_masks() { u32::MAX } else { 0 };
    let (mut submitted, mut drawn) = (0, 0);
    let (mut slot, mut attributes) = (None, [0; 2]);
    for triangle in (0..model.triangle_count()).map(|index| model.triangle(index)) {
        if triangle.body_mask & 1 == 0 {
            continue;
        }
        submitted += 1;
        let corners = triangle.idx.map(usize::from);
        let screen = corners.map(|corner| arrays.screen[corner]);
        if gte.area(screen) >= 0 {
            continue;
        }
        if slot.replace(triangle.tex) != Some(triangle.tex) {
            let texture = model.skin_texture(0, triangle.tex.into());
            let binding = scene
                .instance
                .textures
                .binding(model, texture)
                .expect("no such texture");
            let above_corner = |attribute| u32::from(attribute) << 16 | u32::from(binding.corner());
            attributes = [binding.palette_attribute(), binding.page_attribute()].map(above_corner);
        }
        gte.write::<{ reg::SZ1 }>(arrays.depth[corners[0]]);
        gte.write::<{ reg::SZ2 }>(arrays.depth[corners[1]]);
        gte.write::<{ reg::SZ3 }>(arrays.depth[corners[2]]);
        gte.run::<{ op::AVSZ3 }>();
        let depth = gte.read::<{ reg::OTZ }>() as usize;
        let command = TEXTURED_TRIANGLE | gte.shade(pack_normal(triangle.normal) ^ flip);
        let [u, v, w] = triangle.uv.map(|uv| u32::from(u16::from_le_bytes(uv)));
        let [palette, page] = attributes;
        let packet = [
            command,
            screen[0],
            u + palette,
            screen[1],
            v + page,
            screen[2],
            w + palette,
        ];
        target
            .push(depth, &packet)
            .expect("the packet memory is full");
        drawn += 1;
    }
    (submitted, drawn)
}

fn words([x, y, z]: [i16; 3]) -> GteVertexWords {
    GteVertexWords {
        xy: u32::from(x as u16) | (y as u32) << 16,
        z: z as u32,
    }
}
