//! One round of negotiation: each net in dispute is ripped up and rerouted, several at a time.

use std::collections::VecDeque;

use copperwave_board::NetId;
use rayon::prelude::*;

use super::disputes::{Census, Grievance};
use super::{Negotiation, stance};
use crate::connect::connect;
use crate::field::Prices;
use crate::pairs;
use crate::router::Router;

/// Fixed, so that results do not depend on the number of threads.
const BATCH: usize = 12;

impl Negotiation {
    /// Nets with connections missing are tried again only if they are among `unfinished`.
    /// Returns the nets that were rerouted.
    pub(super) fn play_round(&self, router: &mut Router, census: &Census, mut unfinished: Vec<NetId>) -> Vec<NetId> {
        unfinished.extend(pairs::revise(router));
        let mut queue: Vec<_> = census.nets().into_iter().chain(unfinished.iter().copied()).collect();
        queue.sort_by_key(|net| (self.ranks[net.index()], *net));
        queue.dedup();
        let mut queue = VecDeque::from(queue);
        let prices = Prices { overlap: Some(self.overlap as u32), ..self.terms.prices };
        let mut changed = Vec::new();
        while !queue.is_empty() && !router.clock.has_run_out() {
            let batch = next_batch(&mut queue, census);
            let shared = &*router;
            let examine = |&net: &NetId| {
                let grievance = Grievance::of(shared, net);
                let is_due = !grievance.copper.is_empty() || (shared.net(net).missing > 0 && unfinished.contains(&net));
                is_due.then(|| (net, stance::kept_wiring(shared, net, &grievance), grievance))
            };
            let mut jobs: Vec<_> = batch.par_iter().with_max_len(1).filter_map(examine).collect();
            for (net, _, grievance) in jobs.iter().filter(|(.., grievance)| !grievance.copper.is_empty()) {
                let history = stance::history(router, *net);
                grievance.cells.iter().for_each(|&node| router.grid.ground.add_history(node, history));
                router.count_try(*net);
                router.grant(*net, stance::leave(router, *net, &self.terms));
            }

            // The dearest go first, so that no thread is left with one of them at the end.
            jobs.sort_by_key(|(net, ..)| std::cmp::Reverse(router.net(*net).last_work));
            let shared = &*router;
            let mut attempts = in_turn(jobs, |(net, kept, _)| {
                let kept = pairs::with_coupled(kept, &shared.net(net).wiring);
                (
                    net,
                    connect(
                        shared,
                        shared.plan.net(net),
                        kept,
                        &stance::prices(shared, net, prices),
                        stance::bounds(shared, net),
                    ),
                )
            });
            // A search that the clock cut short has lifted more than it joined up.
            attempts.retain(|(net, attempt)| !router.clock.has_struck() || attempt.missing <= router.net(*net).missing);
            let rerouted: Vec<_> = attempts.iter().map(|&(net, _)| net).collect();
            router.commit_all(attempts);
            for &net in rerouted.iter().filter(|&&net| router.net(net).missing > 0).collect::<Vec<_>>() {
                let resort = stance::next_resort(router, net);
                if self.terms.on_offer.is_some() && resort != router.net(net).leave {
                    router.grant(net, resort);
                    queue.push_front(net);
                    unfinished.push(net);
                }
            }
            changed.extend(rerouted);
        }
        changed
    }
}

/// Nets of a batch do not see each other move, so rivals go in different ones.
fn next_batch(queue: &mut VecDeque<NetId>, census: &Census) -> Vec<NetId> {
    let (mut batch, mut passed_over) = (Vec::new(), Vec::new());
    while batch.len() < BATCH && passed_over.len() < 2 * BATCH {
        let Some(net) = queue.pop_front() else { break };
        if batch.iter().any(|&other| census.are_rivals(net, other)) { passed_over.push(net) } else { batch.push(net) }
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
