//! The ladder of effort: each rung costs more than the last, and is climbed only if the board is still open.

use copperwave_board::{NetId, Nm};

use crate::field::{Leave, Prices};
use crate::legalise::{fill_in, lift_disputes};
use crate::negotiate::{Negotiation, Terms};
use crate::router::Router;
use crate::survey::survey;
use crate::tune;
use crate::wiring::Wiring;

pub fn first_prices() -> Prices {
    Prices {
        overlap: None,
        via: Nm::from_mm(tune!("VIA", 8.0)),
        cross_grain: tune!("GRAIN", 3) as u32,
        front_upright: false,
        greed: tune!("GREED", 1.5),
    }
}

/// Poured nets first, as they give way most easily later; then short nets before long ones.
pub fn order(router: &Router, seed: u64) -> Vec<NetId> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut nets = router.routed_nets();
    nets.sort_by_cached_key(|&net| {
        let plan = router.plan.net(net);
        let jitter = if seed == 0 { 100 } else { random.i64(50..200) };
        (plan.poured.is_empty(), (plan.bounds().width() + plan.bounds().height()) * jitter)
    });
    nets
}

/// Leaves the router with the best legal routing found.
pub fn climb(router: &mut Router, seed: u64) {
    let order = order(router, seed);
    let prices = first_prices();
    let offer = Leave { neck_down: true, ..Leave::default() };
    let terms =
        Terms { prices, on_offer: offer, patience: tune!("PAT", 30) as u32, stamina: tune!("STAM", 30e6) as u64 };
    let mut negotiation = Negotiation::new(router, &order, terms);
    let mut best: Option<(usize, Vec<Wiring>)> = None;
    for rung in 0..tune!("RUNGS", 4) as usize {
        if rung == 1 && !router.plan.planes.is_empty() {
            negotiation.terms.on_offer.cross_planes = true;
        } else if rung == 1 {
            continue;
        } else if rung > 1 {
            let Ok(grid) = survey(
                &router.layout,
                &router.plan,
                tune!("K2", 4),
                (0.37 * rung as f64 % 1.0, 0.61 * rung as f64 % 1.0),
            ) else {
                break;
            };
            router.use_grid(grid);
            negotiation.terms.patience *= 2;
            negotiation.terms.stamina *= 2;
            negotiation.terms.on_offer.via_in_pad = rung > 2;
        }
        log::debug!("rung {rung}");
        let settled = negotiation.run(router);
        if settled && router.missing() == 0 {
            return;
        }
        let disputed = router.wirings();
        if let Some((_, calmest)) = negotiation.calmest.take().filter(|_| !settled) {
            router.restore(&calmest);
        }
        lift_disputes(router);
        fill_in(router, &order, &prices);
        log::debug!("legal with {} connections missing", router.missing());
        if best.as_ref().is_none_or(|(missing, _)| router.missing() < *missing) {
            best = Some((router.missing(), router.wirings()));
        }
        if router.missing() == 0 || router.clock.has_run_out() {
            break;
        }
        router.restore(&disputed);
        negotiation.reopen(router);
    }
    if let Some((_, wirings)) = best {
        router.restore(&wirings);
    }
}
