//! The gap from live to neutral. Only the outer layers have a surface to creep over.

use copperwave_board::{Board, NetId};
use copperwave_circuit::{Intent, Poles};

use super::barrier::{self, Barrier};
use crate::outcome::{Finding, Review};
use crate::spacing::{Side, Surface, borders};

/// Where a part's own pins are too near, their tracks must start as near: this share of that gap is not held against
/// the routing.
const AS_NEAR_AS_PADS: f64 = 0.9;

pub fn review(board: &Board, intent: &Intent) -> Review {
    let (mut review, surface) = (Review::default(), Surface::new(board));
    for Poles { sides, gap: needed } in &intent.poles {
        let (mm, reach) = (needed.value, barrier::reach(Some(needed.value)));
        let on_layer = |layer| {
            let [one, other] =
                sides.each_ref().map(|nets| Side::new(borders(board, layer, |net: NetId| nets.contains(&net))));
            (layer, one.gaps(&other, &surface, reach))
        };
        let gaps: Vec<_> = board.outer_layers().iter().map(on_layer).collect();
        let Some(barrier) = Barrier::new(&gaps, reach) else { continue };
        let measure = barrier.measure(board, mm);
        if barrier.misses(mm) {
            let text = format!("{}, where live and neutral need {mm} mm", barrier.describe(board));
            let is_routing = barrier.gap.width.f64() < AS_NEAR_AS_PADS * barrier.offered.f64();
            let of_pads = barrier.remedy_for_pads(mm);
            let binding = is_routing || of_pads.is_none();
            let remedy = of_pads
                .filter(|_| !binding)
                .unwrap_or_else(|| format!("keep their tracks, vias and fills {mm} mm apart"));
            review.findings.push(Finding {
                binding,
                ..measure.finding(barrier.excess(mm), text, remedy, needed.evidence.clone())
            });
        }
        review.measures.push(measure);
    }
    review
}
