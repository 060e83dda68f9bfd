//! Whether a condition holds for the items of a question.

use std::borrow::Cow;

use super::item::Item;
use super::party::Party;
use super::place::{Place, lies_in, zone_lies_in};
use crate::Board;
use crate::rulebook::{
    AnyLayer, AnyLayers, Area, Condition, Identity, Kind, NetSlot, Operand, Overlap, Relation, Term, Test, Truth, Value,
};

/// All of a question but its items.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub board: &'a Board,
    pub layer: Option<AnyLayer>,
    pub same_net: bool,
    pub place: Place<'a>,
}

/// A question with its items one way round. KiCad asks about a single item with an absent `B`.
#[derive(Clone, Copy)]
pub(super) struct Reading<'q, 'a> {
    pub setting: &'q Setting<'a>,
    pub parties: [Option<Party<'a>>; 2],
}

impl Reading<'_, '_> {
    pub fn truth(&self, condition: &Condition) -> Truth {
        condition.truth(&|leaf| match (leaf, self.parties) {
            (Condition::Item(operand, test), _) => self.test(*operand, test),
            (Condition::Compare(sides, comparison), _) => {
                self.value(&sides[0]).compare(*comparison, &self.value(&sides[1]))
            }
            // KiCad does not always take copper without a net to be in the default class here.
            (Condition::Pair(Relation::SameClass), [Some(a), Some(b)])
                if a.slot.net().is_some() != b.slot.net().is_some() =>
            {
                Truth::from(self.relates(Relation::SameClass, a.item, Some(b.item))).min(Truth::Maybe)
            }
            (Condition::Pair(relation), [Some(a), b]) => self.relates(*relation, a.item, b.map(|b| b.item)).into(),
            _ => Truth::No,
        })
    }

    fn value<'t>(&self, term: &'t Term) -> Cow<'t, Value> {
        Cow::Owned(match term {
            Term::Constant(value) => return Cow::Borrowed(value),
            Term::Property(operand, property) => match self.parties[*operand as usize] {
                None => Value::Undefined,
                Some(_) if property.is_position() && !matches!(self.setting.place, Place::Actual) => Value::Unknown,
                Some(party) => return party.value(self.setting.board, property),
            },
            Term::Layer => Value::Layer(self.setting.layer.unwrap_or(AnyLayer::NONE)),
            Term::Truth(condition) => match self.truth(condition) {
                Truth::Maybe => Value::Unknown,
                truth => (truth == Truth::Yes).into(),
            },
            Term::Arithmetic(sides, operator) => match sides.each_ref().map(|side| self.value(side).number()) {
                [Some(a), Some(b)] => operator.apply(a, b).into(),
                _ => Value::Unknown,
            },
        })
    }

    #[inline]
    fn test(&self, operand: Operand, test: &Test) -> Truth {
        let board = self.setting.board;
        let Some(party @ Party { item, .. }) = self.parties[operand as usize] else {
            return matches!(test, Test::Net(nets) if nets.0[NetSlot::NOT_COPPER.0]).into();
        };
        Truth::from(match test {
            Test::Net(nets) => nets.0[party.slot.0],
            Test::Kind(kinds) => kinds.contains(&party.kind),
            Test::Footprint(flags) => item.footprint().is_some_and(|id| flags[id.index()]),
            Test::Among(items) => items.contains(&Identity::of(item)) && party.is_original(board),
            Test::OnLayer(layers) => layers.meets(party.layers(board)),
            Test::OnPath(number) => {
                let members = board.rules.custom.paths[*number].members.as_ref();
                return members.map_or(Truth::Maybe, |on| on.get(&Identity::of(item)).copied().unwrap_or(Truth::No));
            }
            Test::InArea(overlap, numbers) => return self.in_areas(party, *overlap, numbers),
            Test::InOther(overlap) => {
                return match self.parties[1 - operand as usize].map(|other| (other.item, other.kind)) {
                    Some((Item::Zone(zone), _)) if zone.layers.meets(item.layers()) => {
                        lies_in(item, &zone.outline, *overlap)
                    }
                    Some((part, Kind::Footprint)) => {
                        let courtyards = part.footprint().into_iter().flat_map(|id| &board.footprint(id).courtyards);
                        courtyards.map(|regions| lies_in(item, regions, *overlap)).max().unwrap_or(Truth::No)
                    }
                    _ => Truth::No,
                };
            }
        })
    }

    fn relates(&self, relation: Relation, a: Item, b: Option<Item>) -> bool {
        let Setting { board, same_net, .. } = *self.setting;
        let net = |item: Item| item.net().map(|net| board.net(net));
        let classes =
            |item| net(item).map_or(std::slice::from_ref(&board.rules.default_class.name), |net| &net.class_names);
        let partner = net(a).and_then(|net| net.partner);
        match (relation, b) {
            (Relation::SameNet, Some(_)) => same_net,
            (Relation::SameClass, Some(b)) => classes(a) == classes(b),
            (Relation::DifferentialPair, Some(b)) => partner.is_some() && partner == b.net(),
            // The rules on a pair's gap, length and skew are asked about one of its nets.
            (Relation::DifferentialPair, None) => partner.is_some() && same_net,
            (_, None) => false,
        }
    }

    fn in_areas(&self, party: Party, overlap: Overlap, numbers: &[usize]) -> Truth {
        let Setting { board, layer, place, .. } = *self.setting;
        // Only copper that merely touches an area is asked for on the question's own layer.
        let on_any_layer = overlap == Overlap::Within || matches!(party.item, Item::Zone(_) | Item::Marking(_));
        let is_on_layer = |area: &Area| {
            area.layers.map(AnyLayers::from).is_none_or(|layers| {
                layers.meets(party.layers(board)) && (on_any_layer || layer.is_none_or(|layer| layers.contains(layer)))
            })
        };
        let areas = numbers.iter().map(|number| (number, &board.rules.custom.areas[*number]));
        let truths = areas.filter(|(_, area)| is_on_layer(area)).map(|(number, area)| match place {
            Place::Elsewhere => Truth::No,
            Place::Anywhere => Truth::Maybe,
            Place::In(given) => given.contains(number).into(),
            Place::Actual => match party.item {
                Item::Zone(_) => zone_lies_in(party.item, area, overlap, board.rules.custom.is_read_by_filler),
                item => lies_in(item, &area.regions, overlap),
            },
        });
        truths.max().unwrap_or(Truth::No)
    }
}
