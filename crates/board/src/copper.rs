//! Tracks, vias and fills: the copper that routing makes.

use crate::{LayerId, LayerSet, NetId, Nm, Point, Region, Shape, ZoneId, arc_points};

/// How far the chords that stand for a curved track may stray from it; within the part of the rule check's
/// tolerance that routing leaves unused.
const ARC_ERROR: Nm = Nm(180);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Track {
    pub net: Option<NetId>,
    pub layer: LayerId,
    pub start: Point,
    pub end: Point,
    /// A point on a curved track. The router makes only straight ones.
    pub mid: Option<Point>,
    pub width: Nm,
    pub locked: bool,
}

impl Track {
    pub fn straight(net: NetId, layer: LayerId, start: Point, end: Point, width: Nm) -> Self {
        Self { net: Some(net), layer, start, end, mid: None, width, locked: false }
    }

    pub fn centre_line(&self) -> Vec<Point> {
        self.mid.map_or_else(|| vec![self.start, self.end], |mid| arc_points(self.start, mid, self.end, ARC_ERROR))
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let radius = self.width.half();
        self.centre_line().windows(2).map(|pair| Shape::Capsule { a: pair[0], b: pair[1], radius }).collect()
    }

    /// KiCad misses a curved track on an upright, sharp-cornered pad unless its centre line crosses the first side that
    /// it touches, taking the sides clockwise from the top.
    pub fn is_overlooked_on(&self, pad: &Shape) -> bool {
        let (Shape::Polygon { ring, radius: Nm::ZERO }, Some(_)) = (pad, self.mid) else { return false };
        let corners = pad.bounds().corners();
        if ring.len() != 4 || !ring.iter().all(|corner| corners.contains(corner)) {
            return false;
        }
        let chords = self.shapes();
        let gap_to = |side: usize| {
            let gaps = chords.iter().map(|chord| chord.distance_to_segment(corners[side], corners[(side + 1) % 4]));
            gaps.fold(f64::INFINITY, f64::min)
        };
        (0..4).map(gap_to).find(|&gap| gap < 0.0).is_none_or(|gap| gap > -self.width.half().f64())
    }

    /// A straight track as `count` equal ones, end to end.
    pub fn pieces(self, count: i64) -> impl Iterator<Item = Self> + Clone {
        let mark = move |index: i64| self.start.part_way(self.end, index, count);
        (0..count).map(move |index| Self { start: mark(index), end: mark(index + 1), ..self })
    }

    pub fn length(&self) -> Nm {
        Nm::round(match self.mid {
            None => self.start.distance(self.end),
            Some(_) => self.centre_line().windows(2).map(|pair| pair[0].distance(pair[1])).sum(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ViaKind {
    Through,
    Blind,
    Buried,
    Micro,
}

impl ViaKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Through => "through",
            Self::Blind => "blind",
            Self::Buried => "buried",
            Self::Micro => "micro",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Via {
    pub net: Option<NetId>,
    pub at: Point,
    /// The largest of its rings.
    pub diameter: Nm,
    pub drill: Nm,
    pub kind: ViaKind,
    /// Every layer that it passes.
    pub layers: LayerSet,
    /// Whether the solder mask is open over it, `[front, back]`.
    pub exposed: [bool; 2],
    pub locked: bool,
}

impl Via {
    pub fn shape(&self) -> Shape {
        Shape::disc(self.at, self.diameter.half())
    }

    pub fn hole(&self) -> Shape {
        Shape::disc(self.at, self.drill.half())
    }
}

/// A track or a via.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Copper {
    Track(Track),
    Via(Via),
}

impl Copper {
    #[inline]
    pub fn net(&self) -> Option<NetId> {
        let (Self::Track(Track { net, .. }) | Self::Via(Via { net, .. })) = *self;
        net
    }

    #[inline]
    pub fn layers(&self) -> LayerSet {
        match self {
            Self::Track(track) => LayerSet::only(track.layer),
            Self::Via(via) => via.layers,
        }
    }

    /// The ends of a track, or a via's centre twice.
    #[inline]
    pub fn ends(&self) -> (Point, Point) {
        match self {
            Self::Track(track) => (track.start, track.end),
            Self::Via(via) => (via.at, via.at),
        }
    }

    #[inline]
    pub fn radius(&self) -> Nm {
        match self {
            Self::Track(track) => track.width.half(),
            Self::Via(via) => via.diameter.half(),
        }
    }

    /// Of a straight track or a via.
    #[inline]
    pub fn shape(&self) -> Shape {
        let (a, b) = self.ends();
        Shape::Capsule { a, b, radius: self.radius() }
    }
}

/// One connected piece of a zone's copper on one layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fill {
    pub zone: ZoneId,
    pub layer: LayerId,
    /// The copper itself, also where a file stores it shrunk and stroked.
    pub region: Region,
    /// Kept although no path leads from it to a pad.
    pub island: bool,
}

/// What routing adds to a board. Its fills replace all that the board had.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routing {
    pub tracks: Vec<Track>,
    pub vias: Vec<Via>,
    pub fills: Vec<Fill>,
}
