//! The vias that tie a net's fills together: an array in each exposed pad, one beside each surface pad, and a lattice
//! wherever two layers both have its copper. They also win islands back.

mod exposed;
mod lattice;
mod pads;
mod returns;

use std::collections::BTreeSet;

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerSet, Nm, Point, Rect, Shape};
use copperwave_circuit::Intent;
use copperwave_layout::{Boxes, Owner, Role};

use super::own_copper::{Piece, Poured};
use super::room::{Room, Urgency};

/// A smaller island, in square millimetres, is no way down for a pad.
const SMALLEST_HEAT_SINK: f64 = 12.0;

pub fn stitches(room: &Room, intent: &Intent, poured: &Poured) -> Vec<Copper> {
    let mut stitcher = Stitcher::new(room, poured);
    let exposed = intent.exposed_pads.iter().map(|&pad| room.board().pad(pad));
    let exposed: Vec<_> = exposed.filter(|pad| pad.net == Some(room.net)).collect();
    for pad in &exposed {
        if pad.may_take_vias() { stitcher.fill_exposed_pad(pad) } else { stitcher.ring_exposed_pad(pad, &exposed) }
    }
    if !poured.pieces.is_empty() {
        stitcher.serve_pads(intent);
        if room.need.is_ground {
            stitcher.serve_fast_signals(intent);
        }
        stitcher.lay_lattice();
    }
    stitcher.added
}

struct Stitcher<'s> {
    room: &'s Room<'s>,
    poured: &'s Poured<'s>,
    added: Vec<Copper>,
    /// Its vias, by their indices.
    added_vias: Boxes,
    /// Vias that are further apart do not crowd each other.
    via_reach: Nm,
    /// By piece: where vias and drilled pads join it to other layers, whether it is no island, and its area.
    joints: Vec<BTreeSet<Point>>,
    live: Vec<bool>,
    areas: Vec<f64>,
}

impl<'s> Stitcher<'s> {
    fn new(room: &'s Room, poured: &'s Poured) -> Self {
        let joint = |&owner: &Owner| match room.router.layout().item(owner) {
            Item::Via(via) => Some(via.at),
            Item::Pad(pad) if !pad.is_surface() => Some(pad.position),
            _ => None,
        };
        let joints = |piece: &Piece| piece.touches.iter().filter_map(joint).collect();
        let pieces = poured.pieces.iter();
        let mut stitcher = Self {
            room,
            poured,
            added: Vec::new(),
            added_vias: Boxes::new(room.board().bounds()),
            via_reach: room.board().reach(Item::Via(&room.via_at(Point::default()))) + room.plan().via.diameter * 2,
            joints: pieces.clone().map(joints).collect(),
            live: pieces.clone().map(|piece| piece.is_live).collect(),
            areas: pieces.map(|piece| piece.fill.region.area() / 1e12).collect(),
        };
        for via in room.router.fittings(room.net).iter().filter(|copper| matches!(copper, Copper::Via(_))) {
            stitcher.note_joint(via.ends().0);
        }
        stitcher
    }

    /// The pieces that a via would join firmly.
    fn pieces_at(&self, at: Point) -> Vec<usize> {
        self.poured.holding(at, self.room.plan().via.drill.half()).collect()
    }

    fn note_joint(&mut self, at: Point) {
        for piece in self.pieces_at(at) {
            self.joints[piece].insert(at);
            self.live[piece] = true;
        }
    }

    fn added_vias_in(&self, area: Rect) -> impl Iterator<Item = Copper> {
        self.added_vias.overlapping(area).into_iter().map(|index| self.added[index])
    }

    fn takes_via(&self, at: Point, urgency: Urgency) -> bool {
        let near = self.added_vias_in(Rect::spanning(at, at).grown(self.via_reach));
        self.room.takes_via(at, &Vec::from_iter(near), urgency)
    }

    fn add_via(&mut self, at: Point) {
        let via = Copper::Via(self.room.via_at(at));
        self.added_vias.insert(self.added.len(), via.shape().bounds());
        self.added.push(via);
        self.note_joint(at);
    }

    fn leads_down(&self, at: Point, from: LayerSet) -> bool {
        let is_below = |piece: usize| !from.contains(self.poured.pieces[piece].fill.layer);
        self.pieces_at(at)
            .into_iter()
            .any(|piece| is_below(piece) && (self.live[piece] || self.areas[piece] > SMALLEST_HEAT_SINK))
    }

    /// The centres of the net's vias and drilled pads whose copper is within `reach` of a shape.
    fn holes_near(&self, shape: &Shape, reach: Nm) -> Vec<Point> {
        let (layout, mut holes) = (self.room.router.layout(), Vec::new());
        layout.near(shape.bounds().grown(reach), self.room.board().all_layers(), |part| {
            let is_drilled = part.net == Some(self.room.net) && part.layers.len() > 1 && part.role == Role::Copper;
            holes.extend((is_drilled && part.shape.gap(shape) <= reach.f64()).then(|| part.shape.bounds().centre()));
        });
        let near = self.added_vias_in(shape.bounds().grown(reach));
        holes.extend(
            near.filter(|via| shape.distance_to(via.ends().0) <= (reach + via.radius()).f64()).map(|via| via.ends().0),
        );
        holes
    }
}
