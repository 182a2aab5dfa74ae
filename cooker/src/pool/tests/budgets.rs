//! Where the bytes go, and what is said when there are too few.

use super::*;
use crate::{CookErrorKind, ModelReport};

/// Two foxes in one level, and a third alone in another.
fn foxes(budget: usize, first: &str) -> String {
    let fox = "source = 'models/hmd8/fox.mdl', bodies = 'default', skins = 0, max-vram = 2048";
    format!(
        "budget = {budget}
        models.first = {{ {fox} {first} }}
        models.second = {{ {fox} }}
        models.alone = {{ {fox} }}
        levels.crowded = {{ models = {{ first = {{}}, second = {{}} }} }}
        levels.roomy = {{ models = {{ alone = {{}} }} }}"
    )
}

#[test]
fn bytes_follow_the_error_the_weights_and_the_floors() {
    let game = Game::new();
    let cook = |first: &str| -> [ModelReport; 3] {
        let cooked = game.cook(foxes(24_000, first)).unwrap();
        assert!(audit(&cooked) > 23_000);
        cooked.report.models.try_into().unwrap()
    };
    let [first, second, alone] = cook("");
    assert!(first.vertices.abs_diff(second.vertices) * 10 < first.vertices);
    assert!(alone.vertices > first.vertices * 3 / 2 && alone.error.p99 < first.error.p99 * 0.7);

    let [heavy, light, _] = cook(", weight = 2");
    assert!(heavy.error.p99 < first.error.p99 && light.error.p99 > second.error.p99);
    let ratio = light.anim_error / heavy.anim_error;
    assert!((1.4..2.8).contains(&ratio), "{ratio}");

    let [floored, ..] = cook(", min-vertices = 450, anim-error = 1.5");
    assert!(first.vertices < 400 && first.anim_error > 1.5);
    assert!(floored.vertices >= 450 && floored.anim_error <= 1.5);

    let [capped, free, _] = cook(", max-bytes = 6000");
    let bytes = capped.mesh_bytes + capped.clips.iter().map(|clip| clip.bytes).sum::<usize>();
    assert!((5000..=6000).contains(&bytes) && free.vertices > second.vertices);
}

#[test]
fn a_budget_that_cannot_be_met_names_the_level_and_one_that_can() {
    let game = Game::new();
    let error = game.cook(foxes(9000, ", min-vertices = 400")).unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), CookErrorKind::OverBudget);
    assert!(message.contains("the level crowded needs "), "{message}");
    assert!(
        message.contains("the largest items are first's mesh ("),
        "{message}"
    );
    let offered = message
        .split("budget = ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    let offered: usize = offered.parse().unwrap();
    assert!(message.contains(&format!("{} over the budget of 9000", offered - 9000)));

    audit(&game.cook(foxes(offered, ", min-vertices = 400")).unwrap());
}
