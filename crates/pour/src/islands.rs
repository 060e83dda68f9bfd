//! Pieces of a fill from which no path leads to a pad.

use copperwave_board::{Fill, Islands, LayerSet};
use copperwave_layout::{Connectivity, Layout};

use crate::neck_check::strictest_width;
use crate::place::Aim;

/// Removes the islands that their zones do not keep, and marks the rest.
///
/// KiCad keeps all of a zone's copper on a layer where it has nothing but islands.
pub(crate) fn remove_islands(layout: &Layout, fills: &mut Vec<Fill>, aim: Aim) {
    let board = layout.board();
    // A piece that only grazes a pad or a track would stay, and hang on a neck.
    let connectivity = match aim == Aim::Refill && strictest_width(board).is_some() {
        true => Connectivity::with_grazes(layout, fills, |_| true),
        false => poured_connectivity(layout, fills),
    };
    for fill in fills.iter_mut() {
        fill.island = !board.zone(fill.zone).teardrop;
    }
    let mut has_mainland = vec![LayerSet::NONE; board.zones.len()];
    for index in connectivity.fills_with_pads() {
        fills[index].island = false;
        let layers = &mut has_mainland[fills[index].zone.index()];
        *layers = *layers | LayerSet::only(fills[index].layer);
    }
    fills.retain(|fill| {
        let is_kept = || match board.zone(fill.zone).islands {
            Islands::Remove => false,
            Islands::Keep => true,
            Islands::KeepAbove { square_mm } => fill.region.area() >= square_mm * 1e12,
        };
        !fill.island || !has_mainland[fill.zone.index()].contains(fill.layer) || is_kept()
    });
}

/// Of the nets that have a fill.
pub(crate) fn poured_connectivity(layout: &Layout, fills: &[Fill]) -> Connectivity {
    let board = layout.board();
    let mut is_poured = vec![false; board.nets.len()];
    for net in fills.iter().filter_map(|fill| board.zone(fill.zone).net) {
        is_poured[net.index()] = true;
    }
    Connectivity::with_all_zones(layout, fills, |net| is_poured[net.index()])
}
