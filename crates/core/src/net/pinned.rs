//! Routed copper is free or pinned. A job pins what it has laid by itself, and the router then neither rips that up
//! nor redraws it, except where nothing else would make the board legal.
//!
//! The mark is the one that KiCad's locked copper has. It is taken off before the routing leaves the router.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, Point, Track, Via};
use rustc_hash::FxHashSet;

use super::graph::{Graph, Vertex};
use super::wiring::Wiring;
use crate::params::plan::LOOSE_END_REACH;

pub fn is_pinned(item: Item) -> bool {
    matches!(item, Item::Track(Track { locked: true, .. }) | Item::Via(Via { locked: true, .. }))
}

pub fn pinned(copper: Copper) -> Copper {
    marked(copper, true)
}

pub fn unpinned(copper: Copper) -> Copper {
    marked(copper, false)
}

fn marked(copper: Copper, locked: bool) -> Copper {
    match copper {
        Copper::Track(track) => Copper::Track(Track { locked, ..track }),
        Copper::Via(via) => Copper::Via(Via { locked, ..via }),
    }
}

impl Wiring {
    /// With just that copper pinned which `is_pinned` picks, by its index.
    pub fn repinned(&self, is_pinned: impl Fn(usize, &Copper) -> bool) -> Self {
        let copper = self.copper.iter().enumerate().map(|(index, copper)| marked(*copper, is_pinned(index, copper)));
        Self { copper: copper.collect(), ties: self.ties.clone() }.normalised()
    }

    /// With all the pinned copper of `whole` put back, which may then dangle.
    pub fn with_pinned_of(mut self, whole: &Self) -> Self {
        let pinned = whole.copper.iter().filter(|copper| is_pinned(copper.item()));
        if pinned.clone().next().is_none() {
            return self;
        }
        let held: FxHashSet<_> = pinned.clone().flat_map(|copper| <[_; 2]>::from(copper.ends())).collect();
        self.copper.retain(|copper| !is_pinned(copper.item()));
        self.copper.extend(pinned.clone());
        self.ties.extend(whole.ties.iter().filter(|tie| held.contains(&tie.at)));
        self.sorted()
    }
}

/// Where a net's pinned copper stops short. Joining it anywhere else would leave the rest of it unused.
/// Invariant: they are sorted from left to right.
pub struct LooseEnds(Vec<Point>);

impl LooseEnds {
    pub fn of(wiring: &Wiring) -> Self {
        if !wiring.copper.iter().any(|copper| is_pinned(copper.item())) {
            return Self(Vec::new());
        }
        let is_loose = |end: &&Vertex| matches!((&end.tracks[..], &end.ties[..], end.via), (&[only], [], None) if is_pinned(wiring.copper[only].item()));
        let mut ends: Vec<_> = Graph::new(wiring).vertices.iter().filter(is_loose).map(|end| end.at).collect();
        ends.sort_by_key(|end| end.x);
        Self(ends)
    }

    pub fn places(&self) -> &[Point] {
        &self.0
    }

    pub fn may_join(&self, copper: &Copper, at: Point) -> bool {
        let reach = LOOSE_END_REACH.0;
        let beside = || {
            let from_left = &self.0[self.0.partition_point(|end| end.x < at.x - reach)..];
            from_left.iter().take_while(|end| end.x <= at.x + reach)
        };
        self.0.is_empty() || !is_pinned(copper.item()) || beside().any(|end| end.distance(at) < reach as f64)
    }
}
