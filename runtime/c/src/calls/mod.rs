//! One function for each that the headers declare, under the same name without `hmd8_`.

mod animation;
mod drawing;
mod gameplay;
mod hardware;
mod mixing;
mod model;
mod pool;

pub use animation::*;
pub use drawing::*;
pub use gameplay::*;
pub use hardware::*;
pub use mixing::*;
pub use model::*;
pub use pool::*;

use core::ffi::c_char;

use crate::c::STATUS_TEXTS;

pub fn status_text(status: i32) -> *const c_char {
    let text = STATUS_TEXTS.get(status as usize);
    text.unwrap_or(&c"this is no status of hmd8's").as_ptr()
}
