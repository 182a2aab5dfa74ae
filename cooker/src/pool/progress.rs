//! Reports the progress of jobs that run in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Progress;
use crate::fit::Watcher;

/// Counts the jobs of one step as they end, for the progress bar.
pub struct JobCounter<'a> {
    watch: Watcher<'a>,
    step: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> JobCounter<'a> {
    pub fn new(watch: Watcher<'a>, step: &'static str, total: usize) -> Self {
        watch(Progress {
            step,
            done: 0,
            total,
        });
        Self {
            watch,
            step,
            done: AtomicUsize::new(0),
            total,
        }
    }

    /// Counts one finished job, and passes its result on.
    pub fn count<T>(&self, result: T) -> T {
        (self.watch)(Progress {
            step: self.step,
            done: self.done.fetch_add(1, Ordering::Relaxed) + 1,
            total: self.total,
        });
        result
    }
}
