//! What each cell and each move costs one net.

use std::hint::select_unpredictable;

use copperwave_board::{LayerId, LayerSet, Nm};
use copperwave_grid::{Cell, Cells, Claimant, Grid, Ground};

use crate::plan::{NetPlan, Plan};
use crate::wave::{BLOCKED, DIAGONAL_STEP, Field, Moves, NO_HEADING, STEP};

/// The surcharge for a step at the last and the middle neck width.
const NECK_PRICES: [u32; 2] = [5 * STEP, 3 * STEP];

/// The last resorts that a net has been granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leave {
    pub neck_down: bool,
    pub cross_planes: bool,
    pub via_in_pad: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Prices {
    /// The surcharge for a step too near another net's copper; `None` forbids it.
    pub overlap: Option<u32>,
    /// What a graze costs, in sixteenths of that.
    pub graze: u32,
    /// The length of track that a via is worth.
    pub via: Nm,
    /// The surcharge for a step across a layer's grain.
    pub cross_grain: u32,
    /// Whether the front's grain runs up and down rather than across.
    pub front_upright: bool,
    /// How hard the wave is drawn to its target: over one it is quicker and less thorough.
    pub greed: f64,
}

/// The prices of coming too near another net, in a form that needs no branch even when that is forbidden.
#[derive(Clone, Copy, Debug)]
struct Overlap {
    price: u32,
    /// Keeps the dearest path within the range of the wave's queue.
    cap: u32,
    /// Sixteenths of the price, for a graze and for a crossing.
    graze: u32,
    deep: u32,
}

impl Overlap {
    fn new(prices: &Prices) -> Self {
        const FORBIDDEN: Overlap = Overlap { price: 1 << 16, cap: 1 << 16, graze: BLOCKED >> 12, deep: BLOCKED >> 12 };
        prices.overlap.map_or(FORBIDDEN, |price| Self { price, cap: 8000, graze: prices.graze, deep: 80 })
    }
}

pub struct NetField<'a> {
    full: Cells<'a>,
    /// With their widths and surcharges, widest first.
    necks: Vec<(Cells<'a>, Nm, u32)>,
    full_width: Nm,
    vias: Cells<'a>,
    ground: &'a Ground,
    via_plane: usize,
    tolls: [u32; 256],
    claimant: Claimant,
    overlap: Overlap,
    /// By [`copperwave_grid::PadContact`].
    via_prices: [u32; 4],
}

impl<'a> NetField<'a> {
    /// `None` if the grid lacks one of the net's maps.
    pub fn new(grid: &'a Grid, plan: &NetPlan, leave: Leave, prices: &Prices) -> Option<Self> {
        let cells = |profile| Some(grid.cells(grid.map(profile)?));
        let narrower = plan.widths[1..].iter().rev().zip(NECK_PRICES).rev().filter(|_| leave.neck_down);
        let necks = narrower.map(|(&width, price)| Some((cells(plan.track_profile(width))?, width, price)));
        let via = via_price(grid, plan, prices);
        let size = grid.lattice.size();
        Some(Self {
            full: cells(plan.track_profile(plan.widths[0]))?,
            necks: necks.collect::<Option<_>>()?,
            full_width: plan.widths[0],
            vias: cells(plan.via_profile())?,
            ground: &grid.ground,
            via_plane: size.cells(),
            tolls: grid.ground.tolls(plan.net),
            claimant: Claimant::new(plan.net),
            overlap: Overlap::new(prices),
            via_prices: [0, 5 * STEP, via / 2, if leave.via_in_pad { via * 2 + 300 * STEP } else { BLOCKED }],
        })
    }

    /// Overlapping is dearest where it has been tried before, so that a dispute moves on to other nets.
    #[inline(always)]
    fn overlap_price(&self, history: u32) -> u32 {
        (self.overlap.price * (16 + history) / 16).min(self.overlap.cap)
    }

    #[inline(always)]
    fn price(&self, cell: Cell, heading: usize, overlap: u32) -> u32 {
        let weight = select_unpredictable(cell.is_deep_in_claim(self.claimant), self.overlap.deep, self.overlap.graze);
        let claimed = select_unpredictable(cell.is_claimed_against(self.claimant), overlap * weight / 16, 0);
        select_unpredictable(cell.admits(self.claimant) & !cell.bars(heading), claimed, BLOCKED)
    }

    /// The cheapest width for a step into a cell.
    pub fn width_at(&self, index: usize, heading: usize) -> Nm {
        let overlap = self.overlap_price(self.ground.at(index).1);
        let widths = [(self.full, self.full_width, 0)].into_iter().chain(self.necks.iter().copied());
        let cheapest =
            widths.min_by_key(|&(cells, _, surcharge)| self.price(cells.at(index), heading, overlap) + surcharge);
        cheapest.map_or(self.full_width, |(_, width, _)| width)
    }

    #[inline(always)]
    pub fn is_full_width(&self, index: usize, heading: usize) -> bool {
        self.necks.is_empty() || self.width_at(index, heading) == self.full_width
    }

    /// Whether the board's own items leave the net room in a cell at some width.
    pub fn admits(&self, index: usize) -> bool {
        self.necks.last().map_or(self.full, |neck| neck.0).at(index).admits(self.claimant)
    }
}

impl Field for NetField<'_> {
    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        let (soil, history) = self.ground.at(index);
        let overlap = self.overlap_price(history);
        let mut price = self.price(self.full.at(index), heading, overlap);
        for &(cells, _, surcharge) in &self.necks {
            price = price.min(self.price(cells.at(index), heading, overlap) + surcharge);
        }
        price + history + self.tolls[usize::from(soil)]
    }

    #[inline(always)]
    fn via(&self, site: usize) -> u32 {
        let (cell, (soil, history)) = (self.vias.at(site), self.ground.at(self.via_plane + site));
        // A via takes the room of several steps, and is harder to push aside than a track.
        let overlap = self.price(cell, NO_HEADING, self.overlap_price(history));
        self.via_prices[cell.pad_contact() as usize] + 12 * overlap + 4 * (history + self.tolls[usize::from(soil)])
    }
}

/// A poured net's vias are cheap: saving them would make for a weaker ground.
pub fn via_worth(net: &NetPlan, prices: &Prices) -> Nm {
    if net.mostly_poured { prices.via.min(Nm::from_um(5000)) } else { prices.via }
}

fn via_price(grid: &Grid, net: &NetPlan, prices: &Prices) -> u32 {
    (via_worth(net, prices).0 * i64::from(STEP) / grid.lattice.pitch().0) as u32
}

/// How many times the usual price a net pays on a layer. A net with a plane dives for it at once; others shun it.
pub fn layer_factor(plan: &Plan, net: &NetPlan, layer: LayerId) -> f64 {
    match (net.mostly_poured && net.poured.meets(plan.planes), plan.planes.contains(layer)) {
        (_, true) if net.poured.contains(layer) => 1.0,
        (true, false) => 3.0,
        (true, true) => 6.0,
        (false, true) => 2.5,
        (false, false) if !net.mostly_poured || net.poured.contains(layer) => 1.0,
        (false, false) => 1.5,
    }
}

pub fn moves(plan: &Plan, net: &NetPlan, leave: Leave, prices: &Prices, grid: &Grid) -> Moves {
    let closed = if leave.cross_planes { LayerSet::NONE } else { plan.planes.without(net.poured) };
    let signal_layers = plan.layers.without(plan.planes);
    let steps = (0..grid.lattice.size().layers).map(LayerId::from_index).map(|layer| {
        // Signal layers alternate their grain, and so do planes among themselves, each against its outer neighbour.
        let peers = if signal_layers.contains(layer) { signal_layers } else { plan.layers };
        let upright = (peers & LayerSet::first(layer.index())).len().is_multiple_of(2) == prices.front_upright;
        let grain = if net.poured.contains(layer) || plan.layers.len() < 2 { 0 } else { prices.cross_grain };
        let (along, across) = (STEP, STEP + grain);
        let (level, plumb) = if upright { (across, along) } else { (along, across) };
        let diagonal = DIAGONAL_STEP + (grain * 2).div_ceil(3);
        let factor = layer_factor(plan, net, layer);
        std::array::from_fn(|direction| (f64::from([level, diagonal, plumb, diagonal][direction % 4]) * factor) as u32)
    });
    Moves {
        layers: net.layers.without(closed),
        steps: steps.collect(),
        via: if net.vias_allowed { via_price(grid, net, prices) } else { BLOCKED },
        bends: [0, STEP * 2 / 5, STEP * 6 / 5],
    }
}
