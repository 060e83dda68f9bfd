//! Tiles of one plane of a map, while they are being drawn on.

use std::sync::OnceLock;

use copperwave_board::LayerId;

use crate::{Cell, Node, Patch, TILE};

/// Empty until a search reads it.
pub(crate) type Tile = OnceLock<Box<[Cell; TILE]>>;

pub(crate) struct Plane<'a> {
    pub patch: Patch<'a>,
    pub layer: LayerId,
    /// Consecutive ones, from the one with the number `first` within the plane. What falls outside them is lost.
    pub tiles: &'a mut [Tile],
    pub first: usize,
}

impl Plane<'_> {
    #[inline]
    pub fn tile(&mut self, number: usize) -> Option<&mut [Cell; TILE]> {
        Some(self.tiles.get_mut(number.wrapping_sub(self.first))?.get_mut()?)
    }

    #[inline]
    pub fn change(&mut self, node: Node, change: impl Fn(Cell) -> Cell) {
        let site = self.patch.lattice.size().site(node);
        if let Some(tile) = self.tile(site / TILE) {
            tile[site % TILE] = change(tile[site % TILE]);
        }
    }
}
