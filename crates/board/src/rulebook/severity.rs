//! The kinds of rule check, and how much each matters to this project.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Ignore,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    Short,
    Clearance,
    HoleClearance,
    HoleToHole,
    EdgeClearance,
    MaskBridge,
    NotAllowed,
    TrackWidth,
    ViaDiameter,
    Drill,
    AnnularWidth,
    Creepage,
    ConnectionWidth,
    TrackAngle,
    SegmentLength,
    ViaCount,
    Assertion,
    Length,
    Skew,
    PairGap,
    PairUncoupled,
    StarvedThermal,
    SilkOverCopper,
    SilkOverOpening,
    OffBoard,
    Unconnected,
}

impl Check {
    pub const ALL: [Self; 26] = [
        Self::Short,
        Self::Clearance,
        Self::HoleClearance,
        Self::HoleToHole,
        Self::EdgeClearance,
        Self::MaskBridge,
        Self::NotAllowed,
        Self::TrackWidth,
        Self::ViaDiameter,
        Self::Drill,
        Self::AnnularWidth,
        Self::Creepage,
        Self::ConnectionWidth,
        Self::TrackAngle,
        Self::SegmentLength,
        Self::ViaCount,
        Self::Assertion,
        Self::Length,
        Self::Skew,
        Self::PairGap,
        Self::PairUncoupled,
        Self::StarvedThermal,
        Self::SilkOverCopper,
        Self::SilkOverOpening,
        Self::OffBoard,
        Self::Unconnected,
    ];

    /// A name for scripts: KiCad's own, where it has the same check.
    pub fn key(self) -> &'static str {
        match self {
            Self::Short => "shorting_items",
            Self::Clearance => "clearance",
            Self::HoleClearance => "hole_clearance",
            Self::HoleToHole => "hole_to_hole",
            Self::EdgeClearance => "copper_edge_clearance",
            Self::MaskBridge => "solder_mask_bridge",
            Self::NotAllowed => "items_not_allowed",
            Self::TrackWidth => "track_width",
            Self::ViaDiameter => "via_diameter",
            Self::Drill => "drill_out_of_range",
            Self::AnnularWidth => "annular_width",
            Self::Creepage => "creepage",
            Self::ConnectionWidth => "connection_width",
            Self::TrackAngle => "track_angle",
            Self::SegmentLength => "track_segment_length",
            Self::ViaCount => "too_many_vias",
            Self::Assertion => "assertion_failure",
            Self::Length => "length_out_of_range",
            Self::Skew => "skew_out_of_range",
            Self::PairGap => "diff_pair_gap_out_of_range",
            Self::PairUncoupled => "diff_pair_uncoupled_length_too_long",
            Self::StarvedThermal => "starved_thermal",
            Self::SilkOverCopper => "silk_overlap",
            Self::SilkOverOpening => "silk_over_copper",
            Self::OffBoard => "off_board",
            Self::Unconnected => "unconnected_items",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Severities([Severity; Check::ALL.len()]);

impl Default for Severities {
    fn default() -> Self {
        Self(Check::ALL.map(|check| match check {
            Check::HoleToHole | Check::ConnectionWidth | Check::SilkOverCopper | Check::SilkOverOpening => {
                Severity::Warning
            }
            _ => Severity::Error,
        }))
    }
}

impl Severities {
    #[inline]
    pub fn of(&self, check: Check) -> Severity {
        self.0[check as usize]
    }

    pub fn set(&mut self, check: Check, severity: Severity) {
        self.0[check as usize] = severity;
    }
}
