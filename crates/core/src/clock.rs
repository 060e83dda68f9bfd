//! The only place where time matters. Effort is counted in work; the clock is just a cap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::{Progress, Settings};

pub struct Clock<'a> {
    settings: &'a Settings<'a>,
    struck: AtomicBool,
    /// When the last stage ended, and the work done by then.
    lap: Mutex<(Instant, u64)>,
}

impl<'a> Clock<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, struck: AtomicBool::new(false), lap: Mutex::new((Instant::now(), 0)) }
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

    /// Logs the time and the work that a stage took.
    pub fn end_stage(&self, stage: &str, work: u64) {
        let mut lap = self.lap.lock().unwrap_or_else(PoisonError::into_inner);
        let (started, work_before) = std::mem::replace(&mut *lap, (Instant::now(), work));
        log::info!("{stage}: {:.1} ms, {} cells expanded", started.elapsed().as_secs_f64() * 1e3, work - work_before);
    }

    pub fn report(&self, stage: &'static str, round: u32, connections_left: usize) {
        if let Some(listener) = self.settings.progress {
            listener(Progress { stage, round, connections_left });
        }
    }
}
