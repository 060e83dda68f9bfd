//! The figures of a pair as it lies, whoever routed it.

use copperwave_board::rules::Item;
use copperwave_board::{NetId, Nm, PadId, Picoseconds, Point, Rect, Slowness, Track, Via, nearest_on_segment};
use copperwave_circuit::{Intent, Role};
use copperwave_layout::Layout;

use super::find::{Pair, find};
use super::stations::Station;
use super::tracks::{pads_of, straight_tracks, track_length};
use super::way::{Way, way};
use crate::impedance::{LineFigures, Lines};

/// Tracks are looked at in pieces of about this length.
const PIECE: Nm = Nm::from_um(50);

/// Tracks have parted where this many pitches lie between them, unless they are this near to a pad of theirs.
const PARTED_PITCHES: i64 = 5;
const FAN_OUT: Nm = Nm::from_um(3000);

/// A ground's via or plated hole serves a signal's via whose centre is this near to its own.
pub const RETURN_REACH: Nm = Nm::from_um(2000);

#[derive(Clone, Debug, PartialEq)]
pub struct PairFigures {
    pub nets: [NetId; 2],
    /// Of all tracks of each net.
    pub lengths: [Nm; 2],
    /// Between its two furthest stations, if both nets join them, and with a plug the worse way round.
    pub delays: Option<[Picoseconds; 2]>,
    pub vias: [usize; 2],
    /// Those of both nets that a ground's via serves.
    pub served_vias: usize,
    /// The length of track that does not have the other net within twice the pair's gap, on the net with more of it.
    pub uncoupled: Nm,
    /// The middle and the length of the longest piece of track that runs on its own, far from any pad.
    pub parted: Option<(Point, Nm)>,
    pub line: Option<LineFigures>,
}

impl PairFigures {
    pub fn skew(&self) -> Nm {
        Nm((self.lengths[0] - self.lengths[1]).0.abs())
    }
}

/// For the pairs that have any track.
pub fn measure_pairs(layout: &Layout, intent: &Intent) -> Vec<PairFigures> {
    let lines = Lines::new(layout.board(), intent);
    let figures = find(layout.board(), intent).into_iter().map(|pair| measure(layout, intent, &lines, &pair));
    figures.filter(|figures| figures.lengths != [Nm::ZERO; 2]).collect()
}

fn measure(layout: &Layout, intent: &Intent, lines: &Lines, pair: &Pair) -> PairFigures {
    let (board, tracks) = (layout.board(), pair.nets.map(|net| straight_tracks(layout, net)));
    let lengths = pair.nets.map(|net| track_length(layout, net, &Slowness::plain(board)));
    let vias = pair.nets.map(|net| Vec::from_iter(layout.vias().filter(|via| via.net == Some(net))));
    let coupled = tracks[0].iter().filter_map(|track| {
        let gap = gap_at(track, track.start.midpoint(track.end), &tracks[1])?;
        is_coupled(pair, track, &tracks[1]).then_some((*track, Some(Nm::from_um((gap.0 + 500) / 1000))))
    });
    let worst = ways(layout, pair).into_iter().max_by_key(|[one, other]| (one.delay - other.delay).0.abs());
    PairFigures {
        nets: pair.nets,
        lengths,
        delays: worst.map(|ways| ways.map(|way| Picoseconds::of(way.delay))),
        vias: vias.each_ref().map(Vec::len),
        served_vias: vias.iter().flatten().filter(|via| has_return(layout, intent, via)).count(),
        uncoupled: uncoupled(pair, &tracks).min(lengths[0].max(lengths[1])),
        parted: parted(layout, pair, &tracks),
        line: lines.measure(coupled),
    }
}

/// Those of both nets between the pair's two furthest stations, for each of their inlets. Empty unless all are joined.
pub fn ways(layout: &Layout, pair: &Pair) -> Vec<[Way; 2]> {
    let ends = pair.stations.iter().flat_map(|from| pair.stations.iter().map(move |to| [from, to]));
    let ends = ends.max_by_key(|[from, to]| from.distance(layout.board(), to)).filter(|_| pair.stations.len() > 1);
    let [from, to] = ends.map(|ends| ends.map(Station::inlets)).unwrap_or_default();
    let between = |(from, to): (&[Vec<PadId>; 2], &[Vec<PadId>; 2])| {
        Some([way(layout, &from[0], &to[0])?, way(layout, &from[1], &to[1])?])
    };
    from.iter()
        .flat_map(|from| to.iter().map(move |to| (from, to)))
        .map(between)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// From a place on a track to the nearest of the others on its layer.
fn gap_at(track: &Track, at: Point, others: &[Track]) -> Option<Nm> {
    let gap_to = |other: &Track| {
        Nm::round(nearest_on_segment(at, other.start, other.end).distance(at)) - (track.width + other.width) / 2
    };
    others.iter().filter(|other| other.layer == track.layer).map(gap_to).min()
}

/// In its middle.
pub fn is_coupled(pair: &Pair, track: &Track, others: &[Track]) -> bool {
    gap_at(track, track.start.midpoint(track.end), others).is_some_and(|gap| gap <= pair.on(track.layer).gap * 2)
}

/// The middles of a track's pieces that have none of the others within `gap`, and the length of each.
fn lone_pieces(track: &Track, others: &[Track], gap: Nm) -> (Vec<Point>, f64) {
    let (count, step) = (track.length().0 / PIECE.0 + 1, (track.end - track.start).vec());
    let near = |other: &&Track| {
        Rect::spanning(other.start, other.end)
            .grown(gap + track.width + other.width)
            .overlaps(Rect::spanning(track.start, track.end))
    };
    let others: Vec<_> = others.iter().filter(near).copied().collect();
    let middles = (0..count).map(|index| track.start + Point::round(step * (index as f64 + 0.5) / count as f64));
    let lone = middles.filter(|&at| gap_at(track, at, &others).is_none_or(|found| found > gap));
    (lone.collect(), track.length().f64() / count as f64)
}

/// As in [`PairFigures`], for the straight tracks of each net.
pub fn uncoupled(pair: &Pair, tracks: &[Vec<Track>; 2]) -> Nm {
    let of_half = |half: usize| {
        let lone = tracks[half].iter().map(|track| lone_pieces(track, &tracks[1 - half], pair.on(track.layer).gap * 2));
        Nm::round(lone.map(|(pieces, length)| pieces.len() as f64 * length).sum())
    };
    of_half(0).max(of_half(1))
}

fn parted(layout: &Layout, pair: &Pair, tracks: &[Vec<Track>; 2]) -> Option<(Point, Nm)> {
    let board = layout.board();
    let pads: Vec<_> =
        pair.nets.iter().flat_map(|&net| pads_of(board, net)).map(|pad| board.pad(pad).position).collect();
    let of_track = |(half, track): (usize, &Track)| {
        let (mut alone, piece) = lone_pieces(track, &tracks[1 - half], pair.on(track.layer).pitch() * PARTED_PITCHES);
        alone.retain(|&at| pads.iter().all(|pad| pad.distance(at) > FAN_OUT.f64()));
        Some((*alone.get(alone.len() / 2)?, Nm::round(piece * alone.len() as f64)))
    };
    let all = (0..2).flat_map(|half| tracks[half].iter().map(move |track| (half, track)));
    all.filter_map(of_track).max_by_key(|&(_, length)| length)
}

pub fn has_return(layout: &Layout, intent: &Intent, via: &Via) -> bool {
    layout.any_near(Rect::spanning(via.at, via.at).grown(RETURN_REACH), via.layers, |part| {
        let hole = match layout.item(part.owner) {
            Item::Via(other) => other.at,
            Item::Pad(pad) if !pad.is_surface() => pad.position,
            _ => return false,
        };
        hole.distance(via.at) <= RETURN_REACH.f64()
            && part.net.is_some_and(|net| intent.net(net).role() == Role::Ground)
    })
}
