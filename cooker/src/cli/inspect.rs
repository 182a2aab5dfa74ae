//! `hmd8 inspect`.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::{Failure, is_blob, is_pack, json, print, read, warn};
use crate::explain::{explain, explain_pack};
use crate::import::{Details, ImportOptions, Imported, import_to_inspect};
use crate::message::printable;
use crate::scene::{Alpha, Scene};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hmd8 inspect guard.mdl\n  hmd8 inspect guard.hmd8 --json")]
pub struct Args {
    /// A blob, a pack, or a model that could be cooked
    file: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    import: ImportOptions,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if is_blob(&args.file)? {
        let blob = explain(&read(&args.file)?).map_err(|error| Failure::at(&args.file, error))?;
        return print(text(&blob, args.json));
    }
    if is_pack(&args.file)? {
        let pack =
            explain_pack(&read(&args.file)?).map_err(|error| Failure::at(&args.file, error))?;
        return print(text(&pack, args.json));
    }
    // Clips are listed without being decoded.
    let mut options = args.import.clone();
    options.no_clips = options.clips.is_empty();
    let imported = import_to_inspect(&args.file, &options).map_err(Failure::new)?;
    warn(&imported.warnings);
    print(text(&Source::new(&imported), args.json))
}

pub fn text(value: &(impl Serialize + fmt::Display), as_json: bool) -> String {
    let text = if as_json {
        json(value)
    } else {
        value.to_string()
    };
    Vec::from_iter(text.trim_end().lines().map(printable)).join("\n")
}

/// What a source file holds.
#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    #[serde(flatten)]
    details: &'a Details,
    vertices: usize,
    triangles: usize,
    bones: usize,
    triangles_by_lod: Vec<usize>,
    skins: usize,
    hitboxes: usize,
    skeleton: Vec<Bone<'a>>,
    meshes: Vec<Mesh<'a>>,
    materials: Vec<Material<'a>>,
    body_groups: Vec<BodyGroup<'a>>,
    attachments: Vec<&'a str>,
    jaw: Option<&'a str>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Bone<'a> {
    name: &'a str,
    parent: Option<usize>,
}

#[derive(Serialize)]
struct Mesh<'a> {
    name: &'a str,
    triangles: usize,
    /// The one bone that a rigid mesh follows.
    bone: Option<&'a str>,
}

#[derive(Serialize)]
struct Material<'a> {
    name: &'a str,
    size: Option<(u32, u32)>,
    traits: Vec<&'static str>,
}

#[derive(Serialize)]
struct BodyGroup<'a> {
    name: &'a str,
    options: &'a [String],
}

impl<'a> Source<'a> {
    fn new(
        Imported {
            scene,
            details,
            warnings,
            ..
        }: &'a Imported,
    ) -> Self {
        let Scene { meshes, bones, .. } = scene;
        let at_lod = |lod: usize| meshes.iter().filter(move |mesh| mesh.lod == lod);
        let lods = 0..=meshes.iter().map(|mesh| mesh.lod).max().unwrap_or(0);
        let triangles_by_lod: Vec<usize> = lods
            .map(|lod| at_lod(lod).map(|mesh| mesh.triangles.len()).sum())
            .collect();
        let material = |material: &'a crate::scene::Material| {
            let alpha = match material.alpha {
                Alpha::Opaque => None,
                Alpha::Cutout(_) => Some("cut-out"),
                Alpha::Blend => Some("translucent"),
                Alpha::Additive => Some("additive"),
            };
            let traits = [
                alpha,
                material.two_sided.then_some("two-sided"),
                material.unlit.then_some("unlit"),
            ];
            let size = material.image.as_ref().map(|image| image.dimensions());
            Material {
                name: &material.name,
                size,
                traits: traits.into_iter().flatten().collect(),
            }
        };
        Self {
            name: &scene.name,
            details,
            vertices: at_lod(0).map(|mesh| mesh.vertices.len()).sum(),
            triangles: triangles_by_lod[0],
            bones: bones.len(),
            triangles_by_lod,
            skins: scene.skins.len(),
            hitboxes: scene.hitboxes.len(),
            skeleton: bones
                .iter()
                .map(|bone| Bone {
                    name: &bone.name,
                    parent: bone.parent,
                })
                .collect(),
            meshes: at_lod(0)
                .map(|mesh| Mesh {
                    name: &mesh.name,
                    triangles: mesh.triangles.len(),
                    bone: (mesh.joints.len() == 1).then(|| &*bones[mesh.joints[0].bone].name),
                })
                .collect(),
            materials: scene.materials.iter().map(material).collect(),
            body_groups: (scene.body_groups.iter())
                .map(|group| BodyGroup {
                    name: &group.name,
                    options: &group.options,
                })
                .collect(),
            attachments: scene
                .attachments
                .iter()
                .map(|attachment| &*attachment.name)
                .collect(),
            jaw: scene.jaw.map(|jaw| &*bones[jaw.bone].name),
            warnings,
        }
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details {
            format,
            version,
            flags,
            clips,
            facts,
            ..
        } = self.details;
        writeln!(f, "{}: {format}, version {version}", self.name)?;
        let lods: Vec<_> = self.triangles_by_lod.iter().map(usize::to_string).collect();
        let rows = [
            ("flags", flags.join(", ")),
            ("vertices", format!("{} before welding", self.vertices)),
            ("triangles", lods.join(" / ")),
            ("skins", self.skins.to_string()),
            ("hitboxes", self.hitboxes.to_string()),
            ("attachments", self.attachments.join(", ")),
            ("jaw", self.jaw.unwrap_or_default().into()),
        ];
        let facts = facts.iter().map(|fact| (fact.name, fact.value.clone()));
        for (name, value) in rows
            .into_iter()
            .chain(facts)
            .filter(|(_, value)| !value.is_empty())
        {
            writeln!(f, "  {name:<19} {value}")?;
        }

        let bones = self.skeleton.iter().map(|bone| {
            let parent = bone
                .parent
                .map(|parent| format!("on {}", self.skeleton[parent].name));
            (bone.name, parent.unwrap_or_default())
        });
        table(f, "bones", bones)?;
        let meshes = self.meshes.iter().map(|mesh| {
            let binding = if mesh.bone.is_some() {
                "rigid"
            } else {
                "skinned"
            };
            (
                mesh.name,
                format!("{:>6} triangles  {binding}", mesh.triangles),
            )
        });
        table(f, "meshes", meshes)?;
        let materials = self.materials.iter().map(|material| {
            let size = material.size.map_or("no image".into(), |(width, height)| {
                format!("{width}x{height}")
            });
            (
                material.name,
                format!("{size:<10} {}", material.traits.join(", ")),
            )
        });
        table(f, "materials", materials)?;
        table(
            f,
            "body groups",
            self.body_groups
                .iter()
                .map(|group| (group.name, group.options.join(" | "))),
        )?;
        let clips = clips.iter().map(|clip| {
            let looping = clip
                .looping
                .map_or("", |looping| if looping { "loops" } else { "once" });
            let (frames, seconds, notes) = (clip.frames, clip.seconds, clip.notes.join(", "));
            (
                &*clip.name,
                format!("{frames:>5} frames {seconds:>7.2} s  {looping:<5}  {notes}"),
            )
        });
        table(f, "clips", clips)
    }
}

fn table<'a>(
    f: &mut fmt::Formatter,
    title: &str,
    rows: impl Iterator<Item = (&'a str, String)>,
) -> fmt::Result {
    let rows: Vec<_> = rows.collect();
    let Some(width) = rows
        .iter()
        .map(|(name, _)| name.chars().count().min(40))
        .max()
    else {
        return Ok(());
    };
    writeln!(f, "\n{title} ({})", rows.len())?;
    for (index, (name, text)) in rows.iter().enumerate() {
        writeln!(
            f,
            "{}",
            format!("{index:>5}  {name:<width$}  {text}").trim_end()
        )?;
    }
    Ok(())
}
