//! A camera that the source's renderer and the runtime's share.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use hmd8::math::{self, Angle, Fixed, Placement, Rotation};
use hmd8::{Camera, Projection, Renderer};

/// In the world every model is this many inches across, and this far from the camera.
const WORLD_SIZE: f32 = 72.0;
const DISTANCE: f32 = 256.0;
const NEAR: f32 = DISTANCE / 4.0;
const FAR: f32 = DISTANCE * 2.0;

#[derive(Clone, Copy)]
pub struct View {
    /// What is in the middle of the picture, in the model's frame and inches.
    pub centre: Vec3A,
    /// The model's, in inches.
    pub size: f32,
    /// Degrees that the model is turned to its left.
    pub yaw: i32,
    /// Degrees that the camera is above it.
    pub pitch: i32,
    /// The pixels that `size` spans.
    pub pixels: u16,
    /// The picture's width and height.
    pub side: u16,
}

impl View {
    fn focal_length(self) -> u16 {
        (f32::from(self.pixels) * DISTANCE / WORLD_SIZE) as u16
    }

    /// Rounded as the runtime needs it.
    fn scale(self) -> Fixed {
        Fixed::saturating_from_num(WORLD_SIZE / self.size).max(Fixed::DELTA)
    }

    /// From the model's left-handed frame to the right-handed world.
    fn to_world(self) -> Affine3A {
        Affine3A::from_rotation_y((self.yaw as f32).to_radians())
            * Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0) * self.scale().to_num::<f32>())
            * Affine3A::from_translation((-self.centre).into())
    }

    /// Gives each point's place in the picture and its distance ahead, in model sizes, unless it is
    /// too near or too far to be drawn.
    pub fn projection(self) -> impl Fn(Vec3A) -> Option<(Vec2, f32)> {
        let level = Affine3A::from_rotation_z(-(self.pitch as f32).to_radians()) * self.to_world();
        // The console rounds a vertex down, which moves its picture by half a pixel.
        let middle = f32::from(self.side / 2) - 0.5;
        let focal_length = f32::from(self.focal_length());
        move |point| {
            let point = level.transform_point3a(point);
            let depth = DISTANCE - point.x;
            let place = Vec2::new(point.z, point.y) * (-focal_length / depth) + middle;
            (NEAR < depth && depth < FAR).then_some((place, depth / WORLD_SIZE))
        }
    }

    pub fn renderer(self) -> Renderer {
        let mut projection = Projection::new(self.side, self.side);
        projection.focal_length = self.focal_length();
        let mut camera = Camera::new(projection);
        let eye = Vec2::from_angle((self.pitch as f32).to_radians()) * DISTANCE;
        camera.look_at(fixed_vector(eye.extend(0.0)), math::Vec3::ZERO);
        camera.far = Fixed::from_num(FAR);
        Renderer::new(camera)
    }

    /// `None` if the runtime's numbers cannot bring the model to this size and place.
    pub fn placement(self) -> Option<Placement> {
        let origin = self.to_world().translation;
        let mut placement = Placement::at(fixed_vector(origin.into()));
        placement.rotation = Rotation::yaw(Angle::from_degrees(self.yaw));
        placement.scale = self.scale();
        let is_near = (self.scale().to_num::<f32>() * self.size / WORLD_SIZE - 1.0).abs() < 0.2;
        (is_near && origin.length() < FAR * 4.0).then_some(placement)
    }
}

fn fixed_vector(vector: Vec3) -> math::Vec3 {
    let [x, y, z] = vector.to_array().map(Fixed::saturating_from_num);
    math::Vec3::new(x, y, z)
}
