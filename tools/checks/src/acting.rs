//! A posture that uses whatever controls a model has.

use hmd8::math::{Angle, Fixed, Placement, Rotation, Unit, Vec3};
use hmd8::{
    Affine, ClipId, IkChainId, Micros, Mixer, Model, MorphId, MorphWeight, ParameterId, Player,
    Posture,
};

use crate::{Digest, Random};

static MORPHS: [MorphWeight; 2] = [
    MorphWeight::new(MorphId(1), Unit::from_bits(3000)),
    MorphWeight::new(MorphId(2), Unit::from_bits(-1234)),
];

/// Every bone after seeded limbs have reached for seeded places, near and far, one after another.
pub fn limbs(model: &Model, scratch: &mut [Affine]) -> Option<Digest> {
    let (mut digest, mut random) = (Digest::default(), Random(3));
    for round in 0..200 {
        let mut player = Player::new(ClipId::from(round % model.clip_count()));
        player.advance(model, Micros(random.bits() >> 12));
        let mut pose = player.ik_pose(model, Placement::IDENTITY, scratch).ok()?;
        let chain = IkChainId(round as u16 % 4);
        let end = pose.end(chain).ok()?;
        for _ in 0..3 {
            let calm = 10 + random.below(8);
            let [x, y, z] = [(); 3].map(|()| match round % 8 {
                0 => Fixed::from_bits(random.wild()),
                _ => Fixed::from_bits(random.bits() as i32 >> calm),
            });
            digest.add([pose.reach(chain, end + Vec3::new(x, y, z)).ok()?.into()]);
        }
        let pose = pose.posture().pose();
        for bone in (0..model.bone_count()).map(|bone| pose.bone(bone, false, 0)) {
            digest.add_transform(bone.rotation, bone.translation.map(i32::from));
        }
    }
    Some(digest)
}

pub fn posture<'a>(
    model: &Model<'a>,
    player: &Player,
    scratch: &'a mut [Affine],
) -> Option<Posture<'a>> {
    let mut mixer = Mixer::new(player.clip());
    mixer.player = *player;
    for (parameter, value) in (0..).map(ParameterId).zip([70, -20, 11]) {
        mixer.set_parameter(parameter, Fixed::from_num(value));
    }
    mixer.blend(
        player.clip(),
        ClipId::from(1 % model.clip_count()),
        Unit::from_bits(3000),
    );
    if model.has_tracks() {
        mixer.add(ClipId::from(3 % model.clip_count()));
    }
    let travel = mixer.advance(model, Micros::from_millis(120)).root_motion();
    let mut pose = mixer.ik_pose(model, Placement::IDENTITY, scratch).ok()?;
    pose.placement.position = travel.offset;
    // Within reach, out of it, and behind the limb's root.
    let moves = [(2, 4, 1), (0, -40, 0), (-3, 22, 0)];
    for (chain, (x, y, z)) in (0..).map(IkChainId).zip(moves) {
        let Ok(end) = pose.end(chain) else { break };
        pose.reach(chain, end + travel.offset + Vec3::from_ints(x, y, z))
            .ok()?;
        pose.turn_end(chain, Rotation::pitch(Angle(4000))).ok()?;
    }
    Some(pose.posture().with_morphs(&MORPHS))
}
