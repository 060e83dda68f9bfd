//! Whether an item lies in an area.

use smallvec::SmallVec;

use super::item::Item;
use crate::rulebook::{Area, EPSILON, Overlap, Truth};
use crate::{Nm, Region, Shape};

/// KiCad asks whether an area holds a polygon that is drawn round the item, up to this far outside it.
pub(super) const ENCLOSURE_MARGIN: Nm = Nm::from_um(6);

/// Where the items of a question are taken to be.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// Where they are.
    Actual,
    /// In no area.
    Elsewhere,
    /// In the rules' areas with these numbers, and in no other.
    In(&'a [usize]),
    /// Only what holds everywhere counts.
    Anywhere,
}

pub(super) fn lies_in(item: Item, regions: &[Region], overlap: Overlap) -> Truth {
    let test = |shapes: &mut dyn Iterator<Item = &Shape>| {
        let shapes: SmallVec<[_; 2]> = shapes.collect();
        let in_region = |region: &Region| match overlap {
            Overlap::Within => shapes.iter().map(|shape| is_within(shape, region)).min(),
            _ => shapes.iter().map(|shape| touches(shape, region)).max(),
        };
        regions.iter().filter_map(in_region).max().unwrap_or(Truth::No)
    };
    match item {
        Item::Track(track) if track.mid.is_some() => test(&mut track.shapes().iter()),
        Item::Track(track) => {
            test(&mut [Shape::Capsule { a: track.start, b: track.end, radius: track.width.half() }].iter())
        }
        Item::Via(via) => test(&mut [via.shape()].iter()),
        Item::Pad(pad) => test(&mut pad.copper.iter().flat_map(|copper| &copper.shapes).chain(&pad.hole)),
        Item::Graphic(graphic) => test(&mut graphic.shapes.iter()),
        Item::Marking(marking) => test(&mut marking.shapes.iter()),
        Item::MaskOpening(opening) => test(&mut opening.shapes.iter()),
        Item::Edge(edge) => test(&mut [&edge.shape].into_iter()),
        Item::Zone(zone) => {
            let truth = test(&mut zone.outline.iter().map(Region::solid).collect::<Vec<_>>().iter());
            // The fill is not made yet.
            if overlap == Overlap::CopperTouches { truth.min(Truth::Maybe) } else { truth }
        }
        Item::RuleArea(_) => Truth::No,
    }
}

/// KiCad's check asks about the fill for `insideArea`, and in a keep-out of pours also for `intersectsArea`. Its filler
/// has no fill to ask about.
pub(super) fn zone_lies_in(zone: Item, area: &Area, overlap: Overlap, is_filling: bool) -> Truth {
    let at_best = match overlap {
        Overlap::CopperTouches if is_filling || area.bans_pours => return Truth::No,
        Overlap::Touches if area.bans_pours && !is_filling => Truth::Maybe,
        _ => Truth::Yes,
    };
    lies_in(zone, &area.regions, overlap).min(at_best)
}

/// KiCad does not count a graze of up to its tolerance.
fn touches(shape: &Shape, region: &Region) -> Truth {
    if !shape.bounds().overlaps(region.bounds()) {
        return Truth::No;
    }
    // To a shape without a rim, `gap` gives zero for lying inside.
    match region.gap(shape) {
        gap if gap > 0.0 => Truth::No,
        gap if gap <= -shape.radius().min(EPSILON * 2).f64() => Truth::Yes,
        _ => Truth::Maybe,
    }
}

fn is_within(shape: &Shape, region: &Region) -> Truth {
    if !shape.edges().next().is_some_and(|(corner, _)| region.bounds().contains(corner) && region.contains(corner)) {
        return Truth::No;
    }
    match region.edges().map(|(a, b)| shape.distance_to_segment(a, b)).fold(f64::INFINITY, f64::min) {
        margin if margin < 0.0 => Truth::No,
        margin if margin >= (ENCLOSURE_MARGIN - EPSILON).f64() => Truth::Yes,
        _ => Truth::Maybe,
    }
}
