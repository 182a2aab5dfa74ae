//! The renderer's settings, and the calls that draw.

use hmd8::gte::Gte;
use hmd8::math::{Fixed, Placement, Rate, Rotation, Vec3};
use hmd8::{Blend, Camera, DepthMap, DrawError, DrawStats, Fog, Ground, Instance, Light};
use hmd8::{PointLight, Projection, Renderer, Rgb, Scenery, Shading, Sorting, Target};

use super::body_from_c;
use crate::c::*;
use crate::convert::{
    FromC, Nullable, Out, Plain, Raw, arguments, array, borrow, colour, not_null, point,
};
use crate::handle::{Model, Posed, Slot};
use crate::status::{BAD_ARGUMENT, Result, Status};

arguments! {
    |c: *const hmd8_point_light| -> PointLight { point_light(borrow(c)?) }
    |c: *const hmd8_ground| -> Ground {
        let c = borrow(c)?;
        let mut ground = Ground::at(point(&c.point));
        ground.sorting = sorting(c.sorting)?;
        if c.normal != [0; 3] {
            ground.normal = point(&c.normal);
        }
        ground
    }
}

fn point_light(c: &hmd8_point_light) -> PointLight {
    PointLight::new(
        point(&c.position),
        Fixed::from_bits(c.range),
        colour(&c.colour),
    )
}

#[inline(always)]
fn sorting(number: u8) -> Result<Sorting> {
    match number.into() {
        HMD8_SORT_FACES => Ok(Sorting::Faces),
        HMD8_SORT_WHOLE => Ok(Sorting::Whole),
        HMD8_SORT_BEHIND => Ok(Sorting::Behind),
        HMD8_SORT_IN_FRONT => Ok(Sorting::InFront),
        _ => Err(BAD_ARGUMENT),
    }
}

#[inline(always)]
fn instance(c: &hmd8_instance, model: &Model) -> Result<Instance<'static>> {
    let mut instance = Instance::new(model.value.textures);
    (instance.placement, instance.body) = (Placement::read(&c.placement), body_from_c(c.body));
    (instance.tint, instance.skin) = (colour(&c.tint), c.skin);
    (instance.sorting, instance.depth_bias) = (sorting(c.sorting)?, c.depth_bias);
    instance.shading = match c.shading.into() {
        HMD8_SHADE_UNLIT => Shading::Unlit,
        HMD8_SHADE_FLAT => Shading::Flat,
        HMD8_SHADE_GOURAUD => Shading::Gouraud,
        _ => return Err(BAD_ARGUMENT),
    };
    instance.blend = match c.blend.into() {
        HMD8_BLEND_OPAQUE => None,
        HMD8_BLEND_AVERAGE => Some(Blend::Average),
        HMD8_BLEND_ADD => Some(Blend::Add),
        HMD8_BLEND_SUBTRACT => Some(Blend::Subtract),
        HMD8_BLEND_ADD_QUARTER => Some(Blend::AddQuarter),
        _ => return Err(BAD_ARGUMENT),
    };
    Ok(instance)
}

/// Lends `draw` the game's table and free packet memory, and moves the game's pointer past what it adds.
#[inline(always)]
pub(super) fn into<T>(c: &hmd8_target, draw: impl FnOnce(&mut Target) -> Result<T>) -> Result<T> {
    const SCRATCHPAD: *mut [u32; 256] = 0x1F80_0000 as _;
    let next = not_null(c.next.cast::<*mut u32>())?;
    // SAFETY: the header says what each field points to, and the game has lent them for the call.
    unsafe {
        let first = next.read();
        let words = c.end.addr().saturating_sub(first.addr()) / 4;
        let (table, packets) = (array(c.table, c.slots)?, array(first, words as u32)?);
        let mut target = match c.is_forward {
            0 => Target::new(table, packets),
            _ => Target::forward(table, packets),
        };
        // An SDK's game often keeps its stack there. No address in main RAM has this bit.
        if c.lends_scratchpad != 0 && (&raw const target).addr() & 0x1000_0000 == 0 {
            target = target.with_scratchpad(&mut *SCRATCHPAD);
        }
        let result = draw(&mut target);
        next.write(first.add(target.used_words()));
        result
    }
}

#[inline(always)]
fn report(
    drawn: core::result::Result<DrawStats, DrawError>,
    out: Option<Out<hmd8_stats>>,
) -> Result {
    let DrawStats {
        drawn,
        culled,
        dropped,
        ..
    } = drawn?;
    if dropped > 0 {
        return Err(Status(HMD8_PACKETS_FULL));
    }
    out.map_or(Ok(()), |out| out.set(hmd8_stats { drawn, culled }))
}

pub fn instance_init(out: Out<hmd8_instance>, scale: Fixed) -> Result {
    out.set(hmd8_instance {
        placement: Placement {
            scale,
            ..Placement::IDENTITY
        }
        .to_c(),
        body: 0,
        tint: hmd8_colour {
            r: 128,
            g: 128,
            b: 128,
            cd: 0,
        },
        skin: 0,
        shading: HMD8_SHADE_FLAT as u8,
        blend: HMD8_BLEND_OPAQUE as u8,
        sorting: HMD8_SORT_FACES as u8,
        depth_bias: 0,
    })
}

pub fn renderer_init(out: Slot<Renderer>, width: u16, height: u16, scale: Fixed) -> Result {
    if scale <= 0 {
        return Err(Status(HMD8_NO_SIZE));
    }
    let mut camera = Camera::new(Projection::new(width, height));
    (camera.near, camera.far) = (
        camera.near.saturating_mul(scale),
        camera.far.saturating_mul(scale),
    );
    out.set(Renderer::new(camera))
}

pub fn renderer_set_view(renderer: &mut Renderer, view: &hmd8_matrix) -> Result {
    // View space is the same in both, so only the columns change.
    let rows = view
        .m
        .map(|[x, y, z]| [x, y.wrapping_neg(), z.wrapping_neg()]);
    let [x, y, z] = view.t.map(Fixed::from_bits);
    (renderer.camera.rotation, renderer.camera.translation) =
        (Rotation::from_q12(rows), Vec3::new(x, y, z));
    Ok(())
}

pub fn renderer_look_at(renderer: &mut Renderer, eye: Vec3, target: Vec3) -> Result {
    renderer.camera.look_at(eye, target);
    Ok(())
}

pub fn renderer_set_projection(
    renderer: &mut Renderer,
    x: i16,
    y: i16,
    focal_length: u16,
) -> Result {
    if !(1..2048).contains(&focal_length) || ![x, y].iter().all(|at| (-512..512).contains(at)) {
        return Err(BAD_ARGUMENT);
    }
    let projection = &mut renderer.camera.projection;
    (projection.centre, projection.focal_length) = ((x, y), focal_length);
    Ok(())
}

pub fn renderer_set_range(renderer: &mut Renderer, near: Fixed, far: Fixed) -> Result {
    (renderer.camera.near, renderer.camera.far) =
        (near < far).then_some((near, far)).ok_or(BAD_ARGUMENT)?;
    Ok(())
}

pub fn renderer_set_lod_tolerance(renderer: &mut Renderer, pixels: Fixed) -> Result {
    renderer.lod_tolerance = (pixels >= 0).then_some(pixels).ok_or(BAD_ARGUMENT)?;
    Ok(())
}

pub fn renderer_set_depth(renderer: &mut Renderer, units_per_slot: u32, offset: i32) -> Result {
    let rate = (1_u32 << 28)
        .checked_div(units_per_slot)
        .ok_or(BAD_ARGUMENT)?;
    renderer.camera.depth = Some(DepthMap::new(Rate::from_bits(rate), offset));
    Ok(())
}

pub fn renderer_light_from(
    renderer: &mut Renderer,
    scene: &Model,
    placement: Placement,
    centre: Vec3,
) -> Result {
    renderer.lighting = scene.lighting_at(placement, centre);
    Ok(())
}

pub fn renderer_set_ambient(renderer: &mut Renderer, colour: Rgb) -> Result {
    renderer.lighting.ambient = colour;
    Ok(())
}

pub fn renderer_set_light(
    renderer: &mut Renderer,
    index: usize,
    towards: Vec3,
    colour: Rgb,
) -> Result {
    *renderer
        .lighting
        .lights
        .get_mut(index)
        .ok_or(BAD_ARGUMENT)? = Light::new(towards, colour);
    Ok(())
}

pub fn renderer_add_point_light(
    renderer: &mut Renderer,
    light: PointLight,
    centre: Vec3,
) -> Result {
    renderer.lighting = renderer.lighting.with_point_light(&light, centre);
    Ok(())
}

pub fn renderer_set_fog(
    renderer: &mut Renderer,
    start: Fixed,
    end: Fixed,
    colour: Nullable<Rgb>,
) -> Result {
    renderer.fog = colour.0.map(|colour| Fog::new(start, end, colour));
    Ok(())
}

pub fn may_see(renderer: &Renderer, model: &Model, placement: Placement, out: Out<u32>) -> Result {
    out.set(renderer.may_see(model, &placement).into())
}

pub fn choose_lod(
    renderer: &Renderer,
    model: &Model,
    placement: Placement,
    level: Out<u32>,
) -> Result {
    level.set(renderer.choose_lod(model, &placement, level.get() as usize) as u32)
}

pub fn to_screen(renderer: &Renderer, point: Vec3, out: Out<hmd8_vector>) -> Result {
    let pixel = renderer.camera.to_screen(point);
    let (vx, vy) = pixel.unwrap_or_default();
    out.set(hmd8_vector {
        vx,
        vy,
        vz: pixel.is_some().into(),
    })
}

pub fn depth_slot(renderer: &Renderer, point: Vec3, slots: usize, out: Out<u32>) -> Result {
    out.set(renderer.camera.slot(point, slots) as u32)
}

pub fn draw(
    renderer: &Renderer,
    model: &Model,
    posture: &Posed,
    c: &hmd8_instance,
    target: &hmd8_target,
    stats: Nullable<Out<hmd8_stats>>,
) -> Result {
    let instance = &instance(c, model)?;
    into(target, |target| {
        report(renderer.draw(model, posture, instance, target), stats.0)
    })
}

pub fn draw_view_model(
    renderer: &Renderer,
    model: &Model,
    posture: &Posed,
    c: &hmd8_instance,
    target: &hmd8_target,
    stats: Nullable<Out<hmd8_stats>>,
) -> Result {
    let instance = &instance(c, model)?;
    into(target, |target| {
        report(
            renderer.draw_view_model(model, posture, instance, target),
            stats.0,
        )
    })
}

pub unsafe fn draw_scenery(
    renderer: &Renderer,
    model: &Model,
    posture: &Posed,
    c: &hmd8_instance,
    max_warp: u8,
    first: Raw<hmd8_point_light>,
    count: u32,
    target: &hmd8_target,
    stats: Nullable<Out<hmd8_stats>>,
) -> Result {
    let mut lights =
        [PointLight::new(Vec3::ZERO, Fixed::ZERO, Rgb::BLACK); HMD8_MAX_POINT_LIGHTS as usize];
    let lights = lights.get_mut(..count as usize).ok_or(BAD_ARGUMENT)?;
    // SAFETY: the game lends them.
    for (light, c) in lights.iter_mut().zip(unsafe { array(first.0, count)? }) {
        *light = point_light(c);
    }
    let (instance, mut scenery) = (&instance(c, model)?, Scenery::DEFAULT);
    (scenery.max_warp, scenery.point_lights) = (max_warp, lights);
    into(target, |target| {
        report(
            renderer.draw_scenery(model, posture, instance, &scenery, target),
            stats.0,
        )
    })
}

pub fn draw_shadow(
    renderer: &Renderer,
    model: &Model,
    posture: &Posed,
    c: &hmd8_instance,
    ground: Ground,
    target: &hmd8_target,
) -> Result {
    let instance = &instance(c, model)?;
    into(target, |target| {
        report(
            renderer.draw_shadow(model, posture, instance, &ground, target),
            None,
        )
    })
}

pub fn draw_blob_shadow(
    renderer: &Renderer,
    ground: Ground,
    radius: Fixed,
    target: &hmd8_target,
) -> Result {
    into(target, |target| {
        Ok(renderer.draw_blob_shadow(&ground, radius, target)?)
    })
}

/// Gives a macro the numbers of the GTE's control registers, from 0. The last holds only flags.
macro_rules! control_registers {
    ($each:ident) => {
        $each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30)
    };
}

pub fn gte_save(out: Out<hmd8_gte>) -> Result {
    let mut gte = Gte::new();
    macro_rules! read {
        ($($index:literal)*) => { [$(gte.read::<{ 32 + $index }>()),*] };
    }
    out.set(hmd8_gte {
        registers: control_registers!(read),
    })
}

pub fn gte_restore(saved: &hmd8_gte) -> Result {
    let mut gte = Gte::new();
    macro_rules! write {
        ($($index:literal)*) => {{ $(gte.write::<{ 32 + $index }>(saved.registers[$index]);)* }};
    }
    control_registers!(write);
    Ok(())
}
