//! The least-cost-first wave: A* over eight directions and vias, which can be paused and taken up again.

use copperwave_board::{LayerId, LayerSet};
use copperwave_grid::{DIRECTIONS, Node};

use super::queue::BucketQueue;
use super::{DIAGONAL_STEP, Field, Path, STEP, Search};

// A label holds the cost so far above two flags and the way in. Direction is no part of the state, which would take
// eight times the memory: bends are charged from the way in.
const COST_SHIFT: u32 = 8;
const EXPANDED: u32 = 0x80;
const TARGET: u32 = 0x40;
const WAY_IN: u32 = 0x3F;
/// Ways in: zero while unreached, one more than a direction, or these.
const FROM_SOURCE: u32 = 9;
const FROM_FIRST_LAYER: u32 = 10;

/// Keeps costs within their bits and the queue within a few megabytes.
const DEAREST: u32 = 1 << 21;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Found(Path),
    NoPath,
}

/// Scratch space that serves any number of searches.
#[derive(Debug, Default)]
pub struct LeastCost {
    labels: Vec<u32>,
    touched: Vec<u32>,
    queue: BucketQueue,
    /// Cells expanded since the start.
    pub expansions: u64,
}

impl LeastCost {
    /// Each source comes with the cost of starting there.
    pub fn start<F: Field>(
        &mut self,
        search: &Search<F>,
        sources: impl Iterator<Item = (Node, u32)>,
        targets: impl Iterator<Item = Node>,
    ) {
        if self.labels.len() != search.size.cells() {
            self.labels = vec![0; search.size.cells()];
            self.touched.clear();
        }
        for index in self.touched.drain(..) {
            self.labels[index as usize] = 0;
        }
        self.queue.clear();
        self.expansions = 0;
        for index in targets.map(|node| search.size.index(node)) {
            self.labels[index] = TARGET;
            self.touched.push(index as u32);
        }
        for (node, cost) in sources.filter(|&(node, _)| search.window.contains(node)) {
            let index = search.size.index(node);
            if let Some(surcharge) = search.field.enter(index, None) {
                self.offer(search, node, index, cost + surcharge, FROM_SOURCE);
            }
        }
    }

    #[inline(always)]
    fn offer<F>(&mut self, search: &Search<F>, node: Node, index: usize, cost: u32, way_in: u32) {
        let label = self.labels[index];
        if label & WAY_IN == 0 || cost < label >> COST_SHIFT {
            let priority = cost + search.aim.estimate(node);
            if priority <= search.limit.min(DEAREST) {
                if label == 0 {
                    self.touched.push(index as u32);
                }
                self.labels[index] = cost << COST_SHIFT | label & TARGET | way_in;
                self.queue.push(priority, node);
            }
        }
    }

    /// Expands up to `budget` cells.
    pub fn advance<F: Field>(&mut self, search: &Search<F>, budget: u64) -> Status {
        let offsets = DIRECTIONS.map(|(dx, dy)| dy as isize * search.size.columns as isize + dx as isize);
        let stop = self.expansions.saturating_add(budget);
        while self.expansions < stop {
            let Some(node) = self.queue.pop() else { return Status::NoPath };
            let index = search.size.index(node);
            let label = self.labels[index];
            if label & EXPANDED != 0 {
                continue;
            }
            if label & TARGET != 0 {
                return Status::Found(self.read_back(search, node));
            }
            self.labels[index] = label | EXPANDED;
            self.expansions += 1;

            let (cost, way_in) = (label >> COST_SHIFT, label & WAY_IN);
            let steps = &search.moves.steps[node.layer.index()];
            let mut step = |direction: usize, bend: u32| {
                let (next, next_index) = (node.stepped(direction), index.wrapping_add_signed(offsets[direction]));
                if self.labels[next_index] & EXPANDED == 0
                    && search.window.contains(next)
                    && let Some(price) = steps[direction]
                    && let Some(surcharge) = search.field.enter(next_index, Some(direction))
                {
                    let surcharge = if direction % 2 == 1 { surcharge * DIAGONAL_STEP / STEP } else { surcharge };
                    self.offer(search, next, next_index, cost + price + surcharge + bend, direction as u32 + 1);
                }
            };
            if way_in < FROM_SOURCE {
                // Sharper turns lead to cells that the previous one reaches directly. Straight on is queued last,
                // so that it wins ties.
                let [straight, gentle, square] = search.moves.bends;
                for (turn, bend) in [(2, square), (6, square), (1, gentle), (7, gentle), (0, straight)] {
                    step((way_in as usize - 1 + turn) % 8, bend);
                }
            } else {
                (0..8).for_each(|direction| step(direction, 0));
            }
            if way_in < FROM_FIRST_LAYER {
                self.change_layer(search, node, cost);
            }
        }
        Status::Running
    }

    #[inline(always)]
    fn change_layer<F: Field>(&mut self, search: &Search<F>, node: Node, cost: u32) {
        let Some(price) = search.field.via(search.size.site(node)) else { return };
        for layer in search.moves.layers.without(LayerSet::only(node.layer)).iter() {
            let next = Node { layer, ..node };
            let index = search.size.index(next);
            if self.labels[index] & EXPANDED == 0
                && let Some(surcharge) = search.field.enter(index, None)
            {
                self.offer(search, next, index, cost + price + surcharge, FROM_FIRST_LAYER + u32::from(node.layer.0));
            }
        }
    }

    fn read_back<F>(&self, search: &Search<F>, target: Node) -> Path {
        let label = |node: Node| self.labels[search.size.index(node)];
        let previous = |&node: &Node| match label(node) & WAY_IN {
            0 | FROM_SOURCE => None,
            way_in @ FROM_FIRST_LAYER.. => Some(Node { layer: LayerId((way_in - FROM_FIRST_LAYER) as u8), ..node }),
            way_in => Some(node.stepped((way_in as usize - 1) ^ 4)),
        };
        let mut nodes: Vec<_> = std::iter::successors(Some(target), previous).collect();
        nodes.reverse();
        Path { nodes, cost: label(target) >> COST_SHIFT }
    }
}
