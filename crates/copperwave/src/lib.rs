//! An autorouter for KiCad boards.

mod choice;
mod draw;
mod error;
mod gaps;

pub use copperwave_board::{Nm, Point, Rect};
pub use draw::{Drawing, draw};
pub use error::Error;
pub use gaps::Gap;
