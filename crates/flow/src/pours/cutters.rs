//! Finds the spare vias and tracks that have cut off part of a pour, so that only they need go.

use copperwave_board::{Copper, Fill, LayerId, NetId, Nm};
use copperwave_core::state::Router;
use copperwave_layout::{Connectivity, FillIndex, Group, Role};

/// Takes out the fittings that lie between two parts of a `cut` net, but for those that each net had before. If
/// `is_thorough`, lying beside a part that has come loose is enough. Returns whether there were any.
pub fn withdraw<'f>(
    router: &mut Router,
    fills: &[Fill],
    cut: &[NetId],
    before: impl Iterator<Item = (NetId, &'f Vec<Copper>)>,
    is_thorough: bool,
) -> bool {
    let (board, layout) = (router.board(), router.layout());
    let connectivity = Connectivity::surviving_refill(layout, fills, |net| cut.contains(&net));
    let zones = board.zones.iter().filter(|zone| zone.net.is_some_and(|net| cut.contains(&net)));
    // What a fitting takes from a fill, with the neck or the thermal spoke that then goes too.
    let reach = zones.map(|zone| zone.clearance + zone.thermal_gap + zone.min_thickness * 2).max().unwrap_or(Nm::ZERO);
    let parts_of = |&net: &NetId| {
        let held = connectivity.groups(net).iter().filter(|group| !group.owners.is_empty());
        let indexed = |&fill: &usize| (fills[fill].layer, FillIndex::new(&fills[fill].region));
        let mut parts: Vec<_> = held.map(|group| (group, Vec::from_iter(group.fills.iter().map(indexed)))).collect();
        parts.sort_by_key(|(group, _)| std::cmp::Reverse(group.owners.len()));
        (net, parts)
    };
    let cuts: Vec<_> = cut.iter().map(parts_of).collect();
    let is_at_cut = |copper: &Copper| {
        let shape = copper.shape();
        let is_beside = |(group, pieces): &&(&Group, Vec<(LayerId, FillIndex)>)| {
            pieces.iter().any(|(layer, piece)| copper.layers().contains(*layer) && piece.is_within(&shape, reach))
                || layout.any_near(shape.bounds().grown(reach), copper.layers(), |part| {
                    part.role == Role::Copper
                        && group.owners.binary_search(&part.owner).is_ok()
                        && part.shape.gap(&shape) < reach.f64()
                })
        };
        cuts.iter().any(|(net, parts)| match is_thorough {
            true => parts.iter().skip(1).any(|part| is_beside(&part)),
            false => copper.net() != Some(*net) && parts.iter().filter(is_beside).count() > 1,
        })
    };
    let spared = |(net, old): (NetId, &Vec<Copper>)| {
        let kept: Vec<_> =
            router.fittings(net).iter().copied().filter(|it| old.binary_search(it).is_ok() || !is_at_cut(it)).collect();
        (kept.len() < router.fittings(net).len()).then_some((net, kept))
    };
    let changes: Vec<_> = before.filter_map(spared).collect();
    let any = !changes.is_empty();
    for (net, kept) in changes {
        log::debug!("{} fittings of {} cut a pour", router.fittings(net).len() - kept.len(), board.net(net).name);
        router.refit(net, kept);
        crate::power::drop_loose_fittings(router, net, fills);
    }
    any
}
