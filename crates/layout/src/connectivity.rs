//! Which copper is joined to which. Items join where their copper overlaps on a layer.

use std::collections::BTreeMap;

use copperwave_board::rules::Item;
use copperwave_board::{Fill, LayerSet, NetId, Nm, Point, Shape};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::{FillIndex, Layout, Owner, Part};

/// Round copper that grazes a fill by less than this might miss the one that KiCad makes in its place.
const LEAST_FILL_OVERLAP: Nm = Nm::from_um(6);

/// A fill that reaches less far into an item may hang on a hair, which etching would part.
const FIRM_FILL_OVERLAP: Nm = Nm::from_um(40);

/// A fill that stays no further than this from an item may reach it in KiCad.
const GRAZE: Nm = Nm::from_um(1);

/// Which fills join, and whether they join each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zones {
    All,
    AllThatGraze,
    AsSaved,
    AfterRefill,
}

/// Copper of one net that hangs together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    /// Sorted, so pads come first.
    pub owners: Vec<Owner>,
    /// Indices into the fills that were given.
    pub fills: Vec<usize>,
}

impl Group {
    pub fn has_pad(&self) -> bool {
        matches!(self.owners.first(), Some(Owner::Pad(_)))
    }
}

#[derive(Clone, Debug)]
pub struct Connectivity {
    by_net: Vec<Vec<Group>>,
    /// For each fill, the items that it touches.
    touched: Vec<Vec<Owner>>,
    /// The pairs of fills that touch each other, the lower index first.
    abutting: Vec<(usize, usize)>,
}

impl Connectivity {
    pub fn new(layout: &Layout, fills: &[Fill]) -> Self {
        Self::of_nets(layout, fills, |_| true)
    }

    /// Looks only at the nets that `wanted` picks; the rest get no groups.
    pub fn of_nets(layout: &Layout, fills: &[Fill], wanted: impl Fn(NetId) -> bool) -> Self {
        Self::find(layout, fills, wanted, Zones::AsSaved)
    }

    /// Like [`Self::of_nets`], but only firm contacts count. Two zones that merely abut stay apart too, as a refill can
    /// leave a nanometre between them.
    pub fn surviving_refill(layout: &Layout, fills: &[Fill], wanted: impl Fn(NetId) -> bool) -> Self {
        Self::find(layout, fills, wanted, Zones::AfterRefill)
    }

    /// Like [`Self::of_nets`], but the zones of footprints join too, which for KiCad they do not.
    pub fn with_all_zones(layout: &Layout, fills: &[Fill], wanted: impl Fn(NetId) -> bool) -> Self {
        Self::find(layout, fills, wanted, Zones::All)
    }

    /// Like [`Self::with_all_zones`], but a fill is joined to all that it may graze.
    pub fn with_grazes(layout: &Layout, fills: &[Fill], wanted: impl Fn(NetId) -> bool) -> Self {
        Self::find(layout, fills, wanted, Zones::AllThatGraze)
    }

    fn find(layout: &Layout, fills: &[Fill], wanted: impl Fn(NetId) -> bool, zones: Zones) -> Self {
        let board = layout.board();
        let parts: Vec<_> =
            layout.parts().filter(|part| is_connectable(layout, part) && part.net.is_some_and(&wanted)).collect();
        let mut owners: Vec<_> = parts.iter().filter_map(|part| Some((part.owner, part.net?))).collect();
        owners.sort_unstable();
        owners.dedup();
        let node = |owner: Owner| owners.binary_search_by_key(&owner, |entry| entry.0).ok();
        let mut sets = UnionFind::<usize>::new(owners.len() + fills.len());
        let join = |sets: &mut UnionFind<usize>, a: Option<usize>, b: Option<usize>| {
            if let (Some(a), Some(b)) = (a, b) {
                sets.union(a, b);
            }
        };

        let touches: Vec<_> = parts.par_iter().flat_map_iter(|part| later_touching(layout, part)).collect();
        touches.into_iter().for_each(|[one, other]| join(&mut sets, node(one), node(other)));
        for pair in board.footprints.iter().flat_map(|footprint| &footprint.jumpers).flat_map(|pads| pads.windows(2)) {
            if board.pad(pair[0]).net == board.pad(pair[1]).net {
                join(&mut sets, node(Owner::Pad(pair[0])), node(Owner::Pad(pair[1])));
            }
        }

        let net_of = |fill: &Fill| {
            let zone = board.zone(fill.zone);
            zone.net.filter(|&net| {
                wanted(net) && (matches!(zones, Zones::All | Zones::AllThatGraze) || zone.footprint.is_none())
            })
        };
        let chosen: Vec<_> = fills.iter().map(|fill| net_of(fill).and(Some(fill))).collect();
        let examine = |fill: Option<&Fill>| {
            let Some(fill) = fill else { return (None, Vec::new()) };
            let index = FillIndex::new(&fill.region);
            let touched = owners_on_fill(layout, fill, &index, zones);
            (Some(index), touched)
        };
        let (indices, touched): (Vec<_>, Vec<_>) = chosen.into_par_iter().with_max_len(1).map(examine).unzip();
        let mut abutting = Vec::new();
        for (number, fill) in fills.iter().enumerate() {
            let Some(index) = &indices[number] else { continue };
            for &owner in &touched[number] {
                join(&mut sets, node(owner), Some(owners.len() + number));
            }
            for (other_number, other) in
                fills.iter().enumerate().skip(number + 1).filter(|_| zones != Zones::AfterRefill)
            {
                if (other.layer == fill.layer && other.zone != fill.zone && net_of(other) == net_of(fill))
                    && let Some(other_index) = &indices[other_number]
                    && other_index.bounds().overlaps(index.bounds())
                    && (has_corner_in(index, other_index) || has_corner_in(other_index, index))
                {
                    abutting.push((number, other_number));
                    sets.union(owners.len() + number, owners.len() + other_number);
                }
            }
        }

        let mut groups: BTreeMap<usize, (NetId, Group)> = BTreeMap::new();
        for (number, &(owner, net)) in owners.iter().enumerate() {
            groups.entry(sets.find_mut(number)).or_insert((net, Group::default())).1.owners.push(owner);
        }
        for (number, net) in fills.iter().enumerate().filter_map(|(number, fill)| Some((number, net_of(fill)?))) {
            groups.entry(sets.find_mut(owners.len() + number)).or_insert((net, Group::default())).1.fills.push(number);
        }
        let mut by_net = vec![Vec::new(); board.nets.len()];
        for (net, group) in groups.into_values() {
            by_net[net.index()].push(group);
        }
        for groups in &mut by_net {
            groups.sort_by_key(|group: &Group| (group.owners.is_empty(), group.owners.first().copied()));
        }
        Self { by_net, touched, abutting }
    }

    /// The separate pieces of a net; those that are only fills come last.
    pub fn groups(&self, net: NetId) -> &[Group] {
        &self.by_net[net.index()]
    }

    /// The connections that the net still lacks. As in KiCad, a loose track wants joining and a loose fill does not.
    pub fn open_count(&self, net: NetId) -> usize {
        self.groups(net).iter().filter(|group| !group.owners.is_empty()).count().saturating_sub(1)
    }

    /// The indices of those from which a path leads to a pad. All others are islands.
    pub fn fills_with_pads(&self) -> impl Iterator<Item = usize> {
        self.by_net.iter().flatten().filter(|group| group.has_pad()).flat_map(|group| group.fills.iter().copied())
    }

    /// The pads, tracks, vias and drawings that a fill touches.
    pub fn touched_by(&self, fill: usize) -> &[Owner] {
        &self.touched[fill]
    }

    /// How many items and other fills a fill touches.
    pub fn contact_count(&self, fill: usize) -> usize {
        self.touched[fill].len() + self.abutting.iter().filter(|pair| pair.0 == fill || pair.1 == fill).count()
    }
}

/// The owner of `part` with each later one of its net that touches it.
pub(crate) fn later_touching(layout: &Layout, part: &Part) -> Vec<[Owner; 2]> {
    let mut pairs = Vec::new();
    layout.near(part.shape.bounds(), part.contact, |other| {
        if other.net == part.net
            && other.owner > part.owner
            && other.contact.meets(part.contact)
            && overlap(&part.shape, &other.shape)
        {
            pairs.extend((!is_overlooked(layout, part, other)).then_some([part.owner, other.owner]));
        }
    });
    pairs
}

fn is_overlooked(layout: &Layout, pad: &Part, other: &Part) -> bool {
    matches!((pad.owner, layout.item(other.owner)), (Owner::Pad(_), Item::Track(track)) if track.is_overlooked_on(&pad.shape))
}

fn owners_on_fill(layout: &Layout, fill: &Fill, index: &FillIndex, zones: Zones) -> Vec<Owner> {
    let net = layout.board().zone(fill.zone).net;
    let overlaps = |shape: &Shape| index.is_within(shape, -LEAST_FILL_OVERLAP.min(shape.radius() / 2));
    let joins = |shape: &Shape| match zones {
        Zones::All | Zones::AsSaved => overlaps(shape),
        Zones::AllThatGraze => index.is_within(shape, GRAZE),
        Zones::AfterRefill if shape.radius() >= FIRM_FILL_OVERLAP => index.is_within(shape, -FIRM_FILL_OVERLAP),
        Zones::AfterRefill => overlaps(shape) && overlaps(&drawn_in(shape, FIRM_FILL_OVERLAP - shape.radius())),
    };
    let mut owners = Vec::new();
    layout.near(index.bounds().grown(GRAZE), LayerSet::only(fill.layer), |part| {
        if part.net == net && part.fill_contact.contains(fill.layer) && joins(&part.shape) {
            owners.push(part.owner);
        }
    });
    owners.sort_unstable();
    owners.dedup();
    owners
}

/// Its bare core, with each corner moved towards the middle along both axes. Of an upright rectangle that is an inset, and of other convex shapes nearly.
fn drawn_in(shape: &Shape, depth: Nm) -> Shape {
    let middle = shape.bounds().centre();
    let inwards = |at: i64, middle: i64| middle.clamp(at - depth.0, at + depth.0);
    shape.widened(-shape.radius()).mapped(|at| Point::new(inwards(at.x, middle.x), inwards(at.y, middle.y)))
}

/// KiCad joins two fills only where a corner of one lies in or on the other.
fn has_corner_in(fill: &FillIndex, other: &FillIndex) -> bool {
    fill.edges_near(other.bounds()).any(|(corner, _)| other.is_within(&Shape::disc(corner, Nm::ZERO), Nm(1)))
}

/// A pad with copper wants joining even if nothing can reach it.
fn is_connectable(layout: &Layout, part: &Part) -> bool {
    !(part.contact | part.fill_contact).is_empty()
        || matches!(layout.item(part.owner), Item::Pad(pad) if !pad.copper.is_empty())
}

/// To KiCad a round border that only just meets another is apart from it, while bare polygons that meet are joined.
pub(crate) fn overlap(a: &Shape, b: &Shape) -> bool {
    let gap = a.gap(b);
    gap < 0.0 || (gap == 0.0 && a.radius() + b.radius() == Nm::ZERO)
}
