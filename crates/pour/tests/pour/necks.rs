//! The gaps between two parts of a fill that KiCad takes for necks.

use copperwave_board::rules::{Check, Severity};
use copperwave_board::{Board, Copper, Fill, Nm, PadJoin, Region, Shape, Zone, ZoneId};
use copperwave_layout::Layout;
use copperwave_pour::{foresee_refill, necks, necks_after_refill};

use crate::boards::{FRONT, GROUND, Place, SIGNAL, at, rectangle, square_board, square_pad, tracks, zone};
use crate::poured;

fn strict_board() -> Board {
    let mut board = square_board(20.0);
    board.pads.push(square_pad(GROUND, (3.0, 17.0)));
    board.rules.minimums.connection = Nm::from_um(200);
    board.rules.severities.set(Check::ConnectionWidth, Severity::Error);
    board
}

/// In a fill with a slot, which has a tooth on its left side and these corners on its right.
fn necks_at_tooth(right_side: &[Place], holes: Vec<Region>) -> usize {
    let tooth = [(2.0, 2.0), (5.0, 2.0), (5.0, 6.0), (5.06, 6.0), (5.06, 6.05), (5.0, 6.05)];
    let end_of_slot = [(5.0, 8.0), (3.0, 8.0), (3.0, 10.0), (7.0, 10.0), (7.0, 8.0), (5.12, 8.0)];
    let rest = [(5.12, 2.0), (12.0, 2.0), (12.0, 12.0), (2.0, 12.0)];
    let outer = [&tooth[..], &end_of_slot, right_side, &rest].concat().into_iter().map(at).collect();
    let region = Region { outer, holes: holes.into_iter().map(|hole| hole.outer).collect() };
    let fill = Fill { zone: ZoneId(0), layer: FRONT, region, island: false };
    necks(&Layout::new(&strict_board()), &[fill], Severity::Error).len()
}

#[test]
fn a_dent_or_a_slit_across_a_gap_makes_a_neck() {
    assert_eq!(necks_at_tooth(&[], Vec::new()), 0);
    assert_eq!(necks_at_tooth(&[(5.12, 6.3), (5.13, 6.1), (5.12, 5.9)], Vec::new()), 1);
    assert_eq!([6.1, 4.0].map(|top| necks_at_tooth(&[], vec![rectangle((8.0, top), (9.0, 7.0))])), [1, 0]);
}

#[test]
fn two_round_tips_may_make_a_neck_only_under_the_zone_of_another_net() {
    let mut board = strict_board();
    board.zones[0].min_thickness = Nm::from_um(150);
    let count = |board: &Board| {
        let via = |place| Copper::Via(board.through_via(SIGNAL, at(place), Nm::from_um(600), Nm::from_um(300)));
        let (layout, written) = poured(board, &[via((10.0, 10.0)), via((10.95, 10.95))]);
        necks_after_refill(&layout, foresee_refill(&layout, &written, || false).fills().unwrap()).len()
    };
    assert_eq!(count(&board), 0);
    board.zones.push(Zone { priority: 1, ..zone(SIGNAL, (15.0, 2.0), (18.0, 5.0)) });
    assert_eq!(count(&board), 1);
}

#[test]
fn the_gap_round_a_custom_pad_is_a_neck_where_a_sharp_corner_looks_across_it() {
    let mut board = strict_board();
    board.zones[0].clearance = Nm::from_um(180);
    let mut pad = square_pad(GROUND, (10.0, 10.0));
    let ring = [(9.3, 9.5), (10.7, 9.5), (10.5, 10.5), (9.5, 10.5)].map(at).into();
    (pad.zone_join, pad.copper[0].shapes) = (Some(PadJoin::None), vec![Shape::Polygon { ring, radius: Nm::ZERO }]);
    board.pads.push(pad);
    let mut has_neck = |is_custom| {
        board.pads[1].copper[0].custom = is_custom;
        let (layout, fills) = poured(&board, &tracks(GROUND, &[(10.0, 10.0), (10.0, 12.0)]));
        !necks(&layout, &fills, Severity::Error).is_empty()
    };
    assert_eq!([false, true].map(&mut has_neck), [false, true]);
}
