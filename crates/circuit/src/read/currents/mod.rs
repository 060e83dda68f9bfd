//! Where each net's current comes from, where it goes, and how large it is likely to be.
//!
//! Nets are put in order from the board's power inputs outwards. What the loads take is added up against that order,
//! and what a fuse, a shunt or the user says beyond it is then handed on to the largest loads.

mod demand;
mod draws;
mod flow;
mod order;

use copperwave_board::{FootprintId, NetId, PadId};
use rustc_hash::FxHashMap;

use super::links::Link;
use super::netlist::{Netlist, Part};
use super::parts::Kind;
use super::pins::Use;
use super::power::conducts;
use super::roles::Roles;
use crate::intent::{Amps, Converter, Draw, Evidence, Known, NetIntent, Role, Shunt};
use crate::stated::Stated;
use flow::{Estimate, Flow, LEAST, Outlet};

/// The current, the sources and the loads of each net.
pub(super) fn estimate(
    netlist: &Netlist,
    roles: &Roles,
    links: &[Link],
    converters: &[Converter],
    shunts: &[Shunt],
    stated: &Stated,
) -> Vec<NetIntent> {
    let count = netlist.board.nets.len();
    let mut estimate = Estimate {
        netlist,
        roles,
        links: vec![Vec::new(); count],
        flows: (0..count).map(|_| Flow::default()).collect(),
        stated: stated.currents(count),
        switch_nodes: converters.iter().map(|converter| converter.switch_node).collect(),
        sense_pads: shunts.iter().flat_map(|shunt| &shunt.senses).map(|sense| sense[1]).collect(),
    };
    for link in links.iter().filter(|link| !estimate.bypassed(link)).collect::<Vec<_>>() {
        link.nets.iter().for_each(|net| estimate.links[net.index()].push(*link));
    }
    let order = estimate.order();
    order.iter().rev().for_each(|&net| estimate.add_up(net));
    order.iter().for_each(|&net| estimate.hand_on(net));
    estimate.return_through_grounds();
    netlist.nets().for_each(|net| estimate.find_ends_of_stated(net));
    netlist.board.net_ids().map(|net| estimate.intent(net)).collect()
}

impl Estimate<'_> {
    /// Makes the outlets agree with the net's current, and raises the nets that they feed.
    fn hand_on(&mut self, net: NetId) {
        let netlist = self.netlist;
        let mut flow = std::mem::take(&mut self.flows[net.index()]);
        let is_heavy = self.roles.of(net) == Role::Heavy;
        let is_stated = self.stated[net.index()].is_some();
        let total: f64 = flow.outlets.iter().map(|outlet| outlet.amps).sum();
        let rooms: Vec<_> =
            flow.outlets.iter().map(|outlet| draws::capacity(netlist, netlist.part(outlet.part), net)).collect();
        let widest = rooms.iter().copied().fold(0.0, f64::max);
        let is_wide = |room: f64| room >= widest * 0.6;
        let shares = if is_heavy { 1 } else { rooms.iter().filter(|&&room| is_wide(room)).count() };
        for (outlet, room) in flow.outlets.iter_mut().zip(rooms) {
            // What a regulator passes on is known from its own loads.
            let is_regulator = outlet.feeds.is_some()
                && matches!(netlist.part(outlet.part).kind, Kind::Regulator | Kind::IsolatedSupply);
            let wanted = match is_wide(room) && (is_stated || !is_regulator) {
                true if is_heavy => flow.amps,
                true if total < flow.amps => outlet.amps + (flow.amps - total) / shares as f64,
                _ if is_heavy => outlet.amps.min(flow.amps),
                _ => outlet.amps * (flow.amps / total).min(1.0),
            };
            outlet.amps = if is_stated { wanted } else { wanted.min(room) };
            let Some(to) = outlet.feeds.filter(|to| self.stated[to.index()].is_none()) else { continue };
            let beyond = &mut self.flows[to.index()];
            if outlet.amps > beyond.amps && !netlist.part(outlet.part).kind.is_chip() {
                let reason = format!(
                    "{} joins it to {}",
                    netlist.reference(netlist.part(outlet.part)),
                    netlist.board.net(net).name
                );
                (beyond.amps, beyond.reason) = (outlet.amps, Some(reason));
            }
        }
        self.flows[net.index()] = flow;
    }

    /// What a part takes from the live nets goes back by its ground pins, to those of the inlets.
    fn return_through_grounds(&mut self) {
        let netlist = self.netlist;
        let (mut taken, mut given): (FxHashMap<_, f64>, FxHashMap<_, f64>) = Default::default();
        for flow in &self.flows {
            for outlet in flow.outlets.iter().filter(|outlet| outlet.feeds.is_none()) {
                *taken.entry(outlet.part).or_default() += outlet.amps;
            }
            for &source in &flow.sources {
                given.entry(source).and_modify(|amps| *amps = amps.max(flow.amps)).or_insert(flow.amps);
            }
        }
        for net in netlist.nets().filter(|&net| self.roles.is_ground(net)) {
            let flow = &mut self.flows[net.index()];
            let givers = || netlist.parts_on(net).filter_map(|part| Some((part, *given.get(&part.id)?)));
            let inlet = givers().max_by(|(one, own), (other, others)| {
                one.kind.is_connector().cmp(&other.kind.is_connector()).then(own.total_cmp(others))
            });
            flow.sources.extend(inlet.map(|(part, _)| part.id));
            let loads = netlist.parts_on(net).filter(|part| !flow.sources.contains(&part.id));
            flow.outlets = loads
                .filter_map(|part| Some(Outlet { part: part.id, amps: *taken.get(&part.id)?, feeds: None }))
                .collect();
            let guess = givers()
                .map(|(_, amps)| amps)
                .chain(flow.outlets.iter().map(|outlet| outlet.amps))
                .fold(LEAST, f64::max);
            flow.amps = self.stated[net.index()].map_or(guess, |amps| amps.0);
            let total: f64 = flow.outlets.iter().map(|outlet| outlet.amps).sum();
            let scale = flow.amps / total;
            let scale = if self.stated[net.index()].is_some() { scale } else { scale.min(1.0) };
            flow.outlets.iter_mut().for_each(|outlet| outlet.amps *= scale);
            flow.reason = Some("the supplies that return by it".to_owned());
        }
    }

    /// A stated current must flow somewhere, or no copper would be held to it. Where the parts do not show its ends, it
    /// goes from the largest part to the others, and to such as a capacitor or a test point only for want of any.
    fn find_ends_of_stated(&mut self, net: NetId) {
        let Some(Amps(amps)) = self.stated[net.index()].filter(|_| self.roles.carries_current(net)) else { return };
        let (netlist, flow) = (self.netlist, &mut self.flows[net.index()]);
        let is_end = |part: &Part| conducts(part) || part.kind == Kind::Resistor;
        let size = |part: &Part| draws::capacity(netlist, part, net);
        let mut parts: Vec<_> = netlist.parts_on(net).collect();
        parts.sort_by(|one, other| is_end(other).cmp(&is_end(one)).then(size(other).total_cmp(&size(one))));
        if flow.sources.is_empty() {
            flow.sources.extend(parts.first().map(|part| part.id));
            flow.outlets.retain(|outlet| !flow.sources.contains(&outlet.part));
            let total: f64 = flow.outlets.iter().map(|outlet| outlet.amps).sum();
            flow.outlets.iter_mut().for_each(|outlet| outlet.amps *= (amps / total).max(1.0));
        }
        if flow.outlets.is_empty() {
            parts.retain(|part| !flow.sources.contains(&part.id));
            let loads = parts.chunk_by(|one, other| is_end(one) == is_end(other)).next().unwrap_or_default();
            let amps = if self.roles.of(net) == Role::Heavy { amps } else { amps / loads.len() as f64 };
            flow.outlets.extend(loads.iter().map(|part| Outlet { part: part.id, amps, feeds: None }));
        }
    }

    fn intent(&self, net: NetId) -> NetIntent {
        let flow = &self.flows[net.index()];
        let evidence = match (self.stated[net.index()], &flow.reason) {
            _ if flow.amps == 0.0 => return NetIntent::default(),
            (Some(_), _) => Evidence::Stated,
            (None, reason) => Evidence::Guessed(reason.clone().unwrap_or_else(|| "the parts that it feeds".to_owned())),
        };
        let sources = flow.sources.iter().flat_map(|&part| self.draws(part, net, flow.amps, true));
        NetIntent {
            current: Some(Known { value: Amps(flow.amps), evidence }),
            sources: sources.collect(),
            loads: flow.outlets.iter().flat_map(|outlet| self.draws(outlet.part, net, outlet.amps, false)).collect(),
            ..NetIntent::default()
        }
    }

    /// Shares a part's current among its pads by their size, leaving out such as an enable pin that is tied to the rail.
    fn draws(&self, part: FootprintId, net: NetId, amps: f64, gives: bool) -> Vec<Draw> {
        let netlist = self.netlist;
        let all = netlist.pads_on(netlist.part(part), net);
        let carries = |pad: &PadId| {
            !matches!(netlist.pin(*pad).used_as, Use::Other | Use::Feedback | Use::Control)
                && !self.sense_pads.contains(pad)
        };
        let rank = |pad: &PadId| (carries(pad), (netlist.pin(*pad).used_as == Use::Output) == gives);
        let best = all.iter().map(rank).max();
        let pads = || all.iter().copied().filter(|pad| Some(rank(pad)) == best);
        let weight = |pad| netlist.pin(pad).area().max(0.01);
        let total: f64 = pads().map(weight).sum();
        pads().map(|pad| Draw { pad, current: Amps(amps * weight(pad) / total) }).collect()
    }
}
