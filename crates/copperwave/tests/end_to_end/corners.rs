//! Boards on which KiCad reads, connects or fills in a way that one would not guess.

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

#[test]
fn a_plated_pad_has_a_ring_on_layers_that_it_does_not_list() {
    let pin = part(3, (10.0, 7.5), r#"thru_hole circle (at 0 0) (size 3 3) (drill 0.8) (layers "F.Cu")"#, "X");
    let board = routed(&[ends(ON_BACK), pin, zone("S", "In1.Cu", "", WHOLE_BOARD)]);
    assert!(gap(&board, BACK, (10.0, 7.5)) > 1.699);
    assert!((1.699..3.0).contains(&fill_gap(&board, INNER, (10.0, 7.5))));
}

#[test]
fn a_pad_is_entered_only_where_it_really_connects() {
    for pad in [
        r#"connect rect (at 0 0) (size 2 2) (layers "F.Cu" "B.Cu")"#.to_owned(),
        r#"np_thru_hole circle (at 0 0) (size 4 4) (drill 2) (layers "*.Cu")"#.to_owned(),
        format!(r#"{PIN} (backdrill (size 1.1) (layers "B.Cu" "In1.Cu"))"#),
        format!("{PIN} (back_post_machining counterbore (size 1.1) (depth 1.3))"),
        format!("{PIN} (back_post_machining countersink (size 2.6) (angle 90))"),
    ] {
        let board = routed(&[part(1, (4.0, 7.5), &pad, "S"), part(2, (17.0, 7.5), ON_BACK, "S")]);
        assert_eq!(board.vias.len(), 1, "{pad}");
        assert!(gap(&board, FRONT, (4.0, 7.5)) < 2.0, "{pad}");
    }
}

#[test]
fn a_bare_hole_with_a_net_is_under_its_rules_but_needs_no_track() {
    let hole = part(3, (10.0, 7.5), r#"np_thru_hole circle (at 0 0) (size 2 2) (drill 2) (layers "*.Cu")"#, "S");
    let folder = folder_with(&[ends(PIN), hole, zone("X", "In1.Cu", "", WHOLE_BOARD)]);
    let rule = r#"(rule r (condition "A.NetName == 'S'") (constraint hole_clearance (min 1mm)))"#;
    folder.write("board.kicad_dru", format!("(version 1) {rule}"));
    let board = routed_in(&folder, "--layers F.Cu");
    assert!(gap(&board, FRONT, (10.0, 7.5)) > 1.0);
    assert!((2.0..2.02).contains(&fill_gap(&board, INNER, (10.0, 7.5))));
}

#[test]
fn a_backdrill_wider_than_its_pad_is_an_obstacle() {
    let pin = part(3, (10.0, 7.5), &format!(r#"{PIN} (backdrill (size 3) (layers "B.Cu" "In2.Cu"))"#), "X");
    assert!((1.699..3.0).contains(&gap(&routed(&[ends(ON_BACK), pin]), BACK, (10.0, 7.5))));
}

#[test]
fn a_fill_clears_the_backdrill_of_a_via_that_has_no_ring_there() {
    let via = format!(
        r#"(via (at 10 7.5) (size 2) (drill 0.3) (layers "F.Cu" "B.Cu") {UNUSED_RINGS_GO}
           (backdrill (size 1.6) (layers "F.Cu" "In1.Cu")) (net "X"))"#
    );
    let board = routed(&[ends(PIN), via, zone("S", "In1.Cu", "", WHOLE_BOARD)]);
    assert!((1.3..1.32).contains(&fill_gap(&board, INNER, (10.0, 7.5))));
}

#[test]
fn a_zone_in_a_footprint_joins_nothing() {
    let pour = format!(r#"(footprint "f" (layer "F.Cu") (at 0 0) {})"#, zone("S", "F.Cu", "", WHOLE_BOARD));
    assert!(gap(&routed(&[ends(ON_FRONT), pour]), FRONT, (10.0, 7.5)) < 0.0);
}

#[test]
fn a_plane_joins_a_via_only_where_it_has_a_ring() {
    let connections = |form: &str, corners: &str| {
        let via = format!(r#"(via (at 6 7.5) (size 1.2) (drill 0.3) (layers "F.Cu" "B.Cu") {form} (net "S"))"#);
        let board = routed(&[via, part(1, (16.0, 7.5), PIN, "S"), zone("S", "In1.Cu", "", corners)]);
        board.tracks.len() + board.vias.len() - 1
    };
    let beside_the_hole = "(xy 6.35 1) (xy 19 1) (xy 19 14) (xy 6.35 14)";
    assert_eq!((connections("", beside_the_hole), connections(UNUSED_RINGS_GO, WHOLE_BOARD)), (0, 0));
    assert!(connections(UNUSED_RINGS_GO, beside_the_hole) > 0);
    assert!(connections("(start_end_only yes)", WHOLE_BOARD) > 0);
    assert!(connections(&format!("{UNUSED_RINGS_GO} (zone_layer_connections)"), WHOLE_BOARD) > 0);
}

#[test]
fn a_track_beside_the_small_ring_of_a_via_is_not_joined_to_it() {
    let via = r#"(via (at 10 7.5) (size 2) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S")
                 (padstack (mode front_inner_back) (layer "Inner" (size 0.6)) (layer "B.Cu" (size 0.6))))"#;
    let track = |layer| format!(r#"(segment (start 10.8 7.5) (end 15 7.5) (width 0.25) (layer "{layer}") (net "S"))"#);
    folder_with(&[via.into(), track("F.Cu")]).run("check board.kicad_pcb").exits(0);
    folder_with(&[via.into(), track("B.Cu")]).run("check board.kicad_pcb").exits(1);
}

fn pin_with_unused_rings(number: usize, place: (f64, f64), net: &str) -> String {
    let pad = format!(r#"thru_hole circle (at 0 0) (size 1.8 1.8) (drill 0.8) (layers "*.Cu") {UNUSED_RINGS_GO}"#);
    part(number, place, &pad, net)
}

#[test]
fn a_ring_that_would_touch_an_old_track_is_not_brought_back() {
    let passing = r#"(segment (start 11 2) (end 11 13) (width 0.25) (layer "In1.Cu") (net "X"))"#;
    let folder =
        folder_with(&[pin_with_unused_rings(1, (10.0, 7.5), "S"), part(2, (3.0, 7.5), PIN, "S"), passing.into()]);
    assert!(gap(&routed_in(&folder, "--layers In1.Cu --layers B.Cu"), INNER, (10.0, 7.5)) > 0.4);
    folder.add_items(r#"(segment (start 3 7.5) (end 10 7.5) (width 0.25) (layer "In1.Cu") (net "S"))"#);
    folder.run("check board.kicad_pcb").exits(1);
}

#[test]
fn a_track_passes_between_pins_where_their_rings_are_removed() {
    let wall =
        (0..7).map(|row| pin_with_unused_rings(3 + row, (10.0, 1.5 + 2.0 * row as f64), &format!("P{}", row % 2)));
    let folder = folder_with(&[ends(PIN), wall.collect()]);
    folder.run("route board.kicad_pcb -o out.kicad_pcb --nets S").exits(0);
    let board = folder.board("out.kicad_pcb");
    assert!(tracks_of(&board, "S").iter().all(|track| ![FRONT, BACK].contains(&track.layer)));
}

#[test]
fn copper_takes_the_net_of_the_pad_that_it_touches() {
    let plate = r#"(gr_rect (start 2 6.5) (end 4 8.5) (fill yes) (layer "F.Cu"))"#;
    let stale = r#"(segment (start 17 7.5) (end 17 3) (width 0.25) (layer "F.Cu") (net "OLD"))"#;
    let board = routed(&[ends(ON_FRONT), plate.into(), stale.into()]);
    assert_eq!(board.graphics[0].net, board.pads[0].net);
    assert_eq!(tracks_of(&board, "OLD"), []);
}

#[test]
fn a_curved_track_that_kicad_does_not_see_on_its_pad_gets_a_straight_one() {
    let is_enough = |mid: &str| {
        let arc = format!(r#"(arc (start 5 5) (mid {mid}) (end 7.5 5) (width 0.4) (layer "F.Cu") (net "S"))"#);
        routed(&[part(1, (5.0, 5.0), ON_FRONT, "S"), arc]).tracks.len() == 1
    };
    assert_eq!(["6.25 5.5", "6.25 4.5"].map(is_enough), [true, false]);
}

#[test]
fn an_opening_behind_a_pad_keeps_other_nets_out() {
    let finger = part(3, (10.0, 7.5), r#"connect rect (at 0 0) (size 2 2) (layers "F.Cu" "*.Mask")"#, "X");
    let under = r#"(segment (start 3 7.5) (end 17 7.5) (width 0.25) (layer "B.Cu") (net "S"))"#;
    folder_with(&[ends(ON_BACK), finger, under.into()]).run("check board.kicad_pcb").exits(1);
}

#[test]
fn a_track_keeps_off_the_place_that_a_text_takes_where_its_font_is_missing() {
    let cache = r#"(render_cache "MMM" 90 (polygon (pts (xy 9.9 1) (xy 10.1 1) (xy 10.1 2))))"#;
    let effects = r#"(effects (font (face "Narrow") (size 2 2) (thickness 0.2)) (justify right))"#;
    let text = format!(r#"(gr_text "MMM" (at 10 1 90) (layer "F.Cu") {effects} {cache})"#);
    let board = routed(&[ends(ON_FRONT), text.clone(), zone("X", "F.Cu", "", WHOLE_BOARD)]);
    assert!(gap(&board, FRONT, (10.0, 7.5)) > 1.0 && fill_gap(&board, FRONT, (10.0, 7.5)) > 1.0);

    // Not even where there is no other way; but a track of the designer's, who has the font, is no fault.
    let folder =
        folder_with(&[ends(ON_FRONT), text.replace(r#""MMM""#, r#""MMMMMMM""#).replace("(at 10 1 ", "(at 10 -1 ")]);
    folder.run("route board.kicad_pcb --layers F.Cu").exits(1).says("0 of 1");
    folder.add_items(r#"(segment (start 3 7.5) (end 17 7.5) (width 0.25) (layer "F.Cu") (net "S"))"#);
    folder.run("check board.kicad_pcb").exits(0);
}

#[test]
fn the_overbar_of_italic_text_does_not_lean() {
    let left = |style: &str| {
        let effects = format!("(effects (font (size 2 2) (thickness 0.2) {style}) (justify left))");
        let board = folder_with(&[format!(r#"(gr_text "~{{CS}}" (at 10 4) (layer "F.Cu") {effects})"#)])
            .board("board.kicad_pcb");
        board.graphics[0].shapes.iter().map(|shape| shape.bounds().min.x).min()
    };
    assert_eq!(left("italic"), left(""));
}

#[test]
fn the_mask_stays_open_where_a_ring_is_removed() {
    let rest = r#"(at 0 0) (size 3 3) (drill 0.5) (layers "*.Cu" "*.Mask") (remove_unused_layers yes)"#;
    let items = [ends(ON_BACK), part(3, (10.0, 7.5), &format!("thru_hole circle {rest}"), "X")];
    assert!(gap(&routed(&items), BACK, (10.0, 7.5)) > 1.499);
    let folder = folder_with(&items);
    folder.add_items(r#"(segment (start 3 7.5) (end 17 7.5) (width 0.25) (layer "B.Cu") (net "S"))"#);
    folder.replace("board.kicad_pcb", "(at 10.000 7.500)", "(at 10 8.5)");
    folder.run("check board.kicad_pcb").exits(1).says("solder mask opening");
}

#[test]
fn a_thermal_that_only_a_refill_starves_is_fed() {
    let pads = part(3, (18.8, 13.8), ON_FRONT, "S") + &part(4, (18.8, 12.2), ON_FRONT, "X");
    let via = r#"(via (at 18.8 13.8) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S"))"#;
    let planes = zone("S", "F.Cu", "", WHOLE_BOARD) + &zone("S", "B.Cu", "", WHOLE_BOARD);
    let patch = zone(
        "S",
        "F.Cu",
        "(priority 1) (connect_pads no (clearance 0.7))",
        "(xy 12 9) (xy 20 9) (xy 20 15) (xy 12 15)",
    );
    let board = routed(&[ends(PIN), pads, via.into(), planes, patch]);
    assert_eq!(board.tracks.iter().map(|track| track.start).collect::<Vec<_>>(), [Point::from_mm(18.8, 13.8)]);
}

#[test]
fn a_rule_that_the_filler_follows_and_the_check_does_not_is_named() {
    let area = r#"(zone (name "a") (layer "F.Cu") (keepout (copperpour not_allowed)) (polygon (pts (xy 1 1) (xy 3 1) (xy 3 3))))"#;
    let folder =
        folder_with(&[ends(ON_FRONT), area.into(), zone("X", "F.Cu", "(connect_pads (clearance 0.5))", WHOLE_BOARD)]);
    let rule = r#"(rule r (condition "A.intersectsArea('a')") (constraint clearance (min 0.15mm)))"#;
    folder.write("board.kicad_dru", format!("(version 1) {rule}"));
    folder
        .run("route board.kicad_pcb -o out.kicad_pcb --layers F.Cu")
        .exits(1)
        .says("after a refill in KiCad, track [S]");
    assert!(fill_gap(&folder.board("out.kicad_pcb"), FRONT, (10.0, 7.5)) > 0.599);
    folder.replace("board.kicad_pcb", "copperpour not_allowed", "copperpour allowed");
    assert!(fill_gap(&routed_in(&folder, "--layers F.Cu"), FRONT, (10.0, 7.5)) < 0.3);
}

#[test]
fn such_a_rule_may_bring_two_fills_too_near() {
    let area = r#"(zone (name "a") (layer "B.Cu") (keepout (copperpour not_allowed)) (polygon (pts (xy 1 1) (xy 3 1) (xy 3 3))))"#;
    let upper = zone("Y", "B.Cu", "(priority 1) (connect_pads (clearance 0.5))", "(xy 8 9) (xy 12 9) (xy 12 13)");
    let folder = folder_with(&[ends(ON_FRONT), area.into(), upper, zone("X", "B.Cu", "", WHOLE_BOARD)]);
    let rule = r#"(rule r (condition "A.intersectsArea('a')") (constraint clearance (min 0.3mm)))"#;
    folder.write("board.kicad_dru", format!("(version 1) {rule}"));
    folder.run("route board.kicad_pcb --layers F.Cu").exits(1).says("after a refill in KiCad, zone [");
}

#[test]
fn a_fill_in_the_opening_of_a_pad_counts_if_only_the_new_copper_keeps_it() {
    let bare = part(3, (10.0, 3.0), &format!("{ON_BACK} (solder_mask_margin 0.4)"), "X");
    let pour = zone("S", "B.Cu", "(connect_pads (clearance 0.2))", WHOLE_BOARD);
    let via = r#"(via (at 15 3) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S"))"#;
    let folder = folder_with(&[bare, part(1, (3.0, 12.0), PIN, "S"), via.into(), pour]);
    folder.run("route board.kicad_pcb").exits(0);
    let band = "(polygon (pts (xy 0 6) (xy 20 6) (xy 20 9) (xy 0 9)))";
    folder.add_items(&format!(r#"(zone (layer "B.Cu") (keepout (copperpour not_allowed) (tracks allowed)) {band})"#));
    folder.run("route board.kicad_pcb").exits(1).says("solder mask opening");
}

#[test]
fn new_copper_that_dangles_counts_if_the_project_says_so() {
    let folder = folder_with(&[ends(ON_FRONT)]);
    folder.write("board.kicad_dru", "(version 1) (rule r (constraint via_count (min 1)))");
    folder.run("route board.kicad_pcb").exits(0);
    folder
        .write("board.kicad_pro", r#"{"board": {"design_settings": {"rule_severities": {"via_dangling": "error"}}}}"#);
    folder.run("route board.kicad_pcb").exits(1).says("a new via of S leads nowhere");
}

#[test]
fn a_neck_between_a_corner_and_a_straight_side_is_found() {
    let notched = "(xy 2 2) (xy 9 2) (xy 10 11.9) (xy 11 2) (xy 18 2) (xy 18 12) (xy 2 12)";
    let fill = format!(r#"(filled_polygon (layer "F.Cu") (pts {notched}))"#);
    let folder = folder_with(&[zone("S", "F.Cu", &format!("(fill yes) {fill}"), WHOLE_BOARD)]);
    folder.write("board.kicad_dru", "(version 1) (rule r (severity error) (constraint connection_width (min 0.2mm)))");
    folder.run("check board.kicad_pcb").exits(1).says("has a neck");
}

#[test]
fn a_strip_between_two_zones_of_one_net_may_crack_off_as_a_neck() {
    let slanted = r#"(segment (start 8 3) (end 12 7) (width 0.25) (layer "F.Cu") (net "X"))
                     (segment (start 12 7) (end 8 11) (width 0.25) (layer "F.Cu") (net "X"))"#;
    let verdict = |lower_clearance: f64| {
        let lower = zone("S", "F.Cu", &format!("(connect_pads yes (clearance {lower_clearance}))"), WHOLE_BOARD);
        let upper = zone("S", "F.Cu", "(priority 1) (connect_pads yes (clearance 0.3))", WHOLE_BOARD);
        let items = [ends(PIN), slanted.into(), lower.replace("(min_thickness 0.25)", "(min_thickness 0.6)"), upper];
        let folder = folder_with(&items);
        folder.write(
            "board.kicad_dru",
            "(version 1) (rule r (severity error) (constraint connection_width (min 0.15mm)))",
        );
        folder.run("route board.kicad_pcb --nets X").code
    };
    assert_eq!([verdict(0.29), verdict(0.4)], [Some(1), Some(0)]);
}

#[test]
fn a_track_that_pinches_a_pour_takes_another_way() {
    let others = part(3, (10.0, 9.4), ON_FRONT, "X") + &part(4, (10.0, 13.0), ON_FRONT, "G");
    let pour = zone("G", "F.Cu", "(connect_pads yes (clearance 0.5))", WHOLE_BOARD);
    let folder = folder_with(&[ends(ON_FRONT), others, pour]);
    assert!(gap(&routed_in(&folder, ""), FRONT, (10.0, 7.5)) < 0.01);
    let rule = r#"(rule r (severity error) (condition "A.NetName == 'G'") (constraint connection_width (min 1mm)))"#;
    folder.write("board.kicad_dru", format!("(version 1) {rule}"));
    assert!(gap(&routed_in(&folder, ""), FRONT, (10.0, 7.5)) > 0.2);
}

#[test]
fn a_hatch_whose_necks_cannot_be_foreseen_is_not_claimed() {
    let route = |bars: f64, other: &str, severity: &str| {
        let hatch = format!("(connect_pads yes) (fill yes (mode hatch) (hatch_thickness {bars}) (hatch_gap 1.5))");
        let folder = folder_with(&[ends(PIN), zone("S", "F.Cu", &hatch, WHOLE_BOARD), other.into()]);
        let rule = format!("(version 1) (rule r (severity {severity}) (constraint connection_width (min 0.3mm)))");
        folder.write("board.kicad_dru", rule);
        folder.run("route board.kicad_pcb")
    };
    let rival = zone("G", "F.Cu", "(priority 1)", "(xy 8 1) (xy 12 1) (xy 12 4) (xy 8 4)");
    route(1.0, "", "error").exits(0);
    route(0.3, "", "error").exits(1).says("cannot be foreseen");
    route(1.0, &rival, "error").exits(1).says("cannot be foreseen");
    route(1.0, &rival, "warning").exits(0);
}

#[test]
fn a_text_of_unknown_size_may_pinch_a_zone_as_thin_as_the_least_connection() {
    let text = r#"(gr_text "@{2*21}" (at 10 3) (layer "F.Cu") (effects (font (size 1 1) (thickness 0.15))))"#;
    let folder = folder_with(&[ends(PIN), zone("S", "F.Cu", "(connect_pads yes)", WHOLE_BOARD), text.into()]);
    let route = |least: f64| {
        let rule = format!("(version 1) (rule r (severity error) (constraint connection_width (min {least}mm)))");
        folder.write("board.kicad_dru", rule);
        folder.run("route board.kicad_pcb")
    };
    route(0.25).exits(1).says("cannot be foreseen");
    route(0.2).exits(0);
}

#[test]
fn a_fill_is_bared_by_the_opening_of_a_ring_that_no_track_brings_back() {
    let ringless = format!("{PIN} (remove_unused_layers yes)");
    let others = part(3, (7.0, 3.0), &ringless, "R") + &part(4, (13.0, 3.0), &ringless, "R");
    let folder = folder_with(&[ends(PIN), others, zone("S", "F.Cu", "(connect_pads (clearance 0.2))", WHOLE_BOARD)]);
    folder.run("route board.kicad_pcb --nets S -o out.kicad_pcb").exits(0);
    folder.run("check out.kicad_pcb").says("solder mask opening");
}

#[test]
fn a_lower_zone_may_be_bared_only_beside_a_new_track() {
    let opened_in_front = r#"smd rect (at 0 0) (size 1 1) (layers "B.Cu" "F.Mask")"#;
    let others = part(3, (10.0, 8.5), opened_in_front, "X") + &part(4, (3.0, 13.0), ON_FRONT, "G");
    let route = |lower_clearance: f64| {
        let lower = zone("G", "F.Cu", &format!("(connect_pads yes (clearance {lower_clearance}))"), WHOLE_BOARD);
        let upper = zone("G", "F.Cu", "(priority 1) (connect_pads yes (clearance 0.5))", WHOLE_BOARD);
        folder_with(&[ends(ON_FRONT), others.clone(), lower, upper]).run("route board.kicad_pcb")
    };
    route(0.5).exits(0);
    route(0.2).exits(1).says("after a refill in KiCad, zone [G] shares a solder mask opening");
}

#[test]
fn a_curved_track_that_kicad_misses_on_a_pad_keeps_its_net() {
    let net_at_width = |width: f64| {
        let arc = format!(r#"(arc (start 5 5) (mid 6 4.6) (end 7 5) (width {width}) (layer "F.Cu") (net "X"))"#);
        let pad = part(1, (5.0, 5.0), &ON_FRONT.replace("1 1", "0.8 0.8"), "S");
        let board = folder_with(&[pad, arc]).board("board.kicad_pcb");
        board.net(board.tracks[0].net.unwrap()).name.clone()
    };
    assert_eq!([0.1, 0.5].map(net_at_width), ["S", "X"]);
}

#[test]
fn a_hatch_keeps_the_collar_of_one_pad_off_another_that_it_does_not_join() {
    let settings = "(connect_pads no (clearance 0.2)) (fill yes (mode hatch) (thermal_gap 0.3) (thermal_bridge_width 0.6) \
                    (hatch_thickness 0.6) (hatch_gap 2))";
    let pads = part(1, (9.0, 7.5), PIN, "S") + &part(2, (11.2, 7.5), &format!("{PIN} (zone_connect 1)"), "S");
    let board = routed(&[pads, zone("S", "F.Cu", settings, WHOLE_BOARD)]);
    assert!(fill_gap(&board, FRONT, (9.0, 7.5)) > 0.99 && !tracks_of(&board, "S").is_empty());
}

#[test]
fn two_vias_that_graze_each_other_make_a_neck() {
    let via = |x: f64| format!(r#"(via (at {x} 7.5) (size 0.8) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S"))"#);
    let folder = folder_with(&[via(10.0), via(10.795)]);
    folder.write("board.kicad_dru", "(version 1) (rule r (severity error) (constraint connection_width (min 0.2mm)))");
    folder.run("check board.kicad_pcb").exits(1).says("has a neck");
}

#[test]
fn a_text_is_as_large_as_what_kicad_will_draw() {
    let stale_cache = r#"(render_cache "I" 0 (polygon (pts (xy 10 1) (xy 10.2 1) (xy 10.2 2))))"#;
    for (words, font, cache) in [
        ("MMMMMMMM", r#"(face "Sans")"#, stale_cache),
        ("@{10^12}", "", ""),
        ("MMMMMMMM\\nMMMMMMMM", "(line_spacing 0.1)", ""),
    ] {
        let effects = format!("(effects (font {font} (size 1.2 1.2) (thickness 0.2)) (justify right))");
        let text = format!(r#"(gr_text "{words}" (at 10 1 90) (layer "F.Cu") {effects} {cache})"#);
        let board = folder_with(&[text]).board("board.kicad_pcb");
        let covers =
            |y: f64| board.graphics[0].shapes.iter().any(|shape| shape.distance_to(Point::from_mm(10.0, y)) < 1e5);
        assert!([9.5, 10.0, 10.5].into_iter().any(covers), "{words}");
    }
}

#[test]
fn a_product_of_whole_numbers_takes_no_more_room_than_it_is_written_in() {
    let length = |words: &str| {
        let effects = "(effects (font (size 1 1) (thickness 0.15)) (justify left))";
        let text = format!(r#"(gr_text "{words}" (at 1 4) (layer "F.Cu") {effects})"#);
        let board = folder_with(&[text]).board("board.kicad_pcb");
        board.graphics[0].shapes.iter().map(|shape| shape.bounds().max.x).max().unwrap()
    };
    assert!((length("9801")..length("000000000000")).contains(&length("@{99*99}")));
    assert!(length("@{1/3}") > length("0.33333333333333331"));
}

#[test]
fn a_stale_fill_is_renewed_although_nothing_is_to_route() {
    let text =
        |words| format!(r#"(gr_text "{words}" (at 10 4) (layer "F.Cu") (effects (font (size 1 1) (thickness 0.15))))"#);
    let cut_out = r#"(gr_circle (center 10 4) (end 11 4) (layer "Edge.Cuts"))"#.to_owned();
    for later in [text("Rev"), text("ж"), cut_out] {
        let folder = folder_with(&[ends(PIN), zone("S", "F.Cu", "", WHOLE_BOARD)]);
        folder.run("route board.kicad_pcb --in-place").exits(0);
        folder.add_items(&later);
        assert!(fill_gap(&routed_in(&folder, ""), FRONT, (10.0, 4.0)) > 0.5, "{later}");
    }
}

#[test]
fn a_fill_stays_outside_the_arcs_of_a_keep_out() {
    let disc = "(arc (start 7 7.5) (mid 10 4.5) (end 13 7.5)) (arc (start 13 7.5) (mid 10 10.5) (end 7 7.5))";
    let keep_out = format!(r#"(zone (layer "F.Cu") (keepout (copperpour not_allowed)) (polygon (pts {disc})))"#);
    let board = routed(&[ends(PIN), zone("S", "F.Cu", "", WHOLE_BOARD), keep_out]);
    assert!((3.0005..3.01).contains(&fill_gap(&board, FRONT, (10.0, 7.5))));
}

#[test]
fn a_fill_keeps_clear_of_a_net_tie_whose_bar_only_meets_its_pads() {
    let tie = r#"(footprint "t" (layer "F.Cu") (at 10 7.5) (net_tie_pad_groups "1, 2")
        (fp_rect (start -1.495 -0.2) (end 1.495 0.2) (stroke (width 0.01)) (fill yes) (layer "F.Cu"))
        (pad "1" smd rect (at -2 0) (size 1 1) (layers "F.Cu") (net "S"))
        (pad "2" smd rect (at 2 0) (size 1 1) (layers "F.Cu") (net "X")))"#;
    let board = routed(&[ends(PIN), zone("S", "F.Cu", "", WHOLE_BOARD), tie.into()]);
    assert!((0.7..0.8).contains(&fill_gap(&board, FRONT, (10.0, 7.5))));
}

#[test]
fn a_solid_pad_in_a_hole_of_a_hatch_needs_a_track() {
    let hatch = "(connect_pads yes) (fill (mode hatch) (hatch_thickness 0.5) (hatch_gap 2.5))";
    let needs_track = |offset: &str| {
        let pads = part(1, (4.375, 7.375), ON_FRONT, "S") + &part(2, (15.0, 9.0), ON_FRONT, "S");
        !routed(&[pads, zone("S", "F.Cu", &format!("{hatch} {offset}"), WHOLE_BOARD)]).tracks.is_empty()
    };
    assert!(needs_track(""));
    assert!(!needs_track(r#"(property (layer "F.Cu") (hatch_position (xy 1.5 0)))"#));
}

#[test]
fn a_hatch_with_too_many_holes_is_refused() {
    let fine =
        "(min_thickness 0.01) (fill (mode hatch) (hatch_thickness 0.05) (hatch_gap 0.05) (hatch_smoothing_level 1))";
    folder_with(&[zone("S", "F.Cu", fine, WHOLE_BOARD)]).run("route board.kicad_pcb").refuses("holes in the hatch");
}

#[test]
fn spoke_templates_replace_the_four_spokes() {
    let pad = r#"smd custom (at 0 0) (size 2 2) (layers "F.Cu") (options (anchor rect))
                 (primitives (gr_vector (start 0 0) (end 3 0)))"#;
    let board =
        routed(&[part(1, (5.0, 7.5), pad, "S"), part(2, (17.0, 7.5), PIN, "S"), zone("S", "F.Cu", "", WHOLE_BOARD)]);
    let has_spoke = |place| fill_gap(&board, FRONT, place) <= 0.0;
    assert_eq!([(6.25, 7.5), (3.75, 7.5), (5.0, 6.25), (5.0, 8.75)].map(has_spoke), [true, false, false, false]);
}

#[test]
fn a_fill_has_no_spoke_or_neck_under_the_least_connection_width() {
    let waist = "(xy 0 0) (xy 9 0) (xy 9 7.3) (xy 11 7.3) (xy 11 0) (xy 20 0) (xy 20 15) (xy 11 15) (xy 11 7.7) (xy 9 7.7) \
                 (xy 9 15) (xy 0 15)";
    let folder = folder_with(&[ends(ON_BACK), zone("S", "B.Cu", "(fill (thermal_bridge_width 0.3))", waist)]);
    let rules = r#""rules": {"min_connection": 0.6}, "rule_severities": {"connection_width": "error"}"#;
    folder.write("board.kicad_pro", format!(r#"{{"board": {{"design_settings": {{{rules}}}}}}}"#));
    let by_minimum = folder.read("board.kicad_pro");
    for (project, rule) in [(&by_minimum[..], ""), ("{}", "(rule necks (constraint connection_width (min 0.6mm)))")] {
        folder.write("board.kicad_pro", project);
        folder.write("board.kicad_dru", format!("(version 1) {rule}"));
        folder.run("route board.kicad_pcb -o out.kicad_pcb");
        let board = folder.board("out.kicad_pcb");
        assert!(fill_gap(&board, BACK, (10.0, 7.5)) > 0.5, "{rule}");
        assert!(fill_gap(&board, BACK, (3.28, 6.75)) <= 0.0, "{rule}");
    }
}

#[test]
fn spokes_meet_over_the_hole_of_a_pad_that_has_no_ring_until_a_refill() {
    let pins = pin_with_unused_rings(1, (5.0, 7.5), "S") + &part(2, (15.0, 7.5), PIN, "S");
    let folder = folder_with(&[pins, zone("S", "In1.Cu", "", WHOLE_BOARD)]);
    folder.write("board.kicad_pro", r#"{"board": {"design_settings": {"rules": {"min_connection": 0.2}}}}"#);
    let board = routed_in(&folder, "");
    assert!(fill_gap(&board, INNER, (5.0, 7.5)) <= 0.0 && fill_gap(&board, INNER, (15.0, 7.5)) > 0.39);
}

#[test]
fn a_fill_keeps_a_physical_clearance_from_a_courtyard() {
    let body = r#"(footprint "f" (layer "F.Cu") (at 10 7.5) (fp_rect (start -1 -1) (end 1 1) (layer "F.CrtYd")))"#;
    let folder = folder_with(&[ends(PIN), body.into(), zone("S", "In1.Cu", "", WHOLE_BOARD)]);
    let rule =
        r#"(rule r (condition "A.Type == 'Zone' && B.Type == 'Footprint'") (constraint physical_clearance (min 1mm)))"#;
    folder.write("board.kicad_dru", format!("(version 1) {rule}"));
    assert!((2.0..2.01).contains(&fill_gap(&routed_in(&folder, ""), INNER, (10.0, 7.5))));
}

#[test]
fn an_arc_that_kicad_cannot_read_is_named() {
    let old_arc = r#"(gr_arc (start 5 5) (end 6 5) (angle 90) (layer "F.SilkS"))"#;
    let folder = folder_with(&[old_arc.into()]);
    folder.run("route board.kicad_pcb").exits(0).says("KiCad cannot open this file").says("a centre and an angle");
    folder.replace("board.kicad_pcb", "(angle 90)", "(mid 5.5 6)");
    assert!(!folder.run("check board.kicad_pcb").stdout.contains("cannot open"));
    folder.replace("board.kicad_pcb", "20260206", "20171130");
    folder.run("check board.kicad_pcb").says("an arc in it has three points");
}
