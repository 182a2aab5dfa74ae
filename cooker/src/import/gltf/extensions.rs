//! Which glTF extensions are followed, and what to do about the rest.

use super::document::Document;
use crate::import::context::Context;
use crate::text;

/// Those that are read, or that change nothing in how a model looks or moves.
const FOLLOWED: [&str; 19] = [
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_texture_dds",
    "EXT_structural_metadata",
];

/// Words in the names of extensions without which the meshes can still be read.
const NOT_ABOUT_GEOMETRY: [&str; 9] = [
    "material",
    "texture",
    "technique",
    "light",
    "audio",
    "physics",
    "interactivity",
    "instancing",
    "VRM",
];

/// The first required extension that would leave the geometry unreadable.
pub fn unreadable(document: &Document) -> Option<&String> {
    (document.extensions_required.iter()).find(|name| {
        !FOLLOWED.contains(&name.as_str())
            && !NOT_ABOUT_GEOMETRY.iter().any(|word| name.contains(word))
    })
}

/// Names in a warning each extension that is used and not followed.
pub fn report(document: &Document, context: &mut Context) {
    /// No real file has more, and the warning must stay readable.
    const MOST_NAMED: usize = 32;
    let names = document
        .extensions_used
        .iter()
        .chain(&document.extensions_required);
    for name in names
        .filter(|name| !FOLLOWED.contains(&name.as_str()))
        .take(MOST_NAMED)
    {
        let feature = match name.as_str() {
            "EXT_mesh_gpu_instancing" => "the copies that EXT_mesh_gpu_instancing makes".into(),
            "VRM" | "VRMC_vrm" => {
                format!("the expressions, spring bones and toon shading of {name}")
            }
            _ => format!("the extension {}", text::name(name)),
        };
        context.leave_out(&feature, true);
    }
}
