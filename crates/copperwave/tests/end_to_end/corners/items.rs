//! Pads, vias, rings and tracks.

use super::*;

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
fn a_track_beside_the_small_ring_of_a_via_is_not_joined_to_it() {
    let via = r#"(via (at 10 7.5) (size 2) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S")
                 (padstack (mode front_inner_back) (layer "Inner" (size 0.6)) (layer "B.Cu" (size 0.6))))"#;
    let track = |layer| format!(r#"(segment (start 10.8 7.5) (end 15 7.5) (width 0.25) (layer "{layer}") (net "S"))"#);
    folder_with(&[via.into(), track("F.Cu")]).run("check board.kicad_pcb").exits(0);
    folder_with(&[via.into(), track("B.Cu")]).run("check board.kicad_pcb").exits(1);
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
fn new_copper_that_dangles_counts_if_the_project_says_so() {
    let folder = folder_with(&[ends(ON_FRONT)]);
    folder.write("board.kicad_dru", "(version 1) (rule r (constraint via_count (min 1)))");
    folder.run("route board.kicad_pcb").exits(0);
    folder
        .write("board.kicad_pro", r#"{"board": {"design_settings": {"rule_severities": {"via_dangling": "error"}}}}"#);
    folder.run("route board.kicad_pcb").exits(1).says("a new via of S leads nowhere");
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
fn an_arc_that_kicad_cannot_read_is_named() {
    let old_arc = r#"(gr_arc (start 5 5) (end 6 5) (angle 90) (layer "F.SilkS"))"#;
    let folder = folder_with(&[old_arc.into()]);
    folder.run("route board.kicad_pcb").exits(0).says("KiCad cannot open this file").says("a centre and an angle");
    folder.replace("board.kicad_pcb", "(angle 90)", "(mid 5.5 6)");
    assert!(!folder.run("check board.kicad_pcb").stdout.contains("cannot open"));
    folder.replace("board.kicad_pcb", "20260206", "20171130");
    folder.run("check board.kicad_pcb").says("an arc in it has three points");
}
