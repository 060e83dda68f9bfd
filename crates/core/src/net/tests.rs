use copperwave_board::{Copper, NetId, Nm};

use super::*;
use crate::workbench::{BACK, FRONT, Place, WIDTH, at, board, length, line, net, pad, pads, router, via};

const NET: NetId = NetId(0);

/// With lines on the front, and a terminal at each of the `tied` places.
fn wiring(lines: &[&[Place]], tied: &[Place]) -> Wiring {
    let tie = |(index, &place)| Tie { at: at(place), layer: FRONT, terminal: TerminalId(index), anchor: at(place) };
    let copper = lines.iter().flat_map(|places| line(NET, FRONT, WIDTH, places)).collect();
    Wiring { copper, ties: tied.iter().enumerate().map(tie).collect() }
}

/// Three terminals round a fork at (5, 0). The leg to the last has a corner.
fn tee() -> Wiring {
    let lines: [&[Place]; 2] = [&[(0.0, 0.0), (5.0, 0.0), (10.0, 0.0)], &[(5.0, 0.0), (5.0, 3.0), (7.0, 5.0)]];
    wiring(&lines, &[(0.0, 0.0), (10.0, 0.0), (7.0, 5.0)]).normalised()
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> usize {
    items.into_iter().collect::<std::collections::BTreeSet<_>>().len()
}

#[test]
fn a_fork_parts_runs_and_branches_but_not_pieces() {
    let tee = tee();
    let graph = Graph::new(&tee);
    assert_eq!((graph.vertices.len(), graph.runs().len(), distinct(graph.branches().iter())), (5, 3, 3));
    assert_eq!(distinct(graph.pieces(3).of_terminals()), 1);
    assert_eq!(distinct(graph.pieces(4).of_terminals()), 2);
}

#[test]
fn ripping_up_a_track_takes_its_branch_and_mends_the_fork() {
    let tee = tee();
    let slanted = tee.copper.iter().position(|copper| copper.ends().1 == at((7.0, 5.0)));
    let ends = [(0.0, 0.0), (10.0, 0.0)];
    assert_eq!(tee.without_branches_of(slanted), wiring(&[&ends], &ends).normalised());
}

#[test]
fn a_pinned_via_stays_with_the_bent_track_from_its_pad() {
    let mut bone = wiring(&[&[(0.0, 0.0), (1.0, 0.0), (1.5, 0.5)]], &[(0.0, 0.0)]);
    bone.copper.push(via(&board(&[pads("A", &[(1.0, 1.0)])]), NET, (1.5, 0.5)));
    assert_eq!([true, false].map(|is_held| bone.repinned(|_, _| is_held).copper.len()), [3, 0]);
}

#[test]
fn normalising_drops_stubs_and_idle_vias_and_merges_straight_tracks() {
    let ends = [(0.0, 0.0), (9.0, 0.0)];
    let mut untidy = wiring(&[&[(9.0, 0.0), (3.0, 0.0), (0.0, 0.0)], &[(3.0, 0.0), (3.0, 2.0), (4.0, 3.0)]], &ends);
    untidy.copper.push(via(&board(&[pads("A", &[(1.0, 1.0)])]), NET, (3.0, 0.0)));
    assert_eq!(untidy.normalised(), wiring(&[&ends], &ends).sorted());
}

#[test]
fn only_a_via_joins_tracks_on_two_layers() {
    let mut hop = wiring(&[&[(0.0, 0.0), (2.0, 0.0)], &[(6.0, 0.0), (8.0, 0.0)]], &[(0.0, 0.0), (8.0, 0.0)]);
    hop.copper.extend(line(NET, BACK, WIDTH, &[(2.0, 0.0), (6.0, 0.0)]));
    assert_eq!(distinct(Graph::new(&hop).pieces(2).of_terminals()), 2);
    let board = board(&[pads("A", &[(1.0, 1.0)])]);
    hop.copper.extend([(2.0, 0.0), (6.0, 0.0)].map(|place| via(&board, NET, place)));
    let graph = Graph::new(&hop);
    assert_eq!(
        (distinct(graph.pieces(2).of_terminals()), distinct(graph.branches().iter()), graph.runs().len()),
        (1, 1, 3)
    );
}

#[test]
fn a_hole_takes_the_copper_near_it_and_little_more() {
    let ends = [(0.0, 0.0), (20.0, 0.0)];
    let rest = wiring(&[&ends], &ends).with_holes(&[at((10.0, 0.0))], Nm::from_um(2000));
    assert_eq!((rest.copper.len(), rest.ties.len()), (2, 2));
    assert!((15.0..=16.0).contains(&length(&rest)), "{}", length(&rest));
}

#[test]
fn pinned_copper_outlasts_a_rip_up_and_is_joined_only_at_its_loose_end() {
    let mut whole = wiring(&[&[(0.0, 0.0), (5.0, 0.0), (8.0, 3.0)]], &[(0.0, 0.0), (8.0, 3.0)]);
    whole.copper[0] = pinned(whole.copper[0]);
    let kept = Wiring::default().with_pinned_of(&whole);
    assert_eq!((&kept.copper[..], &kept.ties[..]), (&whole.copper[..1], &whole.ties[..1]));
    let may_join = |place| LooseEnds::of(&kept).may_join(&kept.copper[0], at(place));
    assert!(may_join((4.8, 0.0)) && !may_join((2.0, 0.0)));
    assert!(matches!(unpinned(kept.copper[0]), Copper::Track(track) if !track.locked));
}

#[test]
fn a_plan_counts_touching_pads_as_one_terminal_and_necks_down_to_fine_pads() {
    let board = board(&[pads("A", &[(5.0, 5.0), (5.5, 5.0), (9.0, 5.0)]), pad("A", (15.0, 5.0), (1.0, 0.1))]);
    let router = router(&board);
    let plan = router.plan().net(net(&board, "A"));
    assert_eq!((plan.connections(), plan.missing(&Wiring::default())), (2, 2));
    let least = board.track_widths(plan.net, FRONT).min.max(Nm::from_um(100));
    assert_eq!((plan.width, plan.narrowest()), (WIDTH, least));
}
