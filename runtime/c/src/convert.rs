//! C's plain types to and from the runtime's.
//!
//! A length keeps its bits, so one of the game's units is a 4096th of the runtime's. C's world has +Y
//! down and the runtime's has it up, so y and z change sign.

use core::ffi::{CStr, c_char, c_void};
use core::ptr::NonNull;

use hmd8::math::{Fixed, Placement, Rotation, Vec3};
use hmd8::{AttachmentId, BoneId, ClipId, IkChainId, Micros, ModelId, ParameterId, Rgb};

use crate::c::*;
use crate::status::{BAD_ARGUMENT, NO_SUCH_ID, Result, Status};

/// A type that an argument of type `C` converts to.
pub trait FromC<C>: Sized {
    /// # Safety
    /// A pointer is null, or to what its type says.
    unsafe fn from_c(argument: C) -> Result<Self>;
}

/// A type with a plain C form.
pub trait Plain: Sized {
    type C: Copy;

    fn read(c: &Self::C) -> Self;
    fn to_c(&self) -> Self::C;
}

#[inline(always)]
pub fn not_null<T>(pointer: *mut T) -> Result<NonNull<T>> {
    NonNull::new(pointer).ok_or(Status(HMD8_NULL_POINTER))
}

/// # Safety
/// `first` is null, or to `count` items that nothing else uses for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: u32) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    let first = not_null(first.cast_mut())?;
    if !first.is_aligned() {
        return Err(Status(HMD8_MISALIGNED));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { core::slice::from_raw_parts_mut(first.as_ptr(), count as usize) })
}

/// Somewhere to write a result. It is a pointer, since C may pass an input's address again.
pub struct Out<T: Plain>(NonNull<T::C>);

impl<T: Plain> Out<T> {
    #[inline(always)]
    pub fn set(&self, value: T) -> Result {
        // SAFETY: the game has lent it.
        unsafe { self.0.write(value.to_c()) };
        Ok(())
    }

    /// For an argument that is an input too.
    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: the game has lent it.
        T::read(unsafe { self.0.as_ref() })
    }
}

impl<T: Plain> FromC<*mut T::C> for Out<T> {
    #[inline(always)]
    unsafe fn from_c(pointer: *mut T::C) -> Result<Self> {
        not_null(pointer).map(Self)
    }
}

/// An argument that may be null.
pub struct Nullable<T>(pub Option<T>);

macro_rules! nullable {
    ($($pointer:ty),*) => {$(
        impl<C, T: FromC<$pointer>> FromC<$pointer> for Nullable<T> {
            #[inline(always)]
            unsafe fn from_c(pointer: $pointer) -> Result<Self> {
                // SAFETY: the caller's promise.
                let value = (!pointer.is_null()).then(|| unsafe { T::from_c(pointer) });
                value.transpose().map(Self)
            }
        }
    )*};
}
nullable!(*const C, *mut C);

/// Defines `FromC` for each `|argument: C| -> Rust { value }`.
macro_rules! arguments {
    ($(|$argument:ident: $c:ty| -> $rust:ty $value:block)*) => {$(
        impl FromC<$c> for $rust {
            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn from_c($argument: $c) -> Result<Self> {
                // SAFETY: the caller's promise.
                Ok(unsafe { $value })
            }
        }
    )*};
}
pub(crate) use arguments;

fn id(number: u32) -> Result<u16> {
    number.try_into().map_err(|_| NO_SUCH_ID)
}

/// A pointer as it is, for a call to make an array of.
pub struct Raw<T>(pub *mut T);

impl<T> FromC<*const T> for Raw<T> {
    #[inline(always)]
    unsafe fn from_c(pointer: *const T) -> Result<Self> {
        Ok(Self(pointer.cast_mut()))
    }
}

impl<T> FromC<*mut T> for Raw<T> {
    #[inline(always)]
    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(Self(pointer))
    }
}

pub type Work = unsafe extern "C" fn(*mut c_void);
pub type Upload = unsafe extern "C" fn(*mut c_void, *const hmd8_rect, *const u32);

arguments! {
    |number: u32| -> u32 { number }
    |number: i32| -> i32 { number }
    |number: u32| -> usize { number as usize }
    |number: u32| -> u16 { number.try_into()? }
    |number: u32| -> u8 { number.try_into()? }
    |number: i32| -> u16 { number.try_into()? }
    |number: i32| -> i16 { number.try_into()? }
    |bits: i32| -> Fixed { Fixed::from_bits(bits) }
    |time: u32| -> Micros { Micros(time) }
    |number: u32| -> ClipId { ClipId(id(number)?) }
    |number: u32| -> BoneId { BoneId(id(number)?) }
    |number: u32| -> AttachmentId { AttachmentId(id(number)?) }
    |number: u32| -> IkChainId { IkChainId(id(number)?) }
    |number: u32| -> ParameterId { ParameterId(id(number)?) }
    |number: u32| -> ModelId { ModelId(id(number)?) }
    |function: hmd8_upload| -> Upload { function.ok_or(Status(HMD8_NULL_POINTER))? }
    |function: Option<Work>| -> Work { function.ok_or(Status(HMD8_NULL_POINTER))? }
    |text: *const c_char| -> &str {
        CStr::from_ptr(not_null(text.cast_mut())?.as_ptr()).to_str().map_err(|_| BAD_ARGUMENT)?
    }
    |c: *const hmd8_vector| -> Vec3 { Plain::read(borrow(c)?) }
    |c: *const hmd8_placement| -> Placement { Plain::read(borrow(c)?) }
    |c: *const hmd8_matrix| -> Rotation { rotation(&borrow(c)?.m) }
    |c: *const hmd8_colour| -> Rgb { colour(borrow(c)?) }
    |c: *const hmd8_matrix| -> &hmd8_matrix { borrow(c)? }
    |c: *const hmd8_rect| -> &hmd8_rect { borrow(c)? }
    |c: *const hmd8_target| -> &hmd8_target { borrow(c)? }
    |c: *const hmd8_instance| -> &hmd8_instance { borrow(c)? }
    |c: *const hmd8_gte| -> &hmd8_gte { borrow(c)? }
}

/// # Safety
/// As [`FromC::from_c`].
#[inline(always)]
pub unsafe fn borrow<'a, T>(pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    Ok(unsafe { not_null(pointer.cast_mut())?.as_ref() })
}

/// For the types that are the same in C.
macro_rules! same {
    ($($c:ty),*) => {$(
        impl Plain for $c {
            type C = Self;

            #[inline(always)]
            fn read(c: &Self) -> Self {
                *c
            }

            #[inline(always)]
            fn to_c(&self) -> Self {
                *self
            }
        }
    )*};
}
same!(
    u32,
    i32,
    hmd8_matrix,
    hmd8_vector,
    hmd8_instance,
    hmd8_stats,
    hmd8_hit,
    hmd8_gte,
    hmd8_target,
    hmd8_level
);

#[inline(always)]
pub fn point(&[x, y, z]: &[i32; 3]) -> Vec3 {
    let bits = Fixed::from_bits;
    Vec3::new(bits(x), bits(y.wrapping_neg()), bits(z.wrapping_neg()))
}

#[inline(always)]
pub fn coordinates(point: &Vec3) -> [i32; 3] {
    [
        point.x.to_bits(),
        point.y.to_bits().wrapping_neg(),
        point.z.to_bits().wrapping_neg(),
    ]
}

/// The same turn in the other world.
#[inline(always)]
pub fn flipped(&[[a, b, c], [d, e, f], [g, h, i]]: &[[i16; 3]; 3]) -> [[i16; 3]; 3] {
    let minus = i16::wrapping_neg;
    [[a, minus(b), minus(c)], [minus(d), e, f], [minus(g), h, i]]
}

#[inline(always)]
fn rotation(rows: &[[i16; 3]; 3]) -> Rotation {
    Rotation::from_q12(flipped(rows))
}

#[inline(always)]
pub fn colour(c: &hmd8_colour) -> Rgb {
    Rgb::new(c.r, c.g, c.b)
}

impl Plain for Vec3 {
    type C = hmd8_vector;

    #[inline(always)]
    fn read(c: &hmd8_vector) -> Self {
        point(&[c.vx, c.vy, c.vz])
    }

    #[inline(always)]
    fn to_c(&self) -> hmd8_vector {
        let [vx, vy, vz] = coordinates(self);
        hmd8_vector { vx, vy, vz }
    }
}

impl Plain for Placement {
    type C = hmd8_placement;

    #[inline(always)]
    fn read(c: &hmd8_placement) -> Self {
        Self {
            position: point(&c.transform.t),
            rotation: rotation(&c.transform.m),
            scale: Fixed::from_bits(c.scale),
        }
    }

    #[inline(always)]
    fn to_c(&self) -> hmd8_placement {
        hmd8_placement {
            transform: hmd8_matrix {
                m: flipped(&self.rotation.to_q12()),
                t: coordinates(&self.position),
            },
            scale: self.scale.to_bits(),
        }
    }
}
