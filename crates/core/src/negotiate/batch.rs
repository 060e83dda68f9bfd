//! Which nets are rerouted side by side.

use std::collections::VecDeque;

use copperwave_board::{NetId, Rect};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::conflicts::ConflictGraph;
use crate::params::negotiate::{BATCH, LOOK_AHEAD, NEIGHBOURHOOD};
use crate::state::Router;

/// Whether two nets are likely to want the same room, as rivals do, and those of a bus. `extents` are round their pads.
pub fn clash(router: &Router, conflicts: &ConflictGraph, extents: &FxHashMap<NetId, Rect>, nets: [NetId; 2]) -> bool {
    let ([one, other], [ours, theirs]) = (nets, nets.map(|net| extents[&net]));
    let is_alike = ours.min.distance(theirs.min).max(ours.max.distance(theirs.max)) < NEIGHBOURHOOD.f64();
    // A net that is everywhere would always go alone.
    let are_local = nets.iter().all(|&net| !router.plan().net(net).is_provisional);
    conflicts.are_rivals(one, other) || (are_local && (is_alike || conflicts.are_neighbours(one, other)))
}

/// Nets of a batch do not see each other move, so those that clash go in different ones.
pub fn next_batch(queue: &mut VecDeque<NetId>, clash: impl Fn(NetId, NetId) -> bool) -> Vec<NetId> {
    let (mut batch, mut passed_over) = (Vec::new(), Vec::new());
    while batch.len() < BATCH && passed_over.len() < LOOK_AHEAD {
        let Some(net) = queue.pop_front() else { break };
        if batch.iter().any(|&other| clash(net, other)) { passed_over.push(net) } else { batch.push(net) }
    }
    passed_over.into_iter().rev().for_each(|net| queue.push_front(net));
    batch
}

/// Maps in parallel, with threads taking the jobs from the front. Results keep the order of the jobs.
pub fn in_turn<J: Send, R: Send>(jobs: Vec<J>, work: impl Fn(J) -> R + Sync + Send) -> Vec<R> {
    let mut results: Vec<_> =
        jobs.into_iter().enumerate().par_bridge().map(|(index, job)| (index, work(job))).collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
