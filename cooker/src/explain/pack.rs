//! What `hmd8 inspect` says of a pack.

use std::fmt;

use hmd8::format::pack::{Directory, Listing, PackHead};
use hmd8::{ClipId, Level, Model, Pool, PoolError};
use serde::Serialize;
use zerocopy::IntoBytes;

use crate::message::list;

/// A pack's contents. It serialises as JSON, and displays as a list.
#[derive(Serialize)]
pub struct PackExplanation {
    level: String,
    bytes: Bytes,
    models: Vec<PackedModel>,
}

#[derive(Serialize)]
struct Bytes {
    file: usize,
    resident: usize,
}

#[derive(Serialize)]
struct PackedModel {
    name: String,
    id: u16,
    vertices: usize,
    bones: usize,
    resident: usize,
    clips: Vec<Clip>,
    /// As `GROUP=OPTION`.
    bodies: Vec<String>,
    skins: Vec<u16>,
    textures: Vec<Texture>,
}

#[derive(Serialize)]
struct Clip {
    name: String,
    id: u16,
    bytes: u32,
}

/// Each is x, y, width and height in VRAM.
#[derive(Serialize)]
struct Texture {
    texels: [u16; 4],
    palette: [u16; 4],
}

/// Loads a pack as a game would, and calls `visit` with the result.
pub fn with_level<T>(
    pack: &[u8],
    visit: impl FnOnce(&Pool, Level) -> Result<T, PoolError>,
) -> Result<T, PoolError> {
    with_uploaded_level(pack, |_, _| {}, visit)
}

/// [`with_level`], giving the level's textures to `upload`.
pub fn with_uploaded_level<T>(
    pack: &[u8],
    upload: impl FnMut(hmd8::VramRect, &[u8]),
    visit: impl FnOnce(&Pool, Level) -> Result<T, PoolError>,
) -> Result<T, PoolError> {
    // A pool spends less on each piece than the pack's entry for it takes.
    let mut words = vec![0_u32; pack.len() / 2];
    let mut pool = Pool::new(words.as_mut_bytes())?;
    let level = pool.load(pack, upload).map_err(|error| match error {
        PoolError::TooLarge { .. } => PoolError::Truncated,
        other => other,
    })?;
    visit(&pool, level)
}

pub fn explain_pack(pack: &[u8]) -> Result<PackExplanation, PoolError> {
    with_level(pack, |pool, level| {
        // After the head and its checksum.
        let directory = &pack[size_of::<PackHead>() + 4..];
        let mut aligned = vec![0_u32; directory.len().div_ceil(4)];
        aligned.as_mut_bytes()[..directory.len()].copy_from_slice(directory);
        let directory = Directory::parse(aligned.as_bytes()).ok_or(PoolError::Damaged)?;
        let models = (directory.listings().zip(pool.models(level)))
            .map(|(listing, (id, name))| Ok(packed_model(name, &pool.model(level, id)?, &listing)));
        Ok(PackExplanation {
            level: pool.level_name(level).unwrap_or_default().to_owned(),
            bytes: Bytes {
                file: pack.len(),
                resident: pool.used(),
            },
            models: models.collect::<Result<_, _>>()?,
        })
    })
}

fn packed_model(name: &str, model: &Model, listing: &Listing) -> PackedModel {
    let clips = listing.clips.iter().map(|entry| Clip {
        name: model
            .clip_name(ClipId(entry.clip))
            .unwrap_or_default()
            .to_owned(),
        id: entry.clip,
        bytes: entry.bytes,
    });
    let bodies = model.body_groups().flat_map(|group| {
        let held = (0..group.option_count()).filter(move |&option| group.holds(option));
        held.map(move |option| {
            format!(
                "{}={}",
                group.name(),
                group.option_name(option).unwrap_or_default()
            )
        })
    });
    let textures = listing
        .textures
        .iter()
        .filter(|record| !record.is_absent())
        .map(|record| {
            let [palette, texels] = record.rects().map(|r| [r.x, r.y, r.width, r.height]);
            Texture { texels, palette }
        });
    PackedModel {
        name: name.to_owned(),
        id: listing.id,
        vertices: model.vertex_count(),
        bones: model.bone_count(),
        resident: model.resident_bytes(),
        clips: clips.collect(),
        bodies: bodies.collect(),
        skins: listing.skins.to_vec(),
        textures: textures.collect(),
    }
}

impl fmt::Display for PackExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bytes { file, resident } = self.bytes;
        writeln!(
            f,
            "The pack of the level {}: {file} bytes, and {resident} in a pool",
            self.level
        )?;
        for model in &self.models {
            writeln!(
                f,
                "\n{} (model {}): {} vertices, {} bones, {} resident bytes",
                model.name, model.id, model.vertices, model.bones, model.resident
            )?;
            for clip in &model.clips {
                writeln!(
                    f,
                    "  clip {:<4}{} ({} bytes)",
                    clip.id, clip.name, clip.bytes
                )?;
            }
            if !model.bodies.is_empty() {
                writeln!(f, "  bodies   {}", model.bodies.join(", "))?;
            }
            writeln!(
                f,
                "  skins    {}",
                list(model.skins.iter().map(u16::to_string))
            )?;
            for Texture {
                texels: [x, y, width, height],
                palette,
            } in &model.textures
            {
                let [palette_x, palette_y, colours, _] = palette;
                writeln!(
                    f,
                    "  texture  {width}x{height} pixels at ({x}, {y}), {colours} colours at ({palette_x}, {palette_y})"
                )?;
            }
        }
        Ok(())
    }
}
