//! Adds length to finished tracks: bumps on one net, or meanders on both nets of a pair together.

use copperwave_board::{LayerId, NetId, Nm, Point, Slowness, Track, nearest_on_segment};
use copperwave_core::state::Router;

use super::bump::{Form, Heights, NEGLIGIBLE};
use super::find::Pair;
use super::lane::{Lane, ROUNDING};
use super::measure::is_coupled;
use super::push::Neighbours;

/// More bumps than this should rather be fewer and taller.
const NEAT_COUNT: f64 = 8.0;

/// The heights to try, as multiples of the lowest.
const HEIGHTS: [f64; 6] = [1.0, 2.0, 4.0, 7.0, 12.0, 20.0];

/// One net of a pair takes this many of the lowest bumps, which leave it coupled. If it needs more it tries heights in
/// this order, since a few tall bumps part the tracks for less of their way than many middling ones.
const MOST_LOW_BUMPS: f64 = 12.0;
const HEIGHTS_OF_HALF: [f64; 6] = [20.0, 12.0, 7.0, 4.0, 1.0, 2.0];

/// Where room is short, the places for tall bumps are taken first.
const TALL_FIRST: [Heights; 3] =
    [Heights { most: 20.0, least: 4.0 }, Heights { most: 20.0, least: 2.0 }, Heights { most: 20.0, least: 1.0 }];

/// The heights for which neighbours are pushed aside, in turn, and the most lanes that they leave.
const PUSHED_HEIGHTS: [f64; 2] = [4.0, 2.0];
const MOST_PUSHED_LANES: usize = 4;

/// Neighbours stay where they are for a gain of less than this.
const WORTH_A_PUSH: f64 = 200_000.0;

/// What is to be lengthened.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Net(NetId),
    /// One net of a pair. Its lowest bumps stay within twice the gap of its partner.
    Half(&'a Pair, NetId),
    Pair(&'a Pair),
}

/// Where length may be added, and how it counts.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    pub subject: Subject<'a>,
    pub slowness: &'a Slowness,
    /// The tracks that the signal takes, of the first net; `None` for all.
    pub way: Option<&'a [Track]>,
    /// Those that make room where there is too little.
    pub neighbours: Option<Neighbours<'a>>,
}

impl Tuning<'_> {
    /// Adds up to `extra` to each of the subject's nets.
    pub fn lengthen(self, router: &mut Router, extra: Nm) {
        let extra = extra.f64();
        if extra < NEGLIGIBLE {
            return;
        }
        let Some(neighbours) = self.neighbours else {
            self.use_room(router, extra);
            return;
        };
        let plain = router.checkpoint();
        let mut best = (self.use_room(router, extra), router.checkpoint());
        for height in PUSHED_HEIGHTS {
            if best.0 < WORTH_A_PUSH || router.clock().is_late() {
                break;
            }
            router.restore(&plain);
            if self.make_room(router, neighbours, height, extra) {
                let left = self.use_room(router, extra);
                if left <= best.0 - WORTH_A_PUSH {
                    best = (left, router.checkpoint());
                }
            }
        }
        router.restore(&best.1);
    }

    /// For bumps of so many times the lowest height that add up to `extra`. Returns whether any can be had.
    fn make_room(self, router: &mut Router, neighbours: Neighbours, height: f64, extra: f64) -> bool {
        let mut lanes = self.lanes(router);
        lanes.retain(|lane| self.slowness.tracks[lane.layer().index()] > 0.0);
        let mut gain = 0.0;
        for lane in lanes.iter().take(MOST_PUSHED_LANES) {
            let (form, slowness) = (self.form(router, lane.layer(), false), self.slowness.tracks[lane.layer().index()]);
            if gain < extra {
                let strip = neighbours.clear_beside(router, lane, height * form.lowest);
                gain += (strip / form.period()).floor() * form.gain(height) * slowness;
            }
        }
        gain > 0.0
    }

    /// Returns what found no room.
    fn use_room(self, router: &mut Router, extra: f64) -> f64 {
        let nets = self.nets();
        let Some(layer) = router.wiring(nets[0]).tracks().next().map(|track| track.layer) else { return extra };
        let form = self.form(router, layer, false);
        let count = |factor: f64| extra / (form.gain(factor) * self.slowness.tracks[layer.index()]);
        let save = |router: &Router| router.checkpoint_of(nets.iter().copied());
        let (plain, mut best) = (save(router), (extra, save(router)));
        let only = |factor: f64| Heights { most: factor, least: factor };
        // Each is a number of passes, and whether their bumps are dense.
        let tries: Vec<(Vec<Heights>, bool)> = match self.subject {
            Subject::Half(..) => {
                let low = (count(1.0) <= MOST_LOW_BUMPS).then(|| (vec![only(1.0)], false));
                low.into_iter()
                    .chain([false, true].map(|is_dense| (HEIGHTS_OF_HALF.map(only).to_vec(), is_dense)))
                    .collect()
            }
            _ => {
                let most = HEIGHTS.into_iter().find(|&most| count(most) <= NEAT_COUNT).unwrap_or(TALL_FIRST[0].most);
                vec![
                    (vec![Heights { most, least: 1.0 }], false),
                    (TALL_FIRST.to_vec(), false),
                    (TALL_FIRST.to_vec(), true),
                ]
            }
        };
        for (passes, is_dense) in tries {
            if best.0 < NEGLIGIBLE {
                break;
            }
            router.restore(&plain);
            let left = passes.into_iter().fold(extra, |left, heights| self.pass(router, heights, is_dense, left));
            if left < best.0 - NEGLIGIBLE / 2.0 {
                best = (left, save(router));
            }
        }
        router.restore(&best.1);
        best.0.max(0.0)
    }

    fn nets(self) -> Vec<NetId> {
        match self.subject {
            Subject::Net(net) | Subject::Half(_, net) => vec![net],
            Subject::Pair(pair) => pair.nets.to_vec(),
        }
    }

    fn form(self, router: &Router, layer: LayerId, is_dense: bool) -> Form {
        let (roomy, width, pitch) = match self.subject {
            Subject::Net(net) => {
                let width = router.plan().net(net).on(layer).full_width;
                (Form::single(width, width * 2), width, Nm::ZERO)
            }
            Subject::Half(pair, _) => {
                let size = pair.on(layer);
                (Form::single(size.width, size.gap * 9 / 10), size.width, Nm::ZERO)
            }
            Subject::Pair(pair) => (Form::double(pair.on(layer)), pair.on(layer).width, pair.on(layer).pitch()),
        };
        if is_dense { roomy.dense(width, pitch, router.board().net(self.nets()[0]).class.clearance) } else { roomy }
    }

    /// Fills each lane in turn. Returns what is then left.
    fn pass(self, router: &mut Router, heights: Heights, is_dense: bool, mut left: f64) -> f64 {
        for lane in if left < NEGLIGIBLE { Vec::new() } else { self.lanes(router) } {
            let layer = lane.layer();
            let (form, slowness) = (self.form(router, layer, is_dense), self.slowness.tracks[layer.index()]);
            if slowness > 0.0 {
                left = form.fill(router, &lane, heights, left / slowness) * slowness;
            }
        }
        left
    }

    /// The longest first, but for one net of a pair those before all on which it is alone anyway.
    fn lanes(self, router: &Router) -> Vec<Lane> {
        let tracks = |net: NetId| router.wiring(net).tracks().copied();
        let mut lanes: Vec<_> = match self.subject {
            Subject::Net(net) | Subject::Half(_, net) => tracks(net).map(Lane::single).collect(),
            Subject::Pair(pair) => Lane::of_pair(router, pair),
        };
        lanes.retain(|lane| self.way.is_none_or(|way| way.iter().any(|taken| lies_on(&lane.tracks[0].0, taken))));
        lanes.sort_by(|a, b| b.length.total_cmp(&a.length));
        if let Subject::Half(pair, net) = self.subject {
            let partner: Vec<_> = pair.nets.into_iter().filter(|&other| other != net).flat_map(tracks).collect();
            lanes.sort_by_cached_key(|lane| is_coupled(pair, &lane.tracks[0].0, &partner));
        }
        lanes
    }
}

fn lies_on(piece: &Track, whole: &Track) -> bool {
    let is_on = |at: Point| nearest_on_segment(at, whole.start, whole.end).distance(at) < ROUNDING;
    piece.layer == whole.layer && is_on(piece.start) && is_on(piece.end)
}
