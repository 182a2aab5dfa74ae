//! A material's parameters, as the engine settles them on a PC without HDR.

use std::collections::BTreeMap;

use glam::Vec3;

use super::keyvalues::Block;
use crate::scene::Alpha;

/// The parameters that the importer follows, or names in a warning of their own.
const FOLLOWED: [&str; 17] = [
    "$additive",
    "$alpha",
    "$alphatest",
    "$alphatestreference",
    "$basetexture",
    "$basetexturetransform",
    "$blendtintbybasealpha",
    "$blendtintcoloroverbase",
    "$bumpmap",
    "$color",
    "$color2",
    "$detail",
    "$envmap",
    "$iris",
    "$no_draw",
    "$nocull",
    "$translucent",
];
/// The starts of those that change nothing that is seen, or only tune a feature that is named itself.
const NO_EFFECT_ALONE: [&str; 22] = [
    "%",
    "$surfaceprop",
    "$model",
    "$nodecal",
    "$no_fullbright",
    "$nofog",
    "$nolod",
    "$decalscale",
    "$crackmaterial",
    "$envmap",
    "$bump",
    "$detail",
    "$phong",
    "$rimlight",
    "$selfillum",
    "$basealphaenvmapmask",
    "$normalmapalphaenvmapmask",
    "$basemapalphaphongmask",
    "$basemapluminancephongmask",
    "$invertphongmask",
    "$rimmask",
    "$allowalphatocoverage",
];
/// The switches of features whose other parameters start alike.
const SWITCHES: [&str; 3] = ["$phong", "$rimlight", "$selfillum"];

#[derive(Default)]
pub struct Vmt {
    /// In lower case.
    pub shader: String,
    values: BTreeMap<String, String>,
    /// Other than the one that gives `scroll`.
    pub has_proxies: bool,
    /// What is added to UVs each second.
    pub scroll: Option<glam::Vec2>,
}

impl Vmt {
    pub fn new(block: &Block) -> Self {
        let mut vmt = Self {
            shader: block.name.clone(),
            ..Self::default()
        };
        vmt.set(block);
        // A block for a class of hardware overrides the rest. Some give their texture only for HDR.
        let own = ["dx9", "dx90", "dx95"].map(|class| format!("{}_{class}", block.name));
        let classes = [
            "gpu>=1",
            "gpu>=2",
            ">=dx90_20b",
            ">=dx90",
            ">dx90",
            "ldr",
            "srgb",
            "dx9",
        ];
        let chosen = classes
            .into_iter()
            .chain(own.iter().map(String::as_str))
            .find_map(|class| block.block(class));
        vmt.set(chosen.unwrap_or(&Block::default()));
        for other in block
            .blocks
            .iter()
            .filter(|other| other.name.contains("dx9") && !other.name.starts_with('<'))
        {
            for (key, value) in settled(other)
                .into_iter()
                .filter(|(key, _)| key == "$basetexture")
            {
                vmt.values.entry(key).or_insert(value);
            }
        }
        vmt
    }

    /// Applies the blocks of a `Patch` material.
    pub fn patch(&mut self, patch: &Block) {
        let changes = patch
            .blocks
            .iter()
            .filter(|block| matches!(&*block.name, "insert" | "replace"));
        changes.for_each(|block| self.set(block));
    }

    fn set(&mut self, block: &Block) {
        self.values.extend(settled(block));
        for proxy in block.block("proxies").iter().flat_map(|all| &all.blocks) {
            match self.scrolling(proxy) {
                Some(rate) => self.scroll = Some(rate),
                None => self.has_proxies = true,
            }
        }
    }

    fn scrolling(&self, proxy: &Block) -> Option<glam::Vec2> {
        let text = |key: &str| {
            Some(
                proxy
                    .values
                    .iter()
                    .find(|(own, _)| own == key)?
                    .1
                    .to_lowercase(),
            )
        };
        // A value may be the name of one of the material's.
        let number = |key, default| {
            text(key).map_or(Some(default), |value| {
                self.number(&value).or(leading_number(&value))
            })
        };
        let moves_base = text("texturescrollvar")? == "$basetexturetransform";
        let way = glam::Vec2::from_angle(number("texturescrollangle", 0.0)?.to_radians());
        let rate = way * number("texturescrollrate", 1.0)?;
        (proxy.name == "texturescroll" && moves_base && rate.is_finite()).then_some(rate)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        leading_number(self.text(key)?.trim_start_matches(['[', ' ']))
    }

    pub fn flag(&self, key: &str) -> bool {
        self.number(key).is_some_and(|value| value.abs() >= 1.0)
    }

    /// A colour is `[1 1 1]`, `{255 255 255}` or one number, and is not linear.
    pub fn colour(&self, key: &str) -> Option<Vec3> {
        let text = self.text(key)?;
        let words = text
            .split(|c: char| c.is_whitespace() || "[]{},;".contains(c))
            .filter(|word| !word.is_empty());
        let colour = match Vec::from_iter(words.map_while(leading_number))[..] {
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

    pub fn alpha(&self) -> Alpha {
        if self.flag("$additive") {
            Alpha::Additive
        } else if self.flag("$alphatest") {
            let reference = self
                .number("$alphatestreference")
                .filter(|&value| value > 0.0);
            Alpha::Cutout(reference.map_or(0.5, |value| value.min(1.0)))
        } else if self.flag("$translucent")
            || self.number("$alpha").is_some_and(|alpha| alpha < 1.0)
            || self.shader == "refract"
        {
            Alpha::Blend
        } else {
            Alpha::Opaque
        }
    }

    /// The shader and the parameters that would change the model's look, and are not followed.
    pub fn ignored(&self) -> impl Iterator<Item = String> {
        const SHADERS: [&str; 7] = [
            "vertexlitgeneric",
            "unlitgeneric",
            "lightmappedgeneric",
            "eyes",
            "eyerefract",
            "teeth",
            "",
        ];
        let is_ignored = |key: &&String| {
            let is_quiet = NO_EFFECT_ALONE.iter().any(|start| key.starts_with(start))
                && !SWITCHES.contains(&key.as_str());
            let is_off = self.text(key).is_none_or(|value| value.parse() == Ok(0.0));
            let is_malformed =
                matches!(key.as_str(), "$color" | "$color2") && self.colour(key).is_none();
            !is_off && !is_quiet && (is_malformed || !FOLLOWED.contains(&key.as_str()))
        };
        let shader = (!SHADERS.contains(&self.shader.as_str()))
            .then(|| format!("the shader {}", crate::text::name(&self.shader)));
        shader.into_iter().chain(
            self.values
                .keys()
                .filter(is_ignored)
                .map(|key| crate::text::name(key)),
        )
    }
}

/// A block's values, one for each key. The first of a repeated key counts, but a key with a
/// condition that holds, such as `srgb?$color2`, overrides any other.
fn settled(block: &Block) -> BTreeMap<String, String> {
    let mut values = BTreeMap::new();
    for (key, value) in &block.values {
        match key.split_once('?') {
            None => _ = values.entry(key.clone()).or_insert_with(|| value.clone()),
            Some((condition, key)) if holds(condition) => {
                _ = values.insert(key.to_owned(), value.clone())
            }
            Some(_) => {}
        }
    }
    values
}

fn holds(condition: &str) -> bool {
    match condition.strip_prefix('!') {
        Some(negated) => !holds(negated.trim_start_matches('!')),
        None => matches!(condition, "srgb" | "ldr" | "srgb_pc") || condition.starts_with("gpu>"),
    }
}

/// As C's `atof`: `1.5f` and `1//note` are numbers.
fn leading_number(text: &str) -> Option<f32> {
    let end = text
        .find(|c: char| !(c.is_ascii_digit() || "+-.eE".contains(c)))
        .unwrap_or(text.len());
    let mut lengths = (1..=end.min(32)).rev();
    lengths
        .find_map(|length| text[..length].parse().ok())
        .filter(|value: &f32| value.is_finite())
}
