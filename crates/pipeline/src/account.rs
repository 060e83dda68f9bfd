//! What there is to say about a routed board. The exact check decides what is open; the router only explains it.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeMap;

use copperwave_board::rules::{Check, Item, Severity, Source};
use copperwave_board::{Board, CompromiseKind, Fill, LayerId, NetId, Routing, ZoneId};
use copperwave_flow::Outcome;
use copperwave_layout::{Connectivity, Fault, Finding, Layout, Origin, Subject, check};
use copperwave_pour::{Filler, Refill, Starved, foresee_refill, starved_thermals, with_unforeseen_necks};
use copperwave_report::{Kind, Remark, likely_slips};

use crate::choice::Choice;
use crate::inspect::{remark, starved_remark};
use crate::vet::Vetted;

/// `added` are the zones that the run added.
pub fn remarks(board: &Board, choice: &Choice, added: &[ZoneId], outcome: &Outcome, vetted: &Vetted) -> Vec<Remark> {
    let mut remarks = open(board, choice, outcome, vetted);
    let faults = vetted.findings.iter().filter(|finding| finding.origin() != Origin::Unrouted);
    let faults = faults.map(|finding| (finding.origin(), remark(board, finding, choice)));
    // Warnings that the board came with are for `check` to list.
    remarks.extend(faults.filter(|(origin, said)| said.kind != Kind::Warning || *origin == Origin::Added).map(|f| f.1));
    let before = Unrouted::new(board);
    remarks.extend(bared_fills(&before, added, choice, &vetted.findings));
    remarks.extend(starved(&before, choice, &vetted.starved));
    if let Some(later) = &vetted.after_refill {
        let faults = later.findings.iter().map(|finding| match finding.check {
            Check::ConnectionWidth => foreseen_neck(board, finding, choice),
            _ => remark(board, finding, choice),
        });
        let faults = faults.chain(bared_fills(&before, added, choice, &later.bared));
        let foreseen = |said: Remark| Remark { text: format!("after a refill in KiCad, {}", said.text), ..said };
        remarks.extend(faults.chain(starved(&before, choice, &later.starved)).map(foreseen));
    }
    remarks.extend((outcome.unfilled || vetted.after_refill.is_none()).then(|| Remark {
        remedy: Some("route again with more time, or fill the zones in KiCad and run its check".to_owned()),
        ..Remark::new(Kind::Fault, "the work was cut short before all zones were filled")
    }));
    remarks.extend(with_unforeseen_necks(board).map(|zone| {
        let text = format!(
            "{} may have necks in its hatch or at a text that cannot be foreseen",
            Item::Zone(zone).describe(board)
        );
        let remedy = "give the zone a minimum width over the least connection width, or run KiCad's check".to_owned();
        Remark { remedy: Some(remedy), ..Remark::new(Kind::UncheckedRule, text) }.on_net(board, zone.net)
    }));
    // Starved thermals were counted afresh, on the copper that is written.
    let compromises =
        outcome.compromises.iter().filter(|last| !matches!(last.kind, CompromiseKind::StarvedThermal { .. }));
    remarks.extend(compromises.map(|compromise| Remark::compromise(board, compromise)));
    remarks.extend(outcome.etched.into_iter().flat_map(|copper| etching(board, copper, &vetted.routing)));
    remarks.extend(likely_slips(board));
    remarks.extend(vetted.rejected.iter().map(|finding| {
        // The search knows nothing of these rules, and reshaping its tracks does not always find room.
        let (why, remedy) = match finding.check {
            Check::TrackAngle | Check::SegmentLength => (
                "new copper was taken out for lack of room to reshape it",
                Some("try another --seed, or loosen the rule".to_owned()),
            ),
            _ if finding.fault.source().is_some_and(Source::is_physical) => (
                "new copper was taken out, as a physical clearance holds within a net too",
                Some("add A.Net != B.Net to the rule's condition".to_owned()),
            ),
            _ => ("the final check took out new copper, which is a bug", None),
        };
        Remark { remedy, ..Remark::new(Kind::Note, format!("{why}: {}", finding.describe(board))) }.at(finding.place)
    }));
    remarks
}

/// KiCad's fill is not known to the micrometre, so neither is the neck's width, nor that there will be one.
fn foreseen_neck(board: &Board, finding: &Finding, choice: &Choice) -> Remark {
    let said = remark(board, finding, choice);
    let remedy = "refill the zones in KiCad and run its check; if it finds the neck, move the copper beside it";
    Remark {
        text: said.text.replacen(" has a neck of ", " may have a neck of about ", 1),
        remedy: Some(remedy.to_owned()),
        ..said
    }
}

/// The connections that the chosen nets lacked. As in KiCad's ratsnest, stored fills count, which the router does not trust.
pub fn connections(board: &Board, choice: &Choice, outcome: &Outcome) -> usize {
    if board.fills.is_empty() || outcome.etched.is_some() {
        return outcome.connections;
    }
    let connectivity = Connectivity::of_nets(&Layout::new(board), &board.fills, |net| choice.includes(Some(net)));
    board.net_ids().map(|net| connectivity.open_count(net)).sum()
}

fn open(board: &Board, choice: &Choice, outcome: &Outcome, vetted: &Vetted) -> Vec<Remark> {
    let mut by_net: BTreeMap<NetId, Vec<&Finding>> = BTreeMap::new();
    for finding in &vetted.findings {
        if let Fault::Open { net, .. } = finding.fault {
            by_net.entry(net).or_default().push(finding);
        }
    }
    // The check takes holes to be plated, so on a board to etch at home the router may know of more.
    let knows_better = outcome.etched.is_some();
    outcome.open.iter().filter(|_| knows_better).for_each(|open| _ = by_net.entry(open.net).or_default());
    let before = LazyCell::new(|| {
        let layout = Layout::new(board);
        Connectivity::new(&layout, &Filler::new(&layout).fill(&layout))
    });
    let (mut remarks, mut not_asked_for) = (Vec::new(), 0);
    for (net, findings) in by_net {
        let explained: Vec<_> = outcome.open.iter().filter(|open| open.net == net).collect();
        if !choice.includes(Some(net)) {
            // New copper can cut the pour of a net that was not chosen.
            let old = findings.len().min(before.open_count(net));
            not_asked_for += old;
            remarks.extend(findings[old..].iter().map(|finding| {
                let name = &board.net(net).name;
                let cut =
                    Remark::new(Kind::Unconnected, format!("{name}: new copper cut its pour at {}", finding.place));
                Remark { remedy: Some(format!("route {name} as well")), ..cut }
                    .on_net(board, Some(net))
                    .at(finding.place)
            }));
        } else if explained.len() == findings.len() || (knows_better && explained.len() > findings.len()) {
            remarks.extend(explained.into_iter().map(|open| Remark::open(board, open)));
        } else {
            remarks.extend(findings.into_iter().map(|finding| remark(board, finding, choice)));
        }
    }
    if not_asked_for > 0 {
        remarks.push(Remark::new(Kind::Note, format!("connections still open on nets not chosen: {not_asked_for}")));
    }
    remarks
}

/// Which side to etch, and the wires to solder on the other.
fn etching(board: &Board, copper: LayerId, routing: &Routing) -> Vec<Remark> {
    let links = routing.tracks.iter().filter(|track| track.layer != copper);
    let mut remarks: Vec<_> = links.map(|link| Remark::link(board, link)).collect();
    let mut text = format!("etch {} only; new wire links: {}", board.layers[copper.index()].label, remarks.len());
    if routing.fills.iter().any(|fill| fill.layer != copper) {
        text += "; nothing relies on the zones of other layers";
    }
    remarks.push(Remark::new(Kind::Note, text));
    remarks
}

/// The board as it came, to tell what the new copper is to blame for. It is filled only when that is asked.
struct Unrouted<'b> {
    board: &'b Board,
    filled: OnceCell<(Layout<'b>, Vec<Fill>, Refill)>,
}

impl<'b> Unrouted<'b> {
    fn new(board: &'b Board) -> Self {
        Self { board, filled: OnceCell::new() }
    }

    /// What `find` finds with its fills as they would be written, and after a refill.
    fn with_either_fill<T>(&self, find: impl Fn(&Layout, &[Fill]) -> Vec<T>) -> Vec<T> {
        let (layout, fills, refill) = self.filled.get_or_init(|| {
            let layout = Layout::new(self.board);
            let fills = Filler::new(&layout).fill(&layout);
            let refill = foresee_refill(&layout, &fills, || false);
            (layout, fills, refill)
        });
        refill.fills().into_iter().chain([&fills[..]]).flat_map(|fills| find(layout, fills)).collect()
    }
}

/// A fill under another net's opening in the solder mask is the designer's to cure, unless the run added its zone,
/// or that piece of it is there only for the new copper.
fn bared_fills(before: &Unrouted, added: &[ZoneId], choice: &Choice, findings: &[Finding]) -> Vec<Remark> {
    let (board, old) = (before.board, LazyCell::new(|| before.with_either_fill(check)));
    let is_error = board.rules.severities.of(Check::MaskBridge) == Severity::Error;
    let said = |found: &Finding| {
        let is_new = added.iter().any(|&zone| found.subjects.0 == Subject::Fill(zone))
            || !old.iter().any(|old| (old.check, old.subjects) == (found.check, found.subjects));
        Remark { kind: if is_new { Kind::Fault } else { Kind::OtherFault }, ..remark(board, found, choice) }
    };
    findings.iter().filter(|found| is_error && found.bares_fill()).map(said).collect()
}

/// A starved thermal counts against the run if its net was chosen, or if the new copper starved it.
fn starved(before: &Unrouted, choice: &Choice, starved: &[Starved]) -> Vec<Remark> {
    let (board, old) = (before.board, LazyCell::new(|| before.with_either_fill(starved_thermals)));
    let counts = |starved: &Starved| choice.includes(board.pad(starved.pad).net) || !old.contains(starved);
    starved.iter().map(|starved| starved_remark(board, starved, counts(starved))).collect()
}
