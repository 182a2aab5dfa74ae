//! The materials of Fast64, the Blender add-on for Nintendo 64 models, which it keeps in `extras`.

use glam::Vec4;
use serde_json::Value;

/// What the colour combiner multiplies together, which is all that most materials do.
pub struct Look<'a> {
    pub image: Option<&'a str>,
    pub colour: Vec4,
}

pub fn look(extras: &Value) -> Option<Look<'_>> {
    let material = extras.get("f3d_mat")?;
    // The combiner computes (A - B) * C + D. Inputs are stored by number or by name.
    let uses = |number: u64, name: &str| {
        let mut inputs = ["A", "C", "D"]
            .into_iter()
            .map(|input| &material["combiner1"][input]);
        inputs.any(|input| input == number || input == name)
    };
    let colour = |key: &str, is_used: bool| {
        let channel = |index: usize| {
            material[key][index]
                .as_f64()
                .filter(|_| is_used)
                .unwrap_or(1.0) as f32
        };
        Vec4::from_array([0, 1, 2, 3].map(channel))
    };
    // Blender leaves out what is at its default, and the default combiner is textured.
    let is_textured = uses(1, "TEXEL0") || material["combiner1"]["A"].is_null();
    Some(Look {
        image: material["tex0"]["tex"]["name"]
            .as_str()
            .filter(|_| is_textured),
        colour: colour("prim_color", uses(3, "PRIMITIVE"))
            * colour("env_color", uses(5, "ENVIRONMENT")),
    })
}
