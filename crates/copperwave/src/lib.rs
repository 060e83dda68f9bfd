//! An autorouter for KiCad boards: read, route, check, write.
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use copperwave::{Detail, Options, Verdict};
//!
//! let options = Options { pour: Some("GND".into()), ..Options::default() };
//! let mut routed = copperwave::route("fixtures/timer.kicad_pcb", &options)?;
//! let folder = tempfile::tempdir()?;
//! routed.save(folder.path().join("timer.kicad_pcb"))?;
//! println!("{}", routed.report().summary(Detail::Brief));
//! assert_eq!(routed.report().verdict, Verdict::Finished);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Work runs on the current rayon pool and is logged through `log`. The library prints nothing.

mod account;
mod batch;
mod choice;
mod destination;
mod draw;
mod error;
mod inspect;
mod options;
mod pairs;
mod paths;
mod pipeline;
mod repair;
mod reports;
mod vet;

pub use batch::Batch;
pub use copperwave_board::{Nm, Point, Rect};
pub use copperwave_core::Progress;
pub use copperwave_report::{BoardReport, Detail, Kind, Picture, Remark, Verdict, Weight, tally, write_json};
pub use draw::{Drawing, draw};
pub use error::Error;
pub use inspect::check;
pub use options::{NetPair, NetWidth, Options, Seconds, Wave};
pub use paths::{board_path, routed_path};
pub use pipeline::{Routed, Watch, route, route_file};
pub use reports::Reports;
