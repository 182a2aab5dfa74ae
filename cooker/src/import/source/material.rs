//! Skins, and the materials and textures that they name.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{Pixel, Rgba, RgbaImage};

use super::game::Game;
use super::mdl::Mdl;
use super::{records, vmt};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::input::offset;
use crate::import::limits::{self, Tally};
use crate::import::texture::{Images, PLACEHOLDER, or_warn, plain_material};
use crate::message;
use crate::scene::{Alpha, Material, Mesh};

const EYE_WHITE: Rgba<u8> = Rgba([208, 196, 190, 255]);

/// The materials that the meshes use, and the skin table. Renumbers the meshes' material indices so that
/// there is none that no triangle uses.
pub fn read(
    mdl: &Mdl,
    meshes: &mut [Mesh],
    game: &Game,
    context: &mut Context,
) -> Result<(Vec<Material>, Vec<Vec<usize>>)> {
    let (input, header) = (&mdl.input, &mdl.header);
    let textures = input.table::<records::Texture>(0, header.textures, "textures")?;
    limits::MATERIALS.check(textures.len(), &input.path)?;
    let folders = input.values::<i32>(
        offset(0, header.material_folders.offset),
        header.material_folders.count,
        "material folders",
    )?;
    limits::MATERIAL_FOLDERS.check(folders.len(), &input.path)?;
    let mut folders = folders
        .into_iter()
        .map(|folder| input.string(0, folder))
        .collect::<Result<Vec<_>>>()?;
    folders.push(String::new());
    let table_at = offset(0, header.skins);
    let table = input.values::<i16>(
        table_at,
        i64::from(header.skin_count.max(1)) * i64::from(header.material_count),
        "skin entries",
    )?;

    let material_indices = BTreeSet::from_iter(
        meshes
            .iter()
            .flat_map(|mesh| &mesh.triangles)
            .map(|triangle| triangle.material_index),
    );
    let material_indices = Vec::from_iter(material_indices);
    for triangle in meshes.iter_mut().flat_map(|mesh| &mut mesh.triangles) {
        triangle.material_index = material_indices
            .partition_point(|&material_index| material_index < triangle.material_index);
    }

    let mut loader = Loader {
        game,
        context,
        folders,
        images: Images::default(),
        text_read: Tally::new(limits::MATERIAL_BYTES),
        untextured: Vec::new(),
    };
    let mut materials = Vec::new();
    let mut places = HashMap::new();
    let mut skins = Vec::new();
    for row in table.chunks_exact(header.material_count.max(1) as usize) {
        let mut skin = Vec::new();
        for &material_index in &material_indices {
            let texture =
                &textures[input.index(table_at, row[material_index], textures.len(), "texture")?];
            if let Entry::Vacant(place) = places.entry(texture.at) {
                place.insert(materials.len());
                materials.push(loader.material(input.string(texture.at, texture.name)?));
            }
            skin.push(places[&texture.at]);
        }
        skins.push(skin);
        limits::SKINS.check(skins.len(), &input.path)?;
    }
    if !loader.untextured.is_empty() {
        let names = message::list(&loader.untextured);
        loader.context.warn(format!(
            "these materials have no $basetexture, so each is one plain colour: {names}"
        ));
    }
    Ok((materials, skins))
}

struct Loader<'a, 'b> {
    game: &'a Game,
    context: &'a mut Context<'b>,
    folders: Vec<String>,
    images: Images,
    text_read: Tally,
    /// The materials that name no texture, as those that only reflect do.
    untextured: Vec<String>,
}

impl Loader<'_, '_> {
    fn material(&mut self, name: String) -> Material {
        let file = format!("{}.vmt", without_extension(&name));
        let in_game = self.folders.iter().find_map(|folder| {
            self.game
                .find(&format!("materials/{folder}/{file}"), self.context)
        });
        let Some(path) = in_game.or_else(|| self.game.find_loose(&file, self.context)) else {
            self.context
                .lack(tidy_path(&format!("materials/{}/{file}", self.folders[0])));
            return plain_material(name, PLACEHOLDER);
        };
        let Some(vmt) = self.resolve(&path, 0) else {
            return plain_material(name, PLACEHOLDER);
        };
        let keys = Keys(&vmt.values);
        self.context
            .leave_out("bump maps", keys.text("$bumpmap").is_some());
        self.context
            .leave_out("reflections", keys.text("$envmap").is_some());
        self.context
            .leave_out("detail textures", keys.text("$detail").is_some());
        self.context.leave_out(
            "texture transforms",
            keys.text("$basetexturetransform").is_some(),
        );
        self.context.leave_out(
            "material proxies",
            vmt.blocks.iter().any(|block| block.name == "proxies"),
        );

        let image = match (keys.text("$iris"), keys.text("$basetexture")) {
            (Some(iris), _) if vmt.name == "eyes" => self.eye(iris, &path),
            (Some(texture), _) | (None, Some(texture)) => self.texture(texture),
            (None, None) => None,
        };
        let is_plain = keys.text("$basetexture").is_none() && keys.text("$color").is_some();
        if keys.text("$iris").or(keys.text("$basetexture")).is_none() && !is_plain {
            self.untextured.push(name.clone());
        }
        let base = if image.is_some() || is_plain {
            Vec4::ONE
        } else {
            PLACEHOLDER
        };
        Material {
            name,
            image,
            colour: base * keys.tint().extend(keys.number("$alpha").unwrap_or(1.0)),
            alpha: keys.alpha(&vmt.name),
            two_sided: keys.flag("$nocull"),
            unlit: vmt.name.starts_with("unlit"),
        }
    }

    /// Reads a material, following `Patch` to the one that it changes.
    fn resolve(&mut self, path: &Path, depth: usize) -> Option<vmt::Block> {
        let input = self
            .context
            .files
            .open(path)
            .and_then(|input| {
                self.text_read.add(input.bytes.len(), path)?;
                Ok(input)
            })
            .map_err(|error| self.context.lack(error))
            .ok()?;
        let mut vmt = vmt::parse(&input.bytes);
        if vmt.name != "patch" {
            // Some materials give their texture only in a block for one class of hardware.
            let variants = vmt
                .blocks
                .iter()
                .filter(|block| block.name.contains("dx9") && !block.name.starts_with('<'));
            for (key, value) in variants.flat_map(|block| &block.values) {
                vmt.values
                    .entry(key.clone())
                    .or_insert_with(|| value.clone());
            }
            return Some(vmt);
        }
        let included = vmt.values.remove("include").unwrap_or_default();
        let found = (depth < limits::NESTING)
            .then(|| self.game.find_anywhere(&included, self.context))
            .flatten();
        let base = found.and_then(|path| self.resolve(&path, depth + 1));
        let mut patched = base.unwrap_or_else(|| {
            self.context.lack(tidy_path(&included));
            vmt::Block::default()
        });
        let changes = vmt
            .blocks
            .into_iter()
            .filter(|block| matches!(&*block.name, "insert" | "replace"));
        patched
            .values
            .extend(changes.flat_map(|block| block.values));
        Some(patched)
    }

    /// Each eye has an image of its own, which counts as a texture does.
    fn eye(&mut self, iris: &str, material: &Path) -> Option<Arc<RgbaImage>> {
        let iris = self.texture(iris)?;
        let admitted = self.context.texels.add(iris.pixels().len(), material);
        or_warn(admitted.map(|()| over_eye_white(&iris)), self.context)
    }

    fn texture(&mut self, name: &str) -> Option<Arc<RgbaImage>> {
        let file = format!("materials/{}.vtf", without_extension(name));
        let found = self.game.find(&file, self.context).or_else(|| {
            self.game
                .find_anywhere(&file["materials/".len()..], self.context)
        });
        if found.is_none() {
            self.context.lack(tidy_path(&file));
        }
        self.images.load(&found?, self.context)
    }
}

struct Keys<'a>(&'a vmt::Values);

impl Keys<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.0
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    fn number(&self, key: &str) -> Option<f32> {
        self.text(key)?
            .parse()
            .ok()
            .filter(|value: &f32| value.is_finite())
    }

    fn flag(&self, key: &str) -> bool {
        self.number(key).is_some_and(|value| value != 0.0)
    }

    /// A colour is `[1 1 1]`, `{255 255 255}` or one number, and is not linear.
    fn colour(&self, key: &str) -> Option<Vec3> {
        let text = self.text(key)?;
        let numbers: Vec<f32> = text
            .trim_matches(['[', ']', '{', '}'])
            .split_whitespace()
            .map_while(|word| word.parse().ok())
            .collect();
        let colour = match numbers[..] {
            [grey] => Vec3::splat(grey),
            [red, green, blue, ..] => Vec3::new(red, green, blue),
            _ => return None,
        };
        Some(
            (colour / if text.starts_with('{') { 255.0 } else { 1.0 })
                .max(Vec3::ZERO)
                .powf(2.2),
        )
    }

    fn tint(&self) -> Vec3 {
        // A masked tint is a game's way to recolour one part, and must not stain the rest.
        let second = self
            .colour("$color2")
            .filter(|_| !self.flag("$blendtintbybasealpha"));
        self.colour("$color").unwrap_or(Vec3::ONE) * second.unwrap_or(Vec3::ONE)
    }

    fn alpha(&self, shader: &str) -> Alpha {
        if self.flag("$additive") {
            Alpha::Additive
        } else if self.flag("$alphatest") {
            Alpha::Cutout(
                self.number("$alphatestreference")
                    .filter(|&value| value > 0.0)
                    .map_or(0.5, |value| value.min(1.0)),
            )
        } else if self.flag("$translucent")
            || self.number("$alpha").is_some_and(|alpha| alpha < 1.0)
            || shader == "refract"
        {
            Alpha::Blend
        } else {
            Alpha::Opaque
        }
    }
}

fn over_eye_white(iris: &RgbaImage) -> RgbaImage {
    let mut eye = RgbaImage::from_pixel(iris.width(), iris.height(), EYE_WHITE);
    eye.pixels_mut()
        .zip(iris.pixels())
        .for_each(|(white, iris)| white.blend(iris));
    eye
}

/// The engine ignores an extension that an artist left on a name.
fn without_extension(name: &str) -> &str {
    let known = |extension: &str| {
        ["vmt", "vtf", "tga", "bmp", "png", "psd", "jpg", "dds"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    name.rsplit_once('.')
        .filter(|(_, extension)| known(extension))
        .map_or(name, |(stem, _)| stem)
}

fn tidy_path(path: &str) -> String {
    Vec::from_iter(path.split(['/', '\\']).filter(|part| !part.is_empty())).join("/")
}
