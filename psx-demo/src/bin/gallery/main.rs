//! Still pages, one for each group of visual features, that the tests compare with golden frames.
//!
//! The built-in models are the sample with palettes, with tracks and as a plain file, then the plant,
//! the yard, and those of the `acting` and `scenes` pages.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod acting;
mod scenes;
mod world;

use console::frames::{Frames, SLOTS, upload};
use console::{entry, take_static};
use hmd8::hma1::Affine;
use hmd8::math::{Angle, Fixed, Placement, Rotation, Vec3};
use hmd8::{
    AttachmentId, Blend, Camera, ClipId, DepthMap, Figure, Fog, Instance, Micros, Model, Play,
    Player, Projection, Renderer, Rgb, Shading, Sorting, Target, VramPoint,
};
use psx_demo::models::MODELS;

hmd8::mend_space!(24576);
entry!(run);

/// How long each page stays. The tests know this too.
const FIELDS: u16 = 12;
const PAGES: &[fn(&mut Page)] = &[
    shading,
    variants,
    wall,
    close_up,
    animation,
    others,
    world::shadows,
    world::night,
    acting::faces,
    acting::limbs,
    acting::blends,
    acting::scrolling,
    scenes::lamps,
    scenes::chrome,
];

#[derive(Clone, Copy)]
struct Actor {
    model: Model<'static>,
    instance: Instance<'static>,
    player: Player,
}

impl Actor {
    /// A built-in model, with its textures uploaded at a place in VRAM.
    fn load(name: &str, x: u16, y: u16) -> Self {
        let file = MODELS.iter().find(|file| file.name == name);
        let model = file.expect("a model is missing").load().unwrap();
        let textures = model.upload_textures(VramPoint::new(x, y), upload);
        Self {
            model,
            instance: Instance::new(textures.unwrap()),
            player: Player::new(ClipId(0)),
        }
    }

    fn at(mut self, x: i32, y: i32, z: i32) -> Self {
        self.instance.placement.position = Vec3::from_ints(x, y, z);
        self
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn clip(&self, name: &str) -> ClipId {
        self.model.find_clip(name).expect("no such clip")
    }

    fn after(mut self, millis: u32) -> Self {
        self.player
            .advance(&self.model, Micros::from_millis(millis));
        self
    }
}

struct Page<'a> {
    cast: &'a [Actor; 4],
    yard: Actor,
    guests: &'a acting::Guests,
    props: &'a scenes::Props,
    renderer: Renderer,
    target: Target<'a>,
    scratch: &'a mut [Affine],
}

impl Page<'_> {
    /// Returns where the first attachment point is.
    fn draw(&mut self, actor: Actor) -> Option<Placement> {
        let posture = actor.player.posture(&actor.model, self.scratch).unwrap();
        let stats = self
            .renderer
            .draw(&actor.model, &posture, &actor.instance, &mut self.target);
        assert_eq!(stats.unwrap().dropped, 0);
        Figure::new(&actor.model, &posture, actor.instance.placement).attachment(AttachmentId(0))
    }

    /// In two rows of three.
    fn line_up(&mut self, actors: &[Actor]) {
        for (actor, index) in actors.iter().zip(0..) {
            self.draw(actor.at(0, -index / 3 * 68 + 3, 56 - index % 3 * 56));
        }
    }
}

fn run() -> ! {
    let mut frames = Frames::take([56, 64, 88]);
    let scratch = take_static!([Affine; 64] = [Affine::IDENTITY; 64]);
    let [cast @ .., yard] = [0, 1, 2, 3, 4].map(|index: u16| {
        let name = MODELS[usize::from(index)].name;
        Actor::load(name, 320 + 192 * (index / 2), 256 * (index % 2))
    });
    let props = scenes::Props::load();
    let guests = acting::Guests::load();
    loop {
        for compose in PAGES {
            let mut camera = Camera::new(Projection::new(320, 240));
            camera.projection.focal_length = 500;
            camera.look_at(Vec3::from_ints(300, 0, 0), Vec3::ZERO);
            let mut renderer = Renderer::new(camera);
            renderer.lend_scratchpad = true;
            let target = frames.begin();
            compose(&mut Page {
                cast: &cast,
                yard,
                guests: &guests,
                props: &props,
                renderer,
                target,
                scratch,
            });
            frames.submit(FIELDS);
        }
    }
}

fn shading(page: &mut Page) {
    let fox = page.cast[0];
    page.line_up(&[
        fox.with(|fox| fox.instance.shading = Shading::Unlit),
        fox,
        fox.with(|fox| fox.instance.shading = Shading::Gouraud),
        fox.with(|fox| fox.instance.tint = Rgb::new(60, 200, 255)),
        fox.with(|fox| fox.instance.blend = Some(Blend::Average)),
    ]);
    page.renderer.fog = Some(Fog::new(
        Fixed::const_from_int(100),
        Fixed::const_from_int(400),
        Rgb::BLACK,
    ));
    page.draw(fox.at(0, -65, -56));
}

fn variants(page: &mut Page) {
    let [fox, tracked, ..] = *page.cast;
    let aside = Rotation::yaw(Angle::from_degrees(70));
    let speaks =
        |fox: &mut Actor| (fox.player.mouth, fox.instance.placement.rotation) = (64, aside);
    page.line_up(&[
        fox.with(|fox| fox.instance.body = Some(fox.model.body_variant(1))),
        fox.with(|fox| fox.instance.skin = 1),
        fox.with(|fox| fox.instance.placement.scale = Fixed::ONE / 2),
        fox.with(|fox| fox.instance.placement.rotation = aside),
        fox.with(speaks),
        tracked.with(speaks),
    ]);
}

/// The game's own world: +Y down, a view matrix, a coarse depth map, and a wall that it draws itself.
fn wall(page: &mut Page) {
    const DISTANCE: i32 = 200;
    const FLAT_QUAD: u32 = 0x2800_0000;
    let camera = &mut page.renderer.camera;
    (camera.rotation, camera.translation) = (Rotation::IDENTITY, Vec3::from_ints(0, 30, DISTANCE));
    let spanning = DepthMap::spanning(Fixed::const_from_int(8 * SLOTS as i32), SLOTS);
    camera.depth = Some(DepthMap::new(spanning.slots_per_inch, 100));
    let corner = |x: i32, y: i32| {
        ((120 + (y + 30) * 500 / DISTANCE) << 16 | (160 + x * 500 / DISTANCE)) as u32
    };
    let wall = [
        FLAT_QUAD | 0x40_6090,
        corner(-45, -34),
        corner(45, -34),
        corner(-45, 0),
        corner(45, 0),
    ];
    page.target
        .push(100 + DISTANCE as usize / 8, &wall)
        .unwrap();

    let fox = page.cast[0].with(|fox| {
        fox.instance.placement.rotation =
            Rotation::Y_DOWN * Rotation::yaw(Angle::from_degrees(-90));
        fox.instance.sorting = Sorting::Whole;
    });
    page.draw(fox.at(-45, 0, 40));
    page.draw(fox.at(0, 0, -30));
    page.draw(fox.at(45, 0, 40).with(|fox| fox.instance.depth_bias = -10));
}

fn close_up(page: &mut Page) {
    let camera = &mut page.renderer.camera;
    camera.projection.focal_length = 160;
    camera.near = Fixed::ONE / 4;
    camera.look_at(Vec3::from_ints(9, 34, 9), Vec3::from_ints(0, 36, 0));
    page.draw(page.cast[0].with(|fox| fox.instance.shading = Shading::Gouraud));
}

fn animation(page: &mut Page) {
    let [fox, tracked, _, plant] = *page.cast;
    let (head, chest) = (
        tracked.model.find_bone("head"),
        tracked.model.find_bone("chest"),
    );
    let plays = |fox: Actor, name| fox.with(|fox| fox.player.play(fox.clip(name)));
    let fades = |fox: Actor| {
        let attacking = plays(fox, "attack").after(300);
        attacking
            .with(|fox| {
                fox.player
                    .play(Play::new(fox.clip("walk")).fading(Micros::from_millis(200)))
            })
            .after(100)
    };
    page.line_up(&[
        plays(fox, "attack").after(400),
        fades(fox),
        fades(tracked),
        plays(tracked, "walk")
            .with(|fox| fox.player.play_layer(chest.unwrap(), fox.clip("attack")))
            .after(400),
        tracked.with(|fox| {
            fox.player.turn = head.map(|head| (head, Rotation::yaw(Angle::from_degrees(60))))
        }),
    ]);
    let tip = page.draw(tracked.at(0, -65, -56)).unwrap();
    page.draw(plant.after(5000).with(|plant| {
        plant.instance.placement = Placement {
            scale: Fixed::ONE / 2,
            ..tip
        }
    }));
}

/// A plain file, and a scene's scale, visibility and morph keys.
fn others(page: &mut Page) {
    let [_, _, plain, plant] = *page.cast;
    let plays = |name, millis| {
        plant
            .with(|plant| plant.player.play(Play::new(plant.clip(name)).once()))
            .after(millis)
    };
    page.line_up(&[
        plain,
        plays("sway", 250),
        plays("sway", 750),
        plays("grow", 300),
        plays("grow", 900),
        plays("grow", 5000),
    ]);
}
