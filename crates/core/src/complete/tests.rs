use super::*;
use crate::workbench::{board, front_router, is_finished, net, pads};

#[test]
fn a_net_that_is_shut_in_takes_the_way_of_one_that_has_another() {
    let (board, nets) = crate::workbench::contested_gap();
    let mut router = front_router(&board);
    fill_in(&mut router, &nets, &Prices::FIRST);
    assert_eq!(router.missing(), 1);
    barge_in(&mut router, &nets, &Prices::FIRST, u64::MAX);
    assert!(is_finished(&router));
}

#[test]
fn barging_in_changes_nothing_where_only_one_of_two_nets_fits() {
    let board = board(&[pads("A", &[(1.0, 10.0), (19.0, 10.0)]), pads("B", &[(10.0, 1.0), (10.0, 19.0)])]);
    let (mut router, nets) = (front_router(&board), ["A", "B"].map(|name| net(&board, name)));
    fill_in(&mut router, &nets, &Prices::FIRST);
    let before = router.routing();
    barge_in(&mut router, &nets, &Prices::FIRST, u64::MAX);
    assert!(router.missing() == 1 && router.routing() == before);
}
