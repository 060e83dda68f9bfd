//! The voltage of each net, where the user or its name gives one, and the gap that a voltage needs.

use copperwave_board::{NetId, Nm};

use super::links::Link;
use super::netlist::Netlist;
use crate::intent::{Evidence, Known, Volts};
use crate::stated::Stated;

/// Above this many volts a net needs more room than the usual rules give.
const HIGH: f64 = 60.0;
/// The volts of mains whose voltage is not known.
pub(super) const USUAL_MAINS: f64 = 230.0;

pub(super) fn find(netlist: &Netlist, links: &[Link], stated: &Stated) -> Vec<Option<Known<Volts>>> {
    let board = netlist.board;
    let stated = stated.by_net(board.nets.len(), |statement| statement.voltage);
    let own = |(net, stated): (_, Option<Volts>)| match stated {
        Some(value) => Some(Known { value, evidence: Evidence::Stated }),
        None => netlist
            .name(net)
            .volts()
            .map(|volts| Known { value: Volts(volts), evidence: Evidence::Guessed("its name".to_owned()) }),
    };
    let mut voltages: Vec<_> = board.net_ids().zip(stated).map(own).collect();
    let mut neighbours = vec![Vec::new(); board.nets.len()];
    for link in links.iter().filter(|link| link.keeps_voltage) {
        neighbours[link.nets[0].index()].push((link.nets[1], link.part));
        neighbours[link.nets[1].index()].push((link.nets[0], link.part));
    }
    let mut known: Vec<_> =
        board.net_ids().filter_map(|net| Some((net, voltages[net.index()].as_ref()?.value))).collect();
    while let Some((from, value)) = known.pop() {
        for &(to, part) in &neighbours[from.index()] {
            voltages[to.index()].get_or_insert_with(|| {
                known.push((to, value));
                let reason = format!("{} joins it to {}", board.footprint(part).reference, board.net(from).name);
                Known { value, evidence: Evidence::Guessed(reason) }
            });
        }
    }
    voltages
}

/// The greatest voltage among some nets, if it is a high one.
pub(super) fn highest<'v>(voltages: &'v [Option<Known<Volts>>], nets: &[NetId]) -> Option<&'v Known<Volts>> {
    let known = nets.iter().filter_map(|net| voltages[net.index()].as_ref());
    known
        .max_by(|one, other| one.value.0.abs().total_cmp(&other.value.0.abs()))
        .filter(|known| known.value.0.abs() > HIGH)
}

/// The spacing that IPC-2221 gives for bare outer conductors. Pads are bare, and solder mask is no sure insulation.
pub(super) fn working_gap(volts: f64) -> Nm {
    Nm::from_mm(match volts.abs() {
        ..=30.0 => 0.1,
        ..=150.0 => 0.6,
        ..=300.0 => 1.25,
        volts => (volts * 0.005).clamp(2.5, 100.0),
    })
}

/// Twice the basic creepage of the safety standards for a board indoors, as is asked between mains and what can be
/// touched.
pub(super) fn mains_gap(volts: Option<f64>) -> Nm {
    Nm::from_mm(match volts.map_or(USUAL_MAINS, f64::abs) {
        ..=125.0 => 3.0,
        ..=250.0 => 5.0,
        volts => (volts * 0.02).min(100.0),
    })
}
