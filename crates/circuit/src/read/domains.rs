//! Parts of a circuit that must stay apart: what lies beyond a relay or an isolator, mains, and other high voltages.

use std::collections::BTreeMap;

use copperwave_board::{NetId, Nm};
use petgraph::unionfind::UnionFind;

use super::known::{nets as known, parts as known_parts, pins as known_pins};
use super::links::is_coil;
use super::netlist::{Netlist, Part};
use super::parts::Kind;
use super::roles::Roles;
use super::voltages::{self, USUAL_MAINS};
use super::{values, words};
use crate::intent::{Domain, Evidence, Known, Volts};
use crate::stated::Stated;

/// Alternating voltages from here on are mains.
const MAINS_VOLTS: f64 = 90.0;

/// Nets that conduct to each other through parts.
#[derive(Default)]
struct Island {
    nets: Vec<NetId>,
    pads: usize,
    /// The first relay, transformer or isolator on it.
    barrier: Option<usize>,
    mains: Option<Evidence>,
}

pub(super) fn find(
    netlist: &Netlist,
    roles: &Roles,
    voltages: &[Option<Known<Volts>>],
    mains: &[Option<Evidence>],
    stated: &Stated,
) -> Vec<Domain> {
    let count = netlist.board.nets.len();
    let said_mains = stated.by_net(count, |statement| statement.mains);
    let mut islands = islands(netlist, roles, mains);
    for island in islands.iter_mut().filter(|island| island.mains != Some(Evidence::Stated)) {
        island.mains.take_if(|_| island.nets.iter().any(|net| said_mains[net.index()] == Some(false)));
    }
    // Logic that hangs on the mains, as behind a dropping capacitor, has no safe side to be kept from.
    let is_safe = |island: &Island| island.mains.is_none() && island.pads > island.nets.len() && island.nets.len() > 1;
    let main = (0..islands.len()).max_by_key(|&index| (is_safe(&islands[index]), islands[index].pads));
    let highest = |nets: &[NetId]| voltages::highest(voltages, nets);
    let working_gap =
        |known: &Known<Volts>| Known { value: voltages::working_gap(known.value.0), evidence: known.evidence.clone() };
    let mains_domain = |nets: Vec<NetId>, evidence: Evidence| {
        let value = voltages::mains_gap(highest(&nets).map(|known| known.value.0));
        Domain { nets, gap: Some(Known { value, evidence: evidence.clone() }), mains: true, evidence }
    };

    let (mut domains, mut live, mut why_live) = (Vec::new(), Vec::new(), None);
    for (index, island) in islands.into_iter().enumerate() {
        let is_apart = Some(index) != main && island.pads > island.nets.len();
        match (island.mains, island.barrier) {
            (Some(evidence), _) if is_apart => {
                live.extend(island.nets);
                why_live = why_live.filter(|_| evidence != Evidence::Stated).or(Some(evidence));
            }
            (None, Some(barrier)) if is_apart && island.nets.len() > 1 => {
                let reason = format!("only {} joins it to the rest", netlist.reference(&netlist.parts[barrier]));
                let gap = highest(&island.nets).map(working_gap);
                domains.push(Domain { nets: island.nets, gap, mains: false, evidence: Evidence::Guessed(reason) });
            }
            (is_live, _) => {
                for net in island.nets.into_iter().filter(|&net| netlist.pads(net).len() > 1) {
                    let as_mains = mains[net.index()].clone().filter(|_| is_live.is_some());
                    let as_mains = as_mains.map(|evidence| Known { value: Volts(USUAL_MAINS), evidence });
                    if let Some(known) = highest(&[net]).or(as_mains.as_ref()) {
                        let evidence = known.evidence.clone();
                        domains.push(Domain { nets: vec![net], gap: Some(working_gap(known)), mains: false, evidence });
                    }
                }
            }
        }
    }
    domains.extend(why_live.map(|evidence| mains_domain(live, evidence)));
    obey(&mut domains, count, stated);
    domains
}

/// Whether a part is of a kind that is put across the mains.
pub(super) fn is_for_mains(part: &Part) -> bool {
    matches!(part.kind, Kind::Terminal | Kind::PowerJack | Kind::Clamp | Kind::Transformer | Kind::IsolatedSupply)
        || part.kind == Kind::Connector && part.pins <= 3
}

/// For each net, why it is taken for mains.
pub(super) fn mains_nets(netlist: &Netlist, stated: &Stated) -> Vec<Option<Evidence>> {
    let said = stated.by_net(netlist.board.nets.len(), |statement| statement.mains);
    let is_only = |net: NetId, table: &words::Table| {
        let text = &netlist.name(net).text;
        let is_filler = |word: &str| matches!(word, "AC" | "IN" | "OUT");
        table.finds(text)
            && words::words(text).all(|word| is_filler(word) || table.finds(word) && !word.ends_with(char::is_numeric))
    };
    let meets_chip = |net| netlist.parts_on(net).any(|part| part.kind == Kind::Chip);
    let why = |net: NetId| {
        let name = netlist.name(net);
        let is_alternating = known::ALTERNATING.finds(&name.text);
        let by_voltage = is_alternating && name.volts().is_some_and(|volts| volts >= MAINS_VOLTS);
        let has_other = |table| {
            netlist.parts_on(net).any(|part| {
                is_for_mains(part) && part.nets.iter().any(|&other| is_only(other, table) && !meets_chip(other))
            })
        };
        let by_letter = is_only(net, &known::LIVE) && has_other(&known::NEUTRAL)
            || is_only(net, &known::NEUTRAL) && has_other(&known::LIVE);
        if !name.is_signal && (by_voltage || known::MAINS.finds(&name.text) || by_letter) && !meets_chip(net) {
            return Some("its name".to_owned());
        }
        let is_mains_input = |&&pad: &&_| {
            let (part, pin) = (netlist.part_of(pad), netlist.pin(pad));
            match part.kind {
                Kind::IsolatedSupply => {
                    known_parts::MAINS_MODULE.finds(&part.label) && known_pins::ALTERNATING.finds(&pin.name)
                }
                Kind::Terminal | Kind::PowerJack | Kind::Connector
                    if part.pins <= 3 && !known::EARTH.finds(&name.text) && !name.is_ground() =>
                {
                    let value = netlist.board.footprint(part.id).value.to_ascii_uppercase();
                    known::MAINS.finds(&value)
                        || values::volts(&value)
                            .is_some_and(|volts| matches!(volts as u32, 110 | 115 | 120 | 220 | 230 | 240))
                }
                _ => false,
            }
        };
        netlist.pads(net).iter().find(is_mains_input).map(|&pad| format!("{} takes mains", netlist.board.pad_name(pad)))
    };
    let evidence = |net: NetId| match said[net.index()] {
        Some(is_mains) => is_mains.then_some(Evidence::Stated),
        None => why(net).map(|reason| Evidence::Guessed(format!("{} is mains: {reason}", netlist.board.net(net).name))),
    };
    netlist.board.net_ids().map(evidence).collect()
}

fn islands(netlist: &Netlist, roles: &Roles, mains: &[Option<Evidence>]) -> Vec<Island> {
    let board = netlist.board;
    let mut joined: UnionFind<usize> = UnionFind::new(board.nets.len());
    let join = |joined: &mut UnionFind<usize>, nets: &[NetId]| {
        nets.windows(2).for_each(|two| _ = joined.union(two[0].index(), two[1].index()));
    };
    for part in netlist.parts.iter().filter(|part| !part.kind.is_barrier()) {
        // A capacitor or a bleeder between two grounds bridges a barrier on purpose, and earth is not live.
        let is_bridge = (part.kind == Kind::Capacitor || part.value.is_some_and(|ohms| ohms >= 1e5))
            && part.nets.iter().all(|&net| roles.is_ground(net));
        let has_mains = part.nets.iter().any(|net| mains[net.index()].is_some());
        let is_guarded = has_mains && (part.kind.is_connector() || matches!(part.kind, Kind::Capacitor | Kind::Clamp));
        if is_guarded {
            join(&mut joined, &part.nets.iter().copied().filter(|&net| !roles.is_ground(net)).collect::<Vec<_>>());
        } else if !is_bridge {
            join(&mut joined, &part.nets);
        }
    }
    let mut sizes = vec![0_usize; board.nets.len()];
    let mut is_grounded = vec![false; board.nets.len()];
    for net in board.net_ids() {
        sizes[joined.find_mut(net.index())] += 1;
        is_grounded[joined.find_mut(net.index())] |= roles.is_ground(net);
    }
    let (is_lone, is_grounded): (Vec<_>, Vec<_>) =
        (0..board.nets.len()).map(|net| joined.find(net)).map(|root| (sizes[root] == 1, is_grounded[root])).unzip();
    let barriers = || netlist.parts.iter().filter(|part| part.kind.is_barrier());
    for part in barriers() {
        if part.kind == Kind::Relay {
            let is_contact = |&net: &NetId| !is_grounded[net.index()] && !is_coil(netlist, part, net);
            let contacts: Vec<_> = part.nets.iter().copied().filter(is_contact).collect();
            // With a contact on the circuit's own nets it only routes signals, unless the others go to a load.
            let is_selector = part.nets.iter().filter(|net| is_grounded[net.index()]).count() > 2;
            let has_load = |&net: &NetId| {
                mains[net.index()].is_some()
                    || netlist.parts_on(net).any(|part| matches!(part.kind, Kind::Terminal | Kind::Fuse))
            };
            join(&mut joined, if is_selector && !contacts.iter().any(has_load) { &part.nets } else { &contacts });
        } else {
            for &net in part.nets.iter().filter(|net| is_lone[net.index()]) {
                let side = side_of(netlist, part, net, |other| !is_lone[other.index()]);
                side.into_iter().for_each(|other| join(&mut joined, &[net, other]));
            }
        }
    }

    let mut islands: BTreeMap<usize, Island> = BTreeMap::new();
    for net in board.net_ids().filter(|&net| !netlist.pads(net).is_empty()) {
        let island = islands.entry(joined.find_mut(net.index())).or_default();
        island.nets.push(net);
        island.pads += netlist.pads(net).len();
        if island.mains.is_none() || mains[net.index()] == Some(Evidence::Stated) {
            island.mains.clone_from(&mains[net.index()]);
        }
    }
    for part in barriers() {
        for net in &part.nets {
            islands.entry(joined.find_mut(net.index())).or_default().barrier.get_or_insert(part.id.index());
        }
    }
    islands.into_values().collect()
}

/// A net that meets nothing but barriers is on the same side as the pin next to its own.
fn side_of(netlist: &Netlist, barrier: &Part, net: NetId, is_placed: impl Fn(NetId) -> bool) -> Option<NetId> {
    /// Pins further apart than this may have the barrier between them.
    const SAME_SIDE: Nm = Nm::from_um(5200);
    let own = netlist.main_pad(barrier, net)?;
    let placed = barrier.pads.iter().copied().filter(|&pad| netlist.board.pad(pad).net.is_some_and(&is_placed));
    netlist
        .nearest(own, placed)
        .filter(|&pad| netlist.distance(own, pad) <= SAME_SIDE.f64())
        .and_then(|pad| netlist.board.pad(pad).net)
}

/// A stated gap goes to the domains of its nets. Those that are in none, or alone in theirs, make a new one together.
fn obey(domains: &mut Vec<Domain>, count: usize, stated: &Stated) {
    for statement in &stated.statements {
        let Some(value) = statement.isolation else { continue };
        let gap = Some(Known { value, evidence: Evidence::Stated });
        let mut is_named = vec![false; count];
        statement.nets.iter().for_each(|net| is_named[net.index()] = true);
        domains.retain(|domain| domain.mains || !matches!(domain.nets[..], [net] if is_named[net.index()]));
        for domain in
            domains.iter_mut().filter(|domain| domain.nets.iter().any(|net| is_named[net.index()])).collect::<Vec<_>>()
        {
            domain.gap.clone_from(&gap);
            domain.nets.iter().for_each(|net| is_named[net.index()] = false);
        }
        let nets: Vec<_> = statement.nets.iter().copied().filter(|net| is_named[net.index()]).collect();
        domains.push(Domain { nets, gap, mains: false, evidence: Evidence::Stated });
        domains.retain(|domain| !domain.nets.is_empty() && domain.gap.as_ref().is_none_or(|gap| gap.value > Nm::ZERO));
    }
}
