//! Custom rules: those of a file, and those that KiCad adds by itself.

mod built_in;
mod compile;
mod constraint;
mod expression;
mod file;
mod functions;
mod layer_names;
mod markings;
mod parts;
mod properties;
mod regions;
mod silk;
mod sources;

use std::path::Path;

use copperwave_board::RuleArea;

use crate::error::Fault;
use crate::header::Header;
use crate::settings::Settings;
use crate::{Document, ImportError, RULES_EXTENSION};
use compile::Compiler;
use parts::Parts;
use sources::Sources;

/// Gives the board in `path` its custom rules, and the shapes that they are about.
pub(crate) fn apply(
    document: &mut Document,
    header: &Header,
    settings: &Settings,
    path: &Path,
    rule_file: Option<&[u8]>,
) -> Result<(), ImportError> {
    let Document { board, source, places, .. } = document;
    board.tuning_profiles = built_in::profiles(board, settings);
    let mut rules = built_in::rules(board, source, settings);
    rules.extend(silk::built_in_rule(board));
    if rules.is_empty() && rule_file.is_none() {
        return Ok(());
    }
    let sources = Sources::new(source, places, board);
    let mut parts = Parts::new(&sources);
    let text = rule_file.map(|bytes| file::expanded(bytes, header)).unwrap_or_default();
    if parts::may_name_classes(&text) {
        parts.classes = compile::assign_classes(board, &sources, &parts, settings);
    }
    let mut compiler = Compiler::new(board, &sources, &parts, settings);
    let in_rule_file = |fault: Fault| fault.in_file(&path.with_extension(RULES_EXTENSION), &text);
    let stated = file::read(&text, &mut compiler).map_err(in_rule_file)?;
    rules.extend(stated.into_iter().filter_map(|rule| silk::binding(board, rule)));
    board.rules.custom = compiler.finish(rules);
    markings::add(board, &sources, header).map_err(|fault| fault.in_file(path, source))?;
    if board.rules.custom.has_own_limits() {
        board.rule_areas.push(RuleArea::everywhere(board.all_layers(), board.bounds()));
    }
    Ok(())
}
