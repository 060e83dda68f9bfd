//! `copperwave review`, and the review at the end of `route`.

use copperwave::{BoardReport, Kind};
use copperwave_report::Artwork;

use crate::support::{Folder, PIN, bare_board, net, part};

/// `VBAT` runs for 20 mm between the rims of two pins, in a track of 0.25 mm.
fn thin_rail() -> Folder {
    let track = r#"(segment (start 4 5) (end 25.6 5) (width 0.25) (layer "F.Cu") (net "VBAT") (locked yes))"#;
    let pins = part(1, (4.0, 5.0), PIN, "VBAT") + &part(2, (25.6, 5.0), PIN, "VBAT");
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((30.0, 10.0), &(pins + track)));
    folder
}

#[test]
fn a_stated_current_that_the_copper_cannot_carry_is_exit_1() {
    let folder = thin_rail();
    folder.run("review board.kicad_pcb").exits(0).says("0 findings");
    folder.run("review board.kicad_pcb --current VBAT=800mA").exits(0).says("0 findings");
    let finding = "need not met: VBAT: 3 A goes through a track of 0.25 mm on F.Cu at (14.800, 5.000)";
    folder.run("review board.kicad_pcb --current VBAT=3A").exits(1).says(finding).says("remedy: widen it to 1.4 mm");
    folder.write("copperwave.toml", "[net.VBAT]\ncurrent = \"3A\"\n");
    folder.run("review board.kicad_pcb").exits(1).says(finding);
    folder.run("route board.kicad_pcb").exits(1).says(finding);
    folder.run("route board.kicad_pcb --skip-nets VBAT").exits(0).says("review: VBAT: 3 A");
}

#[test]
fn the_flag_for_a_current_beats_a_file_that_denies_one() {
    let folder = thin_rail();
    for denial in ["net.VBAT.current = '0A'", "net.'*'.role = 'signal'"] {
        folder.write("copperwave.toml", denial);
        folder.run("review board.kicad_pcb --current VBAT=3A").exits(1).says("need not met: VBAT: 3 A");
    }
}

#[test]
fn a_stated_current_is_checked_on_any_net() {
    let folder = Folder::with_routed("timer");
    for net in folder.board("board.kicad_pcb").nets.iter().map(|net| &net.name) {
        folder
            .run(&format!("review board.kicad_pcb --current {net}=20A"))
            .exits(1)
            .says(&format!("need not met: {net}: "));
    }
}

#[test]
fn the_name_of_a_negative_rail_is_not_taken_for_a_flag() {
    let folder = thin_rail();
    folder.replace("board.kicad_pcb", "VBAT", "-12V");
    folder.run("review board.kicad_pcb --current -12V=3A").exits(1).says("need not met: -12V: 3 A");
    folder.run("route board.kicad_pcb --nets -12V --width -12V=1mm --current -12V=1mA --pour -12V").exits(0);
}

#[test]
fn the_json_has_every_figure() {
    let board = &thin_rail().run("review board.kicad_pcb --current VBAT=2A --json").exits(1).boards()[0];
    let supply = &board["nets"][0]["supply"];
    assert_eq!((&supply["resistance_mohm"], &supply["drop_mv"]), (&39.3.into(), &78.6.into()));
    assert_eq!((&supply["bottleneck"]["width_mm"], &supply["bottleneck"]["capacity_a"]), (&0.25.into(), &0.875.into()));
    assert_eq!(
        (&board["remarks"][0]["kind"], &board["remarks"][0]["topic"]),
        (&"need_not_met".into(), &"bottleneck".into())
    );
}

#[test]
fn route_ends_with_what_review_says_on_any_number_of_threads() {
    let folder = Folder::with("power/buck");
    let routed = &folder.run("route board.kicad_pcb --threads 1 --json").exits(0).boards()[0];
    let reviewed = &folder.run("review board.routed.kicad_pcb --json").exits(0).boards()[0];
    assert_eq!((&routed["nets"], &routed["measures"]), (&reviewed["nets"], &reviewed["measures"]));
    let topics: Vec<_> = routed["measures"].as_array().unwrap().iter().map(|measure| &measure["topic"]).collect();
    assert!(["hot_loop", "decoupling", "sense"].iter().all(|topic| topics.iter().any(|found| found == topic)));
}

#[test]
fn copper_near_mains_is_exit_1_without_being_told() {
    let folder = Folder::with("power/mains-relay");
    let board = folder.board("board.kicad_pcb");
    let live = board.pads.iter().find(|pad| pad.net == Some(net(&board, "/AC_L"))).unwrap();
    let [x, y] = [live.position.x, live.position.y].map(|nm| nm as f64 / 1e6);
    folder.add_items(&format!(r#"(via (at {x} {}) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net 13))"#, y + 2.2));
    assert_eq!(folder.board("board.kicad_pcb").vias[0].net, Some(net(&board, "GND")));
    folder
        .run("review board.kicad_pcb")
        .exits(1)
        .says("need not met: ")
        .says("from a via of GND")
        .says("where mains needs");
}

#[test]
fn an_unrouted_board_is_not_praised() {
    Folder::with("timer").run("review board.kicad_pcb").exits(1).says("are not fully joined");
}

#[test]
fn a_drop_is_drawn_for_a_net_with_a_current() {
    let folder = thin_rail();
    folder.run("draw board.kicad_pcb -o drop.svg --drop VBAT --current VBAT=1A").exits(0);
    let svg = folder.read("drop.svg");
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let on_copper = picture.descendants().filter(|node| node.attribute("data-layer") == Some("0"));
    let colours: Vec<_> = on_copper.filter_map(|node| node.attribute("fill")).collect();
    assert!(colours.contains(&"#2b3a9e") && colours.contains(&"#f2f76a"), "{colours:?}");
    folder.run("draw board.kicad_pcb -o drop.png --drop VBAT --current VBAT=0A").refuses("no current is known");
    folder.run("draw board.kicad_pcb -o drop.png --current VBAT=1A").refuses("--drop <NET>");
    folder.run("draw board.kicad_pcb -o drop.png --drop VBATT").refuses("did you mean 'VBAT'?");
}

#[test]
fn a_report_that_was_stored_before_there_was_a_review_still_opens() {
    let report = r#"{"board": "b", "verdict": "finished", "error": null, "cut_short": false, "skipped": false,
        "seconds": 0.1, "connections": 2, "length_mm": 3.0, "vias": 0, "lifted": 0, "output": null, "backups": [],
        "pairs": [], "remarks": [{"kind": "thin_supply", "net": "GND", "at": null, "text": "GND", "remedy": null}]}"#;
    assert_eq!(serde_json::from_str::<BoardReport>(report).unwrap().remarks[0].kind, Kind::ThinSupply);
    serde_json::from_str::<Artwork>(r#"{"thumbnail": "", "svg": "", "layers": [], "nets": []}"#).unwrap();
}
