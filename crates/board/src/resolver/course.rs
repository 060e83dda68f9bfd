//! The part of the resolver that is about the course of a net's copper: its angles, segments, vias and necks.

use super::item::Item;
use super::place::Place;
use super::question::Question;
use crate::rulebook::{Constraint, Limit, Quota, Severity, Source};
use crate::{Board, LayerId, NetId, Nm, Point, Track};

/// What the rules ask of a net's tracks on any layer, for a router to aim at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Course {
    /// Degrees between two tracks that meet.
    pub least_angle: u32,
    pub shortest_segment: Nm,
    pub fewest_vias: u32,
    pub most_vias: Option<u32>,
}

impl Board {
    /// Whether any rule is about angles, the lengths of segments or the number of vias.
    pub fn has_course_rules(&self) -> bool {
        let constraints = [Constraint::TrackAngle, Constraint::SegmentLength, Constraint::ViaCount];
        constraints.into_iter().any(|constraint| self.rules.custom.has(constraint))
    }

    /// Outside any area that has rules of its own.
    pub fn course(&self, net: NetId) -> Course {
        let mut course = Course::default();
        if !self.has_course_rules() {
            return course;
        }
        for layer in self.all_layers().iter() {
            let track = self.sample_track(net, layer);
            let alone = Question::about(self, Item::Track(&track), Some(layer), Place::Elsewhere);
            let [angle, _] =
                Question { second: Some(alone.first), same_net: true, ..alone }.range(Constraint::TrackAngle);
            course.least_angle = course.least_angle.max(angle.map_or(0, |angle| angle.value));
            let [shortest, _] = self.lengths_of(alone);
            course.shortest_segment = course.shortest_segment.max(shortest.map_or(Nm::ZERO, |limit| limit.value));
        }
        let via = self.through_via(net, Point::default(), self.via_size(net).diameter, self.via_size(net).drill);
        let [fewest, most] =
            Question::about(self, Item::Via(&via), Some(LayerId(0)), Place::Elsewhere).range(Constraint::ViaCount);
        Course {
            fewest_vias: fewest.map_or(0, |fewest| fewest.value),
            most_vias: most.map(|most| most.value),
            ..course
        }
    }

    /// The least and the greatest angle between two tracks of one net that meet.
    pub fn track_angles(&self, one: &Track, other: &Track) -> [Option<Quota>; 2] {
        let question = Question::between(self, Item::Track(one), Item::Track(other), Some(one.layer));
        Question { same_net: true, ..question }.range(Constraint::TrackAngle)
    }

    /// The least and the greatest length of one segment.
    pub fn segment_lengths(&self, track: &Track) -> [Option<Limit>; 2] {
        self.lengths_of(Question::about(self, Item::Track(track), Some(track.layer), Place::Actual))
    }

    fn lengths_of(&self, question: Question) -> [Option<Limit>; 2] {
        let of = Constraint::SegmentLength;
        let counts = |limit: &Limit| self.severity(of.check(), limit.source) != Severity::Ignore;
        [question.extra(of), question.greatest(of)].map(|limit| limit.filter(counts))
    }

    /// The fewest and the most vias among those items of a net that share their rule with this one.
    pub fn via_counts(&self, item: Item) -> [Option<Quota>; 2] {
        Question::about(self, item, item.layers().iter().next(), Place::Actual).range(Constraint::ViaCount)
    }

    /// The least width of a neck that is made of one item, or of two of one net.
    pub fn connection_width(&self, one: Item, other: Option<Item>, layer: LayerId) -> Limit {
        let question =
            Question { second: other, same_net: true, ..Question::about(self, one, Some(layer), Place::Actual) };
        question.least(Constraint::ConnectionWidth, Limit::new(self.rules.minimums.connection, Source::BoardMinimum))
    }
}
