//! The wave that runs through a net's own copper and may leave it at a price.

use copperwave_board::{LayerId, Nm, PadId, Point, Rect};
use copperwave_core::cost::{NetField, Prices, price_of};
use copperwave_core::net::Relaxations;
use copperwave_core::params::cost::BENDS;
use copperwave_core::params::{DIAGONAL_STEP, STEP};
use copperwave_core::wave::{BLOCKED, BlockField, Ends, Field, Heuristic, Moves, Path, Port, Search};
use copperwave_grid::{BLOCK, Columns, block_of};
use wide::u16x8;

use super::map::{CopperMap, REFUSED, Site, WIDTH_UNIT};
use crate::power::room::Room;

/// The length that any change of layer is worth, and what a new via costs on top.
const THROUGH_BOARD: Nm = Nm::from_um(1200);
const NEW_VIA: Nm = Nm::from_um(1200);

/// A way is direct if it is within this factor of the straight line, plus a length.
const DIRECT_FACTOR: f64 = 1.2;
const DIRECT_SLACK: Nm = Nm::from_um(1000);

/// The heuristic's weight for a search in the net's own copper, and for one that may leave it.
const WEIGHTS: (f64, f64) = (1.1, 1.3);

/// Of several goals, those are aimed for that are at most half again as far as the nearest, plus this.
const NEAR_GOALS: Nm = Nm::from_um(2000);

/// How far a search strays beyond half the span's length, and what a way may cost beyond a few times that length.
const MARGIN: Nm = Nm::from_um(5000);
const DEAREST_DETOUR: Nm = Nm::from_um(25_000);

/// A narrower track makes its length count for more, where resistance matters.
const STRONG_TRACK: Nm = Nm::from_um(1000);

/// The surcharges for a step on the net's own copper, by its width. Where there is none they close the cell.
static BY_LENGTH: [u16; 256] = surcharges(Nm::ZERO);
static BY_RESISTANCE: [u16; 256] = surcharges(STRONG_TRACK);

const fn surcharges(strong: Nm) -> [u16; 256] {
    let (mut table, mut width) = ([u16::MAX; 256], REFUSED as usize + 1);
    while width < table.len() {
        table[width] = ((strong.0 * STEP as i64 / (WIDTH_UNIT.0 * width as i64)) as u16).saturating_sub(STEP as u16);
        width += 1;
    }
    table
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The shortest loop.
    Short,
    /// Low resistance in a poured net or a ground.
    Mesh,
    /// The same in a supply of tracks, where a brace takes room from the ground, and so must pay better.
    Ring,
}

impl Aim {
    /// How many times its length new copper must save, and the least that it must save beyond that.
    fn terms(self) -> (f64, Nm) {
        match self {
            Self::Short => (1.3, Nm::from_um(600)),
            Self::Mesh => (2.2, Nm::from_um(3000)),
            Self::Ring => (3.0, Nm::from_um(5000)),
        }
    }
}

/// A pad, and others of which it should reach one well.
pub struct Span {
    pub from: PadId,
    pub to: Vec<PadId>,
    pub aim: Aim,
}

struct BraceField<'f> {
    map: &'f CopperMap,
    own: &'f [u16; 256],
    /// What new copper costs, with the surcharges for a step and a via. `None` forbids it.
    fresh: Option<(&'f NetField<'f>, u32, u32)>,
}

impl Field for BraceField<'_> {
    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        match (self.map.widths[index], self.fresh) {
            (0, Some((field, step, _))) => field.enter(index, heading) + step,
            (0, None) | (REFUSED, _) => BLOCKED,
            (width, _) => u32::from(self.own[usize::from(width)]),
        }
    }

    #[inline(always)]
    fn via(&self, site: usize) -> u32 {
        match (self.map.sites[site], self.fresh) {
            (Site::Joint, _) => 0,
            (Site::Open, Some((field, _, via))) => field.via(site) + via,
            _ => BLOCKED,
        }
    }
}

impl BlockField for BraceField<'_> {
    fn enter_block(&self, first: usize, mut offer: impl FnMut(&Columns<u16x8>, &Columns<u16x8>)) {
        offer(&block_of(&self.map.widths, first, |width| self.own[usize::from(width)]), &[u16x8::ZERO; BLOCK]);
        let Some((field, step, _)) = self.fresh else { return };
        let surcharges = block_of(&self.map.widths, first, |width| if width == 0 { step as u16 } else { u16::MAX });
        if surcharges != [u16x8::MAX; BLOCK] {
            field.enter_block(first, |prices, bars| offer(&sum(prices, &surcharges), bars));
        }
    }

    fn via_block(&self, first: usize) -> Columns<u16x8> {
        let unless = |kind: Site, price: u32| {
            block_of(&self.map.sites, first, |site| if site == kind { price as u16 } else { u16::MAX })
        };
        let Some((field, _, via)) = self.fresh else { return unless(Site::Joint, 0) };
        let (joints, new) = (unless(Site::Joint, 0), sum(&field.via_block(first), &unless(Site::Open, via)));
        std::array::from_fn(|column| joints[column].min(new[column]))
    }
}

fn sum(one: &Columns<u16x8>, other: &Columns<u16x8>) -> Columns<u16x8> {
    std::array::from_fn(|column| one[column].saturating_add(other[column]))
}

struct Waves<'w> {
    room: &'w Room<'w>,
    map: &'w CopperMap,
    span: &'w Span,
    work: u64,
}

impl Waves<'_> {
    fn price_of(&self, length: f64) -> u32 {
        price_of(&self.room.router.grid().lattice, Nm(length as i64))
    }

    fn centre(&self, pad: PadId) -> Point {
        self.room.board().pad(pad).copper.first().map_or(self.room.board().pad(pad).position, |copper| copper.centre)
    }

    fn straight(&self) -> f64 {
        let from = self.centre(self.span.from);
        self.span.to.iter().map(|&to| copperwave_geometry::octile(from, self.centre(to))).fold(f64::INFINITY, f64::min)
    }

    fn run(&mut self, fresh: Option<&NetField>, limit: u32) -> Option<Path> {
        let (router, plan, span) = (self.room.router, self.room.plan(), self.span);
        let (lattice, layers) = (&router.grid().lattice, plan.layers.without(plan.closed_layers));
        let ports_of = |&pad: &PadId| {
            let (at, on) = (self.centre(pad), self.room.board().pad(pad).layers() & layers);
            on.iter().map(move |layer: LayerId| Port { node: lattice.nearest(at, layer), cost: 0 })
        };
        let (from, reach) = (self.centre(span.from), self.straight() * 1.5 + NEAR_GOALS.f64());
        let near: Vec<_> = span.to.iter().copied().filter(|&to| self.centre(to).distance(from) <= reach).collect();
        let (sources, targets): (Vec<_>, Vec<_>) =
            (ports_of(&span.from).collect(), near.iter().flat_map(ports_of).collect());
        let goal = Rect::around(near.iter().map(|&to| self.centre(to)))
            .filter(|_| !sources.is_empty() && !targets.is_empty())?;
        let own = if span.aim == Aim::Short { &BY_LENGTH } else { &BY_RESISTANCE };
        let factor = span.aim.terms().0;
        let surcharges = (((factor - 1.0) * f64::from(STEP)) as u32, self.price_of(NEW_VIA.f64() * factor));
        let field = BraceField { map: self.map, own, fresh: fresh.map(|field| (field, surcharges.0, surcharges.1)) };
        let steps = vec![std::array::from_fn(|direction| [STEP, DIAGONAL_STEP][direction % 2]); plan.by_layer.len()];
        let bends = if fresh.is_some() { BENDS.map(|bend| bend / 2) } else { [0; 3] };
        let moves = Moves { layers, steps, bends, via: self.price_of(THROUGH_BOARD.f64()) };
        let start = Rect::spanning(from, from);
        let window = lattice.window(goal.union(start).grown(Nm::round(self.straight() / 2.0) + MARGIN));
        // New copper is dear, so a search that may lay some must be drawn harder to its goal, or it would flood the pour.
        let weighted = |step: u32| (f64::from(step) * if fresh.is_some() { WEIGHTS.1 } else { WEIGHTS.0 }) as u32;
        let towards = |cells: Rect| Search {
            field: &field,
            moves: &moves,
            size: lattice.size(),
            window,
            heuristic: Heuristic {
                cells: lattice.window(cells),
                layers,
                straight: weighted(STEP),
                diagonal: weighted(DIAGONAL_STEP),
                via: 0,
            },
            limit,
        };
        let distance = u64::from(self.price_of(self.straight()) / STEP) * 4;
        let ends = Ends { sources: &sources, targets: &targets, goals: &targets, distance };
        let (path, work) = router.waves().flood_until([&towards(goal), &towards(start)], ends, || false);
        self.work += work;
        path
    }
}

/// Whether the net's copper joins a span about as well as new copper could. Also returns the cells expanded.
pub fn is_direct(room: &Room, map: &CopperMap, span: &Span) -> (bool, u64) {
    let mut waves = Waves { room, map, span, work: 0 };
    let (factor, least_gain) = span.aim.terms();
    let slack = if span.aim == Aim::Short { DIRECT_SLACK } else { least_gain + THROUGH_BOARD * 2 };
    let limit = waves.price_of(waves.straight() * DIRECT_FACTOR.max(factor * 0.75) + slack.f64());
    (waves.run(None, limit).is_some(), waves.work)
}

/// A way across a span that is enough better than the net's copper to be worth its new copper, and the cells expanded.
pub fn better_way(room: &Room, map: &CopperMap, span: &Span) -> (Option<Path>, u64) {
    let (grid, mut waves) = (room.router.grid(), Waves { room, map, span, work: 0 });
    let Some(field) = NetField::new(grid, room.router.layout(), room.plan(), Relaxations::NONE, &Prices::POLISH) else {
        return (None, 0);
    };
    let limit = waves.price_of(waves.straight() * span.aim.terms().0 * 2.5 + DEAREST_DETOUR.f64());
    let is_new = |path: &Path| path.nodes.windows(2).any(|step| map.lacks(&grid.lattice, step[0], step[1]));
    let path = waves.run(Some(&field), limit).filter(is_new);
    let gain = waves.price_of(span.aim.terms().1.f64());
    (path.filter(|path| waves.run(None, path.cost + gain).is_none()), waves.work)
}
