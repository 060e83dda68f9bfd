//! A layout as cells: where a track or a via may stand, who claims the place, and what it costs.
//!
//! The grid only proposes. Whatever is routed on it is checked against the exact layout.

mod block;
mod cell;
mod contacts;
mod costs;
mod grid;
mod guides;
mod lattice;
mod patch;
mod plane;
mod profile;
mod raster;
mod sharing;
mod size;
mod slab;
mod stamp;

pub use block::{BLOCK, Columns, block_of, first_in_block};
pub use cell::{Cell, CellColumn, Claimant, PadContact};
pub use contacts::Contact;
pub use costs::{CostMap, Toll, TollPrices};
pub use grid::{Cells, Grid, MapId};
pub use lattice::Lattice;
pub use patch::Patch;
pub use profile::{Profile, ViaType};
pub use size::{DIRECTIONS, Node, Size, TILE, Window, beside_in_tile, is_amid_tile};
