//! Keeps whole the pours of the nets that are not being routed.
//!
//! Such a net may get no copper, so nothing could mend its pour. Instead each cut and each starved thermal that a refill
//! shows is given a lifeline: a way through the pour as it was, which stands in the layout as if it were a track until
//! the routing is done. The nets that cross it are negotiated out of its way.

mod lifeline;

use std::collections::BTreeMap;
use std::iter;

use copperwave_board::{Board, Copper, Fill, LayerId, NetId, PadId};
use copperwave_core::cost::Prices;
use copperwave_core::negotiate::Participant;
use copperwave_core::net::Plan;
use copperwave_core::optimise::{polish, tidy};
use copperwave_core::state::Router;
use copperwave_core::{complete, legalise, strategy};
use copperwave_layout::{Connectivity, Layout, Owner};
use copperwave_pour::{Filler, Starved, starved_thermals};
use rustc_hash::FxHashMap;

use crate::job::Settings;
use crate::planes::Zoning;
use lifeline::Pour;

/// A net that is moved off one lifeline may cut the pour elsewhere. Boards that settle at all do so in a few rounds.
const MOST_ROUNDS: usize = 24;
/// From this round on copper is only ripped up, since an open connection is better than a cut pour.
const FIRST_RETREAT: usize = 20;

pub struct Bystanders<'a> {
    /// Only if there may be such nets, which is unusual.
    filler: Option<Filler<'a>>,
    pours: BTreeMap<NetId, Pour>,
    /// For each item of these nets, the first of those that it was joined to before routing.
    joined_to: FxHashMap<Owner, Owner>,
    starved_before: Vec<Starved>,
    lifelines: BTreeMap<NetId, Vec<Copper>>,
    /// Each time that a pad was given lifelines on a layer.
    helped: Vec<(PadId, LayerId)>,
}

/// What new copper has done to these nets.
#[derive(Default)]
pub struct Harm {
    /// Items that were joined, in the pieces that they now form.
    cuts: Vec<(NetId, Vec<Vec<Owner>>)>,
    starved: Vec<Starved>,
}

impl Harm {
    pub fn count(&self) -> usize {
        self.cuts.iter().map(|(_, pieces)| pieces.len() - 1).sum::<usize>() + self.starved.len()
    }
}

impl<'a> Bystanders<'a> {
    /// The poured nets that were not chosen. On a routed board with no track missing, also those that their pours
    /// join, which are taken out of the plan: a complete board needs no copper. But a net that the user asks for, and
    /// that has no track or via, stays in for its stitching.
    pub fn adapt(layout: &Layout<'a>, zoning: &Zoning, settings: &Settings, plan: &mut Plan) -> Self {
        let board = layout.board();
        let is_unchosen = |net: NetId| zoning.is_poured(net) && plan.net(net).layers.is_empty();
        let mut nets: Vec<_> = board.net_ids().filter(|&net| is_unchosen(net)).collect();
        let mut poured: Vec<_> = plan.routed().map(|plan| plan.net).collect();
        if is_unrouted(board) || !poured.iter().all(|&net| zoning.is_poured(net)) {
            poured.clear();
        }
        if settings.nets.is_some() || settings.adds_pour {
            poured.retain(|&net| has_copper(board, net));
        }
        let (pours, joined_to, starved_before, lifelines, helped) = Default::default();
        let mut bystanders = Self { filler: None, pours, joined_to, starved_before, lifelines, helped };
        if plan.routed().next().is_none() || (nets.is_empty() && poured.is_empty()) {
            return bystanders;
        }
        let fills = bystanders.filler.insert(Filler::new(layout)).fill(layout);
        let after_refill = Connectivity::surviving_refill(layout, &fills, |net| poured.contains(&net));
        for net in poured.into_iter().filter(|&net| after_refill.open_count(net) == 0) {
            plan.net_mut(net).wanted = false;
            nets.push(net);
        }
        if plan.routed().next().is_none() || nets.is_empty() {
            return bystanders;
        }
        let connectivity = Connectivity::of_nets(layout, &fills, |net| nets.contains(&net));
        for group in nets.iter().flat_map(|&net| connectivity.groups(net)) {
            bystanders.joined_to.extend(group.owners.iter().map(|&owner| (owner, group.owners[0])));
        }
        Self {
            pours: nets.into_iter().map(|net| (net, Pour::new(board, net, &fills))).collect(),
            starved_before: starved_thermals(layout, &fills),
            ..bystanders
        }
    }

    /// One that knows the pours so far. After this, [`Self::spare`] does nothing.
    pub fn take_filler(&mut self) -> Option<Filler<'a>> {
        self.filler.take()
    }

    /// Invariant: the lifelines are not in the layout.
    pub fn harm(&self, layout: &Layout, fills: &[Fill]) -> Harm {
        if self.pours.is_empty() {
            return Harm::default();
        }
        let connectivity = Connectivity::of_nets(layout, fills, |net| self.pours.contains_key(&net));
        let mut pieces = BTreeMap::<_, Vec<_>>::new();
        for (net, group) in self.pours.keys().flat_map(|&net| connectivity.groups(net).iter().map(move |g| (net, g))) {
            if let Some(first) = group.owners.first().and_then(|owner| self.joined_to.get(owner)) {
                pieces.entry((net, *first)).or_default().push(group.owners.clone());
            }
        }
        let cuts = pieces.into_iter().filter(|(_, pieces)| pieces.len() > 1).map(|((net, _), pieces)| (net, pieces));
        let is_new = |now: &Starved| {
            layout.board().pad(now.pad).net.is_some_and(|net| self.pours.contains_key(&net))
                && !self
                    .starved_before
                    .iter()
                    .any(|old| (old.pad, old.zone, old.layer) == (now.pad, now.zone, now.layer))
        };
        Harm { cuts: cuts.collect(), starved: starved_thermals(layout, fills).into_iter().filter(is_new).collect() }
    }

    /// Moves routed copper until a refill shows no harm. The routing stays legal, and may lose connections.
    pub fn spare(&mut self, router: &mut Router, participants: &mut [&mut dyn Participant], seed: u64) {
        for round in 0..MOST_ROUNDS {
            let Some(filler) = self.filler.as_mut().filter(|_| !self.pours.is_empty() && !router.clock().is_late())
            else {
                return;
            };
            let fills = filler.fill(router.layout());
            let harm = self.harm(router.layout(), &fills);
            log::debug!("{} cuts and starved thermals in the pours of other nets", harm.count());
            if harm.count() == 0 {
                return;
            }
            let has_more_to_try = harm.starved.iter().any(|pad| !self.helped.contains(&(pad.pad, pad.layer)));
            self.add_lifelines(router.layout(), &fills, harm);
            let nets = strategy::order(router, seed);
            let before: Vec<_> = nets.iter().map(|&net| router.wiring(net).clone()).collect();
            let changed = self.with_lifelines(router, |router| {
                // The whole ladder is too slow to climb in each round on a board that it has failed on.
                let negotiates = router.missing() == 0 && router.process().is_none() && !router.waves().is_plain();
                if negotiates && round < FIRST_RETREAT {
                    strategy::climb(router, participants, seed, false);
                }
                legalise::rip_up_conflicts(router);
                let is_in_the_way = |net| !router.fittings(net).iter().all(|copper| router.fits(copper, iter::empty()));
                let is_changed =
                    |(&net, old): (&NetId, &_)| (router.wiring(net) != old || is_in_the_way(net)).then_some(net);
                let changed: Vec<_> = nets.iter().zip(&before).filter_map(is_changed).collect();
                // Fittings only strengthen a net, and hang on tracks that may have moved.
                changed.iter().for_each(|&net| router.refit(net, Vec::new()));
                if round < FIRST_RETREAT {
                    complete::fill_in(router, &changed, &Prices::FIRST);
                }
                if round < FIRST_RETREAT && !router.waves().is_plain() {
                    polish(router, &changed);
                    tidy::tidy(router, &changed);
                }
                changed
            });
            if changed.is_empty() && !has_more_to_try {
                return;
            }
        }
    }

    /// Has the lifelines stand in the layout during `work`, where they would mislead a fill.
    pub fn with_lifelines<T>(&self, router: &mut Router, work: impl FnOnce(&mut Router) -> T) -> T {
        let own: Vec<_> = self.lifelines.keys().map(|&net| (net, router.fittings(net).to_vec())).collect();
        own.iter().for_each(|(net, own)| router.refit(*net, [&own[..], &self.lifelines[net]].concat()));
        let result = work(router);
        own.into_iter().for_each(|(net, own)| router.refit(net, own));
        result
    }

    fn add_lifelines(&mut self, layout: &Layout, fills: &[Fill], harm: Harm) {
        for (net, pieces) in harm.cuts {
            self.lifelines.entry(net).or_default().extend(self.pours[&net].lifelines_between(layout, pieces));
        }
        let connectivity = Connectivity::of_nets(layout, fills, |net| self.pours.contains_key(&net));
        let leading_on = fills.iter().enumerate().filter(|&(index, _)| connectivity.contact_count(index) > 1);
        let leading_on: Vec<_> = leading_on.map(|(_, fill)| fill).collect();
        for starved in harm.starved {
            let Some(net) = layout.board().pad(starved.pad).net else { continue };
            let again = self.helped.contains(&(starved.pad, starved.layer));
            self.helped.push((starved.pad, starved.layer));
            let lifeline = self.pours[&net].lifelines_for_spokes(layout, &starved, &leading_on, again);
            self.lifelines.entry(net).or_default().extend(lifeline);
        }
    }
}

fn is_unrouted(board: &Board) -> bool {
    board.tracks.is_empty() && board.vias.is_empty() && board.fills.is_empty()
}

fn has_copper(board: &Board, net: NetId) -> bool {
    board.tracks.iter().any(|track| track.net == Some(net)) || board.vias.iter().any(|via| via.net == Some(net))
}
