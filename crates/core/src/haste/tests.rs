use std::sync::atomic::AtomicBool;

use copperwave_board::Board;
use copperwave_layout::Layout;

use super::*;
use crate::clock::Clock;
use crate::net::{Plan, pinned};
use crate::state::Setup;
use crate::wave::WaveKind;
use crate::workbench::{FRONT, WIDTH, crossroads, is_finished, is_legal, lay, line};

static INTERRUPTED: AtomicBool = AtomicBool::new(true);

fn interrupted_router(board: &Board, grants_respite: bool) -> Router<'_> {
    let clock = Box::leak(Box::new(Clock::new(None, Some(&INTERRUPTED), None).with_respite(grants_respite)));
    let layout = Layout::new(board);
    let plan = Plan::new(&layout, None, None);
    let setup = Setup { wave: WaveKind::LeastCost, fineness: 2.0, clock, painter: &|_, _| {}, process: None };
    Router::new(layout, plan, setup).unwrap()
}

fn cross_pinned(router: &mut Router, nets: [NetId; 2]) {
    for (net, ends) in nets.into_iter().zip([[(4.0, 10.0), (16.0, 10.0)], [(10.0, 4.0), (10.0, 16.0)]]) {
        lay(router, net, line(net, FRONT, WIDTH, &ends).into_iter().map(pinned).collect());
    }
}

#[test]
fn a_run_that_is_interrupted_at_once_still_makes_its_easy_connections() {
    let (board, nets) = crossroads();
    let mut router = interrupted_router(&board, true);
    fill_in(&mut router, &nets, &Prices::FIRST);
    assert_eq!(router.missing(), 2);
    salvage(&mut router, nets.to_vec());
    assert!(is_finished(&router) && router.clock().has_run_out());
}

#[test]
fn hasty_negotiation_moves_even_pinned_copper() {
    let (board, nets) = crossroads();
    let mut router = crate::workbench::router(&board);
    cross_pinned(&mut router, nets);
    negotiate(&mut router, &nets);
    assert!(is_finished(&router));
}

#[test]
fn without_a_respite_conflicts_are_only_ripped_up() {
    let (board, nets) = crossroads();
    let mut router = interrupted_router(&board, false);
    cross_pinned(&mut router, nets);
    salvage(&mut router, nets.to_vec());
    assert!(is_legal(&router) && router.missing() == 1);
}
