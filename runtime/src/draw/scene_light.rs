//! The lights that a scene's file holds.

use super::{Light, Lighting, PointLight, Rgb};
use crate::format::extras::{LightRecord, tag};
use crate::math::{Angle, Fixed, Placement, Vec3, widen};
use crate::model::Model;

/// How a [`SceneLight`] shines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LightKind {
    /// On everything alike.
    Ambient,
    /// From far away, along its direction.
    Directional,
    /// All round its position, fading as a [`PointLight`] does.
    Point,
    /// The same, within a cone about its direction.
    Spot,
}

/// One of a scene's own lights, in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneLight {
    /// How it shines, which says which other fields count.
    pub kind: LightKind,
    /// What it adds at full strength.
    pub colour: Rgb,
    /// Where it is.
    pub position: Vec3,
    /// The distance at which it has faded to nothing.
    pub range: Fixed,
    /// The way that it shines, with a length of 1.
    pub direction: Vec3,
    /// From that direction to the edge of its cone.
    pub cone: Angle,
}

impl<'a> Model<'a> {
    /// The lights of a scene that stands at `placement`, as they are when no clip plays.
    pub fn lights(
        &self,
        placement: Placement,
    ) -> impl ExactSizeIterator<Item = SceneLight> + use<'a> {
        let records: &[LightRecord] = self.extension.records(tag::LIGHTS);
        records
            .iter()
            .map(move |record| SceneLight::new(record, &placement))
    }

    /// The light that a scene at `placement` casts on a character at `point`, for
    /// [`Renderer::lighting`](crate::Renderer::lighting). The three brightest keep their directions.
    pub fn lighting_at(&self, placement: Placement, point: Vec3) -> Lighting {
        let mut lighting = Lighting::new(Rgb::BLACK, [Light::OFF; 3]);
        for light in self.lights(placement) {
            let source = match light.kind {
                LightKind::Ambient => {
                    let (Rgb { r, g, b }, more) = (lighting.ambient, light.colour);
                    lighting.ambient = Rgb::new(
                        r.saturating_add(more.r),
                        g.saturating_add(more.g),
                        b.saturating_add(more.b),
                    );
                    continue;
                }
                LightKind::Directional => {
                    PointLight::new(point - light.direction, Fixed::MAX, light.colour)
                }
                LightKind::Spot
                    if (point - light.position).normalized().dot(light.direction)
                        < light.cone.cos() =>
                {
                    continue;
                }
                _ => PointLight::new(light.position, light.range, light.colour),
            };
            lighting = lighting.with_point_light(&source, point);
        }
        lighting
    }
}

impl SceneLight {
    #[inline(never)]
    fn new(record: &LightRecord, placement: &Placement) -> Self {
        use LightKind::*;
        let [r, g, b] = record.colour;
        Self {
            kind: [Ambient, Directional, Point, Spot][usize::from(record.kind % 4)],
            colour: Rgb::new(r, g, b),
            position: placement.apply(Vec3::from_bits(record.position)),
            range: Fixed::from_bits(record.range).saturating_mul(placement.scale),
            direction: placement.rotation * Vec3::from_bits(widen(record.direction)),
            cone: Angle(record.cone),
        }
    }
}
