//! The design rule check: exact, and independent of how the copper came to be.

mod copper;
mod course;
mod fills;
mod finding;
mod mask;
mod open;
mod placement;
mod zones;

use std::cmp::Reverse;

use copperwave_board::rules::{Check, EPSILON, Item, Limit, Severity, Source};
use copperwave_board::{Fill, GraphicKind, LayerId, Nm, Point, Shape};
use rayon::prelude::*;

use crate::obstruction::{carries_creepage, is_exact};
use crate::{FillIndex, Layout, Owner, Part};
pub use finding::{Fault, Finding, Origin, Subject};

/// A heap of items has a fault for each pair, which no one needs to read and no memory could hold.
const MOST_PER_SHAPE: usize = 200;

/// Everything that is wrong with a layout and its fills, errors first, in an order that depends on nothing else.
///
/// Checks that the project ignores are left out, but for shorts and open connections, which no setting makes harmless.
pub fn check(layout: &Layout, fills: &[Fill]) -> Vec<Finding> {
    match layout.board_with_paths() {
        Some(board) => findings(&layout.moved_to(&board), fills),
        None => findings(layout, fills),
    }
}

/// Only the findings on open connections.
pub fn open_connections(layout: &Layout, fills: &[Fill]) -> Vec<Finding> {
    Checker { layout, fills, indices: Vec::new() }.connections()
}

fn findings(layout: &Layout, fills: &[Fill]) -> Vec<Finding> {
    let indices = fills.par_iter().map(|fill| FillIndex::new(&fill.region)).collect();
    let checker = Checker { layout, fills, indices };
    let passes = [
        Checker::connections,
        Checker::fills,
        Checker::copper,
        Checker::placement,
        Checker::mask_openings,
        Checker::courses,
        Checker::zones,
    ];
    let mut findings: Vec<_> = passes.par_iter().flat_map_iter(|pass| pass(&checker)).collect();
    findings.retain(|finding| finding.severity != Severity::Ignore);
    // Of the findings on one pair of items, such as those on each chord of an arc, the worst stays.
    findings.sort_by_key(|finding| {
        (finding.subjects, finding.check, Reverse(finding.severity), finding.fault.actual(), finding.place)
    });
    findings.dedup_by_key(|finding| (finding.subjects, finding.check));
    findings.sort_by_key(|finding| (Reverse(finding.severity), finding.origin(), finding.check));
    findings
}

struct Checker<'a> {
    layout: &'a Layout<'a>,
    fills: &'a [Fill],
    /// One for each fill, unless only connections are checked.
    indices: Vec<FillIndex>,
}

impl Checker<'_> {
    fn subject(&self, owner: Owner) -> Subject {
        Subject::of(self.layout, owner)
    }

    fn finding(&self, check: Check, fault: Fault, site: Site, first: Subject, second: Option<Subject>) -> Finding {
        let board = self.layout.board();
        let severity = match (check, fault.source()) {
            (Check::Short | Check::Unconnected, _) => Severity::Error,
            (_, Some(source)) => board.severity(check, source),
            (_, None) => board.rules.severities.of(check),
        };
        let subjects = match second {
            Some(second) if second < first => (second, Some(first)),
            _ => (first, second),
        };
        Finding { check, fault, severity, place: site.place, layer: site.layer, subjects }
    }

    /// The finding on two items that are only `gap` nanometres apart.
    fn too_close(&self, gap: f64, limit: Limit, site: Site, first: Subject, second: Subject) -> Finding {
        let (check, fault) = match limit.source.check() {
            Check::Clearance if gap <= 0.0 && !limit.source.is_physical() => (Check::Short, Fault::Short),
            Check::NotAllowed => (Check::NotAllowed, Fault::Forbidden(limit.source)),
            check => (check, Fault::TooClose { gap: Nm::round(gap.max(0.0)), limit }),
        };
        self.finding(check, fault, site, first, Some(second))
    }
}

#[derive(Clone, Copy)]
struct Site {
    place: Point,
    layer: Option<LayerId>,
}

/// The least gap, in nanometres, that passes a limit. Zero passes none but a rule area's.
fn least_gap(limit: Limit) -> f64 {
    match limit.source {
        Source::RuleArea => -1.0,
        // KiCad rounds half a width down where we round it up.
        _ if is_exact(limit) => (limit.value.f64() - 1.0).max(0.5),
        _ => (limit.value - EPSILON).f64().max(0.5),
    }
}

/// Routing keeps creepage from lettering and from the drawings of footprints too, which KiCad's check leaves out.
fn counts_for_creepage(part: &Part, item: Item) -> bool {
    carries_creepage(part.role, item)
        && !matches!(item, Item::Graphic(graphic) if graphic.kind == GraphicKind::Text || graphic.footprint.is_some())
}

/// The middle of the gap between two shapes.
fn between(one: &Shape, other: &Shape) -> Point {
    let (a, b) = one.nearest_core_points(other);
    let length = a.distance(b).max(1.0);
    let share = ((length + (one.radius() - other.radius()).f64()) / (2.0 * length)).clamp(0.0, 1.0);
    a + Point::round((b - a).vec() * share)
}
