//! What each net has to join, and with what copper.

use std::sync::Arc;

use copperwave_board::rules::{Item, ViaSize};
use copperwave_board::{Board, LayerId, LayerSet, NetId, Nm, PadId, Point, Rect, Region, Shape, Zone};
use copperwave_grid::Profile;
use copperwave_layout::{Connectivity, FillIndex, Group, Layout, Owner, Part, Role};
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::etch::Etch;

/// Tracks go under this width only where their class or their pads do.
const THINNEST_NECK: Nm = Nm::from_um(150);

/// A zone that covers less of the board than this is taken to carry current, not just to fill space.
pub const WIDE_POUR: f64 = 0.3;

/// An inner layer is a plane when zones cover this share of the board on it.
const PLANE_SHARE: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TerminalId(pub usize);

/// A shape on which a track may end.
#[derive(Clone, Debug)]
pub struct Landing {
    pub shape: Shape,
    pub layers: LayerSet,
    /// The segment on which a track would best end; a single point for a pad or a via.
    pub spine: (Point, Point),
    pub owner: Owner,
}

/// Copper of a net that hangs together without any routing.
#[derive(Clone, Debug, Default)]
pub struct Terminal {
    pub landings: Vec<Landing>,
    pub fills: Vec<(LayerId, Arc<FillIndex>)>,
}

#[derive(Clone, Debug)]
pub struct NetPlan {
    pub net: NetId,
    /// The net whose maps this one shares.
    pub kin: NetId,
    /// The width to use, then those to neck down to.
    pub widths: Vec<Nm>,
    pub via: ViaSize,
    pub vias_allowed: bool,
    /// Where its tracks may run, planes of other nets included. None if it was not chosen.
    pub layers: LayerSet,
    /// The layers on which it has a zone.
    pub poured: LayerSet,
    /// Whether a zone of it covers so much of the board that few of its tracks will stay.
    pub mostly_poured: bool,
    /// Whether it was chosen, and had something to join.
    pub wanted: bool,
    pub terminals: Vec<Terminal>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// Indexed by net.
    pub nets: Vec<NetPlan>,
    pub layers: LayerSet,
    pub planes: LayerSet,
    pub etch: Option<Etch>,
}

impl Landing {
    pub fn pad(&self) -> Option<PadId> {
        if let Owner::Pad(pad) = self.owner { Some(pad) } else { None }
    }
}

impl Terminal {
    /// The item that a track ending at a point would touch; `None` if only a fill is there.
    pub fn owner_at(&self, at: Point, layer: LayerId, reach: Nm) -> Option<Owner> {
        let near = self
            .landings
            .iter()
            .filter(|landing| landing.layers.contains(layer) && landing.shape.bounds().grown(reach).contains(at));
        let gaps = near.map(|landing| (Nm::round(landing.shape.distance_to(at)), landing.owner));
        gaps.min().filter(|&(gap, _)| gap <= reach).map(|(_, owner)| owner)
    }
}

impl NetPlan {
    pub fn fills(&self) -> impl Iterator<Item = (TerminalId, LayerId, &FillIndex)> + Clone {
        let terminals = self.terminals.iter().enumerate();
        terminals.flat_map(|(index, terminal)| {
            terminal.fills.iter().map(move |(layer, fill)| (TerminalId(index), *layer, &**fill))
        })
    }

    /// How far outside a pad a track may end and still overlap it well.
    pub fn overhang(&self) -> Nm {
        self.widths[self.widths.len() - 1] * 3 / 10
    }

    pub fn track_profile(&self, width: Nm) -> Profile {
        Profile::Track { net: self.kin, width }
    }

    pub fn via_profile(&self) -> Profile {
        Profile::Via { net: self.kin, size: self.via }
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
    pub fn new(layout: &Layout, settings: &Settings) -> Self {
        let board = layout.board();
        let layers = settings.layers.map_or(board.all_layers(), |layers| layers & board.all_layers());
        let is_wanted = |net: NetId| settings.nets.is_none_or(|nets| nets.contains(&net));
        let connectivity = Connectivity::of_nets(layout, &[], is_wanted);
        let landings = Landings::new(layout);
        let kin = kinship(board);
        let plan_net = |net: NetId| {
            let terminals: Vec<_> = connectivity.groups(net).iter().map(|group| landings.terminal(group)).collect();
            let zones = board.zones.iter().filter(|zone| zone.net == Some(net) && !zone.teardrop);
            NetPlan {
                net,
                kin: kin[net.index()],
                widths: widths(board, net, layers, &terminals),
                via: board.via_size(net),
                layers: layers.iter().filter(|&layer| is_wanted(net) && board.allows_tracks(net, layer)).collect(),
                vias_allowed: board.allows_vias(net),
                mostly_poured: zones.clone().any(|zone| coverage(board, zone) >= WIDE_POUR),
                poured: zones.fold(LayerSet::NONE, |set, zone| set | zone.layers),
                wanted: terminals.len() > 1,
                terminals,
            }
        };
        let planes = planes(board) & layers;
        // Where the user leaves nothing but planes, they are where tracks are meant to go.
        let planes = if planes == layers { LayerSet::NONE } else { planes };
        Self { nets: board.net_ids().map(plan_net).collect(), layers, planes, etch: None }
    }

    #[inline]
    pub fn net(&self, net: NetId) -> &NetPlan {
        &self.nets[net.index()]
    }

    /// The nets that have something to join.
    pub fn routed(&self) -> impl Iterator<Item = &NetPlan> {
        self.nets.iter().filter(|plan| plan.wanted)
    }

    /// The sizes that tracks and vias will have, the one that serves the most connections first.
    pub fn profiles(&self) -> Vec<Profile> {
        let mut uses: Vec<(Profile, usize)> = Vec::new();
        for plan in self.routed() {
            // A poured net keeps few of its tracks.
            let weight = if plan.poured.is_empty() { 1 + plan.connections() } else { 1 };
            let necks = plan.widths[1..].iter().map(|&width| (plan.track_profile(width), 0));
            for (profile, weight) in
                [(plan.track_profile(plan.widths[0]), weight), (plan.via_profile(), 0)].into_iter().chain(necks)
            {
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

/// The shapes of the board's own copper, by item.
pub struct Landings<'l> {
    layout: &'l Layout<'l>,
    parts: FxHashMap<Owner, Vec<&'l Part>>,
}

impl<'l> Landings<'l> {
    pub fn new(layout: &'l Layout) -> Self {
        let mut parts = FxHashMap::<_, Vec<_>>::default();
        for part in layout.fixed_parts().iter().filter(|part| part.role == Role::Copper && part.net.is_some()) {
            parts.entry(part.owner).or_default().push(part);
        }
        Self { layout, parts }
    }

    pub fn terminal(&self, group: &Group) -> Terminal {
        let mut landings = Vec::new();
        for part in group.owners.iter().filter_map(|owner| self.parts.get(owner)).flatten() {
            let (shape, layers) = (part.shape.clone(), part.layers);
            let Item::Pad(pad) = self.layout.item(part.owner) else {
                let spine = shape.edges().next().unwrap_or_default();
                landings.push(Landing { shape, layers, spine, owner: part.owner });
                continue;
            };
            let centre =
                pad.copper.iter().find(|copper| copper.layers == layers).map_or(pad.position, |copper| copper.centre);
            let ringed = if pad.hole.is_some() { layers.without(pad.optional_rings) } else { layers };
            if let Some(hole) = pad.hole.clone().filter(|_| ringed != layers) {
                let spine = (pad.position, pad.position);
                landings.push(Landing { shape: hole, layers: layers.without(ringed), spine, owner: part.owner });
            }
            if !ringed.is_empty() {
                landings.push(Landing { shape, layers: ringed, spine: (centre, centre), owner: part.owner });
            }
        }
        Terminal { landings, fills: Vec::new() }
    }
}

/// For each net, one that the rules cannot tell from it. A net of a pair is no good sample: its partner may come nearer.
fn kinship(board: &Board) -> Vec<NetId> {
    let mut samples = FxHashMap::default();
    let (single, paired): (Vec<_>, Vec<_>) = board.net_ids().partition(|&net| board.net(net).partner.is_none());
    for net in single.into_iter().chain(paired) {
        samples.entry(board.rule_key(net)).or_insert(net);
    }
    board.net_ids().map(|net| samples[&board.rule_key(net)]).collect()
}

fn widths(board: &Board, net: NetId, layers: LayerSet, terminals: &[Terminal]) -> Vec<Nm> {
    let by_layer = || layers.iter().map(|layer| board.track_widths(net, layer));
    let full = by_layer().map(|widths| widths.preferred).max().unwrap_or(THINNEST_NECK);
    let legal = by_layer().map(|widths| widths.min).max().unwrap_or(full);
    let pads = terminals.iter().flat_map(|terminal| &terminal.landings).filter_map(|landing| landing.pad());
    let pad_widths = pads
        .flat_map(|pad| &board.pad(pad).copper)
        .filter(|copper| !copper.custom)
        .map(|copper| copper.size.0.min(copper.size.1));
    let thinnest = pad_widths.fold(THINNEST_NECK, Nm::min).max(Nm::from_um(75)).max(legal);
    let mut widths = vec![full];
    let halfway = Nm::from_um(((full.f64() * thinnest.f64()).sqrt() / 50_000.0).round() as i64 * 50);
    if full >= thinnest * 3 {
        widths.push(halfway);
    }
    if thinnest < full - Nm::from_um(2) {
        widths.push(thinnest);
    }
    widths
}

/// The share of the board that a zone's outline covers; in a file of several boards, of those that it lies on.
pub fn coverage(board: &Board, zone: &Zone) -> f64 {
    let Some(extent) = zone.outline.iter().map(Region::bounds).reduce(Rect::union) else { return 0.0 };
    let under = board.outline.regions.iter().filter(|region| region.bounds().overlaps(extent));
    let on_board = under.clone().filter_map(|region| region.bounds().intersection(extent));
    let most: f64 = on_board.map(|rect| rect.width().f64() * rect.height().f64()).sum();
    zone.outline.iter().map(Region::area).sum::<f64>().min(most) / under.map(Region::area).sum::<f64>().max(1.0)
}

fn planes(board: &Board) -> LayerSet {
    let is_plane = |&layer: &LayerId| {
        let zones = board.zones.iter().filter(|zone| zone.net.is_some() && zone.layers.contains(layer));
        board.layers[layer.index()].power || zones.map(|zone| coverage(board, zone)).sum::<f64>() >= PLANE_SHARE
    };
    board.all_layers().without(board.outer_layers()).iter().filter(is_plane).collect()
}
