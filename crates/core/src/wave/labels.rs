//! A number for each cell, zero at first. Only tiles that are written to take memory, and each search uses the same
//! memory again, so it stays in the processor's cache however large the board is.

use copperwave_grid::{Node, Size, TILE};

#[derive(Debug)]
pub struct Labels {
    size: Size,
    /// By tile of the grid: its place in `tiles`. The first there stays blank, and serves for all that have none.
    slots: Vec<u32>,
    tiles: Vec<[u32; TILE]>,
    /// The first cell of each further tile there.
    corners: Vec<Node>,
}

impl Default for Labels {
    fn default() -> Self {
        let size = Size { columns: 0, rows: 0, layers: 0 };
        Self { size, slots: Vec::new(), tiles: vec![[0; TILE]], corners: Vec::new() }
    }
}

impl Labels {
    pub fn reset(&mut self, size: Size) {
        self.corners.drain(..).for_each(|corner| self.slots[self.size.index(corner) / TILE] = 0);
        self.size = size;
        self.slots.resize(size.cells() / TILE, 0);
        self.tiles.truncate(1);
    }

    /// As [`Size::node`], without its divisions. Invariant: the cell has been written to.
    #[inline(always)]
    pub fn node(&self, index: usize) -> Node {
        self.corners[self.slots[index / TILE] as usize - 1].in_tile(index)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        self.tiles[self.slots[index / TILE] as usize][index % TILE]
    }

    #[inline(always)]
    pub fn at(&mut self, index: usize) -> &mut u32 {
        &mut self.tile(index)[index % TILE]
    }

    /// The one that holds a cell.
    #[inline(always)]
    pub fn tile(&mut self, index: usize) -> &mut [u32; TILE] {
        let slot = match self.slots[index / TILE] {
            0 => self.add_tile(index / TILE),
            slot => slot,
        };
        &mut self.tiles[slot as usize]
    }

    #[cold]
    #[inline(never)]
    fn add_tile(&mut self, tile: usize) -> u32 {
        self.slots[tile] = self.tiles.len() as u32;
        self.tiles.extend_from_within(..1);
        self.corners.push(self.size.node(tile * TILE));
        self.slots[tile]
    }
}
