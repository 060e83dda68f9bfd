//! The plain wave: a FIFO queue, four directions, and every move, a via too, one step long.

use std::collections::VecDeque;

use copperwave_board::LayerSet;
use copperwave_grid::Node;

use super::{BLOCKED, Field, NO_HEADING, Path, Search};

/// Right, down, left, up.
const RIGHT_ANGLES: [usize; 4] = [0, 2, 4, 6];
const TARGET: u32 = u32::MAX;

/// Scratch space that serves any number of searches.
#[derive(Debug, Default)]
pub struct BreadthFirst {
    /// One more than the distance from a source; zero while unlabelled.
    labels: Vec<u32>,
    touched: Vec<usize>,
    live: VecDeque<Node>,
    /// Cells expanded by the last search.
    pub expansions: u64,
}

impl BreadthFirst {
    /// A shortest path, with its number of steps for a cost. Of the prices, only "blocked" counts.
    pub fn find<F: Field>(
        &mut self,
        search: &Search<F>,
        sources: impl Iterator<Item = Node>,
        targets: impl Iterator<Item = Node>,
    ) -> Option<Path> {
        for index in self.touched.drain(..) {
            self.labels[index] = 0;
        }
        self.labels.resize(search.size.cells(), 0);
        self.live.clear();
        self.expansions = 0;
        for index in targets.map(|node| search.size.index(node)) {
            self.labels[index] = TARGET;
            self.touched.push(index);
        }
        let is_free = |&node: &Node| {
            search.window.contains(node) && search.field.enter(search.size.index(node), NO_HEADING) < BLOCKED
        };
        let mut reached = sources.filter(is_free).find(|&node| self.label(search, node, 1));
        while reached.is_none() {
            let node = self.live.pop_front()?;
            self.expansions += 1;
            let distance = self.labels[search.size.index(node)] + 1;
            reached = neighbours(search, node).find(|&next| self.label(search, next, distance));
        }
        reached.map(|target| self.read_back(search, target))
    }

    /// The cells that the last search labelled, in order and with their steps from a source. It had `targets` targets.
    pub fn labelled(&self, targets: usize) -> impl Iterator<Item = (usize, u32)> {
        self.touched.iter().skip(targets).map(|&index| (index, self.labels[index] - 1))
    }

    /// Labels and queues a cell that has no label yet. Returns whether it is a target.
    fn label<F>(&mut self, search: &Search<F>, node: Node, distance: u32) -> bool {
        let index = search.size.index(node);
        let before = self.labels[index];
        if before == 0 || before == TARGET {
            self.labels[index] = distance;
            self.touched.push(index);
            self.live.push_back(node);
        }
        before == TARGET
    }

    /// Follows falling labels, straight on where it can.
    fn read_back<F: Field>(&self, search: &Search<F>, target: Node) -> Path {
        let label = |node: Node| self.labels[search.size.index(node)];
        let mut nodes = vec![target];
        while let Some(&node) = nodes.last().filter(|&&node| label(node) > 1) {
            let before = nodes[nodes.len().saturating_sub(2)];
            let turns =
                |next: &Node| next.layer != node.layer || (next.row != before.row && next.column != before.column);
            let falling = neighbours(search, node).filter(|&next| label(next) == label(node) - 1);
            let Some(next) = falling.min_by_key(turns) else { break };
            nodes.push(next);
        }
        nodes.reverse();
        Path { cost: nodes.len() as u32 - 1, nodes }
    }
}

fn neighbours<'a, F: Field>(search: &'a Search<F>, node: Node) -> impl Iterator<Item = Node> + 'a {
    let is_free = |next: Node, heading| search.field.enter(search.size.index(next), heading) < BLOCKED;
    let beside = RIGHT_ANGLES.into_iter().filter_map(move |direction| {
        Some(node.stepped(direction)).filter(|&next| search.window.contains(next) && is_free(next, direction))
    });
    let other_layers =
        if search.field.via(search.size.site(node)) < BLOCKED { search.moves.layers } else { LayerSet::NONE };
    let through_via = other_layers.iter().map(move |layer| Node { layer, ..node });
    beside.chain(through_via.filter(move |&next| next != node && is_free(next, NO_HEADING)))
}
