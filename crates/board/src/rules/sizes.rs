//! The part of the resolver that is about one track, via or net: what size it has, and where it is allowed.

use super::condition::{Kind, Truth};
use super::custom::{Bounds, Constraint, Effect};
use super::question::{Place, Question};
use super::{Check, Item, Limit, Severity, Source};
use crate::{Board, Copper, LayerId, NetId, Nm, Point, Track, ViaKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackWidths {
    /// The narrowest that is legal.
    pub min: Nm,
    /// The widest that is legal, if a custom rule sets one.
    pub max: Option<Nm>,
    /// The one to use. Invariant: at least `min`, and above zero.
    pub preferred: Nm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViaSize {
    pub diameter: Nm,
    pub drill: Nm,
}

/// A limit that a track or via breaks by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Objection {
    pub check: Check,
    pub limit: Limit,
    /// The size that is wrong; `None` if the item is not allowed at all.
    pub actual: Option<Nm>,
}

impl Board {
    /// What the sizes and the `disallow` rules have against a track or via at this place.
    pub fn objections<'a>(&'a self, copper: &'a Copper, place: Place<'a>) -> impl Iterator<Item = Objection> + 'a {
        let sizes = match copper {
            Copper::Track(track) => [Some((Constraint::TrackWidth, track.width)), None, None],
            Copper::Via(via) => {
                let ring = (Constraint::AnnularWidth, (via.diameter - via.drill) / 2);
                [(Constraint::ViaDiameter, via.diameter), (Constraint::HoleSize, via.drill), ring].map(Some)
            }
        };
        // KiCad asks about a via on its frontmost layer only.
        let question = Question::about(self, copper.item(), copper.layers().iter().next(), place);
        let of_sizes = sizes.into_iter().flatten().filter_map(move |(constraint, size)| {
            let too_small = Some(self.least_size(question, constraint)).filter(|least| size < least.value);
            let limit = too_small.or_else(|| question.greatest(constraint).filter(|most| size > most.value))?;
            Some(Objection { check: constraint.check(), limit, actual: Some(size) })
        });
        let ban = self.ban(copper, place).map(|source| Objection {
            check: Check::NotAllowed,
            limit: Limit::new(Nm::ZERO, source),
            actual: None,
        });
        ban.into_iter()
            .chain(of_sizes)
            .filter(|found| self.severity(found.check, found.limit.source) != Severity::Ignore)
    }

    /// The custom rule that disallows a track or via at this place.
    fn ban(&self, copper: &Copper, place: Place) -> Option<Source> {
        let (question, kind) = (Question::about(self, copper.item(), None, place), Kind::of(copper.item()));
        let applies = |&(source, _, effect): &(Source, Truth, &Effect)| match (source, effect) {
            (Source::Custom(number, _), Effect::Disallow(kinds)) => {
                kinds.contains(&kind) && self.rules.custom.rules[usize::from(number)].layers.meets(copper.layers())
            }
            _ => false,
        };
        for (source, truth, _) in question.matches(Constraint::Disallow).filter(applies) {
            match (question.is_waived(source), truth, place) {
                (true, Truth::Yes, _) | (true, _, Place::Anywhere) => return None,
                (true, ..) | (false, Truth::Maybe, Place::Anywhere) => {}
                (false, ..) => return Some(source),
            }
        }
        None
    }

    /// Whether the custom rules let a net have tracks anywhere on a layer.
    pub fn allows_tracks(&self, net: NetId, layer: LayerId) -> bool {
        self.ban(&Copper::Track(self.sample_track(net, layer)), Place::Anywhere).is_none()
    }

    /// Whether the custom rules let a net have through vias anywhere.
    pub fn allows_vias(&self, net: NetId) -> bool {
        let size = self.via_size(net);
        let via = self.through_via(net, Point::default(), size.diameter, size.drill);
        self.ban(&Copper::Via(via), Place::Anywhere).is_none()
    }

    /// Outside any area that has widths of its own.
    pub fn track_widths(&self, net: NetId, layer: LayerId) -> TrackWidths {
        let track = self.sample_track(net, layer);
        let question = Question::about(self, Item::Track(&track), Some(layer), Place::Elsewhere);
        let least = |constraint| self.least_size(question, constraint).value;
        let min = least(Constraint::TrackWidth).max(least(Constraint::ConnectionWidth)).max(Nm::from_um(1));
        let max = question.greatest(Constraint::TrackWidth).map(|limit| limit.value);
        TrackWidths { min, max, preferred: wanted(question, Constraint::TrackWidth, track.width).max(min) }
    }

    /// The via of the class or of a custom rule, enlarged where it falls under a minimum.
    pub fn via_size(&self, net: NetId) -> ViaSize {
        let class = &self.net(net).class;
        let via = self.through_via(net, Point::default(), class.via_diameter, class.via_drill);
        let question = Question::about(self, Item::Via(&via), Some(LayerId(0)), Place::Elsewhere);
        let least = |constraint| self.least_size(question, constraint).value;
        let rings = least(Constraint::AnnularWidth) * 2;
        let diameter = wanted(question, Constraint::ViaDiameter, via.diameter).max(least(Constraint::ViaDiameter));
        // A smaller drill mends a thin ring without taking more room, but a drill that a rule asks for stays.
        let room = question.preferred(Constraint::HoleSize).unwrap_or(diameter - rings);
        let drill = wanted(question, Constraint::HoleSize, via.drill).min(room).max(least(Constraint::HoleSize));
        let drill = drill.max(Nm::from_um(50));
        let widest = question.greatest(Constraint::AnnularWidth).map_or(diameter, |ring| drill + ring.value * 2);
        ViaSize { diameter: diameter.min(widest).max(least(Constraint::ViaDiameter)).max(drill + rings), drill }
    }

    /// What the custom rules say of a net's `Length`, `Skew`, `PairGap` or `PairUncoupled`.
    pub fn net_bounds(&self, constraint: Constraint, net: NetId, layer: Option<LayerId>) -> Bounds {
        let track = self.sample_track(net, layer.unwrap_or(LayerId(0)));
        let question = Question::about(self, Item::Track(&track), layer, Place::Elsewhere);
        Question { same_net: true, ..question }.bounds(constraint)
    }

    fn sample_track(&self, net: NetId, layer: LayerId) -> Track {
        Track::straight(net, layer, Point::default(), Point::default(), self.net(net).class.track_width)
    }

    fn least_size(&self, question: Question, constraint: Constraint) -> Limit {
        let minimums = &self.rules.minimums;
        let is_micro = matches!(question.first, Item::Via(via) if via.kind == ViaKind::Micro);
        let standard = match constraint {
            Constraint::TrackWidth => minimums.track_width,
            Constraint::ConnectionWidth => minimums.connection,
            Constraint::ViaDiameter if is_micro => minimums.microvia_diameter,
            Constraint::ViaDiameter => minimums.via_diameter,
            Constraint::HoleSize if is_micro => minimums.microvia_drill,
            Constraint::HoleSize => minimums.through_hole,
            Constraint::AnnularWidth => minimums.annular_width,
            _ => Nm::ZERO,
        };
        question.least(constraint, Limit::new(standard, Source::BoardMinimum))
    }
}

/// A rule's preferred size, else the class's, within the rules' greatest.
fn wanted(question: Question, constraint: Constraint, of_class: Nm) -> Nm {
    let size = question.preferred(constraint).unwrap_or(of_class);
    question.greatest(constraint).map_or(size, |most| size.min(most.value))
}
