//! One round of negotiation: each net in conflict is ripped up and rerouted, several at a time.

use std::collections::VecDeque;

use copperwave_board::NetId;
use rayon::prelude::*;

use super::batch::{clash, in_turn, next_batch};
use super::{Negotiation, Participant, schedule};
use crate::conflicts::{ConflictGraph, NetConflicts};
use crate::connect::connect;
use crate::cost::Prices;
use crate::net::Relaxations;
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
        let (mut changed, pace) = (Vec::new(), self.terms.pace);
        while !queue.is_empty() && !router.clock().has_run_out() {
            let batch = next_batch(&mut queue, |one, other| clash(router, conflicts, &extents, [one, other]));
            let shared = &*router;
            let examine = |&net: &NetId| {
                let own = NetConflicts::of(shared, net);
                let is_due = !own.copper.is_empty() || (shared.net(net).missing > 0 && unfinished.contains(&net));
                is_due.then(|| (net, schedule::kept_wiring(shared, net, &own, pace), own))
            };
            let mut jobs: Vec<_> = batch.par_iter().with_max_len(1).filter_map(examine).collect();
            for (net, _, own) in jobs.iter().filter(|(.., own)| !own.copper.is_empty()) {
                let history = schedule::history(router, *net, pace);
                router.add_history(&own.cells, history);
                router.count_try(*net);
                router.grant(*net, schedule::relaxations(router, *net, self.terms.on_offer));
            }
            let held = jobs.extract_if(.., |(net, ..)| schedule::holds_its_way(router, *net));
            changed.extend(held.map(|(net, ..)| net));

            // The dearest go first, so that no thread is left with one of them at the end.
            jobs.sort_by_key(|(net, ..)| std::cmp::Reverse(router.net(*net).last_work));
            let view = router.view(&Vec::from_iter(jobs.iter().map(|&(net, ..)| net)));
            let mut attempts = in_turn(jobs, |(net, (kept, has_holes), _)| {
                let (prices, bounds) =
                    (schedule::prices(&view, net, prices, pace), schedule::bounds(&view, net, has_holes, pace));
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
