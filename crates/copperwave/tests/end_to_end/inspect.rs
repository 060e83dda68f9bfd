//! `check` and `draw`.

use std::fs;

use crate::support::Folder;

#[test]
fn check_lists_open_connections_and_takes_the_worst_of_several_boards() {
    let folder = Folder::with_routed("timer");
    folder.copy("timer", "bare");
    folder.run("check board.kicad_pcb").exits(0).says("board.kicad_pcb: complete and clean");
    folder.run("check bare.kicad_pro board.kicad_pcb").exits(1).says("25 open connections").says("open: /BASE from");
    let boards = folder.run("check missing.kicad_pcb board.kicad_pcb --json").exits(2).boards();
    assert_eq!([&boards[0]["verdict"], &boards[1]["verdict"]], ["failed", "finished"]);
}

#[test]
fn check_judges_by_the_project() {
    let folder = Folder::with_routed("timer");
    folder.replace("board.kicad_pro", "\"rules\": {}", "\"rules\": {\"min_track_width\": 0.5}");
    folder.run("check board.kicad_pcb").exits(1).says("0 open connections").says("has a width of 0.4 mm");
}

/// The layers that the picture holds copper of, and how many lines of open connections it has.
fn contents(svg: &str) -> (Vec<String>, usize) {
    let xml = roxmltree::Document::parse(svg).unwrap();
    let mut layers: Vec<_> =
        xml.descendants().filter_map(|node| node.attribute("data-layer")).map(String::from).collect();
    layers.dedup();
    let open = xml.descendants().filter(|node| node.has_attribute("vector-effect") && node.has_attribute("data-net"));
    (layers, open.map(|path| path.attribute("d").unwrap().matches('l').count()).sum())
}

#[test]
fn a_picture_shows_the_chosen_layers_and_what_is_open() {
    let folder = Folder::with_routed("timer");
    folder.copy("timer", "bare");
    let drawn = |arguments: &str| {
        folder.run(&format!("draw {arguments} -o picture.svg")).exits(0);
        contents(&folder.read("picture.svg"))
    };
    assert_eq!(drawn("bare.kicad_pcb"), (vec![], 25));
    assert_eq!(drawn("board.kicad_pcb"), (vec!["1".into(), "0".into()], 0));
    assert_eq!(drawn("board.kicad_pcb --layers B.Cu"), (vec!["1".into()], 0));
}

#[test]
fn a_png_has_the_width_and_the_window_that_were_asked_for() {
    let folder = Folder::with("timer");
    folder.run("draw board.kicad_pcb -o picture.PNG --width 300 --window 100,60,130,80").exits(0);
    let png = fs::read(folder.path("picture.PNG")).unwrap();
    assert_eq!(png[1..4], *b"PNG");
    assert_eq!(png[16..24], [300_u32, 200].map(u32::to_be_bytes).concat());
    folder.run("draw board.kicad_pcb -o picture.png --width 50000").refuses("over the limit");
    folder.run("draw board.kicad_pcb -o picture.png --window 1,2,3").refuses("four numbers");
    folder.run("draw board.kicad_pcb -o board.kicad_pcb").refuses("NAME.svg or NAME.png");
}
