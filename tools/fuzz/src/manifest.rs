//! Fuzzes `hmd8 pool` with manifests, and loads the packs that result.

use hmd8_cooker::{CookError, PoolOptions, PoolOutput};
use hmd8_samples::damage::Random;
use hmd8_samples::tiny;

use crate::models::assert_printable;
use crate::{Choices, pack};

pub const MANIFEST: &str = r#"budget = 20000

[models.arm]
source = "arm.mdl"
max-vram = 1024
weight = 2

[models.hat]
source = "hat.glb"
anim = "tracks"
anim-error = 0.5
scale = 0.6
max-vram = 1024

[levels.one]
models = { arm = { clips = ["idle", "swing"], bodies = ["default"], skins = [0] }, hat = {} }
next = ["two"]

[levels.two]
models.arm = { clips = ["sw*", "aim"], skins = [1] }
next = ["one"]
"#;

const CROWD: &str = r#"[models.arm]
source = "arm.mdl"
lod-count = 2
view-distance = 20

[models.twin]
source = "arm.mdl"
clips-of = "arm"
scale = 0.5
max-cycles = 90000

[levels.one]
max-cycles = 400000
models = { arm = { count = [1, 3] }, twin = { count = 2, clips = ["swing"] } }
"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let windows = format!("\u{FEFF}{}", MANIFEST.replace('\n', "\r\n"));
    vec![MANIFEST.into(), windows.into(), CROWD.into()]
}

/// Cooks a manifest that lies beside the models that [`MANIFEST`] names.
pub fn cook(manifest: &[u8]) -> Result<PoolOutput, CookError> {
    let (buffer, document) = tiny::gltf::stock_export();
    let mut files = tiny::goldsrc::arm().files();
    files.insert("hat.glb".into(), buffer.glb(document));
    files.insert("game.toml".into(), manifest.into());
    let folder = tempfile::tempdir().unwrap();
    hmd8_samples::write(&files, folder.path()).unwrap();
    hmd8_cooker::cook_pool(
        folder.path().join("game.toml"),
        &PoolOptions::default(),
        |_| (),
    )
}

/// Whatever cooks must load and draw.
pub fn check(_: Choices, manifest: &[u8]) -> bool {
    // A manifest is the user's own, and may name any file. Fuzzing stays in its folder.
    if manifest.iter().any(|byte| b"/\\".contains(byte))
        || manifest.windows(2).any(|two| two == b"..")
    {
        return false;
    }
    let cooked = match cook(manifest) {
        Ok(cooked) => cooked,
        Err(error) => {
            error.to_string().split('\n').for_each(assert_printable);
            return false;
        }
    };
    cooked
        .report
        .warnings
        .iter()
        .for_each(|line| assert_printable(line));
    for pack in &cooked.packs {
        assert!(!pack.level.contains(['/', '\\', ':']) && !pack.level.starts_with('.'));
        let mut memory = vec![0_u32; pack::POOL_WORDS];
        let mut pool = hmd8::Pool::new(bytemuck::cast_slice_mut(&mut memory)).unwrap();
        let level = pool.load(&pack.bytes, |_, _| ()).unwrap();
        assert!(pool.used() <= cooked.report.budget);
        pack::draw_level(&pool, level, &mut Random(0));
    }
    true
}
