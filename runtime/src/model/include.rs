//! Embedding a model in the executable.

/// Bytes at an address that is a multiple of 4, as models need.
///
/// Use it for a buffer that models are read into: `Aligned([0; 65536])`.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// Like `include_bytes!`, but aligned as [`Model::from_bytes`](crate::Model::from_bytes) needs.
///
/// ```
/// let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors/soa_packed.hmd8"));
/// assert!(hmd8::Model::from_bytes(bytes)?.vertex_count() > 0);
/// # Ok::<(), hmd8::LoadError>(())
/// ```
#[macro_export]
macro_rules! include_model {
    ($path:expr $(,)?) => {{
        static BLOB: &$crate::Aligned<[u8]> = &$crate::Aligned(*::core::include_bytes!($path));
        &BLOB.0
    }};
}
