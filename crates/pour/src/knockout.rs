//! What a zone must keep clear of, and the polygons that cut it out.

use copperwave_board::rules::{Constraint, Item};
use copperwave_board::{Board, Graphic, GraphicKind, LayerId, Nm, Pad, PadCopper, PadKind, Point, Rect, Shape, Zone};
use copperwave_layout::{Layout, Owner, Part, Role};

use crate::offset::{Join, round_shape, stroke};
use crate::polygon::{self, Ring};
use crate::relief::rings_withheld;

/// KiCad adds this to every clearance in a fill.
pub(crate) const EXTRA_CLEARANCE: Nm = Nm(500);

/// One zone on one layer.
#[derive(Clone, Copy)]
pub(crate) struct Place<'b> {
    pub board: &'b Board,
    pub zone: &'b Zone,
    pub layer: LayerId,
}

impl Place<'_> {
    pub fn error(&self) -> Nm {
        self.board.rules.max_error
    }

    pub fn owns(&self, item: Item) -> bool {
        self.zone.net.is_some() && item.net() == self.zone.net
    }

    pub fn clearance(&self, item: Item) -> Nm {
        self.board.clearance(Item::Zone(self.zone), item, self.layer).value + EXTRA_CLEARANCE
    }

    fn hole_clearance(&self, item: Item) -> Nm {
        self.board.hole_clearance(item, Item::Zone(self.zone), self.layer).value + EXTRA_CLEARANCE
    }

    fn edge_clearance(&self, item: Item) -> Nm {
        let gap = self.board.edge_clearance(Item::Zone(self.zone), item, self.layer).value + EXTRA_CLEARANCE;
        self.physical(Constraint::PhysicalClearance, item).map_or(gap, |physical| gap.max(physical))
    }

    /// A gap that a custom rule asks for whatever the nets.
    fn physical(&self, constraint: Constraint, item: Item) -> Option<Nm> {
        let limit = self.board.extra_clearance(constraint, Item::Zone(self.zone), item, self.layer, self.owns(item))?;
        (limit.value > Nm::ZERO).then_some(limit.value + EXTRA_CLEARANCE)
    }

    /// The board's own items that bear on `window`, each widened by its clearance.
    pub fn fixed_knockouts(&self, layout: &Layout, window: Rect) -> Vec<Shape> {
        let pads = self.board.pads.iter().filter(|pad| !self.owns(Item::Pad(pad)) || rings_withheld(self, pad));
        let mut shapes: Vec<_> = pads.flat_map(|pad| self.pad_knockouts(pad)).collect();
        let texts =
            self.board.graphics.iter().filter(|text| text.kind == GraphicKind::Text && text.layer == self.layer);
        shapes.extend(texts.filter_map(|text| text_box(text, self.clearance(Item::Graphic(text)) + self.error())));
        let marks = self.board.outline.marks.iter();
        shapes.extend(marks.map(|mark| widened(&mark.shape, self.edge_clearance(Item::Edge(mark)))));
        shapes.extend(self.part_knockouts(layout, layout.fixed_parts().iter(), window));
        shapes.retain(|shape| shape.bounds().overlaps(window));
        shapes
    }

    /// The added tracks and vias that bear on `window`, in an order that does not depend on the layout's history.
    pub fn added_knockouts(&self, layout: &Layout, window: Rect) -> Vec<Shape> {
        let mut shapes = self.part_knockouts(layout, layout.parts().skip(layout.fixed_parts().len()), window);
        shapes.retain(|shape| shape.bounds().overlaps(window));
        shapes.sort_unstable_by_key(|shape| (shape.edges().next(), shape.radius()));
        shapes
    }

    fn part_knockouts<'p>(&self, layout: &Layout, parts: impl Iterator<Item = &'p Part>, window: Rect) -> Vec<Shape> {
        let reach = self.board.reach(Item::Zone(self.zone));
        let near = parts.filter(|part| {
            part.layers.contains(self.layer)
                && !matches!(part.owner, Owner::Pad(_))
                && part.shape.bounds().grown(reach.max(part.reach) + EXTRA_CLEARANCE).overlaps(window)
        });
        near.filter_map(|part| Some(widened(&part.shape, self.gap_to(layout.item(part.owner), part)?))).collect()
    }

    fn gap_to(&self, item: Item, part: &Part) -> Option<Nm> {
        match item {
            Item::Edge(_) => Some(self.edge_clearance(item)),
            Item::RuleArea(area) => (area.bans_pours && !self.zone.teardrop).then_some(Nm::ZERO),
            _ if part.role != Role::Copper => None,
            Item::Via(via) => {
                let (from_ring, from_hole) = if self.owns(item) {
                    let physical = |constraint| self.physical(constraint, item);
                    (physical(Constraint::PhysicalClearance), physical(Constraint::PhysicalHoleClearance))
                } else {
                    (Some(self.clearance(item)), Some(self.hole_clearance(item)))
                };
                from_ring.max(from_hole.map(|gap| gap - (via.diameter.half() - via.drill.half())))
            }
            _ if self.owns(item) => self.physical(Constraint::PhysicalClearance, item),
            Item::Graphic(graphic) if self.is_tied_by(graphic) => None,
            Item::Graphic(Graphic { kind: GraphicKind::Text, .. }) if is_letter(&part.shape) => None,
            // KiCad allows for its chords along the whole border of a drawing.
            Item::Graphic(_) => Some(self.clearance(item) + self.error()),
            _ => Some(self.clearance(item)),
        }
    }

    /// Whether the drawing is the copper of a net tie, on a pad that is tied to the zone's net.
    fn is_tied_by(&self, graphic: &Graphic) -> bool {
        let footprint = graphic.footprint.filter(|_| graphic.kind == GraphicKind::Drawing);
        let ties = footprint.iter().flat_map(|&id| &self.board.footprint(id).net_ties);
        let own_ties = ties.filter(|pads| pads.iter().any(|&id| self.owns(Item::Pad(self.board.pad(id)))));
        let tied_copper = own_ties.flatten().filter_map(|&id| self.board.pad(id).copper_on(self.layer));
        tied_copper
            .flat_map(|copper| &copper.shapes)
            .any(|pad| graphic.shapes.iter().any(|shape| shape.gap(pad) <= 0.0))
    }

    fn pad_knockouts(&self, pad: &Pad) -> Vec<Shape> {
        let (item, copper) = (Item::Pad(pad), pad.copper_on(self.layer));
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
            shapes.push(widened(hole, hole_gap));
        }
        shapes
    }

    /// A pad's copper and everything within `gap` of it.
    pub fn round_pad(&self, pad: &Pad, copper: &PadCopper, gap: Nm) -> Vec<Shape> {
        // KiCad allows for its chords along the whole border of a custom pad.
        let gap = if copper.custom { gap + self.error() } else { gap };
        let shapes: Vec<_> = copper.shapes.iter().map(|shape| widened(shape, gap)).collect();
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
fn text_box(text: &Graphic, gap: Nm) -> Option<Shape> {
    let letters = text.shapes.iter().filter(|shape| is_letter(shape));
    let angle = match letters.clone().next()? {
        Shape::Polygon { ring, .. } if ring.len() == 4 => (ring[1] - ring[0]).vec().atan2().to_degrees(),
        _ => 0.0,
    };
    let upright = letters.map(|letter| letter.mapped(|point| point.rotated(angle)).bounds()).reduce(Rect::union)?;
    let ring = upright.grown(gap).corners().map(|corner| corner.rotated(-angle)).to_vec();
    Some(Shape::Polygon { ring, radius: Nm::ZERO })
}

pub(crate) fn widened(shape: &Shape, gap: Nm) -> Shape {
    let mut shape = shape.clone();
    let (Shape::Capsule { radius, .. } | Shape::Polygon { radius, .. }) = &mut shape;
    *radius = (*radius + gap).max(Nm::ZERO);
    shape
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
