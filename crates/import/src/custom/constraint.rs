//! The constraints of a custom rule, and how far routing can honour each.

use copperwave_board::rules::{Bounds, Constraint, Effect, Kind};
use copperwave_board::{Nm, PadJoin};

use super::expression::{self, Expression, Unit};
use super::unknown;
use crate::error::{Fault, excerpt};
use crate::syntax::{List, Span, millimetres};
use crate::{Problem, limits};

/// No net is longer.
const LONGEST_NET: Nm = Nm::from_um(1_000_000_000);

#[derive(Default)]
pub(super) struct Support {
    /// What the resolver is told.
    pub effect: Option<(Constraint, Effect)>,
    /// Whether routing may break it all the same.
    pub unchecked: bool,
}

pub(super) fn read(clause: Span, name: &str) -> Result<Support, Fault> {
    let honoured = |constraint, effect| Ok(Support { effect: Some((constraint, effect)), unchecked: false });
    let constraint = match name {
        "clearance" => Constraint::Clearance,
        "hole_clearance" => Constraint::HoleClearance,
        "edge_clearance" => Constraint::EdgeClearance,
        "hole_to_hole" => Constraint::HoleToHole,
        "physical_clearance" | "mechanical_clearance" => Constraint::PhysicalClearance,
        "physical_hole_clearance" | "mechanical_hole_clearance" => Constraint::PhysicalHoleClearance,
        "creepage" => Constraint::Creepage,
        "track_width" => Constraint::TrackWidth,
        "via_diameter" => Constraint::ViaDiameter,
        "hole_size" | "hole" => Constraint::HoleSize,
        "annular_width" => Constraint::AnnularWidth,
        "connection_width" => Constraint::ConnectionWidth,
        "thermal_relief_gap" => Constraint::ThermalGap,
        "thermal_spoke_width" => Constraint::SpokeWidth,
        "length" => Constraint::Length,
        "skew" if clause.children().any(|entry| entry.name() == b"within_diff_pairs") => Constraint::PairSkew,
        "skew" => Constraint::Skew,
        "diff_pair_gap" => Constraint::PairGap,
        "diff_pair_uncoupled" => Constraint::PairUncoupled,
        "disallow" => {
            let kinds = clause.read(disallowed)?;
            let effect = (!kinds.is_empty()).then_some((Constraint::Disallow, Effect::Disallow(kinds)));
            return Ok(Support { effect, unchecked: false });
        }
        "zone_connection" => return honoured(Constraint::ZoneConnection, Effect::Join(clause.read(join)?)),
        "min_resolved_spokes" => {
            return honoured(Constraint::MinSpokes, Effect::Spokes(clause.read(|list| list.number(1))? as u32));
        }
        "via_count" | "track_angle" | "track_segment_length" | "assertion" | "solder_mask_expansion" => {
            return Ok(Support { effect: None, unchecked: true });
        }
        "courtyard_clearance"
        | "silk_clearance"
        | "text_height"
        | "text_thickness"
        | "via_dangling"
        | "bridged_mask"
        | "solder_mask_sliver"
        | "solder_paste_abs_margin"
        | "solder_paste_rel_margin" => return Ok(Support::default()),
        _ => return Err(Problem::unknown("constraint", name).at(clause.range().start)),
    };
    let of_nets =
        matches!(constraint, Constraint::Length | Constraint::Skew | Constraint::PairSkew | Constraint::PairUncoupled);
    let Some(bounds) = bounds(clause, if of_nets { LONGEST_NET } else { limits::RULE })? else {
        return Ok(Support { effect: None, unchecked: true });
    };
    let is_limited = bounds.min.or(bounds.max).is_some();
    let unchecked = is_limited && (of_nets || matches!(constraint, Constraint::PairGap | Constraint::Creepage));
    Ok(Support { effect: Some((constraint, Effect::Bounds(bounds))), unchecked })
}

/// `None` if they are times, not lengths.
fn bounds(clause: Span, limit: Nm) -> Result<Option<Bounds>, Fault> {
    let mut bounds = Bounds::default();
    for entry in clause.children() {
        let bound = match entry.name() {
            b"min" => &mut bounds.min,
            b"opt" => &mut bounds.opt,
            b"max" => &mut bounds.max,
            b"within_diff_pairs" => continue,
            _ => return Err(unknown("bound", entry)),
        };
        *bound = length(entry, limit).map_err(|problem| problem.at(entry.range().start))?;
        if bound.is_none() {
            return Ok(None);
        }
    }
    Ok(Some(bounds))
}

fn length(entry: Span, limit: Nm) -> Result<Option<Nm>, Problem> {
    let (name, text) = (String::from_utf8_lossy(entry.name()), String::from_utf8_lossy(entry.body()));
    let text = text.trim().trim_matches('"');
    match expression::parse(text)? {
        Expression::Number { unit: Unit::Other, .. } => Ok(None),
        Expression::Number { value, unit: Unit::None } if value != 0.0 => Err(Problem::NoUnit(excerpt(text))),
        // A greatest value only ever gets compared, so it may be huge to mean "any".
        Expression::Number { value, .. } if name == "max" && value > limit.f64() => Ok(Some(LONGEST_NET)),
        Expression::Number { value, .. } => {
            millimetres(&name, value / 1e6, limit).map(|length| Some(length.max(Nm::ZERO)))
        }
        _ => Err(Problem::NotANumber { list: name.into_owned(), found: excerpt(text) }),
    }
}

/// The kinds among those that routing makes.
fn disallowed(list: List) -> Result<Vec<Kind>, Problem> {
    let mut kinds = Vec::new();
    for word in list.texts().skip(1) {
        kinds.extend_from_slice(match word {
            "track" => &[Kind::Track],
            "via" | "hole" => &Kind::VIAS,
            "through_via" => &[Kind::ThroughVia],
            "blind_via" => &[Kind::BlindVia],
            "buried_via" => &[Kind::BuriedVia],
            "micro_via" => &[Kind::MicroVia],
            "pad" | "zone" | "text" | "graphic" | "footprint" => &[],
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
