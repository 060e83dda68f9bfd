//! Each pass alone, on a net `A`.

use copperwave_board::{Board, Copper, Point, Track};
use copperwave_geometry::{heading, is_octilinear};

use super::*;
use crate::net::{Wiring, pinned};
use crate::workbench::{BACK, FRONT, Place, WIDTH, at, board, is_finished, lay, line, net, pads, router, via, wall};

/// The net's wiring after a pass, which must leave the board finished.
fn after(board: &Board, copper: impl Fn(NetId) -> Vec<Copper>, pass: impl Fn(&mut Router, &[NetId])) -> Wiring {
    let (mut router, a) = (router(board), net(board, "A"));
    lay(&mut router, a, copper(a));
    assert!(is_finished(&router), "before");
    pass(&mut router, &[a]);
    assert!(is_finished(&router), "after");
    router.wiring(a).clone()
}

fn alone(pass: Pass) -> impl Fn(&mut Router, &[NetId]) {
    move |router, nets| _ = apply(router, nets, &[pass])
}

fn front(places: &[Place]) -> impl Fn(NetId) -> Vec<Copper> {
    move |net| line(net, FRONT, WIDTH, places)
}

/// The cosine of the sharpest angle between two tracks that share an end.
fn sharpest(wiring: &Wiring) -> f64 {
    let rays: Vec<_> = wiring.tracks().flat_map(|track| [(track.start, track.end), (track.end, track.start)]).collect();
    let angle = |&(root, tip): &(Point, Point), &(other_root, other_tip): &(Point, Point)| {
        (root == other_root && tip != other_tip).then(|| heading(root, tip).dot(heading(root, other_tip)))
    };
    rays.iter().flat_map(|one| rays.iter().filter_map(move |other| angle(one, other))).fold(-1.0, f64::max)
}

#[test]
fn tracks_are_carried_on_to_the_centres_of_their_pads() {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)])]);
    let wiring = after(&board, front(&[(4.3, 10.2), (15.7, 10.2)]), alone(anchor::end_on_anchors));
    assert_eq!(wiring.ties.iter().map(|tie| tie.at).collect::<Vec<_>>(), [at((4.0, 10.0)), at((16.0, 10.0))]);
}

const STAIRS: [Place; 6] = [(4.0, 4.0), (7.0, 4.0), (9.0, 6.0), (12.0, 6.0), (14.0, 8.0), (16.0, 8.0)];

#[test]
fn stairs_become_one_straight_and_one_diagonal_stretch() {
    let wiring =
        after(&board(&[pads("A", &[STAIRS[0], STAIRS[5]])]), front(&STAIRS), alone(straighten::take_shortcuts));
    assert!(wiring.copper.len() == 2 && wiring.tracks().all(|track| is_octilinear(track.end - track.start)));
}

#[test]
fn a_shortcut_keeps_clear_of_what_the_track_went_round() {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)]), wall((9.0, 8.0), (11.0, 12.0))]);
    let detour = [(4.0, 10.0), (4.0, 14.0), (16.0, 14.0), (16.0, 10.0)];
    let wiring = after(&board, front(&detour), alone(straighten::take_shortcuts));
    assert!(crate::workbench::length(&wiring) < 18.0);
}

#[test]
fn no_pass_moves_pinned_copper() {
    let stairs = |net| front(&STAIRS)(net).into_iter().map(pinned).collect();
    let board = board(&[pads("A", &[STAIRS[0], STAIRS[5]])]);
    assert_eq!(after(&board, stairs, tidy), after(&board, stairs, |_, _| {}));
}

#[test]
fn a_right_angle_round_an_obstacle_is_bevelled() {
    let board = board(&[pads("A", &[(4.0, 4.0), (16.0, 16.0)]), wall((5.0, 4.5), (15.5, 15.0))]);
    let wiring = after(&board, front(&[(4.0, 4.0), (16.0, 4.0), (16.0, 16.0)]), alone(straighten::cut_corners));
    assert!(wiring.copper.len() == 3 && sharpest(&wiring) < -0.7);
}

#[test]
fn vias_move_into_line() {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)]), wall((9.5, 2.0), (10.5, 18.0))]);
    let hop = |net| {
        let vias = vec![via(&board, net, (8.0, 11.0)), via(&board, net, (12.0, 10.0))];
        let under = line(net, BACK, WIDTH, &[(8.0, 11.0), (9.0, 10.0), (12.0, 10.0)]);
        [front(&[(4.0, 10.0), (7.0, 10.0), (8.0, 11.0)])(net), under, front(&[(12.0, 10.0), (16.0, 10.0)])(net), vias]
            .concat()
    };
    let wiring = after(&board, hop, alone(hubs::move_hubs));
    assert_eq!(
        wiring.tracks().map(|track| (track.start.y, track.end.y)).collect::<Vec<_>>(),
        [(10_000_000, 10_000_000); 3]
    );
}

#[test]
fn an_acute_fork_is_opened() {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0), (14.0, 4.0)])]);
    let fork =
        |net| [front(&[(4.0, 10.0), (8.0, 10.0), (16.0, 10.0)])(net), front(&[(8.0, 10.0), (14.0, 4.0)])(net)].concat();
    assert!(sharpest(&after(&board, fork, |_, _| {})) > 0.7);
    assert!(sharpest(&after(&board, fork, alone(hubs::blunt_forks))) < 0.01);
}

#[test]
fn a_track_moves_away_from_what_it_shaves_past() {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)]), wall((9.0, 8.0), (11.0, 12.0))]);
    let shave = [(4.0, 10.0), (6.3, 12.3), (13.7, 12.3), (16.0, 10.0)];
    let wiring = after(&board, front(&shave), alone(spread::use_spare_room));
    let lowest = wiring.tracks().map(|track| track.end.y).max().unwrap();
    assert!((lowest - 12_450_000).abs() < 2000, "{lowest}");
}

#[test]
fn a_neck_is_kept_only_in_the_gap_and_as_wide_as_fits_there() {
    let mut board = board(&[
        pads("A", &[(4.0, 10.0), (16.0, 10.0)]),
        wall((9.0, 0.0), (11.0, 9.6)),
        wall((9.0, 10.4), (11.0, 20.0)),
    ]);
    let (a, full) = (net(&board, "A"), Nm::from_um(600));
    board.nets[a.index()].class.track_width = full;
    let widen = |router: &mut Router, nets: &[NetId]| _ = improve(router, nets, widen::widen_necks);
    let wiring = after(&board, front(&[(4.0, 10.0), (16.0, 10.0)]), widen);
    let necks: Vec<&Track> = wiring.tracks().filter(|track| track.width < full).collect();
    assert!(matches!(necks[..], [neck] if neck.width >= Nm::from_um(390) && neck.length().mm() < 3.0), "{necks:?}");
}

#[test]
fn a_net_takes_the_lane_beside_another_at_no_cost_in_length() {
    let board = board(&[pads("A", &[(2.0, 4.0), (18.0, 10.0)]), pads("B", &[(2.0, 6.0), (18.0, 12.0)])]);
    let (mut router, [a, b]) = (router(&board), ["A", "B"].map(|name| net(&board, name)));
    lay(&mut router, a, line(a, FRONT, WIDTH, &[(2.0, 4.0), (10.0, 4.0), (16.0, 10.0), (18.0, 10.0)]));
    lay(&mut router, b, line(b, FRONT, WIDTH, &[(2.0, 6.0), (8.0, 12.0), (18.0, 12.0)]));
    let total = |router: &Router| [a, b].map(|net| crate::workbench::length(router.wiring(net))).iter().sum::<f64>();
    let before = total(&router);
    comb(&mut router, &[Bundle { nets: vec![b, a], gap: Nm::from_um(300), worth: 0.4, detour: 0.08 }]);

    let is_in_lane = |track: &&Track| {
        let below_diagonal = |end: Point| (Nm(end.y - end.x).mm() + 6.0) / std::f64::consts::SQRT_2;
        [track.start, track.end].into_iter().all(|end| (below_diagonal(end) - 0.5).abs() < 0.001)
    };
    assert!(router.wiring(b).tracks().filter(is_in_lane).map(Track::length).sum::<Nm>() > Nm::from_um(5000));
    assert!(is_finished(&router) && total(&router) < before + 0.01);
}
