//! The orbiting camera, and the backdrop.

use console::display::{HEIGHT, WIDTH};
use console::frames::SLOTS;
use hmd8::math::{Angle, Fixed, Rotation, Vec3};
use hmd8::{Camera, Light, Lighting, Projection, Renderer, Rgb, Target};
use psx_demo::bounds::Bounds;

use crate::controls::Steering;
use crate::overlay::screen_word;

const PROJECTION: Projection = {
    let mut projection = Projection::new(WIDTH, HEIGHT);
    projection.focal_length = 400;
    projection
};
/// How far from the centre a framed model may reach, in pixels.
const REACH: [i32; 2] = [148, 114];
const FLOOR_CORNERS: u16 = 16;

/// The distance at which the bounds fill the picture.
fn framing_distance(bounds: &Bounds) -> Fixed {
    let fit =
        |half: Fixed, reach: i32| (half / reach).saturating_mul_int(PROJECTION.focal_length.into());
    // Seen from a little above, a wide model's near edge hangs below its middle.
    let tall = bounds.half_height.saturating_add(bounds.radius / 8);
    let distance = fit(tall, REACH[1]).max(fit(bounds.radius, REACH[0]));
    let bulge = bounds.radius.saturating_mul(
        bounds
            .radius
            .saturating_div(bounds.radius.max(tall).max(Fixed::DELTA)),
    );
    distance
        .saturating_add(bulge.saturating_add(bulge / 2))
        .max(Fixed::from_bits(64))
}

pub struct OrbitCamera {
    /// The bounds that the camera is easing towards.
    pub bounds: Bounds,
    /// The bounds that it frames now.
    framed: Bounds,
    around: Angle,
    over: i32,
    zoom: Fixed,
}

impl OrbitCamera {
    pub fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            framed: bounds,
            around: Angle::from_degrees(-40),
            over: 1200,
            zoom: Fixed::ONE,
        }
    }

    /// Frames other bounds at once.
    pub fn cut_to(&mut self, bounds: Bounds) {
        (self.bounds, self.framed) = (bounds, bounds);
    }

    pub fn steer(&mut self, steering: Steering, fields: u16) {
        let fields = i32::from(fields);
        self.around += Angle((steering.around * fields * 20) as u16);
        self.over = (self.over + steering.over * fields * 12).clamp(-15_000, 15_000);
        let zoom = self.zoom + self.zoom * steering.away * fields / 1024;
        self.zoom = zoom.clamp(Fixed::ONE / 32, Fixed::ONE * 8);

        let (framed, bounds, ease) = (&mut self.framed, &self.bounds, Fixed::ONE / 6);
        framed.centre += (bounds.centre - framed.centre) * ease;
        framed.radius += (bounds.radius - framed.radius) * ease;
        framed.half_height += (bounds.half_height - framed.half_height) * ease;
    }

    pub fn renderer(&self) -> Renderer {
        let facing =
            Rotation::yaw(self.around + Angle::HALF) * Rotation::pitch(-Angle(self.over as u16));
        let distance = framing_distance(&self.framed).saturating_mul(self.zoom);
        let mut camera = Camera::new(PROJECTION);
        camera.place(self.framed.centre - facing * (Vec3::X * distance), facing);
        camera.near = framing_distance(&self.framed) / 64;
        camera.far = distance.saturating_add(framing_distance(&self.framed));

        // The lights go round with the camera, so that every side is seen well.
        let light = |x, y, z, colour| Light::new(facing * Vec3::from_ints(x, y, z), colour);
        let mut renderer = Renderer::new(camera);
        renderer.lend_scratchpad = true;
        renderer.lighting = Lighting::new(
            Rgb::new(62, 62, 68),
            [
                light(-5, 4, -4, Rgb::new(78, 74, 64)),
                light(1, 1, 5, Rgb::new(44, 54, 74)),
                light(-2, -4, 1, Rgb::new(18, 16, 14)),
            ],
        );
        renderer
    }

    /// Draws the sky, and a glow on the floor. They are left out if the packet memory is full.
    pub fn draw_backdrop(&self, camera: &Camera, target: &mut Target) {
        const SHADED_TRIANGLE: u32 = 0x3000_0000;
        const SEMI_TRANSPARENT: u32 = 0x0200_0000;
        const GLOW: u32 = 0x48_5458;

        let Bounds {
            centre,
            radius,
            half_height,
        } = self.framed;
        let middle = centre - Vec3::Y * half_height;
        let spoke = Vec3::X * (radius.saturating_add(half_height / 2));
        let rim = |corner: u16| {
            let turn = Angle(corner.wrapping_mul(u16::MAX / FLOOR_CORNERS + 1));
            screen_word(camera, middle + Rotation::yaw(turn) * spoke)
        };
        let (hub, mut from) = (screen_word(camera, middle), rim(0));
        for to in (1..=FLOOR_CORNERS).map(rim) {
            if let (Some(hub), Some(from), Some(to)) = (hub, from, to) {
                _ = target.push(
                    SLOTS,
                    &[
                        SHADED_TRIANGLE | SEMI_TRANSPARENT | GLOW,
                        hub,
                        0,
                        from,
                        0,
                        to,
                    ],
                );
            }
            from = to;
        }
        Self::draw_sky(target);
    }

    pub fn draw_sky(target: &mut Target) {
        const SHADED_QUAD: u32 = 0x3800_0000;
        const ADD_WITH_DITHER: u32 = 0xE100_0220;
        const SKY: [u32; 2] = [0x38_1C14, 0x60_4438];

        let (right, bottom) = (u32::from(WIDTH), u32::from(HEIGHT) << 16);
        let [top, low] = SKY;
        _ = target.push(
            SLOTS,
            &[
                ADD_WITH_DITHER,
                SHADED_QUAD | top,
                0,
                top,
                right,
                low,
                bottom,
                low,
                bottom | right,
            ],
        );
    }
}
