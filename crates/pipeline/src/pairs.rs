//! What there is to say about differential pairs, and about the rules that only a whole net can keep or break.

use copperwave_board::rules::{Constraint, LengthRule, Severity};
use copperwave_board::{Board, NetId, Nm, Routing};
use copperwave_flow::{Miss, PairFigures, measure_pairs, missed_rules};
use copperwave_layout::Layout;
use copperwave_report::{Kind, PairReport, Remark};

use crate::choice::Choice;
use crate::names::shortened;

/// A track that leaves its partner for less than this is not worth a remark.
const NOTABLE_PARTING: Nm = Nm::from_um(1000);

/// The figures of the chosen pairs, and the remarks on them and on the rules.
pub fn account(
    board: &Board,
    routing: &Routing,
    named: &[[NetId; 2]],
    choice: &Choice,
) -> (Vec<PairReport>, Vec<Remark>) {
    let rules = board.length_rules();
    if named.is_empty() && rules.is_empty() && board.nets.iter().all(|net| net.partner.is_none()) {
        return Default::default();
    }
    let layout = &Layout::routed(board, routing);
    let mut pairs = measure_pairs(layout, named);
    pairs.retain(|pair| pair.nets.iter().any(|&net| choice.includes(Some(net))));
    let reports: Vec<_> = pairs.iter().map(|pair| report(board, pair)).collect();
    let mut remarks: Vec<_> = reports.iter().map(PairReport::remark).collect();
    remarks.extend(pairs.iter().filter_map(|pair| parting(board, pair)));
    remarks.extend(missed_rules(layout, &rules).iter().map(|miss| missed(board, miss, choice)));
    remarks.extend(rules.iter().filter(|rule| rule.bounds.is_none()).map(|rule| on_delay(board, rule, choice)));
    (reports, remarks)
}

fn report(board: &Board, pair: &PairFigures) -> PairReport {
    PairReport {
        nets: pair.nets.map(|net| board.net(net).name.clone()),
        lengths_mm: pair.lengths.map(Nm::mm),
        skew_mm: pair.skew().mm(),
        uncoupled_mm: pair.uncoupled.mm(),
        vias: pair.vias,
    }
}

fn parting(board: &Board, pair: &PairFigures) -> Option<Remark> {
    let (place, length) = pair.parted.filter(|&(_, length)| length >= NOTABLE_PARTING)?;
    let [one, other] = pair.nets.map(|net| &board.net(net).name);
    let text = format!("{one} and {other} run apart for {:.1} mm or more at {place}", length.mm());
    Some(Remark::new(Kind::PairParted, text).on_net(board, Some(pair.nets[0])).at(place))
}

fn missed(board: &Board, miss: &Miss, choice: &Choice) -> Remark {
    let what = match miss.rule.constraint {
        Constraint::Length => "a length",
        Constraint::PairGap => "a gap",
        Constraint::PairUncoupled => "an uncoupled length",
        _ => "a skew",
    };
    let (net, actual, rule) = (&board.net(miss.net).name, miss.actual.mm(), miss.rule.source.describe(board));
    let doubt = if miss.is_certain { "" } else { ", too near to tell" };
    let text = format!("{net} has {what} of {actual:.3} mm{doubt}; the limit in {rule} is {} mm", miss.limit);
    let kind = match (miss.rule.severity, choice.includes(Some(miss.net)), miss.is_certain) {
        (Severity::Error, true, true) => Kind::MissedRule,
        (Severity::Error, true, false) => Kind::UncheckedRule,
        (Severity::Error, false, _) => Kind::OtherFault,
        _ => Kind::Note,
    };
    Remark::new(kind, text).on_net(board, Some(miss.net))
}

/// No success is claimed for a chosen net under a rule that KiCad enforces and we cannot.
fn on_delay(board: &Board, rule: &LengthRule, choice: &Choice) -> Remark {
    let nets = shortened(rule.nets.iter().map(|&net| board.net(net).name.as_str()));
    let text = format!("{} limits a delay, which is not checked; it covers {nets}", rule.source.describe(board));
    if rule.severity != Severity::Error || !rule.nets.iter().any(|&net| choice.includes(Some(net))) {
        return Remark::new(Kind::Note, text);
    }
    let remedy = "run KiCad's design rule check, or route these nets yourself and give them to --skip-nets";
    Remark { remedy: Some(remedy.to_owned()), ..Remark::new(Kind::UncheckedRule, text) }
}
