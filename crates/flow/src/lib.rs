//! Routes a board from start to finish: the list of stages, and a module for each special job.
//!
//! It does no I/O and knows no file format. The same board and settings give the same routing on any number of threads.

mod buses;
mod bystanders;
mod compromises;
mod conform;
mod diagnose;
mod etch;
mod fan_out;
mod forks;
mod impedance;
mod isolation;
mod job;
mod layer_wishes;
mod new_pour;
mod pads;
mod pairs;
mod planes;
mod pours;
mod power;
mod rejoin;
mod reserves;
mod retry;
mod run;
mod stages;
mod trace;
mod vias;

pub use copperwave_core::clock::Progress;
pub use copperwave_core::instant::Instant;
pub use copperwave_core::state::Onlooker;
pub use copperwave_core::wave::WaveKind;
pub use impedance::{LineFigures, measure_lines};
pub use job::{Outcome, RouteError, Settings};
pub use layer_wishes::{Direction, LayerWish};
pub use new_pour::{NewPour, has_pour, rule_against};
pub use pairs::{Miss, PairFigures, measure_pairs, missed_rules, spread_of};
pub use reserves::edge_margin;
pub use run::route;
pub use trace::{Spread, Trace, trace};
