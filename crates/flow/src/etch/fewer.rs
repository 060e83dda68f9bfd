//! Takes links out by simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).
//!
//! A move lays a linked branch on the copper side across whatever is there, and reroutes what it crossed. Often that
//! only hands the link to another net, but from there it may go for good.

use copperwave_board::{Copper, NetId, Nm, Track, maths};
use copperwave_core::conflicts::{conflict_cells, rival};
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::Graph;
use copperwave_core::optimise::polish;
use copperwave_core::params::STEP;
use copperwave_core::params::strategy::{DRAFT_FINENESS, USUAL_FINENESS};
use copperwave_core::random;
use copperwave_core::state::Router;
use copperwave_core::strategy::regrid;
use fastrand::Rng;

use super::wave::LINK_WEIGHT;
use super::{Etch, Manner};

/// The detour that is better than a link, and than an open connection.
const LINK_WORTH: Nm = Nm::from_um(300_000);
const CONNECTION_WORTH: Nm = Nm::from_um(3_000_000);

/// In the mildest heat, a move that adds this much is taken about one time in three.
const TEMPERATURE: Nm = Nm::from_um(70_000);

/// The moves of one heat: these, and as many again for each link.
const MOVES: usize = 40;

/// A small board has few moves to try.
const MOST_MOVES_PER_CONNECTION: usize = 10;

/// The nets that a link's track crosses must all find another way, which more than these hardly ever do.
const MOST_CROSSED: usize = 3;

/// Work and heats without saving a link, after which to give up.
const PATIENCE: u64 = 10_000_000;
const MOST_IDLE_HEATS: i64 = 12;
const MOST_WORK: u64 = 150_000_000;

/// How many times as long to go on while a connection is open.
const PATIENCE_WHILE_OPEN: u64 = 4;

/// A tiny board gives up sooner: after this much, times the square of its connections.
const TINY_PATIENCE: u64 = 100_000;

/// A net, and its link; `None` stands for the connections that it lacks.
type Defect = (NetId, Option<Track>);

struct Annealer<'r, 'a> {
    router: &'r mut Router<'a>,
    etch: Etch,
    random: Rng,
}

pub fn lessen_links(router: &mut Router, etch: Etch, seed: u64) {
    let etch = Etch { via_price: LINK_WORTH / 2, ..etch };
    let mut annealer = Annealer { etch, router, random: Rng::with_seed(seed) };
    annealer.anneal();
    annealer.router.set_process(etch.process());
    let nets = annealer.router.routed_nets();
    polish(annealer.router, &nets);
    annealer.shorten();
    router.set_process(etch.process());
}

impl Annealer<'_, '_> {
    /// Heats the best routing again and again, and hotter when that saved nothing. The grid is by turns coarse, for quick
    /// moves, and as usual, for more ways between pins.
    fn anneal(&mut self) {
        let (mut fewest, mut idle, mut work_at_fewest) = (self.defects().len(), 0, self.router.work());
        let last_work = self.router.work() + MOST_WORK;
        let patience = PATIENCE.min(TINY_PATIENCE.saturating_mul((self.router.connections() as u64).pow(2)));
        for fineness in [DRAFT_FINENESS, USUAL_FINENESS].into_iter().cycle() {
            let patience = if self.router.missing() > 0 { patience * PATIENCE_WHILE_OPEN } else { patience };
            let is_stuck = self.router.work() - work_at_fewest > patience || idle >= MOST_IDLE_HEATS;
            if fewest == 0 || is_stuck || self.router.work() > last_work || self.router.clock().has_run_out() {
                break;
            }
            regrid(self.router, fineness, &mut self.random);
            let moves = (MOVES * (1 + fewest)).min(MOST_MOVES_PER_CONNECTION * self.router.connections());
            self.heat(TEMPERATURE * (1 + idle.min(2)), moves, last_work);
            let left = self.defects().len();
            log::debug!("{left} links or open nets, work {}", self.router.work());
            idle += 1;
            if left < fewest {
                (fewest, idle, work_at_fewest) = (left, 0, self.router.work());
            }
        }
    }

    /// Leaves the router with the best routing that it passed through.
    fn heat(&mut self, temperature: Nm, moves: usize, last_work: u64) {
        let mut best = (self.cost(), self.router.checkpoint());
        for round in 0..moves {
            if round % 16 == 15 {
                self.router.fade_history(200);
            }
            let defects = self.defects();
            if defects.is_empty() || self.router.work() > last_work || self.router.clock().has_run_out() {
                break;
            }
            self.router.clock().report("saving links", round as u32 + 1, self.router.missing());
            let defect = defects[random::index(&mut self.random, defects.len())];
            let overlap = 4 << self.random.u32(..6);
            let slack = Nm::round(-temperature.f64() * maths::ln(1.0 - self.random.f64()));
            if self.attempt(defect, Some(overlap), slack) && self.cost() < best.0 {
                best = (self.cost(), self.router.checkpoint());
            }
        }
        self.router.restore(&best.1);
    }

    fn shorten(&mut self) {
        for defect in self.defects() {
            self.attempt(defect, None, Nm::ZERO);
        }
    }

    fn defects(&self) -> Vec<Defect> {
        let of_net = |net: NetId| {
            let state = self.router.net(net);
            let links =
                self.router.wiring(net).tracks().filter(|track| self.etch.is_link(track)).map(|&track| Some(track));
            links.chain((state.missing > 0).then_some(None)).map(move |link| (net, link))
        };
        self.router.routed_nets().into_iter().flat_map(of_net).collect()
    }

    fn cost(&self) -> Nm {
        let cost = |track: &Track| match self.etch.is_link(track) {
            true => LINK_WORTH + track.length() * i64::from(LINK_WEIGHT),
            false => track.length(),
        };
        self.router.layout().tracks().map(cost).sum::<Nm>() + CONNECTION_WORTH * self.router.missing() as i64
    }

    /// Makes a move, and takes it back unless it is legal and adds less than `slack`. Returns whether it stands.
    fn attempt(&mut self, (net, link): Defect, overlap: Option<u32>, slack: Nm) -> bool {
        let (before, most) = (self.router.checkpoint(), self.cost() + slack);
        self.rip_up(net, |copper| link.is_some_and(|link| *copper == Copper::Track(link)));
        let stands = self.rejoin((net, link), overlap, most);
        if !stands {
            self.router.restore(&before);
        }
        stands
    }

    /// Rips up the branches that hold the picked copper and, now and then, others of the net, for a tree of a new shape.
    fn rip_up(&mut self, net: NetId, picked: impl Fn(&Copper) -> bool) {
        let wiring = self.router.wiring(net);
        let branches = Graph::new(wiring).branches();
        let share = if self.random.u8(..4) == 0 { 4.0 / self.router.plan().net(net).connections() as f64 } else { 0.0 };
        let mut ripped = branches.table(false);
        ripped.iter_mut().for_each(|ripped| *ripped = self.random.f64() < share);
        for (copper, branch) in wiring.copper.iter().zip(branches.iter()) {
            ripped[branch] |= picked(copper);
        }
        self.router.rewire(net, wiring.without(|index| ripped[branches.of(index)]));
    }

    /// Joins a net up, and then those that it crossed. Returns whether that ends legal, at a cost under `most`.
    fn rejoin(&mut self, (net, link): Defect, overlap: Option<u32>, most: Nm) -> bool {
        if overlap.is_some() {
            self.join(net, if link.is_some() { Manner::OnCopper } else { Manner::Thorough }, overlap, None);
        }
        // Pads alone may wall a pin in.
        if self.router.net(net).missing > 0 {
            self.join(net, Manner::Scouted { most_links: links_within(self.budget(most, &[net])) }, None, None);
        }
        let Some(mut crossed) = self.push_aside(net) else { return false };
        if link.is_some() && crossed.len() > MOST_CROSSED {
            return false;
        }
        random::shuffle(&mut self.random, &mut crossed);
        while let Some(&next) = crossed.last() {
            let budget = self.budget(most, &crossed);
            if budget <= Nm::ZERO {
                return false;
            }
            self.join(next, Manner::Scouted { most_links: links_within(budget) }, None, Some(budget));
            if self.push_aside(next).is_none_or(|rivals| !rivals.is_empty()) {
                return false;
            }
            crossed.pop();
        }
        self.cost() < most
    }

    /// What these nets still lack is counted as free, so that only a hopeless move ends early.
    fn budget(&self, most: Nm, owing: &[NetId]) -> Nm {
        let owed: usize = owing.iter().map(|&net| self.router.net(net).missing).sum();
        most - self.cost() + CONNECTION_WORTH * owed as i64
    }

    fn join(&mut self, net: NetId, manner: Manner, overlap: Option<u32>, budget: Option<Nm>) {
        self.router.set_process(Etch { manner, ..self.etch }.process());
        // The wave also pays for bends and history, which the budget does not count.
        let in_steps = |budget: Nm| (budget + LINK_WORTH / 2).f64() / self.router.grid().lattice.pitch().f64();
        let limit = budget.map(|budget| (in_steps(budget) * f64::from(STEP)) as u32);
        // A wave that is kept near its ends would lay a link where a long way round exists.
        let board = self.router.board().bounds();
        let bounds = Bounds { margin: board.width().max(board.height()), limit, focus: None };
        let (wiring, prices) = (self.router.wiring(net).clone(), Prices { overlap, graze: 16, ..Prices::FIRST });
        let view = self.router.view(&[net]);
        let attempt = connect(view, view.plan().net(net), wiring, &prices, bounds);
        self.router.commit(net, attempt);
    }

    /// Rips up what the net collides with, and returns whose it was; `None` if some of it cannot be ripped up.
    /// The places grow dearer, so that the next try goes elsewhere.
    fn push_aside(&mut self, net: NetId) -> Option<Vec<NetId>> {
        const HISTORY: u32 = 56;
        let (router, mut rivals, mut cells) = (&*self.router, Vec::new(), Vec::new());
        for (index, obstruction) in router.conflicts(net) {
            rivals.push(rival(&obstruction).filter(|&other| other != net));
            conflict_cells(router, &router.wiring(net).copper[index], &obstruction, &mut cells);
        }
        self.router.add_history(&cells, HISTORY);
        rivals.sort_unstable();
        rivals.dedup();
        let rivals: Vec<_> = rivals.into_iter().collect::<Option<_>>()?;
        for &other in &rivals {
            let copper = &self.router.wiring(other).copper;
            let crossed: Vec<_> = self.router.conflicts(other).into_iter().map(|(index, _)| copper[index]).collect();
            self.rip_up(other, |copper| crossed.contains(copper));
        }
        Some(rivals)
    }
}

fn links_within(budget: Nm) -> usize {
    (budget.0.max(0) / LINK_WORTH.0) as usize
}
