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
    StarvedThermal,
    OffBoard,
    Unconnected,
}

impl Check {
    pub const ALL: [Self; 14] = [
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
        Self::StarvedThermal,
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
            Self::StarvedThermal => "starved_thermal",
            Self::OffBoard => "off_board",
            Self::Unconnected => "unconnected_items",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Severities([Severity; Check::ALL.len()]);

impl Default for Severities {
    fn default() -> Self {
        Self(Check::ALL.map(|check| if check == Check::HoleToHole { Severity::Warning } else { Severity::Error }))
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
