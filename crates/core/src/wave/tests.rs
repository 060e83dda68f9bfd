use copperwave_board::{LayerId, LayerSet};
use copperwave_grid::{Node, Size};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Free and blocked cells inside a wall, with rows and columns counted from 1.
#[derive(Debug)]
struct Maze {
    size: Size,
    blocked: Vec<bool>,
}

impl Field for Maze {
    fn enter(&self, index: usize, _: usize) -> u32 {
        if self.blocked[index] { BLOCKED } else { 0 }
    }

    fn via(&self, site: usize) -> u32 {
        if site.is_multiple_of(3) { 0 } else { BLOCKED }
    }
}

impl Maze {
    fn drawn(rows: &[&str]) -> Self {
        let size = Size { columns: rows[0].len() + 2, rows: rows.len() + 2, layers: 1 };
        let mut blocked = vec![false; size.cells()];
        for (row, line) in (1..).zip(rows) {
            for (column, mark) in (1..).zip(line.chars()) {
                blocked[size.index(at(row, column))] = mark == '#';
            }
        }
        Self { size, blocked }
    }

    /// What each wave finds when both have the plain wave's moves and prices.
    fn solve(&self, source: Node, target: Node) -> [Option<Path>; 2] {
        let right_angles = [1, BLOCKED, 1, BLOCKED, 1, BLOCKED, 1, BLOCKED];
        let layers = LayerSet::first(self.size.layers);
        let moves = Moves { layers, steps: vec![right_angles; self.size.layers], bends: [0; 3], via: 1 };
        let cells = Window { left: target.column, right: target.column, top: target.row, bottom: target.row };
        let heuristic = Heuristic { cells, layers: LayerSet::only(target.layer), straight: 1, diagonal: 2, via: 1 };
        let search = Search {
            field: self,
            moves: &moves,
            size: self.size,
            window: self.size.interior(),
            heuristic,
            limit: u32::MAX,
        };
        let plain = BreadthFirst::default().find(&search, [source].into_iter(), [target].into_iter());
        let mut wave = LeastCost::default();
        wave.start(&search, [(source, 0)].into_iter(), [target].into_iter());
        let fast = if let Status::Found(path) = wave.advance(&search, u64::MAX) { Some(path) } else { None };
        [plain, fast]
    }

    fn costs(&self, source: Node, target: Node) -> [Option<u32>; 2] {
        self.solve(source, target).map(|path| path.map(|path| path.cost))
    }
}

fn at(row: u16, column: u16) -> Node {
    Node { layer: LayerId(0), row, column }
}

#[test]
fn the_worked_example_takes_nine_steps() {
    let maze = Maze::drawn(&["..#....", "..##...", "....#..", "...##..", "#...#..", "###....", "###...."]);
    assert_eq!(maze.costs(at(3, 2), at(4, 6)), [Some(9); 2]);
}

#[test]
fn source_equal_to_target_is_a_path_of_no_steps() {
    let path = Path { nodes: vec![at(1, 2)], cost: 0 };
    assert_eq!(Maze::drawn(&["..."]).solve(at(1, 2), at(1, 2)), [Some(path.clone()), Some(path)]);
}

#[test]
fn a_walled_in_target_has_no_path() {
    assert_eq!(Maze::drawn(&["..#.", ".#.#", "..#."]).costs(at(1, 1), at(2, 3)), [None; 2]);
}

#[test]
fn a_very_dear_path_is_still_a_path() {
    struct Swamp;
    impl Field for Swamp {
        fn enter(&self, _: usize, _: usize) -> u32 {
            300_000
        }

        fn via(&self, _: usize) -> u32 {
            BLOCKED
        }
    }
    let (size, layers) = (Size { columns: 12, rows: 3, layers: 1 }, LayerSet::first(1));
    let moves = Moves { layers, steps: vec![[1; 8]], bends: [0; 3], via: 1 };
    let heuristic = Heuristic { cells: size.interior(), layers, straight: 1, diagonal: 1, via: 0 };
    let search = Search { field: &Swamp, moves: &moves, size, window: size.interior(), heuristic, limit: u32::MAX };
    let mut wave = LeastCost::default();
    wave.start(&search, [(at(1, 1), 0)].into_iter(), [at(1, 10)].into_iter());
    assert!(matches!(wave.advance(&search, u64::MAX), Status::Found(Path { cost: 3_000_009, .. })));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn both_waves_find_whole_paths_of_the_same_cost(
        blocked in prop::collection::vec(prop::bool::weighted(0.3), 14 * 12 * 3),
        ends in prop::array::uniform2((0..3u8, 1..11u16, 1..13u16)),
    ) {
        // The maze lies where four tiles meet.
        let size = Size { columns: 39, rows: 38, layers: 3 };
        let (mut walls, cells) = (blocked.into_iter(), (0..size.cells()).map(|index| size.node(index)));
        let is_outside = |node: &Node| !(25..39).contains(&node.column) || !(26..38).contains(&node.row);
        let maze = Maze { size, blocked: cells.map(|node| is_outside(&node) || walls.next().unwrap()).collect() };
        let [source, target] = ends.map(|(layer, row, column)| Node { layer: LayerId(layer), row: row + 26, column: column + 25 });
        let [plain, fast] = maze.costs(source, target);
        prop_assert_eq!(plain, fast);
        for path in maze.solve(source, target).into_iter().flatten() {
            prop_assert_eq!((path.nodes[0], path.nodes[path.cost as usize]), (source, target));
            prop_assert!(path.nodes.iter().all(|&node| !maze.blocked[maze.size.index(node)]));
            for step in path.nodes.windows(2) {
                let moved = step[0].row.abs_diff(step[1].row) + step[0].column.abs_diff(step[1].column);
                prop_assert_eq!(moved, u16::from(step[0].layer == step[1].layer));
            }
        }
    }
}
