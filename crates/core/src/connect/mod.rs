//! Grows one net into a tree: again and again a wave joins the nearest loose piece to it.

mod budget;
mod lay;
mod links;
mod loose_end;
mod search;
mod spot;
mod stock;
#[cfg(test)]
mod tests;

use copperwave_board::{LayerId, Nm, PadId, Point, Rect};
use copperwave_grid::Contact;
use loose_end::Stub;
use rayon::prelude::*;
use search::Way;
use spot::{Spot, spots, without_sense_links};
use stock::{Standing, Stock};

use crate::cost::{Corridor, NetField, Prices, moves};
use crate::net::{Graph, LooseEnds, NetPlan, PieceId, Pieces, TerminalId, Wiring};
use crate::params::connect::USUAL_MARGIN;
use crate::state::{Attempt, Router, View};
use crate::wave::Moves;

/// How far and how dearly a net may go.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// How far a wave may stray from the box round its two ends before the whole board is tried.
    pub margin: Nm,
    /// With a limit, the whole board is never tried and the first failure ends the attempt.
    pub limit: Option<u32>,
    /// For a huge net, or one with fills, which have no one place: where to look. Only pieces near it are joined.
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

struct Grower<'a> {
    router: &'a Router<'a>,
    plan: &'a NetPlan,
    field: NetField<'a>,
    /// For a net with several trunk widths: the field without the widest.
    light_field: Option<NetField<'a>>,
    moves: Moves,

    prices: &'a Prices,
    bounds: Bounds,
    stock: Stock,
    /// Where new branches start on tracks that have not been cut there yet.
    forks: Vec<(Point, LayerId)>,
    loose_ends: LooseEnds,
    /// The loose ends with their mates, as they were before the first tree was grown.
    stubs: Vec<Stub>,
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
        if let Some(spots) = without_sense_links(grower.stock.all(), plan, &grower.attempt.wiring, &pieces) {
            grower.stock = Stock::new(spots, &pieces);
        }
        grower.stubs = grower.loose_ends.places().iter().filter_map(|&at| Stub::at(at, &grower.stock)).collect();
        let mut boards = pieces.table(None::<usize>);
        for (terminal, &piece) in plan.terminals.iter().zip(pieces.of_terminals()) {
            boards[piece] = boards[piece].or(terminal.board);
        }
        let may_join =
            |root: PieceId, piece: PieceId| boards[piece].zip(boards[root]).is_none_or(|(one, other)| one == other);
        while grower.stock.start_tree(may_join) {
            if !grower.grow_tree() && grower.gives_up_at_once() {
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
    let company = plan.companions.iter().flat_map(|&net| router.wiring(net).tracks());
    let field = field.along(Corridor::beside(&router.grid().lattice, company, prices.astray));
    let moves = moves(router.grid(), plan, relaxations, prices);
    let pieces = Graph::new(&wiring).pieces(plan.terminals.len());
    let (stock, forks) = (Stock::new(spots(plan, &wiring, &pieces, bounds), &pieces), Vec::new());
    let (loose_ends, stubs) = (LooseEnds::of(&wiring), Vec::new());
    let attempt = Attempt { wiring, missing: 0, work: 0 };
    let light_field = (plan.trunks.len() > 1).then(|| field.narrowed());
    let mut grower =
        Grower { router, plan, field, light_field, moves, prices, bounds, stock, forks, loose_ends, stubs, attempt };
    work(&mut grower, pieces);
    grower.cut_at_forks();
    let wiring = grower.attempt.wiring.normalised();
    Attempt { missing: plan.missing(&wiring), wiring, work: grower.attempt.work }
}

impl Grower<'_> {
    /// Finds the spots anew, with every piece loose.
    fn take_stock(&mut self) -> Pieces {
        self.cut_at_forks();
        let pieces = Graph::new(&self.attempt.wiring).pieces(self.plan.terminals.len());
        self.stock = Stock::new(spots(self.plan, &self.attempt.wiring, &pieces, self.bounds), &pieces);
        pieces
    }

    fn cut_at_forks(&mut self) {
        self.forks.sort_unstable();
        self.attempt.wiring.split_at(&std::mem::take(&mut self.forks));
    }

    /// Once the time is up every search fails, and each piece in turn would try to reach all the others.
    fn gives_up_at_once(&self) -> bool {
        self.bounds.limit.is_some() || self.router.clock().was_cut_short()
    }

    /// Returns whether every loose piece was reached.
    fn grow_tree(&mut self) -> bool {
        let is_bounded = self.bounds.limit.is_some() || self.bounds.focus.is_some();
        let several = !is_bounded && self.router.process().is_none() && !self.router.waves().is_plain();
        let mut whole = true;
        loop {
            let spots = self.stock.next_spots(several);
            if spots.is_empty() || (!whole && self.gives_up_at_once()) {
                return whole;
            }
            let found: Vec<_> = spots.par_iter().with_max_len(1).map(|spot| self.way_to(spot)).collect();
            for (spot, (way, work)) in spots.iter().zip(found) {
                self.attempt.work += work;
                match way {
                    Some(way) => self.take(way),
                    None if self.stock.standing(spot.piece) == Standing::InTree => {}
                    None => {
                        self.stock.give_up(spot.piece);
                        whole = false;
                    }
                }
            }
        }
    }

    /// Lays a way, unless its piece has been reached since it was found.
    fn take(&mut self, way: Way) {
        let target = way.target;
        if self.stock.standing(target.piece) != Standing::InTree {
            let first_new = self.lay(&way);
            let laid = &self.attempt.wiring.copper[first_new..];
            self.stock.adopt(target.piece, laid.iter().map(|&copper| Spot::routed(self.plan, copper, target.piece)));
        }
    }
}
