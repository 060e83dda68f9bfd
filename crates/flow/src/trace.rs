//! Records both waves between two pads, on the grid and at the prices that routing has, for a person to watch.

use std::sync::{Arc, Mutex, PoisonError};

use copperwave_board::{Board, LayerId, LayerSet, Nm, PadId, Point, Track};
use copperwave_core::clock::Clock;
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Plan, Relaxations, Terminal, Wiring};
use copperwave_core::params::strategy::USUAL_FINENESS;
use copperwave_core::process::{Process, Request};
use copperwave_core::state::{Router, Setup};
use copperwave_core::wave::{BLOCKED, BreadthFirst, Field, LeastCost, NO_HEADING, Path, STEP, Status, WaveKind};
use copperwave_grid::{Node, Size, Window};
use copperwave_layout::Layout;

use crate::job::RouteError;

/// The part of the grid that was searched. Its cells are counted row by row, and then layer by layer.
#[derive(Clone, Debug)]
pub struct Trace {
    pub columns: usize,
    pub rows: usize,
    /// The place of the first cell.
    pub origin: Point,
    pub pitch: Nm,
    /// For each cell, whether the net's track may not enter it.
    pub blocked: Vec<bool>,
    pub breadth_first: Spread,
    pub least_cost: Spread,
}

#[derive(Clone, Debug)]
pub struct Spread {
    /// Each cell that the wave reached, once and in order, with its cost in straight steps.
    pub cells: Vec<[u32; 2]>,
    /// From the first pad to the second; empty if there is no way.
    pub path: Vec<u32>,
}

/// All copper of `board` stays in the way. `None` if nothing is searched: the pads are joined, on different nets,
/// or have no cell from which a track could leave.
pub fn trace(board: &Board, pads: [PadId; 2], layers: Option<LayerSet>) -> Result<Option<Trace>, RouteError> {
    let Some(net) = board.pad(pads[0]).net else { return Ok(None) };
    let layout = Layout::new(board);
    let mut plan = Plan::new(&layout, layers, Some(&[net]));
    let own = plan.net_mut(net);
    let holds = |terminal: &Terminal, pad| terminal.landings.iter().any(|landing| landing.pad() == Some(pad));
    own.terminals.retain(|terminal| pads.iter().any(|&pad| holds(terminal, pad)));
    if own.terminals.len() != 2 || !own.wanted {
        return Ok(None);
    }
    // Of two pieces of one size, the tree grows from the first.
    own.terminals.iter_mut().for_each(|terminal| {
        terminal.landings.retain(|landing| landing.pad().is_some_and(|pad| pads.contains(&pad)));
    });
    own.terminals.sort_by_key(|terminal| !holds(terminal, pads[0]));
    own.relaxations = Relaxations { neck_down: true, ..Relaxations::NONE };

    let (recorder, clock) = (Recorder::default(), &Clock::new(None, None, None));
    let process = Some(Box::new(recorder.clone()) as Box<dyn Process>);
    let setup = Setup { wave: WaveKind::LeastCost, fineness: USUAL_FINENESS, clock, painter: &|_, _| {}, process };
    let mut router = Router::new(layout, plan, setup)?;
    let view = router.view(&[net]);
    connect(view, view.plan().net(net), Wiring::default(), &Prices::FIRST, Bounds::UNLIMITED);
    Ok(recorder.0.lock().unwrap_or_else(PoisonError::into_inner).take())
}

/// Keeps the last search, which has the widest window.
#[derive(Clone, Default)]
struct Recorder(Arc<Mutex<Option<Trace>>>);

impl Process for Recorder {
    fn can_make(&self, _: &Wiring) -> bool {
        true
    }

    fn is_rigid(&self, _: &Track) -> bool {
        false
    }

    fn search(&self, Request { lattice, searches: [search, _], ends, .. }: Request) -> (Option<Path>, u64) {
        let (size, window) = (search.size, search.window);
        let targets = || ends.targets.iter().map(|port| port.node);
        let (mut plain, mut priced) = (BreadthFirst::default(), LeastCost::default());
        let shortest = plain.find(search, ends.sources.iter().map(|port| port.node), targets());
        priced.start(search, ends.sources.iter().map(|port| (port.node, port.cost)), targets());
        let cheapest = if let Status::Found(path) = priced.advance(search, u64::MAX) { Some(path) } else { None };

        let part = Part::new(size, window);
        let is_blocked = |cell| search.field.enter(size.index(part.node(cell)), NO_HEADING) >= BLOCKED;
        let trace = Trace {
            columns: part.own.columns,
            rows: part.own.rows,
            origin: lattice.home(part.node(0)),
            pitch: lattice.pitch(),
            blocked: (0..part.cells()).map(is_blocked).collect(),
            breadth_first: part.spread(plain.labelled(ends.targets.len()), shortest.as_ref()),
            least_cost: part.spread(priced.labelled().map(|(cell, cost)| (cell, cost / STEP)), cheapest.as_ref()),
        };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(trace);
        (cheapest, priced.expansions)
    }
}

/// A window, as a grid of its own whose cells are numbered row by row.
struct Part {
    whole: Size,
    own: Size,
    window: Window,
}

impl Part {
    fn new(whole: Size, window: Window) -> Self {
        let (columns, rows) =
            (usize::from(window.right - window.left) + 1, usize::from(window.bottom - window.top) + 1);
        Self { whole, own: Size { columns, rows, ..whole }, window }
    }

    fn cells(&self) -> usize {
        self.own.columns * self.own.rows * self.own.layers
    }

    fn node(&self, cell: usize) -> Node {
        let (line, column) = (cell / self.own.columns, cell % self.own.columns);
        let (layer, row) = (LayerId::from_index(line / self.own.rows), line % self.own.rows);
        Node { layer, row: row as u16 + self.window.top, column: column as u16 + self.window.left }
    }

    fn cell(&self, node: Node) -> Option<u32> {
        self.window.contains(node).then(|| {
            let line = node.layer.index() * self.own.rows + usize::from(node.row - self.window.top);
            (line * self.own.columns + usize::from(node.column - self.window.left)) as u32
        })
    }

    fn spread(&self, labelled: impl Iterator<Item = (usize, u32)>, path: Option<&Path>) -> Spread {
        let mut seen = vec![false; self.cells()];
        let cells = labelled.filter_map(|(index, steps)| Some([self.cell(self.whole.node(index))?, steps]));
        Spread {
            cells: cells.filter(|&[cell, _]| !std::mem::replace(&mut seen[cell as usize], true)).collect(),
            path: path.iter().flat_map(|path| &path.nodes).filter_map(|&node| self.cell(node)).collect(),
        }
    }
}
