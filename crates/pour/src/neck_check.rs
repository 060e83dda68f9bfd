//! Finds where the copper of a net narrows to less than the least connection width, as KiCad's check does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use copperwave_board::rules::{Check, Constraint, EPSILON, Effect, Item, Severity, Source};
use copperwave_board::{Board, Copper, Fill, LayerId, NetId, Nm, Point, Rect, Region, Shape, Vec2};
use copperwave_layout::{Fault, Finding, Layout, Part, Role, Subject, check};
use rayon::prelude::*;

use crate::offset::round_shape;
use crate::place::EXTRA_CLEARANCE;
use crate::polygon::{self, Ring};

/// The error of the polygons that KiCad draws round copper for this check.
const OUTLINE_ERROR: Nm = Nm::from_um(5);

/// A neck that would be an error counts even if it is this much wider than KiCad allows, since its fill is not quite ours.
const DOUBT: Nm = Nm::from_um(2);

/// The most by which a pinch between two sharp notches may be narrower in KiCad's fill than in ours.
const MOST_DRIFT: Nm = Nm::from_um(50);

/// Our fills stay a little behind KiCad's, so items are taken to reach this much further.
const FILL_LAG: Nm = Nm(300);

/// Where KiCad draws a curve with other corners than we do, its fill may come this much nearer to a track.
const CURVE_LAG: Nm = Nm::from_um(10);

const SHORTEST_STRIDE: Nm = Nm::from_um(25);

/// A smaller hole comes from our own rounding.
const PINHOLE: Nm = Nm::from_um(2);

const BESIDE_TIP: Nm = Nm::from_um(1);

/// The sine of the least turn at a corner of a round tip. The curves round pads and tracks turn the other way.
const TIP_TURN: f64 = 0.2;

/// A place where copper is too narrow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Neck {
    pub net: Option<NetId>,
    /// On its two borders.
    pub span: [Point; 2],
    pub finding: Finding,
}

/// The copper of one net on one layer.
#[derive(Default)]
struct Sheet<'a> {
    parts: Vec<&'a Part>,
    fills: Vec<&'a Fill>,
}

/// A corner of an outline that has the copper on its left.
#[derive(Clone, Copy)]
struct Corner<'r> {
    ring: &'r [Point],
    index: usize,
}

/// The findings of the exact check and those on necks, errors first.
pub fn check_with_necks(layout: &Layout, fills: &[Fill]) -> Vec<Finding> {
    let (mut findings, necks) = rayon::join(|| check(layout, fills), || necks(layout, fills, Severity::Warning));
    findings.extend(necks.into_iter().map(|neck| neck.finding));
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// Those that matter at least this much.
pub fn necks(layout: &Layout, fills: &[Fill], least: Severity) -> Vec<Neck> {
    find(layout, fills, least..=Severity::Error, None)
}

/// The errors that KiCad may find in its own fills, which these foresee.
pub fn necks_after_refill(layout: &Layout, foreseen: &[Fill]) -> Vec<Neck> {
    find(layout, foreseen, Severity::Error..=Severity::Error, Some(FILL_LAG))
}

/// Whether the rules have a least width of connections that is a mere warning.
pub fn warns_of_necks(board: &Board) -> bool {
    least_widths(board).values().any(|is_error| !is_error)
}

/// The warnings that KiCad may give where these fills graze other copper of their nets, or only just miss it.
pub fn grazes(layout: &Layout, fills: &[Fill]) -> Vec<Neck> {
    let with_lag = |lag| find(layout, fills, Severity::Warning..=Severity::Warning, Some(lag));
    let (touching, mut near) = rayon::join(|| with_lag(FILL_LAG), || with_lag(CURVE_LAG));
    near.retain(|neck| {
        let (place, width) = (neck.finding.place, neck.finding.fault.required().unwrap_or_default());
        touching
            .iter()
            .all(|it| it.finding.layer != neck.finding.layer || it.finding.place.distance(place) > width.f64())
    });
    [touching, near].concat()
}

/// With a `lag`, the fills stand for KiCad's, and items are taken to reach so much further.
fn find(layout: &Layout, fills: &[Fill], severities: RangeInclusive<Severity>, lag: Option<Nm>) -> Vec<Neck> {
    let (board, mut widths) = (layout.board(), least_widths(layout.board()));
    widths.retain(|_, &mut is_error| severities.contains(if is_error { &Severity::Error } else { &Severity::Warning }));
    if widths.is_empty() {
        return Vec::new();
    }
    let mut sheets = BTreeMap::<_, Sheet>::new();
    for part in layout.parts().filter(|part| part.role == Role::Copper) {
        for layer in part.layers.iter().filter(|&layer| layout.has_ring(part.owner, layer)) {
            if !matches!(layout.item(part.owner), Item::Graphic(_)) {
                sheets.entry((part.net, layer)).or_default().parts.push(part);
            }
        }
    }
    fills.iter().for_each(|fill| sheets.entry((board.zone(fill.zone).net, fill.layer)).or_default().fills.push(fill));
    let of_sheet = |(&(net, layer), sheet): (&(_, _), &Sheet)| sheet.necks(layout, (net, layer), &widths, lag);
    sheets.par_iter().flat_map_iter(of_sheet).filter(|neck| severities.contains(&neck.finding.severity)).collect()
}

/// The greatest width under which a neck can be an error.
pub(crate) fn strictest_width(board: &Board) -> Option<Nm> {
    least_widths(board).into_iter().filter_map(|(width, is_error)| is_error.then_some(width)).max()
}

/// The widths that some rule asks for, each with whether missing it can be an error.
fn least_widths(board: &Board) -> BTreeMap<Nm, bool> {
    let of_rules =
        board.rules.custom.with(Constraint::ConnectionWidth).filter_map(|(number, _, effect)| match effect {
            Effect::Bounds(bounds) => Some((bounds.min?, Source::Custom(number as u16, Constraint::ConnectionWidth))),
            _ => None,
        });
    let mut widths = BTreeMap::new();
    for (width, source) in of_rules.chain([(board.rules.minimums.connection, Source::BoardMinimum)]) {
        let severity = board.severity(Check::ConnectionWidth, source);
        if width > tolerance(board) && severity != Severity::Ignore {
            *widths.entry(width).or_default() |= severity == Severity::Error;
        }
    }
    widths
}

/// A neck between two knockouts is short of its width on both sides.
fn tolerance(board: &Board) -> Nm {
    (EPSILON + board.rules.max_error + EXTRA_CLEARANCE) * 2
}

impl Sheet<'_> {
    fn necks(
        &self,
        layout: &Layout,
        (net, layer): (Option<NetId>, LayerId),
        widths: &BTreeMap<Nm, bool>,
        lag: Option<Nm>,
    ) -> Vec<Neck> {
        let board = layout.board();
        let of_fills = self.fills.iter().map(|fill| board.zone(fill.zone).min_thickness);
        let tracks = self.parts.iter().filter_map(|part| match layout.item(part.owner) {
            Item::Track(track) => Some(track.width),
            _ => None,
        });
        let thinnest = of_fills.chain(tracks).min();
        let is_foreseen = lag.is_some() && !self.fills.is_empty();
        // Wider copper makes a neck only by grazing other copper, and a mere warning is not worth checking for that.
        let is_in_danger =
            |&(&width, &is_error): &(&Nm, &bool)| is_error || is_foreseen || thinnest.is_some_and(|own| own < width);
        let widths: Vec<_> = widths.iter().filter(is_in_danger).collect();
        if widths.is_empty() {
            return Vec::new();
        }
        let (lag, drift) = lag.filter(|_| is_foreseen).map_or((Nm::ZERO, Nm::ZERO), |lag| (lag, MOST_DRIFT));
        let mut rings: Vec<Ring> =
            self.parts.iter().flat_map(|part| round_shape(&part.shape, lag, OUTLINE_ERROR)).collect();
        rings.extend(self.fills.iter().flat_map(|fill| polygon::tidy(std::slice::from_ref(&fill.region))));
        let is_custom = |part: &&&Part| matches!(layout.item(part.owner), Item::Pad(pad) if pad.copper_on(layer).is_some_and(|it| it.custom));
        let custom: Vec<_> = self.parts.iter().filter(is_custom).collect();
        let is_on_custom_pad = |at| custom.iter().any(|part| part.shape.distance_to(at) <= 2.0 * OUTLINE_ERROR.f64());
        let mut necks: Vec<Neck> = Vec::new();
        for region in polygon::union(&rings) {
            for &(&width, &is_error) in &widths {
                let spans = if is_error {
                    let (stride, slit_ends) = (SHORTEST_STRIDE.max(width / 4), region.slit_ends());
                    let slit_ends: BTreeSet<_> = slit_ends.into_iter().collect();
                    let may_be_dented = |corner: Corner| {
                        let (at, reach) = (corner.at(0), Point::new(stride.0, 0));
                        is_foreseen && corner.is_on_tip()
                            || slit_ends
                                .range(at - reach..=at + reach)
                                .any(|end| end.distance(at) <= stride.f64() / 2.0)
                    };
                    let marked = with_corners_every(stride, &region, is_on_custom_pad);
                    let least = width - tolerance(board) + DOUBT;
                    let mut spans = narrow_spans(&marked, least, drift, may_be_dented);
                    spans.retain(|&span| span[0].distance(span[1]) < least.f64() || self.borders_fill(span));
                    spans.extend(pinholes(&region, width).filter(|_| is_foreseen));
                    spans
                } else {
                    narrow_spans(&region, width - tolerance(board), Nm::ZERO, |_| false)
                };
                for span in spans {
                    let place = span[0].midpoint(span[1]);
                    if necks.iter().all(|known| known.finding.place.distance(place) > width.f64()) {
                        necks.extend(self.finding(layout, span, layer, width).map(|finding| Neck {
                            net,
                            span,
                            finding,
                        }));
                    }
                }
            }
        }
        necks
    }

    fn borders_fill(&self, span: [Point; 2]) -> bool {
        self.fills.iter().any(|fill| span.iter().any(|&end| fill.region.gap(&Shape::disc(end, Nm::ZERO)) < 2.0))
    }

    /// `None` unless `width` is the one that holds for the items at the neck.
    fn finding(&self, layout: &Layout, span: [Point; 2], layer: LayerId, width: Nm) -> Option<Finding> {
        let (board, place) = (layout.board(), span[0].midpoint(span[1]));
        let spot = Shape::disc(place, Nm::ZERO);
        let parts = self.parts.iter().filter(|part| part.shape.bounds().grown(width).contains(place));
        let parts = parts.map(|part| (part.shape.gap(&spot), Subject::of(layout, part.owner), layout.item(part.owner)));
        let fills = self
            .fills
            .iter()
            .map(|fill| (fill.region.gap(&spot), Subject::Fill(fill.zone), Item::Zone(board.zone(fill.zone))));
        let mut near: Vec<_> = parts.chain(fills).filter(|(gap, ..)| *gap <= width.f64()).collect();
        // A track that only widens the neck of a fill is not to blame for it.
        let is_wide_enough = |subject: Subject| matches!(subject, Subject::Added(Copper::Track(track)) | Subject::Old(Copper::Track(track)) if track.width >= width);
        let is_of_fill = self.borders_fill(span);
        near.sort_by_key(|&(gap, subject, _)| {
            let is_excused = matches!(subject, Subject::Pad(_)) || is_of_fill && is_wide_enough(subject);
            (gap > OUTLINE_ERROR.f64(), is_excused, gap.max(0.0) as i64, subject)
        });
        let limit = board.connection_width(near.first()?.2, near.get(1).map(|other| other.2), layer);
        // A pinch that only may be a neck is given the greatest width at which it would be one.
        let actual = Nm::round(span[0].distance(span[1])).min(width - tolerance(board) + DOUBT);
        let check = Check::ConnectionWidth;
        let (severity, subjects) = (board.severity(check, limit.source), (near[0].1, None));
        let finding =
            Finding { check, fault: Fault::Size { actual, limit }, severity, place, layer: Some(layer), subjects };
        Some(finding).filter(|_| limit.value == width && severity != Severity::Ignore)
    }
}

/// Across each hole that is under half of `width`. Where a fill only just fails to close one, KiCad's may have a second
/// beside it, with a neck between the two.
fn pinholes(region: &Region, width: Nm) -> impl Iterator<Item = [Point; 2]> {
    let boxes = region.holes.iter().filter_map(|hole| Rect::around(hole.iter().copied()));
    let small = boxes.filter(move |hole| (PINHOLE.f64()..width.f64() / 2.0).contains(&hole.min.distance(hole.max)));
    small.map(|hole| [hole.min, hole.max])
}

/// KiCad measures from corner to corner, and its polygons may have one anywhere along a side. Where it has rounded a
/// sharp corner, as it does on custom pads, there is one right beside it, which looks through the tip at what lies beyond.
fn with_corners_every(stride: Nm, region: &Region, is_rounded: impl Fn(Point) -> bool) -> Region {
    let divided = |ring: &[Point]| {
        let marks = polygon::edges(ring).flat_map(|(a, b)| {
            let (length, count) = (a.distance(b) as i64, a.distance(b) as i64 / stride.0 + 1);
            let beside = |from: Point, to: Point| {
                (length > stride.0 && is_rounded(from)).then(|| from.part_way(to, BESIDE_TIP.0, length))
            };
            let between = (1..count).map(move |index| a.part_way(b, index, count));
            [Some(a), beside(a, b)].into_iter().flatten().chain(between).chain(beside(b, a))
        });
        marks.collect()
    };
    Region { outer: divided(&region.outer), holes: region.holes.iter().map(|hole| divided(hole)).collect() }
}

/// The pairs of corners that are under `width` apart, with more copper beyond on both sides. The narrowest come first.
///
/// One must be concave, and the line from the other must set off into the copper. KiCad asks no more, so a gap between
/// two tips is a neck too if one has a dent, or if the slit to a hole ends on it.
/// Two notches may be up to `drift` further apart.
fn narrow_spans(region: &Region, width: Nm, drift: Nm, may_be_dented: impl Fn(Corner) -> bool) -> Vec<[Point; 2]> {
    let corners = region.rings().flat_map(|ring| (0..ring.len()).map(move |index| Corner { ring, index }));
    let tile = |at: Point| (at.x.div_euclid((width + drift).0), at.y.div_euclid((width + drift).0));
    let mut tiles = BTreeMap::<_, Vec<Corner>>::new();
    corners.for_each(|corner| tiles.entry(tile(corner.at(0))).or_default().push(corner));
    let mut spans = Vec::new();
    for &corner in tiles.values().flatten().filter(|&&corner| corner.is_concave() || may_be_dented(corner)) {
        let (from, (column, row)) = (corner.at(0), tile(corner.at(0)));
        let around = (column - 1..=column + 1).flat_map(|column| tiles.range((column, row - 1)..=(column, row + 1)));
        let facing = around.flat_map(|(_, corners)| corners).filter(|other| {
            let allowance = (2.0 * corner.slack().min(other.slack()) - DOUBT.f64()).clamp(0.0, drift.f64());
            (1.0..width.f64() + allowance).contains(&from.distance(other.at(0)))
                && (corner.is_concave() || !corner.looks_at(other.at(0)))
                && other.looks_at(from)
                && corner.parts_from(**other, width)
        });
        spans.extend(facing.map(|other| [from, other.at(0)]).min_by_key(|&[a, b]| a.distance(b) as i64));
    }
    spans.sort_by_key(|&[a, b]| (a.distance(b) as i64, a));
    spans
}

impl Corner<'_> {
    /// The corner this many steps on.
    fn at(self, steps: usize) -> Point {
        self.ring[(self.index + steps) % self.ring.len()]
    }

    fn before(self) -> Point {
        self.at(self.ring.len() - 1)
    }

    /// By more than the rounding of a point on a straight side.
    fn is_concave(self) -> bool {
        let turn = (self.at(0) - self.before()).cross(self.at(1) - self.at(0));
        turn < 0 && (-turn) as f64 > 2.0 * self.before().distance(self.at(1))
    }

    /// How far a notch deepens if its sides are drawn with other chords, in nanometres.
    fn slack(self) -> f64 {
        let [arriving, leaving] = self.headings();
        OUTLINE_ERROR.f64() * leaving.cross(arriving) / (1.0 + arriving.dot(leaving)).max(f64::EPSILON)
    }

    /// Of the sides that arrive and leave.
    fn headings(self) -> [Vec2; 2] {
        [self.at(0) - self.before(), self.at(1) - self.at(0)].map(|side| side.vec().normalize())
    }

    fn is_on_tip(self) -> bool {
        let [arriving, leaving] = self.headings();
        arriving.cross(leaving) > TIP_TURN
    }

    /// Whether the line to a point sets off into the copper.
    fn looks_at(self, point: Point) -> bool {
        let is_left = |from: Point, to: Point| (to - from).cross(point - from) > 0;
        let (of_arriving, of_leaving) = (is_left(self.before(), self.at(0)), is_left(self.at(0), self.at(1)));
        if self.is_concave() { of_arriving || of_leaving } else { of_arriving && of_leaving }
    }

    /// Whether a cut to the other corner leaves more than a bump on each side.
    fn parts_from(self, other: Self, width: Nm) -> bool {
        let is_large = |from: Self, to: Self| {
            let steps = (to.index + from.ring.len() - from.index) % from.ring.len();
            let mut bounds = Rect::spanning(from.at(0), from.at(0));
            (1..steps).any(|step| {
                bounds = bounds.union(Rect::spanning(from.at(step), from.at(step)));
                [from.at(0), to.at(0)].iter().all(|end| {
                    let reach = |at: i64, low: i64, high: i64| (at - low).max(high - at) > width.0;
                    reach(end.x, bounds.min.x, bounds.max.x) && reach(end.y, bounds.min.y, bounds.max.y)
                })
            })
        };
        !std::ptr::eq(self.ring, other.ring) || is_large(self, other) && is_large(other, self)
    }
}
