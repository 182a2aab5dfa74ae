//! A posture that uses whatever controls a model has.

use hmd8::math::{Angle, Placement, Rotation, Unit, Vec3};
use hmd8::{Affine, IkChainId, Model, MorphId, MorphWeight, Player, Posture};

static MORPHS: [MorphWeight; 2] = [
    MorphWeight::new(MorphId(1), Unit::from_bits(3000)),
    MorphWeight::new(MorphId(2), Unit::from_bits(-1234)),
];

pub fn posture<'a>(
    model: &Model<'a>,
    player: &Player,
    scratch: &'a mut [Affine],
) -> Option<Posture<'a>> {
    let mut pose = player.ik_pose(model, Placement::IDENTITY, scratch).ok()?;
    // Within reach, out of it, and behind the limb's root.
    let moves = [(2, 4, 1), (0, -40, 0), (-3, 22, 0)];
    for (chain, (x, y, z)) in (0..).map(IkChainId).zip(moves) {
        let Ok(end) = pose.end(chain) else { break };
        pose.reach(chain, end + Vec3::from_ints(x, y, z)).ok()?;
        pose.turn_end(chain, Rotation::pitch(Angle(4000))).ok()?;
    }
    Some(pose.posture().with_morphs(&MORPHS))
}
