//! Lists all that a Source model's header points to, for `hmd8 inspect`.

use std::collections::BTreeSet;

use super::library::Library;
use super::mdl::Mdl;
use super::records::{self, header_flag};
use crate::import::details::{Details, Format};
use crate::import::error::Result;
use crate::import::files::stem_of;
use crate::import::input::{At, Record, Table, offset};
use crate::text;

/// Cooking needs none of this, so a damaged table is only said to be so.
pub fn describe(library: &Library, lod_count: usize) -> Details {
    let mdl = library.model();
    let (input, header) = (&mdl.input, &mdl.header);
    let mut details = Details::new(Format::Source, header.version);
    let flag_name = |bit: usize| {
        let name = header_flag::NAMES.get(bit).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("{:#x}", 1_u32 << bit), |&name| name.to_owned())
    };
    details.flags = (0..32)
        .filter(|bit| header.flags >> bit & 1 != 0)
        .map(flag_name)
        .collect();

    let bone = |index: i32| {
        mdl.bones
            .get(index as usize)
            .map_or("no bone", |bone| &bone.name)
    };
    let point = |[x, y, z]: [f32; 3]| format!("({x:.1}, {y:.1}, {z:.1})");
    let span = |[min, max]: [[f32; 3]; 2]| Ok(format!("{} to {}", point(min), point(max)));
    let count = |count: i32| {
        Ok(if count > 0 {
            count.to_string()
        } else {
            String::new()
        })
    };
    let flex_names = names::<i32>(mdl, header.flexes, |record| {
        input.string(record.at, **record)
    });
    let flex = |index: i32| {
        flex_names
            .as_ref()
            .ok()
            .and_then(|names| names.get(index as usize))
            .map_or("no flex", |name| name)
    };
    let nodes = Table {
        count: header.node_count,
        offset: header.node_names,
    };
    let included = library.files[1..]
        .iter()
        .map(|file| stem_of(&file.mdl.input.path));
    let included = included.chain(
        library
            .missing
            .iter()
            .map(|name| format!("{name} (not found)")),
    );
    let parameters = library.files.iter().flat_map(|file| &file.parameters);
    let parameters = parameters.map(|parameter| {
        format!(
            "{} ({} to {})",
            parameter.name, parameter.range[0], parameter.range[1]
        )
    });
    let procedural = mdl
        .bones
        .iter()
        .zip(&mdl.bone_records)
        .filter(|(_, record)| record.procedure != 0);
    let key_values = input.slice(
        offset(0, header.key_values),
        header.key_values_len.max(0) as usize,
        "key values",
    );

    let mut facts: Vec<(&str, Result<String>)> = vec![
        ("name", mdl.name()),
        ("checksum", Ok(format!("{:08x}", header.checksum))),
        ("levels of detail", Ok(lod_count.to_string())),
        ("root level of detail", count(header.root_lod.into())),
        ("surface", input.string(0, header.surface)),
        ("mass", Ok(header.mass.to_string())),
        ("contents", Ok(format!("{:#x}", header.contents))),
        ("eye position", Ok(point(header.eye))),
        ("lighting centre", Ok(point(header.lighting_centre))),
        ("hull", span(header.hull)),
        ("view box", span(header.view_box)),
        ("included models", Ok(join(included))),
        (
            "material folders",
            list::<i32>(mdl, header.material_folders, |record| {
                input.string(0, **record)
            }),
        ),
        ("animations", count(header.animations.count)),
        (
            "animation blocks",
            count(header.blocks.count.saturating_sub(1)),
        ),
        ("animation file", Ok(library.files[0].ani_name.clone())),
        ("pose parameters", Ok(join(BTreeSet::from_iter(parameters)))),
        (
            "transition nodes",
            list::<i32>(mdl, nodes, |record| input.string(0, **record)),
        ),
        (
            "hitbox sets",
            list::<records::HitboxSet>(mdl, header.hitbox_sets, |set| {
                Ok(format!(
                    "{} ({})",
                    input.string(set.at, set.name)?,
                    set.hitboxes.count
                ))
            }),
        ),
        (
            "procedural bones",
            Ok(join(procedural.map(|(bone, _)| bone.name.clone()))),
        ),
        (
            "bone controllers",
            list::<records::Controller>(mdl, header.controllers, |controller| {
                const KINDS: [&str; 6] = [
                    "along X", "along Y", "along Z", "about X", "about Y", "about Z",
                ];
                let kind = KINDS
                    .get(controller.kind.trailing_zeros() as usize)
                    .unwrap_or(&"in an unknown way");
                let [start, end] = controller.range;
                Ok(format!(
                    "{} moves {} {kind} ({start} to {end})",
                    controller.channel,
                    bone(controller.bone)
                ))
            }),
        ),
        (
            "IK chains",
            list::<records::IkChain>(mdl, header.ik_chains, |chain| {
                let links = input.table::<records::IkLink>(chain.at, chain.links, "IK links")?;
                let bones = Vec::from_iter(links.iter().take(8).map(|link| bone(link.bone)));
                Ok(format!(
                    "{} ({})",
                    input.string(chain.at, chain.name)?,
                    bones.join(" > ")
                ))
            }),
        ),
        ("IK autoplay locks", count(header.ik_locks.count)),
        (
            "mouths",
            list::<records::Mouth>(mdl, header.mouths, |mouth| {
                Ok(format!("{} on {}", flex(mouth.flex), bone(mouth.bone)))
            }),
        ),
        (
            "flex controllers",
            list::<records::FlexController>(mdl, header.flex_controllers, |controller| {
                let [min, max] = controller.range;
                Ok(format!(
                    "{} ({min} to {max})",
                    input.string(controller.at, controller.name)?
                ))
            }),
        ),
        ("flex rules", count(header.flex_rules.count)),
        ("flex sliders", count(header.flex_sliders.count)),
        (
            "key values",
            key_values.map(|bytes| {
                Vec::from_iter(
                    text::decode(&bytes[..bytes.len().min(4096)])
                        .replace('\0', "")
                        .split_whitespace(),
                )
                .join(" ")
            }),
        ),
    ];
    facts.push(("flexes", flex_names.map(join)));
    let second = (header.second_header != 0).then(|| {
        input.read::<records::SecondHeader>(offset(0, header.second_header), "the second header")
    });
    if let Some(Ok(second)) = second {
        facts.extend([
            (
                "source bone transforms",
                count(second.bone_transforms.count),
            ),
            ("lighting attachment", count(second.lighting_attachment)),
            (
                "eye deflection",
                Ok(if second.eye_deflection == 0.0 {
                    String::new()
                } else {
                    second.eye_deflection.to_string()
                }),
            ),
            ("bone flex drivers", count(second.flex_drivers.count)),
        ]);
    }
    for (name, value) in facts {
        details.note(name, value.unwrap_or_else(|_| "damaged".into()));
    }
    details
}

fn join(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn names<T: Record>(
    mdl: &Mdl,
    table: Table,
    name: impl Fn(&At<T>) -> Result<String>,
) -> Result<Vec<String>> {
    /// The engine's own limit on flexes, and far above any other table's.
    const MOST_LISTED: i32 = 1024;
    let table = Table {
        count: table.count.min(MOST_LISTED),
        ..table
    };
    mdl.input
        .table::<T>(0, table, "a table")?
        .iter()
        .map(name)
        .collect()
}

fn list<T: Record>(
    mdl: &Mdl,
    table: Table,
    name: impl Fn(&At<T>) -> Result<String>,
) -> Result<String> {
    names(mdl, table, name).map(join)
}
