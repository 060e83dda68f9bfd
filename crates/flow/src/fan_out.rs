//! The balls of a large BGA get their vias before anything else, as dog-bones that point away from its centre.
//!
//! A via needs its place on every layer at once. Left to negotiation, tracks take those places long before the balls do.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use copperwave_board::{Copper, NetId, Nm, PadId, Point, Rect, Track};
use copperwave_circuit::Intent;
use copperwave_core::conflicts::ConflictGraph;
use copperwave_core::negotiate::Participant;
use copperwave_core::net::{NetPlan, Terminal, TerminalId, Tie, is_pinned, pinned};
use copperwave_core::optimise::tidy::pad_crowding;
use copperwave_core::params::strategy::DRAFT_FINENESS;
use copperwave_core::state::Router;

use crate::pads::between_balls;
use crate::pairs::paired_nets;

/// With fewer balls to route, negotiation finds the places for their vias, and saves some of them.
const FEWEST_BALLS: usize = 90;

/// Round a part with this many, and the memories beside it, there is little room for a ball to find its own way out.
const VERY_MANY_BALLS: usize = 400;

/// The rings of balls whose signals can leave on the surface. Supplies and grounds go down from these too.
const OUTER_RINGS: u8 = 2;

/// Sends the dog-bones of a middle row or column all the same way.
const OFF_CENTRE: Point = Point::new(3000, 2000);

/// The idle rounds for which a dog-bone may be in conflict before it gives way.
const PATIENCE: u32 = 10;

struct Ball {
    pad: PadId,
    net: NetId,
    /// For its via, from the outermost.
    places: Vec<Point>,
    may_leave_on_surface: bool,
}

struct DogBone {
    net: NetId,
    /// From the centre of its ball to that of its via.
    area: Rect,
    /// The idle rounds in which it was in conflict.
    unrest: u32,
}

/// The dog-bones that are still pinned.
#[derive(Default)]
pub struct FanOut(Vec<DogBone>);

impl FanOut {
    /// Invariant: the router has no copper yet, and is on its draft grid.
    pub fn lay(router: &mut Router, intent: &Intent) -> Self {
        let (board, mut parts) = (router.board(), BTreeMap::<_, Vec<PadId>>::new());
        for pad in board.pad_ids().filter(|&pad| board.pad(pad).is_surface()) {
            parts.entry(board.pad(pad).footprint).or_default().push(pad);
        }
        let large = parts.into_values().filter(|pads| pads.len() >= FEWEST_BALLS);
        let mut large: Vec<_> = large.map(|pads| balls(router, &pads)).collect();
        large.retain(|balls| balls.len() >= FEWEST_BALLS);
        if let Some(most) = large.iter().map(Vec::len).max() {
            // A pair's own way out keeps it coupled, which dog-bones would not.
            let paired = paired_nets(board, intent);
            let needs_bone = |ball: &Ball| match (ball.may_leave_on_surface, paired.contains(&ball.net)) {
                (false, false) => true,
                (true, true) => false,
                _ => most >= VERY_MANY_BALLS,
            };
            large.iter_mut().for_each(|balls| balls.retain(needs_bone));
        }
        let bones: Vec<_> = large.into_iter().flat_map(|balls| fan_part_out(router, balls)).collect();
        if !bones.is_empty() {
            // The new grid has lanes between the vias. It is as large as the old one, so it cannot be refused.
            _ = router.regrid(DRAFT_FINENESS, (0.0, 0.0));
        }
        Self(bones)
    }

    /// Unpins the dog-bones, so that those which nothing uses go. Those of poured nets wait for their fills.
    pub fn release(&mut self, router: &mut Router) {
        self.0.retain(|bone| !router.plan().net(bone.net).is_provisional);
        unpin(router, std::mem::take(&mut self.0));
    }
}

/// A part gets none if a third of its vias do not fit, since the others would stand in the way of those.
fn fan_part_out(router: &mut Router, mut left: Vec<Ball>) -> Vec<DogBone> {
    let mut bones = Vec::new();
    let stands = router.transaction(|router| {
        // All try their own place before any takes another.
        for choice in 0..4 {
            left.retain(|ball| lay_bone(router, ball, ball.places[choice]).map(|bone| bones.push(bone)).is_none());
        }
        bones.len() > 2 * left.len()
    });
    log::debug!("{} of {} balls have room for a dog-bone", bones.len(), bones.len() + left.len());
    if stands { bones } else { Vec::new() }
}

/// Those of a part's pads that lie in a grid, and whose nets are to be routed and may take vias freely.
fn balls(router: &Router, pads: &[PadId]) -> Vec<Ball> {
    let board = router.board();
    let upright = |pad: PadId| board.pad(pad).position.rotated(-board.pad(pads[0]).angle);
    let body = Rect::around(pads.iter().copied().map(upright)).unwrap_or_default();
    let centre = Rect::around(pads.iter().map(|&pad| board.pad(pad).position)).unwrap_or_default().centre();
    let ball = |&pad: &PadId| {
        let plan = router.plan().net(board.pad(pad).net?);
        let mut places = between_balls(router.layout(), board.pad(pad));
        let pitch = places.first()?.distance(board.pad(pad).position) * SQRT_2;
        places.sort_by_key(|place| std::cmp::Reverse(place.distance(centre + OFF_CENTRE) as i64));
        let outer_rings = if plan.is_provisional || !plan.trunks.is_empty() { 0 } else { OUTER_RINGS };
        let may_leave_on_surface =
            !body.grown(Nm::round(pitch * (0.5 - f64::from(outer_rings)))).contains(upright(pad));
        let is_free = plan.wanted && plan.vias_allowed && plan.most_vias.is_none() && plan.layers.len() > 1;
        (is_free && terminal_of(plan, pad).is_some()).then_some(Ball {
            pad,
            net: plan.net,
            places,
            may_leave_on_surface,
        })
    };
    pads.iter().filter_map(ball).collect()
}

/// `None` if the user's copper has joined the pad to something.
fn terminal_of(plan: &NetPlan, pad: PadId) -> Option<TerminalId> {
    let is_alone = |terminal: &Terminal| matches!(&terminal.landings[..], [only] if only.pad() == Some(pad));
    plan.terminals.iter().position(is_alone).map(TerminalId)
}

fn lay_bone(router: &mut Router, ball: &Ball, at: Point) -> Option<DogBone> {
    let (board, plan, net) = (router.board(), router.plan().net(ball.net), ball.net);
    let (start, layer) = (board.pad(ball.pad).position, (board.pad(ball.pad).layers() & plan.layers).iter().next()?);
    let (terminal, mut wiring) = (terminal_of(plan, ball.pad)?, router.wiring(net).clone());
    let fits = |copper: &Copper| router.layout().is_clear(copper);
    let through = plan.spare_vias(plan.relaxations).filter(|via| via.layers == board.all_layers());
    let vias = [plan.usual_via()].into_iter().chain(through).map(|via| via.at(board, net, at));
    // A capacitor on the other side may have a pad of the same net there.
    let via = vias.filter(|via| pad_crowding(router, via) < 1.0).map(Copper::Via).find(fits)?;
    let track = |width: Nm| Copper::Track(Track::straight(net, layer, start, at, width.min(plan.on(layer).full_width)));
    wiring.copper.extend([plan.widths().map(track).find(fits)?, via].map(pinned));
    wiring.ties.push(Tie { at: start, layer, terminal, anchor: start });
    router.rewire(net, wiring.sorted());
    Some(DogBone { net, area: Rect::spanning(start, at), unrest: 0 })
}

impl DogBone {
    fn has(&self, copper: &Copper) -> bool {
        <[_; 2]>::from(copper.ends()).into_iter().all(|end| self.area.contains(end))
    }
}

fn unpin(router: &mut Router, mut bones: Vec<DogBone>) {
    bones.sort_by_key(|bone| bone.net);
    for of_net in bones.chunk_by(|one, other| one.net == other.net) {
        let stays = |_, copper: &Copper| is_pinned(copper.item()) && !of_net.iter().any(|bone| bone.has(copper));
        router.rewire(of_net[0].net, router.wiring(of_net[0].net).repinned(stays));
    }
}

impl Participant for FanOut {
    fn face_conflicts(&mut self, router: &mut Router, conflicts: &ConflictGraph) {
        let in_conflict = conflicts.nets();
        for bone in self.0.iter_mut().filter(|bone| in_conflict.binary_search(&bone.net).is_ok()) {
            let is_crowded =
                |copper: &Copper| router.layout().any_obstruction(copper, |found| found.part.net != Some(bone.net));
            let mut own = router.wiring(bone.net).copper.iter().filter(|copper| bone.has(copper));
            bone.unrest += u32::from(own.any(is_crowded));
        }
        unpin(router, self.0.extract_if(.., |bone| bone.unrest > PATIENCE).collect());
    }
}
