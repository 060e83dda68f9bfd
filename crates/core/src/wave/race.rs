//! Runs the waves for one connection.
//!
//! A wave that must pay dearly to enter its target's corner first floods everything cheaper, while one that starts
//! in that corner pays at once. So when a search drags on, a second wave starts from the far end, and the first to
//! arrive, or their meeting, wins. They advance in fixed turns, so the winner does not depend on threads.

use std::sync::{Mutex, PoisonError};

use copperwave_grid::Node;

use super::flood::{FLOOD_RANGE, Flood};
use super::{BlockField, BreadthFirst, Field, LeastCost, Path, Search, Status};
use crate::params::wave::{
    GOOD_MEETING, HEAD_START, HEAD_START_PER_STEP, LARGE_FLOOD, LONGEST_TURN, SHORTEST_TURN, WORK_PER_BLOCK,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaveKind {
    /// Least cost first, with 45° tracks, rip-up and tidying.
    #[default]
    LeastCost,
    /// Lee's plain wave: right angles, one pass.
    BreadthFirst,
}

/// A cell at which a path may start or end, with the cost of doing so.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub node: Node,
    pub cost: u32,
}

/// What a connection is to join.
#[derive(Clone, Copy, Debug)]
pub struct Ends<'a> {
    pub sources: &'a [Port],
    /// Reaching any of these ends the search.
    pub targets: &'a [Port],
    /// The targets that are aimed for, from which the second wave starts.
    pub goals: &'a [Port],
    /// In steps.
    pub distance: u64,
}

impl Ends<'_> {
    /// What it takes to set the waves off.
    fn work(&self) -> u64 {
        (self.sources.len() + self.targets.len()) as u64 / 4
    }
}

/// Scratch space for as many waves as run at once.
#[derive(Debug)]
pub struct Waves {
    kind: WaveKind,
    spare: Mutex<Vec<LeastCost>>,
    floods: Mutex<Vec<Flood>>,
    /// Large floods take turns, so that their memory does not add up with the number of threads.
    large_flood: Mutex<()>,
    plain: Mutex<BreadthFirst>,
}

impl Waves {
    pub fn new(kind: WaveKind) -> Self {
        Self {
            kind,
            spare: Mutex::default(),
            floods: Mutex::default(),
            plain: Mutex::default(),
            large_flood: Mutex::default(),
        }
    }

    pub fn is_plain(&self) -> bool {
        self.kind == WaveKind::BreadthFirst
    }

    /// The path from a source to a target, and the cells expanded. The second search runs back from the goals.
    pub fn race<F: Field + Sync>(&self, searches: [&Search<F>; 2], ends: Ends) -> (Option<Path>, u64) {
        self.race_until(searches, ends, || false)
    }

    /// As [`Self::race_until`], by the flood. Where that finds no path, the race looks for one beyond its range.
    pub fn flood_until<F: BlockField + Sync>(
        &self,
        searches: [&Search<F>; 2],
        ends: Ends,
        stop: impl Fn() -> bool,
    ) -> (Option<Path>, u64) {
        let mut work = 0;
        if !self.is_plain() {
            let floods = || self.floods.lock().unwrap_or_else(PoisonError::into_inner);
            let mut flood = floods().pop().unwrap_or_default();
            let mut permit = None;
            let path = flood.find(searches, ends, |blocks| {
                if blocks >= LARGE_FLOOD {
                    permit.get_or_insert_with(|| self.large_flood.lock());
                }
                stop()
            });
            work = ends.work() + flood.turns() * WORK_PER_BLOCK;
            floods().extend((flood.turns() < LARGE_FLOOD).then_some(flood));
            if path.is_some() || searches[0].limit < FLOOD_RANGE || stop() {
                return (path, work);
            }
        }
        let (path, more) = self.race_until(searches, ends, stop);
        (path, work + more)
    }

    /// Asks `stop` between the turns of a long search, and finds no path if the answer is yes.
    pub fn race_until<F: Field + Sync>(
        &self,
        searches: [&Search<F>; 2],
        ends: Ends,
        stop: impl Fn() -> bool,
    ) -> (Option<Path>, u64) {
        let Ends { sources, targets, goals, distance } = ends;
        let node = |port: &Port| port.node;
        if self.is_plain() {
            let mut wave = self.plain.lock().unwrap_or_else(PoisonError::into_inner);
            return (wave.find(searches[0], sources.iter().map(node), targets.iter().map(node)), wave.expansions);
        }
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let started = |search, from: &[Port], to: &[Port]| {
            let mut wave = spare().pop().unwrap_or_default();
            wave.start(search, from.iter().map(|port| (node(port), port.cost)), to.iter().map(node));
            wave
        };
        let mut forwards = started(searches[0], sources, targets);
        let mut status = forwards.advance(searches[0], HEAD_START + distance * HEAD_START_PER_STEP);
        let mut work = ends.work();
        if status == Status::Running {
            let mut backwards = started(searches[1], goals, sources);
            status = reversed(backwards.advance(searches[1], forwards.expansions));
            let mut meeting = None;
            while status == Status::Running && !stop() {
                let size = searches[0].size;
                let (ours, theirs) = rayon::join(|| forwards.meet(&backwards), || backwards.meet(&forwards));
                meeting = [meeting, ours, theirs].into_iter().flatten().min();
                let is_good = |cost: u32| {
                    cost <= searches[0].limit
                        && f64::from(cost) <= f64::from(forwards.front.max(backwards.front)) * GOOD_MEETING
                };
                if let Some((cost, node)) = meeting.filter(|&(cost, _)| is_good(cost)) {
                    let mut nodes = forwards.read_back(size, node);
                    nodes.extend(backwards.read_back(size, node).into_iter().rev().skip(1));
                    status = Status::Found(Path { nodes, cost });
                    break;
                }
                let turn = (forwards.expansions / 4).clamp(SHORTEST_TURN, LONGEST_TURN);
                let (ahead, behind) =
                    rayon::join(|| forwards.advance(searches[0], turn), || backwards.advance(searches[1], turn));
                status = if ahead == Status::Running { reversed(behind) } else { ahead };
            }
            work += backwards.expansions;
            spare().push(backwards);
        }
        work += forwards.expansions;
        spare().push(forwards);
        (if let Status::Found(path) = status { Some(path) } else { None }, work)
    }
}

fn reversed(mut status: Status) -> Status {
    if let Status::Found(path) = &mut status {
        path.nodes.reverse();
    }
    status
}
