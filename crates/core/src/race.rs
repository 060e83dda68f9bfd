//! Runs the waves for one connection.
//!
//! A wave that must pay dearly to enter its target's corner first floods everything cheaper, while one that starts
//! in that corner pays at once. So when a search drags on, a second wave starts from the far end, and the first to
//! arrive, or their meeting, wins. They advance in fixed turns, so the winner does not depend on threads.

use std::sync::{Mutex, PoisonError};

use crate::Wave;
use crate::connect::Port;
use crate::wave::{BreadthFirst, Field, LeastCost, Path, Search, Status};

/// Most searches end within this many cells, and a few for each step of the way.
const HEAD_START: u64 = 200;

/// A meeting ends the race when it costs no more than this times what any other path still must.
const GOOD_MEETING: f64 = 1.1;

const SHORTEST_TURN: u64 = 300;
const LONGEST_TURN: u64 = 16_000;

/// Scratch space for as many waves as run at once.
#[derive(Debug)]
pub struct Waves {
    kind: Wave,
    spare: Mutex<Vec<LeastCost>>,
    plain: Mutex<BreadthFirst>,
}

impl Waves {
    pub fn new(kind: Wave) -> Self {
        Self { kind, spare: Mutex::default(), plain: Mutex::default() }
    }

    pub fn is_plain(&self) -> bool {
        self.kind == Wave::BreadthFirst
    }

    /// The path from `sources` to `targets[0]` and the work done. The second search runs back from `targets[1]`.
    /// `steps` is the distance to cover.
    pub fn race<F: Field + Sync>(
        &self,
        searches: [&Search<F>; 2],
        sources: &[Port],
        targets: [&[Port]; 2],
        steps: u64,
    ) -> (Option<Path>, u64) {
        let node = |port: &Port| port.contact.node;
        if self.is_plain() {
            let mut wave = self.plain.lock().unwrap_or_else(PoisonError::into_inner);
            return (wave.find(searches[0], sources.iter().map(node), targets[0].iter().map(node)), wave.expansions);
        }
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let started = |search, from: &[Port], to: &[Port]| {
            let mut wave = spare().pop().unwrap_or_default();
            wave.start(search, from.iter().map(|port| (node(port), port.cost)), to.iter().map(node));
            wave
        };
        let mut forwards = started(searches[0], sources, targets[0]);
        let mut status = forwards.advance(searches[0], HEAD_START + steps * 5);
        let mut work = (sources.len() + targets[0].len()) as u64 / 4;
        if status == Status::Running {
            let mut backwards = started(searches[1], targets[1], sources);
            status = reversed(backwards.advance(searches[1], forwards.expansions));
            let mut meeting = None;
            while status == Status::Running {
                let size = searches[0].size;
                let (ours, theirs) =
                    rayon::join(|| forwards.meet(&backwards, size), || backwards.meet(&forwards, size));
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
