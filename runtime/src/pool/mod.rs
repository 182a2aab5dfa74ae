//! A whole game's models in one buffer, a level at a time.

mod admit;
mod arena;
mod check;
mod error;
mod levels;
mod loader;
mod ready;
mod split;
mod view;

pub use error::PoolError;
pub use levels::Level;
pub use split::{Incoming, Resident};

use crate::format::VramRect;
use crate::format::pack::Directory;
use crate::ids::ModelId;
use crate::model::Model;
use arena::Arena;
use levels::Levels;
use loader::Loader;
use ready::ReadyModels;

/// Holds the models of the levels that a game has loaded, in a buffer that the game supplies.
///
/// Load the next level's pack from `hmd8 pool`, then release the last level. What the two have in
/// common is held once, and releasing compacts, so the pool never fragments.
///
/// ```
/// use hmd8::{Aligned, Instance, Pool, Textures};
/// # macro_rules! pack { ($name:literal) => {
/// #     include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/", $name)) } }
/// # let (meadow_pack, den_pack) = (pack!("meadow.pack"), pack!("den.pack"));
/// # fn send_to_vram(_: hmd8::VramRect, _: &[u8]) {}
///
/// let mut buffer = Aligned([0; 57_344]);
/// let mut pool = Pool::new(&mut buffer.0)?;
/// let meadow = pool.load(meadow_pack, send_to_vram)?;
/// let fox = pool.find_model(meadow, "fox").unwrap();
/// let instance = Instance::new(Textures::POOLED);
///
/// let mut sectors = den_pack.chunks(2048);
/// let den = loop {
///     // The meadow can still be drawn between two sectors.
///     assert!(pool.model(meadow, fox)?.find_clip("walk").is_some());
///     if let Some(den) = pool.feed(sectors.next().unwrap(), send_to_vram)? {
///         break den;
///     }
/// };
/// pool.release(meadow);
/// assert!(pool.model(den, fox).is_ok() && pool.model(meadow, fox).is_err());
/// # Ok::<(), hmd8::PoolError>(())
/// ```
///
/// A model borrows the pool, so none can outlive a release:
///
/// ```compile_fail,E0502
/// # fn f(pool: &mut hmd8::Pool, level: hmd8::Level) -> Result<usize, hmd8::PoolError> {
/// let model = pool.model(level, hmd8::ModelId(0))?;
/// pool.release(level);
/// Ok(model.vertex_count())
/// # }
/// ```
pub struct Pool<'a> {
    arena: Arena<'a>,
    levels: Levels,
    loader: Option<Loader>,
    /// There are none from the first step of a load, or from a compaction, until they are made again.
    ready: ReadyModels,
    peak: usize,
    /// Whether a level was released during a load that has not finished. Some blocks may then be
    /// kept for that load alone.
    may_have_garbage: bool,
}

// The manual promises this much, so that games can keep one on the stack.
const _: () = assert!(size_of::<Pool>() < 1024);

impl<'a> Pool<'a> {
    /// How many levels can be resident at once.
    pub const MAX_LEVELS: usize = levels::MAX_LEVELS;

    /// An empty pool over `buffer`, which should be as long as the manifest's budget.
    ///
    /// # Errors
    /// If its address is not a multiple of 4.
    pub fn new(buffer: &'a mut [u8]) -> Result<Self, PoolError> {
        if buffer.as_ptr().addr() % 4 != 0 {
            return Err(PoolError::Misaligned);
        }
        Ok(Self {
            arena: Arena::new(buffer),
            levels: Levels::NONE,
            loader: None,
            ready: ReadyModels::NONE,
            peak: 0,
            may_have_garbage: false,
        })
    }

    /// Loads a whole pack beside the resident levels. See [`feed`](Self::feed).
    ///
    /// # Errors
    /// As `feed`, and if the pack is cut short or another is partly loaded.
    pub fn load(
        &mut self,
        pack: &[u8],
        upload: impl FnMut(VramRect, &[u8]),
    ) -> Result<Level, PoolError> {
        if self.loader.is_some() {
            return Err(PoolError::Busy);
        }
        let level = self.feed(pack, upload)?;
        self.cancel();
        level.ok_or(PoolError::Truncated)
    }

    /// Takes the next bytes of a pack, of any length and at any address, and returns the level
    /// once it is whole. Bytes past the pack's end, such as a sector's padding, are ignored, and the
    /// next call starts another pack.
    ///
    /// `upload` is called with each strip of VRAM to fill, and at most 512 bytes of little-endian
    /// pixels. It is never given a place that a resident level uses.
    ///
    /// To keep models during a load, or to skip what is resident already, use
    /// [`split`](Self::split).
    ///
    /// # Errors
    /// If the pack is damaged or does not fit. All of it is then dropped, and the resident levels
    /// and their textures are as they were.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        mut upload: impl FnMut(VramRect, &[u8]),
    ) -> Result<Option<Level>, PoolError> {
        self.collect_garbage();
        loop {
            let loader = self.loader.get_or_insert_with(Loader::new);
            if bytes.is_empty() && loader.offset().is_some() {
                return Ok(None);
            }
            match self.step(&mut bytes, &mut upload) {
                Ok(None) => {}
                ended => {
                    self.settle();
                    return ended;
                }
            }
        }
    }

    /// Does a bounded part of a load, and moves `bytes` past what it took. It moves no block.
    fn step(
        &mut self,
        bytes: &mut &[u8],
        upload: loader::Upload,
    ) -> Result<Option<Level>, PoolError> {
        self.ready = ReadyModels::NONE;
        let loader = self.loader.get_or_insert_with(Loader::new);
        let stepped = loader.step(&mut self.arena, &self.levels, bytes, upload);
        let level = stepped.and_then(|root| root.map(|root| self.levels.add(root)).transpose());
        match level {
            Ok(None) => {}
            Ok(Some(_)) => {
                (self.loader, self.may_have_garbage) = (None, false);
                self.peak = self.peak.max(self.used());
            }
            Err(_) => self.abandon_load(),
        }
        level
    }

    /// Drops a pack that is partly loaded. It moves no block.
    fn abandon_load(&mut self) {
        if let Some(root) = self.loader.take().and_then(|loader| loader.root) {
            self.arena.truncate(root);
        }
    }

    fn collect_garbage(&mut self) {
        if self.may_have_garbage && self.loader.is_none() {
            self.compact();
        }
    }

    /// Tidies up, unless a load is under way.
    #[inline(never)]
    fn settle(&mut self) {
        self.collect_garbage();
        if self.loader.is_none() && self.ready.is_empty() {
            // SAFETY: a level is only added once all its listings are checked.
            self.ready = unsafe { ReadyModels::make(&mut self.arena, &self.levels) };
        }
    }

    /// Drops a pack that is partly loaded, if there is one.
    pub fn cancel(&mut self) {
        self.abandon_load();
        self.settle();
    }

    /// Frees what only `level` needs, and compacts the rest. Releasing it again does nothing.
    pub fn release(&mut self, level: Level) {
        self.levels.remove(level);
        self.compact();
        self.settle();
    }

    /// Releases every level, and drops a pack that is partly loaded.
    pub fn clear(&mut self) {
        self.loader = None;
        self.levels.clear();
        self.compact();
    }

    fn compact(&mut self) {
        (self.ready, self.may_have_garbage) = (ReadyModels::NONE, self.loader.is_some());
        let loading = self.loader.as_mut().and_then(|loader| loader.root.as_mut());
        self.levels.compact(&mut self.arena, loading);
    }

    fn directory(&self, level: Level) -> Option<Directory<'_>> {
        self.arena.directory(self.levels.root(level)?)
    }

    /// One of a level's models, with that level's clips, bodies and skins. Draw it with
    /// [`Textures::POOLED`](crate::Textures::POOLED).
    ///
    /// It takes five times as long during a load, or if the buffer lacks 400 spare bytes for each model.
    ///
    /// # Errors
    /// If the level has been released, or does not hold the model.
    #[inline]
    pub fn model(&self, level: Level, id: ModelId) -> Result<Model<'_>, PoolError> {
        // SAFETY: whatever changes the arena first forgets them.
        match unsafe { self.ready.find(&self.arena, level, id) } {
            Some(model) => ready::copy(model),
            None => self.assemble(level, id),
        }
    }

    #[inline(never)]
    fn assemble(&self, level: Level, id: ModelId) -> Result<Model<'_>, PoolError> {
        let root = self.levels.root(level).ok_or(PoolError::Released)?;
        // SAFETY: a level is only added once all its listings are checked, and the pieces of a
        // resident level are moved but never changed.
        unsafe { view::assemble(self.arena.bytes(), root, id) }
    }

    /// A level's models, with their names in the manifest. A released level has none.
    pub fn models(&self, level: Level) -> impl Iterator<Item = (ModelId, &str)> {
        let listings = self.directory(level).into_iter().flat_map(|d| d.listings());
        listings.map(|listing| (ModelId(listing.id), text(listing.name)))
    }

    /// The model of a level that has this name in the manifest.
    pub fn find_model(&self, level: Level, name: &str) -> Option<ModelId> {
        let mut listings = self.directory(level)?.listings();
        let found = listings.find(|listing| listing.name == name.as_bytes())?;
        Some(ModelId(found.id))
    }

    /// A level's name in the manifest, or `None` if it has been released.
    pub fn level_name(&self, level: Level) -> Option<&str> {
        Some(text(self.directory(level)?.name))
    }

    /// The bytes in use. With one level resident, or two, it is the figure in the cooker's report.
    pub fn used(&self) -> usize {
        self.arena.bytes().len()
    }

    /// The most bytes that resident levels have used at once.
    pub fn peak(&self) -> usize {
        self.peak
    }

    /// The buffer's length.
    pub fn capacity(&self) -> usize {
        self.arena.capacity()
    }
}

fn text(name: &[u8]) -> &str {
    core::str::from_utf8(name).unwrap_or("")
}

impl core::fmt::Debug for Pool<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Pool")
            .field("used", &self.used())
            .field("capacity", &self.capacity())
            .finish_non_exhaustive()
    }
}
