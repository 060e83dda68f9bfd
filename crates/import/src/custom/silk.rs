//! Rules on the silkscreen. A fab only clips it, so they bind routing only where breaking them is an error.

use copperwave_board::rules::{
    AnyLayers, Bounds, Check, Condition, Constraint, CustomRule, Effect, Kind, Operand, Severity, Test,
};
use copperwave_board::{Board, Nm};

/// KiCad's own, which holds where no other does.
pub(super) fn built_in_rule(board: &Board) -> Option<CustomRule> {
    (board.rules.severities.of(Check::SilkOverOpening) == Severity::Error).then(|| CustomRule {
        name: "no silkscreen over an opening".to_owned(),
        layers: AnyLayers::ALL,
        severity: None,
        condition: Condition::Item(Operand::A, Test::Kind(Kind::VIAS.to_vec())),
        effects: vec![to_opening(board, Nm::ZERO)],
    })
}

/// One `silk_clearance` serves two checks, each with its own severity.
pub(super) fn binding(board: &Board, mut rule: CustomRule) -> Option<CustomRule> {
    let severity = rule.severity;
    let is_error = |of: Constraint| severity.unwrap_or(board.rules.severities.of(of.check())) == Severity::Error;
    let stated = rule.effects.extract_if(.., |(constraint, _)| *constraint == Constraint::SilkToCopper).next();
    if let Some((_, Effect::Bounds(Bounds { min: Some(min), .. }))) = stated {
        let effects = [(Constraint::SilkToCopper, at_least(min)), to_opening(board, min)];
        rule.effects.extend(effects.into_iter().filter(|(constraint, _)| is_error(*constraint)));
    }
    Some(rule).filter(|rule| !rule.effects.is_empty())
}

/// Measured to the via's ring. Its opening merges with any other that is within the least web.
fn to_opening(board: &Board, gap: Nm) -> (Constraint, Effect) {
    (
        Constraint::SilkToOpening,
        at_least(gap + board.rules.mask.expansion.max(Nm::ZERO) + board.rules.mask.min_web.max(Nm::ZERO)),
    )
}

/// A gap of zero still forbids an overlap.
fn at_least(gap: Nm) -> Effect {
    Effect::Bounds(Bounds { min: Some(gap.max(Nm(1))), ..Bounds::default() })
}
