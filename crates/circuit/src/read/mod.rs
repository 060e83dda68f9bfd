//! Works out from a placed board what its circuit needs. Tracks, vias and fills are never looked at, so a board reads
//! the same before and after routing.

mod bins;
mod converters;
mod currents;
mod decoupling;
mod domains;
mod drives;
mod groups;
mod keep_outs;
mod known;
mod links;
mod matched;
mod names;
mod netlist;
mod parts;
mod pins;
mod poles;
mod power;
mod roles;
mod shunts;
mod signals;
mod values;
mod voltages;
mod words;

use copperwave_board::Board;

use crate::intent::{Intent, NetIntent};
use crate::stated::Stated;
use netlist::Netlist;
use roles::Roles;

/// Invariant: the nets of `stated` are those of `board`.
pub fn read(board: &Board, stated: &Stated) -> Intent {
    let netlist = Netlist::new(board);
    let mut roles = Roles::stated(&netlist, stated);
    power::find_grounds(&netlist, &mut roles);
    power::find_supplies(&netlist, &mut roles);
    let converters = converters::find(&netlist, &mut roles);
    power::find_heavy_nets(&netlist, &mut roles);
    let links = links::follow(&netlist, &mut roles);
    drives::find(&netlist, &mut roles, &converters);
    let voltages = voltages::find(&netlist, &links, stated);
    let mains = domains::mains_nets(&netlist, stated);
    let domains = domains::find(&netlist, &roles, &voltages, &mains, stated);
    let poles = domains.iter().filter(|domain| domain.mains);
    let poles = poles.flat_map(|domain| poles::find(&netlist, domain, &voltages, &mains)).collect();
    let crystals = signals::find(&netlist, &mut roles);
    let shunts = shunts::find(&netlist, &roles);
    let flows = currents::estimate(&netlist, &roles, &links, &converters, &shunts, stated);
    let pairs = groups::pairs(&netlist, &roles, &stated.pairs);
    let sensitive = signals::sensitive(&netlist, &roles, &shunts);
    let buses = groups::buses(&netlist, &roles, &pairs, &sensitive);
    let matched = matched::find(&netlist, &roles, &pairs, stated);
    let mut decouplings = decoupling::capacitors(&netlist, &roles);
    // A capacitor on a half of a pair is a filter. A direct link to it would take the place of the coupled tracks.
    let is_paired = |pad| pairs.iter().any(|pair| board.pad(pad).net.is_some_and(|net| pair.nets.contains(&net)));
    decouplings.retain(|decoupling| !is_paired(decoupling.supply[0]));
    let exposed_pads = decoupling::exposed_pads(&netlist, &roles);
    let nets = roles.into_known().zip(voltages).zip(flows).zip(stated.by_net(board.nets.len(), |it| it.impedance));
    Intent {
        nets: nets.map(|(((role, voltage), flow), impedance)| NetIntent { role, voltage, impedance, ..flow }).collect(),
        decouplings,
        converters,
        crystals,
        shunts,
        exposed_pads,
        pairs,
        buses,
        sensitive,
        matched,
        domains,
        poles,
        keep_outs: keep_outs::find(&netlist, stated),
        edge_margin: stated.edge_margin,
        vias_in_pads: stated.vias_in_pads,
    }
}
