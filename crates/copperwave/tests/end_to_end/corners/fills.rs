//! What zones clear and join, as written and after a refill.

use super::*;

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
    folder.run("route board.kicad_pcb").exits(0).says("other fault, not counted: zone [S]");
    let band = "(polygon (pts (xy 0 6) (xy 20 6) (xy 20 9) (xy 0 9)))";
    folder.add_items(&format!(r#"(zone (layer "B.Cu") (keepout (copperpour not_allowed) (tracks allowed)) {band})"#));
    folder.run("route board.kicad_pcb").exits(1).says("solder mask opening");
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
fn a_hatch_keeps_the_collar_of_one_pad_off_another_that_it_does_not_join() {
    let settings = "(connect_pads no (clearance 0.2)) (fill yes (mode hatch) (thermal_gap 0.3) (thermal_bridge_width 0.6) \
                    (hatch_thickness 0.6) (hatch_gap 2))";
    let pads = part(1, (9.0, 7.5), PIN, "S") + &part(2, (11.2, 7.5), &format!("{PIN} (zone_connect 1)"), "S");
    let board = routed(&[pads, zone("S", "F.Cu", settings, WHOLE_BOARD)]);
    assert!(fill_gap(&board, FRONT, (9.0, 7.5)) > 0.99 && !tracks_of(&board, "S").is_empty());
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
