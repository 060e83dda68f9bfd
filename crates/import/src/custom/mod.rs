//! The file of custom rules.

mod compile;
mod constraint;
mod expression;
mod functions;
mod properties;

use std::path::Path;

use copperwave_board::rules::{
    Condition, Constraint, CustomRule, CustomRules, Kind, NetSlot, Operand, Severity, Truth, Unhonoured,
};
use copperwave_board::{Board, LayerSet, RuleArea};

use crate::error::{Fault, excerpt};
use crate::settings::severity;
use crate::syntax::{BYTE_ORDER_MARK, Span};
use crate::{Document, ImportError, Problem, limits};
use compile::{Compiler, is_other_layer};
use constraint::Support;
use expression::Expression;

/// Gives a document's board the rules in `bytes`, and the areas that they refer to.
pub(crate) fn apply(
    document: &mut Document,
    path: &Path,
    bytes: &[u8],
    variables: &[(String, String)],
) -> Result<(), ImportError> {
    let text = expanded(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes), variables);
    let mut reader =
        RuleReader { compiler: Compiler::new(document), text: &text, rules: Vec::new(), unhonoured: Vec::new() };
    reader.file().map_err(|fault| fault.in_file(path, &text))?;
    let (rules, unhonoured, areas) = (reader.rules, reader.unhonoured, reader.compiler.new_areas);
    let board = &mut document.board;
    board.rule_areas.extend(areas);
    board.rules.custom = CustomRules::new(board, rules, unhonoured);
    if board.rules.custom.has_own_limits() {
        board.rule_areas.push(RuleArea::everywhere(board));
    }
    Ok(())
}

/// Replaces each `${NAME}` that the project defines, as long as the text stays within the limit of a file.
fn expanded(mut rest: &[u8], variables: &[(String, String)]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        let used = tail.strip_prefix(b"{").filter(|_| *first == b'$' && (text.len() as u64) < limits::SETTINGS_BYTES);
        let known = used.and_then(|used| {
            variables
                .iter()
                .find_map(|(name, value)| Some((value, used.strip_prefix(name.as_bytes())?.strip_prefix(b"}")?)))
        });
        let (bytes, after) =
            known.map_or((std::slice::from_ref(first), tail), |(value, after)| (value.as_bytes(), after));
        text.extend_from_slice(bytes);
        rest = after;
    }
    text
}

struct RuleReader<'a> {
    compiler: Compiler<'a>,
    text: &'a [u8],
    rules: Vec<CustomRule>,
    unhonoured: Vec<Unhonoured>,
}

/// A rule whose clauses are still being read.
struct Draft {
    rule: CustomRule,
    /// With its place in the file.
    condition: Option<(Expression, usize)>,
    /// The names of its constraints.
    seen: Vec<String>,
    /// What routing may break all the same.
    unchecked: Vec<(String, Option<Constraint>)>,
    is_on_copper_only: bool,
}

impl RuleReader<'_> {
    fn file(&mut self) -> Result<(), Fault> {
        let items = Span::items_of_file(self.text)?;
        if let Some(extra) = items.get(limits::CUSTOM_RULES + 1) {
            return Err(Problem::TooMany { what: "rules", most: limits::CUSTOM_RULES }.at(extra.range().start));
        }
        if let Some(first) = items.first().filter(|first| first.name() != b"version") {
            return Err(Problem::NoRulesVersion.at(first.range().start));
        }
        let (mut line, mut counted) = (1, 0);
        for item in items {
            line += self.text[counted..item.range().start].iter().filter(|&&byte| byte == b'\n').count();
            counted = item.range().start;
            match item.name() {
                b"version" => item.read(|version| version.number(0).map(drop))?,
                b"rule" => self.rule(item, line)?,
                b"assign_component_class" => {}
                _ => return Err(unknown("entry", item)),
            }
        }
        Ok(())
    }

    fn rule(&mut self, item: Span, line: usize) -> Result<(), Fault> {
        let name = item.read(|rule| match rule.texts().collect::<Vec<_>>()[..] {
            [name] => Ok(name.to_owned()),
            [] => Err(rule.lacks("name")),
            [_, stray, ..] => Err(Problem::StrayWord(excerpt(stray))),
        })?;
        let (layers, condition) = (self.compiler.board().all_layers(), Condition::Constant(Truth::Yes));
        let rule = CustomRule { name, layers, severity: None, condition, effects: Vec::new() };
        let mut draft =
            Draft { rule, condition: None, seen: Vec::new(), unchecked: Vec::new(), is_on_copper_only: false };
        item.children().try_for_each(|clause| self.clause(clause, &mut draft))?;
        let Draft { mut rule, condition, mut unchecked, is_on_copper_only, .. } = draft;
        if rule.effects.is_empty() && unchecked.is_empty() {
            return Ok(());
        }
        if let Some((condition, start)) = condition {
            rule.condition = self.compiler.condition(&condition).map_err(|problem| problem.at(start))?;
        }
        unchecked.extend(self.compiler.take_unknown().filter(|_| !rule.effects.is_empty()).map(|what| (what, None)));
        // KiCad measures these from a via to the drawings on every layer, and to courtyards.
        if !is_on_copper_only
            && rule.effects.iter().any(|(constraint, _)| constraint.is_physical())
            && rule.condition.may_hold_between(&[Kind::ThroughVia], &[Kind::Drawing, Kind::Text])
        {
            unchecked.push(("a physical clearance off the copper layers".to_owned(), None));
        }
        for (what, constraint) in unchecked {
            self.unhonoured.extend(unhonoured(self.compiler.board(), &rule, line, what, constraint));
        }
        self.rules.push(rule);
        Ok(())
    }

    fn clause(&self, clause: Span, draft: &mut Draft) -> Result<(), Fault> {
        let (word, start) = (clause.words().next().unwrap_or_default(), clause.range().start);
        match clause.name() {
            b"layer" => {
                draft.rule.layers = self.layers(&word).map_err(|problem| problem.at(start))?;
                draft.is_on_copper_only = !is_other_layer(&word);
            }
            b"severity" => {
                draft.rule.severity =
                    Some(severity(&word).ok_or_else(|| Problem::unknown("severity", &word).at(start))?);
            }
            b"condition" if word.trim().is_empty() => {}
            b"condition" => {
                draft.condition = Some((expression::parse(&word).map_err(|problem| problem.at(start))?, start))
            }
            b"constraint" if draft.seen.contains(&word) => return Err(Problem::RepeatedConstraint(word).at(start)),
            b"constraint" => {
                let Support { effect, unchecked } = constraint::read(clause, &word)?;
                draft.unchecked.extend(unchecked.then(|| (word.clone(), effect.as_ref().map(|effect| effect.0))));
                draft.rule.effects.extend(effect);
                draft.seen.push(word);
            }
            _ => return Err(unknown("clause", clause)),
        }
        Ok(())
    }

    fn layers(&self, name: &str) -> Result<LayerSet, Problem> {
        let board = self.compiler.board();
        match name {
            "outer" => Ok(board.outer_layers()),
            "inner" => Ok(board.all_layers().without(board.outer_layers())),
            _ if self.compiler.is_layer(name) => Ok(self.compiler.copper_layers(name)),
            _ => Err(Problem::unknown("layer", name)),
        }
    }
}

fn unknown(what: &'static str, list: Span) -> Fault {
    Problem::unknown(what, &String::from_utf8_lossy(list.name())).at(list.range().start)
}

/// `None` if the rule cannot be about any net's tracks, vias or fills, or if breaking it does not matter.
fn unhonoured(
    board: &Board,
    rule: &CustomRule,
    line: usize,
    what: String,
    constraint: Option<Constraint>,
) -> Option<Unhonoured> {
    const ROUTED: [Kind; 3] = [Kind::Track, Kind::ThroughVia, Kind::Zone];
    let is_about_two = constraint == Some(Constraint::Creepage) || constraint.is_none() && !rule.effects.is_empty();
    let needs_pair = matches!(constraint, Some(Constraint::PairSkew | Constraint::PairGap | Constraint::PairUncoupled));
    let covers = |&net: &_| {
        let may_be = |operand| rule.condition.may_hold_for(operand, NetSlot::of_net(net), Some(&ROUTED));
        (may_be(Operand::A) || is_about_two && may_be(Operand::B)) && (!needs_pair || board.net(net).partner.is_some())
    };
    let (nets, severity): (Vec<_>, _) =
        (board.net_ids().filter(covers).collect(), rule.severity.unwrap_or(Severity::Error));
    let matters = !nets.is_empty() && severity != Severity::Ignore;
    matters.then(|| Unhonoured { rule: rule.name.clone(), line, what, constraint, severity, nets })
}
