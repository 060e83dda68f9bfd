//! A tile must be the same whether it was kept in step with the copper or drawn afterwards.

use copperwave_board::{Copper, Track};
use copperwave_grid::Cell;

use super::*;

fn board_of_two_nets() -> Board {
    board(&[pad("B", (6.2, 6.3), "rect (at 0 0 20) (size 1.5 1)")])
}

/// It crosses the corner at which four tiles meet.
fn track(board: &Board, end: f64) -> Copper {
    let (from, to) = (Point::from_mm(2.03, 3.07), Point::from_mm(10.9, end));
    Copper::Track(Track::straight(net(board, "B"), FRONT, from, to, Nm::from_um(300)))
}

fn cells(grid: &Grid, layout: &Layout) -> Vec<Cell> {
    let maps = profiles(layout.board()).map(|profile| grid.cells(grid.map(profile).unwrap(), layout));
    let sites = || nodes(layout, &grid.lattice, FRONT).map(|node| grid.lattice.size().site(node));
    maps.iter().flat_map(|map| sites().map(|site| map.at(site))).collect()
}

fn update(grid: &mut Grid, layout: &Layout) {
    grid.update(layout, &profiles(layout.board()).map(|it| (it, layout.board().all_layers())));
}

#[test]
fn a_tile_that_is_first_read_while_claims_are_due_does_not_get_them_twice() {
    let board = board_of_two_nets();
    let mut layout = Layout::new(&board);
    let (mut late, bare) = (grid(&layout), cells(&grid(&layout), &layout));
    layout.add(track(&board, 9.5));
    late.claim(track(&board, 9.5), 1);
    assert!(cells(&late, &layout) == bare);
    update(&mut late, &layout);
    assert!(cells(&late, &layout) != bare && cells(&late, &layout) == cells(&grid(&layout), &layout));
}

#[test]
fn a_map_that_has_missed_more_claims_than_are_kept_is_drawn_anew() {
    let board = board_of_two_nets();
    let mut layout = Layout::new(&board);
    let mut stale = grid(&layout);
    let bare = cells(&stale, &layout);
    layout.add(track(&board, 9.5));
    stale.claim(track(&board, 9.5), 1);
    (0..200_000).for_each(|turn| stale.claim(track(&board, 5.0), [1, -1][turn % 2]));
    update(&mut stale, &layout);
    assert!(cells(&stale, &layout) != bare && cells(&stale, &layout) == cells(&grid(&layout), &layout));
}
