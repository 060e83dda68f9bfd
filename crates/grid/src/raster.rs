//! The board's own items as blocked cells, for one size of track or via.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, FootprintId, Graphic, LayerId, Nm, Pad, Point, Shape};
use copperwave_layout::{Creep, Layout, Part, Role, Spacing};

use crate::cell::LANES;
use crate::plane::Plane;
use crate::profile::moved;
use crate::slab::{Slab, within};
use crate::{Cell, Claimant, Node, PadContact};

/// Polygons with more corners, or longer than this, are drawn edge by edge rather than cell by cell.
const FEW_CORNERS: usize = 8;
const SMALL: Nm = Nm::from_um(8000);

/// In nanometres: more than single precision can be off by, beside an item as long as a board.
const DOUBT: f64 = 150.0;

impl Plane<'_> {
    /// How far beyond its spacing an item changes cells: by steps that graze it, and by sites beside a pad.
    pub fn margin(&self) -> Nm {
        self.patch.lattice.pitch() * 2 + Pad::MASK_DAM * 2
    }

    pub fn draw(&mut self, layout: &Layout, probe: Copper, part: &Part) {
        let is_via = matches!(probe, Copper::Via(_));
        let item = layout.item(part.owner);
        if !is_via && is_within_ring(part, item, layout, self.layer) {
            return;
        }
        let probe = moved(probe, part.shape.bounds().centre());
        if let (Item::Graphic(Graphic { footprint: Some(footprint), .. }), false) = (item, is_via)
            && !layout.board().footprint(*footprint).net_ties.is_empty()
        {
            self.draw_tie(layout, part, *footprint, &probe);
            return;
        }
        let spacing = |same_net| layout.spacing_to(&probe, item, part.role, part.layers, same_net);
        if let (Item::Pad(pad @ Pad { free: true, .. }), Copper::Track(track)) = (item, probe)
            && let Some(foreign) =
                spacing(false).filter(|_| pad.is_surface() && !layout.board().rules.custom.has_physical())
        {
            self.draw_free_pad(&part.shape, foreign.from_centre, track.width.half());
            return;
        }
        if let Some(foreign) = spacing(false) {
            let owner = part.net.map(Claimant::new);
            let creep = foreign.limit.source.is_creepage().then(|| layout.creep_from(&part.shape, foreign.from_centre));
            let mut straight = Some(foreign);
            if let Some(creep) = creep.filter(|creep| !creep.is_plain()) {
                straight = layout.spacing_in_air(&probe, item, part.role, part.layers);
                self.each_creeping(&part.shape, &creep, [Some(foreign), None], |cell, _| cell.reserved(owner));
            }
            if let Some(straight) = straight {
                self.draw_shape(&part.shape, straight.from_centre, !is_via, |cell| cell.reserved(owner));
            }
        }
        if let Some(own) = spacing(true).filter(|_| part.net.is_some()) {
            self.draw_shape(&part.shape, own.from_centre, !is_via, |cell| cell.reserved(None));
        }
        if let (Item::Pad(pad), Role::Copper, Copper::Via(_)) = (item, part.role, probe) {
            self.mark_pad(pad, &part.shape, probe.radius());
        }
    }

    /// Changes the cells that are too near to a shape, over the surface or in a straight line. With each cell comes
    /// its distance as a share of what it needs.
    pub fn each_creeping(
        &mut self,
        shape: &Shape,
        creep: &Creep,
        spacings: [Option<Spacing>; 2],
        change: impl Fn(Cell, f64) -> Cell,
    ) {
        let [over_surface, in_air] = spacings.map(|spacing| spacing.map_or(0.0, |spacing| spacing.from_centre.f64()));
        self.patch.around_rect(shape.bounds().grown(Nm::round(over_surface)), self.layer, |node, place| {
            let straight = shape.distance_to(place);
            if straight < over_surface {
                let share =
                    (creep.distance_to(&Shape::disc(place, Nm::ZERO)) / over_surface).min(straight / in_air.max(1.0));
                if share < 1.0 {
                    self.change(node, |cell| change(cell, share));
                }
            }
        });
    }

    /// A net tie's copper keeps out all nets but that of the nearest pad that it ties.
    fn draw_tie(&mut self, layout: &Layout, part: &Part, footprint: FootprintId, probe: &Copper) {
        let board = layout.board();
        let Some(spacing) = layout.spacing_to(probe, layout.item(part.owner), part.role, part.layers, false) else {
            return;
        };
        let pads = || board.footprint(footprint).net_ties.iter().flatten().map(|&id| board.pad(id));
        self.patch.around_rect(part.shape.bounds().grown(spacing.from_centre), self.layer, |node, place| {
            if part.shape.distance_to(place) < spacing.from_centre.f64() {
                let nearest = pads().min_by_key(|pad| pad.position.distance(place) as i64).and_then(|pad| pad.net);
                self.change(node, |cell| cell.reserved(nearest.map(Claimant::new)));
            }
        });
    }

    /// A track may cross a free pad, but no segment may end near it without touching. So it is open on straight lines
    /// through its centre.
    fn draw_free_pad(&mut self, shape: &Shape, halo: Nm, half_width: Nm) {
        let (lattice, centre) = (self.patch.lattice, shape.bounds().centre());
        self.patch.around_rect(shape.bounds().grown(halo), self.layer, |node, place| {
            let (x, y) = ((place.x - centre.x).abs(), (place.y - centre.y).abs());
            let is_on_line = x.min(y) <= 2 || (x - y).abs() < lattice.pitch().0 / 2;
            if !is_on_line && (half_width.f64()..halo.f64()).contains(&shape.distance_to(place)) {
                self.change(node, |cell| cell.reserved(None));
            }
        });
    }

    fn mark_pad(&mut self, pad: &Pad, shape: &Shape, via_radius: Nm) {
        if pad.net.is_none() {
            return;
        }
        self.draw_shape(shape, via_radius + pad.via_gap(), false, |cell| cell.touching(PadContact::Near));
        if pad.is_surface() {
            let contact = if pad.may_take_vias() { PadContact::ThermalPad } else { PadContact::SmallPad };
            self.draw_shape(shape, via_radius + Nm::from_um(10), false, |cell| cell.touching(contact));
        }
    }

    /// Changes the cells nearer than `halo` to the shape, and perhaps bars the steps that graze it from outside.
    fn draw_shape(&mut self, shape: &Shape, halo: Nm, bar_steps: bool, change: impl Fn(Cell) -> Cell + Copy) {
        let (patch, lattice, layer, bounds) = (self.patch, self.patch.lattice, self.layer, shape.bounds());
        if !bounds.grown(halo + lattice.pitch() * 2).overlaps(patch.bounds()) {
            return;
        }
        // A step whose ends are both beyond `grazing` cannot dip into the halo.
        let (to_core, half_step) = ((halo + shape.radius()).f64(), lattice.pitch().f64() * 1.3);
        let grazing = if bar_steps {
            (to_core * to_core + half_step * half_step).sqrt() - shape.radius().f64()
        } else {
            halo.f64()
        };
        // A step that is clear at both ends can only dip in where the shape has a corner.
        let is_at_corner = |place: Point| {
            let is_near = |corner: &Point| (place - *corner).vec().hypot2() < to_core * to_core + half_step * half_step;
            match shape {
                Shape::Capsule { a, b, .. } => is_near(a) || is_near(b) || to_core < half_step / 2.0,
                Shape::Polygon { ring, .. } => ring.iter().any(is_near),
            }
        };
        let slab = Slab::of(shape);
        let unsure = slab.map(|slab| self.draw_slab(slab, [to_core, grazing + shape.radius().f64()], change));
        let mut visit = |node: Node, place: Point| {
            let distance = shape.distance_to(place);
            if distance < halo.f64() {
                self.change(node, change);
            } else if distance < grazing && is_at_corner(place) {
                self.bar_grazing_steps(node, place, distance, shape, halo);
            }
        };
        match shape {
            _ if unsure.is_some() => unsure.into_iter().flatten().for_each(|node| visit(node, lattice.place(node))),
            Shape::Polygon { ring, .. } if ring.len() <= FEW_CORNERS && bounds.width().max(bounds.height()) < SMALL => {
                patch.around_rect(bounds.grown(Nm::round(grazing)), layer, &mut visit);
            }
            _ => {
                for (a, b) in shape.edges() {
                    self.draw_shape(&Shape::Capsule { a, b, radius: shape.radius() }, halo, bar_steps, change);
                }
                patch.rows_inside(shape.edges(), |row, columns| {
                    for node in columns.map(|column| Node { layer, row, column }) {
                        if lattice.place(node) == lattice.home(node) || shape.contains(lattice.place(node)) {
                            self.change(node, change);
                        }
                    }
                });
            }
        }
    }

    /// Changes the cells that are surely nearer to a slab than the first distance. Returns the others that may be within
    /// the second.
    fn draw_slab(&mut self, slab: Slab, [inner, outer]: [f64; 2], change: impl Fn(Cell) -> Cell) -> Vec<Node> {
        let (window, mut unsure) = (self.patch.window, Vec::with_capacity(32));
        self.each_vector_near(slab, Nm::round(outer + DOUBT), false, |first, squares, mut cells| {
            let (sure, near) = (within(squares, (inner - DOUBT).max(0.0)), within(squares, outer + DOUBT));
            for lane in (0..LANES).filter(|lane| near >> lane & 1 == 1) {
                let node = Node { column: first.column + lane as u16, ..first };
                match &mut cells {
                    _ if sure >> lane & 1 == 0 => unsure.extend(window.contains(node).then_some(node)),
                    Some(cells) => cells[lane] = change(cells[lane]),
                    None => {}
                }
            }
        });
        unsure
    }

    fn bar_grazing_steps(&mut self, node: Node, place: Point, distance: f64, shape: &Shape, halo: Nm) {
        let (from_core, halo_from_core) = (distance + shape.radius().f64(), (halo + shape.radius()).f64());
        let tangent_squared = from_core * from_core - halo_from_core * halo_from_core;
        for direction in 0..8 {
            let neighbour = node.stepped(direction);
            let end = self.patch.lattice.place(neighbour);
            // A dip lies in the nearer half of the step for one of its ends; that end finds it.
            let middle_in_reach = (end - place).vec().hypot2() / 4.0 > tangent_squared;
            if middle_in_reach
                && shape.distance_to(end) >= halo.f64()
                && shape.distance_to_segment(place, end) < halo.f64()
            {
                self.change(node, |cell| cell.barred(direction ^ 4));
                self.change(neighbour, |cell| cell.barred(direction));
            }
        }
    }
}

/// Whether a hole's halo is sure to lie within that of the ring round it, so that drawing it adds nothing.
fn is_within_ring(part: &Part, item: Item, layout: &Layout, layer: LayerId) -> bool {
    let (Role::Hole, Item::Pad(pad), Shape::Capsule { a, b, radius }) = (part.role, item, &part.shape) else {
        return false;
    };
    let ring = pad.copper_on(layer).filter(|copper| !copper.custom && a == b && copper.centre == *a);
    let clearance = pad.clearance.unwrap_or(layout.board().class_of(pad.net).clearance);
    part.net.is_some()
        && ring.is_some_and(|copper| copper.size.0.min(copper.size.1) / 2 - *radius + clearance >= part.reach)
}
