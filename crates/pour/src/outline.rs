//! The area that a zone may fill: its outline on the board, smoothed, and shared with zones of its own net.

use std::f64::consts::TAU;

use copperwave_board::{Board, Nm, Point, Rect, Smoothing, Vec2, ZoneId, maths};

use crate::offset::{Join, offset_rings, sides_of_circle};
use crate::place::{Aim, Place, rank};
use crate::polygon::{self, Ring, difference, intersection, rings_of, tidy, union};

/// The tidied outlines of the board and of each zone.
pub(crate) struct Outlines {
    board: Vec<Ring>,
    zones: Vec<Vec<Ring>>,
}

pub(crate) struct Extent {
    /// The area to fill. It reaches a little way into zones of the same net, so that no notch forms between them.
    pub with_apron: Vec<Ring>,
    /// What is cut off the finished fill: the apron, and whatever else lies outside the zone's own share.
    pub beyond: Vec<Ring>,
}

impl Outlines {
    pub fn new(board: &Board) -> Self {
        Self {
            board: tidy(&board.outline.regions),
            zones: board.zones.iter().map(|zone| tidy(&zone.outline)).collect(),
        }
    }

    pub fn bounds(&self, id: ZoneId) -> Option<Rect> {
        polygon::bounds(&self.zones[id.index()])
    }

    pub fn extent(&self, place: &Place, id: ZoneId) -> Extent {
        let (board, zone, own) = (place.board, place.zone, &self.zones[id.index()]);
        let bounds = self.bounds(id).unwrap_or_default();
        let (kin, rivals): (Vec<_>, Vec<_>) = (0..board.zones.len())
            .map(ZoneId::from_index)
            .filter(|&other| {
                other != id && board.zone(other).layers.contains(place.layer) && !board.zone(other).teardrop
            })
            .filter(|&other| self.bounds(other).is_some_and(|other| other.overlaps(bounds)))
            .partition(|&other| board.zone(other).net == zone.net);
        let is_cut_off_from = |relative: ZoneId| {
            let above = rivals.iter().copied().filter(|&rival| rank(board, rival) < rank(board, relative));
            above.clone().next().is_some() && difference(own, &self.rings(above)).is_empty()
        };
        let joined = self.rings(kin.iter().copied().filter(|&relative| !is_cut_off_from(relative)).chain([id]));
        let on_board = |rings: &[Ring]| {
            rings_of(if self.board.is_empty() { union(rings) } else { intersection(rings, &self.board) })
        };
        let smooth = |rings: &[Ring]| -> Vec<_> {
            rings.iter().map(|ring| smoothed(ring, zone.smoothing, place.error())).collect()
        };
        let (mut with_apron, mut own) = (on_board(&joined), own.clone());
        if zone.smoothing != Smoothing::None && !zone.teardrop {
            if board.rules.external_fillets {
                with_apron = on_board(&smooth(&with_apron));
                own = rings_of(union(own.iter().chain(&smooth(&own))));
            } else {
                with_apron = rings_of(intersection(&with_apron, &smooth(&with_apron)));
            }
        }
        let reach = offset_rings(&own, zone.min_thickness, Join::chords(zone.min_thickness, place.error()));
        if !kin.is_empty() {
            with_apron = rings_of(intersection(&with_apron, &reach));
        }

        // In a refill it yields to their copper, not to their outlines.
        let yields = !zone.teardrop && place.aim == Aim::Written;
        let above = kin.into_iter().filter(|&other| yields && rank(board, other) < rank(board, id));
        let share = rings_of(difference(&rings_of(intersection(&own, &with_apron)), &self.rings(above)));
        Extent { beyond: complement(&share, board, bounds), with_apron }
    }

    fn rings(&self, zones: impl Iterator<Item = ZoneId>) -> Vec<Ring> {
        zones.flat_map(|id| &self.zones[id.index()]).cloned().collect()
    }
}

/// Everything but `rings`, as far out as a spoke could reach.
fn complement(rings: &[Ring], board: &Board, bounds: Rect) -> Vec<Ring> {
    const MARGIN: Nm = Nm::from_um(100_000);
    rings_of(difference(&[Ring::of_rect(bounds.union(board.bounds()).grown(MARGIN))], rings))
}

pub(crate) fn smoothed(ring: &Ring, smoothing: Smoothing, error: Nm) -> Ring {
    let mut points = Vec::new();
    for [before, corner, after] in polygon::corners(ring.points()) {
        let (back, on) = ((before - corner).vec(), (after - corner).vec());
        let mut emit = |step: Vec2| points.push(corner + Point::round(step));
        match smoothing {
            Smoothing::None => emit(Vec2::ZERO),
            Smoothing::Chamfer(size) => {
                let cut = size.f64().min(back.hypot().min(on.hypot()) / 2.0).max(0.0);
                [back, on].into_iter().for_each(|side| emit(side.normalize() * cut));
            }
            Smoothing::Fillet(radius) => fillet(back, on, radius, error, emit),
        }
    }
    Ring::new(points)
}

/// The arc between two sides that leave the origin. It takes at most half of either.
fn fillet(back: Vec2, on: Vec2, radius: Nm, error: Nm, mut emit: impl FnMut(Vec2)) {
    let turn = maths::atan2((-back).cross(on), (-back).dot(on));
    let setback_per_radius = maths::tan(turn.abs() / 2.0);
    let radius = radius.f64().min(back.hypot().min(on.hypot()) / 2.0 / setback_per_radius).max(0.0);
    let to_centre = (-back).normalize().turn_90() * radius * turn.signum();
    let centre = back.normalize() * radius * setback_per_radius + to_centre;
    let chords = (sides_of_circle(Nm::round(radius), error) * turn.abs() / TAU).round().max(2.0);
    for index in 0..=chords as usize {
        emit(centre - Vec2::from_angle(to_centre.atan2() + turn * index as f64 / chords) * radius);
    }
}
