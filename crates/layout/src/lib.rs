//! All the copper of a board, exact and indexed: what blocks this, and what is connected.
//!
//! The grid only proposes; this crate decides. It knows nothing of cells or searches.

mod bins;
mod boxes;
mod check;
mod connectivity;
mod corners;
mod creepage;
mod excuse;
mod fill_index;
mod layout;
mod obstruction;
mod paths;
mod peel;
mod rings;
mod separation;

pub use bins::{Bins, Moment};
pub use boxes::Boxes;
pub use check::{Fault, Finding, Origin, Subject, check, open_connections};
pub use connectivity::{Connectivity, Group};
pub use corners::BadCorner;
pub use creepage::Creep;
pub use fill_index::FillIndex;
pub use layout::{CopperId, Layout, Owner, Part, Role};
pub use obstruction::{Obstruction, Spacing};
pub use peel::{LooseEnd, Peeler};
pub use separation::{DomainId, Opposed, Separations};
