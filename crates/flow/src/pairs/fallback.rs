//! Neither coupling nor bad luck must be what leaves a board unfinished.

use copperwave_board::{Cause, CompromiseKind};

use crate::job::{Outcome, RouteError, Settings};

/// With no more than this open for want of room, another seed may well finish a board.
const NEAR_MISS: usize = 8;

/// `route` is told whether to couple pairs, and says whether it coupled any.
pub fn coupled_unless_worse(
    settings: &Settings,
    route: impl Fn(&Settings, bool) -> Result<(Outcome, bool), RouteError>,
) -> Result<Outcome, RouteError> {
    let (mut best, is_coupled) = route(settings, true)?;
    let reseeded = (Settings { seed: settings.seed.wrapping_add(1), ..*settings }, true);
    let uncoupled = is_coupled.then_some((*settings, false));
    // A starved thermal is mostly bad luck, which another seed mends without giving up the pairs.
    let tries = match may_be_closed(&best) {
        true => [uncoupled, (best.open.len() <= NEAR_MISS).then_some(reseeded)],
        false => [Some(reseeded), uncoupled],
    };
    for (settings, couples) in tries.into_iter().flatten() {
        if best.cut_short || !(may_be_closed(&best) || is_starved(&best)) {
            break;
        }
        log::debug!("trying again, {} coupling", if couples { "with" } else { "without" });
        let other = route(&settings, couples)?.0;
        let (work, cut_short) = (best.work + other.work, other.cut_short);
        let is_better = !cut_short && (other.open.len(), is_starved(&other)) < (best.open.len(), is_starved(&best));
        best = Outcome { work, cut_short, ..if is_better { other } else { best } };
    }
    Ok(best)
}

/// Whether a connection is open that would have a path on an empty board.
fn may_be_closed(outcome: &Outcome) -> bool {
    outcome.open.iter().any(|open| matches!(open.cause, Cause::Congestion { .. }))
}

fn is_starved(outcome: &Outcome) -> bool {
    outcome.compromises.iter().any(|found| matches!(found.kind, CompromiseKind::StarvedThermal { .. }))
}
