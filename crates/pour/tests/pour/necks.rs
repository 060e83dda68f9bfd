//! The gaps and pinches that KiCad takes for necks, or may in a fill of its own.

use copperwave_board::rules::{Check, Severity};
use copperwave_board::{Board, Copper, Fill, Nm, PadJoin, Region, Shape, ZoneId};
use copperwave_layout::{Connectivity, Layout};
use copperwave_pour::{foresee_refill, grazes, necks, necks_after_refill};

use crate::boards::{FRONT, GROUND, Place, SIGNAL, at, rectangle, square_board, square_pad, tracks, zone};
use crate::{is_filled, poured};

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
fn two_round_tips_may_make_a_neck() {
    let mut board = strict_board();
    board.zones[0].min_thickness = Nm::from_um(150);
    let count = |far: f64| {
        let via = |place| Copper::Via(board.through_via(SIGNAL, at(place), Nm::from_um(600), Nm::from_um(300)));
        let (layout, written) = poured(&board, &[via((10.0, 10.0)), via((far, far))]);
        necks_after_refill(&layout, foresee_refill(&layout, &written, || false).fills().unwrap()).len()
    };
    assert_eq!([10.8, 10.95].map(count), [0, 1]);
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

fn fill_of(region: Region) -> [Fill; 1] {
    [Fill { zone: ZoneId(0), layer: FRONT, region, island: false }]
}

#[test]
fn a_pinch_between_sharp_notches_may_be_narrower_after_a_refill() {
    let board = strict_board();
    let counts = |depth: f64| {
        let waist =
            [(2.0, 2.0), (8.0, 2.0), (8.0, 5.0 - depth), (5.1, 5.0), (8.0, 5.0 + depth), (8.0, 8.0), (2.0, 8.0)];
        let corners = waist.into_iter().chain([(2.0, 5.0 + depth), (4.9, 5.0), (2.0, 5.0 - depth)]);
        let (layout, fills) =
            (Layout::new(&board), fill_of(Region { outer: corners.map(at).collect(), holes: vec![] }));
        [necks(&layout, &fills, Severity::Error).len(), necks_after_refill(&layout, &fills).len()]
    };
    assert_eq!([counts(0.1), counts(2.9)], [[0, 1], [0, 0]]);
}

#[test]
fn a_fill_that_grazes_a_pad_or_just_misses_it_is_foreseen_where_necks_are_warnings() {
    let mut board = strict_board();
    board.zones.push(zone(GROUND, (0.0, 0.0), (20.0, 20.0)));
    board.zones[0].min_thickness = Nm::from_um(250);
    board.rules.severities.set(Check::ConnectionWidth, Severity::Warning);
    let corner = board.pads[0].copper[0].shapes[0].bounds().max;
    let count = |overlap: f64| {
        let (x, y) = (Nm(corner.x).mm() - overlap, Nm(corner.y).mm() - overlap);
        grazes(&Layout::new(&board), &fill_of(rectangle((x, y), (x + 2.0, y + 2.0)))).len()
    };
    assert_eq!([-0.05, -0.004, 0.03, 0.4].map(count), [0, 1, 1, 0]);
}

#[test]
fn a_pinhole_may_have_a_twin_after_a_refill() {
    let board = strict_board();
    let count = |side: f64| {
        let holes = vec![rectangle((5.0, 5.0), (5.0 + side, 5.0 + side)).outer];
        necks_after_refill(&Layout::new(&board), &fill_of(Region { holes, ..rectangle((2.0, 2.0), (8.0, 8.0)) })).len()
    };
    assert_eq!([0.02, 0.5].map(count), [1, 0]);
}

#[test]
fn a_web_that_is_only_just_too_thin_is_bridged_but_may_be_a_neck_after_a_refill() {
    let mut board = strict_board();
    board.zones[0].min_thickness = Nm::from_um(220);
    let via = |x| Copper::Via(board.through_via(SIGNAL, at((x, 10.0)), Nm::from_um(600), Nm::from_um(300)));
    let (layout, written) = poured(&board, &[via(10.0), via(11.415)]);
    assert!(is_filled(&written, (10.61, 10.0)) && necks(&layout, &written, Severity::Error).is_empty());
    assert!(!necks_after_refill(&layout, foresee_refill(&layout, &written, || false).fills().unwrap()).is_empty());
}

#[test]
fn a_pad_is_relied_on_only_with_a_firm_overlap_but_may_hang_on_a_graze() {
    let mut board = strict_board();
    board.pads.push(square_pad(GROUND, (10.0, 17.0)));
    let layout = Layout::new(&board);
    let is_joined = |overlap: f64| {
        let fills = fill_of(rectangle((2.0, 16.0), (9.5 + overlap, 18.0)));
        let all = |_| true;
        let by_doubt = [
            Connectivity::with_grazes(&layout, &fills, all),
            Connectivity::of_nets(&layout, &fills, all),
            Connectivity::surviving_refill(&layout, &fills, all),
        ];
        by_doubt.map(|connectivity| connectivity.open_count(GROUND) == 0)
    };
    assert_eq!([-0.0005, 0.013, 0.1].map(is_joined), [[true, false, false], [true, true, false], [true; 3]]);
}
