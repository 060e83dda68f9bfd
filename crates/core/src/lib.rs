//! The router's engine: the wave, and above it nets in turn, negotiation and optimising.
//!
//! It knows nothing of what a net is for. Special jobs reach it through the data of a [`net::Plan`] and three hooks:
//! [`state::Painter`], [`process::Process`] and [`negotiate::Participant`]. It does no I/O, and the same input gives the
//! same routing on any number of threads.
//!
//! A module imports only those of the groups above its own.

mod haste;
pub mod instant;
pub mod random;

pub mod clock;
pub mod params;

pub mod net;
pub mod wave;

pub mod cost;
pub mod survey;

pub mod process;

pub mod state;

pub mod complete;
pub mod conflicts;
pub mod connect;

pub mod legalise;
pub mod optimise;
pub mod shove;

pub mod negotiate;

pub mod strategy;

#[cfg(test)]
mod workbench;
