//! Switch nodes, crystals and the loops of capacitors and converters are laid on the bare board and pinned, so that all else goes
//! round them. A link is let go only where a conflict with it lasts.

use copperwave_board::{Copper, NetId, Nm, PadId, Rect};
use copperwave_core::conflicts::{ConflictGraph, rival};
use copperwave_core::connect::{Bounds, connect, link};
use copperwave_core::cost::{Prices, via_worth};
use copperwave_core::negotiate::Participant;
use copperwave_core::net::{Graph, Load, NetPlan, Relaxations, is_pinned};
use copperwave_core::optimise::tidy;
use copperwave_core::state::{Attempt, Router};
use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::pads_of;
use super::{Power, traffic};
use crate::pads::{gap, return_of};
use crate::planes::Zoning;

/// A capacitor further from its pin gains little from a direct way, and a longer link would wall off too much.
const FURTHEST_CAPACITOR: Nm = Nm::from_um(6500);
const LONGEST: Nm = Nm::from_um(10_000);

/// A shorter link has no other way, so it comes before the wide track of a switch node.
const BEFORE_SWITCH_NODES: Nm = Nm::from_um(2600);

/// In a loop only length counts: a via is little more than its height, and no layer is much worse than another.
const VIA: Nm = Nm::from_um(2500);
const DEAREST_LAYER: f64 = 1.3;

/// These searches are short, and can afford to be nearly exact.
const PRICES: Prices = Prices { heuristic_weight: 1.1, ..Prices::POLISH };
pub(super) const LINK_PRICES: Prices = Prices { dearest_layer: DEAREST_LAYER, ..PRICES };

/// The idle rounds for which a net may be in conflict with another's links before those give way.
const PATIENCE: u32 = 10;
const PATIENCE_OF_CRYSTALS: u32 = 25;

/// All links but the crystals give way at a stall that follows this many others, which is after the trunks have.
const STALLS_BEFORE_UNPINNING: usize = 2;

#[derive(Default)]
pub struct DirectLinks {
    /// Those that have any.
    nets: Vec<NetId>,
    crystals: Vec<NetId>,
    /// The halves of the loops, and the nets of those that have given way.
    links: Vec<(NetId, [PadId; 2])>,
    losers: FxHashSet<NetId>,
    /// For how many rounds the links of one net have been in the way of another.
    quarrels: FxHashMap<(NetId, NetId), u32>,
    /// Whether all were unpinned. A routing from before that may still be the best, pins and all.
    gave_way: bool,
}

/// One net's halves of loops.
pub struct NetLinks {
    pub net: NetId,
    pub links: Vec<[PadId; 2]>,
    /// Whether any of them did.
    pub gave_way: bool,
    pub is_crystal: bool,
}

impl DirectLinks {
    pub fn lay(router: &mut Router, power: &Power) -> Self {
        let is_free = |net: &NetId| {
            let plan = router.plan().net(*net);
            // A fill may join the pads already, so a link would be copper that nothing asked for.
            let is_asked = !power.zoning.is_poured(*net) || power.is_fresh(*net);
            plan.wanted && plan.may_fork && plan.most_vias.is_none() && is_asked
        };
        let crystals = power.intent.crystals.iter().map(|crystal| crystal.nets.clone());
        let nodes = power.intent.converters.iter().map(|converter| converter.switch_node);
        let nodes: Vec<_> = nodes.filter(|&node| !power.zoning.is_mostly_poured(node)).filter(is_free).collect();
        let mut groups: Vec<_> = crystals.collect();
        groups.iter_mut().for_each(|group| group.retain(is_free));
        let with_net = |ends: [PadId; 2]| Some((router.board().pad(ends[0]).net.filter(is_free)?, ends));
        let mut links: Vec<_> = halves(router, power).into_iter().filter_map(with_net).collect();
        let far: Vec<_> = far_returns(router, power).filter_map(with_net).collect();

        groups.iter().for_each(|group| lay_whole(router, group));
        let area = |&(_, ends): &(NetId, [PadId; 2])| {
            let [one, other] = ends.map(|pad| router.board().pad(pad).position);
            Rect::spanning(one, other)
        };
        traffic::mark(router, power, &Vec::from_iter(links.iter().map(area)));
        let mut plans = Plans::default();
        let (short, long): (Vec<_>, Vec<_>) =
            links.iter().partition(|&&(_, ends)| gap(router.board(), ends) < BEFORE_SWITCH_NODES);
        short.into_iter().for_each(|(net, ends)| lay_link(router, &mut plans, net, ends));
        nodes.iter().for_each(|&node| lay_whole(router, &[node]));
        long.into_iter().for_each(|(net, ends)| lay_link(router, &mut plans, net, ends));
        router.fade_history(0);

        let mut nets: Vec<_> = links.iter().map(|&(net, _)| net).chain(groups.concat()).chain(nodes).collect();
        nets.sort_unstable();
        nets.dedup();
        tidy::straighten(router, &nets);
        for &net in &nets {
            let plan = router.plan().net(net);
            let wiring = router.wiring(net).repinned(|_, copper| may_pin(plan, copper));
            router.replan(NetPlan { may_shove_pinned: true, ..plan.clone() }, wiring);
        }
        let is_in_plane = |&(net, _): &(NetId, _)| power.zoning.has_plane(net) && nets.contains(&net);
        links.extend(far.into_iter().filter(is_in_plane));
        Self { nets, crystals: groups.concat(), links, ..Self::default() }
    }

    pub fn by_net(&self) -> Vec<NetLinks> {
        let of_net = |&net: &NetId| {
            let links = self.links.iter().filter(|&&(of, _)| of == net).map(|&(_, ends)| ends).collect();
            let gave_way = self.gave_way || self.losers.contains(&net);
            NetLinks { net, links, gave_way, is_crystal: self.crystals.contains(&net) }
        };
        self.nets.iter().map(of_net).collect()
    }

    /// Unpins the links once nothing will reroute them. Those of poured nets are for `pours` to unpin.
    pub fn hand_over(&self, router: &mut Router, zoning: &Zoning) {
        for &net in self.nets.iter().filter(|&&net| !zoning.is_poured(net)) {
            router.unpin(net);
        }
    }
}

/// A track on a plane only holds a way open for the fill, and must be free to step aside for vias.
pub(super) fn may_pin(plan: &NetPlan, copper: &Copper) -> bool {
    !matches!(copper, Copper::Track(track) if plan.on(track.layer).yields_to_vias)
}

pub(super) fn terminals_of(plan: &NetPlan, ends: [PadId; 2]) -> Option<[usize; 2]> {
    let [one, other] = ends.map(|pad| plan.terminals.iter().position(|terminal| pads_of(terminal).any(|it| it == pad)));
    Some([one?, other?])
}

/// The first net can stand in the way of the second, so both orders are tried.
fn lay_whole(router: &mut Router, nets: &[NetId]) {
    let prices = &PRICES;
    let bare = router.checkpoint_of(nets.iter().copied());
    let lay = |order: Vec<NetId>| {
        router.restore(&bare);
        for &net in &order {
            let view = router.view(&[net]);
            let attempt = connect(view, view.plan().net(net), view.wiring(net).clone(), prices, Bounds::UNLIMITED);
            keep_if_legal(router, net, attempt);
        }
        let length = |net: NetId, copper: &Copper| match copper {
            Copper::Track(track) => track.length(),
            Copper::Via(_) => via_worth(router.plan().net(net), prices),
        };
        let of_net = |&net: &NetId| router.wiring(net).copper.iter().map(|copper| length(net, copper)).sum::<Nm>();
        ((router.missing(), order.iter().map(of_net).sum::<Nm>()), router.checkpoint_of(order))
    };
    let mut orders = vec![nets.to_vec(), nets.iter().rev().copied().collect()];
    orders.dedup();
    if let Some((_, best)) = orders.into_iter().map(lay).min_by_key(|(cost, _)| *cost) {
        router.restore(&best);
    }
}

/// By net, whether the link claims room for a trunk, and whether it may neck down.
type Plans = FxHashMap<(NetId, bool, bool), NetPlan>;

fn lay_link(router: &mut Router, plans: &mut Plans, net: NetId, ends: [PadId; 2]) {
    let own = router.plan().net(net);
    let Some([one, other]) = terminals_of(own, ends) else { return };
    let pieces = Graph::new(router.wiring(net)).pieces(own.terminals.len());
    if pieces.of_terminals()[one] == pieces.of_terminals()[other] || router.clock().has_run_out() {
        return;
    }
    let is_wide = [one, other].iter().all(|&terminal| own.terminals[terminal].load == Load::Heavy);
    for neck_down in [false].into_iter().chain((!own.necks.is_empty()).then_some(true)) {
        let plan = plans.entry((net, is_wide, neck_down));
        let plan = plan.or_insert_with(|| link_plan(router.plan().net(net), is_wide, neck_down));
        let view = router.view_for(plan);
        let attempt = link(view, plan, view.wiring(net).clone(), ends, &LINK_PRICES);
        if keep_if_legal(router, net, attempt) {
            return;
        }
    }
}

fn keep_if_legal(router: &mut Router, net: NetId, attempt: Attempt) -> bool {
    router.add_work(attempt.work);
    let is_good = attempt.missing < router.net(net).missing && router.would_be_legal(net, &attempt.wiring);
    if is_good {
        router.rewire(net, attempt.wiring);
    }
    is_good
}

pub(super) fn link_plan(plan: &NetPlan, is_wide: bool, neck_down: bool) -> NetPlan {
    NetPlan {
        trunks: if is_wide { plan.trunks.clone() } else { Vec::new() },
        relaxations: Relaxations { neck_down, ..plan.relaxations },
        dearest_via: Some(VIA),
        ..plan.clone()
    }
}

/// The halves of the hot loops, then those of the capacitors' loops from the shortest up.
fn halves(router: &Router, power: &Power) -> Vec<[PadId; 2]> {
    let (board, intent) = (router.board(), power.intent);
    let near = intent.decouplings.iter().filter(|it| gap(board, it.supply) < FURTHEST_CAPACITOR);
    let mut halves: Vec<_> = near.flat_map(|it| return_of(board, it).into_iter().chain([it.supply])).collect();
    halves.retain(|&ends| gap(board, ends) < LONGEST);
    halves.sort_by_key(|&ends| gap(board, ends));
    intent.converters.iter().flat_map(|converter| converter.hot_loop.iter().copied()).chain(halves).collect()
}

/// Too long to lay first, but worth winning back from the tracks that a crowded board gets on its plane.
fn far_returns(router: &Router, power: &Power) -> impl Iterator<Item = [PadId; 2]> {
    let board = router.board();
    let near = power.intent.decouplings.iter().filter(|it| gap(board, it.supply) < FURTHEST_CAPACITOR);
    near.filter_map(|it| return_of(board, it)).filter(|&ends| (LONGEST..LONGEST * 2).contains(&gap(board, ends)))
}

impl Participant for DirectLinks {
    fn face_conflicts(&mut self, router: &mut Router, conflicts: &ConflictGraph) {
        let in_conflict = conflicts.nets();
        for &net in self.nets.iter().filter(|net| in_conflict.binary_search(net).is_ok()) {
            let wiring = router.wiring(net);
            let held = router.conflicts(net).into_iter().filter(|&(index, _)| is_pinned(wiring.copper[index].item()));
            let mut quarrels: Vec<_> = held.map(|(index, found)| (rival(&found).unwrap_or(net), index)).collect();
            quarrels.sort_unstable();
            let mut lost = Vec::new();
            for with_one in quarrels.chunk_by(|one, other| one.0 == other.0) {
                let rounds = self.quarrels.entry((net, with_one[0].0)).or_default();
                *rounds += 1;
                if *rounds > if self.crystals.contains(&net) { PATIENCE_OF_CRYSTALS } else { PATIENCE } {
                    lost.extend(with_one.iter().map(|&(_, index)| index));
                    *rounds /= 2;
                }
            }
            if !lost.is_empty() {
                log::debug!("a link of {} gives way", router.board().net(net).name);
                self.losers.insert(net);
                let branches = Graph::new(wiring).branches();
                let stays = |index: usize| lost.iter().all(|&lost| branches.of(lost) != branches.of(index));
                router.rewire(net, wiring.repinned(|index, copper| is_pinned(copper.item()) && stays(index)));
            }
        }
    }

    fn give_way(&mut self, router: &mut Router, stalls: usize) -> bool {
        if stalls < STALLS_BEFORE_UNPINNING || self.nets.is_empty() || std::mem::replace(&mut self.gave_way, true) {
            return false;
        }
        log::debug!("all links give way");
        for &net in self.nets.iter().filter(|net| !self.crystals.contains(net)) {
            router.unpin(net);
        }
        true
    }
}
