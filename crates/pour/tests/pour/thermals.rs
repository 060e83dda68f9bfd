use copperwave_board::{Board, Copper, LayerSet, Nm, PadId, PadJoin, Shape, Side, ZoneId};
use copperwave_layout::Connectivity;
use copperwave_pour::{Filler, Starved, feed_thermals, starved_thermals};

use crate::boards::*;
use crate::{is_filled, poured};

/// Round three sides of the pad of `one_pad`, open to the right.
const CUP: [Place; 4] = [(11.0, 8.7), (8.7, 8.7), (8.7, 11.3), (11.0, 11.3)];

fn one_pad() -> Board {
    let mut board = square_board(20.0);
    board.pads = vec![square_pad(GROUND, (10.0, 10.0)), square_pad(GROUND, (3.0, 3.0))];
    board
}

/// Feeds the thermals, checks that this was legal and enough, and returns the new tracks.
fn fed(board: &Board, copper: &[Copper]) -> Vec<Copper> {
    let (mut layout, fills) = poured(board, copper);
    assert_ne!(starved_thermals(&layout, &fills), []);
    let ids = feed_thermals(&mut layout, &fills, |_, _| true);
    let added: Vec<_> = layout.added().filter(|(id, _)| ids.contains(id)).map(|(_, copper)| *copper).collect();
    assert!(added.iter().all(|track| layout.is_clear(track)));
    assert_eq!(Filler::new(&layout).fill(&layout), fills);
    assert_eq!(starved_thermals(&layout, &fills), []);
    added
}

#[test]
fn a_pad_joins_as_the_zone_says() {
    for (join, expected) in
        [(PadJoin::Thermal, [true, false]), (PadJoin::Solid, [true, true]), (PadJoin::None, [false, false])]
    {
        let mut board = one_pad();
        board.zones[0].pad_join = join;
        let (_, fills) = poured(&board, &[]);
        assert_eq!([10.24, 10.26].map(|y| is_filled(&fills, (10.7, y))), expected, "{join:?}");
    }
}

#[test]
fn a_round_pad_has_diagonal_spokes_and_an_open_hole() {
    let mut board = square_board(20.0);
    board.pads.push(round_pad(GROUND, (10.0, 10.0)));
    let (_, fills) = poured(&board, &[]);
    assert_eq!(
        [(10.75, 10.75), (11.05, 10.0), (10.0, 10.0)].map(|place| is_filled(&fills, place)),
        [true, false, false]
    );
}

#[test]
fn a_stroked_fill_parts_where_only_a_sliver_runs_round_a_hole() {
    let mut board = square_board(20.0);
    board.pads.push(round_pad(GROUND, (10.0, 10.0)));
    let hole = board.pads[0].hole.as_ref().unwrap().radius();
    board.zones[0].outline = vec![rectangle((2.0, 8.8), (18.0, 11.2))];
    board.zones[0].spoke_width = Nm::round((hole + Nm::from_um(30)).f64() * std::f64::consts::SQRT_2);
    assert_eq!(poured(&board, &[]).1.len(), 1);
    board.zones[0].stroked = true;
    assert_eq!(poured(&board, &[]).1.len(), 2);
}

#[test]
fn spokes_under_the_minimum_thickness_are_left_out() {
    let mut board = one_pad();
    board.zones[0].spoke_width = Nm::from_mm(0.24);
    let (layout, fills) = poured(&board, &[]);
    assert_eq!(Connectivity::new(&layout, &fills).open_count(GROUND), 1);
    assert_eq!(starved_thermals(&layout, &fills), []);
}

#[test]
fn the_spokes_of_close_pads_meet() {
    let mut board = one_pad();
    board.pads.push(square_pad(GROUND, (11.7, 10.0)));
    assert!(is_filled(&poured(&board, &[]).1, (10.85, 10.0)));
}

#[test]
fn one_spoke_starves_a_pad_and_a_track_feeds_it() {
    let (board, cup) = (one_pad(), tracks(SIGNAL, &CUP));
    let (layout, fills) = poured(&board, &cup);
    let expected = Starved { pad: PadId(0), zone: ZoneId(0), layer: FRONT, spokes: 1, needed: 2 };
    assert_eq!(starved_thermals(&layout, &fills), [expected]);
    assert_eq!(fed(&board, &cup).len(), 1);
}

#[test]
fn a_feeding_track_makes_a_second_path_where_there_is_room() {
    let short_cup = [(10.2, 8.7), (8.7, 8.7), (8.7, 11.3), (10.2, 11.3)];
    let (start, end) = fed(&one_pad(), &tracks(SIGNAL, &short_cup))[0].ends();
    assert_eq!((start, (end - start).x), (at((10.0, 10.0)), (end - start).y.abs()));
}

#[test]
fn a_rule_for_more_spokes_gets_more_tracks() {
    let mut board = one_pad();
    board.rules.minimums.spokes = 4;
    assert_eq!(fed(&board, &tracks(SIGNAL, &CUP)).len(), 3);
}

#[test]
fn spokes_into_a_dead_end_count_only_where_there_are_no_others() {
    let mut board = one_pad();
    board.pads[0] = round_pad(GROUND, (10.0, 10.0));
    board.zones[0].layers = LayerSet::first(2);
    let mut copper = tracks(SIGNAL, &[(7.0, 7.0), (13.0, 7.0), (13.0, 13.0), (7.0, 13.0), (7.0, 7.0)]);
    let (layout, fills) = poured(&board, &copper);
    assert_eq!(starved_thermals(&layout, &fills), []);

    // A track on the back that ends under the walled piece counts, and the piece's own spokes then do not.
    let Copper::Track(mut stub) = tracks(GROUND, &[(10.0, 10.0), (12.0, 10.0)])[0] else { unreachable!() };
    stub.layer = board.outer_layer(Side::Back);
    copper.push(Copper::Track(stub));
    assert_eq!(fed(&board, &copper).len(), 1);
}

#[test]
fn a_pad_without_room_stays_starved() {
    let mut board = one_pad();
    board.rules.minimums.track_width = Nm::from_mm(2.5);
    let (mut layout, fills) = poured(&board, &tracks(SIGNAL, &CUP));
    assert_eq!(feed_thermals(&mut layout, &fills, |_, _| true), []);
    assert_eq!(starved_thermals(&layout, &fills).len(), 1);
}

#[test]
fn a_track_that_only_just_meets_the_pad_neither_joins_nor_feeds_it() {
    let board = one_pad();
    let count = |start: f64| {
        let copper = [tracks(SIGNAL, &CUP), tracks(GROUND, &[(start, 10.4), (12.0, 10.4)])].concat();
        let (layout, fills) = poured(&board, &copper);
        (Connectivity::new(&layout, &[]).open_count(GROUND), starved_thermals(&layout, &fills).len())
    };
    assert_eq!([10.599, 10.6].map(count), [(1, 0), (2, 1)]);
}

#[test]
fn a_fine_pin_is_fed_from_its_end() {
    let mut board = one_pad();
    board.rules.minimums.track_width = Nm::from_mm(0.5);
    let ring = rectangle((8.5, 9.85), (11.5, 10.15)).outer;
    board.pads[0].copper[0].shapes = vec![Shape::Polygon { ring, radius: Nm::ZERO }];
    board.pads[0].copper[0].size = (Nm::from_mm(3.0), Nm::from_mm(0.3));
    let sheath = tracks(SIGNAL, &[(10.7, 9.54), (8.0, 9.54), (8.0, 10.46), (10.7, 10.46)]);
    assert_eq!(fed(&board, &sheath)[0].ends().0, at((11.35, 10.0)));
}
