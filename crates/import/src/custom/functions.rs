//! The functions in the conditions of custom rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use copperwave_board::rules::{
    AnyLayer, Area, Condition, Identity, Kind, NetSet, NetSlot, Operand, Overlap, Paths, Property, Relation, Term,
    Test, Truth, Value,
};
use copperwave_board::{Board, LayerSet, Net, PadId, PadKind, Region, Side, ViaKind};
use wildmatch::WildMatch;

use super::expression::Expression;
use super::layer_names::{LayerNames, coating_named};
use super::parts::{Parts, field, members_of_group};
use super::properties::every_kind;
use super::sources::{Sources, layer_words};
use crate::settings::{Settings, pair_stem};
use crate::{Problem, Span};

/// What conditions refer to by number.
#[derive(Default)]
pub(super) struct Named {
    pub areas: Vec<Area>,
    pub paths: Vec<Paths>,
}

pub(super) struct Scope<'a> {
    pub board: &'a Board,
    pub sources: &'a Sources<'a>,
    pub parts: &'a Parts,
    pub settings: &'a Settings,
    pub layers: &'a LayerNames,
    pub named: &'a mut Named,
}

impl Scope<'_> {
    /// `None` if there are too many arguments.
    pub fn call(&mut self, of: Operand, name: &str, arguments: &[Expression]) -> Result<Option<Term>, Problem> {
        let texts: Vec<_> = arguments.iter().map(literal).collect();
        let text = |index: usize| texts.get(index).copied().flatten().unwrap_or_default();
        let key = name.to_lowercase();
        let (needed, term) = match key.as_str() {
            "getfield" => (1, Term::Property(of, Arc::new(self.field(text(0))))),
            "fromto" => (2, Term::Truth(Box::new(self.on_path(of, text(0), text(1))))),
            _ => match self.predicate(of, &key) {
                Some(condition) => (0, Term::Truth(Box::new(condition))),
                None => {
                    let condition =
                        self.function(of, &key, text(0)).ok_or_else(|| Problem::unknown("function", name))?;
                    (1, Term::Truth(Box::new(condition)))
                }
            },
        };
        if texts.len() < needed || needed == 1 && texts[0] == Some("") && key != "getfield" {
            return Err(Problem::Missing { list: name.to_owned(), what: "argument" });
        }
        Ok((texts.len() == needed).then_some(if texts.contains(&None) { Term::Constant(Value::Unknown) } else { term }))
    }

    /// The functions without an argument.
    fn predicate(&self, of: Operand, name: &str) -> Option<Condition> {
        let kinds = match name {
            "iscoupleddiffpair" => return Some(Condition::Pair(Relation::DifferentialPair)),
            "isplated" => Kind::VIAS.into_iter().chain([Kind::Pad(PadKind::ThroughHole)]).collect(),
            "ismicrovia" => vec![Kind::Via(ViaKind::Micro)],
            "isblindburiedvia" => vec![Kind::Via(ViaKind::Blind), Kind::Via(ViaKind::Buried)],
            // These two go by the layers, whatever the file calls the via.
            "isblindvia" | "isburiedvia" => {
                let outer = Condition::Item(of, Test::OnLayer(self.board.outer_layers().into()));
                let reach = if name == "isblindvia" { outer } else { Condition::Not(Box::new(outer)) };
                return Some(Condition::All(vec![self.predicate(of, "isblindburiedvia")?, reach]));
            }
            _ => return None,
        };
        Some(Condition::Item(of, Test::Kind(kinds)))
    }

    fn function(&mut self, of: Operand, name: &str, argument: &str) -> Option<Condition> {
        let pattern = WildMatch::new(argument);
        let classes = |net| self.settings.class_names_of(net);
        let test = match name {
            "hasnetclass" => self.nets(|net| classes(net).iter().any(|name| pattern.matches(name))),
            "hasexactnetclass" => self.nets(|net| classes(net).join(",") == argument),
            "indiffpair" => self.nets(|net| {
                let stem = net.filter(|net| net.partner.is_some()).map(|net| pair_stem(&net.name));
                stem.is_some_and(|stem| {
                    pattern.matches(stem) || stem.strip_suffix('_').is_some_and(|stem| pattern.matches(stem))
                })
            }),
            "existsonlayer" => return Some(self.exists_on_layer(of, argument)),
            "memberoffootprint" => {
                let is_part = Condition::Item(of, Test::Kind(vec![Kind::Footprint]));
                let in_part = Condition::Item(of, Test::Footprint(self.selected(argument)));
                return Some(Condition::All(vec![in_part, Condition::Not(Box::new(is_part))]));
            }
            "memberofgroup" | "memberof" => Test::Among(members_of_group(self.sources, &pattern)),
            "memberofsheet" => Test::Footprint(self.parts.on_sheet(argument, false)),
            "memberofsheetorchildren" => Test::Footprint(self.parts.on_sheet(argument, true)),
            "hascomponentclass" => Test::Footprint(self.in_class(argument)),
            "intersectsarea" => self.in_area(Overlap::Touches, argument),
            "insidearea" | "intersectskeepout" => self.in_area(Overlap::CopperTouches, argument),
            "enclosedbyarea" => self.in_area(Overlap::Within, argument),
            "intersectscourtyard" | "insidecourtyard" => self.in_courtyard(argument, None),
            "intersectsfrontcourtyard" | "insidefrontcourtyard" => self.in_courtyard(argument, Some(Side::Front)),
            "intersectsbackcourtyard" | "insidebackcourtyard" => self.in_courtyard(argument, Some(Side::Back)),
            _ => return None,
        };
        let is_about_itself =
            matches!((&test, of, argument), (Test::InOther(_), Operand::A, "A") | (Test::InOther(_), Operand::B, "B"));
        Some(if is_about_itself { Condition::Constant(Truth::No) } else { Condition::Item(of, test) })
    }

    /// A test of an item's net, where `None` is copper without one. What cannot have a net fails it.
    fn nets<'b>(&'b self, test: impl Fn(Option<&'b Net>) -> bool) -> Test {
        let holds = |slot: NetSlot| slot != NetSlot::NOT_COPPER && test(slot.net().map(|net| self.board.net(net)));
        Test::Net(NetSet(NetSlot::all(self.board.nets.len()).map(holds).collect()))
    }

    /// Only a footprint itself has fields; its pads have none.
    fn field(&self, name: &str) -> Property {
        let of_part = |&part: &Span| (Identity::Serial(part.serial()), field(part, name).unwrap_or_default().into());
        let by_item = self.sources.footprints.iter().map(of_part).collect();
        Property { by_item, by_kind: every_kind().map(|kind| (kind, "".into())).collect(), ..Property::default() }
    }

    fn exists_on_layer(&self, of: Operand, name: &str) -> Condition {
        let layers = self.layers.matching(name).unwrap_or_default();
        let on_layer = Condition::Item(of, Test::OnLayer(layers));
        if layers.has_only_copper() {
            return on_layer;
        }
        let is_listed = |name: String| {
            let names = [name.replace('*', "F"), name.replace('*', "B")];
            names
                .iter()
                .filter_map(|name| coating_named(name))
                .any(|(on, side)| layers.contains(AnyLayer::coating(on, side)))
        };
        let pads = self.board.pads.iter().filter_map(|pad| self.sources.of(pad.serial));
        let pads = pads.filter(|&pad| layer_words(pad).any(is_listed)).map(|pad| Identity::Serial(pad.serial()));
        Condition::Any(vec![on_layer, Condition::Item(of, Test::Among(pads.collect()))])
    }

    fn in_class(&self, name: &str) -> Vec<bool> {
        self.parts.classes.iter().map(|classes| classes.iter().any(|class| class == name)).collect()
    }

    /// For each footprint, whether it is meant: by `${Class:NAME}`, by reference or, with a colon, by library name.
    fn selected(&self, selector: &str) -> Vec<bool> {
        if let Some(class) = class_in(selector) {
            return self.in_class(class);
        }
        let pattern = WildMatch::new(selector);
        let parts = self.board.footprints.iter();
        parts
            .map(|part| pattern.matches(&part.reference) || selector.contains(':') && pattern.matches(&part.library_id))
            .collect()
    }

    /// In the rule areas and zones of this name or id.
    fn in_area(&mut self, overlap: Overlap, name: &str) -> Test {
        if matches!(name, "A" | "B") {
            return Test::InOther(overlap);
        }
        let (board, pattern) = (self.board, WildMatch::new(name));
        let areas =
            board.rule_areas.iter().map(|area| (&area.name, &area.uuid, (area.layers, area.bans_pours), &area.outline));
        let zones = board.zones.iter().map(|zone| (&zone.name, &zone.uuid, (zone.layers, false), &zone.outline));
        let mut alike = BTreeMap::<(LayerSet, bool), Vec<Region>>::new();
        for (own, uuid, kind, outline) in areas.chain(zones) {
            if pattern.matches(own) || uuid.eq_ignore_ascii_case(name) {
                alike.entry(kind).or_default().extend_from_slice(outline);
            }
        }
        let areas =
            alike.into_iter().map(|((layers, bans_pours), regions)| Area { layers: Some(layers), regions, bans_pours });
        Test::InArea(overlap, areas.map(|area| self.number_of(area)).collect())
    }

    /// The front of a courtyard is the side that its part is on.
    fn in_courtyard(&mut self, selector: &str, side: Option<Side>) -> Test {
        if matches!(selector, "A" | "B") {
            return Test::InOther(Overlap::Touches);
        }
        let mut regions = Vec::new();
        for (part, _) in self.board.footprints.iter().zip(self.selected(selector)).filter(|&(_, is_meant)| is_meant) {
            let sides = [Side::Front, Side::Back].into_iter();
            for on in sides.filter(|&on| side.is_none_or(|side| (on == part.side) == (side == Side::Front))) {
                regions.extend_from_slice(&part.courtyards[on as usize]);
            }
        }
        let area = (!regions.is_empty()).then_some(Area { layers: None, regions, bans_pours: false });
        Test::InArea(Overlap::Touches, area.map(|area| self.number_of(area)).into_iter().collect())
    }

    fn number_of(&mut self, area: Area) -> usize {
        let areas = &mut self.named.areas;
        areas.iter().position(|known| *known == area).unwrap_or_else(|| {
            areas.push(area);
            areas.len() - 1
        })
    }

    /// A pad goes by two names: `U1` and `U1-3`.
    fn on_path(&mut self, of: Operand, from: &str, to: &str) -> Condition {
        let board = self.board;
        let fitting = |pattern: &str| -> Vec<PadId> {
            let pattern = WildMatch::new_case_insensitive(pattern);
            let names = board.pad_ids().filter(|&id| board.pad(id).net.is_some()).flat_map(|id| {
                let reference = &board.footprint(board.pad(id).footprint).reference;
                [(id, reference.clone()), (id, format!("{reference}-{}", board.pad(id).number))]
            });
            names.filter(|(_, name)| pattern.matches(name)).map(|(id, _)| id).collect()
        };
        let (mut firsts, mut lasts) = (fitting(from), fitting(to));
        firsts.dedup();
        lasts.sort_by_key(|&id| board.pad(id).net);
        let (mut ends, mut nets) = (Vec::new(), vec![false; NetSlot::all(board.nets.len()).count()]);
        for first in firsts {
            let net = board.pad(first).net;
            let on_net = lasts[lasts.partition_point(|&id| board.pad(id).net < net)..].iter();
            let own: Vec<_> =
                on_net.copied().take_while(|&id| board.pad(id).net == net).filter(|&id| id != first).collect();
            // Where a pour joins some of the pads, tracks may lead to just one of several.
            if own.len() == 1 || !own.is_empty() && board.zones.iter().any(|zone| zone.net == net) {
                net.into_iter().for_each(|net| nets[NetSlot::of_net(net).0] = true);
                ends.push((first, own));
            }
        }
        self.named.paths.push(Paths { ends, members: None });
        let tests = [Test::Net(NetSet(nets)), Test::OnPath(self.named.paths.len() - 1)];
        Condition::All(tests.map(|test| Condition::Item(of, test)).into())
    }
}

/// `None` for an argument whose text cannot be known here.
fn literal(argument: &Expression) -> Option<&str> {
    match argument {
        Expression::Text(text) if !text.contains("${") || class_in(text).is_some() => Some(text),
        _ => None,
    }
}

/// The name in `${Class:NAME}`.
fn class_in(selector: &str) -> Option<&str> {
    let (word, name) = selector.strip_prefix("${")?.strip_suffix('}')?.split_once(':')?;
    word.eq_ignore_ascii_case("class").then_some(name)
}
