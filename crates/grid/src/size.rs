//! How cells are numbered: tile by tile, so that neighbours lie near each other in memory and an area that nothing
//! reads takes none.

use std::ops::Range;

use copperwave_board::LayerId;

/// Steps to the eight neighbours, clockwise from right. Odd ones are diagonal.
pub static DIRECTIONS: [(i32, i32); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

/// The cells along a side of a tile.
pub(crate) const SIDE: usize = 32;

/// The cells of a tile. They have consecutive indices, row by row.
pub const TILE: usize = SIDE * SIDE;

/// Whether all neighbours of a cell are in its own tile.
#[inline(always)]
pub fn is_amid_tile(index: usize) -> bool {
    ((index + 1) % SIDE > 1) & ((index / SIDE + 1) % SIDE > 1)
}

/// The index of a neighbour of such a cell.
#[inline(always)]
pub fn beside_in_tile(index: usize, direction: usize) -> usize {
    const DOWN: isize = SIDE as isize;
    static OFFSETS: [isize; 8] = [1, DOWN + 1, DOWN, DOWN - 1, -1, -DOWN - 1, -DOWN, 1 - DOWN];
    index.wrapping_add_signed(OFFSETS[direction])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub layer: LayerId,
    pub row: u16,
    pub column: u16,
}

impl Node {
    /// The cell with this index, in the tile whose first cell this is.
    #[inline(always)]
    pub fn in_tile(self, index: usize) -> Self {
        Self { row: self.row + (index % TILE / SIDE) as u16, column: self.column + (index % SIDE) as u16, ..self }
    }

    #[inline]
    pub fn stepped(self, direction: usize) -> Self {
        let (dx, dy) = DIRECTIONS[direction];
        Self { column: self.column.wrapping_add(dx as u16), row: self.row.wrapping_add(dy as u16), ..self }
    }
}

/// The extent of the arrays, which hold one plane of whole tiles after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: usize,
    pub rows: usize,
    pub layers: usize,
}

impl Size {
    /// The cells in one row of tiles.
    #[inline]
    fn band(self) -> usize {
        self.columns.div_ceil(SIDE) * TILE
    }

    /// The cells on one layer, with those that fill up the last tiles.
    #[inline]
    pub fn sites(self) -> usize {
        self.band() * self.rows.div_ceil(SIDE)
    }

    pub fn cells(self) -> usize {
        self.sites() * self.layers
    }

    /// The node's index within its plane.
    #[inline]
    pub fn site(self, node: Node) -> usize {
        let (row, column) = (usize::from(node.row), usize::from(node.column));
        row / SIDE * self.band() + row % SIDE * SIDE + column / SIDE * TILE + column % SIDE
    }

    #[inline]
    pub fn index(self, node: Node) -> usize {
        node.layer.index() * self.sites() + self.site(node)
    }

    pub fn node(self, index: usize) -> Node {
        let (layer, site) = (LayerId::from_index(index / self.sites()), index % self.sites());
        let (row, column) =
            (site / self.band() * SIDE + site % TILE / SIDE, site % self.band() / TILE * SIDE + site % SIDE);
        Node { layer, row: row as u16, column: column as u16 }
    }

    /// The index of a cell's neighbour. Invariant: the cell is in the [interior](Self::interior).
    #[inline(always)]
    pub fn beside(self, index: usize, direction: usize) -> usize {
        let (dx, dy) = DIRECTIONS[direction];
        let (dx, dy) = (dx as isize, dy as isize);
        let leaves = |along: usize, step: isize| isize::from((along % SIDE).wrapping_add_signed(step) >= SIDE);
        let across = 1 + leaves(index, dx) * (TILE - SIDE) as isize;
        let down = SIDE as isize + leaves(index / SIDE, dy) * (self.band() - TILE) as isize;
        index.wrapping_add_signed(dx * across + dy * down)
    }

    /// The indices of some cells of a row, a tile at a time.
    #[inline]
    pub fn runs(self, layer: LayerId, row: u16, columns: Range<u16>) -> impl Iterator<Item = Range<usize>> {
        let mut column = columns.start;
        std::iter::from_fn(move || {
            let count = (SIDE - usize::from(column) % SIDE).min(usize::from(columns.end.saturating_sub(column)));
            let first = self.index(Node { layer, row, column });
            column += count as u16;
            (count > 0).then_some(first..first + count)
        })
    }

    /// Everything inside the wall of border cells.
    pub fn interior(self) -> Window {
        Window { left: 1, top: 1, right: self.columns as u16 - 2, bottom: self.rows as u16 - 2 }
    }

    /// The tile that holds a cell and the ring of cells round it, as far as they are in the interior.
    pub(crate) fn around_tile(self, index: usize) -> Window {
        let (first, all) = (self.node(index / TILE * TILE), self.interior());
        Window {
            left: first.column.max(2) - 1,
            top: first.row.max(2) - 1,
            right: (first.column + SIDE as u16).min(all.right),
            bottom: (first.row + SIDE as u16).min(all.bottom),
        }
    }
}

/// A block of cells on every layer, borders included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

impl Window {
    #[inline]
    pub fn contains(self, node: Node) -> bool {
        (self.left <= node.column) & (node.column <= self.right) & (self.top <= node.row) & (node.row <= self.bottom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { columns: 70, rows: 67, layers: 2 };

    #[test]
    fn indices_and_nodes_agree_across_the_borders_of_tiles() {
        let inner = (0..SIZE.cells()).filter(|&index| SIZE.interior().contains(SIZE.node(index)));
        assert_eq!(inner.clone().count(), 68 * 65 * 2);
        for index in inner {
            let node = SIZE.node(index);
            assert_eq!(SIZE.index(node), index);
            assert!((0..8).all(|direction| SIZE.beside(index, direction) == SIZE.index(node.stepped(direction))));
            let is_plain = |direction| beside_in_tile(index, direction) == SIZE.beside(index, direction);
            assert_eq!(is_amid_tile(index), (0..8).all(is_plain));
        }
    }

    #[test]
    fn a_row_is_split_where_it_leaves_a_tile() {
        let columns = SIZE.runs(LayerId(1), 40, 30..66).flatten().map(|index| SIZE.node(index));
        assert!(columns.eq((30..66).map(|column| Node { layer: LayerId(1), row: 40, column })));
    }
}
