//! The memory functions that compiled code calls. The library has its own, under other names, because
//! an SDK's may be missing or may go a byte at a time.
//!
//! Volatile accesses keep the compiler from turning these loops back into calls to themselves.

#[unsafe(no_mangle)]
unsafe extern "C" fn hmd8_own_memcpy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    let words = if (to.addr() | from.addr()) % 4 == 0 {
        count / 4
    } else {
        0
    };
    // SAFETY: as for `memcpy`. It goes upwards, which `memmove` relies on.
    unsafe {
        for index in 0..words {
            let word = from.cast::<u32>().add(index).read_volatile();
            to.cast::<u32>().add(index).write_volatile(word);
        }
        for index in 4 * words..count {
            to.add(index)
                .write_volatile(from.add(index).read_volatile());
        }
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hmd8_own_memmove(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    // SAFETY: as for `memmove`.
    unsafe {
        if to.addr().wrapping_sub(from.addr()) >= count {
            return hmd8_own_memcpy(to, from, count);
        }
        for index in (0..count).rev() {
            to.add(index)
                .write_volatile(from.add(index).read_volatile());
        }
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hmd8_own_memset(to: *mut u8, byte: i32, count: usize) -> *mut u8 {
    let words = if to.addr() % 4 == 0 { count / 4 } else { 0 };
    // SAFETY: as for `memset`.
    unsafe {
        for index in 0..words {
            to.cast::<u32>()
                .add(index)
                .write_volatile(u32::from_ne_bytes([byte as u8; 4]));
        }
        for index in 4 * words..count {
            to.add(index).write_volatile(byte as u8);
        }
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hmd8_own_memcmp(a: *const u8, b: *const u8, count: usize) -> i32 {
    // SAFETY: as for `memcmp`.
    let byte = |of: *const u8, index| i32::from(unsafe { of.add(index).read_volatile() });
    let mut differences = (0..count).map(|index| byte(a, index) - byte(b, index));
    differences.find(|&difference| difference != 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hmd8_own_strlen(text: *const u8) -> usize {
    // SAFETY: as for `strlen`.
    let is_end = |&index: &usize| unsafe { text.add(index).read_volatile() } == 0;
    (0..).find(is_end).unwrap_or(0)
}
