//! What a game can control or read of a model besides its clips. Most models have none of it.

#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The morphs whose weights a game sets. Each stands for those of its name in every mesh.
    pub flexes: Vec<String>,
    /// The one of them that opens the mouth.
    pub mouth: Option<usize>,
    pub ik_chains: Vec<IkChain>,
    /// Whether vertex colours are stored as light, and not painted into the textures.
    pub vertex_colours: bool,
}

/// A limb that inverse kinematics can bend.
#[derive(Clone, Debug, PartialEq)]
pub struct IkChain {
    pub name: String,
    /// Such as a thigh, a shin and a foot. Each hangs from the one before, perhaps not directly.
    pub bones: [usize; 3],
    /// Whether an option named it. One that only the file has gives way to a bone budget.
    pub is_required: bool,
}
