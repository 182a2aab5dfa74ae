//! A progress bar, which shows only on a terminal and only once work has gone on for a while.

use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::Progress;

const PATIENCE: Duration = Duration::from_millis(400);

/// It clears itself when dropped.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    shown: Once,
}

impl Bar {
    pub fn new() -> Self {
        let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            started: Instant::now(),
            shown: Once::new(),
        }
    }

    pub fn show(&self, Progress { step, done, total }: Progress) {
        if self.bar.message() != step {
            let template = if total > 0 {
                "{spinner} {msg} {bar:30} {percent}%"
            } else {
                "{spinner} {msg}"
            };
            self.bar.set_style(
                ProgressStyle::with_template(template).expect("the templates are valid"),
            );
            self.bar.set_message(step);
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        if self.started.elapsed() > PATIENCE {
            self.shown.call_once(|| {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
                self.bar.enable_steady_tick(Duration::from_millis(100));
            });
        }
    }
}
