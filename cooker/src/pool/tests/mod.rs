//! Pools, from the manifest to the runtime.

mod benchmark;
mod budgets;
mod cache;
mod crowds;
mod manifests;
mod random;
mod sample;

use std::fs;
use std::path::PathBuf;

use hmd8::hma1::Affine;
use hmd8::math::Vec3;
use hmd8::{Camera, ClipId, DrawError, Instance, Model, Phase, Pool, PoolError, Projection};
use hmd8::{Renderer, Target, VramRect};
use zerocopy::IntoBytes;

use crate::{CookError, PoolOptions, PoolOutput, cook_pool};

/// A folder with the sample models, and a cache.
struct Game(tempfile::TempDir);

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        hmd8_samples::campaign::write(folder.path()).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn cook(&self, manifest: impl AsRef<[u8]>) -> Result<PoolOutput, CookError> {
        fs::write(self.path("game.toml"), manifest).unwrap();
        let options = PoolOptions {
            cache: Some(self.path("cache")),
            ..PoolOptions::default()
        };
        cook_pool(self.path("game.toml"), &options, |_| {})
    }
}

#[derive(Clone, PartialEq)]
struct Vram(Vec<u16>);

impl Vram {
    const UNTOUCHED: u16 = 0x7C1F;

    fn new() -> Self {
        Self(vec![Self::UNTOUCHED; 1024 * 512])
    }

    fn upload(&mut self, rect: VramRect, pixels: &[u8]) {
        assert_eq!(
            pixels.len(),
            2 * usize::from(rect.width) * usize::from(rect.height)
        );
        for (y, row) in (usize::from(rect.y)..).zip(pixels.chunks(2 * usize::from(rect.width))) {
            let line = &mut self.0[y * 1024..][..1024];
            line[rect.x.into()..][..rect.width.into()]
                .as_mut_bytes()
                .copy_from_slice(row);
        }
    }

    /// The colour that the GPU would fetch.
    fn texel(&self, palette: u32, page: u32, uv: u32) -> u16 {
        let (u, v) = (uv as usize & 255, uv as usize >> 8 & 255);
        let (page, palette) = (page as usize, palette as usize);
        let bits = 4 << (page >> 7 & 3);
        let pixel = self.0[((page & 16) * 16 + v) * 1024 + (page & 15) * 64 + u * bits / 16];
        let index = usize::from(pixel) >> (u * bits % 16) & ((1 << bits) - 1);
        self.0[(palette >> 6) * 1024 + (palette & 63) * 16 + index]
    }

    /// Each face's corners on screen, and the colour at each: a picture, wherever its textures are.
    fn picture(
        &self,
        model: &Model,
        instance: &Instance,
        clip: ClipId,
    ) -> Result<Vec<(u32, u16)>, DrawError> {
        let mut scratch = [Affine::IDENTITY; 256];
        let posture = model
            .posture_at(clip, Phase(23_456), 20, &mut scratch)
            .unwrap();
        let mut renderer = Renderer::new(Camera::new(Projection::new(320, 240)));
        renderer
            .camera
            .look_at(Vec3::from_ints(110, 45, 25), Vec3::from_ints(0, 30, 0));
        let (mut table, mut packets) = ([0; 1024], vec![0; 100_000]);
        let mut target = Target::cleared(&mut table, &mut packets);
        renderer.draw(model, &posture, instance, &mut target)?;
        let corners = target.packets().flat_map(|packet| {
            let (palette, page) = (packet[2] >> 16, packet[4] >> 16);
            (packet[1..].chunks(2))
                .map(move |corner| (corner[0], self.texel(palette, page, corner[1])))
        });
        Ok(corners.collect())
    }
}

/// What a pool must be to hold these packs at once, found without asking it what it uses.
fn assert_needs_exactly(packs: &[&[u8]], bytes: usize) {
    let load = |bytes: usize| {
        let mut words = vec![0_u32; bytes.div_ceil(4)];
        let mut pool = Pool::new(&mut words.as_mut_bytes()[..bytes])?;
        packs
            .iter()
            .try_for_each(|pack| pool.load(pack, |_, _| {}).map(drop))?;
        Ok(pool.peak())
    };
    assert_eq!(load(bytes), Ok(bytes));
    assert!(matches!(load(bytes - 1), Err(PoolError::TooLarge { .. })));
}

fn pack<'a>(cooked: &'a PoolOutput, level: &str) -> &'a [u8] {
    &cooked
        .packs
        .iter()
        .find(|pack| pack.level == level)
        .unwrap()
        .bytes
}

/// Holds every figure of the report against the runtime, and returns the greatest.
fn audit(cooked: &PoolOutput) -> usize {
    let report = &cooked.report;
    let levels = report
        .levels
        .iter()
        .map(|level| (vec![pack(cooked, &level.name)], level.bytes));
    let transitions = (report.transitions.iter()).map(|step| {
        (
            vec![pack(cooked, &step.from), pack(cooked, &step.to)],
            step.bytes,
        )
    });
    let figures = levels.chain(transitions).map(|(packs, bytes)| {
        assert_needs_exactly(&packs, bytes);
        bytes
    });
    let peak = figures.max().unwrap();
    assert!(peak <= report.budget);
    peak
}
