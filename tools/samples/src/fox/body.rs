//! The fox's shape. Parts meet with little overlap, because the console has no depth buffer.

use glam::Vec3;

use super::loft::{Loft, Ring, ring, tip};
use super::paint::{self, Brush};
use super::skeleton::Joint::*;

pub const SWORD_TIP: Vec3 = Vec3::new(23.0, -9.8, 19.0);

/// A part whose rings lie across one axis.
fn straight(axis: Vec3, sides: usize, area: [u32; 4], brush: Brush, rings: &[Ring]) -> Loft {
    let seam = if axis.z == 0.0 {
        Vec3::NEG_Z
    } else {
        Vec3::NEG_X
    };
    Loft {
        rings: rings.into(),
        sides,
        axis: Some(axis),
        seam,
        paired: false,
        area,
        brush,
    }
}

fn paired(loft: Loft) -> Loft {
    Loft {
        paired: true,
        ..loft
    }
}

pub fn fox() -> Vec<Loft> {
    vec![
        head(),
        jaw(),
        paired(ear()),
        scarf(),
        tunic(),
        paired(arm()),
        paired(leg()),
        paired(foot()),
        tail(),
    ]
}

fn head() -> Loft {
    let rings = [
        tip([-8.0, 0.0, 44.6], Head),
        ring([-6.6, 0.0, 44.5], [5.0, 4.6], Head),
        ring([-3.4, 0.0, 44.4], [8.3, 7.2], Head),
        ring([0.2, 0.0, 44.2], [9.4, 7.8], Head).tufted(3.4),
        ring([3.6, 0.0, 44.2], [8.6, 7.3], Head).tufted(0.6),
        ring([6.2, 0.0, 44.2], [6.7, 5.7], Head),
        ring([7.9, 0.0, 42.8], [3.5, 2.5], Head),
        ring([10.8, 0.0, 42.2], [2.4, 1.7], Head),
        ring([13.0, 0.0, 42.4], [1.4, 1.25], Head),
        tip([14.0, 0.0, 42.7], Head),
    ];
    straight(Vec3::X, 16, [0, 0, 160, 104], paint::head, &rings)
}

fn jaw() -> Loft {
    let rings = [
        ring([5.6, 0.0, 39.7], [3.3, 1.4], Jaw).and(Head, 0.3),
        ring([8.8, 0.0, 40.05], [2.6, 1.0], Jaw),
        ring([11.3, 0.0, 40.55], [1.6, 0.7], Jaw),
        tip([12.4, 0.0, 41.1], Jaw),
    ];
    straight(Vec3::X, 6, [160, 48, 32, 24], paint::jaw, &rings)
}

fn ear() -> Loft {
    let rings = [
        ring([-1.0, 5.2, 49.3], [3.0, 2.0], LeftEar).and(Head, 0.7),
        ring([-1.0, 6.4, 53.2], [3.6, 1.7], LeftEar),
        ring([-1.2, 7.7, 57.3], [2.3, 1.0], LeftEar),
        tip([-1.4, 8.8, 61.0], LeftEar),
    ];
    straight(Vec3::Z, 6, [160, 0, 48, 48], paint::ear, &rings)
}

fn scarf() -> Loft {
    let rings = [
        ring([0.3, 0.0, 33.6], [4.6, 4.2], Chest),
        ring([0.3, 0.0, 35.2], [5.6, 5.2], Chest),
        ring([0.2, 0.0, 37.4], [4.4, 4.2], Chest).and(Head, 0.6),
    ];
    straight(Vec3::Z, 10, [192, 48, 64, 24], paint::scarf, &rings)
}

fn tunic() -> Loft {
    let rings = [
        tip([0.0, 0.0, 18.7], Pelvis),
        ring([0.4, 0.0, 17.5], [7.0, 7.8], Pelvis),
        ring([0.0, 0.0, 21.6], [4.9, 5.8], Pelvis),
        ring([0.0, 0.0, 24.0], [4.7, 5.5], Pelvis).and(Spine, 0.6),
        ring([0.2, 0.0, 27.2], [5.0, 5.8], Spine).and(Chest, 0.3),
        ring([0.2, 0.0, 30.8], [4.9, 6.0], Spine).and(Chest, 0.85),
        ring([0.2, 0.0, 33.8], [4.0, 5.0], Chest),
    ];
    // The seam runs down a flank, clear of the emblem and the lettering.
    Loft {
        seam: Vec3::Y,
        ..straight(Vec3::Z, 12, [0, 104, 160, 88], paint::tunic, &rings)
    }
}

fn arm() -> Loft {
    let rings = [
        tip([0.0, 9.8, 16.6], LeftHand),
        ring([0.0, 9.8, 17.7], [2.0, 2.2], LeftHand),
        ring([0.0, 9.8, 19.8], [2.2, 2.4], LeftHand),
        ring([0.0, 9.6, 21.4], [1.5, 1.6], LeftHand).and(LeftForearm, 0.5),
        ring([0.0, 9.2, 24.0], [2.1, 2.1], LeftForearm),
        ring([0.0, 8.8, 26.5], [1.6, 1.7], LeftForearm).and(LeftArm, 0.5),
        ring([0.0, 8.3, 28.4], [1.7, 1.8], LeftArm),
        ring([0.0, 8.2, 28.7], [2.4, 2.5], LeftArm),
        ring([0.0, 7.1, 32.4], [2.3, 2.6], LeftArm).and(Chest, 0.2),
        tip([0.0, 5.4, 34.2], LeftArm).and(Chest, 0.7),
    ];
    straight(Vec3::Z, 8, [208, 0, 48, 48], paint::arm, &rings)
}

fn leg() -> Loft {
    let rings = [
        ring([0.0, 3.3, 3.4], [2.0, 2.2], LeftShin).and(LeftFoot, 0.6),
        ring([0.0, 3.3, 7.0], [2.2, 2.3], LeftShin),
        ring([0.0, 3.3, 7.3], [2.8, 2.9], LeftShin),
        ring([0.0, 3.3, 9.6], [2.9, 3.0], LeftShin),
        ring([0.0, 3.3, 9.9], [2.1, 2.2], LeftShin).and(LeftThigh, 0.15),
        ring([0.0, 3.3, 12.0], [2.4, 2.6], LeftShin).and(LeftThigh, 0.65),
        // Short faces under the hem sort behind it.
        ring([0.0, 3.3, 16.0], [2.8, 2.8], LeftThigh).and(Pelvis, 0.3),
        ring([0.0, 3.3, 18.2], [2.6, 2.6], Pelvis),
    ];
    straight(Vec3::Z, 8, [160, 72, 48, 48], paint::leg, &rings)
}

fn foot() -> Loft {
    let rings = [
        tip([-3.0, 3.3, 1.2], LeftFoot),
        ring([-1.8, 3.3, 1.9], [2.3, 1.9], LeftFoot),
        ring([1.8, 3.3, 1.9], [2.6, 1.9], LeftFoot),
        ring([4.8, 3.4, 1.7], [2.6, 1.7], LeftFoot),
        tip([6.8, 3.4, 1.2], LeftFoot),
    ];
    straight(Vec3::X, 8, [208, 72, 48, 32], paint::foot, &rings)
}

fn tail() -> Loft {
    let rings = [
        ring([-4.8, 0.0, 19.6], [1.4, 1.4], TailBase).and(Pelvis, 0.5),
        ring([-8.0, 0.0, 18.8], [2.9, 2.9], TailBase),
        ring([-12.0, 0.0, 19.2], [4.3, 4.3], TailBase).and(TailMiddle, 0.6),
        ring([-16.0, 0.0, 21.8], [4.8, 4.8], TailMiddle).and(TailTip, 0.35),
        ring([-18.8, 0.0, 26.0], [3.9, 3.9], TailMiddle).and(TailTip, 0.85),
        ring([-19.8, 0.0, 30.0], [2.1, 2.1], TailTip),
        tip([-19.2, 0.0, 33.6], TailTip),
    ];
    Loft {
        axis: None,
        seam: Vec3::Y,
        ..straight(Vec3::NEG_X, 8, [160, 120, 64, 72], paint::tail, &rings)
    }
}

pub fn sword_and_shield() -> Vec<Loft> {
    let [_, y, z] = SWORD_TIP.to_array();
    let sword = [
        ring([2.2, y, z], [0.7, 0.7], RightHand),
        ring([2.5, y, z], [1.0, 4.2], RightHand),
        ring([3.7, y, z], [1.0, 4.2], RightHand),
        ring([3.8, y, z], [0.5, 1.6], RightHand),
        ring([11.5, y, z], [0.55, 1.8], RightHand),
        ring([19.0, y, z], [0.55, 2.0], RightHand),
        tip(SWORD_TIP.into(), RightHand),
    ];
    let pommel = [
        tip([-4.4, y, z], RightHand),
        ring([-3.3, y, z], [1.2, 1.2], RightHand),
        ring([-2.1, y, z], [0.6, 0.6], RightHand),
    ];
    let [x, _, z] = paint::SHIELD_CENTRE.to_array();
    let shield = [
        tip([x, 12.1, z], LeftForearm),
        ring([x, 12.2, z], [6.4, 6.4], LeftForearm),
        ring([x, 13.2, z], [6.0, 6.0], LeftForearm),
        ring([x, 14.0, z], [3.2, 3.2], LeftForearm),
        tip([x, 14.3, z], LeftForearm),
    ];
    vec![
        straight(Vec3::X, 4, [224, 104, 32, 72], paint::sword, &sword),
        straight(Vec3::X, 4, [224, 176, 32, 16], paint::sword, &pommel),
        straight(Vec3::Y, 12, [0, 192, 160, 64], paint::shield, &shield),
    ]
}

pub fn mallet() -> Vec<Loft> {
    let [_, y, z] = SWORD_TIP.to_array();
    let handle = [2.1, 7.5, 13.2].map(|x| ring([x, y, z], [0.85, 0.85], RightHand));
    let head = [
        (-5.4, 0.0),
        (-5.2, 3.5),
        (-2.0, 4.2),
        (2.0, 4.2),
        (5.2, 3.5),
        (5.4, 0.0),
    ];
    let head = head.map(|(along, radius)| ring([17.2, y, z + along], [radius; 2], RightHand));
    vec![
        straight(Vec3::X, 6, [224, 192, 32, 64], paint::handle, &handle),
        straight(Vec3::Z, 8, [160, 192, 64, 64], paint::mallet, &head),
    ]
}
