//! Delays Ctrl-C until temporary files have been removed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag, low_level};

struct State {
    /// While this is set, a signal ends the process at once.
    is_free: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    waiting: Arc<AtomicUsize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let (is_free, waiting) = (Arc::new(AtomicBool::new(true)), Arc::default());
    // Without a handler the files are still whole, so a failure here is not worth stopping for.
    for &signal in consts::TERM_SIGNALS {
        _ = flag::register_conditional_default(signal, Arc::clone(&is_free));
        _ = flag::register_usize(signal, Arc::clone(&waiting), signal as usize);
    }
    // Then a write past `ulimit -f` fails as one to a full disk does.
    #[cfg(unix)]
    drop(flag::register(consts::SIGXFSZ, Arc::default()));
    State { is_free, waiting }
});

/// A signal that comes while this exists takes effect when it is dropped.
pub struct Held(());

impl Held {
    pub fn new() -> Self {
        STATE.is_free.store(false, SeqCst);
        Self(())
    }

    pub fn has_come(&self) -> bool {
        STATE.waiting.load(SeqCst) != 0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        STATE.is_free.store(true, SeqCst);
        if self.has_come() {
            _ = low_level::emulate_default_handler(STATE.waiting.load(SeqCst) as i32);
        }
    }
}
