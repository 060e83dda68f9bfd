//! What people and programs are told about a board: summaries, reports and pictures.
//!
//! Everything is returned as text or bytes; nothing here prints or touches a file.

mod picture;

pub use picture::{Picture, PictureError, View};
