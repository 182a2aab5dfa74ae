//! S4 League's rules for parts, sockets, clip libraries and loosely stated hierarchies.

use super::*;

fn outfit(folder: &str, flags: &[&str]) -> Imported {
    stored(
        &format!("{folder}/00_female_body.scn"),
        &[&["--rig=~/female_bip.scn"], flags].concat(),
    )
}

fn rest_bounds(scene: &Scene) -> [Vec3; 2] {
    posed_bounds(scene, &rest_pose(scene))
}

#[test]
fn a_weapons_dummy_lies_on_its_socket() {
    for part in ["--part=~/sword.scn@R_Hand_Dummy", "--part=~/sword.scn"] {
        let scene = outfit("scn-weapon-mount", &[part]).scene;
        assert_eq!(posed_bounds(&scene, &pose(&scene, "BASE", 0.0))[1].x, 32.0);
    }
}

#[test]
fn a_hat_goes_on_the_head_and_an_unknown_part_is_pointed_out() {
    let scene = outfit("scn-part-left-at-origin", &["--part=~/44_female_hat.scn"]).scene;
    let [min, max] = bounds(skinned(&scene.meshes[1], &rest_pose(&scene)));
    assert_eq!([min.y, max.y], [160.0, 175.0]);
    let loose = outfit(
        "scn-part-left-at-origin",
        &["--part=~/../scn-untextured-helper/helper.scn"],
    );
    assert_warns(&loose, &["helper.scn", "@BONE"]);
}

#[test]
fn a_second_library_adds_clips_and_aliases_of_the_first() {
    let scene = outfit(
        "scn-second-clip-library",
        &["--anims=~/female_bip_0000.scn"],
    )
    .scene;
    assert_eq!(clip_names(&scene), ["BASE", "jump", "attack", "jump2"]);
    assert_eq!(triangle_count(&scene), 12);
    assert_eq!(
        posed_bounds(&scene, &pose_at(&scene, "jump2", 1.0))[0].y,
        100.0
    );
    assert_eq!(
        posed_bounds(&scene, &pose_at(&scene, "attack", 1.0))[0].x,
        90.0
    );
}

#[test]
fn a_material_with_no_texture_is_not_drawn() {
    let imported = stored("scn-untextured-helper/helper.scn", &[]);
    assert_warns(&imported, &["no texture"]);
    assert_eq!(
        (
            triangle_count(&imported.scene),
            rest_bounds(&imported.scene).map(|corner| corner.x)
        ),
        (12, [-5.0, 5.0])
    );
}

#[test]
fn a_track_holds_its_default_until_its_first_key() {
    let scene = stored("scn-default-before-first-key/late.scn", &[]).scene;
    let centres = [0.0, 0.49, 0.5, 0.75]
        .map(|time| posed_bounds(&scene, &pose_at(&scene, "attack", time))[0].x + 10.0);
    assert_eq!(centres.map(f32::round), [0.0, 0.0, 100.0, 150.0]);
}

#[test]
fn of_two_parents_with_one_name_the_first_in_a_depth_first_walk_counts() {
    assert_eq!(
        rest_bounds(&stored("scn-duplicate-parent/dups.scn", &[]).scene).map(|corner| corner.x),
        [90.0, 110.0]
    );
}

#[test]
fn a_skin_tells_that_a_trackless_bone_is_in_model_space() {
    assert_eq!(
        rest_bounds(&stored("scn-trackless-world-bone/rig.scn", &[]).scene).map(|corner| corner.y),
        [0.0, 170.0]
    );
}
