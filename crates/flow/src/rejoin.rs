//! Makes a finished board legal again round copper that was laid across it.

use std::collections::BTreeMap;

use copperwave_board::{Copper, NetId, Nm, Point};
use copperwave_core::complete::fill_in;
use copperwave_core::conflicts::rival;
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::{Prices, price_of};
use copperwave_core::negotiate::{Negotiation, Pace, Terms};
use copperwave_core::net::{Wiring, is_pinned};
use copperwave_core::state::Router;
use copperwave_core::strategy;

/// With more nets in the way, one of them is all but sure to find no other.
const MOST_RIVALS: usize = 8;

/// How much of a rival is ripped up round each conflict, and how far it looks for a new way.
const HOLE: Nm = Nm::from_um(3000);
const MARGIN: Nm = Nm::from_um(5000);

/// The most that a new way may cost, as a length of track.
const DEAREST_WAY: Nm = Nm::from_um(120_000);

/// The rounds of negotiation that the others get to make way.
const ROUNDS: u32 = 24;

/// What a via counts for when two routings are compared.
const VIA: Nm = Nm::from_um(3000);

/// A net's copper, as a length of track.
pub fn bulk(wiring: &Wiring) -> Nm {
    wiring.copper.iter().map(|copper| if let Copper::Track(track) = copper { track.length() } else { VIA }).sum()
}

/// The nets that are in the way of some copper, and where.
#[derive(Default)]
pub struct Rivals(BTreeMap<NetId, Vec<Point>>);

impl Rivals {
    /// For copper that is not laid yet. `None` if anything is in its way but unpinned copper of nets that may move.
    pub fn of(router: &Router, spare: &[Copper], may_move: impl Fn(NetId) -> bool) -> Option<Self> {
        let mut rivals = Self::default();
        let is_barred = spare.iter().any(|copper| {
            router.layout().any_obstruction(copper, |found| {
                let Some(net) = rival(&found).filter(|&net| may_move(net)) else { return true };
                rivals.0.entry(net).or_default().push(found.place(copper));
                is_pinned(router.layout().item(found.part.owner))
            })
        });
        (!is_barred).then_some(rivals)
    }

    pub fn one(net: NetId, place: Point) -> Self {
        Self(BTreeMap::from([(net, vec![place])]))
    }

    pub fn nets(&self) -> Vec<NetId> {
        self.0.keys().copied().collect()
    }

    /// Reroutes them near those places. Returns the [`bulk`] that they gained.
    /// After `None` the board is open or illegal, and the caller must go back.
    pub fn make_way(&self, router: &mut Router) -> Option<Nm> {
        if self.0.len() > MOST_RIVALS {
            return None;
        }
        let total = |router: &Router| self.0.keys().map(|&net| bulk(router.wiring(net))).sum::<Nm>();
        let before = total(router);
        for (&net, places) in &self.0 {
            let whole = router.wiring(net);
            router.rewire(net, whole.with_holes(places, HOLE).with_pinned_of(whole).sorted());
        }
        self.0.keys().all(|&net| join_up(router, net)).then(|| total(router) - before)
    }
}

/// Joins up `nets`, and negotiates with those in their way. Returns whether the board is then legal. It may lack more
/// connections than it did.
pub fn settle(router: &mut Router, nets: &[NetId]) -> bool {
    let terms = Terms { prices: Prices::FIRST, on_offer: None, pace: Pace::Quickening };
    Negotiation::new(router, &strategy::order(router, 0), terms).settle(router, nets, ROUNDS)
}

/// Round all that is there, within a limit. Returns whether the net is then whole and legal.
pub fn join_up(router: &mut Router, net: NetId) -> bool {
    let limit = price_of(&router.grid().lattice, DEAREST_WAY);
    let (view, bounds) = (router.view(&[net]), Bounds { margin: MARGIN, limit: Some(limit), focus: None });
    let before = view.wiring(net).clone();
    let attempt = connect(view, view.plan().net(net), before.clone(), &Prices::POLISH, bounds);
    router.commit(net, attempt);
    // There is a way, but the grid has misjudged it by a little.
    if router.net(net).missing == 0 && !router.conflicts(net).is_empty() {
        router.rewire(net, before);
        fill_in(router, &[net], &Prices::POLISH);
    }
    router.net(net).missing == 0 && router.conflicts(net).is_empty()
}
