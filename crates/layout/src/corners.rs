//! The angles at which tracks meet, as KiCad's check measures them.

use copperwave_board::rules::{Item, Quota};
use copperwave_board::{LayerSet, Point, Rect, Track, maths};

use crate::{Layout, Role};

/// Far less than an end that is a nanometre off makes, and far more than rounding.
const DEGREE_NOISE: f64 = 1e-9;

/// A meeting of two tracks that a rule on angles forbids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BadCorner {
    pub at: Point,
    pub degrees: f64,
    pub limit: Quota,
}

impl Layout<'_> {
    /// Corners inside a pad do not count, nor do those of curved tracks.
    pub fn bad_corner(&self, one: &Track, other: &Track) -> Option<BadCorner> {
        let are_comparable = (one.layer, one.net, one.mid, other.mid) == (other.layer, other.net, None, None);
        let (at, degrees) = are_comparable.then(|| meeting(one, other))??;
        let [least, greatest] = self.board().track_angles(one, other);
        let too_sharp = least.filter(|least| degrees < f64::from(least.value) - DEGREE_NOISE);
        let limit = too_sharp.or(greatest.filter(|most| degrees > f64::from(most.value) + DEGREE_NOISE))?;
        let is_in_pad = self.any_near(Rect::spanning(at, at), LayerSet::only(one.layer), |part| {
            part.role == Role::Copper && matches!(self.item(part.owner), Item::Pad(_)) && part.shape.contains(at)
        });
        (!is_in_pad).then_some(BadCorner { at, degrees, limit })
    }
}

/// Where two centre lines meet, and at how many degrees.
fn meeting(one: &Track, other: &Track) -> Option<(Point, f64)> {
    let (along, across, apart) = (one.end - one.start, other.end - other.start, other.start - one.start);
    let overlap = Rect::spanning(one.start, one.end).intersection(Rect::spanning(other.start, other.end))?;
    let turn = along.cross(across);
    let at = match turn {
        _ if one.start == one.end || other.start == other.end => return None,
        0 => Some(overlap.centre()).filter(|_| along.cross(apart) == 0)?,
        _ => {
            let shares = [apart.cross(across), apart.cross(along)].map(|share| share * turn.signum());
            let is_on_both = shares.iter().all(|share| (0..=turn.abs()).contains(share));
            is_on_both.then(|| one.start + Point::round(along.vec() * (shares[0] as f64 / turn.abs() as f64)))?
        }
    };
    let [own, far] =
        [one, other].map(|track| if track.end == at { track.start - track.end } else { track.end - track.start });
    let degrees = maths::atan2((own.cross(far) as f64).abs(), own.vec().dot(far.vec())).to_degrees();
    // Where a track runs on past the meeting, KiCad takes a right angle off a blunt one.
    let is_at_ends = [one, other].iter().all(|track| track.start == at || track.end == at);
    Some((at, if is_at_ends || degrees <= 90.0 + DEGREE_NOISE { degrees } else { degrees - 90.0 }))
}
