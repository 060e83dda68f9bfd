//! Delays the early signals of a matched group, and finds room for their meanders.

use std::collections::BTreeSet;

use copperwave_board::{Copper, NetId, Nm, Point, Track};
use copperwave_circuit::{Matched, SignalPath};
use copperwave_core::conflicts::rival;
use copperwave_core::net::{Neck, NetPlan, Wiring};
use copperwave_core::optimise::tidy;
use copperwave_core::params::STEP;
use copperwave_core::state::Router;

use super::find::Pair;
use super::meander::{Subject, Tuning};
use super::way::{delay_along, ways_along};
use crate::rejoin::join_up;

/// A signal is brought within this share of its group's tolerance, and no further.
const USED_TOLERANCE: f64 = 0.9;

/// The room that a group's tracks are given beyond their clearance, where they lack some for meanders.
const ELBOW_ROOM: Nm = Nm::from_um(700);

/// The room on each side that an early pair's neighbours are asked to leave it, in turn.
const ROOM_FOR_PAIRS: [Nm; 3] = [ELBOW_ROOM, Nm::from_um(400), Nm::from_um(1200)];

/// The length of track that a via is worth to the latest signal: little more than its delay.
const URGENT_VIA: Nm = Nm::from_um(2000);

/// This near to a pair's pads its neighbours stay, so that they can still leave their own.
const FAN_OUT: Nm = Nm::from_um(5000);

/// The widths at which a net that is still early looks for a roomier way.
const CORRIDORS: [Nm; 2] = [Nm::from_um(2000), Nm::from_um(1000)];

pub struct Group<'g> {
    pub matched: &'g Matched,
    pub pairs: &'g [&'g Pair],
    /// Those of its nets that may be changed.
    pub free: &'g [NetId],
}

impl Group<'_> {
    pub fn even_out(&self, router: &mut Router) {
        let save = |router: &Router| router.checkpoint_of(self.free.iter().copied());
        let singles: Vec<_> = self.free.iter().copied().filter(|&net| self.pair_of(net).is_none()).collect();
        let mut plain = save(router);
        let mut best = (self.meander_all(router), save(router));
        if best.0 > Nm::ZERO {
            router.restore(&plain);
            while self.hasten_latest(router, &singles) {}
            plain = save(router);
            let excess = self.meander_all(router);
            best = if excess < best.0 { (excess, save(router)) } else { best };
        }
        for room in [None].into_iter().chain(ROOM_FOR_PAIRS.map(Some)) {
            if best.0 == Nm::ZERO || singles.is_empty() || router.clock().is_late() {
                break;
            }
            router.restore(&plain);
            let cleared = |room| {
                self.matched.paths.iter().filter(|path| self.clear_room_for_pair(router, path, &singles, room)).count()
            };
            if room.map(cleared) == Some(0) {
                continue;
            }
            tidy::spread(router, &singles, ELBOW_ROOM);
            self.meander_all(router);
            let excess = self.move_early_nets(router, &singles);
            if excess < best.0 {
                best = (excess, save(router));
            }
        }
        router.restore(&best.1);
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

    /// A pair that is too early meanders where its neighbours in the group were, and these are routed again.
    /// Returns whether that was done.
    fn clear_room_for_pair(&self, router: &mut Router, path: &SignalPath, singles: &[NetId], room: Nm) -> bool {
        let leads =
            |net: &NetId| self.free.contains(net) && self.pair_of(*net).is_some_and(|pair| pair.nets[0] == *net);
        let Some(net) = router.board().pad(path[0][0]).net.filter(leads) else { return false };
        let earliest = self.delays(router).into_iter().max().unwrap_or_default() - self.tolerance();
        if delay_along(router.layout(), path).is_none_or(|delay| delay >= earliest) {
            return false;
        }
        let own = router.wiring(net);
        let pieces = own.tracks().flat_map(|track| track.pieces(track.length().0 / ELBOW_ROOM.0 + 1));
        let is_midway = |at: &Point| own.ties.iter().all(|tie| tie.at.distance(*at) > FAN_OUT.f64());
        let middle: Vec<_> = pieces.map(|piece| piece.start).filter(is_midway).collect();
        let mut neighbours = BTreeSet::new();
        for track in router.wiring(net).tracks() {
            let swath = Copper::Track(Track { width: track.width + room * 2, ..*track });
            router.layout().any_obstruction(&swath, |found| {
                neighbours.extend(rival(&found).filter(|other| singles.contains(other)));
                false
            });
        }
        let (neighbours, target) = (Vec::from_iter(neighbours), self.target(router));
        router.transaction(|router| {
            neighbours
                .iter()
                .for_each(|&other| router.rewire(other, router.wiring(other).with_holes(&middle, room * 2).sorted()));
            self.meander(router, path, target);
            if !neighbours.iter().all(|&other| join_up(router, other)) {
                return false;
            }
            tidy::tidy(router, &neighbours);
            true
        })
    }

    fn pair_of(&self, net: NetId) -> Option<&Pair> {
        self.pairs.iter().copied().find(|pair| pair.nets.contains(&net))
    }

    fn tolerance(&self) -> Nm {
        self.matched.tolerance.value.electrical_length()
    }

    fn delays(&self, router: &Router) -> Vec<Nm> {
        self.matched.paths.iter().filter_map(|path| delay_along(router.layout(), path)).collect()
    }

    fn target(&self, router: &Router) -> Nm {
        self.delays(router).into_iter().max().unwrap_or_default() - Nm::round(self.tolerance().f64() * USED_TOLERANCE)
    }

    /// Returns the [excess](Self::excess) that is left.
    fn meander_all(&self, router: &mut Router) -> Nm {
        let target = self.target(router);
        // Pairs go first, as they need the most room and cannot look for it elsewhere.
        let is_single =
            |path: &&SignalPath| router.board().pad(path[0][0]).net.and_then(|net| self.pair_of(net)).is_none();
        let mut paths: Vec<_> = self.matched.paths.iter().collect();
        paths.sort_by_key(is_single);
        paths.into_iter().for_each(|path| self.meander(router, path, target));
        self.excess(router)
    }

    /// By how much the signals, all together, are too early.
    fn excess(&self, router: &Router) -> Nm {
        let delays = self.delays(router);
        let earliest = delays.iter().copied().max().unwrap_or_default() - self.tolerance();
        delays.into_iter().map(|delay| (earliest - delay).max(Nm::ZERO)).sum()
    }

    fn meander(&self, router: &mut Router, path: &SignalPath, target: Nm) {
        for (leg, &[pad, _]) in path.iter().enumerate() {
            let Some(net) = router.board().pad(pad).net.filter(|net| self.free.contains(net)) else { continue };
            let Some(ways) = ways_along(router.layout(), path) else { continue };
            let subject = match self.pair_of(net) {
                None => Subject::Net(net),
                Some(pair) if pair.nets[0] == net => Subject::Pair(pair),
                Some(_) => continue,
            };
            let tuning = Tuning { subject, slowness: &router.board().slowness(net), way: Some(&ways[leg].tracks) };
            tuning.lengthen(router, target - ways.iter().map(|way| way.delay).sum::<Nm>());
        }
    }

    /// Routes a net that is too early again as if it were a wide one, and meanders it in the room that this finds.
    fn move_to_room(&self, router: &mut Router, path: &SignalPath, net: NetId, corridor: Nm, target: Nm) {
        let latest = target + Nm::round(self.tolerance().f64() * USED_TOLERANCE);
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
            let mut wiring = router.wiring(net).clone();
            for copper in &mut wiring.copper {
                if let Copper::Track(track) = copper {
                    *track = Track { width: usual.on(track.layer).full_width, ..*track };
                }
            }
            router.replan(usual, wiring.normalised());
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
                self.meander(router, path, target);
                let least = (before + self.tolerance() / 2).min(latest - self.tolerance());
                delay_along(router.layout(), path).is_some_and(|delay| least <= delay && delay <= latest)
            })
        });
    }
}
