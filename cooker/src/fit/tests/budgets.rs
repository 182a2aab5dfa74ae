use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::figures::{limbs, sway};
use super::*;
use crate::fit::AnimKind;

fn creature() -> Scene {
    let mut scene = limbs(3, 4, [10, 20]);
    (0..6).for_each(|_| sway(&mut scene, 61));
    scene
}

#[test]
fn counts_are_met_and_nearly_used() {
    let scene = creature();
    for most in [30, 100, 400] {
        let vertices = cook(&scene, |o| o.max_vertices = most)
            .model()
            .vertex_count();
        assert!(
            vertices <= most && vertices * 10 >= most * 9,
            "{vertices} of {most}"
        );
        let triangles = cook(&scene, |o| o.max_triangles = NonZeroUsize::new(most))
            .model()
            .triangle_count();
        assert!(
            triangles <= most && triangles * 10 >= most * 8,
            "{triangles} of {most}"
        );
    }
    for most in [1, 5, 11] {
        assert_eq!(
            cook(&scene, |o| o.max_bones = NonZeroUsize::new(most))
                .model()
                .bone_count(),
            most
        );
    }
}

#[test]
fn fewer_bytes_cost_quality_and_say_so() {
    let (scene, mut error) = (creature(), 0.0);
    for most in [24_000, 12_000, 5_000] {
        let cooked = cook(&scene, |o| o.max_bytes = most);
        let resident = cooked.report.bytes.resident;
        assert!(
            resident <= most && resident * 10 >= most * 9,
            "{resident} of {most}"
        );
        assert!(cooked.warns_of("the largest clips are clip"));
        assert!(cooked.report.error.mean > error);
        error = cooked.report.error.mean;
    }
}

#[test]
fn an_error_that_was_asked_for_is_kept_at_the_meshs_expense() {
    let scene = creature();
    let cooked = cook(&scene, |o| {
        (o.max_bytes, o.anim_error, o.no_helper_bones) = (16_000, Some(1.0), true)
    });
    assert!(cooked.report.bytes.resident <= 16_000 && cooked.report.vertices < 630);
    let error = animation_error(&scene, &cooked);
    assert!(error <= 1.0, "{error}");
}

#[test]
fn a_refusal_names_a_budget_that_would_do() {
    let scene = creature();
    for (anim, error) in [(None, None), (Some(AnimKind::Palette), Some(1.0))] {
        let message = refusal(&scene, |o| {
            (o.max_bytes, o.anim, o.anim_error) = (500, anim, error)
        });
        let most: usize = suggested(&message, "--max-bytes");
        let cooked = cook(&scene, |o| {
            (o.max_bytes, o.anim, o.anim_error) = (most, anim, error)
        });
        assert!(cooked.report.bytes.resident <= most);
    }
    let most: usize = suggested(&refusal(&scene, |o| o.max_vram = Some(16)), "--max-vram");
    assert!(cook(&scene, |o| o.max_vram = Some(most)).report.bytes.vram <= most);
}

#[test]
fn a_long_list_of_clips_fills_its_budget_or_is_refused_from_a_sample() {
    let mut scene = limbs(6, 6, [3, 6]);
    (0..70).for_each(|clip| sway(&mut scene, 20 + clip % 7 * 8));
    let frames: usize = scene.clips.iter().map(|clip| clip.frame_count).sum();
    let within = |most| {
        let options = options(|o| o.max_bytes = most);
        let fitted = AtomicUsize::new(0);
        let watch = |progress: crate::Progress| {
            let is_finished = progress.step == "fitting clips" && progress.done == progress.total;
            fitted.fetch_add(progress.total * usize::from(is_finished), Ordering::Relaxed);
        };
        let cooked = prepare(&scene, &options).unwrap().cook(&options, &watch);
        (cooked, fitted.into_inner())
    };
    let (refused, fitted) = within(12_000);
    let message = refused.unwrap_err().to_string();
    assert!(fitted < frames, "{fitted} of {frames}");
    let [clips, bytes] = ["--clips", "--max-bytes"].map(|flag| message.find(flag).unwrap());
    assert!(clips < bytes, "{message}");

    let most = suggested::<usize>(&message, "--max-bytes") / 2;
    let report = within(most).0.unwrap().report;
    assert!(
        (most * 85 / 100..=most).contains(&report.bytes.resident),
        "{:?}",
        report.bytes
    );
    assert_eq!(report.clips.len(), 70);
}

#[test]
fn many_short_clips_among_a_few_long_ones_do_not_cost_the_whole_mesh() {
    let mut scene = limbs(6, 6, [3, 6]);
    (0..240).for_each(|clip| sway(&mut scene, if clip % 40 == 7 { 150 } else { 3 + clip % 3 }));
    let cook_within = |most, error| {
        cook(&scene, |o| {
            (o.max_bytes, o.anim, o.anim_error) = (most, Some(AnimKind::Tracks), error)
        })
        .report
    };
    // At this error the clips are little more than their first keys, which no error makes smaller.
    let least = cook_within(1 << 28, Some(20.0));
    let report = cook_within(least.bytes.resident, None);
    assert!(
        report.vertices * 4 > least.vertices,
        "{} of {}",
        report.vertices,
        least.vertices
    );
}

#[test]
fn vram_is_met_whatever_the_layout() {
    let scene = creature();
    for (most, plain) in [(600, false), (2_000, true), (3_000, false), (20_000, false)] {
        let cooked = cook(&scene, |o| {
            (o.max_vram, o.plain, o.max_vertices) = (Some(most), plain, 200)
        });
        assert!(
            cooked.report.bytes.vram <= most,
            "{} of {most}",
            cooked.report.bytes.vram
        );
        cooked
            .model()
            .textures_at(hmd8::VramPoint::new(320, 256))
            .unwrap();
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let scene = creature();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| cook(&scene, |o| (o.max_vertices, o.dither) = (300, true)).bytes)
    });
    assert!(one == many);
}
