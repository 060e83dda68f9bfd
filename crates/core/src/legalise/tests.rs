use super::*;
use crate::clock::Clock;
use crate::net::{Plan, pinned};
use crate::state::Setup;
use crate::wave::WaveKind;
use crate::workbench::{
    FRONT, WIDTH, board, draw, front_router, is_finished, is_legal, lay, line, net, pads, router, via,
};

#[test]
fn the_branch_with_the_most_rivals_goes_and_finds_another_way() {
    let posts = [("B", 8.0), ("C", 12.0)];
    let ends = |x: f64| [(x, 6.0), (x, 14.0)];
    let board = board(&[pads("A", &[(3.0, 10.0), (17.0, 10.0)]), posts.map(|(name, x)| pads(name, &ends(x))).concat()]);
    let (mut router, a) = (front_router(&board), net(&board, "A"));
    draw(&mut router, a, &[(3.0, 10.0), (17.0, 10.0)]);
    posts.into_iter().for_each(|(name, x)| draw(&mut router, net(&board, name), &ends(x)));

    rip_up_conflicts(&mut router);
    assert!(is_legal(&router));
    assert_eq!((router.missing(), router.net(a).missing), (1, 1));
    fill_in(&mut router, &[a], &Prices::FIRST);
    assert!(is_finished(&router));
}

#[test]
fn a_run_that_is_interrupted_at_once_still_makes_its_easy_connections() {
    let (board, nets) = crate::workbench::crossroads();
    let (layout, interrupted) = (copperwave_layout::Layout::new(&board), true.into());
    let (plan, clock) = (Plan::new(&layout, None, None), &Clock::new(None, Some(&interrupted), None));
    let setup = Setup { wave: WaveKind::LeastCost, fineness: 2.0, clock, painter: &|_, _| {}, process: None };
    let mut router = Router::new(layout, plan, setup).unwrap();
    fill_in(&mut router, &nets, &Prices::FIRST);
    assert_eq!(router.missing(), 2);
    salvage(&mut router, nets.to_vec());
    assert!(is_finished(&router) && clock.has_run_out());
}

#[test]
fn a_track_across_a_dog_bone_goes_and_the_dog_bone_stays() {
    let (board, nets) = crate::workbench::crossroads();
    for (holder, other, ball, ends) in [
        (nets[0], nets[1], (4.0, 10.0), [(10.0, 4.0), (10.0, 16.0)]),
        (nets[1], nets[0], (10.0, 4.0), [(4.0, 10.0), (16.0, 10.0)]),
    ] {
        let mut router = router(&board);
        let bone = [line(holder, FRONT, WIDTH, &[ball, (10.0, 9.7)]), vec![via(&board, holder, (10.0, 9.7))]];
        lay(&mut router, holder, bone.concat().into_iter().map(pinned).collect());
        draw(&mut router, other, &ends);

        rip_up_conflicts(&mut router);
        assert_eq!([holder, other].map(|net| router.wiring(net).copper.len()), [2, 0]);
    }
}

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
