//! What is worked out from a board's custom rules once.

use std::collections::BTreeMap;

use crate::rulebook::{
    Bounds, Condition, Constraint, CustomRule, CustomRules, Effect, Kind, Locality, NetSlot, Operand, Property,
    Relation, RuleIndex, Term, Test, Value,
};
use crate::{Board, NetId, Nm};

impl CustomRules {
    /// Invariant: the conditions were made for this board, and there are at most `u16::MAX` rules.
    pub fn new(board: &Board, rules: Vec<CustomRule>) -> Self {
        let localities = rules.iter().map(|rule| Locality::of(&rule.condition)).collect();
        let mut custom = Self { rules, localities, ..Self::default() };
        for (number, rule) in custom.rules.iter().enumerate().rev() {
            for (index, (constraint, effect)) in rule.effects.iter().enumerate() {
                custom.by_constraint[*constraint as usize].push((number, index));
                custom.is_bounded[*constraint as usize] |=
                    !matches!(effect, Effect::Bounds(Bounds { min: None, max: None, .. }));
            }
        }
        custom.indices = custom.by_constraint.each_ref().map(|entries| {
            let conditions: Vec<_> = entries.iter().map(|&(number, _)| &custom.rules[number].condition).collect();
            RuleIndex::new(board.nets.len(), &conditions)
        });
        let copper = [&[Kind::Track], &Kind::VIAS[..], &Kind::PADS].concat();
        let spaces_copper = |(_, rule, _): (_, &CustomRule, _)| rule.condition.may_hold_between(&copper, &copper);
        let spaces_copper = custom.with(Constraint::Clearance).any(spaces_copper);
        custom.spaces_copper = spaces_copper;
        custom.thresholds = custom.find_thresholds();
        (custom.reaches, [custom.edge_reach, custom.zone_reach]) = custom.find_reaches(board);
        custom.keys = custom.find_keys(board);
        custom
    }

    fn find_thresholds(&self) -> Vec<Nm> {
        /// Smaller numbers are no lengths, and larger ones no sizes.
        const SIZES: std::ops::Range<f64> = 1e4..2e7;
        let mut lengths = Vec::new();
        for (_, rule, _) in self.with(Constraint::Disallow).chain(self.with(Constraint::Assertion)) {
            rule.condition.each_term(&mut |term| match *term {
                Term::Constant(Value::Number(length)) if SIZES.contains(&length) => lengths.push(Nm::round(length)),
                _ => {}
            });
        }
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    /// Of two items that a rule holds for, one is its `A` and one its `B`. Either may carry the rule's distance, so it
    /// goes to the side that fewer nets can take. Also returns the distances that only edges carry, and only zones.
    fn find_reaches(&self, board: &Board) -> (Vec<Nm>, [Nm; 2]) {
        let mut reaches = vec![self.mask_reach(board); NetSlot::all(board.nets.len()).count()];
        let [mut of_edges, mut of_zones] = [Nm::ZERO; 2];
        let solid =
            [&[Kind::Track, Kind::Footprint, Kind::Drawing], &Kind::VIAS[..], &Kind::PADS, &Kind::LETTERING].concat();
        for constraint in Constraint::SPACINGS {
            let index = &self.indices[constraint as usize];
            for (place, (_, rule, effect)) in self.with(constraint).enumerate() {
                let Effect::Bounds(Bounds { min: Some(distance), .. }) = *effect else { continue };
                if constraint == Constraint::EdgeClearance {
                    of_edges = of_edges.max(distance);
                    continue;
                }
                let distance = if constraint.is_physical() { distance + board.outline.pen } else { distance };
                if !rule.condition.may_hold_between(&solid, &solid) {
                    of_zones = of_zones.max(distance);
                    continue;
                }
                let [as_a, as_b] = [Operand::A, Operand::B].map(|operand| -> Vec<_> {
                    NetSlot::all(board.nets.len()).filter(|&slot| index.admits(place, operand, slot)).collect()
                });
                for slot in if as_a.len() <= as_b.len() { as_a } else { as_b } {
                    reaches[slot.0] = reaches[slot.0].max(distance);
                }
            }
        }
        (reaches, [of_edges, of_zones])
    }

    /// Between two openings that rules widen. Pads carry their own.
    fn mask_reach(&self, board: &Board) -> Nm {
        let opened = [Kind::VIAS.as_slice(), &[Kind::Drawing]].concat();
        let widest = self.with(Constraint::MaskExpansion).filter_map(|(_, rule, effect)| match effect {
            Effect::Bounds(bounds) if rule.condition.may_hold_between(&opened, &opened) => bounds.opt,
            _ => None,
        });
        let mask = &board.rules.mask;
        widest.max().map_or(Nm::ZERO, |widest| widest * 2 + mask.min_web.max(mask.to_copper))
    }

    /// Nets share a key if they fare alike in every test of the rules that can block copper.
    fn find_keys(&self, board: &Board) -> Vec<u64> {
        let (mut tests, mut compares_classes, mut reads_names) = (Vec::new(), false, false);
        let blocking =
            Constraint::SPACINGS.into_iter().chain(Constraint::OWN_LIMITS).chain([Constraint::MaskExpansion]);
        for (_, rule, _) in blocking.flat_map(|constraint| self.with(constraint)) {
            reads_names |= rule.condition.reads(|property| !property.by_net.is_empty());
            rule.condition.each_leaf(&mut |leaf| match leaf {
                Condition::Item(_, Test::Net(nets)) => tests.push(nets),
                Condition::Pair(Relation::SameClass) => compares_classes = true,
                _ => {}
            });
        }
        let mut keys = BTreeMap::new();
        let key_of = |net: NetId| {
            let results: Vec<_> = tests.iter().map(|nets| nets.0[NetSlot::of_net(net).0]).collect();
            let next = keys.len() as u64;
            let classes = compares_classes.then(|| &board.net(net).class_names);
            *keys.entry((results, classes, reads_names.then_some(net))).or_insert(next)
        };
        board.net_ids().map(key_of).collect()
    }
}

impl Locality {
    fn of(condition: &Condition) -> Self {
        if condition.reads(Property::is_position) {
            Self::Coordinates
        } else if condition.has_leaf(|leaf| matches!(leaf, Condition::Item(_, Test::InArea(..)))) {
            Self::Areas
        } else {
            Self::None
        }
    }
}
