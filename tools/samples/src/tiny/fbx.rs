//! An FBX character of two bones, and an OBJ quad.

use crate::fbx::{Record, Value};
use crate::{Files, png};

const TICKS_PER_SECOND: i64 = 46_186_158_000;

fn leaf(name: &'static str, value: impl Into<Value>) -> Record {
    Record::new(name, [value.into()])
}

fn object(kind: &'static str, id: i64, name: &str, class: &str) -> Record {
    Record::new(
        kind,
        [id.into(), Value::Name(kind, name.into()), class.into()],
    )
}

fn properties<const N: usize>(list: [(&str, &str, Vec<Value>); N]) -> Record {
    let property = |(name, kind, values): (&str, &str, Vec<Value>)| {
        Record::new(
            "P",
            [name.into(), kind.into(), "".into(), "A".into()]
                .into_iter()
                .chain(values),
        )
    };
    Record::new("Properties70", []).with(list.map(property))
}

fn vector(name: &str, values: [f64; 3]) -> (&str, &str, Vec<Value>) {
    (name, "Vector3D", values.map(Value::from).into())
}

fn cluster(id: i64, vertices: Vec<i32>, height: f64) -> Record {
    let raised = |by: f64| {
        Value::Reals(
            glam::DMat4::from_translation(glam::DVec3::Z * by)
                .to_cols_array()
                .into(),
        )
    };
    let weights = Value::Reals(vec![1.0; vertices.len()]);
    object("Deformer", id, "", "Cluster").with([
        leaf("Indexes", Value::Ints(vertices)),
        leaf("Weights", weights),
        leaf("Transform", raised(-height)),
        leaf("TransformLink", raised(height)),
    ])
}

/// A line from 0 to `end` in one second.
fn curve(id: i64, end: f64) -> Record {
    const LINEAR: i32 = 4;
    object("AnimationCurve", id, "", "").with([
        leaf("KeyTime", Value::Longs(vec![0, TICKS_PER_SECOND])),
        leaf("KeyValueFloat", Value::Reals(vec![0.0, end])),
        leaf("KeyAttrFlags", Value::Ints(vec![LINEAR])),
        leaf("KeyAttrDataFloat", Value::Reals(vec![0.0; 4])),
        leaf("KeyAttrRefCount", Value::Ints(vec![2])),
    ])
}

/// In centimetres with Z up. A square 20 wide stands from 100 to 150, with its lower edge on the
/// hips and its upper on the head. In the take, the head turns a quarter about Z around a pivot 10
/// along X, and the blend shape `smile` lowers the first corner by 8.
pub fn character() -> Vec<Record> {
    let int = |name, value: i64| (name, "int", vec![value.into()]);
    let settings = properties([
        int("UpAxis", 2),
        int("UpAxisSign", 1),
        int("FrontAxis", 1),
        int("FrontAxisSign", -1),
        int("CoordAxis", 0),
        int("CoordAxisSign", 1),
        ("UnitScaleFactor", "double", vec![1.0.into()]),
    ]);
    let corners = [
        [0.0, 0.0, 100.0],
        [20.0, 0.0, 100.0],
        [20.0, 0.0, 150.0],
        [0.0, 0.0, 150.0],
    ];
    let objects = [
        object("Model", 1, "mixamorig:Hips", "LimbNode")
            .with([properties([vector("Lcl Translation", [0.0, 0.0, 100.0])])]),
        object("Model", 2, "mixamorig:Head", "LimbNode").with([properties([
            vector("Lcl Translation", [0.0, 0.0, 50.0]),
            vector("RotationPivot", [10.0, 0.0, 0.0]),
        ])]),
        object("Model", 3, "body", "Mesh"),
        object("Geometry", 4, "", "Mesh").with([
            leaf("Vertices", Value::Reals(corners.concat())),
            leaf("PolygonVertexIndex", Value::Ints(vec![0, 1, 2, !3])),
            leaf("LayerElementUV", 0).with([
                leaf("MappingInformationType", "ByPolygonVertex"),
                leaf("ReferenceInformationType", "Direct"),
                leaf(
                    "UV",
                    Value::Reals(vec![0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0]),
                ),
            ]),
        ]),
        object("Deformer", 5, "", "Skin"),
        cluster(6, vec![0, 1], 100.0),
        cluster(7, vec![2, 3], 150.0),
        object("Deformer", 8, "", "BlendShape"),
        object("Deformer", 9, "smile", "BlendShapeChannel").with([
            leaf("DeformPercent", 0.0),
            leaf("FullWeights", Value::Reals(vec![100.0])),
        ]),
        object("Geometry", 10, "smile", "Shape").with([
            leaf("Indexes", Value::Ints(vec![0])),
            leaf("Vertices", Value::Reals(vec![0.0, 0.0, -8.0])),
        ]),
        object("Material", 11, "skin", "").with([leaf("ShadingModel", "lambert")]),
        object("Texture", 12, "skin", "").with([leaf("RelativeFilename", "..\\..\\art\\skin.psd")]),
        object("AnimationStack", 13, "mixamo.com", ""),
        object("AnimationLayer", 14, "", ""),
        object("AnimationCurveNode", 15, "R", ""),
        curve(16, 90.0),
        object("AnimationCurveNode", 17, "DeformPercent", ""),
        curve(18, 100.0),
        object("AnimationStack", 19, "Take 001", ""),
    ];
    let links = [
        (1, 0),
        (2, 1),
        (3, 0),
        (4, 3),
        (5, 4),
        (6, 5),
        (7, 5),
        (1, 6),
        (2, 7),
        (8, 4),
        (9, 8),
        (10, 9),
        (11, 3),
        (14, 13),
        (15, 14),
        (17, 14),
    ];
    let links = links.map(|(child, parent): (i64, i64)| {
        Record::new("C", ["OO".into(), child.into(), parent.into()])
    });
    let inputs = [
        (12, 11, "DiffuseColor"),
        (15, 2, "Lcl Rotation"),
        (16, 15, "d|Z"),
        (17, 9, "DeformPercent"),
        (18, 17, "d|DeformPercent"),
    ];
    let inputs = inputs.map(|(child, parent, property): (i64, i64, &str)| {
        Record::new(
            "C",
            ["OP".into(), child.into(), parent.into(), property.into()],
        )
    });
    vec![
        Record::new("FBXHeaderExtension", []).with([leaf("FBXVersion", 7400)]),
        Record::new("GlobalSettings", []).with([settings]),
        Record::new("Objects", []).with(objects),
        Record::new("Connections", []).with(links).with(inputs),
    ]
}

/// The character under a green spot light, 200 up, whose cone is 60 degrees across.
pub fn lit_character() -> Vec<Record> {
    let mut records = character();
    records[2].children.extend([
        object("Model", 30, "lamp", "Light")
            .with([properties([vector("Lcl Translation", [0.0, 0.0, 200.0])])]),
        object("NodeAttribute", 31, "", "Light").with([properties([
            ("LightType", "enum", vec![2.into()]),
            ("CastLight", "bool", vec![1.into()]),
            ("Intensity", "Number", vec![100.0.into()]),
            ("OuterAngle", "Number", vec![60.0.into()]),
            vector("Color", [0.0, 1.0, 0.0]),
        ])]),
    ]);
    let link =
        |(child, parent): (i64, i64)| Record::new("C", ["OO".into(), child.into(), parent.into()]);
    records[3].children.extend([(30, 0), (31, 30)].map(link));
    records
}

/// A model as `a.fbx`, with the character's texture where a download would have it.
pub fn files(fbx: Vec<u8>) -> Files {
    Files::from([
        ("a.fbx".into(), fbx),
        ("textures/skin.png".into(), png(&super::swatch())),
    ])
}

/// `a.obj`, a textured square and a triangle of red glass, with its materials.
pub fn obj() -> Files {
    let model = "mtllib my materials.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n\
        o wall\nusemtl paint\nf 1/1/1 2/2/1 3/3/1 4/4/1\no pane\nusemtl glass\nv 0 0 1\nf 1 2 -1\n";
    let materials = "newmtl paint\nKd 0 0 0\nmap_Kd skin.png\nnewmtl glass\nKd 1 0 0\nd 0.5\n";
    Files::from([
        ("a.obj".into(), model.into()),
        ("my materials.mtl".into(), materials.into()),
        ("skin.png".into(), png(&super::swatch())),
    ])
}
