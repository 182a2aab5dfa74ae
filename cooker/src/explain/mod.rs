//! What `hmd8 inspect` says of a cooked file.

mod blob;
mod pack;

pub use blob::explain;
pub use pack::{explain_pack, with_level, with_uploaded_level};
