//! Which nets are in conflict, and where.

use std::collections::BTreeSet;

use copperwave_board::{Copper, NetId, Point, Shape};
use copperwave_grid::Node;
use copperwave_layout::{Obstruction, Owner};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::params::negotiate::NEIGHBOURHOOD;
use crate::state::Router;

/// An edge for any two nets whose copper is too near. A net in conflict with the board's own items has one to itself.
pub struct ConflictGraph {
    edges: BTreeSet<(NetId, NetId)>,
    /// The squares of the board in which each net has a conflict, in order.
    squares: FxHashMap<NetId, Vec<[i64; 2]>>,
}

impl ConflictGraph {
    /// Invariant: every conflict has a party among `nets`.
    pub fn of(router: &Router, nets: &[NetId]) -> Self {
        let edges_of = |&net: &NetId| {
            let edge = |(index, found): (usize, Obstruction)| {
                let (other, at) = (rival(&found).unwrap_or(net), found.place(&router.wiring(net).copper[index]));
                ((net.min(other), net.max(other)), [at.x, at.y].map(|along| along.div_euclid(NEIGHBOURHOOD.0)))
            };
            let mut edges: Vec<_> = router.conflicts(net).into_iter().map(edge).collect();
            edges.dedup();
            edges
        };
        let mut graph = Self { edges: BTreeSet::new(), squares: FxHashMap::default() };
        for (edge @ (one, other), square) in nets.par_iter().flat_map_iter(edges_of).collect::<Vec<_>>() {
            graph.edges.insert(edge);
            [one, other].into_iter().for_each(|net| graph.squares.entry(net).or_default().push(square));
        }
        for squares in graph.squares.values_mut() {
            squares.sort_unstable();
            squares.dedup();
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn nets(&self) -> Vec<NetId> {
        let nets: BTreeSet<_> = self.edges.iter().flat_map(|&(one, other)| [one, other]).collect();
        nets.into_iter().collect()
    }

    pub fn are_rivals(&self, one: NetId, other: NetId) -> bool {
        self.edges.contains(&(one.min(other), one.max(other)))
    }

    /// Whether two nets have conflicts in the same part of the board.
    pub fn are_neighbours(&self, one: NetId, other: NetId) -> bool {
        let both = self.squares.get(&one).zip(self.squares.get(&other));
        both.is_some_and(|(ours, theirs)| ours.iter().any(|square| theirs.binary_search(square).is_ok()))
    }
}

/// One net's side of its conflicts.
#[derive(Default)]
pub struct NetConflicts {
    /// Indices into its wiring.
    pub copper: Vec<usize>,
    pub places: Vec<Point>,
    pub cells: Vec<Node>,
}

impl NetConflicts {
    pub fn of(router: &Router, net: NetId) -> Self {
        let mut conflicts = Self::default();
        for (index, obstruction) in router.conflicts(net) {
            let copper = &router.wiring(net).copper[index];
            conflicts.copper.push(index);
            conflicts.places.push(obstruction.place(copper));
            conflict_cells(router, copper, &obstruction, &mut conflicts.cells);
        }
        conflicts.cells.sort_unstable();
        conflicts.cells.dedup();
        conflicts
    }
}

/// The net whose routed copper is in the way; `None` for an item of the board itself.
pub fn rival(obstruction: &Obstruction) -> Option<NetId> {
    obstruction.part.net.filter(|_| matches!(obstruction.part.owner, Owner::Added(_)))
}

/// The cells under and beside a track or via that are too near to what obstructs it. History on a band this wide
/// moves a net for good, where a thin one would make it wriggle.
pub fn conflict_cells(router: &Router, copper: &Copper, obstruction: &Obstruction, cells: &mut Vec<Node>) {
    let lattice = &router.grid().lattice;
    let layer = if let Copper::Track(track) = copper { track.layer } else { lattice.via_layer() };
    let (radius, reach) = (
        (lattice.pitch() * 21 / 10).min(obstruction.spacing.from_centre * 8 / 5).max(lattice.pitch() * 3 / 4),
        obstruction.spacing.from_centre + lattice.pitch() * 3 / 4,
    );
    let (a, b) = copper.ends();
    let (under, near) = (Shape::Capsule { a, b, radius }, obstruction.part.shape.bounds().grown(reach));
    let Some(area) = near.intersection(under.bounds()) else { return };
    let is_contested = |place: Point| under.contains(place) && obstruction.part.shape.distance_to(place) < reach.f64();
    let visit = |node, place| cells.extend((area.contains(place) && is_contested(place)).then_some(node));
    if area.width().min(area.height()) < radius * 4 {
        lattice.whole().around_rect(area, layer, visit);
    } else {
        lattice.whole().around_segment(a, b, radius, layer, visit);
    }
}
