//! The shapes that only custom rules keep copper away from, and the mask openings that they widen.

use copperwave_board::rules::{AnyLayer, Coating, Constraint, CustomRule, Item, Kind, Marking, MarkingKind};
use copperwave_board::{Board, FootprintId, LayerSet, MaskOpening, Nm, Region, Serial, Side, ZoneId};

use super::layer_names::coating_named;
use super::regions::split;
use super::sources::{Sources, first_word, graphic_kind, layer_words};
use crate::Span;
use crate::error::Fault;
use crate::header::Header;
use crate::items::{graphic_shapes, widened};

/// Beyond this many, further areas no longer steer the search. They are still kept and checked.
const MOST_PROVINCES: usize = 256;

/// Provinces reach this far past the board, so that their outer border hinders nothing.
const PROVINCE_MARGIN: Nm = Nm::from_um(5000);

const SILK: [Constraint; 2] = [Constraint::SilkToCopper, Constraint::SilkToOpening];

pub(super) fn add(board: &mut Board, sources: &Sources, header: &Header) -> Result<(), Fault> {
    let markings = [provinces(board), pours(board), courtyards(board), drawings(board, sources, header)?];
    board.rules.custom.markings = markings.concat();
    if board.rules.custom.has(Constraint::MaskExpansion) {
        widen_openings(board, sources, header);
    }
    Ok(())
}

fn provinces(board: &Board) -> Vec<Marking> {
    let custom = &board.rules.custom;
    let areas = custom.areas_with_own_limits();
    let whole = Region { outer: board.bounds().grown(PROVINCE_MARGIN).corners().to_vec(), holes: Vec::new() };
    let mut provinces = Vec::from_iter((!areas.is_empty()).then(|| (Vec::new(), vec![whole])));
    for area in areas {
        if provinces.len() > MOST_PROVINCES {
            break;
        }
        let halves = |(numbers, regions): (Vec<usize>, Vec<Region>)| {
            let [inside, outside] = split(&regions, &custom.areas[area].regions);
            [([&numbers[..], &[area]].concat(), inside), (numbers, outside)]
        };
        provinces = provinces.into_iter().flat_map(halves).filter(|(_, regions)| !regions.is_empty()).collect();
    }
    provinces
        .into_iter()
        .map(|(numbers, regions)| unowned(MarkingKind::Province(numbers), board.all_layers(), &regions))
        .collect()
}

/// Each zone's outline, less the areas that ban pours.
fn pours(board: &Board) -> Vec<Marking> {
    let zones = board.zones.iter().enumerate().filter(|_| board.rules.custom.has(Constraint::Creepage));
    let mut markings = Vec::new();
    for (index, zone) in zones.filter(|(_, zone)| !zone.teardrop && zone.footprint.is_none()) {
        for layer in zone.layers.iter() {
            let bans = board.rule_areas.iter().filter(|area| area.bans_pours && area.layers.contains(layer));
            let [_, filled] = split(&zone.outline, &bans.flat_map(|area| area.outline.clone()).collect::<Vec<_>>());
            let [on_board, _] = split(&filled, &board.outline.regions);
            markings.push(unowned(MarkingKind::Pour(ZoneId::from_index(index)), LayerSet::only(layer), &on_board));
        }
    }
    markings
}

fn unowned(kind: MarkingKind, layers: LayerSet, regions: &[Region]) -> Marking {
    Marking {
        kind,
        serial: Serial::default(),
        footprint: None,
        layers,
        shapes: regions.iter().map(Region::solid).collect(),
    }
}

/// `None` if no rule can hold between such a thing and a via or, for the silkscreen, a track.
fn body(board: &Board, kind: Kind, (coating, side): (Coating, Side)) -> Option<Marking> {
    let (layer, custom) = (AnyLayer::coating(coating, side), &board.rules.custom);
    let rules_with =
        |constraints: [Constraint; 2]| constraints.into_iter().flat_map(|of| custom.with(of)).map(|it| it.1);
    let is_physical = rules_with([Constraint::PhysicalClearance, Constraint::PhysicalHoleClearance])
        .any(|rule| rule.layers.contains(layer) && rule.condition.may_hold_between(&Kind::VIAS, &[kind]));
    let binds =
        |rule: &CustomRule| rule.condition.may_hold_between(&[&Kind::VIAS[..], &[Kind::Track]].concat(), &[kind]);
    let matters = is_physical || (coating == Coating::Silkscreen && rules_with(SILK).any(binds));
    matters.then(|| unowned(MarkingKind::Body { kind, layer }, LayerSet::only(board.outer_layer(side)), &[]))
}

fn courtyards(board: &Board) -> Vec<Marking> {
    let mut markings = Vec::new();
    for side in [Side::Front, Side::Back] {
        let Some(sample) = body(board, Kind::Footprint, (Coating::Courtyard, side)) else { continue };
        for (part, item) in board.footprints.iter().zip(&board.rules.custom.footprints) {
            let filled = |region: &Region| Region { outer: region.outer.clone(), holes: Vec::new() }.solid();
            let shapes = part.courtyards[side as usize].iter().map(filled).collect();
            markings.push(Marking { serial: item.serial, footprint: item.footprint, shapes, ..sample.clone() });
        }
    }
    markings
}

fn drawings(board: &Board, sources: &Sources, header: &Header) -> Result<Vec<Marking>, Fault> {
    let mut markings = Vec::new();
    if !board.rules.custom.has_physical() && !SILK.iter().any(|&constraint| board.rules.custom.has(constraint)) {
        return Ok(markings);
    }
    let parts = sources
        .footprints
        .iter()
        .enumerate()
        .map(|(index, part)| (Some(FootprintId::from_index(index)), part.children().collect::<Vec<_>>()));
    for (footprint, items) in [(None, sources.items.clone())].into_iter().chain(parts) {
        let sample = |item: Span| {
            let is_filled_zone = item.name() == b"zone" && item.child("keepout").is_none();
            let kind = graphic_kind(item).or(is_filled_zone.then_some(Kind::Zone))?;
            body(board, kind, layer_words(item).find_map(|name| coating_named(&name))?)
        };
        let (wanted, samples): (Vec<_>, Vec<_>) = items.iter().filter_map(|&item| Some((item, sample(item)?))).unzip();
        let shapes = graphic_shapes(header, footprint.map(|_| &items[..]), &wanted)?;
        for ((item, sample), shapes) in wanted.into_iter().zip(samples).zip(shapes) {
            markings.push(Marking { serial: item.serial(), footprint, shapes, ..sample });
        }
    }
    Ok(markings)
}

/// A margin of the item's own, or of its footprint, beats any rule.
fn widen_openings(board: &mut Board, sources: &Sources, header: &Header) {
    let has_margin = |item: Span| {
        first_word(item, "solder_mask_margin")
            .parse()
            .is_ok_and(|margin: f64| margin != 0.0 || !header.dialect.zero_inherits())
    };
    for index in 0..board.pads.len() {
        let pad = &board.pads[index];
        if !sources.of(pad.serial).is_some_and(has_margin) && !has_margin(sources.footprints[pad.footprint.index()]) {
            board.pads[index].mask_expansion = [Side::Front, Side::Back]
                .map(|side| pad.mask_expansion[side as usize].map(|_| board.ruled_mask_expansion(pad, side)));
        }
    }
    let mut openings = Vec::new();
    for (track, &(_, span)) in board.tracks.iter().zip(&sources.tracks).filter(|(_, (_, span))| !has_margin(*span)) {
        let expansion = board.mask_expansion(Item::Track(track));
        let masks = layer_words(span).filter_map(|name| coating_named(&name)).filter(|&(on, _)| on == Coating::Mask);
        for (_, side) in masks.filter(|_| expansion > board.rules.mask.expansion) {
            openings.push(MaskOpening {
                footprint: None,
                side,
                pad_net: None,
                shapes: widened(track.shapes(), expansion),
                substitute: None,
            });
        }
    }
    board.mask_openings.extend(openings);
}
