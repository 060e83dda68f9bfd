//! What there is to say about fast signals, and about the rules that only a whole net can keep or break.

use copperwave_board::rules::{Constraint, LengthRule, Severity};
use copperwave_board::{Board, NetId, Nm, Picoseconds, Routing};
use copperwave_circuit::{Intent, Matched, Role};
use copperwave_flow::{LineFigures, Miss, PairFigures, measure_lines, measure_pairs, missed_rules, spread_of};
use copperwave_layout::Layout;
use copperwave_report::{BoardReport, GroupReport, ImpedanceReport, Kind, LineReport, PairReport, Remark};

use crate::choice::Choice;
use crate::names::shortened;

/// A track that leaves its partner for less than this is not worth a remark.
const NOTABLE_PARTING: Nm = Nm::from_um(1000);

/// An impedance may be this share off its target, as makers usually allow themselves.
const IMPEDANCE_TOLERANCE: f64 = 0.1;

/// A report with just the figures of the chosen pairs, lines and groups, and the remarks on them and on the rules.
pub fn account(board: &Board, routing: &Routing, intent: &Intent, choice: &Choice) -> BoardReport {
    let (rules, mut report) = (board.length_rules(), BoardReport::default());
    let is_plain = |net: NetId| {
        board.net(net).partner.is_none() && intent.net(net).role() != Role::Rf && intent.net(net).impedance.is_none()
    };
    let has_groups = !intent.pairs.is_empty() || !intent.matched.is_empty();
    if !has_groups && rules.is_empty() && board.tuning_profiles.is_empty() && board.net_ids().all(is_plain) {
        return report;
    }
    let (layout, is_chosen) = (&Layout::routed(board, routing), |net: NetId| choice.includes(Some(net)));
    let remarks = &mut report.remarks;
    let mut say = |kind: Kind, net: Option<NetId>, text: String, is_off: bool| {
        remarks.push(Remark::new(if is_off { Kind::OffTarget } else { kind }, text).on_net(board, net));
    };
    let is_off = |line: &LineFigures| {
        line.target.is_some_and(|target| (line.impedance.0 / target.0 - 1.0).abs() > IMPEDANCE_TOLERANCE)
    };
    let mut pairs = measure_pairs(layout, intent);
    pairs.retain(|pair| pair.nets.into_iter().any(is_chosen));
    for pair in &pairs {
        let figures = of_pair(board, pair);
        say(Kind::Pair, Some(pair.nets[0]), figures.to_string(), pair.line.as_ref().is_some_and(is_off));
        report.pairs.push(figures);
    }
    let lines = measure_lines(layout, intent);
    for net in board.net_ids().filter(|&net| is_chosen(net)) {
        let is_laid = |_: &_| layout.tracks().any(|track| track.net == Some(net));
        let Some(target) = intent.net(net).impedance.filter(is_laid) else { continue };
        let of_pair = pairs.iter().find(|pair| pair.nets.contains(&net)).and_then(|pair| pair.line);
        let why = match of_pair.or_else(|| Some(lines.iter().find(|line| line.0 == net)?.1)) {
            None => "no plane or ground lies by it at a known distance",
            Some(line) if line.target != Some(target) => "its pair is laid for that of its partner",
            Some(_) => continue,
        };
        say(Kind::Line, Some(net), format!("{} has a target of {} Ω, but {why}", board.net(net).name, target.0), true);
    }
    for (net, line) in lines.into_iter().filter(|&(net, _)| is_chosen(net)) {
        let figures = LineReport { net: board.net(net).name.clone(), impedance: of_line(board, &line) };
        say(Kind::Line, Some(net), figures.to_string(), is_off(&line));
        report.lines.push(figures);
    }
    for group in intent.matched.iter().filter(|group| group.nets(board).any(is_chosen)) {
        let Some(figures) = of_group(layout, group) else { continue };
        say(Kind::Group, group.nets(board).next(), figures.to_string(), figures.spread_ps > figures.tolerance_ps);
        report.groups.push(figures);
    }
    remarks.extend(pairs.iter().filter_map(|pair| parting(board, pair)));
    remarks.extend(missed_rules(layout, &rules).iter().map(|miss| missed(board, miss, choice)));
    remarks.extend(rules.iter().filter_map(|rule| untimed(board, rule, choice)));
    report
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn of_pair(board: &Board, pair: &PairFigures) -> PairReport {
    PairReport {
        nets: pair.nets.map(|net| board.net(net).name.clone()),
        lengths_mm: pair.lengths.map(Nm::mm),
        skew_mm: pair.skew().mm(),
        skew_ps: pair.delays.map(|[one, other]| tenths((one.0 - other.0).abs())),
        uncoupled_mm: pair.uncoupled.mm(),
        vias: pair.vias,
        vias_with_return: pair.served_vias,
        impedance: pair.line.map(|line| of_line(board, &line)),
    }
}

fn of_line(board: &Board, line: &LineFigures) -> ImpedanceReport {
    let form = match line.section {
        section if section.below.has_plane && section.above.has_plane => "stripline",
        section if section.ground_gap.is_some() => "coplanar",
        _ => "microstrip",
    };
    ImpedanceReport {
        ohms: tenths(line.impedance.0),
        target_ohms: line.target.map(|target| target.0),
        form: form.to_owned(),
        layer: board.layers[line.layer.index()].label.clone(),
        width_mm: line.width.mm(),
        gap_mm: line.gap.map(Nm::mm),
    }
}

fn of_group(layout: &Layout, group: &Matched) -> Option<GroupReport> {
    let (board, [earliest, latest]) = (layout.board(), spread_of(layout, group)?);
    Some(GroupReport {
        name: group.name.clone(),
        nets: group.nets(board).map(|net| board.net(net).name.clone()).collect(),
        delay_ps: tenths(latest.0),
        spread_ps: tenths(latest.0 - earliest.0),
        tolerance_ps: group.tolerance.value.0,
    })
}

fn parting(board: &Board, pair: &PairFigures) -> Option<Remark> {
    let (place, length) = pair.parted.filter(|&(_, length)| length >= NOTABLE_PARTING)?;
    let [one, other] = pair.nets.map(|net| &board.net(net).name);
    let text = format!("{one} and {other} run apart for {:.1} mm or more at {place}", length.mm());
    Some(Remark::new(Kind::PairParted, text).on_net(board, Some(pair.nets[0])).at(place))
}

fn missed(board: &Board, miss: &Miss, choice: &Choice) -> Remark {
    let what = match miss.rule.constraint {
        Constraint::Length if miss.rule.is_delay => "a delay",
        Constraint::Length => "a length",
        Constraint::PairGap => "a gap",
        Constraint::PairUncoupled => "an uncoupled length",
        _ => "a skew",
    };
    let (net, rule) = (&board.net(miss.net).name, miss.rule.source.describe(board));
    let [actual, limit] = match miss.rule.is_delay {
        true => [miss.actual, miss.limit].map(|delay| format!("{} ps", tenths(Picoseconds::of(delay).0))),
        false => [format!("{:.3} mm", miss.actual.mm()), format!("{} mm", miss.limit)],
    };
    let doubt = if miss.is_certain { "" } else { ", too near to tell" };
    let text = format!("{net} has {what} of {actual}{doubt}; the limit in {rule} is {limit}");
    let is_chosen = miss.group.iter().any(|&net| choice.includes(Some(net)));
    let kind = match (miss.rule.severity, is_chosen, miss.is_certain) {
        (Severity::Error, true, true) => Kind::MissedRule,
        (Severity::Error, true, false) => Kind::UncheckedRule,
        (Severity::Error, false, _) => Kind::OtherFault,
        _ => Kind::Note,
    };
    Remark::new(kind, text).on_net(board, Some(miss.net))
}

/// To KiCad a net without a tuning profile has no delay at all. So it faults a least delay, and a skew against nets that
/// have a profile, however well they are kept.
fn untimed(board: &Board, rule: &LengthRule, choice: &Choice) -> Option<Remark> {
    let bare: Vec<_> = rule.nets.iter().copied().filter(|net| !board.tuning_profiles.contains_key(net)).collect();
    let is_mixed = rule.constraint != Constraint::Length && bare.len() < rule.nets.len();
    if !rule.is_delay || bare.is_empty() || !(is_mixed || rule.bounds.min.is_some_and(|min| min > Nm::ZERO)) {
        return None;
    }
    let nets = shortened(bare.iter().map(|&net| board.net(net).name.as_str()));
    let text = format!(
        "{} limits a delay, and KiCad counts none without a tuning profile: {nets}",
        rule.source.describe(board)
    );
    if rule.severity != Severity::Error || !bare.iter().any(|&net| choice.includes(Some(net))) {
        return Some(Remark::new(Kind::Note, text));
    }
    let remedy = "give their class a tuning profile with delays, or state the rule as a length".to_owned();
    Some(Remark { remedy: Some(remedy), ..Remark::new(Kind::UncheckedRule, text) })
}
