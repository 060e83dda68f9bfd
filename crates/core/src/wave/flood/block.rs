//! The moves of the flood within one block of cells.

use copperwave_grid::{BLOCK, Columns};
use wide::{i16x8, u16x8};

/// The flood counts prices in units of this many, so that they fit its lanes.
pub const UNIT: u32 = 2;

/// A merit is what the cost so far leaves of this, so zero stands for a cell that has not been reached, and a price of
/// this much for a move that cannot be made.
pub const UTMOST: i16 = i16::MAX;

pub const EAST: usize = 0;
pub const SOUTH: usize = 2;
pub const WEST: usize = 4;
pub const NORTH: usize = 6;

pub type Block = Columns<i16x8>;

pub fn in_units(price: u32) -> i16 {
    price.div_ceil(UNIT).min(UTMOST as u32) as i16
}

/// What it costs to enter the cells of a block.
#[derive(Clone, Debug)]
pub struct BlockPrices {
    /// The surcharge alone, as after a via. In the plane of vias, all that one costs.
    pub plain: Block,
    /// Its rims, by [`rim_index`].
    pub rims: [i16x8; 4],
    /// By direction: where its [`Steps`] are kept. Most blocks bar no heading, and their directions share three.
    pub steps: [u32; 8],
}

/// The prices of the steps into a block's cells, by direction. Those to the south and north are in rows.
pub struct Steps<'s>(pub [&'s Block; 8]);

/// The cheapest surcharges that were offered for the cells of a block.
pub struct Offers {
    straight: Block,
    diagonal: Block,
    /// By direction, once an offer has barred a heading.
    barred: Option<[Block; 8]>,
}

/// The best that has reached the cells of a block.
#[derive(Clone, Debug, Default)]
pub struct Merits {
    pub cells: Block,
    /// As they were when the block was last flooded.
    pub rims: [i16x8; 4],
}

/// The merits of the ring of cells round a block. The rows above and below it hold the corners.
pub struct Halo {
    pub west: i16x8,
    pub east: i16x8,
    pub north: (i16, i16x8, i16),
    pub south: (i16, i16x8, i16),
}

pub const fn rim_index(direction: usize) -> usize {
    direction / 2
}

#[inline(always)]
fn rims(columns: &Block, rows: &Block) -> [i16x8; 4] {
    [columns[BLOCK - 1], rows[BLOCK - 1], columns[0], rows[0]]
}

/// Each lane gets the one before it.
#[inline(always)]
pub fn shifted_on(vector: i16x8, first: i16) -> i16x8 {
    let [a, b, c, d, e, f, g, _] = vector.to_array();
    i16x8::from_array([first, a, b, c, d, e, f, g])
}

#[inline(always)]
pub fn shifted_back(vector: i16x8, last: i16) -> i16x8 {
    let [_, b, c, d, e, f, g, h] = vector.to_array();
    i16x8::from_array([b, c, d, e, f, g, h, last])
}

impl BlockPrices {
    pub const FREE: Self = Self::of_vias([i16x8::ZERO; BLOCK]);

    pub const fn of_vias(plain: Block) -> Self {
        Self { plain, rims: [i16x8::ZERO; 4], steps: [0; 8] }
    }
}

impl Offers {
    pub const NONE: Self = {
        let closed = [i16x8::splat(UTMOST); BLOCK];
        Self { straight: closed, diagonal: closed, barred: None }
    };

    /// Lets the cells be entered at these surcharges, on the headings that are not barred, where that is cheaper.
    #[inline(always)]
    pub fn offer(&mut self, surcharges: &Columns<u16x8>, bars: &Columns<u16x8>, outside: &Block) {
        // The square root of two less one, out of 65,536.
        const DIAGONAL_EXTRA: u16x8 = u16x8::splat(13 << 11);
        if self.barred.is_none() && bars.iter().fold(u16x8::ZERO, |all, &bars| all | bars) != u16x8::ZERO {
            self.barred = Some(self.by_direction());
        }
        for column in 0..BLOCK {
            let halved = surcharges[column].saturating_add(u16x8::ONE) >> 1u32;
            let straight = halved.cast_signed() | outside[column];
            let diagonal = straight.saturating_add(halved.mul_keep_high(DIAGONAL_EXTRA).cast_signed());
            self.straight[column] = self.straight[column].min(straight);
            self.diagonal[column] = self.diagonal[column].min(diagonal);
            let Some(by_direction) = &mut self.barred else { continue };
            for (direction, steps) in by_direction.iter_mut().enumerate() {
                let barred = ((bars[column] << (15 - direction as u32)).cast_signed() >> 15u32) & i16x8::splat(UTMOST);
                steps[column] = steps[column].min(barred | if direction % 2 == 0 { straight } else { diagonal });
            }
        }
    }

    #[inline(always)]
    fn by_direction(&self) -> [Block; 8] {
        let (straight, diagonal) = (self.straight, self.diagonal);
        [straight, diagonal, straight, diagonal, straight, diagonal, straight, diagonal]
    }

    /// Adds what each step costs wherever it is made, and puts the sums in `kept`.
    #[inline(always)]
    pub fn finish(&self, steps: [i16; 8], kept: &mut Vec<Block>) -> BlockPrices {
        const SHARED: [u32; 8] = [0, 1, 2, 1, 0, 1, 2, 1];
        let (first, rows) = (kept.len() as u32, i16x8::transpose(self.straight));
        let mut keep = |mut block: Block, step: i16| {
            block.iter_mut().for_each(|column| *column = column.saturating_add(i16x8::splat(step)));
            kept.push(block);
        };
        let is_even = (0..8).all(|direction| steps[direction] == steps[SHARED[direction] as usize]);
        let places = if self.barred.is_none() && is_even {
            keep(self.straight, steps[EAST]);
            keep(self.diagonal, steps[EAST + 1]);
            keep(rows, steps[SOUTH]);
            SHARED
        } else {
            for (direction, &step) in steps.iter().enumerate() {
                let even = if direction % 2 == 0 { &self.straight } else { &self.diagonal };
                let block = *self.barred.as_ref().map_or(even, |barred| &barred[direction]);
                keep(if matches!(direction, SOUTH | NORTH) { i16x8::transpose(block) } else { block }, step);
            }
            [0, 1, 2, 3, 4, 5, 6, 7]
        };
        BlockPrices { plain: self.straight, rims: rims(&self.straight, &rows), steps: places.map(|at| first + at) }
    }
}

impl Steps<'_> {
    pub fn price(&self, direction: usize, column: usize, row: usize) -> i16 {
        let (vector, lane) = if matches!(direction, SOUTH | NORTH) { (row, column) } else { (column, row) };
        self.0[direction][vector].as_array()[lane]
    }
}

impl Merits {
    /// Sweeps the block in all four directions until no cell gets better.
    pub fn flood(&mut self, Steps(steps): &Steps, halo: &Halo) {
        let padded = |(first, row, last): (i16, i16x8, i16)| {
            let mut cells = [first; BLOCK + 2];
            cells[1..=BLOCK].copy_from_slice(row.as_array());
            cells[BLOCK + 1] = last;
            cells
        };
        let (north, south) = (padded(halo.north), padded(halo.south));
        let mut columns = self.cells;
        loop {
            let before = columns;
            let (mut west, mut east) = (halo.west, halo.east);
            // Opposite sweeps do not wait for each other, so the processor runs them side by side.
            for (rightward, leftward) in (0..BLOCK).map(|step| (step, BLOCK - 1 - step)) {
                let across = |from: i16x8, beside: usize, column: usize, [down, level, up]: [usize; 3]| {
                    (from - steps[level][column])
                        .max(shifted_on(from, north[beside]) - steps[down][column])
                        .max(shifted_back(from, south[beside]) - steps[up][column])
                };
                west = columns[rightward].max(across(west, rightward, rightward, [EAST + 1, EAST, EAST + 7]));
                columns[rightward] = west;
                east = columns[leftward].max(across(east, leftward + 2, leftward, [WEST - 1, WEST, WEST + 1]));
                columns[leftward] = east;
            }
            let (mut rows, mut above, mut below) = (i16x8::transpose(columns), halo.north.1, halo.south.1);
            for (downward, upward) in (0..BLOCK).map(|step| (step, BLOCK - 1 - step)) {
                above = rows[downward].max(above - steps[SOUTH][downward]);
                rows[downward] = above;
                below = rows[upward].max(below - steps[NORTH][upward]);
                rows[upward] = below;
            }
            columns = i16x8::transpose(rows);
            if !differ(&columns, &before) {
                (self.cells, self.rims) = (columns, rims(&columns, &rows));
                return;
            }
        }
    }
}

#[inline(always)]
fn differ<const COUNT: usize>(one: &[i16x8; COUNT], other: &[i16x8; COUNT]) -> bool {
    (0..COUNT).fold(i16x8::ZERO, |all, index| all | (one[index] ^ other[index])) != i16x8::ZERO
}

/// Of the offers that beat what is there by more than `slack`; zero in the other lanes.
#[inline(always)]
pub fn worthwhile(offers: i16x8, present: i16x8, slack: i16) -> i16x8 {
    offers & offers.simd_gt(present.saturating_add(i16x8::splat(slack)))
}
