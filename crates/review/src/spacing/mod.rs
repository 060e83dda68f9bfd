//! The least gap between two sets of copper, straight or over the board's surface.

mod borders;
mod side;
mod surface;
mod tree;

pub use borders::{Border, Origin, borders};
pub use side::Side;
pub use surface::Surface;
pub use tree::{Gap, Tree};
