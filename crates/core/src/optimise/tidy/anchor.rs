//! Ends tracks on their pads' anchors, so that KiCad drags them with the part.

use copperwave_board::Point;

use super::looks::corners_between;
use super::sketch::Sketch;
use crate::params::tidy::ANCHOR_TOLL_SLACK;

pub fn end_on_anchors(sketch: &mut Sketch) {
    redraw_ends(sketch, 2);
}

/// May replace so many segments at each end.
pub fn redraw_ends(sketch: &mut Sketch, reach: usize) {
    for index in sketch.hubs.keys() {
        let hub = sketch.hubs[index].clone();
        let [tie] = hub.ties[..] else { continue };
        if hub.via.is_some() || tie.anchor == hub.at {
            continue;
        }
        // Each leg keeps as much of itself as it must; straightening takes out the kinks afterwards.
        let extended = hub.legs.iter().map(|&leg| {
            let points: Vec<_> = sketch.outwards(leg).collect();
            (0..points.len().min(reach + 1)).rev().find_map(|join| {
                let corners =
                    corners_between(tie.anchor, points[join]).into_iter().chain((join == 0).then_some(tie.anchor));
                let onwards = |corner| {
                    points
                        .get(join + 1)
                        .is_none_or(|&next| (points[join] - corner).vec().dot((next - points[join]).vec()) >= 0.0)
                };
                let is_clear = |line: [Point; 3]| {
                    // The way from the old end, mostly within the pad, is always worth its tolls.
                    let most = || {
                        let old = sketch.toll(leg.run, &[tie.anchor, hub.at]) + sketch.toll(leg.run, &points[..=join]);
                        old + ANCHOR_TOLL_SLACK
                    };
                    sketch.is_clear(leg.run, &line) && (join == 0 || sketch.toll(leg.run, &line) <= most())
                };
                let mut clear =
                    corners.filter(|&corner| onwards(corner) && is_clear([tie.anchor, corner, points[join]]));
                Some([tie.anchor, clear.next()?].into_iter().chain(points[join..].iter().copied()).collect::<Vec<_>>())
            })
        });
        if let Some(lines) = extended.collect::<Option<Vec<_>>>() {
            hub.legs.iter().zip(lines).for_each(|(&leg, line)| sketch.redraw(leg, line));
            sketch.hubs[index].at = tie.anchor;
        }
    }
}
