//! The camera and lights, which the console's view and the source's share.

use glam::{Affine3A, IVec3, Vec2, Vec3, Vec3A};
use hmd8::math::{self, Angle, Fixed, Placement, Rotation};
use hmd8::{Affine, Camera, Light, Lighting, Model, MorphId, Phase, Projection, Renderer};
use image::{Rgb, RgbImage};

use super::{PreviewOptions, View, face};
use crate::fit::bounds;

/// Every model is scaled to about this many inches from its centre to the picture's edge.
const RADIUS: f32 = 40.0;
/// The camera's distance, in such radii.
const DISTANCE: f32 = 5.0;
const BACKGROUND: Rgb<u8> = Rgb([58, 64, 78]);
/// Levels as the GPU takes them, where 128 leaves a colour as it is.
const AMBIENT: u8 = 72;
const LIGHTS: [(Vec3, u8); 2] = [
    (Vec3::new(0.7, 0.55, 0.45), 76),
    (Vec3::new(0.1, -0.3, -0.95), 28),
];

/// How one clip is framed. The camera is on the world's +X axis, and the model turns.
#[derive(Clone, Copy)]
pub struct Framing {
    /// In the model's frame and inches.
    centre: Vec3A,
    /// The longest side of the box around the clip, in inches.
    pub span: f32,
    scale: f32,
    size: u16,
    /// Set for a first-person view: how wide it is, in degrees.
    eye_view: Option<u8>,
}

#[derive(Clone, Copy)]
pub struct Shot {
    pub framing: Framing,
    pub clip: usize,
    pub phase: Phase,
    /// In degrees to the model's left.
    pub angle: i32,
    /// One to apply in full.
    pub morph: Option<MorphId>,
}

impl Framing {
    pub fn around(model: &Model, clip: usize, options: &PreviewOptions) -> Self {
        let mut poses = Vec::from_iter(
            (0..=15).map(|step| vertices(model, clip, Phase(step * 0x1111), options.body.into())),
        );
        if options.view == View::Face {
            let is_face = face::vertices(model, &poses[0]);
            for (place, is_face) in poses
                .iter_mut()
                .flat_map(|pose| pose.iter_mut().zip(&is_face))
            {
                place.take_if(|_| !is_face);
            }
        }
        let points: Vec<Vec3A> = poses.into_iter().flatten().flatten().collect();
        let (min, max) = bounds(points.iter().copied());
        let eye_view = (options.view == View::FirstPerson).then_some(options.fov.unwrap_or(90));
        let centre = if points.is_empty() || eye_view.is_some() {
            Vec3A::ZERO
        } else {
            min.midpoint(max)
        };
        // What comes towards the camera looks larger.
        let reach = |point: &Vec3A| {
            let (height, out) = (
                (point.y - centre.y).abs(),
                (*point - centre).with_y(0.0).length(),
            );
            (height + out / DISTANCE).max(out * 1.03)
        };
        let radius = points.iter().map(reach).fold(0.0, f32::max) * 1.06;
        let scale = Fixed::saturating_from_num((RADIUS / radius).min(30_000.0)).max(Fixed::DELTA);
        Self {
            centre,
            span: (max - min).max_element(),
            scale: scale.to_num(),
            size: options.size,
            eye_view,
        }
    }

    /// A first-person view has the console's shape, and any other is square.
    fn width(self) -> u16 {
        self.eye_view.map_or(self.size, |_| self.size * 4 / 3)
    }

    /// The inches that the picture spans at the model's centre.
    pub fn inches(self) -> f32 {
        2.0 * RADIUS / self.scale
    }

    /// The same view in a picture of another height.
    pub fn with_size(self, size: u16) -> Self {
        Self { size, ..self }
    }

    fn focal_length(self) -> u16 {
        let slope = |degrees: u8| (f32::from(degrees) / 2.0).to_radians().tan();
        (f32::from(self.width()) / 2.0 / self.eye_view.map_or(1.0 / DISTANCE, slope)).round() as u16
    }

    pub fn blank(self) -> RgbImage {
        RgbImage::from_pixel(self.width().into(), self.size.into(), BACKGROUND)
    }

    pub fn renderer(self) -> Renderer {
        let mut projection = Projection::new(self.width(), self.size);
        projection.focal_length = self.focal_length();
        let mut camera = Camera::new(projection);
        camera.look_at(fixed_vector(Vec3::X * RADIUS * DISTANCE), math::Vec3::ZERO);
        camera.far = Fixed::from_num(RADIUS * (DISTANCE + 2.0));
        if self.eye_view.is_some() {
            (camera.near, camera.far) = (Fixed::ONE, Fixed::from_num(RADIUS * 2.0));
        }
        let mut renderer = Renderer::new(camera);
        let [key, fill] = LIGHTS
            .map(|(towards, level)| Light::new(fixed_vector(towards), hmd8::Rgb::grey(level)));
        renderer.lighting = Lighting::new(hmd8::Rgb::grey(AMBIENT), [key, fill, Light::OFF]);
        renderer
    }

    /// A world point's place in the picture, and its distance ahead.
    pub fn project(self, point: Vec3A) -> (Vec2, f32) {
        let depth = (RADIUS * DISTANCE - point.x).max(1.0);
        let offset = Vec2::new(-point.z, -point.y) * f32::from(self.focal_length()) / depth;
        let middle = Vec2::new((self.width() / 2).into(), (self.size / 2).into());
        (offset + middle, depth)
    }

    /// What a colour is multiplied by, on a surface that faces this way in the world.
    pub fn light(normal: Vec3A) -> f32 {
        let lit = LIGHTS.map(|(towards, level)| {
            towards.normalize().dot(normal.into()).max(0.0) * f32::from(level)
        });
        (f32::from(AMBIENT) + lit[0] + lit[1]) / 128.0
    }
}

impl Shot {
    /// In first person the model stands at the camera, and faces the way that it does.
    fn stance(self) -> (Vec3, i32) {
        match self.framing.eye_view {
            Some(_) => (Vec3::X * RADIUS * DISTANCE, 180),
            None => (Vec3::ZERO, self.angle),
        }
    }

    /// From the model's left-handed frame to the right-handed world.
    pub fn to_world(self) -> Affine3A {
        let (place, angle) = self.stance();
        Affine3A::from_translation(place)
            * Affine3A::from_rotation_y((angle as f32).to_radians())
            * Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0) * self.framing.scale)
            * Affine3A::from_translation((-self.framing.centre).into())
    }

    pub fn placement(self) -> Placement {
        let mut placement = Placement::at(fixed_vector(self.to_world().translation.into()));
        placement.rotation = Rotation::yaw(Angle::from_degrees(self.stance().1));
        placement.scale = Fixed::saturating_from_num(self.framing.scale);
        placement
    }
}

/// Each vertex that shows, as the runtime poses it, in inches.
fn vertices(model: &Model, clip: usize, phase: Phase, variant: usize) -> Vec<Option<Vec3A>> {
    let (mut scratch, mut posed) = ([Affine::IDENTITY; 256], vec![None; model.vertex_count()]);
    if let Some(posture) = model.posture_at(clip, phase, 0, &mut scratch) {
        model.pose_vertices(&posture, model.body_variant(variant), &mut posed);
    }
    let inches =
        |place: [i32; 3]| IVec3::from(place).as_vec3a() * (-model.unit_shift() as f32).exp2();
    posed.into_iter().map(|place| place.map(inches)).collect()
}

fn fixed_vector(vector: Vec3) -> math::Vec3 {
    let [x, y, z] = vector.to_array().map(Fixed::saturating_from_num);
    math::Vec3::new(x, y, z)
}
