//! The board as a circuit: parts of known kinds, their pins, and the nets between them.

use copperwave_board::rules::NetClass;
use copperwave_board::{Board, FootprintId, NetId, Nm, PadId};
use rustc_hash::FxHashMap;

use super::known::{nets as known_nets, parts as known};
use super::names::Name;
use super::parts::{self, Kind};
use super::pins::Pin;
use super::values;

/// A class is meant for current if its tracks are this wide, and half as wide again as the default class's.
const WIDE_CLASS: Nm = Nm::from_um(400);
/// A wide class that holds more nets than this, and most of the board's, is only the designer's habit.
const FEW_NETS: usize = 12;
/// The pad of a 1206 resistor, in square millimetres. From here on a value in `m` means milliohms.
const SHUNT_PAD: f64 = 1.7;
/// A resistor up to this many ohms can pass a load's current.
const PASSING_OHMS: f64 = 1.0;
/// One up to this many can feed a chip, as part of a filter.
const FILTER_OHMS: f64 = 47.0;
/// A capacitor of this many farads stores energy for a load; a smaller one may only filter a signal.
const BULK_FARADS: f64 = 0.9e-6;
/// The copper under a transistor, in square millimetres, above which it is made for current. A SOT-23 has up to 4.
const POWER_PACKAGE: f64 = 7.5;
const TAB: f64 = 2.5;

pub(super) struct Part {
    pub id: FootprintId,
    pub kind: Kind,
    /// See [`parts::label`].
    pub label: String,
    /// Those that have a net, in the order of their nets.
    pub pads: Vec<PadId>,
    /// Sorted, each once.
    pub nets: Vec<NetId>,
    /// The distinct numbers of its pads, with a net or without.
    pub pins: usize,
    /// Ohms, farads or henries.
    pub value: Option<f64>,
    /// Of all its pads, in square millimetres.
    pub copper: f64,
    /// Whether one of its surface pads is large enough to shed heat.
    pub has_tab: bool,
}

impl Part {
    /// The far side of a part that has two nets.
    pub fn other_net(&self, net: NetId) -> Option<NetId> {
        match self.nets[..] {
            [one, other] => Some(if one == net { other } else { one }),
            _ => None,
        }
    }

    pub fn touches(&self, net: NetId) -> bool {
        self.nets.binary_search(&net).is_ok()
    }

    pub fn is_shunt(&self) -> bool {
        let by_value = |ohms| 0.0 < ohms && ohms < PASSING_OHMS;
        self.kind == Kind::Resistor && self.value.map_or_else(|| self.label.contains("SHUNT"), by_value)
    }

    pub fn is_filter_resistor(&self) -> bool {
        self.kind == Kind::Resistor && self.value.is_some_and(|ohms| ohms <= FILTER_OHMS)
    }

    /// A pull-up, or a leg of a divider.
    pub fn is_weak_resistor(&self) -> bool {
        self.kind == Kind::Resistor && !self.is_filter_resistor() && !self.is_shunt()
    }

    pub fn is_bulk_capacitor(&self) -> bool {
        self.kind == Kind::Capacitor && self.value.is_some_and(|farads| farads >= BULK_FARADS)
    }

    pub fn is_power_transistor(&self) -> bool {
        let is_small = ["TO-92", "TO92", "SOT-23", "SOT23", "SOT-363"].iter().any(|name| self.label.contains(name));
        self.kind == Kind::Transistor
            && !is_small
            && (self.copper >= POWER_PACKAGE || self.has_tab || self.pads.len() > self.nets.len() + 1)
    }

    pub fn is_rectifier(&self) -> bool {
        self.kind == Kind::Diode && known::RECTIFIER.finds(&self.label)
    }

    /// A coil for power, and not for a radio's filter.
    pub fn is_choke(&self) -> bool {
        self.kind == Kind::Inductor
            && self.value.is_none_or(|henries| henries >= 0.4e-6 || self.copper >= POWER_PACKAGE)
    }
}

pub(super) struct Netlist<'b> {
    pub board: &'b Board,
    pub parts: Vec<Part>,
    pins: Vec<Pin>,
    names: Vec<Name>,
    /// Whether the class of each net is one that is kept for current.
    power_classes: Vec<bool>,
    pads_by_net: Vec<Vec<PadId>>,
    parts_by_net: Vec<Vec<FootprintId>>,
}

impl<'b> Netlist<'b> {
    pub fn new(board: &'b Board) -> Self {
        let mut pads_by_part = vec![Vec::new(); board.footprints.len()];
        let mut pads_by_net = vec![Vec::new(); board.nets.len()];
        for (id, pad) in board.pad_ids().zip(&board.pads).filter(|(_, pad)| !pad.copper.is_empty()) {
            pads_by_part[pad.footprint.index()].push(id);
            pad.net.into_iter().for_each(|net| pads_by_net[net.index()].push(id));
        }
        let mut parts: Vec<_> =
            pads_by_part.into_iter().enumerate().map(|(index, pads)| part(board, index, pads)).collect();
        let pins: Vec<_> = board.pads.iter().map(|pad| Pin::new(pad, parts[pad.footprint.index()].kind)).collect();
        let mut parts_by_net = vec![Vec::new(); board.nets.len()];
        for part in &mut parts {
            part.nets.iter().for_each(|net| parts_by_net[net.index()].push(part.id));
            part.copper = part.pads.iter().map(|pad| pins[pad.index()].area()).sum();
            part.has_tab = part.pads.iter().any(|&pad| board.pad(pad).is_surface() && pins[pad.index()].area() >= TAB);
            let value = values::without_package(&board.footprint(part.id).value);
            part.value = match part.kind {
                // On a small part, `R100` is more often 100 ohms than a tenth of one.
                Kind::Resistor
                    if part.copper < SHUNT_PAD * 1.2 && value.starts_with('R') && !value.starts_with("R0") =>
                {
                    None
                }
                Kind::Resistor => values::ohms(value, part.copper >= 2.0 * SHUNT_PAD),
                Kind::Capacitor | Kind::Inductor => values::small_quantity(value),
                _ => None,
            };
            if part.kind == Kind::Resistor && part.value == Some(0.0) {
                part.kind = Kind::Jumper;
            }
        }
        let names = board.nets.iter().map(|net| Name::new(&net.name)).collect();
        Self { board, parts, pins, names, power_classes: power_classes(board, &pads_by_net), pads_by_net, parts_by_net }
    }

    /// The nets that have anything to connect.
    pub fn nets(&self) -> impl Iterator<Item = NetId> {
        self.board.net_ids().filter(|&net| self.pads(net).len() > 1)
    }

    pub fn name(&self, net: NetId) -> &Name {
        &self.names[net.index()]
    }

    pub fn has_power_class(&self, net: NetId) -> bool {
        self.power_classes[net.index()] && !self.parts_on(net).any(|part| part.kind == Kind::RfPort)
    }

    pub fn pin(&self, pad: PadId) -> &Pin {
        &self.pins[pad.index()]
    }

    pub fn part(&self, id: FootprintId) -> &Part {
        &self.parts[id.index()]
    }

    pub fn part_of(&self, pad: PadId) -> &Part {
        self.part(self.board.pad(pad).footprint)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.kind == kind)
    }

    pub fn pads(&self, net: NetId) -> &[PadId] {
        &self.pads_by_net[net.index()]
    }

    pub fn parts_on(&self, net: NetId) -> impl ExactSizeIterator<Item = &Part> + Clone {
        self.parts_by_net[net.index()].iter().map(|&id| self.part(id))
    }

    /// The pads that a part has on a net.
    pub fn pads_on<'p>(&self, part: &'p Part, net: NetId) -> &'p [PadId] {
        let net_of = |&pad: &PadId| self.board.pad(pad).net;
        let rest = &part.pads[part.pads.partition_point(|pad| net_of(pad) < Some(net))..];
        &rest[..rest.partition_point(|pad| net_of(pad) == Some(net))]
    }

    /// The largest of them.
    pub fn main_pad(&self, part: &Part, net: NetId) -> Option<PadId> {
        let area = |&pad: &PadId| self.pin(pad).area();
        self.pads_on(part, net).iter().copied().max_by(|one, other| area(one).total_cmp(&area(other)))
    }

    pub fn reference(&self, part: &Part) -> &str {
        &self.board.footprint(part.id).reference
    }

    /// Between the centres of two pads, in nanometres.
    pub fn distance(&self, one: PadId, other: PadId) -> f64 {
        self.board.pad(one).position.distance(self.board.pad(other).position)
    }

    pub fn nearest(&self, to: PadId, among: impl IntoIterator<Item = PadId>) -> Option<PadId> {
        among.into_iter().min_by(|&one, &other| self.distance(to, one).total_cmp(&self.distance(to, other)))
    }
}

fn power_classes(board: &Board, pads_by_net: &[Vec<PadId>]) -> Vec<bool> {
    let mut members: FxHashMap<&str, usize> = FxHashMap::default();
    for (net, _) in board.nets.iter().zip(pads_by_net).filter(|(_, pads)| pads.len() > 1) {
        *members.entry(&net.class.name).or_default() += 1;
    }
    let (usual, habitual) = (board.rules.default_class.track_width, FEW_NETS.max(members.values().sum::<usize>() / 2));
    let is_for_power = |class: &NetClass| {
        let name = class.name.to_ascii_uppercase();
        let is_select =
            members.get(&*class.name).is_some_and(|&count| count <= habitual) && !known_nets::RF_CLASS.finds(&name);
        known_nets::POWER_CLASS.finds(&name) || is_select && class.track_width >= WIDE_CLASS.max(usual * 3 / 2)
    };
    board.nets.iter().map(|net| net.class.track_width > usual && is_for_power(&net.class)).collect()
}

fn part(board: &Board, index: usize, mut pads: Vec<PadId>) -> Part {
    let footprint = &board.footprints[index];
    let mut numbers: Vec<_> =
        pads.iter().map(|&pad| &*board.pad(pad).number).filter(|number| !number.is_empty()).collect();
    numbers.sort_unstable();
    numbers.dedup();
    pads.retain(|&pad| board.pad(pad).net.is_some());
    pads.sort_by_key(|&pad| board.pad(pad).net);
    let mut nets: Vec<_> = pads.iter().filter_map(|&pad| board.pad(pad).net).collect();
    nets.dedup();
    let label = parts::label(footprint);
    let kind = if nets.is_empty() { Kind::Idle } else { parts::kind(footprint, &label, numbers.len()) };
    Part {
        id: FootprintId::from_index(index),
        kind,
        label,
        pads,
        nets,
        pins: numbers.len(),
        value: None,
        copper: 0.0,
        has_tab: false,
    }
}
