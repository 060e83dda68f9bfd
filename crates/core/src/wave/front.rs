//! The moves of the least-cost wave from one cell, and the labels that they leave.

use copperwave_board::LayerSet;
use copperwave_grid::{Node, TILE, beside_in_tile};

use super::labels::Labels;
use super::queue::BucketQueue;
use super::{BLOCKED, Field, Heuristic, Moves, NO_HEADING, Search};

// A label holds, between two flags and above the way in, by how much the cost so far falls short of `BLOCKED`. So a
// fresh zero loses to any offer, and an expanded cell to none. Direction is no part of the state, which would take
// eight times the memory: bends are charged from the way in.
pub const EXPANDED: u32 = 1 << 31;
pub const COST_SHIFT: u32 = 8;
pub const TARGET: u32 = 0x80;
pub const WAY_IN: u32 = 0x7F;
/// Ways in are the eight directions, and these.
pub const FROM_SOURCE: u32 = 8;
pub const FROM_FIRST_LAYER: u32 = 9;

/// Set in a queued index, it stands for the vias from that cell. Most are never reached, so they are queued at their
/// least price and looked at only when their turn comes.
const VIAS_FROM: u32 = 1 << 31;

#[inline(always)]
fn merit(cost: u32) -> u32 {
    (BLOCKED - 1).saturating_sub(cost) << COST_SHIFT
}

#[inline(always)]
pub fn cost_of(label: u32) -> u32 {
    BLOCKED - 1 - ((label & !EXPANDED) >> COST_SHIFT)
}

/// The index of a cell, perhaps with [`VIAS_FROM`]. It is kept small, as a long search waits mostly for its queue.
#[derive(Clone, Copy, Debug)]
pub struct Queued(u32);

impl Queued {
    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !VIAS_FROM) as usize
    }

    #[inline(always)]
    pub fn is_for_vias(self) -> bool {
        self.0 & VIAS_FROM != 0
    }
}

/// A node with its index.
pub type Cell = (Node, usize);

/// Takes in the cells that the wave reaches.
pub struct Front<'w> {
    pub queue: &'w mut BucketQueue<Queued>,
    heuristic: Heuristic,
    /// The greatest priority that is worth queueing.
    limit: u32,
}

impl<'w> Front<'w> {
    pub fn new<F>(queue: &'w mut BucketQueue<Queued>, search: &Search<F>) -> Self {
        Self { queue, heuristic: search.heuristic, limit: search.limit.min(BLOCKED - 1) }
    }

    #[inline(always)]
    pub fn offer(&mut self, label: &mut u32, (node, index): Cell, cost: u32, way_in: u32) {
        let priority = cost + self.heuristic.estimate(node);
        if (merit(cost) > *label) & (priority <= self.limit) {
            *label = merit(cost) | *label & TARGET | way_in;
            self.queue.push(priority, Queued(index as u32));
        }
    }

    #[inline(always)]
    pub fn expand(&mut self, around: &mut impl Around, moves: &Moves, (node, index): Cell, label: u32) {
        let (cost, way_in, steps) = (cost_of(label), label & WAY_IN, &moves.steps[node.layer.index()]);
        let [straight, gentle, square] = moves.bends;
        if way_in < FROM_SOURCE {
            // A square turn leads to a cell that is reached more cheaply another way, unless something stands ahead.
            // Straight on is queued last, so that it wins ties.
            let heading = way_in as usize;
            let left = self.step(around, steps, node, heading + 7, cost + gentle);
            let right = self.step(around, steps, node, heading + 1, cost + gentle);
            if left | right | self.step(around, steps, node, heading, cost + straight) {
                self.step(around, steps, node, heading + 2, cost + square);
                self.step(around, steps, node, heading + 6, cost + square);
            }
        } else {
            for direction in 0..8 {
                self.step(around, steps, node, direction, cost);
            }
        }
        let priority = cost + moves.via + self.heuristic.estimate_on_layer(node);
        if (way_in < FROM_FIRST_LAYER) & (priority <= self.limit) {
            self.queue.push(priority, Queued(index as u32 | VIAS_FROM));
        }
    }

    /// Returns whether the step is blocked.
    #[inline(always)]
    fn step(&mut self, around: &mut impl Around, steps: &[u32; 8], node: Node, direction: usize, cost: u32) -> bool {
        let direction = direction % 8;
        let (next, plain) = (around.beside(direction), cost + steps[direction]);
        // About half of all steps lead to a cell that they could not better even if it were free.
        if merit(plain) <= *around.label(next) {
            return plain >= BLOCKED;
        }
        let surcharge = around.enter(next, direction);
        let diagonal_extra = ((surcharge * 13) >> 5) * (direction as u32 & 1);
        let cost = plain + surcharge + diagonal_extra;
        self.offer(around.label(next), (node.stepped(direction), next), cost, direction as u32);
        surcharge >= BLOCKED
    }
}

/// The neighbours of the cell that is being expanded.
pub trait Around {
    fn beside(&self, direction: usize) -> usize;
    fn label(&mut self, index: usize) -> &mut u32;
    fn enter(&self, index: usize, heading: usize) -> u32;
}

/// Seven cells in eight have them all in their own tile, which then need be looked up only once.
pub struct InTile<'w, E> {
    pub index: usize,
    pub labels: &'w mut [u32; TILE],
    pub enter: E,
}

impl<E: Fn(usize, usize) -> u32> Around for InTile<'_, E> {
    #[inline(always)]
    fn beside(&self, direction: usize) -> usize {
        beside_in_tile(self.index, direction)
    }

    #[inline(always)]
    fn label(&mut self, index: usize) -> &mut u32 {
        &mut self.labels[index % TILE]
    }

    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        (self.enter)(index, heading)
    }
}

pub struct Anywhere<'w, F> {
    pub index: usize,
    pub labels: &'w mut Labels,
    pub search: &'w Search<'w, F>,
}

impl<F: Field> Around for Anywhere<'_, F> {
    #[inline(always)]
    fn beside(&self, direction: usize) -> usize {
        self.search.size.beside(self.index, direction)
    }

    #[inline(always)]
    fn label(&mut self, index: usize) -> &mut u32 {
        self.labels.at(index)
    }

    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        self.search.field.enter(index, heading)
    }
}

#[inline(never)]
pub fn expand_at_rim<F: Field>(front: &mut Front, mut around: Anywhere<F>, cell: Cell, label: u32) {
    let moves = around.search.moves;
    front.expand(&mut around, moves, cell, label);
}

#[inline(always)]
pub fn change_layer<F: Field>(front: &mut Front, labels: &mut Labels, search: &Search<F>, (node, start): Cell) {
    let (cost, from) = (cost_of(labels.get(start)) + search.moves.via, node.layer);
    let (site, mut through) = (start - from.index() * search.size.sites(), None);
    for layer in search.moves.layers.without(LayerSet::only(from)).iter() {
        let index = layer.index() * search.size.sites() + site;
        if merit(cost) > labels.get(index) && search.field.joins(from, layer) {
            let through = *through.get_or_insert_with(|| search.field.via(site));
            let via = search.field.via_between(site, from, layer, through);
            if via < BLOCKED {
                let (cost, way_in) =
                    (cost + via + search.field.enter(index, NO_HEADING), FROM_FIRST_LAYER + u32::from(from.0));
                front.offer(labels.at(index), (Node { layer, ..node }, index), cost, way_in);
            }
        }
    }
}
