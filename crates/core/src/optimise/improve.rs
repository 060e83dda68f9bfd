//! Runs a pass that takes a legal wiring to a legal wiring over many nets, several at a time.

use copperwave_board::NetId;
use rayon::prelude::*;

use crate::net::Wiring;
use crate::params::polish::BATCH;
use crate::state::{Router, View};

/// A better wiring, if one was found, and the cells expanded in looking.
pub type Proposal = (Option<Wiring>, u64);

/// Nets of a batch do not see each other move; one that takes the same room as an earlier one goes again in the next.
/// Returns the nets that changed.
pub fn improve(
    router: &mut Router,
    nets: &[NetId],
    pass: impl Fn(&Router, NetId) -> Option<Wiring> + Sync,
) -> Vec<NetId> {
    in_batches(router, nets, |router, batch| {
        batch.par_iter().with_max_len(1).map(|&net| (pass(router, net), 0)).collect()
    })
}

/// As [`improve`], for a pass that searches, and so needs the grid to keep up.
pub fn improve_by_search(router: &mut Router, nets: &[NetId], pass: impl Fn(View, NetId) -> Proposal + Sync) {
    in_batches(router, nets, |router, batch| {
        let view = router.view(batch);
        batch.par_iter().with_max_len(1).map(|&net| pass(view, net)).collect()
    });
}

fn in_batches(
    router: &mut Router,
    nets: &[NetId],
    propose: impl Fn(&mut Router, &[NetId]) -> Vec<Proposal>,
) -> Vec<NetId> {
    let (mut waiting, mut batch, mut changed) = (nets.iter().copied(), Vec::new(), Vec::new());
    loop {
        batch.extend(waiting.by_ref().take(BATCH - batch.len()));
        if batch.is_empty() || router.clock().is_late() {
            return changed;
        }
        let proposals = propose(router, &batch);
        let changed_before = changed.len();
        for (net, (wiring, work)) in std::mem::take(&mut batch).into_iter().zip(proposals) {
            router.add_work(work);
            let Some(wiring) = wiring.filter(|wiring| wiring != router.wiring(net)) else { continue };
            if router.would_be_legal(net, &wiring) {
                router.rewire(net, wiring);
                changed.push(net);
            } else if changed.len() > changed_before {
                batch.push(net);
            }
        }
    }
}
