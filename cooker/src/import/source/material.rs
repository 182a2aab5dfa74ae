//! Skins, and the materials and textures that they name.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{Pixel, Rgba, RgbaImage};

use super::game::Game;
use super::mdl::Mdl;
use super::vmt::Vmt;
use super::{keyvalues, records};
use crate::import::context::Context;
use crate::import::error::Result;
use crate::import::input::offset;
use crate::import::limits::{self, Tally};
use crate::import::texture::{Images, PLACEHOLDER, or_warn, plain_material};
use crate::message;
use crate::scene::{Alpha, Material, Mesh, TextureMotion};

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
        ignored: BTreeSet::new(),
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
    if !loader.ignored.is_empty() {
        const MOST_NAMED: usize = 48;
        let mut names = Vec::from_iter(loader.ignored);
        let rest = names.split_off(names.len().min(MOST_NAMED));
        names.extend((!rest.is_empty()).then(|| message::list(rest)));
        loader.context.warn(format!(
            "these material parameters are not followed: {}",
            names.join(", ")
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
    ignored: BTreeSet<String>,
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
        if vmt.flag("$no_draw") || vmt.flag("%compilenodraw") {
            return Material {
                alpha: Alpha::Cutout(0.5),
                ..plain_material(name, Vec4::ZERO)
            };
        }
        let features = [
            ("bump maps", "$bumpmap"),
            ("reflections", "$envmap"),
            ("detail textures", "$detail"),
            ("texture transforms", "$basetexturetransform"),
        ];
        for (feature, key) in features {
            self.context.leave_out(feature, vmt.text(key).is_some());
        }
        self.context.leave_out("material proxies", vmt.has_proxies);
        self.ignored.extend(vmt.ignored());

        let mut image = match (vmt.text("$iris"), vmt.text("$basetexture")) {
            (Some(iris), _) if vmt.shader == "eyes" => self.eye(iris, &path),
            (Some(texture), _) | (None, Some(texture)) => self.texture(texture),
            (None, None) => None,
        };
        let is_plain = vmt.text("$basetexture").is_none() && vmt.text("$color").is_some();
        if vmt.text("$iris").or(vmt.text("$basetexture")).is_none() && !is_plain {
            self.untextured.push(name.clone());
        }
        let mut tint =
            vmt.colour("$color").unwrap_or(Vec3::ONE) * vmt.colour("$color2").unwrap_or(Vec3::ONE);
        if let Some(base) = image.as_ref().filter(|_| vmt.flag("$blendtintbybasealpha")) {
            let over_base = vmt
                .number("$blendtintcoloroverbase")
                .unwrap_or(0.0)
                .clamp(0.0, 1.0);
            if tint != Vec3::ONE || over_base > 0.0 || vmt.alpha() != Alpha::Opaque {
                let admitted = self.context.texels.add(base.pixels().len(), &path);
                image = or_warn(
                    admitted.map(|()| tinted_by_alpha(base, tint, over_base)),
                    self.context,
                );
            }
            tint = Vec3::ONE;
        }
        let base = if image.is_some() || is_plain {
            Vec4::ONE
        } else {
            PLACEHOLDER
        };
        Material {
            image,
            alpha: vmt.alpha(),
            two_sided: vmt.flag("$nocull"),
            unlit: vmt.shader.starts_with("unlit"),
            motion: vmt.scroll.map(TextureMotion::Scroll),
            ..plain_material(
                name,
                base * tint.extend(vmt.number("$alpha").unwrap_or(1.0)),
            )
        }
    }

    /// Reads a material, following `Patch` to the one that it changes.
    fn resolve(&mut self, path: &Path, depth: usize) -> Option<Vmt> {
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
        let block = keyvalues::parse(&input.bytes);
        if block.name != "patch" {
            return Some(Vmt::new(&block));
        }
        let included = block.values.iter().find(|(key, _)| key == "include");
        let included = included.map_or("", |(_, path)| path);
        let found = (depth < limits::NESTING)
            .then(|| self.game.find_anywhere(included, self.context))
            .flatten();
        let base = found.and_then(|path| self.resolve(&path, depth + 1));
        let mut patched = base.unwrap_or_else(|| {
            self.context.lack(tidy_path(included));
            Vmt::default()
        });
        patched.patch(&block);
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
            // What looked like a doubled separator may be a comment that touches the name.
            if let Some((name, _)) = name.rsplit_once("//").filter(|_| name.len() < 260) {
                return self.texture(name);
            }
            self.context.lack(tidy_path(&file));
        }
        self.images.load(&found?, self.context)
    }
}

/// Tints an image where its alpha is set, which then no longer means transparency. `over_base` is
/// how far the tint replaces the image's colour instead of multiplying it.
fn tinted_by_alpha(base: &RgbaImage, tint: Vec3, over_base: f32) -> RgbaImage {
    let linear: [f32; 256] = std::array::from_fn(|byte| (byte as f32 / 255.0).powf(2.2));
    let mut image = base.clone();
    for Rgba([red, green, blue, alpha]) in image.pixels_mut() {
        let colour = Vec3::from([*red, *green, *blue].map(|byte| linear[usize::from(byte)]));
        let tinted = colour.lerp(
            (colour * tint).lerp(tint, over_base),
            f32::from(*alpha) / 255.0,
        );
        [*red, *green, *blue] = (tinted.powf(2.2_f32.recip()) * 255.0)
            .round()
            .as_u8vec3()
            .into();
        *alpha = u8::MAX;
    }
    image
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
