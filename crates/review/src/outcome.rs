//! What a review gives: its figures, and the findings among them.

use copperwave_board::{NetId, PadId, Point, maths};
use copperwave_circuit::{Amps, Evidence, Volts};

use crate::conductor::Ohms;
use crate::network::Neck;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Each net that carries current from a source to a load, grounds among them.
    pub supplies: Vec<Supply>,
    /// Everything else that was measured, by topic.
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Isolation,
    Bottleneck,
    VoltageDrop,
    Sense,
    HotLoop,
    Decoupling,
    Crystal,
    Slot,
    ExposedPad,
    KeepOut,
    EdgeMargin,
    ViaInPad,
}

impl Topic {
    /// Its name in reports.
    pub fn key(self) -> &'static str {
        match self {
            Self::Isolation => "isolation",
            Self::Bottleneck => "bottleneck",
            Self::VoltageDrop => "voltage_drop",
            Self::Sense => "sense",
            Self::HotLoop => "hot_loop",
            Self::Decoupling => "decoupling",
            Self::Crystal => "crystal",
            Self::Slot => "slot",
            Self::ExposedPad => "exposed_pad",
            Self::KeepOut => "keep_out",
            Self::EdgeMargin => "edge_margin",
            Self::ViaInPad => "via_in_pad",
        }
    }

    /// How much harm such a fault does, as a factor on how far it is past its limit.
    fn weight(self) -> f64 {
        match self {
            Self::Isolation => 4.0,
            Self::Bottleneck | Self::VoltageDrop | Self::Sense => 3.0,
            Self::HotLoop | Self::KeepOut => 2.5,
            Self::Decoupling | Self::Crystal => 2.0,
            Self::Slot | Self::ExposedPad | Self::EdgeMargin | Self::ViaInPad => 1.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub topic: Topic,
    pub net: Option<NetId>,
    pub at: Point,
    /// It names its net and place itself.
    pub text: String,
    pub remedy: String,
    pub evidence: Evidence,
    /// It misses what the user stated, or a safe gap from mains.
    pub binding: bool,
    /// How many times its limit the figure is.
    pub excess: f64,
}

impl Finding {
    /// Ten times past a limit is worse than twice, but not five times worse.
    pub(crate) fn gravity(&self) -> f64 {
        self.topic.weight() * (1.0 + maths::ln(self.excess.clamp(1.0, 10.0)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Supply {
    pub net: NetId,
    pub current: Amps,
    pub source: PadId,
    /// The load with the greatest drop, to which the next two are measured.
    pub load: PadId,
    pub resistance: Ohms,
    pub drop: Volts,
    /// `None` where the pads overlap, with no other copper between them.
    pub bottleneck: Option<Neck>,
}

/// One figure of one thing on the board.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub topic: Topic,
    /// Such as `C3 to U1.8`.
    pub subject: String,
    pub net: Option<NetId>,
    pub at: Point,
    pub value: f64,
    pub unit: &'static str,
    /// What the value is judged against: the best that the placement allows, or what is needed.
    pub reference: Option<f64>,
}

impl Measure {
    /// A finding about the same place, which does not bind.
    pub(crate) fn finding(&self, excess: f64, text: String, remedy: String, evidence: Evidence) -> Finding {
        Finding { topic: self.topic, net: self.net, at: self.at, text, remedy, evidence, binding: false, excess }
    }
}
