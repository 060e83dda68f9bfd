//! Decides how long each net should be: as long as its partner, the latest of its group, and what the rules ask.

use std::collections::BTreeMap;

use copperwave_board::rules::{Constraint, LengthRule};
use copperwave_board::{NetId, Nm, Slowness, Track};
use copperwave_circuit::Matched;
use copperwave_core::state::Router;
use copperwave_layout::Layout;
use rustc_hash::FxHashSet;

use super::find::Pair;
use super::group::Group;
use super::limits::{RuledLength, groups, ruled_slowness, with_paths};
use super::meander::{Subject, Tuning};
use super::measure::ways;
use super::push::Neighbours;
use super::tracks::{pads_of, track_length};
use crate::planes::Zoning;

/// Skew under this, some two picoseconds, is left alone unless a rule speaks of it.
const HARMLESS_SKEW: Nm = Nm::from_um(300);

/// Nets are made equally long only as far as that leaves their signal no more skew than this, some 15 ps.
const TOLERABLE_SKEW: Nm = Nm::from_um(2500);

/// A net with less track than this off its signal's way has no branch.
const SHORTEST_BRANCH: Nm = Nm::from_um(1000);

/// Where both nets have more, their branches carry the signal on as a pair.
const LONG_BRANCH: Nm = Nm::from_um(6000);

/// A net is lengthened until it is at least this far over a least length.
const MARGIN: Nm = Nm::from_um(100);

pub fn match_lengths(
    router: &mut Router,
    zoning: &Zoning,
    pairs: &[&Pair],
    matched: &[Matched],
    is_plain: &dyn Fn(NetId) -> bool,
) {
    let mut rules = router.board().length_rules();
    rules.retain(|rule| matches!(rule.constraint, Constraint::Length | Constraint::Skew | Constraint::PairSkew));
    let is_free = |router: &Router, net: NetId| {
        is_finished(router, zoning, net) && !rules.iter().any(|rule| rule.nets.contains(&net))
    };
    let mut timed: FxHashSet<_> = matched.iter().flat_map(|group| group.nets(router.board())).collect();
    timed.extend(rules.iter().flat_map(|rule| &rule.nets));
    let is_spare = |net: NetId| is_plain(net) && !timed.contains(&net);
    let neighbours = Neighbours { pairs, may_move: &is_spare };
    for pair in pairs {
        if pair.nets.iter().all(|&net| is_free(router, net)) {
            deskew(router, pair, neighbours);
        }
    }
    for group in matched {
        let free: Vec<_> = group.nets(router.board()).filter(|&net| is_free(router, net)).collect();
        let neighbours = Neighbours { may_move: &|net| is_spare(net) || free.contains(&net), ..neighbours };
        Group { matched: group, neighbours, free: &free }.even_out(router);
    }
    for is_delay in [false, true] {
        let rules: Vec<_> = rules.iter().filter(|rule| rule.is_delay == is_delay).cloned().collect();
        if !rules.is_empty() {
            let mut targets = with_paths(router.layout(), |layout| ruled_lengths(layout, &rules));
            targets.retain(|&net, _| is_finished(router, zoning, net));
            meet(router, neighbours, targets, is_delay);
        }
    }
}

/// By delay, and then the branches by length. The two ways round of a plug leave some play, which goes to making the nets
/// equally long.
fn deskew(router: &mut Router, pair: &Pair, neighbours: Neighbours) {
    let (board, ways, is_symmetric) = (router.board(), ways(router.layout(), pair), is_symmetric(router, pair));
    let (plain, slowness) = (Slowness::plain(board), board.slowness(pair.nets[0]));
    let as_delay = |length: Nm| Nm::round(length.f64() * slowness.tracks[0]);
    let shortfall = |router: &Router| {
        let [first, second] = pair.nets.map(|net| track_length(router.layout(), net, &plain));
        second - first
    };
    // Without two stations no way is known, and all tracks count as branches.
    let [mut common, mut branches] = [[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]];
    for half in 0..2 {
        for track in router.wiring(pair.nets[half]).tracks() {
            match ways.iter().filter(|ways| ways[half].tracks.contains(track)).count() {
                0 => branches[half].push(*track),
                count if count == ways.len() => common[half].push(*track),
                _ => {}
            }
        }
    }
    let [one, other] = branches.each_ref().map(|tracks| tracks.iter().map(Track::length).sum::<Nm>());
    let lags = ways.iter().map(|[first, second]| second.delay - first.delay);
    if let (Some(least), Some(most)) = (lags.clone().min(), lags.max()) {
        let mut lag = (least + most) / 2;
        if is_symmetric && ways.len() > 1 && one.min(other) <= LONG_BRANCH {
            let play = (as_delay(TOLERABLE_SKEW) - (most - least) / 2).max(as_delay(HARMLESS_SKEW));
            lag = as_delay(shortfall(router)).clamp(lag - play, lag + play);
        }
        make_up(router, pair, lag, &slowness, &common, neighbours);
    }
    if is_symmetric && one.max(other) >= SHORTEST_BRANCH {
        make_up(router, pair, shortfall(router), &plain, &branches, neighbours);
    }
}

/// Delays the first net by `lag`, or the second if that is negative, on some of its tracks.
fn make_up(
    router: &mut Router,
    pair: &Pair,
    lag: Nm,
    slowness: &Slowness,
    on: &[Vec<Track>; 2],
    neighbours: Neighbours,
) {
    let (early, lag) = (usize::from(lag < Nm::ZERO), Nm(lag.0.abs()));
    let harmless = Nm::round(HARMLESS_SKEW.f64() * slowness.tracks[0] * 0.9);
    if lag > harmless {
        let subject = Subject::Half(pair, pair.nets[early]);
        Tuning { subject, slowness, way: Some(&on[early]), neighbours: Some(neighbours) }
            .lengthen(router, lag - harmless / 3);
    }
}

/// Lengthens the tracks of each net to its target. The nets of a pair meander together, and end up alike.
fn meet(router: &mut Router, neighbours: Neighbours, mut targets: BTreeMap<NetId, Nm>, is_delay: bool) {
    for pair in neighbours.pairs {
        let asked = pair.nets.map(|net| targets.remove(&net));
        if asked == [None; 2] || pair.nets.iter().any(|&net| router.net(net).missing > 0) {
            continue;
        }
        let slowness = &ruled_slowness(router.board(), pair.nets[0], is_delay);
        let lengths = |router: &Router| pair.nets.map(|net| track_length(router.layout(), net, slowness));
        let common =
            asked[0].min(asked[1]).map_or(Nm::ZERO, |asked| asked - lengths(router)[0].max(lengths(router)[1]));
        Tuning { subject: Subject::Pair(pair), slowness, way: None, neighbours: Some(neighbours) }
            .lengthen(router, common);
        let lengths = lengths(router);
        for (half, net) in pair.nets.into_iter().enumerate() {
            let extra = lengths[1 - half].max(asked[half].unwrap_or_default()) - lengths[half];
            Tuning { subject: Subject::Half(pair, net), slowness, way: None, neighbours: Some(neighbours) }
                .lengthen(router, extra);
        }
    }
    for (net, target) in targets {
        let slowness = &ruled_slowness(router.board(), net, is_delay);
        let extra = target - track_length(router.layout(), net, slowness);
        Tuning { subject: Subject::Net(net), slowness, way: None, neighbours: Some(neighbours) }
            .lengthen(router, extra);
    }
}

fn is_finished(router: &Router, zoning: &Zoning, net: NetId) -> bool {
    !zoning.is_poured(net) && router.net(net).missing == 0 && !router.clock().has_run_out()
}

/// A branch on one net alone, as to a pull-up, delays no signal. Making up for it would.
fn is_symmetric(router: &Router, pair: &Pair) -> bool {
    let [one, other] = pair.nets.map(|net| pads_of(router.board(), net).count());
    one == other
}

/// The length to make the tracks of each net that has a rule on its length or skew. Rules on length come first.
/// Invariant: the rules are all on lengths or all on delays.
fn ruled_lengths(layout: &Layout, rules: &[LengthRule]) -> BTreeMap<NetId, Nm> {
    let mut extras = BTreeMap::<NetId, Nm>::new();
    for group in groups(layout.board(), rules) {
        let length = |&net: &NetId| {
            RuledLength::new(layout, net, group.rule).likeliest() + extras.get(&net).copied().unwrap_or_default()
        };
        let lengths: Vec<_> = group.nets.iter().map(length).collect();
        let longest = lengths.iter().copied().max().unwrap_or_default();
        for (&net, length) in group.nets.iter().zip(lengths) {
            let target = match (group.rule.constraint, group.bounds.min, group.bounds.max) {
                (Constraint::Length, Some(min), max) if length < min + MARGIN => {
                    let above = (min + MARGIN * 2).min(max.map_or(min + MARGIN * 2, |max| (min + max) / 2));
                    group.bounds.opt.map_or(above, |opt| opt.max(above))
                }
                (Constraint::Length, ..) => length,
                (_, _, max) => max.map_or(length, |max| length.max(longest - max / 4)),
            };
            let extra = extras.entry(net).or_default();
            *extra = *extra + (target - length).max(Nm::ZERO);
        }
    }
    let is_delay = rules.iter().any(|rule| rule.is_delay);
    let length = |net: NetId| track_length(layout, net, &ruled_slowness(layout.board(), net, is_delay));
    extras.into_iter().map(|(net, extra)| (net, length(net) + extra)).collect()
}
