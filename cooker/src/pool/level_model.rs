//! What one level holds of one model.

/// The clips, body options and skins of a model that one level uses.
pub struct LevelModel {
    /// An index into the game's models.
    pub model: usize,
    /// Clip ids, in order.
    pub clips: Vec<usize>,
    /// The options of each body group.
    pub bodies: Vec<Vec<usize>>,
    /// In order.
    pub skins: Vec<usize>,
    /// How many are in view at once, at each level of detail from the finest.
    pub counts: Vec<usize>,
}
