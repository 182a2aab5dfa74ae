//! What the tests share.

use hmd8::include_model;

macro_rules! vectors {
    ($($name:literal),*) => {
        [$((
            $name,
            include_model!(concat!("../vectors/", $name, ".hmd8")),
            include_str!(concat!("../vectors/", $name, ".json")),
        )),*]
    };
}

/// Each test vector's name, bytes and decoded values.
pub fn vectors() -> [(&'static str, &'static [u8], &'static str); 8] {
    vectors!(
        "plain",
        "unaligned_times",
        "aligned_i8_mouth",
        "soa_packed",
        "spare_bits",
        "hma1_narrow",
        "hma1_wide",
        "hma1_unaligned"
    )
}
