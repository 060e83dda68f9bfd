//! The least-cost-first wave: A* over eight directions and vias, which can be paused and taken up again.

use copperwave_board::LayerId;
use copperwave_grid::{Node, Size, TILE, is_amid_tile};

use super::front::{
    Anywhere, COST_SHIFT, EXPANDED, FROM_FIRST_LAYER, FROM_SOURCE, Front, InTile, Queued, TARGET, WAY_IN, change_layer,
    cost_of, expand_at_rim,
};
use super::labels::Labels;
use super::queue::BucketQueue;
use super::{Field, NO_HEADING, Path, Search};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Found(Path),
    NoPath,
}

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
