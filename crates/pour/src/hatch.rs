//! The holes of a hatched fill.

use copperwave_board::rules::Item;
use copperwave_board::{Hatch, Nm, Point, Rect, Region};
use copperwave_layout::{Layout, Role};

use crate::knockout::Place;
use crate::offset::{Join, offset_regions};
use crate::polygon::{Ring, difference, intersection, rings_of};

/// A finer pattern than this is filled solid: it would take minutes and could not be etched.
const MOST_HOLES: i64 = 1_000_000;

/// The boxes round the zone's own pads and vias, if it is hatched.
pub(crate) fn anchors(place: &Place, layout: &Layout) -> Vec<Rect> {
    if place.zone.hatch.is_none() {
        return Vec::new();
    }
    let is_anchor = |item: Item| matches!(item, Item::Pad(_) | Item::Via(_)) && place.owns(item);
    let on_layer = layout.parts().filter(|part| part.role == Role::Copper && part.layers.contains(place.layer));
    on_layer.filter(|part| is_anchor(layout.item(part.owner))).map(|part| part.shape.bounds()).collect()
}

/// Cuts the pattern out of shrunk copper. A rim stays round every border, so no piece falls apart.
///
/// A hole that would leave one of the `anchors` afloat stays filled.
pub(crate) fn hatch(place: &Place, pattern: &Hatch, shrunk: Vec<Region>, anchors: &[Rect]) -> Vec<Region> {
    let min_thickness = place.zone.min_thickness;
    let thickness = pattern.thickness.max(min_thickness + Nm::from_um(1));
    let (pitch, side) = (thickness + pattern.gap, pattern.gap + min_thickness);
    let rim = (thickness - min_thickness).max(place.error() * 2);
    let inside = offset_regions(&shrunk, -rim, Join::Square);
    let mut holes = intersection(&squares(&shrunk, pitch, side, pattern.angle), &inside);
    holes.retain(|hole| hole.area() >= side.f64().powi(2) * pattern.min_hole_share);
    holes.retain(|hole| {
        let bounds = hole.bounds();
        let mut inside_box = anchors.iter().filter(|anchor| bounds.contains(anchor.min) && bounds.contains(anchor.max));
        !inside_box.any(|anchor| hole.contains(anchor.centre()))
    });
    difference(&rings_of(shrunk), &rings_of(holes))
}

/// The pattern over the regions. As in KiCad, it is anchored at the origin of the page.
fn squares(regions: &[Region], pitch: Nm, side: Nm, angle: f64) -> Vec<Ring> {
    let upright = regions.iter().flat_map(|region| &region.outer).map(|point| point.rotated(-angle));
    let Some(bounds) = Rect::around(upright).filter(|_| Nm::ZERO < side && side < pitch) else { return Vec::new() };
    if (bounds.width().0 / pitch.0 + 1).saturating_mul(bounds.height().0 / pitch.0 + 1) > MOST_HOLES {
        return Vec::new();
    }
    let lines =
        |from: i64, to: i64| (from.div_euclid(pitch.0)..=to.div_euclid(pitch.0)).map(move |line| line * pitch.0);
    let origins = lines(bounds.min.x, bounds.max.x)
        .flat_map(|x| lines(bounds.min.y, bounds.max.y).map(move |y| Point::new(x, y)));
    let square = |origin: Point| Rect::spanning(origin, origin + Point::new(side.0, side.0)).corners();
    origins.map(|origin| Ring::new(square(origin).map(|corner| corner.rotated(angle)).to_vec())).collect()
}
