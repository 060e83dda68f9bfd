//! Grows one net into a tree: again and again a wave joins the nearest loose piece to it.

mod budget;
mod lay;
mod links;
mod loose_end;
mod search;
mod spot;
#[cfg(test)]
mod tests;

use copperwave_board::{Nm, PadId, Rect};
use copperwave_grid::Contact;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use search::Way;
use spot::{Spot, drop_sense_links, spots};
use typed_index_collections::TiVec;

use crate::cost::{NetField, Prices, moves};
use crate::net::{Graph, LooseEnds, NetPlan, PieceId, Pieces, TerminalId, Wiring};
use crate::params::connect::{MANY_MEASURES, MOST_AT_ONCE, USUAL_MARGIN, WELL_APART};
use crate::state::{Attempt, Router, View};
use crate::wave::Moves;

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

impl Bounds {
    /// Near the ends first, then anywhere, at any cost.
    pub const UNLIMITED: Self = Self { margin: USUAL_MARGIN, limit: None, focus: None };
}

/// A port, with what a path that ends there joins.
#[derive(Clone, Copy, Debug)]
struct Access {
    contact: Contact,
    cost: u32,
    /// `None` on routed copper.
    terminal: Option<TerminalId>,
    piece: PieceId,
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
    /// For a net with several trunk widths: the field without the widest.
    light_field: Option<NetField<'a>>,
    moves: Moves,

    prices: &'a Prices,
    bounds: Bounds,
    spots: Vec<Spot>,
    standings: TiVec<PieceId, Standing>,
    loose_ends: LooseEnds,
    attempt: Attempt,
}

/// Joins up the pieces of `wiring` and the net's terminals, leaving the router as it is.
///
/// `plan` is the net's own, or the one that [`Router::view_for`] was given.
pub fn connect(view: View, plan: &NetPlan, wiring: Wiring, prices: &Prices, bounds: Bounds) -> Attempt {
    budget::within_budget(view, plan, grow(view, plan, wiring, prices, bounds), prices, bounds)
}

/// Adds only a direct way from the first pad to the second, unless the wiring joins them already.
pub fn link(view: View, plan: &NetPlan, wiring: Wiring, ends: [PadId; 2], prices: &Prices) -> Attempt {
    with_grower(view, plan, wiring, prices, Bounds::UNLIMITED, |grower, _| _ = grower.lay_links(&[ends]))
}

fn grow(view: View, plan: &NetPlan, wiring: Wiring, prices: &Prices, bounds: Bounds) -> Attempt {
    with_grower(view, plan, wiring, prices, bounds, |grower, pieces| {
        let pieces = if grower.lay_links(&plan.links) { grower.take_stock() } else { pieces };
        drop_sense_links(&mut grower.spots, plan, &grower.attempt.wiring, &pieces);
        let mut boards = pieces.table(None);
        for (terminal, &piece) in plan.terminals.iter().zip(pieces.of_terminals()) {
            boards[piece] = boards[piece].or(terminal.board);
        }
        while let Some(root) = grower.largest_piece_left() {
            for (standing, board) in grower.standings.iter_mut().zip(&boards) {
                if *standing == Standing::Loose && board.zip(boards[root]).is_some_and(|(one, other)| one != other) {
                    *standing = Standing::Unreached;
                }
            }
            if !grower.grow_tree(root) && grower.gives_up_at_once() {
                break;
            }
        }
    })
}

fn with_grower(
    view: View,
    plan: &NetPlan,
    wiring: Wiring,
    prices: &Prices,
    bounds: Bounds,
    work: impl FnOnce(&mut Grower, Pieces),
) -> Attempt {
    let (router, relaxations) = (view.router(), view.relaxations(plan));
    let Some(field) = NetField::new(router.grid(), router.layout(), plan, relaxations, prices) else {
        debug_assert!(!plan.wanted, "the grid lacks a map for {:?}", plan.net);
        return Attempt { missing: plan.missing(&wiring), wiring: wiring.sorted(), work: 0 };
    };
    let moves = moves(router.grid(), plan, relaxations, prices);
    let pieces = Graph::new(&wiring).pieces(plan.terminals.len());
    let (spots, standings) = (spots(plan, &wiring, &pieces, bounds), pieces.table(Standing::Loose));
    let loose_ends = LooseEnds::of(&wiring);
    let attempt = Attempt { wiring, missing: 0, work: 0 };
    let light_field = (plan.trunks.len() > 1).then(|| field.narrowed());
    let mut grower =
        Grower { router, plan, field, light_field, moves, prices, bounds, spots, standings, loose_ends, attempt };
    work(&mut grower, pieces);
    let wiring = grower.attempt.wiring.normalised();
    Attempt { missing: plan.missing(&wiring), wiring, work: grower.attempt.work }
}

impl Grower<'_> {
    /// Finds the spots anew, with every piece loose.
    fn take_stock(&mut self) -> Pieces {
        let pieces = Graph::new(&self.attempt.wiring).pieces(self.plan.terminals.len());
        self.spots = spots(self.plan, &self.attempt.wiring, &pieces, self.bounds);
        self.standings = pieces.table(Standing::Loose);
        pieces
    }

    /// A piece with a heavy load counts as larger than any without.
    fn largest_piece_left(&mut self) -> Option<PieceId> {
        let mut sizes: TiVec<PieceId, (bool, usize)> = vec![(false, 0); self.standings.len()].into();
        for standing in &mut self.standings {
            *standing = if matches!(standing, Standing::Loose | Standing::Unreached) {
                Standing::Loose
            } else {
                Standing::InEarlierTree
            };
        }
        for spot in self.spots.iter_mut().filter(|spot| self.standings[spot.piece] == Standing::Loose) {
            sizes[spot.piece] = (spot.is_heavy, sizes[spot.piece].1 + 1);
            spot.nearest.0 = f64::INFINITY;
        }
        sizes.keys().rev().filter(|&piece| sizes[piece].1 > 0).max_by_key(|&piece| sizes[piece])
    }

    /// Once the time is up every search fails, and each piece in turn would try to reach all the others.
    fn gives_up_at_once(&self) -> bool {
        self.bounds.limit.is_some() || self.router.clock().was_cut_short()
    }

    /// Returns whether every loose piece was reached.
    fn grow_tree(&mut self, root: PieceId) -> bool {
        let mut whole = true;
        self.adopt(root);
        loop {
            let spots = self.next_spots();
            if spots.is_empty() || (!whole && self.gives_up_at_once()) {
                return whole;
            }
            let found: Vec<_> = spots.par_iter().with_max_len(1).map(|spot| self.way_to(spot)).collect();
            for (spot, (way, work)) in spots.iter().zip(found) {
                self.attempt.work += work;
                match way {
                    Some(way) => self.take(way),
                    None if self.standings[spot.piece] == Standing::InTree => {}
                    None => (self.standings[spot.piece], whole) = (Standing::Unreached, false),
                }
            }
        }
    }

    /// The loose spot that is nearest to the tree, and others whose ways can be searched for at the same time: they
    /// lie well apart, and nothing is nearer to them than the tree is.
    fn next_spots(&self) -> Vec<Spot> {
        let by_gap = |a: &&Spot, b: &&Spot| b.is_heavy.cmp(&a.is_heavy).then(a.nearest.0.total_cmp(&b.nearest.0));
        let mut chosen = Vec::from_iter(self.loose_spots().min_by(by_gap).copied());
        let is_bounded = self.bounds.limit.is_some() || self.bounds.focus.is_some();
        if is_bounded || self.router.process().is_some() || self.router.waves().is_plain() {
            return chosen;
        }
        let mut nearest_of_piece = FxHashMap::<PieceId, &Spot>::default();
        for spot in self.loose_spots() {
            let known = nearest_of_piece.entry(spot.piece).or_insert(spot);
            *known = std::cmp::min_by(*known, spot, by_gap);
        }
        let mut hopefuls: Vec<_> = nearest_of_piece.into_values().collect();
        hopefuls.sort_by(|a, b| by_gap(a, b).then(a.piece.cmp(&b.piece)));
        hopefuls.retain(|spot| chosen.iter().all(|first| first.is_heavy == spot.is_heavy));
        for spot in hopefuls.into_iter().take(2 * MOST_AT_ONCE) {
            let room = spot.corridor().grown(WELL_APART);
            let is_apart = chosen.iter().all(|other| other.piece != spot.piece && !other.corridor().overlaps(room));
            let is_nearer = |other: &Spot| other.piece != spot.piece && spot.would_rather_join(other);
            if chosen.len() < MOST_AT_ONCE && is_apart && !self.loose_spots().any(is_nearer) {
                chosen.push(*spot);
            }
        }
        chosen
    }

    fn loose_spots(&self) -> impl Iterator<Item = &Spot> {
        self.spots.iter().filter(|spot| self.standings[spot.piece] == Standing::Loose)
    }

    fn adopt(&mut self, piece: PieceId) {
        self.standings[piece] = Standing::InTree;
        let adopted: Vec<_> = self.spots.iter().filter(|spot| spot.piece == piece).copied().collect();
        let spots = self.spots.par_iter_mut().with_min_len(MANY_MEASURES / adopted.len().max(1) + 1);
        let loose = spots.filter(|spot| self.standings[spot.piece] == Standing::Loose);
        loose.for_each(|spot| adopted.iter().for_each(|tree| spot.measure_to(tree)));
    }

    /// Lays a way, unless its piece has been reached since it was found.
    fn take(&mut self, way: Way) {
        let target = way.target;
        if self.standings[target.piece] != Standing::InTree {
            let first_new = self.lay(&way);
            let laid = &self.attempt.wiring.copper[first_new..];
            self.spots.extend(laid.iter().map(|&copper| Spot::routed(self.plan, copper, target.piece)));
            self.adopt(target.piece);
        }
    }
}
