//! Writes the sections of the original format, from the header to the last triangle, under any legal flags.

use hmd8::format::{
    ClipRecord, Header, HitboxRecord, MAGIC, PaletteRecord, RangeRecord, TriangleHead, flag,
};
use hmd8::{BoneRange, BoneTransform, StudioHitbox, Triangle};
use zerocopy::IntoBytes;

use super::{EncodeError, Put, narrow, tracks};
use crate::cooked::{PaletteFrame, Skeleton, TrackClip};

/// A section that `flags` does not ask for is not written.
#[derive(Clone, Debug)]
pub struct BaseSections<'a> {
    pub flags: u16,
    pub local_to_world_q12: u16,
    pub texture_count: u16,
    pub clips: Vec<ClipRecord>,
    pub ranges: Vec<BoneRange>,
    pub vertices: Vec<[i16; 3]>,
    /// At least one.
    pub frames: Vec<PaletteFrame>,
    pub hitboxes: Vec<StudioHitbox>,
    /// Each clip's keys, and whether it loops.
    pub tracks: Option<(&'a Skeleton, Vec<(&'a TrackClip, bool)>)>,
    /// Normals are as the reader reports them.
    pub triangles: Vec<Triangle>,
}

impl BaseSections<'_> {
    fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    pub fn write(&self) -> Result<Vec<u8>, EncodeError> {
        let mut file = vec![0; size_of::<Header>()];
        file.put(self.clips.as_slice());
        if self.has(flag::FRAME_TIMES) {
            file.extend(self.frames.iter().map(|frame| frame.time));
        }
        if self.has(flag::VERTEX_SOA) {
            file.pad(4);
        } else if self.has(flag::ALIGNED) {
            file.pad(2);
        }

        let data_start = file.len();
        self.write_mesh(&mut file);
        self.write_frames(&mut file);
        let hitboxes = if self.has(flag::HITBOXES) {
            self.hitboxes.as_slice()
        } else {
            &[]
        };
        for hitbox in hitboxes {
            file.put(&HitboxRecord {
                bone: hitbox.bone.0.into(),
                min: hitbox.bbmin.map(Into::into),
                max: hitbox.bbmax.map(Into::into),
            });
        }
        if let Some((skeleton, clips)) = self.tracks.as_ref().filter(|_| self.has(flag::TRACKS)) {
            tracks::write_section(&mut file, skeleton, clips)?;
        }

        let bones = self.frames.first().map_or(0, |frame| frame.bones.len());
        let header = Header {
            magic: MAGIC,
            vertices: (self.vertices.len() as u32).into(),
            triangles: (self.triangles.len() as u32).into(),
            textures: self.texture_count.into(),
            hitboxes: narrow(hitboxes.len(), "hitboxes")?.into(),
            frames: (self.frames.len() as u32).into(),
            clips: u32::from(narrow(self.clips.len(), "clips")?).into(),
            data_bytes: ((file.len() - data_start) as u32).into(),
            local_to_world_q12: self.local_to_world_q12.into(),
            flags: self.flags.into(),
            bones: narrow(bones, "bones")?.into(),
            ranges: narrow(self.ranges.len(), "bone ranges")?.into(),
        };
        file[..size_of::<Header>()].copy_from_slice(header.as_bytes());
        for triangle in &self.triangles {
            self.write_triangle(&mut file, triangle);
        }
        Ok(file)
    }

    pub fn write_mesh(&self, file: &mut Vec<u8>) {
        for range in &self.ranges {
            file.put(&RangeRecord {
                first: (range.first as u16).into(),
                count: (range.count as u16).into(),
                bone: range.bone.0.into(),
                body_mask: range.body_mask,
                flags: range.mouth.into(),
            });
        }
        if self.has(flag::VERTEX_SOA) {
            self.vertices
                .iter()
                .for_each(|vertex| file.put(&vertex[..2]));
            self.vertices.iter().for_each(|vertex| file.put(&vertex[2]));
        } else {
            file.put(self.vertices.as_slice());
        }
    }

    fn write_frames(&self, file: &mut Vec<u8>) {
        for bone in self.frames.iter().flat_map(|frame| &frame.bones) {
            file.put(&PaletteRecord::pack(bone));
        }
        if self.has(flag::MOUTH) {
            for frame in &self.frames {
                file.put(&frame.mouth.unwrap_or(BoneTransform::IDENTITY));
            }
        }
    }

    pub fn write_triangle(&self, file: &mut Vec<u8>, triangle: &Triangle) {
        file.put(&TriangleHead {
            corners: triangle.idx.map(Into::into),
            texture: triangle.tex.into(),
            uv: triangle.uv,
        });
        let mask = if self.has(flag::BODY_MASKS) {
            triangle.body_mask
        } else {
            0
        };
        if self.has(flag::BYTE_NORMALS) {
            file.put(&triangle.normal);
            file.put(&[mask, 0, 0]);
        } else if self.has(flag::PACKED_NORMALS) {
            let [x, y, z] = triangle.normal.map(|c| (c >> 3) as u16 & 31);
            file.put(&(x | y << 5 | z << 10));
        } else {
            file.put(&[mask, 0]);
        }
    }
}
