//! One round of negotiation: each net in conflict is ripped up and rerouted, several at a time.

use std::collections::VecDeque;

use copperwave_board::{NetId, Rect};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Negotiation, Participant, schedule};
use crate::conflicts::{ConflictGraph, NetConflicts};
use crate::connect::connect;
use crate::cost::Prices;
use crate::net::Relaxations;
use crate::params::negotiate::{BATCH, LOOK_AHEAD, NEIGHBOURHOOD};
use crate::state::Router;

impl Negotiation {
    /// Nets with connections missing are tried again only if they are among `unfinished`.
    /// Returns the nets that were rerouted.
    pub(super) fn play_round(
        &self,
        router: &mut Router,
        participants: &mut [&mut dyn Participant],
        conflicts: &ConflictGraph,
        mut unfinished: Vec<NetId>,
    ) -> Vec<NetId> {
        participants.iter_mut().for_each(|participant| unfinished.extend(participant.take_turn(router)));
        let mut queue: Vec<_> = conflicts.nets().into_iter().chain(unfinished.iter().copied()).collect();
        let waits = |net: &NetId| if router.net(*net).missing == 0 { router.plan().net(*net).precedence } else { 0 };
        queue.sort_by_key(|net| (waits(net), self.ranks[net.index()], *net));
        queue.dedup();
        let extents = queue.iter().map(|&net| (net, router.plan().net(net).bounds())).collect();
        let mut queue = VecDeque::from(queue);
        let prices = Prices { overlap: Some(self.overlap as u32), ..self.terms.prices };
        let mut changed = Vec::new();
        while !queue.is_empty() && !router.clock().has_run_out() {
            let batch = next_batch(&mut queue, |one, other| clash(router, conflicts, &extents, [one, other]));
            let shared = &*router;
            let examine = |&net: &NetId| {
                let own = NetConflicts::of(shared, net);
                let is_due = !own.copper.is_empty() || (shared.net(net).missing > 0 && unfinished.contains(&net));
                is_due.then(|| (net, schedule::kept_wiring(shared, net, &own), own))
            };
            let mut jobs: Vec<_> = batch.par_iter().with_max_len(1).filter_map(examine).collect();
            for (net, _, own) in jobs.iter().filter(|(.., own)| !own.copper.is_empty()) {
                let history = schedule::history(router, *net);
                router.add_history(&own.cells, history);
                router.count_try(*net);
                router.grant(*net, schedule::relaxations(router, *net, &self.terms));
            }

            // The dearest go first, so that no thread is left with one of them at the end.
            jobs.sort_by_key(|(net, ..)| std::cmp::Reverse(router.net(*net).last_work));
            let view = router.view(&Vec::from_iter(jobs.iter().map(|&(net, ..)| net)));
            let mut attempts = in_turn(jobs, |(net, kept, _)| {
                let (prices, bounds) = (schedule::prices(&view, net, prices), schedule::bounds(&view, net));
                (net, connect(view, view.plan().net(net), kept.with_pinned_of(view.wiring(net)), &prices, bounds))
            });
            // A search that the clock cut short has ripped up more than it joined up.
            attempts.retain(|(net, attempt)| {
                !router.clock().was_cut_short() || attempt.missing <= router.net(*net).missing
            });
            let rerouted: Vec<_> = attempts.iter().map(|&(net, _)| net).collect();
            attempts.into_iter().for_each(|(net, attempt)| router.commit(net, attempt));
            for &net in rerouted.iter().filter(|&&net| router.net(net).missing > 0).collect::<Vec<_>>() {
                let resort = schedule::next_resort(router, net);
                let so_far = router.relaxations(router.plan().net(net));
                if self.terms.on_offer.is_none() {
                    continue;
                }
                let is_last = Relaxations { via_in_pad: so_far.via_in_pad, ..resort } == so_far;
                if !(is_last && participants.iter_mut().any(|participant| participant.make_way_for(router, net))) {
                    if resort == so_far {
                        continue;
                    }
                    log::debug!("{} has no path, and gets {resort:?}", router.board().net(net).name);
                    router.grant(net, resort);
                }
                queue.push_front(net);
                unfinished.push(net);
            }
            changed.extend(rerouted);
        }
        changed
    }
}

/// Whether two nets are likely to want the same room, as rivals do, and those of a bus. `extents` are round their pads.
fn clash(router: &Router, conflicts: &ConflictGraph, extents: &FxHashMap<NetId, Rect>, nets: [NetId; 2]) -> bool {
    let ([one, other], [ours, theirs]) = (nets, nets.map(|net| extents[&net]));
    let is_alike = ours.min.distance(theirs.min).max(ours.max.distance(theirs.max)) < NEIGHBOURHOOD.f64();
    // A net that is everywhere would always go alone.
    let are_local = nets.iter().all(|&net| !router.plan().net(net).is_provisional);
    conflicts.are_rivals(one, other) || (are_local && (is_alike || conflicts.are_neighbours(one, other)))
}

/// Nets of a batch do not see each other move, so those that clash go in different ones.
fn next_batch(queue: &mut VecDeque<NetId>, clash: impl Fn(NetId, NetId) -> bool) -> Vec<NetId> {
    let (mut batch, mut passed_over) = (Vec::new(), Vec::new());
    while batch.len() < BATCH && passed_over.len() < LOOK_AHEAD {
        let Some(net) = queue.pop_front() else { break };
        if batch.iter().any(|&other| clash(net, other)) { passed_over.push(net) } else { batch.push(net) }
    }
    passed_over.into_iter().rev().for_each(|net| queue.push_front(net));
    batch
}

/// Maps in parallel, with threads taking the jobs from the front. Results keep the order of the jobs.
fn in_turn<J: Send, R: Send>(jobs: Vec<J>, work: impl Fn(J) -> R + Sync + Send) -> Vec<R> {
    let mut results: Vec<_> =
        jobs.into_iter().enumerate().par_bridge().map(|(index, job)| (index, work(job))).collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
