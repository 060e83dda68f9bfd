//! Necks that are only just too thin.
//!
//! Shrinking parts such a neck into two points that face each other. Grown back, they overlap by a sliver, so KiCad
//! widens the joint to all the room there is.

use copperwave_board::{Nm, Point, Region, Vec2};

use crate::polygon::corners;

/// Corners that turn by less than 60° belong to curves, not to parted necks.
const BLUNTEST_COSINE: f64 = 0.5;

/// The pairs of corners that face each other across less than `span`.
pub(crate) fn parted_necks(shrunk: &[Region], span: Nm) -> Vec<[Point; 2]> {
    let sharp_corner = |[before, at, after]: [Point; 3]| -> Option<(Point, Vec2)> {
        let (arriving, leaving) = ((at - before).vec(), (after - at).vec());
        let (arriving, leaving) =
            (arriving.cross(leaving) > 0.0).then(|| (arriving.normalize(), leaving.normalize()))?;
        (arriving.dot(leaving) < BLUNTEST_COSINE).then_some((at, arriving - leaving))
    };
    let mut tips: Vec<_> =
        shrunk.iter().flat_map(Region::rings).flat_map(|ring| corners(ring)).filter_map(sharp_corner).collect();
    tips.sort_by_key(|tip| tip.0);
    let mut necks = Vec::new();
    for (index, &(one, pointing)) in tips.iter().enumerate() {
        for &(other, other_pointing) in tips[index + 1..].iter().take_while(|tip| tip.0.x - one.x < span.0) {
            let across = (other - one).vec();
            let faces = |direction: Vec2, towards: Vec2| direction.normalize().dot(towards.normalize()) > 0.5;
            if one.distance(other) < span.f64() && faces(pointing, across) && faces(other_pointing, -across) {
                necks.push([one, other]);
            }
        }
    }
    necks
}
