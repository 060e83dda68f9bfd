//! The width that gives a radio's line 50 Ω.

use copperwave_board::{Board, LayerId, LayerSet, NetId, Nm, Ohms, SurfaceLine};
use copperwave_circuit::{Intent, Role};

use super::line::round_widths;

const TARGET: Ohms = Ohms(50.0);

/// A wider line would swamp the pads of its parts, and be mostly tapers.
const WIDEST: Nm = Nm::from_um(1600);

/// `None` for any other net; for one with a class or a partner of its own; and where no ground lies under it at a known depth.
pub fn line_width(board: &Board, intent: &Intent, net: NetId) -> Option<Nm> {
    let (class, usual) = (&board.net(net).class, &board.rules.default_class);
    if intent.net(net).role() != Role::Rf || class.track_width != usual.track_width || board.net(net).partner.is_some()
    {
        return None;
    }
    let pads_on = |layer| board.pads.iter().filter(|pad| pad.net == Some(net) && pad.layers().contains(layer)).count();
    let side = board.outer_layers().iter().max_by_key(|&layer| (pads_on(layer), std::cmp::Reverse(layer)))?;
    let (upper, under) = if side.0 == 0 { (side, LayerId(1)) } else { (LayerId(side.0 - 1), LayerId(side.0 - 1)) };
    let ground_on = |layer: LayerId| {
        let mut zones = board.zones.iter().filter(|zone| zone.layers.meets(LayerSet::only(layer)));
        zones.find(|zone| zone.net.is_some_and(|net| intent.net(net).role() == Role::Ground))
    };
    let is_depth_known = board.layers.len() == 2 || board.stackup.dielectrics.get(upper.index())?.is_some();
    ground_on(under).filter(|_| is_depth_known)?;
    let gap = ground_on(side).map(|zone| zone.clearance.max(class.clearance));
    let line = SurfaceLine { dielectric: board.dielectric_behind(upper), copper: board.copper_thickness(side), gap };
    let error = |width: &Nm| (line.impedance(*width).0 - TARGET.0).abs();
    round_widths().filter(|&width| width <= WIDEST).min_by(|one, other| error(one).total_cmp(&error(other)))
}
