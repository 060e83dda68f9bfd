//! Where a mill, a screw, a saw, a radio or a missing font would do badly with copper.

use copperwave_board::{Board, EdgeKind, Footprint, LayerSet, NetId, Nm, PadId, PadKind, Point, Shape, Side};
use copperwave_circuit::Intent;
use copperwave_core::params::STEP;

use super::reserve::{Firmness, Reserve, toll};

/// How far copper stays from a milled edge unless the user says otherwise.
const EDGE_MARGIN: Nm = Nm::from_um(300);

const SCREW_TOLL: u32 = 4 * STEP;

/// Where a text is drawn if its font is missing. It matters for those places that the layout leaves open.
const SUBSTITUTE_TEXT_TOLL: u32 = 15 * STEP;

/// Near a milled edge, under an antenna and the like: only a connection that has no other way pays this much.
const LAST_RESORT_TOLL: u32 = 40 * STEP;

pub fn edge_margin(intent: &Intent) -> Nm {
    intent.edge_margin.unwrap_or(EDGE_MARGIN)
}

pub fn margins(board: &Board, intent: &Intent) -> Vec<Reserve> {
    let edge_margin = edge_margin(intent);
    let strict =
        |shape, layers| Reserve { shape, layers, toll: toll(LAST_RESORT_TOLL, []), firmness: Firmness::Strict };
    let needs_margin = board.rules.minimums.edge_clearance < edge_margin;
    let cuts = board.outline.edges.iter().filter(|edge| needs_margin && edge.kind == EdgeKind::Cut);
    let edges = cuts.flat_map(|edge| edge.shape.edges()).map(|(a, b)| Shape::Capsule { a, b, radius: edge_margin });
    let heads = screw_heads(board).into_iter().map(|head| Reserve {
        shape: Shape::disc(head.centre, head.radius),
        layers: board.outer_layers(),
        toll: toll(SCREW_TOLL, head.net),
        firmness: Firmness::Fair,
    });
    let keep_outs = intent.keep_outs.iter().map(|place| strict(place.shape.clone(), place.layers));
    let on_copper = board.graphics.iter().map(|text| (text.layer, &text.substitute));
    let on_mask = board.mask_openings.iter().map(|text| (board.outer_layer(text.side), &text.substitute));
    let texts = on_copper.chain(on_mask).filter_map(|(layer, shape)| {
        let ring = shape.as_ref()?.edges().map(|(corner, _)| corner).collect();
        Some(Reserve {
            shape: Shape::Polygon { ring, radius: board.rules.default_class.clearance },
            layers: LayerSet::only(layer),
            toll: toll(SUBSTITUTE_TEXT_TOLL, []),
            firmness: Firmness::Strict,
        })
    });
    edges.map(|shape| strict(shape, board.all_layers())).chain(heads).chain(keep_outs).chain(texts).collect()
}

/// The disc that a screw's head or nut may press on, on both sides.
#[derive(Clone, Copy, Debug)]
pub struct ScrewHead {
    pub hole: PadId,
    pub net: Option<NetId>,
    pub centre: Point,
    pub radius: Nm,
}

/// A mounting hole is a footprint with one hole for a screw, in the middle of a courtyard, and at most one net.
pub fn screw_heads(board: &Board) -> Vec<ScrewHead> {
    const THINNEST_SCREW: Nm = Nm::from_um(2000);
    let mut pads_of = vec![Vec::new(); board.footprints.len()];
    for id in board.pad_ids() {
        pads_of[board.pad(id).footprint.index()].push(id);
    }
    let head_of = |(footprint, pads): (&Footprint, &Vec<PadId>)| {
        let is_for_screw =
            |&&id: &&PadId| board.pad(id).hole.as_ref().is_some_and(|hole| hole.radius() * 2 >= THINNEST_SCREW);
        let [&hole] = pads.iter().filter(is_for_screw).collect::<Vec<_>>()[..] else { return None };
        let pad = board.pad(hole);
        let one_net = pads.iter().all(|&other| board.pad(other).net == pad.net);
        let courtyard =
            [Side::Front, Side::Back].iter().find_map(|&side| footprint.courtyards[side as usize].first())?.bounds();
        let radius = courtyard.width().min(courtyard.height()) / 2;
        let centred = courtyard.centre().distance(pad.position) < radius.f64() / 4.0 && radius < Nm::from_um(6000);
        let net = pad.net.filter(|_| pad.kind != PadKind::Unplated);
        (one_net && centred).then_some(ScrewHead { hole, net, centre: pad.position, radius })
    };
    board.footprints.iter().zip(&pads_of).filter_map(head_of).collect()
}
