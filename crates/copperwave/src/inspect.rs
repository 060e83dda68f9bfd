//! Looks at a board's files, and changes none.

use copperwave_pipeline::Drawing;
use copperwave_report::{BoardReport, Picture};

use crate::{Error, Input};

/// Judges a board as it is saved, fills included.
///
/// Open connections, errors on tracks, vias and fills, and rules that cannot be checked leave it unfinished. Faults
/// among pads, starved thermals and warnings are listed too, and do not.
pub fn check(board: impl Into<Input>) -> Result<BoardReport, Error> {
    let input = board.into();
    Ok(copperwave_pipeline::check(&input.board, input.read()?)?)
}

/// A picture of a board as it is saved, with a thin line for each open connection.
pub fn draw(board: impl Into<Input>, drawing: &Drawing) -> Result<Picture, Error> {
    let input = board.into();
    Ok(copperwave_pipeline::draw(&input.board, input.read_as_found()?, drawing)?)
}
