use copperwave_board::LayerSet;

use super::*;
use crate::complete::fill_in;
use crate::net::{Plan, Wiring, is_pinned, pinned};
use crate::workbench::{
    FRONT, WIDTH, board, contested_gap, crossroads, draw, front_router, is_finished, lay, length, line, pads,
    router_with, wall,
};

const TERMS: Terms = Terms { prices: Prices::FIRST, on_offer: None, pace: Pace::Quickening };

#[test]
fn a_net_gives_up_the_gap_that_another_cannot_do_without() {
    let (board, nets) = contested_gap();
    let mut router = front_router(&board);
    fill_in(&mut router, &nets, &Prices::FIRST);
    assert_eq!(router.missing(), 1, "routing in turn is not enough");
    assert_eq!(Negotiation::new(&router, &nets, TERMS).run(&mut router, &mut []), 0);
    assert!(is_finished(&router) && router.net(nets[0]).tries > 0);
}

#[test]
fn an_urgent_net_leaves_the_detour_to_the_other() {
    let (board, nets) = crossroads();
    for urgent in nets {
        let mut router = router_with(&board, Some(LayerSet::only(FRONT)), |plan| plan.net_mut(urgent).urgency = 6.0);
        assert_eq!(Negotiation::new(&router, &nets, TERMS).run(&mut router, &mut []), 0);
        assert_eq!(nets.map(|net| length(router.wiring(net)) < 12.5), nets.map(|net| net == urgent));
    }
}

#[test]
fn a_conflict_that_has_no_way_out_is_given_up_and_counted() {
    let board = board(&[pads("A", &[(0.9, 10.0), (19.1, 10.0)]), pads("B", &[(10.0, 0.9), (10.0, 19.1)])]);
    let mut router = front_router(&board);
    let nets = router.routed_nets();
    assert_eq!(Negotiation::new(&router, &nets, TERMS).run(&mut router, &mut []), 1);
    assert!(ConflictGraph::of(&router, &nets).are_rivals(nets[0], nets[1]));
}

#[test]
fn the_nets_of_a_bus_see_each_other_in_their_first_round() {
    let lines = [("A", 1.0), ("B", 2.5)].map(|(net, y)| pads(net, &[(2.0, y), (18.0, y)]));
    let board = board(&[lines.concat(), wall((9.0, 0.0), (11.0, 4.0))]);
    let mut router = front_router(&board);
    let nets = router.routed_nets();
    let (negotiation, none) = (Negotiation::new(&router, &nets, TERMS), ConflictGraph::of(&router, &[]));
    Negotiation { overlap: 300.0, ..negotiation }.play_round(&mut router, &mut [], &none, nets.clone());
    assert!(router.missing() == 0 && ConflictGraph::of(&router, &nets).is_empty());
}

/// Lays one net straight across the board in the first round.
struct Ruler(Option<NetId>);

impl Participant for Ruler {
    fn take_turn(&mut self, router: &mut Router) -> Vec<NetId> {
        let track = |net| line(net, FRONT, WIDTH, &[(4.0, 10.0), (16.0, 10.0)]).into_iter().map(pinned).collect();
        self.0.take().inspect(|&net| lay(router, net, track(net))).into_iter().collect()
    }
}

#[test]
fn others_give_way_to_what_a_participant_has_pinned() {
    let (board, [a, b]) = crossroads();
    let mut router = front_router(&board);
    draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
    assert_eq!(Negotiation::new(&router, &[a, b], TERMS).run(&mut router, &mut [&mut Ruler(Some(a))]), 0);
    assert!(is_finished(&router) && matches!(router.wiring(a).copper[..], [only] if is_pinned(only.item())));
}

#[test]
fn a_shake_clears_the_copper_round_a_conflict_and_keeps_the_rest() {
    let (board, [a, b]) = crossroads();
    let mut router = front_router(&board);
    draw(&mut router, a, &[(4.0, 10.0), (16.0, 10.0)]);
    draw(&mut router, b, &[(10.0, 4.0), (10.0, 16.0)]);
    Negotiation::new(&router, &[a, b], TERMS).shake(&mut router, Nm::from_um(2000), &mut fastrand::Rng::with_seed(1));
    assert!(ConflictGraph::of(&router, &[a, b]).is_empty());
    assert!(router.missing() == 2 && *router.wiring(a) != Wiring::default());
}

#[test]
fn a_net_that_keeps_losing_looks_further_and_may_neck_down() {
    let (board, [a, _]) = crossroads();
    let mut router = front_router(&board);
    let terms = Terms { on_offer: Some(Relaxations { neck_down: true, ..Relaxations::NONE }), ..TERMS };
    let state = |router: &Router| {
        (
            schedule::bounds(router, a, false, terms.pace).margin,
            schedule::relaxations(router, a, terms.on_offer).neck_down,
        )
    };
    let margin = router.plan().net(a).margin;
    assert_eq!(state(&router), (margin.first, false));
    (0..100).for_each(|_| router.count_try(a));
    assert_eq!(state(&router), (margin.widest, true));
}

#[test]
fn the_same_work_makes_a_small_board_hastier_than_a_large_one() {
    let prices_after_some_work = |pad_count: u8| {
        let place = |index: u8| (2.0 + 1.2 * f64::from(index % 14), 2.0 + 1.2 * f64::from(index / 14));
        let board = board(&[pads("A", &Vec::from_iter((0..pad_count).map(place)))]);
        let mut router = front_router(&board);
        let net = router.routed_nets()[0];
        router.add_work(500_000);
        router.count_try(net);
        (
            schedule::prices(&router, net, Prices::FIRST, TERMS.pace).via,
            schedule::growth(&router, router.work(), TERMS.pace),
        )
    };
    let (small, large) = (prices_after_some_work(2), prices_after_some_work(190));
    assert!(small.0 < large.0 && small.1 > large.1, "{small:?} {large:?}");
}

#[test]
fn on_patient_terms_a_dear_layer_is_as_good_as_any() {
    let (board, nets) = crossroads();
    let on_back = |terms: Terms| {
        let dear = |plan: &mut Plan| nets.iter().for_each(|&net| plan.net_mut(net).by_layer[1].price_factor = 50.0);
        let mut router = router_with(&board, None, dear);
        assert_eq!(Negotiation::new(&router, &nets, terms).run(&mut router, &mut []), 0);
        assert!(is_finished(&router));
        router.layout().tracks().any(|track| track.layer != FRONT)
    };
    assert!(!on_back(TERMS), "one net goes round the other's pad");
    let short_hop =
        Terms { prices: Prices { via: Nm::from_um(1000), ..TERMS.made_patient().prices }, ..TERMS.made_patient() };
    assert!(on_back(short_hop));
}
