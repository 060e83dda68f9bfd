//! Squares of eight by eight cells, which are priced and flooded a vector at a time.

use wide::u16x8;

use crate::TILE;
use crate::size::SIDE;

/// The cells along a side of a block.
pub const BLOCK: usize = 8;

/// Something for each column of a block, from the left. The lanes of a vector are its rows, from the top.
pub type Columns<T> = [T; BLOCK];

/// The index at which the block starts that holds a cell.
#[inline(always)]
pub fn first_in_block(index: usize) -> usize {
    index - index % BLOCK - index / SIDE % BLOCK * SIDE
}

/// The cells of one row of the block that starts at the index `first`.
#[inline(always)]
fn row_of<T>(tile: &[T; TILE], first: usize, row: usize) -> &[T; BLOCK] {
    &tile.as_chunks::<BLOCK>().0[(first + row * SIDE) % TILE / BLOCK]
}

/// Of the block that starts at the index `first`, in a map with something for each cell of the grid.
#[inline(always)]
pub fn block_of<T: Copy>(map: &[T], first: usize, word: impl Fn(T) -> u16) -> Columns<u16x8> {
    words_of(&map.as_chunks::<TILE>().0[first / TILE], first, |cell, _| word(cell)).map(|[column]| column)
}

/// Of a block of cells with `WORDS` 16-bit words each, the columns of each word. `word` counts from the lowest.
#[inline(always)]
pub(crate) fn words_of<T: Copy, const WORDS: usize>(
    tile: &[T; TILE],
    first: usize,
    word: impl Fn(T, usize) -> u16,
) -> Columns<[u16x8; WORDS]> {
    let (mut columns, at_once) = ([[u16x8::ZERO; WORDS]; BLOCK], BLOCK / WORDS);
    for part in 0..WORDS {
        let mut rows = [u16x8::ZERO; BLOCK];
        for (row, vector) in rows.iter_mut().enumerate() {
            let cells = row_of(tile, first, row);
            *vector =
                u16x8::from_array(std::array::from_fn(|lane| word(cells[part * at_once + lane / WORDS], lane % WORDS)));
        }
        columns.as_flattened_mut()[part * BLOCK..][..BLOCK].copy_from_slice(&u16x8::transpose(rows));
    }
    columns
}
