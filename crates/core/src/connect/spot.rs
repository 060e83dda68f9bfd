//! The members of a net, reduced to segments for finding the nearest two.

use copperwave_board::{Copper, LayerSet, Nm, Point, Rect, nearest_on_segment};

use super::Bounds;
use crate::net::{Graph, Load, NetPlan, PieceId, Pieces, TerminalId, Wiring};
use crate::params::connect::LAYER_CHANGE;

/// A pad, track or via of the net, reduced to a segment.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub spine: (Point, Point),
    /// A wave can start on it only in an area that overlaps this box.
    pub extent: Rect,
    pub layers: LayerSet,
    pub piece: PieceId,
    pub what: Member,
    /// While its piece is loose: the gap to the tree, and the points that it lies between, the tree's first.
    pub nearest: (f64, Point, Point),
    pub tree_layers: LayerSet,
    /// Whether a heavy load's current may pass through it.
    pub is_stout: bool,
    /// Whether its piece has a heavy load, and so is joined from one stout spot to another.
    pub is_heavy: bool,
    /// For a link that may fork off this spot: the pad that it is to reach by it.
    pub origin: Option<Point>,
}

#[derive(Clone, Copy, Debug)]
pub enum Member {
    Landing(TerminalId, usize),
    Fills(TerminalId),
    Routed(Copper),
}

pub fn spots(plan: &NetPlan, wiring: &Wiring, pieces: &Pieces, bounds: Bounds) -> Vec<Spot> {
    let (mut spots, mut heavy) = (Vec::new(), pieces.table(false));
    for ((index, terminal), &piece) in plan.terminals.iter().enumerate().zip(pieces.of_terminals()) {
        if terminal.board.is_none() {
            continue;
        }
        let is_stout = terminal.load == Load::Heavy && plan.precedence > 0;
        heavy[piece] |= is_stout;
        for (number, landing) in terminal.landings.iter().enumerate() {
            let what = Member::Landing(TerminalId(index), number);
            spots.push(Spot {
                is_stout,
                extent: landing.shape.bounds().union(Rect::spanning(landing.spine.0, landing.spine.1)),
                ..Spot::new(landing.spine, landing.layers, piece, what)
            });
        }
    }
    let copper = wiring.copper.iter().zip(pieces.of_copper());
    spots.extend(copper.map(|(&copper, &piece)| Spot::routed(plan, copper, piece)));
    spots.iter_mut().for_each(|spot| spot.is_heavy = heavy[spot.piece]);
    let Some(focus) = bounds.focus else { return spots };
    let area = focus.grown(bounds.margin);
    for (index, terminal) in plan.terminals.iter().enumerate() {
        let near = terminal.fills.iter().filter(|(_, fill)| fill.bounds().overlaps(area));
        let layers: LayerSet = near.map(|&(layer, _)| layer).collect();
        // A fill that nothing joins yet is worth a via only when there is no other way.
        if !layers.is_empty()
            && (bounds.limit.is_none() || spots.iter().any(|spot| spot.piece == pieces.of_terminals()[index]))
        {
            spots.push(Spot::new(
                (focus.centre(), focus.centre()),
                layers,
                pieces.of_terminals()[index],
                Member::Fills(TerminalId(index)),
            ));
        }
    }
    spots.retain(|spot| spot.bounds().overlaps(area));
    spots
}

/// Leaves out each sense terminal that its link has joined, and that link, so that nothing branches off them. `None` if
/// there is no such link.
pub fn without_sense_links(spots: &[Spot], plan: &NetPlan, wiring: &Wiring, pieces: &Pieces) -> Option<Vec<Spot>> {
    let senses = |terminal: TerminalId| plan.terminal(terminal).load == Load::Sense;
    let others = || (0..plan.terminals.len()).filter(|&other| !senses(TerminalId(other)));
    let is_linked = |terminal: TerminalId| {
        senses(terminal) && others().any(|other| pieces.of_terminals()[other] == pieces.of_terminals()[terminal.0])
    };
    if !wiring.ties.iter().any(|tie| is_linked(tie.terminal)) {
        return None;
    }
    let graph = Graph::new(wiring);
    let (branches, mut private) = (graph.branches(), Vec::new());
    for end in graph.vertices.iter().filter(|end| end.ties.iter().any(|&tie| is_linked(wiring.ties[tie].terminal))) {
        let is_of_link = |&(_, branch): &(_, _)| end.tracks.iter().any(|&track| branches.of(track) == branch);
        private.extend(wiring.copper.iter().zip(branches.iter()).filter(is_of_link).map(|(copper, _)| *copper));
    }
    let is_public = |spot: &Spot| match spot.what {
        Member::Landing(terminal, _) => !is_linked(terminal),
        Member::Routed(copper) => !private.contains(&copper),
        Member::Fills(_) => true,
    };
    Some(spots.iter().copied().filter(is_public).collect())
}

impl Spot {
    fn new(spine: (Point, Point), layers: LayerSet, piece: PieceId, what: Member) -> Self {
        let nearest = (f64::INFINITY, spine.0, spine.0);
        Self {
            spine,
            extent: Rect::spanning(spine.0, spine.1),
            layers,
            piece,
            what,
            nearest,
            tree_layers: layers,
            is_stout: false,
            is_heavy: false,
            origin: None,
        }
    }

    pub fn routed(plan: &NetPlan, copper: Copper, piece: PieceId) -> Self {
        let trunk = plan.trunks.last().unwrap_or(&plan.width);
        let is_stout = matches!(copper, Copper::Track(track) if track.width >= *trunk);
        Self { is_stout, ..Self::new(copper.ends(), copper.layers(), piece, Member::Routed(copper)) }
    }

    pub fn bounds(&self) -> Rect {
        Rect::spanning(self.spine.0, self.spine.1)
    }

    /// The box round the gap to the tree.
    pub fn corridor(&self) -> Rect {
        Rect::spanning(self.nearest.1, self.nearest.2)
    }

    /// It holds all that is nearer than the tree is.
    pub fn within_gap(&self) -> Rect {
        self.bounds().grown(Nm(self.nearest.0.min(1e12) as i64))
    }

    /// Whether another spot is nearer than the tree is.
    pub fn would_rather_join(mut self, other: &Self) -> bool {
        let gap = self.nearest.0;
        self.measure_to(other);
        self.nearest.0 < gap
    }

    pub fn measure_to(&mut self, tree: &Self) {
        let penalty = if self.layers.meets(tree.layers) { 0.0 } else { LAYER_CHANGE.f64() };
        if self.is_heavy && !(self.is_stout && tree.is_stout) {
            return;
        }
        if !self.bounds().grown(Nm((self.nearest.0 - penalty).min(1e12) as i64)).overlaps(tree.bounds()) {
            return;
        }
        let ((a, b), (c, d)) = (self.spine, tree.spine);
        let from_ours = [a, b].map(|end| (nearest_on_segment(end, c, d), end));
        let from_theirs = [c, d].map(|end| (end, nearest_on_segment(end, a, b)));
        for (on_tree, on_spot) in from_ours.into_iter().chain(from_theirs) {
            let gap = on_tree.distance(on_spot) + penalty;
            if gap < self.nearest.0 {
                (self.nearest, self.tree_layers) = ((gap, on_tree, on_spot), tree.layers);
            }
        }
    }
}
