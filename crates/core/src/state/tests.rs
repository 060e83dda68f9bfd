use copperwave_board::{Copper, NetId, Nm};
use copperwave_grid::{Cell, Claimant};

use super::*;
use crate::net::{is_pinned, pinned};
use crate::workbench::{FRONT, WIDTH, at, crossroads, draw, lay, line, router, via};

/// Of the maps for a net's tracks and vias.
fn cells(router: &mut Router, net: NetId) -> Vec<Cell> {
    let view = router.view(&[net]);
    let (grid, plan, size) = (view.grid(), view.plan().net(net), view.grid().lattice.size());
    let maps = [(plan.track_profile(plan.width), size.cells()), (plan.via_profile(), size.sites())];
    let of_map = |(profile, count)| {
        (0..count).map(move |index| grid.cells(grid.map(profile).unwrap(), view.router().layout()).at(index))
    };
    maps.into_iter().flat_map(of_map).collect()
}

#[test]
fn a_view_shows_the_grid_that_would_be_drawn_afresh() {
    let (board, [a, b]) = crossroads();
    let mut router = router(&board);
    draw(&mut router, a, &[(4.0, 10.0), (16.0, 10.0)]);
    router.view(&[a]);
    draw(&mut router, a, &[(4.0, 10.0), (10.0, 2.0), (16.0, 10.0)]);
    draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
    router.refit(b, vec![via(&board, b, (3.0, 3.0))]);
    router.view(&[a]);
    let mut plan = router.plan().net(b).clone();
    plan.by_layer[0].yields_to_vias = true;
    router.replan(plan, router.wiring(b).clone());

    let kept_in_step = cells(&mut router, a);
    router.regrid(crate::params::strategy::USUAL_FINENESS, (0.0, 0.0)).unwrap();
    assert!(kept_in_step == cells(&mut router, a));
    router.assert_in_step();
}

#[test]
fn a_transaction_that_fails_changes_nothing() {
    let (board, [a, b]) = crossroads();
    let mut router = router(&board);
    draw(&mut router, a, &[(4.0, 10.0), (16.0, 10.0)]);
    let before = (router.routing(), router.missing(), cells(&mut router, a));
    let change = |router: &mut Router| {
        router.replan(NetPlan { width: Nm::from_um(500), ..router.plan().net(a).clone() }, Wiring::default());
        draw(router, b, &[(10.0, 4.0), (10.0, 16.0)]);
        router.refit(b, vec![via(&board, b, (3.0, 3.0))]);
        router.view(&[a]);
    };
    assert!(!router.transaction(|router| (change(router), false).1));
    assert!(before == (router.routing(), router.missing(), cells(&mut router, a)));
    assert_eq!(router.plan().net(a).width, WIDTH);
    router.assert_in_step();

    assert!(router.transaction(|router| (change(router), true).1));
    assert_eq!((router.net(a).missing, router.net(b).missing, router.routing().vias.len()), (1, 0, 1));
}

#[test]
fn a_fitting_outlasts_its_nets_wiring_and_is_in_the_way_of_others() {
    let (board, [a, b]) = crossroads();
    let mut router = router(&board);
    router.refit(b, vec![via(&board, b, (7.0, 10.0))]);
    router.start_over(|_| Wiring::default());
    let size = router.grid().lattice.size();
    let under = size.index(router.grid().lattice.nearest(at((7.0, 10.0)), FRONT));
    assert!(cells(&mut router, a)[under].is_claimed_against(Claimant::new(a)));
    assert!(!router.fits(&via(&board, b, (7.2, 10.0)), std::iter::empty()), "the holes would meet");
    draw(&mut router, a, &[(4.0, 10.0), (16.0, 10.0)]);
    assert_eq!(router.conflicts(a).len(), 1);
}

#[test]
fn the_routing_has_no_trace_of_pinning() {
    let (board, [a, _]) = crossroads();
    let mut router = router(&board);
    lay(&mut router, a, line(a, FRONT, WIDTH, &[(4.0, 10.0), (16.0, 10.0)]).into_iter().map(pinned).collect());
    assert!(is_pinned(router.wiring(a).copper[0].item()));
    assert!(!is_pinned(Copper::Track(router.routing().tracks[0]).item()));
}

#[test]
#[should_panic(expected = "no net owns")]
fn copper_that_bypasses_the_state_is_caught() {
    let (board, [a, _]) = crossroads();
    let mut router = router(&board);
    router.layout.add(via(&board, a, (3.0, 3.0)));
    router.assert_in_step();
}
