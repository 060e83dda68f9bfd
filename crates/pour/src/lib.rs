//! Fills zones round a layout by KiCad's rules, and finds and feeds starved thermals.
//!
//! A fill follows KiCad's own to within micrometres and errs towards less copper, so that what it joins is still
//! joined after a refill in KiCad.

mod bridge;
mod cut;
mod feed;
mod filler;
mod hatch;
mod islands;
mod job;
mod knockout;
mod neck_check;
mod necks;
mod offset;
mod outline;
mod place;
mod polygon;
mod refill;
mod relief;
mod sheet;
mod starved;

pub use cut::cut_out;
pub use feed::feed_thermals;
pub use filler::Filler;
pub use neck_check::{Neck, check_with_necks, grazes, necks, necks_after_refill, warns_of_necks};
pub use polygon::convex_hull;
pub use refill::{Refill, foresee_refill, with_unforeseen_necks};
pub use starved::{Starved, starved_thermals};
