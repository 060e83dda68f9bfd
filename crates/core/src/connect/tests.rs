use std::sync::atomic::AtomicBool;

use copperwave_board::{Board, LayerSet};
use copperwave_layout::Layout;

use super::*;
use crate::clock::Clock;
use crate::net::{Neck, Plan, Relaxations, pinned};
use crate::state::Setup;
use crate::wave::WaveKind;
use crate::workbench::{
    BACK, FRONT, WIDTH, at, board, crossroads, draw, front_router, is_finished, length, line, net, pad, pads, router,
    router_with, wall,
};
use copperwave_board::NetId;

fn join(router: &mut Router, net: NetId, prices: Prices) {
    let view = router.view(&[net]);
    let attempt = connect(view, view.plan().net(net), view.wiring(net).clone(), &prices, Bounds::UNLIMITED);
    router.commit(net, attempt);
}

/// A net on both sides of a wall, which has a gap in the middle if `gap` is over zero.
fn walled(gap: f64) -> (Board, NetId) {
    let walls = [wall((9.0, 0.0), (11.0, 10.0 - gap / 2.0)), wall((9.0, 10.0 + gap / 2.0), (11.0, 20.0))];
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)]), walls.concat()]);
    let net = net(&board, "A");
    (board, net)
}

#[test]
fn a_third_pad_joins_the_track_between_the_other_two() {
    let board = board(&[pads("A", &[(2.0, 4.0), (18.0, 4.0), (10.0, 18.0)])]);
    let (mut router, a) = (router(&board), net(&board, "A"));
    draw(&mut router, a, &[(2.0, 4.0), (18.0, 4.0)]);
    join(&mut router, a, Prices::FIRST);
    assert!(is_finished(&router) && length(router.wiring(a)) < 30.5, "{}", length(router.wiring(a)));
}

#[test]
fn a_net_passes_a_wall_on_the_side_of_its_companion() {
    for (ends, side) in [(9.0, 6.0), (11.0, 14.0)] {
        let nets = [pads("A", &[(4.0, 10.0), (16.0, 10.0)]), pads("B", &[(2.0, ends), (18.0, ends)])];
        let board = board(&[nets.concat(), wall((9.0, 7.0), (11.0, 13.0))]);
        let [a, b] = ["A", "B"].map(|name| net(&board, name));
        let mut router = router_with(&board, None, |plan| plan.net_mut(a).companions = vec![b]);
        draw(&mut router, b, &[(2.0, ends), (7.0, side), (13.0, side), (18.0, ends)]);
        join(&mut router, a, Prices { astray: crate::params::strategy::ASTRAY, ..Prices::FIRST });
        let is_on_its_side = |y: i64| (Nm(y).mm() - side).abs() < 2.0;
        assert!(is_finished(&router) && router.wiring(a).tracks().any(|track| is_on_its_side(track.start.y)), "{side}");
    }
}

#[test]
fn a_wall_is_passed_by_vias_unless_the_other_layer_is_closed() {
    let (board, a) = walled(0.0);
    let mut router = router_with(&board, None, |plan| plan.net_mut(a).closed_layers = LayerSet::only(BACK));
    join(&mut router, a, Prices::FIRST);
    assert_eq!((router.missing(), router.wiring(a).copper.len()), (1, 0));
    router.grant(a, Relaxations { opened: LayerSet::only(BACK), ..Relaxations::NONE });
    join(&mut router, a, Prices::FIRST);
    assert!(is_finished(&router) && router.wiring(a).via_count() == 2);
}

#[test]
fn another_net_is_crossed_only_where_overlaps_have_a_price() {
    let (board, [a, b]) = crossroads();
    for (overlap, crosses) in [(None, false), (Some(1), true)] {
        let mut router = front_router(&board);
        draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
        join(&mut router, a, Prices { overlap, ..Prices::FIRST });
        assert_eq!((router.missing(), !router.conflicts(a).is_empty()), (0, crosses));
    }
}

#[test]
fn the_plan_prices_vias_and_layers() {
    let (board, [a, b]) = crossroads();
    let vias_with = |adapt: fn(&mut NetPlan)| {
        let mut router = router_with(&board, None, |plan| adapt(plan.net_mut(a)));
        draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
        join(&mut router, a, Prices::FIRST);
        assert!(is_finished(&router));
        router.wiring(a).via_count()
    };
    assert_eq!(vias_with(|_| {}), 0);
    assert_eq!(vias_with(|plan| plan.via_factor = 0.01), 2);
    assert_eq!(vias_with(|plan| plan.by_layer[FRONT.index()].price_factor = 20.0), 2);
}

#[test]
fn a_search_under_its_own_plan_is_wide_but_for_the_gap_and_leaves_the_router_alone() {
    let (board, a) = walled(0.9);
    let (mut router, wide) = (front_router(&board), Nm::from_um(700));
    let necks = vec![Neck { width: WIDTH, surcharge: 30 }];
    let mut plan = NetPlan { width: wide, necks, relaxations: Relaxations::ALL, ..router.plan().net(a).clone() };
    plan.by_layer[FRONT.index()].full_width = wide;
    let attempt = connect(router.view_for(&plan), &plan, Wiring::default(), &Prices::FIRST, Bounds::UNLIMITED);
    let necked: Nm = attempt.wiring.tracks().filter(|track| track.width < wide).map(|track| track.length()).sum();
    assert!(attempt.missing == 0 && (2.0..4.0).contains(&necked.mm()), "{necked}");
    assert!(router.would_be_legal(a, &attempt.wiring) && router.wiring(a).copper.is_empty());
}

/// If each pad tried in turn to reach all the others, this would run for hours.
#[test]
fn a_large_net_is_given_up_at_once_when_the_time_is_up() {
    let places: Vec<_> = (0..2500).map(|n| (1.0 + 0.35 * f64::from(n % 50), 1.0 + 0.35 * f64::from(n / 50))).collect();
    let board = board(&places.iter().map(|&place| pad("A", place, (0.2, 0.2))).collect::<Vec<_>>());
    let (layout, interrupted) = (Layout::new(&board), AtomicBool::new(true));
    let (plan, clock) = (Plan::new(&layout, None, None), &Clock::new(None, Some(&interrupted), None));
    let setup = Setup { wave: WaveKind::LeastCost, fineness: 1.0, clock, painter: &|_, _| {}, process: None };
    let mut router = Router::new(layout, plan, setup).unwrap();
    join(&mut router, net(&board, "A"), Prices::FIRST);
    assert_eq!((router.missing(), router.work()), (places.len() - 1, 0));
}

#[test]
fn pinned_copper_that_stops_short_is_carried_on_although_another_way_is_shorter() {
    let board = board(&[pads("A", &[(4.0, 10.0), (8.0, 10.0)])]);
    let (mut router, a) = (router(&board), net(&board, "A"));
    draw(&mut router, a, &[(4.0, 10.0), (8.0, 10.0)]);
    let ties = router.wiring(a).ties.iter().copied().filter(|tie| tie.at == at((4.0, 10.0))).collect();
    let hook = line(a, FRONT, WIDTH, &[(4.0, 10.0), (4.0, 17.0), (12.0, 17.0)]);
    router.rewire(a, Wiring { copper: hook.into_iter().map(pinned).collect(), ties }.sorted());
    join(&mut router, a, Prices::FIRST);
    assert!(is_finished(&router) && length(router.wiring(a)) > 20.0, "{}", length(router.wiring(a)));
}
