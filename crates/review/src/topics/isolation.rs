//! The gap from each isolated domain to the rest, on any one layer.

use copperwave_board::{Board, LayerId, NetId, Nm};
use copperwave_circuit::{Domain, Evidence, Intent};
use rayon::prelude::*;

use super::barrier::{self, Barrier};
use crate::outcome::{Finding, Measure, Review};
use crate::spacing::{Side, Surface, borders};
use crate::words::{counted, rough};

/// Where no voltage is known, copper should keep this share of the gap between the pads, up to a gap that is ample.
const KEPT_SHARE: f64 = 0.5;
const AMPLE: Nm = Nm::from_um(3000);
/// Pads that are nearer than this were never meant to isolate.
const LEAST_MEANT: Nm = Nm::from_um(1000);

pub fn review(board: &Board, intent: &Intent) -> Review {
    let mut review = Review::default();
    if intent.domains.is_empty() {
        return review;
    }
    let mut domain_of = vec![None; board.nets.len()];
    for (index, domain) in intent.domains.iter().enumerate() {
        domain.nets.iter().for_each(|net| domain_of[net.index()] = Some(index));
    }
    // A pin that is joined to nothing has no voltage of its own.
    let mut pads = vec![0; board.nets.len()];
    board.pads.iter().filter_map(|pad| pad.net).for_each(|net| pads[net.index()] += 1);
    let group_of = |net: NetId| domain_of[net.index()].or((pads[net.index()] > 1).then_some(intent.domains.len()));
    let layers: Vec<_> = board.all_layers().iter().collect();
    let sides_of = |layer| (layer, sides_on(board, layer, intent.domains.len() + 1, &group_of));
    let (by_layer, surface): (Vec<_>, _) = (layers.into_par_iter().map(sides_of).collect(), Surface::new(board));
    for (index, domain) in intent.domains.iter().enumerate() {
        let needed = domain.gap.as_ref().map(|gap| gap.value);
        let reach = barrier::reach(needed);
        let rivals =
            (0..=intent.domains.len()).filter(|&other| other != index && must_part(domain, intent.domains.get(other)));
        let pairs: Vec<_> = by_layer.iter().flat_map(|layer| rivals.clone().map(move |other| (layer, other))).collect();
        let gaps = pairs
            .par_iter()
            .map(|&((layer, sides), other)| (*layer, sides[index].gaps(&sides[other], &surface, reach)));
        let Some(barrier) = Barrier::new(&gaps.collect::<Vec<_>>(), reach) else { continue };
        let measure = barrier.measure(board, needed.unwrap_or(barrier.offered));
        review.findings.extend(judge(board, domain, &measure, &barrier));
        review.measures.push(measure);
    }
    // Two domains can be each other's nearest.
    review.findings.sort_by_key(|finding| (finding.at, !finding.binding));
    review.findings.dedup_by_key(|finding| finding.at);
    // A row of like channels would otherwise fill the list.
    let (binding, mut others): (Vec<_>, Vec<_>) = review.findings.into_iter().partition(|finding| finding.binding);
    others.sort_by(|a, b| a.excess.total_cmp(&b.excess));
    let worst = others.pop().map(|worst| match others.len() {
        0 => worst,
        more => Finding { text: format!("{}; so too at {}", worst.text, counted(more, "more barrier")), ..worst },
    });
    review.findings = binding.into_iter().chain(worst).collect();
    review
}

/// `group_of` numbers the domains and then the main circuit.
fn sides_on(board: &Board, layer: LayerId, count: usize, group_of: &impl Fn(NetId) -> Option<usize>) -> Vec<Side> {
    let mut groups = vec![Vec::new(); count];
    for border in borders(board, layer, |net| group_of(net).is_some()) {
        border.net.and_then(group_of).into_iter().for_each(|group| groups[group].push(border));
    }
    groups.into_iter().map(Side::new).collect()
}

/// `other` is `None` for the main circuit. Nobody touches either side of a gap between two domains at mains voltage.
fn must_part(domain: &Domain, other: Option<&Domain>) -> bool {
    match (&domain.gap, other) {
        (_, None) => true,
        (None, Some(_)) => false,
        (Some(gap), Some(other)) => gap.evidence == Evidence::Stated || !other.mains,
    }
}

fn judge(board: &Board, domain: &Domain, measure: &Measure, barrier: &Barrier) -> Option<Finding> {
    let (fact, offered) = (barrier.describe(board), barrier.offered);
    if let Some(needed) = domain.gap.as_ref().filter(|needed| barrier.misses(needed.value)) {
        let (is_stated, mm) = (needed.evidence == Evidence::Stated, needed.value);
        let why = if domain.mains && !is_stated { "mains needs" } else { "the isolation needs" };
        let remedy =
            barrier.remedy_for_pads(mm).unwrap_or_else(|| format!("keep all other copper {mm} mm from these nets"));
        let finding = measure.finding(
            barrier.excess(mm),
            format!("{fact}, where {why} {mm} mm"),
            remedy,
            needed.evidence.clone(),
        );
        return Some(Finding { binding: domain.mains || is_stated, ..finding });
    }
    let is_stated = domain.gap.as_ref().is_some_and(|needed| needed.evidence == Evidence::Stated);
    let excess = barrier.excess(Nm::round(KEPT_SHARE * offered.min(AMPLE).f64()));
    (excess > 1.0 && offered >= LEAST_MEANT && !is_stated).then(|| {
        let offered = rough(offered.mm());
        let text = format!("{fact}, across an isolation barrier at which the pads keep {offered} mm");
        measure.finding(
            excess,
            text,
            format!("keep tracks, vias and fills {offered} mm apart too"),
            domain.evidence.clone(),
        )
    })
}
