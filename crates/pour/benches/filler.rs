//! The filler on a board of 400 pads and 1,000 tracks, with ground on both sides.

#[allow(dead_code)]
#[path = "../tests/pour/boards.rs"]
mod boards;

use copperwave_board::{Board, LayerSet};
use copperwave_layout::Layout;
use copperwave_pour::{Filler, starved_thermals};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

use boards::*;

const CELLS_PER_SIDE: u32 = 20;
const CELL: f64 = 4.0;

fn cells() -> impl Iterator<Item = (u32, Place)> {
    let centre = |index: u32| f64::from(index + 1) * CELL;
    (0..CELLS_PER_SIDE.pow(2)).map(move |cell| (cell, (centre(cell % CELLS_PER_SIDE), centre(cell / CELLS_PER_SIDE))))
}

fn board() -> Board {
    let mut board = square_board(f64::from(CELLS_PER_SIDE + 1) * CELL);
    board.zones[0].layers = LayerSet::first(2);
    for (cell, place) in cells() {
        let net = if cell % 6 == 0 { GROUND } else { SIGNAL };
        board.pads.push(if cell % 7 < 3 { round_pad(net, place) } else { square_pad(net, place) });
    }
    board
}

fn routed(board: &Board) -> Layout<'_> {
    let mut layout = Layout::new(board);
    for (_, (x, y)) in cells().filter(|(cell, _)| cell % 6 != 0) {
        for track in tracks(SIGNAL, &[(x, y), (x + 1.0, y), (x + 2.5, y + 1.5), (x + 2.5, y + 3.5)]) {
            layout.add(track);
        }
    }
    layout
}

fn filler(criterion: &mut Criterion) {
    let board = board();
    let layout = routed(&board);
    criterion.bench_function("filler/prepare", |bencher| bencher.iter(|| Filler::new(&layout)));
    criterion.bench_function("filler/fill", |bencher| {
        bencher.iter_batched(|| Filler::new(&layout), |mut filler| filler.fill(&layout), BatchSize::LargeInput);
    });
    let mut filler = Filler::new(&layout);
    let fills = filler.fill(&layout);
    criterion.bench_function("filler/refill unchanged", |bencher| bencher.iter(|| filler.fill(&layout)));
    criterion.bench_function("filler/count spokes", |bencher| bencher.iter(|| starved_thermals(&layout, &fills)));
}

criterion_group!(benches, filler);
criterion_main!(benches);
