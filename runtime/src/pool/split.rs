//! A pool in two halves, so that models stay usable while the next level loads.

use super::levels::Levels;
use super::{Level, Pool, PoolError, view};
use crate::format::VramRect;
use crate::ids::ModelId;
use crate::model::Model;

/// The levels that were resident when a pool was [split](Pool::split).
#[derive(Clone, Copy)]
pub struct Resident<'p> {
    memory: &'p [u8],
    levels: Levels,
}

/// The half of a [split](Pool::split) pool that takes in a pack.
pub struct Incoming<'p, 'a> {
    /// Only those of its methods that move no block may be called.
    pool: &'p mut Pool<'a>,
}

impl<'a> Pool<'a> {
    /// Splits the pool into its resident levels and its free space. A pack can then be loaded into
    /// the one while models are borrowed from the other.
    ///
    /// A load that is under way carries on across splits. Once it gives its level, drop both halves
    /// and [`release`](Self::release) the old level.
    ///
    /// ```
    /// # use hmd8::{Aligned, ModelId, Pool};
    /// # macro_rules! pack { ($name:literal) => {
    /// #     include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/", $name)) } }
    /// # let (meadow_pack, den_pack) = (pack!("meadow.pack"), pack!("den.pack"));
    /// # fn send_to_vram(_: hmd8::VramRect, _: &[u8]) {}
    /// # let mut buffer = Aligned([0; 57_344]);
    /// # let mut pool = Pool::new(&mut buffer.0)?;
    /// let meadow = pool.load(meadow_pack, send_to_vram)?;
    /// let (resident, mut incoming) = pool.split();
    /// let fox = resident.model(meadow, ModelId(0))?;
    /// let den = loop {
    ///     assert!(fox.find_clip("walk").is_some());
    ///     let bytes = incoming.wanted().map_or(&[][..], |offset| &den_pack[offset..]);
    ///     if let Some(den) = incoming.step(bytes, send_to_vram)? {
    ///         break den;
    ///     }
    /// };
    /// pool.release(meadow);
    /// assert_eq!(pool.level_name(den), Some("den"));
    /// # Ok::<(), hmd8::PoolError>(())
    /// ```
    pub fn split(&mut self) -> (Resident<'_>, Incoming<'_, 'a>) {
        self.collect_garbage();
        let loading = self.loader.as_ref().and_then(|loader| loader.root);
        // SAFETY: both halves borrow the pool, and `Incoming` never compacts it.
        let memory = unsafe { self.arena.freeze(loading) };
        let levels = self.levels;
        (Resident { memory, levels }, Incoming { pool: self })
    }
}

impl<'p> Resident<'p> {
    /// As [`Pool::model`], but the model lasts for as long as the split.
    ///
    /// # Errors
    /// If the level does not hold the model. A level that was not resident at the split counts as
    /// released.
    #[inline]
    pub fn model(&self, level: Level, id: ModelId) -> Result<Model<'p>, PoolError> {
        let root = self.levels.root(level).ok_or(PoolError::Released)?;
        // SAFETY: as in `Pool::model`. All of a resident level's pieces lie in the frozen part.
        unsafe { view::assemble(self.memory, root, id) }
    }
}

impl Incoming<'_, '_> {
    /// The offset in the pack of the next byte that is needed. It is 0 if no load is under way, and
    /// jumps over whatever the pool holds already, except in a version 1 pack.
    ///
    /// `None` means that all bytes have come, and only checks are left.
    pub fn wanted(&self) -> Option<usize> {
        (self.pool.loader.as_ref()).map_or(Some(0), |loader| loader.offset())
    }

    /// Does a small part of the load, and returns the level once it is whole.
    ///
    /// `bytes` are the pack's from [`wanted`](Self::wanted) on, as many as are at hand. A call takes
    /// some of them, or checks a part of a model, so call it for as long as the frame has time.
    /// Bytes that are aligned to 4 are quickest. `upload` is as for [`Pool::feed`].
    ///
    /// # Errors
    /// If the pack is damaged or does not fit. The load is then cancelled.
    pub fn step(
        &mut self,
        mut bytes: &[u8],
        mut upload: impl FnMut(VramRect, &[u8]),
    ) -> Result<Option<Level>, PoolError> {
        let level = self.pool.step(&mut bytes, &mut upload)?;
        if let Some(loader) = &mut self.pool.loader {
            loader.skip_resident(&mut self.pool.arena, &self.pool.levels);
        }
        Ok(level)
    }

    /// Drops a pack that is partly loaded, if there is one. The resident levels and their textures
    /// are as they were before it.
    pub fn cancel(&mut self) {
        self.pool.abandon_load();
    }
}

impl core::fmt::Debug for Resident<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Resident").finish_non_exhaustive()
    }
}

impl core::fmt::Debug for Incoming<'_, '_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Incoming");
        fields
            .field("wanted", &self.wanted())
            .finish_non_exhaustive()
    }
}
