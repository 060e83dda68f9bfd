use copperwave_grid::Claimant;

use super::*;

/// The places of the cells that a track, or a via, of the net `A` may stand on.
fn free_places(board: &Board, for_vias: bool) -> Vec<Point> {
    let layout = Layout::new(board);
    let grid = grid(&layout);
    let cells = grid.cells(grid.map(profiles(board)[usize::from(for_vias)]).unwrap(), &layout);
    let is_free = |&node: &Node| cells.at(grid.lattice.size().site(node)).admits(Claimant::new(net(board, "A")));
    let layer = if for_vias { grid.lattice.via_layer() } else { FRONT };
    nodes(&layout, &grid.lattice, layer).filter(is_free).map(|node| grid.lattice.place(node)).collect()
}

#[test]
fn a_channel_with_no_play_has_cells_all_along_wherever_it_lies() {
    for middle in [6.0, 6.037, 6.1, 6.163] {
        let walls = [-1.0, 1.0].map(|side| pad("B", (6.0, middle + side * 1.3), "rect (at 0 0) (size 4 2)"));
        let is_between =
            |place: &Point| (Nm(place.x).mm() - 6.0).abs() < 2.0 && (Nm(place.y).mm() - middle).abs() < 0.3;
        let lane: Vec<_> = free_places(&board(&walls), false).into_iter().filter(is_between).collect();
        assert!(lane.len() >= 19, "{middle}: {lane:?}");
    }
}

#[test]
fn cells_follow_the_axis_of_a_fine_pad_at_any_angle() {
    for degrees in [0.0, 17.0, 45.0, 90.0] {
        let (centre, form) = (Point::from_mm(6.03, 6.07), format!("rect (at 0 0 {degrees}) (size 2 0.2)"));
        let along = Point::new(1_000_000, 0).rotated(degrees).vec() / 1e6;
        let places = free_places(&board(&[pad("A", (6.03, 6.07), &form)]), false);
        assert!(places.contains(&centre), "{degrees}");
        let offsets = places.iter().map(|&place| (place - centre).vec());
        assert!(
            offsets.filter(|offset| offset.cross(along).abs() < 5.0 && offset.hypot() < 1e6).count() >= 7,
            "{degrees}"
        );
    }
}

#[test]
fn the_one_place_for_a_via_between_four_balls_is_a_site() {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
    let balls = corners.map(|(x, y)| pad("B", (6.07 + x * 0.5, 6.13 + y * 0.5), "circle (at 0 0) (size 0.4 0.4)"));
    let middle = Point::from_mm(6.07, 6.13);
    assert!(free_places(&board(&balls), true).iter().any(|place| place.distance(middle) < 10.0));
}

#[test]
fn no_cell_is_nudged_round_a_roomy_pad() {
    let board = board(&[pad("A", (6.03, 6.07), "rect (at 0 0) (size 2 1.5)")]);
    let layout = Layout::new(&board);
    let lattice = grid(&layout).lattice;
    let mut near =
        nodes(&layout, &lattice, FRONT).filter(|&node| lattice.home(node).distance(Point::from_mm(6.0, 6.0)) < 3e6);
    assert!(near.all(|node| lattice.place(node) == lattice.home(node)));
}
