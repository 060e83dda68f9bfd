//! Chooses a grid for a board, and marks the places that tracks should rather avoid.

use copperwave_board::{Board, Footprint, LayerId, NetId, Nm, Pad, PadId, PadJoin, PadKind, Point, Rect, Side, Zone};
use copperwave_grid::{Claimant, Grid, Lattice, Profile, Soil};
use copperwave_layout::Layout;

use crate::RouteError;
use crate::plan::{Plan, WIDE_POUR, coverage};
use crate::wave::STEP;

/// Cells over all layers. Each takes some 40 bytes where it is used.
pub const MOST_CELLS: usize = 120_000_000;

const COARSEST_PITCH: Nm = Nm::from_um(330);
const FINEST_PITCH: Nm = Nm::from_um(20);

/// How far copper stays from a milled edge where there is room.
pub const EDGE_MARGIN: Nm = Nm::from_um(300);

/// What other nets pay for a step through a pour, and across a thermal spoke.
const WIDE_POUR_TOLL: u32 = STEP / 5;
const LOCAL_POUR_TOLL: u32 = STEP;
const SPOKE_TOLL: u32 = STEP * 2 / 5;

/// The width and clearance of the commonest track.
pub fn lane(board: &Board, plan: &Plan) -> Nm {
    let commonest = plan.profiles().first().copied();
    commonest.map_or(COARSEST_PITCH, |profile| profile.diameter() + board.net(profile.net()).class.clearance)
}

/// A grid with at least `cells_per_lane` cells from one track to the next, so that parallel tracks pack exactly.
/// `shift` is a share of the pitch each way.
pub fn survey(layout: &Layout, plan: &Plan, cells_per_lane: f64, shift: (f64, f64)) -> Result<Grid, RouteError> {
    let board = layout.board();
    if board.nets.len() > Claimant::MOST_NETS {
        return Err(RouteError::TooManyNets { nets: board.nets.len(), limit: Claimant::MOST_NETS });
    }
    let lane = lane(board, plan);
    let coarsest = COARSEST_PITCH.f64() * 2.0 / cells_per_lane;
    let divisions =
        if lane.f64() / cells_per_lane > coarsest { (lane.f64() / coarsest).ceil() } else { cells_per_lane };
    let pitch = Nm((lane.f64() / divisions).ceil() as i64).max(FINEST_PITCH);
    let area = area_in_use(board, plan);
    let [columns, rows] = [area.width(), area.height()].map(|length| length.0 / pitch.0 + 5);
    let cells = (columns * rows) as usize * board.layers.len();
    if cells > MOST_CELLS || columns.max(rows) > Lattice::LONGEST_SIDE {
        return Err(RouteError::TooManyCells { cells, pitch, limit: MOST_CELLS });
    }
    let shift = Point::new((pitch.f64() * shift.0) as i64, (pitch.f64() * shift.1) as i64);
    let lattice = Lattice::new(area, pitch, shift, board.layers.len());
    let mut grid = Grid::new(lattice, layout, plan.layers, &plan.profiles());
    mark_pours(&mut grid, board, plan);
    mark_margins(&mut grid, board, plan);
    Ok(grid)
}

/// The board, less what lies far from all that is to be joined.
fn area_in_use(board: &Board, plan: &Plan) -> Rect {
    let used = plan.routed().map(|net| net.bounds()).reduce(Rect::union).unwrap_or_default();
    let detour = used.width().max(used.height()).max(Nm::from_um(100_000));
    used.grown(detour).intersection(board.bounds()).unwrap_or(Rect::spanning(used.min, used.min))
}

fn mark_pours(grid: &mut Grid, board: &Board, plan: &Plan) {
    let mut zones: Vec<_> = board.zones.iter().filter(|zone| zone.net.is_some() && !zone.teardrop).collect();
    zones.sort_by_key(|zone| zone.priority);
    let is_wide = |zone: &Zone| coverage(board, zone) >= WIDE_POUR;
    let signal_layers = plan.layers.without(plan.planes);
    // Where every layer has a pour, cutting one is no worse than cutting another.
    let has_bare_layer =
        signal_layers.iter().any(|layer| !zones.iter().any(|zone| is_wide(zone) && zone.layers.contains(layer)));
    for zone in &zones {
        let toll = match (is_wide(zone), has_bare_layer) {
            (false, _) => LOCAL_POUR_TOLL,
            (true, true) => WIDE_POUR_TOLL,
            (true, false) => 0,
        };
        for layer in (zone.layers & plan.layers).iter().filter(|&layer| toll > 0 && !plan.planes.contains(layer)) {
            for region in &zone.outline {
                grid.ground.spread_in(&grid.lattice, region, layer, Soil { toll, exempt: zone.net });
            }
        }
    }
    for zone in zones {
        for pad in board.pads.iter().filter(|pad| pad.net == zone.net) {
            if zone.outline.iter().any(|region| region.contains(pad.position)) {
                for layer in (zone.layers & signal_layers).iter() {
                    mark_spokes(grid, board, pad, zone, layer);
                }
            }
        }
    }
}

fn mark_spokes(grid: &mut Grid, board: &Board, pad: &Pad, zone: &Zone, layer: LayerId) {
    let Some(copper) = pad.copper_on(layer).filter(|_| board.pad_join(pad, zone, layer) == PadJoin::Thermal) else {
        return;
    };
    let toll = SPOKE_TOLL + if coverage(board, zone) < WIDE_POUR { LOCAL_POUR_TOLL } else { 0 };
    let beyond = board.thermal_gap(pad, zone, layer) + zone.min_thickness;
    for (quarter, length) in [copper.size.0, copper.size.1].into_iter().enumerate() {
        let arm = Point::new((length / 2 + beyond).0, 0).rotated(pad.angle + pad.spoke_angle + 90.0 * quarter as f64);
        let spokes = (copper.centre - arm, copper.centre + arm);
        grid.ground.spread_along(
            &grid.lattice,
            spokes,
            zone.clearance.max(zone.min_thickness),
            layer,
            Soil { toll, exempt: zone.net },
        );
    }
}

fn mark_margins(grid: &mut Grid, board: &Board, plan: &Plan) {
    let Some(Profile::Track { width, net }) = plan.profiles().first().copied() else { return };
    let via_plane = grid.lattice.via_plane();
    if board.rules.minimums.edge_clearance < EDGE_MARGIN {
        let soil = Soil { toll: 2 * STEP, exempt: None };
        let sizes = plan.layers.iter().map(|layer| (layer, width)).chain([(via_plane, board.via_size(net).diameter)]);
        for (layer, diameter) in sizes {
            for edge in board.outline.edges.iter().flat_map(|edge| edge.shape.edges()) {
                grid.ground.spread_along(&grid.lattice, edge, EDGE_MARGIN + diameter.half(), layer, soil);
            }
        }
    }
    for head in screw_heads(board) {
        let soil = Soil { toll: 4 * STEP, exempt: head.net };
        for layer in (board.outer_layers() & plan.layers).iter().chain([via_plane]) {
            grid.ground.spread_along(&grid.lattice, (head.centre, head.centre), head.radius + width, layer, soil);
        }
    }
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
