//! What the tests share.

use hmd8::hma1::Affine;
use hmd8::math::{Fixed, Vec3};
use hmd8::{
    Camera, ClipId, DrawError, DrawStats, Instance, Model, Player, Posture, Projection, Renderer,
    Target, Textures, VramPoint, include_model,
};

macro_rules! vectors {
    ($($name:literal),*) => {
        [$((
            $name,
            include_model!(concat!("../vectors/", $name, ".hmd8")),
            include_str!(concat!("../vectors/", $name, ".json")),
        )),*]
    };
}

/// Each test vector's name, bytes and decoded values.
pub fn vectors() -> [(&'static str, &'static [u8], &'static str); 8] {
    vectors!(
        "plain",
        "unaligned_times",
        "aligned_i8_mouth",
        "soa_packed",
        "spare_bits",
        "hma1_narrow",
        "hma1_wide",
        "hma1_unaligned"
    )
}

pub fn vector(name: &str) -> &'static [u8] {
    vectors()
        .into_iter()
        .find(|vector| vector.0 == name)
        .unwrap()
        .1
}

pub static FOX: &[u8] = include_model!("../fixtures/fox-palettes.hmd8");
pub static FOX_TRACKS: &[u8] = include_model!("../fixtures/fox-tracks.hmd8");
pub static FOX_PLAIN: &[u8] = include_model!("../fixtures/fox-plain.hmd8");
pub static PLANT: &[u8] = include_model!("../fixtures/plant.hmd8");
pub static YARD: &[u8] = include_model!("../fixtures/yard.hmd8");

/// The fixtures and the vectors.
pub fn all_blobs() -> impl Iterator<Item = &'static [u8]> {
    [FOX, FOX_TRACKS, FOX_PLAIN, PLANT]
        .into_iter()
        .chain(vectors().map(|vector| vector.1))
}

pub fn load(blob: &[u8]) -> Model<'_> {
    Model::from_bytes(blob).unwrap()
}

/// Bytes to change, at an aligned address.
#[derive(Clone)]
pub struct Blob(Vec<u32>, usize);

impl Blob {
    pub fn new(bytes: &[u8]) -> Self {
        let mut blob = Self(vec![0; bytes.len().div_ceil(4)], bytes.len());
        blob.copy_from_slice(bytes);
        blob
    }
}

impl std::ops::Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.0)[..self.1]
    }
}

impl std::ops::DerefMut for Blob {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[..self.1]
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    /// Of any magnitude, and often an extreme.
    pub fn wild(&mut self) -> i32 {
        match self.below(8) {
            0 => [0, -1, i32::MAX, i32::MIN][self.below(4)],
            _ => self.bits() as i32 >> self.below(32),
        }
    }
}

pub fn floats(vector: Vec3) -> [f64; 3] {
    [vector.x, vector.y, vector.z].map(|c| c.to_num())
}

pub fn distance(a: Vec3, b: Vec3) -> f64 {
    floats(a - b).iter().map(|c| c * c).sum::<f64>().sqrt()
}

pub const SLOTS: usize = 1024;

/// One model in front of a camera.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub model: Model<'a>,
    pub renderer: Renderer,
    pub instance: Instance<'a>,
    pub player: Player,
}

/// A packet, taken apart by the GPU's own rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub slot: usize,
    pub command: u8,
    pub corners: Vec<[i32; 2]>,
    pub colours: Vec<[u8; 3]>,
    /// Each with its attribute in the upper half.
    pub uv: Vec<u32>,
}

impl Polygon {
    fn parse(slot: usize, packet: &[u32]) -> Self {
        let command = (packet[0] >> 24) as u8;
        let mut polygon = Self {
            slot,
            command,
            corners: vec![],
            colours: vec![],
            uv: vec![],
        };
        let mut words = packet.iter().copied();
        for corner in 0..3 + (command >> 3 & 1) {
            if corner == 0 || command & 0x10 != 0 {
                let [r, g, b, _] = words.next().unwrap().to_le_bytes();
                polygon.colours.push([r, g, b]);
            }
            let place = words.next().unwrap();
            polygon
                .corners
                .push([(place as i16).into(), place as i32 >> 16]);
            if command & 4 != 0 {
                polygon.uv.push(words.next().unwrap());
            }
        }
        // Only a shadow's packets hold more than one command.
        let is_shadow = polygon.colours == [[0; 3]];
        assert!(
            command & 0xE0 == 0x20 && (is_shadow || words.next().is_none()),
            "{packet:x?}"
        );
        polygon
    }
}

impl<'a> Shot<'a> {
    /// Frames the fox from the front.
    pub fn of(blob: &'a [u8]) -> Self {
        Self::of_model(load(blob))
    }

    pub fn of_model(model: Model<'a>) -> Self {
        let mut camera = Camera::new(Projection::new(320, 240));
        camera.look_at(Vec3::from_ints(90, 45, 25), Vec3::from_ints(0, 30, 0));
        camera.far = Fixed::const_from_int(256);
        Self {
            model,
            renderer: Renderer::new(camera),
            instance: Instance::new(
                model
                    .textures_at(VramPoint::new(320, 0))
                    .unwrap_or(Textures::NONE),
            ),
            player: Player::new(ClipId(0)),
        }
    }

    pub fn draw_into(&self, target: &mut Target) -> Result<DrawStats, DrawError> {
        let mut scratch = [Affine::IDENTITY; 64];
        let posture = self.player.posture(&self.model, &mut scratch).unwrap();
        self.renderer
            .draw(&self.model, &posture, &self.instance, target)
    }

    /// In drawing order.
    pub fn draw(&self) -> (DrawStats, Vec<Polygon>) {
        let (mut table, mut packets) = ([0; SLOTS], vec![0xDEAD_BEEF; 100_000]);
        let mut target = Target::cleared(&mut table, &mut packets);
        self.draw_marked(&mut target)
    }

    pub fn draw_marked(&self, target: &mut Target) -> (DrawStats, Vec<Polygon>) {
        marked(target, |target| self.draw_into(target).unwrap())
    }

    /// What `call` returns, and the polygons that it adds, in drawing order.
    pub fn capture<T>(&self, call: impl FnOnce(&Posture, &mut Target) -> T) -> (T, Vec<Polygon>) {
        let mut scratch = [Affine::IDENTITY; 64];
        let posture = self.player.posture(&self.model, &mut scratch).unwrap();
        let (mut table, mut packets) = ([0; SLOTS], vec![0xDEAD_BEEF; 100_000]);
        let mut target = Target::cleared(&mut table, &mut packets);
        marked(&mut target, |target| call(&posture, target))
    }
}

/// A no-op ends each slot, and so shows which slot a face is in.
fn marked<T>(target: &mut Target, call: impl FnOnce(&mut Target) -> T) -> (T, Vec<Polygon>) {
    (0..SLOTS).for_each(|slot| target.push(slot, &[0]).unwrap());
    let (result, mut polygons, mut ended) = (call(target), Vec::new(), 0);
    for mut packet in target.packets() {
        ended += usize::from(packet == [0]);
        while let [command, ..] = *packet {
            let words = match command >> 24 {
                0 | 0xE6 => 1,
                0x62 => 3,
                _ => {
                    let polygon = Polygon::parse(SLOTS - 1 - ended, packet);
                    let words = polygon.corners.len() + polygon.colours.len() + polygon.uv.len();
                    polygons.push(polygon);
                    words
                }
            };
            packet = &packet[words..];
        }
    }
    (result, polygons)
}
