//! Places that new copper should stay out of although no rule says so. Tracks pay a toll to cross them, and copper that
//! is only good to have keeps off them altogether.

mod margins;
mod parts;
mod pours;
mod reserve;

use copperwave_board::{Board, Compromise, CompromiseKind, LayerId, LayerSet, NetId, Nm, Rect, Shape, ZoneId};
use copperwave_circuit::{Intent, KeepOut, KeepOutKind};
use copperwave_core::net::Plan;
use copperwave_core::state::Router;
use copperwave_grid::{Grid, Toll};
use copperwave_layout::{Bins, Layout, Owner};

use crate::planes::Zoning;

pub use margins::{ScrewHead, edge_margin, screw_heads};
pub use reserve::{Firmness, Reserve};

pub struct Reserves {
    /// The pours, by rising priority, each with what it costs on a layer. A pour hides those under it.
    pours: Vec<(ZoneId, LayerId, Toll)>,
    all: Vec<Reserve>,
    /// The reserves from this index on stand for pours that carry current, whose tolls are in `pours`.
    first_pour: usize,
    bins: Bins,
    pub edge_margin: Nm,
}

impl Reserves {
    /// `others` are those that other jobs ask for.
    pub fn new(layout: &Layout, intent: &Intent, zoning: &Zoning, layers: LayerSet, others: Vec<Reserve>) -> Self {
        let (board, mut all) = (layout.board(), others);
        all.extend(pours::spokes(board, layers.without(zoning.planes)));
        all.extend(margins::margins(board, intent));
        all.extend(parts::under_parts(board, intent, zoning));
        all.extend(parts::free_pads(board));
        let first_pour = all.len();
        all.extend(pours::local_pours(board));
        let mut bins = Bins::new(board.bounds());
        (0..).zip(&all).for_each(|(key, reserve)| bins.insert(key, &reserve.shape, Nm::ZERO, reserve.layers));
        let pours = pours::pour_tolls(board, intent, zoning, layers);
        Self { pours, all, first_pour, bins, edge_margin: edge_margin(intent) }
    }

    pub fn paint(&self, grid: &mut Grid, board: &Board, plan: &Plan) {
        for (zone, layer, toll) in &self.pours {
            board.zone(*zone).outline.iter().for_each(|region| grid.costs.cover(&grid.lattice, region, *layer, toll));
        }
        let Some(commonest) = plan.profiles().first().copied() else { return };
        let (net, width) = (commonest.net(), commonest.diameter());
        let via = (grid.lattice.via_layer(), board.via_size(net).diameter.half());
        for reserve in &self.all[..self.first_pour] {
            let is_slight = reserve.firmness == Firmness::Slight;
            let margin = if is_slight { Nm::ZERO } else { width.half() };
            let layers = (reserve.layers & plan.layers).iter().map(|layer| (layer, margin));
            for (layer, margin) in layers.chain((!is_slight).then_some(via)) {
                grid.costs.paint(&grid.lattice, &reserve.shape, margin, layer, &reserve.toll);
            }
        }
    }

    /// Whether `stop` holds for any reserve near `rect` that the net should keep off.
    pub fn any<'s>(&'s self, net: NetId, rect: Rect, on: LayerSet, mut stop: impl FnMut(&'s Reserve) -> bool) -> bool {
        self.bins.any(rect, on, |key| {
            let reserve = &self.all[key as usize];
            reserve.toll.is_paid_by(net) && stop(reserve)
        })
    }

    /// One place for each net that runs through a keep-out of the circuit.
    pub fn compromises(&self, router: &Router, intent: &Intent) -> Vec<Compromise> {
        let trespasses = |keep_out: &KeepOut| {
            let mut found = Vec::new();
            router.layout().near(keep_out.shape.bounds(), keep_out.layers, |part| {
                if let (Owner::Added(_), Some(net), Shape::Capsule { a, b, .. }) = (part.owner, part.net, &part.shape)
                    && keep_out.shape.distance_to_segment(*a, *b) <= 0.0
                {
                    found.push((net, part.shape.nearest_core_points(&keep_out.shape).0));
                }
            });
            found.sort_unstable();
            found.dedup_by_key(|&mut (net, _)| net);
            let kind = CompromiseKind::Trespass { place: phrase(keep_out.kind) };
            found.into_iter().map(move |(net, place)| Compromise { net, place, kind: kind.clone() })
        };
        intent.keep_outs.iter().flat_map(trespasses).collect()
    }
}

fn phrase(kind: KeepOutKind) -> &'static str {
    match kind {
        KeepOutKind::Antenna => "under an antenna",
        KeepOutKind::EdgeFingers => "between edge fingers",
        KeepOutKind::BreakOffTab => "through a break-off tab",
        KeepOutKind::ScoreLine => "on a score line",
    }
}
