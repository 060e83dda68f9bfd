//! The only place where time matters. Effort is counted in work; the clock is just a cap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::instant::Instant;

/// How long work that no result should lack may go on once the time is up.
const GRACE: Duration = Duration::from_secs(1);

/// The time is nearly up when no more is left than one part in so many of what has passed.
const NEARLY_UP: u32 = 7;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub round: u32,
    pub connections_left: usize,
}

pub type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

/// How long work may go on in haste after the clock has run out.
#[derive(Clone, Copy, Debug)]
pub struct Respite {
    /// Of the time that is left, if the clock ran out early.
    pub share: f64,
    /// On top of that. It is also the most once the time is really up.
    pub extra: Duration,
}

struct Granted {
    /// From the start.
    ends: Duration,
    extra: Duration,
}

pub struct Clock<'a> {
    started: Instant,
    deadline: Option<Instant>,
    interrupted: Option<&'a AtomicBool>,
    listener: Option<Listener<'a>>,
    cut_short: AtomicBool,
    grace_began: OnceLock<Instant>,
    respite: Mutex<Option<Granted>>,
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
            respite: Mutex::new(None),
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
        let is_up = self.is_up();
        let is_over = self.granted().as_mut().map_or(is_up, |respite| {
            let passed = self.started.elapsed();
            if is_up {
                respite.ends = respite.ends.min(passed + respite.extra);
            }
            passed >= respite.ends
        });
        if is_over {
            self.cut_short.store(true, Ordering::Relaxed);
        }
        self.was_cut_short()
    }

    /// For work that is far from done, and would leave no time to make the best of it.
    pub fn run_out_if_nearly_up(&self) {
        let soon = Instant::now().checked_add(self.started.elapsed() / NEARLY_UP);
        if self.granted().is_none() && soon.zip(self.deadline).is_some_and(|(soon, deadline)| soon >= deadline) {
            self.cut_short.store(true, Ordering::Relaxed);
        }
    }

    pub fn grant(&self, Respite { share, extra }: Respite, work: impl FnOnce()) {
        if !self.grants_respite {
            return;
        }
        let left = self.deadline.map_or(Duration::ZERO, |deadline| deadline.duration_since(Instant::now()));
        *self.granted() = Some(Granted { ends: self.started.elapsed() + left.mul_f64(share) + extra, extra });
        self.cut_short.store(false, Ordering::Relaxed);
        work();
        self.cut_short.store(true, Ordering::Relaxed);
        *self.granted() = None;
    }

    fn granted(&self) -> MutexGuard<'_, Option<Granted>> {
        self.respite.lock().unwrap_or_else(PoisonError::into_inner)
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

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn an_interruption_cuts_a_respite_down_to_its_extra() {
        let interrupted = AtomicBool::new(false);
        let clock = Clock::new(Instant::now().checked_add(HOUR), Some(&interrupted), None);
        let mut answers = Vec::new();
        for extra in [Duration::ZERO, HOUR] {
            interrupted.store(false, Ordering::Relaxed);
            clock.grant(Respite { share: 0.5, extra }, || {
                answers.push(clock.has_run_out());
                interrupted.store(true, Ordering::Relaxed);
                answers.push(clock.has_run_out());
            });
        }
        assert_eq!(answers, [false, true, false, false]);
        assert!(clock.was_cut_short());
    }
}
