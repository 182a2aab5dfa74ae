//! Writes GoldSrc models. Offsets count from the start of the file.

use glam::Vec3;

use crate::bytes::Bytes;
use crate::source::{Attachment, Hitbox};
use crate::{Bone, Files, Pose};

const POSITION_SCALE: f32 = 1.0 / 256.0;
const ANGLE_SCALE: f32 = 1.0 / 4096.0;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub name: String,
    pub bones: Vec<Bone>,
    /// Each body part's alternatives.
    pub body_parts: Vec<Vec<Shape>>,
    pub textures: Vec<Texture>,
    pub skins: Vec<Vec<i16>>,
    /// Whether those two go to NAMET.mdl.
    pub external_textures: bool,
    pub sequences: Vec<Sequence>,
    pub hitboxes: Vec<Hitbox>,
    pub attachments: Vec<Attachment>,
    /// A bone, and the degrees about Y that it turns to open the mouth.
    pub mouth: Option<(usize, f32)>,
    /// The same for the first bone controller.
    pub controller: Option<(usize, f32)>,
}

/// One strip or fan.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub name: String,
    /// A bone, a position in that bone's space, and a texel.
    pub vertices: Vec<(u8, Vec3, [i16; 2])>,
    /// One for each vertex. If empty, all are +X.
    pub normals: Vec<Vec3>,
    pub is_fan: bool,
    pub material_index: usize,
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub flags: u32,
    /// Two rows.
    pub texels: Vec<u8>,
    /// The start of the palette.
    pub colours: Vec<[u8; 3]>,
}

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub name: String,
    pub fps: f32,
    pub looping: bool,
    /// For each blend, each frame, each bone. Blends run from -45 to 45.
    pub blends: Vec<Vec<Vec<Pose>>>,
    /// Whether it goes to NAME01.mdl.
    pub external: bool,
    pub travel: Vec3,
    /// A frame, a number and options.
    pub events: Vec<(u32, u32, String)>,
}

impl Model {
    pub fn files(&self) -> Files {
        let mut file = header(b"IDST");
        file.set_bytes(8, self.name.as_bytes());
        self.skeleton(&mut file);
        self.body_parts(&mut file);
        let (mut sequences, mut textures) = (header(b"IDSQ"), header(b"IDST"));
        self.sequences(&mut file, &mut sequences);
        self.textures(if self.external_textures {
            &mut textures
        } else {
            &mut file
        });
        let has_group = self.sequences.iter().any(|sequence| sequence.external);
        let files = [
            ("", file, true),
            ("01", sequences, has_group),
            ("T", textures, self.external_textures),
        ];
        files
            .into_iter()
            .filter(|file| file.2)
            .map(|(suffix, file, _)| (format!("{}{suffix}.mdl", self.name), file.0))
            .collect()
    }

    fn skeleton(&self, file: &mut Bytes) {
        const TURNS_ABOUT_Y: u32 = 0x10;
        for (at, bone) in file.table(0, 140, &self.bones, 112) {
            file.set_bytes(at, bone.name.as_bytes());
            file.set(at + 32, bone.parent.map_or(-1, |parent| parent as i32));
            file.set(at + 40, [-1_i32; 6]);
            file.set(
                at + 64,
                [
                    bone.bind.position.to_array(),
                    bone.bind.euler().to_array(),
                    [POSITION_SCALE; 3],
                    [ANGLE_SCALE; 3],
                ],
            );
        }
        let channels = [self.mouth.zip(Some(4)), self.controller.zip(Some(0))];
        let controllers = Vec::from_iter(channels.into_iter().flatten());
        for (at, &((bone, degrees), channel)) in file.table(0, 148, &controllers, 24) {
            file.set(
                at,
                [bone as u32, TURNS_ABOUT_Y, 0, degrees.to_bits(), 0, channel],
            );
        }
        for (at, hitbox) in file.table(0, 156, &self.hitboxes, 32) {
            hitbox.write(file, at);
        }
        for (at, attachment) in file.table(0, 212, &self.attachments, 88) {
            file.set_bytes(at, attachment.name.as_bytes());
            file.int(at + 36, attachment.bone);
            file.set(at + 40, attachment.pose.position.to_array());
        }
    }

    fn body_parts(&self, file: &mut Bytes) {
        for (at, shapes) in file.table(0, 204, &self.body_parts, 76) {
            file.set_bytes(at, b"part");
            file.point(0, at + 72).int(at + 64, shapes.len());
            for (at, shape) in Vec::from_iter(shapes.iter().map(|shape| (file.record(112), shape)))
            {
                file.set_bytes(at, shape.name.as_bytes());
                let count = shape.vertices.len();
                file.point(0, at + 84)
                    .extend(&Vec::from_iter(
                        shape.vertices.iter().map(|vertex| vertex.0),
                    ))
                    .int(at + 80, count);
                file.point(0, at + 88).extend(&Vec::from_iter(
                    shape.vertices.iter().map(|vertex| vertex.1.to_array()),
                ));
                let mut normals = Vec::from_iter(shape.normals.iter().map(Vec3::to_array));
                normals.resize(normals.len().max(1), Vec3::X.to_array());
                file.point(0, at + 96).record(normals.len());
                file.point(0, at + 100)
                    .extend(&normals)
                    .int(at + 92, normals.len());
                for (mesh, ()) in file.table(0, at + 72, &vec![(); count.min(1)], 20) {
                    file.int(mesh + 8, shape.material_index);
                    file.point(0, mesh + 4).push(if shape.is_fan {
                        -(count as i16)
                    } else {
                        count as i16
                    });
                    for (index, &(_, _, [s, t])) in (0..).zip(&shape.vertices) {
                        file.push([index, index.min(normals.len() as i16 - 1), s, t]);
                    }
                    file.push(0_i16);
                }
            }
        }
    }

    fn sequences(&self, file: &mut Bytes, group: &mut Bytes) {
        for (at, sequence) in file.table(0, 164, &self.sequences, 176) {
            file.set_bytes(at, sequence.name.as_bytes());
            file.set(at + 32, [sequence.fps.to_bits(), sequence.looping.into()]);
            file.int(at + 56, sequence.blends[0].len());
            file.set(at + 76, sequence.travel.to_array());
            file.int(at + 120, sequence.blends.len());
            file.set(at + 136, [-45.0_f32, 0.0, 45.0, 0.0]);
            file.int(at + 156, sequence.external.into());
            for (event, (frame, number, options)) in file.table(0, at + 48, &sequence.events, 76) {
                file.set(event, [*frame, *number]);
                file.set_bytes(event + 12, options.as_bytes());
            }
            let start = self.tracks(if sequence.external { group } else { file }, sequence);
            file.int(at + 124, start);
        }
    }

    fn tracks(&self, file: &mut Bytes, sequence: &Sequence) -> usize {
        let start = file.record(sequence.blends.len() * self.bones.len() * 12);
        let entries = sequence.blends.iter().flat_map(|frames| {
            self.bones
                .iter()
                .enumerate()
                .map(move |bone| (frames, bone))
        });
        for ((frames, (index, bone)), at) in entries.zip((start..).step_by(12)) {
            for channel in 0..6 {
                let steps = |pose: Pose| {
                    [
                        (pose.position - bone.bind.position) / POSITION_SCALE,
                        (pose.euler() - bone.bind.euler()) / ANGLE_SCALE,
                    ]
                };
                let samples = Vec::from_iter(
                    frames
                        .iter()
                        .map(|frame| steps(frame[index])[channel / 3][channel % 3].round() as i16),
                );
                file.optional_track(at, channel, &samples);
            }
        }
        start
    }

    fn textures(&self, file: &mut Bytes) {
        for (at, texture) in file.table(0, 180, &self.textures, 80) {
            file.set_bytes(at, b"skin.bmp");
            file.set(at + 64, [texture.flags, texture.texels.len() as u32 / 2, 2]);
            file.point(0, at + 76)
                .extend::<u8>(&texture.texels)
                .extend::<[u8; 3]>(&texture.colours)
                .record((256 - texture.colours.len()) * 3);
        }
        file.set(192, [self.skins[0].len() as u32, self.skins.len() as u32]);
        file.point(0, 200).extend::<i16>(&self.skins.concat());
    }
}

fn header(magic: &[u8; 4]) -> Bytes {
    let mut file = Bytes::default();
    file.push(*magic).push(10_u32).record(236);
    file
}
