//! Fills one zone on one layer.
//!
//! KiCad cuts the knockouts out, shrinks what is left by half the minimum thickness, and grows it back. Cutting out
//! knockouts that are wider by that half gives the same shrunk copper in one step, and growing it back cannot
//! reach them again.

use std::sync::Arc;

use copperwave_board::{Nm, Point, Rect, Region, Shape, Via};
use copperwave_layout::Layout;
use rayon::prelude::*;

use crate::bridge::parted_necks;
use crate::hatch::{Moorings, hatch};
use crate::knockout::cutters;
use crate::neck_check::strictest_width;
use crate::necks::without_necks;
use crate::offset::{Join, offset_regions, offset_rings, stroke};
use crate::outline::Extent;
use crate::place::{Aim, Place};
use crate::polygon::{self, Ring, crop, difference, intersection, longer_side, rings_of, union};
use crate::relief::{OwnPads, Relief, Spoke};

/// KiCad shrinks by this much less than half the minimum thickness, so that copper of just that width survives.
const THICKNESS_TOLERANCE: Nm = Nm::from_um(1);

/// We shrink by this much more than we grow back, so that rounding never gives us a neck that KiCad lacks.
const CAUTION: Nm = Nm(100);

/// The separate pieces of one zone's copper on one layer.
pub(crate) type Pieces = Arc<Vec<Region>>;

/// The fills of other nets that come first, with the gap to keep from each.
pub(crate) type Rivals = Vec<(Pieces, Nm)>;

/// What bears on a fill and changes while routing.
#[derive(PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// Added tracks and vias of other nets, widened by their clearances.
    pub knockouts: Vec<Shape>,
    pub rivals: Rivals,
    /// As they were before any island was removed. KiCad chooses the spokes then, and never again.
    pub first_rivals: Rivals,
    /// See [`crate::relief::hatched_vias`].
    pub vias: Vec<(Via, Nm)>,
}

/// All that depends only on the board's own items.
pub(crate) struct Sheet<'b> {
    pub place: Place<'b>,
    /// Knockouts outside this box change nothing.
    pub window: Rect,
    /// By how much the copper shrinks and grows back.
    radius: Nm,
    extent: Extent,
    /// As if the zone had no vias that bear on it.
    body: Body,
    knockouts: Vec<Shape>,
    /// The union of `knockouts`, widened for shrinking.
    cutters: Vec<Ring>,
}

/// The outline less the gaps round the zone's own pads.
struct Body {
    rings: Vec<Ring>,
    shrunk: Vec<Ring>,
    own: OwnPads,
}

impl Body {
    fn new(place: &Place, layout: &Layout, vias: &[(Via, Nm)], extent: &Extent, radius: Nm) -> Self {
        let own = OwnPads::new(place, layout, vias, &union(&extent.with_apron));
        let mut rings = rings_of(difference(&extent.with_apron, &own.gaps));
        if !own.collars.is_empty() {
            rings = rings_of(union(rings.iter().chain(&own.collars)));
        }
        Self { shrunk: offset_rings(&rings, -(radius + CAUTION), Join::Square), rings, own }
    }
}

impl<'b> Sheet<'b> {
    pub fn new(place: Place<'b>, extent: Extent, layout: &Layout) -> Self {
        // A stroked fill cannot hold a neck that is thinner than its pen.
        let tolerance = if place.zone.stroked { Nm::ZERO } else { THICKNESS_TOLERANCE };
        let radius = (place.zone.min_thickness / 2 - tolerance).max(Nm::ZERO);
        let window = polygon::bounds(&extent.with_apron).unwrap_or_default().grown(radius + place.error() * 2);
        let fixed = || {
            let knockouts = place.fixed_knockouts(layout, window);
            (rings_of(union(&crop(&cutters(&knockouts, radius + CAUTION, place.error()), window))), knockouts)
        };
        let (body, (cutters, knockouts)) = rayon::join(|| Body::new(&place, layout, &[], &extent, radius), fixed);
        Self { place, window, radius, extent, body, knockouts, cutters }
    }

    /// Every piece, islands too.
    pub fn pour(&self, layout: &Layout, surroundings: &Surroundings) -> Vec<Region> {
        let (zone, error) = (self.place.zone, self.place.error());
        let with_vias = self.body_with_vias(layout, surroundings);
        let body = with_vias.as_ref().unwrap_or(&self.body);
        let collars = union(&offset_rings(&body.own.collars, -self.radius, Join::Square));
        let rivals = self.rival_cutters(&surroundings.rivals, self.radius + CAUTION, self.window);
        let (mut shrunk, spokes) = self.shrunk_copper(body, &rivals, surroundings);
        if let Some(pattern) = &zone.hatch {
            shrunk = hatch(&self.place, pattern, shrunk, &Moorings { collars: &collars, vias: &body.own.solid_vias });
            if !rivals.is_empty() {
                shrunk = self.webs(difference(&rings_of(shrunk), &rivals));
            }
        }
        let join = Join::chords(self.radius, error);
        let cut = |grown: &[Ring]| difference(grown, self.extent.beyond.iter().chain(&body.own.holes));
        let mut pieces = if zone.stroked {
            // It is stored shrunk, so what hangs together only round a hole falls apart.
            let parted = difference(&rings_of(shrunk), &offset_rings(&body.own.holes, self.radius, join));
            parted.chunks(1).flat_map(|piece| cut(&offset_regions(piece, self.radius, join))).collect()
        } else {
            let mut grown = offset_regions(&shrunk, self.radius, join);
            if zone.hatch.is_none() {
                grown.extend(self.bridges(&shrunk, surroundings));
            }
            for collar in collars {
                grown.extend(self.clear_part(&rings_of(vec![collar]), surroundings));
            }
            cut(&self.thickened(grown, &spokes, surroundings))
        };
        pieces.retain(|piece| piece.area() > error.f64().powi(2));
        pieces
    }

    /// Across the webs that shrinking only just parted.
    ///
    /// KiCad may bridge such a web, leave it to grow back as a pinch, or leave a gap. Where a neck would be an error,
    /// the worst is foreseen: a hairline, even across a somewhat longer gap.
    fn bridges(&self, shrunk: &[Region], surroundings: &Surroundings) -> Vec<Ring> {
        let error = self.place.error();
        let is_wary = self.place.aim == Aim::Refill && strictest_width(self.place.board).is_some();
        let (span, radius) = if is_wary { (self.radius * 5 / 2, error * 2) } else { (self.radius * 2, self.radius) };
        let bridge =
            |neck: [Point; 2]| self.clear_part(&[stroke(&neck, radius, Join::chords(radius, error))], surroundings);
        parted_necks(shrunk, span).into_iter().flat_map(bridge).collect()
    }

    /// The band that KiCad adds to a hatch along its rivals and along `taken`, when it pours a second time.
    pub fn rim(&self, layout: &Layout, surroundings: &Surroundings, taken: &[Ring]) -> Vec<Ring> {
        let (width, error) = (self.place.zone.min_thickness, self.place.error());
        let with_vias = self.body_with_vias(layout, surroundings);
        let rivals = self.rival_cutters(&surroundings.rivals, self.radius + CAUTION, self.window);
        let (shrunk, _) = self.shrunk_copper(with_vias.as_ref().unwrap_or(&self.body), &rivals, surroundings);
        let solid = offset_regions(&shrunk, self.radius, Join::chords(self.radius, error));
        let rivals = self.rival_cutters(&surroundings.rivals, Nm::ZERO, self.window.grown(width));
        let band = offset_regions(&union(rivals.iter().chain(taken)), width, Join::steps(width, error));
        rings_of(difference(&rings_of(intersection(&solid, &band)), rivals.iter().chain(&self.extent.beyond)))
    }

    fn body_with_vias(&self, layout: &Layout, surroundings: &Surroundings) -> Option<Body> {
        (!surroundings.vias.is_empty())
            .then(|| Body::new(&self.place, layout, &surroundings.vias, &self.extent, self.radius))
    }

    /// Without the blobs.
    fn webs(&self, mut shrunk: Vec<Region>) -> Vec<Region> {
        shrunk.retain(|piece| longer_side(piece.bounds()) >= self.place.zone.min_thickness);
        shrunk
    }

    /// Before any hatching, with the spokes that are in it. `rivals` are widened for shrinking.
    fn shrunk_copper(&self, body: &Body, rivals: &[Ring], surroundings: &Surroundings) -> (Vec<Region>, Vec<Spoke>) {
        let (zone, shrink) = (self.place.zone, self.radius + CAUTION);
        let added = cutters(&surroundings.knockouts, shrink, self.place.error());
        let first_rivals = (surroundings.first_rivals != surroundings.rivals)
            .then(|| self.rival_cutters(&surroundings.first_rivals, shrink, self.window));
        let all = self.cutters.iter().chain(&added).chain(first_rivals.as_deref().unwrap_or(rivals));
        let live = |relief: &Relief| relief.live_spokes(&body.shrunk, all.clone(), self.radius);
        let spokes: Vec<_> = body.own.reliefs.par_iter().flat_map_iter(live).collect();
        // KiCad hatches before it cuts other zones out, so no rim runs along them.
        let first_cuts = self.cutters.iter().chain(&added).chain(rivals.iter().filter(|_| zone.hatch.is_none()));
        let shrunk = if spokes.is_empty() {
            difference(&body.shrunk, first_cuts)
        } else {
            // Beside another net's zone KiCad thins the copper once more, after it has cut the holes.
            let has_rival = surroundings.rivals.iter().any(|(pieces, _)| !pieces.is_empty());
            let holes = if has_rival { &body.own.holes[..] } else { &[] };
            let bars: Vec<_> = spokes.iter().map(Spoke::ring).collect();
            let whole = difference(body.rings.iter().chain(&bars), holes);
            difference(&offset_regions(&whole, -shrink, Join::Square), first_cuts)
        };
        (self.webs(shrunk), spokes)
    }

    /// The copper with no spoke or neck under the least connection width.
    fn thickened(&self, mut copper: Vec<Ring>, spokes: &[Spoke], surroundings: &Surroundings) -> Vec<Ring> {
        let Some(width) = self.place.connection_width() else { return copper };
        for spoke in spokes.iter().filter_map(|spoke| spoke.widened_to(width)) {
            copper.extend(self.clear_part(&[spoke.ring()], surroundings));
        }
        if width > self.place.zone.min_thickness { without_necks(&copper, width, self.place.error()) } else { copper }
    }

    /// Right only inside `window`.
    fn rival_cutters(&self, rivals: &Rivals, extra: Nm, window: Rect) -> Vec<Ring> {
        let mut rings = Vec::new();
        for (pieces, gap) in rivals {
            let (distance, join) = (*gap + extra, Join::tangents(*gap, self.place.error()));
            let near = pieces.iter().filter(|piece| piece.bounds().grown(distance).overlaps(window));
            for piece in near {
                rings.extend(crop(&offset_regions(std::slice::from_ref(piece), distance, join), window));
            }
        }
        rings
    }

    /// The part of a small patch that keeps every clearance.
    fn clear_part(&self, patch: &[Ring], surroundings: &Surroundings) -> Vec<Ring> {
        // Staying behind the border of the grown copper spares the union a row of slivers.
        let (extra, window) = (CAUTION * 5, polygon::bounds(patch).unwrap_or_default().grown(self.place.error() * 2));
        let near = self.knockouts.iter().chain(&surroundings.knockouts).filter(|shape| shape.bounds().overlaps(window));
        let mut cut = crop(&cutters(near, extra, self.place.error()), window);
        cut.extend(self.rival_cutters(&surroundings.rivals, extra, window));
        rings_of(difference(patch, &cut))
    }
}
