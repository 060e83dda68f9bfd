//! One module for each thing that a review looks at. Each gives its figures and its findings.

mod barrier;
pub mod crystals;
pub mod exposed_pads;
pub mod isolation;
pub mod keep_outs;
pub mod loops;
pub mod poles;
mod senses;
pub mod slots;
pub mod stated;
pub mod supplies;
