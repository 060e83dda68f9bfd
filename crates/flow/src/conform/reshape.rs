//! Moves, bevels and bends a net's corners until its angles and its shortest segments keep the rules.

use copperwave_board::{Copper, LayerId, LayerSet, NetId, Nm, Point, Track, Vec2, Via};
use copperwave_core::net::{Tie, Wiring, is_pinned};
use copperwave_core::optimise::tidy::pad_crowding;
use copperwave_core::state::Router;
use copperwave_geometry::{heading, is_octilinear};

/// The sizes of bevels and bends to try, where no rule on lengths asks for more.
const SIZES: [Nm; 5] = [Nm::from_um(1000), Nm::from_um(500), Nm::from_um(250), Nm::from_um(100), Nm::from_um(30)];

/// A segment is made this much longer than it must be, for rounding.
const SPARE_LENGTH: Nm = Nm::from_um(2);

/// What a segment, and one at an odd angle, add to a change's price, in nanometres of track.
const SEGMENT_PRICE: f64 = 300_000.0;
const ODD_ANGLE_PRICE: f64 = 900_000.0;

/// Over this many degrees, no fork of three tracks can keep a least angle.
pub(super) const WIDEST_FORK: u32 = 120;

/// A change to the copper round one point.
struct Edit {
    /// In place of all that was there.
    new: Vec<Copper>,
    /// Where the point goes, with the ties at it.
    moved_to: Option<Point>,
}

/// The tracks that end at one point, and the via there.
struct Hub {
    at: Point,
    layers: LayerSet,
    /// Each starts at the point.
    legs: Vec<Track>,
    copper: Vec<Copper>,
    via: Option<Via>,
}

struct Reshaper<'r> {
    router: &'r Router<'r>,
    net: NetId,
    wiring: Wiring,
    /// The net's tracks that are not in its wiring.
    fixed: Vec<Track>,
}

pub(super) fn fault_count(router: &Router, net: NetId) -> usize {
    Reshaper::new(router, net).faults().len()
}

pub(super) fn reshaped(router: &Router, net: NetId) -> Option<Wiring> {
    let mut reshaper = Reshaper::new(router, net);
    // Each change takes a fault away, or adds none and takes a loop away, so this ends.
    while !router.clock().has_run_out()
        && reshaper
            .faults()
            .into_iter()
            .filter(|&(ends, layer)| {
                reshaper.uncross(ends[0], layer) || ends.into_iter().any(|at| reshaper.mend(at, layer))
            })
            .count()
            > 0
    {}
    Some(reshaper.wiring.sorted()).filter(|wiring| router.plan().net(net).missing(wiring) <= router.net(net).missing)
}

impl<'r> Reshaper<'r> {
    fn new(router: &'r Router, net: NetId) -> Self {
        let fittings = router.fittings(net).iter().filter_map(as_track);
        let fixed =
            router.board().tracks.iter().copied().filter(|track| track.net == Some(net)).chain(fittings).collect();
        Self { router, net, wiring: router.wiring(net).clone(), fixed }
    }

    /// For each fault, the points at which it might be mended.
    fn faults(&self) -> Vec<([Point; 2], LayerId)> {
        self.faults_of(&self.wiring.tracks().copied().collect::<Vec<_>>(), &self.fixed)
    }

    /// Those of `tracks`, by themselves, with each other and with `rest`.
    fn faults_of(&self, tracks: &[Track], rest: &[Track]) -> Vec<([Point; 2], LayerId)> {
        let mut faults = Vec::new();
        for (index, track) in tracks.iter().enumerate() {
            if track.length() < self.shortest(track) {
                faults.push(([track.start, track.end], track.layer));
            }
            for corner in
                tracks[..index].iter().chain(rest).filter_map(|other| self.router.layout().bad_corner(track, other))
            {
                let nearer = std::cmp::min_by_key(track.start, track.end, |end| end.distance(corner.at) as i64);
                faults.push(([corner.at, nearer], track.layer));
            }
        }
        faults
    }

    fn shortest(&self, track: &Track) -> Nm {
        self.router.board().segment_lengths(track)[0].map_or(Nm::ZERO, |limit| limit.value)
    }

    /// Joins the tracks that cross at a point, and opens the loop that this makes. Returns whether it could.
    fn uncross(&mut self, at: Point, layer: LayerId) -> bool {
        let (plan, mut joined) = (self.router.plan().net(self.net), self.wiring.clone());
        joined.split_at(&[(at, layer)]);
        if joined.copper.len() == self.wiring.copper.len() {
            return false;
        }
        let is_leg = |copper: &Copper| {
            as_track(copper).is_some_and(|track| track.layer == layer && [track.start, track.end].contains(&at))
                && !is_pinned(copper.item())
        };
        let legs = (0..joined.copper.len()).filter(|&index| is_leg(&joined.copper[index]));
        let opened = legs.map(|leg| joined.without(|index| index == leg));
        let flaws = |wiring: &Wiring| {
            let tracks: Vec<_> = wiring.tracks().copied().collect();
            (self.faults_of(&tracks, &self.fixed).len(), tracks.iter().map(Track::length).sum::<Nm>())
        };
        let whole = opened.filter(|wiring| {
            plan.missing(wiring) <= plan.missing(&self.wiring)
                && flaws(wiring) < flaws(&self.wiring)
                && self.router.would_be_legal(self.net, wiring)
        });
        whole.min_by_key(flaws).map(|best| self.wiring = best).is_some()
    }

    /// Makes the best change at a point that leaves fewer faults. Returns whether there was one.
    fn mend(&mut self, at: Point, layer: LayerId) -> bool {
        let Some(hub) = self.hub(at, layer) else { return false };
        let rest: Vec<_> = self.wiring.copper.iter().filter(|copper| !hub.copper.contains(copper)).copied().collect();
        let others: Vec<_> = rest.iter().filter_map(as_track).chain(self.fixed.iter().copied()).collect();
        let faults =
            |copper: &[Copper]| self.faults_of(&copper.iter().filter_map(as_track).collect::<Vec<_>>(), &others).len();
        let present = faults(&hub.copper);
        if present == 0 {
            return false;
        }
        let mut edits: Vec<_> =
            self.edits(&hub).into_iter().map(|edit| (faults(&edit.new), price(&edit.new), edit)).collect();
        edits.retain(|&(left, ..)| left < present);
        edits.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        let Some((.., edit)) = edits.into_iter().find(|(.., edit)| self.is_legal(&hub, edit, &rest)) else {
            return false;
        };
        self.wiring.copper = [rest, edit.new].concat();
        for tie in self.wiring.ties.iter_mut().filter(|tie| hub.holds(tie)) {
            tie.at = edit.moved_to.unwrap_or(tie.at);
        }
        true
    }

    /// `None` where nothing may or can be done.
    fn hub(&self, at: Point, layer: LayerId) -> Option<Hub> {
        let is_here = |copper: &&Copper| copper.ends().0 == at || copper.ends().1 == at;
        let here = self.wiring.copper.iter().filter(is_here);
        let via = here.clone().find_map(|copper| if let Copper::Via(via) = copper { Some(*via) } else { None });
        let layers = via.map_or(LayerSet::only(layer), |via| via.layers);
        let copper: Vec<_> = here.filter(|copper| copper.layers().meets(layers)).copied().collect();
        let outwards =
            |track: Track| if track.start == at { track } else { Track { start: at, end: track.start, ..track } };
        let legs: Vec<_> = copper.iter().filter_map(as_track).map(outwards).collect();
        let is_free = !legs.is_empty() && !copper.iter().any(|copper| is_pinned(copper.item()));
        is_free.then_some(Hub { at, layers, legs, copper, via })
    }

    fn edits(&self, hub: &Hub) -> Vec<Edit> {
        let shortest = hub.legs.iter().map(|leg| self.shortest(leg)).max().unwrap_or_default();
        let least = shortest + SPARE_LENGTH;
        let sizes =
            SIZES.into_iter().chain([least, least * 2, least * 3 / 4].into_iter().filter(|_| shortest > Nm::ZERO));
        let steps: Vec<_> = sizes.clone().flat_map(eight_ways).collect();
        let mut places: Vec<_> = steps.iter().map(|&step| hub.at + step).collect();
        for leg in &hub.legs {
            places.extend([leg.end, leg.end + Point::round(heading(leg.end, hub.at) * least.f64())]);
            places.extend(
                hub.legs.iter().filter(|other| other.end != leg.end).map(|other| exact_elbow(leg.end, other.end)),
            );
            for other in hub.legs.iter().filter(|other| other.end != leg.end) {
                places.extend(sizes.clone().map(|size| hub.at + Point::round(heading(hub.at, other.end) * size.f64())));
            }
        }
        let mut edits: Vec<_> = places.into_iter().map(|place| hub.moved(place)).collect();
        let is_hopeless =
            hub.legs.len() > 2 && hub.via.is_none() && self.router.board().course(self.net).least_angle > WIDEST_FORK;
        for leg in (0..hub.legs.len()).filter(|_| !is_hopeless) {
            edits.extend(steps.iter().map(|&step| hub.bent(leg, hub.at + step)));
        }
        if let ([one, other], None) = (&hub.legs[..], hub.via)
            && !self.wiring.ties.iter().any(|tie| hub.holds(tie))
        {
            edits.extend(
                sizes.filter(|&size| size < one.length().min(other.length())).map(|size| bevelled(one, other, size)),
            );
        }
        edits
    }

    fn is_legal(&self, hub: &Hub, edit: &Edit, rest: &[Copper]) -> bool {
        let (router, plan) = (self.router, self.router.plan().net(self.net));
        let still_joins = |tie: &Tie, at: Point| {
            let terminal = plan.terminal(tie.terminal);
            terminal.owner_at(at, tie.layer, Nm::ZERO).is_some()
                || terminal
                    .fills
                    .iter()
                    .any(|(layer, fill)| *layer == tie.layer && fill.holds_disc(at, plan.overhang()))
        };
        let ties = || self.wiring.ties.iter().filter(|tie| hub.holds(tie));
        let fits = |copper: &Copper| {
            let is_no_worse = match (copper, hub.via) {
                (Copper::Via(new), Some(old)) => pad_crowding(router, new) <= pad_crowding(router, &old).max(0.5),
                _ => true,
            };
            is_no_worse && router.fits(copper, rest.iter().copied()) && !router.bites_fill(copper)
        };
        edit.moved_to.is_none_or(|to| ties().all(|tie| still_joins(tie, to)))
            && !edit.new.is_empty()
            && edit.new.iter().all(fits)
    }
}

impl Hub {
    fn holds(&self, tie: &Tie) -> bool {
        tie.at == self.at && self.layers.contains(tie.layer)
    }

    fn moved(&self, to: Point) -> Edit {
        let legs = self.legs.iter().map(|leg| Track { start: to, ..*leg });
        let via = self.via.map(|via| Copper::Via(Via { at: to, ..via }));
        Edit { new: copper_of(legs).chain(via).collect(), moved_to: Some(to) }
    }

    fn bent(&self, leg: usize, bend: Point) -> Edit {
        let mut legs = self.legs.clone();
        legs.push(Track { start: bend, ..legs[leg] });
        legs[leg].end = bend;
        Edit { new: copper_of(legs).chain(self.via.map(Copper::Via)).collect(), moved_to: None }
    }
}

fn bevelled(one: &Track, other: &Track, size: Nm) -> Edit {
    let [from, to] = [one, other].map(|leg| leg.start + Point::round(heading(leg.start, leg.end) * size.f64()));
    let bevel = Track { start: from, end: to, width: one.width.min(other.width), ..*one };
    Edit {
        new: copper_of([Track { start: from, ..*one }, bevel, Track { start: to, ..*other }]).collect(),
        moved_to: None,
    }
}

fn copper_of(tracks: impl IntoIterator<Item = Track>) -> impl Iterator<Item = Copper> {
    tracks.into_iter().filter(|track| track.start != track.end).map(Copper::Track)
}

fn as_track(copper: &Copper) -> Option<Track> {
    if let Copper::Track(track) = copper { Some(*track) } else { None }
}

fn eight_ways(length: Nm) -> impl Iterator<Item = Point> {
    (0..8).map(move |eighth| {
        Point::round(Vec2::from_angle(f64::from(eighth) * std::f64::consts::FRAC_PI_4) * length.f64())
    })
}

/// The corner of the way that sets off diagonally and ends straight, to the nanometre.
fn exact_elbow(from: Point, to: Point) -> Point {
    let step = to - from;
    let short = step.x.abs().min(step.y.abs());
    from + Point::new(short * step.x.signum(), short * step.y.signum())
}

fn price(copper: &[Copper]) -> f64 {
    let of_track = |track: Track| {
        track.length().f64()
            + SEGMENT_PRICE
            + if is_octilinear(track.end - track.start) { 0.0 } else { ODD_ANGLE_PRICE }
    };
    copper.iter().filter_map(as_track).map(of_track).sum()
}
