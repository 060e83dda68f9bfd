//! The text of small boards, and ways to read it.

use std::path::Path;

use copperwave_board::{Board, NetId, Nm, Point};
use copperwave_import::{Document, ImportError, Sources, parse};

pub const FRAME: &str = r#"(gr_rect (start 0 0) (end 40 30) (layer "Edge.Cuts"))"#;

/// Four layers in the format of KiCad 10, without an outline. `items` begins on line 3.
pub fn bare(items: &str) -> String {
    let layers =
        r#"(0 "F.Cu" signal) (4 "In1.Cu" power) (6 "In2.Cu" signal) (2 "B.Cu" signal "Back") (1 "F.Mask" user)"#;
    format!("(kicad_pcb (version 20260206)\n(layers {layers})\n{items}\n)\n")
}

pub fn framed(items: &str) -> String {
    bare(&format!("{items}\n{FRAME}"))
}

pub fn part(reference: &str, at: &str, items: &str) -> String {
    format!(r#"(footprint "lib:Part" (layer "F.Cu") (at {at}) (property "Reference" "{reference}") {items})"#)
}

/// A part with one pad, a millimetre square, on the front.
pub fn pad(reference: &str, at: &str, net: &str) -> String {
    part(reference, at, &format!(r#"(pad "1" smd rect (at 0 0) (size 1 1) (layers "F.Cu" "F.Mask") (net "{net}"))"#))
}

pub fn track(from: &str, to: &str, net: &str) -> String {
    format!(r#"(segment (start {from}) (end {to}) (width 0.2) (layer "F.Cu") (net "{net}"))"#)
}

pub fn via(at: &str, net: &str) -> String {
    format!(r#"(via (at {at}) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net "{net}"))"#)
}

/// From (10, 10) to (20, 20) on every layer.
pub fn area(name: &str, keepout: &str) -> String {
    let outline = "(polygon (pts (xy 10 10) (xy 20 10) (xy 20 20) (xy 10 20)))";
    format!(r#"(zone (layers "*.Cu") (name "{name}") (keepout {keepout}) {outline})"#)
}

/// An empty `project` or `rules` stands for no such file.
pub fn try_read(board: impl Into<Vec<u8>>, project: &str, rules: &str) -> Result<Document, ImportError> {
    let file = |text: &str| (!text.is_empty()).then(|| text.as_bytes().to_vec());
    parse(Path::new("b.kicad_pcb"), Sources { board: board.into(), project: file(project), rules: file(rules) })
}

pub fn read(board: &str) -> Board {
    try_read(board, "{}", "").unwrap().board
}

pub fn refusal(board: impl Into<Vec<u8>>, project: &str, rules: &str) -> String {
    try_read(board, project, rules).map(drop).unwrap_err().to_string()
}

pub fn net(board: &Board, name: &str) -> NetId {
    board.net_ids().find(|&id| board.net(id).name == name).unwrap()
}

pub fn mm(length: f64) -> Nm {
    Nm::from_mm(length)
}

pub fn at(x: f64, y: f64) -> Point {
    Point::from_mm(x, y)
}
