//! What `hmd8 inspect` says of a blob.

use std::fmt;

use hmd8::format::chunks::{Chunks, Table, tag};
use hmd8::format::stream::{Record, Section as StreamSection};
use hmd8::format::{Layout, WRAPPER_MAGIC};
use hmd8::{AttachmentId, BoneId, ClipId, IkChainId, LoadError, Model, MorphId, ParameterId};
use serde::Serialize;

use crate::LodReport;
use crate::encode::{Section, Sizes, sections};

const FLAG_NAMES: [&str; 9] = [
    "body masks",
    "mouth",
    "packed normals",
    "i8 normals",
    "hitboxes",
    "frame times",
    "aligned",
    "vertex SoA",
    "HMA1",
];

/// A blob's contents. It serialises as JSON, and displays as tables.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub vertices: usize,
    pub triangles: usize,
    pub bones: usize,
    pub clips: Vec<Clip>,
    pub bytes: Sizes,
    flags: Vec<&'static str>,
    units_per_inch: f64,
    vram_size: (u16, u16),
    skins: usize,
    body_variants: usize,
    stream: Option<Stream>,
    lods: Vec<LodReport>,
    lacks_shared_clips: bool,
    sections: Vec<Section>,
    skeleton: Vec<Bone>,
    ranges: Vec<Range>,
    textures: Vec<Texture>,
    body_groups: Vec<BodyGroup>,
    hitboxes: Vec<Hitbox>,
    attachments: Vec<Attachment>,
    morphs: Vec<String>,
    ik_chains: Vec<String>,
    parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, Serialize)]
struct Parameter {
    name: String,
    range: [f32; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Clip {
    pub name: String,
    pub r#loop: bool,
    seconds: f64,
    /// Palette frames, or source frames of tracks.
    frames: usize,
    events: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Stream {
    quads: usize,
    single_triangles: usize,
    projected_vertices: usize,
    matrix_loads: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Bone {
    name: String,
    parent: Option<u16>,
}

#[derive(Clone, Debug, Serialize)]
struct Range {
    first: usize,
    count: usize,
    bone: u16,
    body_mask: u8,
    mouth: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Texture {
    name: String,
    width: u16,
    height: u16,
    colours: usize,
}

#[derive(Clone, Debug, Serialize)]
struct BodyGroup {
    name: String,
    options: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Hitbox {
    bone: u16,
    group: u8,
    min: [i16; 3],
    max: [i16; 3],
}

#[derive(Clone, Debug, Serialize)]
struct Attachment {
    name: String,
    bone: u16,
}

/// A plain file has no names, so things go by their numbers.
fn name_or_number(name: Option<&str>, index: usize) -> String {
    name.map_or_else(|| index.to_string(), str::to_owned)
}

pub fn explain(blob: &[u8]) -> Result<Explanation, LoadError> {
    let model = Model::from_bytes_with_vertex_cap(blob, usize::MAX)?;
    let file = if blob.starts_with(&WRAPPER_MAGIC) {
        &blob[8..]
    } else {
        blob
    };
    let layout = Layout::of(file)?;
    let stream = stream(file, &layout)?;
    let flags = FLAG_NAMES
        .into_iter()
        .enumerate()
        .filter(|(bit, _)| layout.header.has(1 << bit));

    let skeleton = (0..model.bone_count()).map(BoneId::from).map(|bone| Bone {
        name: name_or_number(model.bone_name(bone), bone.index()),
        parent: model.bone_parent(bone).map(|parent| parent.0),
    });
    let ranges = (0..model.bone_range_count())
        .map(|i| model.bone_range(i))
        .map(|range| Range {
            first: range.first,
            count: range.count,
            bone: range.bone.0,
            body_mask: range.body_mask,
            mouth: range.mouth,
        });
    let textures = model.textures().enumerate().map(|(index, image)| Texture {
        name: name_or_number(model.texture_name(index), index),
        width: image.width,
        height: image.height,
        colours: image.palette.len() / 2,
    });
    let body_groups = model.body_groups().map(|group| BodyGroup {
        name: group.name().to_owned(),
        options: (0..group.option_count())
            .map(|i| name_or_number(group.option_name(i), i))
            .collect(),
    });
    let hitboxes = (0..model.hitbox_count()).map(|index| Hitbox {
        bone: model.hitbox(index).bone.0,
        group: model.hitbox_group(index),
        min: model.hitbox(index).bbmin,
        max: model.hitbox(index).bbmax,
    });
    let attachments = (0..model.attachment_count())
        .map(AttachmentId::from)
        .filter_map(|id| {
            Some(Attachment {
                name: name_or_number(model.attachment_name(id), id.index()),
                bone: model.attachment(id)?.0.0,
            })
        });
    Ok(Explanation {
        vertices: model.vertex_count(),
        triangles: stream
            .as_ref()
            .map_or(model.triangle_count(), |s| 2 * s.quads + s.single_triangles),
        bones: model.bone_count(),
        clips: (0..model.clip_count())
            .filter_map(|index| clip(&model, index.into()))
            .collect(),
        bytes: Sizes::of(blob)?,
        flags: flags.map(|(_, name)| name).collect(),
        units_per_inch: 2f64.powi(model.unit_shift()),
        vram_size: model.vram_size(),
        skins: model.skin_count(),
        body_variants: model.body_variant_count(),
        stream,
        lods: LodReport::all(&model),
        lacks_shared_clips: model.lacks_shared_clips(),
        sections: sections(blob)?,
        skeleton: skeleton.collect(),
        ranges: ranges.collect(),
        textures: textures.collect(),
        body_groups: body_groups.collect(),
        hitboxes: hitboxes.collect(),
        attachments: attachments.collect(),
        morphs: Vec::from_iter(
            (0..=u16::MAX).map_while(|id| Some(model.morph_name(MorphId(id))?.into())),
        ),
        ik_chains: Vec::from_iter(
            (0..=u16::MAX).map_while(|id| Some(model.ik_chain_name(IkChainId(id))?.into())),
        ),
        parameters: Vec::from_iter((0..).map(ParameterId).map_while(|id| {
            Some(Parameter {
                range: model.parameter_range(id)?.map(|end| end.to_num()),
                name: name_or_number(model.parameter_name(id), id.index()),
            })
        })),
    })
}

fn clip(model: &Model, id: ClipId) -> Option<Clip> {
    let clip = model.clip(id)?;
    let event = |event: hmd8::Event| name_or_number(model.event_name(event.id), event.id.index());
    Some(Clip {
        name: name_or_number(model.clip_name(id), id.index()),
        r#loop: clip.loops(),
        seconds: f64::from(clip.duration().0) / 1e6,
        frames: match model.tracks() {
            Some(tracks) => tracks.model.clip_intervals(id.index()) as usize + 1,
            None => model.clip_len(id),
        },
        events: clip.events().map(event).collect(),
    })
}

fn stream(file: &[u8], layout: &Layout) -> Result<Option<Stream>, LoadError> {
    let chunks = Chunks::find(file, layout.triangles(file.len())?.end)?;
    let faces = chunks
        .into_iter()
        .flatten()
        .find(|(tag, _)| *tag == tag::FACES);
    Ok(faces
        .and_then(|(_, payload)| Table::parse(payload))
        .map(|sections| {
            let mut stream = Stream::default();
            for record in sections
                .iter()
                .filter_map(StreamSection::parse)
                .flat_map(|s| s.records())
            {
                match record {
                    Record::Face(face) if face.is_quad() => stream.quads += 1,
                    Record::Face(_) => stream.single_triangles += 1,
                    Record::Project { count, .. } => {
                        stream.projected_vertices += usize::from(count)
                    }
                    Record::Matrix(_) => stream.matrix_loads += 1,
                    Record::Light(_) | Record::Material(_) | Record::End => {}
                }
            }
            stream
        }))
}

/// Writes a heading and a row for each item, unless there are none.
fn rows<T>(
    f: &mut fmt::Formatter,
    heading: &str,
    items: &[T],
    row: impl Fn(&T) -> String,
) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "\n{heading}")?;
    }
    for (index, item) in items.iter().enumerate() {
        // Names come from the file, so they must not reach the terminal as escapes.
        let row = row(item).replace(char::is_control, "\u{FFFD}");
        writeln!(f, "{index:>5}  {}", row.trim_end())?;
    }
    Ok(())
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            vertices,
            triangles,
            bones,
            skins,
            body_variants,
            units_per_inch,
            ..
        } = self;
        let Sizes {
            file,
            resident,
            animation,
            vram,
        } = self.bytes;
        let (width, height) = self.vram_size;
        writeln!(
            f,
            "HMD8      {vertices} vertices, {triangles} triangles, {bones} bones"
        )?;
        writeln!(f, "flags     {}", self.flags.join(", "))?;
        writeln!(f, "unit      {units_per_inch} to the inch")?;
        writeln!(
            f,
            "bytes     {file} in the file, {resident} resident, {animation} of them animation"
        )?;
        writeln!(f, "VRAM      {vram} bytes, in {width}x{height} pixels")?;
        writeln!(
            f,
            "choices   skins: {skins}, body variants: {body_variants}"
        )?;
        if let Some(Stream {
            quads,
            single_triangles,
            projected_vertices,
            matrix_loads,
        }) = &self.stream
        {
            writeln!(
                f,
                "stream    {quads} quads, {single_triangles} triangles, \
                 {projected_vertices} projections, {matrix_loads} matrix loads"
            )?;
        }
        if self.lacks_shared_clips {
            writeln!(
                f,
                "clips     in another blob; it stands still until Model::with_clips_of"
            )?;
        }
        let heading = "Detail vertices triangles  bones   cycles  error, inches";
        rows(f, heading, &self.lods, |lod| {
            format!(
                "{:>8}{:>10}{:>7}{:>9}{:>15.2}",
                lod.vertices, lod.triangles, lod.bones, lod.cycles, lod.error_inches
            )
        })?;
        rows(f, "Sections        offset    bytes", &self.sections, |s| {
            let note = if s.resident { "" } else { "not resident" };
            format!("{:<12}{:>7}{:>9}  {note}", s.name, s.offset, s.bytes)
        })?;
        rows(f, "Bones", &self.skeleton, |bone| {
            let parent = bone.parent.map(|parent| format!("child of {parent}"));
            format!("{:<32} {}", bone.name, parent.unwrap_or_default())
        })?;
        rows(f, "Ranges first  count   bone  mask", &self.ranges, |r| {
            let mouth = if r.mouth { "mouth" } else { "" };
            format!(
                "{:>5}{:>7}{:>7}  {:#04x}  {mouth}",
                r.first, r.count, r.bone, r.body_mask
            )
        })?;
        rows(f, "Clips", &self.clips, |c| {
            let plays = if c.r#loop { "loops" } else { "once " };
            format!(
                "{:<24}{:>8.3} s {:>4} frames  {plays}  {}",
                c.name,
                c.seconds,
                c.frames,
                c.events.join(" ")
            )
        })?;
        rows(f, "Textures", &self.textures, |t| {
            format!(
                "{:<24} {}x{}, {} colours",
                t.name, t.width, t.height, t.colours
            )
        })?;
        rows(f, "Body groups", &self.body_groups, |g| {
            format!("{:<24} {}", g.name, g.options.join(" | "))
        })?;
        rows(f, "Hitboxes", &self.hitboxes, |h| {
            format!(
                "bone {:<4} group {:<3} {:?} to {:?}",
                h.bone, h.group, h.min, h.max
            )
        })?;
        rows(f, "Attachments", &self.attachments, |a| {
            format!("{:<24} on bone {}", a.name, a.bone)
        })?;
        rows(f, "Morphs", &self.morphs, String::clone)?;
        rows(f, "IK chains", &self.ik_chains, String::clone)?;
        rows(f, "Parameters", &self.parameters, |p| {
            format!("{:<24} {} to {}", p.name, p.range[0], p.range[1])
        })
    }
}
