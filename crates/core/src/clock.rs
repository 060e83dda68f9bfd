//! The only place where time matters. Effort is counted in work; the clock is just a cap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::instant::Instant;

/// How long work that no result should lack may go on once the time is up.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub round: u32,
    pub connections_left: usize,
}

pub type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

pub struct Clock<'a> {
    deadline: Option<Instant>,
    interrupted: Option<&'a AtomicBool>,
    listener: Option<Listener<'a>>,
    cut_short: AtomicBool,
    grace_began: OnceLock<Instant>,
    /// When the last stage ended, and the work done by then.
    lap: Mutex<(Instant, u64)>,
}

impl<'a> Clock<'a> {
    pub fn new(deadline: Option<Instant>, interrupted: Option<&'a AtomicBool>, listener: Option<Listener<'a>>) -> Self {
        Self {
            deadline,
            interrupted,
            listener,
            cut_short: AtomicBool::new(false),
            grace_began: OnceLock::new(),
            lap: Mutex::new((Instant::now(), 0)),
        }
    }

    /// Whether the time is up or the user has interrupted. Ask only where work can be cut short: a yes marks the whole
    /// run as cut short.
    pub fn has_run_out(&self) -> bool {
        if self.is_up() {
            self.cut_short.store(true, Ordering::Relaxed);
        }
        self.was_cut_short()
    }

    /// Like [`Self::has_run_out`], but only from a second after it was first asked with the time up.
    pub fn is_overdue(&self) -> bool {
        self.is_past(GRACE)
    }

    /// For work that a result is the better for, such as tidying. It leaves most of that second to the rest.
    pub fn is_late(&self) -> bool {
        self.is_past(GRACE / 3)
    }

    fn is_past(&self, grace: Duration) -> bool {
        self.is_up() && self.grace_began.get_or_init(Instant::now).elapsed() > grace && self.has_run_out()
    }

    fn is_up(&self) -> bool {
        self.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether any work was cut short.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }

    /// Logs the time and the work that a stage took.
    pub fn end_stage(&self, stage: &str, work: u64) {
        let mut lap = self.lap.lock().unwrap_or_else(PoisonError::into_inner);
        let (started, work_before) = std::mem::replace(&mut *lap, (Instant::now(), work));
        log::info!("{stage}: {:.1} ms, {} cells expanded", started.elapsed().as_secs_f64() * 1e3, work - work_before);
    }

    pub fn report(&self, stage: &'static str, round: u32, connections_left: usize) {
        if let Some(listener) = self.listener {
            listener(Progress { stage, round, connections_left });
        }
    }
}
