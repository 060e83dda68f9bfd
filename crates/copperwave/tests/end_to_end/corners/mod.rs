//! Boards on which KiCad reads, connects or fills in a way that one would not guess.

mod fills;
mod items;
mod necks;
mod texts;

use copperwave_board::{Board, LayerId, Point, Shape};

use crate::support::{Folder, PIN, part, tracks_of};

const FRONT: LayerId = LayerId(0);
const INNER: LayerId = LayerId(1);
const BACK: LayerId = LayerId(3);

const ON_FRONT: &str = r#"smd rect (at 0 0) (size 1 1) (layers "F.Cu" "F.Mask")"#;
const ON_BACK: &str = r#"smd rect (at 0 0) (size 1 1) (layers "B.Cu" "B.Mask")"#;
const UNUSED_RINGS_GO: &str = "(remove_unused_layers yes) (keep_end_layers yes)";
const WHOLE_BOARD: &str = "(xy 0 0) (xy 20 0) (xy 20 15) (xy 0 15)";

/// With a board of four layers, 20 by 15 mm.
fn folder_with(items: &[String]) -> Folder {
    let folder = Folder::new();
    let layers = r#"(layers (0 "F.Cu" signal) (4 "In1.Cu" signal) (6 "In2.Cu" signal) (2 "B.Cu" signal))"#;
    let frame = r#"(gr_rect (start 0 0) (end 20 15) (layer "Edge.Cuts"))"#;
    folder.write("board.kicad_pcb", format!("(kicad_pcb (version 20260206)\n{layers}\n{frame}\n{})\n", items.concat()));
    folder
}

/// The board must come out finished, and pass the check as it is written.
#[track_caller]
fn routed_in(folder: &Folder, options: &str) -> Board {
    folder.run(format!("route board.kicad_pcb -o out.kicad_pcb {options}").trim_end()).exits(0);
    folder.run("check out.kicad_pcb").exits(0);
    folder.board("out.kicad_pcb")
}

#[track_caller]
fn routed(items: &[String]) -> Board {
    routed_in(&folder_with(items), "")
}

/// Two pads of `S`, on either side of the middle of the board.
fn ends(pad: &str) -> String {
    part(1, (3.0, 7.5), pad, "S") + &part(2, (17.0, 7.5), pad, "S")
}

fn zone(net: &str, layer: &str, settings: &str, corners: &str) -> String {
    format!(r#"(zone (net "{net}") (layer "{layer}") (min_thickness 0.25) {settings} (polygon (pts {corners})))"#)
}

/// From a place to the nearest track of `S` on a layer, in millimetres.
fn gap(board: &Board, layer: LayerId, (x, y): (f64, f64)) -> f64 {
    let tracks = tracks_of(board, "S").into_iter().filter(|track| track.layer == layer);
    tracks
        .flat_map(|track| track.shapes())
        .map(|shape| shape.distance_to(Point::from_mm(x, y)) / 1e6)
        .fold(1e9, f64::min)
}

fn fill_gap(board: &Board, layer: LayerId, (x, y): (f64, f64)) -> f64 {
    let spot = Shape::disc(Point::from_mm(x, y), Default::default());
    board.fills.iter().filter(|fill| fill.layer == layer).map(|fill| fill.region.gap(&spot) / 1e6).fold(1e9, f64::min)
}

fn pin_with_unused_rings(number: usize, place: (f64, f64), net: &str) -> String {
    let pad = format!(r#"thru_hole circle (at 0 0) (size 1.8 1.8) (drill 0.8) (layers "*.Cu") {UNUSED_RINGS_GO}"#);
    part(number, place, &pad, net)
}
