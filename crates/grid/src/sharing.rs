//! Lets nets whose sizes and clearances are nearly alike share a map, on a board with too many for one each.

use copperwave_board::rules::{Place, ViaSize};
use copperwave_board::{Board, LayerId, Nm, Point, ViaKind};

use crate::profile::{Profile, ViaType};

/// Up to this many sets of rules each get exact maps. Real boards have fewer.
const MOST_EXACT: usize = 12;

/// A shared map asks for at most so much more room than a net needs: a third.
const LEAST_SHARE: f64 = 0.75;

/// For each profile that has one, a profile that needs at least as much room and whose map serves for it.
pub(crate) fn stand_ins(board: &Board, profiles: &[Profile]) -> Vec<(Profile, Profile)> {
    let mut nets: Vec<_> = profiles.iter().map(|profile| profile.net()).collect();
    nets.sort_unstable();
    nets.dedup();
    if nets.len() <= MOST_EXACT {
        return Vec::new();
    }
    let room = |profile: &Profile| profile.diameter().half() + board.greatest_clearance(profile.net());
    let mut sorted: Vec<_> =
        profiles.iter().copied().filter(|profile| !board.has_local_limits(profile.net())).collect();
    sorted.sort_by_cached_key(|profile| (drill(profile), std::cmp::Reverse(room(profile))));
    let (mut pairs, mut leader) = (Vec::new(), None::<(Profile, Profile)>);
    for profile in sorted {
        let serves = |(first, _): &(Profile, Profile)| {
            drill(first) == drill(&profile) && room(&profile).f64() >= room(first).f64() * LEAST_SHARE
        };
        leader = leader.filter(serves).or_else(|| Some((profile, widened(board, profile, room(&profile))?)));
        pairs.extend(leader.map(|(_, stand_in)| (profile, stand_in)));
    }
    pairs
}

fn drill(profile: &Profile) -> Option<(Nm, ViaKind, u32)> {
    if let Profile::Via { via, .. } = profile { Some((via.size.drill, via.kind, via.layers.0)) } else { None }
}

/// The profile that takes this much room under its class's clearance alone; `None` if a rule forbids that size.
fn widened(board: &Board, profile: Profile, room: Nm) -> Option<Profile> {
    let diameter = (room - board.net(profile.net()).class.clearance) * 2;
    let wider = match profile {
        Profile::Track { net, .. } => Profile::track(net, diameter),
        Profile::Via { net, via } => {
            Profile::Via { net, via: ViaType { size: ViaSize { diameter, ..via.size }, ..via } }
        }
    };
    let is_allowed = |layer: LayerId| {
        let probe = wider.probe(board, layer, Point::default());
        probe.radius() == diameter.half() && board.objections(&probe, Place::Elsewhere).next().is_none()
    };
    board.all_layers().iter().all(is_allowed).then_some(wider)
}
