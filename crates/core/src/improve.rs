//! Runs a pass that takes a legal wiring to a legal wiring over many nets, several at a time.

use copperwave_board::NetId;
use rayon::prelude::*;

use crate::router::Router;
use crate::wiring::Wiring;

/// Fixed, so that results do not depend on the number of threads.
const BATCH: usize = 12;

/// A better wiring, if one was found, and the cells expanded in looking.
pub type Proposal = (Option<Wiring>, u64);

/// Nets of a batch do not see each other move; one that takes the same room as an earlier one goes again in the next.
/// Returns the nets that changed. The grid is kept up to date only if the pass `uses_grid`.
pub fn improve(
    router: &mut Router,
    nets: &[NetId],
    uses_grid: bool,
    pass: impl Fn(&Router, NetId) -> Proposal + Sync,
) -> Vec<NetId> {
    let (mut waiting, mut batch, mut changed) = (nets.iter().copied(), Vec::new(), Vec::new());
    loop {
        batch.extend(waiting.by_ref().take(BATCH - batch.len()));
        if batch.is_empty() {
            return changed;
        }
        if uses_grid {
            router.update_claims();
        }
        let shared = &*router;
        let proposals: Vec<_> = batch.par_iter().with_max_len(1).map(|&net| pass(shared, net)).collect();
        let changed_before = changed.len();
        for (net, (wiring, work)) in std::mem::take(&mut batch).into_iter().zip(proposals) {
            router.work += work;
            let Some(wiring) = wiring.filter(|wiring| *wiring != router.net(net).wiring) else { continue };
            if router.would_be_legal(net, &wiring) {
                router.rewire_unseen(net, wiring);
                changed.push(net);
            } else if changed.len() > changed_before {
                batch.push(net);
            }
        }
    }
}
