//! The search from a net's tree to one of its loose pieces.

use copperwave_board::{LayerSet, Nm, Point, Rect};
use copperwave_geometry::octile;
use copperwave_grid::{Contact, Node, Window};

use super::spot::{Member, Spot};
use super::{Access, Grower, Standing};
use crate::cost::NetField;
use crate::net::is_pinned;
use crate::params::connect::{
    ASTRAY_SHARE, MARGIN_SHARE, ON_THE_WAY, SHARED_LINK_SHARE, SHORT_HAUL, STEEP_TOLL, WEIGHT_PER_TRUNK,
};
use crate::params::{DIAGONAL_STEP, FILL_DEPTH, STEP};
use crate::process::Request;
use crate::wave::{Ends, Heuristic, Path, Port, Search};

/// Whether a connection claims room for its net's widest trunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Haul {
    Full,
    Light,
}

pub(super) struct Way {
    pub haul: Haul,
    pub path: Path,
    pub source: Access,
    /// On the piece that was aimed for, or on one that lay in the way.
    pub target: Access,
}

impl Grower<'_> {
    /// Also returns the cells expanded.
    pub(super) fn way_to(&self, spot: &Spot) -> (Option<Way>, u64) {
        let near = match self.bounds.focus {
            Some(focus) => focus.grown(self.bounds.margin),
            None => spot.corridor().grown(self.bounds.margin + Nm::round(spot.nearest.0 * MARGIN_SHARE)),
        };
        let everywhere = (self.bounds.limit.is_none() && self.bounds.focus.is_none())
            .then(|| self.router.board().bounds().grown(self.bounds.margin));
        let mut work = 0;
        if let Some(way) = self.way_by_loose_end(spot, &mut work) {
            return (Some(way), work);
        }
        let stout = spot.is_heavy.then_some((near, true));
        let mut tries = stout.into_iter().chain([near].into_iter().chain(everywhere).map(|area| (area, false)));
        let way = tries.find_map(|(area, stout_only)| self.search_from_tree(spot, area, stout_only, &mut work));
        // A way that crosses a steep toll may have found no better one only because it did not look far enough.
        let further = everywhere.filter(|_| way.as_ref().is_some_and(|way| self.crosses_steep_toll(&way.path)));
        let other = further.and_then(|area| self.search_from_tree(spot, area, false, &mut work));
        (way.into_iter().chain(other).min_by_key(|way| way.path.cost), work)
    }

    /// A toll that an end of the path lies in cannot be helped, and does not count.
    fn crosses_steep_toll(&self, path: &Path) -> bool {
        let is_steep = |node: &&Node| self.field.toll(self.router.grid().lattice.size().index(**node)) >= STEEP_TOLL;
        path.nodes.iter().skip_while(is_steep).skip_while(|node| !is_steep(node)).any(|node| !is_steep(&node))
    }

    pub(super) fn field(&self, haul: Haul) -> &NetField<'_> {
        self.light_field.as_ref().filter(|_| haul == Haul::Light).unwrap_or(&self.field)
    }

    fn search_from_tree(&self, spot: &Spot, area: Rect, stout_only: bool, work: &mut u64) -> Option<Way> {
        let near: Vec<_> = self.stock.near(area).filter(|other| other.is_stout || !stout_only).collect();
        let near = near.iter().copied();
        let tree: Vec<_> = near.clone().filter(|other| self.stock.standing(other.piece) == Standing::InTree).collect();
        // Other loose pieces are targets only where the path is likely to run into them.
        let on_the_way = spot.corridor().grown(ON_THE_WAY);
        let is_target = |other: &&Spot| {
            self.stock.standing(other.piece) == Standing::Loose
                && (other.piece == spot.piece
                    || (other.is_heavy == spot.is_heavy && other.bounds().overlaps(on_the_way)))
        };
        let haul = if spot.is_heavy || spot.nearest.0 > SHORT_HAUL.f64() { Haul::Full } else { Haul::Light };
        self.search(&tree, &near.filter(is_target).collect::<Vec<_>>(), spot, haul, area, work)
    }

    /// From any of `tree` to any of `loose`, aiming for `spot`, which is one of those.
    pub(super) fn search(
        &self,
        tree: &[&Spot],
        loose: &[&Spot],
        spot: &Spot,
        haul: Haul,
        area: Rect,
        work: &mut u64,
    ) -> Option<Way> {
        if self.router.clock().has_run_out() {
            return None;
        }
        let lattice = &self.router.grid().lattice;
        let window = lattice.window(area);
        let (_, on_tree, on_spot) = spot.nearest;
        let ports_of = |spots: &[&Spot]| {
            let mut ports = Vec::with_capacity(spots.len() * 16);
            spots.iter().for_each(|spot| self.ports(spot, area, window, &mut ports));
            ports
        };
        let sources = ports_of(tree);
        let targets = ports_of(loose);
        let goals = wave_ports(targets.iter().filter(|port| port.piece == spot.piece));
        if sources.is_empty() || goals.is_empty() {
            return None;
        }
        // A trunk's steps cost more than others wherever it is squeezed, which the estimate should expect.
        let squeezes = if self.bounds.limit.is_none() { self.plan.trunks.len() as f64 } else { 0.0 };
        let astray = f64::from(self.field.corridor().astray()) / f64::from(STEP);
        let weight =
            self.prices.heuristic_weight * self.prices.urgency + squeezes * WEIGHT_PER_TRUNK + astray * ASTRAY_SHARE;
        let heuristic = |at: Point, layers: LayerSet| Heuristic {
            cells: lattice.window(self.bounds.focus.map_or(Rect::spanning(at, at), |_| area)),
            layers: if self.bounds.focus.is_some() { self.moves.layers } else { layers },
            straight: (f64::from(STEP) * weight) as u32,
            diagonal: (f64::from(DIAGONAL_STEP) * weight) as u32,
            via: if self.plan.vias_allowed { self.moves.via } else { 0 },
        };
        let limit = self.bounds.limit.unwrap_or(u32::MAX);
        let towards = |heuristic| Search {
            field: self.field(haul),
            moves: &self.moves,
            size: lattice.size(),
            window,
            heuristic,
            limit,
        };
        let (forwards, backwards) =
            (towards(heuristic(on_spot, spot.layers)), towards(heuristic(on_tree, spot.tree_layers)));
        let distance = (spot.nearest.0 / lattice.pitch().f64()) as u64;
        let (source_ports, target_ports) = (wave_ports(sources.iter()), wave_ports(targets.iter()));
        let ends = Ends { sources: &source_ports, targets: &target_ports, goals: &goals, distance };
        let (searches, waves) = ([&forwards, &backwards], self.router.waves());
        let stop = || self.router.clock().has_run_out();
        let (path, expanded) = match self.router.process() {
            Some(process) => {
                let (board, plan, wiring) = (self.router.board(), self.plan, &self.attempt.wiring);
                process.search(Request { board, lattice, waves, plan, wiring, searches, ends })
            }
            None if self.field.has_only_through_vias() => waves.flood_until(searches, ends, stop),
            None => waves.race_until(searches, ends, stop),
        };
        *work += expanded;
        let path = path?;
        let port = |ports: &[Access], node: &Node| {
            ports.iter().filter(|port| port.contact.node == *node).min_by_key(|port| port.cost).copied()
        };
        let (source, target) = (port(&sources, path.nodes.first()?)?, port(&targets, path.nodes.last()?)?);
        Some(Way { haul, path, source, target })
    }

    fn ports(&self, spot: &Spot, area: Rect, window: Window, ports: &mut Vec<Access>) {
        let lattice = &self.router.grid().lattice;
        let mut offer = |contact: Contact, terminal| {
            let node = contact.node;
            let usable = window.contains(node)
                && self.moves.layers.contains(node.layer)
                && self.field.admits(lattice.size().index(node));
            if usable {
                let shared = spot.origin.map_or(0.0, |origin| octile(origin, contact.anchor) * SHARED_LINK_SHARE);
                let length = lattice.place(node).distance(contact.anchor) + shared;
                let cost = (length * f64::from(STEP) / lattice.pitch().f64()) as u32;
                ports.push(Access { contact, cost, terminal, piece: spot.piece });
            }
            usable
        };
        match spot.what {
            Member::Routed(copper) if !self.plan.may_fork && !is_pinned(copper.item()) => {}
            Member::Routed(copper) => lattice.contacts_on(&copper, |contact| {
                if self.loose_ends.may_join(&copper, contact.anchor) {
                    offer(contact, None);
                }
            }),
            Member::Landing(terminal, number) => {
                let contacts = self.router.contacts(self.plan, terminal, number);
                // Cells that only just let a track's end overlap the copper serve where none inside does.
                for tier in [&contacts.inside, &contacts.beside] {
                    if tier.iter().filter(|&&contact| offer(contact, Some(terminal))).count() > 0 {
                        break;
                    }
                }
            }
            Member::Fills(terminal) => {
                for (layer, fill) in &self.plan.terminal(terminal).fills {
                    lattice
                        .contacts_in_fill(fill, area, FILL_DEPTH, *layer, |contact| _ = offer(contact, Some(terminal)));
                }
            }
        }
    }
}

fn wave_ports<'a>(accesses: impl Iterator<Item = &'a Access>) -> Vec<Port> {
    accesses.map(|access| Port { node: access.contact.node, cost: access.cost }).collect()
}
