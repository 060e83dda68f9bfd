//! What each net that carries current needs, and how that goes into its plan.

use copperwave_board::rules::Constraint;
use copperwave_board::{Board, NetId, Nm, PadId};
use copperwave_circuit::{Amps, Intent, NetIntent, Role};
use copperwave_core::net::{Load, NetPlan, Plan, Terminal};
use rustc_hash::FxHashSet;

use super::radio;
use crate::impedance::Lines;
use crate::job::Settings;
use crate::pads::breadth;
use crate::planes::Zoning;

/// The width for each amp: some three times what would warm by 10 °C, since the drop in voltage matters sooner.
const WIDTH_PER_AMP: Nm = Nm::from_um(1000);

/// The widest track of a net whose current is small or unknown, among small pads and among large ones; and of any net.
const USUAL_WIDEST: [Nm; 2] = [Nm::from_um(1200), Nm::from_um(2000)];
const WIDEST: Nm = Nm::from_um(4000);

/// The branch to even the smallest pin deserves this much.
pub const THIN_BRANCH: Nm = Nm::from_um(500);

/// The widths for which trunks claim room. Each costs a map of the grid, so all nets share these few.
const TRUNKS: [Nm; 3] = [Nm::from_um(2000), Nm::from_um(1000), Nm::from_um(500)];

/// From this current on, room is claimed for the widest trunk.
const HEAVY_CURRENT: Amps = Amps(2.0);

/// A pad that takes this share of its net's current is joined by the trunk itself.
const HEAVY_SHARE: f64 = 0.25;

/// The length of track that a via is worth. A supply's vias are doubled later, so a short way counts for more.
pub const SUPPLY_VIA: Nm = Nm::from_um(5000);

/// One via carries twice this with room to spare, should the guess be low. A rail that draws less changes layer less readily.
const LIGHT_CURRENT: Amps = Amps(0.5);
const LIGHT_SUPPLY_VIA: Nm = Nm::from_um(14_000);

/// A class with tracks this wide says that its nets are not light.
const HEAVY_CLASS: Nm = Nm::from_um(1000);

/// In degrees.
const RIGHT_ANGLE: u32 = 90;

/// Inner copper is often half as thick, and always worse cooled.
const INNER_LAYER_FACTOR: f64 = 1.6;

/// Supplies go before poured nets and signals, and are the last of them to move in a conflict.
pub const SUPPLY_RANK: i32 = -2;
pub const SUPPLY_PRECEDENCE: u8 = 1;

/// Rip-ups before a supply may neck down. They are fewer than a signal's, as it is ripped up only when others cannot move.
const NECK_AFTER: u32 = 9;

#[derive(Clone, Copy, Debug)]
pub struct Need {
    /// If not, it is a signal with a capacitor at a chip's pin, and only that loop is looked after.
    pub carries_current: bool,
    /// Whether it is a radio's line, which is as wide as `widest` throughout.
    pub is_radio: bool,
    /// Not if rules on angles and segments would have them redrawn.
    pub takes_spare_tracks: bool,
    pub is_ground: bool,
    pub current: Amps,
    /// Whether it is a rail of tracks whose current, stated or guessed, is small for a via, and whose class agrees.
    pub is_light: bool,
    /// No track is made wider. It may be the class's own width.
    pub widest: Nm,
    /// Whether the net is being routed from the start. Only then does it get copper that no connection needs.
    pub is_fresh: bool,
}

pub fn needs(board: &Board, plan: &Plan, settings: &Settings, intent: &Intent, zoning: &Zoning) -> Vec<Option<Need>> {
    let mut has_copper = vec![false; board.nets.len()];
    let routed = board.tracks.iter().map(|track| track.net).chain(board.vias.iter().map(|via| via.net));
    routed.flatten().for_each(|net| has_copper[net.index()] = true);
    let unpoured = || plan.nets().filter(|plan| !zoning.is_poured(plan.net));
    let missing: usize = unpoured().map(NetPlan::connections).sum();
    let pads = |plan: &NetPlan| plan.terminals.iter().flat_map(pads_of).count();
    let is_mostly_unrouted = missing * 2 > unpoured().map(|plan| pads(plan).saturating_sub(1)).sum();
    let is_asked = missing > 0 || board.tracks.is_empty() || settings.nets.is_some() || settings.adds_pour;
    let is_power = |net: NetId| intent.net(net).carries_current() || zoning.is_poured(net);
    let lines = Lines::new(board, intent);
    let radio_width = |net: NetId| radio::line_width(board, intent, &lines, net).filter(|_| !is_power(net));
    let need = |net: NetId| {
        let (circuit, plan) = (intent.net(net), plan.net(net));
        let current = circuit.current.as_ref().map_or(Amps(0.0), |current| current.value);
        let mut breadths: Vec<_> = plan.terminals.iter().flat_map(pads_of).map(|pad| breadth(board.pad(pad))).collect();
        breadths.sort_unstable();
        // Among small parts, a track as wide as a through-hole board's would be out of scale.
        let in_scale = breadths.get(breadths.len() * 2 / 3).map_or(Nm::ZERO, |&usual| usual * 5 / 4);
        let for_current = width_for(current).max(in_scale.clamp(USUAL_WIDEST[0], USUAL_WIDEST[1])).min(WIDEST);
        let for_radio = radio_width(net);
        let deserved = for_radio.unwrap_or(for_current);
        let allowed = plan.layers.iter().filter_map(|layer| board.track_widths(net, layer).max).fold(deserved, Nm::min);
        let course = board.course(net);
        let has_shape_rules = course.least_angle > 0 || course.shortest_segment > Nm::ZERO;
        // Wide tracks leave no room to reshape corners and forks, but a right angle needs none.
        let is_hard_to_shape = course.least_angle > RIGHT_ANGLE || course.shortest_segment > Nm::ZERO;
        let has_local_widths =
            plan.layers.iter().any(|layer| board.local_track_widths(net, layer).any(|local| local.min > plan.width));
        let is_bound = !(is_power(net) || for_radio.is_some())
            || is_hard_to_shape
            || has_local_widths
            || settings.class_widths
            || settings.given_widths.contains(&net);
        Need {
            carries_current: is_power(net),
            is_radio: for_radio.is_some(),
            takes_spare_tracks: !has_shape_rules,
            is_ground: circuit.role() == Role::Ground,
            current,
            is_light: circuit.role() == Role::Supply
                && !zoning.is_poured(net)
                && current > Amps(0.0)
                && current < LIGHT_CURRENT
                && plan.width < HEAVY_CLASS,
            widest: if is_bound { plan.width } else { allowed.max(plan.width) },
            is_fresh: settings.home_etch.is_none()
                && for_radio.is_none()
                && board.net_bounds(Constraint::Length, net, None).max.is_none()
                && (is_mostly_unrouted || (is_asked && !has_copper[net.index()])),
        }
    };
    let decoupled: FxHashSet<_> = intent.decouplings.iter().filter_map(|it| board.pad(it.supply[0]).net).collect();
    let has_needs =
        |net: NetId| plan.net(net).wanted && (is_power(net) || decoupled.contains(&net) || radio_width(net).is_some());
    board.net_ids().map(|net| has_needs(net).then(|| need(net))).collect()
}

fn width_for(current: Amps) -> Nm {
    Nm::round(WIDTH_PER_AMP.f64() * current.0.min(100.0))
}

pub fn pads_of(terminal: &Terminal) -> impl Iterator<Item = PadId> {
    terminal.landings.chunk_by(|one, other| one.owner == other.owner).filter_map(|landings| landings[0].pad())
}

fn draw_of(circuit: &NetIntent, pad: PadId) -> Amps {
    Amps(circuit.sources.iter().chain(&circuit.loads).filter(|draw| draw.pad == pad).map(|draw| draw.current.0).sum())
}

/// The square of the width, in millimetres, that a terminal deserves. Those of several add up, so that a trunk grows
/// slowly with the number of small pads that it feeds.
pub fn weight(board: &Board, circuit: &NetIntent, terminal: &Terminal) -> f64 {
    let of_pad = |pad: PadId| breadth(board.pad(pad)).max(THIN_BRANCH).max(width_for(draw_of(circuit, pad)));
    let of_tracks = terminal.landings.iter().filter(|landing| landing.pad().is_none()).map(|it| it.shape.radius() * 2);
    match terminal.load {
        Load::Sense => 0.0,
        _ if !terminal.fills.is_empty() => WIDEST.mm().powi(2),
        _ => pads_of(terminal).map(of_pad).chain(of_tracks.max()).map(|width| width.mm().powi(2)).sum(),
    }
}

impl Need {
    /// Those that it may have, and that are worth having beside this width.
    fn trunks_over(&self, width: Nm) -> impl Iterator<Item = Nm> {
        TRUNKS.into_iter().filter(move |&trunk| trunk <= self.widest && trunk >= width * 5 / 4)
    }

    pub fn adapt(&self, board: &Board, intent: &Intent, zoning: &Zoning, plan: &mut NetPlan) {
        let (circuit, poured) = (intent.net(plan.net), zoning.poured_layers(plan.net));
        if self.is_radio {
            plan.trunks =
                TRUNKS.into_iter().filter(|&trunk| trunk <= self.widest && trunk > plan.width).take(1).collect();
            (plan.rank, plan.precedence) = (SUPPLY_RANK - 1, SUPPLY_PRECEDENCE + 1);
        }
        // A poured net's tracks only hold a way open for its fill, unless that misses a source or a load.
        let is_in_zone = |pad: PadId| {
            let mut zones = board.zones.iter().filter(|zone| zone.net == Some(plan.net));
            zones.any(|zone| zone.holds(board.pad(pad).position))
        };
        let is_covered =
            || self.is_ground || circuit.sources.iter().chain(&circuit.loads).all(|draw| is_in_zone(draw.pad));
        if self.is_ground && zoning.is_mostly_poured(plan.net) && !zoning.has_plane(plan.net) {
            // Where other nets crowd the pour out, what stays of the skeleton is all the ground there is.
            plan.trunks = Vec::from_iter(self.trunks_over(plan.width).filter(|&trunk| trunk <= THIN_BRANCH));
        }
        if (zoning.is_mostly_poured(plan.net) && is_covered()) || !circuit.carries_current() {
            return;
        }
        let mut weights: Vec<_> = plan.terminals.iter().map(|terminal| weight(board, circuit, terminal)).collect();
        weights.sort_by(f64::total_cmp);
        // What passes between two parts of the net is bounded by the smaller.
        let total: f64 = weights.iter().sum();
        let passing = Nm::from_mm((total / 2.0).min(total - weights.last().unwrap_or(&0.0)).sqrt());
        let limit = (passing * 5 / 4).min(TRUNKS[usize::from(self.current < HEAVY_CURRENT)]);
        plan.trunks = self.trunks_over(plan.width).filter(|&trunk| trunk <= limit).take(2).collect();
        for terminal in &mut plan.terminals {
            let draw: f64 = pads_of(terminal).map(|pad| draw_of(circuit, pad).0).sum();
            if draw > 0.0 && draw >= self.current.0 * HEAVY_SHARE {
                terminal.load = Load::Heavy;
            }
        }
        for layer in board.all_layers().without(board.outer_layers()).without(poured).iter() {
            plan.by_layer[layer.index()].price_factor *= INNER_LAYER_FACTOR;
        }
        (plan.rank, plan.precedence) = (SUPPLY_RANK, SUPPLY_PRECEDENCE);
        plan.dearest_via = Some(if self.is_light { LIGHT_SUPPLY_VIA } else { SUPPLY_VIA });
        plan.neck_after = plan.neck_after.min(NECK_AFTER);
    }
}
