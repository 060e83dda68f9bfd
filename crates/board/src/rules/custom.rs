//! A board's custom rules, and what is worked out from them once.

use std::collections::BTreeMap;

use super::condition::{Condition, Kind, NetSlot, Operand, Relation, Test};
use super::{Check, Item, Severity};
use crate::{Board, LayerSet, NetId, Nm, PadJoin};

/// What a custom rule can limit with a length or a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Clearance,
    HoleClearance,
    EdgeClearance,
    HoleToHole,
    PhysicalClearance,
    PhysicalHoleClearance,
    /// Kept as a clearance, which is enough on one layer.
    Creepage,
    TrackWidth,
    ViaDiameter,
    HoleSize,
    AnnularWidth,
    /// Kept as a least track width.
    ConnectionWidth,
    ThermalGap,
    SpokeWidth,
    Length,
    /// Among all the nets of its rule.
    Skew,
    /// Between the two nets of each pair.
    PairSkew,
    PairGap,
    PairUncoupled,
    /// The three below have no bounds, but an [`Effect`] of their own.
    Disallow,
    ZoneConnection,
    MinSpokes,
}

const CONSTRAINTS: usize = Constraint::MinSpokes as usize + 1;

impl Constraint {
    /// Those that keep two items apart.
    const SPACINGS: [Self; 7] = [
        Self::Clearance,
        Self::HoleClearance,
        Self::EdgeClearance,
        Self::HoleToHole,
        Self::PhysicalClearance,
        Self::PhysicalHoleClearance,
        Self::Creepage,
    ];

    /// Those that can rule out a track or a via by itself.
    const OWN_LIMITS: [Self; 5] =
        [Self::Disallow, Self::TrackWidth, Self::ViaDiameter, Self::HoleSize, Self::AnnularWidth];

    /// Whether it keeps even items of one net apart.
    pub fn is_physical(self) -> bool {
        matches!(self, Self::PhysicalClearance | Self::PhysicalHoleClearance)
    }

    pub(super) fn check(self) -> Check {
        match self {
            Self::HoleClearance | Self::PhysicalHoleClearance => Check::HoleClearance,
            Self::EdgeClearance => Check::EdgeClearance,
            Self::HoleToHole => Check::HoleToHole,
            Self::TrackWidth | Self::ConnectionWidth => Check::TrackWidth,
            Self::ViaDiameter => Check::ViaDiameter,
            Self::HoleSize => Check::Drill,
            Self::AnnularWidth => Check::AnnularWidth,
            Self::Disallow => Check::NotAllowed,
            Self::MinSpokes => Check::StarvedThermal,
            _ => Check::Clearance,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub min: Option<Nm>,
    pub opt: Option<Nm>,
    pub max: Option<Nm>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Bounds(Bounds),
    Disallow(Vec<Kind>),
    Join(PadJoin),
    Spokes(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CustomRule {
    pub name: String,
    pub layers: LayerSet,
    /// Overrides the project's.
    pub severity: Option<Severity>,
    pub condition: Condition,
    pub effects: Vec<(Constraint, Effect)>,
}

/// A rule that bears on routing, and that the resolver cannot vouch for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unhonoured {
    pub rule: String,
    /// In the file of rules.
    pub line: usize,
    /// The constraint, function or property, as the file names it.
    pub what: String,
    /// Set if [`Board::net_bounds`] gives its values.
    pub constraint: Option<Constraint>,
    /// Never `Ignore`.
    pub severity: Severity,
    /// The nets that it may cover. Invariant: not empty.
    pub nets: Vec<NetId>,
}

impl Unhonoured {
    /// One sentence, without a full stop.
    pub fn describe(&self, board: &Board) -> String {
        const NAMED: usize = 6;
        let names: Vec<_> = self.nets.iter().take(NAMED).map(|&net| board.net(net).name.as_str()).collect();
        let nets = match self.nets.len() {
            count if count > NAMED && count == board.nets.len() => "every net".to_owned(),
            count if count > NAMED => format!("{} and {} more nets", names.join(", "), count - NAMED),
            _ => names.join(", "),
        };
        format!(
            "rule {:?} (line {}) uses {}, which is not checked; it may cover {nets}",
            self.rule, self.line, self.what
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CustomRules {
    pub unhonoured: Vec<Unhonoured>,
    pub(super) rules: Vec<CustomRule>,
    /// For each constraint, the rules that have it and which of their effects it is, the last rule first.
    by_constraint: [Vec<(usize, usize)>; CONSTRAINTS],
    /// By [`NetSlot`]; empty if there are no rules.
    reaches: Vec<Nm>,
    edge_reach: Nm,
    /// By net.
    keys: Vec<u64>,
}

impl CustomRules {
    /// Invariant: the conditions were made for this board, and there are at most `u16::MAX` rules.
    pub fn new(board: &Board, rules: Vec<CustomRule>, unhonoured: Vec<Unhonoured>) -> Self {
        let mut custom = Self { unhonoured, rules, ..Self::default() };
        for (number, rule) in custom.rules.iter().enumerate().rev() {
            for (index, &(constraint, _)) in rule.effects.iter().enumerate() {
                custom.by_constraint[constraint as usize].push((number, index));
            }
        }
        (custom.reaches, custom.edge_reach) = custom.find_reaches(board);
        custom.keys = custom.find_keys(board);
        custom
    }

    #[inline]
    pub fn has(&self, constraint: Constraint) -> bool {
        !self.by_constraint[constraint as usize].is_empty()
    }

    /// Whether items of one net may have to keep apart, holes aside.
    #[inline]
    pub fn has_physical(&self) -> bool {
        self.has(Constraint::PhysicalClearance) || self.has(Constraint::PhysicalHoleClearance)
    }

    /// Whether a track or via may be ruled out by its kind, its size or its place alone.
    #[inline]
    pub fn has_own_limits(&self) -> bool {
        Constraint::OWN_LIMITS.iter().any(|&constraint| self.has(constraint))
    }

    /// The rules with this constraint and their numbers, the last first.
    #[inline]
    pub(super) fn with(&self, constraint: Constraint) -> impl Iterator<Item = (usize, &CustomRule, &Effect)> {
        let entries = self.by_constraint[constraint as usize].iter();
        entries.map(|&(number, index)| (number, &self.rules[number], &self.rules[number].effects[index].1))
    }

    #[inline]
    pub(super) fn reach(&self, item: Item) -> Nm {
        if self.rules.is_empty() {
            return Nm::ZERO;
        }
        let is_edge = matches!(item, Item::Edge(_)) || matches!(item, Item::Pad(pad) if pad.is_unplated_slot());
        self.reaches[NetSlot::of(item).0].max(if is_edge { self.edge_reach } else { Nm::ZERO })
    }

    pub(super) fn key(&self, net: NetId) -> u64 {
        self.keys.get(net.index()).copied().unwrap_or_default()
    }

    /// Of two items that a rule holds for, one is its `A` and one its `B`. Either may carry the rule's distance, so it
    /// goes to the side that fewer nets can take.
    fn find_reaches(&self, board: &Board) -> (Vec<Nm>, Nm) {
        let (mut reaches, mut of_edges) = (vec![Nm::ZERO; NetSlot::all(board).count()], Nm::ZERO);
        for constraint in Constraint::SPACINGS {
            for (_, rule, effect) in self.with(constraint) {
                let Effect::Bounds(Bounds { min: Some(distance), .. }) = *effect else { continue };
                if constraint == Constraint::EdgeClearance {
                    of_edges = of_edges.max(distance);
                    continue;
                }
                let distance = if constraint.is_physical() { distance + board.outline.pen } else { distance };
                let [as_a, as_b] = [Operand::A, Operand::B].map(|operand| -> Vec<_> {
                    NetSlot::all(board).filter(|&slot| rule.condition.may_hold_for(operand, slot, None)).collect()
                });
                for slot in if as_a.len() <= as_b.len() { as_a } else { as_b } {
                    reaches[slot.0] = reaches[slot.0].max(distance);
                }
            }
        }
        (reaches, of_edges)
    }

    /// Nets share a key if they fare alike in every test of the rules that can block copper.
    fn find_keys(&self, board: &Board) -> Vec<u64> {
        let (mut tests, mut compares_classes) = (Vec::new(), false);
        for (_, rule, _) in Constraint::SPACINGS.into_iter().chain(Constraint::OWN_LIMITS).flat_map(|c| self.with(c)) {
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
            *keys.entry((results, compares_classes.then(|| &board.net(net).class_names))).or_insert(next)
        };
        board.net_ids().map(key_of).collect()
    }
}
