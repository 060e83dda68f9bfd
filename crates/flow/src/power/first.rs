//! Sense tracks, hot loops, decoupling and crystals are laid before all else, each by its own direct way.

use copperwave_board::{Board, Nm, PadId};
use copperwave_circuit::Intent;
use copperwave_core::net::{Load, Plan};
use rustc_hash::FxHashSet;

use super::needs::{SUPPLY_PRECEDENCE, SUPPLY_RANK, SUPPLY_VIA, pads_of};
use crate::pads::{gap, return_of};
use crate::planes::Zoning;

/// The length of track that a crystal's via is worth: twice what it adds in delay and capacitance.
const CRYSTAL_VIA: Nm = Nm::from_um(6000);

/// Between pads that are further apart, the way through a plane is as good as a track.
const LONGEST_BESIDE_PLANE: Nm = Nm::from_um(3000);

pub fn put_first(board: &Board, intent: &Intent, zoning: &Zoning, plan: &mut Plan) {
    let link = |plan: &mut Plan, ends: [PadId; 2]| {
        let Some(net) = board.pad(ends[0]).net else { return };
        let plan = plan.net_mut(net);
        plan.links.push(ends);
        plan.dearest_via = plan.dearest_via.or(Some(SUPPLY_VIA));
        // Most of a skeleton will go, so others should not have to move for it.
        plan.precedence = if zoning.is_mostly_poured(net) { 0 } else { SUPPLY_PRECEDENCE };
    };
    for &[shunt, input] in intent.shunts.iter().flat_map(|shunt| &shunt.senses) {
        link(plan, [input, shunt]);
        let Some(net) = board.pad(input).net else { continue };
        let alone = plan.net_mut(net).terminals.iter_mut().find(|terminal| pads_of(terminal).eq([input]));
        alone.into_iter().for_each(|terminal| terminal.load = Load::Sense);
    }
    for ends in loops(board, intent) {
        if gap(board, ends) < LONGEST_BESIDE_PLANE || !board.pad(ends[0]).net.is_some_and(|net| zoning.has_plane(net)) {
            link(plan, ends);
        }
    }
    for &net in intent.crystals.iter().flat_map(|crystal| &crystal.nets) {
        let plan = plan.net_mut(net);
        (plan.rank, plan.precedence, plan.dearest_via) = (SUPPLY_RANK - 1, SUPPLY_PRECEDENCE + 1, Some(CRYSTAL_VIA));
    }
}

/// The halves of the hot loops, then those of the capacitors' loops from the shortest up.
fn loops(board: &Board, intent: &Intent) -> Vec<[PadId; 2]> {
    let mut capacitors: Vec<_> = intent.decouplings.iter().map(|decoupling| decoupling.supply).collect();
    capacitors.sort_by_key(|&ends| gap(board, ends));
    // Where several capacitors serve a pin, the nearest gets the link, and the tree finds the others near it.
    let mut served = FxHashSet::default();
    capacitors.retain(|&[_, pin]| served.insert(pin));
    let mut returns: Vec<_> = intent.decouplings.iter().filter_map(|it| return_of(board, it)).collect();
    returns.sort_by_key(|&ends| gap(board, ends));
    let hot_loops = intent.converters.iter().flat_map(|converter| converter.hot_loop.iter().copied());
    hot_loops.chain(capacitors).chain(returns).collect()
}
