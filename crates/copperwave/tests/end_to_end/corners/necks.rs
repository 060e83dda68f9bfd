//! Where copper is narrower than the least connection width.

use super::*;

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
fn two_vias_that_graze_each_other_make_a_neck() {
    let via = |x: f64| format!(r#"(via (at {x} 7.5) (size 0.8) (drill 0.3) (layers "F.Cu" "B.Cu") (net "S"))"#);
    let folder = folder_with(&[via(10.0), via(10.795)]);
    folder.write("board.kicad_dru", "(version 1) (rule r (severity error) (constraint connection_width (min 0.2mm)))");
    folder.run("check board.kicad_pcb").exits(1).says("has a neck");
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
