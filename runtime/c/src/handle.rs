//! Rust values inside C's opaque structs. A mark shows that one has been set up.

use core::ops::Deref;
use core::ptr::NonNull;

use hmd8::{IkPose, Posture, Renderer, Step, Textures};

use crate::c::*;
use crate::calls::{Console, Drive, Player, Pool};
use crate::convert::{FromC, not_null};
use crate::status::{Result, Status};

/// A value that lives in the opaque struct `C`.
pub trait Handle: Sized {
    type C;
    const MARK: u32;

    /// Whether what it borrows is still there.
    #[inline(always)]
    fn is_current(&self) -> bool {
        true
    }
}

#[repr(C)]
struct Marked<T> {
    mark: u32,
    value: T,
}

/// An opaque struct that is to be set up, or whose value is to be taken.
pub struct Slot<T>(NonNull<Marked<T>>);

impl<T: Handle> Slot<T> {
    #[inline(always)]
    pub fn set(self, value: T) -> Result {
        // SAFETY: the game has lent the struct, which is large enough.
        unsafe {
            self.0.write(Marked {
                mark: T::MARK,
                value,
            })
        };
        Ok(())
    }

    pub fn take(self) -> Result<T> {
        // SAFETY: the game has lent the struct. Clearing the mark makes this the value's only owner.
        unsafe {
            let value = checked::<T>(self.0.as_ptr().cast())?.read();
            (&raw mut (*self.0.as_ptr()).mark).write(0);
            Ok(value)
        }
    }
}

/// # Safety
/// `pointer` is null, or to a struct of its type.
#[inline(always)]
unsafe fn checked<T: Handle>(pointer: *const T::C) -> Result<*mut T> {
    let marked = not_null(pointer.cast_mut())?.cast::<Marked<T>>().as_ptr();
    // SAFETY: the caller's promise, and only `Slot::set` writes the mark.
    unsafe {
        if (&raw const (*marked).mark).read() != T::MARK {
            return Err(Status(HMD8_NOT_SET_UP));
        }
        let value = &raw mut (*marked).value;
        (*value)
            .is_current()
            .then_some(value)
            .ok_or(Status(HMD8_RELEASED))
    }
}

/// A value that may borrow a pool's bytes, which move when that releases a level.
#[derive(Clone, Copy)]
pub struct Borrowing<T> {
    pub value: T,
    pub source: Source,
}

/// Where the count of a pool's releases is kept, and what it was.
#[derive(Clone, Copy)]
pub struct Source(*const u32, u32);

impl Source {
    /// Bytes that never move.
    pub const FIXED: Self = Self(&0, 0);

    pub fn counted_by(releases: &u32) -> Self {
        Self(releases, *releases)
    }

    #[inline(always)]
    pub fn lend<T>(self, value: T) -> Borrowing<T> {
        Borrowing {
            value,
            source: self,
        }
    }
}

impl<T> Deref for Borrowing<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

/// A model, and where its textures are.
#[derive(Clone, Copy)]
pub struct Textured {
    pub model: hmd8::Model<'static>,
    pub textures: Textures<'static>,
}

impl Deref for Textured {
    type Target = hmd8::Model<'static>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.model
    }
}

pub type Model = Borrowing<Textured>;
pub type Posed = Borrowing<Posture<'static>>;
pub type Stepped = Borrowing<Step<'static>>;
pub type Bending = Borrowing<IkPose<'static>>;

macro_rules! handles {
    ($($rust:ty: $c:ident, $mark:literal $(, $source:ident)?;)*) => {$(
        const _: () = assert!(size_of::<Marked<$rust>>() <= size_of::<$c>() && align_of::<$rust>() <= align_of::<$c>());

        impl Handle for $rust {
            type C = $c;
            const MARK: u32 = u32::from_le_bytes(*$mark);

            $(#[inline(always)]
            fn is_current(&self) -> bool {
                // SAFETY: a pool does not move, and `FIXED` is static.
                unsafe { self.$source.0.read() == self.$source.1 }
            })?
        }

        impl FromC<*const $c> for &$rust {
            #[inline(always)]
            unsafe fn from_c(pointer: *const $c) -> Result<Self> {
                // SAFETY: the caller's promise.
                unsafe { Ok(&*checked::<$rust>(pointer)?) }
            }
        }

        impl FromC<*mut $c> for &mut $rust {
            #[inline(always)]
            unsafe fn from_c(pointer: *mut $c) -> Result<Self> {
                // SAFETY: the caller's promise.
                unsafe { Ok(&mut *checked::<$rust>(pointer)?) }
            }
        }

        impl FromC<*mut $c> for Slot<$rust> {
            #[inline(always)]
            unsafe fn from_c(pointer: *mut $c) -> Result<Self> {
                Ok(Self(not_null(pointer)?.cast()))
            }
        }
    )*};
}

handles! {
    Model: hmd8_model, b"modl", source;
    Posed: hmd8_posture, b"post", source;
    Stepped: hmd8_step, b"step", source;
    Bending: hmd8_ik, b"bend", source;
    Player: hmd8_player, b"play";
    Renderer: hmd8_renderer, b"rend";
    Pool: hmd8_pool, b"pool";
    Console: hmd8_console, b"cons";
    Drive: hmd8_drive, b"driv";
}
