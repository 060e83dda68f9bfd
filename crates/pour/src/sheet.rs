//! Fills one zone on one layer.
//!
//! KiCad cuts the knockouts out, shrinks what is left by half the minimum thickness, and grows it back. Cutting out
//! knockouts that are wider by that half gives the same shrunk copper in one step, and growing it back cannot
//! reach them again.

use std::sync::Arc;

use copperwave_board::{Nm, Rect, Region, Shape};
use copperwave_layout::Layout;

use crate::bridge::parted_necks;
use crate::hatch::hatch;
use crate::knockout::{Place, cutters};
use crate::offset::{Join, offset_regions, offset_rings, stroke};
use crate::outline::Extent;
use crate::polygon::{self, Ring, crop, difference, longer_side, rings_of, union};
use crate::relief::{OwnPads, Relief};

/// KiCad shrinks by this much less than half the minimum thickness, so that copper of just that width survives.
const THICKNESS_TOLERANCE: Nm = Nm::from_um(1);

/// We shrink by this much more than we grow back, so that rounding never gives us a neck that KiCad lacks.
const CAUTION: Nm = Nm(100);

/// The separate pieces of one zone's copper on one layer.
pub(crate) type Pieces = Arc<Vec<Region>>;

/// What bears on a fill and changes while routing.
#[derive(PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// Added tracks and vias of other nets, widened by their clearances.
    pub knockouts: Vec<Shape>,
    /// The fills of other nets that come first, with the gap to keep from each.
    pub rivals: Vec<(Pieces, Nm)>,
    /// See [`crate::hatch::anchors`].
    pub anchors: Vec<Rect>,
}

/// All that depends only on the board's own items.
pub(crate) struct Sheet<'b> {
    pub place: Place<'b>,
    /// Knockouts outside this box change nothing.
    pub window: Rect,
    /// By how much the copper shrinks and grows back.
    radius: Nm,
    /// The outline less the gaps round the zone's own pads.
    body: Vec<Ring>,
    shrunk_body: Vec<Ring>,
    reliefs: Vec<Relief>,
    knockouts: Vec<Shape>,
    /// The union of `knockouts`, widened for shrinking.
    cutters: Vec<Ring>,
    /// The holes of thermal pads, which part their spokes.
    holes: Vec<Ring>,
    /// See [`Extent::beyond`].
    beyond: Vec<Ring>,
}

impl<'b> Sheet<'b> {
    pub fn new(place: Place<'b>, extent: Extent, layout: &Layout) -> Self {
        // A stroked fill cannot hold a neck that is thinner than its pen.
        let tolerance = if place.zone.stroked { Nm::ZERO } else { THICKNESS_TOLERANCE };
        let radius = (place.zone.min_thickness / 2 - tolerance).max(Nm::ZERO);
        let window = polygon::bounds(&extent.with_apron).unwrap_or_default().grown(radius + place.error() * 2);
        let own = OwnPads::new(&place, &union(&extent.with_apron));
        let body = rings_of(difference(&extent.with_apron, &own.gaps));
        let knockouts = place.fixed_knockouts(layout, window);
        let cutters = rings_of(union(&crop(&cutters(&knockouts, radius + CAUTION, place.error()), window)));
        let shrunk_body = offset_rings(&body, -(radius + CAUTION), Join::Square);
        let (reliefs, holes, beyond) = (own.reliefs, own.holes, extent.beyond);
        Self { place, window, radius, body, shrunk_body, reliefs, knockouts, cutters, holes, beyond }
    }

    /// Every piece, islands too.
    pub fn pour(&self, surroundings: &Surroundings) -> Vec<Region> {
        let error = self.place.error();
        let mut shrunk = self.shrunk_copper(surroundings);
        shrunk.retain(|piece| longer_side(piece.bounds()) >= self.place.zone.min_thickness);
        let necks = if self.place.zone.stroked { Vec::new() } else { parted_necks(&shrunk, self.radius * 2) };
        if let Some(pattern) = &self.place.zone.hatch {
            shrunk = hatch(&self.place, pattern, shrunk, &surroundings.anchors);
        }
        let join = Join::chords(self.radius, error);
        let cut = |grown: &[Ring]| difference(grown, self.beyond.iter().chain(&self.holes));
        let mut pieces = if self.place.zone.stroked {
            // It is stored shrunk, so what hangs together only round a hole falls apart.
            let parted = difference(&rings_of(shrunk), &offset_rings(&self.holes, self.radius, join));
            parted.chunks(1).flat_map(|piece| cut(&offset_regions(piece, self.radius, join))).collect()
        } else {
            let mut grown = offset_regions(&shrunk, self.radius, join);
            for neck in necks {
                grown.extend(self.clear_part(stroke(&neck, self.radius, join), surroundings));
            }
            cut(&grown)
        };
        pieces.retain(|piece| piece.area() > error.f64().powi(2));
        pieces
    }

    fn shrunk_copper(&self, surroundings: &Surroundings) -> Vec<Region> {
        let shrink = self.radius + CAUTION;
        let mut added = cutters(&surroundings.knockouts, shrink, self.place.error());
        added.extend(self.rival_cutters(surroundings, shrink, self.window));
        let all = self.cutters.iter().chain(&added);
        let spokes: Vec<_> = self
            .reliefs
            .iter()
            .flat_map(|relief| relief.live_spokes(&self.shrunk_body, all.clone(), self.radius))
            .collect();
        if spokes.is_empty() {
            return difference(&self.shrunk_body, all);
        }
        // Beside another net's zone KiCad thins the copper once more, after it has cut the holes.
        let has_rival = surroundings.rivals.iter().any(|(pieces, _)| !pieces.is_empty());
        let holes = if has_rival { &self.holes[..] } else { &[] };
        difference(&offset_regions(&difference(self.body.iter().chain(&spokes), holes), -shrink, Join::Square), all)
    }

    /// Right only inside `window`.
    fn rival_cutters(&self, surroundings: &Surroundings, extra: Nm, window: Rect) -> Vec<Ring> {
        let mut rings = Vec::new();
        for (pieces, gap) in &surroundings.rivals {
            let (distance, join) = (*gap + extra, Join::tangents(*gap, self.place.error()));
            let near = pieces.iter().filter(|piece| piece.bounds().grown(distance).overlaps(window));
            for piece in near {
                rings.extend(crop(&offset_regions(std::slice::from_ref(piece), distance, join), window));
            }
        }
        rings
    }

    /// The part of a small ring that keeps every clearance.
    fn clear_part(&self, ring: Ring, surroundings: &Surroundings) -> Vec<Ring> {
        // Staying behind the border of the grown copper spares the union a row of slivers.
        let (extra, window) = (CAUTION * 5, ring.bounds().grown(self.place.error() * 2));
        let near = self.knockouts.iter().chain(&surroundings.knockouts).filter(|shape| shape.bounds().overlaps(window));
        let mut cut = crop(&cutters(near, extra, self.place.error()), window);
        cut.extend(self.rival_cutters(surroundings, extra, window));
        rings_of(difference(&[ring], &cut))
    }
}
