//! Pads against each other, against drawings and against the edge: faults that were there before any routing.

use copperwave_board::rules::{Item, Limit};
use copperwave_board::{GraphicKind, LayerId, Pad, PadKind};

use super::{Checker, Finding, MOST_PER_SHAPE, Site, between, least_gap};
use crate::{Owner, Part, Role};

impl Checker<'_> {
    pub(super) fn placement(&self) -> Vec<Finding> {
        let (layout, board) = (self.layout, self.layout.board());
        let mut findings = Vec::new();
        for own in layout.fixed_parts().iter().filter(|part| part.role == Role::Copper) {
            let Owner::Pad(id) = own.owner else { continue };
            let (around, most) = (own.reach - board.rules.minimums.hole_clearance, findings.len() + MOST_PER_SHAPE);
            layout.any_near(own.shape.bounds().grown(around), own.layers, |part| {
                findings.extend(self.pad_against(board.pad(id), own, part));
                findings.len() >= most
            });
        }
        findings
    }

    fn pad_against(&self, pad: &Pad, own: &Part, part: &Part) -> Option<Finding> {
        let layers = own.layers & part.layers;
        let layer = layers.iter().next()?;
        let limit = self.pad_limit(pad, own, part, layer)?;
        own.shape.is_nearer_than(&part.shape, least_gap(limit)).then(|| {
            let site = Site { place: between(&own.shape, &part.shape), layer: (layers.len() == 1).then_some(layer) };
            self.too_close(own.shape.gap(&part.shape), limit, site, self.subject(own.owner), self.subject(part.owner))
        })
    }

    fn pad_limit(&self, pad: &Pad, own: &Part, part: &Part, layer: LayerId) -> Option<Limit> {
        let (layout, board) = (self.layout, self.layout.board());
        if part.owner == own.owner || part.net.is_some() && part.net == own.net {
            return None;
        }
        let (item, other) = (Item::Pad(pad), layout.item(part.owner));
        match (part.role, other) {
            (_, Item::Pad(sibling))
                if sibling.footprint == pad.footprint
                    && (sibling.number == pad.number || layout.is_tied_to(sibling, pad.net)) =>
            {
                None
            }
            (Role::Copper, Item::Pad(_)) => (part.owner > own.owner).then(|| board.clearance(item, other, layer)),
            (Role::Hole, Item::Pad(_)) => Some(board.hole_clearance(other, item, layer)),
            (Role::Copper, Item::Graphic(graphic)) => {
                let counts = graphic.kind == GraphicKind::Drawing && !layout.ties(graphic, pad.net);
                counts.then(|| board.clearance(item, other, layer))
            }
            (Role::Edge, _) if !pad.castellated && pad.kind != PadKind::Connector => {
                Some(board.edge_clearance(item, other, layer))
            }
            _ => None,
        }
    }
}
