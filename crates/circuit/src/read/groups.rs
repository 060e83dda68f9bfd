//! Signals that travel together: pairs and buses.

use std::collections::BTreeMap;

use copperwave_board::{FootprintId, NetId};
use rustc_hash::FxHashMap;

use super::known::nets::{PAIR_ENDINGS, SLOW};
use super::netlist::{Netlist, Part};
use super::parts::Kind;
use super::roles::Roles;
use crate::intent::{Evidence, Group};

/// Fewer nets than this are no bus.
const LEAST_BUS: usize = 4;

/// The names that the negative half could have, if this is the name of a positive half.
fn negatives(name: &str) -> impl Iterator<Item = String> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    PAIR_ENDINGS.iter().filter_map(move |(positive, negative, word)| {
        let start = stem.strip_suffix(positive).filter(|start| start.contains(word))?;
        Some([start, negative, &name[stem.len()..]].concat())
    })
}

/// A chip's pins often have several uses. Where the designer gave their nets unlike names, it is not the one as a pair.
fn may_be_halves(one: &str, other: &str) -> bool {
    let differences = one.chars().zip(other.chars()).filter(|(a, b)| a != b);
    let is_count = differences.clone().any(|(a, b)| a.is_ascii_digit() && b.is_ascii_digit());
    one.is_empty() || other.is_empty() || (differences.count() + one.len().abs_diff(other.len()) <= 2 && !is_count)
}

struct Pairing<'n> {
    netlist: &'n Netlist<'n>,
    /// Whether a net can still be a half.
    free: Vec<bool>,
    pairs: Vec<Group>,
}

impl Pairing<'_> {
    fn add(&mut self, nets: [NetId; 2], reason: impl FnOnce() -> String) {
        if nets[0] != nets[1] && nets.iter().all(|net| self.free[net.index()]) {
            self.push(nets, Evidence::Guessed(reason()));
        }
    }

    fn push(&mut self, nets: [NetId; 2], evidence: Evidence) {
        nets.iter().for_each(|net| self.free[net.index()] = false);
        let name = nets.map(|net| &*self.netlist.board.net(net).name).join(" / ");
        self.pairs.push(Group { name, nets: nets.to_vec(), evidence });
    }

    fn by_names(&mut self) {
        let (netlist, board) = (self.netlist, self.netlist.board);
        let names: Vec<_> = board.nets.iter().map(|net| net.name.to_ascii_uppercase()).collect();
        let by_name: FxHashMap<_, _> = names.iter().map(String::as_str).zip(board.net_ids()).collect();
        for net in netlist.nets() {
            let name = &names[net.index()];
            let by_kicad = board.net(net).partner.filter(|other| {
                let differing = name.bytes().zip(names[other.index()].bytes()).find(|(own, other)| own != other);
                matches!(differing, Some((b'P' | b'+', _)))
            });
            let others = by_kicad.into_iter().chain(negatives(name).filter_map(|name| by_name.get(&*name).copied()));
            for other in others {
                if self.free[net.index()] && netlist.parts_on(net).any(|part| part.touches(other)) {
                    self.add([net, other], || "their names".to_owned());
                }
            }
        }
    }

    fn by_pins(&mut self, part: &Part) {
        let netlist = self.netlist;
        let net_of = |pad| netlist.board.pad(pad).net;
        let reason = || format!("the pins of {}", netlist.reference(part));
        // An amplifier's two inputs lead to different places.
        let is_line = |name: &str| !name.contains("IN") && !name.contains("REF") && name.len() > 1;
        let lines = || part.pads.iter().copied().filter(|&pad| is_line(&netlist.pin(pad).name));
        let by_name: FxHashMap<_, _> = lines().map(|pad| (&*netlist.pin(pad).name, pad)).collect();
        for pad in lines() {
            for name in negatives(&netlist.pin(pad).name) {
                let other = by_name.get(&*name);
                if let (Some(positive), Some(negative)) = (net_of(pad), other.and_then(|&other| net_of(other)))
                    && may_be_halves(&netlist.name(positive).text, &netlist.name(negative).text)
                {
                    self.add([positive, negative], reason);
                }
            }
        }
        if part.kind == Kind::Usb {
            let numbered = |number| {
                part.pads.iter().find(|&&pad| netlist.board.pad(pad).number == number).and_then(|&pad| net_of(pad))
            };
            for numbers in [["A6", "A7"], ["B6", "B7"]].into_iter().chain((part.pins <= 7).then_some(["3", "2"])) {
                // A USB socket also serves as a debug port, whose clock must not be coupled to its data.
                if let [Some(positive), Some(negative)] = numbers.map(numbered)
                    && ![positive, negative].iter().any(|&net| SLOW.finds(&netlist.name(net).text))
                {
                    self.add([positive, negative], reason);
                }
            }
        }
    }

    /// A pair goes on beyond two equal resistors or capacitors, one in each half.
    fn through_series_parts(&mut self) {
        let netlist = self.netlist;
        let mut next = 0;
        while let Some(pair) = self.pairs.get(next) {
            next += 1;
            let in_series = |net: NetId| {
                let passes =
                    |part: &&Part| part.is_filter_resistor() || matches!(part.kind, Kind::Capacitor | Kind::Jumper);
                netlist
                    .parts_on(net)
                    .filter(passes)
                    .find_map(|part| Some((part, part.other_net(net).filter(|net| self.free[net.index()])?)))
            };
            if let (Some((one, positive)), Some((other, negative))) = (in_series(pair.nets[0]), in_series(pair.nets[1]))
                && (one.kind, one.value) == (other.kind, other.value)
                && netlist.parts_on(positive).any(|part| part.touches(negative))
            {
                let reason =
                    || format!("{} and {} join them to a pair", netlist.reference(one), netlist.reference(other));
                self.add([positive, negative], reason);
            }
        }
    }
}

/// Each has its positive half first.
pub(super) fn pairs(netlist: &Netlist, roles: &Roles, stated: &[[NetId; 2]]) -> Vec<Group> {
    let is_line = |net| !roles.carries_current(net) && netlist.parts_on(net).all(|part| part.kind != Kind::Crystal);
    let free = netlist.board.net_ids().map(|net| netlist.pads(net).len() > 1 && is_line(net));
    let mut pairing = Pairing { netlist, free: free.collect(), pairs: Vec::new() };
    stated.iter().for_each(|&nets| pairing.push(nets, Evidence::Stated));
    pairing.by_names();
    netlist.parts.iter().filter(|part| part.nets.len() > 2).for_each(|part| pairing.by_pins(part));
    pairing.through_series_parts();
    pairing.pairs
}

/// Signals with one name and rising numbers that leave a part together, in that order; then the other signals that join the same parts.
pub(super) fn buses(netlist: &Netlist, roles: &Roles, pairs: &[Group], sensitive: &[NetId]) -> Vec<Group> {
    let mut free: Vec<_> = netlist.board.net_ids().map(|net| !roles.carries_current(net)).collect();
    pairs.iter().flat_map(|pair| &pair.nets).chain(sensitive).for_each(|net| free[net.index()] = false);
    let ends = |net| netlist.parts_on(net).filter(|part| part.nets.len() >= LEAST_BUS).map(|part| part.id);

    let mut by_stem: BTreeMap<&str, Vec<(u32, NetId)>> = BTreeMap::new();
    for net in netlist.nets().filter(|&net| free[net.index()] && !netlist.name(net).text.is_empty()) {
        let name = netlist.board.net(net).name.trim_end_matches([']', '}']);
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if let Ok(number) = name[stem.len()..].parse() {
            by_stem.entry(stem).or_default().push((number, net));
        }
    }
    let mut buses = Vec::new();
    for (stem, mut members) in by_stem {
        let mut shares: FxHashMap<FootprintId, usize> = FxHashMap::default();
        members.iter().flat_map(|&(_, net)| ends(net)).for_each(|part| *shares.entry(part).or_default() += 1);
        members.retain(|&(_, net)| ends(net).any(|part| shares[&part] >= LEAST_BUS));
        members.sort_unstable();
        if let [(first, _), _, _, .., (last, _)] = members[..] {
            members.iter().for_each(|(_, net)| free[net.index()] = false);
            buses.push(Group {
                name: format!("{}[{first}..{last}]", stem.trim_end_matches('[')),
                nets: members.into_iter().map(|(_, net)| net).collect(),
                evidence: Evidence::Guessed("their names".to_owned()),
            });
        }
    }

    let mut by_ends: BTreeMap<Vec<FootprintId>, Vec<NetId>> = BTreeMap::new();
    for net in netlist.nets().filter(|&net| free[net.index()]) {
        by_ends.entry(ends(net).collect()).or_default().push(net);
    }
    for (parts, nets) in by_ends.into_iter().filter(|(parts, nets)| parts.len() >= 2 && nets.len() >= LEAST_BUS) {
        let references: Vec<_> = parts.iter().map(|&part| netlist.reference(netlist.part(part))).collect();
        let evidence = Evidence::Guessed("they join the same parts".to_owned());
        buses.push(Group { name: references.join(" to "), nets, evidence });
    }
    buses
}
