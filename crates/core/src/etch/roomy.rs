//! Spends spare room on what etching forgives: first wide gaps, then wide tracks.

use copperwave_board::{Copper, NetId, Nm, Track};

use super::Etch;
use crate::graph::Graph;
use crate::improve::improve;
use crate::router::Router;
use crate::tidy;
use crate::wiring::Wiring;

/// Each width that tracks grow to, with the gap that they must leave at it. All nets take each step together, so that
/// neighbours share the room between them.
const STEPS: [(Nm, Nm); 2] = [(Nm::from_um(450), Nm::from_um(240)), (Nm::from_um(800), Nm::from_um(400))];

/// A track is tried at a new width in pieces of about this length.
const PIECE: Nm = Nm::from_um(400);

/// A wide stretch that is shorter would only be a lump.
const SHORTEST_WIDE: Nm = Nm::from_um(2500);

/// The room beyond the clearance that tracks move aside for: enough for the last step.
const COMFORT: Nm = Nm::from_um(700);

pub fn use_spare_room(router: &mut Router, nets: &[NetId]) {
    let Some(etch) = router.plan.etch else { return };
    tidy::spread(router, nets, COMFORT);
    for step in STEPS {
        improve(router, nets, false, |router, net| (Some(widened(router, etch, net, step)), 0));
    }
}

fn widened(router: &Router, etch: Etch, net: NetId, (width, gap): (Nm, Nm)) -> Wiring {
    let extra = (gap - router.board().net(net).class.clearance).max(Nm::ZERO);
    let fits = |track: Track, width| router.layout.is_clear(&Copper::Track(Track { width, ..track }));
    let grows = |track: Track| {
        !etch.is_link(&track) && track.width < width && fits(track, width + extra * 2) && fits(track, width)
    };
    let old = &router.net(net).wiring;
    let vias = old.copper.iter().filter(|copper| matches!(copper, Copper::Via(_)));
    let mut wiring = Wiring { copper: vias.copied().collect(), ties: old.ties.clone() };
    for run in Graph::new(old).runs() {
        let tracks = run.points.windows(2).map(|pair| Track { start: pair[0], end: pair[1], ..run.sample });
        let pieces: Vec<_> = tracks.flat_map(pieces).map(|piece| (piece, grows(piece))).collect();
        for stretch in pieces.chunk_by(|a, b| a.1 == b.1) {
            let length: Nm = stretch.iter().map(|(piece, _)| piece.length()).sum();
            let is_wide = stretch[0].1 && (length >= SHORTEST_WIDE || stretch.len() == pieces.len());
            let width = if is_wide { width } else { run.sample.width };
            stretch.iter().for_each(|&(piece, _)| wiring.add_track(Track { width, ..piece }));
        }
    }
    wiring.normalised()
}

fn pieces(track: Track) -> impl Iterator<Item = Track> {
    let count = (track.length().0 / PIECE.0).max(1);
    let at = move |piece: i64| track.start.part_way(track.end, piece, count);
    (0..count).map(move |piece| Track { start: at(piece), end: at(piece + 1), ..track })
}
