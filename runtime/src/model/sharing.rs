//! Playing the clips of another blob.

use super::Model;
use crate::format::LoadError;

impl<'a> Model<'a> {
    /// Whether this model's clips are in another blob, and it stands still until it is given them
    /// by [`with_clips_of`](Self::with_clips_of). A pool joins its own models.
    pub fn lacks_shared_clips(&self) -> bool {
        self.clips.sharing.is_stand_in()
    }

    /// This model, playing the clips that `owner` holds. It keeps its own bone lengths, and the
    /// clips have the same ids in both. Cook the two together with `--share-clips`.
    ///
    /// ```
    /// # use hmd8::Model;
    /// # let fox = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/shared-fox.hmd8"));
    /// # let cub = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/shared-cub.hmd8"));
    /// let fox = Model::from_bytes(fox)?;
    /// let cub = Model::from_bytes(cub)?.with_clips_of(&fox)?;
    /// assert_eq!(cub.find_clip("walk"), fox.find_clip("walk"));
    /// # Ok::<(), hmd8::LoadError>(())
    /// ```
    ///
    /// # Errors
    /// [`LoadError::ClipsNotShared`] unless `owner` has the very clips that this was cooked for.
    #[doc(alias("shared_animation", "includemodel", "retarget"))]
    pub fn with_clips_of(mut self, owner: &Model<'a>) -> Result<Self, LoadError> {
        let taken = self.clips.take_tracks_of(&owner.clips);
        taken.map(|()| self).ok_or(LoadError::ClipsNotShared)
    }
}
