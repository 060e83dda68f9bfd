//! Small boards for the tests of each stage. Lengths are in millimetres; tracks and gaps are 0.2 mm.

use std::path::Path;

use copperwave_board::{Board, Copper, LayerId, LayerSet, NetId, Nm, Point, Track};
use copperwave_import::Sources;
use copperwave_layout::{Layout, Origin, check};

use crate::clock::Clock;
use crate::net::{Plan, TerminalId, Tie, Wiring};
use crate::params::strategy::USUAL_FINENESS;
use crate::state::{Router, Setup};
use crate::wave::WaveKind;

pub type Place = (f64, f64);

pub const FRONT: LayerId = LayerId(0);
pub const BACK: LayerId = LayerId(1);
pub const WIDTH: Nm = Nm::from_um(200);

pub fn at((x, y): Place) -> Point {
    Point::from_mm(x, y)
}

/// A surface pad on the front.
pub fn pad(net: &str, (x, y): Place, (width, height): Place) -> String {
    format!(
        "(footprint \"pad\" (layer \"F.Cu\") (at {x} {y}) \
         (pad \"1\" smd rect (at 0 0) (size {width} {height}) (layers \"F.Cu\") (net \"{net}\")))\n"
    )
}

pub fn pads(net: &str, places: &[Place]) -> String {
    places.iter().map(|&place| pad(net, place, (0.8, 0.8))).collect()
}

/// Copper of no net on the front, between two corners.
pub fn wall((left, top): Place, (right, bottom): Place) -> String {
    pad("", (left.midpoint(right), top.midpoint(bottom)), (right - left, bottom - top))
}

/// Of two layers, 20 mm square.
pub fn board(items: &[String]) -> Board {
    let text = format!(
        "(kicad_pcb (version 20260206)\n\
         (layers (0 \"F.Cu\" signal) (2 \"B.Cu\" signal) (25 \"Edge.Cuts\" user))\n\
         (gr_rect (start 0 0) (end 20 20) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))\n{})\n",
        items.concat()
    );
    let sources = Sources { board: text.into_bytes(), ..Sources::default() };
    copperwave_import::parse(Path::new("test.kicad_pcb"), sources).unwrap().board
}

pub fn net(board: &Board, name: &str) -> NetId {
    board.net_ids().find(|&net| board.net(net).name == name).unwrap()
}

pub fn router(board: &Board) -> Router<'_> {
    router_with(board, None, |_| {})
}

pub fn front_router(board: &Board) -> Router<'_> {
    router_with(board, Some(LayerSet::only(FRONT)), |_| {})
}

pub fn router_with(board: &Board, layers: Option<LayerSet>, adapt: impl FnOnce(&mut Plan)) -> Router<'_> {
    let layout = Layout::new(board);
    let mut plan = Plan::new(&layout, layers, None);
    adapt(&mut plan);
    let clock = Box::leak(Box::new(Clock::new(None, None, None)));
    let setup =
        Setup { wave: WaveKind::LeastCost, fineness: USUAL_FINENESS, clock, painter: &|_, _| {}, process: None };
    Router::new(layout, plan, setup).unwrap()
}

pub fn line(net: NetId, layer: LayerId, width: Nm, places: &[Place]) -> Vec<Copper> {
    places.windows(2).map(|ends| Copper::Track(Track::straight(net, layer, at(ends[0]), at(ends[1]), width))).collect()
}

pub fn via(board: &Board, net: NetId, place: Place) -> Copper {
    let size = board.via_size(net);
    Copper::Via(board.through_via(net, at(place), size.diameter, size.drill))
}

/// Gives a net this copper, tied to every pad in which a track ends.
pub fn lay(router: &mut Router, net: NetId, copper: Vec<Copper>) {
    let mut wiring = Wiring { copper, ties: Vec::new() };
    let ends: Vec<_> =
        wiring.tracks().flat_map(|track| [(track.start, track.layer), (track.end, track.layer)]).collect();
    for (index, terminal) in router.plan().net(net).terminals.iter().enumerate() {
        for &(at, layer) in ends.iter().filter(|&&(at, layer)| terminal.owner_at(at, layer, Nm::ZERO).is_some()) {
            wiring.ties.push(Tie { at, layer, terminal: TerminalId(index), anchor: terminal.landings[0].spine.0 });
        }
    }
    router.rewire(net, wiring.normalised());
}

/// Gives a net one line on the front.
pub fn draw(router: &mut Router, net: NetId, places: &[Place]) {
    lay(router, net, line(net, FRONT, WIDTH, places));
}

/// In millimetres.
pub fn length(wiring: &Wiring) -> f64 {
    wiring.tracks().map(Track::length).sum::<Nm>().mm()
}

/// By the checker, which shares no state with the router.
pub fn is_legal(router: &Router) -> bool {
    router.assert_in_step();
    let findings = check(&Layout::routed(router.board(), &router.routing()), &[]);
    findings.iter().all(|finding| finding.origin() != Origin::Added)
}

pub fn is_finished(router: &Router) -> bool {
    is_legal(router) && router.missing() == 0
}

/// Two nets whose straight ways cross in the middle of the board.
pub fn crossroads() -> (Board, [NetId; 2]) {
    let board = board(&[pads("A", &[(4.0, 10.0), (16.0, 10.0)]), pads("B", &[(10.0, 4.0), (10.0, 16.0)])]);
    let nets = ["A", "B"].map(|name| net(&board, name));
    (board, nets)
}

/// A wall with two gaps that hold one track each. The near gap is the shortest way for both nets. `A`, the shorter net,
/// is routed first, but if it takes that gap, `B` is shut in; so the board needs rip-up.
pub fn contested_gap() -> (Board, [NetId; 2]) {
    let board = board(&[
        wall((9.0, 0.0), (11.0, 3.6)),
        wall((9.0, 4.4), (11.0, 9.6)),
        wall((9.0, 10.4), (11.0, 20.0)),
        pads("A", &[(7.0, 8.5), (13.0, 8.5)]),
        pads("B", &[(3.0, 13.0), (17.0, 13.0)]),
        wall((0.0, 8.1), (6.3, 8.9)),
    ]);
    let nets = ["A", "B"].map(|name| net(&board, name));
    (board, nets)
}
