//! The voltage drop and the bottleneck of each net that carries current.

use copperwave_board::{Board, NetId, Nm};
use copperwave_circuit::{Evidence, Intent, NetIntent, Role};
use rayon::prelude::*;

use super::senses;
use crate::conductor::via_capacity;
use crate::network::{Flow, Neck, NeckKind};
use crate::networks::Networks;
use crate::outcome::{Finding, Review, Supply, Topic};
use crate::words::{layer_name, net_name, rough, rough_up};

/// A guessed current may be well off, so it must be this many times what the copper carries.
const GUESS_MARGIN: f64 = 2.0;
/// Chips ask for their supply within 5%, and the regulator needs some of that.
const MOST_DROP_SHARE: f64 = 0.03;
/// In volts, for a supply whose voltage is not known, and for ground: that share of 5 V.
const MOST_DROP: f64 = 0.15;
/// A preset width is advised up to this many times the width that is needed.
const PRESET_REACH: f64 = 1.5;

pub fn review(board: &Board, intent: &Intent, networks: &Networks) -> Review {
    let solve = |index: usize| {
        let net = NetId::from_index(index);
        let cases = Flow::cases(networks.get(net)?, intent.net(net));
        Some((measure(net, &cases)?, cases))
    };
    let solved: Vec<_> = (0..board.nets.len()).into_par_iter().with_max_len(1).map(solve).collect();
    let mut review = senses::review(board, intent, |net| solved[net.index()].as_ref().map_or(&[], |(_, cases)| cases));
    for (supply, _) in solved.into_iter().flatten() {
        review.findings.extend(judge(board, intent.net(supply.net), &supply));
        review.supplies.push(supply);
    }
    review.findings.extend(board.net_ids().filter_map(|net| unchecked(board, net, intent.net(net))));
    review
}

/// The one with the greatest drop.
pub fn worst_case<'c, 'n>(cases: &'c [Flow<'n>]) -> Option<&'c Flow<'n>> {
    cases.iter().max_by(|a, b| a.worst_load().2.0.total_cmp(&b.worst_load().2.0))
}

pub fn bottleneck(cases: &[Flow]) -> Option<Neck> {
    cases.iter().filter_map(|flow| flow.necks().first().copied()).max_by(|a, b| a.load().total_cmp(&b.load()))
}

fn measure(net: NetId, cases: &[Flow]) -> Option<Supply> {
    let flow = worst_case(cases)?;
    let (source, load, drop) = flow.worst_load();
    let bottleneck = bottleneck(cases);
    Some(Supply { net, current: flow.current(), source, load, resistance: flow.resistance_to(load)?, drop, bottleneck })
}

/// One finding at most: whatever mends the graver fault is likely to mend the other.
fn judge(board: &Board, intent: &NetIntent, supply: &Supply) -> Option<Finding> {
    let current = intent.current.as_ref()?;
    let evidence = match &current.evidence {
        Evidence::Stated => Evidence::Stated,
        Evidence::Guessed(why) => Evidence::Guessed(format!("it carries {} A, by {why}", rough(current.value.0))),
    };
    let hot = supply.bottleneck.map(|neck| too_hot(board, supply.net, &neck, evidence.clone()));
    let findings = hot.into_iter().chain([too_low(board, intent, supply, evidence)]);
    findings
        .filter(|finding| finding.excess > 1.0)
        .max_by(|a, b| a.binding.cmp(&b.binding).then(a.excess.total_cmp(&b.excess)))
}

fn too_hot(board: &Board, net: NetId, neck: &Neck, evidence: Evidence) -> Finding {
    let (current, binding) = (rough(neck.current.0), evidence == Evidence::Stated);
    let (name, capacity) = (net_name(board, net), rough(neck.capacity.0));
    let text = format!("{name}: {current} A goes through {}, which carries {capacity} A", neck.describe(board));
    let remedy = match neck.kind {
        NeckKind::Track(_) => {
            format!("widen it to {}, or pour a zone there", wide_enough(board, neck.width_for_current()))
        }
        NeckKind::Via => enough_vias(board, neck),
        NeckKind::Fill(_) => "move what narrows the fill, or bridge the neck on another layer".to_owned(),
        NeckKind::Spokes(..) => "widen the spokes, or join the pad solidly".to_owned(),
    };
    let excess = neck.load() / if binding { 1.0 } else { GUESS_MARGIN };
    Finding { topic: Topic::Bottleneck, net: Some(net), at: neck.at, text, remedy, evidence, binding, excess }
}

/// The designer's own preset, if one is near.
fn wide_enough(board: &Board, least: Nm) -> String {
    match board.presets.track_widths.iter().find(|&&width| least <= width && width.f64() <= PRESET_REACH * least.f64())
    {
        Some(preset) => format!("the project's {preset} mm"),
        None => format!("{} mm", rough_up(least.mm())),
    }
}

/// Of the via's own size, and of the smallest preset that takes the fewest.
fn enough_vias(board: &Board, via: &Neck) -> String {
    let count = |drill| (via.current.0 / via_capacity(drill).0).ceil() as usize;
    let presets = board.presets.vias.iter().filter(|size| count(size.drill) < count(via.width));
    let larger = presets.min_by_key(|size| count(size.drill));
    let larger =
        larger.map(|size| format!(", or {} of the project's {}/{} mm", count(size.drill), size.diameter, size.drill));
    format!("use {} vias side by side{}", count(via.width), larger.unwrap_or_default())
}

/// Silence would read as a pass. A net with one pad has no copper to judge.
fn unchecked(board: &Board, net: NetId, intent: &NetIntent) -> Option<Finding> {
    let current =
        intent.current.as_ref().filter(|current| current.evidence == Evidence::Stated && intent.loads.is_empty())?;
    let pad = board.pads.iter().filter(|pad| pad.net == Some(net)).nth(1)?;
    Some(Finding {
        topic: Topic::Bottleneck,
        net: Some(net),
        at: pad.position,
        text: format!(
            "{} leads to no second part, so its {} A were not checked",
            net_name(board, net),
            rough(current.value.0)
        ),
        remedy: "check the width of its copper yourself".to_owned(),
        evidence: Evidence::Stated,
        binding: false,
        excess: 1.0,
    })
}

fn too_low(board: &Board, intent: &NetIntent, supply: &Supply, evidence: Evidence) -> Finding {
    let volts = intent.voltage.as_ref().map(|volts| volts.value.0.abs());
    let volts = volts.filter(|&volts| volts > 0.0 && intent.role() != Role::Ground);
    let share = volts.map(|volts| format!(", {}% of {volts} V,", rough(100.0 * supply.drop.0 / volts)));
    let text = format!(
        "{} loses {} mV{} on the way from {} to {}, over {} mΩ of copper",
        net_name(board, supply.net),
        rough(supply.drop.0 * 1e3),
        share.unwrap_or_default(),
        board.pad_name(supply.source),
        board.pad_name(supply.load),
        rough(supply.resistance.0 * 1e3),
    );
    let first = supply.bottleneck.map(|neck| format!(", starting with {}", neck.describe(board)));
    Finding {
        topic: Topic::VoltageDrop,
        net: Some(supply.net),
        at: board.pad(supply.load).position,
        text,
        remedy: format!("pour it, or widen its way{}", first.unwrap_or_default()),
        evidence,
        binding: false,
        excess: supply.drop.0 / volts.map_or(MOST_DROP, |volts| volts * MOST_DROP_SHARE),
    }
}

impl Neck {
    /// Such as `a track of 0.25 mm on F.Cu at (10.000, 20.000)`.
    pub fn describe(&self, board: &Board) -> String {
        let width = rough(self.width.mm());
        let what = match self.kind {
            NeckKind::Track(layer) => format!("a track of {width} mm on {}", layer_name(board, layer)),
            NeckKind::Via => format!("one via of {width} mm"),
            NeckKind::Fill(layer) => format!("a neck of {width} mm in the fill on {}", layer_name(board, layer)),
            NeckKind::Spokes(layer, pad) => {
                format!("the {width} mm that join {} to the fill on {}", board.pad_name(pad), layer_name(board, layer))
            }
        };
        format!("{what} at {}", self.at)
    }
}
