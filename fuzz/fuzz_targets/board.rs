//! Any bytes are either refused, or make a board that can be checked, written and read again.

#![no_main]

use std::path::Path;

use copperwave_board::Routing;
use copperwave_import::{Sources, parse};
use copperwave_layout::{Layout, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = |board: Vec<u8>| parse(Path::new("fuzz.kicad_pcb"), Sources { board, ..Sources::default() });
    let Ok(mut document) = read(bytes.to_vec()) else { return };
    let board = document.board.clone();
    check(&Layout::new(&board), &board.fills);

    document.lift(|index, _| index % 2 == 0, |_, _| false);
    let tracks = board.tracks.iter().copied().step_by(2).collect();
    let written = copperwave_export::splice(&document, &Routing { tracks, ..Routing::default() });
    let again = read(written).expect("what was written can be read");
    assert_eq!(again.board.tracks.len(), board.tracks.len());
});
