//! `--anims`, across files whose skeletons differ.

use std::f32::consts::FRAC_PI_2;

use hmd8_samples::tiny::gltf::triangle;
use serde_json::json;

use super::*;

/// A leg that hangs straight down, in three equal bones.
struct Leg {
    prefix: &'static str,
    /// In metres.
    bone: f32,
    /// The armature's, which the bones undo.
    turn: Quat,
    scale: f32,
    /// Each bone's axes in the world.
    axes: Quat,
    /// Whether the file rests with its knee bent.
    rests_bent: bool,
}

const PLAIN: Leg = Leg {
    prefix: "",
    bone: 0.5,
    turn: Quat::IDENTITY,
    scale: 1.0,
    axes: Quat::IDENTITY,
    rests_bent: false,
};

impl Leg {
    /// With `kick`, the hips move one leg's length along Z while the knee bends a quarter about X.
    fn glb(&self, kick: Option<&str>) -> Vec<u8> {
        let (mut buffer, mut document) = triangle();
        let down = (self.axes.inverse() * Vec3::NEG_Y * self.bone / self.scale).to_array();
        let hips = |z: f32| {
            (self.turn.inverse() * Vec3::new(0.0, 2.0, z) * self.bone / self.scale).to_array()
        };
        let bent = (self.axes.inverse() * Quat::from_rotation_x(FRAC_PI_2) * self.axes).to_array();
        let straight = Quat::IDENTITY.to_array();
        let name = |name: &str| format!("{}{name}", self.prefix);
        document["nodes"] = json!([
            { "name": "Armature", "rotation": self.turn.to_array(), "scale": ([self.scale; 3]), "children": [1] },
            { "name": name("Hips"), "translation": hips(0.0), "rotation": (self.turn.inverse() * self.axes).to_array(), "children": [2], "mesh": 0 },
            { "name": name("LeftLeg"), "translation": down, "rotation": if self.rests_bent { bent } else { straight }, "children": [3] },
            { "name": name("LeftFoot"), "translation": down },
        ]);
        if let Some(clip) = kick {
            document["nodes"][1].as_object_mut().unwrap().remove("mesh");
            let times = buffer.floats(&[[0.0], [1.0]]);
            let outputs = [
                buffer.floats(&[hips(0.0), hips(2.0)]),
                buffer.floats(&[straight, bent]),
            ];
            document["animations"] = json!([{
                "name": clip,
                "samplers": outputs.map(|output| json!({ "input": times, "output": output })),
                "channels": [
                    { "sampler": 0, "target": { "node": 1, "path": "translation" } },
                    { "sampler": 1, "target": { "node": 2, "path": "rotation" } },
                ],
            }]);
        }
        buffer.glb(document)
    }
}

#[test]
fn a_clip_in_another_file_plays_on_the_model() {
    let scene = stored(
        "gltf-clips-in-another-file/hero.glb",
        &["--anims=~/hop.glb"],
    )
    .scene;
    assert_eq!(
        (clip_names(&scene), scene.clips[0].seconds),
        (vec!["hop"], 1.0)
    );
    let [start, top] =
        [0.0, 0.5].map(|time| posed_bounds(&scene, &pose_at(&scene, "hop", time))[0]);
    assert_near(top - start, Vec3::Y, 1e-5, "the lift");
}

#[test]
fn prefixes_lengths_armatures_and_bone_axes_may_differ() {
    let others = [
        Leg {
            prefix: "mixamorig:",
            bone: 0.2,
            ..PLAIN
        },
        Leg {
            prefix: "mixamorig9_",
            turn: Quat::from_rotation_x(FRAC_PI_2),
            scale: 0.01,
            ..PLAIN
        },
        Leg {
            axes: Quat::from_rotation_z(FRAC_PI_2),
            bone: 0.7,
            ..PLAIN
        },
        Leg {
            axes: Quat::from_rotation_y(FRAC_PI_2),
            ..PLAIN
        },
        Leg {
            rests_bent: true,
            bone: 0.3,
            ..PLAIN
        },
    ];
    for (index, other) in others.iter().enumerate() {
        let files = Files::from([
            ("a.glb".into(), PLAIN.glb(None)),
            (
                "hero@Kick.glb".into(),
                other.glb(Some("Armature|mixamo.com|Layer0")),
            ),
        ]);
        let scene = Folder::new(&files, "a.glb").scene(&["--anims=~/hero@Kick.glb"]);
        let [start, end] = [0.0, 1.0].map(|time| pose_at(&scene, "Kick", time)[3]);
        assert_near(
            start.translation,
            Vec3::ZERO,
            1e-4,
            &format!("foot {index} at first"),
        );
        assert_near(
            end.translation,
            [0.0, 0.5, 0.5],
            1e-4,
            &format!("foot {index} at last"),
        );
        assert_near(
            end.z_axis,
            Vec3::NEG_Y,
            1e-4,
            &format!("the toes of {index}"),
        );
    }
}

#[test]
fn a_file_of_clips_says_how_to_use_it_and_must_share_a_bone() {
    let stranger = Leg {
        prefix: "other ",
        ..PLAIN
    };
    let files = Files::from([
        ("a.glb".into(), PLAIN.glb(None)),
        ("kick.glb".into(), PLAIN.glb(Some("kick"))),
        ("high.glb".into(), PLAIN.glb(Some("kick"))),
        ("stranger.glb".into(), stranger.glb(Some("kick"))),
    ]);
    Folder::new(&files, "kick.glb").assert_refused(&[], Empty, &["no mesh", "--anims"]);
    let folder = Folder::new(&files, "a.glb");
    let both = folder.load(&["--anims=~/kick.glb", "--anims=~/high.glb"]);
    assert_eq!(
        (clip_names(&both.scene), both.files_read.len()),
        (vec!["kick", "high_kick"], 3)
    );
    // Both have an Armature, which is not enough.
    folder.assert_refused(
        &["--anims=~/stranger.glb"],
        BadOption,
        &["stranger.glb", "other Hips"],
    );
}
