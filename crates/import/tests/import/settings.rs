//! Net classes and minimums.

use copperwave_board::rules::{Check, Severity};
use copperwave_import::Note;

use crate::boards::*;

#[test]
fn each_value_comes_from_the_first_class_that_sets_it() {
    let project = r#"{"net_settings": {
        "classes": [
            {"name": "Default", "clearance": 0.15, "track_width": 0.25, "via_drill": 0.35},
            {"name": "Wide", "priority": 1, "clearance": 0.5, "track_width": 1.0},
            {"name": "Tight", "priority": 0, "clearance": 0.1}],
        "netclass_patterns": [
            {"pattern": "/V?C*", "netclass": "Wide"}, {"pattern": "D[0-9]+", "netclass": "Tight"},
            {"pattern": "*USB*", "netclass": "Wide"}],
        "netclass_assignments": {"/VCC_A": ["Tight"]}}}"#;
    let expected =
        [("/VCC", 0.5, 1.0), ("/VCC_A", 0.1, 1.0), ("D12", 0.1, 0.25), ("D12x", 0.15, 0.25), ("BUS", 0.15, 0.25)];
    let tracks = expected.map(|(name, ..)| track("1 1", "2 1", name)).concat();
    let board = try_read(framed(&tracks), project, "").unwrap().board;
    for (name, clearance, width) in expected {
        let class = &board.net(net(&board, name)).class;
        assert_eq!(
            (class.clearance, class.track_width, class.via_drill),
            (mm(clearance), mm(width), mm(0.35)),
            "{name}"
        );
    }
}

#[test]
fn an_old_board_keeps_its_own_rules_beside_a_project() {
    let text = r#"(kicad_pcb (version 4) (layers (0 F.Cu signal) (31 B.Cu signal)) (setup (trace_min 0.1))
        (net 1 "Net-(R1-Pad1)") (net_class Power "" (clearance 0.3) (via_drill 0.5) (add_net "Net-(R1-Pad1)"))
        (via (at 1 1) (size 1) (layers F.Cu B.Cu) (net 1)))"#;
    let document =
        try_read(text, r#"{"board": {"design_settings": {"rules": {"min_track_width": 0.9}}}}"#, "").unwrap();
    assert_eq!(document.notes[0], Note::ProjectRulesIgnored);
    let board = document.board;
    assert_eq!((board.rules.minimums.track_width, board.rules.minimums.edge_clearance), (mm(0.1), mm(0.5)));
    assert_eq!((board.nets[0].class.clearance, board.vias[0].drill), (mm(0.3), mm(0.5)));
}

#[test]
fn pairs_are_found_by_name() {
    let board = read(&framed(&["D+", "D-", "CLK_P_1", "CLK_N_1", "VIN"].map(|name| via("1 1", name)).concat()));
    let partner = |name| board.net(net(&board, name)).partner.map(|id| &board.net(id).name[..]);
    assert_eq!(["D+", "CLK_N_1", "VIN"].map(partner), [Some("D-"), Some("CLK_P_1"), None]);
}

#[test]
fn the_project_sets_severities() {
    let project =
        r#"{"board": {"design_settings": {"rule_severities": {"hole_to_hole": "error", "clearance": "ignore"}}}}"#;
    let severities = try_read(framed(""), project, "").unwrap().board.rules.severities;
    assert_eq!(
        [Check::HoleToHole, Check::Clearance].map(|check| severities.of(check)),
        [Severity::Error, Severity::Ignore]
    );
}
