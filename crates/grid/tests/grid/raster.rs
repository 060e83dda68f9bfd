use copperwave_board::{Copper, Track};
use copperwave_grid::{Claimant, PadContact};

use super::*;

/// Other nets' pads of each kind of shape, at odd places and angles. The long one is drawn edge by edge.
fn obstacles() -> Board {
    board(&[
        pad("B", (4.03, 3.11), "rect (at 0 0 33) (size 2 0.7)"),
        pad("C", (8.47, 3.52), "circle (at 0 0) (size 1.3 1.3)"),
        pad("B", (3.29, 6.57), "oval (at 0 0 70) (size 2 0.9)"),
        pad("C", (6.01, 9.53), "rect (at 0 0 7) (size 9 1.1)"),
        pad("A", (8.11, 6.43), "rect (at 0 0) (size 0.9 0.9)"),
    ])
}

#[test]
fn a_cell_admits_copper_just_where_the_layout_does() {
    let board = obstacles();
    let layout = Layout::new(&board);
    let (grid, a) = (grid(&layout), Claimant::new(net(&board, "A")));
    for (profile, layer) in profiles(&board).into_iter().zip([FRONT, grid.lattice.via_layer()]) {
        let (cells, mut blocked) = (grid.cells(grid.map(profile).unwrap(), &layout), 0);
        for node in nodes(&layout, &grid.lattice, layer) {
            let admits = cells.at(grid.lattice.size().site(node)).admits(a);
            assert_eq!(admits, layout.is_clear(&profile.probe(&board, FRONT, grid.lattice.place(node))), "{node:?}");
            blocked += usize::from(!admits);
        }
        assert!(blocked > 500);
    }
}

#[test]
fn a_step_between_free_cells_is_barred_if_it_would_graze_a_corner() {
    let place = |index: u8| (3.0 + 1.53 * f64::from(index % 5), 3.0 + 1.57 * f64::from(index / 5));
    let board = board(&Vec::from_iter((0..25).map(|index| pad("B", place(index), "rect (at 0 0) (size 0.3 0.3)"))));
    let layout = Layout::new(&board);
    let (grid, a, mut barred) = (grid(&layout), net(&board, "A"), 0);
    let (lattice, cells) = (&grid.lattice, grid.cells(grid.map(profiles(&board)[0]).unwrap(), &layout));
    let cell = |node| cells.at(lattice.size().index(node));
    for from in nodes(&layout, lattice, FRONT).filter(|&node| cell(node).admits(Claimant::new(a))) {
        for direction in (0..8).filter(|&direction| cell(from.stepped(direction)).admits(Claimant::new(a))) {
            let to = from.stepped(direction);
            let step = Track::straight(a, FRONT, lattice.place(from), lattice.place(to), Nm::from_um(200));
            assert!(cell(to).bars(direction) || layout.is_clear(&Copper::Track(step)), "{from:?} to {to:?}");
            barred += usize::from(!layout.is_clear(&Copper::Track(step)));
        }
    }
    assert!(barred > 0);
}

#[test]
fn a_site_knows_how_a_via_would_lie_to_its_own_pad() {
    let board = obstacles();
    let layout = Layout::new(&board);
    let grid = grid(&layout);
    let contact = |x: f64| {
        let node = grid.lattice.nearest(Point::from_mm(x, 6.43), grid.lattice.via_layer());
        grid.cells(grid.map(profiles(&board)[1]).unwrap(), &layout).at(grid.lattice.size().site(node)).pad_contact()
    };
    assert_eq!([8.11, 10.5].map(contact), [PadContact::SmallPad, PadContact::Clear]);
}

#[test]
fn a_claim_marks_the_cells_too_near_to_a_track_and_can_be_taken_back() {
    let board = board(&[pad("B", (10.5, 10.5), "rect (at 0 0) (size 1 1)")]);
    let (mut layout, profile) = (Layout::new(&board), profiles(&board)[0]);
    let (mut grid, [a, b]) = (grid(&layout), ["A", "B"].map(|name| net(&board, name)));
    let ends = [Point::from_mm(3.03, 4.07), Point::from_mm(8.91, 7.13)];
    let copper = Copper::Track(Track::straight(b, FRONT, ends[0], ends[1], Nm::from_um(500)));
    let claimed = |grid: &Grid, layout: &Layout, net| {
        let cell = |node| grid.cells(grid.map(profile).unwrap(), layout).at(grid.lattice.size().index(node));
        let all = nodes(layout, &grid.lattice, FRONT);
        all.filter(|&node| cell(node).is_claimed_against(Claimant::new(net))).collect::<Vec<_>>()
    };
    let blocked = |grid: &Grid, layout: &Layout| {
        let all = nodes(layout, &grid.lattice, FRONT);
        all.filter(|&node| !layout.is_clear(&profile.probe(&board, FRONT, grid.lattice.place(node))))
            .collect::<Vec<_>>()
    };
    let before = blocked(&grid, &layout);
    let id = layout.add(copper);
    let newly: Vec<_> = blocked(&grid, &layout).into_iter().filter(|node| !before.contains(node)).collect();

    grid.claim(copper, 1);
    grid.update(&layout, &profiles(&board).map(|it| (it, board.all_layers())));
    assert!(!newly.is_empty() && claimed(&grid, &layout, a) == newly && claimed(&grid, &layout, b).is_empty());
    layout.remove(id);
    grid.claim(copper, -1);
    grid.update(&layout, &profiles(&board).map(|it| (it, board.all_layers())));
    assert!(claimed(&grid, &layout, a).is_empty());
}
