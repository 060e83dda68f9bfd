//! How far tracks and vias must stay from the shapes that only custom rules know of.

use super::item::Item;
use super::place::{ENCLOSURE_MARGIN, Place};
use super::question::Question;
use crate::rulebook::{AnyLayer, Coating, Constraint, Limit, Marking, MarkingKind};
use crate::{Board, Copper, Nm, Side};

impl Board {
    /// Offers each limit between `copper` and a marking, with the radius of the copper or hole that it is measured from.
    pub fn marking_limits(&self, copper: &Copper, marking: &Marking, mut require: impl FnMut(Nm, Limit)) {
        let (own, layers) = (copper.item(), copper.layers() & marking.layers);
        match (&marking.kind, copper) {
            _ if layers.is_empty() => {}
            (MarkingKind::Body { layer, .. }, Copper::Via(via)) => {
                self.silk_limits(copper, marking, *layer, &mut require);
                let question = Question::between(self, own, Item::Marking(marking), None).on(*layer);
                let radii = [
                    (Constraint::PhysicalClearance, copper.radius()),
                    (Constraint::PhysicalHoleClearance, via.drill.half()),
                ];
                for (constraint, radius) in radii {
                    question.extra(constraint).into_iter().for_each(|limit| require(radius, limit));
                }
            }
            (MarkingKind::Body { layer, .. }, Copper::Track(_)) => self.silk_limits(copper, marking, *layer, require),
            (MarkingKind::Pour(zone), _) => {
                let zone = Item::Zone(self.zone(*zone));
                for layer in layers.iter().filter(|_| zone.net() != copper.net()) {
                    // A fill draws back by its clearance, which may be enough.
                    let creepage = self.creepage(own, zone, layer);
                    let limit = creepage.filter(|limit| limit.value > self.clearance(own, zone, layer).value);
                    limit.into_iter().for_each(|limit| require(copper.radius(), limit));
                }
            }
            (MarkingKind::Province(areas), _) => {
                let rule = self.objections(copper, Place::In(areas)).map(|objection| objection.limit.source).next();
                rule.into_iter().for_each(|rule| require(copper.radius(), Limit::new(ENCLOSURE_MARGIN, rule)));
            }
        }
    }

    fn silk_limits(&self, copper: &Copper, marking: &Marking, layer: AnyLayer, mut require: impl FnMut(Nm, Limit)) {
        let is_its_silk = |&side: &Side| layer == AnyLayer::coating(Coating::Silkscreen, side);
        let Some(side) = [Side::Front, Side::Back].into_iter().find(is_its_silk) else { return };
        let question = Question::between(self, copper.item(), Item::Marking(marking), Some(self.outer_layer(side)));
        let (radius, is_open) = match copper {
            Copper::Via(via) if !via.exposed[side as usize] => (via.drill.half(), false),
            _ => (copper.radius(), matches!(copper, Copper::Via(_))),
        };
        let of_opening = question.on(AnyLayer::coating(Coating::Mask, side)).extra(Constraint::SilkToOpening);
        let limits = question.extra(Constraint::SilkToCopper).into_iter().chain(of_opening.filter(|_| is_open));
        limits.for_each(|limit| require(radius, limit));
    }
}
