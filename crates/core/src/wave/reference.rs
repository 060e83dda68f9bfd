//! Holds the wave as it is shipped, with diagonals, bends, surcharges and vias, against a plain Dijkstra search.
//!
//! The reference keeps the heading in its state, and so finds the true cheapest path. The wave does not, to save seven
//! eighths of its memory, so it may pay a little more where bends matter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use copperwave_board::{LayerId, LayerSet};
use copperwave_grid::{BLOCK, Columns, Node, Size, Window};
use fastrand::Rng;
use wide::u16x8;

use super::*;
use crate::params::cost::{BENDS, FIRST_HEURISTIC_WEIGHT};

const SIZE: Size = Size { columns: 42, rows: 32, layers: 2 };
const VIA: u32 = 12 * STEP;
const CASES: u64 = 150;

/// Blocks and tolls in rectangles, as pads and other nets make them.
struct Terrain {
    surcharges: Vec<u32>,
    moves: Moves,
    source: Node,
    target: Node,
}

impl Field for Terrain {
    fn enter(&self, index: usize, _: usize) -> u32 {
        self.surcharges[index]
    }

    fn via(&self, site: usize) -> u32 {
        [0, 3 * STEP, BLOCKED][site % 3]
    }
}

/// Of the block that starts at an index.
fn block(first: usize, price: impl Fn(usize) -> u32) -> Columns<u16x8> {
    let corner = SIZE.node(first);
    let at = |column, row| Node { column: corner.column + column as u16, row: corner.row + row as u16, ..corner };
    let lane = |column: usize, row: usize| price(SIZE.index(at(column, row))).try_into().unwrap_or(u16::MAX);
    std::array::from_fn(|column| u16x8::from_array(std::array::from_fn(|row| lane(column, row))))
}

impl BlockField for Terrain {
    fn enter_block(&self, first: usize, mut offer: impl FnMut(&Columns<u16x8>, &Columns<u16x8>)) {
        offer(&block(first, |index| self.surcharges[index]), &[u16x8::ZERO; BLOCK]);
    }

    fn via_block(&self, first: usize) -> Columns<u16x8> {
        block(first, |site| self.via(site))
    }
}

impl Terrain {
    fn random(seed: u64, patches: usize, bends: [u32; 3]) -> Self {
        let mut random = Rng::with_seed(seed);
        let node = |random: &mut Rng| Node {
            layer: LayerId(random.u8(..2)),
            row: random.u16(1..SIZE.rows as u16 - 1),
            column: random.u16(1..SIZE.columns as u16 - 1),
        };
        let mut surcharges = vec![0; SIZE.cells()];
        for _ in 0..patches {
            let (corner, price) = (node(&mut random), if random.bool() { BLOCKED } else { random.u32(1..STEP) });
            let (right, bottom) = (corner.column + random.u16(1..9), corner.row + random.u16(1..9));
            for row in corner.row..=bottom.min(SIZE.interior().bottom) {
                for column in corner.column..=right.min(SIZE.interior().right) {
                    surcharges[SIZE.index(Node { row, column, ..corner })] = price;
                }
            }
        }
        let (source, target) = (node(&mut random), node(&mut random));
        [source, target].into_iter().for_each(|end| surcharges[SIZE.index(end)] = 0);
        let steps = vec![std::array::from_fn(|direction| [STEP, DIAGONAL_STEP][direction % 2]); 2];
        Self { surcharges, moves: Moves { layers: LayerSet::first(2), steps, bends, via: VIA }, source, target }
    }

    /// Every move from a node that was entered on a heading: where to, on what heading, and at what price.
    fn moves_from(&self, node: Node, heading: usize) -> Vec<(Node, usize, u32)> {
        let step = |direction: usize| {
            let eighths = if heading == NO_HEADING { 0 } else { heading.abs_diff(direction) };
            let next = Some(node.stepped(direction)).filter(|&next| SIZE.interior().contains(next))?;
            let surcharge = self.surcharges[SIZE.index(next)];
            let longer = if direction % 2 == 1 { surcharge * 13 / 32 } else { 0 };
            let bend = self.moves.bends.get(eighths.min(8 - eighths))?;
            Some((next, direction, self.moves.steps[0][direction] + surcharge + longer + bend))
        };
        let beneath = Node { layer: LayerId(1 - node.layer.0), ..node };
        let via = (beneath, NO_HEADING, VIA + self.via(SIZE.site(node)) + self.surcharges[SIZE.index(beneath)]);
        (0..8).filter_map(step).chain([via]).filter(|&(.., price)| price < BLOCKED).collect()
    }

    fn dijkstra(&self) -> Option<u32> {
        let mut done = vec![[false; NO_HEADING + 1]; SIZE.cells()];
        let mut queue = BinaryHeap::from([Reverse((0, self.source, NO_HEADING))]);
        while let Some(Reverse((cost, node, heading))) = queue.pop() {
            if node == self.target {
                return Some(cost);
            }
            if !std::mem::replace(&mut done[SIZE.index(node)][heading], true) {
                let moves = self.moves_from(node, heading);
                queue.extend(moves.into_iter().map(|(next, heading, price)| Reverse((cost + price, next, heading))));
            }
        }
        None
    }

    /// `None` unless the path leads from source to target by allowed moves.
    fn price_of(&self, nodes: &[Node]) -> Option<u32> {
        let (mut cost, mut heading) = (0, NO_HEADING);
        for ends in nodes.windows(2) {
            let (_, onwards, price) =
                self.moves_from(ends[0], heading).into_iter().find(|&(next, ..)| next == ends[1])?;
            (cost, heading) = (cost + price, onwards);
        }
        (nodes.first() == Some(&self.source) && nodes.last() == Some(&self.target)).then_some(cost)
    }

    fn search(&self, towards: Node, weight: f64) -> Search<'_, Self> {
        let [straight, diagonal] = [STEP, DIAGONAL_STEP].map(|step| (f64::from(step) * weight) as u32);
        let cells = Window { left: towards.column, right: towards.column, top: towards.row, bottom: towards.row };
        let heuristic = Heuristic { cells, layers: LayerSet::only(towards.layer), straight, diagonal, via: VIA };
        Search { field: self, moves: &self.moves, size: SIZE, window: SIZE.interior(), heuristic, limit: u32::MAX }
    }

    fn one_wave(&self) -> Option<Path> {
        let (search, mut wave) = (self.search(self.target, 1.0), LeastCost::default());
        wave.start(&search, [(self.source, 0)].into_iter(), [self.target].into_iter());
        if let Status::Found(path) = wave.advance(&search, u64::MAX) { Some(path) } else { None }
    }

    /// As the router searches: with a weighted heuristic, and from both ends.
    fn race(&self, waves: &Waves) -> Option<Path> {
        let [forwards, backwards] = [self.target, self.source].map(|end| self.search(end, FIRST_HEURISTIC_WEIGHT));
        let [sources, targets] = [self.source, self.target].map(|node| [Port { node, cost: 0 }]);
        waves
            .race([&forwards, &backwards], Ends { sources: &sources, targets: &targets, goals: &targets, distance: 0 })
            .0
    }

    fn flood(&self, weight: f64) -> Option<Path> {
        let [forwards, backwards] = [self.target, self.source].map(|end| self.search(end, weight));
        let [sources, targets] = [self.source, self.target].map(|node| [Port { node, cost: 0 }]);
        let ends = Ends { sources: &sources, targets: &targets, goals: &targets, distance: 0 };
        flood::Flood::default().find([&forwards, &backwards], ends, |_| false)
    }
}

/// How many times the least cost a wave's paths cost: the worst of them, and all of them together.
fn excess(patches: usize, bends: [u32; 3], find: impl Fn(&Terrain) -> Option<Path>) -> (f64, f64) {
    let (mut worst, mut paid, mut least_in_all) = (1.0_f64, 0, 0);
    for seed in 0..CASES {
        let terrain = Terrain::random(seed, patches, bends);
        let (found, least) = (find(&terrain), terrain.dijkstra());
        assert_eq!(found.is_some(), least.is_some(), "seed {seed}");
        if let Some((path, least)) = found.zip(least) {
            let cost = terrain.price_of(&path.nodes).unwrap_or_else(|| panic!("seed {seed}: {path:?}"));
            assert!(cost >= least, "seed {seed}");
            (worst, paid, least_in_all) =
                (worst.max(f64::from(cost) / f64::from(least.max(1))), paid + cost, least_in_all + least);
        }
    }
    (worst, f64::from(paid) / f64::from(least_in_all))
}

#[test]
fn a_wave_reports_what_its_path_costs() {
    for terrain in (0..CASES).map(|seed| Terrain::random(seed, 50, BENDS)) {
        let path = terrain.one_wave();
        assert_eq!(path.as_ref().map(|path| path.cost), path.and_then(|path| terrain.price_of(&path.nodes)));
    }
}

#[test]
fn on_an_open_board_a_wave_finds_the_cheapest_path() {
    assert_eq!(excess(0, [0; 3], Terrain::one_wave), (1.0, 1.0));
}

#[test]
fn with_the_shipped_bends_a_wave_pays_little_more_than_the_least() {
    let (worst, overall) = excess(50, BENDS, Terrain::one_wave);

    assert!(worst < 1.1 && overall < 1.01, "{worst} {overall}");
}

#[test]
fn the_shipped_race_stays_within_its_heuristic_weight() {
    let waves = Waves::new(WaveKind::LeastCost);
    let (worst, overall) = excess(50, BENDS, |terrain| terrain.race(&waves));

    assert!(worst <= FIRST_HEURISTIC_WEIGHT && overall < 1.05, "{worst} {overall}");
}

#[test]
fn the_flood_finds_every_path_and_pays_little_more_than_the_least() {
    for (weight, most_for_one, most_in_all) in
        [(1.0, 1.2, 1.02), (FIRST_HEURISTIC_WEIGHT, FIRST_HEURISTIC_WEIGHT, 1.05)]
    {
        let (worst, overall) = excess(50, BENDS, |terrain| terrain.flood(weight));

        assert!(worst < most_for_one && overall < most_in_all, "{weight}: {worst} {overall}");
    }
}

#[test]
fn a_path_beyond_the_range_of_the_flood_is_left_to_the_race() {
    let mut terrain = Terrain::random(0, 0, BENDS);
    terrain
        .surcharges
        .iter_mut()
        .enumerate()
        .for_each(|(index, price)| *price = 200_000 * u32::from(SIZE.node(index).column == 20));
    (terrain.source.column, terrain.target.column) = (5, 35);
    let [forwards, backwards] = [terrain.target, terrain.source].map(|end| terrain.search(end, 1.0));
    let [sources, targets] = [terrain.source, terrain.target].map(|node| [Port { node, cost: 0 }]);
    let ends = Ends { sources: &sources, targets: &targets, goals: &targets, distance: 0 };
    let (path, _) = Waves::new(WaveKind::LeastCost).flood_until([&forwards, &backwards], ends, || false);

    assert!(terrain.flood(1.0).is_none() && path.is_some_and(|path| path.cost > 200_000));
}
