//! The outline for a pour that the user asks to have added.

use copperwave_board::{Board, LayerId, NetId, Nm, Region, Shape, Zone};
use copperwave_circuit::Intent;
use copperwave_layout::Layout;
use copperwave_pour::cut_out;

use crate::isolation::Isolation;
use crate::planes::{WIDE_POUR, coverage};
use crate::reserves::edge_margin;

/// Between its outline and that of a zone of the same priority, which KiCad does not let it overlap.
const BESIDE_ZONE: Nm = Nm::from_um(100);

/// A smaller part, in square millimetres, is not worth a zone.
const SMALLEST_PART: f64 = 20.0;

/// Whether a net has a pour over much of a layer.
pub fn has_pour(board: &Board, net: NetId, layer: LayerId) -> bool {
    let is_ours = |zone: &&Zone| zone.net == Some(net) && zone.layers.contains(layer) && !zone.teardrop;
    board.zones.iter().filter(is_ours).map(|zone| coverage(board, zone)).sum::<f64>() >= WIDE_POUR
}

/// What a new pour of one net keeps to on every layer.
pub struct NewPour<'a> {
    intent: &'a Intent,
    /// Its least clearance, so that a pour of neutral keeps away from live.
    pub clearance: Nm,
    within: Vec<Shape>,
    /// Other domains with their gaps, and the margin along the edge.
    cuts: Vec<Shape>,
}

impl<'a> NewPour<'a> {
    pub fn new(board: &Board, intent: &'a Intent, net: NetId) -> Self {
        let isolation = Isolation::new(&Layout::new(board), intent);
        let (within, mut cuts) = isolation.bounds_of_pour(board, net);
        let mut whole = vec![Shape::Polygon { ring: board.bounds().corners().to_vec(), radius: Nm::ZERO }];
        let radius = edge_margin(intent);
        if board.rules.minimums.edge_clearance < radius {
            let material = board.outline.regions.iter().filter(|region| !region.outer.is_empty());
            cuts.extend(material.clone().flat_map(Region::edges).map(|(a, b)| Shape::Capsule { a, b, radius }));
            let holes = material.clone().flat_map(|region| &region.holes).filter(|hole| !hole.is_empty());
            cuts.extend(holes.map(|hole| Shape::Polygon { ring: hole.clone(), radius: Nm::ZERO }));
            whole = material.map(|region| Shape::Polygon { ring: region.outer.clone(), radius: Nm::ZERO }).collect();
        }
        Self { intent, clearance: isolation.gap_inside(net), within: within.map_or(whole, |within| vec![within]), cuts }
    }

    /// Its parts on a layer, at the lowest priority. They also leave out other zones of that priority, and the circuit's
    /// keep-outs.
    pub fn outline(&self, board: &Board, layer: LayerId) -> Vec<Region> {
        let mut cuts = self.cuts.clone();
        let keep_outs = self.intent.keep_outs.iter().filter(|keep_out| keep_out.layers.contains(layer));
        cuts.extend(keep_outs.map(|keep_out| keep_out.shape.clone()));
        let peers =
            board.zones.iter().filter(|zone| zone.priority == 0 && zone.layers.contains(layer) && !zone.teardrop);
        let rings =
            peers.flat_map(|zone| &zone.outline).map(|region| region.outer.clone()).filter(|ring| !ring.is_empty());
        cuts.extend(rings.map(|ring| Shape::Polygon { ring, radius: BESIDE_ZONE }));
        let mut parts = cut_out(&self.within, &cuts);
        parts.retain(|part| part.area() / 1e12 >= SMALLEST_PART);
        parts
    }
}
