//! Every target on seeded damage. Overflow and debug assertions are checked, as under libFuzzer.

use std::panic::catch_unwind;

use hmd8::Model;
use hmd8_samples::damage::{Random, mutate};

use super::*;

/// `HMD8_ROUNDS` makes a longer run.
fn rounds(usual: usize) -> usize {
    std::env::var("HMD8_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn torment(name: &str, usual_rounds: usize) {
    let target = Target::named(name).unwrap();
    let (seeds, rounds) = (target.seeds(), rounds(usual_rounds));
    for (index, seed) in seeds.iter().enumerate() {
        assert!(target.run(seed), "seed {index} is refused");
    }
    let survives = |&round: &usize| {
        let mut random = Random(round as u64);
        let seed = &seeds[round % seeds.len()];
        let mut file = seed[CHOICE_BYTES..].to_vec();
        mutate(&mut file, &mut random);
        let input = [&[seed[0], random.bits() as u8], &file[..]].concat();
        catch_unwind(|| target.run(&input)).unwrap_or_else(|_| {
            let path = std::env::temp_dir().join(format!("hmd8-{name}-{round}"));
            std::fs::write(&path, input).unwrap();
            panic!("replay with: cargo run --bin {name} {}", path.display())
        })
    };
    let accepted = (0..rounds).filter(survives).count();
    // Damage that is always refused, or never noticed, would show little.
    assert!(accepted > rounds / 50 && accepted < rounds, "{accepted}");
}

macro_rules! torment {
    ($($name:ident: $rounds:literal,)*) => {
        $(
            #[test]
            fn $name() {
                torment(stringify!($name), $rounds);
            }
        )*

        #[test]
        fn every_target_has_a_test_and_a_binary() {
            let names = TARGETS.iter().map(|target| target.name);
            assert!(names.clone().eq([$(stringify!($name)),*]));
            for name in names {
                assert!(include_str!("../Cargo.toml").contains(&format!("name = \"{name}\"")));
            }
        }
    };
}

torment! {
    mdl: 120,
    vvd: 60,
    vtx: 100,
    ani: 60,
    scn: 80,
    goldsrc: 120,
    gltf: 200,
    fbx: 200,
    obj: 100,
    vmt: 60,
    texture: 60,
    vpk: 60,
    blob: 3000,
    pack: 2000,
    manifest: 100,
    inspect: 200,
    exe: 2000,
}

#[test]
fn any_argument_is_safe() {
    let (mut random, rounds) = (Random(4), rounds(200));
    let mut frames_drawn = |model: Model| {
        let drawn = (0..rounds).map(|round| draw::exercise(model, &mut random, round % 5));
        drawn.filter(|&triangles| triangles > 0).count()
    };
    for seed in blob::seeds() {
        let drew = frames_drawn(Model::from_bytes(&blob::Blob::new(&seed)).unwrap());
        assert!(drew > rounds / 20, "{drew}");
    }
    assert_eq!(frames_drawn(Model::EMPTY), 0);
}
