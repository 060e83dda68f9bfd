//! A board's custom rules.

use std::collections::BTreeMap;

use super::condition::{Condition, Operand, Overlap, Test};
use super::index::RuleIndex;
use super::kind::{Kind, NetSlot};
use super::layer::AnyLayers;
use super::place::{Area, Marking, MarkingKind, Paths};
use super::severity::{Check, Severity};
use crate::{NetId, Nm, PadJoin, Serial};

/// What a custom rule can limit with a length or a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Clearance,
    HoleClearance,
    EdgeClearance,
    HoleToHole,
    PhysicalClearance,
    PhysicalHoleClearance,
    /// Measured over the surface of one layer, round slots and holes.
    Creepage,
    /// From the silkscreen to the copper on its side, or to the hole of a tented via.
    SilkToCopper,
    /// From the silkscreen to a via that is not tented.
    SilkToOpening,
    TrackWidth,
    ViaDiameter,
    HoleSize,
    AnnularWidth,
    ConnectionWidth,
    SegmentLength,
    MaskExpansion,
    ThermalGap,
    SpokeWidth,
    Length,
    /// Among all the nets of its rule.
    Skew,
    /// Between the two nets of each pair.
    PairSkew,
    PairGap,
    PairUncoupled,
    /// Those below have no bounds, but an [`Effect`] of their own.
    TrackAngle,
    ViaCount,
    /// Its rule's condition holds where the assertion fails.
    Assertion,
    Disallow,
    ZoneConnection,
    MinSpokes,
}

const CONSTRAINTS: usize = Constraint::MinSpokes as usize + 1;

impl Constraint {
    /// Those that keep two items apart.
    pub(crate) const SPACINGS: [Self; 9] = [
        Self::Clearance,
        Self::HoleClearance,
        Self::EdgeClearance,
        Self::HoleToHole,
        Self::PhysicalClearance,
        Self::PhysicalHoleClearance,
        Self::Creepage,
        Self::SilkToCopper,
        Self::SilkToOpening,
    ];

    /// Those that can rule out a track or a via by itself.
    pub(crate) const OWN_LIMITS: [Self; 6] =
        [Self::Disallow, Self::Assertion, Self::TrackWidth, Self::ViaDiameter, Self::HoleSize, Self::AnnularWidth];

    /// Whether it keeps even items of one net apart.
    pub fn is_physical(self) -> bool {
        matches!(self, Self::PhysicalClearance | Self::PhysicalHoleClearance)
    }

    pub fn check(self) -> Check {
        match self {
            Self::HoleClearance | Self::PhysicalHoleClearance => Check::HoleClearance,
            Self::EdgeClearance => Check::EdgeClearance,
            Self::HoleToHole => Check::HoleToHole,
            Self::Creepage => Check::Creepage,
            Self::SilkToCopper => Check::SilkOverCopper,
            Self::SilkToOpening => Check::SilkOverOpening,
            Self::TrackWidth => Check::TrackWidth,
            Self::ConnectionWidth => Check::ConnectionWidth,
            Self::SegmentLength => Check::SegmentLength,
            Self::TrackAngle => Check::TrackAngle,
            Self::ViaCount => Check::ViaCount,
            Self::Assertion => Check::Assertion,
            Self::Length => Check::Length,
            Self::Skew | Self::PairSkew => Check::Skew,
            Self::PairGap => Check::PairGap,
            Self::PairUncoupled => Check::PairUncoupled,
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
    /// Of degrees or of vias.
    Range {
        min: Option<u32>,
        max: Option<u32>,
    },
    Disallow(Vec<Kind>),
    Fail,
    /// Bounds that are given as times, as [electrical lengths](crate::Picoseconds::electrical_length).
    Delay(Bounds),
    Join(PadJoin),
    Spokes(u32),
}

#[derive(Clone, Debug)]
pub struct CustomRule {
    pub name: String,
    pub layers: AnyLayers,
    /// Overrides the project's.
    pub severity: Option<Severity>,
    pub condition: Condition,
    pub effects: Vec<(Constraint, Effect)>,
}

/// What a rule's condition knows of places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Locality {
    None,
    Areas,
    Coordinates,
}

#[derive(Clone, Debug, Default)]
pub struct CustomRules {
    pub areas: Vec<Area>,
    pub paths: Vec<Paths>,
    /// Invariant: provinces come first.
    pub markings: Vec<Marking>,
    /// Each footprint as an item, with its courtyards.
    pub footprints: Vec<Marking>,
    /// The kinds of the lettering that is no plain text.
    pub lettering: BTreeMap<Serial, Kind>,
    /// Whether a zone lies in an area as KiCad's filler sees it, and not as its check does.
    pub is_read_by_filler: bool,
    pub(crate) rules: Vec<CustomRule>,
    /// By rule.
    pub(crate) localities: Vec<Locality>,
    /// For each constraint, the rules that have it and which of their effects it is, the last rule first.
    pub(crate) by_constraint: [Vec<(usize, usize)>; CONSTRAINTS],
    pub(crate) indices: [RuleIndex; CONSTRAINTS],
    /// For each constraint, whether any rule does more than say what is preferred.
    pub(crate) is_bounded: [bool; CONSTRAINTS],
    /// Whether any rule on clearance can hold between two tracks, vias or pads. Many are only about zones.
    pub(crate) spaces_copper: bool,
    /// The lengths that bans and assertions compare with, which are where a size may turn from banned to allowed.
    pub(crate) thresholds: Vec<Nm>,
    /// By [`NetSlot`]; empty if there are no rules.
    pub(crate) reaches: Vec<Nm>,
    pub(crate) edge_reach: Nm,
    pub(crate) zone_reach: Nm,
    /// By net.
    pub(crate) keys: Vec<u64>,
}

impl CustomRules {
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
        Constraint::OWN_LIMITS.iter().any(|&constraint| self.is_bounded[constraint as usize])
    }

    /// Whether KiCad's filler and its check may disagree on whether some rule holds for a zone.
    pub fn misleads_filler(&self) -> bool {
        let is_disputed = |leaf: &Condition| match leaf {
            Condition::Item(_, Test::InArea(Overlap::CopperTouches, numbers)) => !numbers.is_empty(),
            Condition::Item(_, Test::InArea(Overlap::Touches, numbers)) => {
                numbers.iter().any(|&number| self.areas[number].bans_pours)
            }
            _ => false,
        };
        self.rules.iter().any(|rule| rule.condition.has_leaf(is_disputed))
    }

    /// The rules with this constraint and their numbers, the last first.
    pub fn with(&self, constraint: Constraint) -> impl Iterator<Item = (usize, &CustomRule, &Effect)> {
        (0..self.by_constraint[constraint as usize].len()).map(move |place| self.entry(constraint, place))
    }

    /// Those of them that can hold for items of these nets.
    #[inline]
    pub(crate) fn between(
        &self,
        constraint: Constraint,
        slots: [NetSlot; 2],
    ) -> impl Iterator<Item = (usize, &CustomRule, &Effect)> {
        self.indices[constraint as usize].between(slots).map(move |place| self.entry(constraint, place))
    }

    #[inline]
    fn entry(&self, constraint: Constraint, place: usize) -> (usize, &CustomRule, &Effect) {
        let (number, index) = self.by_constraint[constraint as usize][place];
        (number, &self.rules[number], &self.rules[number].effects[index].1)
    }

    pub(crate) fn own_limits(&self) -> impl Iterator<Item = &Condition> {
        Constraint::OWN_LIMITS
            .into_iter()
            .flat_map(|constraint| self.with(constraint))
            .map(|(_, rule, _)| &rule.condition)
    }

    /// The numbers of the areas that sizes and bans depend on.
    pub fn areas_with_own_limits(&self) -> Vec<usize> {
        let mut areas = Vec::new();
        for condition in self.own_limits() {
            condition.each_leaf(&mut |leaf| {
                if let Condition::Item(Operand::A, Test::InArea(_, numbers)) = leaf {
                    areas.extend(numbers);
                }
            });
        }
        areas.sort_unstable();
        areas.dedup();
        areas
    }

    /// For each part into which areas with sizes or bans of their own cut the board, the areas that it lies in.
    pub(crate) fn provinces(&self) -> impl Iterator<Item = &[usize]> {
        self.markings.iter().map_while(|marking| match &marking.kind {
            MarkingKind::Province(areas) => Some(&areas[..]),
            _ => None,
        })
    }

    pub(crate) fn kind_of_lettering(&self, serial: Serial) -> Kind {
        self.lettering.get(&serial).copied().unwrap_or(Kind::Text)
    }

    pub(crate) fn key(&self, net: NetId) -> u64 {
        self.keys.get(net.index()).copied().unwrap_or_default()
    }
}
