//! The nets that KiCad gives to tracks, vias and drawings as it loads a board: that of the pads which they touch.

use std::collections::BTreeSet;

use copperwave_board::{Board, GraphicKind, LayerSet, NetId, Rect, Shape};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Member {
    Pad(usize),
    Track(usize),
    Via(usize),
    Drawing(usize),
}

/// A shape at which an item joins others.
struct Contact {
    member: Member,
    net: Option<NetId>,
    layers: LayerSet,
    shape: Shape,
}

/// The items that took the net of what they touch, each with the net that it had.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renamed(Vec<(Member, Option<NetId>)>);

/// Copper that hangs together takes the net of its pads if they agree. Without pads, it takes the only net in it.
/// `is_free` tells by its index whether a via keeps its net all the same.
pub(crate) fn propagate(board: &mut Board, is_free: impl Fn(usize) -> bool) -> Renamed {
    let mut renamed = Vec::new();
    for (member, net) in changes(board) {
        let own = net_of(board, member).filter(|own| **own != Some(net));
        let own = own.filter(|_| !matches!(member, Member::Via(index) if is_free(index)));
        renamed.extend(own.map(|own| (member, own.replace(net))));
    }
    Renamed(renamed)
}

impl Renamed {
    /// Returns whether there were any.
    pub fn revert(self, board: &mut Board) -> bool {
        for &(member, net) in &self.0 {
            net_of(board, member).into_iter().for_each(|own| *own = net);
        }
        !self.0.is_empty()
    }
}

fn net_of(board: &mut Board, member: Member) -> Option<&mut Option<NetId>> {
    match member {
        Member::Track(index) => Some(&mut board.tracks[index].net),
        Member::Via(index) => Some(&mut board.vias[index].net),
        Member::Drawing(index) => Some(&mut board.graphics[index].net),
        Member::Pad(_) => None,
    }
}

fn changes(board: &Board) -> Vec<(Member, NetId)> {
    let Some(index) = Index::new(board) else { return Vec::new() };
    let is_mismatched = |contact: &&Contact| {
        !matches!(contact.member, Member::Pad(_))
            && index.touching(contact, |other| other.net != contact.net).count() > 0
    };
    let seeds: Vec<_> = index.contacts.par_iter().filter(is_mismatched).map(|contact| contact.member).collect();
    if seeds.is_empty() {
        return Vec::new();
    }
    let mut by_member = FxHashMap::<_, Vec<_>>::default();
    index.contacts.iter().for_each(|contact| by_member.entry(contact.member).or_default().push(contact));
    let (mut seen, mut changes) = (FxHashSet::default(), Vec::new());
    for seed in seeds {
        let mut waiting: Vec<_> = seen.insert(seed).then_some(seed).into_iter().collect();
        let (mut cluster, mut of_pads, mut of_all) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        while let Some(member) = waiting.pop() {
            let (contacts, net) = (&by_member[&member], by_member[&member][0].net);
            cluster.push(member);
            of_all.extend(net);
            of_pads.extend(net.filter(|_| matches!(member, Member::Pad(pad) if !board.pads[pad].free)));
            let may_join = |other: &Contact| {
                other.net == net || !matches!((member, other.member), (Member::Pad(_), Member::Pad(_)))
            };
            let touching = contacts.iter().flat_map(|contact| index.touching(contact, may_join));
            waiting.extend(touching.map(|other| other.member).filter(|&other| seen.insert(other)));
        }
        let nets = if of_pads.is_empty() { of_all } else { of_pads };
        if let Some(&net) = nets.first().filter(|_| nets.len() == 1) {
            changes.extend(cluster.into_iter().map(|member| (member, net)));
        }
    }
    changes
}

struct Index<'b> {
    board: &'b Board,
    contacts: Vec<Contact>,
    tree: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl<'b> Index<'b> {
    /// `None` if nothing on the board could change its net.
    fn new(board: &'b Board) -> Option<Self> {
        let mut contacts = changeable_contacts(board);
        if contacts.is_empty() {
            return None;
        }
        for (index, pad) in board.pads.iter().enumerate() {
            let live = board.live_layers(pad);
            let rings = pad.copper.iter().flat_map(|copper| {
                copper.shapes.iter().map(move |shape| ((copper.layers & live).without(pad.optional_rings), shape))
            });
            let all = rings.chain(pad.hole.iter().map(|hole| (live & pad.optional_rings, hole)));
            contacts.extend(all.filter(|(layers, _)| !layers.is_empty()).map(|(layers, shape)| Contact {
                member: Member::Pad(index),
                net: pad.net,
                layers,
                shape: shape.clone(),
            }));
        }
        let boxes = contacts.iter().map(|contact| Rectangle::from_aabb(envelope(contact.shape.bounds())));
        let tree = RTree::bulk_load(boxes.zip(0..).map(|(rect, index)| GeomWithData::new(rect, index)).collect());
        Some(Self { board, contacts, tree })
    }

    fn touching<'s>(
        &'s self,
        contact: &'s Contact,
        wanted: impl Fn(&Contact) -> bool + 's,
    ) -> impl Iterator<Item = &'s Contact> + 's {
        let near = self.tree.locate_in_envelope_intersecting(&envelope(contact.shape.bounds()));
        near.map(|entry| &self.contacts[entry.data]).filter(move |other| {
            wanted(other)
                && other.layers.meets(contact.layers)
                && other.shape.gap(&contact.shape) <= overlap(other, contact)
                && !self.is_overlooked(contact, other)
                && !self.is_overlooked(other, contact)
        })
    }

    fn is_overlooked(&self, track: &Contact, pad: &Contact) -> bool {
        matches!((track.member, pad.member), (Member::Track(index), Member::Pad(_)) if self.board.tracks[index].is_overlooked_on(&pad.shape))
    }
}

/// Round borders that only just meet are apart, while the gap between bare polygons is never under zero.
fn overlap(one: &Contact, other: &Contact) -> f64 {
    -(one.shape.radius() + other.shape.radius()).f64().min(0.5)
}

fn envelope(rect: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners([rect.min.x as f64, rect.min.y as f64], [rect.max.x as f64, rect.max.y as f64])
}

/// The drawings of a footprint are no part of KiCad's connectivity.
fn changeable_contacts(board: &Board) -> Vec<Contact> {
    let mut contacts = Vec::new();
    let mut add = |member, net, layers, shape| contacts.push(Contact { member, net, layers, shape });
    for (index, track) in board.tracks.iter().enumerate() {
        for shape in track.shapes() {
            add(Member::Track(index), track.net, LayerSet::only(track.layer), shape);
        }
    }
    for (index, via) in board.vias.iter().enumerate() {
        let stack = board.via_stack(via);
        add(Member::Via(index), via.net, via.layers, if stack.is_some() { via.hole() } else { via.shape() });
        for (stack, &(layers, diameter)) in
            stack.iter().flat_map(|stack| stack.rings.iter().map(move |ring| (stack, ring)))
        {
            add(
                Member::Via(index),
                via.net,
                layers.without(stack.optional_rings),
                Shape::disc(via.at, diameter.half()),
            );
        }
    }
    for (index, graphic) in board.graphics.iter().enumerate() {
        for shape in
            graphic.shapes.iter().filter(|_| graphic.kind == GraphicKind::Drawing && graphic.footprint.is_none())
        {
            add(Member::Drawing(index), graphic.net, LayerSet::only(graphic.layer), shape.clone());
        }
    }
    contacts
}
