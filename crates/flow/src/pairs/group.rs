//! Delays the early signals of a matched group, and finds room for their meanders.

use copperwave_board::{NetId, Nm};
use copperwave_circuit::{Matched, SignalPath};
use copperwave_core::net::{Neck, NetPlan, Wiring};
use copperwave_core::optimise::tidy;
use copperwave_core::params::STEP;
use copperwave_core::state::{Checkpoint, Router};

use super::find::Pair;
use super::meander::{Subject, Tuning};
use super::push::Neighbours;
use super::way::{delay_along, ways_along};
use crate::rejoin::join_up;

/// A signal is brought within this share of its group's tolerance, and no further.
const USED_TOLERANCE: f64 = 0.9;

/// The room that a group's tracks are given beyond their clearance, where they lack some for meanders.
const ELBOW_ROOM: Nm = Nm::from_um(700);

const PUSHING_ROUNDS: usize = 2;

/// The length of track that a via is worth to the latest signal: little more than its delay.
const URGENT_VIA: Nm = Nm::from_um(2000);

/// The widths at which a net that is still early looks for a roomier way.
const CORRIDORS: [Nm; 2] = [Nm::from_um(2000), Nm::from_um(1000)];

pub struct Group<'g> {
    pub matched: &'g Matched,
    pub neighbours: Neighbours<'g>,
    /// Those of its nets that may be changed.
    pub free: &'g [NetId],
}

/// The board with the least [excess](Group::excess) so far.
struct Best {
    excess: Nm,
    board: Checkpoint,
}

impl Best {
    fn note(&mut self, router: &Router, excess: Nm) {
        if excess < self.excess {
            *self = Self { excess, board: router.checkpoint() };
        }
    }

    fn may_improve(&self, router: &Router) -> bool {
        self.excess > Nm::ZERO && !router.clock().is_late()
    }
}

impl Group<'_> {
    /// Each way of finding room is tried only if those before it fell short.
    pub fn even_out(&self, router: &mut Router) {
        let singles: Vec<_> = self.free.iter().copied().filter(|&net| self.pair_of(net).is_none()).collect();
        let mut plain = router.checkpoint();
        let mut best = Best { excess: self.meander_all(router), board: router.checkpoint() };
        if best.may_improve(router) && !singles.is_empty() {
            router.restore(&plain);
            while self.hasten_latest(router, &singles) {}
            plain = router.checkpoint();
            let excess = self.meander_all(router);
            best.note(router, excess);
        }
        if best.may_improve(router) && !singles.is_empty() {
            router.restore(&plain);
            tidy::spread(router, &singles, ELBOW_ROOM);
            self.meander_all(router);
            let excess = self.move_early_nets(router, &singles);
            best.note(router, excess);
        }
        // A track that has its meanders cannot be pushed, so they are laid from one side of the bundle to the other.
        let mut paths = Vec::from_iter(&self.matched.paths);
        paths.sort_by_key(|path| router.board().pad(path[0][0]).position);
        for start in [&plain, &plain, &best.board.clone()] {
            self.push_apart(router, start, &paths, &mut best);
            paths.reverse();
        }
        router.restore(&best.board);
    }

    /// Meanders the paths in turn, each pushing its neighbours aside. If that delays the latest signal, it starts again
    /// with that in mind.
    fn push_apart(&self, router: &mut Router, start: &Checkpoint, paths: &[&SignalPath], best: &mut Best) {
        let mut aim = None;
        for _ in 0..PUSHING_ROUNDS {
            if !best.may_improve(router) {
                return;
            }
            router.restore(start);
            let target = aim.unwrap_or_else(|| self.target(router));
            paths.iter().for_each(|path| self.meander(router, path, target, Some(self.neighbours)));
            let excess = self.meander_all(router);
            best.note(router, excess);
            aim = Some(self.target(router));
            if aim <= Some(target) {
                return;
            }
        }
    }

    /// Routes the latest signal again by its quickest way, as all others would have to make up its detour.
    /// Returns whether that gained a good part of the tolerance.
    fn hasten_latest(&self, router: &mut Router, singles: &[NetId]) -> bool {
        let delays = self.matched.paths.iter().filter_map(|path| Some((delay_along(router.layout(), path)?, path)));
        let Some((before, path)) = delays.max_by_key(|&(delay, _)| delay) else { return false };
        let net = router.board().pad(path[0][0]).net.filter(|net| singles.contains(net));
        let Some(net) = net.filter(|_| self.excess(router) > Nm::ZERO && !router.clock().is_late()) else {
            return false;
        };
        let usual = router.plan().net(net).clone();
        router.transaction(|router| {
            router.replan(NetPlan { dearest_via: Some(URGENT_VIA), ..usual.clone() }, Wiring::default());
            if !join_up(router, net) {
                return false;
            }
            router.replan(usual, router.wiring(net).clone());
            tidy::tidy(router, &[net]);
            let own = self.matched.paths.iter().filter(|path| router.board().pad(path[0][0]).net == Some(net));
            own.map(|path| delay_along(router.layout(), path))
                .all(|it| it.is_some_and(|it| it < before - self.tolerance() / 4))
        })
    }

    /// Returns the [excess](Self::excess) that is left.
    fn move_early_nets(&self, router: &mut Router, singles: &[NetId]) -> Nm {
        let target = self.target(router);
        for path in &self.matched.paths {
            let Some(net) = router.board().pad(path[0][0]).net.filter(|net| singles.contains(net)) else { continue };
            CORRIDORS.into_iter().for_each(|corridor| self.move_to_room(router, path, net, corridor, target));
        }
        // Those that moved have left room behind.
        self.meander_all(router)
    }

    fn pair_of(&self, net: NetId) -> Option<&Pair> {
        self.neighbours.pairs.iter().copied().find(|pair| pair.nets.contains(&net))
    }

    /// The path of the other net of a pair.
    fn partner_of(&self, router: &Router, path: &SignalPath) -> Option<&SignalPath> {
        let net_of = |path: &SignalPath| router.board().pad(path[0][0]).net;
        let pair = self.pair_of(net_of(path)?)?;
        self.matched
            .paths
            .iter()
            .find(|other| net_of(other).is_some_and(|net| pair.nets.contains(&net)) && net_of(other) != net_of(path))
    }

    fn used_tolerance(&self) -> Nm {
        Nm::round(self.tolerance().f64() * USED_TOLERANCE)
    }

    fn tolerance(&self) -> Nm {
        self.matched.tolerance.value.electrical_length()
    }

    fn delays(&self, router: &Router) -> Vec<Nm> {
        self.matched.paths.iter().filter_map(|path| delay_along(router.layout(), path)).collect()
    }

    fn target(&self, router: &Router) -> Nm {
        self.delays(router).into_iter().max().unwrap_or_default() - self.used_tolerance()
    }

    /// Returns the [excess](Self::excess) that is left.
    fn meander_all(&self, router: &mut Router) -> Nm {
        let target = self.target(router);
        // Pairs go first, as they need the most room and cannot look for it elsewhere.
        let is_single =
            |path: &&SignalPath| router.board().pad(path[0][0]).net.and_then(|net| self.pair_of(net)).is_none();
        let mut paths: Vec<_> = self.matched.paths.iter().collect();
        paths.sort_by_key(is_single);
        paths.into_iter().for_each(|path| self.meander(router, path, target, None));
        self.excess(router)
    }

    /// By how much the signals, all together, are too early.
    fn excess(&self, router: &Router) -> Nm {
        let delays = self.delays(router);
        let earliest = delays.iter().copied().max().unwrap_or_default() - self.tolerance();
        delays.into_iter().map(|delay| (earliest - delay).max(Nm::ZERO)).sum()
    }

    fn meander(&self, router: &mut Router, path: &SignalPath, target: Nm, neighbours: Option<Neighbours>) {
        for (leg, &[pad, _]) in path.iter().enumerate() {
            let Some(net) = router.board().pad(pad).net.filter(|net| self.free.contains(net)) else { continue };
            let Some(ways) = ways_along(router.layout(), path) else { continue };
            let subject = match self.pair_of(net) {
                None => Subject::Net(net),
                Some(pair) if pair.nets[0] == net => Subject::Pair(pair),
                Some(_) => continue,
            };
            let tuning =
                Tuning { subject, slowness: &router.board().slowness(net), way: Some(&ways[leg].tracks), neighbours };
            let own = ways.iter().map(|way| way.delay).sum::<Nm>();
            let partner =
                self.partner_of(router, path).and_then(|path| delay_along(router.layout(), path)).unwrap_or(own);
            // The earlier net of a pair is brought in too, as far as that leaves the later one in.
            tuning.lengthen(router, (target - own.min(partner)).min(target + self.used_tolerance() - own.max(partner)));
        }
    }

    /// Routes a net that is too early again as if it were a wide one, and meanders it in the room that this finds.
    fn move_to_room(&self, router: &mut Router, path: &SignalPath, net: NetId, corridor: Nm, target: Nm) {
        let latest = target + self.used_tolerance();
        let before = delay_along(router.layout(), path).filter(|&delay| delay < latest - self.tolerance());
        let usual = router.plan().net(net).clone();
        let Some(before) = before.filter(|_| corridor > usual.width && !router.clock().is_late()) else { return };
        let mut wide =
            NetPlan { width: corridor, necks: vec![Neck { width: usual.width, surcharge: 2 * STEP }], ..usual.clone() };
        wide.by_layer.iter_mut().for_each(|layer| layer.full_width = corridor);
        wide.relaxations.neck_down = true;
        router.transaction(|router| {
            router.replan(wide, Wiring::default());
            if !join_up(router, net) {
                return false;
            }
            let wiring = usual.within_full_widths(router.wiring(net));
            router.replan(usual, wiring);
            if router.net(net).missing > 0 || !router.conflicts(net).is_empty() {
                return false;
            }
            let plain = router.checkpoint_of([net]);
            // Straightening makes long lanes, but may draw them back against their neighbours.
            [true, false].into_iter().any(|straightens| {
                router.restore(&plain);
                if straightens {
                    tidy::tidy(router, &[net]);
                    tidy::spread(router, &[net], corridor / 2);
                }
                self.meander(router, path, target, None);
                let least = (before + self.tolerance() / 2).min(latest - self.tolerance());
                delay_along(router.layout(), path).is_some_and(|delay| least <= delay && delay <= latest)
            })
        });
    }
}
