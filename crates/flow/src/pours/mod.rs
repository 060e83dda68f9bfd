//! Hands poured nets over to their fills.
//!
//! A poured net is negotiated like any other, as a skeleton of tracks that keeps a way open to each of its pads. Once
//! the zones are filled, whatever the fills make needless is taken out, and the links that remain are rerouted from
//! fill to fill and strengthened. Each step stands only if an exact refill shows that nothing came apart.

mod cutters;
mod fills;
mod islands;
mod links;
mod reduce;

use copperwave_board::{Fill, LayerSet, NetId, Nm, Rect};
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Graph, PieceId};
use copperwave_core::optimise::{polish, tidy};
use copperwave_core::state::{Guard, Router};
use copperwave_layout::{Connectivity, Layout};
use copperwave_pour::Filler;

use crate::bystanders::Bystanders;
use crate::planes::Zoning;
use crate::power::{Power, drop_loose_fittings};

pub use fills::{Fills, feed};
pub use islands::join_islands;
pub use links::{STURDY_LINK, links};

/// Whether each try at taking out the fittings at a cut is thorough. After the last, the whole step is given up.
const WITHDRAWALS: [bool; 5] = [false, false, true, true, true];

/// The tracks that one net gets back can take the fill from another.
const WARY_ROUNDS: usize = 3;

struct Pours<'r, 'a> {
    router: &'r mut Router<'a>,
    planes: LayerSet,
    bystanders: &'r Bystanders<'a>,
    filler: Filler<'a>,
    /// The board without any routed copper.
    bare: Layout<'a>,
    nets: Vec<NetId>,
    /// With their islands, round the layout as it is.
    fills: Vec<Fill>,
    crumbs: Vec<Fill>,
    /// The connections that each of `nets` lacks with those fills.
    open: Vec<usize>,
    /// The cuts and starved thermals in the pours of the bystanders.
    harm: usize,
    /// Those that the last step took apart.
    losers: Vec<NetId>,
}

/// Without `power`, the links stay as the plain wave laid them.
pub fn settle<'a>(
    router: &mut Router<'a>,
    zoning: &Zoning,
    bystanders: &mut Bystanders<'a>,
    power: Option<&Power>,
) -> Fills<'a> {
    let (board, clock) = (router.board(), router.clock());
    let filler = bystanders.take_filler().unwrap_or_else(|| Filler::new(router.layout()));
    let filler = filler.stopped_by(move || clock.is_overdue());
    if board.zones.is_empty() {
        return Fills::new(router, filler, Vec::new());
    }
    clock.report("filling", 1, router.missing());
    let nets = router.plan().routed().filter(|plan| zoning.is_poured(plan.net)).map(|plan| plan.net).collect();
    let mut pours = Pours {
        router,
        planes: zoning.planes,
        bystanders,
        filler,
        bare: Layout::new(board),
        nets,
        fills: Vec::new(),
        crumbs: Vec::new(),
        open: Vec::new(),
        harm: 0,
        losers: Vec::new(),
    };
    pours.refill();
    let mut nets = pours.nets.clone();
    let is_fragile = !pours.attempt("reducing", |pours| pours.reduce(&nets, false));
    if is_fragile && !pours.attempt("reducing warily", |pours| pours.reduce(&nets, true)) {
        // These keep their skeletons.
        nets.retain(|net| !pours.losers.contains(net));
    }
    if let Some(power) = power {
        pours.attempt("rerouting links", |pours| {
            pours.reduce(&nets, is_fragile);
            pours.guard_fills(|_| true, true);
            pours.mend();
            polish(pours.router, &pours.nets);
            pours.unpin();
            tidy::tidy(pours.router, &pours.nets);
        });
        // That step may have been taken back.
        pours.unpin();
        // A ground is reinforced last, round what the supplies have taken.
        let (grounds, supplies): (Vec<_>, Vec<_>) = pours.nets.iter().partition(|&&net| power.is_ground(net));
        for nets in [supplies, grounds].iter().filter(|nets| !nets.is_empty()) {
            pours.reinforce(power, zoning, nets);
        }
        pours.router.set_guards(Vec::new());
    }
    pours.finish()
}

impl<'a> Pours<'_, 'a> {
    /// The crumbs, and the other pieces. Whether KiCad keeps a crumb hangs on micrometres, so nothing may rely on one.
    fn pour(&mut self) -> (Vec<Fill>, Vec<Fill>) {
        let board = self.router.board();
        let is_crumb = |fill: &Fill| {
            let (bounds, zone) = (fill.region.bounds(), board.zone(fill.zone));
            !zone.teardrop && bounds.width().max(bounds.height()) < zone.min_thickness * 3
        };
        self.filler.fill_with_islands(self.router.layout()).into_iter().partition(is_crumb)
    }

    fn refill(&mut self) {
        (self.crumbs, self.fills) = self.pour();
        self.open = self.open_with(&self.fills);
        self.harm = self.bystanders.harm(self.router.layout(), &self.fills).count();
    }

    fn open_with(&self, fills: &[Fill]) -> Vec<usize> {
        let connectivity = Connectivity::surviving_refill(self.router.layout(), fills, |net| self.nets.contains(&net));
        self.nets.iter().map(|&net| connectivity.open_count(net)).collect()
    }

    /// One net's change can cut another's fill. New fittings at the cut are taken out. If that does not mend it, the
    /// nets that lose by the step go back if they can, else all do.
    /// Returns whether none had to.
    fn attempt(&mut self, name: &str, step: impl Fn(&mut Self)) -> bool {
        if self.router.clock().is_overdue() {
            return true;
        }
        let (before, open_before) = (self.router.checkpoint_of(self.nets.iter().copied()), self.open.clone());
        let harm_before = self.harm;
        let had_fittings: Vec<_> = self.nets.iter().map(|&net| self.router.fittings(net).to_vec()).collect();
        step(self);
        let is_as_before = |(&net, had): (&NetId, &Vec<_>)| {
            self.router.fittings(net) == had
                && before.wiring(net).is_some_and(|old| old.copper == self.router.wiring(net).copper)
        };
        if self.nets.iter().zip(&had_fittings).all(is_as_before) {
            return true;
        }
        self.refill();
        for is_thorough in WITHDRAWALS {
            let counts = self.nets.iter().zip(self.open.iter().zip(&open_before));
            let cut: Vec<_> = counts.filter(|(_, (now, before))| now > before).map(|(&net, _)| net).collect();
            let old = self.nets.iter().copied().zip(&had_fittings);
            if !cut.is_empty() && cutters::withdraw(self.router, &self.fills, &cut, old, is_thorough) {
                self.refill();
            }
        }
        for everyone in [false, true] {
            let lost: Vec<_> =
                self.open.iter().zip(&open_before).map(|(now, before)| now > before || self.filler.gave_up()).collect();
            if !lost.contains(&true) && self.harm <= harm_before {
                return !everyone;
            }
            if !everyone {
                self.losers = self.nets.iter().zip(&lost).filter(|(_, lost)| **lost).map(|(&net, _)| net).collect();
            }
            log::debug!("{name} took {} pours apart; going back", self.losers.len());
            for (&net, lost) in self.nets.iter().zip(lost) {
                let still_fits = |wiring| self.router.would_be_legal(net, wiring);
                if everyone || (lost && before.wiring(net).is_some_and(still_fits)) {
                    self.router.restore_net(&before, net);
                }
            }
            self.refill();
        }
        false
    }

    fn reinforce(&mut self, power: &Power, zoning: &Zoning, nets: &[NetId]) {
        // A via that was laid for a pair's return, and that the fills have missed, must not keep a better one away.
        self.drop_loose_fittings(nets);
        // A wide pour can nearly always spare some room, and the refill shows if it could not.
        let stands = self.attempt("reinforcing", |pours| {
            pours.guard_fills(|net| !zoning.is_mostly_poured(net), false);
            power.fit_widths(pours.router, nets);
            power.reinforce(pours.router, nets, &pours.fills);
        });
        if !stands {
            self.guard_fills(|_| true, true);
            // Width cannot be withdrawn just at a cut, and must not take all else with it.
            nets.chunks(1).for_each(|net| _ = self.attempt("widening", |pours| power.fit_widths(pours.router, net)));
            self.attempt("reinforcing warily", |pours| power.reinforce(pours.router, nets, &pours.fills));
        }
    }

    fn unpin(&mut self) {
        self.nets.iter().for_each(|&net| self.router.unpin(net));
    }

    /// From here on no poured net may take room from another's fill, which no longer has a skeleton to rely on.
    fn guard_fills(&mut self, is_guarded: impl Fn(NetId) -> bool, bars_vias: bool) {
        let (board, plan, planes) = (self.router.board(), self.router.plan(), self.planes);
        let guards = self.nets.iter().filter(|&&net| is_guarded(net)).flat_map(|&net| {
            let zones = board.zones.iter().filter(|zone| zone.net == Some(net));
            let gap = zones.map(|zone| zone.clearance).fold(board.net(net).class.clearance, Nm::max) - Nm::from_um(10);
            let live = plan.net(net).terminals.iter().filter(|terminal| !terminal.landings.is_empty());
            live.flat_map(|terminal| &terminal.fills).map(move |(layer, fill)| Guard {
                net,
                layer: *layer,
                gap,
                fill: fill.clone(),
                bars_vias: bars_vias && !planes.contains(*layer),
            })
        });
        let guards = guards.collect();
        self.router.set_guards(guards);
    }

    /// Where a track goes, another net's zone may take its room, and that of the fill that was to replace it. If
    /// `is_wary`, a net that so comes apart relies only on the fills that it is then left with.
    fn reduce(&mut self, nets: &[NetId], is_wary: bool) {
        let before = self.router.checkpoint_of(nets.iter().copied());
        reduce::to_fills(self.router, &self.bare, nets, &self.fills);
        for _ in 0..if is_wary { WARY_ROUNDS } else { 0 } {
            let left = self.pour().1;
            let counts = self.nets.iter().zip(self.open_with(&left)).zip(&self.open);
            let losers = counts.filter(|&((net, now), &before)| now > before && nets.contains(net));
            let losers: Vec<_> = losers.map(|((&net, _), _)| net).collect();
            if losers.is_empty() {
                break;
            }
            losers.iter().for_each(|&net| self.router.restore_net(&before, net));
            reduce::to_fills(self.router, &self.bare, &losers, &left);
        }
    }

    /// Joins each loose pad to the fills round it, which offer many more ways than the other pads did.
    fn mend(&mut self) {
        const MOST_TRIES: usize = 64;
        const MARGIN: Nm = Nm::from_um(4000);

        for net in self.nets.clone() {
            if self.router.net(net).missing == 0 {
                continue;
            }
            let view = self.router.view(&[net]);
            let (plan, mut wiring) = (view.plan().net(net), view.wiring(net).clone());
            let pieces = Graph::new(&wiring).pieces(plan.terminals.len());
            let size = |piece: PieceId| {
                plan.terminals
                    .iter()
                    .zip(pieces.of_terminals())
                    .filter(|(_, other)| **other == piece)
                    .map(|(terminal, _)| terminal.landings.len())
                    .sum::<usize>()
            };
            let mut terminals: Vec<_> = plan.terminals.iter().zip(pieces.of_terminals()).collect();
            terminals.sort_by_cached_key(|&(_, &piece)| size(piece));
            // Each try takes in all the pieces round its pad.
            let mut tried = Vec::<Rect>::new();
            for landing in terminals.iter().flat_map(|(terminal, _)| &terminal.landings).take(MOST_TRIES) {
                let focus = landing.shape.bounds();
                if tried.iter().any(|other| other.grown(MARGIN / 2).overlaps(focus)) {
                    continue;
                }
                tried.push(focus);
                let bounds = Bounds { margin: MARGIN, limit: None, focus: Some(focus) };
                let attempt = connect(view, plan, wiring.clone(), &Prices::POLISH, bounds);
                if view.would_be_legal(net, &attempt.wiring) {
                    wiring = attempt.wiring;
                    if attempt.missing == 0 {
                        break;
                    }
                }
            }
            let wiring = reduce::without_dead_ends(plan, wiring);
            self.router.rewire(net, wiring);
        }
    }

    fn drop_loose_fittings(&mut self, nets: &[NetId]) {
        let drop_them =
            |pours: &mut Self| nets.iter().for_each(|&net| drop_loose_fittings(pours.router, net, &pours.fills));
        // With no time for a refill, the fills merely keep clear of what has gone.
        if self.router.clock().is_overdue() && !self.filler.gave_up() {
            drop_them(self);
        } else {
            self.attempt("dropping loose fittings", drop_them);
        }
    }

    fn finish(mut self) -> Fills<'a> {
        self.drop_loose_fittings(&self.nets.clone());
        self.fills.append(&mut self.crumbs);
        let pieces = self.filler.without_islands(self.router.layout(), self.fills);
        Fills::new(self.router, self.filler, pieces)
    }
}
