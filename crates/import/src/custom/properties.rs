//! Comparisons in the conditions of custom rules. A property that an item lacks is neither equal nor unequal to anything.

use std::cmp::Ordering;

use copperwave_board::rules::{Condition, Kind, Measure, Operand, Relation, Test};
use copperwave_board::{EdgeKind, Net, Nm, PadKind};
use wildmatch::WildMatch;

use super::compile::{Compiler, not, operand};
use super::expression::{EQUAL, Expression, UNEQUAL};
use crate::Problem;

const PAD_TYPES: [(Kind, &str); 4] = [
    (Kind::Pad(PadKind::ThroughHole), "Through-hole"),
    (Kind::Pad(PadKind::Smd), "SMD"),
    (Kind::Pad(PadKind::Connector), "Edge connector"),
    (Kind::Pad(PadKind::Unplated), "NPTH, mechanical"),
];

const VIA_TYPES: [(Kind, &str); 4] =
    [(Kind::ThroughVia, "Through"), (Kind::BlindVia, "Blind"), (Kind::BuriedVia, "Buried"), (Kind::MicroVia, "Micro")];

const OTHER_TYPES: [(Kind, &str); 7] = [
    (Kind::Track, "Track"),
    (Kind::Teardrop, "Track"),
    (Kind::Zone, "Zone"),
    (Kind::Drawing, "Graphic"),
    (Kind::Edge(EdgeKind::Cut), "Graphic"),
    (Kind::Edge(EdgeKind::Margin), "Graphic"),
    (Kind::Text, "Text"),
];

pub(super) fn pad_kinds() -> Vec<Kind> {
    PAD_TYPES.iter().map(|&(kind, _)| kind).collect()
}

impl Compiler<'_> {
    pub(super) fn comparison(&mut self, sides: &[Expression; 2], orderings: &[Ordering]) -> Result<Condition, Problem> {
        use Expression::{Number, Path, Text};
        let equal = [UNEQUAL, EQUAL].iter().position(|&known| known == orderings).map(|index| index == 1);
        let known = match (sides, equal) {
            ([Number { value: a, .. }, Number { value: b, .. }], _) => {
                Some(Condition::Constant(a.partial_cmp(b).is_some_and(|order| orderings.contains(&order)).into()))
            }
            ([Path(path), Text(pattern)], Some(equal)) => self.text_property(path, pattern, equal),
            // Only the right side takes wildcards.
            ([Text(text), Path(path)], Some(equal)) if !text.contains(['*', '?']) => {
                self.text_property(path, text, equal)
            }
            ([Path(path), Number { value, .. }], _) => measure(path, orderings.to_vec(), *value),
            ([Number { value, .. }, Path(path)], _) => {
                measure(path, orderings.iter().map(|order| order.reverse()).collect(), *value)
            }
            ([Path(one), Path(other)], Some(equal)) => self.relation(one, other, equal),
            ([call @ Expression::Call(..), Number { value: value @ (0.0 | 1.0), .. }], Some(equal)) => {
                let holds = self.condition(call)?;
                Some(if (*value == 1.0) == equal { holds } else { not(holds) })
            }
            _ => None,
        };
        let name = |side: &Expression| match side {
            Path(path) | Expression::Call(path, _) => Some(path.join(".")),
            _ => None,
        };
        Ok(known.unwrap_or_else(|| self.unknown(&sides.iter().find_map(name).unwrap_or("a comparison".to_owned()))))
    }

    fn text_property(&self, path: &[String], pattern: &str, equal: bool) -> Option<Condition> {
        let wildcard = WildMatch::new_case_insensitive(pattern);
        let passes = |text: &str| wildcard.matches(text) == equal;
        let (board, layers) = (self.board(), self.copper_layers(pattern));
        let layers = if equal { layers } else { board.all_layers().without(layers) };
        if path == ["L"] {
            return Some(Condition::Layer(layers));
        }
        let (operand, property) = property(path)?;
        let kinds = |names: &mut dyn Iterator<Item = (Kind, &str)>| {
            Condition::Item(operand, Test::Kind(names.filter(|(_, name)| passes(name)).map(|(kind, _)| kind).collect()))
        };
        Some(match property.as_str() {
            "netname" => self.nets(operand, |net| passes(net.map_or("", |net| &net.name))),
            "netclass" => self.nets(operand, |net: Option<&Net>| {
                let names = self.class_names(net);
                (names.iter().any(|name| wildcard.matches(name)) || wildcard.matches(&names.join(","))) == equal
            }),
            "type" => {
                let (pads, vias) = (PAD_TYPES.map(|(kind, _)| (kind, "Pad")), Kind::VIAS.map(|kind| (kind, "Via")));
                kinds(&mut OTHER_TYPES.into_iter().chain(pads).chain(vias))
            }
            "pad_type" => kinds(&mut PAD_TYPES.into_iter()),
            "via_type" => kinds(&mut VIA_TYPES.into_iter()),
            "pad_number" => {
                let mut numbers: Vec<_> =
                    board.pads.iter().map(|pad| &pad.number).filter(|number| passes(number)).collect();
                numbers.sort_unstable();
                numbers.dedup();
                Condition::Item(operand, Test::PadNumber(numbers.into_iter().cloned().collect()))
            }
            "layer" => {
                let edges = [(Kind::Edge(EdgeKind::Cut), "Edge.Cuts"), (Kind::Edge(EdgeKind::Margin), "Margin")];
                Condition::Any(vec![Condition::Item(operand, Test::FirstLayer(layers)), kinds(&mut edges.into_iter())])
            }
            "parent" | "reference" => {
                let flags = board.footprints.iter().map(|footprint| passes(&footprint.reference));
                Condition::Item(operand, Test::Footprint(flags.collect()))
            }
            "library_link" => {
                let flags = board.footprints.iter().map(|footprint| passes(&footprint.library_id));
                Condition::Item(operand, Test::Footprint(flags.collect()))
            }
            _ => return None,
        })
    }

    fn relation(&self, one: &[String], other: &[String], equal: bool) -> Option<Condition> {
        let ((first, name), (second, other_name)) = (property(one)?, property(other)?);
        let relation = match name.as_str() {
            _ if first == second || name != other_name => return None,
            "net" | "netname" => Condition::Pair(Relation::SameNet),
            "netclass" => Condition::Pair(Relation::SameClass),
            _ => return None,
        };
        let [a, b] = [Operand::A, Operand::B].map(|operand| self.nets(operand, |_| true));
        Some(Condition::All(vec![if equal { relation } else { not(relation) }, a, b]))
    }
}

/// The operand and the rest of a path, in lower case.
fn property(path: &[String]) -> Option<(Operand, String)> {
    let (first, rest) = path.split_first()?;
    Some((operand(first)?, rest.join(".").to_lowercase()))
}

fn measure(path: &[String], orderings: Vec<Ordering>, nanometres: f64) -> Option<Condition> {
    let (operand, name) = property(path)?;
    let measure = match name.as_str() {
        "width" => Measure::TrackWidth,
        "diameter" => Measure::ViaDiameter,
        "hole" => Measure::ViaDrill,
        "size_x" => Measure::PadWidth,
        "size_y" => Measure::PadHeight,
        _ => return None,
    };
    Some(Condition::Item(operand, Test::Measure(measure, orderings, Nm::round(nanometres))))
}
