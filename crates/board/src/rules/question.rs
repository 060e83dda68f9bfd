//! Asks the custom rules about one or two items. The last rule that holds wins.

use super::condition::{Condition, Relation, Test, Truth};
use super::custom::{Bounds, Constraint, CustomRule, Effect};
use super::{Item, Limit, Severity, Source};
use crate::{Board, LayerId, Nm, Region, RuleArea, Shape};

/// Where the items of a question are taken to be.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// Where they are.
    Actual,
    /// In no area.
    Elsewhere,
    /// In this area, which is one of the board's, and in no other.
    In(&'a RuleArea),
    /// Only what holds everywhere counts.
    Anywhere,
}

#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub board: &'a Board,
    pub first: Item<'a>,
    pub second: Option<Item<'a>>,
    /// `None` where KiCad asks about no one layer; a rule's own layers then do not count.
    pub layer: Option<LayerId>,
    /// Given, not looked up, so that a probe of one net can stand for others.
    pub same_net: bool,
    pub place: Place<'a>,
}

impl<'a> Question<'a> {
    pub fn about(board: &'a Board, first: Item<'a>, layer: Option<LayerId>, place: Place<'a>) -> Self {
        Self { board, first, second: None, layer, same_net: false, place }
    }

    #[inline]
    pub fn between(board: &'a Board, first: Item<'a>, second: Item<'a>, layer: Option<LayerId>) -> Self {
        Self { board, first, second: Some(second), layer, same_net: false, place: Place::Actual }
    }

    /// The rules with this constraint that hold or may hold, the last first.
    pub fn matches(self, constraint: Constraint) -> impl Iterator<Item = (Source, Truth, &'a Effect)> {
        self.board.rules.custom.with(constraint).filter_map(move |(number, rule, effect)| {
            let truth = self.truth(rule);
            (truth != Truth::No).then_some((Source::Custom(number as u16, constraint), truth, effect))
        })
    }

    /// The least value, which is `standard` unless a rule surely replaces it.
    #[inline]
    pub fn least(self, constraint: Constraint, standard: Limit) -> Limit {
        if !self.board.rules.custom.has(constraint) {
            return standard;
        }
        self.bound(self.matches(constraint), |bounds| bounds.min, Some(standard), Limit::stricter).unwrap_or(standard)
    }

    pub fn greatest(self, constraint: Constraint) -> Option<Limit> {
        self.bound(
            self.matches(constraint),
            |bounds| bounds.max,
            None,
            |one, other| if other.value < one.value { other } else { one },
        )
    }

    /// The least value of a constraint that only rules impose. A waived rule does not lift an earlier one.
    #[inline]
    pub fn extra(self, constraint: Constraint) -> Option<Limit> {
        if !self.board.rules.custom.has(constraint) {
            return None;
        }
        let binding = self.matches(constraint).filter(|&(source, ..)| !self.is_waived(source));
        self.bound(binding, |bounds| bounds.min, None, Limit::stricter).filter(|limit| limit.value > Nm::ZERO)
    }

    pub fn preferred(self, constraint: Constraint) -> Option<Nm> {
        self.matches(constraint).find_map(|(_, truth, effect)| match effect {
            Effect::Bounds(bounds) if truth == Truth::Yes => bounds.opt,
            _ => None,
        })
    }

    pub fn bounds(self, constraint: Constraint) -> Bounds {
        let [min, max] = [self.extra(constraint), self.greatest(constraint)].map(|limit| Some(limit?.value));
        Bounds { min, opt: self.preferred(constraint), max }
    }

    /// Whether the rule itself says that breaking it does not matter.
    pub fn is_waived(self, source: Source) -> bool {
        matches!(source, Source::Custom(number, _)
            if self.board.rules.custom.rules[usize::from(number)].severity == Some(Severity::Ignore))
    }

    fn bound(
        self,
        matches: impl Iterator<Item = (Source, Truth, &'a Effect)>,
        pick: impl Fn(&Bounds) -> Option<Nm>,
        standard: Option<Limit>,
        stricter: impl Fn(Limit, Limit) -> Limit,
    ) -> Option<Limit> {
        let mut doubtful = None;
        let with = |so_far: Option<Limit>, limit| Some(so_far.map_or(limit, |so_far| stricter(limit, so_far)));
        for (source, truth, effect) in matches {
            let Effect::Bounds(bounds) = effect else { continue };
            match (pick(bounds).map(|value| Limit::new(value, source)), truth, self.place) {
                (None, ..) => {}
                (Some(limit), Truth::Yes, _) => return with(doubtful, limit),
                // Some place may have a laxer rule, so no bound holds everywhere.
                (Some(_), _, Place::Anywhere) => {
                    return Some(Limit::new(Nm::ZERO, source)).filter(|_| standard.is_some());
                }
                (Some(limit), ..) => doubtful = with(doubtful, limit),
            }
        }
        standard.map_or(doubtful, |standard| with(doubtful, standard))
    }

    /// A condition on two items is tried both ways round.
    fn truth(self, rule: &CustomRule) -> Truth {
        if self.layer.is_some_and(|layer| !rule.layers.contains(layer)) {
            return Truth::No;
        }
        let one_way = |items| rule.condition.truth(&|leaf| self.leaf(leaf, items));
        match (one_way([Some(self.first), self.second]), self.second) {
            (Truth::Yes, _) => Truth::Yes,
            (truth, None) => truth,
            (truth, second) => truth.max(one_way([second, Some(self.first)])),
        }
    }

    fn leaf(self, leaf: &Condition, items: [Option<Item>; 2]) -> Truth {
        match (leaf, items) {
            (Condition::Item(operand, test), _) => match items[*operand as usize] {
                // The layer of a drilled pad is that of its part.
                Some(Item::Pad(pad)) if pad.hole.is_some() && matches!(test, Test::FirstLayer(_)) => {
                    let layer = self.board.outer_layer(self.board.footprint(pad.footprint).side);
                    matches!(test, Test::FirstLayer(layers) if layers.contains(layer)).into()
                }
                Some(item) => test.holds_for(item).unwrap_or_else(|| self.place_test(item, test)),
                None => test.holds_for_nothing().into(),
            },
            // KiCad does not always take copper without a net to be in the default class here.
            (Condition::Pair(Relation::SameClass), [Some(a), Some(b)]) if a.net().is_some() != b.net().is_some() => {
                Truth::from(self.relates(Relation::SameClass, a, Some(b))).min(Truth::Maybe)
            }
            (Condition::Pair(relation), [Some(a), b]) => self.relates(*relation, a, b).into(),
            (Condition::Layer(layers), _) => self.layer.is_some_and(|layer| layers.contains(layer)).into(),
            _ => Truth::No,
        }
    }

    fn relates(self, relation: Relation, a: Item, b: Option<Item>) -> bool {
        let net = |item: Item| item.net().map(|net| self.board.net(net));
        let classes =
            |item| net(item).map_or(std::slice::from_ref(&self.board.rules.default_class.name), |net| &net.class_names);
        let partner = net(a).and_then(|net| net.partner);
        match (relation, b) {
            (Relation::SameNet, Some(_)) => self.same_net,
            (Relation::SameClass, Some(b)) => classes(a) == classes(b),
            (Relation::DifferentialPair, Some(b)) => partner.is_some() && partner == b.net(),
            // The rules on a pair's gap, length and skew are asked about one of its nets.
            (Relation::DifferentialPair, None) => partner.is_some() && self.same_net,
            (_, None) => false,
        }
    }

    fn place_test(self, item: Item, test: &Test) -> Truth {
        let (Test::Touches(areas) | Test::Within(areas)) = test else { return Truth::No };
        let whole = matches!(test, Test::Within(_));
        let is_on_layer = |area: &&RuleArea| {
            area.layers.meets(item.layers()) && (whole || self.layer.is_none_or(|layer| area.layers.contains(layer)))
        };
        let mut areas = areas.iter().map(|&index| &self.board.rule_areas[index]).filter(is_on_layer);
        match self.place {
            Place::Elsewhere => Truth::No,
            Place::Anywhere => Truth::from(areas.next().is_some()).min(Truth::Maybe),
            Place::In(given) => areas.any(|area| std::ptr::eq(area, given)).into(),
            Place::Actual => {
                let regions = areas.flat_map(|area| &area.outline);
                regions.map(|region| lies_in(item, region, whole)).max().unwrap_or(Truth::No)
            }
        }
    }
}

/// Whether any of an item, or the `whole` of it, lies in a region.
fn lies_in(item: Item, region: &Region, whole: bool) -> Truth {
    let bounds = region.bounds();
    // To a shape without a rim, `gap` gives zero for lying inside.
    let touches =
        |shape: &Shape| shape.bounds().overlaps(bounds) && region.gap(shape) < 0.5 - shape.radius().f64().min(1.0);
    let is_inside = |shape: &Shape| {
        shape.edges().next().is_some_and(|(corner, _)| bounds.contains(corner) && region.contains(corner))
            && region.edges().all(|(a, b)| shape.distance_to_segment(a, b) >= 0.0)
    };
    let test = |shapes: &mut dyn Iterator<Item = &Shape>| {
        let mut shapes = shapes.peekable();
        Truth::from(if whole { shapes.peek().is_some() && shapes.all(is_inside) } else { shapes.any(touches) })
    };
    match item {
        Item::Track(track) if track.mid.is_some() => test(&mut track.shapes().iter()),
        Item::Track(track) => {
            test(&mut [Shape::Capsule { a: track.start, b: track.end, radius: track.width.half() }].iter())
        }
        Item::Via(via) => test(&mut [via.shape()].iter()),
        Item::Pad(pad) => test(&mut pad.copper.iter().flat_map(|copper| &copper.shapes).chain(&pad.hole)),
        Item::Graphic(graphic) => test(&mut graphic.shapes.iter()),
        Item::Edge(edge) => test(&mut [&edge.shape].into_iter()),
        Item::Zone(zone) => {
            let outline = |part: &Region| Shape::Polygon { ring: part.outer.clone(), radius: Nm::ZERO };
            let truth = test(&mut zone.outline.iter().map(outline).collect::<Vec<_>>().iter());
            // KiCad asks whether the fill touches the area, and the fill is not made yet.
            if whole { truth } else { truth.min(Truth::Maybe) }
        }
        Item::MaskOpening(_) | Item::RuleArea(_) => Truth::No,
    }
}
