//! The three places: their light, their ground and their props.

use hmd8::math::{Fixed, Placement, Vec3};
use hmd8::{Affine, ClipId, Fog, Ground, Light, Lighting, Model, Player, PointLight, Rgb};
use hmd8::{Scenery, Shading, Sorting};
use psx_demo::stage::{Stage, at};

pub struct Place {
    pub name: &'static str,
    pub pack: &'static str,
    pub prop: &'static str,
    /// What the fox says when it has won.
    pub line: &'static str,
    /// At the top of the picture and at the horizon.
    sky: [u32; 2],
    ambient: Rgb,
    /// The way to the sun, and its colour.
    sun: (Vec3, Rgb),
    /// Black fog, which only the props' fires light.
    is_dark: bool,
}

pub const PLACES: [Place; 3] = [
    Place {
        name: "meadow",
        pack: "meadow.pack",
        prop: "tree",
        line: "The road is clear. On to the ruins!",
        sky: [0xE0_9040, 0xF8_E8D0],
        ambient: Rgb::new(78, 80, 92),
        sun: (Vec3::from_ints(-3, 5, 3), Rgb::new(84, 78, 60)),
        is_dark: false,
    },
    Place {
        name: "ruins",
        pack: "ruins.pack",
        prop: "column",
        line: "The sun is setting. Now for the crypt.",
        sky: [0x70_3050, 0x50_98F8],
        ambient: Rgb::new(70, 58, 80),
        sun: (Vec3::from_ints(6, 4, 2), Rgb::new(120, 78, 36)),
        is_dark: false,
    },
    Place {
        name: "crypt",
        pack: "crypt.pack",
        prop: "brazier",
        line: "That was the last of them. Time to go home.",
        sky: [0, 0],
        ambient: Rgb::new(48, 52, 80),
        sun: (Vec3::from_ints(2, 5, 4), Rgb::new(44, 50, 72)),
        is_dark: true,
    },
];

/// The props stand in a row behind the road.
const PROPS: [i32; 6] = [-380, -220, -60, 100, 260, 420];
const PROP_Z: i32 = -95;
const SLOPE: core::ops::Range<i32> = 120..300;

/// The ground under a point. It is level but for one slope, which rises 1 in 4.
pub fn ground(point: Vec3) -> Ground {
    let [foot, top] = [SLOPE.start, SLOPE.end].map(Fixed::from_num);
    let height = (point.x.clamp(foot, top) - foot) / 4;
    let mut ground = Ground::at(Vec3::new(point.x, height, point.z));
    if (foot..top).contains(&point.x) {
        ground.normal = Vec3::new(Fixed::lit("-0.2425"), Fixed::lit("0.9701"), Fixed::ZERO);
    }
    ground
}

impl Place {
    pub fn lighting(&self) -> Lighting {
        let mut lighting = Lighting::DAYLIGHT;
        (lighting.ambient, lighting.lights[0]) = (self.ambient, Light::new(self.sun.0, self.sun.1));
        lighting.lights[1].colour = Rgb::new(20, 24, 36);
        lighting
    }

    pub fn fog(&self) -> Option<Fog> {
        let [start, end] = [200, 460].map(Fixed::const_from_int);
        self.is_dark.then_some(Fog::new(start, end, Rgb::BLACK))
    }

    /// The light of each prop, if they burn.
    pub fn fires(&self, flicker: i32) -> impl Iterator<Item = PointLight> + Clone {
        let fire = move |&x: &i32| {
            let position = ground(Vec3::from_ints(x, 0, PROP_Z)).point + Vec3::from_ints(0, 50, 20);
            PointLight::new(
                position,
                Fixed::from_num(125 + flicker),
                Rgb::new(170, 90, 20),
            )
        };
        PROPS
            .iter()
            .take(if self.is_dark { PROPS.len() } else { 0 })
            .map(fire)
    }

    /// Draws the sky, the land and the props.
    pub fn draw(&self, stage: &mut Stage, [land, prop]: [&Model; 2], lights: &[PointLight]) {
        let (still, scratch) = (Player::new(ClipId(0)), &mut [Affine::IDENTITY; 1]);
        let posture = still.posture(prop, scratch).unwrap();
        for x in PROPS {
            let mut instance = at(Placement::at(ground(Vec3::from_ints(x, 0, PROP_Z)).point));
            if self.is_dark {
                instance.shading = Shading::Unlit;
            }
            stage.draw(prop, &posture, &instance);
        }

        let (mut instance, mut scenery) = (at(Placement::IDENTITY), Scenery::DEFAULT);
        (instance.sorting, scenery.point_lights) = (Sorting::Behind, lights);
        // The lights cost time, and the dark hides some warping.
        scenery.max_warp = if self.is_dark { 8 } else { 4 };
        let posture = still.posture(land, scratch).unwrap();
        let stats =
            (stage.renderer).draw_scenery(land, &posture, &instance, &scenery, stage.target);
        assert!(stats.unwrap().dropped == 0, "the packet memory is full");

        // What is added to a slot last is drawn first.
        const SHADED_QUAD: u32 = 0x3800_0000;
        let ([top, low], bottom) = (self.sky, 130 << 16);
        let sky = [
            SHADED_QUAD | top,
            0,
            top,
            320,
            low,
            bottom,
            low,
            bottom | 320,
        ];
        stage.target.push(usize::MAX, &sky).unwrap();
    }
}
