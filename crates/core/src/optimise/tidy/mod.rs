//! Leaves the grid behind: small passes in exact geometry, each from a legal wiring to a legal wiring.

mod anchor;
mod hubs;
mod lanes;
mod looks;
mod sketch;
mod spread;
mod straighten;
#[cfg(test)]
mod tests;
mod widen;

use copperwave_board::{NetId, Nm};
use sketch::Sketch;

use crate::optimise::improve;
use crate::params::tidy::SPREAD_ROUNDS;
use crate::state::Router;

pub use lanes::Bundle;
pub use sketch::pad_crowding;
pub use widen::{widened, widest_fit};

type Pass = fn(&mut Sketch);

pub fn tidy(router: &mut Router, nets: &[NetId]) {
    router.clock().report("tidying", 1, router.missing());
    apply(router, nets, &[anchor::end_on_anchors, straighten::take_shortcuts]);
    improve(router, nets, widen::widen_necks);
    let mut restless = nets.to_vec();
    for _ in 0..2 {
        restless = apply(router, &restless, &[anchor::end_on_anchors, hubs::move_hubs, straighten::take_shortcuts]);
    }
    let last_passes: [Pass; 4] =
        [straighten::take_shortcuts, straighten::cut_corners, spread::use_spare_room, hubs::blunt_forks];
    let changed = apply(router, nets, &last_passes);
    // Two legs that set off the same way have been merged, and where they part is a new fork.
    apply(router, &changed, &[hubs::blunt_forks]);
    improve(router, nets, widen::widen_necks);
}

/// Tidies each run between its ends, which makes no new forks.
pub fn straighten(router: &mut Router, nets: &[NetId]) {
    apply(router, nets, &[anchor::end_on_anchors, straighten::take_shortcuts, straighten::cut_corners]);
    improve(router, nets, widen::widen_necks);
}

/// Carries each track on to its pad's centre, and leaves its course as it is.
pub fn extend_to_anchors(router: &mut Router, nets: &[NetId]) {
    apply(router, nets, &[|sketch| anchor::redraw_ends(sketch, 1)]);
}

/// Moves tracks apart until they have `comfort` beyond the clearance, or share their channel evenly.
pub fn spread(router: &mut Router, nets: &[NetId], comfort: Nm) {
    for _ in 0..SPREAD_ROUNDS {
        redraw(router, nets, |sketch| spread::make_room(sketch, comfort));
    }
}

/// Draws each net of a bundle in turn to the others.
pub fn comb(router: &mut Router, bundles: &[Bundle]) {
    for rank in 0..bundles.iter().map(|bundle| bundle.nets.len()).max().unwrap_or(0) {
        let due = || bundles.iter().filter(|bundle| rank < bundle.nets.len());
        redraw(router, &Vec::from_iter(due().map(|bundle| bundle.nets[rank])), |sketch| {
            if let Some(bundle) = due().find(|bundle| bundle.nets[rank] == sketch.net) {
                lanes::follow(sketch, bundle);
                straighten::cut_corners(sketch);
            }
        });
    }
}

fn apply(router: &mut Router, nets: &[NetId], passes: &[Pass]) -> Vec<NetId> {
    redraw(router, nets, |sketch| passes.iter().for_each(|pass| pass(sketch)))
}

/// Returns the nets that changed.
fn redraw(router: &mut Router, nets: &[NetId], pass: impl Fn(&mut Sketch) + Sync) -> Vec<NetId> {
    improve(router, nets, |router, net| {
        let mut sketch = Sketch::new(router, net);
        pass(&mut sketch);
        let wiring = sketch.wiring();
        // Ends that happen to meet become one vertex, which could leave a connection hanging on a pruned loop.
        let whole = wiring == *router.wiring(net) || router.plan().net(net).missing(&wiring) <= router.net(net).missing;
        whole.then_some(wiring)
    })
}
