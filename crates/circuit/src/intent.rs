//! What a circuit needs of its copper, as plain data. Every entry says what it rests on.

use std::fmt;

use copperwave_board::{Board, FootprintId, LayerSet, NetId, Nm, Ohms, PadId, Picoseconds, Shape};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Amps(pub f64);

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Volts(pub f64);

/// What an entry rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The user's word, which beats any guess.
    Stated,
    /// A guess, with its reason as a phrase for the user.
    Guessed(String),
}

/// A value with what it rests on.
#[derive(Clone, Debug, PartialEq)]
pub struct Known<T> {
    pub value: T,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Signal,
    Ground,
    Supply,
    /// Carries a load's current but is no rail: a motor, heater, speaker, relay contact, switch node or LED string.
    Heavy,
    Clock,
    Rf,
}

/// A pad by which much of its net's current comes or goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    pub pad: PadId,
    pub current: Amps,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetIntent {
    /// `None` for a plain signal.
    pub role: Option<Known<Role>>,
    /// The most that flows in any part of the net.
    pub current: Option<Known<Amps>>,
    pub voltage: Option<Known<Volts>>,
    /// What the user wants of its tracks; for a half of a pair, of both together.
    pub impedance: Option<Ohms>,
    /// Pads in neither list take next to no current, like a pull-up's or a sense input's. Each part among the sources
    /// may have to give the whole current; so may each among the loads of a heavy net.
    pub sources: Vec<Draw>,
    pub loads: Vec<Draw>,
}

/// A capacitor that serves one pin of a chip.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoupling {
    /// The capacitor's pad and the chip's pin.
    pub supply: [PadId; 2],
    pub capacitor_ground: PadId,
    /// The chip's pins on that ground.
    pub chip_grounds: Vec<PadId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Converter {
    pub chip: FootprintId,
    pub switch_node: NetId,
    /// Pairs of pads on one net each, between which the switched current flows.
    pub hot_loop: Vec<[PadId; 2]>,
    pub feedback: Option<NetId>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Crystal {
    pub part: FootprintId,
    pub nets: Vec<NetId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shunt {
    pub part: FootprintId,
    pub ohms: Option<f64>,
    /// A pad of the shunt, and a pad on its net that senses the voltage there.
    pub senses: Vec<[PadId; 2]>,
    pub evidence: Evidence,
}

/// Nets that only a relay, transformer or isolator joins to the rest, or that carry a high voltage.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    pub nets: Vec<NetId>,
    /// The least gap to every net outside, over the surface. `None` where no voltage is known.
    pub gap: Option<Known<Nm>>,
    pub mains: bool,
    pub evidence: Evidence,
}

/// Two sets of nets in a mains domain that have its whole voltage between them, as live and neutral do.
#[derive(Clone, Debug, PartialEq)]
pub struct Poles {
    pub sides: [Vec<NetId>; 2],
    /// The least gap between them, over the surface.
    pub gap: Known<Nm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeepOutKind {
    Antenna,
    EdgeFingers,
    BreakOffTab,
    ScoreLine,
}

/// A place where new copper would do harm, though no rule bans it.
#[derive(Clone, Debug, PartialEq)]
pub struct KeepOut {
    pub kind: KeepOutKind,
    pub shape: Shape,
    pub layers: LayerSet,
    pub evidence: Evidence,
}

/// Nets that travel together: a pair, or a bus.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub nets: Vec<NetId>,
    pub evidence: Evidence,
}

/// A signal's way from one part to another: the two pads of each net that it takes, with a part in series between nets.
pub type SignalPath = Vec<[PadId; 2]>;

/// Signals that must arrive together, such as a memory's byte lane.
#[derive(Clone, Debug, PartialEq)]
pub struct Matched {
    pub name: String,
    /// Invariant: none is empty, and no net is in two groups.
    pub paths: Vec<SignalPath>,
    /// From the earliest to the latest.
    pub tolerance: Known<Picoseconds>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    /// Indexed by net.
    pub nets: Vec<NetIntent>,
    pub decouplings: Vec<Decoupling>,
    pub converters: Vec<Converter>,
    pub crystals: Vec<Crystal>,
    pub shunts: Vec<Shunt>,
    pub exposed_pads: Vec<PadId>,
    pub pairs: Vec<Group>,
    pub buses: Vec<Group>,
    /// Clocks, radio lines, sense lines and analogue signals, which suffer from a close neighbour or a detour. Sorted.
    pub sensitive: Vec<NetId>,
    pub matched: Vec<Matched>,
    /// Invariant: no net is in two. A net in none belongs to the main circuit.
    pub domains: Vec<Domain>,
    pub poles: Vec<Poles>,
    pub keep_outs: Vec<KeepOut>,
    /// The gap that the user wants from a milled edge.
    pub edge_margin: Option<Nm>,
    /// Whether the user allows vias in small pads.
    pub vias_in_pads: Option<bool>,
}

impl Role {
    pub fn carries_current(self) -> bool {
        matches!(self, Self::Ground | Self::Supply | Self::Heavy)
    }
}

/// Its word in settings and reports.
impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Its word in settings.
impl fmt::Display for KeepOutKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl NetIntent {
    pub fn role(&self) -> Role {
        self.role.as_ref().map_or(Role::Signal, |role| role.value)
    }

    pub fn carries_current(&self) -> bool {
        self.role().carries_current()
    }
}

impl Matched {
    pub fn nets(&self, board: &Board) -> impl Iterator<Item = NetId> {
        self.paths.iter().flatten().filter_map(|leg| board.pad(leg[0]).net)
    }
}

impl Intent {
    /// Every net is a plain signal.
    pub fn plain(board: &Board) -> Self {
        Self { nets: vec![NetIntent::default(); board.nets.len()], ..Self::default() }
    }

    pub fn net(&self, net: NetId) -> &NetIntent {
        &self.nets[net.index()]
    }
}
