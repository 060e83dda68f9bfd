//! Mends starved thermals with short tracks, which KiCad counts as spokes when they end in the fill.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, Fill, LayerId, LayerSet, NetId, Nm, PadCopper, Point, Rect, Shape, Track, Vec2};
use copperwave_layout::{CopperId, FillIndex, Layout};

use crate::place::EXTRA_CLEARANCE;
use crate::starved::{Poured, Starved};

/// Each round gives every starved pad one track. A rule can ask for four spokes.
const MOST_ROUNDS: usize = 4;

/// How far beyond the thermal gap a track may go to find the fill.
const LONGEST_REACH: Nm = Nm::from_um(1500);

/// A narrower track is taken only where no wider one fits in any direction.
const THINNEST_USUAL: Nm = Nm::from_um(150);

const STRIDE: Nm = Nm::from_um(50);

/// How deep in the fill a track should end, and how deep it must.
const DEPTHS: [Nm; 2] = [Nm::from_um(90), Nm::from_um(20)];

/// Adds tracks from starved pads into the fill, and returns them.
///
/// They keep clear of other nets' fills, so `fills` stay valid. A pad with no room for one stays starved, and
/// so does one whose net is not `allowed` a track on the layer.
pub fn feed_thermals(layout: &mut Layout, fills: &[Fill], allowed: impl Fn(NetId, LayerId) -> bool) -> Vec<CopperId> {
    if fills.is_empty() {
        return Vec::new();
    }
    let poured = Poured::new(layout, fills);
    let mut added = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let count_before = added.len();
        let mut starved = poured.starved(layout);
        starved.retain(|starved| layout.board().pad(starved.pad).net.is_some_and(|net| allowed(net, starved.layer)));
        // Where a pad draws its own spokes, KiCad counts no track as one.
        starved.retain(|starved| {
            layout
                .board()
                .pad(starved.pad)
                .copper_on(starved.layer)
                .is_some_and(|copper| copper.spoke_templates.is_empty())
        });
        // A track may feed its pad on other layers as well, which the next count will show.
        starved.sort_by_key(|starved| starved.pad);
        for of_pad in starved.chunk_by(|one, other| one.pad == other.pad) {
            if let Some(track) = of_pad.iter().find_map(|starved| Feeder::new(layout, &poured, starved)?.best_track()) {
                added.push(layout.add(Copper::Track(track)));
            }
        }
        if added.len() == count_before {
            break;
        }
    }
    added
}

/// The search for one track.
struct Feeder<'a> {
    layout: &'a Layout<'a>,
    poured: &'a Poured<'a>,
    starved: &'a Starved,
    net: NetId,
    copper: &'a PadCopper,
    gap: Nm,
    pieces: Vec<&'a FillIndex>,
}

/// A place where a track could end. The order of the fields is that of preference.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Landing {
    /// The way there is copper already, so a track satisfies the rule but makes no second path.
    follows_copper: bool,
    is_shallow: bool,
    is_skew: bool,
    length: Nm,
    at: Point,
}

impl<'a> Feeder<'a> {
    fn new(layout: &'a Layout<'a>, poured: &'a Poured<'a>, starved: &'a Starved) -> Option<Self> {
        let board = layout.board();
        let pad = board.pad(starved.pad);
        let copper = pad.copper_on(starved.layer)?;
        let gap = board.thermal_gap(pad, board.zone(starved.zone), starved.layer);
        let window = copper.shapes.iter().map(Shape::bounds).reduce(Rect::union)?.grown(gap + LONGEST_REACH);
        let pieces = poured.pieces(starved.zone, starved.layer, window).into_iter().map(|entry| entry.1).collect();
        Some(Self { layout, poured, starved, net: pad.net?, copper, gap, pieces })
    }

    /// From the pad's centre, else from an end of its long axis: a fine pin's neighbours hem its centre in.
    fn best_track(&self) -> Option<Track> {
        let ((width, height), centre) = (self.copper.size, self.copper.centre);
        let to_end = Point::new((width - height).0.max(0) / 2, (height - width).0.max(0) / 2);
        let to_end = to_end.rotated(self.layout.board().pad(self.starved.pad).angle);
        let ends = [centre + to_end, centre - to_end].into_iter().filter(|&end| end != centre && !self.copper.custom);
        [centre].into_iter().chain(ends).find_map(|start| self.best_track_from(start))
    }

    fn best_track_from(&self, start: Point) -> Option<Track> {
        let board = self.layout.board();
        let pad = board.pad(self.starved.pad);
        let regular = (0..8).map(|eighth| (f64::from(eighth) * 45.0, false));
        let skew = (0..24).map(|step| pad.angle + f64::from(step) * 15.0).filter(|angle| angle % 45.0 != 0.0);
        let directions = regular.chain(skew.map(|angle| (angle, true)));
        let mut landings: Vec<_> =
            directions.flat_map(|(angle, is_skew)| self.landings(start, angle, is_skew)).collect();
        landings.sort_unstable();

        let widths = board.track_widths(self.net, self.starved.layer);
        let first_fit = |least: Nm| {
            let narrower = self.copper.size.0.min(self.copper.size.1).min(widths.preferred * 2 / 3).max(least);
            landings.chunk_by(|one, other| one.follows_copper == other.follows_copper).find_map(|alike| {
                let tracks = [widths.preferred, narrower, least].into_iter().flat_map(|width| {
                    let to = move |end: &Landing| Track::straight(self.net, self.starved.layer, start, end.at, width);
                    alike.iter().map(to)
                });
                tracks.into_iter().find(|track| self.fits(track))
            })
        };
        // A rule that states a fab's limit allows a hairline, but does not ask for one.
        let usual = board.rules.minimums.track_width.max(THINNEST_USUAL).min(widths.preferred).max(widths.min);
        first_fit(usual).or_else(|| (usual > widths.min).then(|| first_fit(widths.min))?)
    }

    /// The nearest deep place in one direction and the nearest shallow one, else one on a spoke.
    fn landings(&self, start: Point, degrees: f64, is_skew: bool) -> Vec<Landing> {
        let direction = Vec2::from_angle(-degrees.to_radians());
        let from_pad = |point: Point| {
            self.copper.shapes.iter().map(|shape| shape.distance_to(point)).fold(f64::INFINITY, f64::min)
        };
        let ray = (1..).map(|step| start + Point::round(direction * (STRIDE * step).f64()));
        let outside: Vec<_> = ray
            .map(|point| (point, from_pad(point)))
            .take_while(|&(_, distance)| distance < (self.gap + LONGEST_REACH).f64())
            .filter(|&(_, distance)| distance > 0.0)
            .collect();
        let (in_gap, beyond) = outside.split_at(outside.partition_point(|&(_, distance)| distance < self.gap.f64()));
        let follows_copper = in_gap.get(in_gap.len() / 2).is_some_and(|&(point, _)| self.is_copper(point));
        let landing = |depth: Nm, places: &mut dyn Iterator<Item = &(Point, f64)>| {
            let mut places = places.map(|place| place.0);
            let at = places
                .find(|&at| self.pieces.iter().any(|piece| piece.holds_disc(at, depth)) && !self.is_track_end(at))?;
            let length = Nm::round(at.distance(start));
            Some(Landing { follows_copper, is_shallow: depth < DEPTHS[0], is_skew, length, at })
        };
        let in_fill = DEPTHS.map(|depth| landing(depth, &mut beyond.iter()));
        let on_spoke =
            landing(DEPTHS[1], &mut in_gap.iter()).map(|landing| Landing { follows_copper: true, ..landing });
        in_fill.into_iter().chain([on_spoke]).flatten().collect()
    }

    /// Whether a spoke or a track of the net covers the point.
    fn is_copper(&self, point: Point) -> bool {
        self.pieces.iter().any(|piece| piece.contains(point))
            || self.any_own_track(point, |track| track.shapes().iter().any(|shape| shape.contains(point)))
    }

    /// Two tracks that shared this end could meet at a sharp angle.
    fn is_track_end(&self, point: Point) -> bool {
        self.any_own_track(point, |track| {
            [track.start, track.end].iter().any(|end| end.distance(point) < STRIDE.f64() / 2.0)
        })
    }

    fn any_own_track(&self, near: Point, test: impl Fn(&Track) -> bool) -> bool {
        self.layout.any_near(Rect::spanning(near, near), LayerSet::only(self.starved.layer), |part| {
            part.net == Some(self.net) && matches!(self.layout.item(part.owner), Item::Track(track) if test(track))
        })
    }

    fn fits(&self, track: &Track) -> bool {
        let board = self.layout.board();
        let shape = Shape::Capsule { a: track.start, b: track.end, radius: track.width.half() };
        let crowds = |(fill, index): (&Fill, &FillIndex)| {
            let zone = board.zone(fill.zone);
            fill.layer == track.layer && zone.net != track.net && {
                let gap = board.clearance(Item::Zone(zone), Item::Track(track), track.layer).value;
                index.is_within(&shape, gap + EXTRA_CLEARANCE)
            }
        };
        self.layout.is_clear(&Copper::Track(*track)) && !self.poured.fills.iter().zip(&self.poured.indices).any(crowds)
    }
}
