//! The state of a routing job: each net's wiring, held in step with the exact layout and the grid.

use std::sync::{Arc, OnceLock};

use copperwave_board::{Board, Copper, LayerId, LayerSet, NetId, Nm, Routing, Shape, Track, nearest_on_segment};
use copperwave_grid::{Claim, Contact, Grid};
use copperwave_layout::{CopperId, FillIndex, Layout, Obstruction, Owner, Role};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::clock::Clock;
use crate::connect::{Attempt, missing};
use crate::field::Leave;
use crate::pairs::Pairs;
use crate::plan::{Landing, NetPlan, Plan, TerminalId};
use crate::race::Waves;
use crate::wiring::Wiring;

#[derive(Clone, Debug, Default)]
pub struct NetState {
    pub wiring: Wiring,
    /// The layout's id for each piece of the wiring's copper.
    ids: Vec<CopperId>,
    pub missing: usize,
    pub leave: Leave,
    /// How often it has been ripped up.
    pub tries: u32,
    /// The cells that its last search expanded.
    pub last_work: u64,
}

#[derive(Debug, Default)]
pub struct Contacts {
    pub inside: Vec<Contact>,
    pub beside: Vec<Contact>,
}

/// A fill from which other nets' new copper must keep a gap.
pub struct Guard {
    pub net: NetId,
    pub layer: LayerId,
    pub gap: Nm,
    pub fill: Arc<FillIndex>,
}

pub struct Router<'a> {
    pub layout: Layout<'a>,
    pub plan: Plan,
    pub grid: Grid,
    pub waves: Waves,
    pub pairs: Pairs,
    pub clock: &'a Clock<'a>,
    /// Cells expanded so far: the measure of effort.
    pub work: u64,
    pub guarded: Vec<Guard>,
    nets: Vec<NetState>,
    /// Copper that the layout has gained or lost since the grid last saw it.
    unseen: FxHashMap<Copper, i16>,
    /// By net, terminal and landing, found when first needed.
    contacts: Vec<Vec<Vec<OnceLock<Contacts>>>>,
}

impl<'a> Router<'a> {
    pub fn new(layout: Layout<'a>, plan: Plan, grid: Grid, waves: Waves, clock: &'a Clock<'a>) -> Self {
        let state = |net: &NetPlan| NetState { missing: net.connections(), ..NetState::default() };
        let nets = plan.nets.iter().map(state).collect();
        let contacts = plan.nets.iter().map(no_contacts).collect();
        let mut router = Self {
            layout,
            plan,
            grid,
            waves,
            pairs: Pairs::default(),
            clock,
            work: 0,
            guarded: Vec::new(),
            nets,
            unseen: FxHashMap::default(),
            contacts,
        };
        router.draw_maps();
        router
    }

    pub fn board(&self) -> &'a Board {
        self.layout.board()
    }

    #[inline]
    pub fn net(&self, net: NetId) -> &NetState {
        &self.nets[net.index()]
    }

    pub fn count_try(&mut self, net: NetId) {
        self.nets[net.index()].tries += 1;
    }

    pub fn forget_tries(&mut self, net: NetId) {
        self.nets[net.index()].tries = 0;
    }

    pub fn end_stage(&self, stage: &str) {
        self.clock.end_stage(stage, self.work);
    }

    /// Whether a track is narrower than its net should be on its layer.
    pub fn is_neck(&self, track: &Track) -> bool {
        track.net.is_some_and(|net| track.width < self.board().track_widths(net, track.layer).preferred)
    }

    pub fn routed_nets(&self) -> Vec<NetId> {
        self.plan.routed().map(|plan| plan.net).collect()
    }

    pub fn missing(&self) -> usize {
        self.nets.iter().map(|net| net.missing).sum()
    }

    pub fn grant(&mut self, net: NetId, leave: Leave) {
        let before = std::mem::replace(&mut self.nets[net.index()].leave, leave);
        if leave.neck_down && !before.neck_down {
            self.draw_maps();
        }
    }

    /// Carries on, with all wiring as it is, on another grid.
    pub fn use_grid(&mut self, grid: Grid) {
        self.grid = grid;
        self.unseen.clear();
        self.contacts = self.plan.nets.iter().map(no_contacts).collect();
        self.draw_maps();
    }

    /// Gives a net other terminals. Its wiring's ties are void until it is rewired.
    pub fn replan(&mut self, plan: NetPlan) {
        let net = plan.net;
        self.contacts[net.index()] = no_contacts(&plan);
        self.plan.nets[net.index()] = plan;
    }

    fn draw_maps(&mut self) {
        self.update_claims();
        let mut profiles = Vec::new();
        for plan in self.plan.routed() {
            let widths = if self.net(plan.net).leave.neck_down { &plan.widths[..] } else { &plan.widths[..1] };
            profiles.extend(widths.iter().map(|&width| plan.track_profile(width)).chain([plan.via_profile()]));
        }
        let plan = &self.plan;
        self.grid.add_maps(&self.layout, &profiles, |copper| claims_vias(plan, copper));
    }

    pub fn commit(&mut self, net: NetId, attempt: Attempt) {
        self.commit_all(vec![(net, attempt)]);
    }

    pub fn commit_all(&mut self, attempts: Vec<(NetId, Attempt)>) {
        for (net, attempt) in attempts {
            self.work += attempt.work;
            self.nets[net.index()].last_work = attempt.work;
            self.replace(net, attempt.wiring, attempt.missing);
        }
        self.update_claims();
    }

    /// Invariant: `wiring` is sorted.
    pub fn rewire(&mut self, net: NetId, wiring: Wiring) {
        self.rewire_unseen(net, wiring);
        self.update_claims();
    }

    /// Changes the layout at once. The grid does not see it until [`Self::update_claims`].
    pub fn rewire_unseen(&mut self, net: NetId, wiring: Wiring) {
        let missing = missing(self.plan.net(net), &wiring);
        self.replace(net, wiring, missing);
    }

    pub fn update_claims(&mut self) {
        let changes = self.unseen.drain().filter(|&(_, count)| count != 0);
        let claims: Vec<_> = changes
            .map(|(copper, count)| Claim { copper, count, bars_vias: claims_vias(&self.plan, &copper) })
            .collect();
        self.grid.claim(&self.layout, &claims);
    }

    /// Touches only the copper that differs.
    fn replace(&mut self, net: NetId, wiring: Wiring, missing: usize) {
        let state = &mut self.nets[net.index()];
        let (old, old_ids) = (std::mem::take(&mut state.wiring.copper), std::mem::take(&mut state.ids));
        for (copper, &id) in old.iter().zip(&old_ids) {
            if wiring.copper.binary_search(copper).is_err() {
                self.layout.remove(id);
                *self.unseen.entry(*copper).or_default() -= 1;
            }
        }
        for copper in &wiring.copper {
            state.ids.push(old.binary_search(copper).map(|index| old_ids[index]).unwrap_or_else(|_| {
                *self.unseen.entry(*copper).or_default() += 1;
                self.layout.add(*copper)
            }));
        }
        (state.wiring, state.missing) = (wiring, missing);
    }

    /// Lifts all routed copper and forgets all disputes.
    pub fn start_over(&mut self) {
        for net in self.routed_nets() {
            self.rewire(net, Wiring::default());
            self.forget_tries(net);
        }
    }

    pub fn wirings(&self) -> Vec<Wiring> {
        self.nets.iter().map(|net| net.wiring.clone()).collect()
    }

    pub fn restore(&mut self, wirings: &[Wiring]) {
        for (net, wiring) in self.board().net_ids().zip(wirings) {
            if *wiring != self.net(net).wiring {
                self.rewire_unseen(net, wiring.clone());
            }
        }
        self.update_claims();
    }

    /// All that a net's copper comes too near to, with the index of that copper in its wiring.
    pub fn conflicts(&self, net: NetId) -> Vec<(usize, Obstruction<'_>)> {
        /// Fewer pieces are not worth sharing among threads.
        const MANY: usize = 48;
        let state = self.net(net);
        let of_piece = |(index, (copper, &id))| {
            let mut found = Vec::new();
            self.layout.any_obstruction(copper, |obstruction| {
                found.extend((obstruction.part.owner != Owner::Added(id)).then_some((index, obstruction)));
                false
            });
            found
        };
        state.wiring.copper.par_iter().zip(&state.ids).enumerate().with_min_len(MANY).flat_map_iter(of_piece).collect()
    }

    /// Whether a net's present wiring could be replaced by this one without breaking a rule.
    pub fn would_be_legal(&self, net: NetId, wiring: &Wiring) -> bool {
        let old = &self.net(net).wiring.copper;
        self.plan.etch.is_none_or(|etch| etch.can_make(wiring))
            && wiring
                .copper
                .iter()
                .filter(|copper| old.binary_search(copper).is_err())
                .all(|copper| self.fits(copper, wiring.copper.iter().copied()))
    }

    /// Whether copper is clear of all but its net's routed copper, for which `own` stands in.
    pub fn fits(&self, copper: &Copper, mut own: impl Iterator<Item = Copper>) -> bool {
        let is_own = |obstruction: &Obstruction| {
            matches!(obstruction.part.owner, Owner::Added(_)) && obstruction.part.net == copper.net()
        };
        let crowds = |other: Copper| match (copper, &other) {
            (Copper::Via(via), Copper::Via(neighbour)) if via != neighbour => {
                let spacing = self.layout.spacing_to(copper, other.item(), Role::Copper, other.layers(), true);
                spacing.is_some_and(|spacing| neighbour.shape().distance_to(via.at) < spacing.from_centre.f64())
            }
            _ => false,
        };
        !self.layout.any_obstruction(copper, |obstruction| !is_own(&obstruction))
            && (matches!(copper, Copper::Track(_)) || !own.any(crowds))
    }

    /// Whether copper would take room from a guarded fill. Vias may always pass through planes.
    pub fn bites_fill(&self, copper: &Copper) -> bool {
        let (a, b) = copper.ends();
        let layers = if let Copper::Via(via) = copper { via.layers.without(self.plan.planes) } else { copper.layers() };
        let shape = Shape::Capsule { a, b, radius: copper.radius() };
        self.guarded.iter().any(|guard| {
            Some(guard.net) != copper.net() && layers.contains(guard.layer) && guard.fill.is_within(&shape, guard.gap)
        })
    }

    pub fn contacts(&self, plan: &NetPlan, terminal: TerminalId, landing: usize) -> &Contacts {
        self.contacts[plan.net.index()][terminal.0][landing]
            .get_or_init(|| self.find_contacts(plan, &plan.terminals[terminal.0].landings[landing]))
    }

    fn find_contacts(&self, plan: &NetPlan, landing: &Landing) -> Contacts {
        let lattice = &self.grid.lattice;
        let margin = plan.overhang();
        let mut found = Vec::new();
        for layer in (landing.layers & plan.layers).iter() {
            lattice.contacts_in(&landing.shape, margin, landing.spine.0, layer, &mut found);
        }
        // Cells beyond the outline are not blocked, only fenced off.
        let meets_edge = self
            .layout
            .any_near(landing.shape.bounds().grown(margin), LayerSet::first(1), |part| part.role == Role::Edge);
        if meets_edge {
            found.retain(|contact| self.layout.is_on_board(lattice.place(contact.node)));
        } else if !self.layout.is_on_board(landing.spine.0) {
            found.clear();
        }
        for contact in &mut found {
            contact.anchor = nearest_on_segment(lattice.place(contact.node), landing.spine.0, landing.spine.1);
        }
        let (inside, beside) =
            found.into_iter().partition(|contact| landing.shape.contains(lattice.place(contact.node)));
        Contacts { inside, beside }
    }

    /// All routed tracks and vias, net by net.
    pub fn routing(&self) -> Routing {
        let mut routing = Routing::default();
        let mut added: Vec<_> = self.layout.added().map(|(_, copper)| *copper).collect();
        added.sort_unstable();
        for copper in added {
            match copper {
                Copper::Track(track) => routing.tracks.push(track),
                Copper::Via(via) => routing.vias.push(via),
            }
        }
        routing
    }
}

fn no_contacts(plan: &NetPlan) -> Vec<Vec<OnceLock<Contacts>>> {
    plan.terminals.iter().map(|terminal| terminal.landings.iter().map(|_| OnceLock::new()).collect()).collect()
}

/// A track on its net's own plane only holds a way open for the fill. It steps aside for vias, which need not see it.
fn claims_vias(plan: &Plan, copper: &Copper) -> bool {
    !matches!(copper, Copper::Track(track) if track.net.is_some_and(|net| (plan.net(net).poured & plan.planes).contains(track.layer)))
}
