//! Nudging a lattice for the four-layer fixture, and drawing its pads into a track map and a via map.

use std::path::Path;

use copperwave_board::{NetId, Nm, Point};
use copperwave_grid::{Grid, Lattice, Profile, TILE, ViaType};
use copperwave_layout::Layout;
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

fn raster(criterion: &mut Criterion) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/four-layer.kicad_pcb");
    let board = copperwave_import::load(&path).expect("the fixture loads").board;
    let (layout, net) = (Layout::new(&board), NetId(0));
    let profiles = [
        Profile::track(net, Nm::from_um(200)),
        Profile::Via { net, via: ViaType::through(&board, board.via_size(net)) },
    ];
    let grid = || {
        let lattice = Lattice::new(board.bounds(), Nm::from_um(200), Point::default(), board.layers.len());
        Grid::new(lattice, &layout, &profiles)
    };
    criterion.bench_function("nudge", |bencher| bencher.iter(grid));
    criterion.bench_function("raster", |bencher| {
        bencher.iter_batched_ref(
            grid,
            |grid| {
                grid.update(&layout, &profiles.map(|it| (it, board.all_layers())));
                let size = grid.lattice.size();
                for (profile, count) in profiles.into_iter().zip([size.cells(), size.sites()]) {
                    let cells = grid.cells(grid.map(profile).expect("it was asked for"), &layout);
                    (0..count).step_by(TILE).for_each(|index| _ = std::hint::black_box(cells.at(index)));
                }
            },
            BatchSize::LargeInput,
        );
    });
}

criterion_group!(benches, raster);
criterion_main!(benches);
