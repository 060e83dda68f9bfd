//! The grid against the exact layout, on boards of a few pads. Tracks and gaps are 0.2 mm.

mod costs;
mod guides;
mod raster;
mod tiles;

use std::path::Path;

use copperwave_board::{Board, LayerId, NetId, Nm, Point};
use copperwave_grid::{Grid, Lattice, Node, Profile, ViaType};
use copperwave_import::Sources;
use copperwave_layout::Layout;

const FRONT: LayerId = LayerId(0);
const PITCH: Nm = Nm::from_um(200);

/// `form` is KiCad's, such as `rect (at 0 0 30) (size 1 2)`.
fn pad(net: &str, (x, y): (f64, f64), form: &str) -> String {
    format!(
        "(footprint \"pad\" (layer \"F.Cu\") (at {x} {y}) (pad \"1\" smd {form} (layers \"F.Cu\") (net \"{net}\")))\n"
    )
}

/// 12 mm square, with a pad of the net `A` in a corner.
fn board(items: &[String]) -> Board {
    let text = format!(
        "(kicad_pcb (version 20260206)\n\
         (layers (0 \"F.Cu\" signal) (2 \"B.Cu\" signal) (25 \"Edge.Cuts\" user))\n\
         (gr_rect (start 0 0) (end 12 12) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))\n{}{})\n",
        pad("A", (1.5, 1.5), "rect (at 0 0) (size 1 1)"),
        items.concat()
    );
    let sources = Sources { board: text.into_bytes(), ..Sources::default() };
    copperwave_import::parse(Path::new("test.kicad_pcb"), sources).unwrap().board
}

fn net(board: &Board, name: &str) -> NetId {
    board.net_ids().find(|&net| board.net(net).name == name).unwrap()
}

/// For a track and a via of the net `A`.
fn profiles(board: &Board) -> [Profile; 2] {
    let net = net(board, "A");
    [Profile::track(net, Nm::from_um(200)), Profile::Via { net, via: ViaType::through(board, board.via_size(net)) }]
}

fn grid(layout: &Layout) -> Grid {
    let board = layout.board();
    let lattice = Lattice::new(board.bounds(), PITCH, Point::default(), board.layers.len());
    let mut grid = Grid::new(lattice, layout, &profiles(board));
    grid.update(layout, &profiles(board).map(|it| (it, board.all_layers())));
    grid
}

/// Those that lie on the board.
fn nodes<'a>(layout: &'a Layout, lattice: &'a Lattice, layer: LayerId) -> impl Iterator<Item = Node> + 'a {
    let all = (0..lattice.size().sites()).map(move |site| Node { layer, ..lattice.size().node(site) });
    all.filter(|&node| lattice.size().interior().contains(node) && layout.is_on_board(lattice.place(node)))
}
