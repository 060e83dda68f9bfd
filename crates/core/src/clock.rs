//! The only place where time matters. Effort is counted in work; the clock is just a cap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::{Progress, Settings};

pub struct Clock<'a> {
    settings: &'a Settings<'a>,
    struck: AtomicBool,
}

impl<'a> Clock<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, struck: AtomicBool::new(false) }
    }

    /// Whoever is told so must cut its work short.
    pub fn has_run_out(&self) -> bool {
        let interrupted = self.settings.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if interrupted || self.settings.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.struck.store(true, Ordering::Relaxed);
        }
        self.has_struck()
    }

    /// Whether any work was cut short.
    pub fn has_struck(&self) -> bool {
        self.struck.load(Ordering::Relaxed)
    }

    pub fn report(&self, stage: &'static str, round: u32, connections_left: usize) {
        if let Some(listener) = self.settings.progress {
            listener(Progress { stage, round, connections_left });
        }
    }
}
