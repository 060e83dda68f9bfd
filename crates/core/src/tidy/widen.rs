//! Keeps each neck to the shortest stretch, and as wide as fits.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, NetId, Nm, Track};

use crate::graph::Graph;
use crate::pairs::is_coupled;
use crate::router::Router;
use crate::wiring::Wiring;

/// A neck is tried at full width in pieces of about this length.
const PIECE: Nm = Nm::from_um(100);

/// A stretch at full width is not worth its two changes of width if it is shorter.
const SHORTEST_WIDE: Nm = Nm::from_um(350);

const WIDTH_STEP: i64 = 10_000;

pub fn widen_necks(router: &Router, net: NetId) -> Option<Wiring> {
    let old = &router.net(net).wiring;
    let full = |track: &Track| match is_coupled(Item::Track(track)) {
        true => track.width,
        false => router.board().track_widths(net, track.layer).preferred,
    };
    old.tracks().find(|track| track.width != full(track))?;
    let mut wiring = Wiring {
        copper: old.copper.iter().filter(|copper| matches!(copper, Copper::Via(_))).copied().collect(),
        ties: old.ties.clone(),
    };
    for run in Graph::new(old).runs() {
        let tracks = run.points.windows(2).map(|pair| Track { start: pair[0], end: pair[1], ..run.sample });
        let full = full(&run.sample);
        let pieces: Vec<_> = tracks
            .flat_map(|track| {
                if track.width >= full { vec![Track { width: full, ..track }] } else { split(router, track, full) }
            })
            .collect();
        for stretch in pieces.chunk_by(|a, b| a.width == b.width) {
            let width = stretch.iter().map(|&track| widest_fit(router, track, full)).min().unwrap_or(full);
            stretch.iter().for_each(|&track| wiring.add_track(Track { width, ..track }));
        }
    }
    Some(wiring.normalised())
}

/// The track in stretches that take the full width and stretches that keep its own.
fn split(router: &Router, track: Track, full: Nm) -> Vec<Track> {
    let fits = |start, end| {
        let wide = Copper::Track(Track { start, end, width: full, ..track });
        router.layout.is_clear(&wide) && !router.bites_fill(&wide)
    };
    if fits(track.start, track.end) {
        return vec![Track { width: full, ..track }];
    }
    let count = (track.length().0 / PIECE.0).max(1);
    let at = |piece: i64| track.start.part_way(track.end, piece, count);
    let pieces: Vec<_> = (0..count).map(|piece| (piece, fits(at(piece), at(piece + 1)))).collect();
    let stretch = |pieces: &[(i64, bool)]| {
        let (start, end) = (at(pieces[0].0), at(pieces[pieces.len() - 1].0 + 1));
        let is_wide = pieces[0].1 && start.distance(end) >= SHORTEST_WIDE.f64();
        Track { start, end, width: if is_wide { full } else { track.width }, ..track }
    };
    pieces.chunk_by(|a, b| a.1 == b.1).map(stretch).collect()
}

/// The greatest round width, from the track's own up to `most`, at which it is clear.
pub fn widest_fit(router: &Router, track: Track, most: Nm) -> Nm {
    let mut shortfall = Nm::ZERO;
    if track.width < most {
        router.layout.any_obstruction(&Copper::Track(Track { width: most, ..track }), |found| {
            shortfall = shortfall.max(found.shortfall);
            false
        });
    }
    let widest =
        if shortfall == Nm::ZERO { most } else { Nm(((most - shortfall * 2).0 - 2) / WIDTH_STEP * WIDTH_STEP) };
    if router.bites_fill(&Copper::Track(Track { width: widest, ..track })) {
        track.width.min(most)
    } else {
        widest.max(track.width.min(most))
    }
}
