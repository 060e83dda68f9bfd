//! Changes a board as the options ask, before it is routed.

use copperwave_board::{LayerSet, NetId, Track, ZoneId};
use copperwave_circuit::Intent;
use copperwave_flow::{NewPour, has_pour, rule_against};
use copperwave_import::Document;
use copperwave_report::{Kind, Remark};

use crate::choice::{Choice, net_named, set_width};
use crate::{Error, Options, repair};

/// What the options did to a board before routing.
#[derive(Default)]
pub struct Edits {
    pub lifted: usize,
    /// The zones that were added.
    pub poured: Vec<ZoneId>,
    /// The nets whose width the user gave.
    pub given_widths: Vec<NetId>,
    /// The tracks that a repair ripped up, of nets whose width the user did not give.
    pub replaced: Vec<Track>,
    pub notes: Vec<Remark>,
}

pub fn prepare(document: &mut Document, options: &Options, choice: &Choice, intent: &Intent) -> Result<Edits, Error> {
    let mut edits = Edits::default();
    if options.reroute {
        let (tracks, vias) = document.lift(
            |_, track| !track.locked && track.net.is_some() && choice.includes(track.net),
            |_, via| !via.locked && via.net.is_some() && choice.includes(via.net),
        );
        edits.lifted += tracks + vias;
    }
    if options.repair {
        let repair = repair::rip_up_damage(document, choice);
        edits.lifted += repair.lifted;
        edits.replaced = repair.tracks;
        edits.notes.extend(repair.remarks);
    }
    // After the repair, whose widths give way to the user's.
    for width in &options.width {
        edits.given_widths.extend(set_width(&mut document.board, width)?);
    }
    edits.replaced.retain(|track| track.net.is_some_and(|net| !edits.given_widths.contains(&net)));
    if let Some(name) = &options.pour {
        let net = net_named(&document.board, name)?;
        add_pour(document, intent, net, &mut edits)?;
    }
    Ok(edits)
}

/// Pours each outer layer that the net does not cover yet, and says what was done.
fn add_pour(document: &mut Document, intent: &Intent, net: NetId, edits: &mut Edits) -> Result<(), Error> {
    let outer = document.board.outer_layers();
    let covered: LayerSet = outer.iter().filter(|&layer| has_pour(&document.board, net, layer)).collect();
    let (mut new, pour) = (LayerSet::NONE, NewPour::new(&document.board, intent, net));
    for layer in outer.without(covered).iter() {
        for outline in pour.outline(&document.board, layer) {
            edits.poured.push(document.add_pour(net, layer, outline, |board, zone| pour.clearance(board, zone)));
            new = new | LayerSet::only(layer);
        }
    }
    let (board, name) = (&document.board, &document.board.net(net).name);
    if let Some(rule) = edits.poured.iter().find_map(|&zone| rule_against(board, board.zone(zone))) {
        return Err(Error::PourRefused { net: name.clone(), rule: rule.describe(board) });
    }
    let note = |layers: LayerSet, text: &dyn Fn(String) -> String| {
        let labels: Vec<_> = layers.iter().map(|layer| board.layers[layer.index()].label.as_str()).collect();
        (!layers.is_empty()).then(|| Remark::new(Kind::Note, text(labels.join(" and "))))
    };
    let notes = [
        note(new, &|layers| format!("added a pour of {name} on {layers}")),
        note(covered, &|layers| format!("{name} has a pour on {layers} already")),
        note(outer.without(covered | new), &|layers| {
            format!("no new pour of {name} on {layers}: zones of priority 0 and isolation gaps leave no room")
        }),
    ];
    edits.notes.extend(notes.into_iter().flatten());
    Ok(())
}
