use copperwave_board::{LayerSet, Routing};

use super::*;
use crate::optimise::{polish, tidy};
use crate::workbench::{
    BACK, FRONT, board, contested_gap, front_router, is_finished, is_legal, pads, router, router_with,
};

#[test]
fn rank_comes_before_length_in_the_order() {
    let (board, [short, long]) = contested_gap();
    assert_eq!(order(&router(&board), 0), [short, long]);
    assert_eq!(order(&router_with(&board, None, |plan| plan.net_mut(long).rank = -1), 0), [long, short]);
}

#[test]
fn a_board_that_cannot_be_finished_ends_legal_with_all_that_fits() {
    let board = board(&[pads("A", &[(0.9, 10.0), (19.1, 10.0)]), pads("B", &[(10.0, 0.9), (10.0, 19.1)])]);
    let mut router = front_router(&board);
    climb(&mut router, &mut [], 0, true);
    assert!(is_legal(&router) && router.missing() == 1);
}

#[test]
fn reserved_layers_are_opened_one_group_at_a_time() {
    let board = board(&[pads("A", &[(0.9, 10.0), (19.1, 10.0)])]);
    let (front, back) = (LayerSet::only(FRONT), LayerSet::only(BACK));
    let router = router_with(&board, None, |plan| plan.reserved_layers = vec![LayerSet::NONE, back, front | back]);
    let steps = std::iter::successors(Some(Relaxations::NONE), |&so_far| router.plan().opened_further(so_far));
    assert_eq!(Vec::from_iter(steps.map(|step| step.opened)), [LayerSet::NONE, back, front | back]);
}

#[test]
fn a_board_that_needs_rip_up_is_routed_alike_on_any_number_of_threads() {
    // More nets than a batch holds, each with three pads scattered over an array.
    let place = |index: usize| (2.5 + 2.1 * (index % 8) as f64, 2.5 + 2.1 * (index / 8) as f64);
    let nets = (0..18).map(|net| pads(&format!("N{net}"), &[0, 1, 2].map(|pad| place((net * 3 + pad) * 27 % 64))));
    let board = board(&nets.collect::<Vec<_>>());
    let route = |threads: usize| -> (Routing, u64) {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut router = router(&board);
            let nets = order(&router, 0);
            let terms = Terms { prices: Prices::FIRST, on_offer: None, pace: Pace::Quickening };
            Negotiation::new(&router, &nets, terms).run(&mut router, &mut []);
            assert!(nets.iter().map(|&net| router.net(net).tries).sum::<u32>() > 20, "too little was ripped up");
            climb(&mut router, &mut [], 0, false);
            polish(&mut router, &nets);
            tidy::tidy(&mut router, &nets);
            assert!(is_finished(&router));
            (router.routing(), router.work())
        })
    };
    let alone = route(1);
    assert!(alone == route(2) && alone == route(5));
}
