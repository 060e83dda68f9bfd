//! Foresees what a refill in KiCad will make of the zones, on the layers where that is not what we write.
//!
//! Written fills err towards less copper, so that they join nothing which a refill would part. But more copper has
//! faults of its own: a lone spoke, a neck, a lower zone that is pushed back.

use copperwave_board::rules::Item;
use copperwave_board::{Barrel, Board, Fill, Fit, Graphic, Hatch, LayerId, LayerSet, Shape, Zone};
use copperwave_layout::{Layout, Owner};

use crate::filler::Filler;
use crate::knockout::text_box;
use crate::neck_check::strictest_width;
use crate::place::{Aim, Place};
use crate::polygon::{intersection, tidy};

#[derive(Clone, Debug, Default)]
pub enum Refill {
    /// Nothing on the board makes it differ from the written fills.
    #[default]
    AsWritten,
    /// Those of all layers.
    Fills(Vec<Fill>),
    /// The time ran out.
    Unknown,
}

impl Refill {
    pub fn fills(&self) -> Option<&[Fill]> {
        if let Self::Fills(fills) = self { Some(fills) } else { None }
    }
}

/// `written` are the layout's fills. `stop` is as for [`Filler::stopped_by`].
pub fn foresee_refill(layout: &Layout, written: &[Fill], stop: impl Fn() -> bool + Send + Sync) -> Refill {
    let layers = differing_layers(layout);
    if layers.is_empty() {
        return Refill::AsWritten;
    } else if stop() {
        return Refill::Unknown;
    }
    let board = as_filler_sees(layout.board());
    let layout = layout.moved_to(&board);
    let mut filler = Filler::on(&layout, layers, Aim::Refill).stopped_by(stop);
    let mut fills = filler.fill_with_islands(&layout);
    fills.extend(written.iter().filter(|fill| !layers.contains(fill.layer)).cloned());
    let fills = filler.without_islands(&layout, fills);
    if filler.gave_up() { Refill::Unknown } else { Refill::Fills(fills) }
}

/// The zones in which KiCad may find a neck, as an error, that no fill of ours has: those whose own minimum thickness
/// does not rule it out, where its copper is not known exactly.
///
/// The holes of a hatch leave a rim as wide as its bars along every border, but for those that other zones cut later.
pub fn with_unforeseen_necks(board: &Board) -> impl Iterator<Item = &Zone> {
    let width = strictest_width(board).unwrap_or_default();
    board.zones.iter().filter(move |zone| !zone.teardrop && zone.min_thickness <= width).filter(move |&zone| {
        let is_thinner = zone.min_thickness < width;
        let may_cut = |other: &Zone| {
            !std::ptr::eq(zone, other)
                && other.priority >= zone.priority
                && other.layers.meets(zone.layers)
                && if other.net == zone.net { overlap(zone, other) } else { is_thinner }
        };
        let is_in_zone = |text: &Graphic| {
            let is_over = |shape: &Shape| zone.outline.iter().any(|region| region.gap(shape) <= 0.0);
            text.fit != Fit::Close && zone.layers.contains(text.layer) && text.shapes.iter().any(is_over)
        };
        let is_frail = |hatch: &Hatch| (is_thinner && hatch.thickness <= width) || board.zones.iter().any(may_cut);
        zone.hatch.as_ref().is_some_and(is_frail) || board.graphics.iter().any(is_in_zone)
    })
}

/// A text whose true size is not known is left out, which gives the most copper that a refill could.
fn as_filler_sees(board: &Board) -> Board {
    let mut board = board.clone();
    board.rules.custom.is_read_by_filler = true;
    board.zones.iter_mut().for_each(|zone| zone.stroked = false);
    board.pads.iter_mut().for_each(|pad| pad.barrel.saved_zone_rings = None);
    board.via_stacks.values_mut().for_each(|stack| stack.barrel.saved_zone_rings = None);
    board.graphics.retain(|graphic| graphic.fit == Fit::Close);
    board.graphics.iter_mut().for_each(|text| text.substitute = None);
    board
}

fn differing_layers(layout: &Layout) -> LayerSet {
    let board = layout.board();
    let pours = || board.zones.iter().filter(|zone| !zone.teardrop);
    let poured = pours().fold(LayerSet::NONE, |all, zone| all | zone.layers);
    if board.rules.custom.misleads_filler() || strictest_width(board).is_some() {
        return poured;
    }
    let mut layers = poured & stale_rings(layout);
    for (index, zone) in pours().enumerate() {
        for other in pours().take(index).filter(|other| other.layers.meets(zone.layers)) {
            let is_hatched = zone.hatch.is_some() || other.hatch.is_some();
            if is_hatched || (other.net == zone.net && overlap(zone, other)) {
                layers = layers | (zone.layers & other.layers);
            }
        }
        let differs = |&layer: &LayerId| {
            let place = Place { board, zone, layer, aim: Aim::Written };
            zone.stroked
                || place.connection_width().is_some_and(|width| width > zone.min_thickness)
                || board.graphics.iter().any(|text| text.layer == layer && may_cost_spoke(&place, text))
        };
        layers = layers | zone.layers.iter().filter(differs).collect();
    }
    layers
}

fn overlap(one: &Zone, other: &Zone) -> bool {
    let mut pairs = one.outline.iter().flat_map(|own| other.outline.iter().map(move |far| (own, far)));
    pairs.any(|(own, far)| own.bounds().overlaps(far.bounds()))
        && !intersection(&tidy(&one.outline), &tidy(&other.outline)).is_empty()
}

/// The layers with a ring that the file lists as joined to a zone, but that no zone will join.
fn stale_rings(layout: &Layout) -> LayerSet {
    let board = layout.board();
    let pads = board.pad_ids().map(|id| (Owner::Pad(id), &board.pad(id).barrel));
    let vias =
        (0..).zip(&board.vias).filter_map(|(index, via)| Some((Owner::Via(index), &board.via_stack(via)?.barrel)));
    let stale = |(owner, barrel): (Owner, &Barrel)| {
        barrel.saved_zone_rings.unwrap_or_default().iter().filter(move |&layer| !layout.takes_pour(owner, layer))
    };
    pads.chain(vias).flat_map(stale).collect()
}

/// Whether a written fill clears more round a text than KiCad may, and does so near one of the zone's own pads.
fn may_cost_spoke(place: &Place, text: &Graphic) -> bool {
    let loose = (text.fit != Fit::Close).then(|| text_box(text, place.error())).flatten();
    loose.iter().chain(&text.substitute).any(|cover: &Shape| {
        let reach = place.clearance(Item::Graphic(text)) + place.zone.min_thickness * 2;
        place.board.pads.iter().filter(|pad| place.owns(Item::Pad(pad))).any(|pad| {
            let reach = reach + place.board.thermal_gap(pad, place.zone, place.layer) * 2;
            let mut shapes = pad.copper_on(place.layer).into_iter().flat_map(|copper| &copper.shapes);
            shapes.any(|shape| shape.is_nearer_than(cover, reach.f64()))
        })
    })
}
