//! What the check reports.

use copperwave_board::rules::{Check, Item, Limit, Quota, Severity, Source};
use copperwave_board::{Board, Copper, EdgeKind, LayerId, NetId, Nm, PadId, Point, ZoneId};

use crate::{Layout, Owner};

/// An item that a finding is about. Plain numbers index the board's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A track or via that was added to the layout.
    Added(Copper),
    /// A track or via that the board came with.
    Old(Copper),
    Fill(ZoneId),
    Pad(PadId),
    Graphic(u32),
    Edge(EdgeKind),
    MaskOpening(u32),
    RuleArea(u32),
    Marking(u32),
    /// As it is drawn, whatever it fills.
    Zone(ZoneId),
}

/// Whose fault a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It involves a track or via that was added.
    Added,
    /// It involves a fill, and no added copper.
    Fill,
    /// It involves a track or via that the board came with, and neither of the above.
    OldRouting,
    /// A connection is missing.
    Unrouted,
    /// Only pads, drawings and the outline are involved, so routing can neither cause nor cure it.
    Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Short,
    TooClose {
        gap: Nm,
        limit: Limit,
    },
    /// By a rule area or a custom rule.
    Forbidden(Source),
    /// A width, a length, a diameter, a drill or a ring is under its least value or over its greatest.
    Size {
        actual: Nm,
        limit: Limit,
    },
    /// Two tracks meet at this many hundredths of a degree.
    Angle {
        hundredths: u32,
        limit: Quota,
    },
    /// The subject's net has too many vias, or too few.
    ViaCount {
        actual: u32,
        limit: Quota,
    },
    /// The opening bares this item and one of another net.
    Exposed,
    OffBoard,
    /// The two subjects are the nearest items of two pieces of a net.
    Open {
        net: NetId,
        ends: [Point; 2],
    },
}

impl Fault {
    /// The gap or the size that was measured.
    pub fn actual(self) -> Option<Nm> {
        match self {
            Self::TooClose { gap: actual, .. } | Self::Size { actual, .. } => Some(actual),
            _ => None,
        }
    }

    pub fn required(self) -> Option<Nm> {
        match self {
            Self::TooClose { limit, .. } | Self::Size { limit, .. } => Some(limit.value),
            _ => None,
        }
    }

    /// The rule that is broken.
    pub fn source(self) -> Option<Source> {
        match self {
            Self::TooClose { limit, .. } | Self::Size { limit, .. } => Some(limit.source),
            Self::Angle { limit, .. } | Self::ViaCount { limit, .. } => Some(limit.source),
            Self::Forbidden(source) => Some(source),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub check: Check,
    pub fault: Fault,
    /// Never `Ignore`.
    pub severity: Severity,
    pub place: Point,
    /// `None` where no one layer is at fault.
    pub layer: Option<LayerId>,
    pub subjects: (Subject, Option<Subject>),
}

impl Finding {
    pub fn origin(&self) -> Origin {
        let origin = |subject: Subject| match subject {
            Subject::Added(_) => Origin::Added,
            Subject::Fill(_) => Origin::Fill,
            Subject::Old(_) => Origin::OldRouting,
            _ => Origin::Placement,
        };
        match self.fault {
            Fault::Open { .. } => Origin::Unrouted,
            _ => self.subjects.1.map_or(Origin::Placement, origin).min(origin(self.subjects.0)),
        }
    }

    /// Whether it is about a fill under an opening in the solder mask that the board came with.
    pub fn bares_fill(&self) -> bool {
        (self.check, self.origin()) == (Check::MaskBridge, Origin::Fill)
    }

    pub(super) fn at_most_a_warning(self) -> Self {
        Self { severity: self.severity.min(Severity::Warning), ..self }
    }

    /// Whether taking out its first subject would do no good: KiCad's refill brings a fill back with its necks and its
    /// creepage, any other via would bare the fill too, and a net that needs more vias needs them all the same.
    pub fn outlasts_removal(&self) -> bool {
        match self.fault {
            Fault::ViaCount { actual, limit } => actual < limit.value,
            _ if self.check == Check::MaskBridge => matches!(self.subjects.1, Some(Subject::Fill(_))),
            _ => self.origin() == Origin::Fill && matches!(self.check, Check::ConnectionWidth | Check::Creepage),
        }
    }

    /// Whether the board cannot be called routed: an error that is not a matter of placement alone.
    pub fn is_routing_error(&self) -> bool {
        self.severity == Severity::Error && self.origin() != Origin::Placement
    }

    /// One sentence, with the place, and without a full stop.
    pub fn describe(&self, board: &Board) -> String {
        let first = self.subjects.0.describe(board);
        let second = self.subjects.1.map(|subject| subject.describe(board)).unwrap_or_default();
        let what = match self.fault {
            Fault::Short => format!("{first} touches {second}"),
            Fault::TooClose { gap, limit } => {
                let (rule, needed) = (limit.source.describe(board), limit.value);
                let way = if self.check == Check::Creepage { " over the surface" } else { "" };
                format!("{first} is {gap} mm from {second}{way}, and {rule} needs {needed} mm")
            }
            Fault::Forbidden(_) if self.subjects.1.is_some() => format!("{first} is not allowed in {second}"),
            Fault::Forbidden(source) if self.check == Check::Assertion => {
                format!("{first} fails the assertion of {}", source.describe(board))
            }
            Fault::Forbidden(source) => format!("{first} is not allowed by {}", source.describe(board)),
            Fault::Size { actual, limit } => {
                let size = match self.check {
                    Check::ViaDiameter => "diameter",
                    Check::Drill => "drill",
                    Check::AnnularWidth => "ring",
                    Check::SegmentLength => "length",
                    Check::ConnectionWidth => "neck",
                    _ => "width",
                };
                let side = if actual < limit.value { "under" } else { "over" };
                let rule = match limit.source {
                    Source::BoardMinimum => "the board's minimum".to_owned(),
                    source => source.describe(board),
                };
                format!("{first} has a {size} of {actual} mm, {side} the {} mm of {rule}", limit.value)
            }
            Fault::Angle { hundredths, limit } => {
                let (side, degrees) =
                    (if hundredths / 100 < limit.value { "under" } else { "over" }, f64::from(hundredths) / 100.0);
                let rule = limit.source.describe(board);
                format!("{first} meets {second} at {degrees}°, {side} the {}° of {rule}", limit.value)
            }
            Fault::ViaCount { actual, limit } => {
                let (side, rule) = (if actual < limit.value { "under" } else { "over" }, limit.source.describe(board));
                format!("{first} is on a net with a via count of {actual}, {side} the {} of {rule}", limit.value)
            }
            Fault::Exposed => format!("{first} shares a {second} with another net"),
            Fault::OffBoard => format!("{first} lies off the board"),
            Fault::Open { ends: [from, to], .. } => {
                return format!("{first} at {from} is not joined to {second} at {to}");
            }
        };
        let layer = self.layer.map(|layer| format!(" on {}", board.layers[layer.index()].label)).unwrap_or_default();
        format!("{what}, at {}{layer}", self.place)
    }
}

impl Subject {
    pub fn of(layout: &Layout, owner: Owner) -> Self {
        let board = layout.board();
        match owner {
            Owner::Pad(id) => Self::Pad(id),
            Owner::Track(index) => Self::Old(Copper::Track(board.tracks[index as usize])),
            Owner::Via(index) => Self::Old(Copper::Via(board.vias[index as usize])),
            Owner::Graphic(index) => Self::Graphic(index),
            Owner::Edge(index) => Self::Edge(board.outline.edges[index as usize].kind),
            Owner::MaskOpening(index) => Self::MaskOpening(index),
            Owner::RuleArea(index) => Self::RuleArea(index),
            Owner::Marking(index) => Self::Marking(index),
            Owner::Added(id) => Self::Added(*layout.added_copper(id)),
        }
    }

    pub fn describe(&self, board: &Board) -> String {
        let item = match self {
            Self::Added(copper) | Self::Old(copper) => copper.item(),
            Self::Fill(zone) | Self::Zone(zone) => Item::Zone(board.zone(*zone)),
            Self::Pad(id) => Item::Pad(board.pad(*id)),
            Self::Graphic(index) => Item::Graphic(&board.graphics[*index as usize]),
            Self::Edge(EdgeKind::Cut) => return "the board edge".to_owned(),
            Self::Edge(EdgeKind::Margin) => return "a margin line".to_owned(),
            Self::MaskOpening(index) => Item::MaskOpening(&board.mask_openings[*index as usize]),
            Self::RuleArea(index) => Item::RuleArea(&board.rule_areas[*index as usize]),
            Self::Marking(index) => Item::Marking(&board.rules.custom.markings[*index as usize]),
        };
        item.describe(board)
    }
}
