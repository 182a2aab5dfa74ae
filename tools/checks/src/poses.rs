//! Poses, projected vertices and matrix loads.

use hmd8::format::Layout;
use hmd8::format::chunks::{Chunks, Table, tag};
use hmd8::format::stream::{Record, Section};
use hmd8::gte::{Gte, Matrix, reg};
use hmd8::hma1::Affine;
use hmd8::{ClipId, Micros, Model, Phase, Play, Player, Pose};

use crate::Digest;

/// Each range's transform and then each track bone's, for samples `[a, b, k, mouth]`.
pub fn poses(
    model: &Model,
    samples: impl Iterator<Item = [u32; 4]>,
    scratch: &mut [Affine],
) -> Digest {
    let mut digest = Digest::default();
    for [a, b, k, mouth] in samples {
        let pose = model.pose(a as usize, b as usize, k, mouth as u8, scratch);
        for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
            let bone = pose.bone(range.bone, range.mouth, mouth as u8);
            digest.add_transform(bone.rotation, bone.translation.map(i32::from));
        }
        if let Pose::Tracks { bones, .. } = pose {
            bones
                .iter()
                .for_each(|bone| digest.add_transform(bone.r, bone.t));
        }
    }
    digest
}

/// The screen word and depth of every vertex, hidden or turned away as it may be.
pub fn projections(model: &Model, scratch: &mut [Affine]) -> Option<Digest> {
    let mut digest = Digest::default();
    let pose = model.pose_at(ClipId(0), Phase(23_456), 0, scratch)?;
    let mut gte = Gte::new();
    gte.write_three::<{ reg::OFX }>([160 << 16, 120 << 16, 256]);
    for range in (0..model.bone_range_count()).map(|index| model.bone_range(index)) {
        let bone = pose.bone(range.bone, false, 0);
        let [x, y, z] = bone.translation.map(i32::from);
        gte.set_matrix::<{ reg::ROTATION }>(&Matrix::new(bone.rotation));
        gte.write_three::<{ reg::TRANSLATION }>([x, y, z + 12_000].map(|c| c as u32));
        for first in (range.first..range.first + range.count).step_by(3) {
            gte.project_three([0, 1, 2].map(|i| model.vertex_gte_words(first + i)));
            digest.add(gte.read_three::<{ reg::SXY0 }>());
            digest.add(gte.read_three::<{ reg::SZ1 }>());
        }
    }
    Some(digest)
}

/// Every bone's frame in a cross-fade of a blob that lies at an odd address, for which the kernels
/// have other loads. `None` if it does not load there.
pub fn at_odd_address(blob: &[u8], buffer: &mut [u8], scratch: &mut [Affine]) -> Option<Digest> {
    let start = 1 - buffer.as_ptr().addr() % 2;
    let copy = buffer.get_mut(start..start + blob.len())?;
    copy.copy_from_slice(blob);
    let model = Model::from_bytes(copy).ok()?;
    let (mut digest, mut player) = (Digest::default(), Player::new(ClipId(0)));
    player.play(Play::new(ClipId::from(model.clip_count() - 1)).fading(Micros::from_millis(400)));
    player.advance(&model, Micros::from_millis(130));
    let pose = player.posture(&model, scratch).ok()?.pose();
    for bone in (0..model.bone_count()).map(|bone| pose.bone(bone, false, 0)) {
        digest.add_transform(bone.rotation, bone.translation.map(i32::from));
    }
    Some(digest)
}

/// The most times that a blob's face stream loads the rotation and translation of any one range.
/// `None` if it has no stream.
pub fn matrix_loads(blob: &[u8]) -> Option<usize> {
    let layout = Layout::of(blob).ok()?;
    let mut chunks = Chunks::find(blob, layout.triangles(blob.len()).ok()?.end).ok()??;
    let sections = Table::parse(chunks.find(|(tag, _)| *tag == tag::FACES)?.1)?;
    let records = || {
        sections
            .iter()
            .filter_map(Section::parse)
            .flat_map(|s| s.records())
    };
    let loads = |range| {
        records()
            .filter(|record| *record == Record::Matrix(range))
            .count()
    };
    (0..layout.header.ranges.get()).map(loads).max()
}
