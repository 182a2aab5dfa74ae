//! A manifest of three levels for `hmd8 pool`, with the fox and the plant as its models.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{fox, plant};

/// Its budget is small, so that the models have to share it.
pub const MANIFEST: &str = r#"budget = 57344

[models.fox]
source = "models/hmd8/fox.mdl"
max-vram = 32768
weight = 2

[models.cub]
source = "models/hmd8/fox.mdl"
scale = 0.6
bodies = ["default"]
skins = [0]
anim = "palette"
max-vram = 16384

[models.plant]
source = "plant/plant.scn"

[levels.meadow]
models.fox = { clips = ["idle", "walk"], bodies = ["weapon=0"], skins = [0] }
models.plant = {}
next = ["den"]

[levels.den]
models.fox = { clips = ["walk", "attack"], bodies = ["weapon=1"], skins = [1] }
models.cub = { clips = ["idle"] }
next = ["ridge", "meadow"]

[levels.ridge]
models.cub = { clips = ["idle", "walk"] }
models.plant = {}
next = ["meadow"]
"#;

/// Writes the models and the manifest into a folder, and returns the manifest's path.
pub fn write(folder: &Path) -> io::Result<PathBuf> {
    fox::write(folder)?;
    fox::cub::write(folder)?;
    plant::write(&folder.join("plant"))?;
    let path = folder.join("game.toml");
    fs::write(&path, MANIFEST)?;
    Ok(path)
}
