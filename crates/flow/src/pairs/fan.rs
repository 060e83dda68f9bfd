//! Fan-outs: the short legs from two pads, or two vias, to where the tracks run side by side.

use std::f64::consts::SQRT_2;

use copperwave_board::{Copper, LayerId, LayerSet, Nm, Pad, PadId, Point, Rect, Track, Vec2, Via};
use copperwave_core::net::{TerminalId, Tie, pinned};
use copperwave_core::state::Router;

use super::find::Pair;
use super::line::{BEND, Heading, Pose, corners, coupled_track, mitre, offsets, tracks_along};
use super::pricing::{agrees, is_open, least_distance};
use super::stations::{PadPair, Station, centre};
use super::trunk::Trunk;

/// How many times its length a leg costs, for being uncoupled.
pub const UNCOUPLED: f64 = 1.6;

/// How much further than they must the legs from pads may run before they meet, in millimetres.
const DEPTHS: [f64; 7] = [0.0, 0.15, 0.35, 0.6, 1.0, 1.6, 2.4];

/// For leaving an oblong pad through its side.
const SIDE_EXIT: f64 = 700_000.0;

/// The room that a trunk leaves round a BGA for the tracks that come out of it.
const BEYOND_BALLS: Nm = Nm::from_um(1500);

const LONGEST_THROUGH: Nm = Nm::from_um(3500);

/// What a layer change is worth, for both nets together.
pub const HOP: f64 = 9_000_000.0;

#[derive(Clone, Debug)]
pub struct Fan {
    /// Where the legs have met, heading away from them.
    pub throat: Pose,
    pub legs: Vec<Copper>,
    /// How many of the first legs it may have in common with the fan before it.
    pub shared: usize,
    /// To the pad of each net. A fan without them has no legs: it leaves the way to the pads to single tracks.
    pub ties: Option<[Tie; 2]>,
    pub cost: f64,
}

/// Where a leg starts, and how far it runs straight before it may bend.
#[derive(Clone, Copy)]
struct Root {
    at: Point,
    stem: f64,
}

/// A fan before it has a width.
struct Outline {
    throat: Pose,
    legs: [Vec<Point>; 2],
    cost: f64,
}

impl Outline {
    fn fan(&self, pair: &Pair, width: Nm) -> Fan {
        let tracks = |half: usize| {
            let track = move |ends: &[Point]| coupled_track(pair, half, self.throat.layer, [ends[0], ends[1]], width);
            self.legs[half].windows(2).map(track)
        };
        Fan { throat: self.throat, legs: tracks(0).chain(tracks(1)).collect(), shared: 0, ties: None, cost: self.cost }
    }
}

/// The ways from two roots to a throat with the heading, layer and polarity of `like`, the cheapest first.
fn outlines(pair: &Pair, roots: [Root; 2], like: Pose, depths: &[f64]) -> Vec<Outline> {
    let (along, origin, pitch) = (like.heading.unit(), roots[0].at, pair.on(like.layer).pitch().f64());
    let (across, offsets) = (along.turn_90(), offsets(pair, like));
    let [ahead, aside] = [along, across].map(|axis| roots.map(|root| (root.at - origin).vec().dot(axis)));
    let is_crossed = aside[1] * offsets[1].signum() < -0.3 * origin.distance(roots[1].at);
    let middle = aside[1] / 2.0;
    let in_line = [0, 1].map(|half| aside[half] - offsets[half]);
    let swung = [-2.2, -1.4, -0.7, 0.7, 1.4, 2.2].map(|pitches| middle + pitches * pitch);
    let mut found = Vec::new();
    for lateral in [middle].into_iter().chain(in_line).chain(swung).filter(|_| !is_crossed) {
        let shifts = in_line.map(|own| lateral - own);
        // Two legs that slant the same way must bend one after the other.
        let stagger = if shifts[0] * shifts[1] > 0.0 { pitch * (SQRT_2 - 1.0) } else { 0.0 };
        let lead = |half: usize| if shifts[half] * offsets[half] > 0.0 { stagger } else { 0.0 };
        let needs = [0, 1].map(|half| ahead[half] + roots[half].stem + shifts[half].abs() + lead(half));
        for &depth in depths {
            let reach = needs[0].max(needs[1]) + depth * 1e6;
            let throat = Pose { at: origin + Point::round(along * reach + across * lateral), ..like };
            for is_early in
                [false, true].into_iter().take(if (needs[0] - needs[1]).abs() + depth > 0.01 { 2 } else { 1 })
            {
                let legs = [0, 1].map(|half| {
                    let straight = roots[half].stem + if is_early { 0.0 } else { reach - needs[half] };
                    let bend = roots[half].at + like.heading.step(straight);
                    let met = bend + like.heading.turned(shifts[half].signum() as i8).step(shifts[half].abs() * SQRT_2);
                    leg([roots[half].at, bend, met, mitre(throat.at, along, along, offsets[half])])
                });
                let lengths = [0, 1].map(|half| reach - ahead[half] + shifts[half].abs() * (SQRT_2 - 1.0));
                let slants = shifts.iter().filter(|shift| shift.abs() > 10.0).count() as f64;
                let cost = (lengths[0] + lengths[1]) / 2.0 * UNCOUPLED + (lengths[0] - lengths[1]).abs() * 0.7;
                found.push(Outline { throat, legs, cost: cost + slants * BEND / 8.0 });
            }
        }
    }
    found.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    found
}

/// It keeps both its ends to the nanometre, and no corner within a few micrometres of either.
fn leg([root, bend, met, end]: [Point; 4]) -> Vec<Point> {
    let is_apart = |corner: &Point| corner.distance(root).min(corner.distance(end)) > 5_000.0;
    let between = [bend, met].into_iter().filter(|_| bend.distance(met) > 5_000.0).filter(is_apart);
    let mut points = corners([root].into_iter().chain(between).chain([end]));
    if points.len() == 1 {
        points.push(end);
    }
    points.dedup();
    points
}

/// Each heading with each polarity.
fn poses(at: Point, layer: LayerId) -> impl Iterator<Item = Pose> {
    Heading::all().flat_map(move |heading| [false, true].map(|first_right| Pose { at, heading, layer, first_right }))
}

/// The best fan from a port for each way out that the board's own items leave open.
pub fn from_pads(router: &Router, pair: &Pair, port: PadPair, layers: LayerSet) -> Vec<Fan> {
    let (layout, pads) = (router.layout(), port.map(|pad| router.board().pad(pad)));
    let is_open = |copper: &Copper| is_open(layout, copper);
    let mut fans = Vec::new();
    for layer in layers.iter() {
        let Some(ties) = ties(router, pair, port, layer) else { continue };
        let widths = widths(router, pair, layer);
        for like in poses(Point::default(), layer) {
            let stems = pads.map(|pad| stem(pad, layer, like.heading));
            let roots = [0, 1].map(|half| Root { at: ties[half].at, stem: stems[half].unwrap_or(0.0) });
            let mut outlines = outlines(pair, roots, like, &DEPTHS);
            outlines.retain(|outline| outline.legs.iter().all(|leg| leg.len() > 1));
            let leads_on = |outline: &Outline| {
                let line = [outline.throat.at, outline.throat.led_on(pair).at];
                tracks_along(pair, outline.throat, &line).is_some_and(|lead| lead.iter().all(is_open))
            };
            let fits = |fan: &Fan| fan.legs.iter().all(is_open) && agrees(layout, &fan.legs);
            let at_width = |&width: &Nm| {
                let fitting =
                    |outline: &Outline| Some(outline.fan(pair, width)).filter(|fan| fits(fan) && leads_on(outline));
                let fan = outlines.iter().find_map(fitting)?;
                let thinness = if width < router.plan().net(pair.nets[0]).width.min(widths[0]) { 2.0 } else { 1.0 };
                let exits = stems.iter().filter(|stem| stem.is_none()).count() as f64;
                Some(Fan { ties: Some(ties), cost: fan.cost * thinness + exits * SIDE_EXIT / 2.0, ..fan })
            };
            fans.extend(widths.iter().find_map(at_width));
        }
    }
    fans
}

/// Straight tracks from one port of a part to the other, where the signal flows through it.
pub fn through(router: &Router, pair: &Pair, station: &Station, layers: LayerSet) -> Option<Trunk> {
    let [near, far] = station.ports[..] else { return None };
    let layer = (router.board().pad(near[0]).layers() & layers).iter().next()?;
    let (ties, width) = ([ties(router, pair, near, layer)?, ties(router, pair, far, layer)?], pair.on(layer).width);
    let track = |half: usize| coupled_track(pair, half, layer, [ties[0][half].at, ties[1][half].at], width);
    let is_sound = |half: usize| {
        let [one, other] = [ties[0][half], ties[1][half]];
        one.terminal != other.terminal
            && one.at.distance(other.at) < LONGEST_THROUGH.f64()
            && router.layout().is_clear(&track(half))
    };
    let copper = vec![track(0), track(1)];
    (is_sound(0) && is_sound(1) && agrees(router.layout(), &copper)).then(|| Trunk { copper, ties: ties.to_vec() })
}

/// The pair's own, then those that it may neck down to.
pub fn widths(router: &Router, pair: &Pair, layer: LayerId) -> Vec<Nm> {
    let full = pair.on(layer).width;
    [full].into_iter().chain(router.plan().net(pair.nets[0]).widths().filter(|&width| width < full)).collect()
}

pub fn ties(router: &Router, pair: &Pair, port: PadPair, layer: LayerId) -> Option<[Tie; 2]> {
    Some([tie(router, pair, 0, port[0], layer)?, tie(router, pair, 1, port[1], layer)?])
}

fn tie(router: &Router, pair: &Pair, half: usize, pad: PadId, layer: LayerId) -> Option<Tie> {
    router.plan().net(pair.nets[half]).terminals.iter().enumerate().find_map(|(index, terminal)| {
        let mut landings = terminal.landings.iter();
        let at = landings.find(|landing| landing.pad() == Some(pad) && landing.layers.contains(layer))?.spine.0;
        Some(Tie { at, layer, terminal: TerminalId(index), anchor: at })
    })
}

/// How far a leg runs straight so as to leave an oblong pad through its end. `None` if it leaves through the side.
pub fn stem(pad: &Pad, layer: LayerId, heading: Heading) -> Option<f64> {
    let (width, height) = pad.copper_on(layer).map(|copper| copper.size).unwrap_or_default();
    if width.max(height) * 2 <= width.min(height) * 3 {
        return Some(0.0);
    }
    let axis = Vec2::from_angle(-(pad.angle + if width > height { 0.0 } else { 90.0 }).to_radians());
    (axis.dot(heading.unit()).abs() > 0.9).then(|| width.max(height).f64() / 2.0)
}

/// Places round a port at which a trunk may end short of the pads, dear in proportion to what is left to do.
pub fn short_of(router: &Router, port: PadPair, layers: LayerSet) -> Vec<Fan> {
    let board = router.board();
    let (middle, pads) = (centre(board, port), port.map(|pad| board.pad(pad)));
    let mut fans = Vec::new();
    for like in layers.iter().flat_map(|layer| poses(middle, layer)) {
        let first_aside = (pads[0].position - middle).vec().dot(like.heading.unit().turn_90());
        let is_crossed = (first_aside > 0.0) != like.first_right;
        let dives = pads.iter().any(|pad| !pad.layers().contains(like.layer));
        let vias = if dives {
            HOP
        } else if is_crossed {
            1.5 * HOP
        } else {
            0.0
        };
        for distance in [2e6, 3e6, 4.5e6, 7e6] {
            let throat = Pose { at: middle + like.heading.step(distance), ..like };
            let fan = Fan { throat, legs: Vec::new(), shared: 0, ties: None, cost: 3.0 * distance + vias + HOP / 2.0 };
            fans.extend(router.layout().is_on_board(throat.at).then_some(fan));
        }
    }
    fans
}

/// The same for balls with dog-bones, between which two tracks have no room side by side: just outside their part, on
/// the layers that the vias lead to.
pub fn beside_balls(router: &Router, port: PadPair, layers: LayerSet) -> Vec<Fan> {
    let (board, ball) = (router.board(), router.board().pad(port[0]));
    let balls = board.pads.iter().filter(|pad| pad.footprint == ball.footprint).map(|pad| pad.position);
    let (body, middle) = (Rect::around(balls).unwrap_or_default().grown(BEYOND_BALLS), centre(board, port));
    let fans_along = |like: Pose| {
        let places = (1..).map(move |steps| middle + like.heading.step((BEYOND_BALLS * steps).f64()));
        let outside = places.skip_while(move |&at| body.contains(at)).take(3);
        outside.filter(|&at| router.layout().is_on_board(at)).map(move |at| Fan {
            throat: Pose { at, ..like },
            legs: Vec::new(),
            shared: 0,
            ties: None,
            cost: 3.0 * at.distance(middle),
        })
    };
    layers.without(ball.layers()).iter().flat_map(|layer| poses(middle, layer)).flat_map(fans_along).collect()
}

/// Two vias about the origin, and the fans from them on each layer. A trunk comes in by one and leaves by another on another
/// layer, which can turn it by any angle and swap its polarity.
#[derive(Clone, Debug)]
pub struct ViaPair {
    pub vias: [Copper; 2],
    pub fans: Vec<Fan>,
}

impl ViaPair {
    /// With the first net's via at `first`, and the other opposite.
    pub fn new(router: &Router, pair: &Pair, first: Point, layers: LayerSet) -> Self {
        let (origin, span) = (Point::default(), first.vec().hypot() * 2.0);
        let places = [first, origin - first];
        let vias = [0, 1].map(|half| via(router, pair, half, places[half]));
        let fan = |like: Pose| {
            let outlines = outlines(pair, places.map(|at| Root { at, stem: 0.0 }), like, &[0.0, 0.1, 0.3, 0.6]);
            let whole = outlines.iter().filter(|outline| outline.legs.iter().all(|leg| leg.len() > 1));
            whole.map(|outline| outline.fan(pair, pair.on(like.layer).width)).find(|fan| {
                let line = [fan.throat.at, fan.throat.at + fan.throat.heading.step(span)];
                let onwards = tracks_along(pair, fan.throat, &line).unwrap_or_default();
                agrees(router.layout(), &[&vias[..], &fan.legs, &onwards].concat())
            })
        };
        let mut fans: Vec<Fan> = Vec::new();
        for layer in layers.iter() {
            let on_layer = |fan: &Fan| {
                let leg = |leg: &Copper| {
                    if let Copper::Track(track) = *leg { Copper::Track(Track { layer, ..track }) } else { *leg }
                };
                Fan { throat: Pose { layer, ..fan.throat }, legs: fan.legs.iter().map(leg).collect(), ..*fan }
            };
            let more: Vec<_> = match layers.iter().find(|&like| like < layer && pair.on(like) == pair.on(layer)) {
                Some(like) => fans.iter().filter(|fan| fan.throat.layer == like).map(on_layer).collect(),
                None => poses(origin, layer).filter_map(fan).collect(),
            };
            fans.extend(more);
        }
        Self { vias, fans }
    }
}

fn via(router: &Router, pair: &Pair, half: usize, at: Point) -> Copper {
    let size = router.plan().net(pair.nets[half]).via;
    pinned(Copper::Via(router.board().through_via(pair.nets[half], at, size.diameter, size.drill)))
}

/// The closest pairs of vias: one for each direction in which the first net's may lie.
pub fn via_pairs(router: &Router, pair: &Pair, layers: LayerSet) -> Vec<ViaPair> {
    let origin = Point::default();
    let from_via = |other: Copper| {
        least_distance(router.layout(), &via(router, pair, 0, origin), &other).unwrap_or_default().f64()
    };
    // A leg that starts at 45° to the line between the vias must clear the other one.
    let for_legs = |layer: LayerId| {
        let leg = coupled_track(pair, 1, layer, [origin; 2], pair.on(layer).width);
        (from_via(leg) * SQRT_2).max(pair.on(layer).pitch().f64())
    };
    let span = layers.iter().map(for_legs).fold(from_via(via(router, pair, 1, origin)), f64::max) + 1000.0;
    Heading::all().map(|axis| ViaPair::new(router, pair, axis.step(span / 2.0), layers)).collect()
}

/// Copper that was drawn about the origin, at a place.
pub fn placed(copper: &[Copper], at: Point) -> impl Iterator<Item = Copper> {
    copper.iter().map(move |copper| match *copper {
        Copper::Via(via) => Copper::Via(Via { at: via.at + at, ..via }),
        Copper::Track(track) => Copper::Track(Track { start: track.start + at, end: track.end + at, ..track }),
    })
}
