//! A layout as cells: where a track or a via may stand, who claims the place, and what it costs.
//!
//! The grid only proposes. Whatever is routed on it is checked against the exact layout.

mod cell;
mod contacts;
mod grid;
mod ground;
mod guides;
mod lattice;
mod raster;

pub use cell::{Cell, Claimant, PadContact};
pub use contacts::Contact;
pub use grid::{Cells, Claim, Grid, MapId, Profile};
pub use ground::{Ground, Soil};
pub use lattice::{DIRECTIONS, Lattice, Node, Size, Window};
