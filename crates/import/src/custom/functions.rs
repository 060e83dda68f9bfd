//! The functions in the conditions of custom rules.

use copperwave_board::rules::{Condition, Kind, Operand, Relation, Test, Truth};
use copperwave_board::{EdgeKind, Footprint, FootprintId, PadKind, RuleArea, Side};
use wildmatch::WildMatch;

use super::compile::{Compiler, operand};
use super::expression::Expression;
use super::properties::pad_kinds;
use crate::settings::pair_stem;

impl Compiler<'_> {
    pub(super) fn call(&mut self, path: &[String], arguments: &[Expression]) -> Condition {
        let known = match (path, arguments) {
            ([of, name], []) => operand(of).and_then(|operand| predicate(operand, &name.to_lowercase())),
            ([of, name], [Expression::Text(argument)]) => {
                operand(of).and_then(|operand| self.function(operand, &name.to_lowercase(), argument))
            }
            _ => None,
        };
        known.unwrap_or_else(|| self.unknown(path.last().map_or("", String::as_str)))
    }

    fn function(&mut self, operand: Operand, name: &str, argument: &str) -> Option<Condition> {
        let (board, pattern) = (self.board(), WildMatch::new(argument));
        let item = |test| Condition::Item(operand, test);
        Some(match name {
            "hasnetclass" => self.nets(operand, |net| self.class_names(net).iter().any(|name| pattern.matches(name))),
            "hasexactnetclass" => self.nets(operand, |net| self.class_names(net).join(",") == argument),
            "indiffpair" => self.nets(operand, |net| {
                let stem = net.filter(|net| net.partner.is_some()).map(|net| pair_stem(&net.name));
                stem.is_some_and(|stem| {
                    pattern.matches(stem) || stem.strip_suffix('_').is_some_and(|stem| pattern.matches(stem))
                })
            }),
            "existsonlayer" => self.exists_on_layer(operand, argument),
            // A selector may also be a class of components, which the project assigns by rules of its own.
            "memberoffootprint" if !argument.starts_with("${") => {
                item(Test::Footprint(board.footprints.iter().map(|part| selects(argument, part)).collect()))
            }
            "memberofsheet" => item(Test::Footprint(self.on_sheets(argument, false))),
            "memberofsheetorchildren" => item(Test::Footprint(self.on_sheets(argument, true))),
            "hascomponentclass" => {
                let in_any = item(Test::Footprint(vec![true; board.footprints.len()]));
                Condition::All(vec![in_any, self.unknown("hasComponentClass")])
            }
            "intersectsarea" | "insidearea" => item(Test::Touches(self.areas(argument)?)),
            "enclosedbyarea" => item(Test::Within(self.areas(argument)?)),
            "intersectscourtyard" | "insidecourtyard" => item(Test::Touches(self.courtyards(argument, None)?)),
            "intersectsfrontcourtyard" | "insidefrontcourtyard" => {
                item(Test::Touches(self.courtyards(argument, Some(Side::Front))?))
            }
            "intersectsbackcourtyard" | "insidebackcourtyard" => {
                item(Test::Touches(self.courtyards(argument, Some(Side::Back))?))
            }
            _ => return None,
        })
    }

    fn exists_on_layer(&self, operand: Operand, name: &str) -> Condition {
        let pattern = WildMatch::new(name);
        let edges = [(EdgeKind::Cut, "Edge.Cuts"), (EdgeKind::Margin, "Margin")].into_iter();
        let edges = edges.filter(|(_, layer)| pattern.matches(layer)).map(|(kind, _)| Kind::Edge(kind));
        let mut ways = vec![Test::OnLayer(self.copper_layers(name)), Test::Kind(edges.collect())]
            .into_iter()
            .map(|test| Condition::Item(operand, test))
            .collect::<Vec<_>>();
        if ["F.Mask", "B.Mask", "F.Paste", "B.Paste"].iter().any(|layer| pattern.matches(layer)) {
            let is_pad = Condition::Item(operand, Test::Kind(pad_kinds()));
            ways.push(Condition::All(vec![is_pad, Condition::Constant(Truth::Maybe)]));
        }
        Condition::Any(ways)
    }

    /// For each footprint, whether it comes from the sheet of the schematic or, if those count, from one `below` it.
    fn on_sheets(&self, sheet: &str, below: bool) -> Vec<bool> {
        let sheet = sheet.strip_suffix('/').unwrap_or(sheet);
        let patterns = [WildMatch::new(sheet), WildMatch::new(&format!("{sheet}/*"))];
        let footprints = self.items().filter(|item| matches!(item.name(), b"footprint" | b"module"));
        let names =
            footprints.map(|item| item.child("sheetname").and_then(|name| name.words().next()).unwrap_or_default());
        let is_on = |name: &str| patterns[0].matches(name) || below && patterns[1].matches(name);
        names.map(|name| is_on(name.strip_suffix('/').unwrap_or(&name))).collect()
    }

    /// The rule areas and zones of this name or id; `None` if it is the other operand.
    fn areas(&mut self, name: &str) -> Option<Vec<usize>> {
        if matches!(name, "A" | "B") {
            return None;
        }
        let (board, pattern) = (self.board(), WildMatch::new(name));
        let is_meant = |own: &str, uuid: &str| pattern.matches(own) || uuid.eq_ignore_ascii_case(name);
        let own = board.rule_areas.iter().enumerate().filter(|(_, area)| is_meant(&area.name, &area.uuid));
        let zones = board.zones.iter().filter(|zone| is_meant(&zone.name, &zone.uuid));
        let zones = zones
            .map(|zone| RuleArea { name: zone.name.clone(), ..RuleArea::plain(zone.layers, zone.outline.clone()) });
        Some(own.map(|(index, _)| index).chain(zones.map(|area| self.area_index(area))).collect())
    }

    /// The front of a courtyard is the side that its part is on.
    fn courtyards(&mut self, selector: &str, side: Option<Side>) -> Option<Vec<usize>> {
        if matches!(selector, "A" | "B") || selector.starts_with("${") {
            return None;
        }
        let board = self.board();
        let mut indices = Vec::new();
        for (index, part) in board.footprints.iter().enumerate().filter(|(_, part)| selects(selector, part)) {
            let sides = [Side::Front, Side::Back].into_iter();
            for on in sides.filter(|&on| side.is_none_or(|side| (on == part.side) == (side == Side::Front))) {
                let area = RuleArea {
                    name: format!("courtyard of {}", part.reference),
                    footprint: Some(FootprintId::from_index(index)),
                    ..RuleArea::plain(board.all_layers(), part.courtyards[on as usize].clone())
                };
                indices.extend((!area.outline.is_empty()).then(|| self.area_index(area)));
            }
        }
        Some(indices)
    }

    fn area_index(&mut self, area: RuleArea) -> usize {
        let index = self.new_areas.iter().position(|known| *known == area).unwrap_or_else(|| {
            self.new_areas.push(area);
            self.new_areas.len() - 1
        });
        self.board().rule_areas.len() + index
    }
}

/// The functions without an argument.
fn predicate(operand: Operand, name: &str) -> Option<Condition> {
    let kinds = match name {
        "iscoupleddiffpair" => return Some(Condition::Pair(Relation::DifferentialPair)),
        "isplated" => Kind::VIAS.into_iter().chain([Kind::Pad(PadKind::ThroughHole)]).collect(),
        "ismicrovia" => vec![Kind::MicroVia],
        "isblindvia" => vec![Kind::BlindVia],
        "isburiedvia" => vec![Kind::BuriedVia],
        "isblindburiedvia" => vec![Kind::BlindVia, Kind::BuriedVia],
        _ => return None,
    };
    Some(Condition::Item(operand, Test::Kind(kinds)))
}

/// By reference or, with a colon, by library name.
fn selects(selector: &str, footprint: &Footprint) -> bool {
    let pattern = WildMatch::new(selector);
    pattern.matches(&footprint.reference) || selector.contains(':') && pattern.matches(&footprint.library_id)
}
