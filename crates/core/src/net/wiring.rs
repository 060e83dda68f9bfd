//! A net's routed copper, in exact geometry and apart from any grid.

use copperwave_board::{Copper, LayerId, Nm, Point, Track, nearest_on_segment};
use copperwave_geometry::is_between;

use crate::net::{Graph, Run, TerminalId};

/// Says that the copper that ends at a point joins a terminal there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tie {
    pub at: Point,
    pub layer: LayerId,
    pub terminal: TerminalId,
    /// Where the track would best end.
    pub anchor: Point,
}

/// Straight tracks and vias, which count as joined only where they share an end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wiring {
    pub copper: Vec<Copper>,
    pub ties: Vec<Tie>,
}

impl Wiring {
    pub fn add_track(&mut self, track: Track) {
        if track.start != track.end {
            self.copper.push(Copper::Track(track));
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.copper.iter().filter_map(|copper| if let Copper::Track(track) = copper { Some(track) } else { None })
    }

    pub fn via_count(&self) -> usize {
        self.copper.len() - self.tracks().count()
    }

    /// Cuts each track at the places that it passes through, so that branches can start there.
    /// Invariant: they are sorted.
    pub fn split_at(&mut self, places: &[(Point, LayerId)]) {
        // A place on a track may have been rounded out of its box.
        const ROUNDING: i64 = 4;
        for index in 0..if places.is_empty() { 0 } else { self.copper.len() } {
            let Copper::Track(track @ Track { start, end, .. }) = self.copper[index] else { continue };
            let first = places.partition_point(|(at, _)| at.x < start.x.min(end.x) - ROUNDING);
            let beside = places[first..].iter().take_while(|(at, _)| at.x <= start.x.max(end.x) + ROUNDING);
            let on_layer = beside.filter(|&&(_, layer)| layer == track.layer).map(|&(at, _)| at);
            let mut cuts: Vec<_> =
                on_layer.filter(|&at| at != start && at != end && is_between(start, at, end)).collect();
            cuts.sort_by_key(|at| at.distance(start) as i64);
            cuts.first().inspect(|&&end| self.copper[index] = Copper::Track(Track { end, ..track }));
            for (&start, &end) in cuts.iter().zip(cuts.iter().skip(1).chain([&end])) {
                self.add_track(Track { start, end, ..track });
            }
        }
    }

    /// What is left without the copper that `ripped` picks by index, and without all that then leads nowhere.
    pub fn without(&self, ripped: impl Fn(usize) -> bool) -> Self {
        let kept = self.copper.iter().enumerate().filter(|&(index, _)| !ripped(index));
        Self { copper: kept.map(|(_, copper)| *copper).collect(), ties: self.ties.clone() }.normalised()
    }

    /// Without the branches that hold the copper at these indices.
    pub fn without_branches_of(&self, copper: impl IntoIterator<Item = usize>) -> Self {
        let branches = Graph::new(self).branches();
        let mut ripped = branches.table(false);
        copper.into_iter().for_each(|index| ripped[branches.of(index)] = true);
        self.without(|index| ripped[branches.of(index)])
    }

    /// With the same vias and ties, and each run replaced by the tracks that `redraw` gives for it.
    pub fn with_runs(&self, mut redraw: impl FnMut(&Run) -> Vec<Track>) -> Self {
        let vias = self.copper.iter().filter(|copper| matches!(copper, Copper::Via(_)));
        let mut wiring = Self { copper: vias.copied().collect(), ties: self.ties.clone() };
        Graph::new(self).runs().iter().flat_map(&mut redraw).for_each(|track| wiring.add_track(track));
        wiring.normalised()
    }

    /// What this has and `other` lacks. Invariant: `other` is sorted.
    pub fn beyond(&self, other: &Self) -> Self {
        fn lacking<T: Copy + Ord>(all: &[T], other: &[T]) -> Vec<T> {
            // The two are mostly alike, so the item after the last match is the first guess.
            let mut guess = 0;
            let is_lacking = |item: &T| {
                let found = if other.get(guess) == Some(item) { Ok(guess) } else { other.binary_search(item) };
                found.map(|index| guess = index + 1).is_err()
            };
            all.iter().copied().filter(is_lacking).collect()
        }
        Self { copper: lacking(&self.copper, &other.copper), ties: lacking(&self.ties, &other.ties) }
    }

    /// Without the copper within `radius` of the places. What is left may dangle.
    pub fn with_holes(&self, places: &[Point], radius: Nm) -> Self {
        let is_far = |at: Point| places.iter().all(|place| place.distance(at) > radius.f64());
        let mut rest =
            Self { copper: Vec::new(), ties: self.ties.iter().filter(|tie| is_far(tie.at)).copied().collect() };
        for copper in &self.copper {
            match *copper {
                Copper::Via(via) => rest.copper.extend(is_far(via.at).then_some(*copper)),
                Copper::Track(track)
                    if places.iter().all(|&place| {
                        nearest_on_segment(place, track.start, track.end).distance(place) > radius.f64()
                    }) =>
                {
                    rest.add_track(track)
                }
                Copper::Track(track) => {
                    let count = track.length().0 * 4 / radius.0 + 1;
                    let marks: Vec<_> =
                        (0..=count).map(|index| track.start.part_way(track.end, index, count)).collect();
                    for kept in marks.split(|&mark| !is_far(mark)) {
                        if let [start, .., end] = *kept {
                            rest.add_track(Track { start, end, ..track });
                        }
                    }
                }
            }
        }
        rest
    }

    /// Drops whatever dangles, merges straight runs, and sorts, so that equal wirings compare equal.
    pub fn normalised(mut self) -> Self {
        self.sort();
        let mut graph = Graph::new(&self);
        graph.prune();
        let mut result = Self { copper: Vec::with_capacity(self.copper.len()), ties: graph.ties().collect() };
        result.copper.extend(graph.vias().map(|index| self.copper[index]));
        for run in graph.runs() {
            let mut corners = run.points.iter().copied();
            let (Some(mut start), Some(mut end)) = (corners.next(), corners.next()) else { continue };
            for next in corners {
                if !is_between(start, end, next) {
                    result.add_track(Track { start, end, ..run.sample });
                    start = end;
                }
                end = next;
            }
            result.add_track(Track { start, end, ..run.sample });
        }
        result.sort();
        result
    }

    pub fn is_sorted(&self) -> bool {
        self.copper.is_sorted_by(|one, next| one < next) && self.ties.is_sorted()
    }

    pub fn sorted(mut self) -> Self {
        self.sort();
        self
    }

    fn sort(&mut self) {
        for copper in &mut self.copper {
            if let Copper::Track(track) = copper
                && track.end < track.start
            {
                std::mem::swap(&mut track.start, &mut track.end);
            }
        }
        self.copper.sort_unstable();
        self.copper.dedup();
        self.ties.sort_unstable();
        self.ties.dedup_by_key(|tie| (tie.at, tie.layer, tie.terminal));
    }
}
