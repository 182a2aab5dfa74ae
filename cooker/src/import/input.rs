//! A file's bytes, and bounds-checked reading of the records in them.

use std::cell::Cell;
use std::io::Cursor;
use std::ops::Deref;
use std::path::PathBuf;

use binrw::{BinRead, Endian};

use super::error::{ImportError, ImportErrorKind, Result};
use super::limits;
use crate::text;

/// A little-endian structure of fixed size.
pub trait Record: for<'a> BinRead<Args<'a> = ()> {
    const SIZE: usize;
}

/// Declares records the way that format notes do: a size, then each field at its offset.
macro_rules! records {
    ($($(#[$meta:meta])* $name:ident: $size:literal {
        $($(#[$field_meta:meta])* $offset:literal $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, binrw::BinRead)]
        pub struct $name {$(
            $(#[$field_meta])*
            #[br(seek_before = std::io::SeekFrom::Start($offset))]
            pub $field: $type,
        )*}

        impl $crate::import::input::Record for $name {
            const SIZE: usize = $size;
        }
    )*};
}
pub(super) use records;

macro_rules! plain_records {
    ($($type:ty),*) => {$(
        impl Record for $type {
            const SIZE: usize = size_of::<$type>();
        }
    )*};
}
plain_records!(u8, i16, u16, i32, u32, u64, f32);

impl<T: Record + 'static, const N: usize> Record for [T; N] {
    const SIZE: usize = T::SIZE * N;
}

/// A count, and the offset of that many records.
#[derive(Clone, Copy, Debug, BinRead)]
pub struct Table {
    pub count: i32,
    pub offset: i32,
}

/// A record and where it lies, which the offsets in it count from.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub at: usize,
    record: T,
}

impl<T> At<T> {
    pub fn into_inner(self) -> T {
        self.record
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

/// Adds a signed offset. A sum below zero becomes a place that no file has.
pub fn offset(base: usize, by: i32) -> usize {
    base.checked_add_signed(by as isize).unwrap_or(usize::MAX)
}

/// A whole file in memory.
#[derive(Debug)]
pub struct Input {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Bytes of tables and names that may yet be read. Without this, records that all point at
    /// one large table would cost the square of the file's size.
    allowance: Cell<usize>,
}

impl Input {
    pub fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        let allowance = Cell::new(bytes.len() * 2 + (16 << 20));
        Self {
            path,
            bytes,
            allowance,
        }
    }

    pub fn error(&self, kind: ImportErrorKind, message: impl Into<String>) -> ImportError {
        ImportError::new(kind, &self.path, message)
    }

    pub fn damaged(&self, at: usize, problem: impl AsRef<str>) -> ImportError {
        let place = if at <= self.bytes.len() {
            format!(" (at byte {at})")
        } else {
            String::new()
        };
        let message = format!(
            "{}{place}; the file is damaged or cut short, so copy or export it again",
            problem.as_ref()
        );
        self.error(ImportErrorKind::Damaged, message)
    }

    pub fn slice(&self, at: usize, len: usize, what: &str) -> Result<&[u8]> {
        let bytes = self.bytes.get(at..).and_then(|rest| rest.get(..len));
        bytes.ok_or_else(|| {
            self.damaged(
                at,
                format!("no room for {what} in a file of {} bytes", self.bytes.len()),
            )
        })
    }

    pub fn read<T: Record>(&self, at: usize, what: &str) -> Result<At<T>> {
        let mut cursor = Cursor::new(self.slice(at, T::SIZE, what)?);
        let record = T::read_options(&mut cursor, Endian::Little, ())
            .map_err(|_| self.damaged(at, format!("cannot read {what}")))?;
        Ok(At { at, record })
    }

    /// Reads a table whose offset counts from `base`.
    pub fn table<T: Record>(&self, base: usize, table: Table, what: &str) -> Result<Vec<At<T>>> {
        self.padded_table(base, table, T::SIZE, what)
    }

    /// Reads a table whose records lie `stride` bytes apart.
    pub fn padded_table<T: Record>(
        &self,
        base: usize,
        table: Table,
        stride: usize,
        what: &str,
    ) -> Result<Vec<At<T>>> {
        let start = offset(base, table.offset);
        let count = self.claim(start, table.count.into(), stride, what)?;
        (0..count)
            .map(|index| self.read(start + index * stride, what))
            .collect()
    }

    /// Reads a run of values that hold no offsets.
    pub fn values<T: Record>(
        &self,
        at: usize,
        count: impl Into<i64>,
        what: &str,
    ) -> Result<Vec<T>> {
        let count = self.claim(at, count.into(), T::SIZE, what)?;
        (0..count)
            .map(|index| Ok(self.read(at + index * T::SIZE, what)?.record))
            .collect()
    }

    /// Checks that the file has room for `count` records before anything is allocated for them.
    pub fn claim(&self, at: usize, count: i64, size: usize, what: &str) -> Result<usize> {
        let room = self.bytes.len().saturating_sub(at) / size;
        match usize::try_from(count) {
            Ok(count) if count <= room => self.spend(at, count * size).map(|()| count),
            _ => Err(self.damaged(
                at,
                format!(
                    "no room for {count} {what} in a file of {} bytes",
                    self.bytes.len()
                ),
            )),
        }
    }

    /// The bytes up to a NUL.
    pub fn raw_string(&self, at: usize) -> Result<&[u8]> {
        let rest = self.bytes.get(at..).unwrap_or_default();
        let end = rest
            .iter()
            .take(limits::NAME_BYTES.most)
            .position(|&byte| byte == 0);
        let end = end.ok_or_else(|| self.damaged(at, "a name has no end"))?;
        self.spend(at, end)?;
        Ok(&rest[..end])
    }

    /// The name at an offset from `base`, where an offset of 0 means none.
    pub fn string(&self, base: usize, by: i32) -> Result<String> {
        if by == 0 {
            return Ok(String::new());
        }
        self.raw_string(offset(base, by)).map(text::stored_name)
    }

    /// Checks an index that the record at `at` holds into a list of `len` items.
    pub fn index(&self, at: usize, index: impl Into<i64>, len: usize, what: &str) -> Result<usize> {
        let index = index.into();
        let valid = usize::try_from(index).ok().filter(|&index| index < len);
        valid.ok_or_else(|| {
            self.damaged(
                at,
                format!("{what} {index} is referred to, but there are only {len}"),
            )
        })
    }

    fn spend(&self, at: usize, bytes: usize) -> Result<()> {
        let left = self.allowance.get().checked_sub(bytes);
        self.allowance
            .set(left.ok_or_else(|| self.damaged(at, "its tables overlap many times over"))?);
        Ok(())
    }
}
