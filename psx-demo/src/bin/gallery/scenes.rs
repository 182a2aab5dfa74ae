//! Pages of what a scene's own file brings: its lights, UV keys and chrome, and a cut view model.

use hmd8::math::{Placement, Vec3};
use hmd8::{Micros, Scenery, Shading, Sorting};

use crate::{Actor, Page};

pub struct Props {
    alcove: Actor,
    orb: Actor,
    shotgun: Actor,
}

impl Props {
    pub fn load() -> Self {
        Self {
            alcove: Actor::load("alcove", 768, 256),
            orb: Actor::load("orb", 832, 256),
            shotgun: Actor::load("shotgun", 832, 0),
        }
    }
}

/// The alcove in its baked light, with a fox under each of its lamps. Below, the banner has risen.
pub fn lamps(page: &mut Page) {
    page.renderer.camera.projection.focal_length = 400;
    let (eye, room) = (Vec3::from_ints(300, 70, 0), Placement::IDENTITY);
    page.renderer.camera.look_at(eye, Vec3::from_ints(0, 34, 0));
    for (row, millis) in [(58, 0), (176, 900)] {
        page.renderer.camera.projection.centre = (160, row);
        let alcove = page.props.alcove.after(millis);
        let (model, mut instance) = (alcove.model, alcove.instance);
        let bindings = &mut [Default::default(); 4];
        instance.textures =
            model.moved_textures(&instance, &alcove.player, Micros(0), eye, bindings);
        instance.sorting = Sorting::Faces;
        let posture = alcove.player.posture(&model, page.scratch).unwrap();
        let target = &mut page.target;
        (page.renderer)
            .draw_scenery(&model, &posture, &instance, &Scenery::DEFAULT, target)
            .unwrap();
        for z in [-40, 40] {
            page.renderer.lighting = model.lighting_at(room, Vec3::from_ints(-20, 30, z));
            let fox = page.cast[0].at(-20, 0, z);
            page.draw(fox.with(|fox| fox.instance.shading = Shading::Gouraud));
        }
    }
}

/// Chrome from four sides, which must look much the same from each, over the shotgun in first person.
pub fn chrome(page: &mut Page) {
    let Actor {
        model,
        instance,
        player,
    } = page.props.orb;
    for ([x, z], column) in [[180, 0], [156, 90], [127, -127], [-180, 0]]
        .into_iter()
        .zip((40..).step_by(80))
    {
        let (eye, camera) = (Vec3::from_ints(x, 0, z), &mut page.renderer.camera);
        camera.projection.centre = (column, 56);
        camera.look_at(eye, Vec3::ZERO);
        let (mut seen, bindings) = (instance, &mut [Default::default(); 4]);
        seen.textures = model.moved_textures(&instance, &player, Micros(0), eye, bindings);
        seen.shading = Shading::Unlit;
        let posture = player.posture(&model, page.scratch).unwrap();
        (page.renderer)
            .draw(&model, &posture, &seen, &mut page.target)
            .unwrap();
    }

    let (gun, projection) = (page.props.shotgun, &mut page.renderer.camera.projection);
    (projection.centre, projection.focal_length) = ((160, 120), 208);
    let posture = gun.player.posture(&gun.model, page.scratch).unwrap();
    (page.renderer)
        .draw_view_model(&gun.model, &posture, &gun.instance, &mut page.target)
        .unwrap();
}
