//! The one place that says which rule holds between two items on a layer. Items carry their own place.

use super::{Check, Item, NetClass, Severity};
use crate::{Board, Copper, LayerId, NetId, Nm, Pad, PadJoin, PadKind, Zone};

/// A least distance, and the rule that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub value: Nm,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The class of this net, or the default one.
    Class(Option<NetId>),
    PairGap,
    PadOverride,
    Zone,
    BoardMinimum,
    HoleClearance,
    HoleToHole,
    EdgeClearance,
    SolderMask,
    RuleArea,
}

impl Limit {
    pub fn new(value: Nm, source: Source) -> Self {
        Self { value, source }
    }

    /// The stricter of two; `self` if they are equal.
    #[inline]
    pub fn stricter(self, other: Self) -> Self {
        if other.value > self.value { other } else { self }
    }
}

impl Source {
    /// The check that fails where this distance is not kept.
    pub fn check(self) -> Check {
        match self {
            Self::Class(_) | Self::PairGap | Self::PadOverride | Self::Zone | Self::BoardMinimum => Check::Clearance,
            Self::HoleClearance => Check::HoleClearance,
            Self::HoleToHole => Check::HoleToHole,
            Self::EdgeClearance => Check::EdgeClearance,
            Self::SolderMask => Check::MaskBridge,
            Self::RuleArea => Check::NotAllowed,
        }
    }

    pub fn describe(self, board: &Board) -> String {
        match self {
            Self::Class(net) => return format!("the clearance of class {}", board.class_of(net).name),
            Self::PairGap => "the differential pair gap",
            Self::PadOverride => "the pad's own clearance",
            Self::Zone => "the zone's clearance",
            Self::BoardMinimum => "the board's minimum clearance",
            Self::HoleClearance => "the hole clearance",
            Self::HoleToHole => "the hole-to-hole distance",
            Self::EdgeClearance => "the edge clearance",
            Self::SolderMask => "the solder mask opening",
            Self::RuleArea => "a rule area",
        }
        .to_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackWidths {
    /// The narrowest that is legal.
    pub min: Nm,
    /// The one to use. Invariant: at least `min`, and above zero.
    pub preferred: Nm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViaSize {
    pub diameter: Nm,
    pub drill: Nm,
}

/// What a width, a diameter, a drill or a ring may measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeRange {
    pub min: Limit,
    pub max: Option<Limit>,
}

impl SizeRange {
    pub fn broken_by(self, size: Nm) -> Option<Limit> {
        Some(self.min).filter(|min| size < min.value).or(self.max.filter(|max| size > max.value))
    }
}

impl Board {
    pub fn severity(&self, check: Check, _source: Source) -> Severity {
        self.rules.severities.of(check)
    }

    pub fn size_range(&self, check: Check, _copper: &Copper) -> SizeRange {
        let minimums = &self.rules.minimums;
        let min = match check {
            Check::TrackWidth => minimums.track_width,
            Check::ViaDiameter => minimums.via_diameter,
            Check::Drill => minimums.through_hole,
            Check::AnnularWidth => minimums.annular_width,
            _ => Nm::ZERO,
        };
        SizeRange { min: Limit::new(min, Source::BoardMinimum), max: None }
    }

    #[inline]
    pub fn class_of(&self, net: Option<NetId>) -> &NetClass {
        net.map_or(&self.rules.default_class, |net| &self.net(net).class)
    }

    /// Between the copper of two items of different nets.
    pub fn clearance(&self, a: Item, b: Item, _layer: LayerId) -> Limit {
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
    pub fn hole_clearance(&self, drilled: Item, other: Item, _layer: LayerId) -> Limit {
        let limit = Limit::new(self.rules.minimums.hole_clearance, Source::HoleClearance);
        let own = own_clearance(drilled).max(own_clearance(other));
        own.map_or(limit, |own| limit.stricter(Limit::new(own, Source::PadOverride)))
    }

    /// From wall to wall, whatever the nets.
    pub fn hole_to_hole(&self, _a: Item, _b: Item) -> Limit {
        Limit::new(self.rules.minimums.hole_to_hole, Source::HoleToHole)
    }

    /// From copper to an edge, or to the wall of an unplated slot.
    pub fn edge_clearance(&self, _copper: Item, _edge: Item, _layer: LayerId) -> Limit {
        Limit::new(self.rules.minimums.edge_clearance, Source::EdgeClearance)
    }

    /// Between two items of different nets, so that no opening in the solder mask bares both.
    pub fn mask_clearance(&self, a: Item, b: Item, layer: LayerId) -> Option<Limit> {
        let (side, mask) = (self.side_of(layer)? as usize, &self.rules.mask);
        if self.rules.severities.of(Check::MaskBridge) == Severity::Ignore {
            return None;
        }
        let opening = |item| match item {
            Item::Pad(pad) => pad.mask_expansion[side],
            Item::Via(via) => via.exposed[side].then_some(mask.expansion),
            Item::MaskOpening(_) => Some(Nm::ZERO),
            _ => None,
        };
        let value = match (opening(a), opening(b)) {
            (None, None) => return None,
            (Some(expansion), None) | (None, Some(expansion)) => expansion + mask.to_copper,
            (Some(one), Some(other)) => (one + other + mask.min_web).max(one.max(other) + mask.to_copper),
        };
        Some(Limit::new(value, Source::SolderMask))
    }

    /// No answer of the resolver about this item exceeds the larger of its reach and the other item's.
    pub fn reach(&self, item: Item) -> Nm {
        let (minimums, mask) = (&self.rules.minimums, &self.rules.mask);
        let expansion = match item {
            Item::Pad(pad) => pad.mask_expansion.into_iter().max().flatten().unwrap_or_default(),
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
        general.into_iter().chain(own_clearance(item)).fold(particular, Nm::max)
    }

    /// Equal for two nets only if every rule treats them alike, pair gaps aside.
    pub fn rule_key(&self, net: NetId) -> (Nm, u64) {
        (self.net(net).class.clearance, 0)
    }

    pub fn track_widths(&self, net: NetId, _layer: LayerId) -> TrackWidths {
        let minimums = &self.rules.minimums;
        let min = minimums.track_width.max(minimums.connection).max(Nm::from_um(1));
        TrackWidths { min, preferred: self.net(net).class.track_width.max(min) }
    }

    /// The class's via, enlarged where it falls under a minimum.
    pub fn via_size(&self, net: NetId) -> ViaSize {
        let (class, minimums) = (&self.net(net).class, &self.rules.minimums);
        let ring = minimums.annular_width * 2;
        // A smaller drill mends a thin ring without taking more room.
        let drill = class.via_drill.min(class.via_diameter - ring).max(minimums.through_hole).max(Nm::from_um(50));
        ViaSize { diameter: class.via_diameter.max(minimums.via_diameter).max(drill + ring), drill }
    }

    /// Never `ThermalThroughHoles`.
    pub fn pad_join(&self, pad: &Pad, zone: &Zone, _layer: LayerId) -> PadJoin {
        match pad.zone_join.unwrap_or(zone.pad_join) {
            PadJoin::ThermalThroughHoles if pad.kind == PadKind::ThroughHole => PadJoin::Thermal,
            PadJoin::ThermalThroughHoles => PadJoin::Solid,
            join => join,
        }
    }

    pub fn thermal_gap(&self, pad: &Pad, zone: &Zone, _layer: LayerId) -> Nm {
        pad.thermal_gap.unwrap_or(zone.thermal_gap)
    }

    pub fn spoke_width(&self, pad: &Pad, zone: &Zone, _layer: LayerId) -> Nm {
        pad.spoke_width.unwrap_or(zone.spoke_width)
    }

    /// Fewer spokes than this, but more than none, make a starved thermal.
    pub fn min_spokes(&self, _pad: &Pad, _zone: &Zone, _layer: LayerId) -> u32 {
        self.rules.minimums.spokes
    }
}

#[inline]
fn own_clearance(item: Item) -> Option<Nm> {
    match item {
        Item::Pad(pad) => pad.clearance,
        _ => None,
    }
}
