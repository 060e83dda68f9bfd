//! Has the nets of each bus travel together, and then draws them into a bundle at one pitch.

use std::collections::BTreeMap;

use copperwave_board::{Board, NetId, Nm, Track};
use copperwave_circuit::{Group, Intent};
use copperwave_core::net::Plan;
use copperwave_core::optimise::tidy::{self, Bundle};
use copperwave_core::params::tidy::{COMFORT, SHORTEST_LANE};
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use rayon::prelude::*;

/// A net keeps company with so many on each side of it in its bus. The ends of a wide bus often part ways.
const COMPANIONS: usize = 3;

/// As in [`Bundle`]. With a greater worth, nets would jog for a few millimetres beside a neighbour.
const WORTH: f64 = 1.0;
const DETOUR: f64 = 0.5;

/// A net that has moved opens new lanes for those that came before it.
const SWEEPS: usize = 3;

/// A bus keeps a gap up to each of these if such a share of its length has it. The wider is that between header pins.
const KEPT_GAPS: [(Nm, f64); 2] = [(Nm::from_um(1000), 0.25), (Nm::from_um(2500), 0.5)];

/// Gaps that differ by less are alike.
const SAME_GAP: Nm = Nm::from_um(10);

pub fn adapt(board: &Board, intent: &Intent, plan: &mut Plan) {
    for Group { nets, .. } in unmatched_buses(board, intent) {
        for (rank, &net) in nets.iter().enumerate() {
            let (before, after) = (nets[..rank].iter().rev(), nets[rank + 1..].iter());
            plan.net_mut(net).companions = before.take(COMPANIONS).chain(after.take(COMPANIONS)).copied().collect();
        }
    }
}

/// Nets that may need meanders must keep the room round them.
fn unmatched_buses<'i>(board: &Board, intent: &'i Intent) -> Vec<&'i Group> {
    let matched: Vec<_> = intent.matched.iter().flat_map(|group| group.nets(board)).collect();
    intent.buses.iter().filter(|bus| !bus.nets.iter().any(|net| matched.contains(net))).collect()
}

pub fn comb(router: &mut Router, intent: &Intent) {
    let buses = unmatched_buses(router.board(), intent);
    let bundle = |bus: &&Group| {
        let clearance = bus.nets.iter().map(|&net| router.board().net(net).class.clearance).max().unwrap_or(Nm::ZERO);
        let gap = prevailing_gap(router, &bus.nets).unwrap_or(clearance + COMFORT.min(clearance / 2));
        Bundle { nets: bus.nets.clone(), gap, worth: WORTH, detour: DETOUR }
    };
    let bundles: Vec<_> = buses.par_iter().map(bundle).collect();
    for _ in 0..SWEEPS {
        tidy::comb(router, &bundles);
    }
}

/// The gap at which much of a bus runs already, as the pitch of its pads or a tight channel may have set it.
fn prevailing_gap(router: &Router, nets: &[NetId]) -> Option<Nm> {
    let tracks = || nets.iter().flat_map(|&net| router.wiring(net).tracks());
    let long = Vec::from_iter(tracks().filter(|track| track.length() >= SHORTEST_LANE));
    let mut lengths = BTreeMap::<i64, (Nm, Nm)>::new();
    for track in &long {
        let nearest = long.iter().filter_map(|other| side_by_side(track, other)).min();
        if let Some((gap, length)) = nearest.filter(|&(gap, _)| gap < KEPT_GAPS[1].0) {
            let (sum, widest) = lengths.entry((gap + SAME_GAP / 2).0 / SAME_GAP.0).or_default();
            (*sum, *widest) = (*sum + length, gap.max(*widest));
        }
    }
    let whole = tracks().map(Track::length).sum::<Nm>().f64();
    let prevails = |&(length, gap): &(Nm, Nm)| {
        KEPT_GAPS.iter().any(|&(widest, share)| gap < widest && length.f64() > whole * share)
    };
    lengths.into_values().filter(prevails).max().map(|(_, gap)| gap)
}

/// The gap between two parallel tracks of different nets, and the length for which they face each other.
fn side_by_side(track: &Track, other: &Track) -> Option<(Nm, Nm)> {
    if track.layer != other.layer || track.net == other.net {
        return None;
    }
    let along = heading(track.start, track.end);
    let [from, to] = [other.start, other.end].map(|end| (end - track.start).vec());
    let [start, end] = [from, to].map(|end| end.dot(along).clamp(0.0, track.length().f64()));
    let gap = Nm::round(from.cross(along).abs()) - (track.width + other.width) / 2;
    let is_parallel = (from - to).cross(along).abs() < SAME_GAP.f64();
    Some((gap, Nm::round((end - start).abs()))).filter(|&(_, length)| is_parallel && length > SHORTEST_LANE / 2)
}
