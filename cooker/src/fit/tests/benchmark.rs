//! The figures of docs/quality.md, as Markdown. They are measurements, and assert no target.
//!
//! `cargo test -p hmd8-cooker --lib fit::tests::benchmark -- --ignored --nocapture --test-threads 1`

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use glam::Vec3A;

use super::figures::{limbs, sway};
use super::*;
use crate::fit::AnimKind;
use crate::fit::anim::closely_measured;
use crate::fit::measure::error_of;
use crate::fit::prepared::SkinWeight;

const NO_LIMIT: usize = 1 << 28;

/// A mesh with one bone a vertex, whose animation is exact.
struct Rigid {
    vertices: Vec<SkinWeight>,
    triangles: Vec<[usize; 3]>,
}

impl Rigid {
    /// Each point on its heaviest bone.
    fn heaviest(prepared: &PreparedScene) -> Self {
        let surface = &prepared.surface;
        Self {
            vertices: surface.points.iter().map(|point| point.skin[0]).collect(),
            triangles: surface.facets.iter().map(|facet| facet.points).collect(),
        }
    }

    fn count(&self) -> usize {
        self.triangles
            .iter()
            .flatten()
            .collect::<HashSet<_>>()
            .len()
    }

    /// The first of a series of ever coarser meshes that has at most `most` vertices.
    fn first_within(self, most: usize, coarser: impl Fn(&Self, f32) -> Self) -> Self {
        if self.count() <= most {
            return self;
        }
        let shares = std::iter::successors(Some(1.0), |share| Some(share * 0.99)).take(1000);
        shares
            .map(|share| coarser(&self, share))
            .find(|mesh| mesh.count() <= most)
            .unwrap()
    }

    /// The vertices of one bone in one cell become their mean. The grid starts at their box's corner.
    fn clustered(&self, cell: f32) -> Self {
        let (mut cells, mut sums) = (HashMap::new(), Vec::<(SkinWeight, f32)>::new());
        let mut corners = HashMap::new();
        for pull in &self.vertices {
            let corner = corners.entry(pull.bone).or_insert(pull.local);
            *corner = corner.min(pull.local);
        }
        let cluster = |pull: &SkinWeight| {
            let index = *cells
                .entry((
                    pull.bone,
                    ((pull.local - corners[&pull.bone]) / cell)
                        .floor()
                        .as_ivec3(),
                ))
                .or_insert(sums.len());
            sums.resize(
                sums.len().max(index + 1),
                (
                    SkinWeight {
                        local: Vec3A::ZERO,
                        ..*pull
                    },
                    0.0,
                ),
            );
            sums[index].0.local += pull.local;
            sums[index].1 += 1.0;
            index
        };
        let moved: Vec<usize> = self.vertices.iter().map(cluster).collect();
        let triangles = self
            .triangles
            .iter()
            .map(|corners| corners.map(|corner| moved[corner]));
        Self {
            vertices: sums
                .iter()
                .map(|&(sum, count)| SkinWeight {
                    local: sum.local / count,
                    ..sum
                })
                .collect(),
            triangles: triangles
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .collect(),
        }
    }

    /// `meshopt` on the bind pose's positions alone.
    fn collapsed(&self, prepared: &PreparedScene, share: f32) -> Self {
        let positions: Vec<[f32; 3]> = prepared
            .surface
            .points
            .iter()
            .map(|point| point.position.into())
            .collect();
        let indices: Vec<u32> = self
            .triangles
            .iter()
            .flatten()
            .map(|&index| index as u32)
            .collect();
        let target = (indices.len() as f32 * share) as usize;
        let kept = meshopt::simplify_decoder(
            &indices,
            &positions,
            target,
            1.0,
            meshopt::SimplifyOptions::None,
            None,
        );
        let triangles = kept
            .chunks(3)
            .map(|corners| [0, 1, 2].map(|corner| corners[corner] as usize));
        Self {
            vertices: self.vertices.clone(),
            triangles: triangles.collect(),
        }
    }

    fn mean_error(&self, prepared: &PreparedScene) -> f32 {
        let posed = |moment: crate::fit::Moment| {
            let pose = prepared.rig.pose(
                &prepared.scene.clips[moment.clip],
                f32::from(moment.phase.0) / 65535.0,
            );
            let place = |vertex: usize| {
                pose[self.vertices[vertex].bone].transform_point3a(self.vertices[vertex].local)
            };
            self.triangles
                .iter()
                .map(|corners| corners.map(place))
                .collect()
        };
        error_of(prepared, posed).mean
    }
}

/// The default body of each animated model with ten bones, and a twentieth of its points blended.
fn characters() -> impl Iterator<Item = (String, LoadedModel)> {
    corpus::models().filter_map(|(path, scene)| {
        let loaded = prepare(&scene, &options(|o| o.bodies = vec!["default".into()])).unwrap();
        let points = &loaded.prepared.surface.points;
        let blended = points.iter().filter(|point| point.skin.len() > 1).count();
        let is_animated = scene.clips.iter().any(|clip| clip.frame_count > 1);
        let name = path.file_name()?.to_string_lossy().into_owned();
        (scene.bones.len() >= 10 && blended * 20 >= points.len() && is_animated)
            .then_some((name, loaded))
    })
}

fn geometric_mean(values: &[f32]) -> f32 {
    (values.iter().map(|value| value.ln()).sum::<f32>() / values.len() as f32).exp()
}

#[test]
#[ignore = "a benchmark"]
fn surface_error() {
    let characters: Vec<_> = characters().collect();
    for most in [1024, 300] {
        println!(
            "\n| At {most} vertices | Source vertices | Bones | `--anim-error` | Baseline | `meshopt` | hmd8 | Ratio |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        let (mut ratios, mut plain_ratios) = (Vec::new(), Vec::new());
        for (name, loaded) in &characters {
            let prepared = &loaded.prepared;
            let grid = Rigid::heaviest(prepared).first_within(most, |mesh, share| {
                mesh.clustered(prepared.size * 0.002 / share)
            });
            let plain = Rigid::heaviest(prepared)
                .first_within(most, |mesh, share| mesh.collapsed(prepared, share));
            let (baseline, plain) = (grid.mean_error(prepared), plain.mean_error(prepared));
            let cook = |error: f32| {
                let options = options(|o| {
                    (o.max_vertices, o.max_bytes, o.anim_error) = (most, NO_LIMIT, Some(error))
                });
                loaded
                    .cook(&options, &|_| {})
                    .map(|cooked| (cooked.report, error))
            };
            // Where a clip jerks too hard for 0.1%, the error that the refusal offers is used.
            let offered = |refusal: FitError| cook(suggested(&refusal.to_string(), "--anim-error"));
            let (report, error) = cook(0.1).or_else(offered).unwrap();
            let (ours, source, bones) = (report.error.mean, report.source, report.bones);
            ratios.push(ours / baseline);
            plain_ratios.push(plain / baseline);
            println!(
                "| {name} | {} | {bones} of {} | {error} | {baseline:.3} | {plain:.3} | {ours:.3} | {:.2} |",
                source.vertices,
                source.bones,
                ours / baseline
            );
        }
        let [plain, ours] = [plain_ratios, ratios].map(|ratios| geometric_mean(&ratios));
        println!("| Geometric mean of the ratios | | | | 1 | {plain:.2} | | **{ours:.2}** |");
    }
}

#[test]
#[ignore = "a benchmark"]
fn animation_bytes() {
    println!(
        "\n| Model | Bones | Frames | Palette bytes | Track bytes | For each bone and frame | Worst error |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut each = Vec::new();
    for (name, LoadedModel { prepared, .. }) in characters() {
        let prepared = &prepared;
        let [palettes, tracks] = [AnimKind::Palette, AnimKind::Tracks].map(|kind| {
            let options = options(|o| (o.max_bytes, o.anim) = (NO_LIMIT, Some(kind)));
            crate::fit::fit(prepared, &options, &|_| {}, &mut Warnings::default()).unwrap()
        });
        let clips = &prepared.scene.clips;
        let frames: usize = clips.iter().map(|clip| clip.frame_count).sum();
        let bones = prepared.scene.bones.len();
        let errors = [&palettes, &tracks].into_iter().flat_map(|fit| {
            let kept = fit
                .clips
                .iter()
                .enumerate()
                .filter(|(_, fitted)| fitted.error <= 1.0);
            kept.map(|(index, fitted)| {
                closely_measured(prepared, &fit.mesh, index, fit.goal, &fitted.clip.keys)
            })
        });
        let worst = errors.fold(0.0, f32::max);
        let [palettes, tracks] = [palettes, tracks].map(|fit| fit.encoded.sizes.animation);
        each.push(tracks as f32 / (bones * frames) as f32);
        println!(
            "| {name} | {bones} | {frames} | {palettes} | {tracks} | {:.2} | {worst:.3} |",
            each[each.len() - 1]
        );
    }
    println!(
        "| Geometric mean | | | | | **{:.2}** | |",
        geometric_mean(&each)
    );
}

#[test]
#[ignore = "a benchmark"]
fn cooking_time() {
    println!(
        "\n| Vertices | Frames of 60 bones | Clips | Budget | Seconds |\n|--:|--:|--:|---|--:|"
    );
    let jobs = [
        (16, 10, 100),
        (16, 100, 100),
        (16, 1000, 100),
        (16, 1, 10_000),
        (52, 10, 100),
        (164, 10, 100),
    ];
    for (cells, clips, frames) in jobs {
        let mut scene = limbs(10, 6, [cells, cells * 2]);
        (0..clips).for_each(|_| sway(&mut scene, frames));
        let budgets = [
            ("lifted", NO_LIMIT),
            ("default", FitOptions::default().max_bytes),
        ];
        for (budget, bytes) in budgets.into_iter().take(if clips == 100 { 2 } else { 1 }) {
            let start = Instant::now();
            let report = cook(&scene, |o| {
                (o.max_bytes, o.anim) = (bytes, Some(AnimKind::Tracks))
            })
            .report;
            let (vertices, seconds) = (report.source.vertices, start.elapsed().as_secs_f32());
            println!(
                "| {vertices} | {} | {clips} | {budget} | {seconds:.1} |",
                clips * frames
            );
        }
    }
}
