//! Reads files from the disc while the game runs.
//!
//! An interrupt handler puts sectors in a buffer, at 150 a second. The game takes what has come:
//!
//! ```ignore
//! let mut cd = Cd::new(take_static!([Sector; 16] = [Sector::EMPTY; 16]));
//! cd.open("music/theme.seq");
//! // Each frame:
//! while let Some(bytes @ [_, ..]) = cd.fill_buf()? {
//!     let count = bytes.len();
//!     use_them(bytes);
//!     cd.consume(count);
//! }
//! ```

mod controller;
mod drive;
mod iso9660;
mod short_name;

use core::fmt;
use core::mem::MaybeUninit;

use crate::hardware::is_in_main_ram;
use crate::interrupts::{self, Source};
use drive::Drive;
use iso9660::Extent;
use short_name::ShortName;

/// The bytes of data in a sector.
pub const SECTOR_BYTES: usize = 2048;
/// ISO 9660 allows no deeper path.
const MAX_DEPTH: usize = 8;

/// Room for one sector.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Sector([u32; SECTOR_BYTES / 4]);

impl Sector {
    /// Zeros, for declaring a buffer.
    pub const EMPTY: Self = Self([0; SECTOR_BYTES / 4]);
}

/// Why a read failed. The driver has already retried where that could help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CdError {
    /// The lid is open. Emulators also report this when they have no disc.
    LidOpen,
    /// The drive has refused to read for ten seconds, as it does with no disc.
    NotReady,
    /// The drive does not answer commands.
    NoResponse,
    /// The sector of this number cannot be read.
    BadSector(u32),
    /// The disc has no ISO 9660 file system.
    NoFileSystem,
    /// The disc has no file at that path, or none was opened.
    NotFound,
    /// The file has this many bytes, which is more than the buffer.
    TooLarge(usize),
}

impl fmt::Display for CdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LidOpen => f.write_str("the lid is open, or there is no disc"),
            Self::NotReady => f.write_str("the drive finds no disc that it can read"),
            Self::NoResponse => f.write_str("the drive does not respond"),
            Self::BadSector(sector) => write!(f, "sector {sector} of the disc cannot be read"),
            Self::NoFileSystem => f.write_str("the disc has no file system"),
            Self::NotFound => f.write_str("the file is not on the disc"),
            Self::TooLarge(bytes) => write!(f, "the file's {bytes} bytes do not fit the buffer"),
        }
    }
}

impl core::error::Error for CdError {}

static mut DRIVE: MaybeUninit<Drive> = MaybeUninit::uninit();

/// How far the search for a file has come.
#[derive(Clone, Copy)]
enum Search {
    Volume,
    /// In what is left of the directory that should list this part of the path.
    Directory(Extent, usize),
    Found(Extent),
}

/// The drive, with one open file at a time. Only [`read_file`](Self::read_file) and
/// [`stop`](Self::stop) wait for it.
pub struct Cd {
    path: [Option<ShortName>; MAX_DEPTH + 1],
    search: Search,
    position: usize,
    /// The root directory, which is remembered until there is an error.
    root: Option<Extent>,
}

impl Cd {
    /// Takes the drive, and sets its interrupt handler.
    ///
    /// The drive pauses whenever `buffer` is full, and then has to seek. It reads five sectors in a
    /// frame at 30 fps, so 16 are enough for a game that empties it every frame.
    ///
    /// # Panics
    /// If the drive has been taken before, or `buffer` is empty or not in main RAM.
    pub fn new(buffer: &'static mut [Sector]) -> Self {
        let cd = Self::polled(buffer);
        // SAFETY: it touches only the drive, which all other code reaches through `with_drive`.
        unsafe { interrupts::set_handler(Source::Cd, Some(|| with_drive(Drive::handle_response))) };
        cd
    }

    /// Takes the drive without using interrupts. Call [`fill_buf`](Self::fill_buf) at least every
    /// 6 ms, or sectors are missed and have to be read again.
    ///
    /// # Panics
    /// As [`new`](Self::new).
    pub fn polled(buffer: &'static mut [Sector]) -> Self {
        let _only_once = crate::take_static!(() = ());
        assert!(
            !buffer.is_empty() && is_in_main_ram(buffer),
            "the drive needs a buffer in main RAM"
        );
        // SAFETY: nothing uses it before there is a `Cd`.
        unsafe { (&raw mut DRIVE).write(MaybeUninit::new(Drive::new(buffer))) };
        Self {
            path: [None; MAX_DEPTH + 1],
            search: Search::Volume,
            position: 0,
            root: None,
        }
    }

    /// Starts looking for a file, in place of the open one. [`fill_buf`](Self::fill_buf) carries
    /// the search on, and reports if there is no such file.
    ///
    /// Give the path as it was given to `hmd8 disc`, such as `packs/den.pack`. It is shortened to
    /// 8.3 names in the same way. Folders are separated by `/` or `\`.
    pub fn open(&mut self, path: &str) {
        let names = path.as_bytes().split(|byte| b"/\\".contains(byte));
        let mut names = names.filter(|name| !name.is_empty()).map(ShortName::of);
        self.path.fill_with(|| names.next());
        self.position = 0;
        self.restart_search();
    }

    /// Closes the file, so that the drive stops reading ahead.
    pub fn close(&mut self) {
        self.open("");
        with_drive(|drive| drive.request(0..0));
    }

    /// Closes the file, and waits until the drive has paused. Call it before other code takes the
    /// drive over.
    pub fn stop(&mut self) {
        self.close();
        while with_drive(|drive| drive.poll().is_ok() && !drive.is_idle()) {}
    }

    /// The open file's length, once it has been found.
    pub fn file_len(&self) -> Option<usize> {
        match self.search {
            Search::Found(file) => Some(file.bytes as usize),
            _ => None,
        }
    }

    /// How many sectors the drive has read in all, whether or not they were wanted.
    #[doc(hidden)]
    pub fn sectors_read(&self) -> u32 {
        with_drive(|drive| drive.sectors_read)
    }

    /// The offset in the file of the next byte to be read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Moves to an offset in the file. The drive seeks only where that is quicker than reading on.
    pub fn seek(&mut self, position: usize) {
        self.position = position;
    }

    /// Moves past bytes that [`fill_buf`](Self::fill_buf) returned, or further.
    pub fn consume(&mut self, bytes: usize) {
        self.position = self.position.saturating_add(bytes);
    }

    /// Returns the next bytes of the file, up to the end of their sector. `None` means that they
    /// have not come yet, and an empty slice that the file has ended.
    ///
    /// # Errors
    /// If the file is missing or cannot be read. The next call tries again from the same position.
    pub fn fill_buf(&mut self) -> Result<Option<&[u8]>, CdError> {
        let bytes = self.next_bytes();
        if bytes.is_err() {
            // The disc may have been changed.
            self.root = None;
            self.restart_search();
        }
        // SAFETY: a sector stays in the ring until the next request, which needs `self` again.
        Ok(bytes?.map(|bytes| unsafe { &*bytes }))
    }

    /// Reads a whole file into the start of `buffer`, and waits until it is there.
    ///
    /// # Errors
    /// If the file is missing, cannot be read, or is longer than `buffer`.
    pub fn read_file<'b>(
        &mut self,
        path: &str,
        buffer: &'b mut [u8],
    ) -> Result<&'b mut [u8], CdError> {
        self.open(path);
        loop {
            let (start, length) = (self.position, self.file_len().unwrap_or(0));
            if length > buffer.len() {
                self.close();
                return Err(CdError::TooLarge(length));
            }
            match self.fill_buf()? {
                Some([]) => return Ok(&mut buffer[..start]),
                Some(bytes) => {
                    let end = start + bytes.len();
                    if let Some(place) = buffer.get_mut(start..end) {
                        place.copy_from_slice(bytes);
                        self.position = end;
                    }
                }
                None => {}
            }
        }
    }

    fn restart_search(&mut self) {
        self.search = (self.root).map_or(Search::Volume, |root| Search::Directory(root, 0));
    }

    fn next_bytes(&mut self) -> Result<Option<*const [u8]>, CdError> {
        self.path[0].ok_or(CdError::NotFound)?;
        loop {
            let extent = match self.search {
                Search::Found(file) => return read(file, self.position),
                Search::Directory(rest, _) => rest,
                Search::Volume => iso9660::VOLUME,
            };
            let Some(sector) = read(extent, 0)? else {
                return Ok(None);
            };
            // SAFETY: as in `fill_buf`.
            self.search = self.search_in(unsafe { &*sector })?;
        }
    }

    /// Takes the search one sector further.
    fn search_in(&mut self, sector: &[u8]) -> Result<Search, CdError> {
        let Search::Directory(rest, depth) = self.search else {
            let root = iso9660::root(sector).ok_or(CdError::NoFileSystem)?;
            return Ok(Search::Directory(*self.root.insert(root), 0));
        };
        let name = self.path[depth].filter(|_| depth < MAX_DEPTH && !sector.is_empty());
        let Some(entry) = iso9660::find(sector, name.ok_or(CdError::NotFound)?) else {
            let rest = Extent {
                sector: rest.sector.saturating_add(1),
                bytes: rest.bytes - sector.len() as u32,
            };
            return Ok(Search::Directory(rest, depth));
        };
        match (entry.is_directory, self.path[depth + 1]) {
            (true, Some(_)) => Ok(Search::Directory(entry.extent, depth + 1)),
            (false, None) => Ok(Search::Found(entry.extent)),
            _ => Err(CdError::NotFound),
        }
    }
}

/// Asks for an extent from `offset` on, and returns the rest of that sector if it has come.
fn read(extent: Extent, offset: usize) -> Result<Option<*const [u8]>, CdError> {
    let left = (extent.bytes as usize).saturating_sub(offset);
    if left == 0 {
        with_drive(|drive| drive.request(0..0));
        return Ok(Some(&[]));
    }
    let sector_at = |index: usize| extent.sector.saturating_add(index as u32);
    let end = sector_at((extent.bytes as usize).div_ceil(SECTOR_BYTES));
    let sector = with_drive(|drive| {
        drive.request(sector_at(offset / SECTOR_BYTES)..end);
        drive.poll()
    })?;
    let start = offset % SECTOR_BYTES;
    Ok(sector.map(|sector| {
        let first = sector.cast::<u8>().wrapping_add(start);
        core::ptr::slice_from_raw_parts(first, left.min(SECTOR_BYTES - start))
    }))
}

fn with_drive<T>(work: impl FnOnce(&mut Drive) -> T) -> T {
    // SAFETY: `Cd::polled` has initialised it, and the handler cannot run meanwhile.
    interrupts::without(|| work(unsafe { &mut *(&raw mut DRIVE).cast::<Drive>() }))
}
