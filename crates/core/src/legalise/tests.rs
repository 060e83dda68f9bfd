use super::*;
use crate::complete::fill_in;
use crate::cost::Prices;
use crate::net::pinned;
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
