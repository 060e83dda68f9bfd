//! What each cell and each move costs one net.

mod blocks;
mod corridor;

use std::hint::select_unpredictable;

use copperwave_board::{LayerId, LayerSet, Nm, ViaKind};
use copperwave_grid::{Cell, Cells, Claimant, CostMap, Grid, Lattice, Profile, TILE, TollPrices, ViaType};
use copperwave_layout::Layout;

pub use self::corridor::Corridor;
use crate::net::{Grain, NetPlan, Relaxations};
use crate::params::cost::{
    ACROSS_STATED_GRAIN, BENDS, CROSSING, FIRST_GRAZE, FIRST_HEURISTIC_WEIGHT, HISTORY_PER_SURCHARGE, MICRO_VIA_IN_PAD,
    OVERLAP_CAP, POLISH_HEURISTIC_WEIGHT, VIA_IN_SMALL_PAD, VIA_NEAR_PAD, VIA_OVERLAP_STEPS, VIA_TOLL_STEPS, VIA_WORTH,
};
use crate::params::{DIAGONAL_STEP, STEP};
use crate::wave::{BLOCKED, Field, Moves, NO_HEADING};

#[derive(Clone, Copy, Debug)]
pub struct Prices {
    /// The surcharge for a step too near another net's copper; `None` forbids it.
    pub overlap: Option<u32>,
    /// What a graze costs, in sixteenths of that.
    pub graze: u32,
    /// And a crossing. Invariant: it is under 128.
    pub crossing: u32,
    /// The length of track that a via is worth.
    pub via: Nm,
    /// The surcharge for a step across a layer's grain.
    pub cross_grain: u32,
    /// Whether the front's grain runs up and down rather than across.
    pub front_upright: bool,
    /// The surcharge for a step away from the net's [companions](NetPlan::companions).
    pub astray: u32,
    /// How many times the usual price its steps and vias cost, beside which overlaps and their history count for less.
    pub urgency: f64,
    /// How hard the wave is drawn to its target: over one it is quicker and less thorough.
    pub heuristic_weight: f64,
    /// The most times the usual price that a step costs for its layer.
    pub dearest_layer: f64,
}

impl Prices {
    /// Those with which nets are first routed.
    pub const FIRST: Self = Self {
        overlap: None,
        graze: FIRST_GRAZE,
        crossing: CROSSING,
        via: VIA_WORTH,
        cross_grain: 0,
        front_upright: false,
        astray: 0,
        urgency: 1.0,
        heuristic_weight: FIRST_HEURISTIC_WEIGHT,
        dearest_layer: f64::INFINITY,
    };

    /// For a board that is legal already, where a search can afford to be more thorough.
    pub const POLISH: Self = Self { graze: 0, heuristic_weight: POLISH_HEURISTIC_WEIGHT, ..Self::FIRST };
}

/// The prices of coming too near another net, in a form that needs no branch even when that is forbidden.
#[derive(Clone, Copy, Debug)]
struct Overlap {
    price: u32,
    cap: u32,
    /// Sixteenths of the price, for a graze and for a crossing.
    graze: u32,
    deep: u32,
}

impl Overlap {
    fn new(prices: &Prices) -> Self {
        const FORBIDDEN: Overlap = Overlap { price: 1 << 16, cap: 1 << 16, graze: BLOCKED >> 12, deep: BLOCKED >> 12 };
        prices.overlap.map_or(FORBIDDEN, |price| Self {
            price,
            cap: OVERLAP_CAP,
            graze: prices.graze,
            deep: prices.crossing,
        })
    }
}

/// Where one type of via may stand.
#[derive(Clone)]
struct ViaSites<'a> {
    via: ViaType,
    cells: Cells<'a>,
    /// By [`copperwave_grid::PadContact`].
    prices: [u32; 4],
}

#[derive(Clone)]
pub struct NetField<'a> {
    full: Cells<'a>,
    /// With their widths and surcharges, widest first.
    necks: Vec<(Cells<'a>, Nm, u32)>,
    full_width: Nm,
    vias: ViaSites<'a>,
    /// Those that go through the board come first, and are so many.
    spare_vias: Vec<ViaSites<'a>>,
    spare_through: usize,
    costs: &'a CostMap,
    /// Where the cost map keeps the sites for vias.
    via_layer: usize,
    tolls: TollPrices,
    claimant: Claimant,
    overlap: Overlap,
    corridor: Corridor,
}

impl<'a> NetField<'a> {
    /// `None` if the grid lacks one of the net's maps.
    pub fn new(
        grid: &'a Grid,
        layout: &'a Layout<'a>,
        plan: &NetPlan,
        relaxations: Relaxations,
        prices: &Prices,
    ) -> Option<Self> {
        let cells = |profile| Some(grid.cells(grid.map(profile)?, layout));
        let necks = plan.necks.iter().filter(|_| relaxations.neck_down).map(|neck| (neck.width, neck.surcharge));
        let mut widths = plan.trunks.iter().chain([&plan.width]).map(|&width| (width, 0)).chain(necks);
        let (full_width, _) = widths.next()?;
        let necks = widths.map(|(width, surcharge)| {
            Some((cells(plan.track_profile(width))?, width, surcharge + plan.trunk_surcharge(width)))
        });
        let usual = via_price(grid, plan, prices);
        let sites = |via: ViaType| {
            let in_small_pad = match via.kind {
                ViaKind::Micro if plan.vias_in_pads_allowed => MICRO_VIA_IN_PAD,
                _ if relaxations.via_in_pad => usual * 2 + VIA_IN_SMALL_PAD,
                _ => BLOCKED,
            };
            let extra = price_of(&grid.lattice, plan.via_surcharge(via));
            let prices = [0, VIA_NEAR_PAD, usual / 2, in_small_pad].map(|price| price + extra);
            Some(ViaSites { via, cells: cells(Profile::Via { net: plan.rule_class, via })?, prices })
        };
        let size = grid.lattice.size();
        Some(Self {
            full: cells(plan.track_profile(full_width))?,
            necks: necks.collect::<Option<_>>()?,
            full_width,
            vias: sites(plan.usual_via())?,
            spare_vias: plan.spare_vias(relaxations).map(sites).collect::<Option<_>>()?,
            spare_through: plan.spare_vias(relaxations).take_while(|via| via.kind == ViaKind::Through).count(),
            costs: &grid.costs,
            via_layer: size.cells(),
            tolls: grid.costs.tolls(plan.net),
            claimant: Claimant::new(plan.net),
            overlap: Overlap::new(prices),
            corridor: Corridor::default(),
        })
    }

    pub fn along(self, corridor: Corridor) -> Self {
        Self { corridor, ..self }
    }

    pub fn corridor(&self) -> &Corridor {
        &self.corridor
    }

    /// The same without its greatest width.
    pub fn narrowed(&self) -> Self {
        let Some((&(full, full_width, saved), rest)) = self.necks.split_first() else { return self.clone() };
        let necks = rest.iter().map(|&(cells, width, surcharge)| (cells, width, surcharge - saved)).collect();
        Self { full, full_width, necks, ..self.clone() }
    }

    /// Overlapping is dearest where it has been tried before, so that a conflict moves on to other nets.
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

    #[inline(always)]
    fn via_price(&self, sites: &ViaSites, site: usize) -> u32 {
        let (cell, (toll, history)) = (sites.cells.at(site), self.costs.at(self.via_layer + site));
        let overlap = self.price(cell, NO_HEADING, self.overlap_price(history));
        (sites.prices[cell.pad_contact() as usize] + VIA_OVERLAP_STEPS * overlap).min(BLOCKED)
            + VIA_TOLL_STEPS * (history / HISTORY_PER_SURCHARGE + u32::from(self.tolls[toll]))
    }

    /// The cheapest via at a site that reaches all these layers, with its surcharge.
    #[inline(always)]
    pub fn cheapest_via(&self, site: usize, layers: LayerSet) -> (ViaType, u32) {
        let spare = self.spare_vias.iter().filter(|sites| layers.without(sites.via.layers).is_empty());
        let priced = |sites: &ViaSites| (sites.via, self.via_price(sites, site));
        spare.map(priced).fold(priced(&self.vias), |best, next| if next.1 < best.1 { next } else { best })
    }

    pub fn has_only_through_vias(&self) -> bool {
        self.spare_vias.len() == self.spare_through
    }

    pub fn toll(&self, index: usize) -> u32 {
        u32::from(self.tolls[self.costs.at(index).0])
    }

    /// The cheapest width for a step into a cell.
    pub fn width_at(&self, index: usize, heading: usize) -> Nm {
        let overlap = self.overlap_price(self.costs.at(index).1);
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
        self.necks.iter().map(|neck| neck.0).chain([self.full]).any(|cells| cells.at(index).admits(self.claimant))
    }
}

impl Field for NetField<'_> {
    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        self.in_tile_of(index)(index, heading)
    }

    #[inline(always)]
    fn in_tile_of(&self, index: usize) -> impl Fn(usize, usize) -> u32 {
        let (full, costs) = (self.full.tile(index), self.costs.in_tile_of(index));
        #[inline(always)]
        move |index, heading| {
            let (toll, history) = costs(index);
            let overlap = self.overlap_price(history);
            let mut price = self.price(full[index % TILE], heading, overlap);
            for (cells, _, surcharge) in &self.necks {
                // Surcharges rise from each width to the next.
                if price <= *surcharge {
                    break;
                }
                price = price.min(self.price(cells.at(index), heading, overlap) + surcharge);
            }
            price + history / HISTORY_PER_SURCHARGE + u32::from(self.tolls[toll]) + self.corridor.surcharge(index)
        }
    }

    #[inline(always)]
    fn via(&self, site: usize) -> u32 {
        let mut price = self.via_price(&self.vias, site);
        for sites in &self.spare_vias[..self.spare_through] {
            price = price.min(self.via_price(sites, site));
        }
        price
    }

    #[inline(always)]
    fn via_between(&self, site: usize, from: LayerId, to: LayerId, through: u32) -> u32 {
        if self.has_only_through_vias() {
            return through;
        }
        self.cheapest_via(site, LayerSet::only(from) | LayerSet::only(to)).1
    }
}

/// The length of track that one of the net's vias is worth.
pub fn via_worth(net: &NetPlan, prices: &Prices) -> Nm {
    let worth = Nm::round(prices.via.f64() * net.via_factor);
    net.dearest_via.map_or(worth, |dearest| worth.min(dearest))
}

fn via_price(grid: &Grid, net: &NetPlan, prices: &Prices) -> u32 {
    price_of(&grid.lattice, Nm::round(via_worth(net, prices).f64() * prices.urgency))
}

/// That of a length of plain track.
pub fn price_of(lattice: &Lattice, length: Nm) -> u32 {
    (length.0 * i64::from(STEP) / lattice.pitch().0) as u32
}

pub fn moves(grid: &Grid, net: &NetPlan, relaxations: Relaxations, prices: &Prices) -> Moves {
    let steps = net.by_layer.iter().map(|layer| {
        let (upright, grain) = match layer.grain {
            Grain::None => (false, 0),
            Grain::AsFront => (prices.front_upright, prices.cross_grain),
            Grain::AcrossFront => (!prices.front_upright, prices.cross_grain),
            Grain::Horizontal => (false, ACROSS_STATED_GRAIN),
            Grain::Vertical => (true, ACROSS_STATED_GRAIN),
        };
        let (along, across) = (STEP, STEP + grain);
        let (level, plumb) = if upright { (across, along) } else { (along, across) };
        let diagonal = DIAGONAL_STEP + (grain * 2).div_ceil(3);
        let factor = layer.price_factor.min(prices.dearest_layer) * prices.urgency;
        std::array::from_fn(|direction| (f64::from([level, diagonal, plumb, diagonal][direction % 4]) * factor) as u32)
    });
    Moves {
        layers: net.open_layers(relaxations),
        steps: steps.collect(),
        via: if net.vias_allowed { via_price(grid, net, prices) } else { BLOCKED },
        bends: BENDS,
    }
}
