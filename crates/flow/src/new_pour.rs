//! The outline for a pour that the user asks to have added.

use copperwave_board::rules::{Constraint, Item, Kind, Severity, Source};
use copperwave_board::{Board, LayerId, NetId, Nm, Point, Region, Shape, Track, Zone};
use copperwave_circuit::Intent;
use copperwave_layout::{Layout, Owner, Role};
use copperwave_pour::cut_out;

use crate::isolation::Isolation;
use crate::planes::{WIDE_POUR, coverage};
use crate::reserves::edge_margin;

/// Between its outline and that of a zone of the same priority, which KiCad does not let it overlap.
const BESIDE_ZONE: Nm = Nm::from_um(100);

/// Beyond a limit that KiCad holds to the nanometre.
const SPARE: Nm = Nm::from_um(10);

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
    /// So that a pour of neutral keeps away from live.
    gap_in_domain: Nm,
    /// The openings in the solder mask that would bare it beside another net, with their layers.
    openings: Vec<(LayerId, Shape)>,
    within: Vec<Shape>,
    /// Other domains with their gaps, and the margin along the edge.
    cuts: Vec<Shape>,
}

impl<'a> NewPour<'a> {
    pub fn new(board: &Board, intent: &'a Intent, net: NetId) -> Self {
        let layout = Layout::new(board);
        let isolation = Isolation::new(&layout, intent);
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
        let (gap_in_domain, within) = (isolation.gap_inside(net), within.map_or(whole, |within| vec![within]));
        Self { intent, gap_in_domain, openings: wide_openings(&layout, net), within, cuts }
    }

    /// The least that a zone of it needs. KiCad's filler knows nothing of creepage, nor of the solder mask.
    pub fn clearance(&self, board: &Board, zone: &Zone) -> Nm {
        let needs = board.net_ids().filter(|&net| Some(net) != zone.net).flat_map(|net| {
            let size = board.via_size(net);
            let via = board.through_via(net, Point::default(), size.diameter, size.drill);
            let (own, other) = (Item::Zone(zone), Item::Via(&via));
            let on = |layer| [board.creepage(own, other, layer), board.mask_clearance(own, other, layer)];
            Vec::from_iter(zone.layers.iter().flat_map(on).flatten())
        });
        let pads = board.pads.iter().filter(|pad| pad.net != zone.net);
        let of_pads =
            pads.flat_map(|pad| zone.layers.iter().map(move |on| board.creepage(Item::Zone(zone), Item::Pad(pad), on)));
        needs
            .chain(of_pads.flatten())
            .map(|limit| limit.value + SPARE)
            .fold(self.gap_in_domain.max(common_opening(board)), Nm::max)
    }

    /// Its parts on a layer, at the lowest priority. They also leave out other zones of that priority, and the circuit's
    /// keep-outs.
    pub fn outline(&self, board: &Board, layer: LayerId) -> Vec<Region> {
        let mut cuts = self.cuts.clone();
        let keep_outs = self.intent.keep_outs.iter().filter(|keep_out| keep_out.layers.contains(layer));
        cuts.extend(keep_outs.map(|keep_out| keep_out.shape.clone()));
        cuts.extend(self.openings.iter().filter(|(on, _)| *on == layer).map(|(_, shape)| shape.clone()));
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

/// A rule that a new zone would break whatever its outline: a ban, a gap to the pads that it is to join, or one to the
/// silkscreen.
pub fn rule_against(board: &Board, zone: &Zone) -> Option<Source> {
    let banned = board.zone_objections(zone).map(|ban| ban.limit.source);
    let to_own_pads = board.pads.iter().filter(|pad| pad.net == zone.net).flat_map(|pad| {
        let gaps = [Some(Constraint::PhysicalClearance), pad.hole.as_ref().map(|_| Constraint::PhysicalHoleClearance)];
        let layers = (zone.layers & pad.layers()).iter();
        layers.flat_map(move |on| gaps.map(|of| board.extra_clearance(of?, Item::Zone(zone), Item::Pad(pad), on, true)))
    });
    let printed = [&Kind::LETTERING[..], &[Kind::Drawing]].concat();
    let silk = board.rules.custom.with(Constraint::SilkToCopper);
    let silk = silk.filter(|(_, rule, _)| rule.condition.may_hold_between(&[Kind::Zone], &printed));
    let silk = silk.map(|(number, ..)| Source::Custom(number as u16, Constraint::SilkToCopper));
    let mut broken = banned.chain(to_own_pads.flatten().map(|limit| limit.source)).chain(silk);
    broken.find(|&source| board.severity(source.check(), source) == Severity::Error)
}

/// What the opening of a pad with no margin of its own asks of other copper.
fn common_opening(board: &Board) -> Nm {
    board.rules.mask.expansion + board.rules.mask.to_copper + SPARE
}

/// The openings of other nets that no clearance is sure to keep a pour out of, with the room that they ask for.
fn wide_openings(layout: &Layout, net: NetId) -> Vec<(LayerId, Shape)> {
    let (board, mut openings) = (layout.board(), Vec::new());
    for part in layout.fixed_parts().iter().filter(|part| part.net != Some(net) && part.role != Role::Hole) {
        for layer in (part.layers & board.outer_layers()).iter() {
            let probe = Track::straight(net, layer, Point::default(), Point::default(), Nm::ZERO);
            let Some(limit) = board.mask_clearance(layout.item(part.owner), Item::Track(&probe), layer) else {
                continue;
            };
            let is_cleared = matches!(part.owner, Owner::Pad(_) | Owner::Via(_))
                && part.role == Role::Copper
                && limit.value <= common_opening(board).max(board.class_of(part.net).clearance);
            openings.extend((!is_cleared).then(|| (layer, part.shape.widened(limit.value + SPARE))));
        }
    }
    openings
}
