//! A repair routes a net as wide as the widest track that it lost. A branch that feeds one pad needs only the width
//! that fed that pad before.

use copperwave_board::{Copper, NetId, Nm, Point, Track};
use copperwave_core::net::{Graph, NetPlan, Tie, Wiring};
use copperwave_core::optimise::improve;
use copperwave_core::state::Router;

/// Any lost track that ends no more than this much further from a pad than the nearest does may have been its own.
const DOUBT: Nm = Nm::from_um(1500);

pub(super) fn narrow_branches(router: &mut Router, replaced: &[Track]) {
    let mut nets = router.routed_nets();
    nets.retain(|&net| replaced.iter().any(|track| track.net == Some(net)));
    let before: Vec<_> = nets.iter().map(|&net| router.wiring(net).clone()).collect();
    improve(router, &nets, |router, net| Some(narrowed(router, net, replaced)));
    for (net, before) in nets.into_iter().zip(before) {
        let (kept, new): (Vec<&Track>, Vec<_>) =
            router.wiring(net).tracks().partition(|&&track| before.copper.contains(&Copper::Track(track)));
        // A narrowed branch is no neck-down, but lowering the full width must hide none.
        let thinnest =
            new.iter().map(|track| track.width).min().filter(|_| !kept.iter().any(|track| router.is_neck(track)));
        if let Some(thinnest) = thinnest {
            let mut plan = router.plan().net(net).clone();
            plan.by_layer.iter_mut().for_each(|layer| layer.full_width = thinnest);
            router.replan(plan, router.wiring(net).clone());
        }
    }
}

fn narrowed(router: &Router, net: NetId, replaced: &[Track]) -> Wiring {
    let (plan, mut wiring) = (router.plan().net(net), router.wiring(net).clone());
    let branches = Graph::new(&wiring).branches();
    let mut widths = branches.table(None);
    for tie in wiring.ties.iter().filter(|tie| is_lone_pad(plan, &wiring, tie)) {
        let ends_there = |(_, copper): &(usize, &Copper)| <[Point; 2]>::from(copper.ends()).contains(&tie.at);
        if let [(index, _)] = wiring.copper.iter().enumerate().filter(ends_there).collect::<Vec<_>>()[..] {
            let width = &mut widths[branches.of(index)];
            *width = width_before(replaced, net, tie.anchor).max(*width);
        }
    }
    for (index, copper) in wiring.copper.iter_mut().enumerate() {
        if let (Copper::Track(track), Some(width)) = (copper, widths[branches.of(index)]) {
            track.width = track.width.min(width.max(plan.narrowest()));
        }
    }
    wiring.sorted()
}

/// Whether the tie is the only way into a pad that is joined to nothing else.
fn is_lone_pad(plan: &NetPlan, wiring: &Wiring, tie: &Tie) -> bool {
    let terminal = plan.terminal(tie.terminal);
    terminal.fills.is_empty()
        && terminal
            .landings
            .iter()
            .all(|landing| landing.pad().is_some() && landing.owner == terminal.landings[0].owner)
        && wiring.ties.iter().filter(|other| other.terminal == tie.terminal).count() == 1
}

fn width_before(replaced: &[Track], net: NetId, pad: Point) -> Option<Nm> {
    let own = replaced.iter().filter(|track| track.net == Some(net));
    let by_distance = own.map(|track| (Nm::round(track.start.distance(pad).min(track.end.distance(pad))), track.width));
    let (nearest, _) = by_distance.clone().min()?;
    by_distance.filter(|&(distance, _)| distance <= nearest + DOUBT).map(|(_, width)| width).max()
}
