//! Bounds that keep a hostile file from taking all the time or memory there is.
//!
//! Each lies well above any real model. `docs/bad-input.md` lists them.

use std::path::Path;

use super::error::{ImportError, ImportErrorKind, Result};

/// The most that is accepted of something.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const FILE_BYTES: Limit = Limit {
    most: 256 << 20,
    what: "bytes in one file",
};
pub const READ_BYTES: Limit = Limit {
    most: 512 << 20,
    what: "bytes read in all",
};
pub const ARCHIVE_INDEX_BYTES: Limit = Limit {
    most: 64 << 20,
    what: "bytes in an archive's index",
};
pub const ARCHIVE_ENTRIES: Limit = Limit {
    most: 1_000_000,
    what: "files and folders in archives",
};
pub const BONES: Limit = Limit {
    most: 16_384,
    what: "bones",
};
pub const BONE_DEPTH: Limit = Limit {
    most: 1024,
    what: "bones in one chain",
};
pub const MESHES: Limit = Limit {
    most: 16_384,
    what: "meshes",
};
pub const MATERIALS: Limit = Limit {
    most: 4096,
    what: "materials",
};
pub const MATERIAL_FOLDERS: Limit = Limit {
    most: 256,
    what: "material folders",
};
pub const MATERIAL_BYTES: Limit = Limit {
    most: 4 << 20,
    what: "bytes of materials",
};
pub const SKINS: Limit = Limit {
    most: 1024,
    what: "skins",
};
pub const VERTICES: Limit = Limit {
    most: 2_000_000,
    what: "vertices",
};
pub const TRIANGLES: Limit = Limit {
    most: 4_000_000,
    what: "triangles",
};
/// Instances and shared tables let a small file stand for a great deal. Each byte that is read
/// raises this by a quarter, which is more than any format needs to store them one by one.
pub const UNSTORED_GEOMETRY: Limit = Limit {
    most: 500_000,
    what: "vertices and triangles, most of them repeats of the same data",
};
pub const MORPH_OFFSETS: Limit = Limit {
    most: 4_000_000,
    what: "morph offsets",
};
pub const NUMBERS: Limit = Limit {
    most: 100_000_000,
    what: "numbers read through glTF accessors",
};
pub const JSON_BYTES: Limit = Limit {
    most: 128 << 20,
    what: "bytes of JSON",
};
pub const JSON_GROUPS: Limit = Limit {
    most: 1_000_000,
    what: "JSON objects and arrays",
};
pub const JSON_ITEMS: Limit = Limit {
    most: 8_000_000,
    what: "items of JSON",
};
pub const CLIPS: Limit = Limit {
    most: 16_384,
    what: "clips",
};
pub const TRACKS: Limit = Limit {
    most: 1_000_000,
    what: "tracks, skin bones and morph keys in a scene",
};
pub const KEYS: Limit = Limit {
    most: 30_000_000,
    what: "keys in a scene's clips",
};
pub const FRAMES: Limit = Limit {
    most: 65_536,
    what: "frames in one clip",
};
pub const ALL_FRAMES: Limit = Limit {
    most: 1_000_000,
    what: "frames in the chosen clips (choose fewer with --clips)",
};
/// A bone that keeps still is stored once, but is placed in every frame.
pub const PLACINGS: Limit = Limit {
    most: 50_000_000,
    what: "bones times frames in the chosen clips (choose fewer with --clips)",
};
pub const POSES: Limit = Limit {
    most: 12_000_000,
    what: "bone poses in the chosen clips (choose fewer with --clips)",
};
/// These are worked out but not stored.
pub const AUTOPLAY_POSES: Limit = Limit {
    most: 200_000_000,
    what: "bone poses of autoplay sequences in the chosen clips (choose fewer with --clips)",
};
pub const UNPACKED_BYTES: Limit = Limit {
    most: 512 << 20,
    what: "bytes of decompressed data",
};
/// Cutting a concave polygon into triangles takes the square of this in time.
pub const POLYGON_CORNERS: Limit = Limit {
    most: 16_384,
    what: "corners in one polygon",
};
pub const LOCAL_HIERARCHIES: Limit = Limit {
    most: 256,
    what: "local hierarchies in one animation",
};
pub const INCLUDES: Limit = Limit {
    most: 256,
    what: "included models",
};
pub const TEXTURE_SIDE: Limit = Limit {
    most: 8192,
    what: "texels along a texture's side",
};
pub const TEXELS: Limit = Limit {
    most: 128 << 20,
    what: "texels in all",
};
pub const NAME_BYTES: Limit = Limit {
    most: 1024,
    what: "bytes in a name",
};
/// Of blocks in a material, patches of materials and layers of sequences.
pub const NESTING: usize = 16;
/// The largest coordinate or scale, in the file's units.
pub const MAGNITUDE: f32 = 1e9;

impl Limit {
    pub fn check(self, count: usize, path: &Path) -> Result<usize> {
        if count <= self.most {
            return Ok(count);
        }
        let message = format!("{count} {}, where the limit is {}", self.what, self.most);
        Err(ImportError::new(ImportErrorKind::TooLarge, path, message))
    }
}

/// A running total that is held to a limit.
#[derive(Debug)]
pub struct Tally {
    limit: Limit,
    total: usize,
}

impl Tally {
    pub fn new(limit: Limit) -> Self {
        Self { limit, total: 0 }
    }

    pub fn raise_limit(&mut self, by: usize) {
        self.limit.most += by;
    }

    pub fn add(&mut self, count: usize, path: &Path) -> Result<()> {
        self.total = self.limit.check(self.total.saturating_add(count), path)?;
        Ok(())
    }
}
