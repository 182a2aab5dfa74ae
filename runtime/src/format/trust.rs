//! Lets one parser serve twice: with checks when bytes are loaded, and without when the same bytes
//! are read again in a frame.

use core::convert::Infallible;

use zerocopy::{FromBytes, Immutable};

use super::LoadError;

/// Whether a parser checks what it reads. Each method takes the error to give if its check fails.
pub(crate) trait Trust: Copy {
    type Error;

    fn require(self, holds: bool, blame: LoadError) -> Result<(), Self::Error>;

    /// Takes `count` records off the front of `bytes`, which must hold them and be aligned.
    fn take<'a, T: FromBytes + Immutable>(
        self,
        bytes: &mut &'a [u8],
        count: usize,
        blame: LoadError,
    ) -> Result<&'a [T], Self::Error>;

    /// The `count` items from `start`.
    fn part<T>(
        self,
        all: &[T],
        start: usize,
        count: usize,
        blame: LoadError,
    ) -> Result<&[T], Self::Error>;

    #[inline(always)]
    fn take_one<'a, T: FromBytes + Immutable>(
        self,
        bytes: &mut &'a [u8],
        blame: LoadError,
    ) -> Result<&'a T, Self::Error> {
        Ok(&self.take(bytes, 1, blame)?[0])
    }

    #[inline(always)]
    fn item<T>(self, all: &[T], index: usize, blame: LoadError) -> Result<&T, Self::Error> {
        Ok(&self.part(all, index, 1, blame)?[0])
    }

    /// The bytes from `start` on.
    #[inline(always)]
    fn skip(self, bytes: &[u8], start: usize, blame: LoadError) -> Result<&[u8], Self::Error> {
        self.part(bytes, start, bytes.len().wrapping_sub(start), blame)
    }
}

/// For bytes that have not been read before.
#[derive(Clone, Copy)]
pub(crate) struct Untrusted;

impl Trust for Untrusted {
    type Error = LoadError;

    #[inline]
    fn require(self, holds: bool, blame: LoadError) -> Result<(), LoadError> {
        holds.then_some(()).ok_or(blame)
    }

    #[inline]
    fn take<'a, T: FromBytes + Immutable>(
        self,
        bytes: &mut &'a [u8],
        count: usize,
        blame: LoadError,
    ) -> Result<&'a [T], LoadError> {
        super::take(bytes, count).ok_or(blame)
    }

    #[inline]
    fn part<T>(
        self,
        all: &[T],
        start: usize,
        count: usize,
        blame: LoadError,
    ) -> Result<&[T], LoadError> {
        all.get(start..)
            .and_then(|rest| rest.get(..count))
            .ok_or(blame)
    }
}

/// For bytes that have passed.
#[derive(Clone, Copy)]
pub(crate) struct Validated(());

impl Validated {
    /// # Safety
    /// It may only be given to a parser that has succeeded with [`Untrusted`] on the same
    /// arguments, at addresses that are the same modulo 4.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(())
    }
}

impl Trust for Validated {
    type Error = Infallible;

    #[inline(always)]
    fn require(self, holds: bool, _: LoadError) -> Result<(), Infallible> {
        debug_assert!(holds);
        Ok(())
    }

    #[inline(always)]
    fn take<'a, T: FromBytes + Immutable>(
        self,
        bytes: &mut &'a [u8],
        count: usize,
        _: LoadError,
    ) -> Result<&'a [T], Infallible> {
        debug_assert!(super::take::<T>(&mut &**bytes, count).is_some());
        let (start, size) = (bytes.as_ptr(), count * size_of::<T>());
        // SAFETY: the same step has passed its checks, and any bytes are a `T`.
        unsafe {
            *bytes = core::slice::from_raw_parts(start.add(size), bytes.len() - size);
            Ok(core::slice::from_raw_parts(start.cast(), count))
        }
    }

    #[inline(always)]
    fn part<T>(
        self,
        all: &[T],
        start: usize,
        count: usize,
        _: LoadError,
    ) -> Result<&[T], Infallible> {
        debug_assert!(start <= all.len() && count <= all.len() - start);
        // SAFETY: the same step has passed its checks.
        Ok(unsafe { core::slice::from_raw_parts(all.as_ptr().add(start), count) })
    }
}
