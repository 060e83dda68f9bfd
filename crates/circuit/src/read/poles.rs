//! Which nets of a mains domain are live and neutral to each other.

use std::collections::BTreeMap;

use copperwave_board::NetId;
use petgraph::unionfind::UnionFind;

use super::domains::is_for_mains;
use super::netlist::{Netlist, Part};
use super::parts::Kind;
use super::voltages::{self, USUAL_MAINS};
use crate::intent::{Domain, Evidence, Known, Poles, Volts};

/// A pole is a net with all that parts in series join to it. Two are opposed where they meet on a terminal of which one
/// is known for mains, or on any part for mains if both are: the rest of a domain may be logic that rides on one pole.
pub(super) fn find(
    netlist: &Netlist,
    domain: &Domain,
    voltages: &[Option<Known<Volts>>],
    mains: &[Option<Evidence>],
) -> Vec<Poles> {
    let mut joined = UnionFind::new(netlist.board.nets.len());
    for part in netlist.parts.iter().filter(|part| is_in_series(part)) {
        if let [one, other] = part.nets[..] {
            joined.union(one.index(), other.index());
        }
    }
    let pole_of = joined.into_labeling();
    let mut poles = BTreeMap::<usize, Vec<NetId>>::new();
    domain.nets.iter().for_each(|&net| poles.entry(pole_of[net.index()]).or_default().push(net));
    let is_known = |pole: &usize| poles[pole].iter().any(|net| mains[net.index()].is_some());

    let mut opposed = BTreeMap::new();
    for part in netlist.parts.iter().filter(|part| is_for_mains(part)) {
        let met = || part.nets.iter().map(|net| pole_of[net.index()]).filter(|pole| poles.contains_key(pole));
        let is_terminal = matches!(part.kind, Kind::Terminal | Kind::PowerJack);
        for one in met().filter(is_known) {
            for other in met().filter(|other| *other != one && (is_terminal || is_known(other))) {
                opposed.entry([one.min(other), one.max(other)]).or_insert(part);
            }
        }
    }
    let volts = voltages::highest(voltages, &domain.nets).map_or(USUAL_MAINS, |known| known.value.0);
    let listed = |(pair, part): ([usize; 2], &Part)| {
        let evidence = Evidence::Guessed(format!("{} has the mains between its pins", netlist.reference(part)));
        Poles {
            sides: pair.map(|pole| poles[&pole].clone()),
            gap: Known { value: voltages::working_gap(volts), evidence },
        }
    };
    opposed.into_iter().map(listed).collect()
}

fn is_in_series(part: &Part) -> bool {
    matches!(part.kind, Kind::Fuse | Kind::Ferrite | Kind::Inductor | Kind::Switch | Kind::Jumper)
        || part.is_shunt()
        || part.is_filter_resistor()
}
