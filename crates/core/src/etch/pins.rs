//! The pins of a part that sits on the copper side are soldered on the other. Each gets a link of its own, from there
//! to a via beside the part, and that via stands in for it.

use copperwave_board::{Board, Copper, LayerId, Nm, Pad, PadId, Point, Routing, Track, Via};
use copperwave_grid::DIRECTIONS;
use copperwave_layout::{Layout, Obstruction, Owner, Role};

use super::model::room_for_solder;
use super::wave::LINK_WEIGHT;

/// Places for the via are tried at this spacing, and so many in each direction.
const STRIDE: Nm = Nm::from_um(100);
const STRIDES: i64 = 250;

/// Whether the board has a link from the pin to a via already.
pub fn is_linked(board: &Board, pin: &Pad, links: LayerId) -> bool {
    let has_via = |at: Point| board.vias.iter().any(|via| via.net == pin.net && via.shape().contains(at));
    let has_pin = |at: Point| pin.hole.as_ref().is_some_and(|hole| hole.contains(at));
    let mut wires = board.tracks.iter().filter(|track| (track.net, track.layer) == (pin.net, links));
    wires.any(|wire| (has_pin(wire.start) && has_via(wire.end)) || (has_pin(wire.end) && has_via(wire.start)))
}

/// Returns the links and their vias, and leaves in `pads` those that could not be given one.
pub fn link_pins(board: &Board, model: &Board, links: LayerId, pads: &mut Vec<PadId>) -> Routing {
    let (mut layout, mut routing) = (Layout::new(model), Routing::default());
    pads.retain(|&pad| {
        let Some((link, via)) = best_link(board, &layout, links, pad) else { return true };
        // Without its net, a wire is kept apart from later ones of the same net too.
        for (link, via) in [(link, via), (Track { net: None, ..link }, Via { net: None, ..via })] {
            layout.add(Copper::Track(link));
            layout.add(Copper::Via(via));
        }
        routing.tracks.push(link);
        routing.vias.push(via);
        false
    });
    routing
}

/// A short one that leads towards the rest of the net.
fn best_link(board: &Board, layout: &Layout, links: LayerId, id: PadId) -> Option<(Track, Via)> {
    let (pin, model) = (board.pad(id), layout.board());
    let is_pin = pin.hole.is_some() && pin.layers().contains(links);
    let net = pin.net.filter(|&net| is_pin && model.allows_vias(net) && model.allows_tracks(net, links))?;
    let (size, width) = (model.via_size(net), model.track_widths(net, links).preferred);
    let is_own = |found: &Obstruction| {
        found.part.owner == Owner::Pad(id)
            || (found.part.role == Role::RuleArea && found.part.shape.bounds() == room_for_solder(pin))
    };
    let shortest = |(dx, dy): (i32, i32)| {
        let step = Point::new(i64::from(dx) * STRIDE.0, i64::from(dy) * STRIDE.0);
        let places = (1..=STRIDES).map(|count| pin.position + Point::new(step.x * count, step.y * count));
        places
            .take_while(|&at| layout.is_on_board(at))
            .map(|at| {
                (
                    Track::straight(net, links, pin.position, at, width),
                    model.through_via(net, at, size.diameter, size.drill),
                )
            })
            .take_while(|&(link, _)| !layout.any_obstruction(&Copper::Track(link), |found| !is_own(&found)))
            .find(|&(_, via)| layout.is_clear(&Copper::Via(via)))
    };
    let cost = |(link, via): &(Track, Via)| {
        let others = board.pads.iter().filter(|pad| pad.net == pin.net && pad.position != pin.position);
        let onwards = others.map(|pad| Nm::round(pad.position.distance(via.at))).min().unwrap_or(Nm::ZERO);
        let is_slanted = link.start.x != link.end.x && link.start.y != link.end.y;
        link.length() * i64::from(LINK_WEIGHT + 2 * u32::from(is_slanted)) + onwards
    };
    DIRECTIONS.into_iter().filter_map(shortest).min_by_key(cost)
}
