//! The store of shapes: everything on the board, and the tracks and vias added since.

use std::collections::BTreeMap;

use copperwave_board::rules::{Check, EPSILON, Item, Severity};
use copperwave_board::{
    Barrel, Board, Copper, GraphicKind, LayerSet, MaskOpening, NetId, Nm, Pad, PadId, PadKind, Point, Rect, Region,
    Shape, Track, Via, Zone,
};

use crate::bins::{Bins, Moment};
use crate::separation::Separations;

/// A track or via that was added to a layout. Ids of removed ones are used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CopperId(u32);

impl CopperId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The item that a shape belongs to. Plain numbers index the board's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Pad(PadId),
    Track(u32),
    Via(u32),
    Graphic(u32),
    Edge(u32),
    MaskOpening(u32),
    RuleArea(u32),
    /// Among those of the custom rules.
    Marking(u32),
    Added(CopperId),
}

impl Owner {
    /// Whether it is a track or a via, old or new.
    pub(crate) fn is_routing(self) -> bool {
        matches!(self, Self::Track(_) | Self::Via(_) | Self::Added(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Copper,
    /// The hole of a plain via has no part of its own: its copper implies it.
    Hole,
    /// A hole that new copper keeps off even if it is of the same net. KiCad's check knows nothing of it.
    Sealed,
    Edge,
    /// Also that of a pad or via on a side where its ring is removed.
    MaskOpening,
    /// Where a text is drawn if its font is missing. New copper keeps clear of it, and the check knows nothing of it.
    Substitute,
    RuleArea,
    Marking,
}

/// One shape of an item.
#[derive(Clone, Debug)]
pub struct Part {
    pub owner: Owner,
    pub role: Role,
    /// For a mask opening, the one net that it already exposes.
    pub net: Option<NetId>,
    pub layers: LayerSet,
    /// The layers on which tracks, vias and pads that overlap it are joined to its item.
    pub contact: LayerSet,
    /// The same for fills.
    pub fill_contact: LayerSet,
    pub shape: Shape,
    /// See [`Board::reach`].
    pub reach: Nm,
}

/// For each pad and via that is not plain.
pub(crate) type RingTable = BTreeMap<Owner, Rings>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rings {
    /// There whatever is routed.
    pub present: LayerSet,
    /// There once a new track reaches the hole.
    pub dormant: LayerSet,
    /// Removed, and to stay so.
    pub given_up: LayerSet,
    pub bored: LayerSet,
    /// Where a zone of its net joins it in a refill.
    pub poured: LayerSet,
    /// Where a fill joins it both in a refill and as the file is saved.
    pub fill_contact: LayerSet,
}

/// Zones are not in it: their fills give way to everything that is.
#[derive(Clone, Debug)]
pub struct Layout<'b> {
    board: &'b Board,
    /// The board's own parts, then one slot for each added track or via.
    parts: Vec<Part>,
    fixed_count: usize,
    added: Vec<Option<Copper>>,
    vacant: Vec<CopperId>,
    bins: Bins,
    pub(crate) rings: RingTable,
    separations: Option<Separations>,
}

impl<'b> Layout<'b> {
    pub(crate) fn with_rings(board: &'b Board, rings: RingTable) -> Self {
        let area = Rect::around(board.pads.iter().map(|pad| pad.position)).filter(|_| board.outline.regions.is_empty());
        let bins = Bins::new(area.unwrap_or_else(|| board.bounds()));
        let mut layout = Self {
            board,
            parts: Vec::new(),
            fixed_count: 0,
            added: Vec::new(),
            vacant: Vec::new(),
            bins,
            rings,
            separations: None,
        };
        layout.insert_copper();
        layout.insert_substitutes();
        layout.insert_limits();
        layout.fixed_count = layout.parts.len();
        layout
    }

    fn insert_copper(&mut self) {
        let board = self.board;
        board.pad_ids().for_each(|id| self.insert_pad(id));
        for (index, track) in (0..).zip(&board.tracks) {
            let layers = LayerSet::only(track.layer);
            self.insert_live(Owner::Track(index), Role::Copper, [layers; 3], track.shapes());
        }
        (0..).zip(&board.vias).for_each(|(index, via)| self.insert_via(Owner::Via(index), via));
        for (index, graphic) in (0..).zip(&board.graphics) {
            let layers = LayerSet::only(graphic.layer);
            // KiCad joins nothing through the drawings of a footprint, even if they have a net.
            let conducts = graphic.kind == GraphicKind::Drawing && graphic.footprint.is_none();
            let live = if conducts { layers } else { LayerSet::NONE };
            self.insert_live(Owner::Graphic(index), Role::Copper, [layers, live, live], graphic.shapes.clone());
        }
    }

    fn insert_pad(&mut self, id: PadId) {
        let (board, pad, owner) = (self.board, self.board.pad(id), Owner::Pad(id));
        let live = board.live_layers(pad);
        for copper in &pad.copper {
            self.insert_ring(owner, copper.layers, live, pad.optional_rings, copper.shapes.clone());
        }
        let Some(hole) = &pad.hole else { return };
        if pad.is_unplated_slot() {
            self.insert(owner, Role::Hole, None, board.all_layers(), [hole.clone()]);
        } else {
            self.insert_hole(owner, board.all_layers(), live & pad.optional_rings, hole);
        }
        if pad.kind == PadKind::Unplated && pad.net.is_some() {
            self.insert(owner, Role::Sealed, None, board.all_layers(), [hole.clone()]);
        }
        self.insert_bore(owner, pad.position, &pad.barrel);
    }

    fn insert_via(&mut self, owner: Owner, via: &Via) {
        let Some(stack) = self.board.via_stack(via) else {
            return self.insert_live(owner, Role::Copper, [via.layers; 3], [via.shape()]);
        };
        let live = via.layers.without(self.board.bored_layers(&stack.barrel));
        let mut ringless = live;
        for &(layers, diameter) in &stack.rings {
            self.insert_ring(owner, layers, live, stack.optional_rings, vec![Shape::disc(via.at, diameter.half())]);
            ringless = ringless.without(layers.without(stack.optional_rings));
        }
        self.insert_hole(owner, via.layers, ringless, &via.hole());
        self.insert_bore(owner, via.at, &stack.barrel);
    }

    /// A track joins an optional ring only by reaching the hole, while a fill need only touch the ring.
    fn insert_ring(&mut self, owner: Owner, layers: LayerSet, live: LayerSet, optional: LayerSet, shapes: Vec<Shape>) {
        let plain = Rings { present: layers, fill_contact: layers, ..Rings::default() };
        let rings = self.rings.get(&owner).copied().unwrap_or(plain);
        let bare = layers.without(rings.present | rings.dormant) & self.board.outer_layers();
        if !bare.is_empty() {
            self.insert(owner, Role::MaskOpening, self.item(owner).net(), bare, shapes.clone());
        }
        let layers = layers & (rings.present | rings.dormant);
        let contacts = [layers, (layers & live).without(optional), layers & live & rings.fill_contact];
        self.insert_live(owner, Role::Copper, contacts, shapes);
    }

    fn insert_hole(&mut self, owner: Owner, layers: LayerSet, contact: LayerSet, hole: &Shape) {
        let given_up = self.rings.get(&owner).map_or(LayerSet::NONE, |rings| rings.given_up);
        self.insert_live(owner, Role::Hole, [layers, contact.without(given_up), LayerSet::NONE], [hole.clone()]);
        self.insert(owner, Role::Sealed, None, given_up, [hole.clone()]);
    }

    /// Other nets keep their clearance from a bore as from copper, and it would cut a track of its own net.
    fn insert_bore(&mut self, owner: Owner, centre: Point, barrel: &Barrel) {
        let Some(diameter) = barrel.bore_diameter() else { return };
        let (layers, bore) = (self.board.bored_layers(barrel), Shape::disc(centre, diameter.half()));
        self.insert_live(owner, Role::Copper, [layers, LayerSet::NONE, LayerSet::NONE], [bore.clone()]);
        self.insert(owner, Role::Sealed, None, layers, [bore]);
    }

    /// Only those that could cause an error. One that lies on a pad would shut the pad in, and is left out too.
    fn insert_substitutes(&mut self) {
        let board = self.board;
        let on_copper =
            (0..).zip(&board.graphics).map(|(index, text)| (Owner::Graphic(index), text.layer, &text.substitute));
        let on_mask =
            (0..).zip(&board.mask_openings).filter(|_| board.rules.severities.of(Check::MaskBridge) == Severity::Error);
        let on_mask =
            on_mask.map(|(index, text)| (Owner::MaskOpening(index), board.outer_layer(text.side), &text.substitute));
        for (owner, layer, shape) in on_copper.chain(on_mask) {
            let (Some(shape), layers) = (shape, LayerSet::only(layer)) else { continue };
            let is_pad_under = |part: &Part| matches!(part.owner, Owner::Pad(_)) && part.shape.gap(shape) <= 0.0;
            if !self.any_near(shape.bounds(), layers, is_pad_under) {
                self.insert(owner, Role::Substitute, None, layers, [shape.clone()]);
            }
        }
    }

    fn insert_limits(&mut self) {
        let board = self.board;
        for (index, edge) in (0..).zip(&board.outline.edges) {
            self.insert(Owner::Edge(index), Role::Edge, None, board.all_layers(), [edge.shape.clone()]);
        }
        for (index, opening) in (0..).zip(&board.mask_openings) {
            let layers = LayerSet::only(board.outer_layer(opening.side));
            let net = opening.pad_net.unwrap_or_else(|| self.only_net_under(opening));
            self.insert(Owner::MaskOpening(index), Role::MaskOpening, net, layers, opening.shapes.clone());
        }
        for (index, marking) in (0..).zip(&board.rules.custom.markings) {
            self.insert(Owner::Marking(index), Role::Marking, None, marking.layers, marking.shapes.clone());
        }
        for (index, area) in (0..).zip(&board.rule_areas) {
            let shapes = area.outline.iter().filter(|region| !region.outer.is_empty()).map(Region::solid);
            self.insert(Owner::RuleArea(index), Role::RuleArea, None, area.layers, shapes);
        }
    }

    /// A pour counts as bared wherever the opening reaches beyond its clearance from the other copper there.
    fn only_net_under(&self, opening: &MaskOpening) -> Option<NetId> {
        let (exposed, layer) = (self.exposed_by(opening), self.board.outer_layer(opening.side));
        let expansion = self.board.rules.mask.expansion.max(Nm::ZERO);
        let bares = |zone: &Zone| {
            let clears = |part: &Part, at: Point| {
                let gap = self.board.clearance(Item::Zone(zone), self.item(part.owner), layer).value;
                part.shape.distance_to(at) > (gap + EPSILON).f64()
            };
            opening
                .shapes
                .iter()
                .flat_map(|shape| rim(shape, expansion))
                .any(|at| exposed.iter().all(|part| clears(part, at)) && zone.holds(at))
        };
        // A window behind a pad is there to shed its heat, by way of vias and a pour.
        let in_front = || {
            let is_in_front = |pad: &&Pad| {
                pad.is_surface()
                    && pad.may_take_vias()
                    && opening.shapes.iter().any(|shape| shape.contains(pad.position))
            };
            self.board.pads.iter().find(is_in_front).map(|pad| pad.net)
        };
        let first = exposed.first().map(|part| part.net).or_else(in_front)?;
        let mut foreign_pours = self.board.zones.iter().filter(|zone| zone.layers.contains(layer) && zone.net != first);
        first.filter(|_| exposed.iter().all(|part| part.net == first) && !foreign_pours.any(bares))
    }

    /// The copper that an opening in the solder mask bares, or comes too near to.
    pub(crate) fn exposed_by(&self, opening: &MaskOpening) -> Vec<&Part> {
        let (board, layer) = (self.board, self.board.outer_layer(opening.side));
        let mut exposed = Vec::new();
        for shape in &opening.shapes {
            self.near(shape.bounds().grown(board.rules.mask.min_web.max(Nm::ZERO)), LayerSet::only(layer), |part| {
                let limit = || board.mask_clearance(Item::MaskOpening(opening), self.item(part.owner), layer);
                if part.role == Role::Copper
                    && limit().is_some_and(|limit| part.shape.is_nearer_than(shape, limit.value.f64().max(0.5)))
                {
                    exposed.push(part);
                }
            });
        }
        exposed
    }

    fn insert(
        &mut self,
        owner: Owner,
        role: Role,
        net: Option<NetId>,
        layers: LayerSet,
        shapes: impl IntoIterator<Item = Shape>,
    ) {
        self.insert_parts(owner, role, net, [layers, LayerSet::NONE, LayerSet::NONE], shapes);
    }

    /// Inserts shapes that have the net of their item. The sets are a part's `layers`, `contact` and `fill_contact`.
    fn insert_live(&mut self, owner: Owner, role: Role, sets: [LayerSet; 3], shapes: impl IntoIterator<Item = Shape>) {
        self.insert_parts(owner, role, self.item(owner).net(), sets, shapes);
    }

    fn insert_parts(
        &mut self,
        owner: Owner,
        role: Role,
        net: Option<NetId>,
        [layers, contact, fill_contact]: [LayerSet; 3],
        shapes: impl IntoIterator<Item = Shape>,
    ) {
        if layers.is_empty() && role != Role::RuleArea {
            return;
        }
        let reach = self.board.reach(self.item(owner));
        for shape in shapes {
            self.bins.insert(self.parts.len() as u32, &shape, reach, layers);
            self.parts.push(Part { owner, role, net, layers, contact, fill_contact, shape, reach });
        }
    }

    /// The part of [`RuleArea::everywhere`](copperwave_board::RuleArea::everywhere), which is the last if there is one.
    #[inline]
    pub(crate) fn everywhere(&self) -> Option<&Part> {
        self.board.rule_areas.last().filter(|area| area.is_everywhere()).and(self.fixed_parts().last())
    }

    /// From now on new copper keeps these gaps too. Fills do not, since KiCad would not know of them.
    pub fn separate(&mut self, separations: Separations) {
        let old = self.separations.replace(separations);
        let is_vacant = |slot: usize| slot.checked_sub(self.fixed_count).is_some_and(|id| self.added[id].is_none());
        for (slot, part) in self.parts.iter().enumerate().filter(|&(slot, _)| !is_vacant(slot)) {
            let [before, now] = [&old, &self.separations].map(|separations| indexed_reach(separations.as_ref(), part));
            if before != now {
                self.bins.remove(slot as u32, &part.shape, before);
                self.bins.insert(slot as u32, &part.shape, now, part.layers);
            }
        }
    }

    #[inline]
    pub fn separations(&self) -> Option<&Separations> {
        self.separations.as_ref()
    }

    pub fn board(&self) -> &'b Board {
        self.board
    }

    /// Adds a straight track or a via, legal or not.
    pub fn add(&mut self, copper: Copper) -> CopperId {
        let id = self.vacant.pop().unwrap_or(CopperId(self.added.len() as u32));
        let part = Part {
            owner: Owner::Added(id),
            role: Role::Copper,
            net: copper.net(),
            layers: copper.layers(),
            contact: copper.layers(),
            fill_contact: copper.layers(),
            shape: copper.shape(),
            reach: self.board.reach(copper.item()),
        };
        let slot = self.fixed_count + id.0 as usize;
        self.bins.insert(slot as u32, &part.shape, indexed_reach(self.separations.as_ref(), &part), part.layers);
        if slot == self.parts.len() {
            self.parts.push(part);
            self.added.push(Some(copper));
        } else {
            self.parts[slot] = part;
            self.added[id.0 as usize] = Some(copper);
        }
        id
    }

    /// `None` if it was removed already.
    pub fn remove(&mut self, id: CopperId) -> Option<Copper> {
        let copper = self.added.get_mut(id.0 as usize)?.take()?;
        let slot = self.fixed_count + id.0 as usize;
        let part = &self.parts[slot];
        self.bins.remove(slot as u32, &part.shape, indexed_reach(self.separations.as_ref(), part));
        self.vacant.push(id);
        Some(copper)
    }

    /// The added tracks and vias.
    pub fn added(&self) -> impl Iterator<Item = (CopperId, &Copper)> {
        (0..).zip(&self.added).filter_map(|(index, copper)| Some((CopperId(index), copper.as_ref()?)))
    }

    /// The board's tracks and the added ones.
    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        let added =
            self.added().filter_map(|(_, copper)| if let Copper::Track(track) = copper { Some(track) } else { None });
        self.board.tracks.iter().chain(added)
    }

    /// The board's vias and the added ones.
    pub fn vias(&self) -> impl Iterator<Item = &Via> {
        let added = self.added().filter_map(|(_, copper)| if let Copper::Via(via) = copper { Some(via) } else { None });
        self.board.vias.iter().chain(added)
    }

    /// The shapes of the board's own items.
    pub fn fixed_parts(&self) -> &[Part] {
        &self.parts[..self.fixed_count]
    }

    /// The shapes of the board's own items, then those of the added ones.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        let added = self.parts[self.fixed_count..].iter().zip(&self.added);
        self.fixed_parts().iter().chain(added.filter_map(|(part, copper)| copper.map(|_| part)))
    }

    /// Invariant: `owner` comes from a part that is still in this layout.
    #[inline]
    pub fn item(&self, owner: Owner) -> Item<'_> {
        let board = self.board;
        match owner {
            Owner::Pad(id) => Item::Pad(board.pad(id)),
            Owner::Track(index) => Item::Track(&board.tracks[index as usize]),
            Owner::Via(index) => Item::Via(&board.vias[index as usize]),
            Owner::Graphic(index) => Item::Graphic(&board.graphics[index as usize]),
            Owner::Edge(index) => Item::Edge(&board.outline.edges[index as usize]),
            Owner::MaskOpening(index) => Item::MaskOpening(&board.mask_openings[index as usize]),
            Owner::RuleArea(index) => Item::RuleArea(&board.rule_areas[index as usize]),
            Owner::Marking(index) => Item::Marking(&board.rules.custom.markings[index as usize]),
            Owner::Added(id) => self.added_copper(id).item(),
        }
    }

    /// Invariant: it is still in this layout.
    #[inline]
    pub fn added_copper(&self, id: CopperId) -> &Copper {
        self.added[id.0 as usize].as_ref().expect("the owner is in the layout")
    }

    /// Visits each part on `layers` whose box, grown by its reach, overlaps `rect`.
    #[inline]
    pub fn near<'s>(&'s self, rect: Rect, layers: LayerSet, mut visit: impl FnMut(&'s Part)) {
        self.any_near(rect, layers, |part| {
            visit(part);
            false
        });
    }

    /// Whether `test` holds for any of the parts that [`Self::near`] would visit.
    #[inline]
    pub fn any_near<'s>(&'s self, rect: Rect, layers: LayerSet, mut test: impl FnMut(&'s Part) -> bool) -> bool {
        self.bins.any(rect, layers, |slot| test(&self.parts[slot as usize]))
    }

    /// Like [`Self::any_near`], for the parts that may come within `margin` of a line.
    #[inline]
    pub(crate) fn any_along<'s>(
        &'s self,
        line: (Point, Point),
        margin: Nm,
        layers: LayerSet,
        since: Moment,
        mut test: impl FnMut(&'s Part) -> bool,
    ) -> bool {
        self.bins.any_along(line, margin, layers, since, |slot| test(&self.parts[slot as usize]))
    }

    pub fn now(&self) -> Moment {
        self.bins.now()
    }

    pub fn is_on_board(&self, point: Point) -> bool {
        self.board.outline.regions.iter().any(|region| region.contains(point))
    }
}

/// How far beyond its box a part is found.
#[inline]
pub(crate) fn indexed_reach(separations: Option<&Separations>, part: &Part) -> Nm {
    separations.map_or(part.reach, |separations| part.reach.max(separations.reach(part.net)))
}

/// Points round each corner of a shape that is grown by `margin`.
fn rim(shape: &Shape, margin: Nm) -> impl Iterator<Item = Point> {
    let reach = Point::new((shape.radius() + margin).0, 0);
    let corners = shape.edges().flat_map(<[Point; 2]>::from);
    corners.flat_map(move |corner| (0..8).map(move |eighth| corner + reach.rotated(f64::from(eighth) * 45.0)))
}
