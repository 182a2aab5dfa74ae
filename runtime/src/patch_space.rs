//! Spare bytes in the executable, in which `hmd8 check-exe --patch` repairs the compiler's output.

/// Reserves bytes in the executable for `hmd8 check-exe --patch` to put its patches in. That
/// command says how many it needs. Use this once, outside any function, in a crate with
/// `#![feature(asm_experimental_arch)]`.
///
/// LLVM can start a multiplication too soon after reading the last one's result. Emulators forgive
/// that, and a console that takes an interrupt there does not.
#[doc(alias = "patch_space")]
#[macro_export]
macro_rules! mend_space {
    ($bytes:expr) => {
        #[cfg(target_arch = "mips")]
        ::core::arch::global_asm!(
            // `R` keeps the linker from discarding what nothing refers to.
            ".pushsection .data.hmd8_mend, \"awR\", @progbits",
            ".balign 4",
            ".ascii \"HMD8MEND\"",
            ".word {bytes}",
            ".space {bytes}",
            ".popsection",
            bytes = const $bytes,
        );
    };
}
