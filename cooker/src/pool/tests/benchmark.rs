//! The figures of docs/pool.md, from real models.

use std::path::Path;
use std::time::Instant;

use super::random::{campaign, play};
use super::*;

const FROM_THE_CORPUS: [&str; 12] = [
    "source/dclass_v48/models/cpthazama/scp/dclass.mdl",
    "source/scp096_v48/models/cpthazama/scp/096.mdl",
    "source/scp1048_v48/models/cpthazama/scp/1048.mdl",
    "gltf/Fox.glb",
    "gltf/CesiumMan.glb",
    "gltf/RiggedFigure.glb",
    "scn/converted_bear/bear.scn",
    "scn/sword_biodag_special/sword_biodag_special.scn",
    "source/monkey_frameanim_v49/models/test/frame_animated_monkey.mdl",
    "source/cubes_v49/models/test/animated_cubes.mdl",
    "source/gyroscope_v48/models/bull/various/gyroscope.mdl",
    "source/hydraulic_v44/models/beer/wiremod/hydraulic.mdl",
];
/// Characters with many clips, which take the places of the last seven of those.
const FROM_THE_EXTRAS: [&str; 7] = [
    "barney_frameanim_v49/models/barney.mdl",
    "citizen_v49/models/humans/group01/male_cheaple.mdl",
    "boomer_v49/models/infected/boomer.mdl",
    "poisonzombie_ani_v48/models/zombie/poison.mdl",
    "gman_v44/models/gman.mdl",
    "guard_v48/models/vj_hlr/hlze/barney.mdl",
    "goldsrc/bullsquid.mdl",
];

#[test]
#[ignore = "a benchmark"]
fn a_campaign_of_real_models() {
    let within = |variable: &str, names: &[&str]| -> Vec<(PathBuf, &str)> {
        let folder = std::env::var_os(variable).into_iter();
        let paths =
            folder.flat_map(|folder| names.iter().map(move |name| Path::new(&folder).join(name)));
        paths
            .map(|path| (std::path::absolute(path).unwrap(), ""))
            .collect()
    };
    let mut models = within("HMD8_CORPUS", &FROM_THE_CORPUS);
    assert!(!models.is_empty(), "HMD8_CORPUS is not set");
    let extras = within("HMD8_CORPUS_EXTRA", &FROM_THE_EXTRAS);
    models.splice(models.len() - extras.len().., extras);

    for levels in [103, 1030] {
        let (game, manifest) = (Game::new(), campaign(&models, levels));
        let timed = |state: &str| {
            let started = Instant::now();
            let cooked = game.cook(&manifest).unwrap();
            println!(
                "{levels} levels, {state}: {:.2} s",
                started.elapsed().as_secs_f32()
            );
            cooked
        };
        let (cooked, again) = (timed("cold"), timed("unchanged"));
        assert!(cooked.packs == again.packs);
        println!("{}\n", cooked.report);
        assert!(audit(&cooked) * 10 >= cooked.report.budget * 9);
        play(&cooked, 10_000);
    }
}
