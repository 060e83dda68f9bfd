//! A review's findings and figures, by names and in the units that engineers use.

use copperwave_board::{Board, NetId, Nm};
use copperwave_circuit::{Evidence, Intent};
use copperwave_review::{Finding, Measure, Review, Supply, significant};

use crate::record::{BoardReport, Bottleneck, Kind, MeasureReport, NetReport, Remark, SupplyReport, millimetres};

impl BoardReport {
    /// Takes a review in. A binding finding leaves the board unfinished if `counts` says so.
    pub fn reviewed(self, board: &Board, intent: &Intent, review: &Review, counts: impl Fn(&Finding) -> bool) -> Self {
        let measures = review.measures.iter().map(|measure| measure_report(board, measure)).collect();
        let remarks = review.findings.iter().map(|finding| remark(board, finding, finding.binding && counts(finding)));
        Self { nets: net_reports(board, intent, review), measures, ..self }.judged(remarks)
    }
}

fn remark(board: &Board, finding: &Finding, counts: bool) -> Remark {
    let bare = Remark::new(if counts { Kind::NeedNotMet } else { Kind::Finding }, &finding.text);
    let (topic, remedy) = (Some(finding.topic.key().to_owned()), Some(finding.remedy.clone()));
    Remark { topic, remedy, guess: guess(&finding.evidence), ..bare }.on_net(board, finding.net).at(finding.at)
}

fn guess(evidence: &Evidence) -> Option<String> {
    match evidence {
        Evidence::Stated => None,
        Evidence::Guessed(why) => Some(why.clone()),
    }
}

/// Of each net that has two pads or more.
fn net_reports(board: &Board, intent: &Intent, review: &Review) -> Vec<NetReport> {
    let mut totals = vec![(0, Nm::ZERO, 0); board.nets.len()];
    board.pads.iter().filter_map(|pad| pad.net).for_each(|net| totals[net.index()].0 += 1);
    for (net, track) in board.tracks.iter().filter_map(|track| Some((track.net?, track))) {
        totals[net.index()].1 = totals[net.index()].1 + track.length();
    }
    board.vias.iter().filter_map(|via| via.net).for_each(|net| totals[net.index()].2 += 1);
    let report = |(net, (pads, length, vias)): (NetId, (usize, Nm, usize))| NetReport {
        name: board.net(net).name.clone(),
        role: intent.net(net).role().to_string(),
        pads,
        length_mm: (length.mm() * 100.0).round() / 100.0,
        vias,
        supply: review
            .supplies
            .iter()
            .find(|supply| supply.net == net)
            .map(|supply| supply_report(board, intent, supply)),
    };
    board.net_ids().zip(totals).filter(|(_, (pads, ..))| *pads > 1).map(report).collect()
}

fn supply_report(board: &Board, intent: &Intent, supply: &Supply) -> SupplyReport {
    SupplyReport {
        current_a: significant(supply.current.0),
        guess: intent.net(supply.net).current.as_ref().and_then(|current| guess(&current.evidence)),
        source: board.pad_name(supply.source),
        load: board.pad_name(supply.load),
        resistance_mohm: significant(supply.resistance.0 * 1e3),
        drop_mv: significant(supply.drop.0 * 1e3),
        bottleneck: supply.bottleneck.map(|neck| Bottleneck {
            text: neck.describe(board),
            at: millimetres(neck.at),
            width_mm: significant(neck.width.mm()),
            current_a: significant(neck.current.0),
            capacity_a: significant(neck.capacity.0),
        }),
    }
}

fn measure_report(board: &Board, measure: &Measure) -> MeasureReport {
    MeasureReport {
        topic: measure.topic.key().to_owned(),
        subject: measure.subject.clone(),
        net: measure.net.map(|net| board.net(net).name.clone()),
        at: millimetres(measure.at),
        value: significant(measure.value),
        unit: measure.unit.to_owned(),
        reference: measure.reference.map(significant),
    }
}
