//! What the user wants of a layer: the direction of its tracks, and their price.

use copperwave_board::{Board, LayerId};
use copperwave_core::net::{Grain, NetPlan, Plan};

use crate::planes::Zoning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Horizontal,
    Vertical,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerWish {
    pub layer: LayerId,
    pub direction: Option<Direction>,
    /// How many times the usual price its tracks cost. Invariant: at least 1.
    pub price: f64,
}

/// A net's tracks on a layer that it is poured on will mostly go, so they stay free.
pub fn adapt(board: &Board, wishes: &[LayerWish], zoning: &Zoning, plan: &mut Plan) {
    board.net_ids().for_each(|net| turn_grain(wishes, plan.net_mut(net)));
    for wish in wishes {
        for net in board.net_ids().filter(|&net| !zoning.poured_layers(net).contains(wish.layer)) {
            let on = &mut plan.net_mut(net).by_layer[wish.layer.index()];
            on.price_factor *= wish.price;
            on.grain = match wish.direction {
                Some(Direction::Horizontal) => Grain::Horizontal,
                Some(Direction::Vertical) => Grain::Vertical,
                Some(Direction::Any) => Grain::None,
                None => on.grain,
            };
        }
    }
}

/// The layers go on alternating from the first that has a direction. Left alone, the front's grain runs across.
fn turn_grain(wishes: &[LayerWish], plan: &mut NetPlan) {
    let disagrees = |wish: &LayerWish| match (wish.direction?, plan.on(wish.layer).grain) {
        (Direction::Vertical, Grain::AsFront) | (Direction::Horizontal, Grain::AcrossFront) => Some(true),
        (Direction::Horizontal, Grain::AsFront) | (Direction::Vertical, Grain::AcrossFront) => Some(false),
        _ => None,
    };
    if wishes.iter().find_map(disagrees) == Some(true) {
        for on in &mut plan.by_layer {
            on.grain = match on.grain {
                Grain::AsFront => Grain::AcrossFront,
                Grain::AcrossFront => Grain::AsFront,
                other => other,
            };
        }
    }
}
