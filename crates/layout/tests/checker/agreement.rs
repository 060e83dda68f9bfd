//! The router's quick question and the checker must give the same answer.

use std::sync::LazyLock;

use copperwave_board::{Board, Copper, LayerId, NetId, Point, Track};
use copperwave_layout::{Layout, Origin, check};
use proptest::prelude::*;

use crate::boards::*;

const RULES: &str = r#"(version 1)
    (rule far (condition "B.NetName == 'HV'") (constraint clearance (min 2.5mm)))
    (rule holes (layer outer) (condition "A.Type == 'Via' && B.Type == 'Pad'") (constraint physical_hole_clearance (min 1mm)))
    (rule edge (condition "A.NetName == 'A'") (constraint edge_clearance (min 2mm)))
    (rule inner (layer inner) (condition "A.NetName == 'B'") (constraint disallow track))
    (rule wide (condition "A.intersectsArea('middle')") (constraint track_width (min 0.5mm)))
    (rule home (condition "A.NetName == 'HV' && !A.enclosedByArea('middle')") (constraint disallow via))"#;

static BOARDS: LazyLock<[Board; 2]> = LazyLock::new(|| {
    let drilled = r#"(pad "1" thru_hole oval (at 0 0 30) (size 3 2) (drill 1) (layers "*.Cu" "*.Mask") (clearance 0.9) (net "B"))
        (pad "" np_thru_hole oval (at 5 0) (size 1 4) (drill oval 1 4) (layers "*.Cu"))"#;
    let items = [
        "(setup (pad_to_mask_clearance 0.3) (solder_mask_min_width 0.2) (tenting none))".to_owned(),
        pad("R1", "5 5", "A") + &pad("R2", "15 15", "HV") + &part("J1", "28 8", drilled),
        track("5 25", "15 22", "HV") + &via("30 22", "A") + &via("24 24", "B"),
        r#"(gr_text "Hi" (at 7 15) (layer "B.Cu") (effects (font (size 2 2))))"#.to_owned(),
        area("middle", ""),
    ];
    ["", RULES].map(|rules| try_read(framed(&items.concat()), "", rules).unwrap().board)
});

#[test]
fn a_new_via_does_not_graze_one_of_its_net_where_necks_count() {
    let is_clear = |least: f64, x: f64| {
        let project = format!(r#"{{"board": {{"design_settings": {{"rules": {{"min_connection": {least}}}}}}}}}"#);
        let board = try_read(framed(&via("10 10", "A")), &project, "").unwrap().board;
        let old = board.vias[0];
        let at = old.at + Point::from_mm(old.diameter.mm() + x, 0.0);
        Layout::new(&board).is_clear(&Copper::Via(copperwave_board::Via { at, ..old }))
    };
    assert_eq!([is_clear(0.0, -0.005), is_clear(0.15, -0.005), is_clear(0.15, 0.02)], [true, false, true]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn copper_is_clear_exactly_when_the_check_finds_nothing(
        board in 0..2_usize,
        net in 0..3_u32,
        from in (0.1..39.9, 0.1..29.9),
        track in prop::option::of((-8.0..8.0, -8.0..8.0, 0..4_u8, 0.2..0.8)),
    ) {
        let (board, net, from) = (&BOARDS[board], NetId(net), at(from.0, from.1));
        let copper = match track {
            Some((x, y, layer, width)) => Copper::Track(Track::straight(net, LayerId(layer), from, from + Point::from_mm(x, y), mm(width))),
            None => Copper::Via(board.through_via(net, from, mm(0.6), mm(0.3))),
        };
        let mut layout = Layout::new(board);
        let is_clear = layout.is_clear(&copper);
        layout.add(copper);
        let findings: Vec<_> = check(&layout, &[]).into_iter().filter(|found| found.origin() == Origin::Added).collect();
        prop_assert_eq!(is_clear, findings.is_empty(), "{:?}", findings);
    }
}
