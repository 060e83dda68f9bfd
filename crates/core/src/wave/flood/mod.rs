//! The flood: two least-cost waves, one from each end, that take a whole block of cells at a time in vectors.
//!
//! Blocks are queued as the cells of A* are (Block A*; Yap and others, 2011), and each is swept until it is settled. A
//! block comes again when a neighbour has something better for it.

mod block;
mod sheet;
mod trace;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use copperwave_board::LayerId;
use copperwave_grid::{BLOCK, Columns, DIRECTIONS, Node, Window};
use wide::{i16x8, u16x8};

use self::block::{
    Block, BlockPrices, EAST, Halo, NORTH, Offers, SOUTH, UNIT, UTMOST, WEST, in_units, rim_index, shifted_back,
    shifted_on, worthwhile,
};
use self::sheet::{Place, Sheet, steps_of};
use self::trace::Trace;
use super::{BLOCKED, Ends, Field, NO_HEADING, Path, Port, Search};
use crate::params::wave::{BLOCKS_PER_LOOK, GOOD_MEETING, SLIGHT_GAIN};

/// A field that can price a block at a time. A surcharge of `u16::MAX` stands for all greater ones, and closes its cell.
pub trait BlockField: Field {
    /// Offers surcharges for a straight step into the cells of the block that starts at an index, each with the headings
    /// that it does not hold for. The cheapest counts.
    fn enter_block(&self, first: usize, offer: impl FnMut(&Columns<u16x8>, &Columns<u16x8>));

    /// The surcharges for vias, which join all layers, in the block that starts at a site.
    fn via_block(&self, first: usize) -> Columns<u16x8>;
}

/// A flood sees no path that costs this much from its nearer end.
pub const FLOOD_RANGE: u32 = UTMOST as u32 * UNIT;

const SLACK: i16 = (SLIGHT_GAIN / UNIT) as i16;

/// Scratch space that serves any number of searches.
#[derive(Debug, Default)]
pub struct Flood {
    sheet: Sheet,
    queues: [BinaryHeap<Reverse<u64>>; 2],
    turns: u64,
}

struct Run<'r, F> {
    flood: &'r mut Flood,
    searches: [&'r Search<'r, F>; 2],
    via_layer: LayerId,
    /// The cheapest cell that both waves have reached, with what the way through it costs.
    meeting: Option<(u32, Node)>,
}

impl Flood {
    /// `stop` is asked now and then, with the blocks flooded so far, and there is no path if the answer is yes.
    pub fn find<F: BlockField>(
        &mut self,
        searches: [&Search<F>; 2],
        ends: Ends,
        mut stop: impl FnMut(u64) -> bool,
    ) -> Option<Path> {
        let search = searches[0];
        self.sheet.reset(search.window, search.size.layers);
        self.queues.iter_mut().for_each(BinaryHeap::clear);
        self.turns = 0;
        let mut run = Run { flood: self, searches, via_layer: LayerId::from_index(search.size.layers), meeting: None };
        run.start(0, ends.sources);
        run.start(1, ends.targets);
        // No path that is left costs less than this, if the heuristic is fair.
        let mut front = 0;
        for wave in [0, 1].into_iter().cycle() {
            let Some((priority, place)) = run.next_block(wave) else { break };
            front = front.max(priority);
            if run.meeting.is_some_and(|(cost, _)| f64::from(cost) <= f64::from(front) * GOOD_MEETING) {
                break;
            }
            run.take_turn(wave, place);
            if run.flood.turns.is_multiple_of(BLOCKS_PER_LOOK) && stop(run.flood.turns) {
                return None;
            }
        }
        run.path()
    }

    /// How often the last search flooded a block.
    pub fn turns(&self) -> u64 {
        self.turns
    }
}

impl<F: BlockField> Run<'_, F> {
    fn start(&mut self, wave: usize, ports: &[Port]) {
        let search = self.searches[wave];
        let block_of = |node: Node| Node {
            column: node.column & !(BLOCK as u16 - 1),
            row: node.row & !(BLOCK as u16 - 1),
            ..node
        };
        for ports in ports.chunk_by(|one, other| block_of(one.node) == block_of(other.node)) {
            let first = Some(block_of(ports[0].node)).filter(|&first| overlaps(search.window, first));
            let Some((place, first)) = first.map(|first| (self.flood.sheet.place(first), first)) else { continue };
            let enter = search.field.in_tile_of(search.size.index(first));
            let (cells, mut best) = (&mut self.flood.sheet.for_flooding(wave, place).0.cells, 0);
            for &Port { node, cost } in ports.iter().filter(|port| search.window.contains(port.node)) {
                let merit = UTMOST - in_units(cost + enter(search.size.index(node), NO_HEADING));
                let cell = &mut cells[usize::from(node.column) % BLOCK].as_mut_array()[usize::from(node.row) % BLOCK];
                (*cell, best) = (merit.max(*cell), merit.max(best));
            }
            self.queue(wave, (place, first), best);
        }
    }

    /// Queues a block that has a cell with this merit, or will have.
    #[inline(always)]
    fn queue(&mut self, wave: usize, (place, first): (Place, Node), merit: i16) {
        if merit <= 0 {
            return;
        }
        let (search, last) = (self.searches[wave], BLOCK as u16 - 1);
        let (heuristic, goal) = (search.heuristic, search.heuristic.cells);
        let nearest = Node {
            column: goal.left.min(first.column + last).max(first.column),
            row: goal.top.min(first.row + last).max(first.row),
            ..first
        };
        let estimate = if first.layer == self.via_layer {
            heuristic.estimate_on_layer(nearest)
        } else {
            heuristic.estimate(nearest)
        };
        let priority = (UTMOST - merit) as u32 * UNIT + estimate;
        if priority <= search.limit && self.flood.sheet.note_queued(wave, place, priority) {
            self.flood.queues[wave].push(Reverse(u64::from(priority) << 32 | u64::from(place.0)));
        }
    }

    fn next_block(&mut self, wave: usize) -> Option<(u32, Place)> {
        let (queue, sheet) = (&mut self.flood.queues[wave], &mut self.flood.sheet);
        let entries = std::iter::from_fn(|| queue.pop());
        let mut entries = entries.map(|Reverse(entry)| ((entry >> 32) as u32, Place(entry as u32)));
        entries.find(|&(priority, place)| sheet.claim_turn(wave, place, priority))
    }

    fn take_turn(&mut self, wave: usize, place: Place) {
        let first = self.flood.sheet.first_node(place);
        self.flood.turns += 1;
        if !self.flood.sheet.is_priced(place) {
            self.price(place, first);
        }
        if first.layer == self.via_layer { self.drill(wave, place, first) } else { self.spread(wave, place, first) }
    }

    #[inline(never)]
    fn price(&mut self, place: Place, first: Node) {
        let Search { field, moves, size, window, .. } = *self.searches[0];
        let (outside, sheet) = (outside(window, first), &mut self.flood.sheet);
        if first.layer == self.via_layer {
            let (surcharges, via) =
                (field.via_block(size.site(first)), u16x8::splat(moves.via.min(FLOOD_RANGE) as u16));
            let whole =
                |column: usize| (surcharges[column].saturating_add(via) >> 1u32).cast_signed() | outside[column];
            sheet.set_prices(place, BlockPrices::of_vias(std::array::from_fn(whole)));
        } else {
            let mut offers = Offers::NONE;
            field.enter_block(size.index(first), |surcharges, bars| offers.offer(surcharges, bars, &outside));
            sheet.accept(place, &offers, moves.steps[first.layer.index()].map(in_units));
        }
    }

    /// The turn of a block on a layer.
    #[inline(never)]
    fn spread(&mut self, wave: usize, place: Place, first: Node) {
        let (sheet, via_first) = (&mut self.flood.sheet, Node { layer: self.via_layer, ..first });
        let via_place = sheet.place(via_first);
        let rim = |towards: usize, of: usize| {
            sheet.merits(wave, sheet.beside(place, DIRECTIONS[towards])).rims[rim_index(of)]
        };
        let halo = Halo {
            west: rim(WEST, EAST),
            east: rim(EAST, WEST),
            north: (
                rim(NORTH - 1, SOUTH).as_array()[BLOCK - 1],
                rim(NORTH, SOUTH),
                rim(NORTH + 1, SOUTH).as_array()[0],
            ),
            south: (
                rim(SOUTH + 1, NORTH).as_array()[BLOCK - 1],
                rim(SOUTH, NORTH),
                rim(SOUTH - 1, NORTH).as_array()[0],
            ),
        };
        let vias = sheet.merits(wave, via_place).cells;
        let (merits, prices, steps) = sheet.for_flooding(wave, place);
        let old_rims = merits.rims;
        (0..BLOCK)
            .for_each(|column| merits.cells[column] = merits.cells[column].max(vias[column] - prices.plain[column]));
        merits.flood(&steps_of(prices, steps), &halo);
        let (cells, rims, moves) = (merits.cells, merits.rims, self.searches[wave].moves);
        self.offer_around(wave, (place, first), &std::array::from_fn(|side| worthwhile(rims[side], old_rims[side], 0)));
        if moves.via < BLOCKED && moves.layers.len() > 1 {
            self.offer_to(wave, (via_place, via_first), &cells, i16x8::splat(in_units(moves.via)));
        }
        if self.flood.sheet.is_reached(1 - wave, place) {
            self.meet(place, first);
        }
    }

    /// Queues the blocks beside one whose rims have these better merits, unless that would gain them nothing.
    #[inline(always)]
    fn offer_around(&mut self, wave: usize, (place, first): (Place, Node), rims: &[i16x8; 4]) {
        let search = self.searches[wave];
        let steps = search.moves.steps[first.layer.index()].map(in_units);
        let better = |side: usize| rims[rim_index(side)];
        for (direction, (right, down)) in DIRECTIONS.into_iter().enumerate() {
            let next = Node {
                column: first.column.wrapping_add_signed((right * BLOCK as i32) as i16),
                row: first.row.wrapping_add_signed((down * BLOCK as i32) as i16),
                ..first
            };
            let (sheet, next_place) = (&self.flood.sheet, self.flood.sheet.beside(place, (right, down)));
            let side = if direction % 2 == 0 {
                direction
            } else if down > 0 {
                SOUTH
            } else {
                NORTH
            };
            let facing = rim_index(side ^ 4);
            let (present, price) = (sheet.merits(wave, next_place).rims[facing], sheet.prices(next_place).rims[facing]);
            let merit = if direction % 2 == 0 {
                let (rim, slanting) = (better(side), i16x8::splat(steps[direction + 1]));
                let slanted = shifted_on(rim, 0).max(shifted_back(rim, 0)) - slanting;
                let offers = (rim - i16x8::splat(steps[direction])).max(slanted).saturating_sub(price);
                worthwhile(offers, present, SLACK).reduce_max()
            } else {
                let (own, theirs) = if right > 0 { (BLOCK - 1, 0) } else { (0, BLOCK - 1) };
                let offer = (better(side).as_array()[own] - steps[direction]).saturating_sub(price.as_array()[theirs]);
                if offer > present.as_array()[theirs].saturating_add(SLACK) { offer } else { 0 }
            };
            if overlaps(search.window, next) {
                self.queue(wave, (next_place, next), merit);
            }
        }
    }

    /// Queues a block above or below, unless these merits would gain it nothing at a price of at least `least`.
    #[inline(always)]
    fn offer_to(&mut self, wave: usize, (place, first): (Place, Node), cells: &Block, least: i16x8) {
        let (present, prices) = (&self.flood.sheet.merits(wave, place).cells, &self.flood.sheet.prices(place).plain);
        let offer = |column: usize| worthwhile(cells[column] - prices[column].max(least), present[column], SLACK);
        let merit = (0..BLOCK).map(offer).fold(i16x8::ZERO, i16x8::max).reduce_max();
        self.queue(wave, (place, first), merit);
    }

    /// The turn of a block of vias.
    #[inline(never)]
    fn drill(&mut self, wave: usize, place: Place, first: Node) {
        let (layers, sheet) = (self.searches[wave].moves.layers, &mut self.flood.sheet);
        let mut best = [i16x8::ZERO; BLOCK];
        for layer in layers.iter() {
            let cells = &sheet.merits(wave, sheet.place(Node { layer, ..first })).cells;
            (0..BLOCK).for_each(|column| best[column] = best[column].max(cells[column]));
        }
        let (merits, prices, _) = sheet.for_flooding(wave, place);
        let cells = std::array::from_fn(|column| (best[column] - prices.plain[column]).max(i16x8::ZERO));
        merits.cells = cells;
        for first in layers.iter().map(|layer| Node { layer, ..first }) {
            self.offer_to(wave, (self.flood.sheet.place(first), first), &cells, i16x8::ZERO);
        }
    }

    fn meet(&mut self, place: Place, first: Node) {
        let (sheet, none) = (&self.flood.sheet, i16x8::splat(i16::MIN));
        let ([ours, theirs], plain) = ([0, 1].map(|wave| &sheet.merits(wave, place).cells), &sheet.prices(place).plain);
        // Both waves have paid for the cell. The sum is lowered by half its range, so that it fits a lane.
        let sums: Block = std::array::from_fn(|column| {
            let is_shared = ours[column].min(theirs[column]).simd_gt(i16x8::ZERO);
            is_shared.select(ours[column].saturating_add(plain[column]) + (theirs[column] + none), none)
        });
        let best = sums.into_iter().fold(none, i16x8::max).reduce_max();
        let cost = (2 * i32::from(UTMOST) + i32::from(i16::MIN) - i32::from(best)) as u32 * UNIT;
        if best > i16::MIN && cost <= self.searches[0].limit && self.meeting.is_none_or(|(least, _)| cost < least) {
            let cell = sums.iter().flat_map(i16x8::as_array).position(|&sum| sum == best).unwrap_or_default();
            let (column, row) = (first.column + (cell / BLOCK) as u16, first.row + (cell % BLOCK) as u16);
            self.meeting = Some((cost, Node { column, row, ..first }));
        }
    }

    #[inline(never)]
    fn path(&self) -> Option<Path> {
        let (cost, middle) = self.meeting?;
        let trace =
            |wave| Trace { sheet: &self.flood.sheet, moves: self.searches[0].moves, wave, via_layer: self.via_layer };
        let mut nodes = trace(0).back_from(middle, NO_HEADING);
        let towards_source = (0..8).find(|&direction| nodes.get(1) == Some(&middle.stepped(direction)));
        let rest = trace(1).back_from(middle, towards_source.unwrap_or(NO_HEADING));
        // Waves that have not settled may meet at the end of a spur.
        let shared = nodes.iter().zip(&rest).take_while(|(one, other)| one == other).count();
        nodes.drain(..shared - 1);
        nodes.reverse();
        nodes.extend(&rest[shared..]);
        Some(Path { nodes, cost })
    }
}

#[inline(always)]
fn overlaps(window: Window, first: Node) -> bool {
    let spans = |first: u16, low: u16, high: u16| (low & !(BLOCK as u16 - 1)..=high).contains(&first);
    spans(first.column, window.left, window.right) && spans(first.row, window.top, window.bottom)
}

/// [`UTMOST`] for the cells of a block that lie outside a window, else zero.
#[inline(always)]
fn outside(window: Window, first: Node) -> Block {
    let closed = |first: u16, offset: usize, low: u16, high: u16| {
        if (low..=high).contains(&(first + offset as u16)) { 0 } else { UTMOST }
    };
    let rows = i16x8::from_array(std::array::from_fn(|row| closed(first.row, row, window.top, window.bottom)));
    std::array::from_fn(|column| rows | i16x8::splat(closed(first.column, column, window.left, window.right)))
}
