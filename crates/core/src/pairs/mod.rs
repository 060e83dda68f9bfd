//! Differential pairs.
//!
//! A pair calls at stations. Each stretch between two of them gets a trunk: both tracks, found as one wave along their
//! centre line. Trunks are part of their nets' wirings, marked as coupled, and single tracks join whatever is left.
//! Nothing outside this module lifts or redraws coupled copper, except to make a board legal.

mod course;
mod fallback;
mod fan;
mod find;
mod limits;
mod line;
mod matching;
mod meander;
mod measure;
mod stations;
mod tariff;
mod trunk;
mod wave;

use copperwave_board::rules::Item;
use copperwave_board::{Board, Copper, LayerSet, NetId, Nm, Point, Track, Via};
pub use fallback::coupled_unless_worse;
pub use limits::{Miss, is_measured, missed_rules};
pub use measure::{PairFigures, measure_pairs};
use rayon::prelude::*;

use self::course::Course;
use crate::graph::{Graph, Vertex};
use crate::plan::coverage;
use crate::router::Router;
use crate::wiring::Wiring;

/// A pour that covers this share of the board serves as a reference for the layers next to it.
const REFERENCE_SHARE: f64 = 0.5;

/// The pairs that are being routed.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    courses: Vec<Course>,
    referenced: LayerSet,
}

impl Pairs {
    pub fn new(router: &Router, named: &[[NetId; 2]]) -> Self {
        let mut pairs = find::find(router.board(), named);
        pairs.retain(|pair| {
            pair.nets.iter().all(|&net| router.plan.net(net).wanted && router.plan.net(net).poured.is_empty())
        });
        if pairs.is_empty() {
            return Self::default();
        }
        let courses = pairs.into_par_iter().map(|pair| Course::new(router, pair)).collect();
        Self { courses, referenced: referenced_layers(router.board()) }
    }

    pub fn has_trunks(&self) -> bool {
        self.courses.iter().any(Course::has_trunk)
    }

    /// The width of a net's coupled tracks.
    pub fn width_of(&self, net: NetId) -> Option<Nm> {
        self.courses.iter().find(|course| course.pair.nets.contains(&net)).map(|course| course.pair.width)
    }
}

fn referenced_layers(board: &Board) -> LayerSet {
    let wide = board.zones.iter().filter(|zone| zone.net.is_some() && coverage(board, zone) >= REFERENCE_SHARE);
    let poured = wide.fold(LayerSet::NONE, |set, zone| set | zone.layers);
    LayerSet(poured.0 << 1 | poured.0 >> 1) & board.all_layers()
}

/// Invariant: the item is routed copper, which the router itself never locks.
pub fn is_coupled(item: Item) -> bool {
    matches!(item, Item::Track(Track { locked: true, .. }) | Item::Via(Via { locked: true, .. }))
}

/// The pairs' turn at the start of a round of negotiation. Returns the nets whose wirings changed.
pub fn revise(router: &mut Router) -> Vec<NetId> {
    let (mut pairs, mut changed) = (std::mem::take(&mut router.pairs), Vec::new());
    for course in &mut pairs.courses {
        if course.revise(router, pairs.referenced) {
            changed.extend(course.pair.nets);
        }
    }
    router.pairs = pairs;
    changed
}

/// What is `kept` of a net's `present` wiring, with all its coupled copper put back. That may dangle.
pub fn with_coupled(mut kept: Wiring, present: &Wiring) -> Wiring {
    let coupled = present.copper.iter().filter(|copper| is_coupled(copper.item()));
    if coupled.clone().next().is_some() {
        let is_held = |at| coupled.clone().any(|copper| <[_; 2]>::from(copper.ends()).contains(&at));
        kept.copper.retain(|copper| !is_coupled(copper.item()));
        kept.copper.extend(coupled.clone());
        kept.ties.extend(present.ties.iter().filter(|tie| is_held(tie.at)));
        return kept.sorted();
    }
    kept
}

/// Where a net's coupled copper stops short. Joining it anywhere else would leave the rest of it unused.
pub struct LooseEnds(Vec<Point>);

impl LooseEnds {
    const REACH: Nm = Nm::from_um(600);

    pub fn of(wiring: &Wiring) -> Self {
        let is_trunk = |copper: &Copper| is_coupled(copper.item());
        if !wiring.copper.iter().any(is_trunk) {
            return Self(Vec::new());
        }
        let is_loose =
            |end: &&Vertex| matches!((&end.tracks[..], &end.ties[..]), (&[only], []) if is_trunk(&wiring.copper[only]));
        Self(Graph::new(wiring).vertices.iter().filter(is_loose).map(|end| end.at).collect())
    }

    pub fn may_join(&self, copper: &Copper, at: Point) -> bool {
        self.0.is_empty() || !is_coupled(copper.item()) || self.0.iter().any(|end| end.distance(at) < Self::REACH.f64())
    }
}

/// Makes plain copper of the trunks once nothing will redraw them, and matches lengths.
pub fn finish(router: &mut Router) {
    let pairs = std::mem::take(&mut router.pairs);
    for net in pairs.courses.iter().flat_map(|course| course.pair.nets) {
        let mut wiring = router.net(net).wiring.clone();
        for copper in &mut wiring.copper {
            let (Copper::Track(Track { locked, .. }) | Copper::Via(Via { locked, .. })) = copper;
            *locked = false;
        }
        router.rewire(net, wiring.normalised());
    }
    matching::match_lengths(router, &pairs.courses.iter().map(|course| &course.pair).collect::<Vec<_>>());
    router.pairs = pairs;
}
