//! The blocks of one search. Only those that the flood comes to take memory, and each search uses the same again.

use copperwave_board::LayerId;
use copperwave_grid::{BLOCK, Node, Window};

use super::block::{Block, BlockPrices, Merits, Offers, Steps};

/// The number of a block within its [`Sheet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub u32);

/// Indices into the lists of prices and of merits. The first of each list stands for all blocks that have none.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    prices: u32,
    merits: [u32; 2],
    /// For each wave: one more than the priority with which it is queued, or zero.
    queued: [u32; 2],
}

/// The blocks under a window and a ring round them, on each layer and then for vias.
#[derive(Debug)]
pub struct Sheet {
    /// The first column and row of the ring, in blocks; it may lie outside the grid.
    origin: (i32, i32),
    across: usize,
    down: usize,
    slots: Vec<Slot>,
    prices: Vec<BlockPrices>,
    steps: Vec<Block>,
    merits: Vec<Merits>,
}

impl Default for Sheet {
    fn default() -> Self {
        let (prices, merits) = (vec![BlockPrices::FREE], vec![Merits::default()]);
        Self { origin: (0, 0), across: 0, down: 0, slots: Vec::new(), prices, steps: Vec::new(), merits }
    }
}

impl Sheet {
    pub fn reset(&mut self, window: Window, layers: usize) {
        let [left, top, right, bottom] =
            [window.left, window.top, window.right, window.bottom].map(|line| i32::from(line) / BLOCK as i32);
        (self.origin, self.across, self.down) =
            ((left - 1, top - 1), (right - left + 3) as usize, (bottom - top + 3) as usize);
        self.slots.clear();
        self.slots.resize(self.across * self.down * (layers + 1), Slot::default());
        self.prices.truncate(1);
        self.steps.clear();
        self.merits.truncate(1);
    }

    /// Invariant: the node is in the window or beside it.
    #[inline]
    pub fn place(&self, node: Node) -> Place {
        let column = i32::from(node.column) / BLOCK as i32 - self.origin.0;
        let row = i32::from(node.row) / BLOCK as i32 - self.origin.1;
        Place(((node.layer.index() * self.down + row as usize) * self.across + column as usize) as u32)
    }

    /// Of a block under the window.
    #[inline]
    pub fn first_node(&self, place: Place) -> Node {
        let (line, column) = (place.0 / self.across as u32, place.0 % self.across as u32);
        let (layer, row) = (line / self.down as u32, line % self.down as u32);
        let cell = |block: u32, origin: i32| ((block as i32 + origin) * BLOCK as i32) as u16;
        Node { layer: LayerId(layer as u8), column: cell(column, self.origin.0), row: cell(row, self.origin.1) }
    }

    #[inline(always)]
    pub fn beside(&self, place: Place, (right, down): (i32, i32)) -> Place {
        Place(place.0.wrapping_add_signed(right + down * self.across as i32))
    }

    #[inline(always)]
    pub fn prices(&self, place: Place) -> &BlockPrices {
        &self.prices[self.slots[place.0 as usize].prices as usize]
    }

    pub fn is_priced(&self, place: Place) -> bool {
        self.slots[place.0 as usize].prices != 0
    }

    #[inline(always)]
    pub fn set_prices(&mut self, place: Place, prices: BlockPrices) {
        self.slots[place.0 as usize].prices = self.prices.len() as u32;
        self.prices.push(prices);
    }

    /// For a block on a layer. `steps` are what each step costs wherever it is made.
    #[inline(always)]
    pub fn accept(&mut self, place: Place, offers: &Offers, steps: [i16; 8]) {
        let prices = offers.finish(steps, &mut self.steps);
        self.set_prices(place, prices);
    }

    /// Invariant: the block is on a layer, and priced.
    pub fn steps(&self, place: Place) -> Steps<'_> {
        steps_of(self.prices(place), &self.steps)
    }

    #[inline(always)]
    pub fn merits(&self, wave: usize, place: Place) -> &Merits {
        &self.merits[self.slots[place.0 as usize].merits[wave] as usize]
    }

    pub fn is_reached(&self, wave: usize, place: Place) -> bool {
        self.slots[place.0 as usize].merits[wave] != 0
    }

    #[inline]
    pub fn for_flooding(&mut self, wave: usize, place: Place) -> (&mut Merits, &BlockPrices, &[Block]) {
        let slot = &mut self.slots[place.0 as usize];
        if slot.merits[wave] == 0 {
            slot.merits[wave] = self.merits.len() as u32;
            self.merits.push(Merits::default());
        }
        (&mut self.merits[slot.merits[wave] as usize], &self.prices[slot.prices as usize], &self.steps)
    }

    /// Returns whether the block was not queued as early.
    #[inline]
    pub fn note_queued(&mut self, wave: usize, place: Place, priority: u32) -> bool {
        let queued = &mut self.slots[place.0 as usize].queued[wave];
        let is_earlier = priority < queued.wrapping_sub(1);
        *queued = if is_earlier { priority + 1 } else { *queued };
        is_earlier
    }

    /// Returns whether that is the block's earliest turn, and not one that it has taken.
    #[inline]
    pub fn claim_turn(&mut self, wave: usize, place: Place, priority: u32) -> bool {
        let queued = &mut self.slots[place.0 as usize].queued[wave];
        let is_due = *queued == priority + 1;
        *queued = if is_due { 0 } else { *queued };
        is_due
    }
}

#[inline(always)]
pub fn steps_of<'s>(prices: &BlockPrices, kept: &'s [Block]) -> Steps<'s> {
    Steps(prices.steps.map(|index| &kept[index as usize]))
}
