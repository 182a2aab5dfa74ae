//! Decodes the images that models use, telling their format by content.

mod dds;
mod pixels;
mod vtf;

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec4;
use image::{ImageFormat, ImageReader, RgbaImage};

use super::context::Context;
use super::error::{ImportErrorKind, Result};
use super::files::{base_name, folder_of, stem_of};
use super::input::Input;
use super::limits;
use crate::scene::{Alpha, Material};

/// Where a file has smaller copies of its image, the largest within this side is taken.
const USEFUL_SIDE: usize = 1024;
/// The linear colour of a surface whose texture is missing.
pub const PLACEHOLDER: Vec4 = Vec4::new(0.4, 0.4, 0.4, 1.0);

/// An opaque, lit, one-sided material of one colour.
pub fn plain_material(name: impl Into<String>, colour: Vec4) -> Material {
    Material {
        name: name.into(),
        image: None,
        colour,
        wrap: Default::default(),
        alpha: Alpha::Opaque,
        two_sided: false,
        unlit: false,
        motion: None,
    }
}

/// The images read so far, so that materials share them.
#[derive(Default)]
pub struct Images(HashMap<PathBuf, Option<Arc<RgbaImage>>>);

impl Images {
    /// Reads an image file. A failure is noted as a warning.
    pub fn load(&mut self, path: &Path, context: &mut Context) -> Option<Arc<RgbaImage>> {
        let entry = self.0.entry(path.to_owned()).or_insert_with(|| {
            let image = context
                .files
                .open(path)
                .and_then(|input| decode(&input, context));
            or_warn(image, context)
        });
        entry.clone()
    }
}

/// Finds an image that a model names by a path on its author's machine: by that path, then by its
/// file name in the usual folders, and then under any other image's extension.
pub fn find(name: &str, model: &Path, context: &mut Context) -> Option<PathBuf> {
    const EXTENSIONS: [&str; 7] = ["dds", "tga", "png", "bmp", "jpg", "jpeg", "webp"];
    let roots = [
        &[folder_of(model).to_owned()],
        &context.options.game_dirs[..],
    ]
    .concat();
    let file = base_name(name);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let folders = [
        String::new(),
        format!("{}.fbm/", stem_of(model)),
        "textures/".into(),
        "texture/".into(),
    ];
    let files = [file.to_owned()]
        .into_iter()
        .chain(EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    let elsewhere =
        files.flat_map(|file| folders.each_ref().map(|folder| format!("{folder}{file}")));
    let mut names = [name.to_owned()].into_iter().chain(elsewhere);
    let found = names.find_map(|name| context.files.find_in_games(&roots, &name));
    if found.is_none() {
        context.lack(crate::text::name(file));
    }
    found
}

/// Decodes an image that a model's own file holds. A failure is noted as a warning.
pub fn embedded(
    bytes: Vec<u8>,
    model: &Path,
    name: impl std::fmt::Display,
    context: &mut Context,
) -> Option<Arc<RgbaImage>> {
    let name = format!("{} (image {name})", model.display());
    or_warn(decode(&Input::new(name.into(), bytes), context), context)
}

/// Turns a texture's failure into a warning.
pub fn or_warn(image: Result<RgbaImage>, context: &mut Context) -> Option<Arc<RgbaImage>> {
    image
        .map_err(|error| context.warn(format!("plain grey stands in for a texture: {error}")))
        .ok()
        .map(Arc::new)
}

pub fn decode(input: &Input, context: &mut Context) -> Result<RgbaImage> {
    let surface = match input.bytes.get(..4) {
        Some(b"VTF\0") => vtf::locate(input)?,
        Some(b"DDS ") => dds::locate(input)?,
        Some(b"\xABKTX") => {
            let message = "KTX2 textures cannot be read; `npx @gltf-transform/cli ktxdecompress IN.glb OUT.glb` turns them into PNG";
            return Err(input.error(ImportErrorKind::Unsupported, message));
        }
        _ if input.bytes.get(4..11) == Some(b"ftypavi") => {
            let message = "AVIF textures cannot be read; `npx @gltf-transform/cli png --formats '*' IN.glb OUT.glb` turns them into PNG";
            return Err(input.error(ImportErrorKind::Unsupported, message));
        }
        _ => return decode_common(input, context),
    };
    let bytes = input.slice(surface.at, surface.layout.len(surface.size), "the pixels")?;
    admit(input, surface.size, context)?;
    Ok(surface.layout.decode(bytes, surface.size))
}

/// Checks an image's size against the limits before it is decoded.
pub fn admit(input: &Input, [width, height]: [usize; 2], context: &mut Context) -> Result<()> {
    if width == 0 || height == 0 {
        return Err(input.damaged(0, "an image has no pixels"));
    }
    limits::TEXTURE_SIDE.check(width.max(height), &input.path)?;
    context.texels.add(width * height, &input.path)
}

/// One image within a file.
struct Surface {
    at: usize,
    size: [usize; 2],
    layout: pixels::Layout,
}

fn mip_size(size: [usize; 2], level: usize) -> [usize; 2] {
    size.map(|side| (side >> level).max(1))
}

fn useful_level(size: [usize; 2], levels: usize) -> usize {
    let fits = |&level: &usize| {
        mip_size(size, level)
            .iter()
            .all(|&side| side <= USEFUL_SIDE)
    };
    (0..levels).find(fits).unwrap_or(levels - 1)
}

fn decode_common(input: &Input, context: &mut Context) -> Result<RgbaImage> {
    // TGA alone has no signature.
    let format = image::guess_format(&input.bytes).unwrap_or(ImageFormat::Tga);
    let reader = || ImageReader::with_format(Cursor::new(&input.bytes), format);
    let failed = |error| {
        input.error(
            ImportErrorKind::Unsupported,
            format!("not a VTF, DDS, PNG, JPEG, WebP, TGA or BMP image that can be read ({error})"),
        )
    };
    let (width, height) = reader().into_dimensions().map_err(failed)?;
    admit(input, [width as usize, height as usize], context)?;
    Ok(reader().decode().map_err(failed)?.into_rgba8())
}
