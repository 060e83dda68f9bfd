//! The role of each net as far as it is known. The first to give a net a role wins, so the surest evidence goes first.

use copperwave_board::NetId;

use super::netlist::{Netlist, Part};
use super::parts::Kind;
use crate::intent::{Evidence, Known, Role};
use crate::stated::Stated;

pub(super) struct Roles {
    known: Vec<Option<Known<Role>>>,
    /// Nets with one pad or none, which need nothing.
    lone: Vec<bool>,
    /// Nets that the user gave a current, and so surely have a role that carries one.
    pub stated_current: Vec<bool>,
}

impl Roles {
    pub fn stated(netlist: &Netlist, stated: &Stated) -> Self {
        let count = netlist.board.nets.len();
        let known = stated.roles(count).into_iter();
        Self {
            known: known.map(|role| role.map(|value| Known { value, evidence: Evidence::Stated })).collect(),
            lone: netlist.board.net_ids().map(|net| netlist.pads(net).len() < 2).collect(),
            stated_current: stated.currents(count).iter().map(Option::is_some).collect(),
        }
    }

    pub fn of(&self, net: NetId) -> Role {
        self.known[net.index()].as_ref().map_or(Role::Signal, |role| role.value)
    }

    /// Whether a role may still be guessed.
    pub fn is_open(&self, net: NetId) -> bool {
        self.known[net.index()].is_none() && !self.lone[net.index()]
    }

    pub fn is_stated(&self, net: NetId) -> bool {
        self.known[net.index()].as_ref().is_some_and(|role| role.evidence == Evidence::Stated)
    }

    pub fn is_ground(&self, net: NetId) -> bool {
        self.of(net) == Role::Ground
    }

    /// A supply or a heavy net.
    pub fn is_live(&self, net: NetId) -> bool {
        matches!(self.of(net), Role::Supply | Role::Heavy)
    }

    pub fn carries_current(&self, net: NetId) -> bool {
        self.of(net).carries_current()
    }

    /// Whether the net took the role.
    pub fn guess(&mut self, net: NetId, role: Role, reason: impl FnOnce() -> String) -> bool {
        let is_open = self.is_open(net);
        if is_open {
            self.known[net.index()] = Some(Known { value: role, evidence: Evidence::Guessed(reason()) });
        }
        is_open
    }

    /// Replaces an earlier guess too.
    pub fn correct(&mut self, net: NetId, role: Role, reason: impl FnOnce() -> String) -> bool {
        self.known[net.index()].take_if(|known| known.evidence != Evidence::Stated);
        self.guess(net, role, reason)
    }

    /// The capacitors from a net to a ground.
    pub fn bypasses<'n>(&self, netlist: &'n Netlist, net: NetId) -> impl Iterator<Item = &'n Part> {
        let is_bypass = move |part: &&Part| {
            part.kind == Kind::Capacitor && part.other_net(net).is_some_and(|other| self.is_ground(other))
        };
        netlist.parts_on(net).filter(is_bypass)
    }

    pub fn into_known(self) -> impl Iterator<Item = Option<Known<Role>>> {
        self.known.into_iter()
    }
}
