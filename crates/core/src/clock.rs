//! The only place where time matters. Effort is counted in work; the clock is just a cap.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::instant::Instant;

/// How long work that no result should lack may go on once the time is up.
const GRACE: Duration = Duration::from_secs(1);

/// How long connections may still be made in haste once the time is up.
const RESPITE: Duration = Duration::from_millis(500);

/// The time is nearly up when no more is left than one part in so many of what has passed.
const NEARLY_UP: u32 = 7;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub round: u32,
    pub connections_left: usize,
}

pub type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

pub struct Clock<'a> {
    started: Instant,
    deadline: Option<Instant>,
    interrupted: Option<&'a AtomicBool>,
    listener: Option<Listener<'a>>,
    cut_short: AtomicBool,
    grace_began: OnceLock<Instant>,
    respite_began: OnceLock<Instant>,
    /// In microseconds from the start; zero outside a respite.
    respite_ends: AtomicU64,
    grants_respite: bool,
    /// When the last stage ended, and the work done by then.
    lap: Mutex<(Instant, u64)>,
}

impl<'a> Clock<'a> {
    pub fn new(deadline: Option<Instant>, interrupted: Option<&'a AtomicBool>, listener: Option<Listener<'a>>) -> Self {
        Self {
            started: Instant::now(),
            deadline,
            interrupted,
            listener,
            cut_short: AtomicBool::new(false),
            grace_began: OnceLock::new(),
            respite_began: OnceLock::new(),
            respite_ends: AtomicU64::new(0),
            grants_respite: true,
            lap: Mutex::new((Instant::now(), 0)),
        }
    }

    pub fn with_respite(self, grants_respite: bool) -> Self {
        Self { grants_respite, ..self }
    }

    /// Whether the time is up or the user has interrupted. Ask only where work can be cut short: a yes marks the whole
    /// run as cut short.
    pub fn has_run_out(&self) -> bool {
        let is_over = match self.respite_ends.load(Ordering::Relaxed) {
            0 => self.is_up(),
            end => {
                self.started.elapsed() >= Duration::from_micros(end)
                    || (self.is_up() && self.respite_began.get_or_init(Instant::now).elapsed() >= RESPITE)
            }
        };
        if is_over {
            self.cut_short.store(true, Ordering::Relaxed);
        }
        self.was_cut_short()
    }

    /// For work that is far from done, and would leave no time to make the best of it.
    pub fn run_out_if_nearly_up(&self) {
        let soon = Instant::now().checked_add(self.started.elapsed() / NEARLY_UP);
        let is_in_respite = self.respite_ends.load(Ordering::Relaxed) > 0;
        if !is_in_respite && soon.zip(self.deadline).is_some_and(|(soon, deadline)| soon >= deadline) {
            self.cut_short.store(true, Ordering::Relaxed);
        }
    }

    /// Lets `work` go on after the clock has run out, for a share of what is left: the time until it is really up, and half
    /// a second more.
    pub fn grant_respite(&self, share: f64, work: impl FnOnce()) {
        if !self.grants_respite {
            return;
        }
        let passed = self.started.elapsed();
        let limit =
            self.deadline.filter(|_| !self.is_up()).map_or(passed, |deadline| deadline.duration_since(self.started));
        let end = passed + (limit + RESPITE).saturating_sub(passed).mul_f64(share);
        self.respite_ends.store(end.as_micros() as u64, Ordering::Relaxed);
        self.cut_short.store(false, Ordering::Relaxed);
        work();
        self.cut_short.store(true, Ordering::Relaxed);
        self.respite_ends.store(0, Ordering::Relaxed);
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
