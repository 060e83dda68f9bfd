//! Turns an expression into a condition on one board, so that no name is matched while routing.

use std::cell::OnceCell;

use copperwave_board::rules::{Condition, NetSet, NetSlot, Operand, Test, Truth};
use copperwave_board::{Board, LayerId, LayerSet, Net, RuleArea};
use wildmatch::WildMatch;

use super::expression::Expression;
use crate::{Document, Problem, Span};

/// Each test of nets or footprints keeps a flag for every one, so their product is what takes memory and time.
const MOST_FLAGS: usize = 50_000_000;

/// KiCad's layers besides copper and the numbered user layers.
const OTHER_LAYERS: &str = "F.Adhes B.Adhes F.Adhesive B.Adhesive F.Paste B.Paste F.SilkS B.SilkS F.Silkscreen \
    B.Silkscreen F.Mask B.Mask Dwgs.User User.Drawings Cmts.User User.Comments Eco1.User User.Eco1 Eco2.User User.Eco2 \
    Edge.Cuts Margin F.CrtYd B.CrtYd F.Courtyard B.Courtyard F.Fab B.Fab";

pub(super) struct Compiler<'a> {
    pub document: &'a Document,
    items: OnceCell<Vec<Span<'a>>>,
    /// Zones and courtyards that conditions name, which are to follow the board's own rule areas.
    pub new_areas: Vec<RuleArea>,
    /// The first thing since it was last taken that could not be evaluated.
    unknown: Option<String>,
    tests: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, items: OnceCell::new(), new_areas: Vec::new(), unknown: None, tests: 0 }
    }

    pub fn board(&self) -> &'a Board {
        &self.document.board
    }

    /// The board file's top-level items.
    pub fn items(&self) -> impl Iterator<Item = Span<'a>> {
        self.items.get_or_init(|| self.document.items()).iter().copied()
    }

    pub fn take_unknown(&mut self) -> Option<String> {
        self.unknown.take()
    }

    pub fn unknown(&mut self, what: &str) -> Condition {
        self.unknown.get_or_insert_with(|| what.to_owned());
        Condition::Constant(Truth::Maybe)
    }

    pub fn condition(&mut self, expression: &Expression) -> Result<Condition, Problem> {
        let board = self.board();
        let most = MOST_FLAGS / (board.nets.len() + board.footprints.len() + board.pads.len() + 100);
        self.tests += 1;
        if self.tests > most {
            return Err(Problem::TooMany { what: "tests in the rules of a board of this size", most });
        }
        let mut each = |parts: &[Expression]| parts.iter().map(|part| self.condition(part)).collect::<Result<_, _>>();
        Ok(match expression {
            Expression::All(parts) => joined(each(parts)?, Condition::All, |a, b| a && b),
            Expression::Any(parts) => joined(each(parts)?, Condition::Any, |a, b| a || b),
            Expression::Not(part) => not(self.condition(part)?),
            Expression::Compare(sides, orderings) => self.comparison(sides, orderings)?,
            Expression::Call(path, arguments) => self.call(path, arguments),
            Expression::Number { value, .. } => Condition::Constant((*value != 0.0).into()),
            Expression::Text(_) => Condition::Constant(Truth::No),
            Expression::Path(path) => self.unknown(&path.join(".")),
            Expression::Calculation => self.unknown("arithmetic on a property"),
        })
    }

    /// A test of an item's net, where `None` is copper without one. What cannot have a net fails it.
    pub fn nets(&self, operand: Operand, test: impl Fn(Option<&Net>) -> bool) -> Condition {
        let holds = |slot: NetSlot| slot != NetSlot::NOT_COPPER && test(slot.net().map(|net| self.board().net(net)));
        Condition::Item(operand, Test::Net(NetSet(NetSlot::all(self.board()).map(holds).collect())))
    }

    /// As KiCad's conditions see them: with the default class, if the net's own classes leave a value to it.
    pub fn class_names(&self, net: Option<&Net>) -> Vec<String> {
        let default = std::slice::from_ref(&self.board().rules.default_class.name);
        let own = net.map_or(default, |net| &net.class_names);
        let stated = own.iter().map(|name| self.document.class_fields.get(name).copied().unwrap_or(u16::MAX));
        let is_whole = stated.fold(0, |all, fields| all | fields) == u16::MAX || own == default;
        [own, if is_whole { &[] } else { default }].concat()
    }

    pub fn copper_layers(&self, pattern: &str) -> LayerSet {
        let pattern = WildMatch::new(pattern);
        let layers = self.board().layers.iter().enumerate();
        let named = layers.filter(|(_, layer)| pattern.matches(&layer.name) || pattern.matches(&layer.label));
        named.map(|(index, _)| LayerId::from_index(index)).collect()
    }

    /// Whether KiCad knows a layer by this name or wildcard, be it on this board or not.
    pub fn is_layer(&self, name: &str) -> bool {
        let pattern = WildMatch::new(name);
        let table = self.items().find(|item| item.name() == b"layers");
        let mut own = table.into_iter().flat_map(|table| table.children()).flat_map(|entry| entry.words());
        let mut numbered = (1..=45).flat_map(|number| [format!("In{number}.Cu"), format!("User.{number}")]);
        !self.copper_layers(name).is_empty()
            || is_other_layer(name)
            || numbered.any(|layer| pattern.matches(&layer))
            || own.any(|layer| pattern.matches(&layer))
    }
}

pub(super) fn is_other_layer(pattern: &str) -> bool {
    let pattern = WildMatch::new(pattern);
    OTHER_LAYERS.split_whitespace().any(|layer| pattern.matches(layer))
}

pub(super) fn operand(name: &str) -> Option<Operand> {
    match name {
        "A" | "AB" => Some(Operand::A),
        "B" => Some(Operand::B),
        _ => None,
    }
}

pub(super) fn not(condition: Condition) -> Condition {
    match condition {
        Condition::Item(operand, Test::Net(NetSet(flags))) => {
            Condition::Item(operand, Test::Net(NetSet(flags.into_iter().map(|flag| !flag).collect())))
        }
        other => Condition::Not(Box::new(other)),
    }
}

/// Tests of one operand's net become a single test, so that nets which a rule treats alike share a key.
fn joined(parts: Vec<Condition>, join: fn(Vec<Condition>) -> Condition, merge: fn(bool, bool) -> bool) -> Condition {
    let mut nets: [Option<NetSet>; 2] = [None, None];
    let mut others = Vec::new();
    for part in parts {
        match part {
            Condition::Item(operand, Test::Net(set)) => match &mut nets[operand as usize] {
                Some(so_far) => so_far.0.iter_mut().zip(set.0).for_each(|(flag, other)| *flag = merge(*flag, other)),
                none => *none = Some(set),
            },
            other => others.push(other),
        }
    }
    let of_nets = [Operand::A, Operand::B].into_iter().zip(nets);
    let of_nets = of_nets.filter_map(|(operand, set)| Some(Condition::Item(operand, Test::Net(set?))));
    <[_; 1]>::try_from(of_nets.chain(others).collect::<Vec<_>>()).map_or_else(join, |[only]| only)
}
