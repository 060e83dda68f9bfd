//! The constraints of a custom rule.

use copperwave_board::rules::{Bounds, Constraint, Effect, Kind};
use copperwave_board::{Nm, PadJoin, Picoseconds, ViaKind};

use super::expression::{self, Expression, Unit};
use crate::error::{Fault, excerpt};
use crate::syntax::{List, Span, millimetres};
use crate::{Problem, limits};

/// No net is longer.
const LONGEST_NET: Nm = Nm::from_um(1_000_000_000);

pub(super) enum Meaning {
    Effect(Constraint, Effect),
    Assertion(Expression),
    /// Routing cannot break it.
    Nothing,
}

/// The `min`, `opt` and `max` of a constraint.
type Numbers = [Option<(f64, Unit)>; 3];

pub(super) fn read(clause: Span, name: &str) -> Result<Meaning, Fault> {
    let at_clause = |problem: Problem| problem.at(clause.range().start);
    let constraint = match name {
        "clearance" => Constraint::Clearance,
        "hole_clearance" => Constraint::HoleClearance,
        "edge_clearance" => Constraint::EdgeClearance,
        "hole_to_hole" => Constraint::HoleToHole,
        "physical_clearance" | "mechanical_clearance" => Constraint::PhysicalClearance,
        "physical_hole_clearance" | "mechanical_hole_clearance" => Constraint::PhysicalHoleClearance,
        "creepage" => Constraint::Creepage,
        "silk_clearance" => Constraint::SilkToCopper,
        "track_width" => Constraint::TrackWidth,
        "via_diameter" => Constraint::ViaDiameter,
        "hole_size" | "hole" => Constraint::HoleSize,
        "annular_width" => Constraint::AnnularWidth,
        "connection_width" => Constraint::ConnectionWidth,
        "track_segment_length" => Constraint::SegmentLength,
        "solder_mask_expansion" => Constraint::MaskExpansion,
        "thermal_relief_gap" => Constraint::ThermalGap,
        "thermal_spoke_width" => Constraint::SpokeWidth,
        "length" => Constraint::Length,
        "skew" if clause.children().any(|entry| entry.name() == b"within_diff_pairs") => Constraint::PairSkew,
        "skew" => Constraint::Skew,
        "diff_pair_gap" => Constraint::PairGap,
        "diff_pair_uncoupled" => Constraint::PairUncoupled,
        "track_angle" => return range(clause, Constraint::TrackAngle),
        "via_count" => return range(clause, Constraint::ViaCount),
        "disallow" => {
            let kinds = clause.read(disallowed)?;
            let is_idle = kinds.is_empty();
            return Ok(if is_idle {
                Meaning::Nothing
            } else {
                Meaning::Effect(Constraint::Disallow, Effect::Disallow(kinds))
            });
        }
        "zone_connection" => return Ok(Meaning::Effect(Constraint::ZoneConnection, Effect::Join(clause.read(join)?))),
        "min_resolved_spokes" => {
            return Ok(Meaning::Effect(
                Constraint::MinSpokes,
                Effect::Spokes(clause.read(|list| list.number(1))? as u32),
            ));
        }
        "assertion" => {
            let test = clause.read(|list| expression::parse(list.text(1).ok_or_else(|| list.lacks("expression"))?))?;
            return Ok(Meaning::Assertion(test));
        }
        "via_dangling" | "bridged_mask" => return numbers(clause, &[Unit::None]).map(|_| Meaning::Nothing),
        "courtyard_clearance"
        | "text_height"
        | "text_thickness"
        | "solder_mask_sliver"
        | "solder_paste_abs_margin"
        | "solder_paste_rel_margin" => return numbers(clause, &[Unit::Nanometres]).map(|_| Meaning::Nothing),
        _ => return Err(at_clause(Problem::unknown("constraint", name))),
    };
    let may_be_time = matches!(constraint, Constraint::Length | Constraint::Skew | Constraint::PairSkew);
    let numbers = numbers(clause, if may_be_time { &[Unit::Nanometres, Unit::Time] } else { &[Unit::Nanometres] })?;
    if numbers.iter().flatten().any(|&(_, unit)| unit == Unit::Time) {
        let [min, opt, max] = numbers.map(|time| time.map(|(time, _)| Picoseconds(time / 1e6).electrical_length()));
        return Ok(Meaning::Effect(constraint, Effect::Delay(Bounds { min, opt, max })));
    }
    let is_long = may_be_time || matches!(constraint, Constraint::PairUncoupled | Constraint::SegmentLength);
    let limit = if is_long { LONGEST_NET } else { limits::RULE };
    let floor = if constraint == Constraint::MaskExpansion { -limit } else { Nm::ZERO };
    let length = |name, number: Option<(f64, Unit)>| match number {
        // A greatest value only ever gets compared, so it may be huge to mean "any".
        Some((value, _)) if name == "max" && value > limit.f64() => Ok(Some(LONGEST_NET)),
        Some((value, _)) => {
            millimetres(name, value / 1e6, limit).map(|length| Some(length.max(floor))).map_err(at_clause)
        }
        None => Ok(None),
    };
    let [min, opt, max] = numbers;
    let bounds = Bounds { min: length("min", min)?, opt: length("opt", opt)?, max: length("max", max)? };
    Ok(Meaning::Effect(constraint, Effect::Bounds(bounds)))
}

fn range(clause: Span, constraint: Constraint) -> Result<Meaning, Fault> {
    let [min, _, max] = numbers(clause, &[Unit::None])?.map(|number| number.map(|(value, _)| value.round() as u32));
    Ok(Meaning::Effect(constraint, Effect::Range { min, max }))
}

fn numbers(clause: Span, units: &[Unit]) -> Result<Numbers, Fault> {
    let mut numbers = Numbers::default();
    for entry in clause.children() {
        let (name, start) = (String::from_utf8_lossy(entry.name()), entry.range().start);
        match ["min", "opt", "max"].iter().position(|&known| known == name) {
            Some(index) => numbers[index] = Some(number(entry, units).map_err(|problem| problem.at(start))?),
            None if name == "within_diff_pairs" && clause.words().next().is_some_and(|name| name == "skew") => {}
            None => return Err(Problem::unknown("bound", &name).at(start)),
        }
    }
    Ok(numbers)
}

fn number(entry: Span, units: &[Unit]) -> Result<(f64, Unit), Problem> {
    let (name, text) = (String::from_utf8_lossy(entry.name()), String::from_utf8_lossy(entry.body()));
    let text = text.replace('"', "").split_whitespace().collect::<Vec<_>>().join(" ");
    let expression = expression::parse(&text)?;
    match (expression.number(), units) {
        (Some((_, unit)), [Unit::None]) if unit != Unit::None => Err(Problem::StrayUnit(excerpt(&text))),
        (Some(number), [Unit::None]) => Ok(number),
        (Some((_, Unit::Time)), [_]) => Err(Problem::NoUnit(excerpt(&text))),
        (Some(_), _) if expression.lone_bare_number().is_some() => Err(Problem::NoUnit(excerpt(&text))),
        (Some(number), _) => Ok(number),
        (None, _) => Err(Problem::NotANumber { list: name.into_owned(), found: excerpt(&text) }),
    }
}

/// Those kinds that are copper which routing makes or renews.
fn disallowed(list: List) -> Result<Vec<Kind>, Problem> {
    let mut kinds = Vec::new();
    for word in list.texts().skip(1) {
        kinds.extend_from_slice(match word {
            "track" => &[Kind::Track, Kind::Teardrop],
            "zone" => &[Kind::Zone],
            "via" | "hole" => &Kind::VIAS,
            "through_via" => &[Kind::Via(ViaKind::Through)],
            "blind_via" => &[Kind::Via(ViaKind::Blind)],
            "buried_via" => &[Kind::Via(ViaKind::Buried)],
            "micro_via" => &[Kind::Via(ViaKind::Micro)],
            "pad" | "text" | "graphic" | "footprint" => &[],
            _ => return Err(Problem::unknown("kind of item", word)),
        });
    }
    Ok(kinds)
}

fn join(list: List) -> Result<PadJoin, Problem> {
    match list.text(1).unwrap_or_default() {
        "solid" => Ok(PadJoin::Solid),
        "thermal_reliefs" => Ok(PadJoin::Thermal),
        "none" => Ok(PadJoin::None),
        other => Err(Problem::unknown("zone connection", other)),
    }
}
