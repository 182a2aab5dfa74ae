//! The extension chunks.

use hmd8::format::chunks::{
    AttachmentRecord, BodiesHead, BodyOption, ChunkHead, ExtensionHead, Info, MAGIC, MorphOffset,
    NAME_LISTS, NO_PARENT, NameList, RangeInfo, Tag, VERSION, tag,
};
use hmd8::format::stream::{Record, SectionHead, pack_normal};
use zerocopy::{Immutable, IntoBytes};

use super::bounds::Bounds;
use super::clips::{self, EventNames};
use super::{EncodeError, Put, extras, lods, narrow, sharing, textures};
use crate::cooked::{Bodies, Cooked};
use crate::stream::{Section, Stream};

pub type Chunk = (Tag, Vec<u8>);

pub fn all(cooked: &Cooked, stream: &Stream, bounds: &Bounds) -> Result<Vec<Chunk>, EncodeError> {
    let stored: Vec<u16> = stream
        .ranges
        .iter()
        .flat_map(|r| r.vertices.clone())
        .collect();
    let mut events = EventNames::default();
    let clips = cooked
        .clips
        .iter()
        .map(|clip| clips::extras(clip, &mut events));
    let clips = clips.collect::<Result<Vec<_>, _>>()?;
    let info = Info {
        centre: bounds.centre,
        radius: bounds.radius,
        unit_shift: cooked.unit_shift,
        flags: if bounds.scaled_bones {
            Info::SCALED_BONES
        } else {
            0
        },
        hitbox_reach: bounds.hitbox_reach,
    };
    let ranges = stream
        .ranges
        .iter()
        .zip(&bounds.reaches)
        .map(|(range, &reach)| RangeInfo {
            reach,
            part: range.part,
            spare: 0,
        });
    let attachments = cooked
        .attachments
        .iter()
        .map(|attachment| AttachmentRecord {
            to_bone: attachment.to_bone,
            bone: attachment.bone,
        });
    let normal = |&vertex: &u16| pack_normal(cooked.shading.vertex_normals[vertex as usize]);

    let mut chunks = extras::chunks(cooked, &stored);
    chunks.extend([
        (tag::INFO, array([info])),
        (tag::RANGES, array(ranges)),
        (
            tag::PARENTS,
            array(cooked.bones.iter().map(|b| b.parent.unwrap_or(NO_PARENT))),
        ),
        (tag::FACES, table(stream.sections.iter().map(section))),
        (tag::NORMALS, array(stored.iter().map(normal))),
        (tag::SHEET, textures::layout(&cooked.sheet)?),
        (tag::BODIES, bodies(&cooked.bodies)?),
        (tag::CLIPS, table(clips)),
        (tag::MORPHS, morphs(cooked, &stored)),
        (tag::ATTACHMENTS, array(attachments)),
        (
            tag::HIT_GROUPS,
            array(cooked.hitboxes.iter().map(|hitbox| hitbox.group)),
        ),
        (tag::LODS, lods::chunk(cooked)?),
        (tag::SHARING, sharing::chunk(cooked, 0)?),
        (tag::NAMES, names(cooked, events)),
        (tag::PIXELS, textures::pixels(&cooked.sheet)),
    ]);
    Ok(chunks)
}

/// Empty chunks are left out.
pub fn extension(chunks: impl IntoIterator<Item = Chunk>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (tag, payload) in chunks
        .into_iter()
        .filter(|(_, payload)| !payload.is_empty())
    {
        bytes.put(&ChunkHead {
            tag,
            bytes: payload.len() as u32,
        });
        bytes.extend(payload);
        bytes.pad(4);
    }
    let head = ExtensionHead {
        magic: MAGIC,
        version: VERSION,
        bytes: bytes.len() as u32,
    };
    [head.as_bytes(), &bytes].concat()
}

pub fn array<T: IntoBytes + Immutable>(records: impl IntoIterator<Item = T>) -> Vec<u8> {
    records.into_iter().collect::<Vec<T>>().as_bytes().to_vec()
}

/// Empty if there are no items.
pub fn table(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let (mut ends, mut data) = (Vec::new(), Vec::new());
    for item in items {
        data.extend(item);
        ends.push(data.len() as u32);
    }
    if ends.is_empty() {
        return Vec::new();
    }
    [(ends.len() as u32).as_bytes(), ends.as_bytes(), &data].concat()
}

pub fn section(section: &Section) -> Vec<u8> {
    let triangles = section.records.iter().map(|record| match record {
        Record::Face(face) => 1 + u32::from(face.is_quad()),
        _ => 0,
    });
    let head = SectionHead {
        triangles: triangles.sum(),
        part: section.part,
        spare: [0; 3],
    };
    let mut words = Vec::new();
    section
        .records
        .iter()
        .for_each(|record| record.write(&mut words));
    [head.as_bytes(), words.as_bytes()].concat()
}

fn bodies(bodies: &Bodies) -> Result<Vec<u8>, EncodeError> {
    let mut options = Vec::new();
    for (index, group) in bodies.groups.iter().enumerate() {
        let index = narrow(index, "body groups")?;
        options.extend(group.options.iter().map(|&(_, parts)| BodyOption {
            parts,
            group: index,
            spare: 0,
        }));
    }
    let head = BodiesHead {
        variants: narrow(bodies.variants.len(), "body variants")?,
        options: narrow(options.len(), "body options")?,
    };
    Ok([
        head.as_bytes(),
        bodies.variants.as_bytes(),
        options.as_bytes(),
    ]
    .concat())
}

pub fn morphs(cooked: &Cooked, stored: &[u16]) -> Vec<u8> {
    let mut index_of = vec![0; stored.len()];
    for (index, &vertex) in stored.iter().enumerate() {
        index_of[vertex as usize] = index as u16;
    }
    table(cooked.morphs.iter().map(|morph| {
        let mut offsets =
            Vec::from_iter(morph.offsets.iter().map(|&(vertex, offset)| MorphOffset {
                vertex: index_of[vertex as usize],
                offset,
            }));
        // The runtime looks a range up each time that the offsets leave one.
        offsets.sort_by_key(|moved| moved.vertex);
        array(offsets)
    }))
}

fn names(cooked: &Cooked, events: EventNames) -> Vec<u8> {
    let mut lists: [Vec<u8>; NAME_LISTS] = Default::default();
    let mut add = |list: NameList, name: &str| {
        lists[list as usize].extend(name.bytes().filter(|&byte| byte != 0).chain([0]));
    };
    cooked
        .clips
        .iter()
        .for_each(|clip| add(NameList::Clips, &clip.name));
    cooked
        .bones
        .iter()
        .for_each(|bone| add(NameList::Bones, &bone.name));
    cooked
        .attachments
        .iter()
        .for_each(|point| add(NameList::Attachments, &point.name));
    events
        .names
        .iter()
        .for_each(|name| add(NameList::Events, name));
    events
        .options
        .iter()
        .for_each(|options| add(NameList::EventOptions, options));
    for group in &cooked.bodies.groups {
        add(NameList::BodyGroups, &group.name);
        group
            .options
            .iter()
            .for_each(|(name, _)| add(NameList::BodyOptions, name));
    }
    cooked
        .sheet
        .textures
        .iter()
        .for_each(|texture| add(NameList::Textures, &texture.name));
    let extras = &cooked.extras;
    (extras.morph_names.iter()).for_each(|name| add(NameList::Morphs, name));
    (extras.ik_chains.iter()).for_each(|chain| add(NameList::IkChains, &chain.name));
    (extras.parameters.iter()).for_each(|(name, _)| add(NameList::Parameters, name));
    let last = lists.iter().rposition(|list| !list.is_empty());
    let count = last.unwrap_or(0).max(NameList::Textures as usize) + 1;
    table(lists.into_iter().take(count))
}
