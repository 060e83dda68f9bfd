//! The faults that only custom rules know of.

use crate::boards::*;
use crate::findings::faults_under;

fn faults(items: &[String], clauses: &str) -> String {
    faults_under(items, "", &format!("(rule r {clauses})"))
}

#[test]
fn angles_count_where_tracks_meet_outside_a_pad() {
    let with = |second: String| [track("10 10", "15 10", "A"), second];
    let rule = "(constraint track_angle (min 135))";
    for (second, expected) in [
        (track("15 10", "17 12", "A"), ""),
        (track("15 10", "19 10", "A"), ""),
        (track("15 10", "17 12.000001", "A"), "track_angle"),
        (track("15 10", "15 12", "A"), "track_angle"),
        (track("12 10", "14 12", "A"), "track_angle"),
        (track("15 10", "15 12", "A") + &pad("R1", "15 10", "A"), ""),
    ] {
        assert_eq!(faults(&with(second.clone()), rule), expected, "{second}");
    }
    assert_eq!(faults(&with(track("15 10", "17 12", "A")), "(constraint track_angle (max 90))"), "track_angle");
}

#[test]
fn segments_and_vias_are_counted() {
    let items = [track("10 10", "11 10", "A"), via("10 10", "A"), via("11 10", "A"), via("20 10", "B")];
    for (clauses, expected) in [
        ("(constraint track_segment_length (min 1mm) (max 1mm))", ""),
        ("(constraint track_segment_length (min 1.1mm))", "track_segment_length"),
        ("(constraint track_segment_length (max 0.9mm))", "track_segment_length"),
        ("(constraint via_count (max 2))", ""),
        ("(constraint via_count (max 1))", "too_many_vias"),
        ("(constraint via_count (min 2))", "too_many_vias"),
        ("(constraint via_count (max 0)) (severity ignore)", ""),
        (r#"(constraint assertion "A.Type != 'Via' || A.Position_X < 15mm")"#, "assertion_failure"),
    ] {
        assert_eq!(faults(&items, clauses), expected, "{clauses}");
    }
}

#[test]
fn a_path_holds_only_the_copper_between_its_pads() {
    let items = [
        pad("U1", "5 10", "A") + &pad("U2", "25 10", "A") + &pad("U3", "15 20", "A").replace("\"F.Cu\" ", "\"B.Cu\" "),
        track("5 10", "15 10", "A") + &track("15 10", "25 10", "A"),
        track("15 10", "15 15", "A") + &via("15 15", "A") + &track("15 15", "15 20", "A").replace("F.Cu", "B.Cu"),
    ];
    let between = |to: &str, constraint: &str| {
        faults(&items, &format!(r#"(condition "A.fromTo('U1-1', '{to}')") (constraint {constraint})"#))
    };
    assert_eq!(between("u2-1", "track_width (min 0.3mm)"), "track_width track_width");
    assert_eq!([between("U2", "disallow via"), between("U3", "disallow via")], ["", "items_not_allowed"]);
    // KiCad finds no path if the name fits several pads.
    assert_eq!(between("U?-1", "disallow via"), "");
}

#[test]
fn any_way_between_two_pads_may_be_the_one_that_kicad_takes() {
    let ends = pad("U1", "5 10", "A") + &pad("U2", "25 10", "A");
    let bend = |y: i32| track("5 10", &format!("15 {y}"), "A") + &track(&format!("15 {y}"), "25 10", "A");
    let stub = track("5 10", "5 20", "A");
    let items = [ends, track("5 10", "25 10", "A"), bend(2), bend(18), stub];
    let found = faults(&items, r#"(condition "A.fromTo('U1-1', 'U2-1')") (constraint track_width (min 0.3mm))"#);
    assert!(found.matches("track_width").count() >= 5, "{found}");
}

#[test]
fn creepage_goes_round_a_slot() {
    let across = |cut: &str, least: f64| {
        let items = [via("17 15", "A"), via("23 15", "B"), cut.to_owned()];
        faults(
            &items,
            &format!(r#"(condition "A.Type == 'Via' && B.Type == 'Via'") (constraint creepage (min {least}mm))"#),
        )
    };
    assert_eq!([across("", 5.4), across("", 5.401)], ["", "creepage"]);
    // Each half is the hypotenuse of 2.5 by 6, less the via's radius, and the slot is 1 wide.
    let slot = r#"(gr_rect (start 19.5 9) (end 20.5 21) (layer "Edge.Cuts"))"#;
    assert_eq!([across(slot, 13.38), across(slot, 13.41)], ["", "creepage"]);
    let milled =
        part("H1", "20 15", r#"(pad "" np_thru_hole oval (at 0 0) (size 1 12) (drill oval 1 12) (layers "*.Cu"))"#);
    assert_eq!([across(&milled, 12.5), across(&milled, 13.2)], ["", "creepage"]);
}

#[test]
fn a_fill_is_held_to_creepage_and_a_zone_to_bans() {
    let corners = "(pts (xy 11 15) (xy 19 15) (xy 19 19) (xy 11 19))";
    let zone = format!(r#"(zone (net "Z") (layer "F.Cu") (polygon {corners}) (filled_polygon {corners}))"#);
    let items = [zone, pad("R1", "15 12.5", "A")];
    assert_eq!(
        ["2mm", "2.1mm"].map(|least| faults(&items, &format!("(constraint creepage (min {least}))"))),
        ["", "creepage"]
    );
    assert_eq!(faults(&items, "(constraint disallow zone)"), "items_not_allowed");
}

#[test]
fn vias_keep_physical_clearances_from_courtyards_silkscreen_and_barcodes() {
    let courtyard = part("U1", "10 10", r#"(fp_rect (start -2 -2) (end 2 2) (layer "F.CrtYd"))"#);
    let line = r#"(gr_line (start 11.9 5) (end 11.9 15) (width 0.2) (layer "B.SilkS"))"#.to_owned();
    for (item, other) in [(courtyard, "Footprint"), (line, "Graphic")] {
        let rule = format!(
            r#"(condition "A.Type == 'Via' && B.Type == '{other}'") (constraint physical_clearance (min 0.5mm))"#
        );
        assert_eq!(
            ["12.8 10", "12.79 10"].map(|at| faults(&[item.clone(), via(at, "A")], &rule)),
            ["", "clearance"],
            "{other}"
        );
    }
    let barcode = r#"(barcode (at 10 10 0) (layer "F.SilkS") (size 4 4) (text "x") (type qr) (hide yes))"#;
    assert_eq!(
        ["13.3 10", "13.2 10"].map(|at| faults_under(&[barcode.to_owned(), via(at, "A")], "", "")),
        ["", "clearance"]
    );
}
