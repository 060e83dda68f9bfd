//! A board before it is routed: what is read of it, its picture, and the wave between two of its pads.

use std::io;
use std::path::Path;

use copperwave_board::{Board, LayerSet, PadId};
use copperwave_circuit::Intent;
use copperwave_flow::Trace;
use copperwave_import::{Note, Sources};
use copperwave_report::{Artwork, View};

use crate::choice::layers_named;
use crate::draw::picture;
use crate::error::Error;
use crate::intent::intent;
use crate::options::Options;

#[derive(Debug)]
pub struct Opened {
    pub board: Board,
    pub intent: Intent,
    /// Its rules belong in a project file, and there is none.
    pub lacks_project: bool,
    /// Those that the options let tracks use; `None` for all.
    pub layers: Option<LayerSet>,
}

/// Reads a board and its circuit, with what the options say of it.
pub fn open(path: &Path, sources: Sources, options: &Options) -> Result<Opened, Error> {
    let document = copperwave_import::parse(path, sources)?;
    let (lacks_project, board) = (document.notes.contains(&Note::NoProject), document.board);
    let (intent, layers) = (intent(&board, options)?, layers_named(&board, &options.layers)?);
    Ok(Opened { board, intent, lacks_project, layers })
}

impl Opened {
    pub fn artwork(&self) -> io::Result<Artwork> {
        Artwork::new(&self.board, picture(&self.board, View::default()))
    }

    /// The waves from one pad to another, as if their net had no tracks or vias yet.
    pub fn trace(mut self, pads: [PadId; 2]) -> Result<Option<Trace>, Error> {
        let Some(net) = pads.map(|pad| self.board.pads.get(pad.index())?.net).into_iter().reduce(Option::and).flatten()
        else {
            return Ok(None);
        };
        self.board.tracks.retain(|track| track.net != Some(net));
        self.board.vias.retain(|via| via.net != Some(net));
        Ok(copperwave_flow::trace(&self.board, pads, self.layers)?)
    }
}
