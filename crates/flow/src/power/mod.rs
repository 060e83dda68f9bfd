//! Makes the nets that carry current strong.
//!
//! While the board is negotiated they claim room for wide trunks, and give it back where another net needs it. Once it is
//! legal, what room is left goes into wider tracks, more vias and second paths. None of that can cost a connection.

mod brace;
mod cluster;
mod direct;
mod first;
mod line;
mod needs;
mod own_copper;
mod radio;
mod regain;
mod returns;
mod room;
mod stitch;
mod traffic;
mod ways;
mod widths;

use copperwave_board::{Board, Copper, Fill, NetId, Nm};
use copperwave_circuit::Intent;
use copperwave_core::negotiate::Participant;
use copperwave_core::net::{NetPlan, Plan};
use copperwave_core::optimise::improve;
use copperwave_core::state::Router;

use self::needs::Need;
use self::room::{Room, Urgency};
use crate::job::Settings;
use crate::planes::Zoning;
use crate::reserves::{Firmness, Reserves};

pub use direct::DirectLinks;
pub use own_copper::drop_loose_fittings;
pub use regain::regain_loops;

/// Trunks give way at a stall that follows this many others. The first is mostly mended by shaking.
const STALLS_BEFORE_NARROWING: usize = 1;

pub struct Power<'p> {
    intent: &'p Intent,
    zoning: &'p Zoning,
    reserves: &'p Reserves,
    /// By net; `None` for a signal.
    needs: Vec<Option<Need>>,
    /// The widths of the trunks that have given way.
    narrowed: Vec<(NetId, Vec<Nm>)>,
}

impl<'p> Power<'p> {
    pub fn new(
        board: &Board,
        plan: &Plan,
        settings: &Settings,
        intent: &'p Intent,
        zoning: &'p Zoning,
        reserves: &'p Reserves,
    ) -> Self {
        Self {
            intent,
            zoning,
            reserves,
            needs: needs::needs(board, plan, settings, intent, zoning),
            narrowed: Vec::new(),
        }
    }

    pub fn adapt(&self, board: &Board, plan: &mut Plan) {
        for (net, need) in board.net_ids().zip(&self.needs) {
            need.inspect(|need| need.adapt(board, self.intent, self.zoning, plan.net_mut(net)));
        }
        first::put_first(board, self.intent, self.zoning, plan);
        if let Some(is_allowed) = self.intent.vias_in_pads {
            for net in board.net_ids() {
                let plan = plan.net_mut(net);
                (plan.vias_in_pads_allowed, plan.relaxations.via_in_pad) = (is_allowed, is_allowed);
            }
        }
    }

    /// Whether a net is more than a plain signal.
    pub fn looks_after(&self, net: NetId) -> bool {
        self.needs[net.index()].is_some()
    }

    /// Whether a net can take a detour for the sake of another's spare copper, and be none the worse.
    pub fn is_plain(&self, net: NetId) -> bool {
        !self.looks_after(net) && self.intent.sensitive.binary_search(&net).is_err()
    }

    /// Whether a net may get copper that no connection needs.
    pub fn is_fresh(&self, net: NetId) -> bool {
        self.needs[net.index()].is_some_and(|need| need.is_fresh)
    }

    /// Whether such copper would be allowed, and keep off the places that are kept clear, were nothing in its way.
    pub fn would_take(&self, router: &Router, net: NetId, spare: &[Copper]) -> bool {
        let Some(room) = self.room(router, net).map(|room| Room { bars: Firmness::Strict, ..room }) else {
            return false;
        };
        spare.iter().enumerate().all(|(index, copper)| match *copper {
            Copper::Track(track) => room.would_take_track(track),
            Copper::Via(via) => {
                via == room.via_at(via.at) && room.would_take_via(via.at, &spare[..index], Urgency::Useful)
            }
        })
    }

    pub fn is_ground(&self, net: NetId) -> bool {
        self.needs[net.index()].is_some_and(|need| need.is_ground)
    }

    /// Whether a net is a ground with a plane that no other net's track cuts. A supply's plane seldom reaches all its pads.
    pub fn has_whole_plane(&self, router: &Router, net: NetId) -> bool {
        let cuts = router
            .layout()
            .added()
            .filter(|(_, copper)| matches!(copper, Copper::Track(_)) && copper.net() != Some(net));
        let whole = || cuts.fold(self.zoning.planes, |planes, (_, track)| planes.without(track.layers()));
        self.zoning.has_plane(net) && self.is_ground(net) && self.zoning.poured_layers(net).meets(whole())
    }

    fn room<'r>(&'r self, router: &'r Router, net: NetId) -> Option<Room<'r>> {
        Some(Room { router, reserves: self.reserves, net, need: self.needs[net.index()]?, bars: Firmness::Pour })
    }

    /// Lets the nets whose trunks gave way look for wide ways again, in the room that is left.
    pub fn restore_trunks(&mut self, router: &mut Router) {
        for (net, trunks) in self.narrowed.drain(..) {
            router.replan(NetPlan { trunks, ..router.plan().net(net).clone() }, router.wiring(net).clone());
        }
    }

    /// Gives each track the width that its current deserves, as far as there is room.
    pub fn fit_widths(&self, router: &mut Router, nets: &[NetId]) {
        improve(router, nets, |router, net| widths::fitted(&self.room(router, net)?, self.intent));
    }

    /// Adds vias and second paths. `fills` are the board's, islands included, or none before the zones are filled.
    pub fn reinforce(&self, router: &mut Router, nets: &[NetId], fills: &[Fill]) {
        for &net in nets {
            if router.clock().has_run_out() || !self.is_fresh(net) {
                continue;
            }
            let poured = own_copper::Poured::new(router, net, fills);
            let vias = self
                .room(router, net)
                .filter(|room| !room.need.is_light)
                .map(|room| cluster::extra_vias(&room, &poured));
            router.add_fittings(net, vias.unwrap_or_default());
            let view = router.view(if poured.pieces.is_empty() { &[] } else { std::slice::from_ref(&net) });
            let vias = self.room(view.router(), net).map(|room| stitch::stitches(&room, self.intent, &poured));
            router.add_fittings(net, vias.unwrap_or_default());
            brace::brace(router, self, net, &poured);
        }
    }

    /// [`Self::reinforce`] for those of `nets` that have no zones. It comes before the filling, while the poured nets
    /// still have their skeletons, and so cannot cut one of them off.
    pub fn reinforce_unpoured(&self, router: &mut Router, nets: &[NetId]) {
        for &net in nets.iter().filter(|&&net| !self.zoning.is_poured(net)) {
            self.reinforce(router, &[net], &[]);
            drop_loose_fittings(router, net, &[]);
        }
    }
}

impl Participant for Power<'_> {
    /// Trunks go back to their class's width, and trees may take any shape. The room that is left in the end is used.
    fn give_way(&mut self, router: &mut Router, stalls: usize) -> bool {
        let wide: Vec<_> = router.plan().routed().filter(|plan| !plan.trunks.is_empty()).map(|plan| plan.net).collect();
        if wide.is_empty() || stalls < STALLS_BEFORE_NARROWING {
            return false;
        }
        log::debug!("trunks give way");
        for net in wide {
            self.narrowed.push((net, router.plan().net(net).trunks.clone()));
            let plan = NetPlan { trunks: Vec::new(), precedence: 0, ..router.plan().net(net).clone() };
            let wiring = plan.within_full_widths(router.wiring(net));
            router.replan(plan, wiring);
        }
        true
    }
}
