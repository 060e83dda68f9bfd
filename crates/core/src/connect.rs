//! Grows one net into a tree: again and again a wave joins the nearest loose piece to it.

mod lay;
mod spot;

use copperwave_board::{LayerSet, Nm, Point, Rect};
use copperwave_grid::{Contact, Node, Window};
use spot::{Member, Spot, spots};

use crate::etch::LinkWave;
use crate::field::{NetField, Prices, moves};
use crate::graph::Graph;
use crate::pairs::LooseEnds;
use crate::plan::{NetPlan, TerminalId};
use crate::router::Router;
use crate::wave::{Aim, DIAGONAL_STEP, Moves, Path, STEP, Search};
use crate::wiring::Wiring;

/// How far and how dearly a net may go.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// How far a wave may stray from the box round its two ends before the whole board is tried.
    pub margin: Nm,
    /// With a limit, the whole board is never tried and the first failure ends the attempt.
    pub limit: Option<u32>,
    /// For a net with fills, which have no one place: where to look. Only pieces near it are joined.
    pub focus: Option<Rect>,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub wiring: Wiring,
    /// Connections that could not be made.
    pub missing: usize,
    /// Cells expanded.
    pub work: u64,
}

/// A cell at which a path may start or end.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub contact: Contact,
    pub cost: u32,
    terminal: Option<TerminalId>,
    piece: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    Loose,
    InTree,
    /// Out of the present tree's reach; it may start or join another.
    Unreached,
    InEarlierTree,
}

struct Grower<'a> {
    router: &'a Router<'a>,
    plan: &'a NetPlan,
    field: NetField<'a>,
    moves: Moves,
    prices: &'a Prices,
    bounds: Bounds,
    spots: Vec<Spot>,
    /// By piece.
    standings: Vec<Standing>,
    loose_ends: LooseEnds,
    attempt: Attempt,
}

/// Joins up the pieces of `wiring` and the net's terminals, leaving the router as it is.
pub fn connect(router: &Router, plan: &NetPlan, wiring: Wiring, prices: &Prices, bounds: Bounds) -> Attempt {
    let leave = router.net(plan.net).leave;
    let Some(field) = NetField::new(&router.grid, plan, leave, prices) else {
        return Attempt { missing: missing(plan, &wiring), wiring, work: 0 };
    };
    let moves = moves(&router.plan, plan, leave, prices, &router.grid);
    let spots = spots(plan, &wiring, bounds);
    let standings = vec![Standing::Loose; plan.terminals.len() + wiring.copper.len()];
    let loose_ends = LooseEnds::of(&wiring);
    let attempt = Attempt { wiring, missing: 0, work: 0 };
    let mut grower = Grower { router, plan, field, moves, prices, bounds, spots, standings, loose_ends, attempt };
    while let Some(root) = grower.largest_piece_left() {
        if !grower.grow_tree(root) && bounds.limit.is_some() {
            break;
        }
    }
    let wiring = grower.attempt.wiring.normalised();
    Attempt { missing: missing(plan, &wiring), wiring, work: grower.attempt.work }
}

/// How many connections a wiring leaves open.
pub fn missing(plan: &NetPlan, wiring: &Wiring) -> usize {
    let pieces = Graph::new(wiring).pieces(plan.terminals.len());
    let needed = plan.terminals.iter().zip(pieces).filter(|(terminal, _)| !terminal.landings.is_empty());
    let mut pieces: Vec<_> = needed.map(|(_, piece)| piece).collect();
    pieces.sort_unstable();
    pieces.dedup();
    pieces.len().saturating_sub(1)
}

impl Port {
    /// For a search that is no part of growing a tree.
    pub fn free(contact: Contact) -> Self {
        Self { contact, cost: 0, terminal: None, piece: 0 }
    }
}

impl Grower<'_> {
    fn largest_piece_left(&mut self) -> Option<usize> {
        let mut sizes = vec![0; self.standings.len()];
        for standing in &mut self.standings {
            *standing = if matches!(standing, Standing::Loose | Standing::Unreached) {
                Standing::Loose
            } else {
                Standing::InEarlierTree
            };
        }
        for spot in self.spots.iter_mut().filter(|spot| self.standings[spot.piece] == Standing::Loose) {
            sizes[spot.piece] += 1;
            spot.nearest.0 = f64::INFINITY;
        }
        (0..sizes.len()).rev().filter(|&piece| sizes[piece] > 0).max_by_key(|&piece| sizes[piece])
    }

    /// Returns whether every loose piece was reached.
    fn grow_tree(&mut self, root: usize) -> bool {
        let mut whole = true;
        self.adopt(root);
        while let Some(&spot) = self.loose_spots().min_by(|a, b| a.nearest.0.total_cmp(&b.nearest.0)) {
            if let Some(piece) = self.join(spot) {
                self.adopt(piece);
            } else {
                self.standings[spot.piece] = Standing::Unreached;
                whole = false;
                if self.bounds.limit.is_some() {
                    break;
                }
            }
        }
        whole
    }

    fn loose_spots(&self) -> impl Iterator<Item = &Spot> {
        self.spots.iter().filter(|spot| self.standings[spot.piece] == Standing::Loose)
    }

    fn adopt(&mut self, piece: usize) {
        self.standings[piece] = Standing::InTree;
        let adopted: Vec<_> = self.spots.iter().filter(|spot| spot.piece == piece).copied().collect();
        for spot in self.spots.iter_mut().filter(|spot| self.standings[spot.piece] == Standing::Loose) {
            adopted.iter().for_each(|tree| spot.measure_to(tree));
        }
    }

    /// Routes from the tree towards a spot. Returns the piece that was reached, which may be one met on the way.
    fn join(&mut self, spot: Spot) -> Option<usize> {
        let (gap, on_tree, on_spot) = spot.nearest;
        let near = match self.bounds.focus {
            Some(focus) => focus.grown(self.bounds.margin),
            None => Rect::spanning(on_tree, on_spot).grown(self.bounds.margin + Nm::round(gap / 5.0)),
        };
        let everywhere = (self.bounds.limit.is_none() && self.bounds.focus.is_none())
            .then(|| self.router.board().bounds().grown(self.bounds.margin));
        let (path, source, target) = [near].into_iter().chain(everywhere).find_map(|area| self.search(&spot, area))?;
        let first_new = self.lay(&path, source, target);
        let laid = self.attempt.wiring.copper[first_new..].iter().map(|&copper| Spot::routed(copper, target.piece));
        self.spots.extend(laid);
        Some(target.piece)
    }

    fn search(&mut self, spot: &Spot, area: Rect) -> Option<(Path, Port, Port)> {
        if self.router.clock.has_run_out() {
            return None;
        }
        let lattice = &self.router.grid.lattice;
        let window = lattice.window(area);
        let (mut sources, mut targets) = (Vec::new(), Vec::new());
        let (_, on_tree, on_spot) = spot.nearest;
        // Other loose pieces are targets only where the path is likely to run into them.
        let on_the_way = Rect::spanning(on_tree, on_spot).grown(Nm::from_um(1000));
        for other in &self.spots {
            match self.standings[other.piece] {
                Standing::InTree => self.ports(other, area, window, &mut sources),
                Standing::Loose if other.piece == spot.piece || other.bounds().overlaps(on_the_way) => {
                    self.ports(other, area, window, &mut targets);
                }
                _ => {}
            }
        }
        let own_targets: Vec<_> = targets.iter().filter(|port| port.piece == spot.piece).copied().collect();
        if sources.is_empty() || own_targets.is_empty() {
            return None;
        }
        let aim = |at: Point, layers: LayerSet| Aim {
            cells: lattice.window(self.bounds.focus.map_or(Rect::spanning(at, at), |_| area)),
            layers: if self.bounds.focus.is_some() { self.moves.layers } else { layers },
            straight: (f64::from(STEP) * self.prices.greed) as u32,
            diagonal: (f64::from(DIAGONAL_STEP) * self.prices.greed) as u32,
            via: if self.plan.vias_allowed { self.moves.via } else { 0 },
        };
        let limit = self.bounds.limit.unwrap_or(u32::MAX);
        let towards = |aim| Search { field: &self.field, moves: &self.moves, size: lattice.size(), window, aim, limit };
        let (forwards, backwards) = (towards(aim(on_spot, spot.layers)), towards(aim(on_tree, spot.tree_layers)));
        let steps = (spot.nearest.0 / lattice.pitch().f64()) as u64;
        let (searches, ends) = ([&forwards, &backwards], [&targets[..], &own_targets]);
        let (path, work) = match LinkWave::new(self.router, self.plan, &self.field, &self.attempt.wiring) {
            Some(wave) => wave.race(searches, &sources, ends, steps),
            None => self.router.waves.race(searches, &sources, ends, steps),
        };
        self.attempt.work += work;
        let path = path?;
        let port = |ports: &[Port], node: &Node| {
            ports.iter().filter(|port| port.contact.node == *node).min_by_key(|port| port.cost).copied()
        };
        let (source, target) = (port(&sources, path.nodes.first()?)?, port(&targets, path.nodes.last()?)?);
        Some((path, source, target))
    }

    fn ports(&self, spot: &Spot, area: Rect, window: Window, ports: &mut Vec<Port>) {
        let lattice = &self.router.grid.lattice;
        let mut offer = |contact: Contact, terminal| {
            let node = contact.node;
            let usable = window.contains(node)
                && self.moves.layers.contains(node.layer)
                && self.field.admits(lattice.size().index(node));
            if usable {
                let cost =
                    (lattice.place(node).distance(contact.anchor) * f64::from(STEP) / lattice.pitch().f64()) as u32;
                ports.push(Port { contact, cost, terminal, piece: spot.piece });
            }
            usable
        };
        match spot.what {
            Member::Routed(copper) if spot.bounds().overlaps(area) => lattice.contacts_on(&copper, |contact| {
                if self.loose_ends.may_join(&copper, contact.anchor) {
                    offer(contact, None);
                }
            }),
            Member::Routed(_) => {}
            Member::Landing(terminal, number) => {
                if self.plan.terminals[terminal.0].landings[number].shape.bounds().overlaps(area) {
                    let contacts = self.router.contacts(self.plan, terminal, number);
                    // Cells that only just let a track's end overlap the copper serve where none inside does.
                    for tier in [&contacts.inside, &contacts.beside] {
                        if tier.iter().filter(|&&contact| offer(contact, Some(terminal))).count() > 0 {
                            break;
                        }
                    }
                }
            }
            Member::Fills(terminal) => {
                for (layer, fill) in &self.plan.terminals[terminal.0].fills {
                    lattice.contacts_in_fill(fill, area, crate::FILL_DEPTH, *layer, |contact| {
                        _ = offer(contact, Some(terminal))
                    });
                }
            }
        }
    }
}
