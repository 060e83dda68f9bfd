//! What there is to say about a routed board. The exact check decides what is open; the router only explains it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use copperwave_board::{Board, CompromiseKind, NetId};
use copperwave_core::Outcome;
use copperwave_layout::{Fault, Finding, Layout, Origin};
use copperwave_pour::{Filler, Starved, starved_thermals};
use copperwave_report::{Kind, Remark, likely_slips};

use crate::choice::Choice;
use crate::inspect::{remark, starved_remark, unchecked_rules};
use crate::vet::Vetted;

pub fn remarks(board: &Board, choice: &Choice, outcome: &Outcome, vetted: &Vetted) -> Vec<Remark> {
    let mut remarks = open(board, choice, outcome, vetted);
    let faults = vetted.findings.iter().filter(|finding| finding.origin() != Origin::Unrouted);
    let faults = faults.map(|finding| (finding.origin(), remark(board, finding, choice)));
    // Warnings that the board came with are for `check` to list.
    remarks.extend(faults.filter(|(origin, said)| said.kind != Kind::Warning || *origin == Origin::Added).map(|f| f.1));
    remarks.extend(starved(board, choice, &vetted.starved));
    remarks.extend(unchecked_rules(board, choice));
    // Starved thermals were counted afresh, on the copper that is written.
    let compromises =
        outcome.compromises.iter().filter(|last| !matches!(last.kind, CompromiseKind::StarvedThermal { .. }));
    remarks.extend(compromises.map(|compromise| Remark::compromise(board, compromise)));
    remarks.extend(likely_slips(board, &vetted.routing));
    remarks.extend(vetted.rejected.iter().map(|finding| {
        let text = format!("the final check took out new copper, which is a bug: {}", finding.describe(board));
        Remark::new(Kind::Note, text).at(finding.place)
    }));
    remarks
}

fn open(board: &Board, choice: &Choice, outcome: &Outcome, vetted: &Vetted) -> Vec<Remark> {
    let mut by_net: BTreeMap<NetId, Vec<&Finding>> = BTreeMap::new();
    for finding in &vetted.findings {
        if let Fault::Open { net, .. } = finding.fault {
            by_net.entry(net).or_default().push(finding);
        }
    }
    let (mut remarks, mut not_asked_for) = (Vec::new(), 0);
    for (net, findings) in by_net {
        let explained: Vec<_> = outcome.open.iter().filter(|open| open.net == net).collect();
        if !choice.includes(Some(net)) {
            not_asked_for += findings.len();
        } else if explained.len() == findings.len() {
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

/// A starved thermal counts against the run if its net was chosen, or if the new copper starved it.
fn starved(board: &Board, choice: &Choice, starved: &[Starved]) -> Vec<Remark> {
    let before = LazyCell::new(|| {
        let layout = Layout::new(board);
        starved_thermals(&layout, &Filler::new(&layout).fill(&layout))
    });
    let counts = |starved: &Starved| choice.includes(board.pad(starved.pad).net) || !before.contains(starved);
    starved.iter().map(|starved| starved_remark(board, starved, counts(starved))).collect()
}
