//! The least-cost-first wave: A* over eight directions and vias, which can be paused and taken up again.

use copperwave_board::{LayerId, LayerSet};
use copperwave_grid::{Node, Size, TILE, beside_in_tile, is_amid_tile};

use super::labels::Labels;
use super::queue::BucketQueue;
use super::{BLOCKED, Field, Heuristic, Moves, NO_HEADING, Path, Search};

// A label holds, between two flags and above the way in, by how much the cost so far falls short of `BLOCKED`. So a
// fresh zero loses to any offer, and an expanded cell to none. Direction is no part of the state, which would take
// eight times the memory: bends are charged from the way in.
const EXPANDED: u32 = 1 << 31;
const COST_SHIFT: u32 = 8;
const TARGET: u32 = 0x80;
const WAY_IN: u32 = 0x7F;
/// Ways in are the eight directions, and these.
const FROM_SOURCE: u32 = 8;
const FROM_FIRST_LAYER: u32 = 9;

/// Set in a queued index, it stands for the vias from that cell. Most are never reached, so they are queued at their
/// least price and looked at only when their turn comes.
const VIAS_FROM: u32 = 1 << 31;

#[inline(always)]
fn merit(cost: u32) -> u32 {
    (BLOCKED - 1).saturating_sub(cost) << COST_SHIFT
}

#[inline(always)]
fn cost_of(label: u32) -> u32 {
    BLOCKED - 1 - ((label & !EXPANDED) >> COST_SHIFT)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Found(Path),
    NoPath,
}

/// The index of a cell, perhaps with [`VIAS_FROM`]. It is kept small, as a long search waits mostly for its queue.
#[derive(Clone, Copy, Debug)]
struct Queued(u32);

impl Queued {
    #[inline(always)]
    fn index(self) -> usize {
        (self.0 & !VIAS_FROM) as usize
    }

    #[inline(always)]
    fn is_for_vias(self) -> bool {
        self.0 & VIAS_FROM != 0
    }
}

/// A node with its index.
type Cell = (Node, usize);

/// Scratch space that serves any number of searches.
#[derive(Debug, Default)]
pub struct LeastCost {
    labels: Labels,
    queue: BucketQueue<Queued>,
    /// How many nodes had been queued before the last turn. Sources count as queued in the first.
    earlier: usize,
    /// The highest priority taken from the queue: no path that is left costs less, if the heuristic is fair.
    pub front: u32,
    /// Cells expanded since the start.
    pub expansions: u64,
}

/// Takes in the cells that the wave reaches.
struct Front<'w> {
    queue: &'w mut BucketQueue<Queued>,
    heuristic: Heuristic,
    /// The greatest priority that is worth queueing.
    limit: u32,
}

impl<'w> Front<'w> {
    fn new<F>(queue: &'w mut BucketQueue<Queued>, search: &Search<F>) -> Self {
        Self { queue, heuristic: search.heuristic, limit: search.limit.min(BLOCKED - 1) }
    }

    #[inline(always)]
    fn offer(&mut self, label: &mut u32, (node, index): Cell, cost: u32, way_in: u32) {
        let priority = cost + self.heuristic.estimate(node);
        if (merit(cost) > *label) & (priority <= self.limit) {
            *label = merit(cost) | *label & TARGET | way_in;
            self.queue.push(priority, Queued(index as u32));
        }
    }

    #[inline(always)]
    fn expand(&mut self, around: &mut impl Around, moves: &Moves, (node, index): Cell, label: u32) {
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
trait Around {
    fn beside(&self, direction: usize) -> usize;
    fn label(&mut self, index: usize) -> &mut u32;
    fn enter(&self, index: usize, heading: usize) -> u32;
}

/// Seven cells in eight have them all in their own tile, which then need be looked up only once.
struct InTile<'w, E> {
    index: usize,
    labels: &'w mut [u32; TILE],
    enter: E,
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

struct Anywhere<'w, F> {
    index: usize,
    labels: &'w mut Labels,
    search: &'w Search<'w, F>,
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

impl LeastCost {
    /// Each source comes with the cost of starting there.
    pub fn start<F: Field>(
        &mut self,
        search: &Search<F>,
        sources: impl Iterator<Item = (Node, u32)>,
        targets: impl Iterator<Item = Node>,
    ) {
        self.labels.reset(search.size);
        self.queue.clear();
        (self.expansions, self.earlier, self.front) = (0, 0, 0);
        targets.for_each(|node| *self.labels.at(search.size.index(node)) = TARGET);
        let mut front = Front::new(&mut self.queue, search);
        for (node, cost) in sources {
            let index = search.size.index(node);
            front.offer(
                self.labels.at(index),
                (node, index),
                cost + search.field.enter(index, NO_HEADING),
                FROM_SOURCE,
            );
        }
    }

    /// Takes a turn of up to `budget` cells.
    pub fn advance<F: Field>(&mut self, search: &Search<F>, budget: u64) -> Status {
        let stop = self.expansions.saturating_add(budget);
        self.earlier = if self.expansions == 0 { 0 } else { self.queue.pushed().len() };
        let mut front = Front::new(&mut self.queue, search);
        while self.expansions < stop {
            let Some((priority, queued)) = front.queue.pop() else { return Status::NoPath };
            self.front = self.front.max(priority);
            let cell @ (node, index) = (self.labels.node(queued.index()), queued.index());
            if queued.is_for_vias() {
                change_layer(&mut front, &mut self.labels, search, cell);
                continue;
            }
            let labels = self.labels.tile(index);
            let label = labels[index % TILE];
            if (label & EXPANDED != 0) | !search.window.contains(node) {
                continue;
            }
            if label & TARGET != 0 {
                return Status::Found(Path { nodes: self.read_back(search.size, node), cost: cost_of(label) });
            }
            labels[index % TILE] = label | EXPANDED;
            self.expansions += 1;
            if is_amid_tile(index) {
                let enter = search.field.in_tile_of(index);
                front.expand(&mut InTile { index, labels, enter }, search.moves, cell, label);
            } else {
                expand_at_rim(&mut front, Anywhere { index, labels: &mut self.labels, search }, cell, label);
            }
        }
        Status::Running
    }

    /// Of the cells queued in the last turn, the cheapest that an opposing wave has labelled too, with the sum.
    pub fn meet(&self, other: &Self) -> Option<(u32, Node)> {
        let both = self.queue.pushed().skip(self.earlier).filter_map(|cell| {
            let theirs = other.labels.get(cell.index());
            (theirs >> COST_SHIFT != 0)
                .then(|| (cost_of(self.labels.get(cell.index())) + cost_of(theirs), self.labels.node(cell.index())))
        });
        both.min()
    }

    /// The cells labelled so far, in order and with their costs. One whose label was bettered comes again.
    pub fn labelled(&self) -> impl Iterator<Item = (usize, u32)> {
        let cells = self.queue.pushed().filter(|cell| !cell.is_for_vias());
        cells.map(|cell| (cell.index(), cost_of(self.labels.get(cell.index()))))
    }

    /// The way from a source to a labelled cell.
    pub fn read_back(&self, size: Size, end: Node) -> Vec<Node> {
        let previous = |&node: &Node| match self.labels.get(size.index(node)) & WAY_IN {
            FROM_SOURCE => None,
            way_in @ FROM_FIRST_LAYER.. => Some(Node { layer: LayerId((way_in - FROM_FIRST_LAYER) as u8), ..node }),
            way_in => Some(node.stepped(way_in as usize ^ 4)),
        };
        let mut nodes: Vec<_> = std::iter::successors(Some(end), previous).collect();
        nodes.reverse();
        nodes
    }
}

#[inline(never)]
fn expand_at_rim<F: Field>(front: &mut Front, mut around: Anywhere<F>, cell: Cell, label: u32) {
    let moves = around.search.moves;
    front.expand(&mut around, moves, cell, label);
}

#[inline(always)]
fn change_layer<F: Field>(front: &mut Front, labels: &mut Labels, search: &Search<F>, (node, start): Cell) {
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
