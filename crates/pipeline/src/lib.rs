//! A board's bytes and some options in; its routed bytes and a report out.
//!
//! Nothing here uses the file system, the terminal or a socket. A path only names a board in reports and errors.
//!
//! ```
//! use copperwave_pipeline::{Options, Sources, Watch};
//!
//! let board = b"(kicad_pcb (version 20260206) (layers (0 \"F.Cu\" signal) (2 \"B.Cu\" signal)))".to_vec();
//! let sources = Sources { board: board.clone(), project: None, rules: None };
//! let routed = copperwave_pipeline::route("empty.kicad_pcb".as_ref(), sources, &Options::default(), Watch::default())?;
//! assert_eq!(routed.files.board, board);
//! # Ok::<(), copperwave_pipeline::Error>(())
//! ```

mod account;
mod choice;
mod circuit_options;
mod draw;
mod error;
mod init;
mod inspect;
mod intent;
mod layer_options;
mod names;
mod open;
mod options;
mod options_file;
mod pairs;
mod prepare;
mod quantity;
mod raised;
mod repair;
mod review;
mod route;
mod setback;
mod vet;

pub use circuit_options::{NetCurrent, NetSettings};
pub use copperwave_circuit::{Amps, KeepOutKind, Role, Volts};
pub use copperwave_flow::{Instant, Onlooker, Progress, Spread, Trace};
pub use copperwave_import::Sources;
pub use draw::{Drawing, draw};
pub use error::Error;
pub use init::init;
pub use inspect::check;
pub use layer_options::{Direction, LayerSettings, Price};
pub use open::{Opened, open};
pub use options::{NetPair, NetWidth, Options, PartialVia, Seconds, Wave};
pub use quantity::{Current, Delay, Gap, Impedance, Voltage};
pub use review::{Reviewed, draw_drop, review};
pub use route::{Routed, Watch, route, route_in_view};
