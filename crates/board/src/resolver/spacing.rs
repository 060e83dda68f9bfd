//! The part of the resolver that says how far apart two items must be. Items carry their own place.

use super::item::Item;
use super::party::Party;
use super::place::{ENCLOSURE_MARGIN, Place};
use super::question::Question;
use crate::rulebook::{
    AnyLayer, Check, Coating, Condition, Constraint, Effect, Limit, Marking, MarkingKind, NetClass, NetSlot, Operand,
    Severity, Source, Test, Truth,
};
use crate::{Board, LayerId, NetId, Nm, Pad, Side};

impl Source {
    pub fn describe(self, board: &Board) -> String {
        match self {
            Self::Class(net) => return format!("the clearance of class {}", board.class_of(net).name),
            Self::Custom(number, _) => return format!("rule {:?}", board.rules.custom.rules[usize::from(number)].name),
            Self::PairGap => "the differential pair gap",
            Self::PadOverride | Self::PadHoleOverride => "the pad's own clearance",
            Self::Zone => "the zone's clearance",
            Self::BoardMinimum => "the board's minimum clearance",
            Self::HoleClearance => "the hole clearance",
            Self::HoleToHole => "the hole-to-hole distance",
            Self::EdgeClearance => "the edge clearance",
            Self::SolderMask => "the solder mask opening",
            Self::RuleArea => "a rule area",
            Self::Isolation => "the isolation gap",
        }
        .to_owned()
    }
}

impl Board {
    /// How much it matters that a limit from `source` is broken.
    pub fn severity(&self, check: Check, source: Source) -> Severity {
        let of_project = self.rules.severities.of(check);
        let Source::Custom(number, _) = source else { return of_project };
        self.rules.custom.rules[usize::from(number)].severity.unwrap_or(of_project)
    }

    /// Whether a condition holds for one item, where it lies.
    pub fn satisfies(&self, item: Item, layer: LayerId, condition: &Condition) -> Truth {
        Question::about(self, item, Some(layer), Place::Actual).truth(condition)
    }

    #[inline]
    pub fn class_of(&self, net: Option<NetId>) -> &NetClass {
        net.map_or(&self.rules.default_class, |net| &self.net(net).class)
    }

    /// Between the copper of two items of different nets.
    #[inline]
    pub fn clearance(&self, a: Item, b: Item, layer: LayerId) -> Limit {
        let (question, standard) = (Question::between(self, a, b, Some(layer)), self.standard_clearance(a, b));
        let is_copper = |item| matches!(item, Item::Track(_) | Item::Via(_) | Item::Pad(_));
        if self.rules.custom.rules.is_empty() || (!self.rules.custom.spaces_copper && is_copper(a) && is_copper(b)) {
            return standard;
        }
        let limit = match own_clearance(a).or(own_clearance(b)) {
            Some(_) => standard,
            None => unless_waived(question, Constraint::Clearance, standard),
        };
        // Tracks and vias ask for this one apart, since it holds within a net too.
        let physical = has_zone(a, b).then(|| question.extra(Constraint::PhysicalClearance)).flatten();
        physical.map_or(limit, |physical| limit.stricter(physical))
    }

    #[inline]
    fn standard_clearance(&self, a: Item, b: Item) -> Limit {
        let floor = Limit::new(self.rules.minimums.clearance, Source::BoardMinimum);
        if let Some(own) = own_clearance(a).max(own_clearance(b)) {
            return Limit::new(own, Source::PadOverride).stricter(floor);
        }
        let of_class = |item: Item| Limit::new(self.class_of(item.net()).clearance, Source::Class(item.net()));
        let mut limit = of_class(a).stricter(of_class(b));
        if let Some(net) = a.net().map(|net| self.net(net))
            && net.partner.is_some()
            && net.partner == b.net()
            && net.class.pair_gap < limit.value
            && net.class.clearance == limit.value
        {
            limit = Limit::new(net.class.pair_gap, Source::PairGap);
        }
        for item in [a, b] {
            if let Item::Zone(zone) = item {
                limit = limit.stricter(Limit::new(zone.clearance, Source::Zone));
            }
        }
        limit.stricter(floor)
    }

    /// From the wall of `drilled`'s hole to the copper of `other`, which is of another net.
    #[inline]
    pub fn hole_clearance(&self, drilled: Item, other: Item, layer: LayerId) -> Limit {
        let question = Question::between(self, drilled, other, Some(layer));
        let standard = Limit::new(self.rules.minimums.hole_clearance, Source::HoleClearance);
        let limit = match own_clearance(drilled).max(own_clearance(other)) {
            Some(own) => standard.stricter(Limit::new(own, Source::PadHoleOverride)),
            None => unless_waived(question, Constraint::HoleClearance, standard),
        };
        let physical = has_zone(drilled, other).then(|| question.extra(Constraint::PhysicalHoleClearance)).flatten();
        physical.map_or(limit, |physical| limit.stricter(physical))
    }

    /// From wall to wall, whatever the nets. Rules that compare the two nets go by `same_net`.
    #[inline]
    pub fn hole_to_hole(&self, a: Item, b: Item, same_net: bool) -> Limit {
        let standard = Limit::new(self.rules.minimums.hole_to_hole, Source::HoleToHole);
        unless_waived(Question { same_net, ..Question::between(self, a, b, None) }, Constraint::HoleToHole, standard)
    }

    /// From copper to an edge, or to the wall of an unplated slot.
    pub fn edge_clearance(&self, copper: Item, edge: Item, layer: LayerId) -> Limit {
        let standard = Limit::new(self.rules.minimums.edge_clearance, Source::EdgeClearance);
        // KiCad's filler asks about the layer, and its check does not.
        let layer = Some(layer).filter(|_| has_zone(copper, edge));
        unless_waived(Question::between(self, copper, edge, layer), Constraint::EdgeClearance, standard)
    }

    /// A `PhysicalClearance` or `PhysicalHoleClearance`, which only custom rules ask for.
    #[inline]
    pub fn extra_clearance(&self, of: Constraint, a: Item, b: Item, layer: LayerId, same_net: bool) -> Option<Limit> {
        let question = Question { same_net, ..Question::between(self, a, b, Some(layer)) };
        // A via's hole also meets a pad on the layers of its mask and paste.
        let is_via_and_pad = matches!((a, b), (Item::Via(_), Item::Pad(_)) | (Item::Pad(_), Item::Via(_)));
        let side = is_via_and_pad.then(|| self.side_of(layer)).flatten();
        let coatings =
            side.into_iter().flat_map(|side| [Coating::Mask, Coating::Paste].map(|on| AnyLayer::coating(on, side)));
        let on_coatings = coatings.filter_map(|layer| question.on(layer).extra(of));
        question.extra(of).into_iter().chain(on_coatings).reduce(Limit::stricter)
    }

    /// Over the surface of a layer, between the copper of two nets.
    #[inline]
    pub fn creepage(&self, a: Item, b: Item, layer: LayerId) -> Option<Limit> {
        Question::between(self, a, b, Some(layer)).extra(Constraint::Creepage)
    }

    /// How far the rules widen the opening of a pad that has no margin of its own or from its footprint.
    pub fn ruled_mask_expansion(&self, pad: &Pad, side: Side) -> Nm {
        let layer = AnyLayer::coating(Coating::Mask, side);
        let ask =
            |item| Question::about(self, item, None, Place::Actual).on(layer).contenders(Constraint::MaskExpansion);
        self.widest_expansion(self.inherited(Item::Pad(pad), ask))
    }

    /// The same for a track, a via or a drawing.
    #[inline]
    pub fn mask_expansion(&self, item: Item) -> Nm {
        if !self.rules.custom.has(Constraint::MaskExpansion) {
            return self.rules.mask.expansion;
        }
        let question = Question::about(self, item, item.layers().iter().next(), Place::Actual);
        let question = match item {
            Item::MaskOpening(opening) => question.on(AnyLayer::coating(Coating::Mask, opening.side)),
            _ => question,
        };
        self.widest_expansion(question.contenders(Constraint::MaskExpansion))
    }

    fn widest_expansion(&self, (effects, is_settled): (Vec<&Effect>, bool)) -> Nm {
        let standard = self.rules.mask.expansion;
        let of_rules = effects.iter().map(|effect| match effect {
            Effect::Bounds(bounds) => bounds.opt.unwrap_or(standard),
            _ => standard,
        });
        of_rules.chain((!is_settled).then_some(standard)).max().unwrap_or(standard)
    }

    /// Between two items of different nets, so that no opening in the solder mask bares both.
    pub fn mask_clearance(&self, a: Item, b: Item, layer: LayerId) -> Option<Limit> {
        let (side, mask) = (self.side_of(layer)? as usize, &self.rules.mask);
        if self.rules.severities.of(Check::MaskBridge) == Severity::Ignore {
            return None;
        }
        let opening = |item| match item {
            Item::Pad(pad) => pad.mask_expansion[side],
            Item::Via(via) => via.exposed[side].then(|| self.mask_expansion(item)),
            Item::MaskOpening(_) => Some(self.mask_expansion(item).max(Nm::ZERO)),
            _ => None,
        };
        let value = match (opening(a), opening(b)) {
            (None, None) => return None,
            (Some(expansion), None) | (None, Some(expansion)) => expansion + mask.to_copper,
            (Some(one), Some(other)) => (one + other + mask.min_web).max(one.max(other) + mask.to_copper),
        };
        // KiCad squares the distance that it asks of a centre line, so one far below zero asks for room again.
        let mirrored = |item| match item {
            Item::Track(track) => -value - track.width,
            Item::Via(via) => -value - via.diameter,
            _ => value,
        };
        let value = value.max(mirrored(a)).max(mirrored(b));
        Some(Limit::new(value, Source::SolderMask))
    }

    /// No answer of the resolver about this item exceeds the larger of its reach and the other item's.
    pub fn reach(&self, item: Item) -> Nm {
        let (minimums, mask) = (&self.rules.minimums, &self.rules.mask);
        let expansion = match item {
            Item::Pad(pad) => {
                pad.mask_expansion.into_iter().flatten().map(|margin| margin.max(-margin)).max().unwrap_or_default()
            }
            _ => mask.expansion,
        };
        let particular = match item {
            Item::Zone(zone) => zone.clearance,
            Item::Edge(_) => minimums.edge_clearance,
            Item::Pad(pad) if pad.is_unplated_slot() => minimums.edge_clearance,
            _ => Nm::ZERO,
        };
        let via_opening = if mask.vias_exposed == [false; 2] { Nm::ZERO } else { mask.expansion + mask.min_web };
        let of_mask = expansion + via_opening.max(mask.to_copper);
        let of_class = self.class_of(item.net()).clearance;
        let general = [minimums.clearance, minimums.hole_clearance, minimums.hole_to_hole, of_class, of_mask];
        general.into_iter().chain(own_clearance(item)).fold(particular.max(self.custom_reach(item)), Nm::max)
    }

    #[inline]
    fn custom_reach(&self, item: Item) -> Nm {
        let custom = &self.rules.custom;
        if custom.rules.is_empty() {
            return Nm::ZERO;
        }
        let item = match item {
            Item::Marking(&Marking { kind: MarkingKind::Pour(zone), .. }) => Item::Zone(self.zone(zone)),
            Item::Marking(Marking { kind: MarkingKind::Province(_), .. }) => return ENCLOSURE_MARGIN,
            _ => item,
        };
        let of_kind = match item {
            Item::Edge(_) => custom.edge_reach,
            Item::Pad(pad) if pad.is_unplated_slot() => custom.edge_reach,
            Item::Zone(_) => custom.zone_reach,
            _ => Nm::ZERO,
        };
        custom.reaches[Party::new(self, item).slot.0].max(of_kind)
    }

    /// That of its class, or more where a rule singles the net out.
    pub fn greatest_clearance(&self, net: NetId) -> Nm {
        let (custom, slot) = (&self.rules.custom, NetSlot::of_net(net));
        let common = custom.reaches.iter().skip(NetSlot::NO_NET.0).min().copied().unwrap_or_default();
        let of_rules = custom.reaches.get(slot.0).copied().filter(|&reach| reach > common);
        self.net(net).class.clearance.max(of_rules.unwrap_or_default())
    }

    /// Whether some size or ban that holds in one place only may be about this net.
    pub fn has_local_limits(&self, net: NetId) -> bool {
        let is_local =
            |condition: &Condition| condition.has_leaf(|leaf| matches!(leaf, Condition::Item(_, Test::InArea(..))));
        let mut conditions = self.rules.custom.own_limits();
        conditions
            .any(|condition| is_local(condition) && condition.may_hold_for(Operand::A, NetSlot::of_net(net), None))
    }

    /// Equal for two nets only if every rule treats them alike, pair gaps aside.
    pub fn rule_key(&self, net: NetId) -> (Nm, u64) {
        (self.net(net).class.clearance, self.rules.custom.key(net))
    }
}

/// A waived rule lifts every limit in KiCad's check. Tracks and vias still keep the lesser of it and the standard one.
#[inline]
fn unless_waived(question: Question, constraint: Constraint, standard: Limit) -> Limit {
    let limit = question.least(constraint, standard);
    let is_fill = question.second.is_some_and(|second| has_zone(question.first, second));
    if question.is_waived(limit.source) && !is_fill {
        Limit { value: limit.value.min(standard.value), ..limit }
    } else {
        limit
    }
}

#[inline]
fn has_zone(a: Item, b: Item) -> bool {
    matches!(a, Item::Zone(_)) || matches!(b, Item::Zone(_))
}

#[inline]
fn own_clearance(item: Item) -> Option<Nm> {
    match item {
        Item::Pad(pad) => pad.clearance,
        _ => None,
    }
}
