//! The last word on a routing: whatever the exact check faults is taken out before anything is written.

use copperwave_board::rules::Item;
use copperwave_board::{Board, Copper, Fill, Fit, Nm, Routing, Shape};
use copperwave_layout::{Fault, Finding, Layout, Origin, Subject, check, open_connections};
use copperwave_pour::{
    Filler, Refill, Starved, check_with_necks, foresee_refill, necks_after_refill, starved_thermals,
};

/// Invariant: no error among `findings` could be mended by taking out tracks or vias of the routing.
#[derive(Debug)]
pub struct Vetted {
    pub routing: Routing,
    pub findings: Vec<Finding>,
    pub starved: Vec<Starved>,
    /// The findings for which something was taken out.
    pub rejected: Vec<Finding>,
    /// `None` if the time ran out before that was known.
    pub after_refill: Option<AfterRefill>,
}

/// The errors that only a refill in KiCad will bring.
#[derive(Debug, Default)]
pub struct AfterRefill {
    pub findings: Vec<Finding>,
    /// Fills under openings in the solder mask, which are errors only if the board did not come with them.
    pub bared: Vec<Finding>,
    pub starved: Vec<Starved>,
}

pub fn vet(board: &Board, mut routing: Routing, mut refill: Refill) -> Vetted {
    let mut rejected = Vec::new();
    loop {
        let layout = Layout::routed(board, &routing);
        let (findings, starved) =
            rayon::join(|| check_with_necks(&layout, &routing.fills), || starved_thermals(&layout, &routing.fills));
        let before = rejected.len();
        let removable = findings.iter().filter(|found| found.is_routing_error() && !found.outlasts_removal());
        let errors = |origin| removable.clone().filter(move |found| found.origin() == origin);
        rejected.extend(errors(Origin::Added).filter(|finding| drop_copper(&mut routing, finding)).cloned());
        if rejected.len() > before {
            let layout = Layout::routed(board, &routing);
            routing.fills = Filler::new(&layout).fill(&layout);
            refill = foresee_refill(&layout, &routing.fills, || false);
            continue;
        }
        rejected.extend(errors(Origin::Fill).filter(|finding| drop_fill(&mut routing.fills, finding)).cloned());
        if rejected.len() == before {
            let after_refill = match &refill {
                Refill::AsWritten => Some(AfterRefill::default()),
                Refill::Fills(fills) => Some(AfterRefill::of(&layout, fills, &findings, &starved)),
                Refill::Unknown => None,
            };
            return Vetted { routing, findings, starved, rejected, after_refill };
        }
    }
}

impl AfterRefill {
    fn of(layout: &Layout, fills: &[Fill], known: &[Finding], known_starved: &[Starved]) -> Self {
        let board = layout.board();
        let errors = || {
            // Only a filler that reads the rules otherwise than the check does leaves too little clearance.
            let is_misled = board.rules.custom.misleads_filler();
            let may_break_more = is_misled || !board.mask_openings.is_empty();
            let mut findings = if may_break_more { check(layout, fills) } else { open_connections(layout, fills) };
            let is_between_fills =
                |found: &Finding| matches!(found.subjects, (Subject::Fill(_), Some(Subject::Fill(_))));
            findings.retain(|found| {
                matches!(found.origin(), Origin::Added | Origin::Unrouted)
                    || found.bares_fill()
                    || (is_misled && is_between_fills(found))
            });
            findings.extend(necks_after_refill(layout, fills).into_iter().map(|neck| neck.finding));
            findings
        };
        let (mut findings, mut starved) = rayon::join(errors, || starved_thermals(layout, fills));
        let are_alike = |one: &Finding, other: &Finding| match (one.fault, other.fault) {
            (Fault::Open { net, .. }, Fault::Open { net: other_net, .. }) => net == other_net,
            _ => (one.check, one.subjects) == (other.check, other.subjects) && other.is_routing_error(),
        };
        let mut bared: Vec<_> = findings.extract_if(.., |found| found.bares_fill()).collect();
        bared.retain(|found| !known.iter().any(|other| (other.check, other.subjects) == (found.check, found.subjects)));
        findings.retain(|found| found.is_routing_error() && !known.iter().any(|other| are_alike(found, other)));
        starved.retain(|new| !known_starved.iter().any(|old| (old.pad, old.layer) == (new.pad, new.layer)));
        Self { findings, bared, starved }
    }
}

/// Whether it was still there. Of a finding's subjects, added copper comes first.
fn drop_copper(routing: &mut Routing, finding: &Finding) -> bool {
    match finding.subjects.0 {
        Subject::Added(Copper::Track(track)) => routing.tracks.extract_if(.., |other| *other == track).count() > 0,
        Subject::Added(Copper::Via(via)) => routing.vias.extract_if(.., |other| *other == via).count() > 0,
        _ => false,
    }
}

/// Takes out the faulted zone's piece that is nearest to the fault.
fn drop_fill(fills: &mut Vec<Fill>, finding: &Finding) -> bool {
    let (subjects, spot) = ([Some(finding.subjects.0), finding.subjects.1], Shape::disc(finding.place, Nm::ZERO));
    let faulted = fills.iter().enumerate().filter(|(_, fill)| {
        subjects.contains(&Some(Subject::Fill(fill.zone))) && finding.layer.is_none_or(|layer| layer == fill.layer)
    });
    let nearest = faulted.min_by_key(|(_, fill)| fill.region.gap(&spot) as i64).map(|(index, _)| index);
    nearest.map(|index| fills.remove(index)).is_some()
}

/// The check passes a fill that reaches into the loose cover of a text, but KiCad might not.
fn may_touch_text(board: &Board, fill: &Fill) -> bool {
    let mut texts = board.graphics.iter().filter(|text| text.fit == Fit::Loose && text.layer == fill.layer);
    texts.any(|text| {
        let gap = board.clearance(Item::Zone(board.zone(fill.zone)), Item::Graphic(text), fill.layer).value;
        text.shapes.iter().any(|shape| fill.region.gap(shape) < gap.f64())
    })
}

impl Vetted {
    /// Whether nothing was added and the board's stored fills do all that the new ones do.
    pub fn changes_nothing(&self, board: &Board) -> bool {
        let is_stored = |new: &Fill| board.fills.iter().any(|old| (old.zone, old.layer) == (new.zone, new.layer));
        let errors = |findings: &[Finding]| findings.iter().filter(|finding| finding.is_routing_error()).count();
        let stored_are_as_good = || {
            let layout = Layout::new(board);
            !board.fills.iter().any(|fill| may_touch_text(board, fill))
                && errors(&check_with_necks(&layout, &board.fills)) <= errors(&self.findings)
                && starved_thermals(&layout, &board.fills).len() <= self.starved.len()
        };
        self.routing.tracks.is_empty()
            && self.routing.vias.is_empty()
            && self.routing.fills.iter().all(is_stored)
            && stored_are_as_good()
    }
}

#[cfg(test)]
mod tests {
    use copperwave_board::{LayerId, Track};

    use super::*;

    #[test]
    fn a_track_that_shorts_is_taken_out_and_its_connection_is_open() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/pogo.kicad_pcb");
        let board = copperwave_import::load(path.as_ref()).unwrap().board;
        let pad = |name: &str| board.pad(board.pad_ids().find(|&pad| board.pad_name(pad) == name).unwrap());
        let track = |from, to| {
            Track::straight(pad(from).net.unwrap(), LayerId(0), pad(from).position, pad(to).position, Nm::from_um(300))
        };
        let (legal, shorting) = (track("J1.1", "J1.2"), track("J1.4", "J1.20"));
        let open = |vetted: &Vetted| vetted.findings.iter().filter(|found| found.origin() == Origin::Unrouted).count();

        let vetted = vet(&board, Routing { tracks: vec![shorting, legal], ..Routing::default() }, Refill::AsWritten);

        assert_eq!(vetted.routing.tracks, [legal]);
        assert_eq!(vetted.rejected.len(), 1);
        assert_eq!(open(&vetted), open(&vet(&board, Routing::default(), Refill::AsWritten)) - 1);
    }
}
