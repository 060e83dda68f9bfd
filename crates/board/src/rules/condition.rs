//! The condition of a custom rule, with every name already looked up.

use std::cmp::Ordering;
use std::ops::Not;

use super::Item;
use crate::{Board, EdgeKind, GraphicKind, LayerSet, NetId, Nm, PadKind};

/// Kleene's logic. A rule that may hold is obeyed where it is the stricter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    #[inline]
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    A = 0,
    B = 1,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// `Maybe` stands for something that we cannot evaluate.
    Constant(Truth),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Item(Operand, Test),
    Pair(Relation),
    /// The layer that the question is about is one of these.
    Layer(LayerSet),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    SameNet,
    SameClass,
    DifferentialPair,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Net(NetSet),
    Kind(Vec<Kind>),
    /// One flag for each footprint.
    Footprint(Vec<bool>),
    /// Sorted.
    PadNumber(Vec<String>),
    OnLayer(LayerSet),
    /// The frontmost layer of the item is one of these, and it is no via.
    FirstLayer(LayerSet),
    /// The item has this measure, and comparing it with the value gives one of the orderings.
    Measure(Measure, Vec<Ordering>, Nm),
    /// These index the board's rule areas.
    Touches(Vec<usize>),
    Within(Vec<usize>),
}

/// One flag for each [`NetSlot`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetSet(pub Vec<bool>);

/// An item's net, as an index that also has room for its having none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetSlot(pub usize);

impl NetSlot {
    /// Of a text, or of an item that is not there.
    pub const NOT_COPPER: Self = Self(0);
    pub const NO_NET: Self = Self(1);

    #[inline]
    pub fn of_net(net: NetId) -> Self {
        Self(net.index() + 2)
    }

    #[inline]
    pub fn of(item: Item) -> Self {
        match item.net() {
            Some(net) => Self::of_net(net),
            None if Kind::of(item) == Kind::Text => Self::NOT_COPPER,
            None => Self::NO_NET,
        }
    }

    pub fn all(board: &Board) -> impl Iterator<Item = Self> + use<> {
        (0..board.nets.len() + 2).map(Self)
    }

    pub fn net(self) -> Option<NetId> {
        self.0.checked_sub(2).map(NetId::from_index)
    }
}

/// The sorts of item that conditions tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Track,
    ThroughVia,
    BlindVia,
    BuriedVia,
    MicroVia,
    Pad(PadKind),
    Zone,
    Teardrop,
    Drawing,
    Text,
    Edge(EdgeKind),
}

impl Kind {
    pub const VIAS: [Self; 4] = [Self::ThroughVia, Self::BlindVia, Self::BuriedVia, Self::MicroVia];

    #[inline]
    pub fn of(item: Item) -> Self {
        match item {
            Item::Track(_) => Self::Track,
            Item::Via(via) => match via.kind {
                crate::ViaKind::Through => Self::ThroughVia,
                crate::ViaKind::Blind => Self::BlindVia,
                crate::ViaKind::Buried => Self::BuriedVia,
                crate::ViaKind::Micro => Self::MicroVia,
            },
            Item::Pad(pad) => Self::Pad(pad.kind),
            Item::Zone(zone) if zone.teardrop => Self::Teardrop,
            Item::Zone(_) | Item::RuleArea(_) => Self::Zone,
            Item::Graphic(graphic) if graphic.kind == GraphicKind::Text => Self::Text,
            Item::Graphic(_) | Item::MaskOpening(_) => Self::Drawing,
            Item::Edge(edge) => Self::Edge(edge.kind),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    TrackWidth,
    ViaDiameter,
    ViaDrill,
    PadWidth,
    PadHeight,
}

impl Measure {
    fn of(self, item: Item) -> Option<Nm> {
        match (self, item) {
            (Self::TrackWidth, Item::Track(track)) => Some(track.width),
            (Self::ViaDiameter, Item::Via(via)) => Some(via.diameter),
            (Self::ViaDrill, Item::Via(via)) => Some(via.drill),
            (Self::PadWidth, Item::Pad(pad)) => pad.copper.first().map(|copper| copper.size.0),
            (Self::PadHeight, Item::Pad(pad)) => pad.copper.first().map(|copper| copper.size.1),
            _ => None,
        }
    }
}

impl Condition {
    /// `leaf` decides the parts that are about items or the layer.
    pub fn truth(&self, leaf: &impl Fn(&Self) -> Truth) -> Truth {
        let combine = |parts: &[Self], decisive: Truth| {
            let mut doubt = false;
            for part in parts {
                match part.truth(leaf) {
                    truth if truth == decisive => return decisive,
                    truth => doubt |= truth == Truth::Maybe,
                }
            }
            if doubt { Truth::Maybe } else { !decisive }
        };
        match self {
            Self::Constant(truth) => *truth,
            Self::All(parts) => combine(parts, Truth::No),
            Self::Any(parts) => combine(parts, Truth::Yes),
            Self::Not(part) => !part.truth(leaf),
            Self::Item(..) | Self::Pair(_) | Self::Layer(_) => leaf(self),
        }
    }

    /// Visits the parts that have no parts of their own.
    pub fn each_leaf<'c>(&'c self, visit: &mut impl FnMut(&'c Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.each_leaf(visit)),
            Self::Not(part) => part.each_leaf(visit),
            _ => visit(self),
        }
    }

    /// Whether it can hold when all that is known is one operand's net and, perhaps, that its kind is among `kinds`.
    pub fn may_hold_for(&self, operand: Operand, slot: NetSlot, kinds: Option<&[Kind]>) -> bool {
        let leaf = |leaf: &Self| match (leaf, kinds) {
            (Self::Item(of, Test::Net(nets)), _) if *of == operand => nets.0[slot.0].into(),
            (Self::Item(of, test), Some(kinds)) if *of == operand => test.holds_for_kinds(kinds),
            _ => Truth::Maybe,
        };
        self.truth(&leaf) != Truth::No
    }

    /// Whether it can hold, either way round, for an item of one of the first kinds and one of the second.
    pub fn may_hold_between(&self, first: &[Kind], second: &[Kind]) -> bool {
        [[first, second], [second, first]].iter().any(|kinds| {
            let leaf = |leaf: &Self| match leaf {
                Self::Item(of, test) => test.holds_for_kinds(kinds[*of as usize]),
                _ => Truth::Maybe,
            };
            self.truth(&leaf) != Truth::No
        })
    }
}

impl Test {
    /// `None` for a test of the item's place.
    #[inline]
    pub(super) fn holds_for(&self, item: Item) -> Option<Truth> {
        let holds = match self {
            Self::Net(nets) => nets.0[NetSlot::of(item).0],
            Self::Kind(kinds) => kinds.contains(&Kind::of(item)),
            Self::Footprint(flags) => item.footprint().is_some_and(|id| flags[id.index()]),
            Self::PadNumber(numbers) => matches!(item, Item::Pad(pad) if numbers.binary_search(&pad.number).is_ok()),
            Self::OnLayer(layers) => item.layers().meets(*layers),
            Self::FirstLayer(_) if matches!(item, Item::Via(_)) => false,
            Self::FirstLayer(layers) => item.layers().iter().next().is_some_and(|first| layers.contains(first)),
            // The letters of a text have a width too.
            Self::Measure(Measure::TrackWidth, ..) if Kind::of(item) == Kind::Text => return Some(Truth::Maybe),
            Self::Measure(measure, orderings, value) => compares(measure.of(item), orderings, *value),
            Self::Touches(_) | Self::Within(_) => return None,
        };
        Some(holds.into())
    }

    fn holds_for_kinds(&self, kinds: &[Kind]) -> Truth {
        match self {
            Self::Kind(wanted) if kinds.iter().all(|kind| wanted.contains(kind)) => Truth::Yes,
            Self::Kind(wanted) if !kinds.iter().any(|kind| wanted.contains(kind)) => Truth::No,
            _ => Truth::Maybe,
        }
    }

    /// KiCad asks about a single item with an absent `B`.
    pub(super) fn holds_for_nothing(&self) -> bool {
        match self {
            Self::Net(nets) => nets.0[NetSlot::NOT_COPPER.0],
            Self::Measure(_, orderings, value) => compares(None, orderings, *value),
            _ => false,
        }
    }
}

/// In KiCad a missing measure is neither equal nor unequal to anything, but it is ordered as a zero.
fn compares(actual: Option<Nm>, orderings: &[Ordering], value: Nm) -> bool {
    let is_ordered = orderings.contains(&Ordering::Less) != orderings.contains(&Ordering::Greater);
    actual.or(is_ordered.then_some(Nm::ZERO)).is_some_and(|actual| orderings.contains(&actual.cmp(&value)))
}
