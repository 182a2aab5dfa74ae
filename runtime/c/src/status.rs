//! The runtime's errors as `hmd8_status`.

use console::cd::CdError;
use console::levels::LevelError;
use hmd8::{DrawError, LoadError, PacketsFull, PoolError, PoseError, TextureError};

use crate::c::*;

/// One of the header's statuses other than `HMD8_OK`.
#[derive(Clone, Copy)]
pub struct Status(pub hmd8_status);

pub type Result<T = ()> = core::result::Result<T, Status>;

pub const BAD_ARGUMENT: Status = Status(HMD8_BAD_ARGUMENT);
pub const NO_SUCH_ID: Status = Status(HMD8_NO_SUCH_ID);

#[inline(always)]
pub fn status_of(call: impl FnOnce() -> Result) -> hmd8_status {
    call().map_or_else(|Status(code)| code, |()| HMD8_OK)
}

macro_rules! statuses {
    ($($error:ty { $($pattern:pat => $code:expr),* $(,)? })*) => {$(
        impl From<$error> for Status {
            fn from(error: $error) -> Self {
                Self(match error { $($pattern => $code),* })
            }
        }
    )*};
}

statuses! {
    core::num::TryFromIntError { _ => HMD8_BAD_ARGUMENT }
    PacketsFull { _ => HMD8_PACKETS_FULL }
    LoadError {
        LoadError::NotHmd8 => HMD8_WRONG_FILE,
        LoadError::ClipsNotShared => HMD8_NOT_SHARED,
        LoadError::Misaligned => HMD8_MISALIGNED,
        LoadError::ExtensionVersion(_) => HMD8_TOO_NEW,
        LoadError::TooManyVertices { .. } => HMD8_TOO_MANY_VERTICES,
        _ => HMD8_DAMAGED,
    }
    TextureError {
        TextureError::MissingPixels(_) => HMD8_NO_PIXELS,
        _ => HMD8_BAD_VRAM_PLACE,
    }
    PoseError {
        PoseError::ScratchTooShort(_) => HMD8_SCRATCH_TOO_SHORT,
        PoseError::NeedsTracks => HMD8_NEEDS_TRACKS,
        PoseError::NeedsHierarchy => HMD8_CANNOT_POSE,
        _ => HMD8_NO_SUCH_ID,
    }
    DrawError {
        DrawError::EmptyTable => HMD8_EMPTY_TABLE,
        DrawError::Mirrored => HMD8_MIRRORED,
        DrawError::PostureTooCoarse => HMD8_POSTURE_TOO_COARSE,
        DrawError::NoSize => HMD8_NO_SIZE,
        DrawError::NotInMainRam => HMD8_NOT_IN_MAIN_RAM,
        DrawError::BodyNotInLevel | DrawError::SkinNotInLevel => HMD8_NOT_IN_LEVEL,
        _ => HMD8_BAD_ARGUMENT,
    }
    PoolError {
        PoolError::Misaligned => HMD8_MISALIGNED,
        PoolError::NotAPack => HMD8_WRONG_FILE,
        PoolError::Version(_) => HMD8_TOO_NEW,
        PoolError::TooLarge { .. } | PoolError::TooManyLevels => HMD8_POOL_FULL,
        PoolError::VramInUse(_) => HMD8_VRAM_IN_USE,
        PoolError::Busy => HMD8_POOL_BUSY,
        PoolError::Released => HMD8_RELEASED,
        PoolError::NoSuchModel(_) => HMD8_NO_SUCH_ID,
        _ => HMD8_DAMAGED,
    }
    LevelError {
        LevelError::Pool(error) => Status::from(error).0,
        LevelError::Cd(CdError::LidOpen | CdError::NotReady) => HMD8_NO_DISC,
        LevelError::Cd(CdError::NotFound) => HMD8_NO_SUCH_FILE,
        _ => HMD8_READ_FAILED,
    }
}
