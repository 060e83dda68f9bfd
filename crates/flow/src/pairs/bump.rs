//! The shape of the bumps that make up a meander, and a row of them along a lane.

use std::f64::consts::SQRT_2;

use copperwave_board::Nm;
use copperwave_core::state::Router;

use super::find::Size;
use super::lane::{Detour, Lane, Offset};

/// Less than this many nanometres are not worth a bump.
pub const NEGLIGIBLE: f64 = 12_000.0;

/// From each height that is tried in a tight place to the next.
const GROWTH: f64 = 1.3;

/// An upright that is shorter would only be a sliver.
const SHORTEST_UPRIGHT: f64 = 30_000.0;

/// What a bevelled corner saves against a square one, four times.
const SAVED: f64 = 4.0 * (2.0 - SQRT_2);

/// The proportions of a bump, in nanometres.
#[derive(Clone, Copy)]
pub struct Form {
    pub lowest: f64,
    bevel: f64,
    /// The flat on top of a bump, and between two.
    flat: f64,
}

/// The heights that a bump may have, as multiples of the lowest.
#[derive(Clone, Copy)]
pub struct Heights {
    pub most: f64,
    pub least: f64,
}

impl Form {
    pub fn single(width: Nm, lowest: Nm) -> Self {
        Self { lowest: lowest.f64(), bevel: lowest.max(width).f64() * 0.75, flat: width.f64() * 2.0 }
    }

    pub fn double(size: Size) -> Self {
        let pitch = size.pitch().f64();
        Self { lowest: pitch, bevel: pitch * 0.75, flat: pitch * 1.3 }
    }

    /// With small bevels, and only two widths or the clearance between its turns: any less, and they would couple.
    /// `pitch` is that of a pair, and zero for a single track.
    pub fn dense(self, width: Nm, pitch: Nm, clearance: Nm) -> Self {
        let bevel = (width + pitch / 2).f64() / 2.0;
        let flat = (pitch + width + clearance.max(width * 2)).f64() - 2.0 * bevel;
        Self { bevel, flat, ..self }
    }

    /// The length that a bump of so many times the lowest height adds.
    pub fn gain(self, times: f64) -> f64 {
        let height = times * self.lowest;
        2.0 * height - SAVED * self.bevel.min(height / 2.0)
    }

    /// From the start of one tall bump to that of the next.
    pub fn period(self) -> f64 {
        4.0 * self.bevel + 2.0 * self.flat
    }

    fn height_for(self, gain: f64) -> f64 {
        (gain / (2.0 - SAVED / 2.0)).min((gain + SAVED * self.bevel) / 2.0)
    }

    /// The corners of a bump that begins `from` along its lane, to the right or, with a negative height, to the left.
    fn outline(self, from: f64, height: f64) -> [Offset; 8] {
        let (side, height) = (height.signum(), height.abs());
        let bevel = if height < 2.0 * self.bevel + SHORTEST_UPRIGHT { height / 2.0 } else { self.bevel };
        let rise = [(0.0, 0.0), (bevel, bevel), (bevel, height - bevel), (2.0 * bevel, height)];
        let mirrored = |index: usize| (4.0 * bevel + self.flat - rise[index].0, rise[index].1);
        let corners: [Offset; 8] =
            std::array::from_fn(|index| if index < 4 { rise[index] } else { mirrored(7 - index) });
        corners.map(|(ahead, aside)| (from + ahead, aside * side))
    }

    /// Lays bumps until `wanted` is made up or the lane ends. Returns what is then left.
    pub fn fill(self, router: &mut Router, lane: &Lane, heights: Heights, wanted: f64) -> f64 {
        if !lane.is_there(router) {
            return wanted;
        }
        let (mut bumps, mut from, mut left) = (Vec::new(), self.flat, wanted);
        while left >= NEGLIGIBLE && from + 2.0 * self.flat < lane.length {
            let even = self.height_for(left / (left / self.gain(heights.most)).ceil());
            let Some((height, bump)) = self.tallest(router, lane, from, heights.least * self.lowest, even) else {
                from += self.flat / 2.0;
                continue;
            };
            let length: f64 = bump[0].windows(2).map(|ends| ends[0].distance(ends[1])).sum();
            left -= length - bump[0][0].distance(bump[0][bump[0].len() - 1]);
            bumps.push(bump);
            from = self.outline(from, height)[7].0 + self.flat;
        }
        if !bumps.is_empty() && lane.take(router, &bumps) { left } else { wanted }
    }

    /// The bump on either side that comes nearest to the height `even`, with its height.
    fn tallest(self, router: &Router, lane: &Lane, from: f64, least: f64, even: f64) -> Option<(f64, Detour)> {
        let on_side = |side: f64| {
            let bump =
                |height: f64| Some((height, lane.detour(router, &self.outline(from, height * side), self.flat)?));
            let rising = std::iter::successors(Some(least.min(even)), |&height| {
                (height < even).then(|| even.min(height * GROWTH))
            });
            rising.map_while(bump).last()
        };
        let right = on_side(1.0);
        if right.as_ref().is_some_and(|&(height, _)| height == even) {
            return right;
        }
        on_side(-1.0).into_iter().chain(right).max_by(|one, other| one.0.total_cmp(&other.0))
    }
}
