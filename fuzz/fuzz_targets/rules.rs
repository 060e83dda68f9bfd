//! Any bytes are either refused as custom rules, or can be applied to a board.

#![no_main]

use std::path::Path;

use copperwave_board::LayerId;
use copperwave_import::{Sources, parse};
use copperwave_layout::{Layout, check};

const BOARD: &[u8] = include_bytes!("../seeds/board/modern.kicad_pcb");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sources = Sources { board: BOARD.to_vec(), project: None, rules: Some(bytes.to_vec()) };
    let Ok(document) = parse(Path::new("fuzz.kicad_pcb"), sources) else { return };
    let board = &document.board;
    check(&Layout::new(board), &board.fills);
    for net in board.net_ids() {
        let (widths, via) = (board.track_widths(net, LayerId(0)), board.via_size(net));
        assert!(widths.min <= widths.preferred && via.drill <= via.diameter);
    }
});
