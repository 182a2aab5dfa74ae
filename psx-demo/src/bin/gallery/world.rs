//! Pages of characters in a world: scenery, shadows, point lights and a view model.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{Fog, Ground, Light, PointLight, Rgb, Scenery, Shading, Sorting};

use crate::{Actor, Page};

impl Page<'_> {
    fn draw_yard(&mut self, placement: Placement, scenery: &Scenery) {
        let mut yard = self.yard;
        (yard.instance.placement, yard.instance.sorting) = (placement, Sorting::Behind);
        let posture = yard.player.posture(&yard.model, self.scratch).unwrap();
        let target = &mut self.target;
        let stats =
            (self.renderer).draw_scenery(&yard.model, &posture, &yard.instance, scenery, target);
        assert_eq!(stats.unwrap().dropped, 0);
    }

    fn draw_shadow(&mut self, actor: &Actor, ground: &Ground) {
        let posture = actor.player.posture(&actor.model, self.scratch).unwrap();
        let target = &mut self.target;
        let stats =
            (self.renderer).draw_shadow(&actor.model, &posture, &actor.instance, ground, target);
        assert_eq!(stats.unwrap().dropped, 0);
    }
}

/// A sloping floor, with the model's own shadow on the left and a blob on the right.
pub fn shadows(page: &mut Page) {
    let camera = &mut page.renderer.camera;
    camera.projection.focal_length = 256;
    camera.look_at(Vec3::from_ints(110, 70, 10), Vec3::from_ints(0, 16, 0));
    page.renderer.lighting.lights[0] = Light::new(Vec3::from_ints(-3, 5, 3), Rgb::new(76, 72, 62));
    let mut slope = Placement::IDENTITY;
    slope.rotation = Rotation::roll(Angle::from_degrees(9));
    page.draw_yard(slope, &Scenery::DEFAULT);

    let fox = page.cast[1].with(|fox| fox.player.play(fox.clip("attack")));
    for (z, is_blob) in [(32, false), (-34, true)] {
        let mut ground = Ground::at(slope.apply(Vec3::from_ints(0, 0, z)));
        ground.normal = slope.rotation * Vec3::Y;
        let fox = (fox.after(300)).with(|fox| fox.instance.placement.position = ground.point);
        page.draw(fox);
        if is_blob {
            let radius = Fixed::const_from_int(16);
            (page
                .renderer
                .draw_blob_shadow(&ground, radius, &mut page.target))
            .unwrap();
        } else {
            page.draw_shadow(&fox, &ground);
        }
    }
}

/// Fog along the floor, a torch beside the fox, and the plant held as a view model.
pub fn night(page: &mut Page) {
    let camera = &mut page.renderer.camera;
    camera.projection.focal_length = 256;
    camera.look_at(Vec3::from_ints(150, 44, 300), Vec3::from_ints(0, 24, 270));
    let [start, end] = [100, 480].map(Fixed::const_from_int);
    page.renderer.fog = Some(Fog::new(start, end, Rgb::BLACK));
    let lighting = &mut page.renderer.lighting;
    (lighting.ambient, lighting.lights[0]) = (Rgb::new(40, 44, 64), Light::OFF);
    let reach = Fixed::const_from_int(130);
    let torches = [PointLight::new(
        Vec3::from_ints(60, 40, 320),
        reach,
        Rgb::new(190, 110, 30),
    )];
    let mut scenery = Scenery::DEFAULT;
    scenery.point_lights = &torches;
    page.draw_yard(Placement::IDENTITY, &scenery);

    let mut plant = page.cast[3].after(250);
    plant.instance.placement.position = Vec3::from_ints(60, -42, 22);
    let posture = plant.player.posture(&plant.model, page.scratch).unwrap();
    let target = &mut page.target;
    (page
        .renderer
        .draw_view_model(&plant.model, &posture, &plant.instance, target))
    .unwrap();

    let centre = Vec3::from_ints(30, 30, 285);
    page.renderer.lighting = page.renderer.lighting.with_point_light(&torches[0], centre);
    page.draw(
        page.cast[0]
            .at(30, 0, 285)
            .with(|fox| fox.instance.shading = Shading::Gouraud),
    );
}
