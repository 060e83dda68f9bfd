//! Signals that need more care than others: crystals, clocks and radio lines.

use copperwave_board::NetId;

use super::known::nets as known;
use super::netlist::{Netlist, Part};
use super::parts::Kind;
use super::pins::Use;
use super::roles::Roles;
use crate::intent::{Crystal, Role, Shunt};

/// Gives clocks and radio lines their roles, and lists the crystals.
pub(super) fn find(netlist: &Netlist, roles: &mut Roles) -> Vec<Crystal> {
    let mut crystals = Vec::new();
    for part in netlist.parts.iter().filter(|part| matches!(part.kind, Kind::Crystal | Kind::Oscillator)) {
        let is_powered = part.kind == Kind::Oscillator || part.nets.iter().any(|&net| roles.of(net) == Role::Supply);
        let swings = |&net: &NetId| {
            let is_output = |&pad: &_| match netlist.pin(pad).used_as {
                Use::Unknown => netlist.board.pad(pad).number != "1",
                _ => netlist.pin(pad).name.contains("OUT") || known::CLOCK.finds(&netlist.pin(pad).name),
            };
            netlist.pads(net).len() > 1
                && !roles.carries_current(net)
                && (!is_powered || netlist.pads_on(part, net).iter().any(is_output))
        };
        let nets: Vec<_> = part.nets.iter().copied().filter(swings).collect();
        let what = if is_powered { "oscillator" } else { "crystal" };
        for &net in &nets {
            roles.guess(net, Role::Clock, || format!("it is on the {what} {}", netlist.reference(part)));
        }
        let nets: Vec<_> = nets.into_iter().filter(|&net| roles.of(net) == Role::Clock).collect();
        if !nets.is_empty() {
            crystals.push(Crystal { part: part.id, nets });
        }
    }
    find_radio_lines(netlist, roles);
    for net in netlist.nets() {
        let name = &netlist.name(net).text;
        if known::CLOCK.finds(name) && !known::SLOW.finds(name) {
            roles.guess(net, Role::Clock, || "its name".to_owned());
        }
    }
    crystals
}

fn find_radio_lines(netlist: &Netlist, roles: &mut Roles) {
    for port in netlist.of_kind(Kind::RfPort) {
        for &net in &port.nets {
            roles
                .guess(net, Role::Rf, || format!("it is on the antenna or coaxial socket {}", netlist.reference(port)));
        }
    }
    let says_radio = |name: &str| known::RF.finds(name) && !known::SLOW.finds(name);
    for net in netlist.nets() {
        if says_radio(&netlist.name(net).text) {
            roles.guess(net, Role::Rf, || "its name".to_owned());
        } else if let Some(&pad) = netlist.pads(net).iter().find(|&&pad| says_radio(&netlist.pin(pad).name)) {
            roles.guess(net, Role::Rf, || format!("{} is a radio's pin", netlist.board.pad_name(pad)));
        }
    }
    let matches = |part: &&Part| match part.kind {
        Kind::Capacitor => part.value.is_none_or(|farads| farads <= 10e-9),
        Kind::Inductor => !part.is_choke(),
        kind => kind == Kind::Jumper,
    };
    let mut lines: Vec<_> = netlist.nets().filter(|&net| roles.of(net) == Role::Rf).collect();
    while let Some(line) = lines.pop() {
        for part in netlist.parts_on(line).filter(matches) {
            let reason = || format!("{} joins it to {}", netlist.reference(part), netlist.board.net(line).name);
            lines.extend(part.other_net(line).filter(|&next| roles.guess(next, Role::Rf, reason)));
        }
    }
}

/// As in [`Intent::sensitive`](crate::Intent::sensitive). A net that the user calls a plain signal is not.
pub(super) fn sensitive(netlist: &Netlist, roles: &Roles, shunts: &[Shunt]) -> Vec<NetId> {
    let inputs = shunts.iter().flat_map(|shunt| &shunt.senses).filter_map(|&[_, input]| netlist.board.pad(input).net);
    let sensing = Vec::from_iter(inputs);
    let is_analogue = |net: NetId| sensing.contains(&net) || known::ANALOGUE.finds(&netlist.name(net).text);
    let is_sensitive = |&net: &NetId| match roles.of(net) {
        Role::Clock | Role::Rf => true,
        Role::Signal => !roles.is_stated(net) && is_analogue(net),
        _ => false,
    };
    netlist.nets().filter(is_sensitive).collect()
}
