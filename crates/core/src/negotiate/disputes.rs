//! Who is at odds with whom, and where.

use std::collections::BTreeSet;

use copperwave_board::{Copper, NetId, Point, Shape};
use copperwave_grid::Node;
use copperwave_layout::{Obstruction, Owner};
use rayon::prelude::*;

use crate::router::Router;

/// The pairs of nets whose copper is too near. A net at odds with the board's own items is paired with itself.
pub struct Census(BTreeSet<(NetId, NetId)>);

impl Census {
    /// Invariant: every dispute has a party among `nets`.
    pub fn of(router: &Router, nets: &[NetId]) -> Self {
        let pairs_of = |&net: &NetId| {
            let others = router.conflicts(net).into_iter().map(move |(_, found)| rival(&found).unwrap_or(net));
            let mut pairs: Vec<_> = others.map(|other| (net.min(other), net.max(other))).collect();
            pairs.dedup();
            pairs
        };
        Self(nets.par_iter().flat_map_iter(pairs_of).collect::<Vec<_>>().into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn nets(&self) -> Vec<NetId> {
        let nets: BTreeSet<_> = self.0.iter().flat_map(|&(one, other)| [one, other]).collect();
        nets.into_iter().collect()
    }

    pub fn are_rivals(&self, one: NetId, other: NetId) -> bool {
        self.0.contains(&(one.min(other), one.max(other)))
    }
}

/// One net's side of its disputes.
#[derive(Default)]
pub struct Grievance {
    /// Indices into its wiring.
    pub copper: Vec<usize>,
    pub places: Vec<Point>,
    pub cells: Vec<Node>,
}

impl Grievance {
    pub fn of(router: &Router, net: NetId) -> Self {
        let mut grievance = Self::default();
        for (index, obstruction) in router.conflicts(net) {
            let copper = &router.net(net).wiring.copper[index];
            grievance.copper.push(index);
            grievance.places.push(obstruction.place(copper));
            disputed_cells(router, copper, &obstruction, &mut grievance.cells);
        }
        grievance.cells.sort_unstable_by_key(|&node| router.grid.lattice.size().index(node));
        grievance.cells.dedup();
        grievance
    }
}

/// The net whose routed copper is in the way; `None` for an item of the board itself.
pub fn rival(obstruction: &Obstruction) -> Option<NetId> {
    obstruction.part.net.filter(|_| matches!(obstruction.part.owner, Owner::Added(_)))
}

/// The cells under and beside a track or via that are too near to what obstructs it. History on a band this wide
/// moves a net for good, where a thin one would make it wriggle.
pub fn disputed_cells(router: &Router, copper: &Copper, obstruction: &Obstruction, cells: &mut Vec<Node>) {
    let lattice = &router.grid.lattice;
    let layer = if let Copper::Track(track) = copper { track.layer } else { lattice.via_plane() };
    let (radius, reach) = (
        (lattice.pitch() * 21 / 10).min(obstruction.spacing.from_centre * 8 / 5).max(lattice.pitch() * 3 / 4),
        obstruction.spacing.from_centre + lattice.pitch() * 3 / 4,
    );
    let (a, b) = copper.ends();
    let (under, near) = (Shape::Capsule { a, b, radius }, obstruction.part.shape.bounds().grown(reach));
    let Some(area) = near.intersection(under.bounds()) else { return };
    let in_dispute = |place: Point| under.contains(place) && obstruction.part.shape.distance_to(place) < reach.f64();
    let visit = |node, place| cells.extend((area.contains(place) && in_dispute(place)).then_some(node));
    if area.width().min(area.height()) < radius * 4 {
        lattice.around_rect(area, layer, visit);
    } else {
        lattice.around_segment(a, b, radius, layer, visit);
    }
}
