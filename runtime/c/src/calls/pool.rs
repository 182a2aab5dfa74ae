//! The pool. A count of its releases stands in for the borrow checker.

use core::ffi::c_void;

use hmd8::{Incoming, Level, ModelId, Textures};

use super::uploader;
use crate::c::*;
use crate::convert::{FromC, Out, Raw, Upload, arguments, array, borrow};
use crate::handle::{Model, Slot, Source, Textured};
use crate::status::{NO_SUCH_ID, Result, Status};

pub struct Pool {
    pool: hmd8::Pool<'static>,
    releases: u32,
}

impl Pool {
    /// No load outlives a release here, so splitting never moves a block.
    pub(super) fn incoming(&mut self) -> Incoming<'_, 'static> {
        self.pool.split().1
    }
}

arguments! {
    // A level is any 32 bits, and a pool numbers them from 1.
    |c: *const hmd8_level| -> Level { core::mem::transmute::<u32, Level>(borrow(c)?.number) }
}

pub(super) fn level_to_c(level: Option<Level>) -> hmd8_level {
    // SAFETY: as above.
    let number = level.map_or(0, |level| unsafe {
        core::mem::transmute::<Level, u32>(level)
    });
    hmd8_level { number }
}

pub unsafe fn pool_init(out: Slot<Pool>, buffer: Raw<c_void>, size: u32) -> Result {
    // SAFETY: the game gives the buffer up.
    let pool = hmd8::Pool::new(unsafe { array(buffer.0.cast(), size)? })?;
    out.set(Pool { pool, releases: 0 })
}

pub unsafe fn pool_load(
    pool: &mut Pool,
    pack: Raw<c_void>,
    size: u32,
    upload: Upload,
    user: Raw<c_void>,
    out: Out<hmd8_level>,
) -> Result {
    // SAFETY: the game lends them.
    let pack = unsafe { array(pack.0.cast(), size)? };
    out.set(level_to_c(Some(
        pool.pool.load(pack, uploader(upload, user))?,
    )))
}

pub fn pool_wanted(pool: &mut Pool, out: Out<i32>) -> Result {
    out.set(
        pool.incoming()
            .wanted()
            .map_or(HMD8_ALL_READ, |offset| offset as i32),
    )
}

pub unsafe fn pool_step(
    pool: &mut Pool,
    bytes: Raw<c_void>,
    size: u32,
    upload: Upload,
    user: Raw<c_void>,
    out: Out<hmd8_level>,
) -> Result {
    // SAFETY: the game lends them.
    let bytes = unsafe { array(bytes.0.cast(), size)? };
    out.set(level_to_c(
        pool.incoming().step(bytes, uploader(upload, user))?,
    ))
}

pub fn pool_cancel(pool: &mut Pool) -> Result {
    pool.incoming().cancel();
    Ok(())
}

pub fn pool_release(pool: &mut Pool, level: Level) -> Result {
    pool.pool.level_name(level).ok_or(Status(HMD8_RELEASED))?;
    pool.releases = pool.releases.wrapping_add(1);
    pool.pool.cancel();
    pool.pool.release(level);
    Ok(())
}

pub fn pool_model(pool: &'static Pool, level: Level, id: ModelId, out: Slot<Model>) -> Result {
    let (model, textures) = (pool.pool.model(level, id)?, Textures::POOLED);
    out.set(Source::counted_by(&pool.releases).lend(Textured { model, textures }))
}

pub fn pool_find(pool: &Pool, level: Level, name: &str, out: Out<u32>) -> Result {
    out.set(
        pool.pool
            .find_model(level, name)
            .ok_or(NO_SUCH_ID)?
            .0
            .into(),
    )
}

pub fn pool_used(pool: &Pool, out: Out<u32>) -> Result {
    out.set(pool.pool.used() as u32)
}
