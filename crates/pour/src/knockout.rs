//! What a zone must keep clear of, and the polygons that cut it out.

use std::collections::BTreeSet;

use copperwave_board::rules::{AnyLayer, Coating, Constraint, Item, Kind, Marking, MarkingKind};
use copperwave_board::{
    Graphic, GraphicKind, LayerSet, Nm, Pad, PadCopper, PadId, PadKind, Point, Rect, Region, Shape,
};
use copperwave_layout::{Layout, Owner, Part, Role};

use crate::offset::{Join, round_shape, stroke};
use crate::place::{EXTRA_CLEARANCE, Place};
use crate::polygon::{self, Ring};

impl Place<'_> {
    /// The board's own items that bear on `window`, each widened by its clearance.
    pub fn fixed_knockouts(&self, layout: &Layout, window: Rect) -> Vec<Shape> {
        let near = self.parts_near(layout, window, |owner| !matches!(owner, Owner::Added(_)));
        let pads = near.iter().filter_map(|part| if let Owner::Pad(id) = part.owner { Some(id) } else { None });
        // A hull reaches where none of its pad's shapes does.
        let hulls = self.board.pad_ids().filter(|&id| self.board.pad(id).clears_hull);
        let pads: BTreeSet<_> = pads.chain(hulls).collect();
        let mut shapes: Vec<_> = pads.into_iter().flat_map(|id| self.pad_knockouts(layout, id)).collect();
        let texts =
            self.board.graphics.iter().filter(|text| text.kind == GraphicKind::Text && text.layer == self.layer);
        shapes.extend(texts.filter_map(|text| text_box(text, self.clearance(Item::Graphic(text)) + self.error())));
        shapes.extend(self.courtyard_knockouts());
        let marks = self.board.outline.marks.iter();
        shapes.extend(marks.map(|mark| mark.shape.widened(self.edge_clearance(Item::Edge(mark)))));
        shapes.extend(self.part_knockouts(layout, &near));
        shapes.retain(|shape| shape.bounds().overlaps(window));
        shapes
    }

    /// Those that a physical clearance holds to. On an inner layer, a part has the courtyard of its own side.
    fn courtyard_knockouts(&self) -> Vec<Shape> {
        let (board, mut knockouts) = (self.board, Vec::new());
        let parts = board.footprints.iter().zip(&board.rules.custom.footprints);
        for (part, item) in parts.filter(|_| board.rules.custom.has_physical()) {
            let side = board.side_of(self.layer).unwrap_or(part.side);
            let courtyard = Marking {
                kind: MarkingKind::Body { kind: Kind::Footprint, layer: AnyLayer::coating(Coating::Courtyard, side) },
                serial: item.serial,
                footprint: item.footprint,
                layers: LayerSet::only(self.layer),
                shapes: part.courtyards[side as usize].iter().map(Region::solid).collect(),
            };
            let (zone, other) = (Item::Zone(self.zone), Item::Marking(&courtyard));
            if let Some(limit) = board.extra_clearance(Constraint::PhysicalClearance, zone, other, self.layer, false) {
                knockouts.extend(courtyard.shapes.iter().map(|shape| shape.widened(limit.value)));
            }
        }
        knockouts
    }

    /// The added tracks and vias that bear on `window`, and the rings that they bring back, in an order that does not
    /// depend on the layout's history.
    pub fn added_knockouts(&self, layout: &Layout, window: Rect) -> Vec<Shape> {
        let mut shapes =
            self.part_knockouts(layout, &self.parts_near(layout, window, |owner| matches!(owner, Owner::Added(_))));
        let rings = layout.woken_rings(self.layer);
        shapes.extend(rings.map(|ring| ring.shape.widened(self.clearance(layout.item(ring.owner)))));
        shapes.retain(|shape| shape.bounds().overlaps(window));
        shapes.sort_by_cached_key(|shape| (shape.edges().next(), shape.radius()));
        shapes
    }

    /// The parts whose knockouts may reach into `window`, of the items that `wanted` picks.
    fn parts_near<'l>(&self, layout: &'l Layout, window: Rect, wanted: impl Fn(Owner) -> bool) -> Vec<&'l Part> {
        let (reach, mut parts) = (self.board.reach(Item::Zone(self.zone)) + EXTRA_CLEARANCE + self.error(), Vec::new());
        layout.near(window.grown(reach), LayerSet::only(self.layer), |part| {
            parts.extend(wanted(part.owner).then_some(part));
        });
        parts.sort_by_key(|part| part.owner);
        parts
    }

    fn part_knockouts(&self, layout: &Layout, parts: &[&Part]) -> Vec<Shape> {
        let others = parts.iter().filter(|part| !matches!(part.owner, Owner::Pad(_)));
        others.filter_map(|part| Some(part.shape.widened(self.gap_to(layout, part)?))).collect()
    }

    fn gap_to(&self, layout: &Layout, part: &Part) -> Option<Nm> {
        let item = layout.item(part.owner);
        match item {
            Item::Edge(_) => Some(self.edge_clearance(item)),
            Item::RuleArea(area) => (area.bans_pours && !self.zone.teardrop).then_some(Nm::ZERO),
            Item::Via(via) if part.role == Role::Hole || part.role == Role::Copper => {
                let (from_ring, from_hole) = if self.joins(layout, part.owner) {
                    let physical = |constraint| self.physical(constraint, item);
                    (physical(Constraint::PhysicalClearance), physical(Constraint::PhysicalHoleClearance))
                } else {
                    (Some(self.clearance(item)), Some(self.hole_clearance(item)))
                };
                let bore = self.board.via_stack(via).and_then(|stack| stack.barrel.bore_diameter());
                let is_bore = bore.is_some_and(|diameter| diameter.half() == part.shape.radius());
                let ring = if is_bore { Nm::ZERO } else { part.shape.radius() - via.drill.half() };
                let gap = from_ring.max(from_hole.map(|gap| gap - ring));
                gap.filter(|_| part.role == Role::Hole || layout.always_has_ring(part.owner, self.layer))
            }
            Item::Graphic(_) if part.role == Role::Substitute => Some(self.clearance(item) + self.error()),
            _ if part.role != Role::Copper => None,
            _ if self.owns(item) => self.physical(Constraint::PhysicalClearance, item),
            Item::Graphic(graphic) if layout.ties(graphic, self.zone.net) => None,
            Item::Graphic(Graphic { kind: GraphicKind::Text, .. }) if is_letter(&part.shape) => None,
            // KiCad allows for its chords along the whole border of a drawing.
            Item::Graphic(_) => Some(self.clearance(item) + self.error()),
            _ => Some(self.clearance(item)),
        }
    }

    fn pad_knockouts(&self, layout: &Layout, id: PadId) -> Vec<Shape> {
        let pad = self.board.pad(id);
        let copper = pad.copper_on(self.layer).filter(|_| layout.always_has_ring(Owner::Pad(id), self.layer));
        let item = Item::Pad(pad);
        if self.joined_pad(layout, id).is_some() {
            let slot = pad.hole.iter().filter(|_| pad.is_unplated_slot());
            return slot.map(|slot| slot.widened(self.edge_clearance(item))).collect();
        }
        if copper.is_none() && pad.hole.is_none() {
            return Vec::new();
        }
        let gap = self.clearance(item);
        let mut shapes = copper.map_or_else(Vec::new, |copper| self.round_pad(pad, copper, gap));
        let Some(hole) = &pad.hole else { return shapes };
        let is_slot = matches!(hole, Shape::Capsule { a, b, .. } if a != b);
        let hole_gap = self.hole_clearance(item).max(match pad.kind {
            PadKind::Unplated if is_slot => self.edge_clearance(item),
            PadKind::Unplated => Nm::ZERO,
            _ => gap,
        });
        let is_hidden = copper.is_some_and(|copper| {
            let inner_radius = copper.size.0.min(copper.size.1) / 2;
            !is_slot && copper.centre == pad.position && inner_radius + gap > hole.radius() + hole_gap
        });
        if !is_hidden {
            shapes.push(hole.widened(hole_gap));
        }
        let bore = pad.barrel.bore_diameter().filter(|_| self.board.bored_layers(&pad.barrel).contains(self.layer));
        shapes.extend(bore.map(|diameter| Shape::disc(pad.position, diameter.half() + hole_gap.max(gap))));
        shapes
    }

    /// A pad's copper and everything within `gap` of it.
    pub fn round_pad(&self, pad: &Pad, copper: &PadCopper, gap: Nm) -> Vec<Shape> {
        // KiCad allows for its chords along the whole border of a custom pad.
        let gap = if copper.custom { gap + self.error() } else { gap };
        let shapes: Vec<_> = copper.shapes.iter().map(|shape| shape.widened(gap)).collect();
        if !(copper.custom && pad.clears_hull) || shapes.is_empty() {
            return shapes;
        }
        let rings = cutters(&shapes, Nm::ZERO, self.error());
        let hull = polygon::convex_hull(rings.iter().flat_map(Ring::points).copied().collect());
        if hull.is_empty() { shapes } else { vec![Shape::Polygon { ring: hull, radius: Nm::ZERO }] }
    }
}

/// The lines of a dimension or a table are not letters.
fn is_letter(shape: &Shape) -> bool {
    matches!(shape, Shape::Polygon { .. })
}

/// KiCad clears one box round all the letters of a text, turned as the text is.
pub(crate) fn text_box(text: &Graphic, gap: Nm) -> Option<Shape> {
    let letters = text.shapes.iter().filter(|shape| is_letter(shape));
    let angle = match (text.angle, letters.clone().next()?) {
        (Some(angle), _) => -angle,
        (None, Shape::Polygon { ring, .. }) if ring.len() == 4 => (ring[1] - ring[0]).vec().atan2().to_degrees(),
        _ => 0.0,
    };
    let upright = letters.map(|letter| letter.mapped(|point| point.rotated(angle)).bounds()).reduce(Rect::union)?;
    let ring = upright.grown(gap).corners().map(|corner| corner.rotated(-angle)).to_vec();
    Some(Shape::Polygon { ring, radius: Nm::ZERO })
}

/// Polygons round the shapes, with their edges moved `extra` further out.
///
/// Lines that meet end to end become one ring, which has a fraction of the points and crossings of one for each.
pub(crate) fn cutters<'s>(shapes: impl IntoIterator<Item = &'s Shape>, extra: Nm, error: Nm) -> Vec<Ring> {
    let (mut rings, mut ends) = (Vec::new(), Vec::new());
    for shape in shapes {
        match *shape {
            Shape::Capsule { a, b, radius } if a != b => {
                let line = ends.len() / 2;
                ends.extend([End { radius, at: a, far: b, line }, End { radius, at: b, far: a, line }]);
            }
            _ => rings.extend(round_shape(shape, extra, error)),
        }
    }
    ends.sort_unstable();
    let mut used = vec![false; ends.len() / 2];
    for start in &ends {
        if !std::mem::replace(&mut used[start.line], true) {
            let mut chain = vec![start.at, start.far];
            extend_chain(&mut chain, start.radius, &ends, &mut used);
            chain.reverse();
            extend_chain(&mut chain, start.radius, &ends, &mut used);
            rings.push(stroke(&chain, start.radius + extra, Join::tangents(start.radius, error)));
        }
    }
    rings
}

/// One end of a straight line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct End {
    radius: Nm,
    at: Point,
    far: Point,
    line: usize,
}

fn extend_chain(chain: &mut Vec<Point>, radius: Nm, sorted_ends: &[End], used: &mut [bool]) {
    while let Some(&tip) = chain.last() {
        let from_tip = &sorted_ends[sorted_ends.partition_point(|end| (end.radius, end.at) < (radius, tip))..];
        let mut at_tip = from_tip.iter().take_while(|end| (end.radius, end.at) == (radius, tip));
        let Some(next) = at_tip.find(|end| !used[end.line]) else { return };
        used[next.line] = true;
        chain.push(next.far);
    }
}
