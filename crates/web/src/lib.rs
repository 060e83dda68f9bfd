//! Answers the requests of the page in `web/`, through the same pipeline as the command line.
//!
//! A request and its reply are each a few named parts of bytes. Nothing is kept from one request to the next, so the
//! page gives each a fresh instance, and a crash loses only that request.
//!
//! | Part | Way | Holds |
//! |---|---|---|
//! | `request` | in | JSON: which task, and its arguments |
//! | `board`, `project`, `rules` | in | The files |
//! | `frame`, `progress` | out, while routing | The new copper as SVG; the stage as JSON |
//! | `answer` or `refusal` | out | JSON; or a message for the user |
//! | others | out | What is too large for JSON, as each task says |

#[cfg(target_arch = "wasm32")]
mod abi;
mod circuit;
mod error;
mod frames;
mod host;
mod settings;
mod tasks;
mod wave;

pub use host::Host;
pub use tasks::serve;
