//! Reads a way back from the merits that a flood has left.

use copperwave_board::LayerId;
use copperwave_grid::{BLOCK, Node};

use super::block::{Block, UNIT};
use super::sheet::Sheet;
use crate::wave::{Moves, NO_HEADING, STEP};

/// For a turn of over 90 degrees, which only a way that has no other takes.
const HAIRPIN: u32 = 100 * STEP;

pub struct Trace<'t> {
    pub sheet: &'t Sheet,
    pub moves: &'t Moves,
    pub wave: usize,
    pub via_layer: LayerId,
}

fn lane(block: &Block, node: Node) -> i32 {
    i32::from(block[usize::from(node.column) % BLOCK].as_array()[usize::from(node.row) % BLOCK])
}

impl Trace<'_> {
    fn merit(&self, node: Node) -> i32 {
        lane(&self.sheet.merits(self.wave, self.sheet.place(node)).cells, node)
    }

    /// From a cell that the wave has reached to where that wave started. The wave is taken to leave the cell on `heading`.
    ///
    /// The flood charges no bends, so here each step is the one that is cheapest with its bend.
    pub fn back_from(&self, end: Node, mut heading: usize) -> Vec<Node> {
        let mut nodes = vec![end];
        while let Some((node, way_in)) = self.before(nodes[nodes.len() - 1], heading) {
            nodes.push(node);
            heading = way_in;
        }
        nodes
    }

    /// `None` where no move explains the cell's merit, which is where the wave started.
    fn before(&self, node: Node, heading: usize) -> Option<(Node, usize)> {
        let place = Some(self.sheet.place(node)).filter(|&place| self.sheet.is_priced(place))?;
        let (prices, steps, own) = (self.sheet.prices(place), self.sheet.steps(place), self.merit(node));
        let by_via = self.merit(Node { layer: self.via_layer, ..node }) - lane(&prices.plain, node);
        let (mut is_explained, mut best) = (by_via >= own, (if by_via >= own { by_via } else { i32::MIN }, NO_HEADING));
        for direction in 0..8 {
            let there = self.merit(node.stepped(direction ^ 4));
            let price = steps.price(direction, usize::from(node.column) % BLOCK, usize::from(node.row) % BLOCK);
            let (offer, eighths) = (there - i32::from(price), heading.abs_diff(direction));
            let bend = self.moves.bends.get(eighths.min(8 - eighths)).map_or(HAIRPIN, |&bend| bend);
            let bend = if heading == NO_HEADING { 0 } else { (bend / UNIT) as i32 };
            is_explained |= offer >= own;
            if there > own && offer > 0 && offer - bend > best.0 {
                best = (offer - bend, direction);
            }
        }
        match best.1 {
            _ if !is_explained => None,
            NO_HEADING => {
                let beneath = self.moves.layers.iter().map(|layer| Node { layer, ..node });
                // Merits rise with each move back, so the way ends.
                let best = beneath.max_by_key(|&other| self.merit(other)).filter(|&other| self.merit(other) > own)?;
                Some((best, NO_HEADING))
            }
            direction => Some((node.stepped(direction ^ 4), direction)),
        }
    }
}
