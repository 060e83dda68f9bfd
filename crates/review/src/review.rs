//! Runs every topic of a review.

use copperwave_board::{Board, NetId};
use copperwave_circuit::Intent;
use rayon::prelude::*;

use crate::network::{DropMap, Flow, NetCopper, Network};
use crate::networks::Networks;
use crate::outcome::Review;
use crate::topics::{crystals, exposed_pads, isolation, keep_outs, loops, poles, slots, stated, supplies};

/// Judges the board's own tracks, vias and fills. What no copper joins is passed over: that is for the checker to tell.
pub fn review(board: &Board, intent: &Intent) -> Review {
    let through_copper = || {
        let networks = Networks::new(board, intent);
        let topics: [fn(&Board, &Intent, &Networks) -> Review; 3] = [supplies::review, loops::review, slots::review];
        topics.into_par_iter().map(|topic| topic(board, intent, &networks)).collect::<Vec<_>>()
    };
    let topics =
        [isolation::review, poles::review, crystals::review, exposed_pads::review, keep_outs::review, stated::review];
    let (electrical, geometrical) = rayon::join(through_copper, || topics.map(|topic| topic(board, intent)));
    let mut whole = Review::default();
    for part in electrical.into_iter().chain(geometrical) {
        whole.findings.extend(part.findings);
        whole.supplies.extend(part.supplies);
        whole.measures.extend(part.measures);
    }
    whole.findings.sort_by(|a, b| b.binding.cmp(&a.binding).then(b.gravity().total_cmp(&a.gravity())));
    whole.measures.sort_by_key(|measure| measure.topic);
    whole
}

/// The voltage drop all over each of these nets in which current flows, as its [`Supply`](crate::Supply) describes it.
pub fn drop_maps(board: &Board, intent: &Intent, nets: &[NetId]) -> Vec<DropMap> {
    let map = |&net: &NetId| {
        let network = Network::new(board, NetCopper::of(board, net));
        let cases = Flow::cases(&network, intent.net(net));
        Some(supplies::worst_case(&cases)?.drop_map(net, supplies::bottleneck(&cases).map(|neck| neck.at)))
    };
    nets.par_iter().with_max_len(1).filter(|&&net| !intent.net(net).loads.is_empty()).filter_map(map).collect()
}
