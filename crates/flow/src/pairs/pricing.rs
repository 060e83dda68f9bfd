//! What a trunk's copper costs where it lies, in nanometres of plain track.

use copperwave_board::{Copper, LayerId, LayerSet, Nm, Point, Rect, Shape, Track};
use copperwave_core::net::is_pinned;
use copperwave_core::optimise::tidy::pad_crowding;
use copperwave_core::params::STEP;
use copperwave_core::params::cost::HISTORY_PER_SURCHARGE;
use copperwave_core::state::Router;
use copperwave_layout::{Layout, Obstruction, Owner, Role};

use super::find::Pair;
use super::lane::ROUNDING;
use super::stations::PadPair;

/// Overlaps and history are counted in pieces of this length.
const PIECE: Nm = Nm::from_um(400);

/// A via spoils as much room as this length of track.
const VIA_SPOIL: f64 = 1_200_000.0;

/// The surcharge for brushing a pad of the same net, which cuts the signal's way short on that net alone.
const OWN_PAD: f64 = 8_000_000.0;

/// The surcharge on a layer that has no pour next to it, for the current to return in.
const UNREFERENCED: f64 = 0.1;

/// The surcharges for overlapping other nets' copper.
#[derive(Clone, Copy)]
pub struct Overlaps {
    single: f64,
    /// `None` forbids it.
    pinned: Option<f64>,
}

impl Overlaps {
    /// A single track gives way; another pair hardly does.
    pub const NEGOTIATING: Self = Self { single: 0.6, pinned: Some(12.0) };
    /// Single tracks have found their places by now, and each that is overlapped must search again.
    pub const MOVING: Self = Self { single: 2.0, ..Self::NEGOTIATING };
    /// On a finished board, pinned copper has won its place.
    pub const AFTERWARDS: Self = Self { pinned: None, ..Self::MOVING };
}

pub struct Pricing<'a> {
    pub router: &'a Router<'a>,
    pub pair: &'a Pair,
    /// The layers next to one with a wide pour.
    pub referenced: LayerSet,
    pub overlaps: Overlaps,
}

impl Pricing<'_> {
    /// What the copper of both nets costs beyond its length. `None` if something that will not move is in the way.
    pub fn surcharge(&self, copper: &[Copper]) -> Option<f64> {
        self.total(copper, |_, _| false)
    }

    /// The same for a fan from pads, whose legs have to touch them on their way out.
    pub fn surcharge_of_legs(&self, legs: &[Copper]) -> Option<f64> {
        self.total(legs, |shape, leg| [leg.start, leg.end].iter().any(|&end| shape.distance_to(end) < ROUNDING))
    }

    fn total(&self, copper: &[Copper], may_touch: fn(&Shape, &Track) -> bool) -> Option<f64> {
        let of_piece = |copper: &Copper| {
            let is_brushing = matches!(copper, Copper::Track(track) if self.brushes_own_pad(track, may_touch));
            Some(self.surcharge_on(copper)? + if is_brushing { OWN_PAD } else { 0.0 })
        };
        copper.iter().map(of_piece).sum::<Option<f64>>().map(|sum| sum / 2.0)
    }

    fn surcharge_on(&self, copper: &Copper) -> Option<f64> {
        let overlap = self.overlap(copper)?;
        match *copper {
            Copper::Via(via) => {
                let crowding = Some(pad_crowding(self.router, &via)).filter(|&crowding| crowding < 1.0)?;
                Some(VIA_SPOIL * (self.rate(via.at, self.router.grid().lattice.via_layer(), overlap) + 4.0 * crowding))
            }
            Copper::Track(track) => {
                let length = track.length();
                let count = (length.0 / PIECE.0).max(1);
                let rate = |piece: Track| {
                    let here = || self.overlap(&Copper::Track(piece)).unwrap_or(overlap);
                    let overlap = if count > 1 && overlap > 0.0 { here() } else { overlap };
                    self.rate(piece.start.midpoint(piece.end), track.layer, overlap)
                };
                let bare = if self.referenced.is_empty() || self.referenced.contains(track.layer) {
                    0.0
                } else {
                    UNREFERENCED
                };
                let dear = self.router.plan().net(self.pair.nets[0]).on(track.layer).price_factor - 1.0;
                Some(length.f64() * (track.pieces(count).map(rate).sum::<f64>() / count as f64 + bare + dear))
            }
        }
    }

    fn brushes_own_pad(&self, track: &Track, may_touch: fn(&Shape, &Track) -> bool) -> bool {
        let (board, half) = (self.router.board(), usize::from(track.net == Some(self.pair.nets[1])));
        let area = Rect::spanning(track.start, track.end).grown(track.width);
        let is_brushed = |port: &PadPair| {
            let Some(copper) = board.pad(port[half]).copper_on(track.layer) else { return false };
            let touches = |shape: &Shape| {
                shape.bounds().overlaps(area)
                    && shape.distance_to_segment(track.start, track.end) < track.width.f64() / 2.0
            };
            copper.shapes.iter().any(touches) && !copper.shapes.iter().any(|shape| may_touch(shape, track))
        };
        self.pair.stations.iter().flat_map(|station| &station.ports).any(is_brushed)
    }

    /// How much it matters what the copper overlaps.
    fn overlap(&self, copper: &Copper) -> Option<f64> {
        let (layout, mut worst) = (self.router.layout(), 0.0_f64);
        let is_final = |found: Obstruction| {
            let Overlaps { single, pinned } = self.overlaps;
            let price = if is_pinned(layout.item(found.part.owner)) { pinned } else { Some(single) };
            worst = worst.max(price.unwrap_or(0.0));
            price.is_none() || is_fixed(&found) || found.part.net.is_some_and(|net| self.pair.nets.contains(&net))
        };
        (!layout.any_obstruction(copper, is_final)).then_some(worst)
    }

    fn rate(&self, at: Point, layer: LayerId, overlap: f64) -> f64 {
        let grid = self.router.grid();
        let history = grid.costs.at(grid.lattice.size().index(grid.lattice.nearest(at, layer))).1;
        let toll = grid.costs.mean_toll(&grid.lattice, (at, at), layer, self.pair.nets[0]) / f64::from(STEP);
        let history = f64::from(history) / f64::from(STEP);
        toll + history / f64::from(HISTORY_PER_SURCHARGE) + overlap * (1.0 + history)
    }
}

/// Whether the obstacle is an item of the board itself.
pub fn is_fixed(found: &Obstruction) -> bool {
    !matches!(found.part.owner, Owner::Added(_))
}

/// Whether no item of the board itself is in the way.
pub fn is_open(layout: &Layout, copper: &Copper) -> bool {
    !layout.any_obstruction(copper, |found| is_fixed(&found))
}

/// The least distance between the centre lines of two pieces of copper; `None` if they may touch.
pub fn least_distance(layout: &Layout, one: &Copper, other: &Copper) -> Option<Nm> {
    let spacing = layout.spacing_to(one, other.item(), Role::Copper, other.layers(), one.net() == other.net())?;
    Some(spacing.from_centre + other.radius())
}

/// Whether copper that is not yet in the layout keeps the rules among itself.
pub fn agrees(layout: &Layout, copper: &[Copper]) -> bool {
    let clash = |one: &Copper, other: &Copper| {
        let may_touch = one.net() == other.net() && !matches!((one, other), (Copper::Via(_), Copper::Via(_)));
        let ((a, b), (c, d)) = (one.ends(), other.ends());
        !may_touch
            && one.layers().meets(other.layers())
            && least_distance(layout, one, other)
                .is_some_and(|least| Shape::Capsule { a, b, radius: Nm::ZERO }.distance_to_segment(c, d) < least.f64())
    };
    copper.iter().enumerate().all(|(index, one)| !copper[..index].iter().any(|other| clash(one, other)))
}
