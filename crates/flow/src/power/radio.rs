//! The width that gives a radio's line 50 Ω.

use copperwave_board::{Board, LayerId, NetId, Nm, Ohms, Rect, SurfaceLine, Zone};
use copperwave_circuit::{Intent, Role};

use super::line::round_widths;

const TARGET: Ohms = Ohms(50.0);

/// A wider line would swamp the pads of its parts, and be mostly tapers.
const WIDEST: Nm = Nm::from_um(1600);

/// `None` for any other net; for one with a partner, or a width from a class or a rule of its own; and where no ground lies
/// under it at a known depth.
pub fn line_width(board: &Board, intent: &Intent, net: NetId) -> Option<Nm> {
    if intent.net(net).role() != Role::Rf || board.net(net).partner.is_some() {
        return None;
    }
    let pads: Vec<_> = board.pads.iter().filter(|pad| pad.net == Some(net)).collect();
    let pads_on = |layer| pads.iter().filter(|pad| pad.layers().contains(layer)).count();
    let side = board.outer_layers().iter().max_by_key(|&layer| (pads_on(layer), std::cmp::Reverse(layer)))?;
    let above = LayerId(side.0.saturating_sub(1));
    let under = if side == above { LayerId(1) } else { above };
    let middle = Rect::around(pads.iter().map(|pad| pad.position))?.centre();
    let ground_on = |layer: LayerId| {
        let is_here = |zone: &&Zone| zone.layers.contains(layer) && zone.outline.iter().any(|it| it.contains(middle));
        board
            .zones
            .iter()
            .filter(is_here)
            .find(|zone| zone.net.is_some_and(|net| intent.net(net).role() == Role::Ground))
    };
    let usual = board.rules.default_class.track_width.max(board.track_widths(net, side).min);
    let is_depth_known = board.layers.len() == 2 || board.stackup.dielectrics.get(above.index())?.is_some();
    ground_on(under).filter(|_| is_depth_known && board.track_widths(net, side).preferred == usual)?;
    let gap = ground_on(side).map(|zone| zone.clearance.max(board.net(net).class.clearance));
    let line = SurfaceLine { dielectric: board.dielectric_behind(above), copper: board.copper_thickness(side), gap };
    let error = |width: &Nm| (line.impedance(*width).0 - TARGET.0).abs();
    round_widths().filter(|&width| width <= WIDEST).min_by(|one, other| error(one).total_cmp(&error(other)))
}
