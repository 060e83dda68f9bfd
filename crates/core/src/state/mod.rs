//! The state of a routing job: each net's plan and copper, the exact layout, and the grid.
//!
//! Every change goes through the methods here, which keep the three in step. `&Router` is the read-only side, which
//! threads share. The layout follows each change at once; the grid catches up when a [`View`] is taken, as a search must.

mod contacts;
mod legality;
#[cfg(test)]
mod tests;
mod transaction;

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use contacts::ContactCache;
use copperwave_board::{Board, Copper, LayerSet, NetId, Routing};
use copperwave_grid::{Grid, Node, Profile};
use copperwave_layout::{CopperId, Layout, Separations};
use rustc_hash::FxHashMap;

use crate::clock::Clock;
use crate::net::{NetPlan, Plan, Relaxations, Wiring, unpinned};
use crate::params::survey::MANY_CELLS;
use crate::process::Process;
use crate::survey::{GridError, survey};
use crate::wave::{WaveKind, Waves};

pub use legality::Guard;
pub use transaction::Checkpoint;

/// Paints tolls on a fresh grid.
pub type Painter<'a> = &'a (dyn Fn(&mut Grid, &Plan) + Sync);

/// Is shown the layout after each change to its copper, trials and conflicts included.
pub type Onlooker<'a> = &'a (dyn Fn(&Layout) + Sync);

/// How a job is to be routed, beyond what the plan says of each net.
pub struct Setup<'a> {
    pub wave: WaveKind,
    /// Cells from one track to the next on the first grid.
    pub fineness: f64,
    pub clock: &'a Clock<'a>,
    pub painter: Painter<'a>,
    pub process: Option<Box<dyn Process>>,
}

#[derive(Clone, Debug, Default)]
pub struct NetState {
    /// The connections that its wiring leaves open.
    pub missing: usize,
    /// Those that it has been granted, on top of its plan's.
    pub relaxations: Relaxations,
    /// How often it has been ripped up.
    pub tries: u32,
    /// The cells that its last search expanded.
    pub last_work: u64,
    /// Invariant: this and `fittings` are sorted, and the ids are the layout's for each of their tracks and vias.
    wiring: Arc<Wiring>,
    ids: Vec<CopperId>,
    fittings: Vec<Copper>,
    fitting_ids: Vec<CopperId>,
}

/// A new wiring for a net, as a search found it.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub wiring: Wiring,
    /// Connections that could not be made.
    pub missing: usize,
    /// Cells expanded.
    pub work: u64,
}

pub struct Router<'a> {
    layout: Layout<'a>,
    plan: Plan,
    grid: Grid,
    nets: Vec<NetState>,
    /// By net.
    contacts: Vec<ContactCache>,
    guards: Vec<Guard>,
    /// By [`CopperId`]: the last moment at which it was found to be in no conflict. Only later copper need be asked about.
    clear_at: Vec<AtomicU32>,
    waves: Waves,
    clock: &'a Clock<'a>,
    painter: Painter<'a>,
    process: Option<Box<dyn Process>>,
    onlooker: Option<Onlooker<'a>>,
    work: u64,
    connections: usize,
}

/// A router whose grid shows all its copper on the maps that some nets' searches read.
#[derive(Clone, Copy)]
pub struct View<'r>(&'r Router<'r>);

impl<'r> View<'r> {
    pub fn router(self) -> &'r Router<'r> {
        self.0
    }
}

impl<'r> Deref for View<'r> {
    type Target = Router<'r>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

/// Reading.
impl<'a> Router<'a> {
    pub fn board(&self) -> &'a Board {
        self.layout.board()
    }

    #[inline]
    pub fn layout(&self) -> &Layout<'a> {
        &self.layout
    }

    #[inline]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Its lattice and cost map are always up to date; its maps of cells only in a [`View`].
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn waves(&self) -> &Waves {
        &self.waves
    }

    pub fn clock(&self) -> &'a Clock<'a> {
        self.clock
    }

    pub fn process(&self) -> Option<&dyn Process> {
        self.process.as_deref()
    }

    /// Those that the nets lacked at the start.
    pub fn connections(&self) -> usize {
        self.connections
    }

    /// Cells expanded so far, which stands in for the time taken.
    pub fn work(&self) -> u64 {
        self.work
    }

    #[inline]
    pub fn net(&self, net: NetId) -> &NetState {
        &self.nets[net.index()]
    }

    #[inline]
    pub fn wiring(&self, net: NetId) -> &Wiring {
        &self.net(net).wiring
    }

    /// A net's copper that is no part of its tree, such as stitching vias. Nothing rips it up, prunes or tidies it.
    pub fn fittings(&self, net: NetId) -> &[Copper] {
        &self.net(net).fittings
    }

    /// All that a search under this plan is allowed.
    pub fn relaxations(&self, plan: &NetPlan) -> Relaxations {
        let all = plan.relaxations.union(self.net(plan.net).relaxations);
        Relaxations { via_in_pad: all.via_in_pad && plan.vias_in_pads_allowed, ..all }
    }

    pub fn routed_nets(&self) -> Vec<NetId> {
        self.plan.routed().map(|plan| plan.net).collect()
    }

    pub fn missing(&self) -> usize {
        self.nets.iter().map(|net| net.missing).sum()
    }

    /// All routed tracks and vias, net by net.
    pub fn routing(&self) -> Routing {
        let mut routing = Routing::default();
        let mut added: Vec<_> = self.layout.added().map(|(_, copper)| unpinned(*copper)).collect();
        added.sort_unstable();
        for copper in added {
            match copper {
                Copper::Track(track) => routing.tracks.push(track),
                Copper::Via(via) => routing.vias.push(via),
            }
        }
        routing
    }

    pub fn end_stage(&self, stage: &str) {
        if cfg!(debug_assertions) {
            self.assert_in_step();
        }
        self.clock.end_stage(stage, self.work);
    }

    /// Panics unless the layout holds just the nets' copper, and each net's count of open connections is true.
    pub fn assert_in_step(&self) {
        let in_layout: FxHashMap<_, _> = self.layout.added().collect();
        let mut owned = 0;
        for (plan, state) in self.plan.nets().zip(&self.nets) {
            assert_eq!(state.missing, plan.missing(&state.wiring), "open connections of {:?}", plan.net);
            for (copper, ids) in [(&state.wiring.copper, &state.ids), (&state.fittings, &state.fitting_ids)] {
                assert!(copper.iter().map(Some).eq(ids.iter().map(|id| in_layout.get(id).copied())));
                assert!(copper.iter().all(|copper| copper.net() == Some(plan.net)));
                owned += copper.len();
            }
        }
        assert_eq!(owned, in_layout.len(), "the layout has copper that no net owns");
    }
}

/// Changing.
impl<'a> Router<'a> {
    /// Invariant: `layout` has no added copper, and `plan` was made for it.
    pub fn new(layout: Layout<'a>, plan: Plan, setup: Setup<'a>) -> Result<Self, GridError> {
        let Setup { wave, fineness, clock, painter, process } = setup;
        let grid = survey(&layout, &plan, fineness, (0.0, 0.0))?;
        let bare = Wiring::default();
        let nets: Vec<_> =
            plan.nets().map(|net| NetState { missing: net.missing(&bare), ..NetState::default() }).collect();
        let (contacts, guards, waves) = (Vec::new(), Vec::new(), Waves::new(wave));
        let connections = nets.iter().map(|net| net.missing).sum();
        let mut router = Self {
            layout,
            plan,
            grid,
            nets,
            contacts,
            guards,
            clear_at: Vec::new(),
            waves,
            clock,
            painter,
            process,
            onlooker: None,
            work: 0,
            connections,
        };
        router.draw_grid();
        Ok(router)
    }

    /// Carries on, with all copper as it is, on a new grid without history. `shift` is a share of its pitch each way.
    pub fn regrid(&mut self, fineness: f64, shift: (f64, f64)) -> Result<(), GridError> {
        self.grid = survey(&self.layout, &self.plan, fineness, shift)?;
        self.draw_grid();
        Ok(())
    }

    /// For searches by these nets, and no others.
    pub fn view(&mut self, nets: &[NetId]) -> View<'_> {
        let plans = nets.iter().map(|&net| self.plan.net(net));
        self.view_with(plans.flat_map(|plan| plan.reads(self.relaxations(plan))).collect())
    }

    /// For searching under a plan that is not the net's own: at another width, say, or between two chosen terminals.
    pub fn view_for(&mut self, plan: &NetPlan) -> View<'_> {
        self.view_with(plan.reads(self.relaxations(plan)).collect())
    }

    /// Invariant: `wiring` is sorted, and its ties are to the terminals of the net's plan.
    pub fn rewire(&mut self, net: NetId, wiring: Wiring) {
        let missing = self.plan.net(net).missing(&wiring);
        self.replace_wiring(net, Arc::new(wiring), missing);
    }

    pub fn unpin(&mut self, net: NetId) {
        self.rewire(net, self.wiring(net).repinned(|_, _| false));
    }

    /// Invariant: the search ran under the net's own plan.
    pub fn commit(&mut self, net: NetId, attempt: Attempt) {
        self.work += attempt.work;
        self.nets[net.index()].last_work = attempt.work;
        self.replace_wiring(net, Arc::new(attempt.wiring), attempt.missing);
    }

    /// Gives a net another plan, and a wiring whose ties are to the terminals of that plan.
    pub fn replan(&mut self, plan: NetPlan, wiring: Wiring) {
        let net = plan.net;
        self.replace_plan(Arc::new(plan));
        self.rewire(net, wiring);
    }

    /// Replaces a net's [fittings](Self::fittings). Whether they are legal is for the caller to ask first.
    pub fn refit(&mut self, net: NetId, mut fittings: Vec<Copper>) {
        fittings.sort_unstable();
        fittings.dedup();
        let state = &mut self.nets[net.index()];
        let (old, old_ids) = (std::mem::take(&mut state.fittings), std::mem::take(&mut state.fitting_ids));
        let ids = self.exchange(&old, &old_ids, &fittings);
        let state = &mut self.nets[net.index()];
        (state.fittings, state.fitting_ids) = (fittings, ids);
    }

    /// The same for some more of them.
    pub fn add_fittings(&mut self, net: NetId, fittings: impl IntoIterator<Item = Copper>) {
        for copper in fittings {
            if let Err(place) = self.fittings(net).binary_search(&copper) {
                let id = self.exchange(&[], &[], &[copper])[0];
                self.nets[net.index()].fittings.insert(place, copper);
                self.nets[net.index()].fitting_ids.insert(place, id);
            }
        }
    }

    /// For code that works on a layout and knows no router. What `add` puts in it, and returns, becomes fittings.
    pub fn adopt_fittings(&mut self, add: impl FnOnce(&mut Layout<'a>, &Plan) -> Vec<CopperId>) {
        let ids = add(&mut self.layout, &self.plan);
        let added: Vec<_> = ids.into_iter().rev().filter_map(|id| self.layout.remove(id)).collect();
        for copper in added.into_iter().rev() {
            let Some(net) = copper.net() else { continue };
            self.add_fittings(net, [copper]);
        }
    }

    /// Cuts every wiring down to what `kept` leaves of it, and forgets all tries.
    pub fn start_over(&mut self, kept: impl Fn(&Wiring) -> Wiring) {
        for net in self.routed_nets() {
            self.rewire(net, kept(self.wiring(net)));
            self.forget_tries(net);
        }
    }

    pub fn grant(&mut self, net: NetId, relaxations: Relaxations) {
        self.nets[net.index()].relaxations = relaxations;
    }

    pub fn count_try(&mut self, net: NetId) {
        self.nets[net.index()].tries += 1;
    }

    pub fn forget_tries(&mut self, net: NetId) {
        self.nets[net.index()].tries = 0;
    }

    pub fn add_work(&mut self, cells: u64) {
        self.work += cells;
    }

    /// Makes cells dearer for every net.
    pub fn add_history(&mut self, cells: &[Node], amount: u32) {
        cells.iter().for_each(|&node| self.grid.costs.add_history(node, amount));
    }

    /// Scales all history by `kept` out of 256.
    pub fn fade_history(&mut self, kept: u32) {
        self.grid.costs.fade_history(kept);
    }

    /// Changes the gaps between domains. Copper that no longer keeps them is in conflict.
    pub fn separate(&mut self, separations: Separations) {
        self.layout.separate(separations);
        self.clear_at.fill_with(AtomicU32::default);
        self.grid.forget_maps();
    }

    /// Between stages that read different maps.
    pub fn save_memory(&mut self) {
        if self.grid.lattice.size().cells() > MANY_CELLS {
            self.grid.forget_maps();
        }
    }

    pub fn show_to(&mut self, onlooker: Option<Onlooker<'a>>) {
        self.onlooker = onlooker;
    }

    pub fn set_guards(&mut self, guards: Vec<Guard>) {
        self.guards = guards;
    }

    pub fn set_process(&mut self, process: Box<dyn Process>) {
        self.process = Some(process);
    }
}

/// Keeping in step.
impl Router<'_> {
    fn draw_grid(&mut self) {
        (self.painter)(&mut self.grid, &self.plan);
        self.plan.nets().for_each(|plan| self.grid.let_vias_ignore(plan.net, plan.yielding_layers()));
        self.contacts = self.plan.nets().map(ContactCache::new).collect();
    }

    fn view_with(&mut self, maps: Vec<(Profile, LayerSet)>) -> View<'_> {
        self.grid.update(&self.layout, &maps);
        View(self)
    }

    /// The caller goes on to replace the wiring, whose ties are void meanwhile.
    fn replace_plan(&mut self, plan: Arc<NetPlan>) {
        let net = plan.net;
        if plan.yielding_layers() != self.plan.net(net).yielding_layers() {
            let copper = [&self.wiring(net).copper[..], self.fittings(net)].concat();
            copper.iter().for_each(|&copper| self.grid.claim(copper, -1));
            self.grid.let_vias_ignore(net, plan.yielding_layers());
            copper.iter().for_each(|&copper| self.grid.claim(copper, 1));
        }
        self.contacts[net.index()] = ContactCache::new(&plan);
        self.plan.replace(plan);
    }

    fn replace_wiring(&mut self, net: NetId, wiring: Arc<Wiring>, missing: usize) {
        debug_assert!(wiring.is_sorted());
        debug_assert!(wiring.ties.iter().all(|tie| tie.terminal.0 < self.plan.net(net).terminals.len()));
        let state = &mut self.nets[net.index()];
        let (old, old_ids) = (std::mem::replace(&mut state.wiring, wiring.clone()), std::mem::take(&mut state.ids));
        state.missing = missing;
        self.nets[net.index()].ids = self.exchange(&old.copper, &old_ids, &wiring.copper);
    }

    /// Touches only the copper that differs between two sorted lists. Returns the ids of `new`.
    fn exchange(&mut self, old: &[Copper], old_ids: &[CopperId], new: &[Copper]) -> Vec<CopperId> {
        let (mut kept, mut next) = (vec![None; new.len()], 0);
        for (copper, &id) in old.iter().zip(old_ids) {
            next += new[next..].iter().take_while(|&other| other < copper).count();
            if new.get(next) == Some(copper) {
                (kept[next], next) = (Some(id), next + 1);
            } else {
                self.layout.remove(id);
                self.grid.claim(*copper, -1);
            }
        }
        let id_of = |(copper, kept): (&Copper, Option<CopperId>)| {
            kept.unwrap_or_else(|| {
                self.grid.claim(*copper, 1);
                let id = self.layout.add(*copper);
                self.clear_at.resize_with(self.clear_at.len().max(id.index() + 1), AtomicU32::default);
                self.clear_at[id.index()] = AtomicU32::default();
                id
            })
        };
        let ids = new.iter().zip(kept).map(id_of).collect();
        self.onlooker.inspect(|show| show(&self.layout));
        ids
    }
}
