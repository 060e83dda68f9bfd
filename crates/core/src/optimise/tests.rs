use super::*;
use crate::net::pinned;
use crate::workbench::{BACK, FRONT, WIDTH, crossroads, draw, is_finished, lay, length, line, router, via};

#[test]
fn polish_takes_out_vias_that_are_no_longer_needed() {
    let (board, [a, b]) = crossroads();
    let mut router = router(&board);
    draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
    let hop = [
        line(a, FRONT, WIDTH, &[(4.0, 10.0), (8.0, 10.0)]),
        line(a, BACK, WIDTH, &[(8.0, 10.0), (12.0, 10.0)]),
        line(a, FRONT, WIDTH, &[(12.0, 10.0), (16.0, 10.0)]),
        vec![via(&board, a, (8.0, 10.0)), via(&board, a, (12.0, 10.0))],
    ];
    lay(&mut router, a, hop.concat());
    assert_eq!(router.wiring(a).via_count(), 2);
    polish(&mut router, &[a, b]);
    assert!(is_finished(&router) && router.wiring(a).via_count() == 0);
}

#[test]
fn polish_shortens_a_detour_unless_it_is_pinned() {
    let (board, [a, _]) = crossroads();
    let detour = line(a, FRONT, WIDTH, &[(4.0, 10.0), (4.0, 18.0), (16.0, 18.0), (16.0, 10.0)]);
    let polished = |copper| {
        let mut router = router(&board);
        lay(&mut router, a, copper);
        polish(&mut router, &[a]);
        length(router.wiring(a))
    };
    assert!(polished(detour.clone()) < 12.5);
    assert_eq!(polished(detour.into_iter().map(pinned).collect()), 28.0);
}

#[test]
fn of_two_nets_that_would_take_the_same_room_only_the_first_does() {
    let (board, [a, b]) = crossroads();
    let mut wishes = router(&board);
    draw(&mut wishes, a, &[(4.0, 10.0), (16.0, 10.0)]);
    draw(&mut wishes, b, &[(10.0, 4.0), (10.0, 16.0)]);
    let mut router = router(&board);
    assert_eq!(improve(&mut router, &[b, a], |_, net| Some(wishes.wiring(net).clone())), [b]);
    assert!(router.wiring(a).copper.is_empty());
}
