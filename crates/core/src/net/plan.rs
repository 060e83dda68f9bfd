//! What each net has to join, and with what copper.

use std::sync::Arc;

use copperwave_board::rules::ViaSize;
use copperwave_board::{Board, Copper, LayerId, LayerSet, NetId, Nm, PadId, Rect, ViaKind};
use copperwave_grid::{Profile, ViaType};
use copperwave_layout::{Connectivity, FillIndex, Layout};
use rustc_hash::FxHashMap;

use crate::net::{Graph, Landings, Terminal, TerminalId, Wiring};
use crate::params::plan::{
    FIRST_MARGIN, HALFWAY_NECK_SURCHARGE, NECK_LATE, NECK_SOON, PARTIAL_VIA_SURCHARGE, SMALL_VIA_SURCHARGE,
    THINNEST_NECK, THINNEST_NECK_SURCHARGE, THINNEST_TRACK, TRUNK_SURCHARGE, WIDEST_MARGIN,
};

/// The last resorts that a net is allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relaxations {
    pub neck_down: bool,
    /// It may run on these even if its plan closes them.
    pub opened: LayerSet,
    pub spare_vias: bool,
    pub via_in_pad: bool,
}

impl Relaxations {
    pub const NONE: Self = Self { neck_down: false, opened: LayerSet::NONE, spare_vias: false, via_in_pad: false };
    pub const ALL: Self = Self { neck_down: true, opened: LayerSet(!0), spare_vias: true, via_in_pad: true };

    pub fn union(self, other: Self) -> Self {
        Self {
            neck_down: self.neck_down || other.neck_down,
            opened: self.opened | other.opened,
            spare_vias: self.spare_vias || other.spare_vias,
            via_in_pad: self.via_in_pad || other.via_in_pad,
        }
    }
}

/// A width that a track may narrow to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neck {
    pub width: Nm,
    /// For each step at this width.
    pub surcharge: u32,
}

/// The direction that tracks prefer on a layer, when the prices call for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    None,
    AsFront,
    AcrossFront,
    /// These two are the user's word, and hold whatever the prices are.
    Horizontal,
    Vertical,
}

impl Grain {
    /// Each of the `peers` runs across the one above it.
    pub fn alternating(layer: LayerId, peers: LayerSet) -> Self {
        let above = (peers & LayerSet::first(layer.index())).len();
        if above.is_multiple_of(2) { Self::AsFront } else { Self::AcrossFront }
    }
}

/// How a net uses one layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerPlan {
    /// No track is laid wider than this here, and tidying widens each neck towards it.
    pub full_width: Nm,
    /// How many times the usual price a step costs.
    pub price_factor: f64,
    pub grain: Grain,
    /// Whether its tracks here are ignored when other nets look for places for vias.
    pub yields_to_vias: bool,
}

/// How far a search may stray from the box round its ends. The margin grows each time that the net is ripped up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchMargin {
    pub first: Nm,
    pub widest: Nm,
    /// Used in most of the later tries, by a net for which a wide search is slow.
    pub brief: Option<Nm>,
}

/// All that the router knows of a net's purpose. Special jobs act by changing it.
#[derive(Clone, Debug)]
pub struct NetPlan {
    pub net: NetId,
    /// A net that the rules cannot tell from this one, whose maps it shares.
    pub rule_class: NetId,
    /// Whether it was chosen, and had something to join.
    pub wanted: bool,
    pub terminals: Vec<Terminal>,
    /// The width to search at.
    pub width: Nm,
    /// Greater widths, the widest first, that it takes wherever they fit.
    pub trunks: Vec<Nm>,
    /// Pads that are joined directly, in this order, before the tree is grown.
    pub links: Vec<[PadId; 2]>,
    /// Widest first. They need [`Relaxations::neck_down`].
    pub necks: Vec<Neck>,
    /// How often it is ripped up before it may neck down.
    pub neck_after: u32,
    /// Those that it has from the start.
    pub relaxations: Relaxations,
    pub via: ViaSize,
    /// Other vias that it may take. They need [`Relaxations::spare_vias`].
    pub spare_vias: Vec<ViaType>,
    pub vias_allowed: bool,
    /// How many vias a rule lets routing add.
    pub most_vias: Option<usize>,
    /// Whether a branch may start on a track or via, and not only at a terminal.
    pub may_fork: bool,
    /// Whether its pinned copper may be pushed aside a little.
    pub may_shove_pinned: bool,
    /// If not, it is never granted [`Relaxations::via_in_pad`].
    pub vias_in_pads_allowed: bool,
    /// How many times the usual price its vias cost, and the most track that one is ever worth.
    pub via_factor: f64,
    pub dearest_via: Option<Nm>,
    /// Where its tracks may run at all. None if it was not chosen.
    pub layers: LayerSet,
    /// Those of `layers` that must first be [opened](Relaxations::opened).
    pub closed_layers: LayerSet,
    /// Indexed by layer.
    pub by_layer: Vec<LayerPlan>,
    /// Nets of lower rank are routed first.
    pub rank: i32,
    /// In a conflict, the net with less of it tries to move first.
    pub precedence: u8,
    /// Whether it stays put for a while when only provisional nets are in its way, since a detour would outlast them.
    pub holds_its_way: bool,
    /// As in [`Prices`](crate::cost::Prices), while it negotiates on any but patient terms. Over one, it keeps to a short way
    /// and leaves the detours to others.
    pub urgency: f64,
    pub margin: SearchMargin,
    /// Whether other copper will take over from most of its tracks. Such a net has little say in the choice of the
    /// grid, and is the first to be given up in a conflict.
    pub is_provisional: bool,
    /// Those of its bus that it likes to run beside.
    pub companions: Vec<NetId>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// Indexed by net, and shared with checkpoints.
    nets: Vec<Arc<NetPlan>>,
    /// The layers that may get tracks.
    pub layers: LayerSet,
    /// The layers that are kept for particular nets, and closed to the rest: in groups, the first to be opened first.
    pub reserved_layers: Vec<LayerSet>,
    pub has_free_pads: bool,
}

impl NetPlan {
    #[inline]
    pub fn terminal(&self, terminal: TerminalId) -> &Terminal {
        &self.terminals[terminal.0]
    }

    #[inline]
    pub fn on(&self, layer: LayerId) -> &LayerPlan {
        &self.by_layer[layer.index()]
    }

    /// The full width, then those of the necks.
    pub fn widths(&self) -> impl Iterator<Item = Nm> {
        std::iter::once(self.width).chain(self.necks.iter().map(|neck| neck.width))
    }

    pub fn narrowest(&self) -> Nm {
        self.necks.last().map_or(self.width, |neck| neck.width)
    }

    pub fn open_layers(&self, relaxations: Relaxations) -> LayerSet {
        self.layers.without(self.closed_layers.without(relaxations.opened))
    }

    /// Those on which its tracks [yield to vias](LayerPlan::yields_to_vias).
    pub fn yielding_layers(&self) -> LayerSet {
        LayerSet::first(self.by_layer.len()).iter().filter(|&layer| self.on(layer).yields_to_vias).collect()
    }

    /// The maps that a search for this net reads, and on which layers.
    pub fn reads(&self, relaxations: Relaxations) -> impl Iterator<Item = (Profile, LayerSet)> {
        let widths = self.widths().take(if relaxations.neck_down { usize::MAX } else { 1 });
        let tracks = widths.chain(self.trunks.iter().copied()).map(|width| self.track_profile(width));
        let vias = std::iter::once(self.usual_via()).chain(self.spare_vias(relaxations));
        let profiles = tracks.chain(vias.map(|via| Profile::Via { net: self.rule_class, via }));
        profiles.zip(std::iter::repeat(self.open_layers(relaxations)))
    }

    pub fn usual_via(&self) -> ViaType {
        ViaType { size: self.via, kind: ViaKind::Through, layers: LayerSet::first(self.by_layer.len()) }
    }

    pub fn spare_vias(&self, relaxations: Relaxations) -> impl Iterator<Item = ViaType> {
        self.spare_vias.iter().copied().filter(move |_| relaxations.spare_vias)
    }

    /// The length of track that a via is worth beyond the usual one.
    pub fn via_surcharge(&self, via: ViaType) -> Nm {
        match via.kind {
            ViaKind::Through if via.size.diameter >= self.via.diameter => Nm::ZERO,
            ViaKind::Through => SMALL_VIA_SURCHARGE,
            ViaKind::Blind | ViaKind::Buried | ViaKind::Micro => PARTIAL_VIA_SURCHARGE,
        }
    }

    /// The surcharge for a step for not being as wide as its trunks.
    pub fn trunk_surcharge(&self, width: Nm) -> u32 {
        self.trunks.iter().filter(|&&trunk| trunk > width).count() as u32 * TRUNK_SURCHARGE
    }

    /// A wiring with no track wider than its layer's full width.
    pub fn within_full_widths(&self, wiring: &Wiring) -> Wiring {
        let mut wiring = wiring.clone();
        for copper in &mut wiring.copper {
            if let Copper::Track(track) = copper {
                track.width = track.width.min(self.on(track.layer).full_width);
            }
        }
        wiring.normalised()
    }

    pub fn has_vias_for(&self, wiring: &Wiring) -> bool {
        self.most_vias.is_none_or(|most| wiring.via_count() <= most)
    }

    /// How many connections a wiring leaves open. Those that would have to leave a board do not count.
    pub fn missing(&self, wiring: &Wiring) -> usize {
        fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> usize {
            let mut items: Vec<_> = items.collect();
            items.sort_unstable();
            items.dedup();
            items.len()
        }
        let pieces = Graph::new(wiring).pieces(self.terminals.len());
        let needed = self.terminals.iter().zip(pieces.of_terminals()).filter(|(terminal, _)| terminal.board.is_some());
        let boards = self.terminals.iter().filter_map(|terminal| terminal.board);
        distinct(needed.map(|(_, piece)| piece)).saturating_sub(distinct(boards))
    }

    pub fn fills(&self) -> impl Iterator<Item = (TerminalId, LayerId, &FillIndex)> + Clone {
        let terminals = self.terminals.iter().enumerate();
        terminals.flat_map(|(index, terminal)| {
            terminal.fills.iter().map(move |(layer, fill)| (TerminalId(index), *layer, &**fill))
        })
    }

    /// How far outside a pad a track may end and still overlap it well.
    pub fn overhang(&self) -> Nm {
        self.narrowest() * 3 / 10
    }

    pub fn track_profile(&self, width: Nm) -> Profile {
        let full = |layers: &mut dyn Iterator<Item = &LayerPlan>| layers.map(|layer| layer.full_width).max();
        let outer = full(&mut self.by_layer.first().into_iter().chain(self.by_layer.last()));
        let inner = full(&mut self.by_layer.iter().skip(1).rev().skip(1));
        // Only a trunk is laid wider than its layer's full width.
        let widths =
            [outer, inner].map(|full| full.filter(|_| width <= self.width).map_or(width, |full| full.min(width)));
        Profile::Track { net: self.rule_class, widths }
    }

    pub fn via_profile(&self) -> Profile {
        Profile::Via { net: self.rule_class, via: self.usual_via() }
    }

    pub fn connections(&self) -> usize {
        self.terminals.iter().filter(|terminal| !terminal.landings.is_empty()).count().saturating_sub(1)
    }

    pub fn bounds(&self) -> Rect {
        let landings = self.terminals.iter().flat_map(|terminal| &terminal.landings);
        Rect::around(landings.map(|landing| landing.spine.0)).unwrap_or_default()
    }
}

impl Plan {
    /// Treats every net alike, as its rules say. `None` stands for all layers, or all nets.
    pub fn new(layout: &Layout, layers: Option<LayerSet>, nets: Option<&[NetId]>) -> Self {
        let board = layout.board();
        let layers = layers.map_or(board.all_layers(), |layers| layers & board.all_layers());
        let is_wanted = |net: NetId| nets.is_none_or(|nets| nets.contains(&net));
        let connectivity = Connectivity::of_nets(layout, &[], is_wanted);
        let landings = Landings::new(layout);
        let rule_classes = rule_classes(board);
        let old_vias = |net| board.vias.iter().filter(|via| via.net == Some(net)).count();
        let plan_net = |net: NetId| {
            let terminals: Vec<_> = connectivity.groups(net).iter().map(|group| landings.terminal(group)).collect();
            let (width, necks) = widths(board, net, layers, &terminals);
            let plan_layer = |layer: LayerId| LayerPlan {
                full_width: board.track_widths(net, layer).preferred,
                price_factor: 1.0,
                grain: if layers.len() < 2 { Grain::None } else { Grain::alternating(layer, layers) },
                yields_to_vias: false,
            };
            Arc::new(NetPlan {
                net,
                rule_class: rule_classes[net.index()],
                wanted: terminals.len() > 1,
                terminals,
                width,
                trunks: Vec::new(),
                links: Vec::new(),
                neck_after: if necks.len() > 1 { NECK_SOON } else { NECK_LATE },
                necks,
                relaxations: Relaxations::NONE,
                via: board.via_size(net),
                spare_vias: Vec::new(),
                vias_allowed: board.allows_vias(net),
                most_vias: board.course(net).most_vias.map(|most| (most as usize).saturating_sub(old_vias(net))),
                may_fork: true,
                may_shove_pinned: false,
                vias_in_pads_allowed: true,
                via_factor: 1.0,
                dearest_via: None,
                layers: layers.iter().filter(|&layer| is_wanted(net) && board.allows_tracks(net, layer)).collect(),
                closed_layers: LayerSet::NONE,
                by_layer: board.all_layers().iter().map(plan_layer).collect(),
                rank: 0,
                precedence: 0,
                holds_its_way: false,
                urgency: 1.0,
                margin: SearchMargin { first: FIRST_MARGIN, widest: WIDEST_MARGIN, brief: None },
                is_provisional: false,
                companions: Vec::new(),
            })
        };
        Self {
            nets: board.net_ids().map(plan_net).collect(),
            layers,
            reserved_layers: Vec::new(),
            has_free_pads: board.pads.iter().any(|pad| pad.free),
        }
    }

    #[inline]
    pub fn net(&self, net: NetId) -> &NetPlan {
        &self.nets[net.index()]
    }

    /// `relaxations` with one more group of the reserved layers opened, if any is left.
    pub fn opened_further(&self, relaxations: Relaxations) -> Option<Relaxations> {
        let next = self.reserved_layers.iter().find(|group| !group.without(relaxations.opened).is_empty())?;
        Some(Relaxations { opened: relaxations.opened | *next, ..relaxations })
    }

    pub fn net_mut(&mut self, net: NetId) -> &mut NetPlan {
        Arc::make_mut(&mut self.nets[net.index()])
    }

    pub(crate) fn shared(&self, net: NetId) -> &Arc<NetPlan> {
        &self.nets[net.index()]
    }

    pub(crate) fn replace(&mut self, plan: Arc<NetPlan>) {
        let net = plan.net;
        self.nets[net.index()] = plan;
    }

    pub fn nets(&self) -> impl Iterator<Item = &NetPlan> {
        self.nets.iter().map(|plan| &**plan)
    }

    /// The nets that have something to join.
    pub fn routed(&self) -> impl Iterator<Item = &NetPlan> {
        self.nets().filter(|plan| plan.wanted)
    }

    /// The sizes that tracks and vias will have, the one that serves the most connections first.
    pub fn profiles(&self) -> Vec<Profile> {
        let mut uses: Vec<(Profile, usize)> = Vec::new();
        for plan in self.routed() {
            let weight = if plan.is_provisional { 1 } else { 1 + plan.connections() };
            let necks = plan.necks.iter().map(|neck| (plan.track_profile(neck.width), 0));
            let usual = [(plan.track_profile(plan.width), weight), (plan.via_profile(), 0)];
            let small = plan.spare_vias.iter().filter(|via| via.kind == ViaKind::Through);
            let small = small.map(|&via| (Profile::Via { net: plan.rule_class, via }, 0));
            for (profile, weight) in usual.into_iter().chain(necks).chain(small) {
                match uses.iter_mut().find(|(known, _)| *known == profile) {
                    Some((_, total)) => *total += weight,
                    None => uses.push((profile, weight)),
                }
            }
        }
        uses.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
        uses.into_iter().map(|(profile, _)| profile).collect()
    }
}

/// For each net, one that the rules cannot tell from it. A net with a partner is no good sample, as the partner
/// may come nearer than other nets.
fn rule_classes(board: &Board) -> Vec<NetId> {
    let mut samples = FxHashMap::default();
    let (single, partnered): (Vec<_>, Vec<_>) = board.net_ids().partition(|&net| board.net(net).partner.is_none());
    for net in single.into_iter().chain(partnered) {
        samples.entry(board.rule_key(net)).or_insert(net);
    }
    board.net_ids().map(|net| samples[&board.rule_key(net)]).collect()
}

fn widths(board: &Board, net: NetId, layers: LayerSet, terminals: &[Terminal]) -> (Nm, Vec<Neck>) {
    let by_layer = || layers.iter().map(|layer| board.track_widths(net, layer));
    let full = by_layer().map(|widths| widths.preferred).max().unwrap_or(THINNEST_NECK);
    let legal = by_layer().map(|widths| widths.min).max().unwrap_or(full);
    let pads = terminals.iter().flat_map(|terminal| &terminal.landings).filter_map(|landing| landing.pad());
    let pad_widths = pads
        .flat_map(|pad| &board.pad(pad).copper)
        .filter(|copper| !copper.custom)
        .map(|copper| copper.size.0.min(copper.size.1));
    let thinnest = pad_widths.fold(THINNEST_NECK, Nm::min).max(THINNEST_TRACK).max(legal);
    let mut necks = Vec::new();
    let halfway = Nm::from_um(((full.f64() * thinnest.f64()).sqrt() / 50_000.0).round() as i64 * 50);
    if full >= thinnest * 3 {
        necks.push(Neck { width: halfway, surcharge: HALFWAY_NECK_SURCHARGE });
    }
    if thinnest < full - Nm::from_um(2) {
        necks.push(Neck { width: thinnest, surcharge: THINNEST_NECK_SURCHARGE });
    }
    (full, necks)
}
